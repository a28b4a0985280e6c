//! ralph's `prd.json` and `feature_list.json`: lists of objects, each with a flag `passes`. Their
//! look-alikes have a `status` instead, or group their lists by phase.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Context, Result};
use jsonc_parser::{ast, parse_to_ast};
use serde_json::Value;

use super::{
    Tracked, Tracker, arranged, json, new_task, read_json, state_of_status, task_with_status,
};
use crate::error::fail;
use crate::memory::items::WorkItem;
use crate::memory::label::ItemState;
use crate::memory::text::split_mark;

const DETAILS: [&str; 5] =
    ["description", "acceptanceCriteria", "acceptance_criteria", "steps", "notes"];
const AFTER: [&str; 5] = ["dependsOn", "depends_on", "dependencies", "blockedBy", "after"];

const FLAGS: [&str; 4] = ["passes", "passing", "done", "completed"];

/// A task, with the keys and indexes that lead to it.
type Placed<'v> = (Vec<String>, &'v Value);

pub fn has_flag(task: &Value) -> bool {
    task.get("passes").is_some()
}

pub fn has_status(task: &Value) -> bool {
    json::text(task, &["title", "name", "description"]).is_some()
        && (task["status"].is_string() || FLAGS.iter().any(|key| task[*key].is_boolean()))
}

/// The elements of each list in `value` that has a task. A phase gives way to the tasks in it.
fn find_tasks<'v>(
    value: &'v Value,
    is_task: fn(&Value) -> bool,
    way: &[String],
) -> Vec<Placed<'v>> {
    let way_to = |step: String| [way, &[step]].concat();
    let mut found = Vec::new();
    if let Value::Object(fields) = value {
        for (key, value) in fields {
            found.extend(find_tasks(value, is_task, &way_to(key.clone())));
        }
    }
    let has_tasks = json::elements(value).iter().any(is_task);
    for (index, element) in json::elements(value).iter().enumerate() {
        let way = way_to(index.to_string());
        let inner = if has_flag(element) { Vec::new() } else { find_tasks(element, is_task, &way) };
        found.extend((has_tasks && inner.is_empty()).then_some((way, element)));
        found.extend(inner);
    }
    found
}

/// The tasks are in the order of the file.
pub fn read(file: &Value, is_task: fn(&Value) -> bool) -> Option<Tracked> {
    let mut found = find_tasks(file, is_task, &[]);
    if found.is_empty() {
        // A list that nobody has begun may lack its flags.
        let stories = file["userStories"].as_array().filter(|list| !list.iter().any(has_status));
        let list = stories.or(file.as_array().filter(|list| list.is_empty()))?;
        found.extend(list.iter().map(|story| (Vec::new(), story)));
    }
    let tasks = found.iter().zip(1..).map(|((_, task), place)| (read_task(task, place), None));
    Some(Tracked { tracker: Tracker::Passes, tasks: arranged(tasks.collect()), goal: goal(file) })
}

/// What the file or its `project` says that the work is for, or else a name of the work.
fn goal(file: &Value) -> Option<String> {
    let stated = |value: &Value| {
        json::text(
            value,
            &["description", "projectDescription", "goal", "vision", "purpose", "overview"],
        )
    };
    let branch =
        json::text(file, &["branchName"]).filter(|name| !["main", "master"].contains(&&**name));
    let title = || json::text(file, &["title"]);
    let name = || json::text(file, &["project", "project_name", "projectName"]);
    stated(file).or_else(|| stated(&file["project"])).or_else(title).or(branch).or_else(name)
}

fn read_task(task: &Value, place: usize) -> WorkItem {
    let id = json::text(task, &["id"]).unwrap_or_else(|| place.to_string());
    let title = json::text(task, &["title", "name"]);
    let details = json::details(task, &DETAILS[usize::from(title.is_none())..]);
    let title = title.or_else(|| json::text(task, &["description"])).or_else(|| json::scalar(task));
    let title = title.unwrap_or_default();
    let flag = FLAGS.iter().find_map(|key| task.get(*key));
    let status = json::text(task, &["status"]);
    let read = match (flag, status) {
        (Some(flag), _) if *flag == true || *flag == "true" => {
            new_task(&id, &title, ItemState::Done, &details)
        }
        (Some(Value::String(word)), _) if word != "false" => {
            task_with_status(&id, &title, word, &details)
        }
        (_, Some(status)) if !has_flag(task) => task_with_status(&id, &title, &status, &details),
        _ => new_task(&id, &title, ItemState::Open, &details),
    };
    let after = AFTER.iter().flat_map(|key| json::elements(&task[*key]));
    WorkItem {
        after: after.filter_map(json::scalar).collect(),
        priority: json::priority(task),
        ..read
    }
}

/// The file with the task at `index` shown as done or as open, and every other byte as it was.
pub fn with_passes(path: &str, bytes: &[u8], index: usize, passes: bool) -> Result<Vec<u8>> {
    let file = json::parse(path, bytes, 0)?;
    let (mark, text) = split_mark(bytes);
    let mut text =
        String::from_utf8(text.into()).with_context(|| format!("{path} is not UTF-8"))?;
    let flagged = Some(find_tasks(&file, has_flag, &[])).filter(|found| !found.is_empty());
    let tasks = flagged.unwrap_or_else(|| find_tasks(&file, has_status, &[]));
    let mut edits = Vec::new();
    let root = parse_to_ast(&text, &Default::default(), &Default::default())?.value;
    if let Some((way, task)) = tasks.get(index)
        && let Some(object) = root.as_ref().and_then(|root| object_at(root, way))
    {
        let flag = FLAGS
            .iter()
            .find_map(|key| object.get(key))
            .and_then(|flag| flag.value.as_boolean_lit());
        edits.extend(flag.map(|flag| (flag.range, passes.to_string())));
        // Beside `passes`, a status is only a remark.
        let status = object.get_string("status").filter(|_| !has_flag(task));
        let respelled = |old: &str| Value::from(new_status(old, &tasks, passes)).to_string();
        edits.extend(status.map(|status| (status.range, respelled(&status.value))));
    }
    edits.sort_by_key(|(range, _)| Reverse(range.start));
    for (range, new) in &edits {
        text.replace_range(range.start..range.end, new);
    }
    let written = read_json(path, text.as_bytes(), None)?.tasks;
    if edits.is_empty() || written.get(index).is_none_or(|task| task.is_closed() != passes) {
        fail!("that task has no `passes` in {path} that is true or false, so nothing was written"; "edit it by hand");
    }
    Ok([mark, text.as_bytes()].concat())
}

fn object_at<'n, 't>(root: &'n ast::Value<'t>, way: &[String]) -> Option<&'n ast::Object<'t>> {
    let mut node = root;
    for step in way {
        node = match node.as_array() {
            Some(list) => list.elements.get(step.parse::<usize>().ok()?)?,
            None => &node.as_object()?.get(step)?.value,
        };
    }
    node.as_object()
}

/// The word that most of the `tasks` have which are done, or open. Where `old` tells more than a state,
/// that is kept.
fn new_status(old: &str, tasks: &[Placed<'_>], is_done: bool) -> String {
    let is_habit = |status: &&str| {
        let is_wanted = match is_done {
            true => state_of_status(status) == ItemState::Done,
            false => ItemState::of_value(status.as_bytes()) == Some(ItemState::Open),
        };
        is_wanted && [*status, old].iter().all(|word| ItemState::is_bare(word.as_bytes()))
    };
    let mut counts = BTreeMap::new();
    for status in tasks.iter().filter_map(|(_, task)| task["status"].as_str()).filter(is_habit) {
        *counts.entry(status).or_insert(0) += 1;
    }
    let habit = counts.into_iter().max_by_key(|(_, count)| *count).map(|(status, _)| status);
    ItemState::respelled(old.as_bytes(), habit.unwrap_or(if is_done { "done" } else { "pending" }))
}
