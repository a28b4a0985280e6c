//! Finding a word in text of any script.

use bstr::ByteSlice;
use unicode_normalization::UnicodeNormalization;

/// Text without the differences that nobody searches by: letter case, accents and widths.
pub fn fold(text: &[u8]) -> String {
    let text = text.to_str_lossy();
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let bare: String = text.nfkd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).nfc().collect();
    bare.to_lowercase().replace('ς', "σ").replace('ß', "ss").replace('ı', "i")
}

/// Whether `c` is of a script that puts no spaces between words, or glues particles to them.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{6ff}' | '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    /// Inside a longer word, or most of a run of characters.
    Loose = 1,
    /// Another form of the word, or the start of a longer one.
    Stem,
    Word,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Term {
    pub text: String,
    stem: String,
}

impl Term {
    pub fn all_in(query: &str) -> Vec<Self> {
        let folded = fold(query.as_bytes());
        let mut terms = Vec::new();
        for word in folded.split_whitespace() {
            let bare = word.trim_matches(|c| "\"'`,;:?!()“”。、".contains(c)).trim_end_matches('.');
            let text = if bare.is_empty() { word } else { bare };
            let stem = ["ing", "ies", "ed", "es", "s", "e", "y"]
                .iter()
                .find_map(|end| text.strip_suffix(end).filter(|stem| stem.len() >= 4));
            terms.push(Self { text: text.to_owned(), stem: stem.unwrap_or(text).to_owned() });
        }
        terms.dedup();
        terms
    }

    /// The best match in `folded`, and how often the term is there.
    pub fn find(&self, folded: &str) -> Option<(Match, usize)> {
        let joins = |c: Option<char>, own: Option<char>| {
            [c, own].iter().all(|c| c.is_some_and(|c| c.is_alphanumeric() && !is_unspaced(c)))
        };
        let matches = folded.as_bytes().find_iter(&self.stem).filter_map(|at| {
            let (before, rest) = folded.split_at(at);
            let after = rest.strip_prefix(&self.text);
            if joins(before.chars().next_back(), self.text.chars().next()) {
                // A short term is inside too many words to mean anything there.
                (after.is_some() && self.text.chars().nth(3).is_some()).then_some(Match::Loose)
            } else if after
                .is_some_and(|after| !joins(after.chars().next(), self.text.chars().next_back()))
            {
                Some(Match::Word)
            } else {
                (self.text.len() > 2).then_some(Match::Stem)
            }
        });
        let (best, times) =
            matches.fold((None, 0), |(best, times), found| (best.max(Some(found)), times + 1));
        best.map(|best| (best, times))
            .or_else(|| self.shares_most_pairs(folded).then_some((Match::Loose, 1)))
    }

    /// Without spaces a query is one run, which the text may hold in other order.
    fn shares_most_pairs(&self, folded: &str) -> bool {
        if !self.text.starts_with(is_unspaced) || self.text.starts_with(|c| c < '\u{e00}') {
            return false;
        }
        let chars: Vec<_> = self.text.chars().collect();
        let shared =
            chars.windows(2).filter(|pair| folded.contains(&String::from_iter(*pair))).count();
        shared >= 2 && shared * 2 >= chars.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_in_any_script_case_and_form() {
        for (query, text, expected) in [
            ("МИГРАЦИЯ", "миграция базы", Some(Match::Word)),
            ("cafe", "Cafe\u{301} time", Some(Match::Word)),
            ("缓存", "先清除缓存再测试", Some(Match::Word)),
            ("缓存过期", "过期的缓存", Some(Match::Loose)),
            ("캐시", "캐시를 지운다", Some(Match::Word)),
            ("api", "调用API失败", Some(Match::Word)),
            ("migrations", "one migration", Some(Match::Stem)),
            ("lock", "a deadlock", Some(Match::Loose)),
            ("ci", "a decision in the city", None),
        ] {
            let found = Term::all_in(query)[0].find(&fold(text.as_bytes()));
            assert_eq!(found.map(|(found, _)| found), expected, "{query}");
        }
    }
}
