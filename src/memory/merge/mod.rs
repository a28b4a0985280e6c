//! Merging two versions of a file that only grows, so that no entry is cut, fused or doubled.
//!
//! A line merge cannot do this: where two entries end alike, it keeps the ending once.

pub mod json;
mod lines;
pub mod living;
pub mod tasks;
#[cfg(test)]
mod tests;
mod weave;

use std::collections::HashSet;

use similar::TextMerge;

use super::blocks::{self, EntryBlock};
use super::date::Stamp;
use super::markdown::headings;
use super::reading::{Comparison, Reading, marked_lines};
use super::restore::Grain;
use super::text::{self, Line, filled_lines, joined};
use super::units::{Pieces, Unit, blocks_of, units};
use lines::merge_lines;
use weave::Weave;

/// The result of a plain three-way merge, if it has no conflict.
pub fn cleanly(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    let merge = TextMerge::from_lines(base, ours, theirs);
    let mut merged = Vec::new();
    (!merge.is_conflicted() && merge.to_writer(&mut merged).is_ok()).then_some(merged)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A log to which their entries are appended.
    Appended,
    /// The same, where the result becomes an ordinary commit, which may add only at the end.
    Replayed,
    /// A log in which their entries keep their place.
    Growing,
    /// Lessons, whose sections both sides fill.
    Sections,
}

impl Shape {
    /// The filled lines, with the start of each entry marked, or among lessons of each section.
    fn lines(self, bytes: &[u8]) -> Vec<Line<'_>> {
        if self != Self::Sections {
            return marked_lines(bytes);
        }
        let sections = headings(bytes).into_iter().filter(|heading| heading.level == 2);
        let starts: HashSet<_> = sections.map(|heading| heading.line.start).collect();
        let lines = filled_lines(bytes);
        lines.map(|line| Line { starts_entry: starts.contains(&line.start), ..line }).collect()
    }
}

/// Ours, with everything that theirs did since `base`.
pub fn merge(base: &[u8], ours: &[u8], theirs: &[u8], shape: Shape) -> Vec<u8> {
    let (mark, ours) = text::split_mark(ours);
    let [base, theirs] = [base, theirs].map(|bytes| text::split_mark(bytes).1);
    let mut lines = [base, ours, theirs].map(|bytes| shape.lines(bytes));
    Reading::set_by(&mut lines, Comparison::ByMeaning);
    let (base_top, base) = sections(base, &lines[0]);
    let (our_top, ours) = sections(ours, &lines[1]);
    let (their_top, theirs) = sections(theirs, &lines[2]);
    let mut merged = Pieces(merge_lines(base_top, our_top, their_top, shape));
    weave_sections(&base, &ours, &theirs, shape).write_to(&mut merged);
    let whole = [our_top]
        .into_iter()
        .chain(ours.iter().map(|unit| unit.bytes))
        .find(|bytes| !bytes.is_empty());
    [mark, &text::in_line_ends_of(whole.unwrap_or(&merged.0), &merged.0)].concat()
}

/// The part of `base` that none of `sides` removed. Over that base, their removals do not carry over.
pub fn common(base: &[u8], sides: &[&[u8]], shape: Shape) -> Vec<u8> {
    let mut base = [shape.lines(base)];
    let reading = Reading::set_by(&mut base, Comparison::ByMeaning);
    let grain = if shape == Shape::Sections { Grain::Lines } else { Grain::Entries };
    let mut kept = grain.blocks(&base[0]);
    for side in sides {
        let places = grain.follow(&kept, &reading.read(shape.lines(side)));
        kept = kept.into_iter().zip(places).filter_map(|(block, at)| at.map(|_| block)).collect();
    }
    joined(kept.into_iter().flat_map(EntryBlock::lines))
}

/// The text above the first entry or section, and those.
fn sections<'a>(bytes: &'a [u8], lines: &'a [Line<'a>]) -> (&'a [u8], Vec<Unit<'a>>) {
    let first = lines.iter().position(|line| line.starts_entry).unwrap_or(lines.len());
    let top = lines[..first].last().map_or(0, |line| line.end);
    (&bytes[..top], units(bytes, top, blocks::split(&lines[first..])))
}

fn weave_sections(
    base: &[Unit<'_>],
    ours: &[Unit<'_>],
    theirs: &[Unit<'_>],
    shape: Shape,
) -> Weave {
    let [in_ours, in_theirs] = [ours, theirs].map(|side| HashSet::<_>::from_iter(blocks_of(side)));
    let follow = |old: &[Unit<'_>], new: &[Unit<'_>]| {
        let (old, new) = (blocks_of(old), blocks_of(new));
        let places = blocks::pair(&old, &new);
        // What both sides hold is one entry, though its heading may be that of one which has left.
        let is_one_sided =
            |at: &usize| !in_ours.contains(&new[*at]) || !in_theirs.contains(&new[*at]);
        let copies = blocks::edited_copies(&old, &new, &places);
        places
            .into_iter()
            .zip(copies)
            .map(|(place, copy)| place.or(copy.filter(is_one_sided)))
            .collect()
    };
    let both = |was: Unit<'_>, our: usize, their: Unit<'_>| {
        let extends_earlier = our + 1 < ours.len()
            && their.block.holds(was.block)
            && !ours[our].block.holds(their.block);
        // Each side rotated the entry out, and wrote another under the same heading.
        let are_successors = shape != Shape::Sections
            && !their.block.holds(was.block)
            && !ours[our].block.holds(was.block)
            && cleanly(was.bytes, ours[our].bytes, their.bytes).is_none();
        let stay_apart = are_successors || (shape == Shape::Replayed && extends_earlier);
        (!stay_apart).then(|| merge_lines(was.bytes, ours[our].bytes, their.bytes, shape))
    };
    let mut weave = Weave::new([base, ours, theirs], follow, both);
    // A cherry-pick or an earlier squash may have brought their entries here already.
    let our_blocks: Vec<_> = weave.ours_new.iter().map(|our| ours[*our].block).collect();
    let their_blocks: Vec<_> =
        weave.theirs_new.iter().map(|(their, _)| theirs[*their].block).collect();
    let twins = blocks::pair_equal(&their_blocks, &our_blocks);
    let namesakes = blocks::edited_copies(&their_blocks, &our_blocks, &twins);
    for (at, (their, place)) in
        weave.theirs_new.clone().into_iter().enumerate().filter(|(at, _)| twins[*at].is_none())
    {
        let their = theirs[their];
        let is_shared = shape == Shape::Sections && Stamp::find(their.block.first().text).is_none();
        match namesakes[at].map(|our| weave.ours_new[our]) {
            Some(our) if is_shared => {
                weave.kept[our] = merge_lines(b"", ours[our].bytes, their.bytes, shape)
            }
            _ => {
                let place = if matches!(shape, Shape::Appended | Shape::Replayed) {
                    ours.len()
                } else {
                    place
                };
                if their.block.first().start == 0 && !ours.is_empty() {
                    weave.inserted[place].push(b"\n");
                }
                weave.inserted[place].push(their.bytes);
            }
        }
    }
    weave
}
