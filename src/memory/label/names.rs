//! The words of a text, and the lists of names that they are compared with.

use bstr::ByteSlice;

use crate::memory::text::{one_line, spaced};

/// One line of text, without the marks of emphasis.
pub fn plain(text: &[u8]) -> String {
    without_marks(text, &["**", "~~"])
}

/// Like [`plain`], but what is struck through stays so.
pub fn without_bold(text: &[u8]) -> String {
    without_marks(text, &["**"])
}

fn without_marks(text: &[u8], marks: &[&str]) -> String {
    let line = one_line(text);
    if memchr::memchr2(b'*', b'~', line.as_bytes()).is_none() {
        return line;
    }
    let mut parts: Vec<_> = line.split('`').map(str::to_owned).collect();
    // In code, or without its pair as in `src/**`, a mark means itself.
    for mark in marks {
        if parts.iter().step_by(2).map(|prose| prose.matches(mark).count()).sum::<usize>() % 2 == 0
        {
            parts.iter_mut().step_by(2).for_each(|prose| *prose = prose.replace(mark, ""));
        } else if let Some(rest) = parts[0].strip_prefix(mark) {
            // A pair at the very start, such as that around an id, is one all the same.
            let pair = rest.split_once(mark).filter(|(inner, _)| !inner.starts_with('/'));
            parts[0] = pair.map_or(parts[0].clone(), |(inner, after)| format!("{inner}{after}"));
        }
    }
    parts.join("`").trim().to_owned()
}

/// Lower-case words with one space between them.
pub fn words(text: &[u8]) -> String {
    let text = text.to_str_lossy().to_lowercase();
    spaced(&text, |c| !c.is_alphanumeric())
}

/// Whether `c` is of a script that puts no spaces between words, as Chinese and Japanese do.
pub fn is_wide(c: char) -> bool {
    c >= '\u{2e80}'
}

/// A list of names, with `|` between them. A final `*` lets the last word go on.
#[derive(Clone, Copy)]
pub struct Names(pub &'static str);

impl Names {
    fn fits(name: &str, words: &str) -> bool {
        let stem = name.trim_end_matches('*');
        let is_open = stem.len() < name.len() || stem.starts_with(is_wide);
        words
            .strip_prefix(stem)
            .is_some_and(|rest| is_open || matches!(rest.get(..1), Some(" ")) || rest.is_empty())
    }

    /// Whether `text` is one of the names, apart from its number and decoration.
    pub fn name(self, text: &[u8]) -> bool {
        let words = words(text);
        let words = words.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
        self.0.split('|').any(|name| match name.strip_suffix('*') {
            Some(stem) => words.strip_prefix(stem).is_some_and(|rest| !rest.contains(' ')),
            None => words == name,
        })
    }

    /// Whether `text` starts with one of the names, apart from its number and decoration.
    pub fn start(self, text: &[u8]) -> bool {
        let words = words(text);
        let words = words.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
        self.0.split('|').any(|name| Self::fits(name, words))
    }

    /// Whether `text` holds one of the names.
    pub fn occur_in(self, text: &[u8]) -> bool {
        let words = words(text);
        let mut starts = words
            .char_indices()
            .filter(|(at, c)| *at == 0 || is_wide(*c) || words.as_bytes()[at - 1] == b' ');
        starts.any(|(at, _)| self.0.split('|').any(|name| Self::fits(name, &words[at..])))
    }

    /// The value of a line such as `**Goal:** value`, if its key is one of the names.
    pub fn value_in(self, text: &[u8]) -> Option<&[u8]> {
        key_and_value(text).filter(|(key, _)| self.name(key)).map(|(_, value)| value)
    }
}

/// Whether `text` only says that its section is empty, as "Nothing at the moment" does.
pub fn says_none(text: &[u8]) -> bool {
    let text = words(&text[..text.len().min(64)]);
    let remarks =
        [" yet", " currently", " right now", " at the moment", " at present", " in progress"];
    let bare = remarks.iter().fold(&*text, |text, remark| text.trim_end_matches(remark));
    Names("none|nothing|no tasks|no active tasks|empty|n a|tbd").name(bare.as_bytes())
}

/// The two sides of a line such as `**Goal:** value`.
pub fn key_and_value(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let head = &text[..text.len().min(64)];
    let (at, end, _) = head.char_indices().find(|(_, _, c)| matches!(c, ':' | '：'))?;
    let is_emphasis = |c| matches!(c, '*' | '_');
    let (key, mut value) = (&text[..at], &text[end..]);
    if key.chars().any(is_emphasis) {
        value = value.trim_start_with(is_emphasis);
    }
    Some((key, value.trim()))
}
