//! Asking all that was ever written down: the memory files, the archive and abandoned attempts.

mod preflight;
mod search;
mod term;
mod topic;

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::Notebook;
use crate::config::{Holds, Role, is_named_after, is_under, is_within};
use crate::error::explain;
use crate::git::{Blob, FileKind, Id, Select};
use crate::memory::lessons::Scratchpad;
use crate::memory::text::reject_utf16;

/// Below this, each abandoned attempt has a ref of its name.
pub const ABANDONED: &str = "refs/scratch/attempts/";

/// Where something is written.
#[derive(Clone, Debug, Serialize)]
pub struct Location {
    /// The abandoned attempt that holds it, unless the work tree does.
    pub attempt: Option<String>,
    /// `None` for what an attempt said as it was abandoned.
    pub path: Option<String>,
    pub line: usize,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, &self.attempt) {
            (Some(path), Some(attempt)) => write!(f, "{path}:{} in abandoned {attempt}", self.line),
            (Some(path), None) => write!(f, "{path}:{}", self.line),
            (None, attempt) => write!(f, "abandoned {}", attempt.as_deref().unwrap_or_default()),
        }
    }
}

struct SearchedFile {
    attempt: Option<String>,
    path: Option<String>,
    /// For a file in the archive, what it was before.
    role: Role,
    /// Whether it is a constitution or the like.
    holds_rules: bool,
    /// Whether it is a plan that has a later version.
    is_superseded: bool,
    bytes: Blob,
}

impl SearchedFile {
    fn place(&self, line: usize) -> Location {
        Location { attempt: self.attempt.clone(), path: self.path.clone(), line }
    }
}

#[derive(Default)]
struct Corpus {
    /// The live files, then the archive, then abandoned attempts. The first copy of a text counts.
    documents: Vec<SearchedFile>,
    /// The ids of the lessons that are closed. No older copy puts one back in force.
    closed: BTreeSet<String>,
    /// What the files in use hold.
    jobs: BTreeSet<(String, Holds)>,
    /// Why a file was left out.
    warnings: Vec<String>,
}

impl Notebook {
    fn corpus(&self) -> Result<Corpus> {
        let config = &self.config;
        let jobs = self.notes()?.note_files()?.into_iter().map(|note| (note.path, note.holds));
        let mut corpus = Corpus { jobs: jobs.collect(), ..Corpus::default() };
        let folder = &|folder: &str| config.may_guard_in(folder);
        let mut paths = self.list(Select { folder, file: &|path| self.config.is_note(path) })?;
        paths.reverse();
        paths.sort_by_key(|path| config.is_archive(path));
        let newest = paths.iter().filter_map(|path| config.plan_version(path)).max();
        for path in paths {
            let bytes = self.read(&path).map(|bytes| bytes.unwrap_or_default().into());
            self.shelve(&mut corpus, None, path, newest, bytes);
        }
        if let Some(keeper) = self.lesson_keeper()? {
            let path = &config.lessons.path;
            let archived = keeper.archived_copies(path)?.into_iter().rev();
            for path in [path.to_string()].into_iter().chain(archived) {
                let bytes = keeper.read(&path).map(|bytes| bytes.unwrap_or_default().into());
                self.shelve(&mut corpus, None, path, None, bytes);
            }
        }
        corpus.closed = Scratchpad::parse(&self.lesson_file().unwrap_or_default()).closed_ids();
        let head = self.notes()?.tree;
        let mut seen = HashSet::new();
        for (name, id) in self.repo.refs(ABANDONED)? {
            self.shelve_abandoned(&mut corpus, &name, id, head, &mut seen)?;
        }
        Ok(corpus)
    }

    /// Adds the notes in which an abandoned attempt differs from the tree `head`, unless they are `seen`.
    fn shelve_abandoned(
        &self,
        corpus: &mut Corpus,
        name: &str,
        tip: Id,
        head: Option<Id>,
        seen: &mut HashSet<Id>,
    ) -> Result<()> {
        let (repo, config) = (&self.repo, &self.config);
        let commit = repo.commit(tip)?;
        // Its message is the entry that tells why it ended.
        let (attempt, bytes) = (Some(name.to_owned()), commit.message.into_bytes().into());
        let (path, role, is_superseded) = (None, Role::Log, false);
        corpus.documents.push(SearchedFile {
            attempt,
            path,
            role,
            holds_rules: false,
            is_superseded,
            bytes,
        });

        // The folders of finished attempts came from its base, and walking them for each would be
        // quadratic. It has one of its own only if it was finished, which took its plan away.
        let was_finished = repo.entry(commit.tree, &config.plan.path)?.is_none();
        let (own, rotated) = (config.attempt_folder(name), config.rotation_folder());
        let is_wanted = |folder: &str| {
            if !is_under(folder, &config.archive) {
                return config.may_guard_in(folder);
            }
            folder == rotated || (was_finished && is_within(&own, folder))
        };
        let select = Select { folder: &is_wanted, file: &|path| self.config.is_note(path) };
        let changes = repo.changes(head, commit.tree, select)?;
        let files: Vec<_> = changes
            .into_iter()
            .filter_map(|(path, entry)| Some((path, entry?)))
            .filter(|(_, entry)| entry.kind == FileKind::File)
            .collect();
        let newest = files.iter().filter_map(|(path, _)| config.plan_version(path)).max();
        for (path, entry) in files.into_iter().filter(|(_, entry)| seen.insert(entry.id)) {
            let bytes = repo.blob(entry.id, &path);
            let bytes = bytes.and_then(|bytes| reject_utf16(&path, &bytes).map(|()| bytes));
            self.shelve(corpus, Some(name.to_owned()), path, newest, bytes);
        }
        Ok(())
    }

    /// One file that cannot be read hides none of the others.
    fn shelve(
        &self,
        corpus: &mut Corpus,
        attempt: Option<String>,
        path: String,
        newest_plan: Option<u32>,
        bytes: Result<Blob>,
    ) {
        let config = &self.config;
        let holds = |job| config.holds(&path).contains(&job);
        let holds_rules = corpus.jobs.contains(&(path.clone(), Holds::Rules));
        let role = match config.guarding(&path) {
            Some((Role::Other, _)) if holds(Holds::Lessons) => Role::Lessons,
            Some((Role::Other, _)) if holds(Holds::Log) => Role::Log,
            Some((Role::Archive, _)) if is_named_after(&path, &config.lessons.path) => {
                Role::Lessons
            }
            Some((Role::Archive, _)) if is_named_after(&path, &config.log.path) => Role::Log,
            other => other.map_or(Role::Other, |(role, _)| role),
        };
        let is_superseded =
            config.plan_version(&path).is_some_and(|version| Some(version) < newest_plan);
        match bytes {
            Ok(bytes) => corpus.documents.push(SearchedFile {
                attempt,
                path: Some(path),
                role,
                holds_rules,
                is_superseded,
                bytes,
            }),
            Err(error) => corpus.warnings.push(explain(&error)),
        }
    }
}
