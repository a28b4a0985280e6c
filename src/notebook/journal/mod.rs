//! Text that no gate can keep, because it vanishes without a commit: to `reset --hard`, `restore` or
//! `clean`, or with a commit that is dropped.
//!
//! Commands that write, and `resume`, copy what is not yet committed into a file in the git
//! directory: the log's new entries (`entries`), and new lessons, handoffs and tasks (`items`). Each
//! is held only until it is seen in a commit; from then on the reflog leads to it (`dropped`). To learn
//! what is lost, all of these are looked for wherever they could still be (`search`). What is nowhere
//! is lost, unless a human had it removed or a gate already reports it (`excuse`). A note that git
//! ignores never reaches a commit, so a copy of the whole file is kept too (`ignored`).
//!
//! The journal is a help and never a need: where it cannot be written, all else still works.

mod dropped;
mod entries;
mod excuse;
mod ignored;
mod items;
mod search;
mod store;

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::Notebook;
use crate::config::Holds;
use crate::git::Id;
use crate::memory::log::Log;
use crate::memory::text::count;
use crate::snapshot::{Files, Snapshot};
use search::{Search, Whereabouts};
pub use store::JournalEntry;
use store::Piece;
use store::{Journal, Origin};

/// What `notes` have and none of `older` has.
fn gained(
    notes: &Snapshot<'_>,
    older: &[Snapshot<'_>],
    origin: &Origin,
    written: &[String],
) -> Result<Vec<JournalEntry>> {
    let config = &notes.config;
    let mut gained = Vec::new();
    let mut paths = vec![config.log.path.to_string()];
    let lessons = notes.paths_holding(Holds::Lessons, &config.lessons.path)?.into_iter();
    let lessons = lessons.filter(|path| items::is_lesson_file(config, path));
    for path in lessons.chain(notes.paths_holding(Holds::Tasks, &config.tasks.path)?) {
        paths.extend((!paths.contains(&path)).then_some(path));
    }
    for path in paths.iter().map(String::as_str) {
        // A file that cannot be read is reported elsewhere, and hides none of the others.
        let Ok(Some(new)) = notes.get_former(path) else { continue };
        let mut versions = Vec::new();
        for side in older {
            versions.push(side.get_former(path)?.unwrap_or_default());
        }
        let versions: Vec<_> = versions.iter().map(|version| &**version).collect();
        if versions.contains(&&*new) {
            continue;
        }
        let mut own = if path == &*config.log.path {
            entries::gained(&new, &versions, origin, written)
        } else {
            items::gained(config, path, &new, &versions, origin)
        };
        // Another unit may be the active one when they are missed.
        let is_of_a_unit = config.work_of(path).is_some();
        for entry in own.iter_mut().filter(|entry| is_of_a_unit || entry.path(config) != path) {
            entry.file = Some(path.to_owned());
        }
        gained.extend(own);
    }
    gained.retain(|entry| !entry.has_secret());
    Ok(gained)
}

/// `1 log entry, 2 lessons`.
pub fn tally(lost: &[JournalEntry]) -> String {
    let mut counts = BTreeMap::new();
    for entry in lost {
        *counts.entry(entry.piece).or_insert(0) += 1;
    }
    Vec::from_iter(counts.into_iter().map(|(piece, number)| count(number, piece.noun()))).join(", ")
}

/// What a search made of the entries.
#[derive(Default)]
struct SearchOutcome {
    lost: Vec<JournalEntry>,
    /// Still there, but in no commit that is kept.
    pending: Vec<JournalEntry>,
    /// The keys of those that the journal need not hold any more.
    settled: HashSet<String>,
    /// The keys of those that must not come back.
    excused: Vec<String>,
}

impl Notebook {
    fn uncommitted(&self, written: &[String]) -> Result<Vec<JournalEntry>> {
        let notes = self.notes()?;
        let origin = Origin::WorkTree { root: self.root.clone(), head: notes.commit };
        gained(&notes, &[notes.as_committed()], &origin, written)
    }

    /// Records that a command added `entry` to the log.
    pub(super) fn journal_entry(&self, entry: &[u8]) -> Result<()> {
        self.journal_written(
            &self.config.log.path,
            entries::key_of_text(entry).into_iter().collect(),
        )
    }

    /// Has `write` put `new` at `path`, and records the lessons and tasks that this adds. They are
    /// written by then, so a journal that cannot be kept is no failure.
    pub(super) fn journalled(
        &self,
        path: &str,
        new: &[u8],
        write: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if !items::is_lesson_file(&self.config, path) && !items::is_task_list(&self.config, path) {
            return write();
        }
        let old = self.read(path)?.unwrap_or_default();
        write()?;
        drop(self.journal_written(path, items::new_keys(&self.config, path, &old, new)));
        Ok(())
    }

    /// Records what a command wrote to `path`, and what else is not committed.
    fn journal_written(&self, path: &str, keys: Vec<String>) -> Result<()> {
        let written = [self.journal().written, keys.clone()].concat();
        let mut uncommitted = self.uncommitted(&written)?;
        // The others may be on their way in from a commit, and leave again with an abort.
        if self.repo.is_midway()? {
            uncommitted.retain(|entry| keys.contains(&entry.key));
        }
        self.update_journal(|journal| {
            journal.forgotten.retain(|forgotten| !keys.contains(forgotten));
            journal.written.extend(keys);
            journal.add(uncommitted);
        })?;
        self.copy_ignored(vec![path.to_owned()])
    }

    /// What is nowhere any more, oldest first. Looking also brings the journal up to date.
    pub fn lost_entries(&self) -> Result<Vec<JournalEntry>> {
        if self.repo.is_midway()? {
            return Ok(Vec::new());
        }
        let journal = self.journal();
        let uncommitted = self.uncommitted(&journal.written)?;
        let dropped = dropped::commits(&self.repo, &journal.cleared)?;
        let mut sought = dropped.entries(self, &journal.written)?;
        sought.extend(journal.all().filter(|entry| !entry.is_elsewhere(&self.root)).cloned());
        let outcome = self.look_for(sought, &uncommitted, &journal, &dropped.tips)?;
        drop(self.bring_up_to_date(&journal, uncommitted, &outcome, &dropped.tips));
        drop(self.copy_ignored_notes());

        // A file that comes back whole brings its entries along.
        let mut lost = self.lost_files()?;
        let whole: Vec<_> = lost.iter().map(|file| file.key.clone()).collect();
        let mut keys = HashSet::new();
        for entry in outcome.lost {
            let path = entry.path(&self.config);
            if !whole.iter().any(|file| file == path) && keys.insert(entry.key.clone()) {
                lost.push(entry);
            }
        }
        Ok(lost)
    }

    fn look_for(
        &self,
        mut sought: Vec<JournalEntry>,
        uncommitted: &[JournalEntry],
        journal: &Journal,
        dropped: &[Id],
    ) -> Result<SearchOutcome> {
        let present: HashSet<_> = uncommitted.iter().map(|entry| &entry.key).collect();
        let settled = HashSet::from_iter(journal.forgotten.iter().cloned());
        sought.retain(|entry| !settled.contains(&entry.key));
        let (pending, sought) = sought.into_iter().partition(|entry| present.contains(&entry.key));
        let mut outcome = SearchOutcome { pending, settled, ..SearchOutcome::default() };
        let mut missing = Vec::new();
        for (entry, found) in Search::new(self, sought, journal).everywhere()? {
            match found {
                Whereabouts::Nowhere => missing.push(entry),
                Whereabouts::Uncommitted => outcome.pending.push(entry),
                Whereabouts::Committed | Whereabouts::Edited => {
                    outcome.settled.insert(entry.key);
                }
            }
        }
        (outcome.excused, outcome.lost) = excuse::partition(self, missing, dropped)?;
        outcome.settled.extend(outcome.excused.iter().cloned());
        outcome.settled.retain(|key| !present.contains(key));
        outcome.lost.retain(|entry| !outcome.settled.contains(&entry.key));
        Ok(outcome)
    }

    /// Writes the journal only if there is news, so that a quiet `resume` writes nothing.
    fn bring_up_to_date(
        &self,
        known: &Journal,
        mut uncommitted: Vec<JournalEntry>,
        outcome: &SearchOutcome,
        dropped: &[Id],
    ) -> Result<()> {
        let known_keys: HashSet<_> = known.all().map(|entry| &entry.key).collect();
        uncommitted.retain(|entry| !known_keys.contains(&entry.key));
        let mut cleared = dropped.to_vec();
        for entry in outcome.lost.iter().chain(&outcome.pending) {
            cleared.retain(|tip| entry.origin != Origin::DroppedCommit(*tip));
        }
        // Once an item is known to be lost, no later edit of its file explains it away.
        let items = outcome.lost.iter().filter(|entry| entry.piece != Piece::LogEntry);
        let mut confirmed: Vec<_> = items.map(|entry| entry.key.clone()).collect();
        confirmed.retain(|key| !known.written.contains(key));
        let is_stale = known_keys.iter().any(|key| outcome.settled.contains(*key));
        let news = uncommitted.len() + cleared.len() + confirmed.len() + outcome.excused.len();
        if !is_stale && news == 0 {
            return Ok(());
        }
        self.update_journal(|journal| {
            journal.retain(|entry| !outcome.settled.contains(&entry.key));
            journal.add(uncommitted);
            journal.cleared.extend(cleared);
            journal.written.extend(confirmed);
            journal.forgotten.extend(outcome.excused.iter().cloned());
        })
    }

    /// Dismisses what is lost, for good.
    pub fn forget(&self, lost: &[JournalEntry]) -> Result<()> {
        let (files, entries): (Vec<_>, Vec<_>) = lost.iter().partition(|e| e.piece == Piece::File);
        let mut keys: HashSet<_> = entries.iter().map(|entry| entry.key.clone()).collect();
        for file in files {
            self.drop_copy(&file.key);
            let journal = self.journal();
            let within = journal.all().filter(|entry| entry.path(&self.config) == file.key);
            keys.extend(within.map(|entry| entry.key.clone()));
        }
        self.update_journal(|journal| {
            journal.retain(|entry| !keys.contains(&entry.key));
            journal.forgotten.extend(keys);
        })
    }

    /// `bytes`, the file that `lost` belongs in, with it back in place.
    pub(super) fn with_recovered(&self, bytes: &[u8], lost: &JournalEntry) -> Result<Vec<u8>> {
        match lost.piece {
            Piece::File => Ok(lost.text.to_vec()),
            Piece::LogEntry => {
                let log = Log::parse(bytes);
                Ok(log.with(&lost.text, self.order_for(&self.config.log, &log)))
            }
            _ => items::put_back(self, bytes, lost),
        }
    }
}
