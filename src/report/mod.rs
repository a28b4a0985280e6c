//! One HTML page, for the person who comes back after a night's run.

mod findings;
mod markup;
mod page;
mod timeline;
mod work;

use std::collections::HashSet;

use anyhow::Result;
use jiff::Timestamp;

use crate::attempt::{self, ActivePlan, Record, Revision, State, Summary};
use crate::config::file_name;
use crate::gist::{self, Overview};
use crate::git::{Commit, Repo};
use crate::guard::marker::Marker;
use crate::guard::{Finding, Gate};
use crate::memory::items::{ItemKind, WorkItem};
use crate::memory::lessons::Lesson;
use crate::notebook::{Notebook, now};
use crate::resume::{self, Concerns, Waiting};

/// The page shows the plans of this many attempts.
const PLANS: usize = 50;

/// All that the page shows.
struct Report {
    project: String,
    made: Timestamp,
    branch: Option<String>,
    waiting: Vec<Waiting>,
    warnings: Vec<String>,
    gist: Option<Overview>,
    attempts: Vec<Summary>,
    plans: Vec<PlanOf>,
    /// Of every attempt, oldest first.
    entries: Vec<Record>,
    tasks: Vec<WorkItem>,
    lessons: Vec<Lesson>,
    /// There are notes of another convention, which the page may not show.
    has_other_notes: bool,
    /// Newest first, each with its commit unless it is the work tree's.
    findings: Vec<(Finding, Option<Commit>)>,
    /// The markers that no finding shows, such as one for a forced push.
    other_approvals: Vec<(Marker, Commit)>,
}

pub fn html(notebook: &Notebook) -> Result<String> {
    Ok(page::render(&Report::gather(notebook)?).into_string())
}

/// A plan, and the attempt that worked on it.
struct PlanOf {
    attempt: Option<String>,
    active: ActivePlan,
    revisions: Vec<Revision>,
}

impl Report {
    fn gather(notebook: &Notebook) -> Result<Self> {
        // Judging all history takes as long as the rest.
        let history = notebook.repo.meanwhile(History::judge);
        let state = State::here(notebook)?;
        let attempts = attempt::list(&state.notes)?;
        let Concerns { waiting, warnings, gist } = resume::concerns(&state)?;
        // A file that cannot be read is among the warnings.
        let lesson_files = notebook.lesson_files().unwrap_or_default();
        let uncommitted = notebook.judge_work_tree()?.into_iter().rev().map(|found| (found, None));
        let History { findings, other_approvals } = history()?;
        Ok(Self {
            project: file_name(&notebook.root.to_string_lossy()).to_owned(),
            made: now()?,
            branch: state.notes.branch.clone(),
            waiting,
            warnings,
            gist: gist.filter(|gist| gist.closed.is_none()),
            plans: plans(&state, &attempts)?,
            entries: all_entries(&state, &attempts),
            tasks: state.items(ItemKind::Task).to_vec(),
            lessons: lesson_files.iter().flat_map(|file| file.read().lessons).collect(),
            has_other_notes: state
                .notes
                .note_files()?
                .iter()
                .any(|note| !notebook.config.is_ours(&note.path)),
            attempts,
            findings: uncommitted.chain(findings).collect(),
            other_approvals,
        })
    }
}

/// The part of a [`Report`] that the commits give.
#[derive(Default)]
struct History {
    findings: Vec<(Finding, Option<Commit>)>,
    other_approvals: Vec<(Marker, Commit)>,
}

impl History {
    fn judge(repo: &Repo) -> Result<Self> {
        let mut history = Self::default();
        let Some(head) = repo.head()? else { return Ok(history) };
        let gate = Gate::new(repo).with_needles(gist::needles(repo)?);
        let review = gate.review(&repo.range("HEAD")?, head)?;
        let shown: HashSet<_> =
            review.findings.iter().filter_map(|f| Some(f.approval()?.to_string())).collect();
        for id in review.notable.into_iter().rev() {
            let commit = repo.commit(id)?;
            let mut markers = gate.markers(&commit)?;
            markers.retain(|marker| !shown.contains(&marker.to_string()));
            history.other_approvals.extend(markers.into_iter().map(|it| (it, commit.clone())));
        }
        for finding in review.findings.into_iter().rev() {
            let commit = finding.commit.map(|id| repo.commit(id)).transpose()?;
            history.findings.push((finding, commit));
        }
        Ok(history)
    }
}

/// The plan of this branch, and then those of the other attempts, newest first.
fn plans(state: &State<'_>, attempts: &[Summary]) -> Result<Vec<PlanOf>> {
    let mut newest_first: Vec<_> = attempts.iter().rev().collect();
    newest_first.sort_by_key(|attempt| !attempt.is_current);
    let mut plans = Vec::new();
    if let Some(active) = state.plan.clone().filter(|_| attempts.iter().all(|it| !it.is_current)) {
        plans.push(PlanOf { attempt: None, active, revisions: state.revisions()? });
    }
    for Summary { name, plan, revisions, .. } in newest_first.into_iter().take(PLANS) {
        let Some(active) = plan.clone() else { continue };
        plans.push(PlanOf { attempt: Some(name.clone()), active, revisions: revisions.clone() });
    }
    // A plan that an attempt took from this branch has its progress there.
    if let [PlanOf { attempt: None, active: here, .. }, others @ ..] = &plans[..]
        && others.iter().any(|other| *other.active.bytes == *here.bytes)
    {
        plans.remove(0);
    }
    Ok(plans)
}

/// The log, and the entries that other attempts took with them.
fn all_entries(state: &State<'_>, attempts: &[Summary]) -> Vec<Record> {
    let mut seen: HashSet<_> = state.records.iter().map(Record::occurrence).collect();
    let others = attempts.iter().flat_map(|attempt| &attempt.entries);
    let others = others.filter(|entry| seen.insert(entry.occurrence()));
    // An entry without a date stays behind the one above it.
    let mut time = None;
    let dated = state.records.iter().chain(others).map(|record| {
        time = record.entry().time().map(|stamp| stamp.instant()).or(time);
        (time, record.clone())
    });
    let mut dated: Vec<_> = dated.collect();
    dated.sort_by_key(|(time, _)| *time);
    dated.into_iter().map(|(_, record)| record).collect()
}
