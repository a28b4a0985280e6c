//! What the plans and the task lists have next.

use std::borrow::Cow;

use anyhow::Result;

use super::Next;
use super::built::BuiltItems;
use super::claim::{NextClaim, is_kept_by_commands};
use super::ledger::Ledger;
use super::spent;
use crate::attempt::State;
use crate::config::{Holds, folder_of};
use crate::memory::items::{ItemKind, WorkItem, find_item, is_untouched, next_ready};
use crate::memory::label::{ItemState, plain};
use crate::memory::markdown::Item;
use crate::memory::plan::Plan;
use crate::memory::tasks::PASSED_BY;
use crate::memory::trackers::Tracker;
use crate::resume::notes::NoteDocument;
use crate::resume::stale::{
    PlanUse, doubt, doubt_of_standstill, has_work_followed, latest_list, outdated,
};
use crate::snapshot::{MOVED_ON, TaskList};

pub(super) struct ItemList<'s> {
    pub path: &'s str,
    items: Cow<'s, [WorkItem]>,
    tracker: Option<Tracker>,
    note: Option<&'s NoteDocument>,
    /// The commands for steps or tasks know its items by their ids.
    is_active: bool,
    /// It is a plan that records no progress, so only the repository can tell how far it is.
    is_unticked: bool,
    /// The list of the run of ralph that has followed its own.
    later_run: Option<&'s str>,
}

/// The active plan, the task list, one that the work has moved on to, and then any other plan.
pub(super) fn all<'s>(
    state: &'s State<'_>,
    notes: &'s [NoteDocument],
    plan_use: PlanUse,
) -> Result<Vec<ItemList<'s>>> {
    let config = &state.notes.config;
    let active = |path: &'s str, items: Cow<'s, [WorkItem]>| {
        let note = notes.iter().find(|note| note.path == path);
        ItemList {
            path,
            items,
            tracker: None,
            note,
            is_active: true,
            is_unticked: false,
            later_run: None,
        }
    };
    let mut lists = Vec::new();
    if let Some(plan) = state.plan.as_ref().filter(|_| !state.is_finished) {
        let is_unticked = plan_use == PlanUse::Unticked;
        let is_design = awaits_tasks(state, &plan.path) && is_untouched(&plan.plan.steps);
        let is_followed =
            plan_use == PlanUse::Followed && (!is_design || is_kept_by_commands(state, &plan.path));
        if is_followed || (is_unticked && !is_design && has_own_steps(state, &plan.path)) {
            lists.push(ItemList { is_unticked, ..active(&plan.path, Cow::from(&plan.plan.steps)) });
        }
    }
    if let Some((list, latest)) = state.task_list().zip(latest_list(state)) {
        let of_tasks = |list: &'s TaskList| ItemList {
            tracker: list.tracker,
            ..active(&list.path, Cow::from(&list.tasks))
        };
        let later = Some(latest).filter(|latest| latest.path != list.path);
        let later_run = later.filter(|later| list.is_run() && later.is_run()).map(|run| &*run.path);
        lists.push(ItemList { later_run, ..of_tasks(list) });
        lists.extend(later.map(|later| ItemList { is_active: false, ..of_tasks(later) }));
    }
    for note in notes.iter().filter(|note| note.holds(Holds::Plan) && !note.is_plan) {
        if has_own_steps(state, &note.path) && !is_kept_by_commands(state, &note.path) {
            let steps = Plan::parse(&note.bytes).steps;
            // The plan of a unit is believed while it is new.
            let is_unticked = is_untouched(&steps)
                && (config.work_of(&note.path).is_none()
                    || has_work_followed(state.notes.work_since(&note.path)?));
            lists.push(ItemList {
                is_active: false,
                is_unticked,
                ..active(&note.path, steps.into())
            });
        }
    }
    Ok(lists)
}

/// Whether the plan at `path` speaks for itself. What a unit's plan announces is its task list.
pub(super) fn has_own_steps(state: &State<'_>, path: &str) -> bool {
    let config = &state.notes.config;
    let list = state.task_list().filter(|list| !list.tasks.is_empty());
    let unit = list.and_then(|list| config.work_of(&list.path));
    unit.is_none() || config.work_of(path) != unit
}

/// Whether the convention puts a task list beside the plan at `path`, and there is none yet.
pub(super) fn awaits_tasks(state: &State<'_>, path: &str) -> bool {
    let config = &state.notes.config;
    let has_list = || state.task_lists().iter().any(|list| list.path == *config.tasks.path);
    config.work_of(path).is_some()
        && folder_of(path) == folder_of(&config.tasks.path)
        && !has_list()
}

impl ItemList<'_> {
    pub fn is_finished(&self) -> bool {
        self.is_active && !self.is_unticked && !self.items.is_empty()
    }

    /// Its first ready item that the repository does not show as done, if any item is ready.
    pub fn claim(
        &mut self,
        state: &State<'_>,
        notes: &[NoteDocument],
    ) -> Result<Option<NextClaim>> {
        if is_kept_by_commands(state, self.path) {
            let first = next_ready(&self.items).filter(|_| !self.is_unticked);
            return first.map(|item| NextClaim::of(state, self.path, self.next(item))).transpose();
        }
        if self.is_unticked
            && let Some(ledger) = Ledger::of_plan(state, notes, self.path)?
        {
            return Ok(self.by_ledger(&ledger));
        }
        spent::close(self.items.to_mut(), self.tracker);
        let first = next_ready(&self.items).filter(|first| spent::lacks_only_a_commit(first));
        if let Some(id) = first.map(|first| first.id.clone())
            && !state.notes.is_edited(self.path)?
        {
            let asking = self.items.to_mut().iter_mut().filter(|item| item.id == id);
            asking.for_each(|item| item.set_state(ItemState::Done));
        }
        let Some(first) = next_ready(&self.items) else { return Ok(None) };
        let mut claim = NextClaim::of(state, self.path, self.next(first))?;
        if let Some(built) =
            BuiltItems::find(&state.notes, self.path, &self.items, self.tracker, claim.since)?
        {
            return Ok(Some(self.after(&built, claim)));
        }
        claim.doubt = doubt(&self.items, self.tracker, self.note, first, claim.since);
        if claim.doubt.is_none() && first.state == ItemState::Open && self.tracker.is_none() {
            claim.doubt = doubt_of_standstill(&state.notes, self.path, &first.text)?;
        }
        if let Some(run) = self.later_run {
            claim.doubt = Some(format!("was left for {run}"));
        }
        if !self.is_unticked {
            return Ok(Some(claim));
        }
        // The plan of the active unit is still the best place to start looking.
        let doubt = Some("does not record how far the work has come".into());
        Ok(state.notes.config.work_of(self.path).map(|_| NextClaim { doubt, ..claim }))
    }

    /// The first step that `ledger` does not call done. It is written after a step's commits, so code that
    /// came with it or after it belongs to a later step.
    fn by_ledger(&mut self, ledger: &Ledger<'_>) -> Option<NextClaim> {
        ledger.close(self.items.to_mut());
        let claim = NextClaim::aged(ledger.path, self.next(next_ready(&self.items)?), ledger.since);
        let doubt = "has not recorded the last commits of code".to_owned();
        Some(NextClaim {
            doubt: (!ledger.since.is_ahead_of_code()).then_some(doubt),
            remark: Some(format!("{} calls the steps before this one complete.", ledger.path)),
            ..claim
        })
    }

    /// The claim of the `first` item, moved on past what is `built`.
    fn after(&self, built: &BuiltItems, first: NextClaim) -> NextClaim {
        let Some(item) = next_ready(&built.items) else {
            let doubt = Some("has nothing open that a later commit does not name".into());
            return NextClaim { doubt, ..first };
        };
        let is_last = self.items.last().is_some_and(|last| last.id == item.id);
        let doubt = if self.is_unticked && is_last {
            // Most plans end with a check, which leaves no commit.
            Some("has only its last step left, which no commit may show".into())
        } else if self.is_unticked && built.since.code_commits >= MOVED_ON {
            Some(outdated(built.since))
        } else {
            doubt(&built.items, self.tracker, self.note, item, built.since)
        };
        let remark = Some(built.remark(self.path));
        NextClaim { next: self.next(item), since: built.since, doubt, remark, ..first }
    }

    fn next(&self, item: &WorkItem) -> Next {
        if self.is_active {
            return Next::of_item(item);
        }
        // Without its id, a title needs the number that it had.
        let line = item.text.lines().next().and_then(|line| Item::parse(line.as_bytes()));
        let title = line.map_or(item.title.clone(), |line| plain(line.text));
        Next::of_words(self.path, &title, &item.text)
    }
}

/// The open step that the state, or the plan itself, calls the current one.
pub(super) fn named_step(
    state: &State<'_>,
    notes: &[NoteDocument],
    plan_use: PlanUse,
) -> Result<Option<NextClaim>> {
    let is_followed = |note: &NoteDocument| note.is_plan && plan_use == PlanUse::Followed;
    let mut sources = notes.iter().filter(|note| {
        (note.holds(Holds::State) || is_followed(note)) && !is_kept_by_commands(state, &note.path)
    });
    let named = sources.find_map(|note| {
        let step = find_item(state.items(ItemKind::Step), &note.document.current_step()?)?;
        let is_ready = matches!(step.state, ItemState::Open | ItemState::Doing)
            && step.priority.is_none_or(|priority| priority < PASSED_BY);
        (is_ready && plan_use != PlanUse::Leftover).then_some((note, step))
    });
    named.map(|(note, step)| NextClaim::of(state, &note.path, Next::of_item(step))).transpose()
}
