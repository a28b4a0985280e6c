//! What one file says is next, and how old that is.

use anyhow::Result;

use super::Next;
use crate::attempt::State;
use crate::memory::items::WorkItem;
use crate::memory::label::words;
use crate::resume::stale::outdated;
use crate::snapshot::{LEFT_BEHIND, MOVED_ON, WorkSince};

pub(super) struct NextClaim {
    pub next: Next,
    pub path: String,
    pub since: WorkSince,
    /// Why it is not believed, as words that follow the path.
    pub doubt: Option<String>,
    /// Why it is not what the file has first, as a sentence.
    pub remark: Option<String>,
}

impl NextClaim {
    /// `next` as the claim of `path`, which is doubted if the work has left that file behind.
    pub fn of(state: &State<'_>, path: &str, next: Next) -> Result<Self> {
        let since = match is_kept_by_commands(state, path) {
            true => WorkSince::default(),
            false => state.notes.work_since(path)?,
        };
        Ok(Self::aged(path, next, since))
    }

    /// Like [`Self::of`], where the work `since` the file changed is known.
    pub fn aged(path: &str, next: Next, since: WorkSince) -> Self {
        let doubt = (since.code_commits >= LEFT_BEHIND).then(|| outdated(since));
        Self { next, path: path.to_owned(), since, doubt, remark: None }
    }

    /// The claim of a turn's `item`. If the one that was `found` is for another, only its remark is kept.
    pub fn for_turn(item: &WorkItem, found: Option<Self>) -> Self {
        let own = Self::aged("", Next::of_item(item), WorkSince::default());
        match found {
            Some(found) if found.next.item() == own.next.item() => Self { doubt: None, ..found },
            found => Self { remark: found.and_then(|found| found.remark), ..own },
        }
    }

    /// A warning for a claim that is believed, though it is old enough to be wrong about as often as right.
    pub fn caveat(&self) -> Option<String> {
        (self.remark.is_none() && self.since.code_commits >= MOVED_ON).then(|| {
            format!(
                "The code has moved on since {} changed, so check that this is still to do.",
                self.path
            )
        })
    }

    /// The `newest` words replace older ones. An item keeps its id for the commands, and is led by them.
    pub fn updated_by(mut self, newest: Self) -> Self {
        if self.next.kind.is_none() {
            return newest;
        }
        let [own, point] =
            [&self, &newest].map(|claim| claim.next.title.clone().unwrap_or_default());
        if words(own.as_bytes()) != words(point.as_bytes()) {
            self.next.lead_with(&format!("Written last: {point}"), &newest.path);
        }
        self
    }
}

/// Our own files, and any in an attempt, are up to date however seldom they change.
pub fn is_kept_by_commands(state: &State<'_>, path: &str) -> bool {
    state.notes.config.is_ours(path)
        || state.start().is_some()
        || state.own().any(|record| record.attempt().is_some() && record.entry().item().is_some())
}
