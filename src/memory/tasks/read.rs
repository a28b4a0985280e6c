//! Reading the lines that are tasks into items.

use std::collections::BTreeSet;
use std::ops::Range;

use bstr::ByteSlice;

use super::find::{Found, before_notes, find, label, phases_as_tasks, trimmed};
use super::notes::{closed_by, noted, told};
use super::priority::{after_optional_mark, priority};
use super::{Mark, Note, Notes, Phase, TaskForm, TaskSpan, phases};
use crate::git::digest;
use crate::memory::cut::touches;
use crate::memory::items::{ItemKind, WorkItem, read_mentions, settle_parts};
use crate::memory::label::{ItemState, MEDIUM, Names, UniqueIds, plain, words};
use crate::memory::outline::{Node, Outline};
use crate::memory::text::decode;

const LEGEND: Names =
    Names("legend|status legend|key|status key|template|task template|leyenda|legenda|图例|凡例");

pub fn read(
    outline: &Outline<'_>,
    canon: &[Range<usize>],
) -> (Vec<WorkItem>, Vec<TaskSpan>, Vec<Phase>) {
    let legends = outline.headings().filter(|heading| LEGEND.name(heading.text));
    let legends: BTreeSet<_> = legends.map(|heading| heading.index).collect();
    let live: Vec<_> = outline
        .nodes
        .iter()
        .filter(|node| {
            !touches(&node.line.range(), canon)
                && !outline.headings_above(node).next().is_some_and(|h| legends.contains(&h.index))
        })
        .collect();
    let mut found = find(outline, &live);
    if found.is_empty() && canon.is_empty() {
        found = phases_as_tasks(outline, &live);
    }
    let is_task = |node: &Node<'_>| found.binary_search_by_key(&node.index, |f| f.node.index);
    let (mut tasks, mut places): (Vec<_>, Vec<_>) =
        found.iter().map(|found| task(outline, found, |node| is_task(node).is_ok())).unzip();

    let (phases, homes) = phases::read(outline, &live, &found, canon);
    for (index, (found, home)) in found.iter().zip(homes).enumerate() {
        let parent = outline.above(found.node).find_map(|node| is_task(node).ok());
        tasks[index].depth = parent.map_or(0, |parent| tasks[parent].depth + 1);
        let (task, place) = (&mut tasks[index], &mut places[index]);
        task.parent = parent;
        place.phase = home;
        task.phase = place.phase.map(|phase| phases[phase].title.clone());
    }
    // An id that the file spells out is never the one to give way.
    let mut ids = UniqueIds::default();
    for is_numbered in [true, false] {
        let all = tasks.iter_mut().zip(&places);
        for (task, _) in all.filter(|(_, place)| place.number.is_some() == is_numbered) {
            task.id = ids.claim(&task.id);
        }
    }
    read_mentions(&mut tasks, "");
    settle_parts(&mut tasks);
    if tasks.iter().any(|task| task.priority.is_some()) {
        for task in tasks.iter_mut().filter(|task| task.depth == 0) {
            task.priority.get_or_insert(MEDIUM);
        }
    }
    (tasks, places, phases)
}

/// The state of its mark, unless a note or a remark in its title sets it aside.
fn state(outline: &Outline<'_>, found: &Found<'_, '_>, title: &[u8]) -> ItemState {
    let has = |note| noted(outline, found.node, note).is_some();
    match (found.state, &found.mark) {
        (ItemState::Done, _) => ItemState::Done,
        // Other tools write `[-]` for work in progress.
        (_, Mark::Box(inside)) if outline.bytes[inside.clone()] == *b"-" && has(Note::Dropped) => {
            ItemState::Skipped
        }
        (ItemState::Open, _) => {
            ItemState::set_aside(title).filter(|_| !has(Note::Reopened)).unwrap_or(ItemState::Open)
        }
        (state, _) => state,
    }
}

/// Its id, if it has one, and its title.
fn name(found: &Found<'_, '_>, text: &[u8]) -> (Option<String>, String) {
    let (columns, cells) = (found.columns, found.node.cells());
    let id_cell = columns
        .and_then(|columns| columns.id.filter(|id| *id != columns.title))
        .and_then(|id| cells.get(id));
    let (id, title) = match (id_cell, label(text)) {
        (Some(cell), _) => (
            Some(without_signs(&plain(cell)).replace(' ', "-").replace(['#', '`'], "")),
            plain(text),
        ),
        (None, Some(label)) if !label.title.is_empty() => (Some(label.id), label.title),
        (None, label) => (label.map(|label| label.id), plain(text)),
    };
    let id = id.filter(|id| id.contains(char::is_alphanumeric));
    let title =
        if found.node.checkbox().is_some() { title } else { without_signs(&title).to_owned() };
    (id, title)
}

fn task(
    outline: &Outline<'_>,
    found: &Found<'_, '_>,
    is_task: impl Fn(&Node<'_>) -> bool,
) -> (WorkItem, TaskSpan) {
    let Found { node, columns, .. } = *found;
    let cells = node.cells();
    let text = match (&found.mark, columns) {
        (_, Some(columns)) => cells[columns.title],
        (Mark::Box(inside), _)
            if node.level().is_none()
                && node.line.text[..inside.start - node.line.start]
                    .iter()
                    .all(|b| !b.is_ascii_alphabetic()) =>
        {
            &node.line.text[inside.end + 1 - node.line.start..]
        }
        _ => node.text,
    };
    let text =
        before_notes(after_optional_mark(text.trim_ascii_start()).unwrap_or(text)).trim_ascii();
    let (state, (id, title)) = (state(outline, found, text), name(found, text));
    let below = outline.own(node);
    let details = &below[..below.iter().position(&is_task).unwrap_or(below.len())];
    let noted = |note: Note| noted(outline, node, note);
    let place = TaskSpan {
        range: node.range.clone(),
        form: form(found),
        mark: found.mark.clone(),
        notes: notes(outline, found, below.get(details.len())),
        phase: None,
        number: id.clone(),
    };
    let id = id.unwrap_or_else(|| digest(words(title.as_bytes()).as_bytes())[..4].to_owned());
    let is_done = state == ItemState::Done;
    let evidence =
        noted(Note::Evidence).or_else(|| is_done.then(|| told(found, &title, details))?);
    let task = WorkItem {
        closed_by: is_done.then(|| closed_by(evidence.as_deref().unwrap_or_default())),
        evidence,
        after: Vec::from_iter(columns.and_then(|columns| Some(plain(cells.get(columns.after?)?)))),
        priority: priority(outline, node),
        blocked: noted(Note::Blocked).filter(|_| state == ItemState::Blocked),
        skipped: noted(Note::Dropped).filter(|_| state == ItemState::Skipped),
        line: node.line.number,
        text: decode(outline.whole(node)),
        ..WorkItem::new(ItemKind::Task, id, title, state).with_wrapped(&outline.wrapped_lines(node))
    };
    (task, place)
}

/// `text` without the boxes and signs around it.
fn without_signs(text: &str) -> &str {
    let is_box = text.get(..3).is_some_and(|start| {
        start.starts_with('[') && ItemState::shown_in(start.as_bytes()).is_some()
    });
    text[if is_box { 3 } else { 0 }..]
        .trim_matches(|c: char| " \u{fe0f}".contains(c) || ItemState::of_sign(c).is_some())
}

fn form(found: &Found<'_, '_>) -> TaskForm {
    match (found.columns, found.node.level()) {
        (Some(columns), _) => TaskForm::Row(columns),
        (_, Some(level)) => TaskForm::Heading(level),
        _ => TaskForm::Item(lead(found.node)),
    }
}

/// The indent and bullet of a line, for another like it.
fn lead(node: &Node<'_>) -> String {
    let line = node.line.text;
    let indent = &line[..line.len() - line.trim_ascii_start().len()];
    decode(&[indent, node.item().map_or(b"-", |item| item.marker)].concat())
}

fn notes(outline: &Outline<'_>, found: &Found<'_, '_>, first_part: Option<&Node<'_>>) -> Notes {
    let node = found.node;
    let inline = |text| Notes::Inline(node.place_of(text).end);
    if let Some(columns) = found.columns {
        let cells = node.cells();
        return inline(trimmed(
            columns.notes.and_then(|notes| cells.get(notes)).unwrap_or(&cells[columns.title]),
        ));
    }
    let Some(item) = node.item() else {
        return match node.level() {
            Some(_) => Notes::Below(outline.own_end(node), "-".into()),
            None => inline(node.text),
        };
    };
    let bullet = if item.is_numbered() { "-".into() } else { decode(item.marker) };
    let first_item = outline.children(node).find(|child| child.item().is_some());
    let indent = match first_item {
        Some(child) => decode(&child.line.text[..child.item().map_or(0, |item| item.indent)]),
        None => {
            decode(&node.line.text[..item.indent]) + &" ".repeat(item.marker.chars().count() + 1)
        }
    };
    // Above its parts, so that the note is not taken for one of theirs.
    let holder = first_part.and_then(|part| {
        outline.children(node).take_while(|child| child.index <= part.index).last()
    });
    Notes::Below(holder.map_or(node.range.end, |holder| holder.line.start), indent + &bullet)
}
