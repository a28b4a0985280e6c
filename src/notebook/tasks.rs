//! The live queue in the work tree.

use anyhow::{Context, Result};
use serde::Serialize;

use super::Notebook;
use crate::error::{Problem, fail, refuse};
use crate::guard::secrets::{refuse_in, require_text};
use crate::memory::items::{WorkItem, find_item};
use crate::memory::label::ItemState;
use crate::memory::plan::Plan;
use crate::memory::tasks::{NewTask, Note, Queue, skeleton};
use crate::memory::text::lines;
use crate::memory::trackers::{Tracker, TrackerChange, is_json, read_json, with_passes};

#[derive(Debug, Serialize)]
pub struct ArchivedTasks {
    #[serde(skip)]
    pub path: String,
    /// Where the whole of the old file is now.
    pub archive: String,
    pub finished: usize,
    pub left: usize,
    pub lines: usize,
    /// Whether git ignores the copy, though not the list.
    #[serde(skip)]
    pub stays_local: bool,
    /// The old and the new id of each task that was told from a finished namesake by its place.
    #[serde(skip)]
    pub renamed: Vec<(String, String)>,
}

/// The refusal to make a change that is for a tracker's own program to make.
pub fn refuse_for(tracker: Tracker, path: &str, change: TrackerChange<'_>) -> anyhow::Error {
    refuse_with(path, tracker.advice(change))
}

fn refuse_with(path: &str, advice: String) -> anyhow::Error {
    Problem::refusal(format!("{path} has a format of its own, and was left as it is"))
        .hint(advice)
        .into()
}

fn how_to_add(tracker: Tracker) -> String {
    tracker.advice(TrackerChange::Add)
}

impl Notebook {
    /// The path of the task file, if that is Markdown which commands may change. `advice` is for another program's list.
    fn own_task_path(&self, advice: fn(Tracker) -> String) -> Result<String> {
        let path = &self.config.tasks.path;
        if path.is_per_work() {
            refuse!("there is no unit of work yet for {path}"; "create its folder and file first");
        }
        let lists = self.notes()?.task_lists();
        let list = lists.first();
        if let Some((tracker, list)) = list.and_then(|list| Some((list.tracker?, list))) {
            return Err(refuse_with(&list.path, advice(tracker)));
        }
        if is_json(path) {
            // The work may have left a tracker behind for a list in Markdown.
            if let Some(list) = list.filter(|list| !is_json(&list.path)) {
                return Ok(list.path.clone());
            }
            let problem = lists.iter().find_map(|list| list.problem.clone());
            refuse!(
                "{}",
                problem.unwrap_or(format!("{path} is JSON, so Markdown is not written to it"))
            );
        }
        Ok(path.to_string())
    }

    /// `bytes` as the list at `path`, with the parts that `resume` sees in it.
    fn queue<'b>(&self, path: &str, bytes: &'b [u8]) -> Queue<'b> {
        if self.config.is_ours(path) { Queue::parse(bytes) } else { Queue::parse_foreign(bytes) }
    }

    pub fn init_tasks(&self, goal: &str, never: &[String], exit: Option<&str>) -> Result<()> {
        require_text("the goal", goal, "say what the work is for")?;
        let text = skeleton(goal, never, exit);
        refuse_in("the task file", &text)?;
        let (writer, path) = (self.lock()?, &self.own_task_path(how_to_add)?);
        if !self.read(path)?.unwrap_or_default().trim_ascii().is_empty() {
            refuse!(
                "{path} exists and was left as it is"; "add to it with `git scratch task add TEXT`"
            );
        }
        writer.write(path, text.as_bytes())
    }

    /// Without a task file, this starts one that has no canon.
    pub fn add_task(&self, new: &NewTask) -> Result<WorkItem> {
        require_text("the task", &new.text, "say what is to be done")?;
        for text in new.phase.iter().chain(&new.exit) {
            refuse_in("the task", text)?;
        }
        let (writer, path) = (self.lock()?, &self.own_task_path(how_to_add)?);
        let old = self.read(path)?.unwrap_or_else(|| b"# Tasks\n".to_vec());
        let (bytes, id) = self.queue(path, &old).with_task(new, &self.retired_ids(path)?)?;
        let task = self.queue(path, &bytes).find(&id).ok().cloned();
        let task = task.with_context(|| {
            format!("{path} has no place where a new task would be read; add this one by hand")
        })?;
        writer.write(path, &bytes)?;
        Ok(task)
    }

    /// The ids in the archived copies of the list at `path`. The log or a commit may name one, so no new task gets it.
    pub(super) fn retired_ids(&self, path: &str) -> Result<Vec<String>> {
        let mut retired = Vec::new();
        for copy in self.archived_copies(path)? {
            retired.extend(Queue::parse(&self.read(&copy)?.unwrap_or_default()).numbers());
        }
        Ok(retired)
    }

    /// Returns the task as it is afterwards.
    pub fn change_task(
        &self,
        path: &str,
        id: &str,
        state: Option<ItemState>,
        note: Option<(Note, &str)>,
    ) -> Result<WorkItem> {
        if let Some((_, text)) = note {
            require_text("the note", text, "say it in a few words")?;
        }
        let (writer, old) = (self.lock()?, self.read_to_change(path)?);
        let queue = self.queue(path, &old);
        let task = queue.find(id)?;
        if matches!(state, Some(ItemState::Doing | ItemState::Blocked)) {
            task.require_unfinished()?;
        }
        // Only a note outweighs a remark such as BLOCKED in the title.
        let is_in_title = state == Some(ItemState::Open)
            && ItemState::set_aside(task.first_line().as_bytes()).is_some();
        let note = note.or(is_in_title.then_some((Note::Reopened, "it is open again")));
        let bytes = queue.with(task, state.unwrap_or(task.state), note)?;
        let Ok(changed) = self.queue(path, &bytes).find(&task.id).cloned() else {
            fail!("after that change {task} would no longer be read, so nothing was written"; "edit {path} by hand");
        };
        writer.write(path, &bytes)?;
        Ok(changed)
    }

    /// Sets the flag or the status of a task in `prd.json` or `feature_list.json`. Such a list only shows whether a task is done.
    pub fn set_passes(&self, path: &str, id: &str, new: ItemState) -> Result<()> {
        let (writer, old) = (self.lock()?, self.read_to_change(path)?);
        let tasks = read_json(path, &old, None)?.tasks;
        let index = tasks.iter().position(|task| task.id == id);
        let index = index.with_context(|| format!("{path} no longer has a task {id}"))?;
        let is_as_wanted = match new {
            ItemState::Open => !tasks[index].is_closed(),
            _ => (tasks[index].state == ItemState::Done) == (new == ItemState::Done),
        };
        if is_as_wanted {
            return Ok(());
        }
        writer.write(path, &with_passes(path, &old, index, new == ItemState::Done)?)
    }

    /// Shows a step as done or as open in the plan at `path`, where it has a box or a status.
    pub fn tick_step(&self, path: &str, id: &str, is_done: bool) -> Result<()> {
        let (writer, old) = (self.lock()?, self.read_to_change(path)?);
        let steps = Plan::parse(&old).steps;
        let new = find_item(&steps, id).map(|step| Plan::ticked(&old, step, is_done));
        new.filter(|new| *new != old).map_or(Ok(()), |new| writer.write(path, &new))
    }

    fn read_to_change(&self, path: &str) -> Result<Vec<u8>> {
        match self.read(path)? {
            Some(bytes) => Ok(bytes),
            None => {
                fail!("{path} is missing from the work tree"; "`git scratch repair` brings it back")
            }
        }
    }

    /// Copies the file to the archive, and leaves canon and the unfinished work in its place.
    pub fn archive_tasks(&self) -> Result<ArchivedTasks> {
        let advice = |_| "its finished tasks may stay, since `resume` passes over them".to_owned();
        let (writer, path) = (self.lock()?, &self.own_task_path(advice)?);
        let old = self.read(path)?.with_context(|| format!("there is no {path} to archive"))?;
        let queue = self.queue(path, &old);
        let bytes = queue.unfinished()?;
        let archive = self.free_archive_path(path)?;
        let stays_local = self.ignores_only_copy(path, &archive)?;
        self.write_to_archive(&writer, path, &archive, &old)?;
        writer.write(path, &bytes)?;
        let rest = self.queue(path, &bytes).tasks;
        let left = rest.len();
        Ok(ArchivedTasks {
            path: path.clone(),
            archive,
            finished: queue.tasks.len().saturating_sub(left),
            left,
            lines: lines(&bytes).count(),
            stays_local,
            renamed: changed_ids(&queue.tasks, &rest),
        })
    }
}

/// The open tasks of `old` that have another id in `new`, which has them all.
fn changed_ids(old: &[WorkItem], new: &[WorkItem]) -> Vec<(String, String)> {
    let [old, new] = [old, new].map(|tasks| tasks.iter().filter(|task| !task.is_closed()));
    let changed = old.zip(new).filter(|(was, is)| was.title == is.title && was.id != is.id);
    changed.map(|(was, is)| (was.id.clone(), is.id.clone())).collect()
}
