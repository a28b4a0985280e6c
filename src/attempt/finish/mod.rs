//! Ending an attempt that worked: its plans and entries go to the archive, and the base's come back.
//!
//! Git takes a file that leaves and a copy that appears for a rename, and sends another branch's
//! edits of the file after it. So a file leaves only if no other branch can have it: never one that
//! the base has, and none while a branch is known that was cut from this attempt. A plan that stays
//! is finished all the same, because the archive has its copy.

mod log;
mod moves;

use anyhow::Result;
use serde::Serialize;

use super::bequest::keep_canon_of_plan;
use super::note::{name_some, with_run};
use super::summary::Diffstat;
use super::{Base, State};
use crate::config::FixedText;
use crate::error::refuse;
use crate::git::Id;
use crate::guard::secrets;
use crate::memory::entry::{Draft, Event, Field};
use crate::memory::items::ItemKind;
use crate::memory::text::{one_line, same_text};
use crate::notebook::command::{self, Ran};
use crate::notebook::{Notebook, Transaction};
use crate::program::Program;
use crate::snapshot::{Edits, Snapshot};
use moves::{Moves, archive_folder};

const NAMED_FILES: usize = 100;

#[derive(Default)]
pub struct Finish {
    /// Why it ends with steps still open.
    pub reason: Option<String>,
    /// The human's check, which has to pass.
    pub check: Option<Program>,
}

#[derive(Serialize)]
pub struct Finished {
    pub attempt: String,
    pub base: String,
    pub archive: String,
    /// The names of the files in it.
    pub files: Vec<String>,
    /// The steps that `-m` excused.
    pub open_steps: Vec<String>,
    /// The ids of the unfinished tasks, which stay in their file.
    pub open_tasks: Vec<String>,
    #[serde(skip)]
    pub task_file: String,
    /// The files whose changes a merge of the branch would lack.
    pub uncommitted: Vec<String>,
    pub warnings: Vec<String>,
}

/// `show` gets each line that the check prints.
pub fn finish(notebook: &Notebook, options: Finish, show: impl FnMut(&str)) -> Result<Finished> {
    let reason = options.reason.as_deref().filter(|reason| !one_line(reason).is_empty());
    secrets::refuse_in("the reason", reason.unwrap_or_default())?;
    Transaction::require_idle(&notebook.repo)?;
    require_ready(&State::here(notebook)?, reason)?;
    let checked = options.check.map(|check| run_check(notebook, &check, show)).transpose()?;
    Transaction::run(notebook, |transaction| {
        commit_last_state(transaction, &State::here(notebook)?)?;
        // Whatever is written after this is read stops the command.
        let seen = files_to_replace(notebook)?;
        let state = State::here(notebook)?;
        let open_steps = require_ready(&state, reason)?;
        let (name, base) = state.require_attempt()?;
        let fork = base.require_fork(&notebook.repo)?;
        let inherited = state.notes.at(fork)?;
        // A branch with no commit of its own may yet edit the tasks, but not a frozen plan.
        let is_frozen = state.notes.config.plan.policy.fixed_text() == FixedText::All;
        let is_plan_shared = is_shared(&state, fork, state.notes.commit.filter(|_| is_frozen))?;
        let is_shared = is_shared(&state, fork, None)?;

        let mut moves = Moves::default();
        moves.plans(&state, &inherited, is_plan_shared)?;
        moves.tasks(&state, &inherited, is_shared)?;
        let last = last_entry(&state, (name, base), reason, checked.as_ref())?;
        let folder = archive_folder(&state.notes, name, &moves.copies)?;
        log::move_entries(notebook, &state, &inherited, &mut moves, (&folder, last), is_shared)?;
        transaction.warnings.extend(loose_ends(&state));
        let files = moves.write(transaction, &folder, &seen)?;
        if let Some(plan) = &state.plan {
            keep_canon_of_plan(transaction, name, &plan.bytes)?;
        }
        transaction.commit(&format!("chore: finish {}\n", one_line(name)))?;
        Ok(Finished {
            attempt: name.to_owned(),
            base: base.name.clone(),
            archive: folder,
            files,
            open_steps,
            open_tasks: state.unfinished(ItemKind::Task).map(|task| task.id.clone()).collect(),
            task_file: state.task_list().map(|list| list.path.clone()).unwrap_or_default(),
            uncommitted: notebook.repo.status()?.into_iter().map(|line| line.path).collect(),
            warnings: std::mem::take(&mut transaction.warnings),
        })
    })
}

/// The ids of the steps that are still open, which need a reason.
fn require_ready(state: &State<'_>, reason: Option<&str>) -> Result<Vec<String>> {
    state.require_attempt()?;
    if state.is_finished {
        refuse!("this attempt is already finished"; "what is left is to merge it");
    }
    state.require_readable()?;
    let open: Vec<_> = state.unfinished(ItemKind::Step).map(|step| step.id.clone()).collect();
    if !open.is_empty() && reason.is_none() {
        refuse!(
            "steps are still open: {}", name_some(&open, 20);
            "close each with `git scratch step done ID`, or say why not: `git scratch finish -m WHY`"
        );
    }
    Ok(open)
}

/// What the human should hear of before the merge.
fn loose_ends(state: &State<'_>) -> Vec<String> {
    let mut ends = Vec::new();
    for step in state.items(ItemKind::Step).iter().filter(|step| step.is_unchecked_claim()) {
        ends.push(format!("{step} was closed by a claim, and its check was never run"));
    }
    for question in state.open_questions() {
        let (id, text) = (&question.id, one_line(&question.text));
        ends.push(format!("question {id} has no answer, and stays in the log: {text}"));
    }
    ends
}

/// A failure is logged, so that it reaches the next prelude.
fn run_check(notebook: &Notebook, check: &Program, show: impl FnMut(&str)) -> Result<Ran> {
    let ran = command::run_with(check, |job| job.in_folder(&notebook.root), show)?;
    let ran = ran.map_err(|why| why.into_problem())?;
    if !ran.passed() {
        let draft = Draft::new("not finished: the check failed").with(Field::Failed, ran.failure());
        let added = State::here(notebook)?.append(notebook, with_run(draft, Field::Check, &ran))?;
        refuse!("the check failed, so the attempt is not finished"; "its output is in {}", added.path);
    }
    Ok(ran)
}

/// The gates let a file move to the archive only as it was committed.
fn commit_last_state(transaction: &mut Transaction<'_>, state: &State<'_>) -> Result<()> {
    let (notes, config) = (&state.notes, &state.notes.config);
    let plan = state.plan.as_ref();
    for path in notes.committed_plans()?.into_iter().chain([config.tasks.path.to_string()]) {
        let (Some(committed), Some(bytes)) = (notes.committed(&path)?, notes.on_disk(&path)?)
        else {
            continue;
        };
        if same_text(&committed, &bytes) {
            continue;
        }
        let may_differ = path == *config.tasks.path
            || !config.is_ours(&path)
            || plan.is_some_and(|active| active.path == path && *active.bytes == *bytes);
        if !may_differ {
            refuse!(
                "{path} differs from the committed plan";
                "put it back with `git restore {path}`, or adopt it with `git scratch plan revise`"
            );
        }
        transaction.include(&path);
    }
    transaction.commit("chore: record the last state of the tasks\n")
}

/// The live notes as they are on disk.
fn files_to_replace(notebook: &Notebook) -> Result<Edits> {
    let (notes, config) = (notebook.notes()?, &notebook.config);
    let mut paths = [notes.plans_on_disk()?, notes.rotated_files()?].concat();
    paths.extend([&config.log.path, &config.tasks.path].map(ToString::to_string));
    paths.into_iter().map(|path| notes.on_disk(&path).map(|bytes| (path, bytes))).collect()
}

/// Whether another branch, here or on a remote, has some of this attempt's commits. One that
/// `merged_into` reaches does not count.
fn is_shared(state: &State<'_>, fork: Id, merged_into: Option<Id>) -> Result<bool> {
    let Snapshot { repo, commit: Some(tip), branch: Some(branch), .. } = &state.notes else {
        return Ok(false);
    };
    let Some(first) = repo.first_parent_line(*tip, Some(fork), usize::MAX)?.pop() else {
        return Ok(false);
    };
    Ok(repo.branches_containing(first.id, merged_into)?.iter().any(|name| name != branch))
}

fn last_entry(
    state: &State<'_>,
    (name, base): (&str, &Base),
    reason: Option<&str>,
    checked: Option<&Ran>,
) -> Result<Draft> {
    let (done, total) = state.plan.as_ref().map_or((0, 0), |active| active.progress_of_attempt());
    let diffstat = Diffstat::between(&state.notes, base.fork.zip(state.notes.commit))?;
    Ok(Draft::new(format!("finished with {done} of {total} steps done"))
        .event(Event::Finish)
        .with(Field::Files, name_some(&state.notes.work_changed(base.fork)?, NAMED_FILES))
        .with_all(
            Field::Diffstat,
            diffstat.filter(|stat| stat.files > 0).map(|stat| stat.to_string()),
        )
        .with_all(Field::Check, checked.map(|ran| &ran.command))
        .with_all(Field::Exit, checked.map(|ran| ran.exit_code.to_string()))
        .with_all(Field::Reason, reason)
        .with(Field::Base, &base.name)
        .with(Field::Attempt, name))
}
