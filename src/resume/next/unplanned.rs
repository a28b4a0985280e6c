//! A unit of work that has a design or a specification, and no steps yet.

use anyhow::Result;

use super::Next;
use super::claim::NextClaim;
use crate::attempt::State;
use crate::config::Holds;
use crate::resume::notes::NoteDocument;
use crate::resume::stale::has_own_steps;

/// Planning is next, until code shows that the work went ahead without a plan.
pub(super) fn claim(state: &State<'_>, notes: &[NoteDocument]) -> Result<Option<NextClaim>> {
    let of_unit = |job: Holds| {
        notes
            .iter()
            .find(|note| note.holds(job) && state.notes.config.work_of(&note.path).is_some())
    };
    if state.start().is_some() || of_unit(Holds::Tasks).is_some() {
        return Ok(None);
    }
    let (missing, note) = match (of_unit(Holds::Plan), of_unit(Holds::Goal)) {
        (Some(plan), _) if !has_own_steps(state, &plan.path) => ("task list", plan),
        (None, Some(goal)) => ("plan", goal),
        _ => return Ok(None),
    };
    let work = note.document.title.as_ref().unwrap_or(&note.path);
    let title = format!("Write the {missing} for: {work}");
    let claim = NextClaim::of(state, &note.path, Next::of_words(&note.path, &title, &title))?;
    Ok(Some(claim).filter(|claim| claim.since.is_ahead_of_code()))
}
