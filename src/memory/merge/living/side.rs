//! What one side of a merge did to each line of the base.

use std::collections::HashSet;

use bstr::ByteSlice;
use similar::{Algorithm, DiffTag};

use super::{Lines, key};
use crate::memory::markdown::Item;

/// How far ahead a changed line is sought among those that took its place.
const REACH: usize = 32;

pub struct Side<'a> {
    /// What each line became.
    pub lines: Vec<Option<&'a [u8]>>,
    /// For each line that is gone, whether a line in its place has many of its words.
    pub is_rewritten: Vec<bool>,
    /// What went in above each line, and last what went below them all.
    pub inserted: Vec<Lines<'a>>,
}

impl<'a> Side<'a> {
    pub fn of(base: &[&[u8]], new: &[&'a [u8]]) -> Self {
        let mut side = Self {
            lines: vec![None; base.len()],
            is_rewritten: vec![false; base.len()],
            inserted: vec![Vec::new(); base.len() + 1],
        };
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(2);
        for op in
            similar::capture_diff_slices_deadline(Algorithm::Patience, base, new, Some(deadline))
        {
            let (tag, old, fresh) = op.as_tag_tuple();
            let mut rest = &new[fresh];
            for at in old.clone() {
                let near = &rest[..rest.len().min(REACH)];
                let is_heir = |line: &&[u8]| tag == DiffTag::Equal || is_edit_of(base[at], line);
                if let Some(found) = near.iter().position(is_heir) {
                    side.inserted[at].extend(&rest[..found]);
                    side.lines[at] = Some(rest[found]);
                    rest = &rest[found + 1..];
                } else {
                    side.is_rewritten[at] = near.iter().any(|line| is_like(base[at], line));
                }
            }
            side.inserted[old.end].extend(rest);
        }
        side
    }
}

/// `line` without its bullet and its box.
pub fn unmarked(line: &[u8]) -> &[u8] {
    Item::parse(line).map_or(line, |item| item.text)
}

/// How many words `old` has, how many `new` has, and how many both have.
fn count_words(old: &[u8], new: &[u8]) -> [usize; 3] {
    let [was, is]: [HashSet<_>; 2] =
        [old, new].map(|line| unmarked(line).fields_with(|c| !c.is_alphanumeric()).collect());
    [was.len(), is.len(), was.intersection(&is).count()]
}

/// Whether `new` has the label of `old` or most of its words, or both are titles.
fn is_edit_of(old: &[u8], new: &[u8]) -> bool {
    let label = |line| key(line).filter(|key| key.len() <= 32 && Item::parse(key).is_none());
    let [was, is, shared] = count_words(old, new);
    label(old).is_some_and(|own| Some(own) == label(new))
        || (old.starts_with(b"# ") && new.starts_with(b"# "))
        || (shared > 0 && shared == was)
        || shared * 3 > was.max(is) * 2
}

/// Whether the two share half the words of the shorter one, and more than one.
fn is_like(old: &[u8], new: &[u8]) -> bool {
    let [was, is, shared] = count_words(old, new);
    shared > 1 && shared * 2 >= was.min(is)
}
