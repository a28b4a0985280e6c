//! Signs that the files and the work have drifted apart.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Prelude;
use crate::attempt::{Record, State, UNLOGGED_LIMIT, View};
use crate::config::{CONFIG_PATH, Config};
use crate::install;
use crate::memory::entry::{Event, Field};
use crate::memory::text::{clip, count, lines, one_line, same_text};

/// A step that has failed this often needs another way, not another try.
const KEEPS_FAILING: usize = 3;

pub(super) fn gather(state: &State<'_>, prelude: &mut Prelude) -> Result<()> {
    let view = &state.view;
    if view.notebook.is_some() {
        let compared = tampering(state, prelude);
        prelude.or_warn(compared);
        if view.has(CONFIG_PATH)? {
            for problem in install::problems(view.repo)? {
                prelude.warn(format!("not live: {problem}"));
            }
        }
        if let Some(operation) = view.repo.operation()? {
            prelude.warn(format!("a {operation} is in progress; `git status` says how to go on"));
        }
    }
    if let Some(base) =
        state.base.as_ref().filter(|base| base.fork.is_none() && view.commit.is_some())
    {
        prelude.warn(format!("there is no diffstat: {}", base.why_missing(view.repo)));
    }
    prelude
        .warnings
        .extend(unlogged(state)?.into_iter().chain(open_intent(state)).chain(failing_steps(state)));
    let Config { tasks, lessons, .. } = view.config;
    for (path, limit, command) in [
        (&tasks.path, tasks.max_lines, "task archive"),
        (&lessons.path, lessons.max_lines, "lesson consolidate"),
    ] {
        let length = lines(&view.current(path)?.unwrap_or_default()).count();
        if length > limit {
            prelude.warn(format!("{path} has {length} lines, over its max_lines of {limit}; run `git scratch {command}`"));
        }
    }
    Ok(())
}

/// Whether a committed file that the work tree lacks was deleted, and not just left out.
pub(super) fn was_deleted(view: &View<'_>) -> bool {
    view.notebook.is_some()
        && view.repo.setting("core.sparseCheckout").is_none_or(|value| value != "true")
}

/// The plan and the config are read from the commit, so say where the work tree has others.
fn tampering(state: &State<'_>, prelude: &mut Prelude) -> Result<()> {
    let view = &state.view;
    let plan = state.plan.as_ref().filter(|active| active.is_committed);
    let config = view.committed(CONFIG_PATH)?.map(|bytes| (CONFIG_PATH, bytes));
    for (path, bytes) in
        plan.map(|active| (&*active.path, active.bytes.clone())).into_iter().chain(config)
    {
        let on_disk = view.on_disk(path)?;
        if on_disk.as_ref().map_or(was_deleted(view), |on_disk| !same_text(on_disk, &bytes)) {
            prelude.warn(format!(
                "{path} in the work tree differs from the committed one, which is what holds; see `git diff HEAD -- {path}`"
            ));
            on_disk
                .filter(|_| path == CONFIG_PATH)
                .map(|bytes| Config::parse(&bytes))
                .transpose()?;
        }
    }
    if let (Some(active), Some(newest)) = (plan, view.plans_on_disk()?.pop())
        && view.config.plan_version(&newest) > view.config.plan_version(&active.path)
    {
        prelude.warn(format!(
            "{newest} is not committed, so {} holds; a human adopts it with `git scratch plan revise {newest} -m WHY`",
            active.path
        ));
    }
    Ok(())
}

fn unlogged(state: &State<'_>) -> Result<Option<String>> {
    let mut commits = state.unlogged_commits()?;
    let at_least = if commits.len() == UNLOGGED_LIMIT { "at least " } else { "" };
    commits.retain(|commit| commit.parents.len() == 1);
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

fn failing_steps(state: &State<'_>) -> Vec<String> {
    let has_failed = |record: &Record| {
        record.value(Field::Failed).is_some()
            || record.value(Field::Exit).is_some_and(|code| code != "0")
    };
    let mut failures: BTreeMap<String, usize> = BTreeMap::new();
    for record in state.own() {
        if record.is(Event::Revise) {
            failures.clear();
        } else if let Some(step) =
            (record.is(Event::Done) || has_failed(record)).then(|| record.entry().step()).flatten()
        {
            let times = failures.entry(step).or_default();
            *times = if record.is(Event::Done) { 0 } else { *times + 1 };
        }
    }
    let is_done = |id: &str| {
        state.plan.as_ref().and_then(|active| active.step(id)).is_some_and(|step| step.done)
    };
    let failing =
        failures.into_iter().filter(|(id, times)| *times >= KEEPS_FAILING && !is_done(id));
    failing
        .map(|(id, times)| format!("step {id} keeps failing ({times} times); try another way, or `git scratch retry -m WHY`"))
        .collect()
}
