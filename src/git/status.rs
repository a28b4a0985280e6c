//! The state of a work tree. On a large one, git's own status is as fast as gix's, and knows sparse
//! indexes, file-system monitors and filters.

use std::fmt;

use anyhow::Result;
use bstr::ByteSlice;
use serde::Serialize;

use super::{Id, Repo};

#[derive(Clone, Debug, Serialize)]
pub struct StatusLine {
    /// The two letters of `git status --short`.
    pub status: String,
    pub path: String,
}

impl StatusLine {
    pub fn is_untracked(&self) -> bool {
        self.status == "??"
    }
}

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
    pub fn status(&self) -> Result<Vec<StatusLine>> {
        #[cfg(unix)]
        if let Some(lines) = self.takes_shortcuts.then(|| self.glance()).flatten() {
            return Ok(lines);
        }
        self.status_of(&[])
    }

    /// The status of `paths` alone; without any, of the whole work tree.
    pub fn status_of(&self, paths: &[&str]) -> Result<Vec<StatusLine>> {
        let git = self.git().args(["--no-optional-locks", "status", "--porcelain", "-z"]);
        let output = git.args(["--no-renames", "--untracked-files=all"]).paths(paths).bytes()?;
        let records = output.split_str("\0").filter_map(|record| record.split_at_checked(3));
        let text = |bytes: &[u8]| bytes.to_str_lossy().into_owned();
        Ok(records
            .map(|(code, path)| StatusLine { status: text(&code[..2]), path: text(path) })
            .collect())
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
        let read = |name: &str| std::fs::read(self.git_dir().join(name)).ok();
        if let Some(heads) = read("MERGE_HEAD") {
            // Merging an annotated tag records the tag.
            return heads.to_str_lossy().lines().map(|hex| self.require(hex)).collect();
        }
        // A squash leaves only its message, which lists the commits newest first.
        let message = read("SQUASH_MSG").unwrap_or_default();
        // A rebase keeps other messages in that file.
        let message =
            message.strip_prefix(b"Squashed commit of the following:").unwrap_or_default();
        let listed = message.lines().filter_map(|line| line.strip_prefix(b"commit "));
        let listed = listed.filter_map(|hex| Id::parse(hex.to_str().ok()?).ok());
        let commits: Vec<_> = listed.map(|id| self.commit(id)).collect::<Result<_>>()?;
        let parents: std::collections::HashSet<_> =
            commits.iter().flat_map(|c| &c.parents).collect();
        Ok(commits.iter().map(|commit| commit.id).filter(|id| !parents.contains(id)).collect())
    }
}
