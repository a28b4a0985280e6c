//! A work tree's memory files: locked writes, the journal, repair and search.

pub mod approve;
pub mod command;
pub mod dated;
pub mod driver;
pub mod init;
pub mod journal;
mod judge;
mod lessons;
pub mod log;
pub mod recall;
pub mod repair;
mod review;
pub mod shelf;
pub mod store;
pub mod tasks;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;

use crate::config::{CONFIG_PATH, Config};
use crate::git::Repo;

pub use judge::{Edits, drops_a_draft};
pub use review::recent_findings;
pub use store::Writer;

pub struct Notebook {
    pub repo: Repo,
    pub config: Config,
    /// The top of the work tree.
    pub root: PathBuf,
}

impl Notebook {
    /// The notebook of the repository we were started in.
    pub fn discover() -> Result<Self> {
        Self::open(Repo::discover()?)
    }

    /// Follows the work tree's config. Without one, the defaults hold, in any letter case.
    pub fn open(repo: Repo) -> Result<Self> {
        let root = repo.work_dir()?.to_owned();
        let config = match store::read_in(&root, CONFIG_PATH)? {
            Some(bytes) => Config::parse(&bytes)?,
            None => Config::defaults_among(&names_in(&root)?),
        };
        Ok(Self { repo, config, root })
    }
}

pub fn names_in(folder: &Path) -> Result<Vec<String>> {
    let entries = std::fs::read_dir(folder)?
        .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = entries.collect::<Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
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
