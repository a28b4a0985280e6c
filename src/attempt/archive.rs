//! What the archive says of attempts. Each has a folder of its name there, and `finish` alone puts
//! a log in it.

use anyhow::Result;

use super::{ActivePlan, Record, State};
use crate::config::{beside, file_name};
use crate::error::Problem;
use crate::git::Select;
use crate::memory::entry::{Event, Field};
use crate::memory::text::same_text;
use crate::snapshot::Snapshot;

pub(super) fn refuse_ignored_copy(path: &str, copy: &str) -> anyhow::Error {
    Problem::refusal(format!("git ignores {copy}, so {path} cannot move there"))
        .hint(format!("`git check-ignore -v {copy}` shows the pattern to change"))
        .into()
}

/// A plan that still stands in its place, though an attempt has finished it.
#[derive(Clone)]
pub struct FinishedPlan {
    pub path: String,
    pub attempt: String,
}

impl FinishedPlan {
    /// A plan is finished if a finished attempt's folder holds the same file. A roadmap goes by its own ticks.
    pub(super) fn of(notes: &Snapshot<'_>, plan: &ActivePlan) -> Result<Option<Self>> {
        if notes.config.is_roadmap(&plan.path) && plan.plan.can_tick.contains(&true) {
            return Ok(None);
        }
        let committed = notes.entry(&plan.path)?.map(|entry| entry.id);
        for (path, entry) in notes.archive_listing()? {
            let is_copy = match committed {
                Some(id) => entry.id == id,
                None => {
                    file_name(&path) == file_name(&plan.path)
                        && same_text(&notes.repo.blob(entry.id, &path)?, &plan.bytes)
                }
            };
            let records = if is_copy { log_beside(notes, &path)? } else { Vec::new() };
            if let Some(attempt) = finish_among(&records).and_then(Record::attempt) {
                return Ok(Some(Self { path: plan.path.clone(), attempt: attempt.to_owned() }));
            }
        }
        Ok(None)
    }
}

fn log_beside(notes: &Snapshot<'_>, path: &str) -> Result<Vec<Record>> {
    notes.committed_records(&beside(path, &notes.config.log.path))
}

/// The entry with which an archived log ends.
pub(super) fn finish_among(records: &[Record]) -> Option<&Record> {
    records.iter().rfind(|record| record.is(Event::Finish))
}

impl State<'_> {
    /// The entries of the attempts that were cut from this one with its plan, finished, and merged back.
    pub(super) fn entries_of_finished_helpers(&self) -> Result<Vec<Record>> {
        let Snapshot { repo, ref config, tree, .. } = self.notes;
        let (Some(_), Some(plan), Some(tree), Some(fork)) =
            (self.start, &self.plan, tree, self.fork())
        else {
            return Ok(Vec::new());
        };
        let select = Select {
            folder: &|folder| config.may_archive_in(folder),
            file: &|path| config.is_archive(path) && file_name(path) == file_name(&plan.path),
        };
        let mut entries = Vec::new();
        for path in repo.changes(Some(repo.tree_of(fork)?), tree, select)?.into_keys() {
            let records = log_beside(&self.notes, &path)?;
            let base = finish_among(&records).and_then(|finish| finish.value(Field::Base));
            if base == self.name.as_deref()
                && self.notes.committed(&path)?.is_some_and(|copy| same_text(&copy, &plan.bytes))
            {
                entries.extend(records);
            }
        }
        Ok(entries)
    }
}
