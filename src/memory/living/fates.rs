//! How much of each statement a later version still says.
//!
//! Equal statements are paired first. What is left of the old version is then sought in what is left
//! of the new one, and nowhere else: text that was there before cannot pass for its lost look-alike.

use std::collections::HashSet;
use std::ops::Range;

use super::pool::Pool;
use super::statements::{Statement, Statements};
use super::words::{ByHash, Hashes, Word};
use crate::memory::blocks::unused;

/// The share of its weight that a statement keeps if it was reworded: anywhere in its file, where it
/// stood, and in another file.
const REWORDED: f32 = 0.5;
const REWORDED_IN_PLACE: f32 = 0.25;
const MOVED: f32 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    /// It is there word for word, or its absence is accounted for.
    Kept,
    /// It stood more than once, and stands less often now.
    Repeated,
    Reworded {
        /// How much of it is left, from 0 to 1.
        share: f32,
        /// Whether its first numbers are, which for an entry are its date and its serial number.
        has_numbers: bool,
        /// False if little is left, and that little is its id or lies below its first line.
        has_title: bool,
    },
    /// Other text stands in its place.
    Replaced,
    Dropped,
}

impl Fate {
    pub fn is_lost(self) -> bool {
        matches!(self, Self::Replaced | Self::Dropped)
    }

    /// Like [`Self::is_lost`], also where other work has taken its id.
    pub fn is_lost_as_item(self) -> bool {
        self.is_lost() || matches!(self, Self::Reworded { has_title: false, .. })
    }
}

pub struct Fates<'a> {
    old: &'a Statements<'a>,
    /// One for each old statement.
    pub all: Vec<Fate>,
    /// The positions of the new statements that are no old ones.
    pub fresh: Vec<usize>,
    /// For each word of the old version, how much it says about which statement it is in.
    weights: Vec<f32>,
}

impl<'a> Fates<'a> {
    pub fn follow(old: &'a Statements<'a>, new: &Statements<'_>) -> Self {
        let places = pair(old, new);
        let is_free = unused(&places, new.all.len());
        let fresh =
            (0..new.all.len()).filter(|at| is_free[*at] && new.all[*at].size() > 0).collect();
        let still_said: Hashes = new.all.iter().map(|statement| statement.hash).collect();
        let fate = |(statement, place): (&Statement<'_>, &Option<usize>)| match place {
            None if statement.size() == 0 => Fate::Kept,
            None if still_said.contains(&statement.hash) => Fate::Repeated,
            None => Fate::Dropped,
            Some(_) => Fate::Kept,
        };
        let all = old.all.iter().zip(&places).map(fate).collect();
        let mut fates = Self { old, all, fresh, weights: weights(&old.words) };
        if fates.all.iter().any(|fate| *fate != Fate::Kept) {
            fates.find_rewordings(new, &places);
        }
        fates
    }

    /// Accounts for the statements that `base` had and `other`, the other side of a merge, has not.
    pub fn excuse(&mut self, base: &Statements<'_>, other: &Statements<'_>) {
        let places = pair(base, other);
        let removed = base.all.iter().zip(&places).filter(|(_, place)| place.is_none());
        let removed: Hashes = removed.map(|(statement, _)| statement.hash).collect();
        for (statement, fate) in self.old.all.iter().zip(&mut self.all) {
            if removed.contains(&statement.hash) {
                *fate = Fate::Kept;
            }
        }
    }

    /// Accounts for the statements that moved to `pool`.
    pub fn look_in(&mut self, pool: &Pool) {
        for at in 0..self.all.len() {
            if pool.has_whole(self.old.all[at].hash) {
                self.all[at] = Fate::Kept;
            } else if !matches!(self.all[at], Fate::Kept | Fate::Repeated) {
                let least = self.share(at).max(MOVED);
                self.all[at] = self.reworded(at, pool, least, 0..0).unwrap_or(self.all[at]);
            }
        }
    }

    /// How much of the statements at `positions` is left, from 0 to 1. What stands elsewhere too
    /// counts only `with_repeats`.
    pub fn share_of(&self, positions: impl Iterator<Item = usize>, with_repeats: bool) -> f32 {
        let (mut left, mut whole) = (0.0, 0.0);
        for at in positions {
            let weight: f32 = self.weights_of(at).iter().sum();
            whole += weight;
            if with_repeats || self.all[at] != Fate::Repeated {
                left += weight * self.share(at);
            }
        }
        if whole > 0.0 { left / whole } else { 1.0 }
    }

    /// The largest share of `at` that one of the statements of `new` at `positions` has.
    pub fn most_shared(
        &self,
        at: usize,
        new: &Statements<'_>,
        positions: impl Iterator<Item = usize>,
    ) -> f32 {
        let weights = self.weights_of(at);
        let own: ByHash<_> = self.old.words(at).iter().map(|word| word.hash).zip(weights).collect();
        let shared = positions.map(|other| {
            let words: Hashes = new.words(other).iter().map(|word| word.hash).collect();
            words.iter().filter_map(|word| own.get(word).copied()).sum::<f32>()
        });
        shared.fold(0.0, f32::max) / weights.iter().sum::<f32>()
    }

    fn share(&self, at: usize) -> f32 {
        match self.all[at] {
            Fate::Kept | Fate::Repeated => 1.0,
            Fate::Reworded { share, .. } => share,
            Fate::Replaced | Fate::Dropped => 0.0,
        }
    }

    fn weights_of(&self, at: usize) -> &[f32] {
        &self.weights[self.old.all[at].words.clone()]
    }

    fn find_rewordings(&mut self, new: &Statements<'_>, places: &[Option<usize>]) {
        let mut pool = Pool::default();
        self.fresh.iter().for_each(|at| pool.add(new.words(*at)));
        // For each new position, where the run of fresh statements that starts there ends.
        let mut run_ends: Vec<_> = (0..=new.all.len()).collect();
        let is_free = unused(places, new.all.len());
        for at in (0..new.all.len()).rev().filter(|at| is_free[*at]) {
            run_ends[at] = run_ends[at + 1];
        }
        let (mut gap_start, mut passed) = (0, 0);
        for (at, place) in places.iter().enumerate() {
            if let Some(place) = place {
                (gap_start, passed) = (place + 1, 0);
            } else if self.all[at] == Fate::Dropped {
                let [first, end] = [gap_start, run_ends[gap_start]]
                    .map(|position| self.fresh.partition_point(|fresh| *fresh < position));
                let facing = (first + passed).min(end);
                let near = facing.saturating_sub(1).max(first)..(facing + 2).min(end);
                let otherwise = if first < end { Fate::Replaced } else { Fate::Dropped };
                let mut fate =
                    self.reworded(at, &pool, REWORDED, near.clone()).unwrap_or(otherwise);
                if let Fate::Reworded { share: ..REWORDED, has_title, .. } = &mut fate {
                    let mut titles = near.map(|near| new.title_words(self.fresh[near]));
                    *has_title = titles.any(|title| self.is_title_in(at, title));
                }
                self.all[at] = fate;
                passed += 1;
            }
        }
    }

    /// What `at` became in `pool`, if at `least` that share of it is there. Less is enough in the
    /// statements that are `near` its old place.
    fn reworded(&self, at: usize, pool: &Pool, least: f32, near: Range<usize>) -> Option<Fate> {
        let words = self.old.words(at);
        let weights = self.weights_of(at);
        let whole: f32 = weights.iter().sum();
        let serial = if self.old.all[at].is_heading() { 2 } else { 1 };
        let numbers: Vec<_> =
            (0..words.len()).filter(|at| words[*at].is_number).take(serial).collect();
        let mut best: Option<(bool, f32)> = None;
        let mut consider = |is_found: Vec<bool>, least: f32| {
            let found = weights.iter().zip(&is_found).filter(|(_, is_found)| **is_found);
            let share = found.map(|(weight, _)| weight).sum::<f32>() / whole;
            let candidate = Some((numbers.iter().all(|at| is_found[*at]), share));
            if share >= least && candidate > best {
                best = candidate;
            }
        };
        // A date is seldom in a phrase of its own, since the title after it may change.
        let mut in_phrases = pool.in_phrases(words);
        for number in &numbers {
            in_phrases[*number] |= near.clone().any(|near| pool.holds(near, &words[*number]));
        }
        consider(in_phrases, least);
        let mut anywhere = pool.candidates(words);
        anywhere.retain(|statement| !near.contains(statement));
        let anywhere = anywhere.into_iter().map(|statement| (statement, least));
        for (statement, least) in anywhere.chain(near.map(|near| (near, REWORDED_IN_PLACE))) {
            consider(words.iter().map(|word| pool.holds(statement, word)).collect(), least);
        }
        best.map(|(has_numbers, share)| Fate::Reworded { share, has_numbers, has_title: true })
    }

    /// Whether enough of the first line of `at` is in `title`, in any form and apart from its ids.
    fn is_title_in(&self, at: usize, title: &[Word]) -> bool {
        let stems: HashSet<_> = title.iter().filter_map(|word| word.stem).collect();
        let (mut left, mut whole) = (0.0, 0.0);
        for (word, weight) in self.old.title_words(at).iter().zip(self.weights_of(at)) {
            let Some(stem) = word.stem else { continue };
            whole += weight;
            left += if stems.contains(&stem) { *weight } else { 0.0 };
        }
        left >= whole * REWORDED_IN_PLACE
    }
}

/// A word that the file uses all the time weighs little.
fn weights(words: &[Word]) -> Vec<f32> {
    let mut counts = ByHash::<f32>::default();
    words.iter().for_each(|word| *counts.entry(word.hash).or_default() += 1.0);
    words.iter().map(|word| f32::from(word.letters) / (3.0 + counts[&word.hash])).collect()
}

/// For each statement of `old` that has words, the position of an equal one in `new`. One under the
/// same headings goes first, and none serves twice.
fn pair(old: &Statements<'_>, new: &Statements<'_>) -> Vec<Option<usize>> {
    let mut places = vec![None; old.all.len()];
    let mut is_taken = vec![false; new.all.len()];
    let keys: [fn(&Statement<'_>) -> u64; 2] = [|own| own.hash_in_place, |own| own.hash];
    for key in keys {
        // Each free statement points to the next one with its key.
        let (mut first, mut next) = (ByHash::<Option<usize>>::default(), vec![None; new.all.len()]);
        for at in (0..new.all.len()).rev().filter(|at| !is_taken[*at] && new.all[*at].size() > 0) {
            next[at] = first.entry(key(&new.all[at])).or_default().replace(at);
        }
        for (statement, place) in old.all.iter().zip(&mut places).filter(|(_, p)| p.is_none()) {
            if let Some(free) = first.get_mut(&key(statement))
                && let Some(at) = *free
            {
                (*place, *free, is_taken[at]) = (Some(at), next[at], true);
            }
        }
    }
    places
}
