//! Open items that the work has come to, though their list puts others first.

use anyhow::Result;

use crate::memory::boxes::Boxes;
use crate::memory::items::WorkItem;
use crate::memory::label::{ItemState, MEDIUM};
use crate::memory::tasks::PASSED_BY;
use crate::memory::trackers::Tracker;
use crate::resume::done::newly_done;
use crate::snapshot::Snapshot;

/// Makes those of `items`, the list at `path`, come first.
pub(super) fn put_first(
    notes: &Snapshot<'_>,
    path: &str,
    items: &mut [WorkItem],
    tracker: Option<Tracker>,
) -> Result<()> {
    match tracker {
        Some(tracker) => mark_begun(items, tracker),
        None => go_on_below_last_tick(notes, path, items)?,
    }
    Ok(())
}

fn mark_begun(tasks: &mut [WorkItem], tracker: Tracker) {
    for task in tasks.iter_mut() {
        // In Backlog.md, criteria are often ticked while the status still says "To Do".
        let has_ticks =
            || tracker == Tracker::Backlog && Boxes::of(task.text.as_bytes()).ticked > 0;
        if task.state == ItemState::Doing || (task.state == ItemState::Open && has_ticks()) {
            task.set_state(ItemState::Doing);
            // It has shown that it need not wait.
            task.after.clear();
        }
    }
    let closings = tasks.iter().filter_map(|task| Some((task.closed_at.as_ref()?, task.parent)));
    if let Some((_, Some(whole))) = closings.max()
        && tasks[whole].state == ItemState::Open
    {
        tasks[whole].set_state(ItemState::Doing);
    }
}

/// Older ticks further down the list have not passed that item by.
fn go_on_below_last_tick(notes: &Snapshot<'_>, path: &str, items: &mut [WorkItem]) -> Result<()> {
    let is_passed_by = |item: &WorkItem| item.priority == Some(PASSED_BY);
    if !items.iter().any(is_passed_by) {
        return Ok(());
    }
    let last_tick = newly_done(notes, path, items)?.first().map(|item| item.line);
    let below = items.iter_mut().skip_while(|item| Some(item.line) != last_tick).nth(1);
    if let Some(item) = below.filter(|item| is_passed_by(item)) {
        item.priority = Some(MEDIUM);
    }
    Ok(())
}
