//! One row of the progress table.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde::Serialize;

use crate::memory::design::progress::StageState;
use crate::memory::text::clip;

#[derive(Clone, Debug, Serialize)]
pub struct Stage {
    /// The row's own number or, without one, its place.
    pub id: String,
    pub title: String,
    pub done_when: String,
    /// `None` where `state_text` is in words that we do not know.
    pub state: Option<StageState>,
    pub state_text: String,
    pub pull_request: String,
    #[serde(skip)]
    pub(super) cells: Vec<Vec<u8>>,
    #[serde(skip)]
    pub(super) line: Range<usize>,
}

impl Stage {
    pub fn is_finished(&self) -> bool {
        self.state.is_some_and(StageState::is_finished)
    }

    pub fn has_code(&self) -> bool {
        self.state.is_some_and(StageState::has_code)
    }

    /// `stage 2 (Move the readers)`
    pub fn name(&self) -> String {
        format!("stage {} ({})", self.id, clip(&self.title, 60))
    }

    /// The row on one line.
    pub fn summary(&self) -> String {
        let state = if self.state_text.is_empty() { "no state" } else { &self.state_text };
        let mut text = format!("{}. [{state}", self.id);
        if !state.contains(&self.pull_request) {
            text += &format!(", {}", self.pull_request);
        }
        text += &format!("] {}", self.title);
        if !self.done_when.is_empty() {
            text += &format!("; done when: {}", self.done_when);
        }
        text
    }
}

/// The stages of `before` that are not in `after`, under their title or renamed.
pub fn dropped<'a>(before: &'a [Stage], after: &'a [Stage]) -> impl Iterator<Item = &'a Stage> {
    let pairs = before.iter().zip(counterparts(before, after));
    pairs.filter_map(|(stage, later)| later.is_none().then_some(stage))
}

/// For each of `stages`, the same stage among `others`. Ids shift when rows come and go, so they
/// only tell which stage was renamed.
pub fn counterparts<'a>(stages: &[Stage], others: &'a [Stage]) -> Vec<Option<&'a Stage>> {
    let titles: HashSet<_> = stages.iter().map(|stage| &stage.title).collect();
    let same: HashMap<_, _> = others.iter().map(|s| ((&s.id, &s.title), s)).collect();
    let by_title: HashMap<_, _> = others.iter().map(|s| (&s.title, s)).collect();
    let renamed = others.iter().filter(|other| !titles.contains(&other.title));
    let by_id: HashMap<_, _> = renamed.map(|stage| (&stage.id, stage)).collect();
    let find = |s: &Stage| {
        same.get(&(&s.id, &s.title)).or(by_title.get(&s.title)).or(by_id.get(&s.id)).copied()
    };
    stages.iter().map(find).collect()
}

/// Each `#12` or `…/pull/12` in `text`, with its number.
pub fn pull_requests(text: &str) -> impl Iterator<Item = (&str, u64)> {
    text.split(|c: char| c.is_whitespace() || "()[]<>,;、（）".contains(c)).filter_map(|word| {
        let (_, rest) = word.split_once("/pull/").or_else(|| word.split_once('#'))?;
        Some((word, rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?))
    })
}
