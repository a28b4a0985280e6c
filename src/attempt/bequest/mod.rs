//! What an attempt that ends leaves to another: canon, lessons and unfinished tasks.
//!
//! Each file is merged into the heir's over their fork. No gate saw the work tree that `abandon`
//! saved, so canon is taken from the last commit that had it by right, and the rules judge each
//! result. A change to canon that a human approved takes its marker along. Where it cannot stand as
//! canon, because the heir has other canon or a marker needs a signature, it becomes a lesson from
//! the user.

mod canon;
mod lessons;
mod merge;

use std::collections::BTreeSet;

use anyhow::Result;

use super::entries::NewEntry;
use super::{ABANDONED, State};
use crate::config::Role;
use crate::error::refuse;
use crate::git::{Blob, Id, Select};
use crate::guard::marker::Marker;
use crate::guard::secrets::mask;
use crate::guard::{Finding, Gate};
use crate::memory::merge::cleanly;
use crate::memory::text::same_text;
use crate::notebook::{Notebook, Transaction};
use crate::snapshot::{Files, Snapshot};
pub(super) use canon::keep_canon_of_plan;
use canon::{canon_in, canon_missing_from, keep_as_lessons};

/// Far more commits than an attempt has.
const HISTORY_SEARCH: usize = 1_000_000;

/// Who takes over, which decides how much is of use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Heir {
    /// It goes on with the same plan, and takes all lessons and the files that the work added.
    SamePlan,
    /// It was picked over this one, and takes all lessons but none of the work.
    Winner,
    /// It takes only what a human said and what is unfinished.
    OtherPlan,
}

pub(super) struct Bequest<'a> {
    name: String,
    heir: Heir,
    /// The path of the plan that it worked on.
    plan: Option<String>,
    /// Its first commit, which has that plan as it was given.
    start: Option<Id>,
    /// What the heir is taken to have already.
    fork: Snapshot<'a>,
    /// What was closed here stays closed.
    kept: Snapshot<'a>,
    tip: Snapshot<'a>,
    /// The work tree as it was at the end.
    last: Snapshot<'a>,
    /// Those of the commits between `fork` and `tip`.
    findings: Vec<Finding>,
}

/// What the heir's commit needs besides the files.
#[derive(Default)]
pub(super) struct Inherited {
    pub entries: Vec<NewEntry>,
    markers: Vec<Marker>,
    /// The heir's plan, if the user has named one among the notes. Nothing is taken out of it.
    named_plan: Option<String>,
}

impl Inherited {
    pub(super) fn beside_plan(named_plan: Option<String>) -> Self {
        Self { named_plan, ..Self::default() }
    }

    pub(super) fn message(&self, subject: &str) -> String {
        let trailers: String = self.markers.iter().map(|marker| format!("\n{marker}")).collect();
        format!("{subject}\n{trailers}\n")
    }
}

/// One file in the versions that bear on it.
struct BequestVersions {
    fork: Blob,
    /// As last committed with no open finding.
    approved: Blob,
    last: Blob,
    markers: Vec<Marker>,
}

impl<'a> Bequest<'a> {
    /// What `state`'s attempt did between `fork` and `last`.
    pub(super) fn of(state: &State<'a>, fork: Id, last: Snapshot<'a>, heir: Heir) -> Result<Self> {
        let (repo, tip) = (state.notes.repo, state.notes.as_committed());
        let commits = repo.latest(&Vec::from_iter(tip.commit), &[fork], HISTORY_SEARCH)?;
        let findings = Gate::new(repo).history(&commits)?;
        let name = state.name.clone().unwrap_or_default();
        Ok(Self {
            name,
            heir,
            plan: state.plan_path(),
            start: commits.first().copied(),
            fork: tip.at(fork)?,
            kept: tip.at(fork)?,
            tip,
            last,
            findings,
        })
    }

    /// For an heir that has the code of `kept`.
    pub(super) fn keeping(self, kept: Snapshot<'a>) -> Self {
        Self { kept, ..self }
    }

    /// Puts the files, for the transaction's next commit. `successor` has the notes where the next attempt reads them.
    pub(super) fn hand_over(
        &self,
        to: &mut Transaction<'_>,
        successor: &Notebook,
        inherited: &mut Inherited,
    ) -> Result<()> {
        let config = &self.tip.config;
        let (mut unplaced, mut learned) = (Vec::new(), Vec::new());
        for path in self.changed_notes(to)? {
            let Some((role, _)) = config.guarding(&path) else { continue };
            let versions = self.versions(&path)?;
            let result = self.hand_over_file(to, inherited, (&path, role), &versions)?;
            let is_carried_whole = role == Role::Plan && self.takes_plan_whole(&path);
            if !matches!(role, Role::Archive | Role::Settings) && !is_carried_whole {
                unplaced.extend(canon_missing_from(config, &path, &versions, &result));
                learned.extend(self.lessons_missing_from(
                    &successor.config,
                    &path,
                    &versions,
                    &result,
                ));
            }
        }
        lessons::add_unknown(to, successor, learned)?;
        keep_as_lessons(to, successor, &self.name, unplaced)
    }

    /// Whether the heir gets the plan at `path` by other means, with all that it says.
    fn takes_plan_whole(&self, path: &str) -> bool {
        let lies_among_notes = self.tip.config.keeps_plan_in_place(path);
        match self.heir {
            Heir::SamePlan => !lies_among_notes || self.plan.as_deref() == Some(path),
            Heir::Winner => !lies_among_notes,
            Heir::OtherPlan => false,
        }
    }

    /// Returns the text that the heir's file has afterwards.
    fn hand_over_file(
        &self,
        to: &mut Transaction<'_>,
        inherited: &mut Inherited,
        (path, role): (&str, Role),
        versions: &BequestVersions,
    ) -> Result<Vec<u8>> {
        let here = to.notebook.notes()?;
        let ours = here.current(path)?.unwrap_or_default();
        let candidates = match inherited.named_plan.as_deref() == Some(path) {
            true => Vec::from_iter(self.with_added_tasks(path, versions, &ours)?),
            false => self.candidates(path, role, versions, &ours)?,
        };
        for candidate in candidates.iter().map(|text| mask(text)) {
            if same_text(&candidate, &ours) {
                return Ok(candidate);
            }
            let Some(markers) = allowed(&here, path, &candidate, versions)? else { continue };
            inherited.markers.extend(markers);
            if role == Role::Log {
                inherited.entries.push(NewEntry::Copy(candidate[ours.len()..].trim_ascii().into()));
                return Ok(candidate);
            }
            to.update(path, |now| {
                if now.is_some_and(|now| *now != *ours) {
                    refuse!("{path} was written to meanwhile"; "run this again");
                }
                Ok(Some(candidate.clone()))
            })?;
            return Ok(candidate);
        }
        let is_other_plan = role == Role::Plan && !self.takes_plan_whole(path);
        if (matches!(role, Role::Tasks | Role::Lessons) || is_other_plan)
            && self.heir == Heir::SamePlan
        {
            to.warnings.push(format!(
                "the attempt's changes to {path} cannot be taken over; they are in {ABANDONED}{}",
                self.name
            ));
        }
        Ok(ours.to_vec())
    }

    /// The guarded files that differ from the fork's, the archive's first, since text may have moved there.
    fn changed_notes(&self, to: &Transaction<'_>) -> Result<Vec<String>> {
        let Snapshot { repo, config, .. } = &self.tip;
        let select = Select {
            folder: &|folder| config.may_guard_in(folder),
            file: &|path| config.guarding(path).is_some(),
        };
        let mut paths = BTreeSet::new();
        for tree in [self.tip.tree, self.last.tree].into_iter().flatten() {
            paths.extend(repo.changes(self.fork.tree, tree, select)?.into_keys());
        }
        paths.extend(self.last.edits().keys().cloned());
        let mut paths = Vec::from_iter(paths);
        let ignored = to.notebook.repo.ignored_among(&paths)?;
        paths.retain(|path| !ignored.contains(path));
        paths.sort_by_key(|path| !config.is_archive(path));
        Ok(paths)
    }

    fn versions(&self, path: &str) -> Result<BequestVersions> {
        let findings = || self.findings.iter().filter(|finding| finding.path == path);
        let broken = findings().find(|finding| finding.is_open() && !finding.rule.guards_growth());
        let approved = match broken.and_then(|finding| finding.commit) {
            Some(commit) => {
                let parent = self.tip.repo.commit(commit)?.parents.first().copied();
                parent.map_or(Ok(None), |parent| self.tip.at(parent)?.committed(path))?
            }
            None => self.tip.committed(path)?,
        };
        let approved = approved.unwrap_or_default();
        let markers = findings().filter(|finding| !finding.rule.guards_growth());
        Ok(BequestVersions {
            fork: self.fork.committed(path)?.unwrap_or_default(),
            last: self.last.get(path)?.unwrap_or_else(|| approved.clone()),
            approved,
            markers: markers.filter_map(Finding::approval).cloned().collect(),
        })
    }
}

/// The markers with which the rules let `path` take `text`, or `None` if they do not.
fn allowed(
    here: &Snapshot<'_>,
    path: &str,
    text: &[u8],
    versions: &BequestVersions,
) -> Result<Option<Vec<Marker>>> {
    let gate = Gate::new(here.repo);
    let parents = gate.next_parents()?;
    let mut new = here.clone();
    new.edit(path, Some(text.to_vec().into()));
    let passes = |markers: &[Marker]| {
        let findings = gate.edited(&parents, &new, markers)?;
        anyhow::Ok(!findings.iter().any(Finding::is_open))
    };
    if passes(&[])? {
        return Ok(Some(Vec::new()));
    }
    // A marker allows any change to canon, so it goes only with the change that it was given for.
    let canon = |text: &[u8]| format!("{}\n", canon_in(&here.config, path, text)).into_bytes();
    let committed = here.committed(path)?.unwrap_or_default();
    let expected = cleanly(&canon(&versions.fork), &canon(&committed), &canon(&versions.approved));
    let may_repeat = here.config.approval.signers.is_none()
        && expected.is_some_and(|expected| same_text(&expected, &canon(text)));
    Ok((may_repeat && passes(&versions.markers)?).then(|| versions.markers.clone()))
}
