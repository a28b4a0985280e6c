//! Which sections of a task file come first.

use bstr::ByteSlice;

use crate::memory::label::{LAST, Names, priority_named};
use crate::memory::outline::{Node, Outline};

const PRIORITY: Names =
    Names("priority|prio|p0|p1|p2|p3|p4|critical|urgent|prioridad*|优先级|優先度");
/// Work that is put off.
const LATER: Names = Names(
    "future|later|someday|icebox|nice to have|optional|deferred|postponed|stretch|ideas|parking lot|out of scope|\
     possible improvements|possible enhancements|potential improvements|potential enhancements|\
     opcional|optionnel|опционально|可选|任意",
);
/// How a remark starts that puts its task off.
const PUT_OFF: Names = Names(
    "deferred to|deferred until|deferred for|postponed to|postponed until|skipped for now|skip for now|moved to phase",
);
/// Boxes that say when the work is good, and are ticked after it.
const CRITERIA: Names = Names(
    "acceptance criteria|success criteria|success criteria validation|definition of done|review checklist|verification checklist|quality gates|\
     security review|security checklist",
);

/// Kiro writes an optional task as `- [ ]* Title`, and a formatter escapes the star.
pub fn after_optional_mark(text: &[u8]) -> Option<&[u8]> {
    text.strip_prefix(b"* ").or_else(|| text.strip_prefix(b"\\* "))
}

/// Whether a task has that mark, or starts or ends with a remark such as `(stretch goal)`.
fn is_optional(text: &[u8]) -> bool {
    let text = text.trim_with(|c| c.is_whitespace() || c == '_' || c == '.');
    let first = text.strip_prefix(b"(").and_then(|rest| rest.split_once_str(")"));
    let last = text.strip_suffix(b")").and_then(|rest| rest.rsplit_once_str("("));
    let remark = first.map(|(remark, _)| remark).or(last.map(|(_, remark)| remark));
    let puts_off = |words: &[u8]| LATER.name(words) || Names("stretch goal|n a").name(words);
    let after_dash = text.rsplit_once_str("— ").or_else(|| text.rsplit_once_str(" - "));
    after_optional_mark(text).is_some()
        || remark.is_some_and(|remark| remark.split_str(",").all(puts_off))
        || remark.into_iter().chain(after_dash.map(|(_, end)| end)).any(|end| PUT_OFF.start(end))
}

/// Whether a heading says how soon the work under it is due.
pub fn ranks_work(title: &[u8]) -> bool {
    PRIORITY.start(title)
        || [Names("priority|priorities"), LATER, CRITERIA].iter().any(|names| names.occur_in(title))
}

/// The priority that the nearest heading gives to the task at `node`.
pub fn priority(outline: &Outline<'_>, node: &Node<'_>) -> Option<i64> {
    if node.checkbox().is_some() && is_optional(node.text) {
        return Some(LAST);
    }
    let mut headings = outline.headings_above(node).filter(|heading| !outline.is_title(heading));
    headings.find_map(|heading| {
        let title = &heading.text[..heading.text.len().min(80)];
        if LATER.start(title) || CRITERIA.name(title) {
            Some(LAST)
        } else {
            priority_named(title).filter(|_| {
                PRIORITY.start(title) || title.len() < 32 && Names("priority").occur_in(title)
            })
        }
    })
}
