//! Taking stretches out of a file.

use std::ops::Range;

use super::text::lines;

pub fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

/// Whether `range` holds one of `places`, which are sorted.
pub fn holds_any(range: &Range<usize>, places: &[usize]) -> bool {
    let next = places.get(places.partition_point(|place| *place < range.start));
    next.is_some_and(|next| range.contains(next))
}

/// Whether `range` touches any of `others`, which are in order and apart.
pub fn touches(range: &Range<usize>, others: &[Range<usize>]) -> bool {
    let first = others.partition_point(|other| other.end <= range.start);
    others.get(first).is_some_and(|other| overlap(range, other))
}

/// `bytes` without the lines of `cuts`, but for those in `kept`. A cut leaves no double gap.
pub fn without(bytes: &[u8], mut cuts: Vec<Range<usize>>, kept: &[Range<usize>]) -> Vec<u8> {
    cuts.sort_by_key(|cut| cut.start);
    let mut cuts = cuts.into_iter().peekable();
    let first = lines(bytes).next().map_or(bytes.len(), |line| line.start);
    let mut rest = bytes[..first].to_vec();
    let (mut cut_until, mut was_cut, mut ends_in_gap) = (0, false, true);
    for line in lines(bytes) {
        while let Some(cut) = cuts.next_if(|cut| cut.start < line.end) {
            cut_until = cut_until.max(cut.end);
        }
        let goes = line.start < cut_until || (was_cut && ends_in_gap && line.is_blank());
        was_cut = goes && !touches(&line.range(), kept);
        if !was_cut {
            rest.extend_from_slice(&bytes[line.range()]);
            ends_in_gap = line.is_blank();
        }
    }
    rest
}
