//! A log as the guard compares it: entries that start at `## `, and above them single lines.
//!
//! Fences and dates mean nothing here, so no text can hide an entry from the comparison.

use std::collections::{HashMap, VecDeque};
use std::hash::{Hash, Hasher};

use super::markdown::after_space;
use super::text::Line;

/// Bounds the search for one entry, so that a log of look-alikes is compared in linear time.
const TRIES: usize = 64;

/// The filled lines of one entry, or one line above the first entry. Equal blocks have equal text.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a>(&'a [Line<'a>]);

pub fn is_heading(line: &Line<'_>) -> bool {
    opens_entry(line.text)
}

pub fn opens_entry(line: &[u8]) -> bool {
    line.strip_prefix(b"##").and_then(after_space).is_some()
}

pub fn split<'a>(lines: &'a [Line<'a>]) -> Vec<Block<'a>> {
    let (loose, entries) = lines.split_at(lines.iter().position(is_heading).unwrap_or(lines.len()));
    loose.chunks(1).chain(entries.chunk_by(|_, next| !is_heading(next))).map(Block).collect()
}

impl<'a> Block<'a> {
    /// `None` if there are no lines.
    pub fn new(lines: &'a [Line<'a>]) -> Option<Self> {
        (!lines.is_empty()).then_some(Self(lines))
    }

    pub fn lines(self) -> &'a [Line<'a>] {
        self.0
    }

    pub fn texts(self) -> impl Iterator<Item = &'a [u8]> {
        self.0.iter().map(|line| line.text)
    }

    pub fn first(self) -> &'a Line<'a> {
        &self.0[0]
    }

    pub fn is_entry(self) -> bool {
        is_heading(self.first())
    }

    /// Where it stands in its file, up to the end of its last filled line.
    pub fn range(self) -> std::ops::Range<usize> {
        self.first().start..self.0[self.0.len() - 1].end
    }

    /// Whether all of `other` survives here, in order and under the same heading.
    pub fn holds(self, other: Block<'_>) -> bool {
        let mut mine = self.texts();
        self.first().text == other.first().text
            && other.texts().all(|text| mine.any(|own| own == text))
    }

    /// Whether this is `other`, with or without more lines at its end.
    pub fn continues(self, other: Block<'_>) -> bool {
        self.texts().take(other.0.len()).eq(other.texts())
    }
}

impl PartialEq for Block<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.texts().eq(other.texts())
    }
}

impl Eq for Block<'_> {}

impl Hash for Block<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.texts().for_each(|text| text.hash(state));
    }
}

/// For each of `old`, the position of an equal block in `new`. No block of `new` serves twice.
pub fn pair_equal(old: &[Block<'_>], new: &[Block<'_>]) -> Vec<Option<usize>> {
    let mut equal: HashMap<Block<'_>, VecDeque<usize>> = HashMap::new();
    for (position, block) in new.iter().enumerate() {
        equal.entry(*block).or_default().push_back(position);
    }
    old.iter().map(|block| equal.get_mut(block)?.pop_front()).collect()
}

/// Like [`pair_equal`], but an entry is also found where it was extended.
pub fn pair(old: &[Block<'_>], new: &[Block<'_>]) -> Vec<Option<usize>> {
    let mut places = pair_equal(old, new);
    let mut sought: Vec<_> =
        (0..old.len()).filter(|at| places[*at].is_none() && old[*at].is_entry()).collect();
    if sought.is_empty() {
        return places;
    }
    let mut is_free = unused(&places, new.len());
    let mut having: HashMap<(&[u8], &[u8]), VecDeque<usize>> = HashMap::new();
    for (position, block) in new.iter().enumerate().filter(|(position, _)| is_free[*position]) {
        for text in block.texts() {
            having.entry((block.first().text, text)).or_default().push_back(position);
        }
    }
    // A short entry fits in many places, and must not take the only one that fits a long one.
    sought.sort_by_key(|at| std::cmp::Reverse(old[*at].lines().len()));
    for at in sought {
        let keys = old[at].texts().map(|text| (old[at].first().text, text));
        let rarest = keys.min_by_key(|key| having.get(key).map_or(0, VecDeque::len));
        let Some(candidates) = rarest.and_then(|key| having.get_mut(&key)) else { continue };
        while candidates.pop_front_if(|position| !is_free[*position]).is_some() {}
        let mut tries = candidates.iter().copied().take(TRIES);
        places[at] = tries.find(|position| is_free[*position] && new[*position].holds(old[at]));
        if let Some(position) = places[at] {
            is_free[position] = false;
        }
    }
    places
}

/// For each of `length` positions, whether `places` leaves it out.
pub fn unused(places: &[Option<usize>], length: usize) -> Vec<bool> {
    let mut is_free = vec![true; length];
    places.iter().flatten().for_each(|position| is_free[*position] = false);
    is_free
}

/// The items that were given no place.
pub fn unplaced<T: Copy>(items: &[T], places: &[Option<usize>]) -> Vec<T> {
    items.iter().zip(places).filter(|(_, place)| place.is_none()).map(|(item, _)| *item).collect()
}

/// For each entry of `old` that has no place, the unused entry of `new` under the same heading.
pub fn edited_copies(
    old: &[Block<'_>],
    new: &[Block<'_>],
    places: &[Option<usize>],
) -> Vec<Option<usize>> {
    let mut headed: HashMap<&[u8], VecDeque<usize>> = HashMap::new();
    for (position, is_free) in unused(places, new.len()).into_iter().enumerate() {
        if is_free && new[position].is_entry() {
            headed.entry(new[position].first().text).or_default().push_back(position);
        }
    }
    let copy = |(block, place): (&Block<'_>, &Option<usize>)| match place {
        Some(_) => None,
        None => headed.get_mut(block.first().text)?.pop_front(),
    };
    old.iter().zip(places).map(copy).collect()
}

/// The blocks of `wanted` that none of `files` holds. A single line may stand anywhere in them.
pub fn absent<'a>(wanted: &[Block<'a>], files: &[Vec<Line<'_>>]) -> Vec<Block<'a>> {
    let entries = files.iter().flat_map(|lines| split(lines)).filter(|block| block.is_entry());
    let mut held: Vec<_> = entries.collect();
    if wanted.iter().any(|block| !block.is_entry()) {
        let lines = files.iter().flat_map(|lines| lines.chunks(1)).map(Block);
        held.extend(lines.filter(|block| !block.is_entry()));
    }
    unplaced(wanted, &pair(wanted, &held))
}

/// How often each text occurs.
#[derive(Default)]
pub struct Tally<'a>(HashMap<&'a [u8], usize>);

impl<'a> FromIterator<&'a [u8]> for Tally<'a> {
    fn from_iter<I: IntoIterator<Item = &'a [u8]>>(texts: I) -> Self {
        let mut tally = Self::default();
        texts.into_iter().for_each(|text| *tally.0.entry(text).or_default() += 1);
        tally
    }
}

impl<'a> Tally<'a> {
    pub fn of(lines: &[Line<'a>]) -> Self {
        lines.iter().map(|line| line.text).collect()
    }

    pub fn count(&self, text: &[u8]) -> usize {
        self.0.get(text).copied().unwrap_or(0)
    }

    /// Counts `text` once less, and says whether any was left.
    pub fn take(&mut self, text: &[u8]) -> bool {
        self.0.get_mut(text).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }
}

/// The lines of `these` beyond those that `others` has too.
pub fn surplus<'a>(these: &[Line<'a>], others: &[Line<'_>]) -> Vec<Line<'a>> {
    let mut others = Tally::of(others);
    these.iter().filter(|line| !others.take(line.text)).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::text::filled_lines;

    fn places(old: &str, new: &str) -> Vec<Option<usize>> {
        let [old, new]: [Vec<_>; 2] =
            [old, new].map(|text| filled_lines(text.as_bytes()).collect());
        pair(&split(&old), &split(&new))
    }

    #[test]
    fn repeated_entries_are_counted() {
        assert_eq!(places("## a\n1\n## a\n1\n", "## a\n1\n"), [Some(0), None]);
    }

    #[test]
    fn an_extended_entry_is_found_and_a_shortened_one_is_not() {
        assert_eq!(
            places("t\n## a\n1\n## b\n2\n", "t\n## b\n## a\n0\n1\n"),
            [Some(0), Some(2), None]
        );
        assert_eq!(
            places("## a\n1\n## a\n1\n2\n", "## a\n1\n2\n3\n## a\n1\n4\n"),
            [Some(1), Some(0)]
        );
    }
}
