//! Starting again, with what the failed attempt has taught.

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use super::abandon::{Saved, WorkTreeFate, epitaph, put_away};
use super::bequest::{Bequest, Heir};
use super::checkpoint::Checkpoint;
use super::entries::NewEntry;
use super::name::{Taken, first_free};
use super::start::{Opening, Started, StartingPlan};
use super::{Abandoned, Record, State};
use crate::error::refuse;
use crate::guard::notes_at;
use crate::guard::secrets::mask_text;
use crate::memory::entry::{Draft, Event, Field};
use crate::memory::label::ItemState;
use crate::notebook::{Notebook, Transaction};

#[derive(Default)]
pub struct Retry {
    /// The last failure, if none is given.
    pub reason: Option<String>,
    pub keep: Keep,
}

/// How much of the attempt's code the next one starts with.
#[derive(Default)]
pub enum Keep {
    #[default]
    Nothing,
    /// All up to the commit that closed the step with this id.
    Step(String),
    /// All that was there when a step last passed, committed or not.
    Passed(Checkpoint),
}

#[derive(Serialize)]
pub struct Retried {
    pub abandoned: Saved,
    pub started: Started,
    /// The ids of the steps that stay done.
    pub kept: Vec<String>,
}

/// Abandons the attempt and starts another with its newest plan, its notes and its failures.
pub fn retry(notebook: &Notebook, options: Retry) -> Result<Retried> {
    let repo = &notebook.repo;
    let old = State::here(notebook)?;
    let checkpoint = match &options.keep {
        Keep::Nothing => None,
        Keep::Step(id) => Some(Checkpoint::of_step(&old, id)?),
        Keep::Passed(checkpoint) => Some(*checkpoint),
    };
    let last_failure = || old.failures().pop().map(|failure| mask_text(&failure.to_string()));
    let reason = options.reason.or_else(last_failure);
    let reason = reason.as_deref().unwrap_or("retried, with no reason given");
    let retried = Transaction::run(notebook, |transaction| {
        start_again(transaction, &old, reason, checkpoint)
    })?;
    retried.abandoned.shelve_settings(repo)?;
    if let Some(checkpoint) = checkpoint {
        checkpoint.restore_files(notebook, retried.abandoned.commit)?;
    }
    Ok(retried)
}

fn start_again(
    transaction: &mut Transaction<'_>,
    old: &State<'_>,
    reason: &str,
    checkpoint: Option<Checkpoint>,
) -> Result<Retried> {
    let (notes, repo) = (&old.notes, old.notes.repo);
    let (_, base) = old.require_attempt()?;
    if old.is_finished {
        refuse!("this attempt is finished"; "`git scratch start` begins another");
    }
    let (commit, branch) = match checkpoint {
        Some(checkpoint) => (checkpoint.commit, notes.branch.clone()),
        None => (base.newest(repo)?, Some(base.name.clone())),
    };
    let from = State::read(notes_at(repo, Some(commit), branch)?)?;
    let fork = base.fork.filter(|_| checkpoint.is_none()).unwrap_or(commit);
    let (kept, closings) = match checkpoint {
        Some(checkpoint) => (checkpoint.notes(notes)?, checkpoint.closings(old)?),
        None => (notes.at(fork)?, Vec::new()),
    };
    let plan = StartingPlan::again(old, &kept)?;

    let plan = plan.map(|plan| plan.brought_up_to(&notes.at(fork)?, &from.notes)).transpose()?;

    let name =
        successor(notes.branch.as_deref().unwrap_or_default(), &Taken::read(repo, &[old, &from])?)?;
    transaction.create_ref(&format!("refs/heads/{name}"), commit)?;
    let abandoned = put_away(transaction, old, reason, WorkTreeFate::ClearFor(&name))?;
    archive_versions(transaction, old)?;

    for list in old.task_lists() {
        let has_ticks = list.tasks.iter().any(|task| task.state == ItemState::Done);
        if has_ticks
            && old.plan_path().as_ref() != Some(&list.path)
            && repo.is_ignored(&list.path)?
        {
            transaction.warnings.push(format!(
                "git ignores {}, so its ticks stay; reopen any task that this attempt closed",
                list.path
            ));
        }
    }

    let mut opening = Opening::new(name, base.name.clone(), &from, plan);
    let bequest = Bequest::of(old, fork, notes.at(abandoned.commit)?, Heir::SamePlan)?;
    opening.bequests = vec![bequest.keeping(kept)];
    opening.prologue = history(old, &from);
    let plan_path = old.plan_path();
    opening.prologue.push(NewEntry::Draft(epitaph(old, &abandoned.attempt, reason), plan_path));
    let reissued = closings.iter().map(|(_, record)| *record).chain(still_binding(old)?);
    opening.reissued = reissued.cloned().collect();
    opening.retries = Some(abandoned.attempt.clone());
    let kept = closings.iter().map(|(step, _)| step.id.clone()).collect();
    Ok(Retried { started: opening.commit(transaction)?, abandoned, kept })
}

/// The entries whose word does not end with the code: the blocks and skips that still stand,
/// questions, answers and decisions.
fn still_binding<'s>(old: &'s State<'_>) -> Result<impl Iterator<Item = &'s Record>> {
    let (step_in, task_in) = (old.step_of_entry()?, old.task_finder());
    let stands = move |record: &Record, state| {
        step_in(record).or_else(|| task_in(record)).is_some_and(|item| item.state == state)
    };
    Ok(old.own().filter(move |record| match record.event {
        Some(Event::Block) => stands(record, ItemState::Blocked),
        Some(Event::Skip) => stands(record, ItemState::Skipped),
        Some(Event::Ask | Event::Answer | Event::Decision) => true,
        Some(Event::Start | Event::Revise | Event::Done | Event::Reopen) => false,
        Some(Event::Abandon | Event::Finish) | None => false,
    }))
}

/// The new attempt starts with the newest plan as its first. If the old one was revised, its
/// versions go to the archive, where its `revise` entries find them.
fn archive_versions(transaction: &mut Transaction<'_>, old: &State<'_>) -> Result<()> {
    let (notes, versions) = (&old.notes, old.notes.committed_plans()?);
    let Some(name) = old.name.as_ref().filter(|_| versions.len() > 1) else { return Ok(()) };
    for path in versions {
        transaction
            .put(&notes.config.attempt_copy(name, &path), notes.committed(&path)?.as_deref())?;
    }
    Ok(())
}

/// The revisions, and the ends of earlier retries, that `from` has not got.
fn history(old: &State<'_>, from: &State<'_>) -> Vec<NewEntry> {
    let known: HashSet<_> = from.records.iter().map(Record::key).collect();
    let revisions = (old.records.iter())
        .filter(|record| record.is(Event::Revise) && !known.contains(&record.key()))
        .map(|record| NewEntry::Copy(record.entry().bytes.to_vec()));
    let ended: HashSet<_> = from.abandoned_in_log().into_iter().map(|end| end.name).collect();
    // An attempt that was reopened tells of its own end too.
    let is_new =
        |end: &Abandoned| !ended.contains(&end.name) && Some(&end.name) != old.name.as_ref();
    let ends = old.abandoned_in_log().into_iter().rev().filter(is_new).map(|end| {
        let draft = Draft::new("abandoned earlier")
            .event(Event::Abandon)
            .with_all(Field::Reason, end.reason.map(|reason| mask_text(&reason)))
            .with_all(Field::Failed, end.failures.iter().map(|failure| mask_text(failure)))
            .with(Field::Attempt, end.name);
        NewEntry::Draft(draft, None)
    });
    revisions.chain(ends).collect()
}

/// `ledger-3` after `ledger-2`, but `issue-12-2` after `issue-12`.
fn successor(name: &str, taken: &Taken<'_>) -> Result<String> {
    let stem = match name.rsplit_once('-') {
        Some((stem, number)) if number.parse::<u32>().is_ok() && taken.has(stem)? => stem,
        _ => name,
    };
    first_free(stem, |name| taken.has(name))
}
