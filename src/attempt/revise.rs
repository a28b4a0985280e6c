//! Replacing a plan with its next version.

use std::collections::HashSet;

use anyhow::{Context, Result};
use serde::Serialize;
use similar::TextDiff;

use super::entries::NewEntry;
use super::proposal::{is_proposal, proposals};
use super::step_finder::carry_over;
use super::{ActivePlan, Record, State};
use crate::config::file_name;
use crate::error::{fail, refuse};
use crate::guard::secrets;
use crate::memory::entry::{Draft, Event, Field};
use crate::memory::label::ItemState;
use crate::memory::plan::Plan;
use crate::memory::text::{decode, filled_lines, one_line, same_text};
use crate::memory::trackers::is_json;
use crate::notebook::{Notebook, Transaction};
use crate::snapshot::Snapshot;

/// Past this a diff is coarser, and still right.
const DIFF_TIME: std::time::Duration = std::time::Duration::from_secs(1);

/// How a version of the plan differs from the one before it.
#[derive(Clone, Serialize)]
pub struct Revision {
    pub path: String,
    pub reason: Option<String>,
    pub diff: String,
}

#[derive(Serialize)]
pub struct Revised {
    #[serde(flatten)]
    pub revision: Revision,
    /// The steps of the new version that are done.
    pub done: Vec<String>,
    /// The steps of the old version that were done, and whose text has changed or gone.
    pub reopened: Vec<String>,
}

/// Commits `text` as the next version of the plan, with the marker that says a human ordered it.
/// A proposal of that text is used up.
pub fn revise(notebook: &Notebook, text: &[u8], reason: &str) -> Result<Revised> {
    let why = one_line(reason);
    if why.is_empty() {
        fail!("the reason is empty"; "say with -m why the plan changes");
    }
    let state = State::here(notebook)?;
    let (notes, config) = (&state.notes, &state.notes.config);
    let mut revised = preview_revision(&state, text)?;
    let (old, path) = (&state.require_committed_plan()?.path, &revised.revision.path);
    let is_in_place = old == path;
    let summary =
        if is_in_place { format!("{path} is revised") } else { format!("{path} replaces {old}") };
    let draft = Draft::new(summary)
        .event(Event::Revise)
        .with(Field::Reason, reason)
        .with(Field::Plan, path)
        .with_all(Field::Attempt, state.name.clone());
    Transaction::run(notebook, |transaction| {
        let holds_it =
            |path: &str| anyhow::Ok(notes.on_disk(path)?.is_some_and(|own| same_text(&own, text)));
        // The old version was edited in place, and the edit becomes the new one.
        if !is_in_place && holds_it(old)? {
            transaction.put(old, notes.committed(old)?.as_deref())?;
        }
        transaction.put(path, Some(text))?;
        for proposal in proposals(notes)? {
            if holds_it(&proposal)? {
                transaction.put(&proposal, None)?;
            }
        }
        transaction.add_entries(config, &[NewEntry::Draft(draft, Some(path.clone()))])?;
        let mut message =
            format!("chore: revise the plan as {}\n\nScratch-Canon: {why}\n", one_line(path));
        if config.plan.policy.guards_growth() {
            message += &format!("Scratch-Rewrite: {why}\n");
        }
        transaction.commit_as_approval(&message)
    })?;
    revised.revision.reason = Some(why);
    Ok(revised)
}

/// What [`revise`] would do.
pub fn preview_revision(state: &State<'_>, text: &[u8]) -> Result<Revised> {
    if filled_lines(text).next().is_none() {
        fail!("the new plan is empty"; "write its goal and its steps first");
    }
    secrets::refuse_in("the plan", text)?;
    let (notes, config, old) = (&state.notes, &state.notes.config, state.require_committed_plan()?);
    if same_text(&old.bytes, text) {
        refuse!("that is the same text as {}, so there is nothing to revise", old.path);
    }
    let path = if config.keeps_plan_in_place(&old.path) {
        old.path.clone()
    } else {
        let version = config.plan_version(&old.path).and_then(|version| version.checked_add(1));
        config.plan_path(version.context("the plan has no further version number")?)
    };
    if is_json(&path) || path == *config.log.path {
        refuse!("{path} holds more than a plan in Markdown"; "edit that file instead");
    }
    let committed = notes.committed(&path)?.unwrap_or_default();
    if notes
        .on_disk(&path)?
        .is_some_and(|own| !same_text(&own, text) && !same_text(&own, &committed))
    {
        refuse!(
            "{path} holds other text that is not committed";
            "revise with that file, commit it, or move it away"
        );
    }
    let mut steps = Plan::parse(text).steps;
    carry_over(&old.plan.steps, &mut steps);
    let mut kept = old.plan.steps.clone();
    kept.iter_mut().for_each(|step| step.set_state(ItemState::Open));
    carry_over(&steps, &mut kept);
    let reopened =
        old.plan.steps.iter().zip(kept).filter(|(was, is)| was.is_closed() && !is.is_closed());
    Ok(Revised {
        done: steps.into_iter().filter(|step| step.is_closed()).map(|step| step.id).collect(),
        reopened: reopened.map(|(was, _)| was.id.clone()).collect(),
        revision: Revision {
            diff: diff((&old.path, &old.bytes), (&path, text)),
            reason: None,
            path,
        },
    })
}

impl State<'_> {
    /// Whether `path` is named as a proposed plan is.
    pub fn is_proposal(&self, path: &str) -> bool {
        is_proposal(&self.notes.config, path)
    }

    /// How the active plan came about, if it has a version before it.
    pub fn revision(&self) -> Result<Option<Revision>> {
        Ok(self.revisions()?.pop())
    }

    pub fn revisions(&self) -> Result<Vec<Revision>> {
        Revision::all(&self.notes, &self.notes, &self.records)
    }

    fn require_committed_plan(&self) -> Result<&ActivePlan> {
        let Some(active) = self.plan.as_ref().filter(|active| active.is_committed) else {
            fail!(
                "no plan is committed, so there is none to revise";
                "`git scratch start --plan FILE` commits the first"
            );
        };
        Ok(active)
    }

    pub fn revision_reason(&self) -> Option<&str> {
        let retried = || {
            self.start()?
                .value(Field::Retries)
                .and(self.records.iter().rfind(|r| r.is(Event::Revise)))
        };
        reason_for(&self.plan.as_ref()?.path, &self.records)
            .or_else(|| retried()?.value(Field::Reason))
    }
}

impl Revision {
    /// Those of the attempts that were retried, whose versions `notes` has in its archive, and then
    /// one for each version in `plans` but the first.
    pub(super) fn all(
        plans: &Snapshot<'_>,
        notes: &Snapshot<'_>,
        records: &[Record],
    ) -> Result<Vec<Self>> {
        let config = &notes.config;
        let retried = retried_attempts(records);
        let mut all = Vec::new();
        for record in records.iter().filter(|record| record.is(Event::Revise)) {
            let attempt = record.attempt().filter(|name| retried.contains(name));
            let Some((attempt, new)) = attempt.zip(record.value(Field::Plan)) else { continue };
            let Some(version) = config.plan_version(new).filter(|version| *version > 1) else {
                continue;
            };
            let old = config.plan_path(version - 1);
            let read = |path| notes.committed(&config.attempt_copy(attempt, path));
            if let Some((before, after)) = read(&old)?.zip(read(new)?) {
                let reason = record.value(Field::Reason).map(str::to_owned);
                all.push(Self {
                    path: new.into(),
                    reason,
                    diff: diff((&old, &before), (new, &after)),
                });
            }
        }
        let read = |path: &str| anyhow::Ok(plans.committed(path)?.unwrap_or_default());
        for [old, new] in plans.committed_plans()?.array_windows() {
            let diff = diff((old, &read(old)?), (new, &read(new)?));
            if all.iter().all(|known: &Self| known.diff != diff) {
                let reason = reason_for(new, records).map(str::to_owned);
                all.push(Self { path: new.clone(), reason, diff });
            }
        }
        Ok(all)
    }
}

/// The attempts that the log tells of as abandoned.
fn retried_attempts(records: &[Record]) -> HashSet<&str> {
    records.iter().filter(|record| record.is(Event::Abandon)).filter_map(Record::attempt).collect()
}

/// In the archive, the versions stand in another folder than the entries name.
fn reason_for<'r>(path: &str, records: &'r [Record]) -> Option<&'r str> {
    let names_it =
        |record: &Record| record.value(Field::Plan).map(file_name) == Some(file_name(path));
    records
        .iter()
        .rfind(|record| record.is(Event::Revise) && names_it(record))?
        .value(Field::Reason)
}

fn diff((old_path, old): (&str, &[u8]), (new_path, new): (&str, &[u8])) -> String {
    let [old, new] = [old, new].map(|bytes| decode(bytes.trim_ascii_end()) + "\n");
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&old, &new);
    diff.unified_diff().header(old_path, new_path).to_string()
}
