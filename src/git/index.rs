//! What is staged.

use std::path::PathBuf;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use gix::index::entry::{Flags, Mode, Stage};

use super::scan::{IndexRecord, scan};
use super::{FileKind, Id, Listing, Repo, Select, TreeEntry};
use crate::config::is_under;

impl Repo {
    /// `commit -a` and `commit PATH` build the commit in a temporary index.
    pub(super) fn next_index_path(&self) -> PathBuf {
        std::env::var_os("GIT_INDEX_FILE").map_or_else(|| self.gix.index_path(), PathBuf::from)
    }

    /// The selected files as the next commit would hold them. An unmerged file counts as ours.
    pub fn staged(&self, select: Select<'_>) -> Result<Listing> {
        let path = self.next_index_path();
        let hash = self.gix.object_hash();
        let records = match self.takes_shortcuts.then(|| scan(&path, hash, select)).flatten() {
            Some(records) => {
                self.trace_shortcut("index scan");
                records
            }
            None => load(path, hash, select)?,
        };
        let mut listing = Listing::new();
        for IndexRecord { path, id, mode, flags } in records {
            if flags.contains(Flags::INTENT_TO_ADD)
                || !matches!(flags.stage(), Stage::Unconflicted | Stage::Ours)
            {
                continue;
            }
            if mode.is_sparse() {
                if (select.folder)(path.trim_end_matches('/')) {
                    listing.extend(self.list_below(&path, id, select)?);
                }
            } else if (select.file)(&path) {
                let is_executable = mode == Mode::FILE_EXECUTABLE;
                let kind = if is_executable || mode == Mode::FILE {
                    FileKind::File
                } else {
                    FileKind::Link
                };
                listing.insert(path, TreeEntry { id, kind, is_executable });
            }
        }
        Ok(listing)
    }

    /// Like [`Self::staged`], for the files at `paths`.
    pub fn staged_among(&self, paths: &[impl AsRef<str>]) -> Result<Listing> {
        let paths = || paths.iter().map(AsRef::as_ref);
        self.staged(Select {
            folder: &|folder| paths().any(|path| is_under(path, folder)),
            file: &|file| paths().any(|path| path == file),
        })
    }

    /// Every path at which the index differs from `commit`, with what is staged there.
    pub fn staged_changes(&self, commit: Option<Id>) -> Result<Vec<(String, Option<TreeEntry>)>> {
        let Some(commit) = commit else {
            return Ok(self
                .staged(Select::ALL)?
                .into_iter()
                .map(|(path, entry)| (path, Some(entry)))
                .collect());
        };
        // Git skips the folders that its index knows to be unchanged.
        let git = self.git().unreplaced().args(["diff-index", "--cached", "-z", "--no-renames"]);
        let output = git.args([&commit.to_string(), "--"]).bytes()?;
        let records: Vec<_> = output.split_str("\0").map(|record| record.to_str_lossy()).collect();
        let change = |pair: &[std::borrow::Cow<'_, str>]| {
            let fields: Vec<_> = pair[0].split(' ').collect();
            let [_, mode, _, id, _] = fields[..] else {
                anyhow::bail!("cannot read `git diff-index`")
            };
            let kind = if mode.starts_with("100") { FileKind::File } else { FileKind::Link };
            Ok((
                pair[1].to_string(),
                Some(TreeEntry { id: Id::parse(id)?, kind, is_executable: mode == "100755" })
                    .filter(|e| !e.id.is_null()),
            ))
        };
        records.chunks_exact(2).map(change).collect()
    }
}

fn load(path: PathBuf, hash: gix::hash::Kind, select: Select<'_>) -> Result<Vec<IndexRecord>> {
    let skip_checksum = true;
    let index = gix::index::File::at_or_default(path, hash, skip_checksum, Default::default());
    let index = index.context("cannot read the index")?;
    let record = |entry: &gix::index::Entry| IndexRecord {
        path: entry.path(&index).to_str_lossy().into_owned(),
        id: Id(entry.id),
        mode: entry.mode,
        flags: entry.flags,
    };
    let records = index.entries().iter().map(record);
    Ok(records.filter(|record| record.mode.is_sparse() || (select.file)(&record.path)).collect())
}
