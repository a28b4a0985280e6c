//! Open items that their own list shows to hold no work. Other conventions seldom go back to close them.

use crate::memory::items::{WorkItem, has_parts_left, is_closed_in_parts};
use crate::memory::label::{ItemState, Names};
use crate::memory::trackers::Tracker;
use crate::snapshot::Boxes;

const NO_WORK: Names = Names("none|none yet|nothing|nothing yet|n a");
/// An issue in progress is forgotten once so many others were closed since it last changed.
const CLOSED_MEANWHILE: usize = 10;

/// Closes each whole whose parts are done, each task whose criteria are met, a box for "None", and
/// the issues that were forgotten in progress.
pub(super) fn close(items: &mut [WorkItem], tracker: Option<Tracker>) {
    let (parts_left, closed_in_parts) = (has_parts_left(items), is_closed_in_parts(items));
    let mut closings: Vec<_> = items.iter().filter_map(|item| item.closed_at.clone()).collect();
    closings.sort();
    let long_ago = closings.iter().nth_back(CLOSED_MEANWHILE - 1);
    for (at, item) in items.iter_mut().enumerate() {
        if item.is_closed() || parts_left[at] {
            continue;
        }
        let is_met =
            tracker == Some(Tracker::Backlog) && Boxes::of(item.text.as_bytes()).are_all_ticked();
        let is_forgotten = item.state == ItemState::Doing
            && item.changed_at.as_ref().zip(long_ago).is_some_and(|(own, then)| own < then);
        if closed_in_parts[at] || is_met || is_forgotten || NO_WORK.name(item.title.as_bytes()) {
            item.set_state(ItemState::Done);
        }
    }
}
