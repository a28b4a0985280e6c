//! Finding the step that an entry is about, which may have been written under another plan.

use std::collections::HashMap;

use anyhow::Result;

use super::Record;
use super::replay::ItemFinder;
use crate::config::beside;
use crate::memory::entry::Event;
use crate::memory::items::{ItemKind, WorkItem};
use crate::memory::plan::Plan;
use crate::snapshot::{Files, Snapshot};

/// How many commits are searched for a plan that is gone.
const RENAME_SEARCH: usize = 200;

/// What happened under an earlier version of a plan holds for a step whose text is unchanged. What happened
/// under another unit's plan holds only if that was copied or renamed.
pub(super) struct StepFinder<'a> {
    notes: &'a Snapshot<'a>,
    active: &'a str,
    /// The version that the entries so far have named last.
    version: String,
    /// For each version, how its steps are found and where they stand in the active one.
    versions: HashMap<String, (ItemFinder, Vec<Option<usize>>)>,
    /// For the plans of other units, whether the active one is a copy.
    is_copied: HashMap<String, bool>,
}

impl<'a> StepFinder<'a> {
    pub fn new(notes: &'a Snapshot<'a>, active: &'a str) -> Self {
        let (versions, is_copied) = Default::default();
        Self { notes, active, version: active.to_owned(), versions, is_copied }
    }

    /// The place among `steps` of the one that `record` changes. It takes the entries oldest first, and
    /// closes the steps that an earlier version shows as closed.
    pub fn find(&mut self, record: &Record, steps: &mut [WorkItem]) -> Result<Option<usize>> {
        let (config, named) = (&self.notes.config, record.entry().plan());
        // In the archive, the versions stand in another folder than the entries name.
        let version = named.as_ref().map(|path| beside(self.active, path));
        if let Some(version) = version.filter(|path| config.plan_version(path).is_some()) {
            self.version = version;
        }
        if !record.event.is_some_and(Event::changes_an_item) {
            return Ok(None);
        }
        if !self.versions.contains_key(&self.version) {
            self.versions.insert(self.version.clone(), self.read_version(steps)?);
        }
        let (finder, places) = &self.versions[&self.version];
        let place = finder.find(record).and_then(|at| places[at]);
        let is_elsewhere =
            |path: &String| config.work_of(self.active).is_some() && config.is_of_other_work(path);
        let Some(other) = named.filter(|path| place.is_some() && is_elsewhere(path)) else {
            return Ok(place);
        };
        if !self.is_copied.contains_key(&other) {
            self.is_copied.insert(other.clone(), is_copy_of(self.notes, &other, steps)?);
        }
        Ok(place.filter(|_| self.is_copied[&other]))
    }

    fn read_version(&self, steps: &mut [WorkItem]) -> Result<(ItemFinder, Vec<Option<usize>>)> {
        if self.version == self.active {
            let places = (0..steps.len()).map(Some).collect();
            return Ok((ItemFinder::new(ItemKind::Step, steps), places));
        }
        let earlier = Plan::parse(&self.notes.committed(&self.version)?.unwrap_or_default()).steps;
        carry_over(&earlier, steps);
        Ok((ItemFinder::new(ItemKind::Step, &earlier), counterparts(&earlier, steps)))
    }
}

/// Whether `steps` have most of those of the last version of the plan at `path`, word for word.
fn is_copy_of(notes: &Snapshot<'_>, path: &str, steps: &[WorkItem]) -> Result<bool> {
    let (repo, mut bytes, mut next) = (notes.repo, notes.get(path)?, notes.commit);
    for _ in 0..RENAME_SEARCH {
        let Some(id) = next.filter(|_| bytes.is_none()) else { break };
        let commit = repo.commit(id)?;
        if repo.would_fetch(commit.tree)? {
            break;
        }
        (bytes, next) = (repo.file(commit.tree, path)?, commit.parents.first().copied());
    }
    let earlier = Plan::parse(&bytes.unwrap_or_default()).steps;
    Ok(counterparts(&earlier, steps).iter().flatten().count() * 2 > earlier.len())
}

/// For each of `earlier`, where the step that says the same stands in `later`.
fn counterparts(earlier: &[WorkItem], later: &[WorkItem]) -> Vec<Option<usize>> {
    let mut places: HashMap<String, Vec<usize>> = HashMap::new();
    for (at, step) in later.iter().enumerate().rev() {
        places.entry(step.substance()).or_default().push(at);
    }
    earlier.iter().map(|step| places.get_mut(&step.substance())?.pop()).collect()
}

/// Closes each of `later` that says the same as a closed one of `earlier`.
pub fn carry_over(earlier: &[WorkItem], later: &mut [WorkItem]) {
    for (step, place) in earlier.iter().zip(counterparts(earlier, later)) {
        if let Some(at) = place.filter(|_| step.is_closed()) {
            later[at].set_state(step.state);
        }
    }
}
