//! Task lists that other programs keep: JSON files, and Backlog.md's file for each task.

mod backlog;
mod beads;
mod json;
mod passes;
mod task_master;

use std::collections::HashMap;

use anyhow::Result;
use serde_json::Value;

use super::items::{ItemKind, WorkItem, drop_waits_for_wholes};
use super::label::{ItemState, UniqueIds};
use super::living::records::JsonFormat;
use super::text::one_line;
use crate::error::fail;

pub use backlog::{backlog_id, is_backlog_task, read_backlog};
pub use passes::with_passes;

/// Deeper parts count as wholes, so that a walk to the top is always short.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tracker {
    /// Lists that an agent edits by hand, such as ralph's `prd.json` with its flags `passes`.
    Passes,
    Beads,
    TaskMaster,
    Backlog,
}

pub struct Tracked {
    pub tracker: Tracker,
    pub tasks: Vec<WorkItem>,
    pub goal: Option<String>,
}

/// A change that only a tracker's own program may make.
#[derive(Clone, Copy)]
pub enum TrackerChange<'a> {
    Add,
    Note(&'a str),
    /// Of the task with this id.
    State(&'a str, ItemState),
}

impl Tracker {
    /// How to make `change`, as a hint.
    pub fn advice(self, change: TrackerChange<'_>) -> String {
        match (self, change) {
            (Self::Passes, TrackerChange::Add) => {
                "add an object with `\"passes\": false` to it".into()
            }
            _ => format!("use `{}`", self.command(change)),
        }
    }

    /// The command that makes `change`, or that records it where the list cannot.
    pub fn command(self, change: TrackerChange<'_>) -> String {
        use TrackerChange::{Add, Note, State as Set};
        let word = |id: &str| shlex::try_quote(id).unwrap_or_default().into_owned();
        let name = |state: ItemState, names: [&'static str; 5]| names[state as usize];
        match (self, change) {
            (Self::Passes, _) => "git scratch log add TEXT".into(),
            (Self::Beads, Add) => "bd create TITLE".into(),
            (Self::Beads, Note(id)) => format!("bd update {} --notes TEXT", word(id)),
            (Self::Beads, Set(id, state)) if state.is_closed() => format!("bd close {}", word(id)),
            (Self::Beads, Set(id, state)) => {
                let status = name(state, ["open", "in_progress", "blocked", "closed", "closed"]);
                format!("bd update {} --status {status}", word(id))
            }
            (Self::TaskMaster, Add) => "task-master add-task --prompt=TEXT".into(),
            (Self::TaskMaster, Note(id)) => {
                let noun = if id.contains('.') { "subtask" } else { "task" };
                format!("task-master update-{noun} --id={} --prompt=TEXT", word(id))
            }
            (Self::TaskMaster, Set(id, state)) => {
                let status =
                    name(state, ["pending", "in-progress", "deferred", "done", "cancelled"]);
                format!("task-master set-status --id={} --status={status}", word(id))
            }
            (Self::Backlog, Add) => "backlog task create TITLE".into(),
            (Self::Backlog, Note(id) | Set(id, ItemState::Blocked)) => {
                format!("backlog task edit {} --append-notes TEXT", word(id))
            }
            (Self::Backlog, Set(id, ItemState::Skipped)) => {
                format!("backlog task archive {}", word(id))
            }
            (Self::Backlog, Set(id, state)) => {
                let status = name(state, ["'To Do'", "'In Progress'", "", "Done", ""]);
                format!("backlog task edit {} -s {status}", word(id))
            }
        }
    }
}

/// Whether the name of a task file says that it is JSON.
pub fn is_json(path: &str) -> bool {
    JsonFormat::of(path).is_some()
}

/// The tasks of a JSON file. `tag` picks one of Task Master's lists.
pub fn read_json(path: &str, bytes: &[u8], tag: Option<&str>) -> Result<Tracked> {
    if JsonFormat::of(path) == Some(JsonFormat::Lines) {
        return Ok(Tracked {
            tracker: Tracker::Beads,
            tasks: beads::read(path, bytes)?,
            goal: None,
        });
    }
    let file: Value = json::parse(path, bytes, 0)?;
    match read_document(path, &file, tag) {
        Some(tracked) => Ok(tracked),
        None => fail!("{path} holds no list of tasks in a known shape";
            "it needs an array of objects with `passes` or `status`"),
    }
}

fn read_document(path: &str, file: &Value, tag: Option<&str>) -> Option<Tracked> {
    let by_task_master = || task_master::read(file, tag);
    let is_its_file = path.ends_with("tasks/tasks.json") || task_master::has_its_keys(file);
    passes::read(file, passes::has_flag)
        .or_else(|| is_its_file.then(by_task_master)?)
        .or_else(|| passes::read(file, passes::has_status))
        .or_else(by_task_master)
}

/// Whether `bytes` are a JSON document that holds something else than tasks.
pub fn is_other_json(path: &str, bytes: &[u8]) -> bool {
    path.ends_with(".json")
        && json::parse(path, bytes, 0).is_ok_and(|file| read_document(path, &file, None).is_none())
}

/// A task with an id that is one word. `details` follow the title in its text.
fn new_task(id: &str, title: &str, state: ItemState, details: &str) -> WorkItem {
    let (id, title) = (one_line(id).replace([' ', '(', ')'], "-"), one_line(title));
    let text = format!("{id}: {title}\n{details}").trim_end().to_owned();
    WorkItem { text, ..WorkItem::new(ItemKind::Task, id, title, state) }
}

fn state_of_status(status: &str) -> ItemState {
    match &*status.to_lowercase() {
        "deferred" | "pinned" | "draft" => ItemState::Blocked,
        "passed" | "passing" | "pass" | "verified" => ItemState::Done,
        "review" | "in review" | "hooked" => ItemState::Doing,
        _ => ItemState::of_value(status.as_bytes()).unwrap_or(ItemState::Open),
    }
}

/// A task whose tracker gives its state as a word. One that is set aside keeps that as its reason.
fn task_with_status(id: &str, title: &str, status: &str, details: &str) -> WorkItem {
    let state = state_of_status(status);
    let blocked =
        (state == ItemState::Blocked).then(|| format!("its status is {}", one_line(status)));
    WorkItem { blocked, ..new_task(id, title, state, details) }
}

/// `task-1.2` for `TASK-001.02`, which Backlog.md takes for the same.
fn without_padding(id: &str) -> String {
    id.to_lowercase().split_inclusive(['-', '.']).map(|part| part.trim_start_matches('0')).collect()
}

/// Puts each task below its whole, which is given by id, and makes the ids unique.
fn arranged(tasks: Vec<(WorkItem, Option<String>)>) -> Vec<WorkItem> {
    let places_by = |key: fn(&str) -> String| -> HashMap<String, usize> {
        tasks.iter().enumerate().rev().map(|(at, (task, _))| (key(&task.id), at)).collect()
    };
    let (places, unpadded) = (places_by(str::to_lowercase), places_by(without_padding));
    let place_of =
        |id: &str| places.get(&id.to_lowercase()).or_else(|| unpadded.get(&without_padding(id)));
    let spelled = |id: &String| place_of(id).map(|at| &tasks[*at].0.id);
    let mut parts = vec![Vec::new(); tasks.len()];
    let (mut tops, mut others) = (Vec::new(), Vec::new());
    for (at, (_, whole)) in tasks.iter().enumerate() {
        match whole.as_deref().and_then(place_of) {
            Some(whole) => {
                parts[*whole].push(at);
                others.push(at);
            }
            None => tops.push(at),
        }
    }
    // Tasks that are each other's whole are reached from no top, so all get a second turn.
    let mut to_place: Vec<_> = tops.into_iter().chain(others).rev().map(|at| (at, None)).collect();
    let (mut list, mut ids) = (Vec::<WorkItem>::new(), UniqueIds::default());
    let mut is_placed = vec![false; tasks.len()];
    while let Some((at, parent)) = to_place.pop() {
        if std::mem::replace(&mut is_placed[at], true) {
            continue;
        }
        let (task, parent) =
            (&tasks[at].0, parent.filter(|at: &usize| list[*at].depth < MAX_DEPTH));
        to_place.extend(parts[at].iter().rev().map(|part| (*part, Some(list.len()))));
        list.push(WorkItem {
            id: ids.claim(&task.id),
            after: task.after.iter().map(|id| spelled(id).unwrap_or(id).clone()).collect(),
            depth: parent.map_or(0, |at| list[at].depth + 1),
            parent,
            ..task.clone()
        });
    }
    drop_waits_for_wholes(&mut list);
    list
}
