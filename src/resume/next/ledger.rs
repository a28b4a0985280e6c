//! The ledger of superpowers, which lists the steps of a plan that are done, as in `Task 3: complete`.

use std::collections::HashSet;

use anyhow::Result;

use crate::attempt::State;
use crate::memory::items::WorkItem;
use crate::memory::label::{ItemState, Label, Names};
use crate::memory::markdown::prose;
use crate::resume::notes::NoteDocument;
use crate::snapshot::WorkSince;

const LEDGER: &str = ".superpowers/sdd/progress.md";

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
        let Some(note) = notes.iter().find(|note| note.path.ends_with(LEDGER)) else {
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

/// The next plan's lines begin at a title, or at a line `Plan:`.
fn done_of_last_plan(text: &[u8]) -> HashSet<String> {
    let mut done = HashSet::new();
    for line in prose(text) {
        if line.text.starts_with(b"# ") || Names("plan").value_in(line.text).is_some() {
            done.clear();
        } else if let Some(label) = Label::parse(line.text).filter(|label| label.unit == "task") {
            let status = label.title.split(['(', ',', '.', '—']).next().unwrap_or_default();
            match ItemState::of_section(status.as_bytes()) {
                Some(state) if state.is_closed() => done.insert(label.id),
                Some(_) => done.remove(&label.id),
                None => continue,
            };
        }
    }
    done
}
