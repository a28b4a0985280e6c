//! What the last change to the working notes added. Wherever it stands in them, it is the newest news.

use std::collections::HashSet;

use super::last_change::NoteChange;
use super::section::ProgressData;
use super::{Block, DEFAULT_BUDGET, Section, SectionKind};
use crate::guard::secrets::mask_text;
use crate::memory::label::{ItemState, words};
use crate::memory::markdown::{Heading, Item, indent_of, prose, unmarked};
use crate::memory::passage::{filled, is_date_stamp, starts_step_or_entry};
use crate::memory::text::{Line, clip, decode};

/// So many of the notes that changed together are quoted.
const QUOTED_NOTES: usize = 2;
/// A change of more lines is a rewrite.
const CHANGED_LINES: usize = 300;
/// Under a budget, so many lines from the start of a change and from its end are quoted.
const FIRST_LINES: usize = 4;
const LAST_LINES: usize = 3;
const LINE_BYTES: usize = 160;
/// A shorter line was not wrapped.
const WRAPPED_BYTES: usize = 60;
/// A line with fewer bytes of words tells nothing by itself.
const TELLING_BYTES: usize = 16;
/// In a smaller budget, these lines would crowd out what is next.
const LEAST_BUDGET: usize = DEFAULT_BUDGET / 2;

/// The lines that one note gained, with their secrets masked.
pub(super) struct NewLines {
    path: String,
    command: String,
    lines: Vec<String>,
}

pub(super) fn read(changes: &[NoteChange<'_>], budget: Option<usize>) -> Vec<NewLines> {
    if budget.is_some_and(|budget| budget < LEAST_BUDGET) {
        return Vec::new();
    }
    let new_lines = |NoteChange { note, old, new, .. }: &NoteChange<'_>| NewLines {
        path: note.path.clone(),
        command: note.command.clone(),
        lines: added(old, new),
    };
    changes.iter().map(new_lines).collect()
}

/// The lines of prose that `new` has and `old` has not, unwrapped. Other sections tell of boxes.
fn added(old: &[u8], new: &[u8]) -> Vec<String> {
    // A secret or a comment may span lines, so each is found in the whole text.
    let [old, new] = [old, new].map(|text| filled(&mask_text(&decode(text))));
    let mut known: HashSet<_> = old.lines().map(|line| line.as_bytes().trim_ascii()).collect();
    let mut lines = Vec::new();
    for wrapped in prose(new.as_bytes()).chunk_by(wraps_to) {
        let texts: Vec<_> = wrapped.iter().map(|line| line.text.trim_ascii()).collect();
        let is_task = matches!(texts[0], [b'[', _, b']', b' ', ..])
            || Item::parse(texts[0]).is_some_and(|item| {
                item.checkbox.is_some() || ItemState::set_aside(item.text).is_some()
            });
        let first_new = texts.iter().position(|text| !known.contains(text));
        // A row means nothing without its header.
        if let Some(first) = first_new.filter(|_| !is_task && !texts[0].starts_with(b"|")) {
            lines.push(decode(&texts[first..].join(&b' ')));
            known.extend(texts);
        }
    }
    if lines.len() > CHANGED_LINES {
        return Vec::new();
    }
    let old = words(old.as_bytes());
    lines.retain(|line| is_news(line, &old) && !is_date_stamp(line));
    lines
}

/// Whether `next` goes on with a sentence that did not fit on `line`.
fn wraps_to(line: &Line<'_>, next: &Line<'_>) -> bool {
    let starts_small = next.text.trim_ascii().first().is_some_and(u8::is_ascii_lowercase);
    line.end == next.start
        && line.text.len() >= WRAPPED_BYTES
        && Item::parse(next.text).is_none()
        && (starts_small || indent_of(next.text) > 0)
}

/// Whether `line` says something that the words `known` do not, however they were wrapped.
fn is_news(line: &str, known: &str) -> bool {
    let line = &line.as_bytes()[..line.floor_char_boundary(LINE_BYTES)];
    let text = words(unmarked(line));
    text.len() >= TELLING_BYTES && !known.contains(&text)
}

/// A heading is news only with some of its text, or as that of a step or an entry.
fn may_end_news(line: &str) -> bool {
    Heading::split(line.as_bytes()).is_none_or(|(_, title)| starts_step_or_entry(title))
}

/// For each of `changes`, a section of the lines that the `prelude` does not have.
pub(super) fn sections(changes: &[NewLines], prelude: &str, budget: Option<usize>) -> Vec<Section> {
    if changes.is_empty() {
        return Vec::new();
    }
    let (shown, mut sections) = (words(prelude.as_bytes()), Vec::new());
    for NewLines { path, command, lines } in changes {
        let mut missing: Vec<_> = lines.iter().filter(|line| is_news(line, &shown)).collect();
        missing.truncate(
            missing.iter().rposition(|line| may_end_news(line)).map_or(0, |last| last + 1),
        );
        let spare = missing.len().saturating_sub(FIRST_LINES + LAST_LINES);
        let (beyond, length) = budget.map_or((0, usize::MAX), |_| (spare, LINE_BYTES));
        if beyond > 0 {
            missing.drain(FIRST_LINES..FIRST_LINES + beyond);
        }
        let mut blocks = Vec::new();
        for (at, line) in missing.iter().enumerate() {
            let text = &clip(line, length);
            let gap = if beyond > 0 && at == FIRST_LINES { "…\n" } else { "" };
            blocks.push(Block::new(format!("{gap}{text}"), ProgressData::Written { path, text }));
        }
        let title = format!("Also written last ({path})");
        let section = Section::new(SectionKind::Progress, title, "line", command, blocks);
        sections.extend((!missing.is_empty()).then(|| Section { beyond, ..section.all_pinned() }));
    }
    sections.truncate(QUOTED_NOTES);
    sections
}
