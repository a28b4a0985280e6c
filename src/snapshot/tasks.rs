//! The task lists among the notes, whichever program keeps them.

use std::collections::HashSet;

use anyhow::Result;

use super::{LEFT_BEHIND, Snapshot};
use crate::config::{Holds, file_name, folder_of, is_under, is_within};
use crate::error::explain;
use crate::git::{Blob, Select};
use crate::memory::items::{WorkItem, nest_by_number};
use crate::memory::tasks::{Queue, put_leftovers_last};
use crate::memory::trackers::{self, Tracked, Tracker};

#[derive(Default)]
pub struct TaskList {
    /// Its file, or the folder of a list that has a file for each task.
    pub path: String,
    /// `None` for Markdown.
    pub tracker: Option<Tracker>,
    pub tasks: Vec<WorkItem>,
    /// The tasks that Backlog.md has moved to `completed/`. They tell of progress, and are not among `tasks`.
    pub completed: Vec<WorkItem>,
    /// What a tracker's file says that the work is for.
    pub goal: Option<String>,
    /// Why it could not be read.
    pub problem: Option<String>,
}

impl TaskList {
    /// The program that alone may change its tasks.
    pub fn owner(&self) -> Option<Tracker> {
        self.tracker.filter(|tracker| *tracker != Tracker::Passes)
    }

    /// One file. `tag` picks one of Task Master's lists.
    pub fn parse(path: &str, bytes: &[u8], tag: Option<&str>) -> Result<Self> {
        Ok(if trackers::is_json(path) {
            Self::tracked(path, trackers::read_json(path, bytes, tag)?)
        } else if trackers::is_backlog_task(bytes) {
            Self::tracked(path, trackers::read_backlog([(path, bytes)].into_iter(), &[]))
        } else {
            Self { path: path.to_owned(), tasks: Queue::parse(bytes).tasks, ..Self::default() }
        })
    }

    /// Whether it is the list of one run of ralph, which the next run replaces.
    pub fn is_run(&self) -> bool {
        self.tracker == Some(Tracker::Passes)
    }

    /// Whether it and `other` are two runs of one loop, which gives its lists one name.
    pub fn is_run_like(&self, other: &Self) -> bool {
        self.is_run() && other.is_run() && file_name(&self.path) == file_name(&other.path)
    }

    fn tracked(path: &str, Tracked { tracker, tasks, goal }: Tracked) -> Self {
        Self { path: path.to_owned(), tracker: Some(tracker), tasks, goal, ..Self::default() }
    }

    fn unreadable(path: &str, error: &anyhow::Error) -> Self {
        Self { path: path.to_owned(), problem: Some(explain(error)), ..Self::default() }
    }
}

/// The folder above that of `path`.
fn home_of(path: &str) -> &str {
    folder_of(folder_of(path).trim_end_matches('/'))
}

impl Snapshot<'_> {
    /// The lists that exist: our own, then those that a program keeps, then other Markdown.
    /// Of several with open work, those that the work has left behind come last, and of several
    /// runs of ralph the one that changed last leads.
    pub fn task_lists(&self) -> Vec<TaskList> {
        let paths = match self.paths_holding(Holds::Tasks, &self.config.tasks.path) {
            Ok(paths) => paths,
            Err(error) => return vec![TaskList::unreadable(&self.config.tasks.path, &error)],
        };
        let (mut lists, mut backlog) = (Vec::new(), Vec::new());
        for path in paths {
            let list = match self.current(&path) {
                Ok(None) => continue,
                Ok(Some(bytes)) if trackers::is_backlog_task(&bytes) => {
                    backlog.push((path, bytes));
                    continue;
                }
                Ok(Some(bytes)) => self.task_list(&path, &bytes),
                Err(error) => Err(error),
            };
            lists.push(list.unwrap_or_else(|error| TaskList::unreadable(&path, &error)));
        }
        if let Some((path, _)) = backlog.first() {
            // A readme beside the tasks is no list of its own.
            lists.retain(|list| list.problem.is_some() || folder_of(&list.path) != folder_of(path));
            let list = self.backlog(path, &backlog);
            lists.push(list.unwrap_or_else(|error| TaskList::unreadable(path, &error)));
        }
        let is_open = |list: &TaskList| !list.tasks.iter().all(WorkItem::is_closed);
        let has_choice = lists.iter().filter(|list| is_open(list)).count() > 1;
        lists.sort_by_cached_key(|list| {
            let is_ours = self.config.is_ours(&list.path);
            let since = (has_choice && !is_ours).then(|| self.work_since(&list.path).ok());
            let since = since.flatten().unwrap_or_default();
            let run_age = list.is_run().then_some(since.commits);
            (!is_ours, since.code_commits >= LEFT_BEHIND, list.tracker.is_none(), run_age)
        });
        lists
    }

    fn task_list(&self, path: &str, bytes: &[u8]) -> Result<TaskList> {
        let mut list = TaskList::parse(path, bytes, self.current_tag(path).as_deref())?;
        if list.tracker.is_none() && !self.config.is_ours(path) {
            nest_by_number(&mut list.tasks);
            put_leftovers_last(bytes, &mut list.tasks);
        }
        Ok(list)
    }

    /// The list that Task Master is set to.
    pub fn current_tag(&self, path: &str) -> Option<String> {
        let state = path.ends_with("tasks.json").then(|| format!("{}state.json", home_of(path)))?;
        let state: serde_json::Value = serde_json::from_slice(&self.current(&state).ok()??).ok()?;
        Some(state["currentTag"].as_str()?.to_owned())
    }

    fn backlog(&self, first: &str, files: &[(String, Blob)]) -> Result<TaskList> {
        let stores = ["completed", "archive"].map(|name| format!("{}{name}", home_of(first)));
        let is_stored = |path: &str| stores.iter().any(|store| is_under(path, store));
        let leads_there = |folder: &str| stores.iter().any(|s| is_within(s, folder));
        let folder = &|folder: &str| leads_there(folder) || is_stored(folder);
        let put_away = self.files(Select { folder, file: &is_stored })?;
        // A task that was moved away stays in the commit until the move is committed.
        let moved: HashSet<_> = put_away.iter().map(|path| file_name(path)).collect();
        let files = files.iter().map(|(path, bytes)| (&**path, &**bytes));
        let live = files.clone().filter(|(path, _)| !moved.contains(file_name(path)));
        let completed = files.filter(|(path, _)| is_under(path, &stores[0]));
        Ok(TaskList {
            completed: trackers::read_backlog(completed, &[]).tasks,
            ..TaskList::tracked(folder_of(first), trackers::read_backlog(live, &put_away))
        })
    }
}
