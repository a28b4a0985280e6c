//! Task Master's `tasks.json`: a list of tasks with subtasks for each tag, or one list alone.

use serde_json::Value;

use super::{Tracked, Tracker, arranged, json, task_with_status};
use crate::memory::items::WorkItem;
use crate::memory::label::{ItemState, MEDIUM};

const DETAILS: [&str; 3] = ["description", "details", "testStrategy"];

/// Whether a task in `file` has a field that only Task Master writes.
pub fn has_its_keys(file: &Value) -> bool {
    let lists =
        [file].into_iter().chain(file.as_object().into_iter().flat_map(|tags| tags.values()));
    let mut tasks = lists.flat_map(|list| json::elements(&list["tasks"]));
    tasks.any(|task| task.get("testStrategy").or(task.get("subtasks")).is_some())
}

pub fn read(file: &Value, tag: Option<&str>) -> Option<Tracked> {
    let named = [file, &file[tag.unwrap_or("master")], &file["master"]];
    let mut lists = named.into_iter().chain(file.as_object()?.values());
    let list = lists.find_map(|list| list["tasks"].as_array())?;
    let mut tasks = Vec::new();
    for (value, place) in list.iter().zip(1..) {
        let whole = read_task(value, place, "");
        let parts = json::elements(&value["subtasks"]).iter().zip(1..).map(|(value, place)| {
            let mut part = read_task(value, place, &format!("{}.", whole.id));
            // Task Master never offers the subtasks of a task that is closed.
            if whole.is_closed() && !part.is_closed() {
                part.set_state(whole.state);
            }
            (part, Some(whole.id.clone()))
        });
        tasks.push((whole.clone(), None));
        tasks.extend(parts);
    }
    Some(Tracked { tracker: Tracker::TaskMaster, tasks: arranged(tasks), goal: None })
}

/// A subtask's id starts with `stem`, which it may leave out of its own and its siblings'.
fn read_task(task: &Value, place: usize, stem: &str) -> WorkItem {
    let full = |id: String| if id.contains('.') { id } else { format!("{stem}{id}") };
    let id = full(json::text(task, &["id"]).unwrap_or_else(|| place.to_string()));
    let [title, status] =
        ["title", "status"].map(|key| json::text(task, &[key]).unwrap_or_default());
    let after = json::elements(&task["dependencies"]).iter().filter_map(json::scalar);
    let mut read = task_with_status(&id, &title, &status, &json::details(task, &DETAILS));
    // Task Master does not offer it, since it waits for a person.
    if status == "review" {
        (read.state, read.blocked) = (ItemState::Blocked, Some("its status is review".into()));
    }
    let changed_at = json::text(task, &["updatedAt"]);
    WorkItem {
        after: after.map(full).collect(),
        priority: json::priority(task).or(stem.is_empty().then_some(MEDIUM)),
        closed_at: changed_at.clone().filter(|_| read.is_closed()),
        changed_at,
        ..read
    }
}
