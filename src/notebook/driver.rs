//! Git's merge driver for logs, lessons, tasks, working files and the archive.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::atomic;
use crate::config::{Policy, Role};
use crate::git::{Repo, is_filtered};
use crate::guard::Gate;
use crate::memory::lessons;
use crate::memory::living::records::JsonFormat;
use crate::memory::merge::{self, Shape};
use crate::snapshot::{Snapshot, disk};

/// Merges three versions of `path` into the file that holds ours. An error leaves that as it was.
/// Returns false if the result has conflict markers.
pub fn merge(repo: &Repo, [base, ours, theirs]: [&Path; 3], path: &str) -> Result<bool> {
    let gate = Gate::new(repo);
    let commits = repo.head()?.into_iter().chain(repo.merging()?);
    let sides = commits.map(|commit| gate.snapshot(Some(commit))).collect::<Result<Vec<_>>>()?;
    let config = gate.binding(&sides)?.map(|policy| policy.config.clone()).unwrap_or_default();
    let guarding = config.job_of(path).or_else(|| in_subtree(&sides, path));
    let shape = match guarding {
        Some((Role::Log, Policy::GrowOnly)) => Shape::Growing,
        Some((_, Policy::GrowOnly)) => Shape::Sections,
        Some((Role::Tasks, Policy::Canon)) => return merge_task_file([base, ours, theirs], path),
        Some((role, Policy::Living)) => {
            return merge_working_file([base, ours, theirs], path, role);
        }
        Some((_, Policy::Frozen | Policy::Ticks | Policy::Canon | Policy::Free)) => {
            bail!("{path} is not merged entry by entry")
        }
        // The attributes may be older than the config, and JSON is no log.
        None if JsonFormat::of(path).is_some() => bail!("{path} is not merged entry by entry"),
        Some((Role::Archive, _)) if JsonFormat::of(path).is_some() => {
            return merge_working_file([base, ours, theirs], path, Role::Archive);
        }
        Some((_, Policy::AppendOnly)) | None if sides.len() > 1 => Shape::Appended,
        Some((_, Policy::AppendOnly)) | None => Shape::Replayed,
    };
    // A removal made under no policy does not carry over, and without a base nothing is removed.
    let has_policy = |side: &Snapshot<'_>| side.guarding_config().is_some();
    let removals_count = sides.iter().all(has_policy) || !sides.iter().any(has_policy);
    let (base, their_text) = (disk::read_named(base)?, disk::read_named(theirs)?);
    let our_text = disk::read_named(ours)?;
    ensure!(
        ![&base, &our_text, &their_text].iter().any(|text| is_filtered(text)),
        "{path} is stored through a filter, so it is not merged entry by entry"
    );
    let base =
        if removals_count { base } else { merge::common(&base, &[&our_text, &their_text], shape) };
    let merged = match guarding {
        Some((Role::Lessons, Policy::GrowOnly)) => lessons::merge(&base, &our_text, &their_text),
        _ => merge::merge(&base, &our_text, &their_text, shape),
    };
    atomic::replace(ours, &merged)?;
    Ok(true)
}

fn plain_texts([base, ours, theirs]: [&Path; 3], path: &str) -> Result<[Vec<u8>; 3]> {
    let texts = [disk::read_named(base)?, disk::read_named(ours)?, disk::read_named(theirs)?];
    ensure!(
        !texts.iter().any(|text| is_filtered(text) || text.contains(&0)),
        "{path} is not plain text, so it is not merged line by line"
    );
    Ok(texts)
}

fn merge_task_file(files: [&Path; 3], path: &str) -> Result<bool> {
    let [base, ours, theirs] = &plain_texts(files, path)?;
    let merged = JsonFormat::of(path).is_none().then(|| merge::tasks::merge(base, ours, theirs));
    let Some(merged) = merged.flatten() else { bail!("{path} is not merged item by item") };
    atomic::replace(files[1], &merged.bytes)?;
    Ok(!merged.has_conflict)
}

fn merge_working_file(files @ [_, ours, _]: [&Path; 3], path: &str, role: Role) -> Result<bool> {
    let [base, our_text, their_text] = &plain_texts(files, path)?;
    let merged = match JsonFormat::of(path) {
        Some(format) => merge::json::merge(format, base, our_text, their_text),
        None if role == Role::Tasks => {
            let renumbered = merge::tasks::with_own_ids(base, our_text, their_text);
            merge::living::merge(base, our_text, renumbered.as_ref().unwrap_or(their_text))
        }
        None => merge::living::merge(base, our_text, their_text),
    };
    let Some(merged) = merged else {
        bail!("both sides changed related parts of {path}, so it is left to git's own merge")
    };
    atomic::replace(ours, &merged)?;
    Ok(true)
}

/// In a subtree merge, the other side's config names its files without the folder that they are in.
fn in_subtree(sides: &[Snapshot<'_>], path: &str) -> Option<(Role, Policy)> {
    let theirs = sides.get(1)?.guarding_config()?;
    path.match_indices('/').find_map(|(at, _)| theirs.guarding(&path[at + 1..]))
}
