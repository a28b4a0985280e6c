//! What one side of a merge did to each line of the base.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use similar::{Algorithm, DiffTag};

use super::keys::{has_twins, keys};
use super::nesting::{NestedLines, unmarked};
use super::{Lines, key};
use crate::memory::markdown::Item;
use crate::memory::scan::fence;

/// How far ahead a changed line is sought among those that took its place.
const REACH: usize = 32;

pub struct Side<'a> {
    pub own: NestedLines<'a>,
    /// For each line of the base, its place among `own`.
    places: Vec<Option<usize>>,
    /// For each line that is gone, whether a line in its place may be meant for it.
    pub is_rewritten: Vec<bool>,
    /// What went in above each line, and last what went below them all.
    pub inserted: Vec<Lines<'a>>,
}

impl<'a> Side<'a> {
    pub fn of(base: &NestedLines<'a>, own: NestedLines<'a>) -> Self {
        let length = base.lines.len();
        let (mut places, mut is_rewritten) = (vec![None; length], vec![false; length]);
        let mut inserted = vec![Vec::new(); length + 1];
        let mut prose = base.lines.iter().take_while(|line| fence(line).is_none());
        let title = prose.position(|line| is_title(line));
        let [old_keys, new_keys] = keys(base, &own);
        let deadline = Some(Instant::now() + Duration::from_secs(2));
        for op in similar::capture_diff_slices_deadline(
            Algorithm::Patience,
            &old_keys,
            &new_keys,
            deadline,
        ) {
            let (tag, old, mut rest) = op.as_tag_tuple();
            for at in old.clone() {
                let (was, near) =
                    (base.lines[at], &own.lines[rest.start..rest.end.min(rest.start + REACH)]);
                let is_stray_twin = has_twins(base.text(at), base, &own)
                    && base.parents[at].is_some_and(|parent| places[parent].is_none());
                let is_heir = |line: &&[u8]| {
                    tag == DiffTag::Equal
                        || !is_stray_twin && is_edit_of(was, line)
                        || title == Some(at) && is_title(line)
                };
                match near.iter().position(is_heir) {
                    Some(found) => {
                        inserted[at].extend(&near[..found]);
                        places[at] = Some(rest.start + found);
                        rest.start += found + 1;
                    }
                    None => is_rewritten[at] = near.iter().any(|line| may_be_rewrite_of(was, line)),
                }
            }
            inserted[old.end].extend(&own.lines[rest]);
        }
        Self { own, places, is_rewritten, inserted }
    }

    /// What the line `at` of the base became.
    pub fn line(&self, at: usize) -> Option<&'a [u8]> {
        Some(self.own.lines[self.places[at]?])
    }

    /// The line that it stands under now.
    pub fn parent_of(&self, at: usize) -> Option<&'a [u8]> {
        Some(self.own.lines[self.own.parents[self.places[at]?]?])
    }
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

/// Whether `new` reads as an edit of `old`, or the two share three in five words of the shorter one. That is
/// enough only to ask a person.
fn may_be_rewrite_of(old: &[u8], new: &[u8]) -> bool {
    let words = WordCounts::of(old, new);
    is_edit_of(old, new) || words.shared > 1 && words.shared * 5 >= words.old.min(words.new) * 3
}
