//! What one attempt came to, read from its branch, its ref or its folder in the archive.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::archive::finish_among;
use super::{ABANDONED, Abandoned, ActivePlan, Failure, Record, Revision, State};
use crate::config::{Config, Role, file_name};
use crate::git::{Id, Select};
use crate::memory::date::Stamp;
use crate::memory::entry::{Event, Field};
use crate::memory::items::ClosedBy;
use crate::memory::label::ItemState;
use crate::memory::text::count;
use crate::snapshot::Snapshot;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Active,
    Abandoned,
    Finished,
}

#[derive(Clone, Serialize)]
pub struct Summary {
    pub name: String,
    pub state: Standing,
    /// Why it ended.
    pub reason: Option<String>,
    pub is_current: bool,
    pub base: Option<String>,
    pub goal: Option<String>,
    /// The ids of the steps that are closed.
    pub done: Vec<String>,
    /// `None` if its plan is not in this clone.
    pub steps: Option<usize>,
    /// Each step, with how it was closed.
    pub items: Vec<StepOutcome>,
    /// Each of the human's checks that ran.
    pub checks: Vec<CheckRuns>,
    pub failures: Vec<String>,
    /// What it changed, apart from the notes.
    pub files: Vec<String>,
    /// Of the same files. `list` has it only where `finish` recorded it.
    pub diffstat: Option<Diffstat>,
    /// Of its last entry.
    pub time: Option<Stamp>,
    /// From its first entry to its last.
    pub seconds: Option<i64>,
    /// Where an abandoned attempt's files can be taken from.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    #[serde(skip)]
    pub entries: Vec<Record>,
    #[serde(skip)]
    pub plan: Option<ActivePlan>,
    /// Those that were made before a retry too.
    pub revisions: Vec<Revision>,
    /// Its fork and its last commit, while a branch or a ref has them.
    #[serde(skip)]
    pub(super) span: Option<(Id, Id)>,
}

#[derive(Clone, Serialize)]
pub struct StepOutcome {
    pub id: String,
    pub title: String,
    pub state: ItemState,
    pub closed_by: Option<ClosedBy>,
}

#[derive(Clone, Serialize)]
pub struct CheckRuns {
    pub command: String,
    pub passed: usize,
    pub failed: usize,
    pub last_passed: bool,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Diffstat {
    pub files: u64,
    pub added: u64,
    pub removed: u64,
}

impl Diffstat {
    /// Of the work between two commits, apart from the notes.
    pub(super) fn between(notes: &Snapshot<'_>, span: Option<(Id, Id)>) -> Result<Option<Self>> {
        let Some((old, new)) = span else { return Ok(None) };
        let mut sum = Self::default();
        for file in notes.repo.diffstat(old, new)? {
            if is_work(&notes.config, &file.path) {
                sum.files += 1;
                sum.added += file.added.unwrap_or_default();
                sum.removed += file.removed.unwrap_or_default();
            }
        }
        Ok(Some(sum))
    }

    /// Reads what `Display` wrote.
    fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok());
        Some(Self { files: numbers.next()?, added: numbers.next()?, removed: numbers.next()? })
    }
}

impl fmt::Display for Diffstat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, +{} -{}", count(self.files as usize, "file"), self.added, self.removed)
    }
}

fn is_work(config: &Config, path: &str) -> bool {
    matches!(config.guarding(path), None | Some((Role::Other, _)))
}

impl Snapshot<'_> {
    /// The files in which the commit differs from `fork`, apart from the notes.
    pub(super) fn work_changed(&self, fork: Option<Id>) -> Result<Vec<String>> {
        let (Some(fork), Some(tree)) = (fork, self.tree) else { return Ok(Vec::new()) };
        let select = Select {
            folder: &|folder| folder != &*self.config.archive,
            file: &|path| is_work(&self.config, path),
        };
        Ok(self.repo.changes(Some(self.repo.tree_of(fork)?), tree, select)?.into_keys().collect())
    }
}

impl Summary {
    /// All that its own `entries` and its plan tell.
    fn new(name: &str, state: Standing, plan: Option<ActivePlan>, entries: Vec<Record>) -> Self {
        let work = plan.as_ref().map(|active| active.measure().to_vec());
        let steps = || work.iter().flatten();
        let times = || entries.iter().filter_map(|record| record.entry().time());
        // A retry's entries from before its start keep their times.
        let began = entries.iter().find(|record| record.is(Event::Start));
        let began = began.and_then(|start| start.entry().time()).or_else(|| times().next());
        let time = times().max_by_key(|time| time.instant());
        Self {
            name: name.to_owned(),
            state,
            reason: None,
            is_current: false,
            base: entries.iter().rev().find_map(|record| record.value(Field::Base)).map(Into::into),
            goal: plan.as_ref().and_then(|active| active.plan.goal.clone()),
            done: steps().filter(|step| step.is_closed()).map(|step| step.id.clone()).collect(),
            steps: work.as_ref().map(Vec::len),
            items: steps()
                .map(|step| StepOutcome {
                    id: step.id.clone(),
                    title: step.title.clone(),
                    state: step.state,
                    closed_by: step.closed_by,
                })
                .collect(),
            checks: checks_in(&entries),
            failures: Failure::each_once(entries.iter().flat_map(Failure::all_in))
                .iter()
                .map(Failure::to_string)
                .collect(),
            files: Vec::new(),
            diffstat: None,
            time,
            seconds: began
                .zip(time)
                .map(|(a, b)| b.instant().as_second() - a.instant().as_second()),
            reference: None,
            entries,
            plan,
            revisions: Vec::new(),
            span: None,
        }
    }

    pub(super) fn active(name: &str, state: &State<'_>) -> Result<Self> {
        Ok(Self {
            base: state.base.as_ref().map(|base| base.name.clone()),
            files: state.notes.work_changed(state.fork())?,
            revisions: state.revisions()?,
            span: state.fork().zip(state.notes.commit),
            ..Self::new(name, Standing::Active, state.plan.clone(), state.own().cloned().collect())
        })
    }

    /// Without `files`, which need the fork. Finding that for each attempt alone would walk the
    /// base's history once for each.
    pub(super) fn abandoned(notes: &Snapshot<'_>, ended: Abandoned) -> Result<Self> {
        let Abandoned { name, saved, time, reason, failures } = ended;
        let mut summary = Self::new(&name, Standing::Abandoned, None, Vec::new());
        if let Some(saved) = saved {
            summary = match Self::started_in(notes.at(saved)?, &name)? {
                Some(summary) => summary,
                // `start` did not make its branch, or the work tree was tampered with.
                None => Self::active(&name, &State::of_saved(notes, &name, saved)?)?,
            };
        }
        Ok(Self {
            state: Standing::Abandoned,
            reference: saved.map(|_| format!("{ABANDONED}{name}")),
            reason,
            failures,
            time: time.map(Stamp::Instant),
            ..summary
        })
    }

    /// The attempt `name` from the log and the plan alone, if the log has its start.
    fn started_in(mut notes: Snapshot<'_>, name: &str) -> Result<Option<Self>> {
        let records = notes.records(&mut Vec::new())?;
        let is_start = |record: &Record| record.is(Event::Start) && record.attempt() == Some(name);
        let Some(start) = records.iter().position(is_start) else { return Ok(None) };
        if let Some(path) = records[start].value(Field::Plan) {
            notes = notes.following_plan(path)?;
        }
        Self::told_by(name, &notes, &notes, &records, start).map(Some)
    }

    /// The attempt whose folder in the archive is `tree`, if `finish` wrote that.
    pub(super) fn finished(notes: &Snapshot<'_>, tree: Id) -> Result<Option<Self>> {
        let mut folder = notes.as_committed();
        folder.tree = Some(tree);
        let records = folder.committed_records(file_name(&notes.config.log.path))?;
        let Some((last, name)) =
            finish_among(&records).and_then(|last| Some((last, last.attempt()?)))
        else {
            return Ok(None);
        };
        let start =
            records.iter().find(|record| record.is(Event::Start) && record.attempt() == Some(name));
        let plan = start.and_then(|start| start.value(Field::Plan));
        let plan = plan.filter(|path| notes.config.plan_version(path).is_none());
        let mut config = Config::clone(&notes.config);
        config.plan.path =
            file_name(plan.unwrap_or(&notes.config.plan.path)).to_owned().try_into()?;
        let files = last.values(Field::Files).flat_map(|files| files.split(", "));
        Ok(Some(Self {
            state: Standing::Finished,
            reason: last.value(Field::Reason).map(str::to_owned),
            files: files.map(str::to_owned).collect(),
            diffstat: last.value(Field::Diffstat).and_then(Diffstat::parse),
            ..Self::told_by(name, &folder.with_config(config.into()), notes, &records, 0)?
        }))
    }

    /// `plans` holds the attempt's plans, and `notes` the archive. The entries written by hand count
    /// from `start` on.
    fn told_by(
        name: &str,
        plans: &Snapshot<'_>,
        notes: &Snapshot<'_>,
        records: &[Record],
        start: usize,
    ) -> Result<Self> {
        let own =
            records[start..].iter().filter(|record| record.attempt().is_none_or(|own| own == name));
        let own: Vec<_> = own.cloned().collect();
        let mut plan = ActivePlan::read(plans)?;
        if let Some(plan) = &mut plan {
            plan.close_steps(plans, own.iter())?;
            plan.settle_for_attempt(notes, &Vec::from_iter(&own))?;
        }
        let is_revised = records.iter().any(|record| record.is(Event::Revise));
        Ok(Self {
            revisions: if is_revised { Revision::all(plans, notes, records)? } else { Vec::new() },
            ..Self::new(name, Standing::Active, plan, own)
        })
    }
}

fn checks_in(entries: &[Record]) -> Vec<CheckRuns> {
    let mut checks: Vec<CheckRuns> = Vec::new();
    for record in entries {
        let Some((command, exit)) = record.value(Field::Check).zip(record.value(Field::Exit))
        else {
            continue;
        };
        let at = checks.iter().position(|check| check.command == command).unwrap_or(checks.len());
        if at == checks.len() {
            checks.push(CheckRuns {
                command: command.into(),
                passed: 0,
                failed: 0,
                last_passed: false,
            });
        }
        let check = &mut checks[at];
        check.last_passed = exit == "0";
        *(if check.last_passed { &mut check.passed } else { &mut check.failed }) += 1;
    }
    checks
}
