//! A unit of work that has a design or a specification, and no plan yet.

use anyhow::Result;

use super::Next;
use super::claim::NextClaim;
use crate::attempt::State;
use crate::config::Holds;
use crate::resume::notes::NoteDocument;

/// Planning is next, until code shows that the work went ahead without a plan.
pub(super) fn claim(state: &State<'_>, notes: &[NoteDocument]) -> Result<Option<NextClaim>> {
    let of_unit = || notes.iter().filter(|note| state.notes.config.work_of(&note.path).is_some());
    let has_steps = of_unit().any(|note| note.holds(Holds::Plan) || note.holds(Holds::Tasks));
    let design = of_unit().find(|note| note.holds(Holds::Goal));
    let Some(design) = design.filter(|_| !has_steps && state.start().is_none()) else {
        return Ok(None);
    };
    let title =
        format!("Write the plan for: {}", design.document.title.as_ref().unwrap_or(&design.path));
    let next = Next::of_words(&design.path, &title, &title);
    let claim = NextClaim::of(state, &design.path, next)?;
    Ok(Some(claim).filter(|claim| claim.since.is_ahead_of_code()))
}
