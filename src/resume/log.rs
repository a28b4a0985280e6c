//! What happened: the newest entries, without their bookkeeping.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::json;

use super::notes::NoteDocument;
use super::said::Said;
use super::{Block, Prelude, Section, SectionKind, full_command, show_command};
use crate::attempt::{Record, State};
use crate::config::Holds;
use crate::memory::canon;
use crate::memory::date::Stamp;
use crate::memory::entry::{Entry, Event, Field};
use crate::memory::items::WorkItem;
use crate::memory::label::{Names, numbers_in};
use crate::memory::log::EMPTY_LOG;
use crate::memory::passage::{filled, starts_step_or_entry, without_empty_sections};
use crate::memory::text::{decode, filled_lines, lines, same_text};

/// About this many lines of entries are shown, unless all is asked for. A long entry counts as a
/// quarter of them, so that it hides no other.
const LINES: usize = 50;
const EXCERPT_BYTES: usize = 1200;
/// Words in the heading of an undated section that is newer than the dated ones.
const PRESENT: Names = Names("unreleased|current|latest|recent*|today|now|next|status");

pub(super) fn gather(
    state: &State<'_>,
    notes: &[NoteDocument],
    prelude: &mut Prelude,
) -> Result<()> {
    let path = &state.notes.config.log.path;
    if notes.iter().any(|note| note.path == **path && !note.holds(Holds::Log)) {
        return Ok(());
    }
    let bytes = state.notes.current(path)?.unwrap_or_default();
    let file_command = show_command(state, path, false);
    let limit = if prelude.budget.is_some() { LINES } else { usize::MAX };
    if state.records.is_empty() && !same_text(&bytes, EMPTY_LOG.as_bytes()) {
        prelude.add(tail(path, &bytes, file_command, limit));
        return Ok(());
    }
    let log = state.notes.parse_log(path, &bytes);
    let advice = without_empty_sections(&filled(&canon::text(&bytes, &log.standing)), |_| true);
    let (title, advice) = (format!("Standing notes ({path})"), prelude.said.news_in(&advice));
    prelude.add(Section::prose(SectionKind::Standing, title, file_command, &advice));

    // `log show` reads the work tree's file alone, without rotated entries.
    let is_one_file = state.notes.is_work_tree() && log.entries.len() >= state.records.len();
    let command = if is_one_file { "git scratch log show".into() } else { full_command(state) };
    let title = format!("Log ({path}, newest last)");
    let mut section = Section::new(SectionKind::Entries, title, "entry", command, []);
    let (mut records, mut length) = (state.records.iter().rev(), 0);
    let (mut later, task_of) = (Later::default(), state.task_finder());
    while length < limit
        && let Some(record) = records.next()
    {
        let text = later.news_in(record, &prelude.said, prelude.budget.is_none());
        length += text.as_ref().map_or(0, |text| text.lines().count().min(LINES / 4));
        let text = text.map(|text| with_present_id(text, record, task_of(record)));
        section.blocks.extend(text.map(|text| block(record, &text)));
    }
    let is_open_ended = !state.notes.config.is_ours(path) && records.len() > 0;
    if let Some(first) = other_end(&state.records).filter(|_| is_open_ended) {
        records.next_back();
        let text = first.entry().text().replacen('\n', " [from the other end of the file]\n", 1);
        section.blocks.insert(section.blocks.len().min(1), block(first, &text));
    }
    prelude.add(Section { beyond: records.len(), excerpt: Some(EXCERPT_BYTES), ..section });
    Ok(())
}

/// `text`, with a remark in its heading if the `task` of `record` has another id by now.
fn with_present_id(text: String, record: &Record, task: Option<&WorkItem>) -> String {
    match task.zip(record.entry().item()) {
        Some((task, (_, id))) if !task.id.eq_ignore_ascii_case(&id) => {
            text.replacen('\n', &format!(" [now task {}]\n", task.id), 1)
        }
        _ => text,
    }
}

/// The entry that was read as the oldest, unless its date or its number shows that it is, or it is a section
/// above the dated entries. Sessions guess differently at which end another convention's log grows.
fn other_end(records: &[Record]) -> Option<&Record> {
    let (first, last) = (records.first()?.entry(), records.last()?.entry());
    let may_be_newer = match [first, last].map(|entry| entry.time().map(Stamp::instant)) {
        [Some(one), Some(other)] if one != other => one > other,
        [None, Some(_)] => PRESENT.occur_in(first.heading) || starts_step_or_entry(first.heading),
        _ => {
            let ends =
                [first, records.get(1)?.entry(), last].map(|entry| numbers_in(entry.heading));
            ends[0].is_empty() || ends[0] >= ends[1] || ends[0] >= ends[2]
        }
    };
    records.first().filter(|_| may_be_newer)
}

/// A log without entries is read as `tail` reads it.
fn tail(path: &str, bytes: &[u8], command: String, limit: usize) -> Section {
    let lines: Vec<_> = filled_lines(bytes).collect();
    let blocks = lines.iter().rev().take(limit).map(|line| {
        let text = decode(line.text);
        Block::new(&text, json!({ "heading": null, "time": null, "text": text }))
    });
    let section =
        Section::new(SectionKind::Entries, format!("End of {path}"), "line", command, blocks);
    Section { beyond: lines.len().saturating_sub(limit), ..section }
}

fn block(record: &Record, shown: &str) -> Block {
    let entry = record.entry();
    let data = json!({
        "heading": decode(entry.heading),
        "time": entry.time(),
        "text": entry.text(),
        "committed": record.is_committed,
    });
    let (heading, body) = shown.split_at(shown.find('\n').unwrap_or(shown.len()));
    let mark = if record.is_committed { "" } else { " [uncommitted]" };
    let kind = if record.is(Event::Decision) { " [decision]" } else { "" };
    Block::new(format!("{heading}{kind}{mark}{body}"), data)
}

/// What the entries after the one at hand have told. It is fed from the newest to the oldest.
#[derive(Default)]
struct Later {
    /// The attempts that have a later entry, which is the result of any intent before it.
    attempts: HashSet<Option<String>>,
    closed_steps: HashSet<String>,
    texts: HashSet<String>,
    files: Option<String>,
}

impl Later {
    /// What of `record` is still worth reading, if anything. An entry that a later one repeats
    /// counts only if `wants_repeats`.
    fn news_in(&mut self, record: &Record, said: &Said, wants_repeats: bool) -> Option<String> {
        let has_result = !self.attempts.insert(record.attempt().map(str::to_owned));
        let is_by_command =
            record.event.is_some() || record.attempt().is_some_and(|name| !name.contains(' '));
        // Other sections tell of these.
        if (!is_by_command && is_said(record.entry(), said))
            || matches!(record.event, Some(Event::Abandon | Event::Ask | Event::Answer))
            || (is_by_command
                && has_result
                && record.value(Field::Intent).is_some()
                && record.value(Field::Failed).is_none())
        {
            return None;
        }
        let (entry, step) = (record.entry(), record.entry().step());
        let has_passed = record.value(Field::Exit) == Some("0");
        let is_mended = step.as_ref().is_some_and(|step| self.closed_steps.contains(step));
        let is_bookkeeping = |(field, value): &(Field, String)| match field {
            Field::Attempt | Field::Event | Field::Plan | Field::Base | Field::Retries => {
                is_by_command
            }
            Field::Exit => has_passed,
            Field::Output => has_passed || is_mended,
            Field::Files => self.files.as_ref() == Some(value),
            Field::Failed | Field::Next | Field::Reason => said.has(value),
            _ => false,
        };
        let mut text = Vec::new();
        for (place, bytes) in top_level_items(entry.bytes).enumerate() {
            if place == 0
                || !(Entry { bytes, ..entry }).fields().first().is_some_and(is_bookkeeping)
            {
                text.extend_from_slice(bytes);
            }
        }
        let text = decode(text.trim_ascii_end());
        self.files = record.value(Field::Files).map(str::to_owned);
        self.closed_steps.extend(step.clone().filter(|_| record.is(Event::Done)));
        let body = text.split_once('\n').map(|(_, body)| body).filter(|_| is_by_command);
        let substance = body.map(|body| format!("{step:?}{}", without_files(body)));
        let is_repeated = substance.is_some_and(|substance| !self.texts.insert(substance));
        (wants_repeats || !is_repeated).then_some(text)
    }
}

/// Whether `entry` is advice without a date that the lessons have given, as in a log that is still empty.
fn is_said(entry: Entry<'_>, said: &Said) -> bool {
    let text = entry.text();
    entry.time().is_none() && said.has_all(&Vec::from_iter(text.lines().skip(1)))
}

fn without_files(body: &str) -> String {
    body.lines().filter(|line| !line.contains(" files: ")).collect()
}

/// Each line that starts at the margin, with the blank and indented lines below it.
fn top_level_items(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let flush =
        lines(bytes).filter(|line| line.text.first().is_some_and(|b| !b.is_ascii_whitespace()));
    let starts: Vec<_> = flush.map(|line| line.start).skip(1).chain([bytes.len()]).collect();
    let mut from = 0;
    starts.into_iter().map(move |to| &bytes[std::mem::replace(&mut from, to)..to])
}
