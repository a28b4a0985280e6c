//! Changing one task, and leaving every other byte alone.

use std::collections::HashSet;

use anyhow::Result;
use bstr::ByteSlice;

use super::{Mark, Note, Notes, Phase, Queue};
use crate::error::fail;
use crate::memory::blocks::surplus;
use crate::memory::canon;
use crate::memory::cut::{holds_any, without};
use crate::memory::items::{WorkItem, has_parts_left, wholes};
use crate::memory::label::ItemState;
use crate::memory::markdown::{item_body, with_names_as_code};
use crate::memory::text::{decode, filled_lines, insert_lines, one_line, same_text, splice};

impl Queue<'_> {
    /// The file with `task` in `state`, and with a note on it.
    pub fn with(
        &self,
        task: &WorkItem,
        state: ItemState,
        note: Option<(Note, &str)>,
    ) -> Result<Vec<u8>> {
        let (Mark::Box(mark) | Mark::Value(mark) | Mark::Sign(mark)) = &self.place(task).mark;
        let (Notes::Below(at, _) | Notes::Inline(at)) = self.place(task).notes;
        let mut bytes = match note {
            Some((note, text)) => self.with_note(task, note, text),
            None => self.bytes.to_vec(),
        };
        if state != task.state || matches!(note, Some((Note::Reopened, _))) {
            // A table may have its notes to the left of its status.
            let shift = if at < mark.start { bytes.len() - self.bytes.len() } else { 0 };
            bytes = splice(
                &bytes,
                mark.start + shift..mark.end + shift,
                self.spell(&self.place(task).mark, state),
            );
        }
        self.keeping_canon(bytes)
    }

    fn with_note(&self, task: &WorkItem, note: Note, text: &str) -> Vec<u8> {
        let name = note.names().0.split('|').next().unwrap_or_default();
        match &self.place(task).notes {
            Notes::Below(at, lead) => {
                insert_lines(self.bytes, *at, item(lead, &format!("{name}: {text}")))
            }
            Notes::Inline(at) => {
                let is_first = self.bytes[..*at].trim_ascii_end().ends_with(b"|");
                let gap = if is_first { "" } else { "<br>" };
                splice(self.bytes, *at..*at, format!("{gap}{name}: {}", cell(text)))
            }
        }
    }

    /// `state`, as this file would write it in the place of `mark`.
    pub(super) fn spell(&self, mark: &Mark, state: ItemState) -> Vec<u8> {
        let old = match mark {
            Mark::Box(_) if state == ItemState::Doing => return self.box_in_progress().into(),
            Mark::Box(_) => return state.mark().to_string().into(),
            Mark::Sign(old) => {
                return format!("{}{}", state.sign(), if old.is_empty() { " " } else { "" }).into();
            }
            Mark::Value(old) => &self.bytes[old.clone()],
        };
        let habit = self.in_state(state).find_map(|task| match &self.place(task).mark {
            Mark::Value(value) => Some(&self.bytes[value.clone()]).filter(|value| {
                ItemState::is_bare(value) && ItemState::of_value(value) == Some(state)
            }),
            _ => None,
        });
        let new = match habit {
            Some(habit) if ItemState::is_bare(old) => decode(habit),
            _ if old.starts_with(b"[") => format!("[{}]", state.mark()),
            _ if !old.is_empty() && !old.chars().any(char::is_alphanumeric) => {
                state.sign().to_string()
            }
            _ => state.to_string(),
        };
        ItemState::respelled(old, &new).into()
    }

    /// What stands in the box of a task in progress here. Kiro writes `[-]`.
    fn box_in_progress(&self) -> String {
        let habit = self.in_state(ItemState::Doing).find_map(|task| match &self.place(task).mark {
            Mark::Box(inside) => Some(decode(&self.bytes[inside.clone()])),
            _ => None,
        });
        habit.unwrap_or_else(|| ItemState::Doing.mark().into())
    }

    /// The file without its finished tasks and phases. One stays while another comes after it.
    pub fn unfinished(&self) -> Result<Vec<u8>> {
        let rest = self.without_finished(HashSet::new());
        if self.hidden_in(&rest).is_none() {
            return self.keeping_canon(rest);
        }
        // Headings without a mark are read as tasks only beside some that have one.
        let marked = self.in_state(ItemState::Done).map(|task| task.line).collect::<Vec<_>>();
        let rest = self.without_finished(marked.into_iter().rev().take(2).collect());
        if let Some(hidden) = self.hidden_in(&rest) {
            fail!("without the finished tasks, {hidden} would no longer be read, so nothing was written"; "give it a box");
        }
        self.keeping_canon(rest)
    }

    /// An open task that the file would no longer show, if it were `new`.
    pub(super) fn hidden_in(&self, new: &[u8]) -> Option<&WorkItem> {
        let tasks = Queue::parse(new).tasks;
        let titles: HashSet<_> = tasks.iter().map(|task| &task.title).collect();
        self.tasks.iter().find(|task| !task.is_closed() && !titles.contains(&task.title))
    }

    /// The tasks at the lines that are `needed` stay.
    fn without_finished(&self, mut needed: HashSet<usize>) -> Vec<u8> {
        let waiting = self.tasks.iter().filter(|task| !task.is_closed());
        let awaited: HashSet<_> = waiting.flat_map(|task| &task.after).collect();
        for task in self.tasks.iter().filter(|task| awaited.contains(&task.id)) {
            needed
                .extend([task].into_iter().chain(wholes(&self.tasks, task)).map(|task| task.line));
        }
        let mut cuts = Vec::new();
        let (mut finished, mut left) = (Vec::new(), Vec::new());
        for (task, parts_left) in self.tasks.iter().zip(has_parts_left(&self.tasks)) {
            let range = self.place(task).range.clone();
            if task.is_closed() && !parts_left && !needed.contains(&task.line) {
                finished.push(range.start);
                cuts.push(range);
            } else {
                left.push(range.start);
            }
        }
        let mut sections = Vec::new();
        for phase in self.phases.iter().filter(|phase| !phase.is_frame) {
            let is_finished = holds_any(&phase.range, &finished) && !holds_any(&phase.range, &left);
            if is_finished && self.is_only_about_its_tasks(phase) {
                sections.push(phase.range.clone());
            }
        }
        without(self.bytes, [cuts, sections].concat(), &self.canon)
    }

    /// In another convention's file, a section of notes may have a tick or two among them.
    fn is_only_about_its_tasks(&self, phase: &Phase) -> bool {
        if !self.is_foreign || phase.number.is_some() || phase.exit.is_some() {
            return true;
        }
        let first = self.places.partition_point(|place| place.range.start < phase.range.start);
        let inside =
            self.places[first..].iter().take_while(|own| own.range.start < phase.range.end);
        let spans = inside
            .map(|own| own.range.start - phase.range.start..own.range.end - phase.range.start);
        let section = &self.bytes[phase.range.clone()];
        let rest = without(section, spans.collect(), &[]);
        let told = |text| filled_lines(text).skip(1).map(|line| line.text.len()).sum::<usize>();
        told(&rest) * 2 <= told(section)
    }

    /// The last check of every edit, for a file whose shape no rule foresaw.
    pub(super) fn keeping_canon(&self, new: Vec<u8>) -> Result<Vec<u8>> {
        let (before, after) =
            (canon::text(self.bytes, &self.canon), canon::text(&new, &canon::of_tasks(&new)));
        let claims = surplus(&canon::later_claims(&new), &canon::later_claims(self.bytes));
        if !same_text(before.as_bytes(), after.as_bytes()) || !claims.is_empty() {
            fail!("that would change canon, so nothing was written"; "word it otherwise, or edit the queue by hand");
        }
        Ok(new)
    }
}

/// A user's text as a list item, after the indent and bullet in `lead`.
pub(super) fn item(lead: &str, text: &str) -> String {
    let indent = &lead[..lead.len() - lead.trim_start().len()];
    // A check that is no code span would become just that name.
    let text = if text.contains("check:") { text.into() } else { with_names_as_code(text) };
    format!("{lead} {}\n", item_body(&text).replace("\n ", &format!("\n{indent} ")))
}

/// A user's text inside a line of a table.
pub(super) fn cell(text: &str) -> String {
    one_line(text).replace('|', "\\|").replace("<br>", "<br >")
}
