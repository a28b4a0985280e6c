//! What is left of abandoned attempts: a ref each, and the entry that `retry` carries on.

use std::collections::HashSet;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::bequest::{Bequest, Heir};
use super::{Record, State};
use crate::git::{Blob, Id, Repo};
use crate::memory::entry::{Event, Field};
use crate::notebook::recall::ABANDONED;
use crate::snapshot::Snapshot;
use crate::state_file::StateFile;

#[derive(Clone)]
pub struct Abandoned {
    pub name: String,
    /// The commit that holds all its files, if this clone has it.
    pub saved: Option<Id>,
    pub time: Option<Timestamp>,
    pub reason: Option<String>,
    pub failures: Vec<String>,
}

impl Abandoned {
    /// The attempts that have a ref, newest first. The commit's message tells their story, so
    /// that no log has to be read.
    pub fn saved(repo: &Repo) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for (name, id) in repo.refs(ABANDONED)? {
            let commit = repo.commit(id)?;
            let records = Record::all_in(&Blob::from(commit.message.into_bytes()));
            let told = Self::told_by(name, records.first());
            all.push(Self { saved: Some(id), time: Some(commit.time), ..told });
        }
        all.sort_by(|one, other| (other.time, &other.name).cmp(&(one.time, &one.name)));
        Ok(all)
    }

    fn told_by(name: String, record: Option<&Record>) -> Self {
        let values =
            |field| record.into_iter().flat_map(move |r| r.values(field)).map(str::to_owned);
        Self {
            name,
            saved: None,
            time: record.and_then(|record| record.entry().time()).map(|time| time.instant()),
            reason: values(Field::Reason).next(),
            failures: values(Field::Failed).collect(),
        }
    }
}

/// The saved commits of the attempts that were abandoned here, and whose notes no new one has taken over.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Unclaimed {
    commits: Vec<Id>,
}

impl Unclaimed {
    fn file(repo: &Repo) -> StateFile {
        StateFile::at(&repo.common_dir(), "unclaimed.json")
    }

    pub(super) fn read(repo: &Repo) -> Self {
        Self::file(repo).read()
    }

    pub(super) fn add(repo: &Repo, commit: Id) -> Result<()> {
        Self::file(repo).update(|all: &mut Self| all.commits.push(commit))
    }

    /// What they leave, oldest first. One that was reopened or dropped has no ref, and leaves nothing.
    pub(super) fn bequests<'a>(&self, notes: &Snapshot<'a>) -> Result<Vec<Bequest<'a>>> {
        let saved =
            if self.commits.is_empty() { Vec::new() } else { notes.repo.refs(ABANDONED)? };
        let mut bequests = Vec::new();
        for commit in &self.commits {
            let Some((name, _)) = saved.iter().find(|(_, id)| id == commit) else { continue };
            let state = State::of_saved(notes, name, *commit)?;
            if let Some(fork) = state.fork() {
                bequests.push(Bequest::of(&state, fork, notes.at(*commit)?, Heir::OtherPlan)?);
            }
        }
        Ok(bequests)
    }

    pub(super) fn claim(&self, repo: &Repo) -> Result<()> {
        if self.commits.is_empty() {
            return Ok(());
        }
        Self::file(repo)
            .update(|all: &mut Self| all.commits.retain(|id| !self.commits.contains(id)))
    }
}

impl<'a> State<'a> {
    /// An abandoned attempt as its branch last had it.
    pub(super) fn of_saved(notes: &Snapshot<'a>, name: &str, saved: Id) -> Result<Self> {
        let tip = notes.repo.commit(saved)?.parents.first().copied().unwrap_or(saved);
        Self::read(notes.of_branch(name, tip)?)
    }

    /// The abandoned attempts that the log tells of, newest first.
    pub fn abandoned_in_log(&self) -> Vec<Abandoned> {
        let ends = self.records.iter().rev().filter(|record| record.is(Event::Abandon));
        ends.filter_map(|end| Some(Abandoned::told_by(end.attempt()?.to_owned(), Some(end))))
            .collect()
    }

    /// Those, and then the others that have a ref. Refs come and go, so a commit alone ignores them.
    pub fn abandoned(&self) -> Result<Vec<Abandoned>> {
        let mut all = self.abandoned_in_log();
        if self.notes.is_work_tree() {
            all.extend(Abandoned::saved(self.notes.repo)?);
        }
        let mut seen = HashSet::new();
        all.retain(|attempt| seen.insert((attempt.name.clone(), attempt.reason.clone())));
        Ok(all)
    }
}
