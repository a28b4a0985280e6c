//! What failed before: in this attempt, and in abandoned ones whose plan has not succeeded since.

use anyhow::Result;
use serde_json::json;

use super::{Block, Prelude, Section, SectionKind, bullet, full_command};
use crate::attempt::{ABANDONED, Abandoned, Failure, Record, State};
use crate::config::{file_name, is_under};
use crate::git::Select;
use crate::memory::entry::{Event, Field};
use crate::memory::items::ItemKind;
use crate::snapshot::Snapshot;

/// A long run of failures must not push out why the last attempt ended.
const AHEAD_OF_ABANDONED: usize = 3;
/// Under a budget, older abandoned attempts than this many are only counted.
const EXAMINED: usize = 30;

/// An attempt in the archive that ended with all its steps done.
struct Success {
    log: String,
    /// The text of its first entry, which gives the plan's goal.
    opening: Option<String>,
    /// The abandoned attempts that it retried.
    retried: Vec<String>,
}

/// Newest first.
pub(super) fn gather(state: &State<'_>, prelude: &mut Prelude) -> Result<()> {
    let mut own = own_failures(state);
    own.reverse();
    own.retain(|failure| prelude.said.is_new(&failure.to_string()));
    own.iter().for_each(|failure| prelude.said.note(&failure.text));
    let mut blocks: Vec<_> =
        own.iter().map(|failure| Block::new(bullet(&failure.to_string()), failure)).collect();

    let mut abandoned = prelude.or_warn(state.abandoned()).unwrap_or_default();
    let examined = if prelude.budget.is_some() { EXAMINED } else { usize::MAX };
    let beyond = abandoned.split_off(abandoned.len().min(examined)).len();
    let successes = if abandoned.is_empty() { Vec::new() } else { successes(&state.notes)? };
    let mut place = Some(blocks.len().min(AHEAD_OF_ABANDONED));
    for attempt in abandoned {
        if has_since_succeeded(&state.notes, &attempt, &successes)? {
            continue;
        }
        blocks.insert(place.take().unwrap_or(blocks.len()), ending(&state.notes, &attempt)?);
        attempt.reason.iter().for_each(|reason| prelude.said.note(reason));
        let name = &attempt.name;
        for text in attempt.failures.iter().rev().filter(|text| prelude.said.is_new(text)) {
            let data = json!({ "attempt": name, "step": null, "text": text });
            blocks.push(Block::new(bullet(&format!("in {name}: {text}")), data));
        }
        // The entries that a retry carries tell them without the step or the task.
        let causes = attempt.failures.iter().filter_map(|text| text.split_once(": "));
        causes.for_each(|(_, cause)| prelude.said.note(cause));
    }
    let (title, command) = ("What failed before", full_command(state));
    let section = Section::new(SectionKind::Failures, title, "failure", command, blocks);
    prelude.add(Section { beyond, ..section });
    Ok(())
}

/// Outside an attempt nothing finishes a plan, so it has succeeded once its steps are done.
fn own_failures(state: &State<'_>) -> Vec<Failure> {
    let has_succeeded = state.start().is_none()
        && !state.items(ItemKind::Step).is_empty()
        && state.is_done(ItemKind::Step);
    let mut failures = state.failures();
    failures.retain(|failure| !(has_succeeded && failure.step.is_some()));
    failures
}

/// Why `attempt` ended, and where its files are.
fn ending(notes: &Snapshot<'_>, attempt: &Abandoned) -> Result<Block> {
    let name = &attempt.name;
    let reason = attempt.reason.as_deref().unwrap_or("no reason was given");
    let saved = format!("{ABANDONED}{name}");
    // Refs come and go, and what a commit prints must not depend on them.
    let is_missing = notes.is_work_tree() && notes.repo.find_ref(&saved)?.is_none();
    let remark = if is_missing { ", if `git scratch attempt fetch` finds it" } else { "" };
    Ok(Block::new(
        bullet(&format!("{name} was abandoned: {reason}\nIts files are at {saved}{remark}.")),
        json!({ "attempt": name, "step": null, "text": reason, "abandoned": true, "ref": saved }),
    ))
}

/// The logs that `finish` has put in the commit's archive.
pub(super) fn archived_logs(notes: &Snapshot<'_>) -> Result<Vec<String>> {
    let config = &notes.config;
    notes.committed_files(Select {
        folder: &|folder| config.may_archive_in(folder),
        file: &|path| {
            is_under(path, &config.archive) && file_name(path) == file_name(&config.log.path)
        },
    })
}

fn successes(notes: &Snapshot<'_>) -> Result<Vec<Success>> {
    let mut found = Vec::new();
    for log in archived_logs(notes)? {
        let records = notes.committed_records(&log)?;
        let finish = records.iter().rfind(|record| record.is(Event::Finish));
        // A reason is given for steps that were left open.
        let Some(finish) = finish.filter(|finish| finish.value(Field::Reason).is_none()) else {
            continue;
        };
        let ends = records.iter().filter(|record| record.is(Event::Abandon));
        let retried = ends.filter_map(Record::attempt).map(str::to_owned).collect();
        found.push(Success { log, opening: opening(&records, finish.attempt()), retried });
    }
    Ok(found)
}

fn opening(records: &[Record], attempt: Option<&str>) -> Option<String> {
    let start =
        records.iter().find(|record| record.is(Event::Start) && record.attempt() == attempt);
    start.map(|start| start.entry().summary()).filter(|summary| summary.contains(':'))
}

/// Whether a retry of `attempt` succeeded, or a later attempt with the same goal.
fn has_since_succeeded(
    notes: &Snapshot<'_>,
    attempt: &Abandoned,
    successes: &[Success],
) -> Result<bool> {
    if successes.iter().any(|success| success.retried.contains(&attempt.name)) {
        return Ok(true);
    }
    if successes.is_empty() || !notes.is_work_tree() {
        return Ok(false);
    }
    let Some(saved) = notes.repo.find_ref(&format!("{ABANDONED}{}", attempt.name))? else {
        return Ok(false);
    };
    let then = notes.at(saved)?;
    let goal = opening(&then.records(&mut Vec::new())?, Some(&attempt.name));
    for success in successes.iter().filter(|success| goal.is_some() && success.opening == goal) {
        if !then.has(&success.log)? {
            return Ok(true);
        }
    }
    Ok(false)
}
