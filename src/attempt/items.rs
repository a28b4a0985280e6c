//! The attempt's steps and tasks together: what is next, and whether all is done.

use anyhow::Result;

use super::replay::{events, play_on_tasks};
use super::{State, name_some};
use crate::error::fail;
use crate::memory::items::{ItemKind, WorkItem, find_item, next_ready, order_warnings};
use crate::memory::label::{ItemState, words};
use crate::snapshot::TaskList;

/// The task lists, as the log leaves them.
pub(super) type ReadTasks = Vec<TaskList>;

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
            events.retain(|record| {
                record.entry().item().is_some_and(|(kind, _)| kind == ItemKind::Task)
            });
            if !events.is_empty() {
                lists.iter_mut().for_each(|list| play_on_tasks(&events, &mut list.tasks));
            }
            lists
        })
    }

    /// The list that is worked on: the first with work left, or else the first with any task.
    pub fn task_list(&self) -> Option<&TaskList> {
        let lists = self.task_lists().iter();
        lists.min_by_key(|list| (list.tasks.iter().all(WorkItem::is_closed), list.tasks.is_empty()))
    }

    /// Several lists may use one id, and the list that is worked on has the first right to it.
    fn find_task(
        &self,
        find: impl Fn(&[WorkItem]) -> Option<&WorkItem>,
    ) -> Option<(&TaskList, &WorkItem)> {
        let mut lists = self.task_list().into_iter().chain(self.task_lists());
        lists.find_map(|list| Some((list, find(&list.tasks)?)))
    }

    /// Of lists that have a task of the same id and title, one with the same text too comes first.
    fn find_same_task(&self, task: &WorkItem) -> Option<(&TaskList, &WorkItem)> {
        let exact =
            self.find_task(|tasks| find_same(tasks, task).filter(|same| same.text == task.text));
        exact.or_else(|| self.find_task(|tasks| find_same(tasks, task)))
    }

    pub(super) fn list_of(&self, task: &WorkItem) -> Option<&TaskList> {
        self.find_same_task(task).map(|(list, _)| list)
    }

    /// An `item` of another state as this one has it, unless it was reworded or has gone to the archive.
    pub fn same_item(&self, item: &WorkItem) -> Option<&WorkItem> {
        match item.kind {
            ItemKind::Step => find_same(self.items(item.kind), item),
            ItemKind::Task => self.find_same_task(item).map(|(_, task)| task),
        }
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
            ItemKind::Task => self.find_task(|tasks| find_item(tasks, id)).map(|(_, task)| task),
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
                fail!("{path} lists no steps"; "give each a heading such as `## Step 1: Title`")
            }
            (ItemKind::Step, Some(path)) => {
                fail!("{path} has no step {id}"; "its steps are {}", name_some(&ids, 20))
            }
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
