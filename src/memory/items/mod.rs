//! A piece of work. A plan's steps and a queue's tasks are both read into [`WorkItem`].

mod mentions;
mod order;

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::boxes::Boxes;
use super::label::{ItemState, plain};
use super::markdown::unmarked;
use super::text::{clip, decode, lines, one_line};
use crate::error::refuse;

pub use mentions::read_mentions;
pub use order::{
    drop_waits_for_wholes, has_parts_left, is_closed_in_parts, is_untouched, nest_by_number,
    next_ready, order_warnings, priority_of, settle_parts, wholes,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ItemKind {
    Step,
    Task,
}

impl fmt::Display for ItemKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What shows that an item is done, the weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ClosedBy {
    /// Words, or a tick.
    Claim,
    /// A command that the agent chose.
    Command,
    /// A command that a human chose.
    Check,
}

impl fmt::Display for ClosedBy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct WorkItem {
    pub kind: ItemKind,
    /// Unique in its list, without spaces or parentheses.
    pub id: String,
    /// The path of its task list, if another list uses its id too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub list: Option<String>,
    pub title: String,
    /// How many lines of `text` hold the title.
    #[serde(skip)]
    pub title_lines: usize,
    pub state: ItemState,
    /// The ids of the items that have to be closed first.
    pub after: Vec<String>,
    /// The command that its `check:` names.
    pub check: Option<String>,
    /// `None` unless it is done.
    pub closed_by: Option<ClosedBy>,
    pub evidence: Option<String>,
    /// When it was closed, as its tracker writes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closed_at: Option<String>,
    /// When it last changed, as its tracker writes it.
    #[serde(skip)]
    pub changed_at: Option<String>,
    /// Why it is blocked, while it is.
    pub blocked: Option<String>,
    /// Why it was closed undone.
    pub skipped: Option<String>,
    /// Lower numbers come first. An item without one comes last.
    pub priority: Option<i64>,
    /// The title of its phase.
    pub phase: Option<String>,
    /// How many items it is a part of.
    pub depth: usize,
    pub line: usize,
    /// All of it, word for word.
    pub text: String,
    /// Where the item that it is a part of stands in their list, which is ahead of it.
    #[serde(skip)]
    pub parent: Option<usize>,
}

impl WorkItem {
    /// Whether it names a check, and was closed by words alone.
    pub fn is_unchecked_claim(&self) -> bool {
        self.check.is_some() && self.closed_by == Some(ClosedBy::Claim)
    }

    pub fn new(kind: ItemKind, id: String, title: String, state: ItemState) -> Self {
        Self {
            kind,
            id,
            list: None,
            title,
            title_lines: 1,
            state,
            after: Vec::new(),
            check: None,
            closed_by: (state == ItemState::Done).then_some(ClosedBy::Claim),
            evidence: None,
            closed_at: None,
            changed_at: None,
            blocked: None,
            skipped: None,
            priority: None,
            phase: None,
            depth: 0,
            line: 0,
            text: String::new(),
            parent: None,
        }
    }

    /// What to give a command, which then takes this item whichever list is the first by then.
    pub fn name(&self) -> String {
        item_name(self.list.as_deref(), &self.id)
    }

    /// `task 2`.
    pub fn kind_and_name(&self) -> String {
        format!("{} {}", self.kind, self.name())
    }

    /// Whether it is done or skipped.
    pub fn is_closed(&self) -> bool {
        self.state.is_closed()
    }

    pub fn require_unfinished(&self) -> Result<()> {
        let (kind, name) = (self.kind, self.name());
        if self.is_closed() {
            refuse!("{kind} {name} is {}", self.state; "run `git scratch {kind} reopen {name} -m WHY` first");
        }
        Ok(())
    }

    /// Moves it to `state`, and forgets what held only in the state before.
    pub fn set_state(&mut self, state: ItemState) {
        if state != self.state {
            self.state = state;
            self.closed_by = (state == ItemState::Done).then_some(ClosedBy::Claim);
            (self.evidence, self.blocked, self.skipped) = (None, None, None);
        }
    }

    pub fn first_line(&self) -> &str {
        self.text.lines().next().unwrap_or_default()
    }

    /// Whether its own box or one below it is ticked.
    pub fn has_a_tick(&self) -> bool {
        Boxes::of(self.text.as_bytes()).ticked > 0
    }

    /// Adds the `lines` onto which its title was wrapped.
    pub fn with_wrapped(mut self, lines: &[&[u8]]) -> Self {
        if !lines.is_empty() {
            self.title = plain(&bstr::join(" ", [self.title.as_bytes()].iter().chain(lines)));
        }
        Self { title_lines: 1 + lines.len(), ..self }
    }

    /// Equal for two items that say the same, apart from their numbers, ticks and white space.
    pub fn substance(&self) -> String {
        let first = self.first_line();
        // A row holds more than its title on its first line.
        let cells = first.trim().strip_prefix('|').and_then(|row| row.split_once('|'));
        let body =
            lines(self.text.as_bytes()).skip(self.title_lines).map(|line| unmarked(line.text));
        let head = cells.map_or(&*self.title, |(_, rest)| rest);
        let text = decode(&bstr::concat([head.as_bytes()].into_iter().chain(body)));
        let text = ["[x]", "[X]", "[ ]"].iter().fold(text, |text, tick| text.replace(tick, ""));
        text.replace(|c: char| c.is_whitespace() || ItemState::of_sign(c).is_some(), "")
    }
}

/// `step 2 (Write the queries)`.
impl fmt::Display for WorkItem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.kind_and_name(), clip(&one_line(&self.title), 60))
    }
}

/// `2`, or `docs/TODO.md:2` where the id needs its list.
pub fn item_name(list: Option<&str>, id: &str) -> String {
    list.map_or_else(|| id.to_owned(), |list| format!("{list}:{id}"))
}

/// The id in `name`, if that starts with the path of `list`.
pub fn id_in<'n>(list: &str, name: &'n str) -> Option<&'n str> {
    bare_id(name).strip_prefix(list)?.strip_prefix(':')
}

/// The item with `id`, also when that is typed as `Step 2.`, `#2` or in other letter case.
pub fn find_item<'i>(items: &'i [WorkItem], id: &str) -> Option<&'i WorkItem> {
    let bare = bare_id(id).to_lowercase();
    let exact = items.iter().find(|item| item.id == id);
    exact.or_else(|| items.iter().find(|item| item.id.to_lowercase() == bare))
}

/// The 2 of `Step 2.`
pub fn bare_id(id: &str) -> &str {
    let id = id.trim().trim_end_matches(['.', ':']);
    let is_kind = |word: &str| ["step", "task"].iter().any(|kind| word.eq_ignore_ascii_case(kind));
    let unnamed = id.split_once(' ').filter(|(word, _)| is_kind(word));
    unnamed.map_or(id, |(_, id)| id.trim()).trim_start_matches('#')
}
