//! Combining the lines that both sides put in at one place.

use std::collections::HashMap;

use super::Lines;
use super::side::unmarked;
use crate::memory::markdown::{Heading, Item, indent_of, is_rule};
use crate::memory::scan::fence;

/// The depth of text at the left margin, which is below that of any heading.
const MARGIN: usize = 7;

/// Ours and then theirs, except that a line stays under what it was written under.
/// What a cherry-pick brought to both sides comes once.
pub fn both_insertions<'a>(ours: &[&'a [u8]], theirs: &[&'a [u8]]) -> Lines<'a> {
    let holds = |all: &[&[u8]], part: &[&[u8]]| {
        let mut all = all.iter();
        part.iter().all(|line| all.any(|own| own == line))
    };
    if holds(ours, theirs) {
        return ours.to_vec();
    } else if holds(theirs, ours) {
        return theirs.to_vec();
    }
    let (mut ours, mut theirs) = (ours.to_vec(), theirs.to_vec());
    if theirs.iter().all(|line| Item::parse(line).is_some_and(|item| item.indent == 0)) {
        take_shared_items(&mut ours, &mut theirs);
    }
    interleaved(&ours, &theirs)
}

/// Takes the items that `ours` has too out of `theirs`. A tick on either side holds.
fn take_shared_items<'a>(ours: &mut [&'a [u8]], theirs: &mut Lines<'a>) {
    let wholes = ours.iter().enumerate().filter(|(_, line)| indent_of(line) == 0);
    let places: HashMap<_, _> = wholes.map(|(at, line)| (unmarked(line), at)).collect();
    theirs.retain(|line| {
        let Some(&at) = places.get(unmarked(line)) else { return true };
        if Item::parse(line).is_some_and(|item| item.is_ticked()) {
            ours[at] = line;
        }
        false
    });
}

/// The side whose next line lies deeper goes first, until it comes to a shallower line.
fn interleaved<'a>(ours: &[&'a [u8]], theirs: &[&'a [u8]]) -> Lines<'a> {
    let (lines, depths) = ([ours, theirs], [ours, theirs].map(depths));
    let (mut merged, mut taken): (Lines<'a>, _) = (Vec::new(), [0, 0]);
    loop {
        let next = [0, 1].map(|side| depths[side].get(taken[side]));
        let side = usize::from(next[1] > next[0]);
        let Some(depth) = next[side] else { return merged };
        let length = depths[side][taken[side]..].iter().take_while(|own| *own >= depth).count();
        let run = &lines[side][taken[side]..][..length];
        if run[0].starts_with(b"#") && merged.last().is_some_and(|line| !line.is_empty()) {
            merged.push(b"");
        }
        merged.extend(run);
        taken[side] += length;
    }
}

/// How deep each line lies: a heading by its level, and other text by its indent. A blank line and
/// a rule go with what follows them, and code goes with its fence.
pub fn depths(lines: &[&[u8]]) -> Vec<usize> {
    let (mut depths, mut is_code) = (Vec::with_capacity(lines.len()), false);
    for (at, line) in lines.iter().enumerate() {
        let depth = match Heading::split(line) {
            _ if is_code => usize::MAX,
            _ if line.trim_ascii().is_empty() || is_rule(line) => continue,
            Some((level, _)) => level,
            None => MARGIN + indent_of(line),
        };
        is_code ^= fence(line.trim_ascii()).is_some();
        depths.resize(at + 1, depth);
    }
    let last = depths.last().copied().unwrap_or(MARGIN);
    depths.resize(lines.len(), last);
    depths
}
