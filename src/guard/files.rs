//! One version of a repository's files, read on demand.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::git::{Blob, Id, Kind, Listing, Repo, Select};

pub trait Files {
    /// `None` unless `path` is a regular file: a link or a folder in its place holds none of its text.
    fn get(&self, path: &str) -> Result<Option<Blob>>;

    /// Like [`Self::get`], but past the size limit too, so that such a file can be made smaller.
    fn get_former(&self, path: &str) -> Result<Option<Blob>> {
        self.get(path)
    }

    fn list(&self, select: Select<'_>) -> Result<Vec<String>>;
}

/// The files of a commit, or none at all.
#[derive(Clone, Copy)]
pub struct Tree<'a> {
    pub repo: &'a Repo,
    pub id: Option<Id>,
}

impl<'a> Tree<'a> {
    pub fn of(repo: &'a Repo, commit: Option<Id>) -> Result<Self> {
        Ok(Self { repo, id: commit.map(|commit| repo.tree_of(commit)).transpose()? })
    }

    pub(super) fn listing(&self, select: Select<'_>) -> Result<Listing> {
        self.id.map_or(Ok(Listing::new()), |id| self.repo.list(id, select))
    }
}

impl Files for Tree<'_> {
    fn get(&self, path: &str) -> Result<Option<Blob>> {
        self.id.map_or(Ok(None), |id| self.repo.file(id, path))
    }

    fn get_former(&self, path: &str) -> Result<Option<Blob>> {
        let entry = self.id.map_or(Ok(None), |id| self.repo.entry(id, path))?;
        let file = entry.filter(|entry| entry.kind == Kind::File);
        file.map(|file| self.repo.unlimited_blob(file.id, path)).transpose()
    }

    fn list(&self, select: Select<'_>) -> Result<Vec<String>> {
        Ok(self.listing(select)?.into_keys().collect())
    }
}

/// The guarded files of the index.
pub(super) struct Staged<'a> {
    pub repo: &'a Repo,
    pub listing: Listing,
}

impl Files for Staged<'_> {
    fn get(&self, path: &str) -> Result<Option<Blob>> {
        let file = self.listing.get(path).filter(|entry| entry.kind == Kind::File);
        file.map(|file| self.repo.blob(file.id, path)).transpose()
    }

    fn list(&self, select: Select<'_>) -> Result<Vec<String>> {
        Ok(self.listing.keys().filter(|path| (select.file)(path)).cloned().collect())
    }
}

/// Other files, with some of them replaced or removed.
pub struct Overlay<'a> {
    pub below: &'a dyn Files,
    pub edits: BTreeMap<String, Option<Blob>>,
}

impl Files for Overlay<'_> {
    fn get(&self, path: &str) -> Result<Option<Blob>> {
        self.edits.get(path).map_or_else(|| self.below.get(path), |edit| Ok(edit.clone()))
    }

    fn get_former(&self, path: &str) -> Result<Option<Blob>> {
        self.edits.get(path).map_or_else(|| self.below.get_former(path), |edit| Ok(edit.clone()))
    }

    fn list(&self, select: Select<'_>) -> Result<Vec<String>> {
        let mut paths = self.below.list(select)?;
        paths.retain(|path| !self.edits.contains_key(path));
        let written =
            self.edits.iter().filter(|(path, edit)| edit.is_some() && (select.file)(path));
        paths.extend(written.map(|(path, _)| path.clone()));
        Ok(paths)
    }
}
