//! Choosing the active unit of work.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::Result;
use bstr::ByteSlice;

use super::Snapshot;
use super::layout::{self, Pointer};
use super::units::Units;
use crate::config::{
    Config, Holds, Work, WorkReason, file_name, folder_called, is_under, is_within,
};
use crate::error::fail;
use crate::git::{Id, Select};
use crate::memory::entry::{Event, Field};
use crate::memory::log::Log;
use crate::memory::text::{decode, split_mark};

/// Carries `--work`, also to the commands that an agent runs in a loop.
pub const ASKED_WORK: &str = "GIT_SCRATCH_WORK";

/// Set by the loop, which has found that unit. Once a turn has moved it away, no unit is active.
pub const KEPT_WORK: &str = "GIT_SCRATCH_KEPT_WORK";

struct ChosenWork {
    name: String,
    reason: WorkReason,
    /// Of units with that name in several packages, the one nearest to this path is meant.
    near: String,
}

impl ChosenWork {
    fn new(name: &str, reason: WorkReason, near: &str) -> Self {
        Self { name: name.to_owned(), reason, near: near.to_owned() }
    }
}

impl Snapshot<'_> {
    /// The same notes with their paths resolved for the unit `asked`, or else for the active one.
    pub fn for_work(self, asked: Option<&str>) -> Result<Self> {
        let chosen = asked.map(|name| ChosenWork::new(name, WorkReason::Asked, &self.here()));
        self.for_chosen_work(chosen)
    }

    /// Like [`Self::for_work`], for the unit that the file at `path` belongs to.
    pub fn for_work_at(self, path: &str) -> Result<Self> {
        let name = self.config.work_of(path);
        self.for_chosen_work(name.map(|name| ChosenWork::new(name, WorkReason::Asked, path)))
    }

    /// Like [`Self::for_work`], for the unit of an attempt's `plan`, if that belongs to one.
    pub fn for_work_of_plan(self, plan: &str) -> Result<Self> {
        match self.work_of_plan(plan) {
            Some(chosen) if self.config.work().is_none() || self.config.is_of_other_work(plan) => {
                self.for_chosen_work(Some(chosen))
            }
            _ => Ok(self),
        }
    }

    /// The notes of another `branch` at `tip`, under this config. Where each unit has a log, they are
    /// those of the unit that is active there, since only its log tells of the branch.
    pub fn of_branch(&self, branch: &str, tip: Id) -> Result<Self> {
        let notes = self.at(tip)?.on_branch(Some(branch.to_owned()));
        let (config, Some(tree)) = (&self.config, notes.tree) else { return Ok(notes) };
        if !config.has_per_work(Holds::Log) {
            return Ok(notes);
        }
        // Choosing a unit is slow, and most branches have written in no other log.
        let select = Select {
            folder: &|folder| config.may_guard_in(folder),
            file: &|path| path != &*config.log.path && config.holds(path).contains(&Holds::Log),
        };
        let logs = self.repo.changes(self.tree, tree, select)?;
        let is_told = logs.keys().any(|log| notes.text_or_nothing(log).contains_str(branch));
        if is_told { notes.for_work(None) } else { Ok(notes) }
    }

    fn work_of_plan(&self, plan: &str) -> Option<ChosenWork> {
        Some(ChosenWork::new(self.config.work_of(plan)?, WorkReason::Attempt, plan))
    }

    /// The current folder, in a work tree.
    pub fn here(&self) -> String {
        let here = self.is_work_tree().then(|| self.repo.path_of(".".as_ref()).ok());
        here.flatten().as_deref().unwrap_or_default().to_owned()
    }

    fn for_chosen_work(self, chosen: Option<ChosenWork>) -> Result<Self> {
        if !self.config.has_work() {
            return Ok(self);
        }
        let units = Units::of(&self)?;
        let chosen = if chosen.is_some() { chosen } else { self.choose(&units)? };
        let Some(chosen) = chosen else { return Ok(self) };
        let mut config = self.resolved(&chosen, &units);
        if let Some(feature) = self.feature_in(&chosen, &units)? {
            let of_feature = self.resolved(&feature, &units);
            let hides_work = units.is_open(&chosen.name) && !units.is_open(&feature.name);
            if feature.reason == WorkReason::Folder
                || !hides_work && config.writes_like(&of_feature, units.files_of(&chosen.name))
            {
                config = of_feature;
            }
        }
        Ok(self.with_config(Rc::new(config)))
    }

    fn resolved(&self, ChosenWork { name, reason, near }: &ChosenWork, units: &Units) -> Config {
        let others = units.open().filter(|other| other != name).map(str::to_owned).collect();
        let mut files = units.files_of(name).to_vec();
        let folder = self.nearest_namesake(name, &files, near);
        files.retain(|file| folder.as_ref().is_none_or(|folder| is_under(file, folder)));
        let package = files.first().and_then(|file| units.package_around(name, file, &self.config));
        let work = Work { name: name.clone(), reason: *reason, others, folder, package };
        self.config.resolved_for(work, &files, &|folder| units.are_confined_to(folder))
    }

    /// The likeliest feature of a `package`, unless the user or the attempt means the package itself.
    fn feature_in(&self, package: &ChosenWork, units: &Units) -> Result<Option<ChosenWork>> {
        if matches!(package.reason, WorkReason::Asked | WorkReason::Attempt) {
            return Ok(None);
        }
        let features = units.features_of(&package.name, &self.config);
        let Some(file) = features.values().next() else { return Ok(None) };
        let folder = folder_called(file, &package.name).unwrap_or_default();
        let chosen = self.choose_among(features.keys().copied().collect(), folder, units)?;
        Ok(chosen.map(|(name, reason)| ChosenWork::new(name, reason, features[name])))
    }

    /// Like [`Self::for_work`], for the unit that the user asked for, which a work tree must have.
    pub(super) fn for_asked_work(self) -> Result<Self> {
        let asked = std::env::var(ASKED_WORK).ok().filter(|name| !name.is_empty());
        let Some(asked) = asked else { return self.for_work(None) };
        let units = Units::of(&self)?;
        if std::env::var(KEPT_WORK).is_ok_and(|kept| kept == asked)
            && self.is_gone_from_disk(&asked, &units)
        {
            return Ok(self);
        }
        let name = match &units.called(&asked)[..] {
            [name] => Some(name.to_string()),
            _ if !self.is_work_tree() => None,
            [] if !self.config.has_work() => fail!(
                "--work names {asked:?}, but the notes here have no units of work";
                "leave --work out, or put {{work}} in a path of .scratch.toml"
            ),
            [] => fail!(
                "there is no unit of work {asked:?}";
                "name one that has a file, such as: {}", units.by_recency().take(5).collect::<Vec<_>>().join(", ")
            ),
            several => fail!(
                "{asked:?} starts the names of several units of work";
                "give a whole name, such as: {}", several[..several.len().min(5)].join(", ")
            ),
        };
        let Some(name) = name else { return self.for_work(None) };
        // A path may start at the current folder or at the top.
        let from_here = self.repo.path_of(asked.as_ref()).ok().map(|path| path.to_string());
        let is_its_folder = |path: &String| {
            units.files_of(&name).iter().any(|file| is_under(file, path.trim_end_matches('/')))
        };
        let near = from_here.into_iter().chain([asked]).find(is_its_folder);
        let chosen =
            ChosenWork::new(&name, WorkReason::Asked, &near.unwrap_or_else(|| self.here()));
        self.for_chosen_work(Some(chosen))
    }

    /// `unit` is a name, or the folder of one among several with that name.
    fn is_gone_from_disk(&self, unit: &str, units: &Units) -> bool {
        let files = units.files_of(file_name(unit)).iter();
        let mut own = files.filter(|path| !unit.contains('/') || is_under(path, unit));
        self.is_work_tree()
            && !self.is_sparse()
            && own.all(|path| matches!(self.on_disk(path), Ok(None)))
    }

    /// The unit that changed last, if it gave way to the active one only because that has open work.
    pub fn work_just_finished(&self) -> Result<Option<String>> {
        let active = self.config.work().filter(|work| work.reason == WorkReason::OpenWork);
        let Some(active) = active else { return Ok(None) };
        let units = Units::of(self)?;
        Ok(units.changed_after(&active.name).map(str::to_owned))
    }

    /// Whether the unit's plan or task list has changes that are not committed.
    pub fn has_edited_items(&self) -> Result<bool> {
        let is_edited = |path: &str| anyhow::Ok(self.has(path)? && self.is_edited(path)?);
        Ok(is_edited(&self.config.tasks.path)? || is_edited(&self.config.plan.path)?)
    }

    fn choose(&self, units: &Units) -> Result<Option<ChosenWork>> {
        if let Some(chosen) = self.work_of_attempt(units)?.filter(|own| units.has(&own.name)) {
            return Ok(Some(chosen));
        }
        let here = &*self.here();
        let (folder, names) = units_near(here, units);
        let chosen = match self.config.work_at(here) {
            Some(name) => Some((name, WorkReason::Folder)),
            None => self.choose_among(names, folder, units)?,
        };
        Ok(chosen.map(|(name, reason)| ChosenWork::new(name, reason, here)))
    }

    /// The one of `names` that is meant, where these are the units in `folder`.
    fn choose_among<'u>(
        &self,
        mut names: BTreeSet<&'u str>,
        folder: &str,
        units: &'u Units,
    ) -> Result<Option<(&'u str, WorkReason)>> {
        let here = self.here();
        let holds_here = |name: &&str| {
            units
                .files_of(name)
                .iter()
                .filter_map(|file| folder_called(file, name))
                .any(|own| is_within(&here, own))
        };
        let singled_out = (names.iter().copied().find(holds_here).zip(Some(WorkReason::Folder)))
            .or_else(|| self.pointed_at(folder, &names, units).zip(Some(WorkReason::Pointer)))
            .or_else(|| {
                named_by(self.branch.as_deref()?, &names).zip(Some(WorkReason::BranchName))
            });
        if singled_out.is_some() {
            return Ok(singled_out);
        }
        let changed = &names & &units.changed_on_branch(self)?;
        if !changed.is_empty() {
            names.clone_from(&changed);
        }
        Ok(units.likeliest(&names, self).map(|(name, reason)| {
            (name, if changed.is_empty() { reason } else { WorkReason::BranchChange })
        }))
    }

    /// If `files` lie in several folders called `name`, the one that has most of its path in common with `near`.
    /// Of two that are as near and have a file of one name, it is the one that changed last.
    fn nearest_namesake(&self, name: &str, files: &[String], near: &str) -> Option<String> {
        let folders =
            BTreeSet::from_iter(files.iter().filter_map(|file| folder_called(file, name)));
        if folders.len() < 2 {
            return None;
        }
        let own_files = |folder| files.iter().filter(move |file| is_under(file, folder));
        let names = BTreeSet::from_iter(files.iter().map(|file| file_name(file)));
        let rank = |folder| {
            let shared = str::split(folder, '/')
                .zip(near.split('/'))
                .take_while(|(one, other)| one == other);
            let ages = own_files(folder).filter(|_| names.len() < files.len());
            let age = ages.map(|file| self.work_since(file).unwrap_or_default().commits).min();
            (shared.count(), Reverse(age))
        };
        let mut ranked: Vec<_> = folders.into_iter().map(|folder| (rank(folder), folder)).collect();
        ranked.sort();
        let [.., (second, _), (first, folder)] = ranked[..] else { return None };
        (first > second).then(|| folder.to_owned())
    }

    /// The unit of the plan that this branch's `start` entry names. Where each unit has a log, that is in one that the branch changed.
    fn work_of_attempt(&self, units: &Units) -> Result<Option<ChosenWork>> {
        let log = &self.config.as_written().log.path;
        if !log.is_per_work() {
            return Ok(self.work_started_in(log));
        }
        let changed = units.changed_on_branch(self)?;
        let files = changed.iter().flat_map(|name| units.files_of(name));
        let mut logs = files.filter(|file| self.config.holds(file).contains(&Holds::Log));
        Ok(logs.find_map(|log| self.work_started_in(log)))
    }

    fn work_started_in(&self, log: &str) -> Option<ChosenWork> {
        let branch = self.branch.as_deref()?;
        let text = self.current(log).ok()??;
        text.find(branch)?;
        let entries = Log::parse(&text).entries;
        let start = entries.iter().rev().find(|entry| {
            entry.event() == Some(Event::Start)
                && entry.value(Field::Attempt).as_deref() == Some(branch)
        })?;
        self.work_of_plan(&start.plan()?)
    }

    /// The one of `names` that a convention's pointer names, in `folder` or at the top.
    fn pointed_at<'u>(
        &self,
        folder: &str,
        names: &BTreeSet<&'u str>,
        units: &Units,
    ) -> Option<&'u str> {
        let read = |pointer: &Pointer| match pointer {
            Pointer::Variable { variable } => {
                std::env::var(variable).ok().filter(|_| self.is_work_tree())
            }
            Pointer::File { file, key } => {
                let nearby = self.current(&format!("{folder}/{file}")).ok().flatten();
                let bytes = nearby.or_else(|| self.current(file).ok()?)?;
                let text = decode(split_mark(&bytes).1);
                let Some(key) = key else { return Some(text) };
                let fields: BTreeMap<String, serde_json::Value> =
                    serde_json::from_str(&text).ok()?;
                fields.get(key)?.as_str().map(str::to_owned)
            }
        };
        let named = |text: String| names.get(file_name(text.trim().trim_end_matches('/'))).copied();
        layout::pointers().find_map(|pointer| {
            let name = named(read(pointer)?)?;
            let is_forgotten =
                matches!(pointer, Pointer::File { .. }) && units.is_overtaken(name, self);
            (!is_forgotten).then_some(name)
        })
    }
}

/// The nearest folder at or above `folder` that has files of units, and those units.
fn units_near<'a>(mut folder: &'a str, units: &'a Units) -> (&'a str, BTreeSet<&'a str>) {
    loop {
        let is_inside = |file: &String| folder.is_empty() || is_under(file, folder);
        let names: BTreeSet<_> =
            units.by_recency().filter(|name| units.files_of(name).iter().any(is_inside)).collect();
        if folder.is_empty() || !names.is_empty() {
            return (folder, names);
        }
        folder = folder.rsplit_once('/').map_or("", |(above, _)| above);
    }
}

/// The one of `names` that `branch` is named after: `feat/bell` names `002-bell`, and so does `002-ring`.
fn named_by<'u>(branch: &str, names: &BTreeSet<&'u str>) -> Option<&'u str> {
    let branch = file_name(branch);
    let words = |name: &str| {
        name.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-').to_lowercase()
    };
    let number = |name: &str| {
        let start = name.split('-').next().unwrap_or_default().to_owned();
        if start.parse::<u32>().is_ok() && !layout::is_dated(name) { start } else { String::new() }
    };
    let only_one_by = |key: &dyn Fn(&str) -> String| {
        let wanted = key(branch);
        let mut same = names.iter().filter(|name| !wanted.is_empty() && key(name) == wanted);
        same.next().copied().filter(|_| same.next().is_none())
    };
    names.get(branch).copied().or_else(|| only_one_by(&words)).or_else(|| only_one_by(&number))
}
