//! A log as the guard compares it: its entries, and above them single lines.
//!
//! The lines come from [`super::reading`], which marks where entries start.

use std::collections::{HashMap, VecDeque};
use std::hash::{Hash, Hasher};

use super::markdown::after_space;
use super::tally::Tally;
use super::text::{Line, filled_lines, joined};

/// Bounds the search for one entry, so that a log of look-alikes is compared in linear time.
const TRIES: usize = 64;

/// The filled lines of one entry, or one line above the first entry. Equal blocks have equal text.
#[derive(Clone, Copy, Debug)]
pub struct EntryBlock<'a>(&'a [Line<'a>]);

/// Whether `line` would start an entry in any log.
pub fn opens_entry(line: &[u8]) -> bool {
    line.strip_prefix(b"##").and_then(after_space).is_some()
}

/// For each text of some lines, whether it starts an entry anywhere among them.
#[derive(Default)]
pub struct EntryStarts<'a>(HashMap<&'a [u8], bool>);

impl<'a: 'b, 'b> FromIterator<&'b Line<'a>> for EntryStarts<'a> {
    fn from_iter<I: IntoIterator<Item = &'b Line<'a>>>(lines: I) -> Self {
        let mut starts = Self::default();
        for line in lines {
            *starts.0.entry(line.text).or_default() |= line.starts_entry;
        }
        starts
    }
}

impl EntryStarts<'_> {
    /// Marks the `lines` that it knows as it knows them, and leaves the others.
    pub fn impose_on(&self, lines: &mut [Line<'_>]) {
        for line in lines {
            line.starts_entry = self.0.get(line.text).copied().unwrap_or(line.starts_entry);
        }
    }
}

pub fn split<'a>(lines: &'a [Line<'a>]) -> Vec<EntryBlock<'a>> {
    let first = lines.iter().position(|line| line.starts_entry);
    let (loose, entries) = lines.split_at(first.unwrap_or(lines.len()));
    loose.chunks(1).chain(entries.chunk_by(|_, next| !next.starts_entry)).map(EntryBlock).collect()
}

/// `blocks` as text from which [`read_excerpt`] gets them back. Out of its file, an entry could be
/// read otherwise, so each stands below two blank lines.
pub fn excerpt(blocks: &[EntryBlock<'_>]) -> Vec<u8> {
    let (entries, single): (Vec<&EntryBlock<'_>>, Vec<_>) =
        blocks.iter().partition(|b| b.is_entry());
    let mut text = joined(single.into_iter().flat_map(|block| block.lines()));
    for entry in entries {
        text.extend(b"\n\n\n");
        text.extend(joined(entry.lines()));
    }
    text
}

pub fn read_excerpt(text: &[u8]) -> Vec<Line<'_>> {
    let (mut lines, mut above): (Vec<_>, _) = (filled_lines(text).collect(), 0);
    for line in &mut lines {
        line.starts_entry = line.number > std::mem::replace(&mut above, line.number) + 2;
    }
    lines
}

impl<'a> EntryBlock<'a> {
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
        self.first().starts_entry
    }

    /// Where it stands in its file, up to the end of its last filled line.
    pub fn range(self) -> std::ops::Range<usize> {
        self.first().start..self.0[self.0.len() - 1].end
    }

    /// Whether all of `other` survives here, in order and under the same heading.
    pub fn holds(self, other: EntryBlock<'_>) -> bool {
        let mut mine = self.texts();
        self.first().text == other.first().text
            && other.texts().all(|text| mine.any(|own| own == text))
    }

    /// Whether this is `other`, with or without more lines at its end.
    pub fn continues(self, other: EntryBlock<'_>) -> bool {
        self.texts().take(other.0.len()).eq(other.texts())
    }
}

impl PartialEq for EntryBlock<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.texts().eq(other.texts())
    }
}

impl Eq for EntryBlock<'_> {}

impl Hash for EntryBlock<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.texts().for_each(|text| text.hash(state));
    }
}

/// For each of `old`, the position of an equal one in `new`. None of `new` serves twice.
pub fn pair_equal<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<Option<usize>> {
    let mut equal: HashMap<&T, VecDeque<usize>> = HashMap::new();
    for (position, block) in new.iter().enumerate() {
        equal.entry(block).or_default().push_back(position);
    }
    old.iter().map(|block| equal.get_mut(block)?.pop_front()).collect()
}

/// Like [`pair_equal`], but an entry is also found where it was extended.
pub fn pair(old: &[EntryBlock<'_>], new: &[EntryBlock<'_>]) -> Vec<Option<usize>> {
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
    old: &[EntryBlock<'_>],
    new: &[EntryBlock<'_>],
    places: &[Option<usize>],
) -> Vec<Option<usize>> {
    let mut headed: HashMap<&[u8], VecDeque<usize>> = HashMap::new();
    for (position, is_free) in unused(places, new.len()).into_iter().enumerate() {
        if is_free && new[position].is_entry() {
            headed.entry(new[position].first().text).or_default().push_back(position);
        }
    }
    let copy = |(block, place): (&EntryBlock<'_>, &Option<usize>)| match place {
        Some(_) => None,
        None => headed.get_mut(block.first().text)?.pop_front(),
    };
    old.iter().zip(places).map(copy).collect()
}

/// The blocks of `wanted` that none of `files` holds. A single line may stand anywhere in them.
pub fn absent<'a>(wanted: &[EntryBlock<'a>], files: &[Vec<Line<'_>>]) -> Vec<EntryBlock<'a>> {
    let starts: EntryStarts<'_> = wanted.iter().flat_map(|block| block.lines()).collect();
    let mut files = files.to_vec();
    files.iter_mut().for_each(|lines| starts.impose_on(lines));
    let entries = files.iter().flat_map(|lines| split(lines)).filter(|block| block.is_entry());
    let mut held: Vec<_> = entries.collect();
    if wanted.iter().any(|block| !block.is_entry()) {
        let lines = files.iter().flat_map(|lines| lines.chunks(1)).map(EntryBlock);
        held.extend(lines.filter(|block| !block.is_entry()));
    }
    unplaced(wanted, &pair(wanted, &held))
}

impl<'a> Tally<&'a [u8]> {
    pub fn of(lines: &[Line<'a>]) -> Self {
        lines.iter().map(|line| line.text).collect()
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
    use crate::memory::reading::marked_lines;

    fn places(old: &str, new: &str) -> Vec<Option<usize>> {
        let [old, new]: [Vec<_>; 2] = [old, new].map(|text| marked_lines(text.as_bytes()));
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
