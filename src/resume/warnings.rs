//! Signs that the files and the work have drifted apart.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Prelude;
use crate::attempt::{Record, State, UNLOGGED_LIMIT};
use crate::config::{CONFIG_PATH, Config, is_under};
use crate::git::Select;
use crate::install;
use crate::memory::entry::{Event, Field};
use crate::memory::text::{clip, count, lines, one_line, same_text};
use crate::snapshot::Snapshot;
use crate::snapshot::layout::SearchDepth;

/// An item that has failed this often needs another way, not another try.
const KEEPS_FAILING: usize = 3;

pub(super) fn gather(state: &State<'_>, prelude: &mut Prelude) -> Result<()> {
    let notes = &state.notes;
    if notes.is_work_tree() {
        let compared = tampering(state, prelude);
        prelude.or_warn(compared);
        if notes.has(CONFIG_PATH)? {
            for problem in install::problems(notes) {
                prelude.warn(format!("not live: {problem}"));
            }
            if let Some(path) = unguarded_nearby(notes)? {
                prelude.warn(format!(
                    "{path} is neither read nor guarded; `git scratch init` proposes to add the notes of this package"
                ));
            }
        }
        if let Some(operation) = notes.repo.operation()? {
            prelude.warn(format!("a {operation} is in progress; `git status` says how to go on"));
        }
    }
    if let Some(base) =
        state.base.as_ref().filter(|base| base.fork.is_none() && notes.commit.is_some())
    {
        prelude.warn(format!("there is no diffstat: {}", base.why_missing(notes.repo)));
    }
    prelude
        .warnings
        .extend(unlogged(state)?.into_iter().chain(open_intent(state)).chain(failing_items(state)));
    state.item_warnings().into_iter().for_each(|warning| prelude.warn(warning));
    if let Some(replaced) = state.replaced() {
        prelude.warn(format!(
            "this attempt set aside the unfinished plan of {replaced}; that takes a human's order"
        ));
    }
    let Config { tasks, lessons, .. } = &*notes.config;
    for (path, limit, command) in [
        (&tasks.path, tasks.max_lines, "task archive"),
        (&lessons.path, lessons.max_lines, "lesson consolidate"),
    ] {
        if !notes.config.is_ours(path) {
            continue;
        }
        let length = lines(&notes.current(path)?.unwrap_or_default()).count();
        if length > limit {
            prelude.warn(format!("{path} has {length} lines, over its max_lines of {limit}; run `git scratch {command}`"));
        }
    }
    Ok(())
}

/// A note of the package that holds the current folder, where the config knows only its neighbours.
fn unguarded_nearby(notes: &Snapshot<'_>) -> Result<Option<String>> {
    let here = notes.here();
    let Some((parent, inner)) = here.split_once('/') else { return Ok(None) };
    if !notes.config.may_have_work_in(parent) {
        return Ok(None);
    }
    let package = format!("{parent}/{}", inner.split('/').next().unwrap_or(inner));
    let mut files = notes.find_notes(SearchDepth::Quick)?.into_iter().flat_map(|place| place.files);
    Ok(files.find(|file| is_under(file, &package) && notes.config.guarding(file).is_none()))
}

/// Whether a committed file that the work tree lacks was deleted, and not just left out.
pub(super) fn was_deleted(notes: &Snapshot<'_>) -> bool {
    notes.is_work_tree() && !notes.is_sparse()
}

/// The plan and the config are read from the commit, so say where the work tree has others.
fn tampering(state: &State<'_>, prelude: &mut Prelude) -> Result<()> {
    let notes = &state.notes;
    let plan = state.plan.as_ref().filter(|active| active.is_committed);
    let config = notes.committed(CONFIG_PATH)?.map(|bytes| (CONFIG_PATH, bytes));
    for (path, bytes) in
        plan.map(|active| (&*active.path, active.bytes.clone())).into_iter().chain(config)
    {
        let on_disk = notes.on_disk(path)?;
        if on_disk.as_ref().map_or(was_deleted(notes), |on_disk| !same_text(on_disk, &bytes)) {
            prelude.warn(format!(
                "{path} in the work tree differs from the committed one, which is what holds; see `git diff HEAD -- {path}`"
            ));
            on_disk
                .filter(|_| path == CONFIG_PATH)
                .map(|bytes| Config::parse(&bytes))
                .transpose()?;
        }
    }
    if let (Some(active), Some(newest)) = (plan, notes.plans_on_disk()?.pop())
        && notes.config.plan_version(&newest) > notes.config.plan_version(&active.path)
    {
        prelude.warn(format!(
            "{newest} is not committed, so {} holds; a human adopts it with `git scratch plan revise {newest} -m WHY`",
            active.path
        ));
    }
    Ok(())
}

fn unlogged(state: &State<'_>) -> Result<Option<String>> {
    let notes = &state.notes;
    if !notes.config.is_ours(&notes.config.log.path) || crate::gist::holds_plan(notes.repo) {
        return Ok(None);
    }
    let mut commits = state.unlogged_commits()?;
    let at_least = if commits.len() == UNLOGGED_LIMIT { "at least " } else { "" };
    commits.retain(|commit| commit.parents.len() == 1);
    // `start` may add the plan in a commit of its own, after that of its entry.
    if let Some(first) = commits.last() {
        let before = notes.repo.tree_of(first.parents[0])?;
        let changed = notes.repo.changes(Some(before), first.tree, Select::ALL)?;
        let is_plan = |path: &String| notes.config.plan_version(path).is_some();
        if !changed.is_empty() && changed.keys().all(is_plan) {
            commits.pop();
        }
    }
    Ok(commits.first().filter(|_| !state.is_finished).map(|newest| {
        format!(
            "{at_least}{} since the last log entry, the newest \"{}\"; catch up with `git scratch log add`",
            count(commits.len(), "commit"),
            clip(&one_line(newest.subject()), 80),
        )
    }))
}

/// An intent that no later entry has answered.
fn open_intent(state: &State<'_>) -> Option<String> {
    let entry =
        state.own().next_back().filter(|record| record.value(Field::Intent).is_some())?.entry();
    Some(format!(
        "an intent has no result: \"{}\"; check how far it got before doing it again",
        clip(&entry.summary(), 160)
    ))
}

fn failing_items(state: &State<'_>) -> Vec<String> {
    let has_failed = |record: &Record| {
        record.value(Field::Failed).is_some()
            || record.value(Field::Exit).is_some_and(|code| code != "0")
    };
    let mut failures = BTreeMap::new();
    for record in state.own() {
        if record.is(Event::Revise) {
            failures.clear();
        } else if (record.is(Event::Done) || has_failed(record))
            && let Some((kind, id)) = record.entry().item()
        {
            let times = failures.entry((kind, id)).or_insert(0);
            *times = if record.is(Event::Done) { 0 } else { *times + 1 };
        }
    }
    let mut warnings = Vec::new();
    for ((kind, id), times) in failures {
        if times >= KEEPS_FAILING && !state.item(kind, &id).is_some_and(|item| item.is_closed()) {
            warnings.push(format!(
                "{kind} {id} keeps failing ({times} times); try another way, or `git scratch retry -m WHY`"
            ));
        }
    }
    warnings
}
