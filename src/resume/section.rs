//! The parts of the prelude, and what each is due when there is not room for all.

use serde::Serialize;
use serde_json::Value;

/// In the order of printing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SectionKind {
    Answers,
    Warnings,
    Position,
    Goal,
    OutOfScope,
    Canon,
    State,
    Next,
    Waiting,
    Outline,
    Rules,
    Background,
    Standing,
    Entries,
    Failures,
    Lessons,
    Handoff,
    Tasks,
    Progress,
    Gist,
    Status,
    Diffstat,
}

impl SectionKind {
    /// The hundredths of the budget that the first section of this kind keeps, whatever else there is.
    pub(super) fn floor(self) -> usize {
        match self {
            Self::State | Self::Rules => 12,
            Self::Next | Self::Entries | Self::Goal => 9,
            Self::Warnings | Self::Position | Self::Progress | Self::Canon => 6,
            Self::Answers | Self::Waiting | Self::Lessons | Self::Tasks => 5,
            Self::Standing | Self::Failures => 4,
            Self::OutOfScope | Self::Status => 2,
            Self::Outline | Self::Background | Self::Handoff | Self::Gist | Self::Diffstat => 0,
        }
    }

    /// Its weight in sharing out what is left above the floors. The sections of one kind divide it.
    pub(super) fn weight(self) -> usize {
        match self {
            Self::Answers | Self::Canon | Self::Entries | Self::State => 20,
            Self::Next | Self::Waiting | Self::Rules | Self::Gist => 14,
            Self::Warnings | Self::Position => 12,
            Self::Failures | Self::Lessons | Self::Handoff => 10,
            Self::Goal | Self::Tasks | Self::Background => 8,
            Self::Outline | Self::Standing | Self::Progress => 5,
            Self::OutOfScope | Self::Status | Self::Diffstat => 4,
        }
    }

    /// "out of scope".
    pub(super) fn name(self) -> String {
        let name = serde_json::to_value(self).unwrap_or_default();
        name.as_str().unwrap_or_default().replace('_', " ")
    }
}

/// An element of `progress` in `--json`.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum ProgressData<'a> {
    Done {
        path: &'a str,
        id: &'a str,
        text: &'a str,
    },
    /// Of the unit of work that was archived with the list at `path`.
    Goal {
        path: &'a str,
        text: &'a str,
    },
    Commit {
        id: &'a str,
        text: &'a str,
    },
    Written {
        path: &'a str,
        text: &'a str,
    },
}

/// One piece of a section: an entry, a lesson, a passage.
#[derive(Clone, Debug)]
pub struct Block {
    pub text: String,
    /// What `--json` has in its place. Null leaves it out there.
    pub data: Value,
}

impl Block {
    pub fn new(text: impl Into<String>, data: impl Serialize) -> Self {
        Self { text: text.into(), data: serde_json::to_value(data).unwrap_or_default() }
    }

    /// A block that is its own data.
    pub fn text(text: impl Into<String>) -> Self {
        let text = text.into();
        Self { data: text.as_str().into(), text }
    }
}

#[derive(Clone, Debug)]
pub struct Section {
    pub part: SectionKind,
    pub title: String,
    /// The most important first: cuts come off the end.
    pub blocks: Vec<Block>,
    /// What a block is, to count those that were cut: "lesson".
    pub noun: &'static str,
    /// The command that shows what was cut.
    pub command: String,
    /// How many blocks were left out before any cut.
    pub beyond: usize,
    /// How many of the first blocks are a human's words or unfinished work, which are cut last.
    pub pinned: usize,
    /// Blocks are shortened to this many bytes before one is dropped. Without it, only the first is
    /// ever shortened.
    pub excerpt: Option<usize>,
}

impl Section {
    pub fn new(
        part: SectionKind,
        title: impl Into<String>,
        noun: &'static str,
        command: impl Into<String>,
        blocks: impl IntoIterator<Item = Block>,
    ) -> Self {
        let (title, command, blocks) = (title.into(), command.into(), blocks.into_iter().collect());
        Self { part, title, blocks, noun, command, beyond: 0, pinned: 0, excerpt: None }
    }

    /// One text, cut from its end.
    pub fn prose(
        part: SectionKind,
        title: impl Into<String>,
        command: impl Into<String>,
        text: &str,
    ) -> Self {
        let block = Some(text.trim_end()).filter(|text| !text.is_empty()).map(Block::text);
        Self::new(part, title, "line", command, block)
    }

    pub fn all_pinned(self) -> Self {
        Self { pinned: self.blocks.len(), ..self }
    }
}
