//! What one side of a merge did to each line of the base.

use std::collections::HashSet;

use bstr::ByteSlice;
use similar::{Algorithm, DiffTag};

use super::{Lines, key, nesting};
use crate::memory::markdown::Item;
use crate::memory::scan::fence;

/// How far ahead a changed line is sought among those that took its place.
const REACH: usize = 32;

pub struct Side<'a> {
    /// All of its own lines.
    pub text: Lines<'a>,
    /// What each line of the base became.
    pub lines: Vec<Option<&'a [u8]>>,
    /// For each line that is gone, whether a line in its place has many of its words.
    pub is_rewritten: Vec<bool>,
    /// For each line that is kept, the line that it stands under now.
    pub parents: Vec<Option<&'a [u8]>>,
    /// What went in above each line, and last what went below them all.
    pub inserted: Vec<Lines<'a>>,
}

impl<'a> Side<'a> {
    pub fn of(base: &[&[u8]], new: &[&'a [u8]]) -> Self {
        let mut side = Self {
            text: new.to_vec(),
            lines: vec![None; base.len()],
            is_rewritten: vec![false; base.len()],
            parents: vec![None; base.len()],
            inserted: vec![Vec::new(); base.len() + 1],
        };
        let title =
            base.iter().take_while(|line| fence(line).is_none()).position(|line| is_title(line));
        let [old_parents, parents] =
            [base, new].map(|lines| nesting::parents(lines, &nesting::depths(lines)));
        let repeated = repeated_lines([base, new]);
        let (old_keys, new_keys) =
            (keys(base, &old_parents, &repeated), keys(new, &parents, &repeated));
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(2);
        for op in similar::capture_diff_slices_deadline(
            Algorithm::Patience,
            &old_keys,
            &new_keys,
            Some(deadline),
        ) {
            let (tag, old, fresh) = op.as_tag_tuple();
            let mut rest = &new[fresh.clone()];
            for at in old.clone() {
                let near = &rest[..rest.len().min(REACH)];
                let went_with_parent = repeated.contains(base[at])
                    && old_parents[at].is_some_and(|parent| side.lines[parent].is_none());
                let is_heir = |line: &&[u8]| {
                    tag == DiffTag::Equal
                        || !went_with_parent && is_edit_of(base[at], line)
                        || title == Some(at) && is_title(line)
                };
                if let Some(found) = near.iter().position(is_heir) {
                    side.inserted[at].extend(&rest[..found]);
                    side.lines[at] = Some(rest[found]);
                    side.parents[at] =
                        parents[fresh.end - rest.len() + found].map(|above| new[above]);
                    rest = &rest[found + 1..];
                } else {
                    side.is_rewritten[at] =
                        near.iter().any(|line| may_be_rewrite_of(base[at], line));
                }
            }
            side.inserted[old.end].extend(rest);
        }
        side
    }
}

/// The lines with words that stand more than once in one of the `versions`.
fn repeated_lines<'a>(versions: [&[&'a [u8]]; 2]) -> HashSet<&'a [u8]> {
    let mut repeated = HashSet::new();
    for lines in versions {
        let mut seen = HashSet::new();
        repeated.extend(lines.iter().filter(|line| has_words(line) && !seen.insert(*line)));
    }
    repeated
}

/// What a diff compares. A `repeated` line, such as "Tests pass", is told from its twins by its parent.
fn keys<'a>(
    lines: &[&'a [u8]],
    parents: &[Option<usize>],
    repeated: &HashSet<&[u8]>,
) -> Vec<[&'a [u8]; 2]> {
    let key = |(line, parent): (&&'a [u8], &Option<usize>)| {
        let parent = parent.filter(|_| repeated.contains(line));
        [*line, parent.map_or(&[][..], |parent| unmarked(lines[parent]))]
    };
    lines.iter().zip(parents).map(key).collect()
}

pub fn has_words(line: &[u8]) -> bool {
    line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
}

/// `line` without its bullet and its box.
pub fn unmarked(line: &[u8]) -> &[u8] {
    Item::parse(line).map_or(line, |item| item.text)
}

fn is_title(line: &[u8]) -> bool {
    line.starts_with(b"# ")
}

struct WordCounts {
    old: usize,
    new: usize,
    shared: usize,
}

impl WordCounts {
    fn of(old: &[u8], new: &[u8]) -> Self {
        let [old, new]: [HashSet<_>; 2] =
            [old, new].map(|line| unmarked(line).fields_with(|c| !c.is_alphanumeric()).collect());
        Self { old: old.len(), new: new.len(), shared: old.intersection(&new).count() }
    }
}

/// Whether `new` has the label of `old`, or most of its words. It may then take the other side's tick.
fn is_edit_of(old: &[u8], new: &[u8]) -> bool {
    let label = |line| key(line).filter(|key| key.len() <= 32 && Item::parse(key).is_none());
    let words = WordCounts::of(old, new);
    label(old).is_some_and(|own| Some(own) == label(new))
        || (words.shared > 0 && words.shared == words.old)
        || words.shared * 3 > words.old.max(words.new) * 2
}

/// Whether the two share three in five words of the shorter one, which is enough only to ask a person.
fn may_be_rewrite_of(old: &[u8], new: &[u8]) -> bool {
    let words = WordCounts::of(old, new);
    words.shared > 1 && words.shared * 5 >= words.old.min(words.new) * 3
}
