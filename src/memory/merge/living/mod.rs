//! Merging two versions of a working file, line by line.
//!
//! Git's merge stops wherever two changes touch. Here additions at the same place follow each other,
//! and changes to neighbouring lines both hold. A line that one side moved takes the other's
//! changes along. Two rewordings of one line are a conflict, and so are two values for a key of front matter.

mod insertions;
mod keys;
mod moves;
mod nesting;
mod side;

use std::collections::HashSet;

use bstr::ByteSlice;

use crate::memory::date::WrittenDate;
use crate::memory::markdown::{Item, unmarked};
use crate::memory::text::{self, in_line_ends_of};
use insertions::both_insertions;
use moves::follow_moves;
use nesting::{CODE, NestedLines};
use side::Side;

type Lines<'a> = Vec<&'a [u8]>;

/// Ours, with all that theirs did since `base`. `None` if a person has to choose.
pub fn merge(base: &[u8], our_bytes: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    let [mut base, ours, theirs] = [base, our_bytes, theirs].map(whole_lines);
    if base.is_empty() {
        // Both made the file. Without a start in common they made two different ones.
        base.extend(
            ours.iter().zip(&theirs).take_while(|(our, their)| our == their).map(|(our, _)| *our),
        );
        base.first()?;
    }
    let front_matter = match &base[..] {
        [b"---", rest @ ..] => rest.iter().position(|line| *line == b"---").map_or(0, |at| at + 2),
        _ => 0,
    };
    let (base, [ours, theirs]) = without_moves(base, [ours, theirs]);
    if ours.wrote_in_entry_gone_from(&theirs, &base)
        || theirs.wrote_in_entry_gone_from(&ours, &base)
    {
        return None;
    }
    let written_under =
        [ours.items_written_under(&theirs, &base), theirs.items_written_under(&ours, &base)];
    let (mut merged, mut noted) = (Vec::new(), HashSet::new());
    let mut write = |line: &[u8]| merged.extend(line.iter().chain(b"\n"));
    for (at, (our_run, their_run)) in ours.inserted.iter().zip(&theirs.inserted).enumerate() {
        let inserted = both_insertions(our_run, their_run, base.depths.get(at) == Some(&CODE));
        let mut keys = HashSet::new();
        if at < front_matter
            && !inserted.iter().filter_map(|line| key(line)).all(|key| keys.insert(key))
        {
            return None;
        }
        inserted.into_iter().for_each(&mut write);
        let Some(was) = base.lines.get(at) else { break };
        let (line, keeper, remover) = match (ours.line(at), theirs.line(at)) {
            (Some(our), Some(their)) => {
                // A tick on a part of one task may not be meant for the same part of the task that replaced it.
                let is_ticked = |line| lead_box_and_text(line)[1] != lead_box_and_text(was)[1];
                if is_ticked(our) && !is_ticked(their) && theirs.has_replaced_whole(&base, at)
                    || is_ticked(their) && !is_ticked(our) && ours.has_replaced_whole(&base, at)
                {
                    return None;
                }
                write(&both_edits(was, our, their)?);
                continue;
            }
            (Some(our), None) => (our, &ours, &theirs),
            (None, Some(their)) => (their, &theirs, &ours),
            (None, None) => match ours.new_value(&base, at).zip(theirs.new_value(&base, at)) {
                Some((our, their)) if our != their => return None,
                _ => continue,
            },
        };
        if line != *was && remover.is_rewritten[at] {
            return None;
        }
        // A line that one side changed was not the other's to remove. That holds for the lines under a
        // changed one too, since a new entry may stand where a pruned one did, and repeat some of its lines.
        let removed_parent = base.parents[at].filter(|parent| remover.line(*parent).is_none());
        let has_new_parent = removed_parent
            .is_some_and(|parent| keeper.parent_of(at).map(unmarked) != Some(base.text(parent)));
        // Without its item, a new note would seem to belong to the item above.
        let is_elsewhere = remover.own.has(base.text(at)) && !base.repeats(base.text(at));
        let has_new_note =
            written_under.iter().any(|side| side[at]) && !remover.is_rewritten[at] && !is_elsewhere;
        if has_new_note && line == *was && !may_return(was, removed_parent.map(|at| base.lines[at]))
        {
            return None;
        }
        let goes_on = base.parents[at].is_some_and(|item| noted.contains(&item))
            && Item::parse(line).is_none();
        if has_new_note {
            noted.insert(at);
        }
        if line != *was || has_new_parent || has_new_note || goes_on {
            write(line);
        }
    }
    Some([text::split_mark(our_bytes).0, &in_line_ends_of(our_bytes, &merged)].concat())
}

/// Whether an `item` that was removed still holds if it comes back. An open one may have been closed since,
/// and one without a box may take its sense from the heading that was `removed_with` it.
fn may_return(item: &[u8], removed_with: Option<&[u8]>) -> bool {
    match Item::parse(item).filter(|item| item.checkbox.is_some()) {
        Some(task) => task.is_ticked(),
        None => removed_with.is_none_or(|above| Item::parse(above).is_some()),
    }
}

/// The base and what each side did to it, once all three have each line where a side has moved it.
fn without_moves<'a>(base: Lines<'a>, sides: [Lines<'a>; 2]) -> (NestedLines<'a>, [Side<'a>; 2]) {
    let mut base = NestedLines::new(base);
    let mut sides = sides.map(|side| Side::of(&base, NestedLines::new(side)));
    for (mover, other) in [(0, 1), (1, 0)] {
        if let Some([moved_base, moved_other]) = follow_moves(&base, &sides[mover], &sides[other]) {
            base = NestedLines::new(moved_base);
            sides[mover] = Side::of(&base, sides[mover].own.clone());
            sides[other] = Side::of(&base, NestedLines::new(moved_other));
        }
    }
    (base, sides)
}

/// The lines without their ends, but with their trailing spaces.
fn whole_lines(bytes: &[u8]) -> Lines<'_> {
    let lines = text::lines(bytes).map(|line| &bytes[line.range()]);
    lines.map(|line| line.trim_end_with(|c| c == '\r' || c == '\n')).collect()
}

/// The key of a line of front matter.
fn key(line: &[u8]) -> Option<&[u8]> {
    line.split_once_str(":").map(|(key, _)| key).filter(|key| !key.starts_with(b" "))
}

/// One line with the edits of both sides: a tick and a note, two notes, or the later of two dates.
fn both_edits(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    if let Some(line) = one_edit(base, ours, theirs) {
        return Some(line.to_vec());
    }
    let [[base_lead, base_box, base], [our_lead, our_box, ours], [their_lead, their_box, theirs]] =
        [base, ours, theirs].map(lead_box_and_text);
    let mark =
        &[one_edit(base_lead, our_lead, their_lead)?, one_edit(base_box, our_box, their_box)?]
            .concat()[..];
    if let Some(text) = one_edit(base, ours, theirs).or_else(|| later_date(ours, theirs)) {
        return Some([mark, text].concat());
    }
    let [our_note, their_note] = [ours, theirs].map(|text| {
        text.strip_prefix(base).filter(|note| !note.first().is_some_and(u8::is_ascii_alphanumeric))
    });
    Some([mark, base, our_note?, their_note?].concat())
}

/// A line's indent and bullet, its box, and its text.
fn lead_box_and_text(line: &[u8]) -> [&[u8]; 3] {
    let (mark, text) = line.split_at(line.len() - unmarked(line).len());
    let (lead, checkbox) = mark.split_at(mark.find("[").unwrap_or(mark.len()));
    [lead, checkbox, text]
}

/// The side that changed, unless both did and differ.
fn one_edit<'a>(base: &[u8], ours: &'a [u8], theirs: &'a [u8]) -> Option<&'a [u8]> {
    if theirs == base || theirs == ours { Some(ours) } else { (ours == base).then_some(theirs) }
}

/// The later of two lines that differ only in a date with which they end.
fn later_date<'a>(ours: &'a [u8], theirs: &'a [u8]) -> Option<&'a [u8]> {
    let split = |line: &'a [u8]| {
        let date = WrittenDate::find(line)?;
        let is_last =
            !line[date.start..].windows(4).any(|run| run.iter().all(u8::is_ascii_alphabetic));
        is_last.then_some((&line[..date.start], date))
    };
    let ((our_label, our_date), (their_label, their_date)) = (split(ours)?, split(theirs)?);
    (our_label == their_label)
        .then(|| if their_date.compare(our_date).is_gt() { theirs } else { ours })
}

#[cfg(test)]
mod tests;
