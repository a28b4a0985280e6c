//! Whether the open items of a plan or a task list can be trusted to say what is next.

use anyhow::Result;
use bstr::ByteSlice;

use super::notes::NoteDocument;
use crate::attempt::{ActivePlan, State};
use crate::config::{Holds, folder_of};
use crate::git::Blob;
use crate::memory::items::{ItemKind, WorkItem, is_untouched, priority_of};
use crate::memory::label::{ItemState, LAST, Label, Names, words};
use crate::memory::tasks::{LEFTOVER, PASSED_BY};
use crate::memory::trackers::Tracker;
use crate::snapshot::{LEFT_BEHIND, LONG_AGO, MOVED_ON, MUCH_CODE, Snapshot, TaskList, WorkSince};

/// A file without a tick is left behind after this many commits.
const QUIET_COMMITS: usize = 5;
/// A list that nobody has ticked or even edited is, after this many commits of code.
const UNHEEDED: usize = 2;
/// Words on what is next may stand unchanged through this many commits of code, in a file that is kept up.
const STANDING_WORDS: usize = 20;
/// This many versions of a file are read to learn how long something has been next.
const VERSIONS: usize = 24;
const COMPARED_LINES: usize = 20;
/// Kiro and Conductor end each list with such a box, which leaves no commit and is seldom ticked.
const LAST_CHECK: Names =
    Names("final checkpoint|最终检查点|task conductor user manual verification");

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum PlanUse {
    #[default]
    Followed,
    /// It describes the work, but progress is kept elsewhere or nowhere.
    Unticked,
    /// It lies at our default path, and the work has since moved to other notes.
    Leftover,
}

pub(super) fn plan_use(state: &State<'_>, notes: &[NoteDocument]) -> Result<PlanUse> {
    let Some(active) = &state.plan else { return Ok(PlanUse::Followed) };
    let is_worked_on =
        state.own().any(|record| record.attempt().is_some() && record.entry().step().is_some());
    if state.start().is_some() || is_worked_on || active.plan.steps.is_empty() {
        return Ok(PlanUse::Followed);
    }
    if !has_own_steps(state, &active.path) {
        return Ok(PlanUse::Unticked);
    }
    let config = &state.notes.config;
    let list = state.task_list().filter(|list| !list.tasks.is_empty() && list.path != active.path);
    let has_other_list = list.is_some_and(|list| !config.is_ours(&list.path));
    let is_begun = match has_other_list {
        true => active.plan.steps.iter().any(WorkItem::is_closed),
        false => !is_untouched(&active.plan.steps),
    };
    if !active.is_committed || is_begun {
        return Ok(PlanUse::Followed);
    }
    let is_ours = config.is_ours(&active.path);
    let closed: Vec<_> =
        state.items(ItemKind::Task).iter().filter(|task| task.is_closed()).collect();
    let has_other_tasks = !closed.is_empty() && has_other_list;
    let has_state = notes.iter().any(|note| note.holds(Holds::State) && note.path != active.path);
    Ok(if is_ours && (has_other_tasks || has_state) {
        PlanUse::Leftover
    } else if (has_other_tasks && !state.is_done(ItemKind::Task))
        || closed.iter().any(|task| is_phase_a_step(task, active))
        || ((!is_ours || has_other_list) && is_outrun(&state.notes, active, has_other_list)?)
    {
        PlanUse::Unticked
    } else {
        PlanUse::Followed
    })
}

/// Whether the work has gone on without a plan that has no closed step. A tick within a step gives it longer,
/// unless another list keeps the progress.
fn is_outrun(notes: &Snapshot<'_>, active: &ActivePlan, has_other_list: bool) -> Result<bool> {
    let since = notes.work_since(&active.path)?;
    let is_being_ticked = !has_other_list
        && since.code_commits < MOVED_ON
        && active.plan.steps.iter().any(WorkItem::has_a_tick);
    Ok(has_work_followed(since) && !is_being_ticked)
}

/// Whether the plan at `path` lists its own steps. In a unit of work, its task list does. So will the one that the
/// convention puts beside the plan, unless the plan has boxes or marks of its own.
pub(super) fn has_own_steps(state: &State<'_>, path: &str) -> bool {
    let config = &state.notes.config;
    let Some(unit) = config.work_of(path) else { return true };
    let list = state.task_list().filter(|list| !list.tasks.is_empty() && list.path != path);
    let is_design = |plan: &ActivePlan| {
        plan.path == path && is_untouched(&plan.plan.steps) && !plan.plan.can_tick.contains(&true)
    };
    let leads_to_list = folder_of(path) == folder_of(&config.tasks.path)
        && state.plan.as_ref().is_some_and(is_design);
    !leads_to_list && list.is_none_or(|list| config.work_of(&list.path) != Some(unit))
}

/// The list that tells what the work is about. That is the one with work left, unless the work has moved
/// on from it to another.
pub(super) fn latest_list<'s>(state: &'s State<'_>) -> Option<&'s TaskList> {
    let open = state.task_list().filter(|list| !list.tasks.is_empty())?;
    if state.task_lists().len() == 1 || state.notes.config.is_ours(&open.path) {
        return Some(open);
    }
    let age = |list: &TaskList| state.notes.work_since(&list.path).unwrap_or_default().code_commits;
    let lists = state.task_lists().iter().filter(|list| !list.tasks.is_empty());
    let newest = lists.min_by_key(|list| age(list))?;
    let limit = if open.is_run_like(newest) { 1 } else { MOVED_ON };
    Some(if age(open) >= age(newest) + limit { newest } else { open })
}

pub(super) fn has_work_followed(since: WorkSince) -> bool {
    !since.is_ahead_of_code() || since.commits >= QUIET_COMMITS
}

/// Why `item`, the first that is ready in another convention's file, may not be next. The words
/// follow the path of that file, which `since` is about.
pub(super) fn doubt(
    items: &[WorkItem],
    tracker: Option<Tracker>,
    note: Option<&NoteDocument>,
    item: &WorkItem,
    since: WorkSince,
) -> Option<String> {
    let priority = priority_of(items, item).filter(|_| tracker.is_none());
    let closed = items.iter().filter(|item| item.is_closed()).count();
    // An issue tracker holds work for later by design.
    let is_backlog = matches!(tracker, Some(Tracker::Beads | Tracker::Backlog));
    let is_unheeded = !is_backlog && since.is_first_version && is_untouched(items);
    let limit = if is_backlog {
        LONG_AGO
    } else if is_unheeded {
        UNHEEDED
    } else if priority == Some(PASSED_BY) {
        MOVED_ON
    } else {
        LEFT_BEHIND
    };
    let is_last = items.last().is_some_and(|last| last.id == item.id);
    // In many a PRD, the criteria of the stories are the only boxes.
    let is_prd = || {
        items.iter().all(|other| priority_of(items, other) == Some(LAST))
            && items.iter().any(|other| other.phase != item.phase)
    };
    let is_spare = (priority == Some(LAST) && !is_prd())
        || (is_last && LAST_CHECK.start(item.title.as_bytes()));
    Some(if priority == Some(LEFTOVER) {
        "has open items only in its earlier parts".into()
    } else if is_spare && item.state == ItemState::Open && closed > 0 {
        "has only optional work and checks left".into()
    } else if priority == Some(PASSED_BY) && items.last().is_some_and(is_ticked_last_check) {
        "has its final checkpoint ticked".into()
    } else if note.is_some_and(|note| note.document.is_called_done()) {
        "says that its work is complete".into()
    } else if is_unheeded && tracker.is_none() && since.code_with_it >= MUCH_CODE {
        "was committed together with code, and never ticked".into()
    } else if since.code_commits >= limit {
        outdated(since)
    } else {
        return None;
    })
}

fn is_ticked_last_check(item: &WorkItem) -> bool {
    item.state == ItemState::Done && LAST_CHECK.start(item.title.as_bytes())
}

/// Why words on what is next may be out of date. Those that were written only once age fast.
pub(super) fn doubt_of_words(since: WorkSince) -> Option<String> {
    let limit = if since.is_first_version { MOVED_ON } else { LEFT_BEHIND };
    (since.code_commits >= limit).then(|| outdated(since))
}

/// Why `text` may not be next though its file is kept up: the work has long gone on without it.
pub(super) fn doubt_of_standstill(
    notes: &Snapshot<'_>,
    path: &str,
    text: &str,
) -> Result<Option<String>> {
    // In a partial clone, each old version would be a round trip to the remote.
    let Some(head) = notes.commit.filter(|_| !notes.repo.is_partial()) else { return Ok(None) };
    let place = |file: Option<Blob>| place_in(&file?, text);
    let Some(now) = place(notes.current(path)?) else { return Ok(None) };
    // Words often name an aim that takes many commits, where a box is one piece of work.
    let limit = if text.contains("[ ]") { LEFT_BEHIND } else { STANDING_WORDS };
    let (mut next, mut code_commits) = (Some(head), 0);
    for _ in 0..VERSIONS {
        let Some(version) = next.map(|id| notes.at(id)).transpose()? else { break };
        if place(version.committed(path)?) != Some(now) {
            break;
        }
        let since = version.work_since(path)?;
        code_commits += since.code_commits;
        if code_commits >= limit {
            return Ok(Some(format!(
                "has put the same thing first for {limit} or more commits of code"
            )));
        }
        code_commits += usize::from(since.code_with_it > 0);
        next = since.before;
    }
    Ok(None)
}

/// How many open boxes in `file` are ahead of those in `text`, and how many of its first lines are there.
fn place_in(file: &[u8], text: &str) -> Option<(usize, usize)> {
    let lines = || text.lines().map(str::trim).take(COMPARED_LINES);
    let (above, rest) = file.split_at(file.find(lines().next()?)?);
    let ahead = if text.contains("[ ]") { above.find_iter("[ ]").count() } else { 0 };
    Some((ahead, lines().filter(|line| rest.contains_str(line)).count()))
}

/// How far the work has moved on from a file, as words that follow its path.
pub(super) fn outdated(since: WorkSince) -> String {
    let more = if since.code_commits >= LONG_AGO { " or more" } else { "" };
    format!("has not changed in {}{more} commits of code", since.code_commits.min(LONG_AGO))
}

fn is_phase_a_step(task: &WorkItem, active: &ActivePlan) -> bool {
    let Some(phase) = &task.phase else { return false };
    let title = Label::parse(phase.as_bytes()).map_or(phase.clone(), |label| label.title);
    active.plan.steps.iter().any(|step| words(step.title.as_bytes()) == words(title.as_bytes()))
}
