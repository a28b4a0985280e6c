//! The notes as text, for commands: what the commit holds, and what the work tree has on top.

use std::rc::Rc;

use anyhow::Result;

use super::layout::{self, SearchDepth};
use super::{Files, Snapshot, disk};
use crate::config::{CONFIG_PATH, Config, Holds, NoteFile, Policy, Role, is_under};
use crate::git::{Blob, FileKind, Select};
use crate::memory::canon;
use crate::memory::log::Log;
use crate::memory::text::reject_utf16;

impl Snapshot<'_> {
    /// Settles where the notes are. Where no policy is in force, the work tree's config serves, or
    /// else the layouts that are found. The error is why a config could not be used.
    pub fn for_reading(self) -> Result<(Self, Option<anyhow::Error>)> {
        let (notes, problem) = self.with_a_config()?;
        Ok((notes.for_asked_work()?, problem))
    }

    fn with_a_config(self) -> Result<(Self, Option<anyhow::Error>)> {
        if self.policy.is_some() {
            return Ok((self, None));
        }
        let parse = |bytes: Option<Blob>| bytes.map(|bytes| Config::parse(&bytes)).transpose();
        let problem = match self.current(CONFIG_PATH).and_then(parse) {
            Ok(Some(config)) => return Ok((self.with_config(Rc::new(config)), None)),
            unusable => unusable.err(),
        };
        let mut places = self.find_notes(SearchDepth::Quick)?;
        // `init` reads the history to tell whose list a `tasks.md` is. Here its name and its canon have to do.
        for place in
            places.iter_mut().filter(|place| place.is_default && place.holds == [Holds::Tasks])
        {
            let path = place.path.as_str();
            if path != &*self.config.tasks.path
                && canon::of_tasks(&self.text_or_nothing(path)).is_empty()
            {
                place.policy = Policy::Living;
            }
        }
        let config = layout::propose(&places, None);
        Ok((self.with_config(Rc::new(config)), problem))
    }

    /// The files to read now: those of the active unit of work and those that belong to no unit.
    /// They exist, and are sorted by what they hold, then as the config lists them. A file with
    /// two jobs comes twice. Of the plan, there is only the newest version.
    pub fn note_files(&self) -> Result<Vec<NoteFile>> {
        let config = &self.config;
        let folder = &|folder: &str| config.may_hold_notes_in(folder);
        let file = &|path: &str| config.guarding(path).is_some();
        let select = Select { folder, file };
        let mut paths = if self.is_work_tree() { self.files(select)? } else { self.list(select)? };
        if self.is_work_tree() && self.repo.keeper_of(&config.lessons.path)?.is_some() {
            let shared = self.on_disk(&config.lessons.path)?;
            paths.extend(shared.map(|_| config.lessons.path.to_string()));
        }
        Ok(config.notes_among(&paths))
    }

    /// `first`, which need not exist, and then the other files that do this `job` now.
    pub fn paths_holding(&self, job: Holds, first: &str) -> Result<Vec<String>> {
        let mut paths = vec![first.to_owned()];
        if self.config.guard.iter().any(|guard| guard.holds == Some(job)) {
            let files = self.note_files()?.into_iter();
            let others = files.filter(|file| file.holds == job && file.path != first);
            paths.extend(others.map(|file| file.path));
        }
        Ok(paths)
    }

    /// The files that do this `job` for any unit of work, sorted.
    pub fn unit_files_holding(&self, job: Holds) -> Result<Vec<String>> {
        let config = &self.config;
        if !config.has_per_work(job) {
            return Ok(Vec::new());
        }
        self.files(Select {
            folder: &|folder| config.may_have_work_in(folder),
            file: &|path| config.job_in_work(path).is_some_and(|own| own.1 == Some(job)),
        })
    }

    /// `bytes` as the log at `path`, read as its policy has it: under `append-only` the last entry is
    /// the newest, whatever its date. An archive file runs the way of the log that it came from.
    pub fn parse_log<'b>(&self, path: &str, bytes: &'b [u8]) -> Log<'b> {
        let policy = self.guarding_config().and_then(|config| match config.guarding(path)? {
            (Role::Archive, _) => Some(config.log.policy),
            (_, policy) => Some(policy),
        });
        policy.map_or_else(|| Log::parse(bytes), |policy| Log::under(policy, bytes))
    }

    pub fn committed(&self, path: &str) -> Result<Option<Blob>> {
        let blob = self.tree.map_or(Ok(None), |tree| self.repo.file(tree, path))?;
        reject_utf16(path, blob.as_deref().unwrap_or_default())?;
        Ok(blob)
    }

    /// The work tree's file, if this is a work tree and it has one.
    pub fn on_disk(&self, path: &str) -> Result<Option<Blob>> {
        if !self.is_work_tree() {
            return Ok(None);
        }
        // All worktrees share a scratchpad that git ignores.
        let is_lessons = path == &*self.config.lessons.path;
        let keeper = if is_lessons { self.repo.keeper_of(path)? } else { None };
        let root = keeper.as_deref().unwrap_or(self.repo.work_dir()?);
        Ok(disk::read_in(root, path)?.map(Blob::from))
    }

    /// The work tree's file, or else the commit's.
    pub fn current(&self, path: &str) -> Result<Option<Blob>> {
        self.on_disk(path)?.map_or_else(|| self.committed(path), |blob| Ok(Some(blob)))
    }

    /// Whether the commit has a file or a folder at `path`.
    pub fn has(&self, path: &str) -> Result<bool> {
        Ok(self.entry(path)?.is_some())
    }

    /// The commit's files that `select` picks, sorted.
    pub fn committed_files(&self, select: Select<'_>) -> Result<Vec<String>> {
        let files = self.listing(select)?.into_iter();
        Ok(files.filter(|(_, entry)| entry.kind == FileKind::File).map(|(path, _)| path).collect())
    }

    /// The work tree's files that `select` picks, tracked or not, sorted.
    pub fn files_on_disk(&self, select: Select<'_>) -> Result<Vec<String>> {
        if self.is_work_tree() {
            disk::list_in(self.repo.work_dir()?, select)
        } else {
            Ok(Vec::new())
        }
    }

    /// The files that `select` picks in the commit or the work tree, sorted.
    pub fn files(&self, select: Select<'_>) -> Result<Vec<String>> {
        let mut paths = [self.committed_files(select)?, self.files_on_disk(select)?].concat();
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    /// The versions of the plan in the commit, oldest first.
    pub fn committed_plans(&self) -> Result<Vec<String>> {
        self.plans(Self::committed_files)
    }

    /// The versions of the plan in the work tree, oldest first.
    pub fn plans_on_disk(&self) -> Result<Vec<String>> {
        self.plans(Self::files_on_disk)
    }

    fn plans(&self, list: fn(&Self, Select<'_>) -> Result<Vec<String>>) -> Result<Vec<String>> {
        let folder = &|folder: &str| is_under(&self.config.plan.path, folder);
        let file = &|path: &str| self.config.plan_version(path).is_some();
        let mut paths = list(self, Select { folder, file })?;
        paths.sort_by_key(|path| self.config.plan_version(path));
        Ok(paths)
    }
}
