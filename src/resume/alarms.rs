//! Text that is lost or was changed: in history, in the work tree, or with a dropped commit.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Prelude;
use super::warnings::was_deleted;
use crate::attempt::{State, name_some};
use crate::config::{CONFIG_PATH, Config, Holds, Policy};
use crate::guard::marker::{Marker, MarkerKind};
use crate::guard::{Finding, Gate, ways_out};
use crate::memory::text::clip;
use crate::notebook::journal::tally;
use crate::notebook::recent_findings;
use crate::snapshot::{Edits, Snapshot};

const NAMED_FILES: usize = 3;

pub(super) fn gather_settings(state: &State<'_>, prelude: &mut Prelude) -> Result<()> {
    if let Some(path) = state.notes.settings_out_of_force()? {
        prelude.warn(format!(
            "{path} was changed without approval, so it is not in force; `git scratch verify` shows the change, and `git scratch repair` undoes it"
        ));
    }
    Ok(())
}

pub(super) fn gather_history(state: &State<'_>, prelude: &mut Prelude) -> Result<()> {
    let Snapshot { repo, commit: Some(tip), .. } = state.notes else { return Ok(()) };
    gather_settings(state, prelude)?;
    let review = recent_findings(repo, tip, state.fork(), state.notes.is_work_tree())?;
    for finding in review.findings.iter().rev().filter(|finding| finding.is_open()) {
        let commit = finding.commit.unwrap_or(tip).short();
        prelude.warn(format!("open finding {} in commit {commit}: {}", finding.id, told(finding)));
    }
    let mut marked = Vec::new();
    for id in review.notable {
        marked.extend((!Marker::all_in(&repo.commit(id)?.message).is_empty()).then_some(id));
    }
    if marked.is_empty() {
        return Ok(());
    }
    let gate = Gate::new(repo);
    for id in super::approvals::unmerged(state, tip, &marked)?.iter().rev() {
        for marker in gate.markers(&repo.commit(*id)?)? {
            let allowed = review.findings.iter().filter(|finding| finding.commit == Some(*id));
            let what = what_was_allowed(&state.notes.config, &marker, allowed.collect());
            prelude.warn(format!(
                "commit {} {what}, and says that a human ordered it: {}",
                id.short(),
                clip(&marker.reason, 200)
            ));
        }
    }
    Ok(())
}

/// What a commit with these `findings` did by `marker`. It follows the commit in a sentence.
fn what_was_allowed(config: &Config, marker: &Marker, mut findings: Vec<&Finding>) -> String {
    findings.retain(|finding| finding.approval() == Some(marker));
    let paths =
        Vec::from_iter(BTreeSet::from_iter(findings.iter().map(|found| found.path.clone())));
    let files = if paths.is_empty() { "the notes".into() } else { name_some(&paths, NAMED_FILES) };
    let is_plan = |path: &String| config.plan_version(path).is_some();
    match marker.kind {
        MarkerKind::Accept(ref id) => format!("accepts the finding {id}"),
        _ if !paths.is_empty() && paths.iter().all(is_plan) => {
            format!("revises the plan ({files})")
        }
        MarkerKind::Canon => format!("changes what a human decided in {files}"),
        MarkerKind::Rewrite => format!("removes or rewrites text in {files}"),
    }
}

fn told(finding: &Finding) -> String {
    let way_out = ways_out([finding].into_iter()).into_iter().next().unwrap_or_default();
    format!("{}. {way_out}", finding.headline())
}

/// Looks at the files that commands write. Those who show a fixed plan or canon tell of changes to them.
pub(super) fn gather_work_tree(state: &State<'_>, prelude: &mut Prelude) -> Result<()> {
    let notes = &state.notes;
    let Some(notebook) = state.notebook else { return Ok(()) };
    let mut edits = Edits::new();
    for (holds, path, policy) in notes.config.tables() {
        if matches!(holds, Holds::Plan | Holds::Tasks) && policy != Policy::Living {
            continue;
        }
        let (Some(committed), on_disk) = (notes.committed(path)?, notes.on_disk(path)?) else {
            continue;
        };
        if on_disk.as_ref().map_or(was_deleted(notes), |bytes| !bytes.starts_with(&committed)) {
            edits.insert(path.to_string(), on_disk);
        }
    }
    if edits.is_empty() || !notes.has(CONFIG_PATH)? || notes.repo.operation()?.is_some() {
        return Ok(());
    }
    let gate = Gate::new(notes.repo);
    let sides = gate.next_parents()?;
    let judged: BTreeSet<_> = edits.keys().cloned().collect();
    for path in notebook.archive_files()? {
        edits.insert(path.clone(), notes.on_disk(&path)?);
    }
    // Text may have moved to any other file on disk.
    let new = sides[0].clone().with_work_tree().with_edits(edits);
    let findings = gate.edited(&sides, &new, &[])?;
    for finding in findings.iter().filter(|f| f.is_open() && judged.contains(&f.path)) {
        prelude.warn(format!("in the work tree, {}", told(finding)));
    }
    Ok(())
}

pub(super) fn gather_lost(state: &State<'_>, prelude: &mut Prelude) -> Result<()> {
    let Some(notebook) = state.notebook else { return Ok(()) };
    let mut lost = notebook.lost_entries()?;
    lost.extend(notebook.lost_shared_lessons()?.map(|(_, file)| file));
    if let lost @ [.., newest] = &lost[..] {
        prelude.warn(format!(
            "{} lost to a reset, a restore, a clean or a dropped commit, the newest \"{}\"; bring back what was lost with `git scratch repair`",
            tally(lost),
            newest.summary(),
        ));
    }
    Ok(())
}
