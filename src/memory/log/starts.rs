//! Where a log's entries start: at `## ` headings, or at whatever the file uses in their place.

use bstr::ByteSlice;

use super::{is_standing, written_date};
use crate::memory::date::Written;
use crate::memory::label::Names;
use crate::memory::markdown::{Heading, Item, prose_until};
use crate::memory::text::Line;

const SESSION: [&str; 9] =
    ["session", "iteration", "day", "run", "loop", "entry", "round", "cycle", "sesión"];
const WEEKDAY: Names = Names("mon*|tue*|wed*|thu*|fri*|sat*|sun*");

pub struct Start<'a> {
    pub at: usize,
    pub title: &'a [u8],
}

/// How a line opens an entry. An open entry takes in the lines of every later form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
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

/// The 2 of `Session 2`.
pub fn session_number(title: &[u8]) -> Option<u32> {
    let mut words = title.fields_with(|c| !c.is_alphanumeric());
    let unit = words.next()?;
    SESSION.iter().find(|name| unit.eq_ignore_ascii_case(name.as_bytes()))?;
    words.next().filter(|digits| digits.len() < 4)?.to_str().ok()?.parse().ok()
}

fn is_dated(title: &[u8]) -> bool {
    is_ours(title) || Written::find(title).is_some()
}

/// The form of a line that could open an entry in a log without headings.
fn headless(line: &Line<'_>) -> Option<Form> {
    line.text.first().filter(|first| !first.is_ascii_whitespace())?;
    let is_bullet = Item::parse(line.text).is_some();
    let is_framed =
        ["==", "--", "__", "═", "─", "━"].iter().any(|mark| line.text.starts_with_str(mark));
    let is_session = !is_bullet && session_number(line.text).is_some();
    let Some(date) = Written::find(line.text) else {
        let is_title = is_framed || line.text.ends_with(b":") || line.text.starts_with(b"**");
        return (is_session && (is_title || line.text.fields().count() == 2))
            .then_some(Form::Banner);
    };
    let lead = line.text[..date.start].trim_with(|c| !c.is_alphabetic());
    if is_framed || is_session || (!is_bullet && Names("session|iteration").name(lead)) {
        Some(Form::Banner)
    } else if lead.is_empty() || WEEKDAY.name(lead) {
        Some(if is_bullet { Form::Bullet } else { Form::Line })
    } else {
        (!is_bullet && lead.eq_ignore_ascii_case(b"date")).then_some(Form::Field)
    }
}

/// What the headings that people wrote say about the whole file.
struct Habits {
    has_dated_sections: bool,
    has_dated_titles: bool,
}

impl Habits {
    fn of(lines: &[Line<'_>]) -> Self {
        let headings = lines.iter().filter_map(|line| Heading::parse(*line));
        let theirs: Vec<_> = headings.filter(|h| h.level <= 2 && !is_ours(h.title)).collect();
        let dated = |level| theirs.iter().filter(move |h| h.level == level && is_dated(h.title));
        let has_dated_sections = dated(2).next().is_some();
        let is_alone = theirs.len() == 1 && dated(1).any(|h| h.title[0].is_ascii_digit());
        Self { has_dated_sections, has_dated_titles: is_alone || dated(1).nth(1).is_some() }
    }
}

/// Whether an undated `## ` section only gathers entries, as `## Sessions` or `## March` does.
fn gathers_entries(title: &[u8], below: &[Line<'_>]) -> bool {
    let ends =
        |line: &Line<'_>| Heading::parse(*line).is_some_and(|h| h.level <= 2 && !is_ours(h.title));
    let is_entry = |line: &Line<'_>| match Heading::parse(*line) {
        Some(heading) => {
            heading.level > 2
                && (is_dated(heading.title) || session_number(heading.title).is_some())
        }
        None => headless(line).is_some_and(|form| form != Form::Field),
    };
    let is_list =
        Names("log|logs|entries|sessions|history|journal|timeline|changelog").occur_in(title);
    let entries = below.iter().take_while(|line| !ends(line)).filter(|line| is_entry(line));
    let needed = if is_list { 1 } else { 3 };
    !is_standing(title) && session_number(title).is_none() && entries.take(needed).count() == needed
}

pub fn find(bytes: &[u8]) -> Vec<Start<'_>> {
    let lines = prose_until(bytes, |line| {
        Heading::parse(*line).is_some_and(|h| matches!(h.level, 2 | 3) && is_dated(h.title))
    });
    let habits = Habits::of(&lines);
    let mut starts: Vec<Start<'_>> = Vec::new();
    // The last entry that a person wrote, and whether a command's entry has closed it.
    let (mut open, mut in_ours) = (None, false);
    // A command writes one run of bullets, whatever they say.
    let mut in_our_bullets = false;
    for (index, line) in lines.iter().enumerate() {
        let is_held = |form: Form| open.is_some_and(|open| open < form);
        let (form, title) = match Heading::parse(*line) {
            Some(Heading { level: 2, title, .. }) if is_ours(title) => {
                starts.push(Start { at: line.start, title });
                (in_ours, in_our_bullets) = (true, true);
                continue;
            }
            Some(Heading { level, title, .. }) => {
                let form = Form::Heading(level);
                let has_date = || written_date(&bytes[line.start..]).is_some();
                let opens = match level {
                    1 => habits.has_dated_titles && is_dated(title),
                    2 if is_held(form) => is_dated(title),
                    2 if !habits.has_dated_sections
                        && !has_date()
                        && gathers_entries(title, &lines[index + 1..]) =>
                    {
                        (open, in_ours) = (None, false);
                        false
                    }
                    2 => true,
                    _ if is_held(form) => false,
                    _ => {
                        open == Some(form)
                            || (open.is_none() && !in_ours && !habits.has_dated_sections)
                            || has_date()
                    }
                };
                if !opens {
                    continue;
                }
                (form, title)
            }
            None if open <= Some(Form::Heading(6)) && open.is_some() => continue,
            None => {
                let is_indented = line.text.first().is_some_and(u8::is_ascii_whitespace);
                let goes_on = lines.get(index + 1).is_some_and(|next| next.text.starts_with(b" "));
                in_our_bullets &= is_indented
                    || matches!(line.text, [b'-' | b'*' | b'+', b' ', ..])
                    || (line.is_blank() && goes_on);
                let Some(form) = (!in_our_bullets).then(|| headless(line)).flatten() else {
                    continue;
                };
                if is_held(form) || (form == Form::Field && habits.has_dated_sections) {
                    continue;
                }
                (form, line.text.trim_with(|c| c.is_whitespace() || "=-*_|•═─━".contains(c)))
            }
        };
        starts.push(Start { at: line.start, title });
        (open, in_ours, in_our_bullets) = (Some(form), false, false);
    }
    starts
}
