//! The last change to the working notes of another convention.

use anyhow::Result;

use super::next::is_kept_by_commands;
use super::notes::NoteDocument;
use crate::attempt::State;
use crate::config::Holds;
use crate::git::Blob;
use crate::snapshot::WorkSince;

const WORKING: [Holds; 4] = [Holds::State, Holds::Log, Holds::Tasks, Holds::Plan];
/// So many notes are asked for their age.
const ASKED_NOTES: usize = 8;
/// Larger notes are not compared.
const NOTE_BYTES: usize = 512 << 10;

pub(super) struct NoteChange<'n> {
    pub note: &'n NoteDocument,
    pub since: WorkSince,
    pub old: Blob,
    pub new: Blob,
}

/// The notes that changed last, apart from those that are new as a whole.
pub(super) fn read<'n>(
    state: &State<'_>,
    notes: &'n [NoteDocument],
) -> Result<Vec<NoteChange<'n>>> {
    let is_by_command = |note: &NoteDocument| {
        is_kept_by_commands(state, &note.path)
            || note.holds(Holds::Log) && state.records.last().is_some_and(|r| r.event.is_some())
    };
    let working = notes.iter().filter(|note| WORKING.iter().any(|job| note.holds(*job)));
    let mut aged = Vec::new();
    for note in working.filter(|note| !is_by_command(note)).take(ASKED_NOTES) {
        aged.push((state.notes.work_since(&note.path)?, note));
    }
    let newest = aged.iter().map(|(since, _)| since.commits).min();
    aged.retain(|(since, _)| Some(since.commits) == newest);
    let mut changes = Vec::new();
    for (since, note) in aged {
        let Some(before) = state.notes.before_last_change(&note.path)? else { continue };
        let Some(old) = before.committed(&note.path)? else { continue };
        let new = state.notes.current(&note.path)?.unwrap_or_default();
        if old.len().max(new.len()) <= NOTE_BYTES {
            changes.push(NoteChange { note, since, old, new });
        }
    }
    Ok(changes)
}
