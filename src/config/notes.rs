//! What each file holds, and which files are read.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Config, Policy, Role, file_name, is_under};

/// How to read the text of a file that no heading labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Holds {
    Goal,
    Plan,
    Tasks,
    /// The present, which is rewritten by design.
    State,
    Log,
    Lessons,
    /// A constitution, steering files or constraints.
    Rules,
}

impl fmt::Display for Holds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One file in one of its jobs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NoteFile {
    pub path: String,
    pub holds: Holds,
    pub policy: Policy,
}

impl Config {
    /// Whether `path` is guarded, and is not one of the settings.
    pub fn is_note(&self, path: &str) -> bool {
        self.guarding(path).is_some_and(|(role, _)| role != Role::Settings)
    }

    /// Whether `path` follows our own convention, so that advice on our habits applies to it.
    pub fn is_ours(&self, path: &str) -> bool {
        let is_markdown = !path.ends_with(".json") && !path.ends_with(".jsonl");
        is_markdown
            && self
                .guarding(path)
                .is_some_and(|(role, policy)| role != Role::Other && !policy.is_for_working_files())
    }

    /// Whether `path` is a plan of the whole project, which outlasts any attempt.
    pub fn is_roadmap(&self, path: &str) -> bool {
        let is_named_so = file_name(path).to_lowercase().contains("roadmap");
        is_named_so && !self.is_ours(path) && self.work_of(path).is_none()
    }

    /// What `path` holds, whichever unit of work it belongs to.
    pub fn holds(&self, path: &str) -> Vec<Holds> {
        let (written, unit) = (self.as_written(), self.work_of(path));
        let tables = written.tables().into_iter().filter(|(_, table, _)| {
            &***table == path || (unit.is_some() && table.work_in(path) == unit)
        });
        let guards = self.guard.iter().filter(|guard| {
            guard.path.matches(path)
                && (!guard.path.is_per_work() || guard.path.work_in(path) == unit)
        });
        let mut jobs: Vec<_> =
            tables.map(|(holds, ..)| holds).chain(guards.filter_map(|guard| guard.holds)).collect();
        jobs.extend(written.plan_version(path).map(|_| Holds::Plan));
        jobs.sort();
        jobs.dedup();
        jobs
    }

    /// Like [`Self::guarding`], where a further log, task list or file of lessons has the role of the first.
    pub fn job_of(&self, path: &str) -> Option<(Role, Policy)> {
        let (role, policy) = self.guarding(path)?;
        if role != Role::Other {
            return Some((role, policy));
        }
        let role = match self.holds(path)[..] {
            [Holds::Log] => Role::Log,
            [Holds::Lessons] => Role::Lessons,
            [Holds::Tasks] if policy == Policy::Living => Role::Tasks,
            _ => role,
        };
        Some((role, policy))
    }

    /// Whether a walk has to enter `folder` to find the files of [`Self::notes_among`].
    pub fn may_hold_notes_in(&self, folder: &str) -> bool {
        let is_active = |name: &str| {
            self.work().is_some_and(|work| work.name == name || work.owns(name, folder))
        };
        let mut guards = self.guard.iter().filter(|guard| guard.holds.is_some());
        self.tables()
            .iter()
            .chain(&self.as_written().tables())
            .any(|(_, path, _)| is_under(path, folder))
            || guards.any(|guard| {
                guard.path.may_match_in(folder)
                    && guard.path.name_at_work(folder).is_none_or(is_active)
            })
    }

    /// Those of `paths` that are read, by what they hold and then in the order of the tables.
    pub fn notes_among<'p>(&self, paths: &'p [String]) -> Vec<NoteFile> {
        let is_active = |name, path| self.work().is_some_and(|work| work.owns(name, path));
        let is_current =
            |path: &&'p String| self.work_of(path).is_none_or(|name| is_active(name, path));
        let paths: Vec<_> = paths.iter().filter(is_current).collect();
        let newest_plan = paths.iter().filter_map(|path| self.plan_version(path)).max();
        let mut jobs = Vec::new();
        for (holds, path, _) in self.tables() {
            let path = match newest_plan {
                Some(version) if holds == Holds::Plan => self.plan_path(version),
                _ => path.to_string(),
            };
            jobs.extend(paths.iter().find(|known| ***known == path).map(|path| (holds, *path)));
        }
        for (holds, table, _) in self.as_written().tables() {
            jobs.extend(
                paths
                    .iter()
                    .find(|path| ***path == **table && holds != Holds::Plan)
                    .map(|path| (holds, *path)),
            );
        }
        for guard in &self.guard {
            let Some(holds) = guard.holds else { continue };
            let is_named = |path: &&&String| {
                guard.path.matches(path)
                    && (!guard.path.is_per_work()
                        || guard
                            .path
                            .work_in(path)
                            .is_some_and(|name| self.work_of(path) == Some(name)))
            };
            jobs.extend(paths.iter().filter(is_named).map(|path| (holds, *path)));
        }
        jobs.sort_by_key(|(holds, _)| *holds);
        let mut seen = std::collections::BTreeSet::new();
        jobs.retain(|job| seen.insert(*job));
        let note = |(holds, path): (Holds, &String)| {
            let (_, policy) = self.guarding(path).filter(|(role, _)| *role != Role::Archive)?;
            Some(NoteFile { path: path.clone(), holds, policy })
        };
        jobs.into_iter().filter_map(note).collect()
    }
}
