//! The first commit of an attempt, for `start` and `retry`.

use std::path::Path;
use std::rc::Rc;

use anyhow::Result;

use super::plan::IgnoredPlan;
use super::{Started, StartingPlan};
use crate::attempt::archive::refuse_ignored_copy;
use crate::attempt::bequest::{Bequest, Inherited};
use crate::attempt::entries::NewEntry;
use crate::attempt::{ActivePlan, Record, State, worktree};
use crate::config::{Config, file_name};
use crate::error::refuse;
use crate::git::Repo;
use crate::memory::entry::{Draft, Event, Field};
use crate::memory::label::ItemState;
use crate::memory::plan::Plan;
use crate::memory::text::{clip, one_line, same_text};
use crate::memory::trackers::is_json;
use crate::notebook::{Notebook, Transaction};

/// An attempt of which all is known but that has changed nothing yet.
pub struct Opening<'a> {
    pub name: String,
    pub base: String,
    /// The commit that it is cut from.
    from: &'a State<'a>,
    pub plan: Option<StartingPlan>,
    pub(in crate::attempt) bequests: Vec<Bequest<'a>>,
    /// Entries that come before the first.
    pub(in crate::attempt) prologue: Vec<NewEntry>,
    /// Entries of its base, or of the attempt that it retries, which hold for this one too.
    pub reissued: Vec<Record>,
    pub retries: Option<String>,
    pub replaces: Option<String>,
}

impl<'a> Opening<'a> {
    pub fn new(
        name: String,
        base: String,
        from: &'a State<'a>,
        plan: Option<StartingPlan>,
    ) -> Self {
        let (bequests, prologue, reissued, retries, replaces) = Default::default();
        Self { name, base, from, plan, bequests, prologue, reissued, retries, replaces }
    }

    /// Takes over the entries that block steps in `state`, if it goes on with the same plan. What waits
    /// for a human does not become ready on a new branch.
    pub fn keep_blocks_of(&mut self, state: &State<'_>) -> Result<()> {
        let is_same = |active: &ActivePlan| {
            self.plan.as_ref().is_none_or(|plan| same_text(&plan.bytes, &active.bytes))
        };
        if state.plan.as_ref().is_some_and(is_same) && state.start().is_none() {
            let step_in = state.step_of_entry()?;
            let stands = |record: &&Record| {
                record.is(Event::Block)
                    && step_in(record).is_some_and(|step| step.state == ItemState::Blocked)
            };
            self.reissued = state.own().filter(stands).cloned().collect();
        }
        Ok(())
    }

    /// Like [`Self::commit`], in a new worktree at `folder`.
    pub fn commit_in(self, transaction: &mut Transaction<'_>, folder: &Path) -> Result<Started> {
        let notebook = transaction.add_worktree(folder, &self.name)?;
        worktree::mark_as_ours(&notebook.repo)?;
        let mut started = Transaction::run(&notebook, |inside| self.commit(inside))?;
        // After the commit, since the project's hooks may need tools that are not installed there yet.
        if notebook.policy.is_some() {
            let old = &transaction.notebook.repo;
            started.warnings.extend(crate::install::guard_worktree(old, &notebook.repo)?);
        }
        Ok(Started { worktree: Some(notebook.root), ..started })
    }

    /// Writes and commits the plan and the first entry, on the branch that is now checked out.
    pub fn commit(self, transaction: &mut Transaction<'_>) -> Result<Started> {
        let (config, path) = self.place_of_plan()?;
        let bytes = self.plan.as_ref().map(|plan| &*plan.bytes);
        let is_inherited = self.inherited_plan().is_some();
        let replaces_plans = !is_inherited && self.plan.as_ref().is_some_and(|p| p.home.is_none());
        let archived = match replaces_plans {
            true => self.archive_earlier_plans(transaction, &config)?,
            false => Vec::new(),
        };
        // A plan that lies among the notes may inherit tasks or lessons. That of a retry has them already.
        let may_inherit =
            self.retries.is_none() && self.plan.as_ref().is_some_and(|plan| plan.home.is_some());
        let named_plan = path.clone().filter(|_| may_inherit);
        if let Some(path) = &named_plan {
            transaction.put(path, bytes)?;
        }
        let mut inherited = Inherited::beside_plan(named_plan.clone());
        for bequest in &self.bequests {
            let successor = Notebook::open_as(&transaction.notebook.root, &config)?;
            bequest.hand_over(transaction, &successor, &mut inherited)?;
        }
        let grown = named_plan.map(|path| transaction.notebook.read(&path)).transpose()?.flatten();
        let bytes = grown.as_deref().or(bytes);
        let parsed = bytes.map(Plan::parse).unwrap_or_default();
        let mut entries = [&self.prologue[..], &inherited.entries].concat();
        entries.push(NewEntry::Draft(self.first_entry(&parsed, path.as_deref()), path.clone()));
        let reissue = |record| NewEntry::reissued(record, &self.name, path.as_deref());
        entries.extend(self.reissued.iter().map(reissue));
        transaction.add_entries(&config, &entries)?;

        let mut message = inherited.message(&format!("chore: start {}", self.name));
        if !archived.is_empty() && self.from.plan_owner()?.is_some() {
            // That attempt's `finish` will move its plan too, and git takes both for renames. In a
            // commit of its own, ours agrees with that one in a rebase, and the new plan is a new file.
            transaction.commit(&message)?;
            message = format!("chore: add the plan of {}\n", self.name);
        }
        if let Some(path) = path.as_ref().filter(|_| !is_inherited && !may_inherit) {
            transaction.put(path, bytes)?;
        }
        transaction.commit(&message)?;
        let mut warnings = std::mem::take(&mut transaction.warnings);
        warnings.extend(self.replaces.iter().map(|old| format!("this leaves the plan of {old}")));
        if let Some((path, bytes)) = path.as_deref().zip(bytes) {
            IgnoredPlan::remember(&transaction.notebook.repo, path, bytes);
        }
        let state = State::read(transaction.notebook.notes()?.with_config(config))?;
        Ok(Started {
            attempt: self.name,
            base: self.base,
            plan: path,
            steps: state.plan.map_or(0, |active| active.measure().len()),
            archived,
            worktree: None,
            warnings,
        })
    }

    /// The path of the base's plan, if this attempt goes on with that.
    fn inherited_plan(&self) -> Option<&str> {
        let old = self.from.plan.as_ref()?;
        let is_same = |new: &StartingPlan| new.home.is_none() && same_text(&old.bytes, &new.bytes);
        self.plan.as_ref().is_none_or(is_same).then_some(&old.path)
    }

    /// The config for the attempt's unit of work, and the path of its plan.
    fn place_of_plan(&self) -> Result<(Rc<Config>, Option<String>)> {
        let mut notes = self.from.notes.clone();
        let path = match (self.inherited_plan(), &self.plan) {
            (Some(path), _) => Some(path.to_owned()),
            (None, Some(StartingPlan { home: Some(path), .. })) => {
                notes = notes.following_plan(path)?;
                Some(path.clone())
            }
            (None, Some(_)) => {
                if notes.config.as_written().plan.path.is_per_work() {
                    notes = notes.for_work(Some(file_name(&self.name)))?;
                }
                let path = &notes.config.plan.path;
                if is_json(path) || **path == *notes.config.log.path {
                    refuse!(
                        "{path} holds more than a plan in Markdown, so another plan cannot take its place";
                        "edit that file, and run `git scratch start` without `--plan`"
                    );
                }
                if notes.config.is_roadmap(path) && notes.has(path)? {
                    refuse!(
                        "{path} is the plan of the whole project, so another plan cannot take its place";
                        "add the work to it as a phase, and run `git scratch start` without `--plan`"
                    );
                }
                Some(path.to_string())
            }
            (None, None) => None,
        };
        if notes.config.log.path.is_per_work() {
            refuse!(
                "there is no unit of work to keep the log in";
                "write its plan first, and name that with `--plan FILE`"
            );
        }
        Ok((notes.config, path))
    }

    fn first_entry(&self, plan: &Plan, path: Option<&str>) -> Draft {
        let goal = plan.goal.as_ref().map(|goal| format!(": {}", clip(&one_line(goal), 160)));
        Draft::new(format!("started{}", goal.unwrap_or_default()))
            .event(Event::Start)
            .with_all(Field::Plan, path)
            .with(Field::Base, &self.base)
            .with_all(Field::Retries, self.retries.clone())
            .with_all(Field::Replaces, self.replaces.clone())
            .with(Field::Attempt, &self.name)
    }

    /// Moves the base's plans to the folder of the attempt that they belong to, if they have one and
    /// the place is free, and returns where they are now.
    fn archive_earlier_plans(
        &self,
        transaction: &mut Transaction<'_>,
        config: &Rc<Config>,
    ) -> Result<Vec<String>> {
        let notes = self.from.notes.clone().with_config(config.clone());
        let finisher = self.from.finished_plan.as_ref().map(|finished| &*finished.attempt);
        let owner = self.from.plan_owner()?.or(finisher).filter(|name| Repo::is_branch_name(name));
        let mut archived = Vec::new();
        for path in notes.committed_plans()? {
            let bytes = notes.committed(&path)?.unwrap_or_default();
            let mut copy = config.attempt_copy(&format!("{}/earlier", self.name), &path);
            if let Some(owner) = owner {
                let place = config.attempt_copy(owner, &path);
                let is_free = match notes.committed(&place)? {
                    Some(there) => *there == *bytes,
                    None => !notes.has(&config.attempt_log(owner))?,
                };
                copy = if is_free { place } else { copy };
            }
            if notes.repo.is_ignored(&copy)? {
                return Err(refuse_ignored_copy(&path, &copy));
            }
            transaction.put(&copy, Some(&bytes))?;
            transaction.put(&path, None)?;
            archived.push(copy);
        }
        Ok(archived)
    }
}
