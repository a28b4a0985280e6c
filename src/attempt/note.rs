//! Adding an entry to the attempt's log.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::State;
use crate::atomic::UNFINISHED;
use crate::error::fail;
use crate::git::{Repo, Select};
use crate::guard::secrets::{self, mask_text};
use crate::memory::entry::{Draft, Event, Field};
use crate::memory::items::{ItemKind, WorkItem, bare_id};
use crate::memory::text::{one_line, printable};
use crate::notebook::Notebook;
use crate::notebook::command::Ran;

const NAMED_FILES: usize = 12;

/// What `log add` is given.
#[derive(Clone, Debug, Default)]
pub struct LogNote {
    pub text: String,
    /// The next open step, if not given.
    pub step: Option<String>,
    /// It is written before acting.
    pub intent: bool,
    /// It is a far-reaching choice that the human should see.
    pub decision: bool,
    pub failed: Vec<String>,
    pub next: Option<String>,
    pub ran: Option<Ran>,
}

impl LogNote {
    /// Finds what would stop the entry, so that no command is run in vain.
    pub fn check(&self) -> Result<()> {
        if printable(&self.text).trim().is_empty() {
            fail!("the entry has no text"; "say what happened");
        }
        let mut texts =
            [&self.text].into_iter().chain(&self.failed).chain(&self.next).chain(&self.step);
        texts.try_for_each(|text| secrets::refuse_in("the entry", text))
    }
}

#[derive(Debug, Serialize)]
pub struct Added {
    pub path: String,
    /// As it now stands in the log.
    pub entry: String,
    pub warning: Option<String>,
}

/// Appends `note` with its time, step, changed files and attempt.
pub fn add_entry(notebook: &Notebook, note: LogNote) -> Result<Added> {
    note.check()?;
    let status = notebook.repo.meanwhile(Repo::status);
    let state = State::here(notebook)?;
    let plan = state.plan.as_ref().filter(|active| !active.plan.steps.is_empty());
    let asked = note.step.as_deref().map(bare_id).filter(|id| !id.is_empty());
    let known = match asked {
        Some(id) => state.item(ItemKind::Step, id),
        None => state.presumed_step()?,
    };
    // A wrong number is no reason to lose the note.
    let warning = asked.zip(plan).filter(|_| known.is_none());
    let warning = warning.map(|(id, plan)| format!("{} has no step {id}", plan.path));
    let unexplained = note.ran.as_ref().filter(|ran| !ran.passed() && note.failed.is_empty());
    let failed_run = unexplained.map(Ran::failure);
    let changed = status()?.into_iter().map(|line| line.path);
    let mut draft = note
        .ran
        .iter()
        .fold(Draft::new(note.text), |draft, ran| with_run(draft, Field::Command, ran))
        .with(Field::Files, state.changed_files(changed)?)
        .with_all(Field::Failed, note.failed.into_iter().chain(failed_run))
        .with_all(Field::Next, note.next)
        .with_all(Field::Intent, note.intent.then_some("written before acting"));
    if note.decision {
        draft = draft.event(Event::Decision);
    }
    draft.step = known.map(|step| &*step.id).or(asked).map(str::to_owned);
    Ok(Added { warning, ..state.append(notebook, draft)? })
}

/// Refuses `text` if it is empty or holds a secret.
pub fn check_text(what: &str, text: &str) -> Result<()> {
    secrets::require_text(what, text, "say it in a few words")
}

/// `field` says who chose the command.
pub(super) fn with_run(draft: Draft, field: Field, ran: &Ran) -> Draft {
    draft
        .with(field, &ran.command)
        .with(Field::Exit, ran.exit_code.to_string())
        .with(Field::Output, &ran.output)
}

/// `a, b, and 3 more`.
pub fn name_some(names: &[String], limit: usize) -> String {
    let mut named: Vec<_> =
        names.iter().take(limit).map(|name| mask_text(&one_line(name))).collect();
    named.extend((names.len() > limit).then(|| format!("and {} more", names.len() - limit)));
    named.join(", ")
}

impl State<'_> {
    /// The step that an entry is about if it names none. Beside other notes a plan may have been
    /// left behind, and an entry on one of its steps would make it look alive.
    fn presumed_step(&self) -> Result<Option<&WorkItem>> {
        let next = self.next_of(ItemKind::Step);
        let is_worked_on =
            self.start.is_some() || self.own().any(|record| record.entry().step().is_some());
        if next.is_none() || is_worked_on {
            return Ok(next);
        }
        let is_alone =
            self.notes.note_files()?.iter().all(|note| self.notes.config.is_ours(&note.path))
                && !self.items(ItemKind::Task).iter().any(WorkItem::is_closed);
        Ok(next.filter(|_| is_alone))
    }

    pub(super) fn append(&self, notebook: &Notebook, draft: Draft) -> Result<Added> {
        let draft = draft.with_all(Field::Attempt, self.name.clone());
        let entry = notebook.append_entry(&draft, self.plan.as_ref().map(|plan| &*plan.path))?;
        Ok(Added { path: notebook.config.log.path.to_string(), entry, warning: None })
    }

    /// The `uncommitted` files, and those that were committed since the last entry.
    pub(super) fn changed_files(
        &self,
        uncommitted: impl Iterator<Item = String>,
    ) -> Result<String> {
        let mut paths: BTreeSet<_> = uncommitted.collect();
        let (repo, config) = (self.notes.repo, &self.notes.config);
        for commit in self.unlogged_commits()? {
            if let [parent] = commit.parents[..] {
                paths.extend(
                    repo.changes(Some(repo.tree_of(parent)?), commit.tree, Select::ALL)?
                        .into_keys(),
                );
            }
        }
        let is_news = |path: &String| {
            *path != *config.log.path && !path.ends_with(UNFINISHED) && !config.is_archive(path)
        };
        Ok(name_some(&paths.into_iter().filter(is_news).collect::<Vec<_>>(), NAMED_FILES))
    }
}
