//! Where the work is: the branch, the unit of work, the plan and its steps.

use anyhow::Result;
use serde_json::{Value, json};

use super::notes::NoteDocument;
use super::stale::{PlanUse, has_own_steps};
use super::{Block, Prelude, Section, SectionKind, full_command};
use crate::attempt::{ActivePlan, State, name_some};
use crate::config::CONFIG_PATH;
use crate::memory::items::WorkItem;
use crate::memory::text::{clip, one_line};

const TITLE_BYTES: usize = 120;
const NAMED_UNITS: usize = 6;
/// Of a plan with more steps than this, an outline under a budget starts near the first open one.
const LONG_PLAN: usize = 30;

pub(super) fn facts(state: &State<'_>) -> Value {
    let plan = state.plan.as_ref().map(|active| {
        let (done, total) = active.progress();
        json!({
            "path": active.path, "committed": active.is_committed, "done": done, "total": total,
            "out_of_scope": active.plan.out_of_scope,
        })
    });
    json!({
        "branch": state.notes.branch,
        "attempt": state.name,
        "finished": state.is_finished,
        "base": state.base.as_ref().map(|base| &base.name),
        "work": state.notes.config.work(),
        "plan": plan,
    })
}

pub(super) fn gather(
    state: &State<'_>,
    notes: &[NoteDocument],
    prelude: &mut Prelude,
) -> Result<()> {
    let shows_steps = |active: &&ActivePlan| match prelude.plan_use {
        PlanUse::Followed => true,
        // Beside a task list, the numbered headings of a design are only its chapters.
        PlanUse::Unticked => has_own_steps(state, &active.path),
        PlanUse::Leftover => false,
    };
    if let Some(active) = state.plan.as_ref().filter(shows_steps) {
        prelude.add(outline(state, active, prelude));
    }
    let mut lines = place(state);
    lines.extend(progress(state, notes, prelude.plan_use));
    if may_advise_notes(state) && state.notes.policy.is_none() && !state.notes.has(CONFIG_PATH)? {
        lines.push("Nothing is guarded on this branch: `git scratch init` sets that up.".into());
    }
    let lines: Vec<_> = lines.iter().map(one_line).collect();
    prelude.add(Section::prose(SectionKind::Position, "", full_command(state), &lines.join("\n")));
    Ok(())
}

fn may_advise_notes(state: &State<'_>) -> bool {
    state.notes.is_work_tree() && !crate::gist::holds_plan(state.notes.repo)
}

fn place(state: &State<'_>) -> Vec<String> {
    let notes = &state.notes;
    let commit = notes.commit.map(|commit| commit.short()).unwrap_or_default();
    let mut lines = vec![match &notes.branch {
        Some(branch) => format!("Branch: {branch}"),
        None => format!("Commit: {commit}"),
    }];
    let name = state.name.as_ref().filter(|_| state.name != notes.branch);
    lines.extend(name.map(|name| format!("Attempt: {name}")));
    lines.extend(state.base.iter().map(|base| format!("Base: {}", base.name)));
    if let Some(work) = notes.config.work() {
        lines.push(format!("Work: {}, because {}", work.name, work.reason));
        if !work.others.is_empty() {
            let others = name_some(&work.others, NAMED_UNITS);
            lines.push(format!("Also open: {others}; `git scratch resume --work NAME` shows one"));
        }
    }
    lines
}

fn progress(state: &State<'_>, notes: &[NoteDocument], plan_use: PlanUse) -> Vec<String> {
    if state.is_finished {
        return vec!["This attempt is finished and archived. What is left is to merge it.".into()];
    }
    if let (None, Some(over)) = (&state.plan, &state.finished_plan) {
        return vec![format!("Plan: {} was finished by {}", over.path, over.attempt)];
    }
    let Some(active) = &state.plan else {
        let has_nothing = state.records.is_empty()
            && state
                .task_lists()
                .iter()
                .all(|list| list.tasks.is_empty() && list.completed.is_empty())
            && !state.notes.config.has_work()
            && notes.iter().all(|note| note.is_ours);
        let advice = "No plan yet: `git scratch plan init GOAL` writes one.";
        return Vec::from_iter((has_nothing && may_advise_notes(state)).then(|| advice.into()));
    };
    let (path, mark) = (&active.path, if active.is_committed { "" } else { " (uncommitted)" });
    let mut lines = vec![match active.progress() {
        (_, 0) => format!("Plan: {path}{mark}"),
        _ if plan_use == PlanUse::Leftover => {
            format!("Plan: {path} looks left over, and is passed over")
        }
        _ if plan_use == PlanUse::Unticked => {
            format!(
                "Plan: {path}, which does not record progress; its steps may be done or dropped"
            )
        }
        (done, total) => format!("Plan: {path}{mark}, {done} of {total} steps done"),
    }];
    lines.extend(state.revision_reason().map(|reason| format!("Revised because: {reason}")));
    lines
}

fn outline(state: &State<'_>, active: &ActivePlan, prelude: &Prelude) -> Section {
    let (steps, is_whole) = (&active.plan.steps, prelude.budget.is_none());
    let closed_at_top = steps.iter().take_while(|step| step.is_closed()).count();
    let beyond =
        if is_whole || steps.len() <= LONG_PLAN { 0 } else { closed_at_top.saturating_sub(2) };
    let block = |step: &WorkItem| {
        let title = if is_whole { step.title.clone() } else { clip(&step.title, TITLE_BYTES) };
        let data = json!({ "id": step.id, "title": title, "done": step.is_closed() });
        let skipped = step.skipped.as_ref().map(|why| format!(" (skipped: {})", one_line(why)));
        let line = match prelude.plan_use {
            PlanUse::Followed => format!("- [{}] {} {title}", step.state.mark(), step.id),
            _ => format!("- {} {title}", step.id),
        };
        Block::new(line + &skipped.unwrap_or_default(), data)
    };
    let command = match state.notebook {
        Some(_) => "git scratch plan show".into(),
        None => full_command(state),
    };
    let blocks = steps[beyond..].iter().map(block);
    Section { beyond, ..Section::new(SectionKind::Outline, "Steps", "step", command, blocks) }
}
