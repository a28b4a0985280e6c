//! What the prelude has said so far, so that it says nothing twice.

use std::collections::HashSet;

use crate::guard::secrets::mask_text;
use crate::memory::label::words;
use crate::memory::markdown::Item;
use crate::memory::passage::GOAL;

/// A shorter line of a passage, such as "Status: done", means something else in each place.
const TELLING_BYTES: usize = 16;

/// Texts are alike if their words are, whatever their case, bullets, emphasis and `Goal:` label.
#[derive(Default)]
pub struct Said(HashSet<String>);

fn key(text: &str) -> String {
    let text = text.as_bytes();
    let text = Item::parse(text).map_or(text, |item| item.text);
    words(GOAL.value_in(text).filter(|goal| !goal.is_empty()).unwrap_or(text))
}

impl Said {
    pub fn has(&self, text: &str) -> bool {
        self.0.contains(&key(text))
    }

    pub fn note(&mut self, text: &str) {
        self.is_new(text);
    }

    /// Notes `text`, and tells whether that was the first time.
    pub fn is_new(&mut self, text: &str) -> bool {
        let key = key(text);
        key.is_empty() || self.0.insert(key)
    }

    pub fn note_lines(&mut self, text: &str) {
        text.lines().for_each(|line| self.note(line));
    }

    /// The lines of `text` that were not said before it, which are then noted.
    pub fn news_in(&mut self, text: &str) -> String {
        if text.lines().all(|line| line.is_empty() || self.has(line)) {
            return String::new();
        }
        let is_news = |line: &&str| line.len() < TELLING_BYTES || !self.has(line);
        // A line that is left out may be all that shows the next ones to be a key.
        let masked = if text.lines().all(|line| is_news(&line)) { text } else { &mask_text(text) };
        let kept = text.lines().zip(masked.lines()).filter(|(line, _)| is_news(line));
        let news = kept.map(|(_, shown)| shown).collect::<Vec<_>>().join("\n");
        self.note_lines(text);
        news.replace("\n\n\n", "\n").trim().to_owned()
    }
}
