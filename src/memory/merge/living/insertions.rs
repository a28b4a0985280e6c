//! Combining the lines that both sides put in at one place.

use std::collections::HashMap;

use super::Lines;
use super::nesting::{PARAGRAPH, depths};
use crate::memory::markdown::Item;

/// Ours and then theirs, except that outside code a line stays under what it was written under.
/// What a cherry-pick brought to both sides comes once.
pub fn both_insertions<'a>(ours: &[&'a [u8]], theirs: &[&'a [u8]], is_code: bool) -> Lines<'a> {
    if has_in_order(ours, theirs) {
        return ours.to_vec();
    } else if has_in_order(theirs, ours) {
        return theirs.to_vec();
    } else if is_code {
        return [ours, theirs].concat();
    }
    let (mut ours, mut theirs) = (ours.to_vec(), theirs.to_vec());
    if theirs.iter().all(|line| outer_item(line).is_some()) {
        take_shared_items(&mut ours, &mut theirs);
    }
    let (our_end, their_end) = continuations(&ours, &theirs).unwrap_or((ours.len(), 0));
    let mut merged: Lines<'a> = Vec::new();
    for run in [&ours[..our_end], &theirs[..their_end], &ours[our_end..], &theirs[their_end..]] {
        let is_heading = run.first().is_some_and(|line| line.starts_with(b"#"));
        if is_heading && merged.last().is_some_and(|line| !line.is_empty()) {
            merged.push(b"");
        }
        merged.extend(run);
    }
    merged
}

fn has_in_order(all: &[&[u8]], part: &[&[u8]]) -> bool {
    let mut all = all.iter();
    part.iter().all(|line| all.any(|own| own == line))
}

fn outer_item(line: &[u8]) -> Option<Item<'_>> {
    Item::parse(line).filter(|item| item.indent == 0)
}

/// Takes the items out of `theirs` that `ours` has added to the same list. A tick on either side holds.
fn take_shared_items<'a>(ours: &mut [&'a [u8]], theirs: &mut Lines<'a>) {
    let in_list = depths(ours).iter().take_while(|depth| **depth > PARAGRAPH).count();
    let items = (0..in_list).filter_map(|at| Some((at, outer_item(ours[at])?)));
    let known: HashMap<_, _> = items.map(|(at, item)| (item.text, (at, item.checkbox))).collect();
    theirs.retain(|line| {
        let Some(item) = outer_item(line) else { return true };
        let Some(&(at, our_box)) = known.get(item.text) else { return true };
        match (our_box, item.checkbox) {
            (Some(b' '), Some(b'x' | b'X')) => ours[at] = line,
            (Some(b'x' | b'X'), Some(b' ')) => {}
            (our_box, their_box) => return our_box != their_box,
        }
        false
    });
}

/// Where ours opens something that would take in the start of theirs: how many lines of each still go on
/// with the text above. A side is parted only after list items, since a paragraph may be a banner.
fn continuations(ours: &[&[u8]], theirs: &[&[u8]]) -> Option<(usize, usize)> {
    let (ours, theirs) = (depths(ours), depths(theirs));
    let first = theirs.first()?;
    let our_end = ours.iter().position(|depth| depth < first)?;
    let their_end = theirs.iter().take_while(|depth| **depth > ours[our_end]).count();
    let is_list = |depths: &[usize]| depths.iter().all(|depth| *depth > PARAGRAPH);
    let may_part_theirs = their_end == theirs.len() || is_list(&theirs[..their_end]);
    (is_list(&ours[..our_end]) && may_part_theirs).then_some((our_end, their_end))
}
