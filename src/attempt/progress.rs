//! The active plan, and what the log says of its steps.

use std::borrow::Cow;
use std::cell::RefCell;

use anyhow::Result;

use super::Record;
use super::replay::{add_from_log, events, play};
use super::step_finder::StepFinder;
use crate::config::{Config, FixedText, beside, file_name};
use crate::git::Blob;
use crate::memory::items::{WorkItem, is_untouched};
use crate::memory::label::{ItemState, Names};
use crate::memory::markdown::unticked;
use crate::memory::plan::Plan;
use crate::memory::text::same_text;
use crate::memory::trackers::is_json;
use crate::snapshot::{Files, Snapshot, TaskList};

const RESEARCH: Names = Names("research|outline");

#[derive(Clone)]
pub struct ActivePlan {
    pub path: String,
    pub bytes: Blob,
    /// Its steps are done if the file or the log says so.
    pub plan: Plan,
    pub is_committed: bool,
    /// It is edited as work goes on, and its own boxes show what is done.
    pub is_living: bool,
}

impl ActivePlan {
    /// The highest version in the commit or, if that has none, in the work tree.
    pub fn read(notes: &Snapshot<'_>) -> Result<Option<Self>> {
        let committed = notes.committed_plans()?.pop();
        let is_committed = committed.is_some();
        let path = if is_committed { committed } else { notes.plans_on_disk()?.pop() };
        let Some(path) = path else { return Ok(None) };
        let bytes = if is_committed { notes.committed(&path)? } else { notes.on_disk(&path)? };
        let mut bytes = bytes.unwrap_or_default();
        let is_living = notes.config.plan.policy.is_for_working_files();
        if is_living {
            bytes = notes.on_disk(&path)?.unwrap_or(bytes);
        } else if notes.config.plan.policy.fixed_text() == FixedText::AllButTicks
            && let Ok(Some(ticked)) = notes.on_disk(&path)
            && same_text(&unticked(&ticked), &unticked(&bytes))
        {
            bytes = ticked;
        }
        Ok(Some(Self { path, plan: parsed(&bytes), bytes, is_committed, is_living }))
    }

    /// Plays `records` over the steps.
    pub fn close_steps<'r>(
        &mut self,
        notes: &Snapshot<'_>,
        records: impl Iterator<Item = &'r Record>,
    ) -> Result<()> {
        let in_file = self.is_living.then(|| self.plan.steps.clone());
        let mut finder = StepFinder::new(notes, &self.path);
        for record in events(records) {
            if let Some(at) = finder.find(record, &mut self.plan.steps)? {
                play(record, &mut self.plan.steps[at]);
            }
        }
        // In a living plan, a step's own box has the last word on whether it is done.
        let ticked =
            in_file.into_iter().flatten().zip(&mut self.plan.steps).zip(&self.plan.can_tick);
        for ((in_file, step), _) in ticked.filter(|(_, can_tick)| **can_tick) {
            let logged = std::mem::replace(step, in_file);
            if step.state == ItemState::Blocked && logged.state == ItemState::Open {
                *step = logged;
            } else {
                add_from_log(step, logged);
            }
        }
        Ok(())
    }

    /// Whether it belongs to a unit of work that has a task list.
    pub(super) fn has_list_beside(&self, notes: &Snapshot<'_>) -> Result<bool> {
        let list = &notes.config.as_written().tasks.path;
        Ok(list.is_per_work() && notes.get(&beside(&self.path, list))?.is_some())
    }

    /// Takes away the phases of spec-kit's template, which are those of writing the unit's task list.
    pub(super) fn drop_phases_of_planning(&mut self, config: &Config) {
        let Config { plan, tasks, .. } = config.as_written();
        let awaits_list =
            tasks.path.is_per_work() && file_name(&plan.path) == file_name(&self.path);
        let is_research = |step: &WorkItem| step.id == "0" && RESEARCH.start(step.title.as_bytes());
        let steps = &self.plan.steps;
        if awaits_list && steps.first().is_some_and(is_research) && is_untouched(steps) {
            (self.plan.steps, self.plan.can_tick) = Default::default();
        }
    }

    /// Its steps or, if it is JSON, its stories.
    pub(super) fn items(&self) -> Cow<'_, [WorkItem]> {
        stories(&self.path, &self.bytes).map_or(Cow::Borrowed(&self.plan.steps), Cow::Owned)
    }

    /// How many of those are closed, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        let items = self.items();
        (items.iter().filter(|item| item.is_closed()).count(), items.len())
    }
}

/// What a plan in JSON has in place of steps.
pub(super) fn stories(path: &str, bytes: &[u8]) -> Option<Vec<WorkItem>> {
    is_json(path).then(|| TaskList::parse(path, bytes, None).unwrap_or_default().tasks)
}

/// The last plan is kept, since a loop reads the same one several times a turn.
fn parsed(bytes: &Blob) -> Plan {
    thread_local!(static LAST: RefCell<Option<(Blob, Plan)>> = const { RefCell::new(None) });
    LAST.with_borrow_mut(|last| {
        last.take_if(|(known, _)| **known != **bytes);
        last.get_or_insert_with(|| (bytes.clone(), Plan::parse(bytes))).1.clone()
    })
}
