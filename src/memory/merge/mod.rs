//! Merging two versions of a file that only grows, so that no entry is cut, fused or doubled.
//!
//! A line merge cannot do this: where two entries end alike, it keeps the ending once.

use std::collections::{HashMap, HashSet};

use similar::{Algorithm, DiffOp, TextMerge};

use super::blocks::{self, Block};
use super::date::Stamp;
use super::growth;
use super::log::Log;
use super::markdown::{Heading, prose_until};
use super::text::{self, Line, filled_lines};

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

/// Ours, with everything that theirs did since `base`.
pub fn merge(base: &[u8], ours: &[u8], theirs: &[u8], shape: Shape) -> Vec<u8> {
    let (mark, ours) = text::split_mark(ours);
    let [base, theirs] = [base, theirs].map(|bytes| text::split_mark(bytes).1);
    let lines = [base, ours, theirs].map(|bytes| filled_lines(bytes).collect::<Vec<_>>());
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

/// The part of `base` that neither side removed. Over that base, a merge removes nothing.
pub fn common(base: &[u8], ours: &[u8], theirs: &[u8]) -> Vec<u8> {
    let lines = [base, ours, theirs].map(|bytes| filled_lines(bytes).collect::<Vec<_>>());
    let mut kept = blocks::split(&lines[0]);
    for side in &lines[1..] {
        let places = blocks::pair(&kept, &blocks::split(side));
        kept = kept
            .into_iter()
            .zip(places)
            .filter_map(|(block, place)| place.map(|_| block))
            .collect();
    }
    bstr::join("\n", kept.into_iter().flat_map(Block::texts))
}

/// A line or a section, with the blank lines above it.
#[derive(Clone, Copy)]
pub(super) struct Unit<'a> {
    pub bytes: &'a [u8],
    pub block: Block<'a>,
}

pub(super) fn units<'a>(
    bytes: &'a [u8],
    mut at: usize,
    blocks: impl IntoIterator<Item = Block<'a>>,
) -> Vec<Unit<'a>> {
    let unit = |block: Block<'a>| {
        let start = std::mem::replace(&mut at, block.range().end);
        Unit { bytes: &bytes[start..at], block }
    };
    blocks.into_iter().map(unit).collect()
}

pub(super) fn blocks_of<'a>(units: &[Unit<'a>]) -> Vec<Block<'a>> {
    units.iter().map(|unit| unit.block).collect()
}

/// The text above the first `## `, and the sections. A heading in a closed fence starts none.
fn sections<'a>(bytes: &'a [u8], lines: &'a [Line<'a>]) -> (&'a [u8], Vec<Unit<'a>>) {
    let is_dated = |line: &Line<'_>| blocks::is_heading(line) && Stamp::find(line.text).is_some();
    let prose = prose_until(bytes, is_dated).into_iter();
    let starts: HashSet<_> = prose.filter(blocks::is_heading).map(|line| line.start).collect();
    let first = lines.iter().position(|line| starts.contains(&line.start)).unwrap_or(lines.len());
    let top = lines[..first].last().map_or(0, |line| line.end);
    let sections = lines[first..].chunk_by(|_, next| !starts.contains(&next.start));
    (&bytes[..top], units(bytes, top, sections.filter_map(Block::new)))
}

/// Whole lines, put together.
#[derive(Clone, Default)]
pub(super) struct Pieces(pub Vec<u8>);

impl Pieces {
    pub fn push(&mut self, piece: &[u8]) {
        if !piece.is_empty() && self.0.last().is_some_and(|last| !b"\r\n".contains(last)) {
            self.0.extend(text::line_end(&self.0).as_bytes());
        }
        self.0.extend(piece);
    }
}

/// Our units, as their changes leave them.
struct Weave {
    kept: Vec<Vec<u8>>,
    /// What goes above each of them, and last what goes below them all.
    inserted: Vec<Pieces>,
    /// Whether each of ours is new since the base.
    is_ours_new: Vec<bool>,
    /// Their new units, each with the place in ours that matches its own.
    theirs_new: Vec<(usize, usize)>,
}

impl Weave {
    /// Carries over their edits and removals. `both` merges a unit that they changed and we hold;
    /// where it gives nothing, theirs counts as new.
    fn new(
        [base, ours, theirs]: [&[Unit<'_>]; 3],
        follow: impl Fn(&[Unit<'_>], &[Unit<'_>]) -> Vec<Option<usize>>,
        both: impl Fn(Unit<'_>, usize, Unit<'_>) -> Option<Vec<u8>>,
    ) -> Self {
        let (to_ours, to_theirs) = (follow(base, ours), follow(base, theirs));
        let mut kept: Vec<_> = ours.iter().map(|unit| unit.bytes.to_vec()).collect();
        let mut is_new = blocks::unused(&to_theirs, theirs.len());
        let mut anchors = vec![None; theirs.len()];
        for ((was, our), their) in base.iter().zip(&to_ours).zip(to_theirs) {
            let changed = their.filter(|their| theirs[*their].block != was.block);
            match (*our, their, changed) {
                (Some(our), None, _) if ours[our].block == was.block => kept[our].clear(),
                (Some(our), _, Some(their)) => match both(*was, our, theirs[their]) {
                    Some(merged) => kept[our] = merged,
                    None => is_new[their] = true,
                },
                // What they added to something that we removed was never ours to remove.
                (None, _, Some(their)) => is_new[their] = true,
                _ => {}
            }
            their.inspect(|their| anchors[*their] = *our);
        }
        let is_ours_new = blocks::unused(&to_ours, ours.len());
        let past_ours =
            |from: usize| from + is_ours_new[from..].iter().take_while(|new| **new).count();
        let (mut place, mut theirs_new) = (past_ours(0), Vec::new());
        for (their, anchor) in anchors.into_iter().enumerate() {
            place = anchor.map_or(place, |our| past_ours(our + 1));
            theirs_new.extend(is_new[their].then_some((their, place)));
        }
        Self { kept, inserted: vec![Pieces::default(); ours.len() + 1], is_ours_new, theirs_new }
    }

    fn ours_new(&self) -> Vec<usize> {
        (0..self.kept.len()).filter(|our| self.is_ours_new[*our]).collect()
    }

    fn write_to(&self, out: &mut Pieces) {
        for (at, inserted) in self.inserted.iter().enumerate() {
            out.push(&inserted.0);
            out.push(self.kept.get(at).map_or(&[], |kept| kept));
        }
    }
}

fn weave_sections(
    base: &[Unit<'_>],
    ours: &[Unit<'_>],
    theirs: &[Unit<'_>],
    shape: Shape,
) -> Weave {
    let follow = |old: &[Unit<'_>], new: &[Unit<'_>]| {
        let (old, new) = (blocks_of(old), blocks_of(new));
        let places = blocks::pair(&old, &new);
        let copies = blocks::edited_copies(&old, &new, &places);
        places.into_iter().zip(copies).map(|(place, copy)| place.or(copy)).collect()
    };
    let both = |was: Unit<'_>, our: usize, their: Unit<'_>| {
        let extends_earlier = our + 1 < ours.len()
            && their.block.holds(was.block)
            && !ours[our].block.holds(their.block);
        (shape != Shape::Replayed || !extends_earlier)
            .then(|| merge_lines(was.bytes, ours[our].bytes, their.bytes, shape))
    };
    let mut weave = Weave::new([base, ours, theirs], follow, both);
    // A cherry-pick or an earlier squash may have brought their entries here already.
    let ours_new = weave.ours_new();
    let our_blocks: Vec<_> = ours_new.iter().map(|our| ours[*our].block).collect();
    let their_blocks: Vec<_> =
        weave.theirs_new.iter().map(|(their, _)| theirs[*their].block).collect();
    let twins = blocks::pair_equal(&their_blocks, &our_blocks);
    let namesakes = blocks::edited_copies(&their_blocks, &our_blocks, &twins);
    for (at, (their, place)) in
        weave.theirs_new.clone().into_iter().enumerate().filter(|(at, _)| twins[*at].is_none())
    {
        let their = theirs[their];
        let is_shared = shape == Shape::Sections && Stamp::find(their.block.first().text).is_none();
        match namesakes[at].map(|our| ours_new[our]) {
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

/// For each line of `old`, the line of `new` that it became. A diff goes first, because it tells
/// equal lines apart by their neighbours.
pub(super) fn follow_lines(old: &[Unit<'_>], new: &[Unit<'_>]) -> Vec<Option<usize>> {
    let [old, new] =
        [old, new].map(|units| units.iter().map(|unit| *unit.block.first()).collect::<Vec<_>>());
    let texts = [&old, &new].map(|lines| lines.iter().map(|line| line.text).collect::<Vec<_>>());
    let mut places = vec![None; old.len()];
    let same = texts[0].iter().zip(&texts[1]).take_while(|(old, new)| old == new).count();
    (0..same).for_each(|at| places[at] = Some(at));
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(2);
    for op in similar::capture_diff_slices_deadline(
        Algorithm::Patience,
        &texts[0][same..],
        &texts[1][same..],
        Some(deadline),
    ) {
        if let DiffOp::Equal { old_index, new_index, len } = op {
            (same..same + len).for_each(|at| places[old_index + at] = Some(new_index + at));
        }
    }
    let is_free = blocks::unused(&places, new.len());
    let free: Vec<_> = (0..new.len()).filter(|at| is_free[*at]).collect();
    let grown = growth::pair(
        &blocks::unplaced(&old, &places),
        &free.iter().map(|at| new[*at]).collect::<Vec<_>>(),
    );
    let open = places.iter_mut().filter(|place| place.is_none());
    open.zip(grown).for_each(|(place, grown)| *place = grown.map(|at| free[at]));
    places
}

pub(super) fn line_units<'a>(bytes: &'a [u8], lines: &'a [Line<'a>]) -> Vec<Unit<'a>> {
    units(bytes, 0, lines.chunks(1).filter_map(Block::new))
}

fn merge_lines(base: &[u8], our_bytes: &[u8], their_bytes: &[u8], shape: Shape) -> Vec<u8> {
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
    let mut weave = Weave::new([&base, &ours, &theirs], follow_lines, both);
    let our_items = items(our_bytes, &lines[1], &weave.ours_new(), shape);
    let places: HashMap<_, _> = weave.theirs_new.iter().copied().collect();
    let their_items = items(
        their_bytes,
        &lines[2],
        &weave.theirs_new.iter().map(|new| new.0).collect::<Vec<_>>(),
        shape,
    );
    let as_blocks = |items: &[std::ops::Range<usize>], side: usize| {
        items.iter().filter_map(|item| Block::new(&lines[side][item.clone()])).collect::<Vec<_>>()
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

#[cfg(test)]
mod tests;
