//! Beginning an attempt: a branch, its plan and a first entry.

mod opening;
mod plan;

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

pub(super) use opening::Opening;
pub use plan::GivenPlan;
pub(super) use plan::StartingPlan;

use super::State;
use super::bequest::{Bequest, Heir};
use super::ended::Unclaimed;
use super::name::{self, Taken};
use crate::error::{fail, refuse};
use crate::git::{Checkout, Id, Repo};
use crate::guard::{notes_at, secrets};
use crate::memory::entry::Field;
use crate::memory::items::ItemKind;
use crate::memory::text::same_text;
use crate::notebook::{Notebook, Transaction};

#[derive(Default)]
pub struct Start {
    /// Fills `{slug}`, in place of the plan's goal.
    pub name: Option<String>,
    /// In place of the work tree's plan.
    pub plan: Option<GivenPlan>,
    pub base: Option<String>,
    pub worktree: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Started {
    pub attempt: String,
    pub base: String,
    pub plan: Option<String>,
    pub steps: usize,
    /// Where the plans went that an earlier attempt had left.
    pub archived: Vec<String>,
    pub worktree: Option<PathBuf>,
    pub warnings: Vec<String>,
}

pub fn start(notebook: &Notebook, options: Start) -> Result<Started> {
    let repo = &notebook.repo;
    let here = State::here(notebook)?;
    here.require_readable()?;
    let (base, commit) = match (&options.base, repo.checkout()?) {
        (Some(revision), _) => named_base(repo, revision)?,
        (None, Checkout::Commit(id)) => (id.to_string(), id),
        (None, Checkout::Branch(name)) => (name, repo.require("HEAD")?),
    };
    let from = State::read(match Some(commit) == here.notes.commit {
        true => here.notes.as_committed().on_branch(Some(base.clone())),
        false => notes_at(repo, Some(commit), Some(base.clone()))?,
    })?;
    let choice = plan::choose(options.plan, &here, &from, options.worktree.is_none())?;
    let goal = choice.plan.as_ref().map(|plan| plan.subject(&here.notes.config));
    let Some(subject) = options.name.or(goal) else {
        let problem = match &here.finished_plan {
            Some(finished) => format!("{} was finished by {}", finished.path, finished.attempt),
            None => format!("there is no {}", from.notes.config.plan.path),
        };
        fail!("{problem}"; "write a plan with `git scratch plan init GOAL`, or give `--plan FILE`");
    };
    secrets::refuse_in("the attempt's name", &subject)?;
    let states = [&here, &from];
    let taken = Taken::read(repo, &states)?;
    let name = name::from_template(&from.notes.config.branch, &subject)?;
    let name = name::first_free(&name, |name| taken.has(name))?;

    let unclaimed = Unclaimed::read(repo);
    let mut opening = Opening::new(name, base, &from, choice.plan);
    opening.bequests = unclaimed.bequests(&here.notes)?;
    opening.keep_blocks_of(if Some(commit) == here.notes.commit { &here } else { &from })?;
    opening.replaces = opening.plan.as_ref().and_then(|plan| from.replaced_by(&plan.bytes));
    let mut started = Transaction::run(notebook, |transaction| {
        transaction.create_ref(&format!("refs/heads/{}", opening.name), commit)?;
        let Some(folder) = options.worktree else {
            transaction.set_aside(&choice.drafts)?;
            transaction.switch(&Checkout::Branch(opening.name.clone()))?;
            if let Some(proposal) = &choice.proposal {
                transaction.put(proposal, None)?;
            }
            return opening.commit(transaction);
        };
        opening.commit_in(transaction, &std::path::absolute(folder)?)
    })?;
    unclaimed.claim(repo)?;
    started.warnings.extend(choice.warnings);
    let (log, copy) = (&notebook.config.log.path, notebook.config.attempt_log(&started.attempt));
    if notebook.config.is_ours(log) && repo.is_ignored(&copy)? && !repo.is_ignored(log)? {
        started.warnings.push(format!(
            "git ignores {copy}, where `finish` has to put the log; `git check-ignore -v {copy}` shows the pattern to change"
        ));
    }
    Ok(started)
}

/// Starts `count` attempts of the active plan from one base, each in a worktree beside this one.
/// On an attempt, they start from its base, with its notes. With `prefers_list`, the task list takes the
/// place of a plan that is not of its unit.
pub fn start_rivals(notebook: &Notebook, count: usize, prefers_list: bool) -> Result<Vec<Started>> {
    let repo = &notebook.repo;
    let here = State::here(notebook)?;
    here.require_readable()?;
    let log = &notebook.config.log.path;
    if repo.is_ignored(log)? {
        refuse!(
            "git ignores {log}, so attempts could not be compared or picked";
            "commit the log, or run one loop without --attempts"
        );
    }
    let (base, commit) = match (here.start().and(here.base.as_ref()), repo.checkout()?) {
        (Some(base), _) => (base.name.clone(), base.newest(repo)?),
        (None, Checkout::Commit(id)) => (id.to_string(), id),
        (None, Checkout::Branch(name)) => (name, repo.require("HEAD")?),
    };
    let from = State::read(notes_at(repo, Some(commit), Some(base.clone()))?)?;
    let plan = match StartingPlan::again(&here, &from.notes)? {
        None => StartingPlan::of_task_list(&here)?,
        plan if prefers_list && here.start().is_none() && !here.shares_unit_with_list() => {
            StartingPlan::of_task_list(&here)?.or(plan)
        }
        plan => plan,
    };
    let Some(plan) = plan else {
        fail!("there is no plan to attempt"; "write one with `git scratch plan init GOAL`");
    };
    if let Some(list) =
        here.task_list().filter(|_| prefers_list || here.items(ItemKind::Step).is_empty())
        && plan.home.as_ref() != Some(&list.path)
        && repo.is_ignored(&list.path)?
    {
        refuse!(
            "git ignores {}, so the attempts' worktrees would lack it", list.path;
            "commit it, or run one loop without --attempts"
        );
    }
    let stem = name::from_template(&from.notes.config.branch, &plan.subject(&here.notes.config))?;
    let fork = here.start().and(here.fork()).unwrap_or(commit);
    let uncommitted = notebook.edits_since(&here.notes)?;
    let unclaimed = Unclaimed::read(repo);
    let states = [&here, &from];
    let all = Transaction::run(notebook, |transaction| {
        let mut all = Vec::new();
        for _ in 0..count {
            let taken = Taken::read(repo, &states)?;
            let name = name::first_free(&stem, |name| taken.has(name))?;
            let folder = name::worktree_beside(&notebook.root, &name)?;
            transaction.create_ref(&format!("refs/heads/{name}"), commit)?;
            let mut opening = Opening::new(name, base.clone(), &from, Some(plan.clone()));
            opening.bequests = unclaimed.bequests(&here.notes)?;
            opening.keep_blocks_of(&here)?;
            let last = here.notes.as_committed().with_edits(uncommitted.clone());
            opening.bequests.push(Bequest::of(&here, fork, last, Heir::SamePlan)?);
            all.push(opening.commit_in(transaction, &folder)?);
        }
        Ok(all)
    })?;
    unclaimed.claim(repo)?;
    Ok(all)
}

/// The name that will still mean this base tomorrow, and its commit.
fn named_base(repo: &Repo, revision: &str) -> Result<(String, Id)> {
    let commit = repo.require(revision)?;
    let full = repo.full_name(revision)?.unwrap_or_default();
    let short = ["refs/heads/", "refs/remotes/", "refs/tags/"]
        .iter()
        .find_map(|kind| full.strip_prefix(kind));
    Ok((short.map_or_else(|| commit.to_string(), str::to_owned), commit))
}

impl State<'_> {
    fn shares_unit_with_list(&self) -> bool {
        let unit = |path: &str| self.notes.config.work_of(path).map(str::to_owned);
        let of_plan = self.plan.as_ref().and_then(|active| unit(&active.path));
        of_plan.is_some() && of_plan == self.task_list().and_then(|list| unit(&list.path))
    }

    /// What an attempt of `plan` that is cut from here would leave undone, in a few words. That is
    /// a human's to order.
    pub fn replaced_by(&self, plan: &[u8]) -> Option<String> {
        let (name, active) = (self.start()?.attempt()?, self.plan.as_ref()?);
        let (done, total) = active.progress();
        let is_dropped = done < total && !same_text(&active.bytes, plan);
        is_dropped.then(|| format!("{name}, with {done} of {total} steps done"))
    }

    /// What [`Self::replaced_by`] said when this attempt began, unless that attempt has finished since.
    pub fn replaced(&self) -> Option<&str> {
        let said = self.start()?.value(Field::Replaces)?;
        let log = self.notes.config.attempt_log(said.split(", with ").next()?);
        (!self.notes.has(&log).unwrap_or(false)).then_some(said)
    }
}
