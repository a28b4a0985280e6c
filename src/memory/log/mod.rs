//! A log as a list of entries.

mod starts;

use std::cmp::Ordering;
use std::ops::Range;

use bstr::ByteSlice;

use super::date::WrittenDate;
use super::entry::{Entry, EntryStyle};
use super::label::Names;
use super::markdown::{bullet, is_rule};
use super::text::{filled_lines, insert_block};
use crate::config::Policy;

pub(super) use starts::{is_ours, names_entry, session_number};

/// What `init` writes. It holds no entry, so it may be replaced.
pub const EMPTY_LOG: &str = "# Log\n";

/// Headings of advice to keep in mind, or of how to keep the log.
const STANDING: Names = Names(
    "patterns|conventions|learnings|lessons|gotchas|pitfalls|guardrails|guidelines|principles|rules|standing|\
     how to use|instructions|entry format|log format|template|current status|current state|\
     patrones|padrões|convenciones|convenções|паттерны|模式|约定|经验|パターン|패턴",
);
const DATE: Names = Names(
    "date|time|timestamp|when|started|completed|datum|fecha|data|дата|日期|时间|日付|日時|날짜",
);
const NEWEST_FIRST: Names = Names(
    "newest first|newest at the top|newest on top|newest entr*|latest first|most recent first|reverse chronological",
);
/// This many entries at each end tell which way a log runs.
const SAMPLED: usize = 50;
/// So many entries in a row with falling dates were written on top, and not dated wrongly.
const WRITTEN_ON_TOP: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    OldestFirst,
    NewestFirst,
}

pub struct Log<'a> {
    bytes: &'a [u8],
    /// Oldest first, whichever way the file runs. Together they reach to the end of the file.
    pub entries: Vec<Entry<'a>>,
    /// Sections above the entries that are advice to keep in mind, not events.
    pub standing: Vec<Range<usize>>,
    pub order: Order,
}

/// Where each entry or standing section starts.
pub fn entry_starts(bytes: &[u8]) -> impl Iterator<Item = usize> {
    starts::find(bytes).into_iter().map(|start| start.at)
}

impl<'a> Log<'a> {
    /// A log under no policy, whose dates tell which end is the newest. A repository's own logs are
    /// read by `Snapshot::parse_log`.
    pub fn parse(bytes: &'a [u8]) -> Self {
        Self::under(Policy::Free, bytes)
    }

    /// Where `policy` takes new entries only at the end, the last is the newest, whatever its date.
    pub fn under(policy: Policy, bytes: &'a [u8]) -> Self {
        let starts = starts::find(bytes);
        let ends = starts.iter().skip(1).map(|next| next.at).chain([bytes.len()]);
        let entries = starts.iter().zip(ends).map(|(start, end)| Entry {
            heading: start.title,
            bytes: &bytes[start.at..end],
            start: start.at,
        });
        let mut entries: Vec<_> = entries.collect();
        let is_dated = |entry: &Entry<'_>| written_date(entry.bytes).is_some();
        let mut advice =
            entries.iter().take_while(|e| is_standing(e.heading) && !is_dated(e)).count();
        if advice > 0 && !entries[advice..].iter().any(is_dated) {
            advice = 0;
        }
        let standing = entries.drain(..advice).map(|section| section.range()).collect();
        let mut order =
            if entries.is_empty() { Order::OldestFirst } else { order(bytes, &entries) };
        if order == Order::NewestFirst {
            let mut on_top = entries.len() - appended(&entries);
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
            move_late_sessions_down(&mut entries);
        }
        Self { bytes, entries, standing, order }
    }

    /// The bytes of its dated or numbered entries, in the file's order.
    pub fn dated_ranges(&self) -> Vec<Range<usize>> {
        let dated = self.entries.iter().filter(|entry| is_dated_or_numbered(entry));
        let mut ranges: Vec<_> = dated.map(Entry::range).collect();
        ranges.sort_by_key(|range| range.start);
        ranges
    }

    /// The style for its next entry. Only a working file gets `###`, as entries under `## Sessions` have.
    pub fn style(&self, policy: Policy) -> EntryStyle {
        let is_nested = self.entries.last().is_some_and(|newest| newest.bytes.starts_with(b"### "));
        let level = if is_nested && policy.is_for_working_files() { 3 } else { 2 };
        EntryStyle { level, bullet: bullet(self.bytes) }
    }

    /// The file with `entry` added at the end where a file of `order` has its newest.
    pub fn with(&self, entry: &[u8], order: Order) -> Vec<u8> {
        let starts = self.entries.iter().map(|entry| entry.start);
        // An entry among the rows would break a table.
        let top =
            starts.min().filter(|top| order == Order::NewestFirst && self.bytes[*top] != b'|');
        let ends_in_rule = |text: &[u8]| {
            text.trim_ascii_end().rsplit(|b| b"\r\n".contains(b)).next().is_some_and(is_rule)
        };
        let is_ruled = self.entries.last().is_some_and(|newest| ends_in_rule(newest.bytes));
        let rule = if is_ruled && !ends_in_rule(entry) { "\n\n---" } else { "" };
        let block = [entry.trim_ascii_end(), rule.as_bytes()].concat();
        insert_block(self.bytes, top.unwrap_or(self.bytes.len()), block)
    }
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

/// A short heading that names advice, and no story: not `US-004: lint rules`.
fn is_standing(title: &[u8]) -> bool {
    let name = title.fields_with(|c| "(—".contains(c)).next().unwrap_or(title);
    let name = name.split_str(" - ").next().unwrap_or(name);
    let is_story =
        name.iter().any(u8::is_ascii_digit) || Names("add*|fix*|wrote|updated|removed").start(name);
    name.fields().count() <= 5 && !is_story && STANDING.occur_in(name)
}

/// Whether `entry` tells of one day or session, and is no section that stands for the whole file.
pub fn is_dated_or_numbered(entry: &Entry<'_>) -> bool {
    written_date(entry.bytes).is_some() || session_number(entry.heading).is_some()
}

/// The date in the first line of `entry`, or else on a line near its top that is there to give it.
pub(super) fn written_date(entry: &[u8]) -> Option<WrittenDate> {
    let mut lines = filled_lines(entry).map(|line| line.text);
    WrittenDate::find(lines.next()?).or_else(|| {
        let is_own = |line: &&[u8]| line[0] != b'#' || starts::gives_date(line);
        lines.take(4).take_while(is_own).find_map(|line| {
            let date = WrittenDate::find(line)?;
            let lead = &line[..date.start];
            let is_alone = !lead.chars().any(char::is_alphanumeric) && !line.starts_with(b"- ");
            (is_alone || DATE.start(lead)).then_some(date)
        })
    })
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
pub(super) fn order(bytes: &[u8], entries: &[Entry<'_>]) -> Order {
    let (head, rest) = entries.split_at(entries.len().min(SAMPLED));
    let sample = || head.iter().chain(&rest[rest.len().saturating_sub(SAMPLED)..]);
    let dates: Vec<_> = sample()
        .filter_map(|entry| written_date(entry.bytes).or_else(|| date_of_first_part(entry)))
        .collect();
    let mut numbers: Vec<_> =
        sample().filter_map(|entry| starts::session_of_title(entry.heading)).collect();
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
    let preamble = &bytes[..entries.first().map_or(bytes.len(), |first| first.start).min(2000)];
    let is_newest_first = if rising == 0
        && NEWEST_FIRST.occur_in(preamble)
        && !Names("bottom|last|end").occur_in(preamble)
    {
        true
    } else if sample().all(|entry| starts::is_ours(entry.heading)) {
        // Commands append unless they were shown otherwise, and a merge puts the newer side first.
        rising == 0 && falling >= 3
    } else {
        falling > rising || (falling == rising && ends == Some(Ordering::Greater))
    };
    if is_newest_first { Order::NewestFirst } else { Order::OldestFirst }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NEW: &str = "## 2026-08-01T10:00:00Z — note\n- 2026-01-01 is no entry\n";
    const NEWEST_FIRST: &str = include_str!("../../../tests/samples/log-newest-first.md");
    const PATTERNS: &str = include_str!("../../../tests/samples/log-patterns-on-top.txt");
    const BANNERS: &str = include_str!("../../../tests/samples/log-no-headings.txt");
    const ONE_LINE: &str = include_str!("../../../tests/samples/log-one-line.txt");

    /// Each entry's month and day, or else its heading.
    fn read(text: impl AsRef<[u8]>) -> Vec<String> {
        let name = |entry: &Entry<'_>| match entry.time() {
            Some(time) => time.to_string()[5..10].to_owned(),
            None => entry.heading.to_str_lossy().into_owned(),
        };
        Log::parse(text.as_ref()).entries.iter().map(name).collect()
    }

    #[test]
    fn every_shape_is_read_and_keeps_its_reading_when_it_grows() {
        for (text, expected) in [
            (NEWEST_FIRST, &["06-28", "07-02", "07-09"][..]),
            (PATTERNS, &["03-03", "03-04"]),
            (BANNERS, &["02-01", "02-02"]),
            (ONE_LINE, &["02-10", "02-11", "02-12"]),
            ("- 2026-02-02 b\n  - 2026-01-01 detail\n- 2026-02-01 a\n", &["02-01", "02-02"]),
            ("# T\n## Log\n### 2026-02-02\n#### Notes\n### 2026-02-01\n", &["02-01", "02-02"]),
            ("# 2026-02-01\n## Did\n## Next\n# 2026-02-02\n## Did\n", &["02-01", "02-02"]),
            ("# T\nDate: 2026-01-01\n## 2026-02-01\n### 2026-02-05\n2026-02-06 x\n", &["02-01"]),
            ("## Session 2\n## Session 1\n", &["Session 1", "Session 2"]),
            ("## Session 1265\n## Session 1264\n", &["Session 1264", "Session 1265"]),
            ("### one\n#### part\n### two\n", &["one", "two"]),
            ("## one\n```\nopen\n\n## Lint rules\n", &["one", "Lint rules"]),
            ("Log\n===\n\n2026-02-01\n-----\nDone.\n---\n\nb\n-----\n", &["02-01", "b"]),
            ("2026-02-01 a\n---\n2026-02-02 b\nmore\n---\n", &["02-01", "02-02"]),
            ("2026-02-01 a\n-----\n2026-02-02 b\nmore\n-----\n", &["02-01", "02-02"]),
            ("Session 1\n=====\na\n\nSession 2\n=====\n", &["Session 1", "Session 2"]),
            ("<!-- like this:\n## DATE title\n-->\n## one\n", &["one"]),
            (
                "## Session 2\n## Date: 2026-02-02\n\n## Session 1\n\n## Date: 2026-02-01\n",
                &["02-01", "02-02"],
            ),
            ("## Date: 2026-02-01\n## Date: 2026-02-02\n", &["02-01", "02-02"]),
            (
                "## March 2026\n### 2026-03-02\n## February\n### 2026-02-27\n",
                &["February", "March 2026"],
            ),
            (
                "| Date | Did |\n|-|-|\n| 2026-03-03 | c |\n| 2026-03-02 | b |\n| 2026-03-01 | a |\n",
                &["03-01", "03-02", "03-03"],
            ),
            ("Only prose.\n", &[]),
        ] {
            for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
                assert_eq!(read(&text), expected, "{text}");
                let log = Log::parse(text.as_bytes());
                let grown = log.with(NEW.as_bytes(), log.order);
                assert_eq!(read(&grown), [expected, &["08-01"]].concat(), "{text}");
            }
        }
    }

    #[test]
    fn a_headless_log_goes_on_in_its_own_way_after_a_command() {
        let text = format!("{ONE_LINE}\n{NEW}2026-08-02 | more\n");
        assert_eq!(read(text), ["02-10", "02-11", "02-12", "08-01", "08-02"]);
    }

    #[test]
    fn advice_stands_above_dated_entries() {
        let log = Log::parse(PATTERNS.as_bytes());
        assert!(PATTERNS[log.standing[0].clone()].starts_with("## Codebase Patterns"));
        assert!(log.with(NEW.as_bytes(), log.order).ends_with(b"entry\n\n---\n"));
        assert_eq!(read("## Fix the lint rules\n## 2026-01-02\n"), ["Fix the lint rules", "01-02"]);
    }

    #[test]
    fn under_append_only_the_last_entry_is_the_newest() {
        for (days, by_dates, appended) in
            [("321", "123", "321"), ("654326", "234566", "234566"), ("43215", "12345", "43215")]
        {
            let text: String = days.chars().map(|day| format!("## 2026-01-0{day}\n")).collect();
            let read = |policy| {
                let entries = Log::under(policy, text.as_bytes()).entries;
                String::from_iter(entries.iter().map(|entry| char::from(entry.heading[9])))
            };
            assert_eq!([read(Policy::GrowOnly), read(Policy::AppendOnly)], [by_dates, appended]);
        }
    }

    #[test]
    fn sessions_on_top_that_count_on_from_the_last_are_the_newest() {
        for (written, expected) in
            [("54123", "12345"), ("3124", "3124"), ("9123", "9123"), ("321", "123"), ("1", "1")]
        {
            let text: String = written.chars().map(|n| format!("## Session {n}\n")).collect();
            let entries = Log::under(Policy::AppendOnly, text.as_bytes()).entries;
            let numbers = entries.iter().map(|entry| char::from(entry.heading[8]));
            assert_eq!(String::from_iter(numbers), expected);
        }
    }

    #[test]
    fn sessions_of_one_day_run_by_their_numbers() {
        let log = Log::parse(b"## [2026-03-02] - Session 2\n## [2026-03-02] - Session 1\n");
        assert_eq!(log.order, Order::NewestFirst);
        let restarted = Log::parse(b"## 2026-03-02 Iteration 3\n## 2026-03-02 Iteration 1\n");
        assert_eq!(restarted.order, Order::OldestFirst);
    }

    #[test]
    fn a_clock_that_ran_backwards_turns_nothing_round() {
        assert_eq!(
            read("## 2026-01-02\n## 2026-01-01\n## 2026-01-03\n"),
            ["01-02", "01-01", "01-03"]
        );
        assert_eq!(read(format!("{NEW}\n{}", NEW.replace("08-01", "07-01"))), ["08-01", "07-01"]);
    }
}
