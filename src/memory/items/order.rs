//! Which item of a list comes next.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::WorkItem;
use crate::memory::label::ItemState;
use crate::memory::tasks::PASSED_BY;

const NAMED_IN_A_CYCLE: usize = 10;

/// The item that `item` is a part of, and so on upwards.
pub fn wholes<'i>(
    items: &'i [WorkItem],
    item: &WorkItem,
) -> impl Iterator<Item = &'i WorkItem> + use<'i> {
    let whole = move |item: &WorkItem| items.get(item.parent?);
    std::iter::successors(whole(item), move |item| whole(item))
}

/// Makes `2.1` a part of the `2` above it, where a list leaves out the indent, as Kiro does.
pub fn nest_by_number(items: &mut [WorkItem]) {
    for at in 1..items.len() {
        let item = &items[at];
        let number = item.id.rsplit_once('.').map(|(whole, _)| whole);
        let is_whole =
            |other: &usize| Some(&*items[*other].id) == number && items[*other].phase == item.phase;
        let mut above = std::iter::successors(Some(at - 1), |other| items[*other].parent);
        if let Some(whole) = item.parent.or_else(|| above.find(is_whole)) {
            (items[at].parent, items[at].depth) = (Some(whole), items[whole].depth + 1);
        }
    }
    settle_parts(items);
    drop_waits_for_wholes(items);
}

/// Skips the parts of a skipped item, and opens a ticked item that has parts left.
pub fn settle_parts(items: &mut [WorkItem]) {
    for at in 0..items.len() {
        let whole = items[at].parent.map(|whole| items[whole].state);
        if whole == Some(ItemState::Skipped) && !items[at].is_closed() {
            items[at].set_state(ItemState::Skipped);
        }
    }
    let parts_left = has_parts_left(items);
    for (item, parts_left) in items.iter_mut().zip(parts_left) {
        if parts_left && item.state == ItemState::Done {
            item.set_state(ItemState::Open);
        }
    }
}

/// A part that depends on its whole only says where it belongs, since the whole ends after it.
pub fn drop_waits_for_wholes(items: &mut [WorkItem]) {
    for at in 0..items.len() {
        let mut after = std::mem::take(&mut items[at].after);
        after.retain(|id| wholes(items, &items[at]).all(|whole| whole.id != *id));
        items[at].after = after;
    }
}

/// Whether no item was closed, begun or blocked.
pub fn is_untouched(items: &[WorkItem]) -> bool {
    items.iter().all(|item| item.state == ItemState::Open)
}

/// For each item, whether one of its parts is not closed.
pub fn has_parts_left(items: &[WorkItem]) -> Vec<bool> {
    let mut left = vec![false; items.len()];
    for (index, item) in items.iter().enumerate().rev() {
        if let Some(parent) = item.parent {
            left[parent] |= left[index] || !item.is_closed();
        }
    }
    left
}

/// For each item, whether it has parts and all of them are closed.
pub fn is_closed_in_parts(items: &[WorkItem]) -> Vec<bool> {
    let (left, mut closed) = (has_parts_left(items), vec![false; items.len()]);
    for whole in items.iter().filter_map(|item| item.parent) {
        closed[whole] = !left[whole];
    }
    closed
}

fn places(items: &[WorkItem]) -> HashMap<&str, usize> {
    items.iter().map(|item| &*item.id).zip(0..).collect()
}

/// What to work on. An item is ready when it is open, its parts are closed, and so is all that it
/// or its whole comes after. One under way comes first, the last that a tracker saw change before
/// others. Then the priority decides, and then the list's order.
pub fn next_ready(items: &[WorkItem]) -> Option<&WorkItem> {
    let (places, parts_left) = (places(items), has_parts_left(items));
    let is_over = |id: &String| {
        places.get(&**id).is_some_and(|at| items[*at].is_closed() && !parts_left[*at])
    };
    let is_held: Vec<_> = items
        .iter()
        .map(|item| item.state == ItemState::Blocked || !item.after.iter().all(is_over))
        .collect();
    let mut best = None;
    for (index, item) in items.iter().enumerate() {
        let line = || std::iter::successors(Some(index), |at| items[*at].parent);
        if item.is_closed() || parts_left[index] || line().any(|at| is_held[at]) {
            continue;
        }
        // Kiro leaves a whole under way for good when one of its parts is left out.
        let is_left_out = item.parent.is_some() && item.priority == Some(PASSED_BY);
        let rank = (
            item.state != ItemState::Doing,
            Reverse(item.changed_at.as_deref().filter(|_| item.state == ItemState::Doing)),
            is_left_out || !line().any(|at| items[at].state == ItemState::Doing),
            priority_of(items, item).unwrap_or(i64::MAX),
            index,
        );
        best = Some(best.map_or(rank, |best| rank.min(best)));
    }
    best.map(|(.., index)| &items[index])
}

/// Names the unknown ids and the cycles that keep open items from ever being ready.
pub fn order_warnings(items: &[WorkItem]) -> Vec<String> {
    let places = places(items);
    let mut warnings = Vec::new();
    // An item has a start and an end. A whole starts before its parts, and ends after them.
    let (start, end) = (|index: usize| 2 * index, |index: usize| 2 * index + 1);
    let mut waits = Vec::new();
    for (index, item) in items.iter().enumerate().filter(|(_, item)| !item.is_closed()) {
        waits.push((end(index), start(index)));
        if let Some(whole) = item.parent {
            waits.extend([(start(index), start(whole)), (end(whole), end(index))]);
        }
        for id in &item.after {
            match places.get(&**id) {
                Some(other) => waits.push((start(index), end(*other))),
                None => warnings.push(format!(
                    "{0} {1} comes after {id}, but there is no {0} {id}, so it is never ready",
                    item.kind, item.id
                )),
            }
        }
    }
    let mut cycle: Vec<_> = in_cycles(2 * items.len(), waits).iter().map(|at| at / 2).collect();
    cycle.dedup();
    if let Some(first) = cycle.first() {
        let ids: Vec<_> = cycle.iter().take(NAMED_IN_A_CYCLE).map(|at| &*items[*at].id).collect();
        warnings.push(format!(
            "`after` runs in a cycle, so these {}s are never ready: {}",
            items[*first].kind,
            ids.join(", ")
        ));
    }
    warnings
}

/// The nodes that are left when those that lead nowhere, or that nothing leads to, are peeled off.
fn in_cycles(nodes: usize, mut edges: Vec<(usize, usize)>) -> Vec<usize> {
    for _direction in 0..2 {
        let (mut outgoing, mut sources) = (vec![0_usize; nodes], vec![Vec::new(); nodes]);
        for (from, to) in &edges {
            outgoing[*from] += 1;
            sources[*to].push(*from);
        }
        let mut ends: Vec<_> = (0..nodes).filter(|node| outgoing[*node] == 0).collect();
        while let Some(node) = ends.pop() {
            for source in &sources[node] {
                outgoing[*source] -= 1;
                ends.extend((outgoing[*source] == 0).then_some(*source));
            }
        }
        let left = edges.into_iter().filter(|(_, to)| outgoing[*to] > 0);
        edges = left.map(|(from, to)| (to, from)).collect();
    }
    let mut left: Vec<_> = edges.into_iter().map(|(from, _)| from).collect();
    left.sort_unstable();
    left
}

/// The priority of `item`, or else that of the nearest item of which it is a part.
pub fn priority_of(items: &[WorkItem], item: &WorkItem) -> Option<i64> {
    item.priority.or_else(|| wholes(items, item).find_map(|whole| whole.priority))
}
