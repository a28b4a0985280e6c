//! The named values of an entry, and how each is written.

use std::fmt;

use bstr::ByteSlice;
use serde::Serialize;

use crate::memory::markdown::{item_body, with_names_as_code};
use crate::memory::text::printable;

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

const OUTPUT_FENCE: &str = "```text";

impl Field {
    pub(super) fn name(self) -> &'static str {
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
    pub(super) fn written(self, value: &str) -> String {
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
    pub(super) fn unwrapped(self, value: &str) -> &str {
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
    pub(super) fn parse(text: &[u8]) -> Option<(Self, &[u8])> {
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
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

impl Event {
    pub fn named(name: &str) -> Option<Self> {
        clap::ValueEnum::from_str(name, true).ok()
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
        self.serialize(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn field_names_stand_in_the_order_of_the_fields() {
        assert!(FIELD_NAMES.iter().enumerate().all(|(index, (field, _))| *field as usize == index));
    }
}
