//! Steps and tasks: other programs' lists, ticking a plan, and merging task files.

use std::collections::HashSet;

use crate::memory::items::{WorkItem, nest_by_number, next_ready, order_warnings};
use crate::memory::merge;
use crate::memory::plan::Plan;
use crate::memory::tasks::Queue;
use crate::memory::trackers::{Tracker, read_backlog, read_json, with_passes};
use crate::parts;

fn is_sound(items: &[WorkItem]) {
    let ids: HashSet<_> = items.iter().map(|item| &item.id).collect();
    assert_eq!(ids.len(), items.len());
    assert!(items.iter().enumerate().all(|(at, item)| item.parent.is_none_or(|whole| whole < at)));
    assert!(next_ready(items).is_none_or(|next| !next.is_closed()));
    drop(order_warnings(items));
}

/// Setting a flag closes that task and no other.
pub fn trackers(bytes: &[u8]) {
    is_sound(
        &read_backlog(parts::<3>(bytes).into_iter().map(|file| ("task-1.md", file)), &[]).tasks,
    );
    read_json("issues.jsonl", bytes, None).iter().for_each(|list| is_sound(&list.tasks));
    let Ok(old) = read_json("prd.json", bytes, None) else { return };
    is_sound(&old.tasks);
    if old.tracker == Tracker::Passes
        && let Ok(bytes) = with_passes("prd.json", bytes, 0, true)
    {
        let new = read_json("prd.json", &bytes, None).unwrap().tasks;
        assert!(new[0].is_closed());
        assert!(old.tasks.iter().zip(new).skip(1).all(|(old, new)| old.state == new.state));
    }
}

pub fn ticks(bytes: &[u8]) {
    let steps = Plan::parse(bytes).steps;
    is_sound(&steps);
    for step in steps.iter().take(3) {
        drop([true, false].map(|is_done| Plan::ticked(bytes, step, is_done)));
    }
}

pub fn queues(bytes: &[u8]) {
    let [base, ours, theirs] = parts(bytes);
    if let Some(merged) = merge::tasks::merge(base, ours, theirs) {
        let mut tasks = Queue::parse(&merged.bytes).tasks;
        is_sound(&tasks);
        nest_by_number(&mut tasks);
        is_sound(&tasks);
    }
}
