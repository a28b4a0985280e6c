//! A ledger: a state that lists which steps of a plan are done, in lines such as `Task 3: complete`.

use anyhow::Result;

use crate::attempt::State;
use crate::config::Holds;
use crate::memory::items::WorkItem;
use crate::memory::label::{ItemState, Label};
use crate::memory::markdown::prose;
use crate::resume::notes::NoteDocument;
use crate::snapshot::WorkSince;

/// One step may be called complete by chance.
const LEAST_LINES: usize = 2;

pub(super) struct Ledger<'n> {
    pub path: &'n str,
    pub since: WorkSince,
    /// The ids of the steps that it calls done.
    done: Vec<String>,
}

impl<'n> Ledger<'n> {
    /// One that changed after the plan at `path`. An older one tells of another plan.
    pub fn of_plan(
        state: &State<'_>,
        notes: &'n [NoteDocument],
        path: &str,
    ) -> Result<Option<Self>> {
        for note in notes.iter().filter(|note| note.holds(Holds::State)) {
            let done = last_run(&note.bytes);
            if done.len() >= LEAST_LINES {
                let since = state.notes.work_since(&note.path)?;
                if since.commits < state.notes.work_since(path)?.commits {
                    return Ok(Some(Self { path: &note.path, since, done }));
                }
            }
        }
        Ok(None)
    }

    pub fn close(&self, steps: &mut [WorkItem]) {
        let done = steps.iter_mut().filter(|step| self.done.contains(&step.id));
        done.for_each(|step| step.set_state(ItemState::Done));
    }
}

/// The ids that `text` calls done. Where the first of them comes again, the next plan's begin.
fn last_run(text: &[u8]) -> Vec<String> {
    let mut done = Vec::new();
    for label in prose(text).into_iter().filter_map(|line| Label::parse(line.text)) {
        if label.unit == "task"
            && ItemState::of_value(label.title.as_bytes()) == Some(ItemState::Done)
        {
            if done.first() == Some(&label.id) {
                done.clear();
            }
            done.push(label.id);
        }
    }
    done
}
