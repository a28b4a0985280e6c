//! Following a line that may have been ticked, struck through, continued or given another bullet.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::blocks::{pair_equal, unplaced, unused};
use super::markdown::{unmarked, unticked};
use super::meaning::{Markup, stretches};
use super::reading::Comparison;
use super::text::Line;

/// Bounds the search for one line, so that a file of look-alikes is compared in linear time.
const TRIES: usize = 64;

/// What a line says, apart from how it is marked.
struct LineWording {
    words: Vec<u8>,
    is_ticked: bool,
    is_struck: bool,
}

impl LineWording {
    fn of(line: &Line<'_>) -> Self {
        Self::of_text(line.text)
    }

    fn of_text(line: &[u8]) -> Self {
        let bare = line.replace("~~", "");
        let open = unticked(&bare);
        let text = unmarked(&open);
        // Text is added ahead of the marks that close a heading.
        let unclosed = text.trim_end_with(|c| c == '#');
        let text = if open.starts_with(b"#") && unclosed.ends_with(b" ") { unclosed } else { text };
        // In a table, text is added inside the last cell, and a box stands in any.
        let words = text.trim_ascii_start().trim_end_with(|c| c == '|' || c == ' ').to_vec();
        Self { words, is_ticked: open != bare, is_struck: bare.len() < line.len() }
    }

    fn grew_from(&self, old: &Self) -> bool {
        let is_letter = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
        // "port 80" does not survive in "port 8080".
        let splits_word = is_letter(old.words.last()) && is_letter(self.words.get(old.words.len()));
        self.words.starts_with(&old.words)
            && !splits_word
            && (self.is_ticked || !old.is_ticked)
            && (self.is_struck || !old.is_struck)
    }
}

/// Whether `new` still says all that `old` said.
pub fn grew(old: &Line<'_>, new: &Line<'_>) -> bool {
    LineWording::of(new).grew_from(&LineWording::of(old))
}

/// For each of `old`, the position of the line of `new` that it became. None serves twice.
pub fn pair(old: &[Line<'_>], new: &[Line<'_>]) -> Vec<Option<usize>> {
    let [was, is] = [old, new].map(|lines| Vec::from_iter(lines.iter().map(|line| line.text)));
    let mut places = pair_equal(&was, &is);
    let sought = (0..old.len()).filter(|at| places[*at].is_none());
    let sought: Vec<_> = sought.map(|at| (at, LineWording::of(&old[at]))).collect();
    if sought.is_empty() {
        return places;
    }
    let is_free = unused(&places, new.len());
    let free = (0..new.len()).filter(|at| is_free[*at]).map(|at| (at, LineWording::of(&new[at])));
    for (at, position) in pair_grown(sought, free) {
        places[at] = Some(position);
    }
    places
}

/// The lines of `old` that `new` has neither as they were nor grown.
pub fn gone<'a>(old: &[Line<'a>], new: &[Line<'_>], comparison: Comparison) -> Vec<Line<'a>> {
    let mut places = pair(old, new);
    if comparison == Comparison::ByMeaning && places.contains(&None) {
        // A stretch that grew may have been padded or wrapped anew because of it.
        let (ranges, sought): (Vec<_>, Vec<_>) = wordings(old, |at| places[at].is_none()).unzip();
        // Its first line alone may seem to have grown into all of it.
        let mut of_others = places.clone();
        ranges.iter().for_each(|range| of_others[range.clone()].fill(None));
        let is_free = unused(&of_others, new.len());
        let free = wordings(new, |at| is_free[at]).map(|(lines, wording)| (lines.start, wording));
        for (at, position) in pair_grown(sought.into_iter().enumerate().collect(), free) {
            places[ranges[at].clone()].fill(Some(position));
        }
    }
    unplaced(old, &places)
}

/// The paragraphs, items, rows and headings that have a line for whose position `is_wanted` holds.
fn wordings(
    lines: &[Line<'_>],
    is_wanted: impl Fn(usize) -> bool,
) -> impl Iterator<Item = (std::ops::Range<usize>, LineWording)> {
    stretches(lines).into_iter().filter_map(move |stretch| {
        let lead = match stretch.meaning.markup {
            Markup::Rule | Markup::Code => return None,
            Markup::Heading(level) => &b"###### "[6 - level.min(6)..],
            Markup::Paragraph | Markup::Bullet(_) | Markup::Numbered(_) | Markup::Row => b"- ",
        };
        let text = || [lead, &stretch.meaning.words[..]].concat();
        stretch
            .lines
            .clone()
            .any(&is_wanted)
            .then(|| (stretch.lines.clone(), LineWording::of_text(&text())))
    })
}

/// The numbers of each of `sought` and of the one of `free` that it grew into.
fn pair_grown(
    mut sought: Vec<(usize, LineWording)>,
    free: impl Iterator<Item = (usize, LineWording)>,
) -> Vec<(usize, usize)> {
    let mut free: BTreeMap<_, _> = free.map(|(at, new)| ((new.words.clone(), at), new)).collect();
    // The line that fits in fewest places chooses first.
    sought
        .sort_by_key(|(_, old)| std::cmp::Reverse((old.words.len(), old.is_ticked, old.is_struck)));
    let mut pairs = Vec::new();
    for (at, old) in sought {
        let candidates = free.range((old.words.clone(), 0)..).take(TRIES);
        let mut candidates = candidates.take_while(|((words, _), _)| words.starts_with(&old.words));
        if let Some(key) =
            candidates.find(|(_, new)| new.grew_from(&old)).map(|(key, _)| key.clone())
        {
            pairs.push((at, key.1));
            free.remove(&key);
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::text::filled_lines;

    #[test]
    fn a_heading_may_be_struck_however_it_is_spelled() {
        for (old, new, is_kept) in [
            ("## port 80 ##", "## ~~port 80~~ (superseded) ##", true),
            ("## port  80", "## ~~port 80~~ (superseded)", true),
            ("## Use C#", "## ~~Use C~~", false),
            ("## port 80", "- ~~port 80~~", false),
        ] {
            let [was, is]: [Vec<_>; 2] =
                [old, new].map(|text| filled_lines(text.as_bytes()).collect());
            assert_eq!(gone(&was, &is, Comparison::ByMeaning).is_empty(), is_kept, "{new}");
        }
    }

    #[test]
    fn an_item_may_grow_and_be_put_on_one_line_at_once() {
        for (new, is_kept) in [
            ("- use port 80 for tests, always", true),
            ("- ~~use port 80 for tests~~ (retired)", true),
            ("- use port 80, always", false),
        ] {
            let [was, is]: [Vec<_>; 2] =
                ["- use port 80\n  for tests", new].map(|t| filled_lines(t.as_bytes()).collect());
            assert_eq!(gone(&was, &is, Comparison::ByMeaning).is_empty(), is_kept, "{new}");
        }
    }

    #[test]
    fn a_line_may_be_marked_and_continued_but_not_reworded() {
        for (old, new, is_kept) in [
            ("- [ ] port 80", "* [X] port 80", true),
            ("- port 80", "- ~~port 80~~ now 81", true),
            ("- port 80", "~~- port 80~~", true),
            ("2. port 80", "  3. port 80, always", true),
            ("| [ ] | port 80 |", "| [x] | ~~port 80~~ gone |", true),
            ("## port 80 ##", "## ~~port 80~~ (retired) ##", true),
            ("## Use C#", "## Use C", false),
            ("- port 80", "- port 8080", false),
            ("- port 80", "- not port 80", false),
            ("- [x] port 80", "- [ ] port 80", false),
            ("- ~~port 80~~", "- port 80", false),
        ] {
            let [was, is]: [Vec<_>; 2] =
                [old, new].map(|text| filled_lines(text.as_bytes()).collect());
            assert_eq!(pair(&was, &is)[0].is_some(), is_kept, "{old} -> {new}");
        }
    }
}
