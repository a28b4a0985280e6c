//! Which statements would be missed, by what their file holds and what their sections are called.

use std::ops::Range;

use bstr::ByteSlice;

use super::names::{self, KeptSection};
use super::statements::{Statement, StatementForm, Statements};
use super::words::ByHash;
use crate::config::Holds;
use crate::memory::date::WrittenDate;
use crate::memory::label::{ItemState, Names};
use crate::memory::log::{Log, is_dated_or_numbered, session_number};
use crate::memory::outline::BOLD_LEVEL;

/// A file says how it is kept within this many statements.
const TOP: usize = 12;
/// A cross before these words forbids something, and marks no open work.
const PROHIBITION: Names = Names("do not|don t|dont|never|avoid");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Worth {
    Text,
    /// An item of work that is still to be done.
    Open,
    /// The present, which is rewritten by design.
    Present,
    /// Finished work, which may be pruned.
    Finished,
    /// Layout, a comment, or a placeholder.
    Filler,
}

/// Something of which not even one may be dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keepsake {
    Entry,
    Lesson,
    Decision,
}

pub struct Significance {
    /// One for each statement.
    pub worth: Vec<Worth>,
    /// Each with its statements. An entry may hold others.
    pub keepsakes: Vec<(Keepsake, Range<usize>)>,
    /// What the file holds where no heading says otherwise.
    pub holds: Option<Holds>,
    /// Whether it is a list of work, all of which is done.
    pub is_finished: bool,
}

/// What a statement passes on to those beneath it.
#[derive(Clone, Copy)]
struct PassedDown {
    worth: Worth,
    /// What each of them is, if it is a list of such.
    lists: Option<Keepsake>,
}

impl Significance {
    pub fn of(read: &Statements<'_>, holds: Option<Holds>) -> Self {
        let lists = (holds == Some(Holds::Lessons)).then_some(Keepsake::Lesson);
        let top = PassedDown { worth: Worth::Text, lists };
        let is_finished = matches!(holds, Some(Holds::Tasks | Holds::Plan)) && all_are_ticked(read);
        let mut meaning = Self { worth: Vec::new(), keepsakes: Vec::new(), holds, is_finished };
        let (entry_ends, is_finished) = (entry_ends(read, holds), finished_sections(read));
        let mut scopes: Vec<PassedDown> = Vec::with_capacity(read.all.len());
        let mut topics = ByHash::default();
        for (at, statement) in read.all.iter().enumerate() {
            let outer = statement.parent.map_or(top, |parent| scopes[parent]);
            let topic = *topics.entry(statement.hash).or_insert_with(|| topic_of(read, at, holds));
            let mut scope = outer.within(statement, topic, is_finished[at]);
            // A date on finished work tells when it was done, and makes it an entry only in a log.
            let is_event = match scope.worth {
                Worth::Finished => holds == Some(Holds::Log) && statement.is_heading(),
                // A dated sentence in bold is news of the present, which the next news replaces.
                Worth::Present => {
                    topic.is_none()
                        && matches!(statement.form, StatementForm::Heading(..BOLD_LEVEL))
                }
                // A lesson gets a new date whenever it is reworded.
                worth => worth == Worth::Text && (statement.is_heading() || scope.lists.is_none()),
            };
            if let Some(end) = entry_ends[at].filter(|_| is_event) {
                meaning.keepsakes.push((Keepsake::Entry, at..end));
                scope.worth = Worth::Text;
            }
            let is_leaf = statement.says_something() && statement.form != StatementForm::Code;
            let opens_list = statement.end > at + 1 && names::label(statement.text).is_some();
            let listed = scope.lists.filter(|_| is_leaf && !(topic.is_some() && opens_list));
            if let Some(kind) = listed.filter(|_| scope.worth == Worth::Text) {
                meaning.keepsakes.push((kind, at..statement.end));
                scope.lists = None;
            }
            meaning.worth.push(scope.worth);
            // The details of a task are no further tasks.
            let worth = if scope.worth == Worth::Open { Worth::Text } else { scope.worth };
            scopes.push(PassedDown { worth, ..scope });
        }
        meaning
    }

    /// Whether the whole file is the present.
    pub fn is_state(&self) -> bool {
        self.holds == Some(Holds::State)
    }

    /// Whether the file says at its top that it keeps only so many lessons of each kind.
    pub fn is_capped(read: &Statements<'_>) -> bool {
        read.all.iter().take(TOP).any(|statement| names::states_cap(statement.text))
    }

    /// How many of the statements at `positions` are items that are marked as done.
    pub fn ticks(read: &Statements<'_>, positions: impl Iterator<Item = usize>) -> usize {
        positions.filter(|at| state_of_item(&read.all[*at]) == Some(ItemState::Done)).count()
    }

    /// How many of the statements at `positions` only keep a place, as `01-02: TBD` does.
    pub fn unplanned(read: &Statements<'_>, positions: impl Iterator<Item = usize>) -> usize {
        positions.filter(|at| Names("tbd").name(read.all[*at].text)).count()
    }

    /// Whether one of the statements at `positions` says that text is unchanged, in the place of that text.
    pub fn has_elision(read: &Statements<'_>, positions: &[usize]) -> bool {
        let is_loose =
            |own: &&Statement<'_>| own.is_paragraph() || own.form == StatementForm::Layout;
        positions
            .iter()
            .map(|at| &read.all[*at])
            .filter(is_loose)
            .any(|own| names::is_elision(own.text))
    }

    /// How many of the statements at `positions` have a template's blank in them.
    pub fn blanks(read: &Statements<'_>, positions: impl Iterator<Item = usize>) -> usize {
        let prose = positions.map(|at| &read.all[at]).filter(|own| own.form != StatementForm::Code);
        prose.filter(|statement| names::has_blank(statement.text)).count()
    }
}

impl PassedDown {
    /// The scope of `statement`, which stands in this one.
    fn within(
        self,
        statement: &Statement<'_>,
        topic: Option<KeptSection>,
        is_finished: bool,
    ) -> Self {
        let text = statement.text;
        let state = match statement.form {
            StatementForm::Item(Some(_)) => state_of_item(statement),
            _ if self.lists.is_some() => None,
            StatementForm::Item(None) => state_of_item(statement),
            StatementForm::Row => names::state_of_row(text),
            StatementForm::Heading(_) => {
                ItemState::of_title(text).filter(|state| *state == ItemState::Done)
            }
            StatementForm::Paragraph | StatementForm::Code | StatementForm::Layout => None,
        };
        let is_filler = statement.form == StatementForm::Layout
            || statement.says_something()
                && statement.form != StatementForm::Code
                && names::is_placeholder(text);
        let (worth, lists) = match (topic, state) {
            _ if is_filler => (Worth::Filler, None),
            _ if text.starts_with(b"~~") => (Worth::Finished, None),
            (_, Some(ItemState::Done)) => (Worth::Finished, None),
            (_, Some(_)) => (Worth::Open, None),
            (Some(KeptSection::Lessons), _) => (Worth::Text, Some(Keepsake::Lesson)),
            (Some(KeptSection::Decisions), _) => (Worth::Text, Some(Keepsake::Decision)),
            // In a list of lessons, "Next time: …" is one of them.
            _ if self.lists.is_some() && !statement.is_heading() => (self.worth, self.lists),
            (Some(KeptSection::Present), _) => (Worth::Present, None),
            (Some(KeptSection::Finished), _) => (Worth::Finished, None),
            _ if is_finished => (Worth::Finished, None),
            _ if self.worth == Worth::Filler => (Worth::Text, self.lists),
            _ => (self.worth, self.lists),
        };
        Self { worth, lists }
    }
}

/// Whether `statement` is the first heading, of the first level, with the rest of the file under it.
fn is_title(read: &Statements<'_>, statement: &Statement<'_>) -> bool {
    let mut headings = read.all.iter().filter(|other| other.is_heading());
    statement.form == StatementForm::Heading(1)
        && statement.end == read.all.len()
        && headings.next().is_some_and(|first| first.lines == statement.lines)
}

/// The state in an item's box, or in the sign with which it starts.
fn state_of_item(statement: &Statement<'_>) -> Option<ItemState> {
    match statement.form {
        StatementForm::Item(Some(mark)) => Some(ItemState::of_box(mark)),
        StatementForm::Item(None) => {
            let text = statement.text;
            let forbids = text.starts_with_str("❌") && PROHIBITION.start(text);
            ItemState::shown_in(&text[..text.len().min(8)]).filter(|_| !forbids)
        }
        _ => None,
    }
}

fn all_are_ticked(read: &Statements<'_>) -> bool {
    let mut marks = read.all.iter().filter_map(|statement| match statement.form {
        StatementForm::Item(mark) => mark.map(ItemState::of_box),
        _ => None,
    });
    marks.next() == Some(ItemState::Done) && marks.all(|state| state == ItemState::Done)
}

fn topic_of(read: &Statements<'_>, at: usize, holds: Option<Holds>) -> Option<KeptSection> {
    let statement = &read.all[at];
    match statement.form {
        // "Task 3: Status bar" is named by its number, and "2026-01-02 Status bar" by its date.
        StatementForm::Heading(_) => {
            let lead =
                WrittenDate::find(statement.text).map_or(statement.text.len(), |date| date.start);
            let name = &statement.text[..lead];
            let topic = KeptSection::named(name).filter(|topic| {
                *topic != KeptSection::Present
                    || holds != Some(Holds::Lessons)
                    || !names::SUBJECTS.occur_in(name)
            });
            // A title such as "Project status" heads text of every kind.
            topic
                .filter(|topic| !is_title(read, statement) || matches!(topic, KeptSection::Lessons))
        }
        StatementForm::Item(None) | StatementForm::Paragraph => {
            KeptSection::named(names::label(statement.text)?)
        }
        _ => None,
    }
}

/// For each statement that starts a dated or numbered entry, the position at which that ends.
fn entry_ends(read: &Statements<'_>, holds: Option<Holds>) -> Vec<Option<usize>> {
    let mut ends = vec![None; read.all.len()];
    for (at, statement) in read.all.iter().enumerate() {
        let date = || WrittenDate::find(statement.text);
        let is_entry = match statement.form {
            StatementForm::Heading(_) => {
                !(at == 0 && is_title(read, statement)) && date().is_some()
                    || session_number(statement.text).is_some()
            }
            StatementForm::Item(None) | StatementForm::Row | StatementForm::Paragraph => date()
                .is_some_and(|date| {
                    statement.size() > 2
                        && !statement.text[..date.start].chars().any(char::is_alphabetic)
                }),
            _ => false,
        };
        ends[at] = is_entry.then_some(statement.end);
    }
    // The reader of logs also knows banners, and dates that stand below their heading.
    let position = |byte| read.all.partition_point(|own| read.lines[own.lines.start].start < byte);
    let mut entries = Log::parse(read.bytes).entries;
    entries.retain(is_dated_or_numbered);
    for entry in &entries {
        let (start, end) = (position(entry.start), position(entry.range().end));
        // Outside a log, a single `Date:` line below the title is that of the document.
        let is_header = || {
            holds != Some(Holds::Log)
                && entries.len() == 1
                && read.all[..start].iter().skip(1).all(Statement::is_paragraph)
                && names::label(read.all[start].text).is_some()
                && read.all[start].is_paragraph()
        };
        if start < end && !is_header() {
            ends[start].get_or_insert(end);
        }
    }
    ends
}

/// For each statement, whether it heads a section of boxes that are all ticked.
fn finished_sections(read: &Statements<'_>) -> Vec<bool> {
    #[derive(Clone, Copy, Default)]
    struct Sums {
        words: usize,
        ticked_words: usize,
        has_open: bool,
    }
    let mut sums = vec![Sums::default(); read.all.len()];
    for (at, statement) in read.all.iter().enumerate().rev() {
        let own = &mut sums[at];
        own.words += statement.size();
        match statement.form {
            StatementForm::Item(Some(b'x' | b'X')) => own.ticked_words = own.words,
            StatementForm::Item(Some(_)) => own.has_open = true,
            _ => {}
        }
        if let (own, Some(parent)) = (sums[at], statement.parent) {
            sums[parent].words += own.words;
            sums[parent].ticked_words += own.ticked_words;
            sums[parent].has_open |= own.has_open;
        }
    }
    let is_finished = |(statement, sums): (&Statement<'_>, Sums)| {
        let is_section = statement.is_heading() && !is_title(read, statement);
        is_section && !sums.has_open && sums.ticked_words * 4 > sums.words
    };
    read.all.iter().zip(sums).map(is_finished).collect()
}
