//! Versions of a file that are past the size limit, and so are never read.

use anyhow::Result;

use super::{Files, Layer, Snapshot};
use crate::config::check_size;
use crate::git::{Blob, FileKind};

impl Snapshot<'_> {
    /// The size of `path`, if this is a commit in which that is past the limit.
    pub fn oversize(&self, path: &str) -> Result<Option<u64>> {
        if !matches!(self.layer, Layer::Nothing) || self.edits.contains_key(path) {
            return Ok(None);
        }
        let file = self.entry(path)?.filter(|entry| entry.kind == FileKind::File);
        let size = file.map(|file| self.repo.size(file.id)).transpose()?;
        Ok(size.filter(|size| check_size(path, *size).is_err()))
    }

    /// `path` as this version has it or, if that is too large, as the last commit did where it was not.
    pub(super) fn last_within_limit(&self, path: &str) -> Result<Option<Blob>> {
        let read = self.get(path);
        if read.is_ok() || self.oversize(path)?.is_none() {
            return read;
        }
        let mut next = self.commit;
        while let Some(commit) = next {
            let earlier = self.at(commit)?;
            if earlier.oversize(path)?.is_none() {
                return earlier.get(path);
            }
            next = self.repo.commit(commit)?.parents.first().copied();
        }
        Ok(None)
    }
}
