//! beads' `issues.jsonl`: one issue a line.

use std::collections::HashSet;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::Value;

use super::{arranged, json, task_with_status};
use crate::error::fail;
use crate::memory::items::WorkItem;
use crate::memory::label::{LAST, words};
use crate::memory::text::filled_lines;

const DETAILS: [&str; 4] = ["description", "design", "acceptance_criteria", "notes"];

pub fn read(path: &str, bytes: &[u8]) -> Result<Vec<WorkItem>> {
    let (mut tasks, mut deleted) = (Vec::new(), HashSet::new());
    let (mut deferred, mut newest) = (Vec::new(), None);
    for line in filled_lines(bytes) {
        let issue = json::parse(path, line.text, line.number - 1)?;
        let status = json::text(&issue, &["status"]).unwrap_or_default();
        let Some(id) = json::text(&issue, &["id"]) else {
            // Newer versions keep records of other kinds among the issues.
            if issue.get("_type").is_some() {
                continue;
            }
            fail!("line {} of {path} is no issue: it has no `id`", line.number);
        };
        // An event records that something happened, and a message is mail. Neither is work.
        let kind = issue["issue_type"].as_str().unwrap_or_default();
        if status.eq_ignore_ascii_case("tombstone") || matches!(kind, "event" | "message") {
            deleted.insert(id);
            continue;
        }
        let title = json::text(&issue, &["title"]).unwrap_or_default();
        let task = task_with_status(&id, &title, &status, &json::details(&issue, &DETAILS));
        // The id `bd-7.2` says as much as a link to `bd-7`.
        let by_id = id.rsplit_once('.').map(|(whole, _)| whole.to_owned());
        let whole = linked(&issue, "parent child").next().or(by_id);
        let task = WorkItem {
            after: linked(&issue, "blocks").collect(),
            // An epic names work that is still to be split up, or is done in its parts.
            priority: if kind == "epic" || issue["pinned"] == true {
                Some(LAST)
            } else {
                json::priority(&issue)
            },
            evidence: json::text(&issue, &["close_reason"]),
            closed_at: json::text(&issue, &["closed_at"]).filter(|_| task.is_closed()),
            changed_at: json::text(&issue, &["updated_at"]),
            line: line.number,
            ..task
        };
        let time = |key| issue[key].as_str().and_then(|time| time.parse::<Timestamp>().ok());
        newest = newest.max(time("created_at")).max(time("updated_at"));
        deferred.extend(time("defer_until").map(|until| (tasks.len(), until)));
        tasks.push((time("created_at"), (task, whole)));
    }
    // The file's last change stands for the present, so that one version always reads the same.
    for (at, _) in deferred.into_iter().filter(|(_, until)| Some(*until) > newest) {
        let (_, (task, _)) = &mut tasks[at];
        task.priority = Some(LAST);
    }
    // The file is sorted by ids, which are hashes.
    tasks.sort_by_key(|(filed, _)| filed.unwrap_or(Timestamp::MAX));
    let mut tasks: Vec<_> = tasks.into_iter().map(|(_, task)| task).collect();
    tasks.iter_mut().for_each(|(task, _)| task.after.retain(|id| !deleted.contains(id)));
    Ok(arranged(tasks))
}

fn linked(issue: &Value, kind: &str) -> impl Iterator<Item = String> {
    let links = json::elements(&issue["dependencies"]).iter();
    links
        .filter(move |link| {
            json::text(link, &["type"]).is_some_and(|own| words(own.as_bytes()) == kind)
        })
        .filter_map(|l| json::text(l, &["depends_on_id"]))
}
