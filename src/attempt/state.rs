//! The current attempt and how far it has come, derived from the files alone.

use std::cell::OnceCell;
use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use super::archive::FinishedPlan;
use super::replay::TaskFinder;
use super::{ActivePlan, Base, Record};
use crate::error::{explain, refuse};
use crate::git::{Commit, Id};
use crate::memory::entry::{Event, Field};
use crate::memory::items::{ItemKind, WorkItem};
use crate::notebook::Notebook;
use crate::snapshot::{Snapshot, TaskList};

/// Commits without an entry are counted up to here.
pub const UNLOGGED_LIMIT: usize = 20;

pub struct State<'a> {
    pub notes: Snapshot<'a>,
    /// `None` when only objects are read.
    pub notebook: Option<&'a Notebook>,
    /// The attempt's name. A branch that `start` did not make counts as an attempt of its own name.
    pub name: Option<String>,
    pub base: Option<Base>,
    pub plan: Option<ActivePlan>,
    /// Set where the plan in the files is over. `plan` is then the draft of the next, if any.
    pub finished_plan: Option<FinishedPlan>,
    /// Every entry, oldest first.
    pub records: Vec<Record>,
    /// `finish` has archived this branch's attempt.
    pub is_finished: bool,
    /// What could not be read. The rest holds without it.
    pub problems: Vec<String>,
    pub(super) start: Option<usize>,
    pub(super) tasks: OnceCell<Vec<TaskList>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Failure {
    pub attempt: Option<String>,
    pub step: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    pub text: String,
}

impl Failure {
    pub(super) fn each_once(all: impl Iterator<Item = Self>) -> Vec<Self> {
        let mut seen = HashSet::new();
        all.filter(|failure| seen.insert(failure.clone())).collect()
    }

    pub fn all_in(record: &Record) -> impl Iterator<Item = Self> {
        record.values(Field::Failed).map(|text| Self {
            attempt: record.attempt().map(str::to_owned),
            step: record.entry().step(),
            task: record
                .entry()
                .item()
                .filter(|(kind, _)| *kind == ItemKind::Task)
                .map(|(_, id)| id),
            text: text.to_owned(),
        })
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.step, &self.task) {
            (Some(step), _) => write!(f, "step {step}: {}", self.text),
            (_, Some(task)) => write!(f, "task {task}: {}", self.text),
            _ => f.write_str(&self.text),
        }
    }
}

impl<'a> State<'a> {
    /// The state of a work tree.
    pub fn here(notebook: &'a Notebook) -> Result<Self> {
        Ok(Self { notebook: Some(notebook), ..Self::read(notebook.notes()?)? })
    }

    pub fn read(notes: Snapshot<'a>) -> Result<Self> {
        let mut problems = Vec::new();
        let records = notes.records(&mut problems)?;
        let name = notes.branch.clone();
        let mut state = Self {
            notes,
            notebook: None,
            name,
            base: None,
            plan: None,
            finished_plan: None,
            records,
            is_finished: false,
            problems,
            start: None,
            tasks: OnceCell::new(),
        };
        state.find_attempt()?;
        if let Err(error) = state.find_plan() {
            state.problems.push(explain(&error));
        }
        let is_counted = state.mark_own_entries()?;
        let merged_back = state.entries_of_finished_helpers()?;
        if let Some(plan) = &mut state.plan {
            let counted =
                state.records.iter().zip(is_counted).filter(|(_, is_counted)| *is_counted);
            plan.close_steps(
                &state.notes,
                merged_back.iter().chain(counted.map(|(record, _)| record)),
            )?;
            if state.start.is_some() {
                let own: Vec<_> = state.records.iter().filter(|record| record.is_own).collect();
                plan.settle_for_attempt(&state.notes, &own)?;
            }
        }
        Ok(state)
    }

    pub fn plan_path(&self) -> Option<String> {
        self.plan.as_ref().map(|active| active.path.clone())
    }

    /// The entry that began this attempt, if `start` did.
    pub fn start(&self) -> Option<&Record> {
        self.start.map(|at| &self.records[at])
    }

    /// This attempt's entries, oldest first.
    pub fn own(&self) -> impl DoubleEndedIterator<Item = &Record> {
        self.records.iter().filter(|record| record.is_own)
    }

    /// The last `next:`, unless a step was closed after it.
    pub fn next_note(&self) -> Option<&str> {
        let last = self.own().rfind(|r| r.value(Field::Next).is_some() || r.is(Event::Done))?;
        last.values(Field::Next).last()
    }

    /// What failed in this attempt, oldest first, each once.
    pub fn failures(&self) -> Vec<Failure> {
        let (task_of, mut failures) = (self.task_finder(), Vec::new());
        for record in self.own() {
            for mut failure in Failure::all_in(record) {
                failure.task = task_of(record).map(|task| task.id.clone()).or(failure.task);
                failures.push(failure);
            }
        }
        Failure::each_once(failures.into_iter())
    }

    /// Finds the task that an entry is about. A merge may have given it another id since.
    pub fn task_finder<'s>(&'s self) -> impl Fn(&Record) -> Option<&'s WorkItem> {
        let finder = OnceCell::new();
        move |record| {
            if !self.is_about_a_task(record) {
                return None;
            }
            let (lists, first) = (self.task_lists(), self.task_list()?);
            let places = finder.get_or_init(|| TaskFinder::new(lists)).find(record).into_iter();
            let (list, at) = places.min_by_key(|(list, _)| lists[*list].path != first.path)?;
            Some(&lists[list].tasks[at])
        }
    }

    /// For commands that must not go on with a part of the state.
    pub fn require_readable(&self) -> Result<()> {
        self.problems.first().map_or(Ok(()), |problem| Err(anyhow::anyhow!("{problem}")))
    }

    /// The merge base with the base.
    pub fn fork(&self) -> Option<Id> {
        self.base.as_ref()?.fork
    }

    /// The attempt whose plan stands in the work tree: the last that began and did not finish.
    pub fn plan_owner(&self) -> Result<Option<&str>> {
        let start = self.start.or(self.open_starts()?.pop());
        Ok(start.and_then(|at| self.records[at].attempt()))
    }

    /// The commits made since the log last changed, newest first.
    pub fn unlogged_commits(&self) -> Result<Vec<Commit>> {
        let Snapshot { repo, ref config, commit: Some(tip), .. } = self.notes else {
            return Ok(Vec::new());
        };
        let mut unlogged = Vec::new();
        if self.records.is_empty() || self.records.iter().any(|record| !record.is_committed) {
            return Ok(unlogged);
        }
        let mut commit = repo.commit(tip)?;
        let log = repo.entry(commit.tree, &config.log.path)?;
        while let Some(parent) = commit.parents.first() {
            let parent = repo.commit(*parent)?;
            let is_last = Some(commit.id) == self.fork() || unlogged.len() == UNLOGGED_LIMIT;
            if is_last || repo.entry(parent.tree, &config.log.path)? != log {
                break;
            }
            unlogged.push(std::mem::replace(&mut commit, parent));
        }
        Ok(unlogged)
    }

    /// The attempt's name and base, for a command that ends it. A side branch ends only itself.
    pub(super) fn require_attempt(&self) -> Result<(&str, &Base)> {
        let Some(branch) = &self.notes.branch else {
            refuse!("HEAD is detached"; "switch to the attempt's branch, which `git scratch attempt list` names");
        };
        let (Some(name), Some(base)) = (&self.name, &self.base) else {
            refuse!(
                "{branch} is not an attempt";
                "switch to one that `git scratch attempt list` names, or begin one with `git scratch start`"
            );
        };
        Ok((if self.is_side_branch()? { branch } else { name }, base))
    }
}
