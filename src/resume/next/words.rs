//! What the notes say is next in so many words.

use anyhow::Result;

use super::Next;
use super::claim::{NextClaim, is_kept_by_commands};
use super::point::first_point;
use crate::attempt::{Record, State};
use crate::config::Holds;
use crate::memory::entry::Field;
use crate::memory::items::{WorkItem, next_ready, priority_of};
use crate::memory::label::Names;
use crate::memory::passage::{Document, Topic, starts_step_or_entry};
use crate::memory::tasks::{PASSED_BY, Queue, put_leftovers_last};
use crate::resume::notes::NoteDocument;
use crate::resume::stale::{doubt_of_standstill, doubt_of_words, has_own_steps, outdated};
use crate::snapshot::MOVED_ON;

/// So many entries of a log may belong to its last session.
const NEWEST: usize = 3;
/// A section that ends a log and is no entry.
const ADVICE: Names = Names("how to use this|how to update this|entry template|session template");

/// `finished` are the lists that have no work left.
pub(super) fn claims(
    state: &State<'_>,
    notes: &[NoteDocument],
    finished: &[&str],
) -> Result<Vec<NextClaim>> {
    let mut claims = Vec::new();
    for (path, text) in said_to_be_next(state, notes) {
        let is_committed = !state.notes.is_edited(&path)?;
        let Some(title) = first_point(&text, is_committed) else { continue };
        let mut claim = NextClaim::of(state, &path, Next::of_words(&path, &title, &text))?;
        claim.doubt = doubt_of_words(claim.since);
        if claim.doubt.is_none() {
            claim.doubt = doubt_of_standstill(&state.notes, &path, &text)?;
        }
        // A list that was finished since then has done what the words announce.
        for list in finished.iter().filter(|_| claim.since.code_commits >= MOVED_ON) {
            if state.notes.work_since(list)?.commits < claim.since.commits {
                claim.doubt = Some(outdated(claim.since));
            }
        }
        claims.push(claim);
    }
    Ok(claims)
}

/// The order of a list of `passes` flags holds only until a session's notes say otherwise.
pub(super) fn put_log_first(state: &State<'_>, claims: &mut [NextClaim]) {
    let place_of = |path: &str| claims.iter().position(|claim| claim.path == path);
    let flags = state.task_list().filter(|list| list.is_run());
    let list = flags.and_then(|list| place_of(&list.path));
    if let Some((list, log)) = list.zip(place_of(&state.notes.config.log.path))
        && list < log
        && claims[log].since.commits <= claims[list].since.commits
    {
        claims[list..=log].rotate_right(1);
    }
}

/// The log's last `next:`, unless the work has left the log behind.
pub(super) fn last_note<'s>(state: &'s State<'_>) -> Result<Option<&'s str>> {
    let (note, log) = (state.next_note(), &state.notes.config.log.path);
    if note.is_none() || is_kept_by_commands(state, log) {
        return Ok(note);
    }
    // No command ends a `next:` in another convention's log, so the next entry does.
    let is_newest = state.records.last().is_some_and(|last| last.value(Field::Next).is_some());
    let is_believed = is_newest && doubt_of_words(state.notes.work_since(log)?).is_none();
    Ok(note.filter(|_| is_believed))
}

/// Each file with its words: the state, the newest entry, other working files and lessons, then the
/// boxes of the state or of a log without entries, the state's status, and a backlog.
fn said_to_be_next(state: &State<'_>, notes: &[NoteDocument]) -> Vec<(String, String)> {
    let of_note = |note: &NoteDocument| Some((note.path.clone(), next_in_note(note)?));
    let of_log = || Some((state.notes.config.log.path.to_string(), next_in_log(state)?));
    let is_working = |note: &&NoteDocument| {
        let is_plan = note.holds(Holds::Plan) && has_own_steps(state, &note.path);
        !note.is_ours && (note.holds(Holds::Tasks) || is_plan)
    };
    let states = || notes.iter().filter(|note| note.holds(Holds::State));
    let mut said: Vec<_> = states().filter_map(of_note).chain(of_log()).collect();
    let is_shapeless =
        |note: &&NoteDocument| note.holds(Holds::Log) && !note.is_ours && state.records.is_empty();
    said.extend(notes.iter().filter(is_shapeless).filter_map(of_note));
    said.extend(notes.iter().filter(is_working).filter_map(of_note));
    let has_lessons = |note: &&NoteDocument| note.holds(Holds::Lessons) && !note.is_ours;
    said.extend(notes.iter().filter(has_lessons).filter_map(of_note));
    let in_a_detail =
        |note: &NoteDocument| Some((note.path.clone(), note.document.next_in_a_detail()?));
    said.extend(states().filter(|note| note.document.next().is_none()).filter_map(in_a_detail));
    let keepers = states().chain(notes.iter().filter(is_shapeless));
    said.extend(keepers.filter_map(|note| Some((note.path.clone(), first_open_box(note)?))));
    said.extend(states().filter_map(|note| Some((note.path.clone(), note.document.awaited()?))));
    let keepers = states().chain(notes.iter().filter(has_lessons));
    said.extend(keepers.filter_map(|note| Some((note.path.clone(), note.document.backlog()?))));
    said
}

fn next_in_note(note: &NoteDocument) -> Option<String> {
    // The document of the active plan lacks the steps, which may be what stands under its "Next".
    if note.is_plan { Document::parse(&note.bytes).next() } else { note.document.next() }
}

/// What the newest entry says is next. Some logs have a section for that beside their entries: it
/// counts if it is one of the newest, or the only one and at the other end or in a log of one session.
fn next_in_log(state: &State<'_>) -> Option<String> {
    let newest = state.records.iter().rfind(|record| !ADVICE.start(record.entry().heading));
    let newest = newest.filter(|record| record.attempt().is_none())?.entry().text();
    let entry = Document::parse(newest.split_once('\n').unwrap_or_default().1.as_bytes());
    let in_entry = entry.next().or_else(|| entry.next_in_a_detail());
    let log = &state.notes.config.log.path;
    if in_entry.is_some() || is_kept_by_commands(state, log) {
        return in_entry;
    }
    let records = state.records.iter().rev().map(Record::entry).enumerate();
    let mut sections = records.filter(|(_, entry)| Topic::of(entry.heading) == Some(Topic::Next));
    let (age, section) = sections.next()?;
    // Under a title, its own heading is not taken for one.
    let section = Document::parse(&[b"# Log\n\n", section.bytes].concat());
    let is_one_session = || {
        let later = &state.records[state.records.len() - age..];
        !later.iter().any(|record| starts_step_or_entry(record.entry().heading))
            && state.notes.work_since(log).is_ok_and(|since| since.is_first_version)
    };
    let is_lone = sections.next().is_none();
    section.next().filter(|_| {
        age < NEWEST || (is_lone && (state.records.len() - age <= NEWEST || is_one_session()))
    })
}

/// Where the ticks end in a note that is no task list, but keeps one.
fn first_open_box(note: &NoteDocument) -> Option<String> {
    let mut items = Queue::parse(&note.bytes).tasks;
    put_leftovers_last(&note.bytes, &mut items);
    let item = next_ready(&items).filter(|item| item.text.contains("[ ]"))?;
    let is_live = items.iter().any(WorkItem::is_closed)
        && !note.document.is_called_done()
        && priority_of(&items, item).is_none_or(|priority| priority < PASSED_BY);
    is_live.then(|| item.text.clone())
}
