//! Backlog.md: a file for each task, with its fields in front matter.

use std::collections::{HashMap, HashSet};

use super::{Tracked, Tracker, arranged, task_with_status};
use crate::memory::items::WorkItem;
use crate::memory::label::{MEDIUM, numbers_in, priority_named};
use crate::memory::text::{decode, filled_lines};

/// The flat part of YAML that these files use: each key has one value, or a list of them.
struct FrontMatter {
    fields: HashMap<String, Vec<String>>,
    /// What stands below it.
    body: String,
}

impl FrontMatter {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let mut lines = filled_lines(bytes);
        lines.next().filter(|first| first.text == b"---")?;
        let (mut fields, mut key) = (HashMap::<_, Vec<String>>::new(), String::new());
        for line in lines {
            let text = decode(line.text);
            if text == "---" {
                return Some(Self { fields, body: decode(bytes[line.end..].trim_ascii()) });
            }
            let value = match text.split_once(':') {
                Some((name, value)) if text.starts_with(char::is_alphabetic) => {
                    key = name.trim().to_lowercase();
                    value.trim()
                }
                _ => text.trim().trim_start_matches("- "),
            };
            if !["", ">", ">-", "|", "|-"].contains(&value) {
                fields.entry(key.clone()).or_default().push(value.to_owned());
            }
        }
        None
    }

    fn text(&self, key: &str) -> Option<String> {
        Some(unquoted(&self.fields.get(key)?.join(" ")))
    }

    fn list(&self, key: &str) -> Vec<String> {
        let values = self.fields.get(key).into_iter().flatten();
        let values = values.flat_map(|value| value.trim_matches(['[', ']']).split(','));
        values.map(|value| unquoted(value.trim())).filter(|value| !value.is_empty()).collect()
    }
}

fn unquoted(value: &str) -> String {
    let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    match (inside('\''), inside('"')) {
        (Some(text), _) => text.replace("''", "'"),
        (_, Some(text)) => text.replace("\\\"", "\""),
        _ => value.to_owned(),
    }
}

pub fn is_backlog_task(bytes: &[u8]) -> bool {
    let has = |front: &FrontMatter, key| front.fields.contains_key(key);
    FrontMatter::parse(bytes).is_some_and(|front| has(&front, "title") && has(&front, "status"))
}

/// The id of the task in `bytes`, in lower case.
pub fn backlog_id(bytes: &[u8]) -> Option<String> {
    let id = FrontMatter::parse(bytes)?.text("id").filter(|_| is_backlog_task(bytes));
    id.map(|id| id.to_lowercase())
}

/// The `task-12` of `backlog/tasks/task-12 - Title.md`.
fn id_in(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split_once(" - ").map_or(name.trim_end_matches(".md"), |(id, _)| id)
}

/// The tasks of `files`, by number. Those at the paths `put_away` hold up no other.
pub fn read_backlog<'a>(
    files: impl Iterator<Item = (&'a str, &'a [u8])>,
    put_away: &[String],
) -> Tracked {
    let mut tasks: Vec<_> = files.filter_map(|(path, bytes)| read_task(path, bytes)).collect();
    let mut gone: HashSet<_> = put_away.iter().map(|path| id_in(path).to_lowercase()).collect();
    for (task, _) in &tasks {
        gone.remove(&task.id.to_lowercase());
    }
    tasks
        .iter_mut()
        .for_each(|(task, _)| task.after.retain(|id| !gone.contains(&id.to_lowercase())));
    tasks.sort_by_cached_key(|(task, _)| numbers_in(task.id.as_bytes()));
    Tracked { tracker: Tracker::Backlog, tasks: arranged(tasks), goal: None }
}

/// A line such as `<!-- AC:BEGIN -->`, by which Backlog.md finds its sections.
fn is_marker(line: &str) -> bool {
    let name = line.trim().strip_prefix("<!-- ").and_then(|rest| rest.strip_suffix(" -->"));
    name.is_some_and(|name| {
        !name.contains(' ') && (name.ends_with(":BEGIN") || name.ends_with(":END"))
    })
}

fn read_task(path: &str, bytes: &[u8]) -> Option<(WorkItem, Option<String>)> {
    let front = FrontMatter::parse(bytes)?;
    let id = front.text("id").unwrap_or_else(|| id_in(path).to_owned());
    let details = Vec::from_iter(front.body.lines().filter(|line| !is_marker(line))).join("\n");
    let task = task_with_status(&id, &front.text("title")?, &front.text("status")?, &details);
    let priority = front.text("priority").and_then(|name| priority_named(name.as_bytes()));
    let task = WorkItem {
        after: front.list("dependencies"),
        priority: Some(priority.unwrap_or(MEDIUM)),
        closed_at: front.text("updated_date").filter(|_| task.is_closed()),
        changed_at: front.text("updated_date"),
        ..task
    };
    Some((task, front.text("parent_task_id")))
}
