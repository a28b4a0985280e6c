//! A task file: canon on top, then a queue of items in phases.

mod add;
mod edit;
mod find;
mod leftovers;
mod notes;
mod phases;
mod priority;
mod read;

use std::ops::Range;

use anyhow::Result;
use bstr::ByteSlice;
use serde::Serialize;

use super::canon;
use super::items::{WorkItem, find_item, nest_by_number, next_ready, wholes};
use super::label::{ItemState, Names};
use super::outline::{Outline, has_text};
use super::text::one_line;
use crate::error::fail;

pub use add::{NewTask, skeleton};
pub use leftovers::{LEFTOVER, PASSED_BY, put_leftovers_last};
pub use notes::{Note, claim_note, run_note};

const NON_NEGOTIABLES: Names = Names("non negotiable*|nonnegotiable*");

/// Where a task stands in its file, and how it is written.
#[derive(Clone, Debug)]
struct TaskSpan {
    range: Range<usize>,
    form: TaskForm,
    mark: Mark,
    notes: Notes,
    phase: Option<usize>,
    /// The id that the file spells out, which another task may have too.
    number: Option<String>,
}

#[derive(Clone, Debug)]
enum TaskForm {
    /// With its indent and bullet.
    Item(String),
    Heading(usize),
    Row(Columns),
}

#[derive(Clone, Copy, Debug)]
struct Columns {
    count: usize,
    id: Option<usize>,
    title: usize,
    status: Option<usize>,
    notes: Option<usize>,
    after: Option<usize>,
    /// A sign in this column says which tasks can run together, and is no state.
    parallel: Option<usize>,
}

/// The bytes that show a task's state.
#[derive(Clone, Debug)]
enum Mark {
    /// Between the brackets.
    Box(Range<usize>),
    /// A status cell, or what follows `Status:`.
    Value(Range<usize>),
    /// A sign such as ✅, or the empty place for one.
    Sign(Range<usize>),
}

/// Where a task's next note goes.
#[derive(Clone, Debug)]
enum Notes {
    /// On lines of its own, after this indent and bullet.
    Below(usize, String),
    /// Inside a line, for a task that can have no more of them.
    Inline(usize),
}

#[derive(Clone, Debug, Serialize)]
pub struct Phase {
    pub title: String,
    /// What has to hold for it to end.
    pub exit: Option<String>,
    /// The 2 of `Phase 2`.
    #[serde(skip)]
    number: Option<String>,
    #[serde(skip)]
    level: usize,
    #[serde(skip)]
    range: Range<usize>,
    /// Where its own text ends, ahead of any subsection.
    #[serde(skip)]
    own_end: usize,
    /// Whether its heading is the file's title or that of the whole queue.
    #[serde(skip)]
    is_frame: bool,
}

pub struct Queue<'a> {
    bytes: &'a [u8],
    canon: Vec<Range<usize>>,
    /// In the file's order.
    pub tasks: Vec<WorkItem>,
    /// One for each task.
    places: Vec<TaskSpan>,
    pub phases: Vec<Phase>,
    /// It is of another convention, so a new phase follows its habits and not ours.
    is_foreign: bool,
}

impl<'a> Queue<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        let canon = canon::of_tasks(bytes);
        let (tasks, places, phases) = read::read(&Outline::parse(bytes), &canon);
        Self { bytes, canon, tasks, places, phases, is_foreign: false }
    }

    /// A list of another convention, in which `2.1` is a part of `2` even without an indent.
    pub fn parse_foreign(bytes: &'a [u8]) -> Self {
        let mut queue = Self { is_foreign: true, ..Self::parse(bytes) };
        nest_by_number(&mut queue.tasks);
        queue
    }

    /// Whether the file holds text, but in no shape that is known here.
    pub fn is_prose(&self) -> bool {
        self.tasks.is_empty()
            && self.phases.is_empty()
            && self.canon.is_empty()
            && has_text(self.bytes)
    }

    pub fn find(&self, id: &str) -> Result<&WorkItem> {
        match find_item(&self.tasks, id) {
            Some(task) => Ok(task),
            None => fail!("there is no task {id:?}"; "`git scratch task list` shows the ids"),
        }
    }

    fn place(&self, task: &WorkItem) -> &TaskSpan {
        &self.places[self.tasks.partition_point(|other| other.line < task.line)]
    }

    /// For each task, its bytes ahead of its parts, and those that show its state.
    pub fn own_spans(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        self.places.iter().enumerate().map(|(at, place)| {
            let next = self.places.get(at + 1).map_or(usize::MAX, |next| next.range.start);
            let (Mark::Box(mark) | Mark::Value(mark) | Mark::Sign(mark)) = &place.mark;
            (place.range.start..place.range.end.min(next), mark.clone())
        })
    }

    /// The ids that the file spells out.
    pub fn numbers(&self) -> impl Iterator<Item = String> {
        self.tasks
            .iter()
            .filter(|task| self.place(task).number.is_some())
            .map(|task| task.id.clone())
    }

    pub fn phase_of(&self, task: &WorkItem) -> Option<&Phase> {
        let at = self.tasks.binary_search_by_key(&task.line, |task| task.line).ok()?;
        self.places[at].phase.map(|index| &self.phases[index])
    }

    pub fn in_state(&self, state: ItemState) -> impl Iterator<Item = &WorkItem> {
        self.tasks.iter().filter(move |task| task.state == state)
    }

    pub fn next(&self) -> Option<&WorkItem> {
        next_ready(&self.tasks)
    }

    /// The phase of the next task, or else of the first that is blocked.
    pub fn current_phase(&self) -> Option<&Phase> {
        self.phase_of(self.next().or_else(|| self.in_state(ItemState::Blocked).next())?)
    }

    /// A plain to-do list has sections too, and they promise no exit condition.
    pub fn phases_without_exit(&self) -> impl Iterator<Item = &Phase> {
        let is_meant =
            |phase: &Phase| phase.number.is_some() || !(self.canon.is_empty() || phase.is_frame);
        self.phases.iter().filter(move |phase| phase.exit.is_none() && is_meant(phase))
    }

    /// The evidence of a whole covers its parts, and that of its parts covers a whole.
    pub fn closed_without_evidence(&self) -> impl Iterator<Item = &WorkItem> {
        let bare = self.tasks.iter().enumerate().filter(|(index, task)| {
            let has_parts = self.tasks.get(index + 1).is_some_and(|next| next.depth > task.depth);
            task.state == ItemState::Done
                && task.evidence.is_none()
                && !has_parts
                && wholes(&self.tasks, task).all(|whole| whole.evidence.is_none())
        });
        bare.map(|(_, task)| task)
    }
}

/// What is marked ⛔ in canon or listed under its non-negotiables, one line each.
pub fn non_negotiables(bytes: &[u8]) -> Vec<String> {
    let canon = canon::of_tasks(bytes);
    let outline = Outline::parse(bytes);
    let (mut found, mut taken_until) = (Vec::new(), 0);
    for node in outline.nodes.iter().filter(|node| node.says_something()) {
        let in_canon = canon.is_empty() || super::cut::touches(&node.line.range(), &canon);
        let is_marked = node.text.contains_str("⛔") && node.checkbox().is_none() && !node.is_row();
        let is_listed = || {
            outline
                .headings_above(node)
                .any(|h| NON_NEGOTIABLES.occur_in(h.text) || h.text.contains_str("⛔"))
        };
        if node.line.start >= taken_until && in_canon && (is_marked || is_listed()) {
            taken_until = outline.paragraph_end(node);
            let text = &bytes[node.place_of(node.text).start..taken_until];
            found.push(one_line(text.replace("⛔", "").replace("\u{fe0f}", "")));
        }
    }
    found
}

#[cfg(test)]
mod tests;
