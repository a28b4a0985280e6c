//! The live queue: the current phase, and the tasks that are left.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Block, Prelude, Section, SectionKind, bullet, full_command, show_command};
use crate::attempt::State;
use crate::git::Blob;
use crate::guard::secrets::clip_masked;
use crate::memory::items::{ItemKind, WorkItem, is_closed_in_parts};
use crate::memory::label::ItemState;
use crate::memory::passage::filled;
use crate::memory::tasks::Queue;
use crate::memory::text::{count, decode, one_line};

/// A warning names this many phases or tasks, and counts the rest.
const NAMED: usize = 5;
/// Long tasks are shortened to this before one is dropped.
const EXCERPT_BYTES: usize = 300;
/// Other conventions list a whole project as open boxes, of which only the first are pinned.
const PINNED_ELSEWHERE: usize = 8;

pub(super) fn gather(state: &State<'_>, prelude: &mut Prelude) -> Result<()> {
    let Some(list) = state.task_list().filter(|list| list.problem.is_none()) else { return Ok(()) };
    let (notes, path, tasks) = (&state.notes, &list.path, &list.tasks);
    let is_markdown = list.tracker.is_none();
    let is_ours = is_markdown && notes.config.is_ours(path);
    let bytes =
        if is_markdown { notes.current(path)?.unwrap_or_default() } else { Blob::default() };
    let queue = Queue::parse(&bytes);
    if is_ours && queue.is_prose() {
        let text = prelude.said.news_in(&filled(&decode(&bytes)));
        let block = (!text.is_empty()).then(|| Block::new(text, Value::Null));
        let (title, command) = (format!("Tasks ({path})"), show_command(state, path, false));
        prelude.add(Section::new(SectionKind::Tasks, title, "line", command, block));
        return Ok(());
    }
    if is_ours {
        prelude.warnings.extend(warnings(&queue, path));
    }
    let committed =
        if is_markdown { notes.committed(path)?.unwrap_or_default() } else { Blob::default() };
    let committed: Option<HashSet<_>> = (*committed != *bytes)
        .then(|| Queue::parse(&committed).tasks.into_iter().map(|task| task.text).collect());

    let next = state.next_of(ItemKind::Task);
    let is_next = |task: &WorkItem| next.is_some_and(|next| next.id == task.id);
    let mut left: Vec<_> = state.unfinished(ItemKind::Task).collect();
    left.sort_by_key(|task| {
        (!is_next(task), task.state == ItemState::Open, task.priority.is_none(), task.priority)
    });
    let mut blocks = Vec::new();
    let mut phase_above = None;
    let in_parts = tasks.iter().zip(is_closed_in_parts(tasks));
    let in_parts: HashSet<_> = in_parts.filter(|(_, is)| *is).map(|(task, _)| &task.id).collect();
    for task in &left {
        prelude.said.note_lines(&task.text);
        let mut block =
            block(task, committed.as_ref().is_none_or(|texts| texts.contains(&task.text)));
        block.text.extend(in_parts.contains(&task.id).then_some(" [its parts are closed]"));
        let own = task.phase.as_deref().filter(|_| is_markdown);
        if own != phase_above {
            let mut heading = clip_masked(own.unwrap_or("In no phase"), EXCERPT_BYTES / 3);
            let current = queue.current_phase().filter(|phase| Some(&*phase.title) == own);
            if let Some(phase) = current.filter(|_| blocks.is_empty()) {
                heading.extend(phase.exit.as_ref().map(|exit| format!("\nExit: {exit}")));
                block.data["exit"] = json!(phase.exit);
            }
            block.text = format!("{heading}\n{}", block.text);
        }
        phase_above = own;
        blocks.push(block);
    }
    let under_way = left.iter().filter(|task| task.state != ItemState::Open).count();
    let pinned = if is_ours { left.len() } else { under_way + PINNED_ELSEWHERE };
    let title = format!("Tasks ({path}, {} of {} done)", tasks.len() - left.len(), tasks.len());
    let section = Section::new(SectionKind::Tasks, title, "task", list_command(state), blocks);
    prelude.add(Section { pinned, excerpt: Some(EXCERPT_BYTES), ..section });
    Ok(())
}

/// The command that lists all tasks.
pub(super) fn list_command(state: &State<'_>) -> String {
    if state.notes.is_work_tree() { "git scratch task list".into() } else { full_command(state) }
}

fn block(task: &WorkItem, is_committed: bool) -> Block {
    let WorkItem { id, title, state, phase, blocked, after, .. } = task;
    let why = blocked.as_ref().map(|why| format!(" — {}", one_line(why))).unwrap_or_default();
    // The reason matters more than the end of a long title, should the block be shortened.
    let shown = if why.is_empty() { title.clone() } else { clip_masked(title, EXCERPT_BYTES / 2) };
    let mark = if is_committed { "" } else { " [uncommitted]" };
    Block::new(
        bullet(&format!("{state} {id}: {shown}{why}{mark}")),
        json!({
            "id": id, "title": title, "state": state, "phase": phase, "blocked": blocked,
            "after": after, "committed": is_committed,
        }),
    )
}

fn warnings(queue: &Queue<'_>, path: &str) -> impl Iterator<Item = String> {
    let some = |names: &[String]| {
        names[..names.len().min(NAMED)].join(", ") + if names.len() > NAMED { ", …" } else { "" }
    };
    let phases: Vec<_> = queue
        .phases_without_exit()
        .map(|phase| format!("\"{}\"", clip_masked(&phase.title, 40)))
        .collect();
    let tasks: Vec<_> = queue.closed_without_evidence().map(|task| task.id.clone()).collect();
    let phases = (!phases.is_empty()).then(|| {
        format!(
            "{path} has {} with no exit condition ({}); put `*Exit: …*` under the heading",
            count(phases.len(), "phase"),
            some(&phases)
        )
    });
    let tasks = (!tasks.is_empty()).then(|| {
        format!("{path} has {} closed with no evidence ({}); add it with `git scratch task done ID --evidence TEXT`", count(tasks.len(), "task"), some(&tasks))
    });
    phases.into_iter().chain(tasks)
}
