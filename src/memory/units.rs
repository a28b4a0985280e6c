//! The pieces that a merge or a repair moves: lines and sections, each with its own bytes.

use similar::{Algorithm, DiffOp};

use super::blocks::{self, EntryBlock};
use super::growth;
use super::text::{self, Line};

/// A line or a section, with the blank lines above it.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub bytes: &'a [u8],
    pub block: EntryBlock<'a>,
}

impl<'a> Unit<'a> {
    pub fn text(&self) -> &'a [u8] {
        self.bytes.trim_ascii()
    }
}

pub fn units<'a>(
    bytes: &'a [u8],
    mut at: usize,
    blocks: impl IntoIterator<Item = EntryBlock<'a>>,
) -> Vec<Unit<'a>> {
    let unit = |block: EntryBlock<'a>| {
        let start = std::mem::replace(&mut at, block.range().end);
        Unit { bytes: &bytes[start..at], block }
    };
    blocks.into_iter().map(unit).collect()
}

pub fn blocks_of<'a>(units: &[Unit<'a>]) -> Vec<EntryBlock<'a>> {
    units.iter().map(|unit| unit.block).collect()
}

/// Whole lines, put together.
#[derive(Clone, Default)]
pub struct Pieces(pub Vec<u8>);

impl Pieces {
    pub fn push(&mut self, piece: &[u8]) {
        if !piece.is_empty() && self.0.last().is_some_and(|last| !b"\r\n".contains(last)) {
            self.0.extend(text::line_end(&self.0).as_bytes());
        }
        self.0.extend(piece);
    }
}

/// For each line of `old`, the line of `new` that it became. A diff goes first, because it tells
/// equal lines apart by their neighbours.
pub fn follow_lines(old: &[Line<'_>], new: &[Line<'_>]) -> Vec<Option<usize>> {
    let texts = [old, new].map(|lines| lines.iter().map(|line| line.text).collect::<Vec<_>>());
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
        &blocks::unplaced(old, &places),
        &free.iter().map(|at| new[*at]).collect::<Vec<_>>(),
    );
    let open = places.iter_mut().filter(|place| place.is_none());
    open.zip(grown).for_each(|(place, grown)| *place = grown.map(|at| free[at]));
    places
}

pub fn line_units<'a>(bytes: &'a [u8], lines: &'a [Line<'a>]) -> Vec<Unit<'a>> {
    units(bytes, 0, lines.chunks(1).filter_map(EntryBlock::new))
}
