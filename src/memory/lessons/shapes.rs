//! Telling which headings and lines make up one lesson.

use super::wording::{LessonField, split_label, take_tag};
use crate::memory::label::{Label, Names, STATUS};
use crate::memory::log::session_number;
use crate::memory::outline::{BOLD_LEVEL, Node, Outline};
use crate::memory::passage::is_date_stamp;
use crate::memory::text::decode;

const ONE_LESSON: Names = Names("lesson|learning|decision|adr|决策|決策|決定");
const DECISIONS: Names = Names("decisions|key decisions|design decisions|technical decisions");
/// The headings under a decision that say why it was taken, and its other parts.
const REASONS: Names =
    Names("rationale|reasoning|reasons|reason|why|consequences|trade offs|tradeoffs");
const DECISION_PARTS: Names = Names(
    "status|date|context|problem|decision|options|options considered|alternatives|alternatives considered|impact|implications|implementation|references",
);
/// The last lines of the template of planning-with-files.
const FOOTER: Names = Names("update this file after every|this prevents visual information");

/// A heading's title, or the label that starts a line.
pub fn label_of<'a>(node: &Node<'a>) -> Option<&'a [u8]> {
    if node.level().is_some() {
        Some(node.text)
    } else {
        split_label(node.text).map(|(name, _)| name)
    }
}

/// Whether a heading such as `Lesson 2: Dates` or `Decision: Use UTC` has one lesson under it.
pub fn is_numbered_lesson(outline: &Outline<'_>, node: &Node<'_>) -> bool {
    let label = split_label(node.text).filter(|(_, title)| !title.is_empty());
    let above = outline.headings_above(node).next();
    let is_among_decisions = above.is_some_and(|above| DECISIONS.name(above.text));
    (label.is_some_and(|(name, _)| ONE_LESSON.start(name))
        || (is_among_decisions && Label::parse(node.text).is_some()))
        && outline.children(node).all(|child| child.level().is_none_or(|l| l == BOLD_LEVEL))
}

/// Whether the headings under `node` are the parts of one decision, such as "Context" and "Rationale".
pub fn is_decision_record(node: &Node<'_>, children: &[&Node<'_>]) -> bool {
    let parts: Vec<_> = children.iter().filter(|child| child.level().is_some()).collect();
    !DECISIONS.name(node.text)
        && session_number(node.text).is_none()
        && children.iter().all(|child| {
            child.item().is_none()
                || LessonField::of(child.text).is_some()
                || STATUS.value_in(child.text).is_some()
        })
        && parts.iter().any(|part| REASONS.name(part.text))
        && parts.iter().all(|part| REASONS.name(part.text) || DECISION_PARTS.name(part.text))
}

/// How many of `nodes` give the fields of one lesson. A field that comes again starts the next.
pub fn record_length(nodes: &[&Node<'_>]) -> usize {
    let mut seen = Vec::new();
    let goes_on =
        |node: &&&Node<'_>| match LessonField::of(node.text).filter(|_| node.level().is_none()) {
            Some(field) if !seen.contains(&field) => {
                seen.push(field);
                true
            }
            Some(_) => false,
            None => !seen.is_empty() && node.is_text() && take_tag(&decode(node.text)).is_none(),
        };
    nodes.iter().take_while(goes_on).count()
}

/// Whether a heading is a lesson's title and no category: it has fields under it, or only prose.
pub fn tells_one_lesson(children: &[&Node<'_>], may_be_prose: bool) -> bool {
    let fields: Vec<_> =
        children.iter().filter_map(|child| LessonField::named(label_of(child)?)).collect();
    let is_category = |child: &&Node<'_>| {
        child.level().is_some_and(|level| level < BOLD_LEVEL)
            && LessonField::named(child.text).is_none()
    };
    let comes_again = |field| fields.iter().filter(|other| **other == field).count() > 1;
    let is_aside =
        |text: &[u8]| text.starts_with(b"(") || FOOTER.start(text) || is_date_stamp(&decode(text));
    let is_prose = children.iter().any(|child| child.is_text() && !is_aside(child.text))
        && children
            .iter()
            .all(|child| child.item().is_none() && !child.is_row() && child.level().is_none());
    !children.iter().any(is_category)
        && if fields.is_empty() {
            may_be_prose && is_prose
        } else {
            fields.len() > 1
                && !comes_again(LessonField::Mistake)
                && !comes_again(LessonField::Source)
        }
}
