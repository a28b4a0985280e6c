//! Lessons that stand in a file which the heir does not take, such as a log or a state.

use std::collections::HashSet;

use anyhow::Result;

use super::{Bequest, BequestVersions, Heir};
use crate::config::{Config, Holds};
use crate::guard::secrets::mask_text;
use crate::memory::lessons::{self, NewLesson, Scratchpad, Source};
use crate::memory::trackers::is_json;
use crate::notebook::{Notebook, Transaction, today};

impl Bequest<'_> {
    /// The lessons that the attempt added to a file, and that the `successor` will not find in its `result`.
    pub(super) fn lessons_missing_from(
        &self,
        successor: &Config,
        path: &str,
        versions: &BequestVersions,
        result: &[u8],
    ) -> Vec<NewLesson> {
        let (config, holds) = (&self.tip.config, self.tip.config.holds(path));
        let is_unread = self.heir == Heir::OtherPlan && successor.is_of_other_work(path);
        let result = if is_unread { &[] } else { result };
        let is_merged = config.is_ours(path) && !(is_unread && holds == [Holds::Lessons]);
        if is_merged || is_json(path) || holds.iter().all(|job| *job == Holds::Rules) {
            return Vec::new();
        }
        let read = match holds[..] {
            [Holds::Lessons] => Scratchpad::parse,
            _ if holds.contains(&Holds::Log) => Scratchpad::of_log,
            _ => Scratchpad::sections_of,
        };
        let [fork, last, result] = [&*versions.fork, &*versions.last, result].map(read);
        let known: HashSet<_> = fork.all().chain(result.all()).map(|lesson| &lesson.id).collect();
        let mut missing = Vec::new();
        for lesson in last.lessons.iter().filter(|own| !own.superseded && !known.contains(&own.id))
        {
            if self.heir != Heir::OtherPlan || lesson.is_lasting() {
                missing.push(NewLesson::new(
                    lesson.source.unwrap_or(Source::Own),
                    mask_text(&lesson.text),
                ));
            }
        }
        missing
    }
}

/// Adds those of `learned` that the scratchpad does not have, and has never closed.
pub(super) fn add_unknown(
    to: &mut Transaction<'_>,
    successor: &Notebook,
    mut learned: Vec<NewLesson>,
) -> Result<()> {
    if !learned.is_empty() {
        let old = successor.lesson_file()?;
        let pad = Scratchpad::parse(&old);
        let mut known = pad.closed_ids();
        known.extend(pad.all().map(|own| own.id.clone()));
        learned.retain(|lesson| lesson.id().is_some_and(|id| known.insert(id)));
    }
    if learned.is_empty() { Ok(()) } else { add_lessons(to, successor, &learned) }
}

pub(super) fn add_lessons(
    to: &mut Transaction<'_>,
    successor: &Notebook,
    new: &[NewLesson],
) -> Result<()> {
    let path = successor.config.lessons.path.to_string();
    if successor.repo.keeper_of(&path)?.is_some() {
        // A file here would hide the ignored one that the worktrees share.
        return new.iter().try_for_each(|lesson| successor.add_lesson(lesson).map(drop));
    }
    let today = today()?;
    to.update(&path, |old| {
        let mut text = old.map_or_else(|| lessons::skeleton(false).into(), <[u8]>::to_vec);
        for lesson in new {
            text = Scratchpad::parse(&text).with_lesson(lesson, today);
        }
        Ok(Some(text))
    })
}
