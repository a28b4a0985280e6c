//! What the last change to the notes began to call next. Old words on that often stay in the same file.

use anyhow::Result;

use super::Next;
use super::claim::NextClaim;
use super::point::first_point;
use crate::attempt::State;
use crate::memory::label::words;
use crate::memory::passage::Document;
use crate::resume::last_change::NoteChange;
use crate::snapshot::MOVED_ON;

/// A change counts if it calls exactly one thing next that its note had not mentioned.
pub(super) fn claim(state: &State<'_>, changes: &[NoteChange<'_>]) -> Result<Option<NextClaim>> {
    for NoteChange { note, old, new } in changes {
        let (known, is_committed) = (words(old), !state.notes.is_edited(&note.path)?);
        let mut said = Vec::new();
        for text in Document::parse(new).all_on_next() {
            let point = first_point(&text, is_committed);
            let point = point.filter(|point| !known.contains(&words(point.as_bytes())));
            said.extend(point.map(|point| Next::of_words(&note.path, &point, &text)));
        }
        said.dedup_by_key(|next| next.title.clone());
        if let [next] = &said[..] {
            let claim = NextClaim::of(state, &note.path, next.clone())?;
            return Ok(Some(claim).filter(|claim| claim.since.code_commits < MOVED_ON));
        }
    }
    Ok(None)
}
