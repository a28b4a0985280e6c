//! The active plan, and what the log says of its steps.

use std::cell::RefCell;

use anyhow::Result;

use super::Record;
use super::replay::{add_from_log, events, play};
use super::step_finder::StepFinder;
use crate::config::{Config, FixedText, Holds, NoteFile, beside, file_name, folder_of};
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
    /// In an attempt, what it has in place of steps.
    pub(super) stories: Option<Vec<WorkItem>>,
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
        Ok(Some(Self { path, plan: parsed(&bytes), bytes, is_committed, is_living, stories: None }))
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

    /// Takes away the steps that are not an attempt's work: those of a list that has stories, and the parts of a
    /// design that leads to the unit's task list. The archive has no copy of that, once it `is_finished`.
    pub(super) fn settle_for_attempt(
        &mut self,
        notes: &Snapshot<'_>,
        config: &Config,
        is_finished: bool,
    ) -> Result<()> {
        let (Config { plan, tasks, .. }, steps) = (config.as_written(), &self.plan.steps);
        let is_research = |step: &WorkItem| step.id == "0" && RESEARCH.start(step.title.as_bytes());
        let is_planning = tasks.path.is_per_work()
            && file_name(&plan.path) == file_name(&self.path)
            && is_untouched(steps)
            && (steps.first().is_some_and(is_research) || self.is_design(notes)?)
            && (is_finished || notes.get(&beside(&self.path, &tasks.path))?.is_some());
        self.stories = stories(config, &self.path, &self.bytes, steps);
        if is_planning || self.stories.is_some() {
            (self.plan.steps, self.plan.can_tick) = Default::default();
        }
        Ok(())
    }

    /// Whether it has no boxes, and stands beside a specification as in Kiro and OpenSpec.
    fn is_design(&self, notes: &Snapshot<'_>) -> Result<bool> {
        if !self.is_living || self.plan.steps.is_empty() || self.plan.can_tick.contains(&true) {
            return Ok(false);
        }
        let is_spec = |note: &NoteFile| {
            note.holds == Holds::Goal && folder_of(&note.path) == folder_of(&self.path)
        };
        Ok(notes.note_files()?.iter().any(is_spec))
    }

    /// Its stories, or else its steps.
    pub(super) fn items(&self) -> &[WorkItem] {
        self.stories.as_ref().unwrap_or(&self.plan.steps)
    }

    /// How many of those are closed, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        let items = self.items();
        (items.iter().filter(|item| item.is_closed()).count(), items.len())
    }
}

/// The tasks of a plan that is JSON, or is a task list and has some outside its `steps`. In a unit of work, that has to be all.
fn stories(config: &Config, path: &str, bytes: &[u8], steps: &[WorkItem]) -> Option<Vec<WorkItem>> {
    if !is_json(path) && !config.holds(path).contains(&Holds::Tasks) {
        return None;
    }
    let tasks = TaskList::parse(path, bytes, None).unwrap_or_default().tasks;
    let is_in_a_step = |task: &WorkItem| {
        let above = steps[..steps.partition_point(|step| step.line <= task.line)].last();
        above.is_some_and(|step| task.line < step.line + step.text.lines().count())
    };
    let outside = tasks.iter().filter(|task| !is_in_a_step(task)).count();
    let needed = if config.work_of(path).is_some() { tasks.len().max(1) } else { 1 };
    (is_json(path) || outside >= needed).then_some(tasks)
}

/// The last plan is kept, since a loop reads the same one several times a turn.
fn parsed(bytes: &Blob) -> Plan {
    thread_local!(static LAST: RefCell<Option<(Blob, Plan)>> = const { RefCell::new(None) });
    LAST.with_borrow_mut(|last| {
        last.take_if(|(known, _)| **known != **bytes);
        last.get_or_insert_with(|| (bytes.clone(), Plan::parse(bytes))).1.clone()
    })
}
