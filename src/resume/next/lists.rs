//! The plans and the task lists that may say what is next.

use std::borrow::Cow;

use anyhow::Result;

use super::Next;
use super::claim::{NextClaim, is_kept_by_commands};
use super::list::{ItemList, Upkeep};
use crate::attempt::State;
use crate::config::Holds;
use crate::memory::items::{ItemKind, WorkItem, find_item, is_untouched};
use crate::memory::label::ItemState;
use crate::memory::plan::Plan;
use crate::memory::tasks::{PASSED_BY, put_leftovers_last};
use crate::resume::notes::NoteDocument;
use crate::resume::stale::{PlanUse, has_own_steps, has_work_followed, latest_list};
use crate::snapshot::TaskList;

/// The active plan, the task list, one that the work has moved on to, and then any other plan.
pub(super) fn all<'s>(
    state: &'s State<'_>,
    notes: &'s [NoteDocument],
    plan_use: PlanUse,
) -> Result<Vec<ItemList<'s>>> {
    let active = |path: &'s str, items: Cow<'s, [WorkItem]>, upkeep| {
        let note = notes.iter().find(|note| note.path == path);
        ItemList { path, items, tracker: None, note, is_active: true, upkeep }
    };
    let mut lists = Vec::new();
    if let Some(plan) = state.plan.as_ref().filter(|_| !state.is_finished) {
        let upkeep = match plan_use {
            PlanUse::Followed => Some(Upkeep::Ticked),
            PlanUse::Unticked => has_own_steps(state, &plan.path).then_some(Upkeep::Unticked),
            PlanUse::Leftover => None,
        };
        lists.extend(upkeep.map(|upkeep| active(&plan.path, Cow::from(&plan.plan.steps), upkeep)));
    }
    if let Some((list, latest)) = state.task_list().zip(latest_list(state)) {
        let of_tasks = |list: &'s TaskList, upkeep| ItemList {
            tracker: list.tracker,
            ..active(&list.path, Cow::from(&list.tasks), upkeep)
        };
        let later = Some(latest).filter(|latest| latest.path != list.path);
        let later_run = later.filter(|later| list.is_run_like(later));
        lists.push(of_tasks(
            list,
            later_run.map_or(Upkeep::Ticked, |run| Upkeep::LeftFor(&run.path)),
        ));
        lists.extend(
            later.map(|later| ItemList { is_active: false, ..of_tasks(later, Upkeep::Ticked) }),
        );
    }
    for note in notes.iter().filter(|note| note.holds(Holds::Plan) && !note.is_plan) {
        if has_own_steps(state, &note.path) && !is_kept_by_commands(state, &note.path) {
            let mut steps = Plan::parse(&note.bytes).steps;
            put_leftovers_last(&note.bytes, &mut steps);
            // The plan of a unit is believed while it is new.
            let is_unticked = is_untouched(&steps)
                && (state.notes.config.work_of(&note.path).is_none()
                    || has_work_followed(state.notes.work_since(&note.path)?));
            let upkeep = if is_unticked { Upkeep::Unticked } else { Upkeep::Ticked };
            lists.push(ItemList { is_active: false, ..active(&note.path, steps.into(), upkeep) });
        }
    }
    Ok(lists)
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
