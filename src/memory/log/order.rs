//! Which end of a log is the newest.

use std::cmp::Ordering;

use bstr::ByteSlice;

use super::starts::{self, session_number};
use super::written_date;
use crate::config::Policy;
use crate::memory::date::WrittenDate;
use crate::memory::entry::Entry;
use crate::memory::label::Names;
use crate::memory::text::filled_lines;

const NEWEST_FIRST: Names = Names(
    "newest first|newest at the top|newest on top|newest entr*|latest first|most recent first|reverse chronological",
);
/// Stands right above entries that are too few to show their order.
pub(super) const ORDER_NOTE: &str = "Newest first.";
/// This many entries at each end tell which way a log runs.
const SAMPLED: usize = 50;
/// So many entries in a row with falling dates were written on top, and not dated wrongly.
const WRITTEN_ON_TOP: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    OldestFirst,
    NewestFirst,
}

/// Puts the `entries` of `bytes` oldest first, and tells which way the file runs.
pub(super) fn arrange(policy: Policy, bytes: &[u8], entries: &mut [Entry<'_>]) -> Order {
    let mut order = if entries.is_empty() { Order::OldestFirst } else { order(bytes, entries) };
    if order == Order::NewestFirst {
        let mut on_top = entries.len() - appended(entries);
        if policy.only_appends() {
            order = Order::OldestFirst;
            // The log may have run the other way before it came under this policy.
            let (old, is_appended_to) = (&entries[..on_top], on_top < entries.len());
            if !(counts_down(old) || (is_appended_to && were_written_on_top(old))) {
                on_top = 0;
            }
        }
        entries[..on_top].reverse();
    }
    if order == Order::OldestFirst {
        move_late_sessions_down(entries);
    }
    order
}

/// How many `entries` at the end of a log that runs newest first were added below its oldest.
fn appended(entries: &[Entry<'_>]) -> usize {
    let date = |entry: &Entry<'_>| written_date(entry.bytes);
    let Some(top) = entries.first().and_then(date) else { return 0 };
    let against_top = |entry: &Entry<'_>| date(entry).map(|own| own.compare(top));
    let is_late = |entry: &&Entry<'_>| against_top(entry).is_some_and(Ordering::is_ge);
    let late = entries.iter().rev().take_while(is_late).count();
    if late < entries.len() {
        return late;
    }
    // No entry is older than the top one, so only a command's later entry is known to be appended.
    let is_later = |entry: &&Entry<'_>| {
        starts::is_ours(entry.heading) && against_top(entry) == Some(Ordering::Greater)
    };
    entries.iter().rev().take_while(is_later).count()
}

/// Whether `entries` are sessions with falling numbers, which unlike dates are not got wrong.
fn counts_down(entries: &[Entry<'_>]) -> bool {
    let numbers: Option<Vec<_>> = entries.iter().map(|e| session_number(e.heading)).collect();
    numbers.is_some_and(|numbers| numbers.is_sorted_by(|above, below| above > below))
}

/// In a log that grew at its end and then on top, the sessions on top follow those below them.
fn move_late_sessions_down(entries: &mut [Entry<'_>]) {
    let numbers: Vec<_> = entries.iter().map_while(|e| session_number(e.heading)).collect();
    let (on_top, below) = numbers.split_at(falling_by_one(&numbers));
    let counts_on = below.iter().max().map(|highest| highest + 1) == on_top.last().copied();
    if counts_on && below.first() < below.last() {
        // 5 4 1 2 3 becomes 4 5 1 2 3, and then 1 2 3 4 5.
        entries[..on_top.len()].reverse();
        entries[..numbers.len()].rotate_left(on_top.len());
    }
}

/// How many `numbers` from the first on count down, as 5 4 3 do.
fn falling_by_one(numbers: &[u32]) -> usize {
    let steps = numbers.windows(2).take_while(|pair| pair[0] == pair[1] + 1).count();
    numbers.len().min(steps + 1)
}

fn were_written_on_top(entries: &[Entry<'_>]) -> bool {
    let dates: Vec<_> = entries.iter().filter_map(|entry| written_date(entry.bytes)).collect();
    let steps: Vec<_> = dates.windows(2).map(|pair| pair[0].compare(pair[1])).collect();
    !entries.iter().any(|entry| starts::is_ours(entry.heading))
        && !steps.contains(&Ordering::Less)
        && steps.iter().filter(|step| step.is_gt()).count() + 1 >= WRITTEN_ON_TOP
}

/// The date of `### 2026-03-02`, where that stands right below a heading such as `## March`.
fn date_of_first_part(entry: &Entry<'_>) -> Option<WrittenDate> {
    let part = filled_lines(entry.bytes).nth(1).filter(|line| line.text.starts_with(b"### "))?;
    WrittenDate::find(part.text)
}

/// The `Session 3` of `[2026-03-02] - Session 3`.
fn after_date(heading: &[u8]) -> &[u8] {
    heading.trim_start_with(|c| !c.is_alphabetic())
}

/// Clocks run backwards and merges interleave, so neighbours vote, and nothing is sorted.
pub fn order(bytes: &[u8], entries: &[Entry<'_>]) -> Order {
    let (head, rest) = entries.split_at(entries.len().min(SAMPLED));
    let sample = || head.iter().chain(&rest[rest.len().saturating_sub(SAMPLED)..]);
    let dates: Vec<_> = sample()
        .filter_map(|entry| written_date(entry.bytes).or_else(|| date_of_first_part(entry)))
        .collect();
    let mut numbers: Vec<_> =
        sample().filter_map(|entry| starts::session_of_title(entry.heading)).collect();
    if numbers.is_empty() {
        let theirs = sample().filter(|entry| !starts::is_ours(entry.heading));
        let of_all: Option<_> = theirs.map(|entry| starts::session_at_end(entry.heading)).collect();
        numbers = of_all.unwrap_or_default();
    }
    if numbers.is_empty() {
        numbers.extend(sample().filter_map(|entry| session_number(after_date(entry.heading))));
        // A count that follows a date may start again on any day, so it has to fall by one each time.
        if falling_by_one(&numbers) < numbers.len() {
            numbers.clear();
        }
    }
    let mut votes: Vec<_> = dates.windows(2).map(|pair| pair[0].compare(pair[1])).collect();
    if votes.iter().all(|vote| vote.is_eq()) {
        votes = numbers.windows(2).map(|pair| pair[0].cmp(&pair[1])).collect();
    }
    let count = |way| votes.iter().filter(|vote| **vote == way).count();
    let (rising, falling) = (count(Ordering::Less), count(Ordering::Greater));
    let ends = dates.first().zip(dates.last()).map(|(first, last)| first.compare(*last));
    let above = &bytes[..entries.first().map_or(bytes.len(), |first| first.start)];
    let preamble = &above[..above.len().min(2000)];
    let is_told = NEWEST_FIRST.occur_in(preamble) && !Names("bottom|last|end").occur_in(preamble)
        || above.trim_ascii_end().ends_with_str(ORDER_NOTE);
    let is_newest_first = if rising == 0 && is_told {
        true
    } else if sample().all(|entry| starts::is_ours(entry.heading)) {
        // Commands append unless they were shown otherwise, and a merge puts the newer side first.
        rising == 0 && falling >= 3
    } else {
        falling > rising || (falling == rising && ends == Some(Ordering::Greater))
    };
    if is_newest_first { Order::NewestFirst } else { Order::OldestFirst }
}
