//! The attempt's steps and tasks together: what is next, and whether all is done.

use anyhow::Result;

use super::replay::{events, play_on_tasks};
use super::{Record, State, name_some};
use crate::error::fail;
use crate::memory::entry::Field;
use crate::memory::items::{ItemKind, WorkItem, find_item, id_in, next_ready, order_warnings};
use crate::memory::label::{ItemState, words};
use crate::memory::tally::Tally;
use crate::memory::trackers::{Tracker, is_json};
use crate::snapshot::{Files, TaskList};

/// Holds the list of the task that the loop has given its agent. A bare id means a task of that list.
pub const TURN_LIST: &str = "GIT_SCRATCH_LIST";

impl State<'_> {
    /// The active plan's steps as the log leaves them, or the tasks, in the order of their file.
    pub fn items(&self, kind: ItemKind) -> &[WorkItem] {
        match kind {
            ItemKind::Step => self.plan.as_ref().map_or(&[], |active| &active.plan.steps),
            ItemKind::Task => self.task_list().map_or(&[], |list| &list.tasks),
        }
    }

    pub fn task_lists(&self) -> &[TaskList] {
        self.tasks.get_or_init(|| {
            let (mut lists, mut events) = (self.notes.task_lists(), events(self.records.iter()));
            mark_shared_ids(&mut lists);
            events.retain(|record| self.is_about_a_task(record));
            if !events.is_empty() {
                play_on_tasks(&events, &mut lists);
            }
            lists
        })
    }

    /// Whether `record` names a task, and none of another unit of work, which may use the same ids.
    pub(super) fn is_about_a_task(&self, record: &Record) -> bool {
        // A list that is gone may be this one, renamed.
        let is_elsewhere = |list| {
            self.notes.config.is_of_other_work(list) && matches!(self.notes.get(list), Ok(Some(_)))
        };
        record.entry().item().is_some_and(|(kind, _)| kind == ItemKind::Task)
            && !record.value(Field::List).is_some_and(is_elsewhere)
    }

    /// The list that is worked on: the first with work left, or else the first with any task.
    pub fn task_list(&self) -> Option<&TaskList> {
        let lists = self.task_lists().iter();
        lists.min_by_key(|list| (list.tasks.iter().all(WorkItem::is_closed), list.tasks.is_empty()))
    }

    /// The list at `path` or, without one, every list, led by the one that is worked on.
    fn lists_at(&self, path: Option<&str>) -> impl Iterator<Item = &TaskList> {
        let lists = self.task_list().into_iter().chain(self.task_lists());
        lists.filter(move |list| path.is_none_or(|path| list.path == path))
    }

    /// The task that is named as `ID` or as `LIST:ID`.
    fn task(&self, name: &str) -> Option<&WorkItem> {
        let mut lists = self.task_lists().iter();
        let in_named_list = lists.find_map(|list| find_item(&list.tasks, id_in(&list.path, name)?));
        let find_in =
            |path: Option<&str>| self.lists_at(path).find_map(|list| find_item(&list.tasks, name));
        in_named_list
            .or_else(|| find_in(Some(&std::env::var(TURN_LIST).ok()?)))
            .or_else(|| find_in(None))
    }

    pub fn list_of(&self, task: &WorkItem) -> Option<&TaskList> {
        self.lists_at(task.list.as_deref()).find(|list| find_same(&list.tasks, task).is_some())
    }

    /// The program that alone may change `item`.
    pub fn owner_of(&self, item: &WorkItem) -> Option<Tracker> {
        self.list_of(item).filter(|_| item.kind == ItemKind::Task)?.owner()
    }

    /// The steps, or the tasks of the list that has `item`.
    pub fn items_beside(&self, item: &WorkItem) -> &[WorkItem] {
        match item.kind {
            ItemKind::Step => self.items(item.kind),
            ItemKind::Task => self.list_of(item).map_or(&[], |list| &list.tasks),
        }
    }

    /// An `item` of another state as this one has it, unless it was reworded or has gone to the archive.
    pub fn same_item(&self, item: &WorkItem) -> Option<&WorkItem> {
        find_same(self.items_beside(item), item)
    }

    fn task_problems(&self) -> impl Iterator<Item = &String> {
        self.task_lists().iter().filter_map(|list| list.problem.as_ref())
    }

    pub fn require_readable_tasks(&self) -> Result<()> {
        self.task_problems().next().map_or(Ok(()), |problem| Err(anyhow::anyhow!("{problem}")))
    }

    /// The items that are neither done nor skipped. A finished attempt has no such step.
    pub fn unfinished(&self, kind: ItemKind) -> impl Iterator<Item = &WorkItem> {
        let is_over = kind == ItemKind::Step && self.is_finished;
        self.items(kind).iter().filter(move |item| !is_over && !item.is_closed())
    }

    /// The ready item of this kind to work on.
    pub fn next_of(&self, kind: ItemKind) -> Option<&WorkItem> {
        self.unfinished(kind).next().and_then(|_| next_ready(self.items(kind)))
    }

    /// The next step, or else the next task. `None` does not mean that all is done.
    pub fn next_item(&self) -> Option<&WorkItem> {
        self.next_of(ItemKind::Step).or_else(|| self.next_of(ItemKind::Task))
    }

    /// Whether nothing of this kind is left. Tasks that cannot be read are not done.
    pub fn is_done(&self, kind: ItemKind) -> bool {
        self.unfinished(kind).next().is_none()
            && (kind == ItemKind::Step || self.task_problems().next().is_none())
    }

    pub fn is_all_done(&self) -> bool {
        self.is_done(ItemKind::Step) && self.is_done(ItemKind::Task)
    }

    /// Cycles and unknown ids in `after`, and a task file that cannot be read.
    pub fn item_warnings(&self) -> Vec<String> {
        let kinds =
            [ItemKind::Step, ItemKind::Task].into_iter().filter(|kind| !self.is_done(*kind));
        let order = kinds.flat_map(|kind| order_warnings(self.items(kind)));
        order.chain(self.task_problems().cloned()).collect()
    }

    pub fn item(&self, kind: ItemKind, id: &str) -> Option<&WorkItem> {
        match kind {
            ItemKind::Step => find_item(self.items(kind), id),
            ItemKind::Task => self.task(id),
        }
    }

    pub fn require_item(&self, kind: ItemKind, id: &str) -> Result<&WorkItem> {
        if let Some(item) = self.item(kind, id) {
            return Ok(item);
        }
        let ids: Vec<_> = self.items(kind).iter().map(|item| item.id.clone()).collect();
        match (kind, self.plan.as_ref().map(|active| &active.path)) {
            (ItemKind::Task, _) => {
                self.require_readable_tasks()?;
                fail!("there is no task {id:?}"; "`git scratch task list` shows the ids")
            }
            (ItemKind::Step, None) => {
                self.require_readable()?;
                fail!("there is no plan"; "write one with `git scratch plan init GOAL`")
            }
            (ItemKind::Step, Some(path)) if ids.is_empty() => {
                fail!("{path} lists no steps"; "{}", advice_on_steps(path))
            }
            (ItemKind::Step, Some(path)) => {
                fail!("{path} has no step {id}"; "its steps are {}", name_some(&ids, 20))
            }
        }
    }
}

/// What to do about the plan at `path`, which lists no steps.
pub fn advice_on_steps(path: &str) -> &'static str {
    match is_json(path) {
        true => "it has tasks, which `git scratch task list` shows",
        false => "give each a heading such as `## Step 1: Title`",
    }
}

/// Gives each task whose id several lists use the path of its own.
fn mark_shared_ids(lists: &mut [TaskList]) {
    if lists.len() < 2 {
        return;
    }
    let tasks = lists.iter().flat_map(|list| &list.tasks);
    let uses: Tally<_> = tasks.map(|task| task.id.to_lowercase()).collect();
    for TaskList { path, tasks, .. } in lists {
        for task in tasks.iter_mut().filter(|task| uses.count(&task.id.to_lowercase()) > 1) {
            task.list = Some(path.clone());
        }
    }
}

/// The item of the same id and title, apart from the signs and the remark that a tick changes.
fn find_same<'i>(items: &'i [WorkItem], item: &WorkItem) -> Option<&'i WorkItem> {
    let unmarked = |item: &WorkItem| {
        let title = item.title.as_bytes();
        let end = ItemState::closing_remark(title).map_or(title.len(), |(_, words)| words.start);
        words(&title[..end])
    };
    items.iter().find(|other| other.id == item.id && unmarked(other) == unmarked(item))
}
