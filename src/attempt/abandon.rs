//! Putting an attempt away whole.
//!
//! The saved commit holds the work tree. Its first parent is the branch's tip and its second, if
//! anything was staged, holds the index. Its message is the entry that tells why the attempt ended.

use anyhow::Result;
use serde::Serialize;

use super::ended::Unclaimed;
use super::entries::NewEntry;
use super::name::{clashes, find_named, first_free};
use super::{ABANDONED, Base, State, worktree};
use crate::error::fail;
use crate::git::{Checkout, Id, Repo, Select};
use crate::guard::notes_at;
use crate::guard::secrets::{self, mask_text};
use crate::memory::entry::{Draft, EntryStyle, Event, Field};
use crate::notebook::{Notebook, Transaction, VerbatimFolder, now};

#[derive(Serialize)]
pub struct Saved {
    pub attempt: String,
    #[serde(rename = "ref")]
    pub reference: String,
    pub commit: Id,
    /// The files that differed from the branch's tip, the untracked ones among them.
    pub uncommitted: Vec<String>,
    pub untracked: Vec<String>,
    /// Repositories inside the work tree, which are neither saved nor removed.
    pub nested: Vec<String>,
    pub base: String,
    /// The branch that is now checked out, if the base's is not in use elsewhere.
    pub branch: Option<String>,
    /// The branch that was deleted.
    #[serde(skip)]
    pub former_branch: String,
}

/// What becomes of the work tree once all of it is saved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WorkTreeFate<'a> {
    /// It returns to the base.
    Clear,
    /// It goes to this branch.
    ClearFor(&'a str),
    /// It keeps its files, on a detached `HEAD`.
    Leave,
    /// No work tree has the branch.
    None,
}

/// Saves all that an attempt has, and deletes its branch. Its worktree returns to the base.
/// Without a name, it is the attempt that is checked out here.
pub fn abandon(notebook: &Notebook, name: Option<&str>, reason: &str) -> Result<Saved> {
    let repo = &notebook.repo;
    let saved = match name {
        None => abandon_in(notebook, reason, WorkTreeFate::Clear)?,
        Some(name) => {
            let branches = repo.refs("refs/heads/")?;
            let (branch, _) = find_named(name, &branches, |(name, _)| name, "branch")?;
            match worktree::holding(repo, branch)? {
                Some(there) => {
                    worktree::require_no_loop(notebook, &there)?;
                    abandon_in(&there, reason, WorkTreeFate::Clear)?
                }
                None => abandon_branch(notebook, branch, reason)?,
            }
        }
    };
    Unclaimed::add(repo, saved.commit)?;
    Ok(Saved { branch: repo.branch()?, ..saved })
}

pub(super) fn abandon_in(
    notebook: &Notebook,
    reason: &str,
    files: WorkTreeFate<'_>,
) -> Result<Saved> {
    let saved = Transaction::run(notebook, |transaction| {
        put_away(transaction, &State::here(notebook)?, reason, files)
    })?;
    saved.shelve_settings(&notebook.repo)?;
    Ok(saved)
}

/// For a branch that is not checked out.
pub(super) fn abandon_branch(notebook: &Notebook, branch: &str, reason: &str) -> Result<Saved> {
    let repo = &notebook.repo;
    let state = State::read(notes_at(repo, repo.local_branch(branch)?, Some(branch.to_owned()))?)?;
    let saved = Transaction::run(notebook, |transaction| {
        put_away(transaction, &state, reason, WorkTreeFate::None)
    })?;
    saved.shelve_settings(repo)?;
    Ok(saved)
}

/// The section of git's config where an abandoned attempt's upstream and description wait.
pub(super) fn shelved_settings(name: &str) -> String {
    format!("scratch-abandoned.{name}")
}

impl Saved {
    /// A new branch of the same name must not inherit them, and `reopen` needs them.
    pub(super) fn shelve_settings(&self, repo: &Repo) -> Result<()> {
        repo.move_settings(
            &format!("branch.{}", self.former_branch),
            &shelved_settings(&self.attempt),
        )
    }
}

/// The entry that tells a later attempt why this one ended, and all that failed in it.
pub(super) fn epitaph(state: &State<'_>, name: &str, reason: &str) -> Draft {
    let failures = state.failures().into_iter().map(|failure| mask_text(&failure.to_string()));
    ending(state, name, reason).with_all(Field::Failed, failures)
}

fn ending(state: &State<'_>, name: &str, reason: &str) -> Draft {
    let progress = state.plan.as_ref().map(|active| active.progress_of_attempt());
    let progress = progress.map(|(done, total)| format!(" with {done} of {total} steps done"));
    Draft::new(format!("abandoned{}", progress.unwrap_or_default()))
        .event(Event::Abandon)
        .with(Field::Reason, reason)
        .with(Field::Attempt, name)
}

pub(super) fn put_away(
    transaction: &mut Transaction<'_>,
    state: &State<'_>,
    reason: &str,
    files: WorkTreeFate<'_>,
) -> Result<Saved> {
    secrets::require_text("the reason", reason, "say with -m why the attempt failed")?;
    let repo = &transaction.notebook.repo;
    let (own_name, base) = state.require_attempt()?;
    let Some((branch, tip)) = state.notes.branch.as_ref().zip(state.notes.commit) else {
        fail!("this branch has no commit yet");
    };
    let taken: Vec<_> = repo.refs(ABANDONED)?.into_iter().map(|(name, _)| name).collect();
    let name = first_free(branch, |name| Ok(clashes(name, &taken)))?;
    let plan = state.plan_path();
    let story =
        epitaph(state, &name, reason).render(now()?, plan.as_deref(), EntryStyle::default());

    let mut work = Uncommitted::none(tip, repo.tree_of(tip)?);
    if files != WorkTreeFate::None {
        work = Uncommitted::save(
            transaction,
            state,
            NewEntry::Draft(ending(state, own_name, reason), plan),
        )?;
    }
    let commit =
        repo.commit_tree(work.tree, &work.parents, &format!("Abandon {name}\n\n{story}"))?;
    let reference = format!("{ABANDONED}{name}");
    transaction.create_ref(&reference, commit)?;
    let mut changed: Vec<_> =
        repo.changes(state.notes.tree, work.tree, Select::ALL)?.into_keys().collect();
    let home = match files {
        WorkTreeFate::Clear => Some(home_of(repo, base)?),
        WorkTreeFate::ClearFor(branch) => Some(Checkout::Branch(branch.to_owned())),
        WorkTreeFate::Leave => Some(Checkout::Commit(tip)),
        WorkTreeFate::None => None,
    };
    if matches!(files, WorkTreeFate::Clear | WorkTreeFate::ClearFor(_)) {
        work.clear(transaction, (commit, tip), &changed)?;
    }
    if let Some(home) = home {
        transaction.switch(&home)?;
    }
    transaction.delete_ref(&format!("refs/heads/{branch}"), tip)?;
    changed.retain(|path| !work.was_log_committed || *path != *state.notes.config.log.path);
    Ok(Saved {
        attempt: name,
        reference,
        commit,
        uncommitted: changed,
        untracked: untracked_in(repo, commit)?,
        nested: work.nested,
        base: base.name.clone(),
        branch: repo.branch()?,
        former_branch: branch.clone(),
    })
}

/// A work tree and its index, as objects.
struct Uncommitted {
    tree: Id,
    /// Of the saved commit.
    parents: Vec<Id>,
    unstaged: Vec<Vec<u8>>,
    nested: Vec<String>,
    was_log_committed: bool,
}

impl Uncommitted {
    fn none(tip: Id, tree: Id) -> Self {
        let (unstaged, nested) = Default::default();
        Self { tree, parents: vec![tip], unstaged, nested, was_log_committed: true }
    }

    /// Takes the work tree from the `saved` commit, in which these files are `changed`, back to `tip`.
    fn clear(
        &self,
        transaction: &mut Transaction<'_>,
        (saved, tip): (Id, Id),
        changed: &[String],
    ) -> Result<()> {
        let notebook = transaction.notebook;
        let alive: Vec<_> = notebook.repo.refs(ABANDONED)?.into_iter().map(|(_, id)| id).collect();
        let paths =
            changed.iter().map(String::as_bytes).chain(self.unstaged.iter().map(Vec::as_slice));
        let verbatim = VerbatimFolder::keep(notebook, saved, paths, &alive)?;
        // With everything tracked, git clears it away, and stops at any file that has changed since.
        transaction.keep_index()?;
        notebook.repo.stage(None, &self.unstaged)?;
        transaction.clear_files(saved, tip, verbatim)
    }

    /// With `last` added to the log.
    fn save(transaction: &mut Transaction<'_>, state: &State<'_>, last: NewEntry) -> Result<Self> {
        let (notebook, config) = (transaction.notebook, &state.notes.config);
        let (repo, log) = (&notebook.repo, &*config.log.path);
        let Ok(staged) = repo.write_tree(None) else {
            fail!("the index has conflicts"; "settle them, or drop them with `git reset`");
        };
        let was_log_committed = repo.status_of(&[log])?.is_empty();
        // A log that is deleted or unreadable is saved as it is: the commit's message tells the story.
        if notebook.read(log).is_ok_and(|log| log.is_some()) {
            transaction.add_entries(config, &[last])?;
        }
        let (unstaged, nested) = repo.unstaged()?;
        let mut parents = Vec::from_iter(state.notes.commit);
        if Some(staged) != state.notes.tree {
            let message = format!("The index of {}\n", state.name.as_deref().unwrap_or_default());
            parents.push(repo.commit_tree(staged, &parents, &message)?);
        }
        Ok(Self { tree: repo.tree_with(&unstaged)?, parents, unstaged, nested, was_log_committed })
    }
}

/// The base's branch or, where this worktree cannot have that, its commit.
fn home_of(repo: &Repo, base: &Base) -> Result<Checkout> {
    let (name, tip) = (&base.name, base.require_tip(repo)?);
    let mut on_remotes = 0;
    for remote in repo.remotes() {
        on_remotes +=
            usize::from(repo.find_ref(&format!("refs/remotes/{remote}/{name}"))?.is_some());
    }
    let is_branch = repo.local_branch(name)?.is_some() || on_remotes == 1;
    Ok(if is_branch && repo.worktree_of(name)?.is_none() {
        Checkout::Branch(name.clone())
    } else {
        Checkout::Commit(tip)
    })
}

/// The files of a saved commit that git had not been told of.
pub(super) fn untracked_in(repo: &Repo, saved: Id) -> Result<Vec<String>> {
    let parents = repo.commit(saved)?.parents;
    parents.last().map_or(Ok(Vec::new()), |index| repo.added_files(*index, saved))
}
