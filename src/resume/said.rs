//! What the prelude has said so far, so that it says nothing twice.

use std::collections::HashSet;
use std::ops::Range;

use crate::guard::secrets::mask_text;
use crate::memory::label::words;
use crate::memory::markdown::{Item, indent_of, prose, unmarked};
use crate::memory::passage::GOAL;

/// A shorter line of a passage, such as "Status: done", means something else in each place.
const TELLING_BYTES: usize = 16;

/// Texts are alike if their words are, whatever their case, bullets, emphasis and `Goal:` label.
#[derive(Default)]
pub struct Said(HashSet<String>);

fn key(text: &str) -> String {
    let text = text.as_bytes();
    let text = unmarked(text);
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

    /// The parts of `text` that were not said before it. All of it is then noted.
    pub fn news_in(&mut self, text: &str) -> String {
        let lines: Vec<_> = text.lines().collect();
        if self.has_all(&lines) {
            return String::new();
        }
        let mut is_kept = vec![true; lines.len()];
        for part in parts(&lines) {
            let own = &lines[part.clone()];
            let header = usize::from(own.len() > 1 && own[0].starts_with('|'));
            if self.has_all(&own[header..]) && own.concat().len() >= TELLING_BYTES {
                is_kept[part].fill(false);
            }
        }
        self.note_lines(text);
        if !is_kept.contains(&false) {
            return text.trim().to_owned();
        }
        // A line that is left out may be all that shows the next ones to be a key.
        let masked = mask_text(text);
        let kept = masked.lines().zip(is_kept).filter_map(|(line, kept)| kept.then_some(line));
        kept.collect::<Vec<_>>().join("\n").trim().to_owned()
    }

    /// Whether `lines` have words, and each line that has was said.
    pub fn has_all(&self, lines: &[&str]) -> bool {
        let mut keys = lines.iter().map(|line| key(line)).filter(|key| !key.is_empty()).peekable();
        keys.peek().is_some() && keys.all(|key| self.0.contains(&key))
    }
}

/// What can be left out without changing the sense of the rest: a table, a numbered list, or a line at the margin
/// with the code and all that is indented below it.
fn parts(lines: &[&str]) -> Vec<Range<usize>> {
    let text = lines.join("\n");
    let is_row = |at: usize| lines.get(at).is_some_and(|line| line.starts_with('|'));
    let prose = prose(text.as_bytes()).into_iter();
    let flush = prose.filter(|line| !line.is_blank() && indent_of(line.text) == 0);
    let starts = flush.map(|line| line.number - 1).filter(|at| *at < lines.len());
    let is_numbered =
        |at: usize| Item::parse(lines[at].as_bytes()).is_some_and(|item| item.is_numbered());
    let (mut bounds, mut above) = (Vec::new(), None);
    for at in starts {
        let goes_on = at > 0 && is_row(at) && is_row(at - 1)
            || is_numbered(at) && above.is_some_and(is_numbered);
        bounds.extend((!goes_on).then_some(at));
        above = Some(at);
    }
    bounds.push(lines.len());
    bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
