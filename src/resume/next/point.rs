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
const NOTHING: Names = Names(
    "none|nothing|n a|no|all|optional|project is complete|project is feature complete|project complete|\
     なし|无|暂无",
);
/// Work on the notes themselves, which the commit that has them has done.
const UPKEEP: Names = Names(
    "update the memory bank|update memory bank|creation of the memory bank|memory bank up to date",
);
/// So many lines below a point may belong to its title.
const LINES_BELOW: usize = 6;
const DATED: Names = Names("last updated|updated|date");
/// Headings under "Next" that only sort its points.
const GROUPS: Names = Names(
    "immediate|immediate tasks|immediate actions|immediate priorities|short term|high priority|priority|\
     immediate actions required|must do|ready to start|inmediato|短期|中期",
);

/// The first point of `text` that is not done and does not just lead to a list, unless it says that
/// nothing is left.
pub(super) fn first_point(text: &str, is_committed: bool) -> Option<String> {
    // What is indented below a point that is done is done with it.
    let mut done_at = usize::MAX;
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        let indent = indent_of(line.as_bytes());
        let item = Item::parse(line.as_bytes());
        let is_open_box = item.is_some_and(|item| item.checkbox.is_some() && !item.is_ticked());
        let is_remark = line.starts_with('>') || DATED.value_in(line.as_bytes()).is_some();
        if line.is_empty() || is_remark || (indent > done_at && !is_open_box) {
            continue;
        }
        let point = plain(item.map_or(line.as_bytes(), |item| item.text));
        let is_done = item.map_or(point.ends_with('✅') || is_struck(line), is_ticked_off)
            || (!is_open_box && starts_with_stamp(point.as_bytes()))
            || (is_committed && (asks_for_a_commit(&point) || UPKEEP.occur_in(point.as_bytes())));
        done_at = if is_done { indent } else { usize::MAX };
        if !is_done && (item.is_some() || !leads_on(&point)) {
            let title = clip_masked(&with_its_rest(line, &point, lines), TITLE_BYTES);
            return (!NOTHING.start(point.as_bytes())).then_some(title);
        }
    }
    None
}

/// The `point` on `line` with the lines `below` that wrap it or, if it only heads a list, with the first open
/// item of that.
fn with_its_rest(line: &str, point: &str, below: Lines<'_>) -> String {
    let is_heading = line.starts_with("**") && line.ends_with("**");
    let below = below.skip_while(|next| is_heading && next.is_empty()).take(LINES_BELOW);
    if !is_heading && !point.ends_with([':', '：']) {
        let wrapped = below.take_while(|rest| goes_on(rest.trim_start()));
        return wrapped.fold(point.to_owned(), |whole, rest| whole + " " + &plain(rest.as_bytes()));
    }
    let is_part =
        |part: &&str| is_heading || indent_of(part.as_bytes()) > indent_of(line.as_bytes());
    let parts: Vec<_> =
        below.take_while(is_part).map_while(|part| Item::parse(part.as_bytes())).collect();
    match parts.iter().find(|part| part.indent == parts[0].indent && !is_ticked_off(**part)) {
        Some(part) => format!("{}: {}", point.trim_end_matches([':', '：']), plain(part.text)),
        None => point.to_owned(),
    }
}

/// Whether `line` starts in the middle of a sentence, and not with a letter of a list such as `a.`.
fn goes_on(line: &str) -> bool {
    line.strip_prefix(|c: char| c.is_lowercase() || matches!(c, '"' | '“' | '('))
        .is_some_and(|rest| !rest.starts_with(['.', ')']))
}

fn is_ticked_off(item: Item<'_>) -> bool {
    item.is_ticked()
        || is_struck_past_its_line(item)
        || (item.checkbox.is_none()
            && plain(item.text).to_lowercase().trim_end_matches('.').ends_with(" (done)"))
        || ItemState::set_aside(item.text) == Some(ItemState::Skipped)
        || ItemState::shown_in(item.text) == Some(ItemState::Done)
}

fn is_struck(line: &str) -> bool {
    line.starts_with("~~") && ItemState::set_aside(line.as_bytes()) == Some(ItemState::Skipped)
}

fn is_struck_past_its_line(item: Item<'_>) -> bool {
    let rest = item.text.trim_start_with(|c| c == '*').strip_prefix(b"~~");
    rest.is_some_and(|rest| !rest.contains_str("~~"))
}

fn leads_on(line: &str) -> bool {
    let name = line.split(['(', '（']).next().unwrap_or_default();
    line.is_empty()
        || line.ends_with([':', '：'])
        || line.starts_with("```")
        || GROUPS.name(name.as_bytes())
}
