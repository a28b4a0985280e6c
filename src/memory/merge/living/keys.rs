//! What a diff of two versions compares, so that it does not pair lines of different sections.

use std::collections::{HashMap, HashSet};

use super::nesting::{NestedLines, PARAGRAPH, has_words};

/// A line and, if it has twins as "Tests pass" does, the text of its parent.
pub type LineKey<'a> = [&'a [u8]; 2];

/// The keys of `old` and of `new`. A heading of `new` that was only renamed has the key that it had.
/// An item does not, since a new task may have the details of the one that it replaced, but not its tick.
pub fn keys<'a>(old: &NestedLines<'a>, new: &NestedLines<'a>) -> [Vec<LineKey<'a>>; 2] {
    let no_names = HashMap::new();
    [(old, &no_names), (new, &former_names(old, new))].map(|(version, former)| {
        let key = |at: usize| {
            let parent = version.parents[at].filter(|_| has_twins(version.text(at), old, new));
            let parent =
                parent.map(|at| former.get(&at).map_or(version.text(at), |was| old.text(*was)));
            let renamed = former.get(&at).filter(|_| version.depths[at] < PARAGRAPH);
            [renamed.map_or(version.lines[at], |was| old.lines[*was]), parent.unwrap_or_default()]
        };
        (0..version.lines.len()).map(key).collect()
    })
}

pub fn has_twins(text: &[u8], old: &NestedLines<'_>, new: &NestedLines<'_>) -> bool {
    has_words(text) && (old.repeats(text) || new.repeats(text))
}

/// For each new heading or item that has most of the lines under one that is gone, the place of that one.
fn former_names(old: &NestedLines<'_>, new: &NestedLines<'_>) -> HashMap<usize, usize> {
    let [was_under, is_under] = [old, new].map(children);
    let (mut former, mut tried) = (HashMap::new(), HashSet::new());
    for at in 0..new.lines.len() {
        let before = new.place_of(new.text(at)).and(old.place_of(new.text(at)));
        let Some((was, is)) = before.and_then(|before| old.parents[before]).zip(new.parents[at])
        else {
            continue;
        };
        let is_replaced =
            !new.has(old.text(was)) && !old.has(new.text(is)) && old.depths[was] == new.depths[is];
        if is_replaced && tried.insert(was) {
            let (were, are) = (&was_under[&was], &is_under[&is]);
            if were.intersection(are).count() * 2 > were.len() {
                former.entry(is).or_insert(was);
            }
        }
    }
    former
}

/// For each parent, the texts directly under it.
fn children<'a>(version: &NestedLines<'a>) -> HashMap<usize, HashSet<&'a [u8]>> {
    let mut children: HashMap<_, HashSet<_>> = HashMap::new();
    for (at, parent) in version.parents.iter().enumerate() {
        if let Some(parent) = parent {
            children.entry(*parent).or_default().insert(version.text(at));
        }
    }
    children
}
