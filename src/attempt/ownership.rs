//! Whose entry it is.
//!
//! A log holds the entries of many attempts: the base's, this one's, and those that merges brought.
//!
//! - An entry that a command wrote names its attempt, and belongs to that one.
//! - An entry written by hand names none. It belongs to the branch that added it: it is this
//!   attempt's unless the base had it or a merge brought it.
//!
//! Progress counts the attempt's own entries, and in two cases those of others:
//!
//! - An attempt that was cut from this one worked for it, and counts once it is merged back.
//! - A branch that `start` did not make has no attempt of its own, and goes on with the plan that
//!   it finds: that of the last unfinished attempt in its log, with what was closed since.

use std::collections::HashSet;

use anyhow::Result;

use super::record::Key;
use super::{Record, State};
use crate::git::Id;
use crate::memory::entry::{Event, Field};
use crate::snapshot::Snapshot;

/// How many of an attempt's commits are searched for merges.
const MERGE_SEARCH: usize = 1000;

/// How an entry came into this branch's log.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrival {
    FromBase,
    ByMerge,
    WrittenHere,
}

impl State<'_> {
    /// Marks the attempt's own entries, and says for each entry whether progress counts it.
    pub(super) fn mark_own_entries(&mut self) -> Result<Vec<bool>> {
        let starts = self.open_starts()?;
        let started: HashSet<_> = starts.iter().map(|at| self.records[*at].attempt()).collect();
        let helpers: HashSet<_> = (starts.iter().map(|at| &self.records[*at]))
            .filter(|start| {
                self.start.is_some() && start.value(Field::Base) == self.name.as_deref()
            })
            .filter_map(Record::attempt)
            .collect();
        let plan_owner = starts.last().copied();
        // A step was changed on some branch that had no attempt of its own either.
        let is_stray = |record: &Record| {
            self.start.is_none()
                && record.event.is_some_and(Event::changes_an_item)
                && !self.is_named_in(record)
                && !started.contains(&record.attempt())
        };
        let arrivals = self.arrivals(|record| {
            is_stray(record) || record.attempt().is_none() && record.bears_on_state()
        })?;

        let (mut own, mut counted) = (Vec::new(), Vec::new());
        for (at, record) in self.records.iter().enumerate() {
            let is_own = match record.attempt() {
                Some(_) => self.is_named_in(record),
                None => arrivals[at] == Arrival::WrittenHere,
            };
            let is_adopted = match self.start {
                Some(_) => record.attempt().is_some_and(|name| helpers.contains(name)),
                None => {
                    plan_owner
                        .is_some_and(|start| self.records[start].attempt() == record.attempt())
                        || is_stray(record)
                            && arrivals[at] != Arrival::ByMerge
                            && plan_owner < Some(at)
                }
            };
            own.push(is_own);
            counted.push(is_own || is_adopted);
        }
        self.records.iter_mut().zip(own).for_each(|(record, is_own)| record.is_own = is_own);
        Ok(counted)
    }

    fn is_named_in(&self, record: &Record) -> bool {
        let mut names = self.name.iter().chain(&self.notes.branch);
        names.any(|name| record.attempt() == Some(name))
    }

    /// How each entry came. History is read only for those where it `matters`; any other counts as
    /// the base's if it stands above the attempt's first entry.
    fn arrivals(&self, matters: impl Fn(&Record) -> bool) -> Result<Vec<Arrival>> {
        let by_place =
            |at| if Some(at) < self.start { Arrival::FromBase } else { Arrival::WrittenHere };
        let mut arrivals: Vec<_> = (0..self.records.len()).map(by_place).collect();
        let Some(fork) = self.fork().filter(|_| self.records.iter().any(&matters)) else {
            return Ok(arrivals);
        };
        let (inherited, merged) = (self.notes.at(fork)?.tally()?, self.brought_by_merges(fork)?);
        for (record, arrival) in self.records.iter().zip(&mut arrivals) {
            if matters(record) {
                *arrival = match record.key() {
                    key if merged.contains(&key) => Arrival::ByMerge,
                    key if inherited.has(&key) => Arrival::FromBase,
                    _ => Arrival::WrittenHere,
                };
            }
        }
        Ok(arrivals)
    }

    fn brought_by_merges(&self, fork: Id) -> Result<HashSet<Key>> {
        let Snapshot { repo, ref config, commit: Some(tip), .. } = self.notes else {
            return Ok(HashSet::new());
        };
        let mut brought = HashSet::new();
        for merge in repo.first_parent_line(tip, Some(fork), MERGE_SEARCH)? {
            let [ours, theirs @ ..] = &merge.parents[..] else { continue };
            for their in theirs {
                let had = self.notes.at(*ours)?.tally()?;
                let log = self.notes.at(*their)?.committed_records(&config.log.path)?;
                brought.extend(log.iter().map(Record::key).filter(|k| !had.has(k)));
            }
        }
        Ok(brought)
    }
}
