//! A log as a list of entries.

use std::ops::Range;

use super::date::Stamp;
use super::entry::Entry;
use super::markdown::{Heading, prose_until};
use super::text::{Line, insert_block};

/// What `init` writes. It holds no entry, so it may be replaced.
pub const EMPTY_LOG: &str = "# Log\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    OldestFirst,
    NewestFirst,
}

pub struct Log<'a> {
    bytes: &'a [u8],
    /// Oldest first, whichever way the file runs.
    pub entries: Vec<Entry<'a>>,
    /// Sections that are advice to keep in mind, not events.
    pub standing: Vec<Range<usize>>,
    pub order: Order,
}

impl<'a> Log<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        let heading = |line: &Line<'a>| Heading::parse(*line).filter(|heading| heading.level == 2);
        let is_dated =
            |line: &Line<'a>| heading(line).is_some_and(|h| Stamp::find(h.title).is_some());
        let starts: Vec<_> = prose_until(bytes, is_dated).iter().filter_map(heading).collect();
        let ends = starts.iter().skip(1).map(|next| next.line.start).chain([bytes.len()]);
        let entries = starts.iter().zip(ends).map(|(start, end)| Entry {
            heading: start.title,
            bytes: &bytes[start.line.start..end],
            start: start.line.start,
        });
        Self { bytes, entries: entries.collect(), standing: Vec::new(), order: Order::OldestFirst }
    }

    /// The file with `entry` added at the end where a file of `order` has its newest.
    pub fn with(&self, entry: &[u8], order: Order) -> Vec<u8> {
        let top = self
            .entries
            .iter()
            .map(|entry| entry.start)
            .min()
            .filter(|_| order == Order::NewestFirst);
        insert_block(self.bytes, top.unwrap_or(self.bytes.len()), entry)
    }
}
