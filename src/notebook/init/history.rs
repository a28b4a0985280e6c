//! What a repository's history says of the rules that `init` would set.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use serde::Serialize;

use crate::config::{Config, Holds, Policy};
use crate::git::{Id, Repo, Select};
use crate::guard::{Finding, Gate, Rule};
use crate::memory::canon;
use crate::memory::log::{Log, Order};
use crate::snapshot::Snapshot;
use crate::snapshot::layout::Place;

/// This many commits show how a file is kept.
const SAMPLED_COMMITS: usize = 500;
/// Losses are a habit, and no accident, if there are several and one commit in so many has one.
const HABIT: usize = 4;

/// For each path whose policy is not the default, a clause that can follow "because".
pub type Reasons = BTreeMap<String, &'static str>;

/// What a config would have refused.
#[derive(Serialize)]
pub struct Rehearsal {
    pub commits: usize,
    /// Those that changed a guarded file. A merge counts only if it has a finding.
    pub note_commits: usize,
    pub refused_commits: usize,
    pub findings: Vec<Finding>,
}

/// Holds `commits` to `config`, and calls `progress` after each.
pub fn rehearse(
    repo: &Repo,
    config: &Config,
    commits: &[Id],
    progress: &dyn Fn(),
) -> Result<Rehearsal> {
    let is_note = |path: &str| config.is_note(path);
    let audit = Gate::auditing(repo, config.clone(), &is_note).with_progress(progress);
    let mut findings = audit.history(commits)?;
    findings.retain(|finding| !finding.is_approved());
    let refused: HashSet<_> = findings.iter().filter_map(|finding| finding.commit).collect();
    let select = Select { folder: &|folder| config.may_guard_in(folder), file: &is_note };
    let note_commits = (&changing(repo, commits, select)? | &refused).len();
    Ok(Rehearsal { commits: commits.len(), note_commits, refused_commits: refused.len(), findings })
}

/// Those of `commits`, merges aside, that change a selected file.
fn changing(repo: &Repo, commits: &[Id], select: Select<'_>) -> Result<HashSet<Id>> {
    let mut found = HashSet::new();
    for id in commits {
        let commit = repo.commit(*id)?;
        if commit.parents.len() < 2 && !repo.changes_of(&commit, select)?.is_empty() {
            found.insert(*id);
        }
    }
    Ok(found)
}

fn sample(notes: &Snapshot<'_>) -> Result<Vec<Id>> {
    notes.commit.map_or(Ok(Vec::new()), |head| notes.repo.latest(&[head], &[], SAMPLED_COMMITS))
}

/// Makes `living` those of our own files that their history shows to be working files.
pub(super) fn relax(
    notes: &Snapshot<'_>,
    config: &Config,
    places: &mut [Place],
) -> Result<Reasons> {
    let mut reasons = Reasons::new();
    for place in places.iter_mut().filter(|place| !place.policy.is_for_working_files()) {
        if let Some(reason) = why_it_lives(notes, config, place)? {
            place.policy = Policy::Living;
            reasons.extend(place.files.iter().map(|file| (file.clone(), reason)));
        }
    }
    Ok(reasons)
}

fn why_it_lives(
    notes: &Snapshot<'_>,
    config: &Config,
    place: &Place,
) -> Result<Option<&'static str>> {
    let (repo, commits) = (notes.repo, sample(notes)?);
    let file = &|path: &str| place.files.iter().any(|file| file == path);
    let changes = changing(
        repo,
        &commits,
        Select { folder: &|folder| place.path.may_match_in(folder), file },
    )?;
    let mut findings = Gate::auditing(repo, config.clone(), file).history(&commits)?;
    findings.retain(|finding| finding.is_open() && matches!(finding.rule, Rule::Policy(_)));
    if place.policy.guards_growth() {
        let losses = findings.iter().filter(|finding| !finding.harm.lost.is_empty()).count();
        let is_habit = losses > 1 && losses * HABIT >= changes.len();
        return Ok(is_habit.then_some("its history rewrites it time and again"));
    }
    if !findings.is_empty() {
        return Ok(Some("its history edits it as work goes on"));
    }
    // Without a canon section, the policy `canon` would let a task file lose everything.
    let has_canon = |path: &String| !canon::of_tasks(&notes.text_or_nothing(path)).is_empty();
    let is_plain_list = place.holds == [Holds::Tasks]
        && changes.len() > place.files.len()
        && !place.files.iter().any(has_canon);
    Ok(is_plain_list.then_some("it is a working list with no canon"))
}

/// Why `append-only` would refuse the way that the log has been kept so far.
pub(super) fn why_the_log_grows(
    notes: &Snapshot<'_>,
    config: &Config,
) -> Result<Option<&'static str>> {
    let is_log = |path: &str| config.log.path.names(path);
    let logs = notes.files_on_disk(Select {
        folder: &|folder| config.log.path.may_lie_in(folder),
        file: &is_log,
    })?;
    if !logs.is_empty()
        && Gate::auditing(notes.repo, config.clone(), &is_log).inserts_lines(&sample(notes)?)?
    {
        return Ok(Some("its history inserts lines above the end"));
    }
    for path in logs {
        let text = notes.current(&path)?.unwrap_or_default();
        let log = Log::parse(&text);
        if log.order == Order::NewestFirst {
            return Ok(Some("its newest entry is on top"));
        } else if !log.standing.is_empty() {
            return Ok(Some("it keeps standing advice above its entries"));
        }
    }
    Ok(None)
}
