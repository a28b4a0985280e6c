//! The lines that commands write under a task.

use bstr::ByteSlice;

use super::Queue;
use super::find::Found;
use crate::memory::items::{ClosedBy, WorkItem};
use crate::memory::label::Names;
use crate::memory::markdown::unmarked;
use crate::memory::outline::{Node, Outline};
use crate::memory::text::{filled_lines, one_line};

const PROOF: Names =
    Names("evidence|verified|passed|passes|measured|confirmed|tested|commit|http|https");

/// What a line under a task tells.
#[derive(Clone, Copy, Debug)]
pub enum Note {
    Remark,
    Evidence,
    Blocked,
    Reopened,
    Dropped,
    After,
}

impl Note {
    pub(super) const ALL: [Self; 6] =
        [Self::Remark, Self::Evidence, Self::Blocked, Self::Reopened, Self::Dropped, Self::After];

    /// Commands write the first.
    pub(super) fn names(self) -> Names {
        Names(match self {
            Self::Remark => "note",
            Self::Evidence => "evidence|proof|verified|result",
            Self::Blocked => "blocked|blocked by|blocked on|blocker|reason|waiting for|waiting on",
            Self::Reopened => "reopened",
            Self::Dropped => "dropped",
            Self::After => "after|depends on|check",
        })
    }
}

impl Queue<'_> {
    /// The lines below `task`, without their bullets, but for those that tell its state or order.
    pub fn remarks_on(&self, task: &WorkItem) -> Vec<String> {
        let place = self.tasks.partition_point(|other| other.line < task.line);
        let own = self.own_spans().nth(place).map_or(&[][..], |(own, _)| &self.bytes[own]);
        let mut remarks = Vec::new();
        for line in filled_lines(own).skip(1) {
            let text = unmarked(line.text).trim_ascii();
            let is_named = |note: Note| note.names().value_in(text).is_some();
            if !is_named(Note::Blocked) && (!is_named(Note::After) || text.starts_with(b"check")) {
                remarks.push(one_line(Note::Remark.names().value_in(text).unwrap_or(text)));
            }
        }
        remarks.retain(|remark| !remark.is_empty());
        remarks
    }
}

/// The evidence of a command or a check that passed.
pub fn run_note(kind: ClosedBy, command: &str, output: &str) -> String {
    let lead = if kind == ClosedBy::Check { "check " } else { "" };
    let last = output.lines().last().map(|line| format!(": {}", line.trim()));
    format!("{lead}`{}` exited 0{}", one_line(command), last.unwrap_or_default())
}

/// Words as evidence, set apart where they would pass for a [`run_note`].
pub fn claim_note(text: &str) -> String {
    match closed_by(&one_line(text)) {
        ClosedBy::Claim => text.to_owned(),
        _ => format!("claimed that {text}"),
    }
}

pub(super) fn closed_by(evidence: &str) -> ClosedBy {
    match evidence.split_once('`').filter(|(_, rest)| rest.contains("` exited 0")) {
        Some(("", _)) => ClosedBy::Command,
        Some(("check ", _)) => ClosedBy::Check,
        _ => ClosedBy::Claim,
    }
}

/// The last note of this kind on the task at `node`.
pub(super) fn noted(outline: &Outline<'_>, node: &Node<'_>, note: Note) -> Option<String> {
    let cells = if node.is_row() { node.cells() } else { vec![node.text] };
    let inline = cells
        .into_iter()
        .flat_map(|cell| cell.split_str("<br>"))
        .filter_map(|part| note.names().value_in(part.trim_ascii()));
    let below =
        outline.children(node).filter(|child| child.checkbox().is_none()).filter_map(|child| {
            Some(
                &outline.bytes
                    [child.place_of(note.names().value_in(child.text)?).start..child.range.end],
            )
        });
    inline.chain(below).last().map(one_line).filter(|text| !text.is_empty())
}

/// Evidence as people give it: a result after the title, in a column of notes, or on a line below.
pub(super) fn told(found: &Found<'_, '_>, title: &str, details: &[Node<'_>]) -> Option<String> {
    let is_result = |text: &&str| {
        PROOF.occur_in(text.as_bytes())
            || text.contains(|c: char| c.is_ascii_digit() || "`→".contains(c))
    };
    let remark = [" — ", " – ", " - ", " -- ", " (", "DONE", "vidence"]
        .iter()
        .filter_map(|start| title.split_once(start));
    let remark =
        remark.map(|(_, remark)| remark.trim_matches([' ', ':', ')', '—'])).find(is_result);
    let cell = found.columns.and_then(|columns| found.node.cells().get(columns.notes?).copied());
    let is_ours = |text: &[u8]| Note::ALL.iter().any(|note| note.names().value_in(text).is_some());
    let written = cell
        .into_iter()
        .chain(details.iter().map(|line| line.text))
        .take_while(|text| !is_ours(text));
    remark
        .map(str::to_owned)
        .or_else(|| written.map(one_line).find(|text| is_result(&text.as_str())))
}
