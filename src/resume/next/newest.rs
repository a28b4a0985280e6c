//! What the last change to the notes began to call next. Old words on that often stay in the same file.

use std::collections::HashSet;

use anyhow::Result;

use super::Next;
use super::claim::NextClaim;
use super::point::first_point;
use crate::attempt::State;
use crate::memory::label::words;
use crate::memory::passage::Document;
use crate::resume::last_change::NoteChange;
use crate::snapshot::MOVED_ON;

/// A recent change counts if it calls exactly one new thing next.
pub(super) fn claim(state: &State<'_>, changes: &[NoteChange<'_>]) -> Result<Option<NextClaim>> {
    for change in changes.iter().filter(|change| change.since.code_commits < MOVED_ON) {
        let path = &change.note.path;
        if let [next] = &new_points(change, !state.notes.is_edited(path)?)[..] {
            return Ok(Some(NextClaim::aged(path, next.clone(), change.since)));
        }
    }
    Ok(None)
}

fn new_points(change: &NoteChange<'_>, is_committed: bool) -> Vec<Next> {
    let documents = [&change.old, &change.new].map(|bytes| Document::parse(bytes));
    let [old, new] = documents.each_ref().map(Document::all_on_next);
    let point_of = |text: &str| first_point(text, is_committed);
    let old_points = old.iter().filter_map(|(_, text)| point_of(text));
    let mut known: HashSet<_> = old_points.map(|point| words(point.as_bytes())).collect();
    let mut points = Vec::new();
    // What an old entry says may be corrected, and does not become new by that.
    for (_, text) in new.iter().filter(|(passage, _)| !passage.is_detail || new.len() > old.len()) {
        let point = point_of(text).filter(|point| known.insert(words(point.as_bytes())));
        points.extend(point.map(|point| Next::of_words(&change.note.path, &point, text)));
    }
    points
}
