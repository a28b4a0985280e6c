//! The scratchpad: lessons, open risks, and the session entries that hand work over.

mod claim;
mod closed;
mod combine;
mod consolidate;
mod handoff;
mod part;
mod read;
mod sections;
mod shapes;
mod walk;
mod wording;
mod write;

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::log::Order;
use super::outline::has_text;
use super::text::lines;
use crate::error::fail;

pub use combine::{carry, merge};
pub use handoff::Handoff;
pub use part::HandoffPart;
pub use sections::Purpose;
pub use wording::hint;
pub use write::{NewLesson, skeleton};

const SESSIONS_BEFORE_CONSOLIDATING: usize = 10;

/// Who taught a lesson.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The agent noticed it
    #[serde(rename = "self")]
    #[value(name = "self")]
    Own,
    /// The user said so
    User,
    /// A tool showed it
    Tool,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A lesson or a risk.
#[derive(Clone, Debug, Serialize)]
pub struct Lesson {
    /// Made from its words, so it is the same wherever the lesson moves.
    pub id: String,
    pub source: Option<Source>,
    pub text: String,
    /// Whether it is closed: superseded or retired.
    pub superseded: bool,
    /// The remark that closed it, such as `retired 2026-05-15: the job is on again`.
    pub ending: Option<String>,
    #[serde(skip)]
    pub is_risk: bool,
    /// How often it was written down.
    pub times: usize,
    pub line: usize,
    #[serde(skip)]
    copies: Vec<Mention>,
}

/// One place where a lesson is written.
#[derive(Clone, Debug)]
struct Mention {
    range: Range<usize>,
    /// The words to strike through.
    head: Range<usize>,
    /// Where a remark goes: after the head, or in a row's last cell.
    remark_at: usize,
    form: LessonForm,
    is_struck: bool,
    part: Option<HandoffPart>,
    in_session: bool,
    /// A heading above it such as "Patterns that don't work", without which it may read as advice.
    warning: Option<String>,
    /// It stands among links and paths.
    is_reference: bool,
}

/// How a lesson is written.
#[derive(Clone, Debug, PartialEq, Eq)]
enum LessonForm {
    /// At the left margin.
    Item,
    Heading(usize),
    /// With what each column holds.
    Row(Vec<Option<wording::LessonField>>),
    Other,
}

impl Lesson {
    /// Whether it stays in sight until somebody closes it, as the user's lessons and all risks do.
    pub fn is_lasting(&self) -> bool {
        self.is_risk || self.source == Some(Source::User)
    }

    /// Whether it has been closed, even if it was added again since.
    pub fn was_closed(&self) -> bool {
        self.copies.iter().any(|copy| copy.is_struck)
    }

    /// Whether it stands outside the sessions.
    pub fn is_retained(&self) -> bool {
        self.copies.iter().any(|copy| !copy.in_session)
    }

    /// The bytes of each place where it is written.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.copies.iter().map(|copy| copy.range.clone())
    }

    /// `[user] text`, on one line.
    pub fn brief(&self) -> String {
        let tag = self.source.map(|source| format!("[{source}] ")).unwrap_or_default();
        let warning = self.copies.first().and_then(|copy| copy.warning.as_ref());
        let warning = warning.map(|heading| format!("(under \"{heading}\") ")).unwrap_or_default();
        tag + &warning + &wording::on_one_line(&self.text)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Session {
    pub heading: String,
    pub guardrails: Vec<String>,
    pub risks: Vec<String>,
    #[serde(skip)]
    level: usize,
    #[serde(skip)]
    pub range: Range<usize>,
    /// Its heading, and the lines that give its guardrails and risks.
    #[serde(skip)]
    handed_over: Vec<Range<usize>>,
}

/// A section that commands add to.
#[derive(Clone, Debug)]
struct LessonSection {
    level: usize,
    range: Range<usize>,
    /// Where its own text ends, ahead of any subsection.
    own_end: usize,
}

pub struct Scratchpad<'a> {
    pub bytes: &'a [u8],
    /// Oldest first. A lesson that is written twice is here once.
    pub lessons: Vec<Lesson>,
    /// Oldest first, whichever way the file runs.
    pub sessions: Vec<Session>,
    pub purpose: Purpose,
    /// Oldest first, from every session.
    risks: Vec<Lesson>,
    order: Order,
    retained: Option<LessonSection>,
    preferences: Option<LessonSection>,
    risk_list: Option<LessonSection>,
    entries: Option<LessonSection>,
}

impl<'a> Scratchpad<'a> {
    /// Of a file that shows itself to be a plan or a log, only the sections of lessons are read.
    pub fn parse(bytes: &'a [u8]) -> Self {
        read::read(bytes, read::Reach::ByPurpose)
    }

    /// Reads only the sections that are named for lessons or decisions.
    pub fn sections_of(bytes: &'a [u8]) -> Self {
        read::read(bytes, read::Reach::Sections)
    }

    /// Like [`Self::sections_of`], with the lessons that a log's entries list, as ralph's do.
    pub fn of_log(bytes: &'a [u8]) -> Self {
        read::read(bytes, read::Reach::SectionsAndEntries)
    }

    /// Whether the file holds text, but in no shape that is known here.
    pub fn is_prose(&self) -> bool {
        self.purpose != Purpose::Mixed
            && self.all().next().is_none()
            && self.sessions.is_empty()
            && self.entries.is_none()
            && has_text(self.bytes)
    }

    /// The lessons and then the risks, closed or not.
    pub fn all(&self) -> impl Iterator<Item = &Lesson> {
        self.lessons.iter().chain(&self.risks)
    }

    fn open(&self) -> impl Iterator<Item = &Lesson> {
        self.all().filter(|lesson| !lesson.superseded)
    }

    /// The lesson or the risk with this id.
    pub fn find(&self, id: &str) -> Result<&Lesson> {
        match self.open().chain(self.all()).find(|l| l.id.eq_ignore_ascii_case(id.trim())) {
            Some(lesson) => Ok(lesson),
            None => fail!("there is no lesson {id:?}"; "`git scratch lesson list` shows the ids"),
        }
    }

    /// The risks of all sessions that nobody has retired, the newest first.
    pub fn open_risks(&self) -> Vec<&Lesson> {
        self.risks.iter().rev().filter(|risk| !risk.superseded).collect()
    }

    /// The ids of all that is superseded or retired, also if it has left for the archive.
    pub fn closed_ids(&self) -> BTreeSet<String> {
        let mut ids = closed::read(self.bytes);
        ids.extend(self.all().filter(|lesson| lesson.superseded).map(|lesson| lesson.id.clone()));
        for lesson in self.open() {
            ids.remove(&lesson.id);
        }
        ids
    }

    /// Whether it has a section for handoffs.
    pub fn takes_sessions(&self) -> bool {
        self.entries.is_some()
    }

    /// The user's first, then the retained ones, and within each the newest first. Links come last.
    pub fn in_force(&self) -> Vec<&Lesson> {
        let mut lessons: Vec<_> =
            self.lessons.iter().rev().filter(|lesson| !lesson.superseded).collect();
        lessons.sort_by_key(|lesson| {
            let is_reference = lesson.copies.iter().all(|copy| copy.is_reference);
            (lesson.source != Some(Source::User), is_reference, !lesson.is_retained())
        });
        lessons
    }

    /// Whether the file nears `max_lines` or holds many sessions.
    pub fn is_crowded(&self, max_lines: usize) -> bool {
        self.sessions.len() >= SESSIONS_BEFORE_CONSOLIDATING
            || lines(self.bytes).count() >= max_lines - max_lines / 4
    }
}

#[cfg(test)]
mod tests;
