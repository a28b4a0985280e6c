//! Putting a scratchpad together from the places that tell its lessons.

use std::collections::HashMap;

use super::sections::{
    DISCOVERIES, ENTRIES, PREFERENCES, Purpose, RETAINED, RISK_LIST, holds_lessons,
    lessons_of_entry, stands_apart,
};
use super::walk::{HeadingContext, Reader, Sighting};
use super::{Lesson, LessonSection, Scratchpad, Source};
use crate::memory::entry::Entry;
use crate::memory::label::Names;
use crate::memory::log::{self, Order};
use crate::memory::outline::Outline;

/// Where in a file lessons are sought.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// As far as the file's [`Purpose`] allows.
    ByPurpose,
    Sections,
    /// Also the lists that single entries of a log have for them.
    SectionsAndEntries,
}

pub fn read(bytes: &[u8], reach: Reach) -> Scratchpad<'_> {
    let outline = Outline::parse(bytes);
    let purpose = if reach == Reach::ByPurpose { Purpose::of(&outline) } else { Purpose::Mixed };
    let (found, risks, sessions) = Default::default();
    let mut reader = Reader { outline: &outline, found, risks, sessions };
    reader.read_under(outline.roots().collect(), HeadingContext::at_top(purpose));
    if reach == Reach::SectionsAndEntries {
        for list in outline.nodes.iter().filter_map(|node| lessons_of_entry(&outline, node)) {
            reader.read_under(list, HeadingContext::default());
        }
    }
    let Reader { mut found, mut risks, mut sessions, .. } = reader;
    let entries = sessions.iter().map(|session| Entry {
        heading: session.heading.as_bytes(),
        bytes: &bytes[session.range.clone()],
        start: session.range.start,
    });
    let order = log::order(bytes, &entries.collect::<Vec<_>>());
    if order == Order::NewestFirst {
        sessions.reverse();
        for list in [&mut found, &mut risks] {
            list.sort_by_key(|Sighting { mention, .. }| {
                mention.in_session.then_some(std::cmp::Reverse(mention.range.start))
            });
        }
    }
    let section = |names: Names| {
        let heading = outline.headings().find(|h| {
            names.name(h.text)
                && h.level() <= Some(3)
                && stands_apart(&outline, h)
                && (purpose != Purpose::Mixed || holds_lessons(&outline, h))
        })?;
        Some(LessonSection {
            level: heading.level()?,
            range: heading.range.clone(),
            own_end: outline.own_end(heading),
        })
    };
    Scratchpad {
        bytes,
        lessons: fold(found, false),
        risks: fold(risks, true),
        purpose,
        sessions,
        order,
        retained: section(RETAINED).or_else(|| section(DISCOVERIES)),
        preferences: section(PREFERENCES),
        risk_list: section(RISK_LIST),
        entries: section(ENTRIES),
    }
}

/// Makes one lesson of all that say the same.
fn fold(found: Vec<Sighting>, is_risk: bool) -> Vec<Lesson> {
    let mut lessons: Vec<Lesson> = Vec::new();
    let mut places = HashMap::new();
    for Sighting { wording, mention: copy, line } in found {
        let id = wording.id();
        let place = *places.entry(id.clone()).or_insert(lessons.len());
        if place == lessons.len() {
            let text = wording.text;
            lessons.push(Lesson {
                id,
                source: None,
                text,
                superseded: true,
                ending: None,
                is_risk,
                times: 0,
                line,
                copies: Vec::new(),
            });
        }
        let lesson = &mut lessons[place];
        if lesson.source.is_none() || wording.source == Some(Source::User) {
            lesson.source = wording.source;
        }
        lesson.superseded &= copy.is_struck;
        lesson.ending = wording.ending.or(lesson.ending.take()).filter(|_| lesson.superseded);
        lesson.times += wording.times;
        lesson.copies.push(copy);
    }
    lessons
}
