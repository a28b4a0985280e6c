//! Telling a file of lessons from one that only has a section for them.

use super::wording::split_label;
use crate::memory::date::WrittenDate;
use crate::memory::label::{Label, Names};
use crate::memory::outline::{Node, Outline};

/// The headings of a plan or a status board.
const OTHER_JOBS: Names = Names(
    "background and motivation|project status board|high level task breakdown|executor s feedback|progress|\
     purpose big picture|plan of work|current status|current phase|goal|goals|requirements|todo|todos|phases",
);
const PATTERNS: Names = Names("codebase patterns");
const LESSONS: Names = Names(
    "lesson*|learnings|gotchas|pitfalls|codebase patterns|discoveries|decision log|decisions|key findings|\
     errors encountered|user preferences|open risks|session entries",
);
pub(super) const RETAINED: Names =
    Names("retained lessons|retained|lessons|lessons learned|learnings|codebase patterns");
pub(super) const PREFERENCES: Names =
    Names("user preferences|user directives|user specified lessons");
pub(super) const RISK_LIST: Names = Names("open risks");
/// In a file with other jobs, these take new lessons if no section is named for them.
pub(super) const DISCOVERIES: Names = Names("surprises discoveries|surprises and discoveries");
pub(super) const ENTRIES: Names =
    Names("session entries|sessions|session log|session notes|session history|handoffs");
const PRODUCT: Names = Names("feature*|requirements|schema|data model|components|modules");
const PRINCIPLES: Names = Names("constitution|core principles");
/// A longer heading tells a story.
const NAME_WORDS: usize = 5;

/// What a file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Lessons,
    /// A plan or a log, in which only some sections hold lessons.
    Mixed,
    /// A constitution, which no lesson command edits.
    Principles,
}

impl Purpose {
    pub(super) fn of(outline: &Outline<'_>) -> Self {
        let top: Vec<_> = outline.headings().filter(|node| node.level() <= Some(2)).collect();
        let has = |names: Names| top.iter().any(|node| names.name(node.text));
        let jobs = top.iter().filter(|node| OTHER_JOBS.start(node.text)).count();
        if has(Names("retained lessons")) && has(Names("file policy|entry rules")) {
            Self::Lessons
        } else if jobs > 1
            || has(Names("project status board"))
            || (has(PATTERNS) && top.iter().any(|node| is_dated(node)))
        {
            Self::Mixed
        } else if has(PRINCIPLES) || top.first().is_some_and(|top| PRINCIPLES.occur_in(top.text)) {
            Self::Principles
        } else {
            Self::Lessons
        }
    }
}

fn is_dated(heading: &Node<'_>) -> bool {
    WrittenDate::find(heading.text).is_some()
}

/// Whether `heading` is outside every dated entry, whose sections belong to that entry.
pub(super) fn stands_apart(outline: &Outline<'_>, heading: &Node<'_>) -> bool {
    !outline.is_title(heading)
        && !outline.headings_above(heading).any(|above| is_dated(above) && !outline.is_title(above))
}

/// Whether `heading` opens a section of lessons or decisions in a file with other jobs.
pub(super) fn holds_lessons(outline: &Outline<'_>, heading: &Node<'_>) -> bool {
    heading.text.split(|byte| *byte == b' ').count() <= NAME_WORDS
        && heading.level() <= Some(3)
        && LESSONS.occur_in(heading.text)
        && Label::with_unit(heading.text).is_none()
        && !is_dated(heading)
        && stands_apart(outline, heading)
        && !is_a_feature(outline, heading)
}

/// Among features, "User preferences" are a part of the product.
fn is_a_feature(outline: &Outline<'_>, heading: &Node<'_>) -> bool {
    Names("user preferences").occur_in(heading.text)
        && outline
            .headings_above(heading)
            .any(|above| PRODUCT.occur_in(above.text) || Label::with_unit(above.text).is_some())
}

/// The list below `label`, if that is one such as "Learnings for future iterations:" in no section of lessons.
pub(super) fn lessons_of_entry<'o, 'a>(
    outline: &'o Outline<'a>,
    label: &Node<'a>,
) -> Option<Vec<&'o Node<'a>>> {
    let is_read_already = |own: &Node<'_>| own.level().is_some() && holds_lessons(outline, own);
    if !announces_lessons(label)
        || is_read_already(label)
        || outline.above(label).any(|above| is_read_already(above) || announces_lessons(above))
    {
        return None;
    }
    if !label.is_text() {
        return Some(outline.children(label).collect());
    }
    let after = |node: &Node<'a>| outline.nodes.get(node.index + 1 + outline.below(node).len());
    let following = std::iter::successors(after(label), |node| after(node));
    Some(
        following
            .take_while(|node| node.item().is_some() && node.indent() >= label.indent())
            .collect(),
    )
}

fn announces_lessons(node: &Node<'_>) -> bool {
    let name = match split_label(node.text) {
        Some((name, b"")) => name,
        None if node.level().is_some() => node.text,
        _ => return false,
    };
    node.level().is_none_or(|level| level > 2)
        && (Names("learnings|key learnings|lessons|lessons learned|gotchas").name(name)
            || Names("learnings for future").start(name))
}
