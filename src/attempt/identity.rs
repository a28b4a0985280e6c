//! Which attempt a branch is on, what it was cut from, and which plan it follows.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::archive::FinishedPlan;
use super::{ActivePlan, Base, Record, State};
use crate::config::{Policy, Role, WorkReason};
use crate::git::Id;
use crate::memory::entry::{Event, Field};
use crate::memory::plan::Plan;
use crate::memory::tasks::put_leftovers_last;
use crate::memory::text::same_text;
use crate::snapshot::Snapshot;

/// A log written by hand could make two attempts each other's base.
const TALLEST_STACK: usize = 32;

impl State<'_> {
    /// Sets the attempt's name, its first entry and its base.
    pub(super) fn find_attempt(&mut self) -> Result<()> {
        let Snapshot { repo, commit, .. } = self.notes;
        let branch = self.notes.branch.as_deref();
        let by_name = |event| {
            let is_it = |record: &Record| {
                record.is(event) && branch.is_some() && record.attempt() == branch
            };
            self.records.iter().position(is_it)
        };
        if let Some(branch) = branch {
            self.is_finished = by_name(Event::Finish).is_some()
                || self.notes.has(&self.notes.config.attempt_log(branch))?;
        }
        if !self.is_finished {
            self.start = by_name(Event::Start);
        }
        let mut usual = None;
        if self.start.is_none() {
            usual = Base::usual(repo, branch, commit)?;
            if !self.is_finished {
                self.start = self.start_under_another_name(usual.is_some())?;
            }
        }
        self.name = self.start().and_then(Record::attempt).or(branch).map(str::to_owned);
        self.base = match self.start().and_then(|start| start.value(Field::Base)) {
            Some(name) => Some(self.present_base(name, TALLEST_STACK)?),
            None => usual,
        };
        Ok(())
    }

    /// Whether this branch was cut from an attempt whose own branch goes on, as an agent's worktree
    /// is. What is done here is done for that attempt.
    pub fn is_side_branch(&self) -> Result<bool> {
        match (&self.name, &self.notes.branch) {
            (Some(name), Some(branch)) if name != branch => {
                Ok(self.notes.repo.local_branch(name)?.is_some())
            }
            _ => Ok(false),
        }
    }

    /// Where the first entries stand of the attempts that were neither finished nor retried.
    pub(super) fn open_starts(&self) -> Result<Vec<usize>> {
        let mut starts = HashMap::new();
        let mut ended = HashSet::new();
        for (at, record) in self.records.iter().enumerate() {
            match (record.event, record.attempt()) {
                (Some(Event::Start), Some(name)) => {
                    // A reworded copy, which `repair` keeps as a later entry, starts nothing.
                    starts.entry(name).or_insert(at);
                    ended.extend(record.value(Field::Retries));
                }
                (Some(Event::Finish), Some(name)) => _ = ended.insert(name),
                _ => {}
            }
        }
        let mut open = Vec::new();
        for (name, at) in starts {
            if !ended.contains(name) && !self.notes.has(&self.notes.config.attempt_log(name))? {
                open.push(at);
            }
        }
        open.sort_unstable();
        Ok(open)
    }

    /// After a rename, on a detached `HEAD` or on a side branch: the first start that its base has
    /// not taken in. The repository's main line is no side branch, whatever was merged into it.
    fn start_under_another_name(&self, may_be_side_branch: bool) -> Result<Option<usize>> {
        let Snapshot { repo, commit, branch, .. } = &self.notes;
        let mut merged = HashMap::new();
        let mut found: Option<usize> = None;
        for at in self.open_starts()? {
            let record = &self.records[at];
            let (Some(name), Some(base)) = (record.attempt(), record.value(Field::Base)) else {
                continue;
            };
            if let Some(branch) = branch
                && (branch == base || !may_be_side_branch && repo.local_branch(name)?.is_some())
            {
                continue;
            }
            if !merged.contains_key(base) {
                let fork = Base::named(repo, base, *commit)?.fork;
                let tally = fork.map(|fork| self.notes.at(fork)?.tally()).transpose()?;
                merged.insert(base, tally.unwrap_or_default());
            }
            // Later ones came by merges, but for one that was cut from the one found.
            let follows = found.is_none_or(|found| self.records[found].attempt() == Some(base));
            if follows && !merged[base].has(&record.key()) {
                found = Some(at);
            }
        }
        Ok(found)
    }

    /// The base `name` or, once that was merged or deleted, what it was itself cut from.
    fn present_base(&self, name: &str, depth: usize) -> Result<Base> {
        let Snapshot { repo, commit, ref config, ref branch, .. } = self.notes;
        let base = Base::named(repo, name, commit)?;
        let Some(lower) = self.base_of_attempt(name)?.filter(|_| depth > 0) else {
            // A shallow clone may lack a base that is alive and well.
            if base.tip.is_none() && !repo.is_shallow() {
                return Ok(Base::usual(repo, branch.as_deref(), commit)?.unwrap_or(base));
            }
            return Ok(base);
        };
        let lower = self.present_base(&lower, depth - 1)?;
        let mut is_over = base.tip.is_none();
        for commit in lower.tip.into_iter().chain(lower.fork) {
            is_over |= self.notes.at(commit)?.has(&config.attempt_log(name))?;
        }
        Ok(if is_over && lower.tip.is_some() { lower } else { base })
    }

    /// What the attempt `name` was cut from, if the log or the archive tells of such an attempt.
    fn base_of_attempt(&self, name: &str) -> Result<Option<String>> {
        let base_in = |records: &[Record]| {
            let own = records.iter().filter(|record| record.attempt() == Some(name));
            own.rev().find_map(|record| record.value(Field::Base)).map(str::to_owned)
        };
        if let Some(base) = base_in(&self.records) {
            return Ok(Some(base));
        }
        let archived = self.notes.committed_records(&self.notes.config.attempt_log(name))?;
        Ok(base_in(&archived))
    }

    /// Where the plan was with which the attempt started.
    pub(super) fn first_plan_path(&self) -> Option<&str> {
        self.start()?.value(Field::Plan)
    }

    /// Reads the plan that the attempt started with or, without one, the plan that is not finished.
    pub(super) fn find_plan(&mut self) -> Result<()> {
        if let Some(path) = self.first_plan_path() {
            self.notes = self.notes.clone().following_plan_since(path, self.fork())?;
            self.plan = ActivePlan::read(&self.notes)?;
            return Ok(());
        }
        let Some(mut active) = ActivePlan::read(&self.notes)? else { return Ok(()) };
        if self.start().is_none() && !self.notes.config.is_ours(&active.path) {
            put_leftovers_last(&active.bytes, &mut active.plan.steps);
        }
        self.finished_plan = FinishedPlan::of(&self.notes, &active)?;
        self.plan = match self.finished_plan {
            None => Some(active),
            // Other text in its place is the next plan, not yet committed.
            Some(_) => (self.notes.on_disk(&active.path)?)
                .filter(|draft| !same_text(draft, &active.bytes))
                .map(|draft| ActivePlan {
                    plan: Plan::parse(&draft),
                    bytes: draft,
                    is_committed: false,
                    ..active
                }),
        };
        Ok(())
    }
}

impl Snapshot<'_> {
    /// Whether the config covers `path`, so that a plan can be used where it lies.
    pub(super) fn covers_plan(&self, path: &str) -> bool {
        let role = self.config.guarding(path).map(|(role, _)| role);
        role.is_some_and(|role| !matches!(role, Role::Settings | Role::Archive))
    }

    /// The same notes, with the file at `path` as their plan and its unit of work as the active one.
    pub(super) fn following_plan(mut self, path: &str) -> Result<Self> {
        let is_of_active_work =
            self.config.work_of(path).is_some() && !self.config.is_of_other_work(path);
        if self.is_work_asked() && !is_of_active_work {
            return Ok(self);
        }
        self = self.for_work_of_plan(path)?;
        let Some((_, policy)) = self.config.guarding(path) else { return Ok(self) };
        if self.config.plan_version(path).is_some() || !self.covers_plan(path) {
            return Ok(self);
        }
        self.with_plan_at(path.to_owned(), policy)
    }

    /// Like [`Self::following_plan`], also to where its unit was put away after `fork`. Work may then go on in another unit.
    fn following_plan_since(self, path: &str, fork: Option<Id>) -> Result<Self> {
        let fork = fork.filter(|_| !self.is_work_asked());
        let moved = fork.map(|fork| self.put_away_since(fork, path)).transpose()?.flatten();
        let Some((moved, (_, policy))) = moved.zip(self.config.guarding(path)) else {
            return self.following_plan(path);
        };
        // Only a config that is resolved for some unit keeps its patterns beside another plan.
        let notes = if self.config.work().is_some() { self } else { self.following_plan(path)? };
        notes.with_plan_at(moved, policy)
    }

    fn is_work_asked(&self) -> bool {
        self.config.work().is_some_and(|work| work.reason == WorkReason::Asked)
    }

    fn with_plan_at(self, path: String, policy: Policy) -> Result<Self> {
        let mut config = self.config.as_ref().clone();
        (config.plan.path, config.plan.policy) = (path.try_into()?, policy);
        Ok(self.with_config(config.into()))
    }
}
