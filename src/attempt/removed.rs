//! Tasks that left their list in an abandoned attempt. Many agents close a task by deleting it, so they are to do again.

use std::collections::HashSet;

use anyhow::Result;

use crate::config::is_within;
use crate::git::Select;
use crate::guard::marker::{Marker, MarkerKind};
use crate::memory::items::{WorkItem, find_item};
use crate::memory::label::ItemState;
use crate::memory::living;
use crate::memory::living::records::{self, JsonFormat};
use crate::memory::tasks::{NewTask, Queue};
use crate::memory::trackers::is_backlog_task;
use crate::snapshot::{Files, Snapshot, TaskList};

/// How many of the attempt's commits are searched for a removal that stands.
const HISTORY_SEARCH: usize = 10_000;

/// One task list over the part of an attempt that is given up.
pub(super) struct ListHistory<'s> {
    pub path: &'s str,
    /// The list where that part begins.
    pub before: &'s [u8],
    pub kept: &'s Snapshot<'s>,
    pub last: &'s Snapshot<'s>,
}

impl ListHistory<'_> {
    /// `text` with the removed tasks, open again. A list that is gone whole is not made again from them.
    pub fn with_removed_tasks(&self, mut text: Vec<u8>) -> Result<Vec<u8>> {
        if text.trim_ascii().is_empty() || is_backlog_task(self.before) {
            return Ok(text);
        }
        let (mut missing, mut settled) = (self.tasks_in(self.before), self.titles_in(&text));
        let done = missing.iter().filter(|task| task.state == ItemState::Done);
        settled.extend(done.map(|task| task.title.clone()));
        let format = JsonFormat::of(self.path);
        if format.is_none() {
            text = self.with_archived_tasks(text, &mut settled)?;
        }
        missing.retain(|task| !task.is_closed() && !settled.contains(&task.title));
        if missing.is_empty() {
            return Ok(text);
        }
        let excused = self.excused_titles()?;
        missing.retain(|task| !excused.contains(&task.title));
        match format {
            Some(format) => Ok(self.with_records(format, &text, &missing).unwrap_or(text)),
            None => self.with_items(text, missing),
        }
    }

    fn tasks_in(&self, text: &[u8]) -> Vec<WorkItem> {
        TaskList::parse(self.path, text, None).unwrap_or_default().tasks
    }

    fn titles_in(&self, text: &[u8]) -> HashSet<String> {
        self.tasks_in(text).into_iter().map(|task| task.title).collect()
    }

    /// `text` with the tasks that `task archive` took as done. All that it took are `settled` then.
    fn with_archived_tasks(
        &self,
        mut text: Vec<u8>,
        settled: &mut HashSet<String>,
    ) -> Result<Vec<u8>> {
        let Self { path, kept, last, .. } = self;
        let (prefix, archive) = (last.config.dated_copy_prefix(path), &*last.config.archive);
        let copies = last.list(Select {
            folder: &|folder| is_within(archive, folder),
            file: &|file| file.starts_with(&prefix),
        })?;
        for copy in copies {
            let bytes = if kept.has(&copy)? { None } else { last.get(&copy)? }.unwrap_or_default();
            let archived = Queue::parse(&bytes);
            let retired: Vec<_> = archived.numbers().collect();
            for task in archived.tasks.iter().filter(|task| task.is_closed()) {
                if settled.insert(task.title.clone()) && task.state == ItemState::Done {
                    let new = NewTask { text: task.title.clone(), ..NewTask::default() };
                    text = Queue::parse(&text).with_task(&new, &retired)?.0;
                }
            }
        }
        Ok(text)
    }

    /// The tasks that moved to another list, or went in a merge or with a human's approval.
    fn excused_titles(&self) -> Result<HashSet<String>> {
        let Self { path, kept, last, .. } = self;
        let others = last.task_lists().into_iter().filter(|list| list.path != *path);
        let mut excused: HashSet<_> =
            others.flat_map(|list| list.tasks).map(|task| task.title).collect();
        let Some(tip) = last.commit else { return Ok(excused) };
        let titles_at =
            |id| anyhow::Ok(self.titles_in(&last.at(id)?.committed(path)?.unwrap_or_default()));
        for commit in last.repo.first_parent_line(tip, kept.commit, HISTORY_SEARCH)? {
            let is_approved = Marker::all_in(&commit.message)
                .iter()
                .any(|marker| marker.kind == MarkerKind::Rewrite);
            if let Some(parent) =
                commit.parents.first().filter(|_| is_approved || commit.parents.len() > 1)
            {
                excused.extend(&titles_at(*parent)? - &titles_at(commit.id)?);
            }
        }
        Ok(excused)
    }

    /// Each task that was not just reworded returns to its place or, if another has its id, as a new one.
    fn with_items(&self, text: Vec<u8>, missing: Vec<WorkItem>) -> Result<Vec<u8>> {
        let starts = missing.iter().map(|task| task.line).collect();
        let mut lost = living::lost_items(&text, self.before, &starts);
        let held = Queue::parse(&text).tasks;
        let mut displaced = missing;
        displaced.retain(|task| {
            find_item(&held, &task.id).is_some() && lost.remove(&task.line).is_some()
        });
        let lines: HashSet<_> = lost.into_values().flatten().collect();
        let mut text =
            if lines.is_empty() { text } else { living::put_back(&text, self.before, &lines) };
        for task in &displaced {
            text = Queue::parse(&text).with_copy_of(task, &[])?;
        }
        Ok(text)
    }

    /// `None` if none of them can return, because others have their ids.
    fn with_records(
        &self,
        format: JsonFormat,
        text: &[u8],
        missing: &[WorkItem],
    ) -> Option<Vec<u8>> {
        let (old, now) = (format.parse(self.before).ok()?, format.parse(text).ok()?);
        let names: HashSet<_> = missing.iter().map(|task| &*task.title).collect();
        let mut whole = now.clone();
        records::put_back(&mut whole, &old, &records::titles_named(&old, &names));
        (whole != now).then(|| format.write(&whole, &[text, self.before]))
    }
}
