//! How far a plan without ticks has come, by the ledger that is kept for it.

use std::collections::HashSet;

use anyhow::Result;

use crate::attempt::State;
use crate::memory::items::WorkItem;
use crate::memory::label::ItemState;
use crate::memory::ledger::done_of_last_plan;
use crate::resume::notes::NoteDocument;
use crate::snapshot::{FileUse, WorkSince, use_of};

pub(super) struct Ledger<'n> {
    pub path: &'n str,
    pub since: WorkSince,
    /// The ids of the steps that it calls done.
    done: HashSet<String>,
}

impl<'n> Ledger<'n> {
    /// One that changed after the plan at `path`. An older one tells of another plan.
    pub fn of_plan(
        state: &State<'_>,
        notes: &'n [NoteDocument],
        path: &str,
    ) -> Result<Option<Self>> {
        let Some(note) = notes.iter().find(|note| use_of(&note.path) == Some(FileUse::Ledger))
        else {
            return Ok(None);
        };
        let (since, done) = (state.notes.work_since(&note.path)?, done_of_last_plan(&note.bytes));
        let is_newer = !done.is_empty() && since.commits < state.notes.work_since(path)?.commits;
        Ok(is_newer.then_some(Self { path: &note.path, since, done }))
    }

    pub fn close(&self, steps: &mut [WorkItem]) {
        let done = steps.iter_mut().filter(|step| self.done.contains(&step.id));
        done.for_each(|step| step.set_state(ItemState::Done));
    }
}
