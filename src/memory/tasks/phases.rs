//! The phases of a task file, and their exit conditions.

use std::collections::BTreeSet;
use std::ops::Range;

use bstr::ByteSlice;

use super::Phase;
use super::find::{Found, TASK_COLUMN};
use crate::memory::cut::touches;
use crate::memory::label::{Label, Names, plain};
use crate::memory::outline::{BOLD_LEVEL, Node, Outline};
use crate::memory::text::{clip, one_line};

const EXIT: Names = Names(
    "exit|exit criteria|exit criterion|exit condition*|done when|definition of done|checkpoint|gate|\
     criterio de salida|退出条件|完了条件",
);
/// Such a heading stands under each task, whose own says more.
const PARTS: Names = Names("substeps|sub steps|subtasks|sub tasks");
/// Each task repeats its phase's title, so a title without end would multiply.
const PHASE_TITLE_BYTES: usize = 200;

/// The phases among the `live` lines, and for each task the place of its own.
pub fn read<'a>(
    outline: &Outline<'a>,
    live: &[&Node<'a>],
    found: &[Found<'_, 'a>],
    canon: &[Range<usize>],
) -> (Vec<Phase>, Vec<Option<usize>>) {
    let is_task = |node: &Node<'_>| found.binary_search_by_key(&node.index, |f| f.node.index);
    let mut named: Vec<_> = live
        .iter()
        .copied()
        .filter(|node| node.level().is_some() && is_task(node).is_err())
        .collect();
    named
        .retain(|heading| phase_number(heading.text).is_some() || exit(outline, heading).is_some());
    let is_named = |node: &&Node<'_>| named.binary_search_by_key(&node.index, |n| n.index).is_ok();
    let homes: Vec<_> = found
        .iter()
        .map(|found| {
            let above =
                || outline.headings_above(found.node).filter(|h| !touches(&h.line.range(), canon));
            let is_telling = |h: &&Node<'_>| h.level() < Some(BOLD_LEVEL) && !PARTS.name(h.text);
            let home = above().find(is_named).or_else(|| above().find(is_telling));
            home.or_else(|| above().next()).map(|heading| heading.index)
        })
        .collect();
    let headings: BTreeSet<_> =
        named.iter().map(|heading| heading.index).chain(homes.iter().flatten().copied()).collect();
    let headings = Vec::from_iter(headings);
    let phases: Vec<_> =
        headings.iter().map(|index| phase(outline, &outline.nodes[*index])).collect();
    (phases, homes.into_iter().map(|home| headings.binary_search(&home?).ok()).collect())
}

pub fn phase_number(title: &[u8]) -> Option<String> {
    let label = Label::with_unit(title)?;
    (!TASK_COLUMN.name(label.unit.as_bytes())).then_some(label.id)
}

fn exit(outline: &Outline<'_>, heading: &Node<'_>) -> Option<String> {
    let text = outline.children(heading).find_map(|node| match EXIT.value_in(node.text) {
        Some(value) if !value.is_empty() => {
            let end =
                if node.level().is_some() { node.line.end } else { outline.paragraph_end(node) };
            Some(&outline.bytes[node.place_of(value).start..end])
        }
        _ if node.says_something() && !node.text.trim_end_with(|c| c == '*').ends_with(b":") => {
            None
        }
        _ if !EXIT.name(node.text) => None,
        _ if node.is_text() => {
            let list =
                outline.nodes[node.index + 1..].iter().take_while(|next| next.item().is_some());
            Some(&outline.bytes[node.line.end..list.last()?.line.end])
        }
        _ => Some(outline.body(node)),
    })?;
    Some(one_line(text).trim_end_matches(" ---").trim_end_matches(['*', '_']).trim_end().to_owned())
        .filter(|exit| !exit.is_empty())
}

fn phase(outline: &Outline<'_>, heading: &Node<'_>) -> Phase {
    let number = phase_number(heading.text);
    Phase {
        title: clip(&plain(heading.text), PHASE_TITLE_BYTES),
        exit: exit(outline, heading),
        level: heading.level().unwrap_or(BOLD_LEVEL),
        range: heading.range.clone(),
        own_end: outline.own_end(heading),
        is_frame: number.is_none()
            && (outline.is_title(heading)
                || heading.text.contains_str("§B")
                || Names("queue").occur_in(heading.text)),
        number,
    }
}
