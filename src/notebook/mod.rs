//! A work tree's memory files: locked writes, the journal, repair and search.

pub mod approve;
mod baseline;
pub mod command;
mod consolidate;
mod copies;
pub mod dated;
pub mod driver;
pub mod init;
pub mod journal;
mod judge;
pub mod lessons;
pub mod log;
pub mod recall;
pub mod renamed;
pub mod repair;
mod review;
pub mod tasks;
mod transaction;
mod writer;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use jiff::Timestamp;

use crate::config::{Config, Holds};
use crate::git::Repo;
use crate::guard::Gate;
use crate::snapshot::{PolicyInForce, Snapshot};

pub use baseline::Baseline;
pub use lessons::today;
pub use review::recent_findings;
pub use transaction::{Transaction, VerbatimFolder};
pub use writer::Writer;

pub struct Notebook {
    pub repo: Repo,
    /// Where the notes are: as the policy in force says, if there is one.
    pub config: Rc<Config>,
    /// The policy in force at `HEAD` when the notebook was opened.
    pub policy: Option<Rc<PolicyInForce>>,
    /// The top of the work tree.
    pub root: PathBuf,
}

impl Notebook {
    /// The notebook of the repository we were started in.
    pub fn discover() -> Result<Self> {
        Self::open(Repo::discover()?)
    }

    pub fn open(repo: Repo) -> Result<Self> {
        let (notebook, problem) = Self::open_with_problem(repo)?;
        problem.map_or(Ok(notebook), Err)
    }

    /// Goes on with the defaults where the config cannot be used.
    pub fn open_leniently(repo: Repo) -> Result<Self> {
        Ok(Self::open_with_problem(repo)?.0)
    }

    /// The notebook of the work tree at `root`, with its notes where `config` has them.
    pub fn open_as(root: &Path, config: &Rc<Config>) -> Result<Self> {
        Ok(Self { config: config.clone(), ..Self::open_leniently(Repo::discover_from(root)?)? })
    }

    /// Like [`Self::discover`], to tell of work that was done. Closing a unit's last item makes another
    /// unit the active one, but until that is committed, the entry or the lesson is about the first.
    pub fn discover_for_telling() -> Result<Self> {
        let notebook = Self::discover()?;
        if !notebook.config.has_per_work(Holds::Log)
            && !notebook.config.has_per_work(Holds::Lessons)
        {
            return Ok(notebook);
        }
        let notes = notebook.notes()?;
        let Some(finished) = notes.work_just_finished()? else { return Ok(notebook) };
        let there = notes.for_work(Some(&finished))?;
        let config = there.has_edited_items()?.then_some(there.config);
        Ok(Self { config: config.unwrap_or(notebook.config), ..notebook })
    }

    /// Like [`Self::open_leniently`], with why the config cannot be used.
    pub fn open_with_problem(repo: Repo) -> Result<(Self, Option<anyhow::Error>)> {
        let root = repo.work_dir()?.to_owned();
        let head = Gate::new(&repo).snapshot(repo.head()?)?;
        let (notes, problem) = head.on_branch(repo.branch()?).with_work_tree().for_reading()?;
        let Snapshot { config, policy, .. } = notes;
        Ok((Self { repo, config, policy, root }, problem))
    }

    /// The work tree's notes, on top of `HEAD` as it is now.
    pub fn notes(&self) -> Result<Snapshot<'_>> {
        let head = Snapshot::of_commit(&self.repo, self.repo.head()?, self.policy.clone())?;
        Ok(head.with_config(self.config.clone()).on_branch(self.repo.branch()?).with_work_tree())
    }
}

/// The present, to the second. `GIT_SCRATCH_NOW` sets the clock for tests and examples.
pub fn now() -> Result<Timestamp> {
    match std::env::var("GIT_SCRATCH_NOW") {
        Ok(time) => {
            time.parse().context("GIT_SCRATCH_NOW must be a time such as 2026-05-15T14:02:31Z")
        }
        Err(_) => Ok(Timestamp::from_second(Timestamp::now().as_second())?),
    }
}
