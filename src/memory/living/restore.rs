//! Putting lost text back into a working file, in whole runs, so that entries do not interleave.

use std::collections::{HashMap, HashSet};

use super::{Fate, Fates, Statements, is_start_of};
use crate::memory::cut::touches;
use crate::memory::log::{Log, Order, names_entry};
use crate::memory::markdown::{Heading, Item, has_box, indent_of, is_table_rule};
use crate::memory::scan::{Verbatim, verbatim};
use crate::memory::text::{self, Line, filled_lines};
use crate::memory::units::{Pieces, follow_lines, line_units};

/// The lines of `old` that `new` lacks, and that went with the `lost` ones though they alone would not be missed:
/// the rest of an end that was cut off, of a section that is mostly lost, and the indented lines under a lost one. The
/// `settled` ones stay out, apart from headings and the lines of an entry, and an end that has any was edited rather than cut off.
pub fn gone_with<'a>(
    old: &'a [u8],
    new: &'a [u8],
    lost: &HashSet<usize>,
    settled: &HashSet<usize>,
) -> Vec<Line<'a>> {
    let [was, is]: [Vec<_>; 2] = [old, new].map(|bytes| filled_lines(bytes).collect());
    let places = follow_lines(&was, &is);
    let end = match is.len().checked_sub(1) {
        None => was.len(),
        Some(_) if is_start_of(new, old) => is.len(),
        last => places.iter().position(|place| *place == last).map_or(was.len(), |at| at + 1),
    };
    let tail = || was.iter().skip(end).map(|line| &line.number);
    let is_cut = tail().any(|line| lost.contains(line))
        && tail().all(|line| lost.contains(line) || !settled.contains(line));
    let entries = Log::parse(old).dated_ranges();
    let in_lost_section = in_lost_sections(&was, &places, lost);
    let (mut is_back, mut follows_lost) = (Vec::new(), false);
    for (at, line) in was.iter().copied().enumerate() {
        let is_part = follows_lost
            && places[at].is_none()
            && indent_of(line.text) > 0
            && !settled.contains(&line.number);
        follows_lost = is_part || lost.contains(&line.number);
        // What happened on a day is told whole, even if some of its words are elsewhere by chance.
        let is_of_section = in_lost_section[at]
            && (!settled.contains(&line.number)
                || Heading::parse(line).is_some()
                || touches(&line.range(), &entries));
        is_back.push(follows_lost || is_of_section || is_cut && at >= end);
    }
    complete_code(&was, &mut is_back);
    complete_tables(&was, &places, &mut is_back);
    complete_items(&was, &mut is_back);
    let back = was.into_iter().zip(is_back).filter(|(_, is_back)| *is_back);
    back.map(|(line, _)| line).filter(|line| !lost.contains(&line.number)).collect()
}

/// A block of code that mostly comes back does so whole, though new text happens to have its fences.
fn complete_code(lines: &[Line<'_>], is_back: &mut [bool]) {
    for block in verbatim(lines, |_| false) {
        let Verbatim::Fence(block) = block else { continue };
        let code = &is_back[block.start + 1..block.end - 1];
        if code.iter().filter(|is_back| **is_back).count() * 2 > code.len() {
            is_back[block].fill(true);
        }
    }
}

/// A row that comes back brings the head of its table, if nothing of that table is left.
fn complete_tables(lines: &[Line<'_>], places: &[Option<usize>], is_back: &mut [bool]) {
    let mut at = 1;
    while let Some(line) = lines.get(at) {
        let is_row = |row: &&Line<'_>| is_table_rule(line.text) && row.text.contains(&b'|');
        let rows = at + 1..at + 1 + lines[at + 1..].iter().take_while(is_row).count();
        let is_gone = places[at - 1].is_none() && places[rows.clone()].iter().all(Option::is_none);
        if is_back[rows.clone()].contains(&true) && (is_gone || is_back[at - 1]) {
            is_back[at - 1..=at].fill(true);
        }
        at = rows.end;
    }
}

/// An item that comes back with one of its details does so with all, up to its first part with a box.
fn complete_items(lines: &[Line<'_>], is_back: &mut [bool]) {
    let mut at = 0;
    while let Some(head) = lines.get(at) {
        let is_item = is_back[at] && Item::parse(head.text).is_some();
        let is_detail = |line: &&Line<'_>| {
            is_item && !has_box(line.text) && indent_of(line.text) > indent_of(head.text)
        };
        let details = at + 1..at + 1 + lines[at + 1..].iter().take_while(is_detail).count();
        at = details.end;
        if is_back[details.clone()].contains(&true) {
            is_back[details].fill(true);
        }
    }
}

/// For each of `lines`, whether it is gone with a section whose heading is gone and most of whose lines are `lost`,
/// or is a heading that is gone above such a section.
fn in_lost_sections(
    lines: &[Line<'_>],
    places: &[Option<usize>],
    lost: &HashSet<usize>,
) -> Vec<bool> {
    let mut is_inside = vec![false; lines.len()];
    let (mut end, mut lost_level) = (lines.len(), None);
    for start in (0..lines.len()).rev() {
        let Some(Heading { level, .. }) = Heading::parse(lines[start]) else { continue };
        let body = &lines[start + 1..end];
        let is_lost =
            body.iter().filter(|line| lost.contains(&line.number)).count() * 2 > body.len();
        let heads_lost = body.is_empty() && lost_level.is_some_and(|below| level < below);
        lost_level = (places[start].is_none() && (is_lost || heads_lost)).then_some(level);
        if lost_level.is_some() {
            (start..end).for_each(|at| is_inside[at] = places[at].is_none());
        }
        end = start;
    }
    is_inside
}

/// Of the items of `old` that start on the lines `starts`, those that `current` has in no wording. Each start
/// comes with the lines that went with it: its own, its details and the headings above it.
pub fn lost_items(
    current: &[u8],
    old: &[u8],
    starts: &HashSet<usize>,
) -> HashMap<usize, Vec<usize>> {
    let was = Statements::read(old);
    let fates = Fates::follow(&was, &Statements::read(current));
    let is_gone = |at: &usize| fates.all[*at].is_lost_as_item() || fates.all[*at] == Fate::Repeated;
    let mut lost = HashMap::new();
    for (at, item) in was.all.iter().enumerate() {
        let start = was.lines_of(at)[0].number;
        if fates.all[at].is_lost_as_item() && starts.contains(&start) {
            let headings = was.above(at).filter(|above| was.all[*above].is_heading());
            let lines =
                (at..item.end).chain(headings).filter(is_gone).flat_map(|own| was.lines_of(own));
            lost.insert(start, lines.map(|line| line.number).collect());
        }
    }
    lost
}

/// `current` with the lines of `old` that have the numbers in `lost`, each run of them after the line
/// that it followed. The stump of a line that was cut short gives way to the whole line.
pub fn put_back(current: &[u8], old: &[u8], lost: &HashSet<usize>) -> Vec<u8> {
    let (mark, _) = text::split_mark(if current.is_empty() { old } else { current });
    let [old, current] = [old, current].map(|bytes| text::split_mark(bytes).1);
    let [was, is]: [Vec<_>; 2] = [old, current].map(|bytes| filled_lines(bytes).collect());
    if is_start_of(current, old)
        && was[is.len().min(was.len())..].iter().all(|line| lost.contains(&line.number))
    {
        return [mark, old].concat();
    }
    let (old_units, units) = (line_units(old, &was), line_units(current, &is));
    let places = follow_lines(&was, &is);
    let mut is_old = vec![false; is.len()];
    places.iter().flatten().for_each(|place| is_old[*place] = true);
    let same_start = was.iter().zip(&is).take_while(|(old, new)| old.text == new.text).count();
    let is_stump = |last: &Line<'_>| {
        was.iter().any(|line| lost.contains(&line.number) && line.text.starts_with(last.text))
    };
    let length =
        is.len() - usize::from(is_old.last() == Some(&false) && is.last().is_some_and(is_stump));
    // New text may have a lost line by chance, such as a fence, and nothing is put in there.
    let twins =
        was.iter().zip(&places).skip(same_start).filter(|(line, _)| lost.contains(&line.number));
    twins.filter_map(|(_, place)| *place).for_each(|place| is_old[place] = false);

    // Where the newest entry is on top, the old ones return below the new.
    let log = Log::parse(old);
    let entries = log.entries.iter().filter(|_| log.order == Order::NewestFirst);
    let older_entries: HashSet<_> = entries.map(|entry| entry.start).collect();

    let (mut above, mut next) = (vec![Pieces::default(); length + 1], 0);
    let headings = Vec::from_iter((0..is.len()).filter(|at| Heading::parse(is[*at]).is_some()));
    let section_of = |at: usize| headings.partition_point(|heading| *heading < at);
    let mut is_section_back = false;
    for (at, line) in was.iter().enumerate() {
        let level = Heading::parse(*line).map(|heading| heading.level);
        is_section_back = level.map_or(is_section_back, |_| lost.contains(&line.number));
        // The first lines of a paragraph that was cut short are still there.
        if !lost.contains(&line.number) || at < same_start {
            // A line that moved to another section does not take the rest of its old one along.
            let is_near =
                |place: &usize| !is_section_back || section_of(*place) == section_of(next);
            next = places[at].filter(is_near).map_or(next, |place| place + 1);
            continue;
        }
        // A heading must not take in the new text of the section above it.
        let is_older_entry = older_entries.contains(&line.start);
        let stays_above = |at: usize| match (Heading::parse(is[at]), level) {
            (None, _) => level.is_some() || is_older_entry,
            (Some(new), Some(level)) => {
                is_older_entry
                    && (new.level > level || new.level == level && names_entry(new.title))
            }
            (Some(_), None) => false,
        };
        while next < length && !is_old[next] && stays_above(next) {
            next += 1;
        }
        above[next.min(length)].push(old_units[at].bytes);
    }
    let habits = if is.len() < 2 { old } else { current };
    let mut whole = Pieces::default();
    for (at, returned) in above.iter().enumerate() {
        whole.push(&text::in_line_ends_of(habits, &returned.0));
        if at == 0 && !returned.0.is_empty() && length > 0 && is[0].start == 0 {
            whole.push(text::line_end(habits).as_bytes());
        }
        whole.push(if at < length { units[at].bytes } else { &[] });
    }
    // Where nothing is new, the blank lines around the gap should leave no diff either.
    let body =
        if text::same_text(old, &whole.0) { text::in_line_ends_of(habits, old) } else { whole.0 };
    [mark, &body].concat()
}
