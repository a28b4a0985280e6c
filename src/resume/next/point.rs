//! The one thing to do, among the lines that stand under "Next".

use super::TITLE_BYTES;
use super::spent::asks_for_a_commit;
use crate::guard::secrets::clip_masked;
use crate::memory::date::starts_with_stamp;
use crate::memory::label::{ItemState, Names, plain};
use crate::memory::markdown::Item;

/// Words under "Next" which say that nothing is.
const NOTHING: Names = Names(
    "none|nothing|n a|no|all|optional|project is complete|project is feature complete|project complete|\
     なし|无|暂无",
);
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
    for line in text.lines() {
        let indent = line.len() - line.trim_start().len();
        let item = Item::parse(line.as_bytes());
        let is_open_box = item.is_some_and(|item| item.checkbox.is_some() && !item.is_ticked());
        let is_remark = line.starts_with('>') || DATED.value_in(line.as_bytes()).is_some();
        if line.is_empty() || is_remark || (indent > done_at && !is_open_box) {
            continue;
        }
        let point = plain(item.map_or(line.as_bytes(), |item| item.text));
        let is_done = item.is_some_and(is_ticked_off)
            || (!is_open_box && starts_with_stamp(point.as_bytes()))
            || (is_committed && asks_for_a_commit(&point));
        done_at = if is_done { indent } else { usize::MAX };
        if !is_done && (item.is_some() || !leads_on(&point)) {
            return (!NOTHING.start(point.as_bytes())).then(|| clip_masked(&point, TITLE_BYTES));
        }
    }
    None
}

fn is_ticked_off(item: Item<'_>) -> bool {
    item.is_ticked()
        || ItemState::set_aside(item.text) == Some(ItemState::Skipped)
        || ItemState::shown_in(item.text) == Some(ItemState::Done)
}

fn leads_on(line: &str) -> bool {
    let name = line.split(['(', '（']).next().unwrap_or_default();
    line.is_empty()
        || line.ends_with([':', '：'])
        || line.starts_with("```")
        || GROUPS.name(name.as_bytes())
}
