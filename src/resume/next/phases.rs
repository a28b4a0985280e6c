//! A roadmap whose phases have folders of plans, each of which gets a summary when it is carried out.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Next;
use super::claim::{NextClaim, is_kept_by_commands};
use crate::attempt::State;
use crate::config::Holds;
use crate::memory::items::{WorkItem, next_ready};
use crate::memory::label::{ItemState, plain};
use crate::memory::markdown::Item;
use crate::resume::notes::NoteDocument;
use crate::resume::stale::PlanUse;
use crate::snapshot::{PhaseFolder, Snapshot};

pub(super) enum PhaseClaim {
    Open(NextClaim),
    /// The last phase is carried out, so the roadmap has nothing to offer.
    LacksItsTick(NextClaim),
}

/// The files of the phases tell how far the work is, where the roadmap and the state may lag.
pub(super) fn claim(
    state: &State<'_>,
    notes: &[NoteDocument],
    plan_use: PlanUse,
) -> Result<Option<PhaseClaim>> {
    let roadmap = state.plan.as_ref().filter(|_| plan_use != PlanUse::Leftover);
    let Some(roadmap) = roadmap.filter(|plan| !is_kept_by_commands(state, &plan.path)) else {
        return Ok(None);
    };
    let Some(phase) = state.notes.last_phase(&roadmap.path)? else { return Ok(None) };
    let mut steps = roadmap.plan.steps.clone();
    let place = steps.iter().position(|step| unpadded(&step.id) == unpadded(phase.number()));
    let step = place.map(|at| &steps[at]);
    if let Some(note) = newer_state(state, notes, &phase)? {
        let current = note.document.current_step();
        let current = current.and_then(|id| steps.iter().position(|step| unpadded(&step.id) == id));
        // The work has skipped a phase, as when a new milestone starts.
        if current.zip(place).is_some_and(|(current, place)| current > place + 1) {
            return Ok(None);
        }
        if let Some(step) =
            step.filter(|step| !step.is_closed() && note.document.ends_the_roadmap())
        {
            let claim = NextClaim::of(state, &note.path, Next::of_item(step))?;
            let doubt = Some("says that all phases are complete".into());
            return Ok(Some(PhaseClaim::LacksItsTick(NextClaim { doubt, ..claim })));
        }
    }
    let next = match (open_plan(&state.notes, &phase, step), place) {
        (Some(plan), _) => leading(plan, step),
        (None, Some(at)) => {
            let unticked = steps[..=at].iter().rfind(|step| !step.is_closed()).map(Next::of_item);
            steps[..=at].iter_mut().for_each(|step| step.set_state(ItemState::Done));
            let Some(step) = next_ready(&steps) else {
                let Some(unticked) = unticked else { return Ok(None) };
                let claim = NextClaim::of(state, &phase.path, unticked)?;
                let doubt = Some("has a summary for each plan of the last phase".into());
                return Ok(Some(PhaseClaim::LacksItsTick(NextClaim { doubt, ..claim })));
            };
            Next::of_item(step)
        }
        (None, None) => return Ok(None),
    };
    Ok(Some(PhaseClaim::Open(NextClaim::of(state, &phase.path, next)?)))
}

/// The state, unless the folder of `phase` has changed since.
fn newer_state<'n>(
    state: &State<'_>,
    notes: &'n [NoteDocument],
    phase: &PhaseFolder,
) -> Result<Option<&'n NoteDocument>> {
    let Some(note) = notes.iter().find(|note| note.holds(Holds::State)) else { return Ok(None) };
    let age = |path: &str| state.notes.work_since(path).map(|since| since.commits);
    let is_newer = age(&note.path)? <= age(&phase.path)? && !state.notes.is_edited(&phase.path)?;
    Ok(is_newer.then_some(note))
}

fn unpadded(number: &str) -> &str {
    number.trim_start_matches('0')
}

/// The next plan without a summary or a tick, of those that have a file or that the roadmap lists in `step`.
fn open_plan(notes: &Snapshot<'_>, phase: &PhaseFolder, step: Option<&WorkItem>) -> Option<Next> {
    if step.is_some_and(WorkItem::is_closed) {
        return None;
    }
    let mut ticked = Vec::new();
    let mut plans: BTreeMap<_, _> = phase.plans.keys().map(|name| (name.clone(), None)).collect();
    let lines = step.iter().flat_map(|step| step.text.lines());
    for item in lines.filter_map(|line| Item::parse(line.as_bytes())) {
        let title = plain(item.text);
        let name = title.split(|c: char| !c.is_ascii_digit() && !"-.".contains(c)).next();
        let name = name.unwrap_or_default().trim_end_matches('-').to_owned();
        if name.split_once('-').is_some_and(|(own, _)| unpadded(own) == unpadded(phase.number())) {
            ticked.extend(item.is_ticked().then(|| name.clone()));
            plans.insert(name, Some(title));
        }
    }
    // Summaries are not always named after their plans.
    let is_open = |name: &String| !phase.summaries.contains(name) && !ticked.contains(name);
    let has_open = phase.summaries.len() < plans.len();
    let open: Vec<_> = plans.into_iter().filter(|(name, _)| has_open && is_open(name)).collect();
    let later = open.iter().find(|(name, _)| Some(name) > phase.summaries.iter().max());
    let (name, title) = later.or(open.first())?.clone();
    let path = phase.plans.get(&name).unwrap_or(&phase.path).clone();
    let own = || Some(format!("{name}: {}", notes.objective_of(phase.plans.get(&name)?)?));
    let title = title.or_else(own).unwrap_or(name.clone());
    Some(Next::of_words(&path, &title, &format!("Plan {title}")))
}

/// The step of the roadmap, led by its open `plan`.
fn leading(plan: Next, step: Option<&WorkItem>) -> Next {
    let (Some(step), Some(text), Some(path)) = (step, &plan.text, &plan.path) else { return plan };
    let mut next = Next::of_item(step);
    next.lead_with(text, path);
    next
}
