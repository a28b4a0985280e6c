//! How a plan's own text shows how far a step is, and ticking it there.

use std::collections::HashMap;
use std::ops::Range;

use super::is_in_a_step;
use crate::memory::boxes::TypedBox;
use crate::memory::label::{ItemState, Label, Names, STATUS, words};
use crate::memory::outline::{LineKind, Node, Outline};
use crate::memory::text::decode;

/// The status cell of a row, or else the step's own `Status:` line or the first line of its section "Status".
fn status<'a>(outline: &Outline<'a>, node: &Node<'a>) -> Option<(ItemState, Range<usize>)> {
    let stated =
        |line: &Node<'a>, value: &[u8]| Some((ItemState::of_value(value)?, line.place_of(value)));
    if node.is_row() {
        let column = outline.column_named(node, STATUS)?;
        return stated(node, node.cells().get(column)?.trim_ascii());
    }
    let mut lines = outline.own(node).iter().filter(|line| line.checkbox().is_none());
    lines.find_map(|line| stated(line, STATUS.value_in(line.text)?)).or_else(|| {
        let (line, sentence) = status_in_section(outline, node)?;
        stated(line, sentence)
    })
}

/// The first line under a step's heading "Status" and its first sentence, if that is only a state.
fn status_in_section<'o, 'a>(
    outline: &'o Outline<'a>,
    step: &Node<'a>,
) -> Option<(&'o Node<'a>, &'a [u8])> {
    let is_status = |part: &&Node<'a>| part.level().is_some() && Names("status").name(part.text);
    let line = outline.own(outline.children(step).find(is_status)?).first()?;
    let sentence = line.text.split(|byte| *byte == b'.').next()?;
    // "Done when it rings" is no state.
    let is_state = ItemState::of_section(sentence).is_some() || Names("not started").name(sentence);
    (line.is_text() && is_state).then_some((line, sentence))
}

fn box_state(node: &Node<'_>) -> Option<ItemState> {
    let state = TypedBox::of(node)?.state;
    Some(ItemState::set_aside(node.text).filter(|_| state != ItemState::Done).unwrap_or(state))
}

/// The lines that keep the score of a step.
pub struct Score<'o, 'a> {
    step: &'o Node<'a>,
    /// For a heading such as `Phase 2`, the box of the same name in an overview. It counts in place of the step's own marks.
    overview: Option<&'o Node<'a>>,
    /// Its row in a table of phases with their status.
    row: Option<&'o Node<'a>>,
}

impl<'o, 'a> Score<'o, 'a> {
    /// An overview that nobody ticked is overruled where the table and the step's own boxes agree.
    pub fn state(&self, outline: &Outline<'_>) -> ItemState {
        let is_done = |node| state(outline, node) == ItemState::Done;
        match self.overview {
            Some(_) if self.row.is_some_and(is_done) && is_done(self.step) => ItemState::Done,
            overview => state(outline, overview.unwrap_or(self.step)),
        }
    }

    /// Every reading of a plan asks this of each step, so it does not search the others for their word.
    pub fn can_tick(&self, outline: &Outline<'_>) -> bool {
        let mut lines = self.lines(outline, true).into_iter();
        lines.any(|node| !edits(outline, node, true, None).is_empty())
    }

    /// The splices, in the file's order, that show the step as done or as open.
    pub fn edits(&self, outline: &Outline<'_>, is_done: bool) -> Vec<(Range<usize>, String)> {
        let mut all = Vec::new();
        for node in self.lines(outline, is_done) {
            let habit = habit(outline, node, wanted(is_done));
            all.extend(edits(outline, node, is_done, habit.as_deref()));
        }
        all.sort_by_key(|(range, _)| range.start);
        all
    }

    /// Those that have to show the step as done or as open.
    fn lines(&self, outline: &Outline<'_>, is_done: bool) -> Vec<&'o Node<'a>> {
        let Some(overview) = self.overview else { return vec![self.step] };
        // The table is the tool's own to fill in, and is only kept from overruling an open box.
        let row = self.row.filter(|row| state(outline, row) == ItemState::Done);
        [overview].into_iter().chain(if is_done { Some(self.step) } else { row }).collect()
    }
}

fn wanted(is_done: bool) -> ItemState {
    if is_done { ItemState::Done } else { ItemState::Open }
}

pub fn scores<'o, 'a>(outline: &'o Outline<'a>, steps: &[&'o Node<'a>]) -> Vec<Score<'o, 'a>> {
    let name = |node: &Node<'_>| Label::with_unit(node.text).map(|label| (label.unit, label.id));
    let is_outside = |node: &Node<'_>| !is_in_a_step(steps, node);
    let boxes =
        outline.nodes.iter().rev().filter(|node| node.checkbox().is_some() && is_outside(node));
    let overview: HashMap<_, _> = boxes.filter_map(|node| Some((name(node)?, node))).collect();
    let rows = outline.nodes.iter().filter(|node| !overview.is_empty() && is_outside(node));
    let rows: HashMap<_, _> =
        rows.filter_map(|row| Some((phase_of_row(outline, row)?, row))).collect();
    let score = |step: &&'o Node<'a>| {
        let name = name(step).filter(|_| step.level().is_some());
        let overview = name.and_then(|name| overview.get(&name).copied());
        let row = overview.and_then(|_| rows.get(&number_and_title(step.text)?)).copied();
        Score { step, overview, row }
    };
    steps.iter().map(score).collect()
}

fn number_and_title(text: &[u8]) -> Option<(String, String)> {
    Label::parse(text).map(|label| (label.id, words(label.title.as_bytes())))
}

/// The first cell of `| 2. Auth | Complete |`, in a table that starts with a column "Phase".
fn phase_of_row(outline: &Outline<'_>, row: &Node<'_>) -> Option<(String, String)> {
    let is_of_phases = outline.column_named(row, Names("phase")) == Some(0)
        && outline.column_named(row, STATUS).is_some();
    number_and_title(row.cells().first().filter(|_| is_of_phases)?)
}

/// A step with a ticked box of its own is open while a box below it is.
fn state(outline: &Outline<'_>, node: &Node<'_>) -> ItemState {
    let stated = || status(outline, node).map(|(state, _)| state);
    let own = match node.kind {
        LineKind::Row(_) => stated().or_else(|| ItemState::shown_in(node.text)),
        _ => box_state(node)
            .or_else(|| ItemState::set_aside(node.text).filter(|_| !node.text.starts_with(b"~~")))
            .or_else(|| ItemState::of_title(node.text))
            .or_else(stated),
    };
    let mut boxes = outline.below(node).iter().filter_map(box_state).peekable();
    let has_boxes = boxes.peek().is_some();
    match own {
        Some(ItemState::Done) | None if !boxes.all(ItemState::is_closed) => ItemState::Open,
        Some(state) => state,
        None if has_boxes || are_substeps_done(outline, node) => ItemState::Done,
        None => ItemState::Open,
    }
}

/// Whether the headings under `step` are all such as `Task 3`, and each is shown as done.
fn are_substeps_done(outline: &Outline<'_>, step: &Node<'_>) -> bool {
    let is_done_substep = |heading: &Node<'_>| {
        Label::with_unit(heading.text).is_some() && state(outline, heading) == ItemState::Done
    };
    let mut headings = outline.children(step).filter(|node| node.level().is_some()).peekable();
    headings.peek().is_some() && headings.all(is_done_substep)
}

/// The word by which other steps in the form of `step` show that they are in `state`.
fn habit(outline: &Outline<'_>, step: &Node<'_>, state: ItemState) -> Option<String> {
    let is_alike = |other: &&Node<'_>| match (other.kind, step.kind) {
        (LineKind::Row(header), LineKind::Row(own)) => header == own,
        _ => other.level().is_some() && other.level() == step.level(),
    };
    let stated = outline.nodes.iter().filter(is_alike).filter_map(|other| status(outline, other));
    let mut values = stated.filter(|(own, _)| *own == state).map(|(_, at)| &outline.bytes[at]);
    values.find(|value| ItemState::is_word_for(state, value)).map(decode)
}

/// The splices, in the file's order, that show the step as done or as open. A step that has a box
/// or a status of its own is opened there alone, so what was finished below it stays ticked.
fn edits(
    outline: &Outline<'_>,
    node: &Node<'_>,
    is_done: bool,
    habit: Option<&str>,
) -> Vec<(Range<usize>, String)> {
    let wanted = wanted(is_done);
    let word = if is_done { "complete" } else { "pending" };
    let mark = |line: &Node<'_>| {
        if let Some(typed) = TypedBox::of(line).filter(|typed| typed.inside.is_ascii()) {
            return Some((line.place_of(typed.inside), wanted.mark().to_string()));
        }
        let (_, found) = ItemState::find(line.line.text)?;
        let shown = &line.line.text[found];
        let new = match shown[0] {
            b'[' => format!("[{}]", wanted.mark()),
            _ => wanted.sign().to_string(),
        };
        Some((line.place_of(shown), new))
    };
    let stated = status(outline, node).map(|(state, range)| {
        let old = &outline.bytes[range.clone()];
        let new = match ItemState::find(old) {
            _ if state == wanted => decode(old),
            Some(_) if old[0] == b'[' && old.len() == 3 => format!("[{}]", wanted.mark()),
            Some((_, sign)) if sign.len() == old.len() => wanted.sign().to_string(),
            _ => ItemState::respelled(old, habit.unwrap_or(word)),
        };
        (range, new)
    });
    let own = mark(node).filter(|_| !(node.is_row() && stated.is_some()));
    let mut edits: Vec<_> = own.into_iter().chain(stated).collect();
    if is_done || edits.is_empty() {
        let below = outline.below(node).iter();
        let boxes =
            below.filter(|line| box_state(line).is_some_and(|state| state != ItemState::Skipped));
        edits.extend(boxes.filter_map(mark));
    }
    let remark = node.level().and_then(|_| ItemState::closing_remark(node.text));
    let remark = remark.filter(|(state, _)| *state != wanted);
    if let Some(old) = remark.map(|(_, words)| &node.text[words]) {
        let is_shouted = old.is_ascii() && !old.iter().any(u8::is_ascii_lowercase);
        edits
            .push((node.place_of(old), if is_shouted { word.to_uppercase() } else { word.into() }));
    }
    edits.sort_by_key(|(range, _)| range.start);
    edits
}
