//! A log as a list of entries.

mod order;
mod starts;

use std::ops::Range;

use bstr::ByteSlice;

use super::date::WrittenDate;
use super::entry::{Entry, EntryStyle};
use super::label::Names;
use super::markdown::{bullet, is_rule};
use super::text::{filled_lines, insert_block};
use crate::config::Policy;

pub use order::Order;
pub(super) use order::order;
pub use starts::{is_ours, session_at_end};
pub(super) use starts::{names_entry, session_number};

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
        let order = order::arrange(policy, bytes, &mut entries);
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

/// `bytes`, with a line above the entries if these are too few to show that they run newest first.
pub fn running(order: Order, bytes: Vec<u8>) -> Vec<u8> {
    let log = Log::parse(&bytes);
    if order == Order::OldestFirst || log.order == order || bytes.contains_str(order::ORDER_NOTE) {
        return bytes;
    }
    let top = entry_starts(&bytes).next().unwrap_or(bytes.len());
    // The line would break a table.
    let is_in_a_table = bytes[..top].trim_ascii_end().ends_with(b"|");
    if is_in_a_table { bytes } else { insert_block(&bytes, top, order::ORDER_NOTE) }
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
            (
                "# Report (Session 1)\n## Did\n# Report (Session 2)\n## Did\n",
                &["Report (Session 1)", "Report (Session 2)"],
            ),
            (
                "# 2026-02-01\n# 2026-02-02\n## Agent Session 3\nDate: 2026-02-03\n",
                &["02-01", "02-02", "02-03"],
            ),
            ("# Session 1\n# Tests (Session 1):\n# Session 2\n", &["Session 1", "Session 2"]),
            ("# R (Session 2)\n# R (Session 1)\n", &["R (Session 1)", "R (Session 2)"]),
            (
                "## Fix of session 5\n## Rest of session 2\n",
                &["Fix of session 5", "Rest of session 2"],
            ),
            (
                "# Log Session 2\n## Session 1\n## Session 2\n# Notes Session 1\n",
                &["Session 1", "Session 2"],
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
