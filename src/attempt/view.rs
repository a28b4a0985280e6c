//! Where memory files are read from: a commit, and perhaps the work tree on top of it.

use anyhow::Result;

use crate::config::{CONFIG_PATH, Config, is_under};
use crate::git::{Blob, Id, Kind, Repo, Select};
use crate::memory::text::reject_utf16;
use crate::notebook::{Notebook, store};

/// How far back to look for a config that parses.
const CONFIG_SEARCH: usize = 100;

#[derive(Clone)]
pub struct View<'a> {
    pub repo: &'a Repo,
    pub config: &'a Config,
    /// `None` when only objects are read.
    pub notebook: Option<&'a Notebook>,
    /// `None` before the first commit.
    pub commit: Option<Id>,
    pub tree: Option<Id>,
    pub branch: Option<String>,
}

impl<'a> View<'a> {
    /// `HEAD` and the work tree.
    pub fn here(notebook: &'a Notebook) -> Result<Self> {
        let Notebook { repo, config, .. } = notebook;
        let view = Self::of(repo, config, repo.head()?, repo.branch()?)?;
        Ok(Self { notebook: Some(notebook), ..view })
    }

    /// One commit, as if `branch` stood there.
    pub fn of(
        repo: &'a Repo,
        config: &'a Config,
        commit: Option<Id>,
        branch: Option<String>,
    ) -> Result<Self> {
        let tree = commit.map(|commit| repo.tree_of(commit)).transpose()?;
        Ok(Self { repo, config, notebook: None, commit, tree, branch })
    }

    /// Another commit of the same repository.
    pub fn at(&self, commit: Id) -> Result<Self> {
        Self::of(self.repo, self.config, Some(commit), None)
    }

    pub fn committed(&self, path: &str) -> Result<Option<Blob>> {
        let Some(tree) = self.tree else { return Ok(None) };
        let blob = self.repo.file(tree, path)?;
        reject_utf16(path, blob.as_deref().unwrap_or_default())?;
        Ok(blob)
    }

    /// The work tree's file, if there is a work tree and it has one.
    pub fn on_disk(&self, path: &str) -> Result<Option<Blob>> {
        let bytes = self.notebook.map(|notebook| notebook.read(path)).transpose()?;
        Ok(bytes.flatten().map(Blob::from))
    }

    /// The work tree's file, or else the commit's.
    pub fn current(&self, path: &str) -> Result<Option<Blob>> {
        self.on_disk(path)?.map_or_else(|| self.committed(path), |blob| Ok(Some(blob)))
    }

    /// Whether the commit has a file or a folder at `path`.
    pub fn has(&self, path: &str) -> Result<bool> {
        Ok(self.tree.map(|tree| self.repo.entry(tree, path)).transpose()?.flatten().is_some())
    }

    /// The commit's files that `select` picks, sorted.
    pub fn list(&self, select: Select<'_>) -> Result<Vec<String>> {
        let listing = self.tree.map(|tree| self.repo.list(tree, select)).transpose()?;
        let files = listing.into_iter().flatten().filter(|(_, entry)| entry.kind == Kind::File);
        Ok(files.map(|(path, _)| path).collect())
    }

    /// The versions of the plan in the commit, oldest first.
    pub fn committed_plans(&self) -> Result<Vec<String>> {
        self.plans(|select| self.list(select))
    }

    /// The versions of the plan in the work tree, oldest first.
    pub fn plans_on_disk(&self) -> Result<Vec<String>> {
        self.notebook.map_or(Ok(Vec::new()), |notebook| self.plans(|select| notebook.list(select)))
    }

    fn plans(&self, list: impl Fn(Select<'_>) -> Result<Vec<String>>) -> Result<Vec<String>> {
        let mut paths = list(Select {
            folder: &|folder| is_under(&self.config.plan.path, folder),
            file: &|path| self.config.plan_version(path).is_some(),
        })?;
        paths.sort_by_key(|path| self.config.plan_version(path));
        Ok(paths)
    }
}

/// The config that holds at a commit, whatever the work tree has done to it.
pub struct Settled {
    pub config: Config,
    /// Why the config that should hold could not be used.
    pub problem: Option<String>,
}

impl Settled {
    /// The work tree counts only if `on_disk` is set, and only where the commit has no config.
    pub fn read(repo: &Repo, commit: Option<Id>, on_disk: bool) -> Result<Self> {
        let parse = |commit: Id| {
            let bytes = repo.file(repo.tree_of(commit)?, CONFIG_PATH)?;
            bytes.map(|bytes| Config::parse(&bytes)).transpose()
        };
        let root = repo.work_dir().ok().filter(|_| on_disk);
        let found = commit.map_or(Ok(None), parse).transpose().or_else(|| {
            let bytes = store::read_in(root?, CONFIG_PATH).transpose()?;
            Some(bytes.and_then(|bytes| Config::parse(&bytes)))
        });
        let problem = match found.transpose() {
            Ok(Some(config)) => return Ok(Self { config, problem: None }),
            Ok(None) => None,
            Err(error) => Some(format!("{error:#}")),
        };
        if let Some(tip) = commit.filter(|_| problem.is_some()) {
            let line = repo.first_parent_line(tip, None, CONFIG_SEARCH)?;
            if let Some(config) = line.iter().find_map(|commit| parse(commit.id).ok().flatten()) {
                return Ok(Self { config, problem });
            }
        }
        let top = Select { folder: &|_| false, file: &|_| true };
        let listing = commit.map(|commit| repo.list(repo.tree_of(commit)?, top)).transpose()?;
        let mut names: Vec<_> = listing.unwrap_or_default().into_keys().collect();
        names.extend(root.map(crate::notebook::names_in).transpose()?.into_iter().flatten());
        Ok(Self { config: Config::defaults_among(&names), problem })
    }
}

/// The work tree's notebook under `HEAD`'s config, for commands that must survive tampering.
pub fn settled_notebook(repo: Repo) -> Result<(Notebook, Option<String>)> {
    let root = repo.work_dir()?.to_owned();
    let Settled { config, problem } = Settled::read(&repo, repo.head()?, true)?;
    Ok((Notebook { repo, config, root }, problem))
}
