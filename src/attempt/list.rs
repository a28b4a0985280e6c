//! Every attempt that this clone knows of. Each is read once, and none reads the others.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::{Abandoned, Base, Standing, State, Summary};
use crate::git::Id;
use crate::memory::date::Stamp;
use crate::memory::entry::Event;
use crate::snapshot::Snapshot;

/// The attempts on branches, in archives and abandoned, oldest first.
pub fn list(here: &Snapshot<'_>) -> Result<Vec<Summary>> {
    let mut found: BTreeMap<_, _> =
        abandoned(here)?.into_iter().map(|summary| (summary.name.clone(), summary)).collect();
    let (mut told, mut folders_read) = (Vec::new(), HashSet::new());
    for (notes, is_local) in branches(here)? {
        let known = notes.branch.as_ref().and_then(|name| found.get(name)).map(|known| known.state);
        // The branch of a merged attempt is often left standing, and has no news.
        if known == Some(Standing::Finished) {
            continue;
        }
        for summary in finished_in(&notes, &mut folders_read)? {
            if found.get(&summary.name).is_none_or(|known| known.state == Standing::Active) {
                found.insert(summary.name.clone(), summary);
            }
        }
        let is_turn = |event| matches!(event, Some(Event::Start | Event::Abandon));
        if !notes.records(&mut Vec::new())?.iter().any(|record| is_turn(record.event)) {
            continue;
        }
        let state = State::read(notes)?;
        told.extend(state.abandoned_in_log());
        let is_attempt = state.start().is_some() && !state.is_side_branch()?;
        if let Some(name) = state.notes.branch.as_ref().filter(|_| is_attempt) {
            // A remote's branch lingers after the attempt has ended here.
            let is_news =
                found.get(name).is_none_or(|known| is_local && known.state == Standing::Abandoned);
            if is_news && (is_local || told.iter().all(|ended| ended.name != *name)) {
                found.insert(name.clone(), Summary::active(name, &state)?);
            }
        }
    }
    for ended in told {
        if !found.contains_key(&ended.name) {
            found.insert(ended.name.clone(), Summary::abandoned(here, ended)?);
        }
    }
    let mut all: Vec<_> = found.into_values().collect();
    all.iter_mut()
        .for_each(|summary| summary.is_current = here.branch.as_ref() == Some(&summary.name));
    all.sort_by_key(|summary| summary.time.map(Stamp::instant));
    Ok(all)
}

/// Those that have a ref. The forks of all that share a base are found in one walk.
fn abandoned(here: &Snapshot<'_>) -> Result<Vec<Summary>> {
    let repo = here.repo;
    let mut by_base: BTreeMap<_, Vec<(Id, Summary)>> = BTreeMap::new();
    for ended in Abandoned::saved(repo)? {
        let Some(saved) = ended.saved else { continue };
        let summary = Summary::abandoned(here, ended)?;
        by_base.entry(summary.base.clone()).or_default().push((saved, summary));
    }
    let mut all = Vec::new();
    for (base, group) in by_base {
        let bases = base.map(|base| Base::tips(repo, &base)).transpose()?.unwrap_or_default();
        let forks =
            repo.forks(&group.iter().map(|(saved, _)| *saved).collect::<Vec<_>>(), &bases)?;
        for ((saved, mut summary), fork) in group.into_iter().zip(forks) {
            summary.files = here.at(saved)?.work_changed(fork)?;
            summary.span = fork.map(|fork| (fork, saved));
            all.push(summary);
        }
    }
    Ok(all)
}

/// Where attempts can be, and whether it is local: here, the main line, each other branch, and the
/// branches that only a remote has and that are named as attempts are.
fn branches<'a>(here: &Snapshot<'a>) -> Result<Vec<(Snapshot<'a>, bool)>> {
    let mut snapshots = vec![(here.clone(), true)];
    let mut seen: HashSet<_> = here.branch.iter().cloned().collect();
    let stem = here.config.branch.split('{').next().unwrap_or_default();
    let remotes =
        here.repo.remotes().into_iter().map(|remote| (format!("refs/remotes/{remote}/"), false));
    for (prefix, is_local) in [("refs/heads/".to_owned(), true)].into_iter().chain(remotes) {
        let mut refs = here.repo.refs(&prefix)?;
        refs.sort_by_key(|(name, _)| name.starts_with(stem));
        for (name, id) in refs {
            if (is_local || name.starts_with(stem)) && seen.insert(name.clone()) {
                snapshots.push((here.of_branch(&name, id)?, is_local));
            }
        }
    }
    Ok(snapshots)
}

/// The finished attempts in a commit's archive, but for those in folders that were `read` already.
fn finished_in(notes: &Snapshot<'_>, read: &mut HashSet<Id>) -> Result<Vec<Summary>> {
    let mut folders = Vec::from_iter(notes.entry(&notes.config.archive)?.map(|entry| entry.id));
    let mut finished = Vec::new();
    while let Some(tree) = folders.pop() {
        if read.insert(tree) {
            folders.extend(notes.repo.subtrees(tree)?);
            finished.extend(Summary::finished(notes, tree)?);
        }
    }
    Ok(finished)
}
