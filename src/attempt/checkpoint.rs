//! A point in an attempt that `retry` can go on from.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::step_finder::StepFinder;
use super::{ActivePlan, Record, State};
use crate::config::Role;
use crate::error::refuse;
use crate::git::{Id, Select};
use crate::memory::entry::Event;
use crate::memory::items::{ItemKind, WorkItem};
use crate::memory::label::ItemState;
use crate::notebook::{Notebook, VerbatimFolder};
use crate::snapshot::Snapshot;

/// How many of an attempt's commits are searched for the one that closed a step.
const HISTORY_SEARCH: usize = 10_000;

#[derive(Clone, Copy)]
pub struct Checkpoint {
    pub(super) commit: Id,
    /// The commit's files, with those that were uncommitted then.
    tree: Id,
}

/// A step that is done, with an entry that closed it.
pub(super) type ClosedStep<'s> = (&'s WorkItem, &'s Record);

impl Checkpoint {
    /// The commit at which an item of `kind` last passed, or else the attempt's first, with the files that are
    /// uncommitted now. It writes objects, and changes nothing else.
    pub fn of_last_pass(notebook: &Notebook, kind: ItemKind) -> Result<Self> {
        let state = State::here(notebook)?;
        state.require_attempt()?;
        let record = state.closings()?.last().map(|(_, record)| *record).or(state.start());
        let Some(Self { commit, .. }) =
            record.map(|r| Self::of_entry(&state, r)).transpose()?.flatten()
        else {
            refuse!("the steps that passed are not committed");
        };
        let commit = last_tick_after(commit, &state.notes, kind)?.unwrap_or(commit);
        Ok(Self { commit, tree: notebook.repo.with_uncommitted_files(commit)? })
    }

    /// The first commit that has `record`.
    fn of_entry(state: &State<'_>, record: &Record) -> Result<Option<Self>> {
        let notes = &state.notes;
        let Some(tip) = notes.commit.filter(|_| record.is_committed) else { return Ok(None) };
        let line = notes.repo.first_parent_line(tip, state.fork(), HISTORY_SEARCH)?;
        // Within one second, a step that is closed again gets the very same entry.
        let earlier = state.records.iter().take_while(|other| !std::ptr::eq(*other, record));
        let twins = earlier.filter(|other| other.key() == record.key()).count();
        let has_it = |id| {
            let mut tally = notes.at(id)?.tally()?;
            anyhow::Ok((0..=twins).all(|_| tally.take(&record.key())))
        };
        // The line runs newest first, and a log only grows.
        let holders = line.partition_point(|commit| has_it(commit.id).unwrap_or(false));
        Ok(line[..holders].last().map(|commit| Self { commit: commit.id, tree: commit.tree }))
    }

    /// The first commit that has the entry which closed the step `id`.
    pub(super) fn of_step(state: &State<'_>, id: &str) -> Result<Self> {
        let (notes, step) = (&state.notes, state.require_item(state.kind_of_plan(), id)?);
        let closings = state.closings()?;
        let Some((_, record)) = closings.iter().find(|(closed, _)| closed.id == step.id) else {
            refuse!(
                "no entry of this attempt has closed {step}";
                "`git scratch plan show` lists the steps that are done"
            );
        };
        let Some(checkpoint) = Self::of_entry(state, record)? else {
            refuse!(
                "the entry that closed {step} is not committed, so no commit closed it";
                "commit the work to keep together with {}, and run this again", notes.config.log.path
            );
        };
        Ok(checkpoint)
    }

    /// The notes as they were then.
    pub(super) fn notes<'a>(&self, now: &Snapshot<'a>) -> Result<Snapshot<'a>> {
        let mut notes = now.at(self.commit)?;
        notes.tree = Some(self.tree);
        Ok(notes)
    }

    /// The steps that were done then and still are, each with its newest closing.
    pub(super) fn closings<'s>(&self, state: &'s State<'_>) -> Result<Vec<ClosedStep<'s>>> {
        let (all, then) = (state.closings()?, self.notes(&state.notes)?.tally()?);
        let mut kept: Vec<ClosedStep<'s>> = Vec::new();
        for (step, record) in all {
            match kept.iter_mut().find(|(known, _)| known.id == step.id) {
                Some(earlier) => earlier.1 = record,
                None if then.has(&record.key()) => kept.push((step, record)),
                None => {}
            }
        }
        Ok(kept)
    }

    /// Brings back the files that were uncommitted then, apart from the notes. `saved` is the
    /// abandoned attempt's commit.
    pub(super) fn restore_files(&self, notebook: &Notebook, saved: Id) -> Result<()> {
        let repo = &notebook.repo;
        // The bequest hands over the others.
        let is_unread = |path: &str| {
            let role = notebook.config.guarding(path).map_or(Role::Other, |(role, _)| role);
            role == Role::Other && notebook.config.holds(path).is_empty()
        };
        let select = Select { folder: &|_| true, file: &is_unread };
        let mut paths: Vec<_> = repo
            .changes(Some(repo.tree_of(self.commit)?), self.tree, select)?
            .into_keys()
            .collect();
        repo.restore_files(self.tree, &paths)?;
        let changed_since = repo.changes(Some(self.tree), repo.tree_of(saved)?, select)?;
        paths.retain(|path| !changed_since.contains_key(path));
        VerbatimFolder::of(notebook, saved).copy_back(notebook, &paths)
    }
}

/// The newest commit after `start` that ticks an item which is still done. Such a tick needs no entry.
fn last_tick_after(start: Id, notes: &Snapshot<'_>, kind: ItemKind) -> Result<Option<Id>> {
    let Some(tip) = notes.commit else { return Ok(None) };
    let still_done = ticked_in(notes, kind)?;
    let done_at = |commit| anyhow::Ok(&ticked_in(&notes.at(commit)?, kind)? & &still_done);
    let mut after = done_at(tip)?;
    for commit in notes.repo.first_parent_line(tip, Some(start), HISTORY_SEARCH)? {
        let Some(parent) = commit.parents.first().filter(|_| !after.is_empty()) else { break };
        let before = done_at(*parent)?;
        if !after.is_subset(&before) {
            return Ok(Some(commit.id));
        }
        after = before;
    }
    Ok(None)
}

/// The ids and titles of the items that their files show as done.
fn ticked_in(notes: &Snapshot<'_>, kind: ItemKind) -> Result<HashSet<(String, String)>> {
    let items = match kind {
        ItemKind::Step => {
            ActivePlan::read(notes)?.map(|active| active.plan.steps).unwrap_or_default()
        }
        ItemKind::Task => notes.task_lists().into_iter().flat_map(|list| list.tasks).collect(),
    };
    let done = items.into_iter().filter(|item| item.state == ItemState::Done);
    Ok(done.map(|item| (item.id, item.title)).collect())
}

impl State<'_> {
    /// The entries that closed a step since it was last opened. A check may follow a claim.
    fn closings(&self) -> Result<Vec<ClosedStep<'_>>> {
        let mut closings = Vec::<ClosedStep<'_>>::new();
        let (step_in, task_in) = (self.step_of_entry()?, self.task_finder());
        for record in self.own().filter(|record| record.is(Event::Done) || record.is(Event::Reopen))
        {
            let step = match self.kind_of_plan() {
                ItemKind::Step => step_in(record),
                ItemKind::Task => task_in(record),
            };
            let Some(step) = step else { continue };
            if record.is(Event::Reopen) {
                closings.retain(|(closed, _)| closed.id != step.id);
            } else if step.state == ItemState::Done {
                closings.push((step, record));
            }
        }
        Ok(closings)
    }

    /// The stories of a plan are tasks, and serve as its steps.
    fn kind_of_plan(&self) -> ItemKind {
        let has_stories = self.plan.as_ref().is_some_and(|active| active.stories.is_some());
        if has_stories { ItemKind::Task } else { ItemKind::Step }
    }

    /// Finds the step that an entry is about, as the plan's progress does. Since the last revision, the
    /// number is enough, because a living plan may have reworded its step.
    pub(super) fn step_of_entry<'s>(&'s self) -> Result<impl Fn(&Record) -> Option<&'s WorkItem>> {
        let steps = self.items(ItemKind::Step);
        let (mut found, mut by_number) = (HashMap::new(), HashMap::new());
        if let Some(active) = &self.plan {
            let (mut finder, mut replayed) =
                (StepFinder::new(&self.notes, &active.path), steps.to_vec());
            for record in self.own() {
                if record.is(Event::Revise) {
                    by_number.clear();
                }
                found.extend(
                    finder.find(record, &mut replayed)?.map(|at| (record.key(), &steps[at])),
                );
                let numbered = record.entry().step().and_then(|id| self.item(ItemKind::Step, &id));
                by_number.extend(numbered.map(|step| (record.key(), step)));
            }
        }
        by_number.extend(found);
        Ok(move |record: &Record| by_number.get(&record.key()).copied())
    }
}
