//! Telling notes from other files of the same name, such as a page of a product's manual.

use bstr::ByteSlice;

use super::{LayoutFile, Proof};
use crate::config::{Holds, file_name};
use crate::memory::boxes::Boxes;
use crate::memory::date::Stamp;
use crate::memory::label::ItemState;
use crate::memory::log::Log;
use crate::memory::markdown::{headings, prose};
use crate::memory::tasks::Queue;
use crate::memory::text::{filled_lines, split_mark};

/// Below this many folders, a file needs a name or words of a convention's own.
const TEXT_DEPTH: usize = 2;

/// Folders at the top that only agents write in.
const AGENT_FOLDERS: [&str; 11] = [
    ".agent/",
    ".agents/",
    ".ai/",
    ".claude/",
    ".cline/",
    ".codex/",
    ".cursor/",
    ".gemini/",
    ".opencode/",
    ".ralph/",
    ".windsurf/",
];

/// Folders in those that hold notes, where the others hold skills, commands and settings.
const FOR_NOTES: [&str; 6] = ["", "tasks/", "memory/", "notes/", "state/", "context/"];

/// Whether only agents write in `folder`, which ends in its slash.
pub(super) fn is_an_agents_own(folder: &str) -> bool {
    let mut inner = AGENT_FOLDERS.iter().filter_map(|own| folder.strip_prefix(own));
    inner.any(|inner| FOR_NOTES.contains(&inner))
}

/// Where a file lies.
pub(super) struct FilePlace<'a> {
    pub path: &'a str,
    /// Empty, or a folder and its slash.
    pub base: &'a str,
    /// The repository's instructions for agents, such as `AGENTS.md`, if it has any.
    pub instructions: Option<&'a [u8]>,
}

impl LayoutFile {
    /// Whether the file shows that its layout is in use. `read` is called only if its name does not.
    pub(super) fn is_proven(
        &self,
        setting: &FilePlace<'_>,
        read: impl FnOnce() -> Vec<u8>,
    ) -> bool {
        let FilePlace { path, base, instructions } = *setting;
        let stem = file_name(path).split('.').next().unwrap_or_default();
        let in_capitals = !stem.contains(char::is_lowercase);
        let is_near = base.matches('/').count() <= TEXT_DEPTH;
        let is_for_agents = instructions.is_some()
            && in_capitals
            && is_near
            && (base.is_empty() || base.starts_with("docs/"));
        let is_enough = match self.proof {
            None if self.says.is_empty() => return false,
            Some(Proof::Name) => return true,
            Some(_) if is_an_agents_own(base) => true,
            Some(Proof::Mention) if instructions.is_some_and(|text| text.contains_str(path)) => {
                true
            }
            Some(Proof::Mention) => return !self.says.is_empty() && self.has_its_words(&read()),
            Some(Proof::Capitals) => {
                base.is_empty() || base.starts_with('.') || (in_capitals && is_near)
            }
            Some(Proof::Top) => base.is_empty() || is_for_agents,
            Some(Proof::Text) => is_for_agents,
            None => false,
        };
        // Our own files at the top are read by default, whatever they say.
        if base.is_empty() && self.policy.is_some() {
            return true;
        }
        let text = read();
        if self.has_its_words(&text) {
            return true;
        }
        let keeps_progress = || {
            self.holds == [Holds::Tasks]
                && Queue::parse(&text).in_state(ItemState::Done).next().is_some()
        };
        let reads_like_notes = || {
            is_dated(stem) || Boxes::of(&text).any() || has_dated_entry(&text) || keeps_progress()
        };
        self.proof.is_some()
            && (is_enough || (is_near && reads_like_notes()))
            && !is_published(&text, base)
    }

    fn has_its_words(&self, text: &[u8]) -> bool {
        self.says.iter().any(|words| text.contains_str(words))
    }
}

/// Whether `text` is a changelog, or a page for a site generator.
fn is_published(text: &[u8], base: &str) -> bool {
    let title = headings(text).first().map(|heading| heading.title.to_ascii_lowercase());
    let names = ["changelog", "change log", "release notes"];
    let mut lines = filled_lines(split_mark(text).1).map(|line| line.text.trim_ascii());
    let has_front_matter = lines.next() == Some(b"---");
    let mut fields = lines.take_while(|line| *line != b"---");
    let page_keys = ["title:", "layout:", "sidebar", "slug:", "nav_order:", "permalink:"];
    title.is_some_and(|title| names.iter().any(|name| title.ends_with_str(name)))
        || (has_front_matter
            && !base.is_empty()
            && fields.any(|line| page_keys.iter().any(|key| line.starts_with_str(key))))
}

/// Whether a heading or an item starts an entry with its date.
pub(super) fn has_dated_entry(text: &[u8]) -> bool {
    prose(text).iter().any(|line| {
        let is_heading = line.text.starts_with(b"#");
        let start = line.text.trim_start_with(|c| !c.is_alphanumeric());
        (is_heading || start.first().is_some_and(u8::is_ascii_digit))
            && Stamp::find(if is_heading { line.text } else { &start[..start.len().min(12)] })
                .is_some()
    })
}

/// Whether most of its entries, and more than one, are such as "Iteration 3".
pub(super) fn has_numbered_entries(text: &[u8]) -> bool {
    let log = Log::parse(text);
    let numbered = log.dated_ranges().len();
    numbered > 1 && numbered * 2 > log.entries.len()
}

/// Whether `name` starts with a date, as in `2026-02-03-bell`.
pub(in crate::snapshot) fn is_dated(name: &str) -> bool {
    name.get(..10).is_some_and(|start| start.parse::<jiff::civil::Date>().is_ok())
}
