//! Open items that the work has left behind. Other conventions seldom go back to close them.

use std::collections::HashMap;

use super::priority::ranks_work;
use crate::memory::date::WrittenDate;
use crate::memory::items::{WorkItem, is_closed_in_parts};
use crate::memory::label::{ItemState, LAST, Label, MEDIUM, Names, numbers_in};
use crate::memory::outline::{Node, Outline};

const IN_HAND: i64 = 0;
/// The priority of an item that later work has passed by.
pub const PASSED_BY: i64 = LAST - 1;
/// The priority of an item of an earlier piece of work.
pub const LEFTOVER: i64 = LAST + 1;

/// So many ticks further down a numbered list pass an open item by.
const LATER_TICKS: usize = 3;
/// Deeper numbers than these do not order a list.
const NUMBERS: usize = 8;

/// Ends a piece of work in a `todo.md`.
const REVIEW: Names = Names("review");
/// Kiro and Conductor end each phase with such a box, which waits for a person and is seldom ticked.
const PHASE_CHECK: Names = Names("checkpoint|检查点|task conductor");
const BOARD: Names = Names("project status board|status board");
const NOW: Names = Names(
    "immediate*|now|in progress|active|current task*|current sprint|current focus|current work|currently working|doing|\
     wip|en curso|en cours|en progreso|в работе|进行中|進行中",
);

/// Puts the items of `bytes` that are in hand first, and those that were left behind last.
pub fn put_leftovers_last(bytes: &[u8], items: &mut [WorkItem]) {
    if items.iter().all(WorkItem::is_closed) {
        return;
    }
    let outline = Outline::parse(bytes);
    let start = start_of_last_piece(&outline, items);
    let ticks = ticks_ahead(&outline, items);
    let closed_in_parts = is_closed_in_parts(items);
    let section_ranks = section_ranks(&outline);
    let is_begun = |item: &WorkItem| matches!(item.state, ItemState::Done | ItemState::Doing);
    let last_begun = items.iter().rfind(|item| is_begun(item)).map_or(0, |item| item.line);
    let ranks = items.iter().enumerate().map(|(at, item)| {
        let node = outline.nodes.partition_point(|node| node.line.number < item.line);
        let last_line = item.line + item.text.lines().count().saturating_sub(1);
        let is_passed_by = ticks.get(&item.line).is_some_and(|from| *from > last_line)
            || closed_in_parts[at]
            || last_begun > last_line && is_phase_check(item);
        if item.line < start {
            Some(LEFTOVER)
        } else if item.state != ItemState::Open || item.priority.is_some_and(|own| own != MEDIUM) {
            None
        } else {
            let own_rank = match state_told(&item.title) {
                Some(ItemState::Doing) => Some(IN_HAND),
                Some(ItemState::Done) => Some(PASSED_BY),
                _ => section_ranks.get(node).copied().flatten(),
            };
            let rank = own_rank.or(is_passed_by.then_some(PASSED_BY));
            rank.filter(|rank| *rank == IN_HAND || !item.text.contains("reopened:"))
        }
    });
    let ranks: Vec<_> = ranks.collect();
    if ranks.iter().any(Option::is_some) {
        for (item, rank) in items.iter_mut().zip(ranks) {
            item.priority = rank.or(item.priority).or((item.depth == 0).then_some(MEDIUM));
        }
    }
}

/// The next piece of work is appended under a title of its own, or after the review of the last.
/// This is the line at which the last one starts.
fn start_of_last_piece(outline: &Outline<'_>, items: &[WorkItem]) -> usize {
    let last_tick = outline.nodes.iter().rfind(|node| is_ticked(node)).map(|node| node.line.number);
    let end = items.last().map(|item| item.line).max(last_tick).unwrap_or(0);
    let (mut start, mut review) = (0, None);
    for heading in outline.headings().take_while(|heading| heading.line.number < end) {
        let title = heading.text;
        let is_chapter = Label::parse(title).is_some()
            || ItemState::of_section(title).is_some()
            || ranks_work(title)
            || REVIEW.occur_in(title);
        let follows_review = review.take_if(|level| heading.level() <= Some(*level)).is_some();
        if BOARD.name(title) || (!is_chapter && (heading.level() == Some(1) || follows_review)) {
            start = heading.line.number;
        }
        review = heading.level().filter(|_| REVIEW.name(title)).or(review);
    }
    if last_tick.is_none() && counts_on_across(start, items) { 0 } else { start }
}

/// Whether the items next to `line` are such as "Task 3" and "Task 4".
fn counts_on_across(line: usize, items: &[WorkItem]) -> bool {
    let number = |item: &WorkItem| {
        let label = Label::parse(item.first_line().as_bytes())?;
        label.id.parse::<u32>().ok().map(u64::from)
    };
    let (above, below) = items.split_at(items.partition_point(|item| item.line < line));
    let numbers = above.last().and_then(number).zip(below.first().and_then(number));
    numbers.is_some_and(|(above, below)| above + 1 == below)
}

fn is_phase_check(item: &WorkItem) -> bool {
    item.title.split(['-', '—', '–']).next().is_some_and(|name| PHASE_CHECK.name(name.as_bytes()))
}

fn is_ticked(node: &Node<'_>) -> bool {
    node.checkbox().map(ItemState::of_box) == Some(ItemState::Done)
}

/// The state that the title of an open box gives all the same, with a first sign or a last remark.
fn state_told(title: &str) -> Option<ItemState> {
    let is_ticked = title.trim_end_matches('\u{fe0f}').ends_with('✅');
    let remark = || Some(ItemState::closing_remark(title.as_bytes())?.0);
    let sign = title.chars().next().filter(|sign| "🚧🔄✅".contains(*sign));
    sign.and_then(ItemState::of_sign).or_else(remark).or(is_ticked.then_some(ItemState::Done))
}

/// For each node, the priority that a heading such as "In progress" or "On hold" gives to the open items under it.
fn section_ranks(outline: &Outline<'_>) -> Vec<Option<i64>> {
    let mut all: Vec<Option<i64>> = Vec::with_capacity(outline.nodes.len());
    for node in &outline.nodes {
        let title = node.level().filter(|_| !outline.is_title(node)).map(|_| node.text);
        let inherited = outline.above(node).next().and_then(|above| all[above.index]);
        all.push(
            title
                .and_then(rank_of_section)
                .or(inherited.filter(|_| !title.is_some_and(ranks_work))),
        );
    }
    all
}

fn rank_of_section(title: &[u8]) -> Option<i64> {
    let remark = || Some(ItemState::closing_remark(title)?.0);
    // "Partials" and "Started" may be the names of parts of the product.
    let named = ItemState::of_section(title).filter(|state| *state != ItemState::Doing);
    match named.or_else(remark) {
        _ if NOW.start(title) => Some(IN_HAND),
        Some(ItemState::Doing) => Some(IN_HAND),
        Some(ItemState::Done) => Some(PASSED_BY),
        Some(ItemState::Blocked | ItemState::Skipped) => Some(LAST),
        Some(ItemState::Open) | None => None,
    }
}

/// For the line of each item in a run whose numbers rise, the line from which on that run still has
/// [`LATER_TICKS`]. A list with the newest work on top has no such run.
fn ticks_ahead(outline: &Outline<'_>, items: &[WorkItem]) -> HashMap<usize, usize> {
    let states: HashMap<_, _> = items.iter().map(|item| (item.line, item.state)).collect();
    let mut numbers: Vec<Vec<u64>> = Vec::with_capacity(outline.nodes.len());
    let (mut runs, mut previous) = (Vec::<Vec<_>>::new(), Vec::new());
    for node in &outline.nodes {
        let state =
            states.get(&node.line.number).copied().or(node.checkbox().map(ItemState::of_box));
        let above = outline.above(node).next();
        let mut own = above.map(|above| numbers[above.index].clone()).unwrap_or_default();
        if state.is_some() || node.level().is_some() && !outline.is_title(node) {
            own.extend(rank_of(node));
            own.truncate(NUMBERS);
        }
        if let Some(state) = state {
            let shared = own.len().min(previous.len());
            if shared == 0 || own[..shared] < previous[..shared] {
                runs.push(Vec::new());
            }
            runs.last_mut().into_iter().for_each(|run| run.push((node.line.number, state)));
            previous.clone_from(&own);
        }
        numbers.push(own);
    }
    let mut ahead = HashMap::new();
    for run in runs {
        let mut ticks = run.iter().rev().filter(|(_, state)| *state == ItemState::Done);
        if let Some((from, _)) = ticks.nth(LATER_TICKS - 1) {
            ahead.extend(run.iter().map(|(line, _)| (*line, *from)));
        }
    }
    ahead
}

/// The numbers of a line's label, or of a heading's date if that starts with its year.
fn rank_of(node: &Node<'_>) -> Vec<u64> {
    if let Some(label) = Label::parse(node.text) {
        return numbers_in(label.id.as_bytes());
    }
    let date = node.level().and_then(|_| WrittenDate::find(node.text));
    let mut date = date.map(|date| numbers_in(&node.text[date.start..])).unwrap_or_default();
    date.truncate(if date.first().is_some_and(|year| *year > 1000) { 3 } else { 0 });
    date
}
