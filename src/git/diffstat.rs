//! What differs between two versions, as git counts and shows it.

use anyhow::Result;
use bstr::ByteSlice;
use serde::Serialize;

use super::{Id, Repo, Select};

/// More paths than this are not named on git's command line.
const NAMED_PATHS: usize = 50;

#[derive(Clone, Debug, Serialize)]
pub struct FileStat {
    pub path: String,
    /// `None` for a binary file.
    pub added: Option<u64>,
    pub removed: Option<u64>,
}

/// The diffstat of two commits.
pub struct CountedChanges {
    pub old: Id,
    pub new: Id,
    pub files: Vec<FileStat>,
}

impl Repo {
    /// The patch from `base` to the tracked files of the work tree.
    pub fn patch_since(&self, base: Id) -> Result<String> {
        let git = self.git().args(["diff", "--no-ext-diff", "--no-textconv", "--no-color"]);
        git.args([&base.to_string(), "--"]).text()
    }

    pub fn diffstat(&self, old: Id, new: Id) -> Result<Vec<FileStat>> {
        self.diffstat_of(&[], old, new)
    }

    /// Like [`Self::diffstat`], but the files that are as in an `earlier` count are not read again.
    pub fn count_changes(
        &self,
        old: Id,
        new: Id,
        earlier: Option<CountedChanges>,
    ) -> Result<CountedChanges> {
        let all = || Ok(CountedChanges { old, new, files: self.diffstat(old, new)? });
        let Some(earlier) = earlier.filter(|earlier| earlier.old == old) else { return all() };
        let changed =
            self.changes(Some(self.tree_of(earlier.new)?), self.tree_of(new)?, Select::ALL)?;
        // A name that is no UTF-8 has lost its spelling.
        if changed.len() > NAMED_PATHS || changed.keys().any(|path| path.contains('\u{fffd}')) {
            return all();
        }
        let mut files = earlier.files;
        if !changed.is_empty() {
            let paths: Vec<_> =
                changed.keys().map(|path| format!(":(top,literal){path}")).collect();
            let counted = self.diffstat_of(&paths, old, new)?;
            files.retain(|file| !changed.contains_key(&file.path));
            // A path also names what lies below a folder of that name.
            files.extend(counted.into_iter().filter(|file| changed.contains_key(&file.path)));
            files.sort_by(|one, other| one.path.cmp(&other.path));
        }
        Ok(CountedChanges { old, new, files })
    }

    fn diffstat_of(&self, pathspecs: &[String], old: Id, new: Id) -> Result<Vec<FileStat>> {
        let git = self.git().unreplaced().args(["diff-tree", "-r", "--numstat", "-z"]);
        // Git would load the whole index, and has no use for it here.
        let git = git.env("GIT_INDEX_FILE", self.git_dir().join("no-index"));
        let output =
            git.args([&old.to_string(), &new.to_string(), "--"]).args(pathspecs).bytes()?;
        let parse = |record: &str| {
            let mut fields = record.splitn(3, '\t');
            let (added, removed) = (fields.next()?.parse().ok(), fields.next()?.parse().ok());
            Some(FileStat { path: fields.next()?.to_owned(), added, removed })
        };
        Ok(output.to_str_lossy().split('\0').filter_map(parse).collect())
    }
}
