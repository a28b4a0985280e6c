//! Keeping, in the git directory, text that a command has to write over.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::Notebook;
use crate::config::file_name;
use crate::git::{Blob, FileKind, digest};
use crate::memory::text::filled_lines;
use crate::snapshot::{Files, disk};
use crate::{atomic, state_file};

impl Notebook {
    /// Keeps the work tree's `path`, even one that is past the size limit, and says where.
    pub(super) fn save_work_tree_version(&self, path: &str) -> Result<Option<PathBuf>> {
        let Some(place) = disk::locate(&self.root, path).ok().filter(|place| place.is_file())
        else {
            return Ok(None);
        };
        let bytes = std::fs::read(place).with_context(|| format!("cannot read {path}"))?;
        self.save_copy(path, &bytes).map(Some)
    }

    /// Keeps each staged version of `paths` that has a line of its own: one that is not in `HEAD`,
    /// in the work tree, or in what `elsewhere` gives for its path. Returns the paths with their copies.
    pub(super) fn save_staged_text(
        &self,
        paths: &[String],
        elsewhere: impl Fn(&str) -> Vec<Blob>,
    ) -> Result<Vec<(String, PathBuf)>> {
        let (notes, mut saved) = (self.notes()?, Vec::new());
        for (path, entry) in self.repo.staged_among(paths)? {
            if entry.kind != FileKind::File || notes.entry(&path)? == Some(entry) {
                continue;
            }
            let mut others = elsewhere(&path);
            others.extend(
                notes.as_committed().get_former(&path)?.into_iter().chain(notes.get(&path)?),
            );
            let lines = others.iter().flat_map(|text| filled_lines(text));
            let known: HashSet<_> = lines.map(|line| line.text).collect();
            let staged = self.repo.blob(entry.id, &path)?;
            if filled_lines(&staged).any(|line| !known.contains(line.text)) {
                let copy = self.save_copy(&path, &staged)?;
                saved.push((path, copy));
            }
        }
        Ok(saved)
    }

    pub(super) fn save_copy(&self, path: &str, bytes: &[u8]) -> Result<PathBuf> {
        let name = format!("replaced/{}-{}", &digest(bytes)[..6], file_name(path));
        let place = state_file::folder(&self.repo.common_dir()).join(name);
        atomic::replace(&place, bytes)?;
        Ok(place)
    }
}
