//! What the log's entries do to the steps and tasks that they name.

use std::collections::{HashMap, HashSet};

use super::Record;
use crate::memory::entry::{Event, Field};
use crate::memory::items::{ClosedBy, ItemKind, WorkItem};
use crate::memory::label::ItemState;
use crate::memory::text::one_line;
use crate::snapshot::TaskList;

/// What starts the text of an entry about an item, before the item's title.
const LEADS: [(Event, &str); 4] = [
    (Event::Done, "closed: "),
    (Event::Block, "blocked: "),
    (Event::Reopen, "reopened: "),
    (Event::Skip, "skipped: "),
];
/// The same for an entry without an event, such as a failure.
const STILL_OPEN: &str = "still open: ";

pub(super) fn entry_text(event: Option<Event>, item: &WorkItem) -> String {
    let lead = LEADS.iter().find(|(known, _)| Some(*known) == event);
    format!("{}{}", lead.map_or(STILL_OPEN, |(_, lead)| lead), one_line(&item.title))
}

/// The entries that have an event. A question that has its answer blocks nothing, and is left out.
pub(super) fn events<'r>(records: impl Iterator<Item = &'r Record>) -> Vec<&'r Record> {
    let mut events: Vec<_> = records.filter(|record| record.event.is_some()).collect();
    let question = |record: &Record| record.value(Field::Question).map(str::to_lowercase);
    let answers = events.iter().filter(|record| record.is(Event::Answer));
    let answered: HashSet<_> = answers.map(|record| question(record)).collect();
    events.retain(|record| !(record.is(Event::Ask) && answered.contains(&question(record))));
    events
}

/// Finds the item that an entry names by id and title, so that one which was renumbered keeps its
/// past, and one that took over an id inherits nothing.
pub(super) struct ItemFinder {
    by_id: HashMap<String, usize>,
    by_title: HashMap<String, usize>,
    /// The title of each item, and all its text, as [`bare`] gives them.
    wordings: Vec<(String, String)>,
    kind: ItemKind,
}

impl ItemFinder {
    pub fn new(kind: ItemKind, items: &[WorkItem]) -> Self {
        let wordings: Vec<_> = items.iter().map(|i| (bare(&i.title), bare(&i.text))).collect();
        let titles = wordings.iter().map(|(title, _)| title.clone());
        Self {
            by_id: items.iter().map(|item| item.id.to_lowercase()).zip(0..).collect(),
            by_title: titles.zip(0..items.len()).rev().collect(),
            wordings,
            kind,
        }
    }

    pub fn find(&self, record: &Record) -> Option<usize> {
        self.find_as_worded(record).or_else(|| self.find_reworded(record))
    }

    /// A question holds its item up also when that is reworded.
    fn find_reworded(&self, record: &Record) -> Option<usize> {
        if !record.is(Event::Ask) || record.value(Field::Blocks).is_none() {
            return None;
        }
        self.by_id.get(&self.id_named_by(record)?).copied()
    }

    /// In lower case, if `record` is about an item of this kind.
    fn id_named_by(&self, record: &Record) -> Option<String> {
        let (kind, id) = record.entry().item()?;
        (kind == self.kind).then(|| id.to_lowercase())
    }

    fn find_as_worded(&self, record: &Record) -> Option<usize> {
        let numbered = self.by_id.get(&self.id_named_by(record)?).copied();
        let text = one_line(record.entry().body());
        let title = match record.event {
            Some(Event::Ask) => Some(one_line(record.value(Field::Blocks)?)),
            None => text.strip_prefix(STILL_OPEN).map(str::to_owned),
            _ => LEADS.iter().find_map(|(_, lead)| text.strip_prefix(lead)).map(str::to_owned),
        };
        let Some(title) = title.as_deref().map(bare) else { return numbered };
        let found = numbered.filter(|at| self.wordings[*at].0 == title);
        let found = found.or_else(|| self.by_title.get(&title).copied());
        found.or_else(|| numbered.filter(|at| self.is_rewrapped(*at, &title)))
    }

    /// Whether `logged` is the item's title as it was read when its lines broke elsewhere.
    fn is_rewrapped(&self, at: usize, logged: &str) -> bool {
        let (title, text) = &self.wordings[at];
        let first_line = text.lines().next().unwrap_or_default();
        match title.starts_with(logged) {
            true => !logged.is_empty() && first_line.ends_with(logged),
            false => logged.starts_with(title) && text.replace('\n', "").contains(logged),
        }
    }
}

/// Like [`ItemFinder`], for several lists that may use the same ids.
pub(super) struct TaskFinder(Vec<ItemFinder>);

impl TaskFinder {
    pub fn new(lists: &[TaskList]) -> Self {
        Self(lists.iter().map(|list| ItemFinder::new(ItemKind::Task, &list.tasks)).collect())
    }

    /// Each task that `record` may mean, by the place of its list and its place there.
    pub fn find(&self, record: &Record) -> Vec<(usize, usize)> {
        let by = |find: fn(&ItemFinder, &Record) -> Option<usize>| -> Vec<_> {
            let finders = self.0.iter().enumerate();
            finders.filter_map(|(list, finder)| Some((list, find(finder, record)?))).collect()
        };
        let as_worded = by(ItemFinder::find_as_worded);
        if as_worded.is_empty() { by(ItemFinder::find_reworded) } else { as_worded }
    }
}

/// `text` without the spaces and the signs that a formatter may change, in the log or in the list.
fn bare(text: &str) -> String {
    text.replace([' ', '\t', '\r', '*', '_', '\\', '`'], "")
}

/// Changes `item` as the entry says. A later claim takes nothing from a check that passed.
pub(super) fn play(record: &Record, item: &mut WorkItem) {
    let text = |field| record.value(field).map(str::to_owned);
    match record.event {
        Some(Event::Done) => {
            let kinds = [(Field::Check, ClosedBy::Check), (Field::Command, ClosedBy::Command)];
            let ran = kinds.into_iter().find(|(field, _)| record.value(*field).is_some());
            let ran = ran.filter(|_| record.value(Field::Exit) == Some("0"));
            let (field, kind) = ran.unwrap_or((Field::Evidence, ClosedBy::Claim));
            item.set_state(ItemState::Done);
            if item.closed_by <= Some(kind) {
                (item.closed_by, item.evidence) = (Some(kind), text(field));
            }
        }
        Some(Event::Block) if !item.is_closed() => {
            item.set_state(ItemState::Blocked);
            item.blocked = text(Field::Reason);
        }
        Some(Event::Ask) if !item.is_closed() => {
            let id = text(Field::Question).unwrap_or_default();
            item.set_state(ItemState::Blocked);
            item.blocked = Some(format!("question {id}: {}", one_line(record.entry().body())));
        }
        Some(Event::Reopen) => item.set_state(ItemState::Open),
        Some(Event::Skip) => {
            item.set_state(ItemState::Skipped);
            item.skipped = text(Field::Reason);
        }
        _ => {}
    }
}

/// For an item whose file says whether it is done. The log adds what the file has no place for:
/// how it was closed, a block, or a skip.
pub(super) fn add_from_log(item: &mut WorkItem, logged: WorkItem) {
    let agrees = item.state == ItemState::Done && logged.state == ItemState::Done;
    if agrees && logged.closed_by >= item.closed_by {
        item.closed_by = logged.closed_by;
        item.evidence = logged.evidence.or(item.evidence.take());
    } else if !item.is_closed() && matches!(logged.state, ItemState::Blocked | ItemState::Skipped) {
        *item = logged;
    }
}

/// Plays `events` over tasks, whose file has the last word on what is done.
pub(super) fn play_on_tasks(events: &[&Record], lists: &mut [TaskList]) {
    let (finder, mut logged) = (TaskFinder::new(lists), HashMap::new());
    for record in events {
        for (list, at) in finder.find(record) {
            let blank = || {
                let mut task = lists[list].tasks[at].clone();
                task.set_state(ItemState::Open);
                task
            };
            play(record, logged.entry((list, at)).or_insert_with(blank));
        }
    }
    for ((list, at), logged) in logged {
        add_from_log(&mut lists[list].tasks[at], logged);
    }
}
