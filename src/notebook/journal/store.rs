//! What the journal's file holds.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize, Serializer};

use crate::config::Config;
use crate::git::Id;
use crate::guard::secrets;
use crate::memory::text::{clip, filled_lines, one_line};
use crate::notebook::Notebook;
use crate::state_file::StateFile;

/// Each list of the journal keeps this many of its newest.
pub const KEPT: usize = 1000;

#[derive(Default, Serialize, Deserialize)]
pub struct Journal {
    /// The log's, oldest first.
    entries: Vec<JournalEntry>,
    /// All others. They are apart so that an older release takes none for a log entry.
    #[serde(default)]
    items: Vec<JournalEntry>,
    /// The keys of what commands wrote. None of that is another entry reworded.
    pub written: Vec<String>,
    /// The keys of what must not come back.
    pub forgotten: Vec<String>,
    /// Dropped commits that took nothing with them.
    pub cleared: Vec<Id>,
}

/// What is lost and brought back as one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Piece {
    #[default]
    LogEntry,
    Lesson,
    Risk,
    Handoff,
    /// That a lesson was superseded or retired.
    Ending,
    Task,
    /// That a task was blocked, and why.
    Blocker,
    /// A whole note that git ignores. Its key is its path.
    File,
}

impl Piece {
    pub fn noun(self) -> &'static str {
        match self {
            Self::LogEntry => "log entry",
            Self::Lesson => "lesson",
            Self::Risk => "risk",
            Self::Handoff => "handoff",
            Self::Ending => "lesson ending",
            Self::Task => "task",
            Self::Blocker => "task blocker",
            Self::File => "ignored file",
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct JournalEntry {
    #[serde(default)]
    pub piece: Piece,
    #[serde(serialize_with = "as_text_if_possible")]
    pub text: BString,
    pub(super) key: String,
    /// The file that had it, if that is a task list or belongs to a unit of work.
    #[serde(default, rename = "list", skip_serializing_if = "Option::is_none")]
    pub(super) file: Option<String>,
    /// For a log entry, the keys of the others that had its heading.
    pub(super) namesakes: Vec<String>,
    /// For an item, the digests of the committed versions of its file that lacked it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) added_to: Vec<String>,
    pub(super) origin: Origin,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// It was not committed, and `head` was checked out.
    WorkTree {
        root: PathBuf,
        head: Option<Id>,
    },
    DroppedCommit(Id),
}

fn as_text_if_possible<S: Serializer>(bytes: &BString, serializer: S) -> Result<S::Ok, S::Error> {
    match bytes.to_str() {
        Ok(text) => serializer.serialize_str(text),
        Err(_) => serializer.serialize_bytes(bytes),
    }
}

impl JournalEntry {
    pub(super) fn new(piece: Piece, key: String, text: &[u8], origin: Origin) -> Self {
        let (file, namesakes, added_to) = Default::default();
        Self { piece, text: text.into(), key, file, namesakes, added_to, origin }
    }

    /// The file that it belongs in.
    pub fn path<'a>(&'a self, config: &'a Config) -> &'a str {
        self.file.as_deref().unwrap_or(match self.piece {
            Piece::LogEntry => &config.log.path,
            Piece::Lesson | Piece::Risk | Piece::Handoff | Piece::Ending => &config.lessons.path,
            Piece::Task | Piece::Blocker => &config.tasks.path,
            Piece::File => &self.key,
        })
    }

    /// Its first two lines, or a file's path.
    pub fn summary(&self) -> String {
        if self.piece == Piece::File {
            return one_line(&self.key);
        }
        if let Some(title) = super::items::record_title(self) {
            return clip(&title, 120);
        }
        let words = filled_lines(&self.text).take(2).map(|line| one_line(line.text));
        clip(words.collect::<Vec<_>>().join(" ").trim_start_matches(['#', '-', ' ']), 120)
    }

    pub(super) fn has_secret(&self) -> bool {
        !secrets::scan(&self.text).is_empty()
    }

    /// Whether it is for another work tree to miss.
    pub(super) fn is_elsewhere(&self, here: &Path) -> bool {
        matches!(&self.origin, Origin::WorkTree { root, .. } if root != here && root.exists())
    }
}

impl Journal {
    pub fn all(&self) -> impl Iterator<Item = &JournalEntry> {
        self.entries.iter().chain(&self.items)
    }

    /// Adds those that it does not hold.
    pub fn add(&mut self, new: Vec<JournalEntry>) {
        let known: HashSet<_> = self.all().map(|entry| entry.key.clone()).collect();
        for entry in new.into_iter().filter(|entry| !known.contains(&entry.key)) {
            match entry.piece {
                Piece::LogEntry => self.entries.push(entry),
                _ => self.items.push(entry),
            }
        }
    }

    pub fn retain(&mut self, stays: impl Fn(&JournalEntry) -> bool) {
        self.entries.retain(&stays);
        self.items.retain(&stays);
    }
}

fn trim<T>(list: &mut Vec<T>) {
    list.drain(..list.len().saturating_sub(KEPT));
}

impl Notebook {
    fn journal_file(&self) -> StateFile {
        StateFile::at(&self.repo.common_dir(), "journal.json")
    }

    pub(super) fn journal(&self) -> Journal {
        self.journal_file().read()
    }

    pub(super) fn update_journal(&self, change: impl FnOnce(&mut Journal)) -> Result<()> {
        self.journal_file().update(|journal: &mut Journal| {
            change(journal);
            trim(&mut journal.entries);
            trim(&mut journal.items);
            trim(&mut journal.written);
            trim(&mut journal.forgotten);
            trim(&mut journal.cleared);
        })
    }
}
