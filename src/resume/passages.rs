//! The state and the background, from whichever note has them.

use super::notes::{NoteDocument, in_use};
use super::{Prelude, Section, SectionKind};
use crate::attempt::State;
use crate::config::Holds;
use crate::memory::boxes::Boxes;
use crate::memory::label::Names;
use crate::memory::markdown::prose;
use crate::memory::passage::{Passage, Topic, names_blank_form};

/// Under a budget, a kind of section quotes from this many files, and names the others.
const FILES: usize = 3;
/// Sections of a task file that are about all its tasks.
const REMARKS: Names = Names("notes|note|instructions|important|important notes|reminders|备注");
/// The sections that spec-kit writes alike into every feature.
const BOILERPLATE: Names = Names(
    "documentation this feature|format id p story description|parallel team strategy|incremental delivery",
);
/// Of the other prose in a task file, so many passages from its end are background.
const LAST_PASSAGES: usize = 3;
/// More text than this above the entries of a log is no mere preamble.
const PREAMBLE_BYTES: usize = 1500;

/// Where the work stands: the files that hold the state, then such sections of the others.
pub(super) fn gather_state(notes: &[NoteDocument], prelude: &mut Prelude) {
    let changes = |note: &&NoteDocument| {
        note.holds.iter().any(|job| !matches!(job, Holds::Rules | Holds::Goal))
    };
    let mut ranked = in_use(notes, prelude.plan_use);
    ranked.retain(changes);
    ranked.sort_by_key(|note| !note.holds(Holds::State));
    let mut sections = Vec::new();
    for note in ranked {
        let document = &note.document;
        let mut passages: Vec<_> = document.on(Topic::State).collect();
        if note.holds(Holds::State) {
            let (top, others): (Vec<_>, Vec<_>) =
                note.document.unlabelled().partition(|p| p.heading.is_empty());
            let place = passages.len().min(1);
            passages.splice(place..place, top);
            // Beside sections that are named for the state, the others are background.
            passages.extend(others.into_iter().filter(|_| place == 0));
        } else if note.holds(Holds::Log) && !note.is_ours {
            // A session that writes above the entries, in no shape of an entry, reports the present.
            let is_report = |p: &&Passage| p.heading.is_empty() && p.text.len() > PREAMBLE_BYTES;
            passages.extend(note.document.unlabelled().filter(is_report));
        } else if let Some(last) = passages.iter().rposition(|passage| passage.is_named) {
            // A working file grows at its end, so its last word on the state is the newest.
            passages.rotate_left(last);
        }
        passages.retain(|passage| !names_blank_form(passage.heading.as_bytes()));
        let place = passages.len().min(2);
        passages.splice(place..place, document.on(Topic::Next));
        let section = note.section((SectionKind::State, "State"), passages, &mut prelude.said);
        sections.push(Section { excerpt: Some(500), ..section });
    }
    add_some(sections, prelude);
}

/// Decisions and risks, and whatever else the plan and the state say.
pub(super) fn gather_background(state: &State<'_>, notes: &[NoteDocument], prelude: &mut Prelude) {
    let mut ranked = in_use(notes, prelude.plan_use);
    ranked.retain(|note| !note.holds(Holds::Rules) && !note.holds(Holds::Log));
    ranked.sort_by_key(|note| (!note.is_plan, !note.holds(Holds::State)));
    let mut sections = Vec::new();
    for note in ranked {
        let (document, topics) = (&note.document, [Topic::Decisions, Topic::Lessons, Topic::Risks]);
        let mut passages: Vec<_> = topics.iter().flat_map(|topic| document.on(*topic)).collect();
        if note.is_plan
            || note.holds(Holds::State)
            || state.notes.config.work_of(&note.path).is_some()
        {
            passages.extend(document.on(Topic::Design));
        }
        if note.is_plan || note.holds(Holds::State) {
            let is_other = |passage: &&Passage| {
                passage.is_detail
                    || matches!(passage.topic, None | Some(Topic::Summary | Topic::Goal))
            };
            passages.extend(document.passages.iter().filter(is_other));
        }
        if !note.is_ours && !note.is_plan && (note.holds(Holds::Tasks) || note.holds(Holds::Plan)) {
            let others = note
                .document
                .unlabelled()
                .filter(|passage| !Boxes::of(passage.text.as_bytes()).any());
            let (remarks, others): (Vec<_>, Vec<_>) = others.partition(|passage| {
                passage.heading.is_empty() || REMARKS.name(passage.heading.as_bytes())
            });
            passages.extend(remarks);
            // Such a file grows at its end.
            passages.extend(&others[others.len().saturating_sub(LAST_PASSAGES)..]);
        }
        passages.retain(|passage| {
            let heading = passage.heading.as_bytes();
            // GSD keeps there how long each plan took.
            let is_timing = note.holds(Holds::State) && Names("performance metrics").name(heading);
            !BOILERPLATE.name(heading)
                && !is_timing
                && !Names("parallel example").start(heading)
                && !names_blank_form(heading)
        });
        // Prose can be cut anywhere, and a drawing or a listing cannot.
        passages.sort_by_cached_key(|passage| is_mostly_code(&passage.text));
        let title = if note.is_plan { "More of the plan" } else { "Background" };
        let section = note.section((SectionKind::Background, title), passages, &mut prelude.said);
        sections.push(Section { excerpt: Some(400), ..section });
    }
    add_some(sections, prelude);
}

fn is_mostly_code(text: &str) -> bool {
    let outside: usize = prose(text.as_bytes()).iter().map(|line| line.text.len()).sum();
    outside < text.len() / 4
}

/// Adds the first few of `sections`. The last of them counts the passages of the rest as cut.
pub(super) fn add_some(mut sections: Vec<Section>, prelude: &mut Prelude) {
    sections.retain(|section| !section.blocks.is_empty());
    if prelude.budget.is_some() && sections.len() > FILES {
        for other in sections.split_off(FILES) {
            let last = &mut sections[FILES - 1];
            last.beyond += other.blocks.len() + other.beyond;
            last.command += &format!("; {}", other.command);
        }
    }
    sections.into_iter().for_each(|section| prelude.add(section));
}
