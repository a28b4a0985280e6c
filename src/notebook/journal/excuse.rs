//! Which missing entries are not the journal's to bring back.

use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use super::store::{JournalEntry, Origin};
use super::{items, search};
use crate::git::{Commit, FileKind, Id};
use crate::guard::marker::{Marker, MarkerKind};
use crate::guard::rules::{Remedy, significant};
use crate::guard::{Finding, Gate};
use crate::memory::blocks;
use crate::notebook::Notebook;

const MOST_COMMITS: usize = 1000;

/// What has happened since an entry was last seen.
#[derive(Default)]
struct Since {
    findings: Vec<Finding>,
    is_rewritten: bool,
    /// The keys of the items that reached a commit. The gates have judged what became of them.
    committed: HashSet<String>,
}

/// The keys of those that a human had removed, or whose removal is a finding; and the other entries.
pub fn partition(
    notebook: &Notebook,
    missing: Vec<JournalEntry>,
    dropped: &[Id],
) -> Result<(Vec<String>, Vec<JournalEntry>)> {
    let (mut excused, mut lost, mut known) = (Vec::new(), Vec::new(), HashMap::new());
    let config = &notebook.config;
    let mut paths: BTreeSet<_> = missing.iter().filter_map(|entry| entry.file.clone()).collect();
    paths.extend([&config.lessons.path, &config.tasks.path].map(ToString::to_string));
    for entry in missing {
        let seen = match entry.origin {
            Origin::WorkTree { head, .. } => (head, false),
            Origin::DroppedCommit(tip) => (Some(tip), true),
        };
        let since = match known.entry(seen) {
            Occupied(known) => known.into_mut(),
            Vacant(place) => place.insert(Since::read(notebook, seen, dropped, &paths)?),
        };
        if since.excuses(&entry) {
            excused.push(entry.key);
        } else {
            lost.push(entry);
        }
    }
    Ok((excused, lost))
}

impl Since {
    fn read(
        notebook: &Notebook,
        (seen, was_in_it): (Option<Id>, bool),
        dropped: &[Id],
        paths: &BTreeSet<String>,
    ) -> Result<Self> {
        let repo = &notebook.repo;
        let Some(seen) = seen.filter(|id| repo.has(*id).unwrap_or(false)) else {
            return Ok(Self::default());
        };
        let seen = repo.commit(seen)?;
        let tips = [&search::kept_commits(repo)?[..], dropped].concat();
        let later = repo.latest(&tips, &[seen.id], MOST_COMMITS)?.into_iter();
        let mut later = later.map(|id| repo.commit(id)).collect::<Result<Vec<_>>>()?;
        later.retain(|commit| commit.time >= seen.time);
        let gate = Gate::new(repo);
        let mut findings = Vec::new();
        let (spent, mut is_rewritten) = (Marker::all_in(&seen.message), false);
        for commit in &later {
            let own = gate.own_findings(commit)?;
            let is_fresh =
                |marker: &Marker| marker.kind == MarkerKind::Rewrite && !spent.contains(marker);
            is_rewritten |= gate.markers(commit)?.iter().any(is_fresh)
                && (own.is_empty() || replaces(commit, &seen, was_in_it));
            // A wipe that was dropped in its turn took the entry along, and no gate will see it.
            findings.extend(
                own.into_iter().filter(|f| f.is_approved() || !dropped.contains(&commit.id)),
            );
        }
        let committed = if was_in_it {
            HashSet::new()
        } else {
            committed_items(notebook, &later, dropped, paths)?
        };
        Ok(Self { findings, is_rewritten, committed })
    }

    fn excuses(&self, entry: &JournalEntry) -> bool {
        let lines = significant(&entry.text);
        let lost_it = |finding: &Finding| match &finding.harm.remedy {
            Remedy::EntriesBack(text) => {
                blocks::absent(&blocks::split(&lines), &[significant(text)]).is_empty()
            }
            Remedy::LinesBack(text) | Remedy::PassagesBack { text, .. } => {
                blocks::surplus(&lines, &significant(text)).is_empty()
            }
            _ => false,
        };
        self.is_rewritten
            || self.committed.contains(&entry.key)
            || self.findings.iter().any(lost_it)
    }
}

/// The keys of the items at `paths` in those of `commits` that are still reachable.
fn committed_items(
    notebook: &Notebook,
    commits: &[Commit],
    dropped: &[Id],
    paths: &BTreeSet<String>,
) -> Result<HashSet<String>> {
    let Notebook { repo, config, .. } = notebook;
    let gone = repo.latest(dropped, &search::kept_commits(repo)?, MOST_COMMITS)?;
    let (mut keys, mut read) = (HashSet::new(), HashSet::new());
    for commit in commits.iter().filter(|commit| !gone.contains(&commit.id)) {
        for path in paths {
            if let Some(file) = repo.entry(commit.tree, path)?
                && file.kind == FileKind::File
                && read.insert(file.id)
                && repo.has(file.id)?
            {
                keys.extend(items::keys(config, path, &repo.unlimited_blob(file.id, path)?));
            }
        }
    }
    Ok(keys)
}

/// Whether `commit` amends `seen`, or is the one that should have held what was written on top of it.
fn replaces(commit: &Commit, seen: &Commit, was_in_it: bool) -> bool {
    commit.parents == seen.parents || (!was_in_it && commit.parents.first() == Some(&seen.id))
}
