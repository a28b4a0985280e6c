//! What the loop works through: the plan's steps or the tasks, as the files have them now.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::outcome::{Stop, StopCause};
use crate::attempt::{State, advice_on_steps};
use crate::config::{Role, WORK, file_name};
use crate::error::fail;
use crate::git::Select;
use crate::guard::notes_at;
use crate::memory::items::{ItemKind, WorkItem};
use crate::memory::label::ItemState;
use crate::memory::plan::Plan;
use crate::memory::tasks::Queue;
use crate::memory::text::{clip, count, one_line};
use crate::memory::trackers::Tracker;
use crate::notebook::Notebook;
use crate::resume;
use crate::snapshot::TaskList;

/// An item's name and title. The name alone may pass to another item when a list is edited.
pub type ItemKey = (String, String);

pub fn key_of(item: &WorkItem) -> ItemKey {
    (item.name(), item.title.clone())
}

/// Whether `keys` has that of `item`, whose name gains and loses its list as other lists change.
pub fn has_key(keys: &BTreeSet<ItemKey>, item: &WorkItem) -> bool {
    let had_its_list = |(name, title): &ItemKey| {
        *title == item.title && name.strip_suffix(&item.id).is_some_and(|list| list.ends_with(':'))
    };
    keys.contains(&key_of(item))
        || match item.list {
            Some(_) => keys.contains(&(item.id.clone(), item.title.clone())),
            None => item.kind == ItemKind::Task && keys.iter().any(had_its_list),
        }
}

/// `item` in another version of its list, where it may have a new title or a new id.
pub fn find_again<'i>(items: &'i [WorkItem], item: &WorkItem) -> Option<&'i WorkItem> {
    let has_title = |other: &&WorkItem| other.title == item.title;
    let has_name = |other: &&WorkItem| other.id == item.id && other.list == item.list;
    let has_id = |other: &&WorkItem| other.id == item.id;
    (items.iter().filter(has_name).find(has_title))
        .or_else(|| items.iter().find(has_title))
        .or_else(|| items.iter().find(has_name))
        .or_else(|| {
            items.iter().find(has_id).filter(|other| other.list.is_none() || item.list.is_none())
        })
}

pub struct Worklist {
    pub kind: ItemKind,
    pub path: String,
    pub items: Vec<WorkItem>,
    pub next: Option<WorkItem>,
    pub is_done: bool,
    /// The program that alone may change these tasks.
    pub owner: Option<Tracker>,
    /// Why not all of it could be read.
    pub problem: Option<String>,
    pub branch: Option<String>,
    pub is_finished: bool,
    warnings: Vec<String>,
    /// How many entries the log has, and the newest.
    log: (usize, Option<String>),
    /// The tasks that Backlog.md has moved out of the list.
    completed: Vec<WorkItem>,
    /// The archive's files, in which finished tasks may turn up.
    archive: HashSet<String>,
}

/// Whether the loop takes the steps of the active plan. It takes none from a plan that `resume` passes
/// over, nor from one outside any unit of work if `resume` offers a task instead.
pub(super) fn takes_steps(state: &State<'_>, wants_tasks: bool) -> Result<bool> {
    if wants_tasks || state.is_finished || state.items(ItemKind::Step).is_empty() {
        return Ok(false);
    }
    if is_plan_of_a_unit(state) {
        resume::follows_plan(state)
    } else {
        resume::puts_plan_first(state)
    }
}

fn is_plan_of_a_unit(state: &State<'_>) -> bool {
    state.plan.as_ref().is_some_and(|active| state.notes.config.work_of(&active.path).is_some())
}

/// The unit of work that the loop has to keep to, or the active one would move on when a turn closes its
/// last item. There is none while it follows a plan that belongs to no unit.
pub fn unit_to_keep(notebook: &Notebook, wants_tasks: bool) -> Result<Option<String>> {
    let Some(work) = notebook.config.work() else { return Ok(None) };
    let state = State::here(notebook)?;
    let needs_unit = is_plan_of_a_unit(&state) || !takes_steps(&state, wants_tasks)?;
    Ok(needs_unit.then(|| work.folder.as_ref().unwrap_or(&work.name).clone()))
}

impl Worklist {
    /// The active plan, or the tasks if they are wanted or if `resume` takes no step from the plan.
    pub fn choose(state: &State<'_>, notebook: &Notebook, wants_tasks: bool) -> Result<Self> {
        if takes_steps(state, wants_tasks)? {
            return Self::read(ItemKind::Step, state, notebook);
        }
        let plan = state.plan.as_ref().filter(|_| !state.is_finished && !wants_tasks);
        state.require_readable_tasks()?;
        if let Some(list) = state.task_list()
            && is_moved_away(list, state)?
        {
            fail!("{} is missing from the work tree", list.path; "commit its move, or bring it back with `git scratch repair`");
        }
        let work = Self::read(ItemKind::Task, state, notebook)?;
        match (plan, state.task_list()) {
            _ if !work.items.is_empty() => {}
            (Some(active), _) if !active.plan.steps.is_empty() => fail!(
                "{} looks left behind, so its steps may be done or dropped", active.path;
                "to work through it all the same, run `git scratch start` first"
            ),
            (Some(active), _) => {
                fail!("{} lists no steps", active.path; "{}", advice_on_steps(&active.path))
            }
            (None, None) => fail!(
                "there is nothing to run";
                "start a plan with `git scratch start --plan FILE`, or a queue with `git scratch task add TEXT`"
            ),
            (None, Some(list)) => {
                let bytes = state.notes.current(&list.path)?.unwrap_or_default();
                if list.tracker.is_none() && Queue::parse(&bytes).is_prose() {
                    fail!("{} lists no tasks", list.path; "write each as `- [ ] Title`");
                }
            }
        }
        Ok(work)
    }

    pub fn read(kind: ItemKind, state: &State<'_>, notebook: &Notebook) -> Result<Self> {
        let config = &notebook.config;
        let list = (kind == ItemKind::Task).then(|| state.task_list()).flatten();
        let (path, problem) = match kind {
            ItemKind::Step => {
                let path = state.plan.as_ref().map_or(&*config.plan.path, |active| &active.path);
                (path, state.require_readable().err())
            }
            ItemKind::Task => (
                list.map_or(&*config.tasks.path, |list| &list.path),
                state.require_readable_tasks().err(),
            ),
        };
        let archive = notebook.list(Select {
            folder: &|folder| kind == ItemKind::Task && config.may_archive_in(folder),
            file: &|path| matches!(config.guarding(path), Some((Role::Archive, _))),
        })?;
        let items = items_on_disk(kind, state)?;
        let is_moved = list.map_or(Ok(false), |list| is_moved_away(list, state))?;
        Ok(Self {
            kind,
            path: path.to_owned(),
            completed: list.map(|list| list.completed.clone()).unwrap_or_default(),
            next: state.next_of(kind).filter(|_| !is_moved).cloned(),
            is_done: if is_moved {
                items.iter().all(WorkItem::is_closed)
            } else {
                state.is_done(kind)
            },
            items,
            owner: list.and_then(|list| list.owner()),
            problem: problem.map(|error| error.to_string()),
            branch: state.notes.branch.clone(),
            is_finished: state.is_finished,
            warnings: state.item_warnings(),
            log: (state.records.len(), state.records.last().map(|record| record.entry().text())),
            archive: archive.into_iter().collect(),
        })
    }

    /// The items as `HEAD` has them.
    pub fn as_committed(&self, notebook: &Notebook) -> Result<Vec<WorkItem>> {
        let notes = notes_at(&notebook.repo, notebook.repo.head()?, self.branch.clone())?;
        Ok(all_items(self.kind, &State::read(notes.with_config(notebook.config.clone()))?))
    }

    pub fn done(&self) -> impl Iterator<Item = &WorkItem> {
        self.items.iter().filter(|item| item.state == ItemState::Done)
    }

    pub fn unfinished(&self) -> impl Iterator<Item = &WorkItem> {
        self.items.iter().filter(|item| !item.is_closed())
    }

    /// The count alone would miss an entry beside a `log rotate`.
    pub fn has_an_entry_more_than(&self, earlier: &Self) -> bool {
        self.log.0 > earlier.log.0 || (self.log.1.is_some() && self.log.1 != earlier.log.1)
    }

    /// Whether the log and the items are the same, which git cannot tell if it ignores their files.
    pub fn is_as(&self, earlier: &Self) -> bool {
        let is_same = |(one, other): (&WorkItem, &WorkItem)| one.text == other.text;
        self.log == earlier.log
            && self.items.len() == earlier.items.len()
            && self.items.iter().zip(&earlier.items).all(is_same)
    }

    /// The items, with the finished ones that were put away since `earlier`: in an archive, or with their
    /// whole file, which is then among the `changed` ones.
    pub fn items_since(
        &self,
        earlier: &Self,
        changed: &BTreeSet<String>,
        notebook: &Notebook,
    ) -> Result<Vec<WorkItem>> {
        let mut paths: BTreeSet<_> = self.archive.difference(&earlier.archive).collect();
        if !self.is_finished && !notebook.root.join(&earlier.path).exists() {
            let is_put_away = |path: &&String| {
                path.ends_with(file_name(&earlier.path)) && notebook.config.holds(path).is_empty()
            };
            paths.extend(changed.iter().filter(is_put_away));
        }
        let mut items = self.items.clone();
        let listed: HashSet<_> = earlier.items.iter().map(|old| &old.id).collect();
        items.extend(self.completed.iter().filter(|task| listed.contains(&task.id)).cloned());
        for path in paths {
            let bytes = notebook.read(path)?.unwrap_or_default();
            let put_away = match self.kind {
                ItemKind::Step => Plan::parse(&bytes).steps,
                ItemKind::Task => TaskList::parse(path, &bytes, None).unwrap_or_default().tasks,
            };
            items.extend(put_away.into_iter().filter(WorkItem::is_closed));
        }
        Ok(items)
    }

    /// `item` among the `later` ones. A remark behind its title changes an id that is made from the words.
    pub fn find_in<'i>(&self, later: &'i [WorkItem], item: &WorkItem) -> Option<&'i WorkItem> {
        if let Some(same) = find_again(later, item) {
            return Some(same);
        }
        let has_remark = |other: &&WorkItem| {
            let remark = other.title.strip_prefix(&item.title);
            remark.is_some_and(|remark| !remark.starts_with(char::is_alphanumeric))
                && self.items.iter().all(|old| old.title != other.title)
        };
        // More words without a sign before them may as well be the title of a new item.
        let has_sign = |other: &&WorkItem| {
            !other.title[item.title.len()..].trim_start().starts_with(char::is_alphanumeric)
        };
        let remarked: Vec<_> = later.iter().filter(has_remark).collect();
        match remarked[..] {
            [only] => Some(only),
            _ => remarked.into_iter().find(has_sign),
        }
    }

    /// An unfinished item that `later` lacks, unless as many came as went: that is rewording.
    pub fn dropped_from(&self, later: &[WorkItem]) -> Option<&WorkItem> {
        let old: HashSet<_> = self.items.iter().map(|item| &item.title).collect();
        let new: HashSet<_> = later.iter().map(|item| &item.title).collect();
        let gone: Vec<_> = self.unfinished().filter(|item| !new.contains(&item.title)).collect();
        gone.first().copied().filter(|_| gone.len() > new.difference(&old).count())
    }

    /// Why the loop stops when no item is ready.
    pub fn at_end(&self) -> Stop {
        let Self { kind, path, .. } = self;
        if self.is_done && self.problem.is_none() {
            let skipped = self.items.len() - self.done().count();
            let reason = match skipped {
                // No unit is active once the loop's own is gone.
                0 if path.contains(WORK) => format!("no {kind} is left in the unit of work"),
                0 => format!("every {kind} of {path} is done"),
                _ => format!(
                    "every {kind} of {path} is closed, {} undone",
                    count(skipped, &kind.to_string())
                ),
            };
            return Stop::new(StopCause::Done, reason);
        }
        let blocked = self.unfinished().find(|item| item.state == ItemState::Blocked);
        let reason = match blocked {
            Some(item) => format!(
                "only blocked work is left, first {item}: {}; `git scratch status` says what to do",
                clip(&one_line(item.blocked.as_deref().unwrap_or("no reason is given")), 200)
            ),
            None => {
                let why = self.problem.as_ref().or(self.warnings.first());
                format!("no {kind} is ready: {}", why.map_or("each waits for another", |why| why))
            }
        };
        Stop::new(StopCause::Blocked, reason)
    }
}

/// Like [`all_items`], without the tasks of a list that a turn has moved away, though `HEAD` still has it.
fn items_on_disk(kind: ItemKind, state: &State<'_>) -> Result<Vec<WorkItem>> {
    if kind == ItemKind::Step {
        return Ok(all_items(kind, state));
    }
    let mut tasks = Vec::new();
    for list in state.task_lists() {
        if !is_moved_away(list, state)? {
            tasks.extend(list.tasks.iter().cloned());
        }
    }
    Ok(tasks)
}

pub fn is_moved_away(list: &TaskList, state: &State<'_>) -> Result<bool> {
    let notes = &state.notes;
    Ok(list.owner().is_none() && !notes.is_sparse() && notes.on_disk(&list.path)?.is_none())
}

/// Tasks come from every list, since the one that is worked on changes when it is done.
fn all_items(kind: ItemKind, state: &State<'_>) -> Vec<WorkItem> {
    match kind {
        ItemKind::Step => state.items(kind).to_vec(),
        ItemKind::Task => state.task_lists().iter().flat_map(|list| list.tasks.clone()).collect(),
    }
}
