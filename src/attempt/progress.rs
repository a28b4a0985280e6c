//! The active plan, and what the log says of its steps.

use std::cell::RefCell;

use anyhow::Result;

use super::Record;
use super::replay::{add_from_log, events, play};
use super::step_finder::StepFinder;
use crate::config::{Config, FixedText, Holds, beside, file_name, folder_of, is_under};
use crate::git::{Blob, Select};
use crate::memory::entry::{Event, Field};
use crate::memory::items::{WorkItem, is_untouched};
use crate::memory::label::{ItemState, Names};
use crate::memory::markdown::unticked;
use crate::memory::plan::Plan;
use crate::memory::text::same_text;
use crate::memory::trackers::is_json;
use crate::snapshot::{Snapshot, TaskList};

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
    /// In an attempt where it has no steps, those of the task list beside it.
    pub(super) unit_tasks: Vec<WorkItem>,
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
        Ok(Some(Self {
            path,
            plan: parsed(&bytes),
            bytes,
            is_committed,
            is_living,
            stories: None,
            unit_tasks: Vec::new(),
        }))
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
    /// design that leads to its unit's task list. `own` are the attempt's entries, and `notes` hold that unit.
    pub(super) fn settle_for_attempt(
        &mut self,
        notes: &Snapshot<'_>,
        own: &[&Record],
    ) -> Result<()> {
        let is_finished = own.iter().any(|record| record.is(Event::Finish));
        // The archive has only the plan of a finished attempt.
        let first_path = own
            .iter()
            .find(|record| record.is(Event::Start))
            .and_then(|start| start.value(Field::Plan));
        let home = first_path.filter(|_| is_finished).unwrap_or(&self.path).to_owned();
        let Config { plan, tasks, .. } = notes.config.as_written();
        self.stories = stories(&notes.config, &self.path, &self.bytes, &self.plan.steps);
        if self.stories.is_some() {
            (self.plan.steps, self.plan.can_tick) = Default::default();
        }
        if self.stories.is_some() || !tasks.path.is_per_work() || !is_untouched(&self.plan.steps) {
            return Ok(());
        }
        let list = beside(&home, &tasks.path);
        // The list may be empty, since `task archive` has taken its tasks.
        let text = notes.current(&list).ok().flatten();
        let is_planning = file_name(&plan.path) == file_name(&home)
            && (self.starts_with_research() && (text.is_some() || is_finished)
                || text.is_some() && self.is_design() && has_specification(notes, &home)?);
        if is_planning {
            (self.plan.steps, self.plan.can_tick) = Default::default();
        }
        if let Some(text) = text.filter(|_| self.plan.steps.is_empty()) {
            self.unit_tasks = TaskList::parse(&list, &text, None).unwrap_or_default().tasks;
        }
        Ok(())
    }

    /// Whether its steps are the phases of spec-kit's template.
    fn starts_with_research(&self) -> bool {
        let is_research = |step: &WorkItem| step.id == "0" && RESEARCH.start(step.title.as_bytes());
        self.plan.steps.first().is_some_and(is_research)
    }

    /// Whether it is another convention's, has nothing to tick, and does not call its parts steps.
    fn is_design(&self) -> bool {
        let is_called_so = |step: &WorkItem| Names("step|task").start(step.first_line().as_bytes());
        self.is_living
            && !self.plan.can_tick.contains(&true)
            && !self.plan.steps.is_empty()
            && !self.plan.steps.iter().any(is_called_so)
    }

    /// What shows how far an attempt of it has come: its stories, or else its steps, or else its unit's tasks.
    pub(super) fn measure(&self) -> &[WorkItem] {
        if self.items().is_empty() { &self.unit_tasks } else { self.items() }
    }

    /// Its stories, or else its steps.
    pub(super) fn items(&self) -> &[WorkItem] {
        self.stories.as_ref().unwrap_or(&self.plan.steps)
    }

    /// How many of those are closed, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        closed_of_all(self.items())
    }

    /// Like [`Self::progress`], counted in the unit's tasks where it has no steps.
    pub fn progress_of_attempt(&self) -> (usize, usize) {
        closed_of_all(self.measure())
    }
}

fn closed_of_all(items: &[WorkItem]) -> (usize, usize) {
    (items.iter().filter(|item| item.is_closed()).count(), items.len())
}

/// Whether a goal stands beside the plan at `path`. A unit that `start` made for a plan has none.
fn has_specification(notes: &Snapshot<'_>, path: &str) -> Result<bool> {
    let is_goal = |file: &str| {
        folder_of(file) == folder_of(path) && notes.config.holds(file).contains(&Holds::Goal)
    };
    Ok(!notes
        .files(Select { folder: &|folder| is_under(path, folder), file: &is_goal })?
        .is_empty())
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
