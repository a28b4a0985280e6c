//! Attempts of one plan from one base: comparing them, and picking one.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::abandon::{Saved, WorkTreeFate, abandon_branch, abandon_in, epitaph};
use super::bequest::{Bequest, Heir, Inherited};
use super::entries::NewEntry;
use super::name::find_named;
use super::summary::Diffstat;
use super::{Base, Standing, State, Summary, list, worktree};
use crate::error::refuse;
use crate::git::{Checkout, Repo};
use crate::memory::items::WorkItem;
use crate::memory::plan::Plan;
use crate::notebook::{Notebook, Transaction};
use crate::snapshot::Snapshot;

/// The attempts that `names` name. Without any: the current one and the others of its plan or, on
/// another branch, those that are still to be decided on.
pub fn compare(here: &Snapshot<'_>, names: &[String]) -> Result<Vec<Summary>> {
    let all = list(here)?;
    let mut chosen = Vec::new();
    for name in names {
        chosen.push(find_named(name, &all, |summary| &summary.name, "attempt")?.clone());
    }
    if names.is_empty() {
        let current = all.iter().find(|summary| summary.is_current);
        for summary in &all {
            let is_wanted = match current {
                Some(current) => summary.is_current || summary.is_rival_of(current),
                None => summary.is_undecided(here.repo)?,
            };
            chosen.extend(is_wanted.then(|| summary.clone()));
        }
        if chosen.is_empty() {
            let last = all.last();
            let is_wanted =
                |one: &&Summary| last.is_some_and(|l| one.name == l.name || one.is_rival_of(l));
            chosen = all.iter().filter(is_wanted).cloned().collect();
        }
    }
    for summary in &mut chosen {
        summary.diffstat = Diffstat::between(here, summary.span)?.or(summary.diffstat);
    }
    Ok(chosen)
}

/// Whether two plans have the same goal and steps, however far they are ticked.
pub(super) fn is_same_plan(one: &Plan, other: &Plan) -> bool {
    let steps = |plan: &Plan| plan.steps.iter().map(WorkItem::substance).collect::<Vec<_>>();
    one.goal == other.goal && steps(one) == steps(other)
}

impl Summary {
    fn is_rival_of(&self, other: &Self) -> bool {
        let Some((ours, theirs)) = self.plan.as_ref().zip(other.plan.as_ref()) else {
            return false;
        };
        let is_revised = !self.revisions.is_empty() || !other.revisions.is_empty();
        self.name != other.name
            && self.base == other.base
            && (is_same_plan(&ours.plan, &theirs.plan) || is_revised && self.goal == other.goal)
    }

    /// Whether it has a branch here that its base has not taken in.
    fn is_undecided(&self, repo: &Repo) -> Result<bool> {
        let Some(tip) =
            repo.local_branch(&self.name)?.filter(|_| self.state != Standing::Abandoned)
        else {
            return Ok(false);
        };
        let base = self.base.as_ref().map(|base| Base::named(repo, base, Some(tip))).transpose()?;
        Ok(base.is_none_or(|base| base.fork != Some(tip)))
    }
}

#[derive(Serialize)]
pub struct Picked {
    pub attempt: String,
    pub abandoned: Vec<Saved>,
    pub removed_worktrees: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

/// Abandons the rivals of the attempt `name`, and commits their lessons and failures to it.
pub fn pick(notebook: &Notebook, name: &str) -> Result<Picked> {
    let repo = &notebook.repo;
    let all = list(&notebook.notes()?)?;
    let winner = find_named(name, &all, |summary| &summary.name, "attempt")?;
    if winner.state == Standing::Abandoned || repo.local_branch(&winner.name)?.is_none() {
        refuse!(
            "{} has no branch in this clone", winner.name;
            "bring it back with `git scratch attempt reopen` or `git switch`, and pick it then"
        );
    }
    let (abandoned, removed_worktrees, warnings) = Default::default();
    let mut picked =
        Picked { attempt: winner.name.clone(), abandoned, removed_worktrees, warnings };
    let reason = format!("{} was picked", winner.name);
    let mut rivals = Vec::new();
    for rival in all.iter().filter(|summary| summary.is_rival_of(winner)) {
        if rival.is_undecided(repo)? {
            let there = worktree::holding(repo, &rival.name)?;
            there.iter().try_for_each(|there| worktree::require_no_loop(notebook, there))?;
            rivals.push((&rival.name, there));
        }
    }
    for (branch, there) in rivals {
        match there {
            Some(there) => picked.abandon(notebook, there, &reason)?,
            None => picked.abandoned.push(abandon_branch(notebook, branch, &reason)?),
        }
    }
    if !picked.abandoned.is_empty() {
        let warnings = in_worktree_of(notebook, &winner.name, |transaction| {
            take_over(transaction, &picked.abandoned, &reason)
        })?;
        picked.warnings.extend(warnings);
    }
    Ok(picked)
}

impl Picked {
    /// Abandons the rival that is checked out `there`, and removes that worktree if nothing is lost by it.
    fn abandon(&mut self, here: &Notebook, there: Notebook, reason: &str) -> Result<()> {
        let is_here = there.root == here.root;
        let is_clean = there.repo.status()?.is_empty();
        let files = if is_clean || is_here { WorkTreeFate::Clear } else { WorkTreeFate::Leave };
        let why_kept = if !worktree::is_ours(&there.repo) {
            Some("`git scratch` did not make it")
        } else if is_here {
            Some("you are in it")
        } else if !is_clean {
            Some("it has uncommitted changes")
        } else {
            there.repo.has_ignored_files()?.then_some("it has ignored files")
        };
        self.abandoned.push(abandon_in(&there, reason, files)?);
        match why_kept {
            Some(_) if is_here => {}
            Some(why) => self.warnings.push(format!("{} stays, since {why}", there.root.display())),
            None => match here.repo.remove_worktree(&there.root) {
                Ok(()) => self.removed_worktrees.push(there.root),
                Err(error) => {
                    self.warnings.push(format!("{} stays: {error:#}", there.root.display()))
                }
            },
        }
        Ok(())
    }
}

/// Runs `work` where `branch` is checked out. If it is nowhere, this worktree switches to it.
fn in_worktree_of<T>(
    here: &Notebook,
    branch: &str,
    work: impl FnOnce(&mut Transaction<'_>) -> Result<T>,
) -> Result<T> {
    match worktree::holding(&here.repo, branch)? {
        Some(there) => Transaction::run(&there, work),
        None => Transaction::run(here, |transaction| {
            transaction.switch(&Checkout::Branch(branch.to_owned()))?;
            work(transaction)
        }),
    }
}

/// Commits what the `rivals` leave, and returns the warnings.
fn take_over(
    transaction: &mut Transaction<'_>,
    rivals: &[Saved],
    reason: &str,
) -> Result<Vec<String>> {
    let notebook = transaction.notebook;
    let winner = State::here(notebook)?;
    let (notes, config) = (&winner.notes, &winner.notes.config);
    let (mut inherited, mut endings) = (Inherited::default(), Vec::new());
    for saved in rivals {
        let rival = State::of_saved(notes, &saved.former_branch, saved.commit)?;
        if let Some(fork) = rival.fork() {
            let last = notes.at(saved.commit)?;
            Bequest::of(&rival, fork, last, Heir::Winner)?.hand_over(
                transaction,
                transaction.notebook,
                &mut inherited,
            )?;
        }
        let told = State::read(notes.of_branch(&saved.former_branch, saved.commit)?)?;
        endings.push(NewEntry::Draft(epitaph(&told, &saved.attempt, reason), None));
    }
    // A finished attempt leaves the log as its base has it.
    let archived = winner.name.as_ref().map(|name| config.attempt_log(name)).unwrap_or_default();
    let mut entries = inherited.entries.clone();
    if let Some(log) = notes.current(&archived)?.filter(|_| winner.is_finished) {
        transaction
            .put(&archived, Some(&notebook.log_with_all(config, log.to_vec(), &endings)?))?;
    } else {
        entries.extend(endings);
    }
    if !entries.is_empty() {
        transaction.add_entries(config, &entries)?;
    }
    transaction.commit(&inherited.message("chore: keep what the other attempts taught"))?;
    Ok(std::mem::take(&mut transaction.warnings))
}
