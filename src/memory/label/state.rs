//! How far a piece of work is, as a box, a sign or a word shows it.

use std::fmt;
use std::ops::Range;

use bstr::ByteSlice;
use serde::Serialize;

use super::{Label, Names, words};
use crate::memory::text::one_line;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ItemState {
    Open,
    Doing,
    Blocked,
    Done,
    /// Closed undone.
    Skipped,
}

const SIGNS: [(ItemState, &str); 5] = [
    (ItemState::Skipped, "⏭"),
    (ItemState::Done, "✅✔✓☑🟢"),
    (ItemState::Doing, "🔄🚧🟡🔨🏗"),
    (ItemState::Blocked, "🚫🛑⏸"),
    (ItemState::Open, "⬜☐🔲⏳❌⚪"),
];

const STATE_NAMES: [(ItemState, Names); 5] = [
    (
        ItemState::Open,
        Names("open|todo|to do|pending|planned|not|backlog|pendiente|pendente|未|待"),
    ),
    (
        ItemState::Doing,
        Names("doing|in progress|wip|started|active|ongoing|partial*|en curso|进行中|進行中|진행"),
    ),
    (ItemState::Blocked, Names("blocked|on hold|waiting|stuck|bloquead*|阻塞")),
    (
        ItemState::Skipped,
        Names("skipped|dropped|cancelled|canceled|wontfix|won t|obsolete|superseded|descoped"),
    ),
    (
        ItemState::Done,
        Names(
            "done|complete|completed|finished|closed|shipped|merged|fixed|resolved|implemented|\
             hecho|completad*|concluíd*|feito|terminé*|erledigt|fertig|готово|выполнено|завершено|\
             完成|已完成|完了|완료",
        ),
    ),
];

const REMARKS: Names =
    Names("in progress|wip|en curso|进行中|進行中|pending|done|complete|completed");

const SET_ASIDE: [(ItemState, &str); 8] = [
    (ItemState::Skipped, "skip"),
    (ItemState::Skipped, "skipped"),
    (ItemState::Skipped, "cancelled"),
    (ItemState::Skipped, "canceled"),
    (ItemState::Skipped, "wontfix"),
    (ItemState::Skipped, "obsolete"),
    (ItemState::Blocked, "blocked"),
    (ItemState::Blocked, "deferred"),
];

impl ItemState {
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Done | Self::Skipped)
    }

    pub fn of_box(mark: u8) -> Self {
        match mark {
            b'x' | b'X' => Self::Done,
            b'~' | b'/' | b'>' | b'-' => Self::Doing,
            b'!' => Self::Blocked,
            _ => Self::Open,
        }
    }

    pub fn mark(self) -> char {
        match self {
            Self::Open => ' ',
            Self::Doing => '~',
            Self::Blocked => '!',
            Self::Done => 'x',
            Self::Skipped => '-',
        }
    }

    pub fn sign(self) -> char {
        match self {
            Self::Open => '⬜',
            Self::Doing => '🔄',
            Self::Blocked => '🚫',
            Self::Done => '✅',
            Self::Skipped => '⏭',
        }
    }

    /// The state of all that stands under a heading such as "In progress" or "Completed tasks".
    pub fn of_section(title: &[u8]) -> Option<Self> {
        let words = words(&title[..title.len().min(64)]);
        let name = ["tasks", "items", "list"]
            .iter()
            .fold(&*words, |name, noun| name.trim_end_matches(noun).trim_end());
        let named = STATE_NAMES.iter().find(|(_, names)| names.name(name.as_bytes()));
        named
            .map(|(state, _)| *state)
            .or(Names("next|up next|now|later|todos").name(name.as_bytes()).then_some(Self::Open))
    }

    pub fn of_sign(sign: char) -> Option<Self> {
        SIGNS
            .iter()
            .find(|(_, signs)| !sign.is_ascii() && signs.contains(sign))
            .map(|(state, _)| *state)
    }

    /// The first box or sign in `text` that is not in code: the state that it shows, and its bytes.
    pub fn find(text: &[u8]) -> Option<(Self, Range<usize>)> {
        let mut is_code = false;
        let mut starts = (0..text.len()).filter(|at| {
            is_code ^= text[*at] == b'`';
            !is_code && matches!(text[*at], b'[' | 0xe0..)
        });
        starts.find_map(|start| match &text[start..] {
            [b'[', mark, b']', ..] if b" xX~!/>-".contains(mark) => {
                Some((Self::of_box(*mark), start..start + 3))
            }
            rest => {
                let (c, length) = bstr::decode_utf8(rest);
                let end = start + length;
                let variation = if text[end..].starts_with_str("\u{fe0f}") { 3 } else { 0 };
                Some((Self::of_sign(c?)?, start..end + variation))
            }
        })
    }

    pub fn shown_in(text: &[u8]) -> Option<Self> {
        Self::find(text).map(|(state, _)| state)
    }

    /// The state in a status cell, or after `Status:`.
    pub fn of_value(text: &[u8]) -> Option<Self> {
        let named = STATE_NAMES.iter().find(|(_, names)| names.start(text));
        named.map(|(state, _)| *state).or_else(|| Self::shown_in(text))
    }

    /// `word` in the place of the status `old`. What that tells beyond a state is kept.
    pub fn respelled(old: &[u8], word: &str) -> String {
        match old.split_once_str(" (was: ").filter(|(state, _)| Self::is_bare(state)) {
            Some((_, told)) => format!("{word} (was: {}", one_line(told)),
            None if Self::is_bare(old) => word.into(),
            None => format!("{word} (was: {})", one_line(old)),
        }
    }

    /// Whether `value` is one of the names of `state`, and so would do for any item.
    pub fn is_word_for(state: Self, value: &[u8]) -> bool {
        let is_named = |(own, names): &(Self, Names)| *own == state && names.name(value);
        let tells_more = Names("shipped|merged|fixed|resolved|backlog|planned|not").name(value);
        STATE_NAMES.iter().any(is_named) && !tells_more
            || state == Self::Open && Names("not started").name(value)
    }

    /// Whether a status tells a state and no more.
    pub fn is_bare(value: &[u8]) -> bool {
        value.fields().count() <= 3
            && !value.iter().any(|b| b.is_ascii_digit() || b":(,".contains(b))
    }

    /// Whether a title takes its item out of the work: it is struck through, or has a remark such
    /// as `SKIP`, `— BLOCKED` or `(cancelled)`.
    pub fn set_aside(text: &[u8]) -> Option<Self> {
        let text = text[..text.len().min(1000)].to_str_lossy().replace('*', "");
        let is_sentence = |rest: &str| {
            let word = rest.split_whitespace().next().unwrap_or_default();
            word.starts_with(char::is_alphabetic) && word.contains(char::is_lowercase)
        };
        if let [before, _, after] = text.splitn(3, "~~").collect::<Vec<_>>()[..]
            && !before.contains(char::is_lowercase)
            && !is_sentence(after)
        {
            return Some(Self::Skipped);
        }
        let lower = text.to_ascii_lowercase();
        let mut found = SET_ASIDE.iter().flat_map(|(state, word)| {
            lower.match_indices(word).map(move |(at, _)| (*state, at, at + word.len()))
        });
        let remark = found.find(|(_, start, end)| {
            let (before, after) = (text[..*start].trim_end(), &text[*end..]);
            let is_closed_off = after.trim_start().starts_with(|c| "()]:—–-,.".contains(c));
            if text[*start..*end].contains(char::is_lowercase) {
                return before.ends_with(['(', '[']) && is_closed_off;
            }
            let is_set_off = !before.ends_with(|c: char| c.is_alphanumeric() || "`_/,".contains(c));
            (is_set_off && (after.is_empty() || is_closed_off || after.starts_with(" on ")))
                || (after.starts_with(" (") && before.len() < *start)
        });
        remark.map(|(state, ..)| state)
    }

    /// The last words of a title, where they can mean nothing but a state, as `(in progress)`, `— done` and
    /// `🔄 WIP` do. Only such words may be rewritten.
    pub fn closing_remark(title: &[u8]) -> Option<(Self, Range<usize>)> {
        let rest = title.trim_end_with(|c| " *)]）】".contains(c));
        let sets_off = |c: char| "([（【—–".contains(c) || Self::of_sign(c).is_some();
        let (at, start, sign) = rest.char_indices().rfind(|(.., c)| sets_off(*c))?;
        let remark = rest[start..].trim_start_with(|c| " *\u{fe0f}".contains(c));
        // In `Mark orders as ✅ Completed`, the words after the sign belong to the title.
        if Self::of_sign(sign).is_some() && remark.chars().any(char::is_lowercase) {
            return None;
        }
        let is_plain =
            remark.chars().all(|c| c.is_alphabetic() || c == ' ') && REMARKS.name(remark);
        let state = Self::of_value(remark).filter(|_| is_plain && at > 0)?;
        Some((state, rest.len() - remark.len()..rest.len()))
    }

    /// The state that a title carries: a sign, a stroke, or a remark such as `(done)`.
    pub fn of_title(text: &[u8]) -> Option<Self> {
        let remarks =
            text.split_str(" - ").flat_map(|part| part.fields_with(|c| "([—–:（【".contains(c)));
        let last = remarks.skip(usize::from(!text.starts_with(b"["))).find_map(|remark| {
            let remark =
                remark.fields_with(|c| ")],）】".contains(c) || c.is_ascii_digit()).next()?;
            STATE_NAMES[1..].iter().find(|(_, names)| names.name(remark)).map(|(state, _)| *state)
        });
        let is_shouted = ["DONE", "COMPLETE", "COMPLETED"]
            .iter()
            .any(|word| text.trim_end_with(|c| c == '*').ends_with_str(word));
        let is_struck = text.trim_start_with(|c| c == '*').starts_with(b"~~");
        let is_in_a_sentence = |at: &Range<usize>| {
            let has_words = |text: &[u8]| text.chars().any(char::is_alphabetic);
            let (before, after) = (&text[..at.start], &text[at.end..]);
            let before =
                Label::parse(before).map_or(has_words(before), |label| !label.title.is_empty());
            text[at.start] == b'['
                && before
                && after.trim_start().chars().next().is_some_and(char::is_lowercase)
        };
        let shown =
            Self::find(text).filter(|(_, at)| !is_in_a_sentence(at)).map(|(state, _)| state);
        shown.or(last).or((is_shouted || is_struck).then_some(Self::Done))
    }
}

impl fmt::Display for ItemState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
