//! The lessons in force, the open risks, and what the last session handed over.

use serde_json::{Value, json};

use super::notes::NoteDocument;
use super::{Block, Prelude, Section, SectionKind, bullet};
use crate::attempt::State;
use crate::config::Holds;
use crate::memory::label::Names;
use crate::memory::lessons::{Lesson, Scratchpad};
use crate::memory::passage::{Passage, filled};
use crate::memory::text::{count, decode, lines};

/// Other conventions write a lesson as a page, of which the start has to do.
const EXCERPT_BYTES: usize = 240;
/// So many lessons are seldom cut.
const FEW: usize = 6;
const FROM_EACH_END: usize = 2;

/// A file of lessons is read whole, and of any other the sections that are named for them.
pub(super) fn gather(state: &State<'_>, notes: &[NoteDocument], prelude: &mut Prelude) {
    let config = &state.notes.config;
    let mut notes: Vec<_> = notes.iter().filter(|note| !note.holds(Holds::Rules)).collect();
    notes.sort_by_key(|note| !note.holds(Holds::Lessons));
    for note in notes {
        let pad = match note.holds(Holds::Lessons) {
            true => Scratchpad::parse(&note.bytes),
            false => Scratchpad::sections_of(&note.bytes),
        };
        let is_listed = state.notes.is_work_tree() && note.path == *config.lessons.path;
        let command = if is_listed { "git scratch lesson list" } else { &note.command };
        if note.is_ours && note.path == *config.lessons.path {
            prelude.warnings.extend(crowding(note, &pad, config.lessons.max_lines));
        }
        let lessons = lessons(note, &pad, command, prelude);
        prelude.add(lessons);
        add_handoff(note, &pad, command, prelude);
        for range in pad.all().flat_map(Lesson::ranges) {
            prelude.said.note_lines(&decode(&note.bytes[range]));
        }
    }
}

/// Past `max_lines` another warning says so.
fn crowding(note: &NoteDocument, pad: &Scratchpad<'_>, max_lines: usize) -> Option<String> {
    let length = lines(&note.bytes).count();
    let is_crowded = length <= max_lines
        && pad.is_crowded(max_lines)
        && pad.consolidated(max_lines, false).is_some();
    let sessions = count(pad.sessions.len(), "session");
    is_crowded.then(|| {
        format!(
            "{} has {length} lines and {sessions}; run `git scratch lesson consolidate`",
            note.path
        )
    })
}

fn lessons(
    note: &NoteDocument,
    pad: &Scratchpad<'_>,
    command: &str,
    prelude: &mut Prelude,
) -> Section {
    let name = if note.holds(Holds::Lessons) { "Lessons" } else { "Lessons and decisions" };
    let title = format!("{name} ({})", note.path);
    if note.holds(Holds::Lessons) && pad.is_prose() {
        let text = prelude.said.news_in(&filled(&decode(&note.bytes)));
        let block = (!text.is_empty()).then(|| Block::new(text, Value::Null));
        return Section::new(SectionKind::Lessons, title, "line", &note.command, block);
    }
    if let Some(decision) = sole_decision(note) {
        let text = prelude.said.news_in(&decision.text);
        let data = json!({ "id": null, "source": null, "text": text });
        let block = (!text.is_empty()).then(|| Block::new(text, data));
        return Section::new(SectionKind::Lessons, title, "line", &note.command, block);
    }
    let mut lessons = pad.in_force();
    lessons.retain(|lesson| lesson.is_lasting() | prelude.said.is_new(&lesson.text));
    let pinned = lessons.iter().take_while(|lesson| lesson.is_lasting()).count();
    if !note.is_ours && note.holds(Holds::Lessons) && lessons.len() > FEW {
        bring_in_the_top(&mut lessons[pinned..]);
    }
    let blocks = lessons.into_iter().map(|lesson| Block::new(bullet(&lesson.brief()), lesson));
    let excerpt = (pinned == 0 && !note.is_ours).then_some(EXCERPT_BYTES);
    Section {
        pinned,
        excerpt,
        ..Section::new(SectionKind::Lessons, title, "lesson", command, blocks)
    }
}

/// Some files grow at their top, or keep there what matters most. So their first lessons come right after
/// their last ones.
fn bring_in_the_top(lessons: &mut [&Lesson]) {
    for at in FROM_EACH_END..lessons.len().min(2 * FROM_EACH_END) {
        let top = (at..lessons.len()).min_by_key(|other| lessons[*other].line).unwrap_or(at);
        lessons[at..=top].rotate_right(1);
    }
}

/// In the record of one decision, the lists under the other headings are what was weighed or rejected.
fn sole_decision(note: &NoteDocument) -> Option<&Passage> {
    let named = |name: &'static str| {
        let passages = note.document.passages.iter();
        passages.filter(move |passage| {
            passage.above.is_none() && Names(name).name(passage.heading.as_bytes())
        })
    };
    let is_record =
        !note.is_ours && note.holds(Holds::Lessons) && named("consequences").count() == 1;
    named("decision").next().filter(|decision| is_record && !decision.text.is_empty())
}

fn add_handoff(note: &NoteDocument, pad: &Scratchpad<'_>, command: &str, prelude: &mut Prelude) {
    if let Some(last) = pad.sessions.last() {
        let new = last.guardrails.iter().filter(|text| prelude.said.is_new(text));
        let blocks = new.map(|text| {
            Block::new(
                bullet(&format!("guardrail: {text}")),
                json!({ "kind": "guardrail", "text": text }),
            )
        });
        let title = format!("Last handoff ({})", last.heading);
        let section = Section::new(SectionKind::Handoff, title, "item", &note.command, blocks);
        prelude.add(section);
    }
    let risks = pad.open_risks().into_iter().map(|Lesson { id, text, .. }| {
        Block::new(
            bullet(&format!("risk: {text} ({id})")),
            json!({ "kind": "risk", "id": id, "text": text }),
        )
    });
    let title = format!("Open risks ({})", note.path);
    prelude.add(Section::new(SectionKind::Handoff, title, "risk", command, risks).all_pinned());
}
