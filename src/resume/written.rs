//! What the last change to the working notes added. Wherever it stands in them, it is the newest news.

use std::collections::HashSet;

use anyhow::Result;

use super::next::is_kept_by_commands;
use super::notes::NoteDocument;
use super::{Block, Section, SectionKind};
use crate::attempt::State;
use crate::config::Holds;
use crate::guard::secrets::mask_text;
use crate::memory::label::{ItemState, words};
use crate::memory::markdown::{Item, prose};
use crate::memory::passage::filled;
use crate::memory::text::{clip, decode, lines};

const WORKING: [Holds; 4] = [Holds::State, Holds::Log, Holds::Tasks, Holds::Plan];
/// So many notes are asked for their age, and so many of those that changed together are quoted.
const ASKED_NOTES: usize = 8;
const QUOTED_NOTES: usize = 2;
/// Of a long change, so many lines from its start and from its end are quoted.
const FIRST_LINES: usize = 4;
const LAST_LINES: usize = 3;
const LINE_BYTES: usize = 160;
/// A line with fewer bytes of words tells nothing by itself. The prelude has one if it has this many.
const TELLING_BYTES: usize = 16;
const COMPARED_BYTES: usize = 48;

/// The lines that one note gained.
pub(super) struct NewLines {
    path: String,
    command: String,
    lines: Vec<String>,
}

/// The new lines of the notes that changed last. A note that is new as a whole has none.
pub(super) fn read(state: &State<'_>, notes: &[NoteDocument]) -> Result<Vec<NewLines>> {
    let is_by_command = |note: &NoteDocument| {
        is_kept_by_commands(state, &note.path)
            || note.holds(Holds::Log) && state.records.last().is_some_and(|r| r.event.is_some())
    };
    let working = notes.iter().filter(|note| WORKING.iter().any(|job| note.holds(*job)));
    let mut aged = Vec::new();
    for note in working.filter(|note| !is_by_command(note)).take(ASKED_NOTES) {
        aged.push((state.notes.work_since(&note.path)?.commits, note));
    }
    let newest = aged.iter().map(|(age, _)| *age).min();
    aged.retain(|(age, _)| Some(*age) == newest);
    let mut changes = Vec::new();
    for (_, note) in aged {
        let Some(old) = state.notes.before_last_change(&note.path)? else { continue };
        let new = state.notes.current(&note.path)?.unwrap_or_default();
        let (path, command) = (note.path.clone(), note.command.clone());
        changes.push(NewLines { path, command, lines: added(&old, &new) });
    }
    Ok(changes)
}

/// The lines of prose that `new` has and `old` has not. Other sections tell of boxes.
fn added(old: &[u8], new: &[u8]) -> Vec<String> {
    let known: HashSet<_> = lines(old).map(|line| line.text.trim_ascii()).collect();
    let is_task = |line: &[u8]| {
        Item::parse(line).is_some_and(|item| {
            item.checkbox.is_some() || ItemState::set_aside(item.text).is_some()
        })
    };
    let new = prose(new).into_iter().map(|line| line.text.trim_ascii());
    let added = new.filter(|line| !known.contains(line) && !is_task(line));
    filled(&decode(&bstr::join("\n", added))).lines().map(str::to_owned).collect()
}

/// For each of `changes`, a section of the lines that the `prelude` does not have.
pub(super) fn sections(changes: &[NewLines], prelude: &str) -> Vec<Section> {
    let (shown, mut sections) = (words(prelude.as_bytes()), Vec::new());
    let is_missing = |line: &&String| {
        let text = Item::parse(line.as_bytes()).map_or(line.as_bytes(), |item| item.text);
        let text = words(text);
        let start = &text[..text.floor_char_boundary(COMPARED_BYTES)];
        text.len() >= TELLING_BYTES && !shown.contains(start)
    };
    for NewLines { path, command, lines } in changes {
        let mut missing = lines.iter().filter(is_missing);
        let mut quoted: Vec<_> = missing.by_ref().take(FIRST_LINES).collect();
        let last: Vec<_> = missing.by_ref().rev().take(LAST_LINES).collect();
        quoted.extend(last.into_iter().rev());
        let beyond = usize::from(missing.next().is_some());
        let blocks = quoted.iter().map(|line| Block::new(clip(&mask_text(line), LINE_BYTES), ()));
        let title = format!("Also written last ({path})");
        let section = Section::new(SectionKind::Progress, title, "line", command, blocks);
        sections.extend((!quoted.is_empty()).then(|| Section { beyond, ..section.all_pinned() }));
    }
    sections.truncate(QUOTED_NOTES);
    sections
}
