//! Boxes that an abandoned attempt ticked. Its code is gone, so that work is to do again.

use std::collections::HashSet;

use anyhow::Result;

use crate::memory::items::WorkItem;
use crate::memory::label::ItemState;
use crate::memory::tasks::{NewTask, Note, Queue};
use crate::memory::text::same_text;
use crate::memory::trackers::{Tracker, with_passes};
use crate::snapshot::TaskList;

/// The file at `path` with each item open again that is done in `text` and was not in `before`.
/// An item that was dropped or blocked stays so. With a reason, each gets a note, and so does one with evidence. `None` if only
/// another program may open them, or if the file cannot be read.
pub(super) fn reopened(
    path: &str,
    before: &[u8],
    text: &[u8],
    why: Option<&str>,
) -> Result<Option<Vec<u8>>> {
    let Ok(list) = TaskList::parse(path, text, None) else { return Ok(None) };
    let was_done = titles_done(path, before);
    let mut text = text.to_vec();
    for (at, task) in list.tasks.iter().enumerate() {
        if task.state != ItemState::Done || was_done.contains(&task.title) {
            continue;
        }
        text = match list.tracker {
            None => {
                let queue = Queue::parse(&text);
                let why = why
                    .or(task.evidence.as_ref().map(|_| "the code of that evidence was abandoned"));
                queue.with(
                    queue.find(&task.id)?,
                    ItemState::Open,
                    why.map(|why| (Note::Reopened, why)),
                )?
            }
            Some(Tracker::Passes) => with_passes(path, &text, at, false)?,
            Some(_) => return Ok(None),
        };
    }
    Ok(Some(text))
}

fn titles_done(path: &str, text: &[u8]) -> HashSet<String> {
    let tasks = TaskList::parse(path, text, None).unwrap_or_default().tasks;
    tasks.into_iter().filter(|task| task.state == ItemState::Done).map(|task| task.title).collect()
}

/// `ours` with each task that `theirs` has added since `base` and left unfinished, and with the
/// notes and blocks that it has given to such tasks. Tasks are matched by title, since both sides
/// may have used a number.
pub(super) fn with_unfinished(ours: &[u8], base: &[u8], theirs: &[u8]) -> Result<Vec<u8>> {
    const EMPTY: &[u8] = b"# Tasks\n";
    let (base, theirs) = (Queue::parse(base), Queue::parse(theirs));
    let mut text = if ours.trim_ascii().is_empty() { EMPTY } else { ours }.to_vec();
    let unfinished = || theirs.tasks.iter().filter(|task| !task.is_closed());
    for task in unfinished().filter(|task| namesake(&base, task).is_none()) {
        let queue = Queue::parse(&text);
        if namesake(&queue, task).is_none() {
            let new = NewTask { text: task.title.clone(), ..NewTask::default() };
            text = queue.with_task(&new, &[])?.0;
        }
    }
    for task in unfinished() {
        let before = namesake(&base, task);
        let known = before.map(|old| base.remarks_on(old)).unwrap_or_default();
        for remark in theirs.remarks_on(task).iter().filter(|remark| !known.contains(remark)) {
            text = with_note(&text, task, Note::Remark, Some(remark))?;
        }
        let queue = Queue::parse(&text);
        let awaited =
            task.after.iter().filter(|id| before.is_none_or(|old| !old.after.contains(id)));
        let awaited = awaited.filter_map(|id| namesake(&queue, theirs.find(id).ok()?));
        let awaited = Vec::from_iter(awaited.map(|own| &*own.id)).join(", ");
        if !awaited.is_empty() {
            text = with_note(&text, task, Note::After, Some(&awaited))?;
        }
        if task.state == ItemState::Blocked && before.is_none_or(|old| old.state != task.state) {
            text = with_note(&text, task, Note::Blocked, task.blocked.as_deref())?;
        }
    }
    Ok(if same_text(&text, EMPTY) { ours.to_vec() } else { text })
}

fn namesake<'q>(queue: &'q Queue<'_>, task: &WorkItem) -> Option<&'q WorkItem> {
    queue.tasks.iter().find(|own| own.title == task.title)
}

/// `text` with a note on its namesake of `task`, if that is unfinished and does not say so already.
fn with_note(text: &[u8], task: &WorkItem, note: Note, words: Option<&str>) -> Result<Vec<u8>> {
    let queue = Queue::parse(text);
    let Some(own) = namesake(&queue, task).filter(|own| !own.is_closed()) else {
        return Ok(text.to_vec());
    };
    let (state, is_known) = match note {
        Note::Blocked => {
            (ItemState::Blocked, own.state == ItemState::Blocked && own.blocked.as_deref() == words)
        }
        Note::After => (own.state, Some(&*own.after.join(", ")) == words),
        _ => (own.state, queue.remarks_on(own).iter().any(|remark| Some(&**remark) == words)),
    };
    if is_known {
        Ok(text.to_vec())
    } else {
        queue.with(own, state, words.map(|words| (note, words)))
    }
}
