//! Open items that their own list shows to hold no work. Other conventions seldom go back to close them.

use std::collections::HashSet;

use crate::memory::boxes::Boxes;
use crate::memory::items::{WorkItem, has_parts_left, is_closed_in_parts};
use crate::memory::label::{ItemState, Label, Names, plain};
use crate::memory::markdown::{Item, prose};
use crate::memory::text::decode;
use crate::memory::trackers::Tracker;
use crate::resume::notes::is_preface;

/// The last two are the examples in the rule book for ExecPlans.
const NO_WORK: Names = Names(
    "none|none yet|nothing|nothing yet|n a|\
     example incomplete step|example partially completed step completed x remaining y",
);
/// The phases in spec-kit's template for plans are those of its own workflow.
const TEMPLATE_PHASES: Names =
    Names("outline research|design contracts|task planning approach|future implementation");
const REPORT: Names = Names("completion report|completion summary|closure notes|status");
const COMMIT: Names = Names(
    "commit the|commit this|commit these|commit and|commit push|commit changes|commit all|review and commit|stage and commit|git commit",
);
/// An issue in progress is forgotten once so many others were closed since it last changed.
const CLOSED_MEANWHILE: usize = 10;

/// Closes each whole whose parts are done, each task whose criteria are met, a box for "None", a report, and
/// the issues that were forgotten in progress.
pub(super) fn close(items: &mut [WorkItem], tracker: Option<Tracker>) {
    let (parts_left, closed_in_parts) = (has_parts_left(items), is_closed_in_parts(items));
    let mut closings: Vec<_> = items.iter().filter_map(|item| item.closed_at.clone()).collect();
    closings.sort();
    let long_ago = closings.iter().nth_back(CLOSED_MEANWHILE - 1);
    let markdown_ticks = tracker.is_none().then(|| ticked_numbers(items));
    for (at, item) in items.iter_mut().enumerate() {
        if item.is_closed() || parts_left[at] {
            continue;
        }
        let is_forgotten = item.state == ItemState::Doing
            && item.changed_at.as_ref().zip(long_ago).is_some_and(|(own, then)| own < then);
        if closed_in_parts[at]
            || is_met(item, tracker)
            || is_forgotten
            || NO_WORK.name(item.title.as_bytes())
            || markdown_ticks.as_ref().is_some_and(|ids| is_report(item, ids))
        {
            item.set_state(ItemState::Done);
        }
    }
}

/// Whether all the boxes below `item` are ticked, where it is a task of Backlog.md or an open box itself.
fn is_met(item: &WorkItem, tracker: Option<Tracker>) -> bool {
    let below = item.text.split_once('\n').unwrap_or_default().1;
    let is_open_box = || item.state == ItemState::Open && heading_of(item).is_none();
    tracker.map_or_else(is_open_box, |tracker| tracker == Tracker::Backlog)
        && Boxes::of(below.as_bytes()).are_all_ticked()
}

/// Whether `item` is a heading that asks for no work: one such as "Project overview" or "Task 5 completion
/// report", or one without boxes that has the number of a ticked box.
fn is_report(item: &WorkItem, ticked_numbers: &HashSet<String>) -> bool {
    let Some(heading) = heading_of(item) else { return false };
    let has_separator = heading.trim_end_matches(':').contains([':', '—', '–', '-', '.']);
    match Label::parse(heading.as_bytes()) {
        Some(label) if !label.unit.is_empty() => {
            TEMPLATE_PHASES.name(label.title.as_bytes())
                || (!has_separator && REPORT.name(label.title.as_bytes()))
                || (ticked_numbers.contains(&label.id) && !Boxes::of(item.text.as_bytes()).any())
        }
        _ => is_preface(item),
    }
}

/// The numbers that stand on ticked boxes. A box has another id if a heading above it has taken its number.
fn ticked_numbers(items: &[WorkItem]) -> HashSet<String> {
    let number = |item: &WorkItem| {
        let line = Item::parse(item.first_line().as_bytes())?;
        Some(Label::parse(line.text).map_or_else(|| item.id.clone(), |label| label.id))
    };
    items.iter().filter(|item| item.is_closed()).filter_map(number).collect()
}

/// The first line of `item`, unless that is in a list.
fn heading_of(item: &WorkItem) -> Option<String> {
    let line = item.text.lines().next().filter(|line| Item::parse(line.as_bytes()).is_none())?;
    Some(plain(line.trim_start_matches('#').as_bytes()))
}

/// A point such as "Commit the change" cannot be ticked in the commit that carries it out.
pub(super) fn asks_for_a_commit(point: &str) -> bool {
    let label = Label::parse(point.as_bytes());
    let title = label.as_ref().map_or(point, |label| &label.title).as_bytes();
    COMMIT.start(title) || Names("commit").name(title)
}

/// Whether `item` asks for a commit, or is ticked but for the box that does.
pub(super) fn lacks_only_a_commit(item: &WorkItem) -> bool {
    let parts = prose(item.text.as_bytes()).into_iter().skip(1);
    let boxes =
        parts.filter_map(|line| Item::parse(line.text)).filter(|part| part.checkbox.is_some());
    let (ticked, open): (Vec<_>, Vec<_>) = boxes.partition(|part| part.is_ticked());
    COMMIT.start(item.title.as_bytes())
        || matches!(open[..], [last] if !ticked.is_empty() && asks_for_a_commit(&decode(last.text)))
}
