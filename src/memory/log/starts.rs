//! Where a log's entries start: at `## ` headings, or at whatever the file uses in their place.

use bstr::ByteSlice;

use super::{DATE, is_standing, written_date};
use crate::memory::date::WrittenDate;
use crate::memory::label::Names;
use crate::memory::markdown::{Heading, Item, underline_level};
use crate::memory::scan::visible_until;
use crate::memory::text::Line;

const SESSION: [&str; 9] =
    ["session", "iteration", "day", "run", "loop", "entry", "round", "cycle", "sesión"];
/// A higher number after such a word is a year.
const FIRST_YEAR: u32 = 1900;
const PREPOSITIONS: Names =
    Names("from|of|for|in|through|to|since|after|before|until|during|at|with");
const WEEKDAY: Names = Names("mon*|tue*|wed*|thu*|fri*|sat*|sun*");

pub struct EntryStart<'a> {
    pub at: usize,
    pub title: &'a [u8],
}

/// How a line opens an entry. An open entry takes in the lines of every later form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum EntryOpening {
    Heading(usize),
    /// `== Session 2 ==`
    Banner,
    /// `Date: 2026-02-10`
    Field,
    /// `2026-02-10 | parser`
    Line,
    Bullet,
}

/// Whether a command wrote this heading.
pub fn is_ours(title: &[u8]) -> bool {
    title.get(10) == Some(&b'T')
        && title.get(19..).is_some_and(|rest| rest.starts_with("Z — ".as_bytes()))
}

/// Whether `line` is the bullet with which a command ends its entry.
fn is_last_field(line: &[u8]) -> bool {
    Item::parse(line).is_some_and(|item| item.indent == 0 && item.text.starts_with(b"attempt: "))
}

/// The 2 of `Session 2`.
pub fn session_number(title: &[u8]) -> Option<u32> {
    let mut words = title.fields_with(|c| !c.is_alphanumeric());
    let unit = words.next()?;
    SESSION.iter().find(|name| unit.eq_ignore_ascii_case(name.as_bytes()))?;
    let number = words.next().filter(|digits| digits.len() <= 4)?.to_str().ok()?.parse().ok();
    number.filter(|number| *number < FIRST_YEAR)
}

/// Like [`session_number`], also for a title such as `Progress report - Session 2`.
pub fn session_of_title(title: &[u8]) -> Option<u32> {
    let mut parts = title.fields_with(|c| matches!(c, '-' | '—' | '–'));
    session_number(title)
        .or_else(|| session_number(parts.find(|part| Names("session").start(part))?))
}

/// The 2 of `Report (Session 2)` and `Agent Session 2`. `Notes from session 2` only speaks of it, and
/// `Tests (Session 2):` heads a part of it.
pub fn session_at_end(title: &[u8]) -> Option<u32> {
    let mut words = title.strip_suffix(b")").unwrap_or(title).rsplit_str(" ");
    let (number, unit, before) = (words.next()?, words.next()?, words.next()?);
    let is_named = unit.eq_ignore_ascii_case(b"(session")
        || unit.eq_ignore_ascii_case(b"session") && !PREPOSITIONS.name(before);
    let is_number = number.iter().all(u8::is_ascii_digit);
    session_number(&[unit, b" ", number].concat()).filter(|_| is_named && is_number)
}

fn is_dated(title: &[u8]) -> bool {
    is_ours(title) || WrittenDate::find(title).is_some()
}

/// The `Date` of `Date: 2026-02-10`.
fn label(title: &[u8]) -> Option<&[u8]> {
    let (label, _) = title.split_once_str(":")?;
    (label.fields().count() <= 2 && !label.iter().any(u8::is_ascii_digit)).then_some(label)
}

/// Whether `line` is a heading such as `## Date: 2026-02-10`.
pub fn gives_date(line: &[u8]) -> bool {
    Heading::split(line).and_then(|(_, title)| label(title)).is_some_and(|label| DATE.name(label))
}

/// The form of a line that could open an entry in a log without headings.
fn headless(line: &Line<'_>) -> Option<EntryOpening> {
    line.text.first().filter(|first| !first.is_ascii_whitespace())?;
    let is_bullet = Item::parse(line.text).is_some();
    let is_framed =
        ["==", "--", "__", "═", "─", "━"].iter().any(|mark| line.text.starts_with_str(mark));
    let is_session = !is_bullet && session_number(line.text).is_some();
    let Some(date) = WrittenDate::find(line.text) else {
        let is_title = is_framed || line.text.ends_with(b":") || line.text.starts_with(b"**");
        return (is_session && (is_title || line.text.fields().count() == 2))
            .then_some(EntryOpening::Banner);
    };
    let lead = line.text[..date.start].trim_with(|c| !c.is_alphabetic());
    if is_framed || is_session || (!is_bullet && Names("session|iteration").name(lead)) {
        Some(EntryOpening::Banner)
    } else if lead.is_empty() || WEEKDAY.name(lead) {
        Some(if is_bullet { EntryOpening::Bullet } else { EntryOpening::Line })
    } else {
        (!is_bullet && lead.eq_ignore_ascii_case(b"date")).then_some(EntryOpening::Field)
    }
}

/// The heading at `index`. Logs put `---` between entries, so that underlines only a bare date.
fn heading_at<'a>(lines: &[Line<'a>], index: usize) -> Option<Heading<'a>> {
    Heading::at(lines, index).filter(|heading| {
        !heading.is_underlined()
            || lines[index + 1].text != b"---"
            || (is_dated(heading.title) && heading.title.fields().count() == 1)
    })
}

/// What the headings that people wrote say about the whole file.
struct Habits {
    has_dated_sections: bool,
    /// Entries start at headings of the first level.
    has_titled_entries: bool,
    has_numbered_sections: bool,
}

/// Whether `title` has a date, or numbers a session.
pub fn names_entry(title: &[u8]) -> bool {
    is_dated(title) || session_number(title).is_some()
}

impl Habits {
    fn of(lines: &[Line<'_>]) -> Self {
        let headings = (0..lines.len()).filter_map(|index| heading_at(lines, index));
        let theirs: Vec<_> = headings.filter(|h| h.level <= 2 && !is_ours(h.title)).collect();
        let has_dated_sections = theirs.iter().any(|h| h.level == 2 && is_dated(h.title));
        let has_numbered_sections =
            theirs.iter().any(|h| h.level == 2 && session_number(h.title).is_some());
        let habits = Self { has_dated_sections, has_numbered_sections, has_titled_entries: false };
        let titles = || theirs.iter().filter(|h| h.level == 1 && habits.is_title_of_entry(h.title));
        let is_alone = theirs.len() == 1 && titles().any(|h| h.title[0].is_ascii_digit());
        Self { has_titled_entries: is_alone || titles().nth(1).is_some(), ..habits }
    }

    fn is_title_of_entry(&self, title: &[u8]) -> bool {
        is_dated(title)
            || session_of_title(title).is_some()
            || !self.has_numbered_sections && session_at_end(title).is_some()
    }
}

/// Whether an undated `## ` section only gathers entries, as `## Sessions` or `## March` does.
fn gathers_entries(lines: &[Line<'_>], index: usize, heading: &Heading<'_>) -> bool {
    let ends =
        |at: &usize| heading_at(lines, *at).is_some_and(|h| h.level <= 2 && !is_ours(h.title));
    let is_entry = |at: &usize| match heading_at(lines, *at) {
        Some(heading) => heading.level > 2 && names_entry(heading.title),
        None => headless(&lines[*at]).is_some_and(|form| form != EntryOpening::Field),
    };
    let title = heading.title;
    let is_list = Names("log|logs|entries|sessions|history|journal|timeline|changelog")
        .occur_in(title)
        || (index == 0 && heading.is_underlined());
    let entries = (index + 1..lines.len()).take_while(|at| !ends(at)).filter(is_entry);
    let needed = if is_list { 1 } else { 3 };
    !is_standing(title) && session_number(title).is_none() && entries.take(needed).count() == needed
}

pub fn find(bytes: &[u8]) -> Vec<EntryStart<'_>> {
    let lines = visible_until(bytes, |line| {
        Heading::parse(*line).is_some_and(|h| matches!(h.level, 2 | 3) && is_dated(h.title))
    });
    let mut finder = Finder {
        bytes,
        lines: &lines,
        habits: Habits::of(&lines),
        open: None,
        is_underlined: false,
        in_ours: false,
        in_our_bullets: false,
        last_of_head: None,
    };
    let start =
        |index: usize| Some(EntryStart { at: lines[index].start, title: finder.title_at(index)? });
    (0..lines.len()).filter_map(start).collect()
}

/// Walks down a log, and knows what kind of entry it is in.
struct Finder<'a, 'l> {
    bytes: &'a [u8],
    lines: &'l [Line<'a>],
    habits: Habits,
    /// The last entry that a person wrote, and whether its heading is underlined.
    open: Option<EntryOpening>,
    is_underlined: bool,
    /// Whether a command's entry has closed it.
    in_ours: bool,
    /// A command writes one run of bullets, whatever they say.
    in_our_bullets: bool,
    /// The position of the open entry's heading, or of the last field that continues it.
    last_of_head: Option<usize>,
}

impl<'a> Finder<'a, '_> {
    /// The title of the entry that starts at `index`, if one does.
    fn title_at(&mut self, index: usize) -> Option<&'a [u8]> {
        let heading = heading_at(self.lines, index);
        let (form, title) = match heading {
            Some(Heading { level: 2 | 3, title, .. }) if is_ours(title) => {
                (self.in_ours, self.in_our_bullets) = (true, true);
                return Some(title);
            }
            Some(heading) if self.opens(index, &heading) => {
                self.last_of_head = label(heading.title).is_none().then_some(index);
                (EntryOpening::Heading(heading.level), heading.title)
            }
            Some(heading) if heading.level > 1 || !heading.is_underlined() => return None,
            _ => {
                let is_frame = |c: char| c.is_whitespace() || "=-*_|•═─━\\".contains(c);
                (self.headless_form(index)?, self.lines[index].text.trim_with(is_frame))
            }
        };
        (self.open, self.in_ours, self.in_our_bullets) = (Some(form), false, false);
        self.is_underlined = heading.is_some_and(|heading| heading.is_underlined());
        Some(title)
    }

    fn is_held(&self, form: EntryOpening) -> bool {
        self.open.is_some_and(|open| open < form)
    }

    fn opens(&mut self, index: usize, heading: &Heading<'_>) -> bool {
        let (Heading { level, title, line, .. }, form) =
            (*heading, EntryOpening::Heading(heading.level));
        if self.continues_head(index, heading) {
            self.last_of_head = Some(index);
            return false;
        }
        let has_date = || written_date(&self.bytes[line.start..]).is_some();
        match level {
            1 => self.habits.has_titled_entries && self.habits.is_title_of_entry(title),
            2 if self.is_held(form) => {
                is_dated(title) || session_at_end(title).is_some() && has_date()
            }
            // Among entries of another form, an underline marks a part such as "Summary:".
            2 if heading.is_underlined() && self.open.is_some() && !self.is_underlined => {
                names_entry(title) || has_date()
            }
            2 if !self.habits.has_dated_sections
                && !has_date()
                && gathers_entries(self.lines, index, heading) =>
            {
                (self.open, self.in_ours) = (None, false);
                false
            }
            2 => true,
            _ if self.is_held(form) => false,
            _ => {
                self.open == Some(form)
                    || (self.open.is_none() && !self.in_ours && !self.habits.has_dated_sections)
                    || has_date()
            }
        }
    }

    /// Whether `heading` is a field of the heading just above it, as `## Date: …` of `## Session 2`.
    fn continues_head(&self, index: usize, heading: &Heading<'_>) -> bool {
        let is_field = |label| DATE.name(label) || Names("status|agent|branch|author").name(label);
        self.last_of_head.is_some_and(|last| last + 1 == index)
            && label(heading.title).is_some_and(is_field)
    }

    /// The `form` of the line at `index`. Where `Session: …` stands right above `Date: …`, the entry starts there.
    fn with_title_on_top(&self, index: usize, form: Option<EntryOpening>) -> Option<EntryOpening> {
        let is_title = |at: usize| {
            let [title, below, ..] = &self.lines[at..] else { return false };
            title.text.get(..8).is_some_and(|start| start.eq_ignore_ascii_case(b"session:"))
                && title.end == below.start
                && self.lines[..at].last().is_none_or(|above| headless(above).is_none())
                && headless(title).is_none()
                && headless(below) == Some(EntryOpening::Field)
        };
        match form {
            None => is_title(index).then_some(EntryOpening::Field),
            form => form.filter(|_| !index.checked_sub(1).is_some_and(is_title)),
        }
    }

    fn headless_form(&mut self, index: usize) -> Option<EntryOpening> {
        let (line, above) = (&self.lines[index], self.lines[..index].last());
        // What looked like an underline may be the rule between entries that have no headings.
        let is_ruled =
            self.is_underlined && above.is_some_and(|above| underline_level(above.text).is_some());
        if matches!(self.open, Some(EntryOpening::Heading(_))) && !is_ruled {
            return None;
        }
        let is_bullet = matches!(line.text, [b'-' | b'*' | b'+', b' ', ..]);
        // A formatter puts a blank line below a heading.
        let is_joined =
            above.is_some_and(|above| above.end == line.start || Heading::parse(*above).is_some());
        // A formatter indents a line that stands right under the last bullet.
        let follows_ours =
            self.in_our_bullets && above.is_some_and(|above| is_last_field(above.text));
        let line = &Line {
            text: if follows_ours { line.text.trim_ascii_start() } else { line.text },
            ..*line
        };
        self.in_our_bullets &=
            !follows_ours && (line.text[0].is_ascii_whitespace() || (is_bullet && is_joined));
        let form =
            (!self.in_our_bullets).then(|| self.with_title_on_top(index, headless(line)))??;
        let is_held = if is_ruled { form > EntryOpening::Line } else { self.is_held(form) };
        let is_part = form == EntryOpening::Field && self.habits.has_dated_sections;
        (!is_held && !is_part).then_some(form)
    }
}
