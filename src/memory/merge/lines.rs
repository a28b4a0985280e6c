//! Merging inside one section, or in a file that has none.

use std::collections::{HashMap, HashSet};

use super::Shape;
use super::weave::Weave;
use crate::memory::blocks::{self, EntryBlock};
use crate::memory::growth;
use crate::memory::log::Log;
use crate::memory::markdown::Heading;
use crate::memory::text::{Line, filled_lines};
use crate::memory::units::{Pieces, Unit, follow_lines, line_units};

pub fn merge_lines(base: &[u8], our_bytes: &[u8], their_bytes: &[u8], shape: Shape) -> Vec<u8> {
    let lines = [base, our_bytes, their_bytes].map(|bytes| filled_lines(bytes).collect::<Vec<_>>());
    let (base, ours) = (line_units(base, &lines[0]), line_units(our_bytes, &lines[1]));
    let theirs = line_units(their_bytes, &lines[2]);
    let both = |was: Unit<'_>, our: usize, their: Unit<'_>| {
        let (our, our_line, their_line) = (ours[our], ours[our].block.first(), their.block.first());
        let takes_theirs = our.block == was.block || growth::grew(our_line, their_line);
        (takes_theirs
            .then_some(their.bytes)
            .or(growth::grew(their_line, our_line).then_some(our.bytes)))
        .map(<[u8]>::to_vec)
    };
    let follow = |old: &[Unit<'_>], new: &[Unit<'_>]| follow_lines(&lines_of(old), &lines_of(new));
    let mut weave = Weave::new([&base, &ours, &theirs], follow, both);
    let our_items = items(our_bytes, &lines[1], &weave.ours_new, shape);
    let places: HashMap<_, _> = weave.theirs_new.iter().copied().collect();
    let their_items = items(
        their_bytes,
        &lines[2],
        &weave.theirs_new.iter().map(|new| new.0).collect::<Vec<_>>(),
        shape,
    );
    let as_blocks = |items: &[std::ops::Range<usize>], side: usize| {
        items
            .iter()
            .filter_map(|item| EntryBlock::new(&lines[side][item.clone()]))
            .collect::<Vec<_>>()
    };
    let (our_blocks, their_blocks) = (as_blocks(&our_items, 1), as_blocks(&their_items, 2));
    let twins = blocks::pair_equal(&their_blocks, &our_blocks);
    for (at, item) in their_items.iter().enumerate().filter(|(at, _)| twins[*at].is_none()) {
        let place = places[&item.start];
        // Ours may be the start of theirs, brought by an earlier squash.
        let above = our_items.binary_search_by_key(&place, |item| item.end).ok();
        let shared = above.filter(|our| their_blocks[at].continues(our_blocks[*our]));
        for unit in &theirs[item.start + shared.map_or(0, |our| our_items[our].len())..item.end] {
            weave.inserted[place].push(unit.bytes);
        }
    }
    let mut merged = Pieces::default();
    weave.write_to(&mut merged);
    merged.0
}

/// The `new` lines in groups that belong together: a dated entry, a subsection, or else a paragraph
/// in a log and a list item among lessons.
fn items(
    bytes: &[u8],
    lines: &[Line<'_>],
    new: &[usize],
    shape: Shape,
) -> Vec<std::ops::Range<usize>> {
    let entries = if shape == Shape::Sections || new.is_empty() {
        Vec::new()
    } else {
        Log::parse(bytes).entries
    };
    let entry_starts: HashSet<_> = entries.iter().map(|entry| entry.start).collect();
    let level = |line: &Line<'_>| Heading::parse(*line).map(|heading| heading.level);
    let mut items: Vec<std::ops::Range<usize>> = Vec::new();
    for at in new.iter().copied() {
        let line = &lines[at];
        let goes_on = |item: &&mut std::ops::Range<usize>| {
            let first = &lines[item.start];
            item.end == at
                && !entry_starts.contains(&line.start)
                && match level(first) {
                    Some(1) => false,
                    Some(2) if shape == Shape::Sections => false,
                    Some(own) => level(line).is_none_or(|next| next > own),
                    None if entry_starts.contains(&first.start) => true,
                    None if shape == Shape::Sections => line.text[0].is_ascii_whitespace(),
                    None => lines[at - 1].end == line.start && level(line).is_none(),
                }
        };
        match items.last_mut().filter(goes_on) {
            Some(item) => item.end += 1,
            None => items.push(at..at + 1),
        }
    }
    items
}

fn lines_of<'a>(units: &[Unit<'a>]) -> Vec<Line<'a>> {
    units.iter().map(|unit| *unit.block.first()).collect()
}
