//! Finding the lines that are tasks among all else that a task file holds.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::phases::phase_number;
use super::{Columns, Mark};
use crate::memory::boxes::TypedBox;
use crate::memory::cut::holds_any;
use crate::memory::label::{DEPENDS, ItemState, Label, Names, STATUS, says_none, words};
use crate::memory::markdown::after_space;
use crate::memory::outline::{BOLD_LEVEL, LineKind, Node, Outline};

pub const TASK_COLUMN: Names = Names(
    "task*|subtask*|todo|item|work|step|story|tarea*|tarefa*|tâche*|aufgabe*|задача|任务|任務|タスク|작업|태스크",
);
const TITLE_COLUMN: Names = Names(
    "title|name|description|summary|feature|action|what|deliverable|issue|descri*|título|titre|\
     название|описание|描述|内容|名称|标题|설명|내용",
);
const ID_COLUMN: Names = Names("id|no|nr|num*|key|ref|task id|编号|序号|번호");
const NOTES_COLUMN: Names = Names("evidence|note*|comment*|remarks|notas|备注|備考|비고");

/// The status in such a section is that of the whole file.
const OVERVIEW: Names = Names("summary|executive summary|overview|metadata|current status");
const TO_DO: Names = Names("to do|todo|todos|in progress");
/// These say that a task is done only in a status cell.
const PROVEN: Names = Names("verified|passed|tested|deployed|released");
const BY_PRIORITY: Names = Names("high priority|medium priority|low priority");
const PARALLEL: Names = Names("parallel*|并行|並行");
const ADVICE: Names = Names("how to use this file|how to use this list|how to use this");

/// As much of a heading as a name can be.
fn head(text: &[u8]) -> &[u8] {
    &text[..text.len().min(64)]
}

/// A line that is a task, and what its own shape says about it.
pub struct Found<'o, 'a> {
    pub node: &'o Node<'a>,
    pub state: ItemState,
    pub mark: Mark,
    pub columns: Option<Columns>,
}

impl Found<'_, '_> {
    fn has_a_cell_with_a_state(&self) -> bool {
        let Some(Columns { parallel, .. }) = self.columns else { return false };
        let mut cells = self.node.cells().into_iter().enumerate();
        cells.any(|(column, cell)| Some(column) != parallel && ItemState::of_value(cell).is_some())
    }
}

/// Boxes and rows are tasks, and so are headings that have a state and hold neither. Plain bullets
/// count only in a file with nothing better or under a heading such as "To do", because elsewhere they are
/// remarks.
pub fn find<'o, 'a>(outline: &'o Outline<'a>, live: &[&'o Node<'a>]) -> Vec<Found<'o, 'a>> {
    let mut table = None;
    let mut found: Vec<_> = live
        .iter()
        .filter_map(|node| match node.kind {
            LineKind::Row(header) if !outline.is_nested(node) => {
                if table.is_none_or(|(known, _)| known != header) {
                    table = Some((header, columns(outline, header)));
                }
                row(node, table?.1?)
            }
            LineKind::Item(_) | LineKind::Text => boxed(node),
            LineKind::Heading(_) => heading(outline, node),
            _ => None,
        })
        .collect();
    // Beside boxes, a table in which no row has a state describes something else.
    if found.iter().any(|found| found.node.checkbox().is_some()) {
        let table = |found: &Found<'_, '_>| match found.node.kind {
            LineKind::Row(header) => Some(header),
            _ => None,
        };
        let stated = found.iter().filter(|found| found.has_a_cell_with_a_state());
        let tables: HashSet<_> = stated.filter_map(table).collect();
        found.retain(|found| table(found).is_none_or(|header| tables.contains(&header)));
    }
    drop_details_of_boxes(outline, &mut found);
    found.extend(unmarked_headings(live, &found));
    found.sort_by_key(|found| found.node.index);
    let starts: Vec<_> = found.iter().map(|found| found.node.line.start).collect();
    found.retain(|Found { node, .. }| {
        let next = starts.get(starts.partition_point(|start| *start <= node.line.start));
        node.level().is_none() || !next.is_some_and(|next| node.range.contains(next))
    });
    if found.is_empty() {
        found.extend(live.iter().filter_map(|node| bullet(outline, node)));
    } else {
        found.extend(bullets_to_do(outline, live, &found));
        found.sort_by_key(|found| found.node.index);
    }
    found
}

/// The bullets of each section such as "To do" that has none of the `others`, unless they only name one again.
fn bullets_to_do<'o, 'a>(
    outline: &Outline<'a>,
    live: &[&'o Node<'a>],
    others: &[Found<'o, 'a>],
) -> Vec<Found<'o, 'a>> {
    let starts: Vec<_> = others.iter().map(|other| other.node.line.start).collect();
    let is_list =
        |heading: &&Node<'_>| TO_DO.name(head(heading.text)) && !holds_any(&heading.range, &starts);
    let is_in_a_task = |node: &Node<'_>| starts.binary_search(&node.line.start).is_ok();
    let lists = outline.headings().filter(|heading| heading.level() < Some(BOLD_LEVEL));
    let lists = lists.filter(is_list).filter(|heading| !outline.above(heading).any(is_in_a_task));
    let lists: HashSet<_> = lists.map(|heading| heading.index).collect();
    let is_listed = |node: &&&Node<'_>| {
        outline.above(node).next().is_some_and(|above| lists.contains(&above.index))
    };
    let mut bullets: Vec<_> =
        live.iter().filter(is_listed).filter_map(|node| bullet(outline, node)).collect();
    if !bullets.is_empty() {
        let known: HashSet<_> = others.iter().flat_map(|other| names_of(other.node)).collect();
        bullets.retain(|own| !names_of(own.node).any(|name| known.contains(&name)));
    }
    bullets
}

/// Its words, and its id if it has one.
fn names_of(node: &Node<'_>) -> impl Iterator<Item = String> {
    [words(node.text)].into_iter().chain(label(node.text).map(|label| label.id))
}

/// The headings such as "Stage 2" or "Priority 2", if one of them has a state.
pub fn phases_as_tasks<'o, 'a>(outline: &Outline<'a>, live: &[&'o Node<'a>]) -> Vec<Found<'o, 'a>> {
    let is_ranked =
        |title: &[u8]| Names("priority").start(title) && head(title).iter().any(u8::is_ascii_digit);
    let is_phase = |node: &&&Node<'_>| {
        node.level().is_some() && (phase_number(node.text).is_some() || is_ranked(node.text))
    };
    let level = live.iter().filter(is_phase).map(|node| node.level()).min();
    let phases = live.iter().filter(is_phase).filter(|node| Some(node.level()) == level);
    let (mut found, mut has_state) = (Vec::new(), false);
    for node in phases {
        let shown = || Some((ItemState::of_title(node.text)?, mark_in(node, node.text)));
        let stated = status_below(outline, node).or_else(shown);
        has_state |= stated.is_some();
        let (state, mark) = stated.unwrap_or((ItemState::Open, mark_in(node, node.text)));
        found.push(Found { node, state, mark, columns: None });
    }
    if has_state { found } else { Vec::new() }
}

/// What a `Status:` line under `heading` says.
fn status_below(outline: &Outline<'_>, heading: &Node<'_>) -> Option<(ItemState, Mark)> {
    outline.own(heading).iter().filter(|line| !outline.is_nested(line)).find_map(|line| {
        let value = STATUS.value_in(line.text)?;
        Some((ItemState::of_value(value)?, Mark::Value(line.place_of(value))))
    })
}

/// A heading without a mark, such as `Task 2: Bell`, only describes a box that has the same words and is no part of a task.
fn drop_details_of_boxes(outline: &Outline<'_>, found: &mut Vec<Found<'_, '_>>) {
    let is_unmarked = |found: &Found<'_, '_>| {
        found.node.level().is_some() && matches!(&found.mark, Mark::Sign(sign) if sign.is_empty())
    };
    if found.iter().any(is_unmarked) {
        let is_part = |node| {
            outline
                .above(node)
                .any(|above| above.item().is_some() || Label::parse(above.text).is_some())
        };
        let nodes = found.iter().map(|found| found.node);
        let boxes = nodes.filter(|node| !is_part(node)).filter_map(TypedBox::of);
        let boxes: HashSet<_> = boxes.map(|typed| words(typed.text)).collect();
        let has_box = |heading: &[u8]| {
            let title = Label::parse(heading).map(|label| words(label.title.as_bytes()));
            title.into_iter().chain([words(heading)]).any(|words| boxes.contains(&words))
        };
        found.retain(|found| !is_unmarked(found) || !has_box(found.node.text));
    }
}

fn boxed<'o, 'a>(node: &'o Node<'a>) -> Option<Found<'o, 'a>> {
    let TypedBox { state, inside, text } = TypedBox::of(node)?;
    let mark = Mark::Box(node.place_of(inside));
    (!text.is_empty()).then_some(Found { node, state, mark, columns: None })
}

/// The box or sign in `text`, or else the place at its start where one can go.
fn mark_in(node: &Node<'_>, text: &[u8]) -> Mark {
    let text = text.trim_start();
    // A line in bold is a heading only while it starts with its stars.
    let text =
        text.strip_prefix(b"**").filter(|_| node.level() == Some(BOLD_LEVEL)).unwrap_or(text);
    let shown = &text[ItemState::find(text).map_or(0..0, |(_, range)| range)];
    match shown {
        [b'[', _, _] => Mark::Box(node.place_of(&shown[1..2])),
        _ => Mark::Sign(node.place_of(shown)),
    }
}

fn heading<'o, 'a>(outline: &Outline<'a>, node: &'o Node<'a>) -> Option<Found<'o, 'a>> {
    if outline.is_title(node) || phase_number(node.text).is_some() {
        return None;
    }
    let stated = status_below(outline, node).filter(|_| !OVERVIEW.name(head(node.text)));
    let (state, mark) = stated.or_else(|| {
        let mark = mark_in(node, node.text);
        let is_task = matches!(mark, Mark::Box(_)) || label(node.text).is_some();
        let is_named =
            || Label::parse(node.text).is_some_and(|label| TASK_COLUMN.name(label.unit.as_bytes()));
        let state =
            ItemState::of_title(node.text).or_else(|| is_named().then_some(ItemState::Open));
        Some((state.filter(|_| is_task)?, mark))
    })?;
    Some(Found { node, state, mark, columns: None })
}

/// Where all that was `found` is marked headings of one numbered series, the rest of it is open.
fn unmarked_headings<'o, 'a>(live: &[&'o Node<'a>], found: &[Found<'o, 'a>]) -> Vec<Found<'o, 'a>> {
    let [first, _, ..] = found else { return Vec::new() };
    let number = |node: &Node<'_>| {
        node.level().filter(|level| Some(*level) == first.node.level())?;
        label(node.text)?.id.parse::<u32>().ok()
    };
    let series: Vec<_> = live.iter().copied().filter(|node| number(node).is_some()).collect();
    if found.iter().any(|marked| number(marked.node).is_none())
        || !series.is_sorted_by(|above, below| number(above) < number(below))
    {
        return Vec::new();
    }
    let marked: HashSet<_> = found.iter().map(|marked| marked.node.index).collect();
    let open = |node: &'o Node<'a>| Found {
        node,
        state: ItemState::Open,
        mark: mark_in(node, node.text),
        columns: None,
    };
    series.into_iter().filter(|node| !marked.contains(&node.index)).map(open).collect()
}

/// A bullet that starts with a sign, has a box after its id, or stands in a section such as "To do".
fn bullet<'o, 'a>(outline: &Outline<'a>, node: &'o Node<'a>) -> Option<Found<'o, 'a>> {
    node.item().filter(|_| !outline.is_nested(node) && !says_none(node.text))?;
    let mut headings =
        outline.headings_above(node).take_while(|above| !ADVICE.name(head(above.text)));
    let section = headings.find_map(|heading| {
        let is_ranked = || BY_PRIORITY.name(head(heading.text)).then_some(ItemState::Open);
        ItemState::of_section(heading.text).or_else(is_ranked)
    });
    let after_id = || {
        let title = label(node.text)?.title;
        ItemState::find(title.as_bytes()).filter(|(_, at)| at.start == 0).map(|(state, _)| state)
    };
    let state = node.text.chars().next().and_then(ItemState::of_sign).or_else(after_id);
    let state =
        state.or(section.map(|section| ItemState::of_title(node.text).unwrap_or(section)))?;
    Some(Found { node, state, mark: mark_in(node, node.text), columns: None })
}

/// What each column holds, if the table under `header` lists tasks.
fn columns(outline: &Outline<'_>, header: usize) -> Option<Columns> {
    let names = outline.nodes[header].cells();
    let first = outline.nodes.get(header + 2).map(Node::cells).unwrap_or_default();
    let holds_id = |column: usize| {
        first
            .get(column)
            .and_then(|cell| Label::parse(cell))
            .is_some_and(|label| words(label.title.as_bytes()).is_empty())
    };
    let named = |wanted: Names| names.iter().position(|name| wanted.name(name));
    let status =
        named(STATUS).or_else(|| names.iter().position(|name| ItemState::shown_in(name).is_some()));
    let id = names.iter().position(|name| ID_COLUMN.name(name) || name.trim_ascii() == b"#");
    let id = id.or_else(|| named(TASK_COLUMN).filter(|column| holds_id(*column)));
    let free = || (0..names.len()).filter(|column| ![id, status].contains(&Some(*column)));
    let task = free().find(|column| TASK_COLUMN.start(names[*column]) && !holds_id(*column));
    let title = task.or_else(|| free().find(|column| TITLE_COLUMN.start(names[*column])));
    let is_marked = first.iter().any(|cell| ItemState::shown_in(cell).is_some());
    let lists_tasks = match status {
        Some(_) => id.is_some() || task.is_some(),
        None => task.is_some() && (id.is_some() || is_marked),
    };
    let title = title.or(free().next()).or(id).filter(|_| lists_tasks)?;
    Some(Columns {
        count: names.len(),
        id,
        title,
        status,
        notes: named(NOTES_COLUMN),
        after: named(DEPENDS),
        parallel: names.iter().position(|name| PARALLEL.occur_in(head(name))),
    })
}

fn row<'o, 'a>(node: &'o Node<'a>, columns: Columns) -> Option<Found<'o, 'a>> {
    let cells = node.cells();
    let title = cells
        .get(columns.title)
        .filter(|title| !title.trim_ascii().is_empty() && !is_range(title))?;
    let (state, mark) = match columns.status.and_then(|column| cells.get(column)) {
        Some(cell) => {
            let is_proven = PROVEN.name(cell) || cell.trim_ascii() == b"100%";
            let state = ItemState::of_value(cell).or(is_proven.then_some(ItemState::Done));
            (state, Mark::Value(node.place_of(trimmed(cell))))
        }
        None => {
            let mut own = cells.iter().map(|cell| before_notes(cell));
            let shown = own.find(|cell| ItemState::shown_in(cell).is_some());
            (
                ItemState::of_title(shown.unwrap_or(before_notes(title).trim_ascii())),
                mark_in(node, shown.unwrap_or(cells[0])),
            )
        }
    };
    Some(Found { node, state: state.unwrap_or(ItemState::Open), mark, columns: Some(columns) })
}

/// Whether `cell` sums up other tasks, as `T009-T014` does.
fn is_range(cell: &[u8]) -> bool {
    let is_id = |id: &[u8]| matches!(id.trim_ascii(), [b'T', digits @ ..] if digits.len() > 1 && digits.iter().all(u8::is_ascii_digit));
    let ends = cell.split_once_str("-").or_else(|| cell.split_once_str("–"));
    ends.is_some_and(|(first, last)| is_id(first) && is_id(last))
}

/// A cell without its padding. An empty one keeps a space on its left.
pub fn trimmed(cell: &[u8]) -> &[u8] {
    if cell.trim_ascii().is_empty() { &cell[cell.len().min(1)..][..0] } else { cell.trim_ascii() }
}

pub fn before_notes(text: &[u8]) -> &[u8] {
    text.split_once_str("<br>").map_or(text, |(before, _)| before)
}

/// The number that starts a title. In `404 page` and `S3 bucket` it is part of the sentence.
pub fn label(text: &[u8]) -> Option<Label> {
    let label = Label::parse(text)?;
    let after = &text[text.find(&label.id)? + label.id.len()..];
    let is_set_off = after_space(after).is_none()
        || [" -", " —", " –"].iter().any(|dash| after.starts_with_str(dash));
    let is_code = label.id.contains(['.', '-', '_'])
        || label.id.contains("00") && !label.id.starts_with(|c: char| c.is_ascii_digit())
        || label.id.starts_with('T');
    (is_set_off || is_code || !label.unit.is_empty()).then_some(label)
}
