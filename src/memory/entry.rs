//! One log entry: the fields that commands write, and that people may write by hand.

use std::fmt;
use std::ops::Range;

use bstr::ByteSlice;
use jiff::Timestamp;

use super::date::Stamp;
use super::items::{ItemKind, WorkItem};
use super::label::Names;
use super::markdown::{Heading, Item, is_rule, item_body, prose, unmarked, with_names_as_code};
use super::text::{decode, lines, one_line, printable};

/// A line of the form `- name: value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Files,
    Command,
    /// A command that a human chose.
    Check,
    Exit,
    Output,
    Evidence,
    Failed,
    Next,
    Intent,
    Reason,
    /// The id of a question, which its answer repeats.
    Question,
    /// The title of the item that waits for the answer.
    Blocks,
    /// The task list that has that item, if it belongs to a unit of work.
    List,
    Event,
    Plan,
    Base,
    /// The abandoned attempt that this one starts again.
    Retries,
    /// The unfinished attempt whose plan this one sets aside.
    Replaces,
    Diffstat,
    Attempt,
}

const FIELD_NAMES: &[(Field, &str)] = &[
    (Field::Files, "files"),
    (Field::Command, "command"),
    (Field::Check, "check"),
    (Field::Exit, "exit"),
    (Field::Output, "output"),
    (Field::Evidence, "evidence"),
    (Field::Failed, "failed"),
    (Field::Next, "next"),
    (Field::Intent, "intent"),
    (Field::Reason, "reason"),
    (Field::Question, "question"),
    (Field::Blocks, "blocks"),
    (Field::List, "list"),
    (Field::Event, "event"),
    (Field::Plan, "plan"),
    (Field::Base, "base"),
    (Field::Retries, "retries"),
    (Field::Replaces, "replaces"),
    (Field::Diffstat, "diffstat"),
    (Field::Attempt, "attempt"),
];

/// Keys at the top of an entry that tell nothing of what happened.
const BOOKKEEPING: Names =
    Names("date|time|started|status|agent|author|branch|commit|thread|session|状态|日期");
/// A longer value does tell.
const BOOKKEEPING_WORDS: usize = 5;

const OUTPUT_FENCE: &str = "```text";

impl Field {
    fn name(self) -> &'static str {
        FIELD_NAMES[self as usize].1
    }

    /// Whether its value is a name or a command, whose marks a formatter must leave alone.
    fn is_literal(self) -> bool {
        matches!(
            self,
            Self::Files
                | Self::Command
                | Self::Check
                | Self::List
                | Self::Plan
                | Self::Base
                | Self::Attempt
        )
    }

    /// Whether its value is in a person's own words.
    fn is_prose(self) -> bool {
        matches!(
            self,
            Self::Evidence | Self::Failed | Self::Next | Self::Intent | Self::Reason | Self::Blocks
        )
    }

    /// `value` as it stands after the colon.
    fn written(self, value: &str) -> String {
        let is_marked_up = value.contains(['*', '\\', '<', '`']) || value.contains("__");
        if self == Self::Output {
            let quoted = |line: &str| format!("\n  | {line}").trim_end().to_owned();
            let lines: String = printable(value).lines().map(quoted).collect();
            let is_plain = !is_marked_up && !value.contains(['|', '_']) && !value.contains("--");
            if is_plain { lines } else { format!("\n  {OUTPUT_FENCE}{lines}\n  ```") }
        } else if self.is_literal() && is_marked_up && !value.contains(['\n', '\r']) {
            let longest = value.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let (ticks, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
            format!(" {ticks}{gap}{}{gap}{ticks}", printable(value).trim())
        } else if self.is_prose() {
            format!(" {}", item_body(&with_names_as_code(value)))
        } else {
            format!(" {}", item_body(value))
        }
    }

    /// The value without what [`Self::written`] put around it.
    fn unwrapped(self, value: &str) -> &str {
        let ticks = &value[..value.len() - value.trim_start_matches('`').len()];
        let inside = match self {
            Self::Output => {
                value.strip_prefix(OUTPUT_FENCE).and_then(|rest| rest.strip_suffix("```"))
            }
            _ if self.is_literal() => {
                value[ticks.len()..].strip_suffix(ticks).filter(|inside| !inside.contains(ticks))
            }
            _ => None,
        };
        inside.map_or(value, str::trim)
    }

    /// Reads `name: value`, also with the name in bold or in other letter case.
    fn parse(text: &[u8]) -> Option<(Self, &[u8])> {
        let (name, value) = text.split_once_str(":")?;
        let bare = name.trim_with(|c| matches!(c, '*' | '_'));
        let (field, _) =
            FIELD_NAMES.iter().find(|(_, known)| bare.eq_ignore_ascii_case(known.as_bytes()))?;
        let value = if bare.len() < name.len() {
            value.trim_start_with(|c| matches!(c, '*' | '_'))
        } else {
            value
        };
        Some((*field, value.trim_ascii()))
    }
}

/// A turning point of an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Start,
    Revise,
    Done,
    Block,
    Reopen,
    Skip,
    Ask,
    Answer,
    /// A far-reaching choice that the human should see.
    Decision,
    Abandon,
    Finish,
}

const EVENT_NAMES: &[(Event, &str)] = &[
    (Event::Start, "start"),
    (Event::Revise, "revise"),
    (Event::Done, "done"),
    (Event::Block, "block"),
    (Event::Reopen, "reopen"),
    (Event::Skip, "skip"),
    (Event::Ask, "ask"),
    (Event::Answer, "answer"),
    (Event::Decision, "decision"),
    (Event::Abandon, "abandon"),
    (Event::Finish, "finish"),
];

impl Event {
    pub fn named(name: &str) -> Option<Self> {
        let known = EVENT_NAMES.iter().find(|(_, known)| name.eq_ignore_ascii_case(known));
        known.map(|(event, _)| *event)
    }

    pub fn changes_an_item(self) -> bool {
        matches!(
            self,
            Self::Done | Self::Block | Self::Reopen | Self::Skip | Self::Ask | Self::Answer
        )
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(EVENT_NAMES[*self as usize].1)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// Without the marks that make it a heading.
    pub heading: &'a [u8],
    /// All of it, from the heading's line to the next entry.
    pub bytes: &'a [u8],
    /// Where it starts in its file.
    pub start: usize,
}

impl Entry<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.bytes.len()
    }

    pub fn text(&self) -> String {
        decode(self.bytes.trim_ascii_end())
    }

    pub fn time(&self) -> Option<Stamp> {
        super::log::written_date(self.bytes)?.stamp()
    }

    /// Every field, each value with the indented lines that continue it.
    pub fn fields(&self) -> Vec<(Field, String)> {
        let value = |line: super::text::Line<'_>| {
            let text = Item::parse(line.text)
                .filter(|item| item.indent == 0)
                .map_or(line.text, |item| item.text);
            let (field, first) = Field::parse(text)?;
            let whole = self.continued(first, line.end);
            // A formatter may join a line that follows a command's entry to its last field.
            let is_name = field == Field::Attempt && super::log::is_ours(self.heading);
            let value = if is_name { whole.split_whitespace().next()? } else { &whole };
            let value = field.unwrapped(value).to_owned();
            (!value.is_empty()).then_some((field, value))
        };
        prose(self.bytes).into_iter().filter_map(value).collect()
    }

    /// `first`, with the indented lines that continue it from `end` on.
    fn continued(&self, first: &[u8], end: usize) -> String {
        let more = lines(&self.bytes[end..])
            .take_while(|next| next.is_blank() || next.text[0].is_ascii_whitespace());
        let more = more.map(|next| next.text.strip_prefix(b"  ").unwrap_or(next.text));
        decode(bstr::join("\n", [first].into_iter().chain(more)).trim_ascii())
    }

    /// The text that a command was given: its first item, with all its lines.
    pub fn body(&self) -> String {
        let first = lines(self.bytes).skip(1).find(|line| !line.is_blank());
        let text = |line: super::text::Line<'_>| self.continued(unmarked(line.text), line.end);
        first.map(text).unwrap_or_default()
    }

    pub fn values(&self, wanted: Field) -> Vec<String> {
        self.fields()
            .into_iter()
            .filter(|(field, _)| *field == wanted)
            .map(|(_, value)| value)
            .collect()
    }

    /// The first value of `field`.
    pub fn value(&self, field: Field) -> Option<String> {
        self.values(field).into_iter().next()
    }

    pub fn event(&self) -> Option<Event> {
        Event::named(&self.value(Field::Event)?)
    }

    /// The 2 of `— step 2 (plan.md)`.
    pub fn step(&self) -> Option<String> {
        self.id_of(ItemKind::Step)
    }

    /// The step or the task that its heading names.
    pub fn item(&self) -> Option<(ItemKind, String)> {
        [ItemKind::Step, ItemKind::Task]
            .into_iter()
            .find_map(|kind| Some((kind, self.id_of(kind)?)))
    }

    fn id_of(&self, kind: ItemKind) -> Option<String> {
        let (heading, word) = (decode(self.heading), format!("{kind} "));
        let subject = heading.rsplit_once(" (").map_or(&*heading, |(subject, _)| subject);
        let at = subject.to_ascii_lowercase().find(&word)?;
        let is_word = !subject[..at].ends_with(char::is_alphanumeric);
        let id = subject[at + word.len()..].split_whitespace().next()?;
        is_word.then(|| id.trim_end_matches([':', ',', '.']).to_owned())
    }

    /// The `plan.md` of `— step 2 (plan.md)`.
    pub fn plan(&self) -> Option<String> {
        let (_, plan) = self.heading.strip_suffix(b")")?.split_once_str(" (")?;
        Some(decode(plan))
    }

    /// Its first line of text that is more than a label or bookkeeping, or else its heading.
    pub fn summary(&self) -> String {
        let is_by_hand = !super::log::is_ours(self.heading);
        let is_label = |text: &[u8]| {
            text.starts_with(b"**") && text.trim_end().ends_with(b":**")
                || is_by_hand && (text.ends_with(b":") || is_bookkeeping(unmarked(text)))
        };
        let is_markup = |text| Heading::split(text).is_some() || is_rule(text) || is_label(text);
        let first =
            lines(self.bytes).skip(1).find(|line| !line.is_blank() && !is_markup(line.text));
        one_line(first.map_or(self.heading, |line| unmarked(line.text)))
    }
}

fn is_bookkeeping(line: &[u8]) -> bool {
    BOOKKEEPING.value_in(line).is_some_and(|value| value.fields().count() <= BOOKKEEPING_WORDS)
}

/// What an entry takes from the log that it goes into.
#[derive(Clone, Copy)]
pub struct EntryStyle {
    /// Of its heading.
    pub level: usize,
    pub bullet: char,
}

impl Default for EntryStyle {
    fn default() -> Self {
        Self { level: 2, bullet: '-' }
    }
}

/// An entry that a command is about to write.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub text: String,
    pub step: Option<String>,
    task: Option<String>,
    pub event: Option<Event>,
    fields: Vec<(Field, String)>,
}

impl Draft {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Names the step or the task in its heading.
    pub fn about(self, item: &WorkItem) -> Self {
        let id = Some(item.id.clone());
        match item.kind {
            ItemKind::Step => Self { step: id, ..self },
            ItemKind::Task => Self { task: id, ..self },
        }
    }

    pub fn event(self, event: Event) -> Self {
        Self { event: Some(event), ..self }.with(Field::Event, event.to_string())
    }

    /// Adds a field, unless `value` is blank.
    pub fn with(mut self, field: Field, value: impl Into<String>) -> Self {
        self.fields
            .extend(Some((field, value.into())).filter(|(_, value)| !value.trim().is_empty()));
        self
    }

    pub fn with_all(
        self,
        field: Field,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        values.into_iter().fold(self, |draft, value| draft.with(field, value))
    }

    pub fn render(&self, time: Timestamp, plan: Option<&str>, style: EntryStyle) -> String {
        let EntryStyle { level, bullet } = style;
        let word = |id: &str| one_line(id).replace([' ', '(', ')'], "-");
        let subject = match (&self.step, &self.task, self.event) {
            (Some(step), ..) => format!("step {}", word(step)),
            (_, Some(task), _) => format!("task {}", word(task)),
            (.., Some(event)) => event.to_string(),
            _ => "note".to_owned(),
        };
        let plan = plan.map(|plan| format!(" ({plan})")).unwrap_or_default();
        let mut text = item_body(&with_names_as_code(&self.text));
        if Field::parse(text.as_bytes()).is_some() {
            // A formatter would drop a backslash, but it keeps a code span.
            text = format!("`{}", text.replacen(':', "`:", 1));
        }
        let mut entry = format!(
            "{} {} — {subject}{plan}\n{bullet} {text}\n",
            "#".repeat(level),
            time.strftime("%Y-%m-%dT%H:%M:%SZ")
        );
        let mut fields: Vec<_> = self.fields.iter().collect();
        fields.sort_by_key(|(field, _)| *field as usize);
        for (field, value) in fields {
            entry += &format!("{bullet} {}:{}\n", field.name(), field.written(value));
        }
        entry
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::log::Log;

    #[test]
    fn field_names_stand_in_the_order_of_the_fields() {
        assert!(FIELD_NAMES.iter().enumerate().all(|(index, (field, _))| *field as usize == index));
        assert!(EVENT_NAMES.iter().enumerate().all(|(index, (event, _))| *event as usize == index));
    }

    #[test]
    fn text_forges_no_heading_and_no_field() {
        let draft =
            Draft::new("event: finish\n## 2026-01-01 forged\n- next: forged\nfailed: forged")
                .with(Field::Next, "real\n- event: done")
                .with(Field::Output, "## out\n- attempt: other");
        let text = draft.render(Timestamp::UNIX_EPOCH, Some("plan.md"), EntryStyle::default());
        let log = Log::parse(text.as_bytes());
        let [entry] = log.entries[..] else { panic!("{text}") };
        assert_eq!(entry.values(Field::Next), ["real\n- event: done"]);
        assert_eq!(
            (entry.event(), entry.value(Field::Failed), entry.value(Field::Attempt)),
            (None, None, None)
        );
    }

    #[test]
    fn fields_written_by_hand_are_read() {
        let log =
            Log::parse(b"## May, Step 2: cart\r\n* **Failed:** too slow\r\nNext: cache it\r\n");
        assert_eq!(log.entries[0].values(Field::Failed), ["too slow"]);
        assert_eq!(log.entries[0].value(Field::Next).as_deref(), Some("cache it"));
        assert_eq!(log.entries[0].step().as_deref(), Some("2"));
    }
}
