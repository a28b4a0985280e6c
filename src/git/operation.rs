//! Merges, squashes, rebases and their like, while they are in progress.

use std::collections::HashSet;
use std::fmt;

use anyhow::Result;
use bstr::ByteSlice;

use super::{Blob, FileKind, Id, Repo, TreeEntry};

/// Something that git began and has not ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Merge,
    Rebase,
    Am,
    CherryPick,
    Revert,
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Merge => "merge",
            Self::Rebase => "rebase",
            Self::Am => "am",
            Self::CherryPick => "cherry-pick",
            Self::Revert => "revert",
        })
    }
}

impl Repo {
    /// Whether git has stopped in the middle of a merge, a rebase or the like.
    pub fn is_midway(&self) -> Result<bool> {
        Ok(self.operation()?.is_some() || !self.incoming()?.is_empty())
    }

    pub fn operation(&self) -> Result<Option<Operation>> {
        let exists = |name: &str| self.git_dir().join(name).exists();
        Ok(if exists("rebase-apply/applying") {
            Some(Operation::Am)
        } else if exists("rebase-merge") || exists("rebase-apply") {
            Some(Operation::Rebase)
        } else if exists("MERGE_HEAD") {
            Some(Operation::Merge)
        } else if self.find_ref("CHERRY_PICK_HEAD")?.is_some() {
            Some(Operation::CherryPick)
        } else {
            self.find_ref("REVERT_HEAD")?.map(|_| Operation::Revert)
        })
    }

    /// The commits that the `git merge` which started us is bringing in. It has no `MERGE_HEAD` yet.
    pub fn merging(&self) -> Result<Vec<Id>> {
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let heads = names.filter_map(|name| Id::parse(name.strip_prefix("GITHEAD_")?).ok());
        heads.filter_map(|id| self.peel(id).transpose()).collect()
    }

    /// The commits that a merge or a squash in progress brings in.
    pub fn incoming(&self) -> Result<Vec<Id>> {
        match std::fs::read(self.git_dir().join("MERGE_HEAD")) {
            // Merging an annotated tag records the tag.
            Ok(heads) => heads.to_str_lossy().lines().map(|hex| self.require(hex)).collect(),
            Err(_) => self.squashing(),
        }
    }

    /// The tips that `git merge --squash` has staged. All that it leaves is a message, which stays
    /// when the squash is taken back, so the index has to show some of their work too.
    pub fn squashing(&self) -> Result<Vec<Id>> {
        let tips = self.tips_in_squash_message()?;
        if let Some(head) = tips.first().map(|_| self.head()).transpose()?.flatten() {
            for (path, staged) in self.staged_changes(Some(head))? {
                for tip in &tips {
                    if self.shows_work_of(*tip, head, &path, staged)? {
                        return Ok(tips);
                    }
                }
            }
        }
        Ok(Vec::new())
    }

    fn tips_in_squash_message(&self) -> Result<Vec<Id>> {
        let message = std::fs::read(self.git_dir().join("SQUASH_MSG")).unwrap_or_default();
        // A rebase keeps other messages in that file.
        let list = message.strip_prefix(b"Squashed commit of the following:").unwrap_or_default();
        let (mut listed, mut parents) = (Vec::new(), HashSet::new());
        for hex in list.lines().filter_map(|line| line.strip_prefix(b"commit ")) {
            if let Some(id) = Id::from_hex(&hex.to_str_lossy())
                && self.has(id)?
            {
                listed.push(id);
                parents.extend(self.commit(id)?.parents);
            }
        }
        listed.retain(|id| !parents.contains(id));
        Ok(listed)
    }

    /// Whether `staged` is what `tip` has at `path`, or most of the lines that only `tip` has there.
    fn shows_work_of(
        &self,
        tip: Id,
        head: Id,
        path: &str,
        staged: Option<TreeEntry>,
    ) -> Result<bool> {
        let entry = |commit| self.entry(self.tree_of(commit)?, path);
        let base = self.merge_bases(head, tip)?.first().map(|base| entry(*base)).transpose()?;
        let theirs = entry(tip)?;
        if theirs == base.flatten() {
            return Ok(false);
        }
        // Nothing is staged at a path that is in conflict.
        if staged == theirs || staged.is_none() {
            return Ok(true);
        }
        let text = |entry: Option<TreeEntry>| match entry {
            Some(file) if file.kind == FileKind::File => self.stored_blob(file.id, path),
            _ => Ok(Blob::default()),
        };
        let (ours, theirs, staged) = (text(entry(head)?)?, text(theirs)?, text(staged)?);
        let [ours, staged]: [HashSet<_>; 2] = [ours.lines().collect(), staged.lines().collect()];
        let only_theirs = theirs.lines().filter(|line| !ours.contains(line));
        let (held, lacked): (Vec<_>, Vec<_>) = only_theirs.partition(|line| staged.contains(line));
        Ok(held.len() > lacked.len())
    }
}
