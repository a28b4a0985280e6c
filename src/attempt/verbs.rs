//! Closing, blocking, skipping and reopening an item: a step in the log, a task in its file.

use anyhow::Result;
use bstr::ByteSlice;
use serde::Serialize;

use super::State;
use super::note::{Added, check_text, with_run};
use super::replay::entry_text;
use crate::error::fail;
use crate::git::{Repo, StatusLine};
use crate::memory::entry::{Draft, Event, Field};
use crate::memory::items::{ClosedBy, ItemKind, WorkItem, id_in, item_name};
use crate::memory::label::ItemState;
use crate::memory::tasks::{NewTask, Note, claim_note, run_note};
use crate::memory::trackers::{Tracker, TrackerChange};
use crate::notebook::Notebook;
use crate::notebook::command::Ran;
use crate::notebook::tasks::refuse_for;

/// Why an item counts as done. A run that failed is logged, and opens a closed item again.
#[derive(Clone, Copy)]
pub enum Evidence<'a> {
    Claim(&'a str),
    /// A command that the agent chose. It counts as a check if it is the one that the step names.
    Command(&'a Ran),
    /// A command that a human chose.
    Check(&'a Ran),
}

/// What can happen to a step or a task. Each text is the reason.
#[derive(Clone, Copy)]
pub enum Verb<'a> {
    Close(Evidence<'a>),
    Block(&'a str),
    Reopen(Option<&'a str>),
    Skip(&'a str),
}

#[derive(Debug, Serialize)]
pub struct Changed {
    /// As it is now.
    pub item: WorkItem,
    /// False if the evidence was a run that failed.
    pub passed: bool,
    /// The closed items of its kind, and all of them.
    pub done: usize,
    pub total: usize,
    /// The item of its kind that is next now.
    pub next: Option<WorkItem>,
    /// The log's new entry, if the change made one.
    pub added: Option<Added>,
}

impl Changed {
    /// What a closing leaves in doubt.
    pub fn caveat(&self) -> Option<String> {
        let item = &self.item;
        if let Some(check) = item.check.as_ref().filter(|_| item.is_unchecked_claim()) {
            return Some(format!("this is only a claim, since its check was not run: {check}"));
        }
        let has_open_parts = self.passed && item.kind == ItemKind::Task && !item.is_closed();
        has_open_parts.then(|| {
            format!("task {} is ticked, and stays open until its parts are closed", item.name())
        })
    }
}

impl std::fmt::Display for Changed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { item: item @ WorkItem { kind, state, .. }, done, total, next, .. } = self;
        let name = if *kind == ItemKind::Step { "Step" } else { "Task" };
        let closed = if state.is_closed() { "" } else { " closed" };
        write!(f, "{name} {} is {state} ({done} of {total}{closed}). ", item.name())?;
        match next {
            Some(next) => write!(f, "Next is {kind} {}: {}", next.name(), next.title),
            None if done == total => f.write_str("That was the last."),
            None => write!(f, "No {kind} is ready: the rest are blocked, or wait for another."),
        }
    }
}

pub fn change_item(
    notebook: &Notebook,
    kind: ItemKind,
    id: &str,
    verb: Verb<'_>,
) -> Result<Changed> {
    let status = notebook.repo.meanwhile(Repo::status);
    let state = State::here(notebook)?;
    let item = state.require_item(kind, id)?;
    state.require_clear_unit(item, matches!(verb, Verb::Reopen(_)))?;
    let added = apply(notebook, &state, item, verb, status)?;
    let after = State::here(notebook)?;
    let items = after.items(kind);
    Ok(Changed {
        item: after.require_item(kind, &item.name())?.clone(),
        passed: verb.failed_run().is_none(),
        done: items.iter().filter(|item| item.is_closed()).count(),
        total: items.len(),
        next: after.next_of(kind).cloned(),
        added,
    })
}

/// Writes what `verb` does to `item`, one of `state`'s, and returns the log's new entry if there
/// is one. `status` gives the uncommitted files for that entry.
pub fn apply(
    notebook: &Notebook,
    state: &State<'_>,
    item: &WorkItem,
    verb: Verb<'_>,
    status: impl FnOnce() -> Result<Vec<StatusLine>>,
) -> Result<Option<Added>> {
    verb.check()?;
    if matches!(verb, Verb::Block(_)) {
        item.require_unfinished()?;
    }
    let verb = verb.for_item(item, state);
    let needs_entry = match item.kind {
        ItemKind::Step => tick_step(notebook, state, item, verb).map(|()| true)?,
        ItemKind::Task => write_on_task(notebook, state, item, verb)?,
    };
    if !needs_entry {
        return Ok(None);
    }
    let files = state.changed_files(status()?.into_iter().map(|line| line.path))?;
    state.append(notebook, verb.entry(item).with(Field::Files, files)).map(Some)
}

/// A living plan shows in its own boxes what is done.
fn tick_step(
    notebook: &Notebook,
    state: &State<'_>,
    step: &WorkItem,
    verb: Verb<'_>,
) -> Result<()> {
    match (state.plan.as_ref().filter(|plan| plan.is_living), verb.new_state(step)) {
        (Some(plan), Some(ItemState::Done)) => notebook.tick_step(&plan.path, &step.id, true),
        (Some(plan), Some(ItemState::Open)) if step.state == ItemState::Done => {
            notebook.tick_step(&plan.path, &step.id, false)
        }
        _ => Ok(()),
    }
}

/// Changes the task's file, and says whether that leaves something for the log to keep.
fn write_on_task(
    notebook: &Notebook,
    state: &State<'_>,
    task: &WorkItem,
    verb: Verb<'_>,
) -> Result<bool> {
    let (Some(list), Some(new)) = (state.list_of(task), verb.new_state(task)) else {
        return Ok(true);
    };
    let name = Some(task.kind_and_name());
    let is_asked_about = state.open_questions().iter().any(|question| question.blocks == name);
    match list.tracker {
        None => {
            let (note, text) = verb.note();
            let note = text.as_deref().map(|text| (note, text));
            notebook.change_task(&list.path, &task.id, Some(new), note)?;
            Ok(verb.failed_run().is_some() || is_asked_about)
        }
        Some(Tracker::Passes) => notebook.set_passes(&list.path, &task.id, new).map(|()| true),
        Some(_) if is_asked_about && matches!(verb, Verb::Reopen(_)) => Ok(true),
        Some(tracker) => Err(refuse_for(tracker, &list.path, TrackerChange::State(&task.id, new))),
    }
}

/// Marks a task as under way, or writes `remark` below it.
pub fn annotate_task(notebook: &Notebook, id: &str, remark: Option<&str>) -> Result<WorkItem> {
    let state = State::here(notebook)?;
    let task = state.require_item(ItemKind::Task, id)?;
    state.require_clear_unit(task, false)?;
    let new = remark.is_none().then_some(ItemState::Doing);
    let (id, list) = (&task.id, state.list_of(task));
    let path = list.map_or(&*notebook.config.tasks.path, |list| &list.path);
    if let Some(tracker) = list.and_then(|list| list.tracker) {
        let change = new.map_or(TrackerChange::Note(id), |new| TrackerChange::State(id, new));
        return Err(refuse_for(tracker, path, change));
    }
    if new.is_some() {
        task.require_unfinished()?;
    }
    let changed = notebook.change_task(path, id, new, remark.map(|text| (Note::Remark, text)))?;
    Ok(WorkItem { list: task.list.clone(), ..changed })
}

/// Adds a task, and returns it under the name by which commands know it.
pub fn add_task(notebook: &Notebook, mut new: NewTask) -> Result<WorkItem> {
    // Only the state follows an attempt to its unit through a rename or a rotated log.
    let state = State::here(notebook).ok();
    let config = state.as_ref().map_or(&notebook.config, |state| &state.notes.config);
    let notebook = &Notebook::open_as(&notebook.root, config)?;
    let path = &notebook.config.tasks.path;
    for name in new.after.iter_mut().chain(&mut new.under) {
        *name = id_in(path, name).unwrap_or(name).to_owned();
        if name.contains(':')
            && state
                .as_ref()
                .and_then(|state| state.item(ItemKind::Task, name))
                .is_some_and(|task| task.id != *name)
        {
            fail!("a new task goes into {path}, and cannot be tied to {name} of another list";
                "leave that out, or write the task into that list by hand");
        }
    }
    let added = notebook.add_task(&new)?;
    let state = State::here(notebook).ok();
    let name = item_name(Some(path), &added.id);
    let list = state.and_then(|state| state.item(ItemKind::Task, &name)?.list.clone());
    Ok(WorkItem { list, ..added })
}

impl State<'_> {
    /// Closing a unit's last item makes another unit the active one, where `item` may only share its id.
    /// The item that is next there is taken to be meant. Once the closing is committed, only a reopening is in doubt.
    fn require_clear_unit(&self, item: &WorkItem, is_reopened: bool) -> Result<()> {
        let is_next = self.next_of(item.kind).is_some_and(|next| next.id == item.id);
        let Some(active) = self.notes.config.work().filter(|_| !is_next) else { return Ok(()) };
        let Some(finished) = self.notes.work_just_finished()? else { return Ok(()) };
        let there = State::read(self.notes.clone().for_work(Some(&finished))?)?;
        if there.item(item.kind, &item.name()).is_some_and(WorkItem::is_closed)
            && (is_reopened && item.is_closed() || there.notes.has_edited_items()?)
        {
            let (item, active) = (item.kind_and_name(), &active.name);
            fail!(
                "{item} may be that of {finished}, which changed last, or that of {active}, which has open work";
                "say which, with `--work {finished}` or `--work {active}`"
            );
        }
        Ok(())
    }

    /// Finds what would keep an item from being closed, so that no command is run in vain.
    pub fn require_closable(&self, kind: ItemKind, id: &str) -> Result<()> {
        let item = self.require_item(kind, id)?;
        let (id, list) = (&item.id, self.list_of(item).filter(|_| kind == ItemKind::Task));
        match list.and_then(|list| Some((list.owner()?, &list.path))) {
            None => Ok(()),
            Some((tracker, path)) => {
                Err(refuse_for(tracker, path, TrackerChange::State(id, ItemState::Done)))
            }
        }
    }
}

impl Evidence<'_> {
    /// As it stands under a task.
    fn note(self) -> String {
        match self {
            Self::Claim(text) => claim_note(text),
            Self::Command(ran) => run_note(ClosedBy::Command, &ran.command, &ran.output),
            Self::Check(ran) => run_note(ClosedBy::Check, &ran.command, &ran.output),
        }
    }
}

impl<'a> Verb<'a> {
    fn check(self) -> Result<()> {
        let (what, text) = match self {
            Self::Close(Evidence::Claim(text)) => ("the evidence", text),
            Self::Block(why) | Self::Skip(why) | Self::Reopen(Some(why)) => ("the reason", why),
            Self::Close(_) | Self::Reopen(None) => return Ok(()),
        };
        check_text(what, text)
    }

    /// A command is the human's check when a committed step names it.
    fn for_item(self, item: &WorkItem, state: &State<'_>) -> Self {
        let plan = state.plan.as_ref().and_then(|plan| state.notes.committed(&plan.path).ok()?);
        let is_committed = |check: &str| plan.as_ref().is_some_and(|plan| plan.contains_str(check));
        match (self, &item.check) {
            (Self::Close(Evidence::Command(ran)), Some(check))
                if item.kind == ItemKind::Step
                    && is_committed(check)
                    && runs(&ran.command, check) =>
            {
                Self::Close(Evidence::Check(ran))
            }
            _ => self,
        }
    }

    fn failed_run(self) -> Option<&'a Ran> {
        match self {
            Self::Close(Evidence::Command(ran) | Evidence::Check(ran)) if !ran.passed() => {
                Some(ran)
            }
            _ => None,
        }
    }

    /// The state that it moves `item` to. A run that failed moves only one that is done.
    fn new_state(self, item: &WorkItem) -> Option<ItemState> {
        use ItemState::{Blocked, Done, Open, Skipped};
        match self {
            _ if self.failed_run().is_some() => (item.state == Done).then_some(Open),
            Self::Close(_) => Some(Done),
            Self::Block(_) => Some(Blocked),
            Self::Reopen(_) => Some(Open),
            Self::Skip(_) => Some(Skipped),
        }
    }

    /// What it writes below a task.
    fn note(self) -> (Note, Option<String>) {
        match self {
            _ if self.failed_run().is_some() => {
                (Note::Reopened, self.failed_run().map(Ran::failure))
            }
            Self::Close(evidence) => (Note::Evidence, Some(evidence.note())),
            Self::Block(why) => (Note::Blocked, Some(why.into())),
            Self::Reopen(why) => (Note::Reopened, why.map(Into::into)),
            Self::Skip(why) => (Note::Dropped, Some(why.into())),
        }
    }

    fn entry(self, item: &WorkItem) -> Draft {
        let event = self.new_state(item).map(|state| match state {
            ItemState::Done => Event::Done,
            ItemState::Blocked => Event::Block,
            ItemState::Skipped => Event::Skip,
            ItemState::Open | ItemState::Doing => Event::Reopen,
        });
        let draft = Draft::new(entry_text(event, item)).about(item);
        let draft = event.into_iter().fold(draft, Draft::event);
        let draft = draft.with_all(Field::Failed, self.failed_run().map(Ran::failure));
        match self {
            Self::Close(Evidence::Claim(text)) => draft.with(Field::Evidence, text),
            Self::Close(Evidence::Command(ran)) => with_run(draft, Field::Command, ran),
            Self::Close(Evidence::Check(ran)) => with_run(draft, Field::Check, ran),
            Self::Block(why) | Self::Skip(why) => draft.with(Field::Reason, why),
            Self::Reopen(why) => draft.with_all(Field::Reason, why),
        }
    }
}

/// Whether `command` is `check`, as it is or through a shell.
fn runs(command: &str, check: &str) -> bool {
    match shlex::split(command).as_deref() {
        Some([shell, flag, script]) if ["sh", "bash"].contains(&&**shell) && flag == "-c" => {
            script.trim() == check || command == check
        }
        words => words.is_some() && words == shlex::split(check).as_deref(),
    }
}
