//! Lessons, risks, handoffs and tasks as the journal sees them.
//!
//! Their files are edited in place, so an item is known by its words and not by its bytes: ticking a
//! task or moving a lesson makes nothing new, and loses nothing.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::Value;

use super::store::{JournalEntry, KEPT, Origin, Piece};
use crate::config::{Config, Holds, is_named_after};
use crate::git::digest;
use crate::memory::label::{ItemState, words};
use crate::memory::lessons::{Lesson, Scratchpad, skeleton};
use crate::memory::living::records::{self, JsonFormat};
use crate::memory::tasks::{Note, Queue};
use crate::memory::text::{decode, insert_lines, lines, one_line};
use crate::memory::trackers::{is_backlog_task, is_json};
use crate::notebook::Notebook;

pub struct JournalItem {
    pub piece: Piece,
    pub key: String,
    /// What to put back. It is empty where something else brings the item along.
    pub text: Vec<u8>,
}

impl JournalItem {
    fn new(piece: Piece, name: &str, text: impl Into<Vec<u8>>) -> Self {
        Self { piece, key: format!("{} {name}", piece.noun()), text: text.into() }
    }
}

pub fn is_task_list(config: &Config, path: &str) -> bool {
    path == &*config.tasks.path || config.holds(path).contains(&Holds::Tasks)
}

/// A folder with a file for each decision is left out, since drafts come and go there by their names.
pub fn is_lesson_file(config: &Config, path: &str) -> bool {
    let is_named = || config.guard.iter().any(|guard| guard.path.as_str() == path);
    path == &*config.lessons.path
        || config.holds(path).contains(&Holds::Lessons)
            && (config.work_of(path).is_some() || is_named())
}

/// The items of the file at `path`, if that is the lessons, a task list or an archived copy of them.
pub fn read(config: &Config, path: &str, bytes: &[u8]) -> Vec<JournalItem> {
    let is_copy_of = |live: &str| is_named_after(path, live) && config.is_archive(path);
    let mut items = Vec::new();
    if is_lesson_file(config, path) || is_copy_of(&config.lessons.path) {
        items.extend(in_scratchpad(bytes));
    }
    if is_task_list(config, path) || is_copy_of(&config.tasks.path) {
        items.extend(in_task_list(path, bytes));
    }
    items
}

/// Beads and Backlog.md are left out: one has a database, and the other a file for each task.
pub fn in_task_list(path: &str, bytes: &[u8]) -> Vec<JournalItem> {
    match JsonFormat::of(path) {
        Some(format @ JsonFormat::Document) => {
            let alone = format.parse(bytes).map(|file| records::each_alone(&file));
            let item = |(title, file): (String, Value)| {
                JournalItem::new(Piece::Task, &digest(title.as_bytes()), file.to_string())
            };
            alone.unwrap_or_default().into_iter().map(item).collect()
        }
        None if !is_backlog_task(bytes) => in_queue(bytes),
        _ => Vec::new(),
    }
}

fn in_queue(bytes: &[u8]) -> Vec<JournalItem> {
    let mut items = Vec::new();
    for task in Queue::parse(bytes).tasks {
        let name = digest(words(task.title.as_bytes()).as_bytes());
        items.push(JournalItem::new(Piece::Task, &name, task.text));
        if let Some(why) = task.blocked {
            let text = format!("{}\n{why}", one_line(&task.title));
            items.push(JournalItem::new(Piece::Blocker, &digest(text.as_bytes()), text));
        }
    }
    items
}

/// The title of a task that is a record of a JSON file.
pub fn record_title(task: &JournalEntry) -> Option<String> {
    let file = JsonFormat::of(task.file.as_ref()?)?.parse(&task.text).ok()?;
    records::each_alone(&file).pop().map(|(title, _)| title)
}

fn in_scratchpad(bytes: &[u8]) -> Vec<JournalItem> {
    let pad = Scratchpad::parse(bytes);
    let mut items = Vec::new();
    for session in &pad.sessions {
        let name = digest(session.heading.as_bytes());
        items.push(JournalItem::new(Piece::Handoff, &name, &bytes[session.range.clone()]));
    }
    for lesson in pad.all() {
        let piece = if lesson.is_risk { Piece::Risk } else { Piece::Lesson };
        let text = if lesson.is_retained() { lesson.as_item('-') } else { String::new() };
        items.push(JournalItem::new(piece, &lesson.id, text));
        if lesson.was_closed() {
            let remark = lesson.ending.as_deref().unwrap_or("superseded");
            items.push(JournalItem::new(
                Piece::Ending,
                &lesson.id,
                format!("{} {remark}", lesson.id),
            ));
        }
    }
    for id in pad.closed_ids() {
        let pieces = [Piece::Lesson, Piece::Risk, Piece::Ending];
        items.extend(pieces.map(|piece| JournalItem::new(piece, &id, "")));
    }
    items
}

pub fn keys(config: &Config, path: &str, bytes: &[u8]) -> HashSet<String> {
    read(config, path, bytes).into_iter().map(|item| item.key).collect()
}

pub fn new_keys(config: &Config, path: &str, old: &[u8], new: &[u8]) -> Vec<String> {
    keys(config, path, new).difference(&keys(config, path, old)).cloned().collect()
}

/// The items of `new` that none of `older` has.
pub fn gained(
    config: &Config,
    path: &str,
    new: &[u8],
    older: &[&[u8]],
    origin: &Origin,
) -> Vec<JournalEntry> {
    let known: HashSet<_> = older.iter().flat_map(|old| keys(config, path, old)).collect();
    let added_to: Vec<_> = older.iter().map(|old| digest(old)).collect();
    let mut items = read(config, path, new);
    items.retain(|item| !item.text.is_empty() && !known.contains(&item.key));
    let mut gained = Vec::new();
    for JournalItem { piece, key, text } in items.split_off(items.len().saturating_sub(KEPT)) {
        let entry = JournalEntry::new(piece, key, &text, origin.clone());
        let file = matches!(piece, Piece::Task | Piece::Blocker).then(|| path.to_owned());
        gained.push(JournalEntry { added_to: added_to.clone(), file, ..entry });
    }
    gained
}

/// Whether two items share more than half of the words of the shorter one's first line.
pub fn are_alike(one: &[u8], other: &[u8]) -> bool {
    let [one, other] = [one, other].map(|text| {
        let head = words(text.split(|byte| *byte == b'\n').next().unwrap_or_default());
        let says = |word: &&str| !matches!(*word, "self" | "user" | "tool" | "x");
        head.split(' ').filter(says).map(str::to_owned).collect::<HashSet<_>>()
    });
    one.intersection(&other).count() * 2 > one.len().min(other.len())
}

/// `bytes`, the file of the `lost` item, with that in it again.
pub fn put_back(notebook: &Notebook, bytes: &[u8], lost: &JournalEntry) -> Result<Vec<u8>> {
    let path = lost.path(&notebook.config);
    match lost.piece {
        Piece::Task if is_json(path) => Ok(with_record(bytes, lost).unwrap_or(bytes.to_vec())),
        Piece::Task => with_task(bytes, lost, &notebook.retired_ids(path)?),
        Piece::Blocker => with_blocker(bytes, &decode(&lost.text)),
        _ => Ok(in_its_scratchpad(bytes, lost)),
    }
}

fn in_its_scratchpad(bytes: &[u8], lost: &JournalEntry) -> Vec<u8> {
    let fresh = skeleton(false);
    let pad = Scratchpad::parse(if bytes.is_empty() { fresh.as_bytes() } else { bytes });
    let text = decode(&lost.text);
    match (lost.piece, text.split_once(' ')) {
        (Piece::Handoff, _) => pad.with_written_session(&text),
        (Piece::Ending, Some((id, remark))) => match pad.find(id) {
            Ok(lesson) => pad.with_struck(lesson, remark),
            Err(_) => bytes.to_vec(),
        },
        _ => {
            let mut lessons: Vec<Lesson> = Scratchpad::parse(&lost.text).lessons;
            lessons.iter_mut().for_each(|lesson| lesson.is_risk = lost.piece == Piece::Risk);
            pad.with_moved(&Vec::from_iter(&lessons))
        }
    }
}

/// `text` is a task's title, and under it the reason. A task that is done since stays done.
fn with_blocker(bytes: &[u8], text: &str) -> Result<Vec<u8>> {
    let (title, why) = text.split_once('\n').unwrap_or_default();
    let queue = Queue::parse(bytes);
    match queue.tasks.iter().find(|task| one_line(&task.title) == title) {
        Some(task) if !task.is_closed() && task.blocked.as_deref() != Some(why) => {
            queue.with(task, ItemState::Blocked, Some((Note::Blocked, why)))
        }
        _ => Ok(bytes.to_vec()),
    }
}

/// `None` if `bytes` are not JSON.
fn with_record(bytes: &[u8], lost: &JournalEntry) -> Option<Vec<u8>> {
    let format = JsonFormat::Document;
    let alone = format.parse(&lost.text).ok()?;
    let file =
        if bytes.is_empty() { alone } else { records::with_last(format.parse(bytes).ok()?, alone) };
    Some(format.write(&file, &[bytes]))
}

/// A task comes back as a new one, because another may have taken its number since.
fn with_task(bytes: &[u8], lost: &JournalEntry, retired: &[String]) -> Result<Vec<u8>> {
    let queue = Queue::parse(if bytes.is_empty() { b"# Tasks\n" } else { bytes });
    let Some(task) = Queue::parse(&lost.text).tasks.into_iter().next() else {
        // A row cannot be read without its table's head, so it returns as it was.
        let last_row = lines(bytes).filter(|line| line.text.starts_with(b"|")).last();
        let end = last_row.map_or(bytes.len(), |row| row.end);
        return Ok(insert_lines(bytes, end, [lost.text.trim_ascii_end(), b"\n"].concat()));
    };
    queue.with_copy_of(&task, retired)
}
