//! Whether the loop is getting anywhere.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use super::turn::is_settled;
use super::work::{ItemKey, has_key, key_of};
use crate::memory::items::WorkItem;

const IDLE_TURNS: usize = 3;
/// Turns that change the project count as progress, up to this many on one item.
const TURNS_ON_AN_ITEM: usize = 10;
const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);

#[derive(Default)]
pub struct Pace {
    /// All that was ever seen closed, and all that was seen blocked. To do that again is no progress.
    closed: BTreeSet<ItemKey>,
    blocked: BTreeSet<ItemKey>,
    idle_turns: usize,
    /// The turns on each item since anything was settled.
    turns_on: HashMap<String, usize>,
    /// How many turns in a row were outages.
    outages: u32,
}

impl Pace {
    pub fn starting_from(items: &[WorkItem]) -> Self {
        let mut pace = Self::default();
        pace.settle(items);
        pace
    }

    /// Whether any of `items` is closed or blocked for the first time. If so, counting starts anew.
    pub fn settle(&mut self, items: &[WorkItem]) -> bool {
        let mut has_grown = false;
        for item in items.iter().filter(|item| is_settled(item)) {
            let known = if item.is_closed() { &mut self.closed } else { &mut self.blocked };
            has_grown = has_grown || !has_key(known, item);
            known.insert(key_of(item));
        }
        if has_grown {
            self.idle_turns = 0;
            self.turns_on.clear();
        }
        has_grown
    }

    /// Counts a turn on `item` that left `items`.
    pub fn count_turn(&mut self, item: &WorkItem, items: &[WorkItem], changed_project: bool) {
        self.outages = 0;
        if !self.settle(items) {
            *self.turns_on.entry(item.name()).or_default() += 1;
            self.idle_turns = if changed_project { 0 } else { self.idle_turns + 1 };
        }
    }

    /// An outage that is not waited out counts as a turn without progress.
    pub fn count_outage(&mut self, is_waited_out: bool) {
        self.outages = self.outages.saturating_add(1);
        self.idle_turns += usize::from(!is_waited_out);
    }

    /// How long to wait, if the last turn was an outage.
    pub fn wait_after_outage(&self) -> Option<Duration> {
        let doublings = self.outages.checked_sub(1)?;
        Some(FIRST_WAIT.saturating_mul(2_u32.saturating_pow(doublings)).min(LONGEST_WAIT))
    }

    /// Why a turn on `next` is not worth starting.
    pub fn stall(&self, next: &WorkItem) -> Option<String> {
        if self.idle_turns >= IDLE_TURNS {
            return Some(format!("{IDLE_TURNS} turns without progress"));
        }
        let is_spent =
            self.turns_on.get(&next.name()).is_some_and(|turns| *turns >= TURNS_ON_AN_ITEM);
        is_spent.then(|| format!("{TURNS_ON_AN_ITEM} turns did not close one {}", next.kind))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_doubles_from_a_second_to_a_quarter_of_an_hour() {
        let mut pace = Pace::default();
        assert_eq!(pace.wait_after_outage(), None);
        let mut waits = Vec::new();
        for _ in 0..100 {
            pace.count_outage(true);
            waits.extend(pace.wait_after_outage().map(|wait| wait.as_secs()));
        }
        assert_eq!(waits[..11], [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 900]);
        assert_eq!(waits[99], 900);
    }
}
