//! The one thing to do, among the lines that stand under "Next".

use std::str::Lines;

use bstr::ByteSlice;

use super::TITLE_BYTES;
use super::spent::asks_for_a_commit;
use crate::guard::secrets::clip_masked;
use crate::memory::date::starts_with_stamp;
use crate::memory::label::{ItemState, Names, plain};
use crate::memory::markdown::{Item, indent_of};

/// Words under "Next" which say that nothing is.
const NOTHING: Names = Names("none|nothing|n a|no|all|optional|project complete|なし|无|暂无");
/// The same, after a word such as "Project".
const FINISHED: Names = Names("is complete|is now complete|is feature complete");
/// Work on the notes themselves, which the commit that has them has done.
const UPKEEP: Names = Names("memory bank*");
/// So many lines below a point may belong to its title.
const WRAPPED_LINES: usize = 4;
const DONE: Names = Names("done|completed|已完成");
const DATED: Names = Names("last updated|updated|date");
/// Headings under "Next" that only sort its points.
const GROUPS: Names = Names(
    "immediate|immediate tasks|immediate actions|immediate priorities|short term|high priority|priority|\
     ready to start|短期|中期",
);

/// The first point of `text` that is not done and does not just lead to a list, unless it says that
/// nothing is left.
pub(super) fn first_point(text: &str, is_committed: bool) -> Option<String> {
    // What is indented below a point that is done is done with it.
    let mut done_at = usize::MAX;
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        let indent = line.len() - line.trim_start().len();
        let item = Item::parse(line.as_bytes());
        let is_open_box = item.is_some_and(|item| item.checkbox.is_some() && !item.is_ticked());
        let is_remark = line.starts_with('>') || DATED.value_in(line.as_bytes()).is_some();
        if line.is_empty() || is_remark || (indent > done_at && !is_open_box) {
            continue;
        }
        let point = plain(item.map_or(line.as_bytes(), |item| item.text));
        let is_done = item.is_some_and(is_ticked_off)
            || (!is_open_box && is_report(&point))
            || (is_committed && (asks_for_a_commit(&point) || UPKEEP.occur_in(point.as_bytes())));
        done_at = if is_done { indent } else { usize::MAX };
        if !is_done && (item.is_some() || !leads_on(&point)) {
            let whole = with_its_rest(line, &point, lines);
            return (!says_nothing_is_left(&point)).then(|| clip_masked(&whole, TITLE_BYTES));
        }
    }
    None
}

/// The `point` on `line` with the lines `below` that wrap it or, if it only heads a list, with the first open
/// item of that.
fn with_its_rest(line: &str, point: &str, below: Lines<'_>) -> String {
    let mut below = below.take(WRAPPED_LINES).peekable();
    let is_heading = line.starts_with("**") && line.ends_with("**");
    if is_heading || point.ends_with([':', '：']) {
        let is_part = |part: &Item<'_>| is_heading || part.indent > indent_of(line.as_bytes());
        let parts = below.map_while(|line| Item::parse(line.as_bytes())).take_while(is_part);
        let first = parts.into_iter().find(|part| !is_ticked_off(*part));
        let lead = point.trim_end_matches([':', '：']);
        return first.map_or(point.to_owned(), |part| format!("{lead}: {}", plain(part.text)));
    }
    let mut whole = point.to_owned();
    while let Some(rest) = below.next_if(|rest| rest.trim_start().starts_with(char::is_lowercase)) {
        whole = format!("{whole} {}", plain(rest.as_bytes()));
    }
    whole
}

fn is_ticked_off(item: Item<'_>) -> bool {
    item.is_ticked()
        || ItemState::set_aside(item.text) == Some(ItemState::Skipped)
        || ItemState::shown_in(item.text) == Some(ItemState::Done)
}

/// Whether `point` starts with a time or with `Done:`, or ends in a remark such as `(done)`.
fn is_report(point: &str) -> bool {
    starts_with_stamp(point.as_bytes())
        || DONE.value_in(point.as_bytes()).is_some_and(|what| !what.is_empty())
        || ItemState::of_title(point.trim_end_matches('!').as_bytes()) == Some(ItemState::Done)
}

fn says_nothing_is_left(point: &str) -> bool {
    let point = GROUPS.value_in(point.as_bytes()).unwrap_or(point.as_bytes());
    let after_subject = point.split_once_str(" ").map(|(_, rest)| rest);
    NOTHING.start(point) || after_subject.is_some_and(|rest| FINISHED.start(rest))
}

fn leads_on(line: &str) -> bool {
    let name = line.split(['(', '（']).next().unwrap_or_default();
    line.is_empty()
        || line.ends_with([':', '：'])
        || line.starts_with("```")
        || GROUPS.name(name.as_bytes())
}
