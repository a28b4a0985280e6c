//! One log entry: the fields that commands write, and that people may write by hand.

mod draft;
mod field;

use std::ops::Range;

use bstr::ByteSlice;

use super::date::Stamp;
use super::items::ItemKind;
use super::label::Names;
use super::markdown::{Heading, Item, is_rule, prose, unmarked};
use super::text::{decode, lines, one_line};

pub use draft::{Draft, EntryStyle};
pub use field::{Event, Field};

/// Keys at the top of an entry that tell nothing of what happened.
const BOOKKEEPING: Names =
    Names("date|time|started|status|agent|author|branch|commit|thread|session|状态|日期");
/// A longer value does tell.
const BOOKKEEPING_WORDS: usize = 5;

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

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::memory::log::Log;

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
