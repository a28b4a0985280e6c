//! Finding files in trees, without reading the folders that do not matter.

use std::collections::BTreeMap;

use anyhow::Result;
use bstr::ByteSlice;
use gix::objs::TreeRefIter;
use gix::objs::tree::{EntryKind, EntryRef};

use super::{Blob, Commit, Id, Repo};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    /// A symbolic link or a submodule: a name that holds no text of its own.
    Link,
    Folder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TreeEntry {
    pub id: Id,
    pub kind: FileKind,
    pub is_executable: bool,
}

/// Files and links by their path from the top of the repository.
pub type Listing = BTreeMap<String, TreeEntry>;

type Changes = BTreeMap<String, [Option<TreeEntry>; 2]>;

/// The part of a tree that a walk is after.
#[derive(Clone, Copy)]
pub struct Select<'a> {
    pub folder: &'a dyn Fn(&str) -> bool,
    pub file: &'a dyn Fn(&str) -> bool,
}

impl Select<'_> {
    pub const ALL: Select<'static> = Select { folder: &|_| true, file: &|_| true };
}

impl From<EntryRef<'_>> for TreeEntry {
    fn from(entry: EntryRef<'_>) -> Self {
        let kind = match entry.mode.kind() {
            EntryKind::Tree => FileKind::Folder,
            EntryKind::Blob | EntryKind::BlobExecutable => FileKind::File,
            EntryKind::Link | EntryKind::Commit => FileKind::Link,
        };
        Self { id: Id(entry.oid.to_owned()), kind, is_executable: entry.mode.is_executable() }
    }
}

/// A name that is no UTF-8 is known by its lossy spelling.
fn is_named(entry: &EntryRef<'_>, name: &str) -> bool {
    entry.filename == name || (!entry.filename.is_ascii() && entry.filename.to_str_lossy() == name)
}

impl Repo {
    pub fn entry(&self, tree: Id, path: &str) -> Result<Option<TreeEntry>> {
        let mut found = TreeEntry { id: tree, kind: FileKind::Folder, is_executable: false };
        for name in path.split('/') {
            if found.kind != FileKind::Folder {
                return Ok(None);
            }
            let bytes = self.object(found.id, "tree")?;
            let mut entries = TreeRefIter::from_bytes(&bytes, self.gix.object_hash());
            match entries.find(|entry| entry.as_ref().map_or(true, |e| is_named(e, name))) {
                Some(entry) => found = entry?.into(),
                None => return Ok(None),
            }
        }
        Ok(Some(found))
    }

    /// The bytes of `path`, if it is a regular file in `tree`.
    pub fn file(&self, tree: Id, path: &str) -> Result<Option<Blob>> {
        let entry = self.entry(tree, path)?.filter(|entry| entry.kind == FileKind::File);
        entry.map(|entry| self.blob(entry.id, path)).transpose()
    }

    pub fn list(&self, tree: Id, select: Select<'_>) -> Result<Listing> {
        self.list_below("", tree, select)
    }

    /// Lists `tree`, which stands at `prefix`: nothing, or a folder and its slash.
    pub(super) fn list_below(&self, prefix: &str, tree: Id, select: Select<'_>) -> Result<Listing> {
        let changes = self.changes_below(prefix, [None, Some(tree)], select)?;
        Ok(changes.into_iter().filter_map(|(path, [_, entry])| Some((path, entry?))).collect())
    }

    /// Like [`Self::changes`], for `commit` against its first parent.
    pub fn changes_of(
        &self,
        commit: &Commit,
        select: Select<'_>,
    ) -> Result<BTreeMap<String, Option<TreeEntry>>> {
        let before = commit.parents.first().map(|parent| self.tree_of(*parent)).transpose()?;
        self.changes(before, commit.tree, select)
    }

    /// Each selected path that differs between two trees, with what stands there in `new`.
    pub fn changes(
        &self,
        old: Option<Id>,
        new: Id,
        select: Select<'_>,
    ) -> Result<BTreeMap<String, Option<TreeEntry>>> {
        let changes = self.changes_below("", [old, Some(new)], select)?;
        Ok(changes.into_iter().map(|(path, [_, new])| (path, new)).collect())
    }

    fn changes_below(
        &self,
        prefix: &str,
        [old, new]: [Option<Id>; 2],
        select: Select<'_>,
    ) -> Result<Changes> {
        let mut changes = Changes::new();
        let mut folders = vec![(prefix.to_owned(), old, new)];
        while let Some((prefix, old, new)) = folders.pop() {
            if old == new {
                continue;
            }
            let mut pairs: BTreeMap<(String, bool), [Option<TreeEntry>; 2]> = BTreeMap::new();
            let mut path = prefix.clone();
            let read = |tree: Option<Id>| tree.map(|tree| self.object(tree, "tree")).transpose();
            let (old, new) = (read(old)?.unwrap_or_default(), read(new)?.unwrap_or_default());
            for (side, entry) in self.unshared_entries(&old, &new)? {
                path.replace_range(prefix.len().., &entry.filename.to_str_lossy());
                let is_folder = entry.mode.is_tree();
                if if is_folder { (select.folder)(&path) } else { (select.file)(&path) } {
                    pairs.entry((path.clone(), is_folder)).or_default()[side] = Some(entry.into());
                }
            }
            for ((path, is_folder), [old, new]) in pairs {
                if is_folder {
                    folders.push((path + "/", old.map(|e| e.id), new.map(|e| e.id)));
                } else if old != new {
                    changes.insert(path, [old, new]);
                }
            }
        }
        Ok(changes)
    }

    /// The entries that only one of two trees has, each with 0 for `old` or 1 for `new`.
    fn unshared_entries<'t>(
        &self,
        old: &'t [u8],
        new: &'t [u8],
    ) -> Result<Vec<(usize, EntryRef<'t>)>> {
        let mut trees =
            [old, new].map(|tree| TreeRefIter::from_bytes(tree, self.gix.object_hash()));
        let mut heads = [trees[0].next().transpose()?, trees[1].next().transpose()?];
        let mut unshared = Vec::new();
        loop {
            let side = match heads {
                [None, None] => return Ok(unshared),
                [old, new] if old == new => {
                    heads = [trees[0].next().transpose()?, trees[1].next().transpose()?];
                    continue;
                }
                [Some(old), Some(new)] => usize::from(new < old),
                [old, _] => usize::from(old.is_none()),
            };
            unshared.extend(heads[side].map(|entry| (side, entry)));
            heads[side] = trees[side].next().transpose()?;
        }
    }
}
