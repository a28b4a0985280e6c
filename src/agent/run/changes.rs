//! Which of the uncommitted files are the turns' work, and which are the user's.
//!
//! A file is the user's if it differed from `HEAD` when a turn began, and no earlier turn had left
//! it so. That is kept in the git directory, so that a later loop knows it too.

use std::collections::BTreeSet;
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::look::{ABSENT, FOLDER, Fingerprints, Look, fingerprint};
use crate::error::refuse;
use crate::git::{Id, Select};
use crate::guard::secrets::clip_masked;
use crate::memory::text::one_line;
use crate::notebook::Notebook;
use crate::state_file::StateFile;

/// Commitlint's conventional rules allow 100 characters.
const SUBJECT_BYTES: usize = 96;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Ownership {
    /// What turns left uncommitted.
    turns: Fingerprints,
    /// While a turn runs, what was the user's when it began.
    users: Option<Fingerprints>,
}

pub struct TurnChanges {
    ownership: Ownership,
    file: StateFile,
    /// `HEAD` and all uncommitted files when the turn began.
    start: (Option<Id>, Fingerprints),
    /// The user's files that a turn changed.
    pub left_out: BTreeSet<String>,
}

impl TurnChanges {
    /// Takes over from the last loop, which was alive until `last_alive`.
    pub fn take_over(look: &Look, last_alive: SystemTime) -> Result<Self> {
        let (notebook, now) = (&look.notebook, look.uncommitted()?);
        let file = StateFile::cache(notebook.repo.git_dir(), "run-files.json");
        let (ownership, left_out) = (file.read(), BTreeSet::new());
        let mut changes = Self { ownership, file, start: Default::default(), left_out };
        if changes.ownership.users.is_some() {
            // It was killed in a turn. What has been written since may be the user's.
            changes.ownership.turns = changes.work_of_turn(look)?;
            changes.ownership.turns.retain(|path, _| {
                let written =
                    notebook.root.join(path).symlink_metadata().and_then(|m| m.modified());
                is_guarded(notebook, path) || !written.is_ok_and(|written| written > last_alive)
            });
            changes.ownership.users = None;
        }
        changes.ownership.turns.retain(|path, known| now.get(path) == Some(known));
        changes.save()?;
        Ok(changes)
    }

    pub fn has_uncommitted_work(&self) -> bool {
        !self.ownership.turns.is_empty()
    }

    pub fn begin_turn(&mut self, look: &Look) -> Result<()> {
        let mut users = look.uncommitted()?.clone();
        users.retain(|path, fingerprint| self.ownership.turns.get(path) != Some(fingerprint));
        self.ownership.users = Some(users);
        self.start = (look.notebook.repo.head()?, look.uncommitted()?.clone());
        self.save()
    }

    /// The files that are not as they were when the turn began, committed or not.
    pub fn changed_in_turn(&self, look: &Look) -> Result<BTreeSet<String>> {
        let (Notebook { repo, root, .. }, (head, before)) = (&look.notebook, &self.start);
        let uncommitted = look.uncommitted()?;
        let mut paths: BTreeSet<_> = uncommitted.keys().chain(before.keys()).cloned().collect();
        if let Some(now) = repo.head()?.filter(|now| Some(*now) != *head) {
            let old = head.map(|head| repo.tree_of(head)).transpose()?;
            paths.extend(repo.changes(old, repo.tree_of(now)?, Select::ALL)?.into_keys());
        }
        paths.retain(|path| match (before.get(path), uncommitted.get(path)) {
            (Some(old), Some(now)) => old != now,
            (Some(old), None) => *old != fingerprint(&root.join(path)),
            (None, _) => true,
        });
        Ok(paths)
    }

    pub fn end_turn(&mut self, look: &Look) -> Result<()> {
        self.ownership.turns = self.work_of_turn(look)?;
        self.ownership.users = None;
        self.save()
    }

    /// Commits the work of the turns, with a subject in the form of Conventional Commits. A hook
    /// that fixes files fails the commit, so then there is a second try.
    pub fn commit(&mut self, look: &Look, subject: &str) -> Result<()> {
        let (notebook, before) = (&look.notebook, look.uncommitted()?);
        if let Some(operation) = notebook.repo.operation()? {
            refuse!("the agent left a {operation} unfinished");
        }
        let message = clip_masked(&one_line(format!("chore: {subject}")), SUBJECT_BYTES);
        let work = self.work_of_turn(look)?;
        let is_mixed = |path: &&String| {
            self.start.1.get(*path) != before.get(*path) && before[*path] != FOLDER
        };
        let left_out = before.keys().filter(|path| !work.contains_key(*path) && is_mixed(path));
        self.left_out.extend(left_out.cloned());
        let Err(error) = commit_files(look, &work, &message) else { return Ok(()) };
        let after = Look::at(&notebook.root)?;
        if after.uncommitted()? == before {
            return Err(error);
        }
        commit_files(&after, &self.work_of_turn(&after)?, &message)
    }

    /// The uncommitted files that are not the user's. Notes are everyone's, once a turn adds to them.
    fn work_of_turn(&self, look: &Look) -> Result<Fingerprints> {
        let (notebook, mut work) = (&look.notebook, look.uncommitted()?.clone());
        // A file of the user's that the turn moved is known by its contents.
        let users_files = self.ownership.users.iter().flatten();
        let is_gone = |path: &str| notebook.root.join(path).symlink_metadata().is_err();
        let moved = users_files.filter(|(path, was)| *was != ABSENT && is_gone(path));
        let moved: BTreeSet<_> = moved.map(|(_, was)| was).collect();
        work.retain(|path, now| {
            let users = self.ownership.users.as_ref().and_then(|users| users.get(path));
            users.is_none_or(|before| before != now && is_guarded(notebook, path))
                && (!moved.contains(now) || is_guarded(notebook, path))
                && !(now == FOLDER && notebook.repo.is_nested_repository(path))
        });
        Ok(work)
    }

    fn save(&self) -> Result<()> {
        self.file.update(|stored| *stored = self.ownership.clone())
    }
}

pub fn is_guarded(notebook: &Notebook, path: &str) -> bool {
    notebook.config.guarding(path).is_some()
}

fn commit_files(look: &Look, files: &Fingerprints, message: &str) -> Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    look.notebook.repo.commit_chosen(look.status()?, |path| files.contains_key(path), message)
}
