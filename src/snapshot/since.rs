//! How much work has been committed since a note last changed.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::{HashSet, VecDeque};

use anyhow::Result;

use super::Snapshot;
use crate::config::{CONFIG_PATH, file_name, is_under, is_within};
use crate::git::{Id, Select};
use crate::memory::boxes::Boxes;
use crate::memory::text::same_text;

/// A note that a newer one contradicts is left behind after this many commits of code.
pub const MOVED_ON: usize = 3;
/// A list that this many commits of code have passed is seldom ticked again.
pub const LEFT_BEHIND: usize = 8;
/// Counting stops at this many commits of code.
pub const LONG_AGO: usize = 12;
/// A commit with this many files of code holds work, and not just a start. Counting stops here.
pub const MUCH_CODE: usize = 5;
const LOOK_BACK: usize = 4 * LONG_AGO;
/// So many versions of a note are read back to find where it was created.
const DRAFTS: usize = 6;
/// So many commits are new work, whatever they add.
const LONGEST_UPKEEP: usize = 2 * LONG_AGO;

/// All is zero for a note with changes that are not committed.
#[derive(Clone, Copy, Default)]
pub struct WorkSince {
    pub commits: usize,
    /// Those of `commits` that changed code. The count stays below [`LEFT_BEHIND`] while they add
    /// few files, since fixes leave the open work as it was.
    pub code_commits: usize,
    /// The files of code in the commit that last changed the note.
    pub code_with_it: usize,
    /// That commit created the note.
    pub is_first_version: bool,
    /// That commit, if it was reached and has a parent.
    pub changed_in: Option<Id>,
    /// Its first parent.
    pub before: Option<Id>,
}

impl WorkSince {
    /// Whether no code came with the note's last change, or after it.
    pub fn is_ahead_of_code(self) -> bool {
        self.code_commits + self.code_with_it == 0
    }
}

fn may_hold_code(folder: &str) -> bool {
    !folder.starts_with('.')
}

impl Snapshot<'_> {
    /// `path` is a note, or a folder of notes. A merge counts as one commit, unless it brought a note that
    /// its branch had left behind long ago.
    pub fn work_since(&self, path: &str) -> Result<WorkSince> {
        let path = path.trim_end_matches('/');
        let known = self.ages.borrow().get(path).copied();
        let since = known.map_or_else(|| self.committed_since(path), Ok)?;
        self.ages.borrow_mut().insert(path.to_owned(), since);
        let is_aged = since.commits + since.code_with_it > 0;
        Ok(if is_aged && self.is_edited(path)? { WorkSince::default() } else { since })
    }

    fn committed_since(&self, path: &str) -> Result<WorkSince> {
        let (since, merged) = self.along_first_parents(path)?;
        let Some(branch) = merged.filter(|_| !self.repo.is_partial()) else { return Ok(since) };
        let branch = self.at(branch)?;
        if since.code_commits >= LONG_AGO || branch.entry(path)? != self.entry(path)? {
            return Ok(since);
        }
        let (on_branch, _) = branch.along_first_parents(path)?;
        Ok(match on_branch.code_commits >= LONG_AGO {
            true => WorkSince { commits: since.commits + on_branch.commits, ..on_branch },
            false => since,
        })
    }

    /// If the last change to `path` was a merge, the branch that it merged is given too.
    fn along_first_parents(&self, path: &str) -> Result<(WorkSince, Option<Id>)> {
        let (repo, mut since, entry) = (self.repo, WorkSince::default(), self.entry(path)?);
        let mut next = self.commit.filter(|_| entry.is_some());
        let (mut tree_then, mut merged) = (None, None);
        while let Some(id) = next.filter(|_| since.commits < LOOK_BACK) {
            let commit = repo.commit(id)?;
            next = commit.parents.first().copied();
            let Some(parent) = next else {
                // A first commit holds whatever was there, so a little code in it tells nothing.
                let code = self.code_files(None, commit.tree)?;
                since.is_first_version = !repo.is_shallow();
                tree_then = since.is_first_version.then_some(commit.tree);
                since.code_with_it =
                    if since.is_first_version && code >= MUCH_CODE { code } else { 0 };
                break;
            };
            let before = repo.tree_of(parent)?;
            if repo.would_fetch(before)? {
                break;
            }
            let (code, former) =
                (|| self.code_files(Some(before), commit.tree), repo.entry(before, path)?);
            if former != entry {
                since.code_with_it = code()?;
                (since.is_first_version, since.before) = (former.is_none(), next);
                since.changed_in = Some(id);
                (tree_then, merged) = (Some(commit.tree), commit.parents.get(1).copied());
                break;
            }
            since.commits += 1;
            since.code_commits += usize::from(since.code_commits < LONG_AGO && code()? > 0);
        }
        if let Some(tree) = tree_then
            && since.code_commits >= LEFT_BEHIND
            && since.commits < LONGEST_UPKEEP
            && self.code_added_to(tree)? < MUCH_CODE
        {
            since.code_commits = LEFT_BEHIND - 1;
        }
        Ok((since, merged))
    }

    /// Whether `path` was created since the last commit of code.
    pub(super) fn is_newer_than_code(&self, path: &str) -> Result<bool> {
        let mut since = self.work_since(path)?;
        for _ in 0..DRAFTS {
            match since.before.filter(|_| since.is_ahead_of_code() && !since.is_first_version) {
                Some(before) => since = self.at(before)?.work_since(path)?,
                None => break,
            }
        }
        Ok(since.is_first_version && since.is_ahead_of_code())
    }

    /// Whether the commit that last changed `path` also changed a note of the same name that has ticks.
    pub fn came_with_ticks_elsewhere(&self, path: &str) -> Result<bool> {
        let since = self.work_since(path)?;
        let Some((before, commit)) = since.before.zip(since.changed_in) else { return Ok(false) };
        let (old, new) = (self.repo.tree_of(before)?, self.repo.tree_of(commit)?);
        let others = self.changed_namesakes(path, old, new)?;
        Ok(others.iter().any(|other| Boxes::of(&self.text_or_nothing(other)).ticked > 0))
    }

    /// The other notes with the name of `path` that differ between two trees.
    fn changed_namesakes(&self, path: &str, old: Id, new: Id) -> Result<Vec<String>> {
        let select = Select {
            folder: &|folder| self.config.may_guard_in(folder),
            file: &|other| other != path && file_name(other) == file_name(path),
        };
        Ok(self.repo.changes(Some(old), new, select)?.into_keys().collect())
    }

    /// The subjects of the commits that have come since `path` last changed, newest first, with those of
    /// merged branches. Commits to nothing but notes and Markdown are left out, and so are those to another
    /// list of that name, which has the same ids.
    pub fn subjects_since(&self, path: &str) -> Result<Vec<String>> {
        let (repo, path) = (self.repo, path.trim_end_matches('/'));
        let entry = self.entry(path)?;
        if entry.is_none() || repo.is_partial() || self.is_edited(path)? {
            return Ok(Vec::new());
        }
        let (mut waiting, mut seen) = (VecDeque::from_iter(self.commit), HashSet::new());
        let mut commits = Vec::new();
        while let Some(id) = waiting.pop_front().filter(|_| seen.len() < LOOK_BACK) {
            if !seen.insert(id) {
                continue;
            }
            let commit = repo.commit(id)?;
            for (at, parent) in commit.parents.iter().enumerate() {
                let before = repo.tree_of(*parent)?;
                if repo.entry(before, path)? == entry {
                    waiting.push_back(*parent);
                    if at == 0
                        && self.changes_more_than_text(before, commit.tree)?
                        && self.changed_namesakes(path, before, commit.tree)?.is_empty()
                    {
                        commits.push((Reverse(commit.time), commit.subject().to_owned()));
                    }
                }
            }
        }
        commits.sort_by_key(|(time, _)| *time);
        Ok(commits.into_iter().map(|(_, subject)| subject).collect())
    }

    /// The notes as they were before the last change to `path`, committed or not. In a partial clone,
    /// an old version would be a round trip to the remote, and none is given.
    pub fn before_last_change(&self, path: &str) -> Result<Option<Self>> {
        if self.is_edited(path)? {
            return Ok(Some(self.as_committed()));
        }
        let before = self.work_since(path)?.before.filter(|_| !self.repo.is_partial());
        before.map(|commit| self.at(commit)).transpose()
    }

    fn changes_more_than_text(&self, old: Id, new: Id) -> Result<bool> {
        let is_found = Cell::new(false);
        let file = &|path: &str| {
            is_found.set(is_found.get() || !self.is_text(path));
            false
        };
        self.repo.changes(Some(old), new, Select { folder: &|_| !is_found.get(), file })?;
        Ok(is_found.get())
    }

    fn is_text(&self, path: &str) -> bool {
        path.ends_with(".md") || path == CONFIG_PATH || self.config.guarding(path).is_some()
    }

    fn is_code(&self, path: &str) -> bool {
        !file_name(path).starts_with('.') && !self.is_text(path)
    }

    /// How many files of code this version has that the tree `old` has not.
    fn code_added_to(&self, old: Id) -> Result<usize> {
        let select = Select { folder: &may_hold_code, file: &|path| self.is_code(path) };
        let way_back = self.repo.changes(self.tree, old, select)?;
        Ok(way_back.values().filter(|former| former.is_none()).count())
    }

    fn code_files(&self, old: Option<Id>, new: Id) -> Result<usize> {
        let seen = Cell::new(0);
        let folder = &|folder: &str| may_hold_code(folder) && seen.get() < MUCH_CODE;
        let file = &|path: &str| {
            let is_code = self.is_code(path);
            seen.set(seen.get() + usize::from(is_code));
            is_code
        };
        Ok(self.repo.changes(old, new, Select { folder, file })?.len().min(MUCH_CODE))
    }

    /// Whether the work tree has new text at or below `path`.
    pub fn is_edited(&self, path: &str) -> Result<bool> {
        let file = &|other: &str| is_within(other, path);
        let folder = &|other: &str| file(other) || is_under(path, other);
        for path in self.files_on_disk(Select { folder, file })? {
            let (old, new) = (self.committed(&path)?, self.on_disk(&path)?);
            if !same_text(&old.unwrap_or_default(), &new.unwrap_or_default()) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
