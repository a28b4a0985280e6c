//! Taking a finished attempt's entries out of the log.
//!
//! A forge runs no merge driver, so the log merges there only if this branch leaves it as the base
//! has it, byte for byte. That is tried first. Where it would undo something, such as canon in an
//! entry or an approved edit, the attempt's entries are cut out of the log as it stands.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::Moves;
use crate::attempt::entries::NewEntry;
use crate::attempt::record::Key;
use crate::attempt::{Record, State};
use crate::config::{Policy, file_name};
use crate::git::Blob;
use crate::guard::{Finding, Gate};
use crate::memory::canon;
use crate::memory::cut::touches;
use crate::memory::entry::{Draft, Event, Field};
use crate::memory::log::{EMPTY_LOG, Log};
use crate::memory::tally::Tally;
use crate::memory::text::{insert_block, same_text};
use crate::notebook::log::without;
use crate::notebook::{Notebook, now};
use crate::snapshot::{Edits, Snapshot};

/// Adds to `moves` the log for the archive's `folder`, which ends in `last`, and what is left.
pub(super) fn move_entries(
    notebook: &Notebook,
    state: &State<'_>,
    inherited: &Snapshot<'_>,
    moves: &mut Moves,
    (folder, last): (&str, Draft),
    is_shared: bool,
) -> Result<()> {
    let config = &state.notes.config;
    let path = config.log.path.to_string();
    let plan = state.plan_path();
    let live = notebook.log_at(&path)?;
    let is_ignored = notebook.repo.is_ignored(&path)?;
    if is_ignored || !config.is_ours(&path) || config.work_of(&path).is_some() {
        // The log is private, or its convention keeps it whole.
        if !is_ignored {
            let copy = archived_log(state.own(), &last, plan.as_deref(), config.log.policy)?;
            moves.copies.insert(file_name(&path).to_owned(), copy);
        }
        let grown = notebook.log_with_all(config, live, &[NewEntry::Draft(last, plan)])?;
        moves.edits.insert(path, Some(grown.into()));
        return Ok(());
    }

    let mut pinned = entries_with_canon(&live);
    pinned.extend(keys_of_open_questions(state));
    let mut theirs = inherited.tally()?;
    let (staying, leaving): (Vec<_>, Vec<_>) = (state.records.iter())
        .filter(|record| !theirs.take(&record.key()))
        .partition(|record| pinned.contains(&record.key()));
    let mut elsewhere = archived_by_others(state, &leaving, &mut moves.edits)?;
    let own = leaving.iter().copied().filter(|record| !elsewhere.take(&record.key()));
    moves.copies.insert(
        file_name(&path).to_owned(),
        archived_log(own, &last, plan.as_deref(), config.log.policy)?,
    );

    let mut logs = logs_of_base(state, inherited)?;
    if !staying.is_empty() || !passes(&state.notes, moves, folder, &logs)? {
        logs = logs_without(state, leaving.iter().map(|record| record.key()).collect())?;
    }
    if is_shared && logs.get(&path).is_some_and(Option::is_none) {
        logs.insert(path, Some(EMPTY_LOG.as_bytes().to_vec().into()));
    }
    moves.edits.extend(logs);
    Ok(())
}

/// Canon stays where `resume` reads it.
fn entries_with_canon(log: &[u8]) -> HashSet<Key> {
    let regions = canon::regions(log);
    let entries = Log::parse(log).entries;
    entries.iter().filter(|entry| touches(&entry.range(), &regions)).map(Key::of).collect()
}

/// A question stays where `status` lists it and `answer` finds it.
fn keys_of_open_questions(state: &State<'_>) -> Vec<Key> {
    let open = state.open_questions();
    let asks = |record: &&Record| {
        let id = record.value(Field::Question).unwrap_or_default();
        record.is(Event::Ask) && open.iter().any(|question| question.id.eq_ignore_ascii_case(id))
    };
    state.records.iter().filter(asks).map(Record::key).collect()
}

/// The entries that another attempt's `finish` has archived. This branch still has them if it was cut
/// from that attempt and the forge squashed it. A log that only the base has is added to `edits`.
fn archived_by_others(
    state: &State<'_>,
    leaving: &[&Record],
    edits: &mut Edits,
) -> Result<Tally<Key>> {
    let notes = &state.notes;
    let base =
        state.base.as_ref().and_then(|base| base.tip).map(|tip| notes.at(tip)).transpose()?;
    let others =
        leaving.iter().filter(|record| !record.is_own).filter_map(|record| record.attempt());
    let mut keys = Vec::new();
    for name in others.collect::<BTreeSet<_>>() {
        let path = notes.config.attempt_log(name);
        let mut log = notes.committed(&path)?;
        if let (None, Some(base)) = (&log, &base) {
            log = base.committed(&path)?;
            edits.extend(log.clone().map(|log| (path, Some(log))));
        }
        keys.extend(Record::all_in(&log.unwrap_or_default()).iter().map(Record::key));
    }
    Ok(keys.into_iter().collect())
}

fn archived_log<'r>(
    records: impl Iterator<Item = &'r Record>,
    last: &Draft,
    plan: Option<&str>,
    policy: Policy,
) -> Result<Blob> {
    let mut log = EMPTY_LOG.as_bytes().to_vec();
    for record in records {
        log.extend([b"\n", record.entry().bytes.trim_ascii_end(), b"\n"].concat());
    }
    let last = last.render(now()?, plan, Log::parse(&log).style(policy));
    Ok(insert_block(&log, log.len(), last).into())
}

/// Whether the rules allow `logs`, beside the other `moves`.
fn passes(notes: &Snapshot<'_>, moves: &Moves, folder: &str, logs: &Edits) -> Result<bool> {
    let mut edits = moves.edits.clone();
    edits.extend(logs.clone());
    edits.extend(
        moves.copies.iter().map(|(name, copy)| (format!("{folder}/{name}"), Some(copy.clone()))),
    );
    let gate = Gate::new(notes.repo);
    let findings =
        gate.edited(&gate.next_parents()?, &notes.as_committed().with_edits(edits), &[])?;
    Ok(!findings.iter().any(Finding::is_open))
}

/// The log and its rotated files as they stand, without the entries that are `leaving`.
fn logs_without(state: &State<'_>, mut leaving: Tally<Key>) -> Result<Edits> {
    let log = state.notes.config.log.path.to_string();
    let mut edits = Edits::new();
    // Of two entries that are alike, the later is the attempt's.
    for path in state.notes.log_files()?.into_iter().rev() {
        let bytes = state.notes.current(&path)?.unwrap_or_default();
        let entries = Log::parse(&bytes).entries;
        let gone: Vec<_> =
            entries.iter().rev().filter(|e| leaving.take(&Key::of(e))).copied().collect();
        if !gone.is_empty() {
            let rest = without(&bytes, &gone);
            let rest =
                [rest.trim_ascii_end(), crate::memory::text::line_end(&bytes).as_bytes()].concat();
            let is_kept = path == log || gone.len() < entries.len();
            edits.insert(path, is_kept.then(|| rest.into()));
        }
    }
    Ok(edits)
}

/// The log and its rotated files as the base has them.
fn logs_of_base(state: &State<'_>, inherited: &Snapshot<'_>) -> Result<Edits> {
    let log = state.notes.config.log.path.to_string();
    let mut held: Tally<Key> = state.records.iter().map(Record::key).collect();
    let mut edits = Edits::new();
    for path in state.notes.log_files()? {
        let mut bytes = inherited.committed(&path)?.map(|bytes| {
            // What the attempt removed, with approval, must not come back.
            let mut removed = Log::parse(&bytes).entries;
            removed
                .retain(|entry| !held.take(&Key::of(entry)) && !was_extended(entry.bytes, state));
            Blob::from(without(&bytes, &removed))
        });
        if path == log {
            bytes = with_own_top(bytes, &state.notes.current(&path)?.unwrap_or_default());
        }
        edits.insert(path, bytes);
    }
    Ok(edits)
}

fn was_extended(entry: &[u8], state: &State<'_>) -> bool {
    state.records.iter().any(|record| record.entry().bytes.starts_with(entry.trim_ascii_end()))
}

/// What stands above the entries is advice for all attempts, and stays as this one left it.
fn with_own_top(base: Option<Blob>, ours: &[u8]) -> Option<Blob> {
    let top = |bytes: &[u8]| {
        Log::parse(bytes).entries.iter().map(|e| e.start).min().unwrap_or(bytes.len())
    };
    let theirs = base.clone().unwrap_or_default();
    let (our_top, (their_top, entries)) = (&ours[..top(ours)], theirs.split_at(top(&theirs)));
    let is_new = !same_text(our_top, their_top)
        && !our_top.is_empty()
        && !same_text(our_top, EMPTY_LOG.as_bytes());
    if is_new { Some([our_top, entries].concat().into()) } else { base }
}
