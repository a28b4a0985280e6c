//! The human's checks, which decide whether what an agent closed stays closed.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::context::RunContext;
use super::look::Look;
use super::outcome::{Stop, StopCause};
use super::work::{ItemKey, Worklist, find_again, has_key, is_moved_away, key_of};
use crate::attempt::{self, Evidence, Verb};
use crate::memory::items::{ClosedBy, ItemKind, WorkItem};
use crate::memory::label::ItemState;
use crate::notebook::Notebook;
use crate::notebook::command::Ran;
use crate::program::Program;
use crate::state_file::StateFile;

/// Kept in the git directory while a turn's claims are unchecked, in case the loop is killed.
#[derive(Default, Serialize, Deserialize)]
struct Unchecked {
    branch: Option<String>,
    /// What was done before that turn.
    done_before: Option<BTreeSet<ItemKey>>,
    /// As in [`Checks`].
    #[serde(default)]
    owed: Vec<ItemKey>,
}

fn unchecked_file(notebook: &Notebook) -> StateFile {
    StateFile::cache(notebook.repo.git_dir(), "run-checks.json")
}

/// Whether a loop in this work tree has checks to run on what its turn closes.
pub fn awaits_checks(notebook: &Notebook) -> bool {
    unchecked_file(notebook).read::<Unchecked>().done_before.is_some()
}

/// The commands are fixed when the run begins.
pub struct Checks {
    /// For every item.
    general: Option<Program>,
    /// With `--plan-checks`, the items as they were committed.
    committed: Vec<WorkItem>,
    /// The done items that need no check any more.
    accepted: BTreeSet<ItemKey>,
    /// The open tasks that had a check when the turn began. Only a human may drop one.
    owed: Vec<ItemKey>,
    /// By name, the check that last opened an item again.
    failures: HashMap<String, Ran>,
    file: StateFile,
}

/// What came of checking some items.
#[derive(Default)]
pub struct Checked {
    /// The first check that failed, in words.
    pub failure: Option<String>,
    pub stop: Option<Stop>,
}

impl Checks {
    pub fn new(notebook: &Notebook, general: Option<Program>, committed: Vec<WorkItem>) -> Self {
        let file = unchecked_file(notebook);
        let (accepted, owed, failures) = Default::default();
        Self { general, committed, accepted, owed, failures, file }
    }

    /// Accepts what was done before the loop began, except for items whose own check never ran,
    /// and for the claims of a turn that was cut short.
    pub fn accept_earlier(&mut self, work: &Worklist) {
        let stored = Some(self.file.read::<Unchecked>()).filter(|it| it.branch == work.branch);
        let Unchecked { done_before, owed, .. } = stored.unwrap_or_default();
        self.owed = owed;
        // With nothing left, no turn would bring the general check about.
        let last = work.done().last().filter(|_| work.is_done && self.general.is_some());
        let is_trusted = |item: &&WorkItem| {
            let has_check =
                self.named(item).is_some() || last.is_some_and(|l| l.name() == item.name());
            (item.closed_by == Some(ClosedBy::Check) || !has_check)
                && done_before.as_ref().is_none_or(|done| has_key(done, item))
        };
        self.accepted = work.done().filter(is_trusted).map(key_of).collect();
    }

    /// The command that `item` named when the run began.
    fn named(&self, item: &WorkItem) -> Option<Program> {
        Program::from_line(find_again(&self.committed, item)?.check.as_deref()?)
    }

    /// What must pass for `item` to stay closed.
    pub fn of(&self, item: &WorkItem) -> Vec<Program> {
        self.named(item).into_iter().chain(self.general.clone()).collect()
    }

    /// Whether the check that `item` named when the run began would no longer run for any of `items`.
    pub fn is_lost(&self, item: &WorkItem, items: &[WorkItem]) -> bool {
        let named = self.named(item);
        named.is_some() && items.iter().all(|other| self.named(other) != named)
    }

    pub fn last_failure(&self, item: &WorkItem) -> Option<&Ran> {
        self.failures.get(&item.name())
    }

    /// Those of `items` that are done and yet to be checked, or that a turn had no right to drop.
    pub fn due(&mut self, items: &[WorkItem]) -> Vec<WorkItem> {
        let done = items.iter().filter(|item| item.state == ItemState::Done);
        let (accepted, new): (Vec<_>, Vec<_>) =
            done.partition(|item| has_key(&self.accepted, item));
        self.accepted = accepted.into_iter().map(key_of).collect();
        let was_owed = |item: &&WorkItem| {
            item.state == ItemState::Skipped
                && self
                    .owed
                    .iter()
                    .any(|(name, title)| *name == item.name() || *title == item.title)
        };
        let due = new.into_iter().chain(items.iter().filter(was_owed));
        due.filter(|item| !self.of(item).is_empty()).cloned().collect()
    }

    /// Until [`Self::run`] has seen them through, a later loop doubts the claims made from now on.
    pub fn expect_claims(&mut self, work: &Worklist) -> Result<()> {
        let has_checks = self.general.is_some() || !self.committed.is_empty();
        // A blocked task waits for the human, who may well drop it while the loop runs.
        let is_owed = |item: &&WorkItem| {
            has_checks && item.kind == ItemKind::Task && item.state != ItemState::Blocked
        };
        self.owed = work.unfinished().filter(is_owed).map(key_of).collect();
        let unchecked = Unchecked {
            branch: work.branch.clone(),
            done_before: has_checks.then(|| self.accepted.clone()),
            owed: self.owed.clone(),
        };
        self.file.update(|stored| *stored = unchecked)
    }

    /// Runs the checks of `due`, each command once, and records what came of them.
    pub fn run(&mut self, context: &mut RunContext<'_>, due: &[WorkItem]) -> Result<Checked> {
        let (mut results, mut checked) = (HashMap::new(), Checked::default());
        let (dropped, done): (Vec<_>, Vec<_>) =
            due.iter().partition(|item| item.state == ItemState::Skipped);
        if !dropped.is_empty()
            && let Some(item) = block_for_human(&context.notebook_to_change()?, &dropped)?
        {
            let reason = format!("{item} has a check, but was dropped and cannot be opened again");
            return Ok(Checked { stop: Some(Stop::new(StopCause::Strayed, reason)), ..checked });
        }
        for item in done {
            let Some(ran) = self.decisive_run(context, item, &mut results)? else {
                let reason = format!("interrupted; the next run checks {item}");
                return Ok(Checked {
                    stop: Some(Stop::new(StopCause::Interrupted, reason)),
                    ..checked
                });
            };
            let is_closed = record(&*context.look()?, item, &ran)?;
            context.forget_look();
            if ran.passed() {
                self.accepted.insert(key_of(item));
                self.failures.remove(&item.name());
                continue;
            }
            let failure = checked.failure.get_or_insert_with(|| ran.failure());
            if is_closed {
                let reason = format!("{item} cannot be opened again, although {failure}");
                checked.stop = Some(Stop::new(StopCause::Strayed, reason));
                return Ok(checked);
            }
            self.failures.insert(item.name(), ran);
        }
        self.owed.clear();
        self.file.update(|stored| *stored = Unchecked::default())?;
        Ok(checked)
    }

    /// The first of the item's checks that fails, or else the first. `None` after an interrupt.
    fn decisive_run(
        &self,
        context: &mut RunContext<'_>,
        item: &WorkItem,
        results: &mut HashMap<String, Ran>,
    ) -> Result<Option<Ran>> {
        let mut first = None;
        for check in self.of(item) {
            let ran = match results.get(&check.to_string()) {
                Some(ran) => ran.clone(),
                None => match context.run_check(&check, item)? {
                    Some(ran) => results.entry(check.to_string()).or_insert(ran).clone(),
                    None => return Ok(None),
                },
            };
            if !ran.passed() {
                return Ok(Some(ran));
            }
            first.get_or_insert(ran);
        }
        Ok(first)
    }
}

/// Writes the check down on `item`, and says whether that is closed now. One that the agent has
/// archived takes no record, and stays closed.
fn record(look: &Look, item: &WorkItem, ran: &Ran) -> Result<bool> {
    let state = attempt::State::here(&look.notebook)?;
    let Some(now) = state.same_item(item) else { return Ok(true) };
    if let Some(list) = state.list_of(item).filter(|_| item.kind == ItemKind::Task)
        && is_moved_away(list, &state)?
    {
        return Ok(true);
    }
    let verb = Verb::Close(Evidence::Check(ran));
    if !(ran.passed() && item.closed_by == Some(ClosedBy::Check)) {
        attempt::apply(&look.notebook, &state, now, verb, || Ok(look.status()?.to_vec()))?;
    }
    if ran.passed() {
        return Ok(true);
    }
    Ok(attempt::State::here(&look.notebook)?.same_item(item).is_none_or(WorkItem::is_closed))
}

/// Turns each `dropped` task into a blocked one. Returns one that stays closed, if any does.
fn block_for_human<'i>(
    notebook: &Notebook,
    dropped: &[&'i WorkItem],
) -> Result<Option<&'i WorkItem>> {
    let status = || notebook.repo.status();
    for item in dropped {
        let state = attempt::State::here(notebook)?;
        let Some(closed) = state.same_item(item).filter(|now| now.is_closed()) else { continue };
        attempt::apply(notebook, &state, closed, Verb::Reopen(None), status)?;
        let state = attempt::State::here(notebook)?;
        // A task with parts opens when one of them does.
        if let Some(open) = state.same_item(item).filter(|now| !now.is_closed()) {
            let why = item.skipped.as_deref().unwrap_or("no reason was given");
            let why =
                format!("it has a check, so only a human may drop it; the agent wanted to: {why}");
            attempt::apply(notebook, &state, open, Verb::Block(&why), status)?;
        }
    }
    let state = attempt::State::here(notebook)?;
    Ok(dropped.iter().copied().find(|item| state.same_item(item).is_none_or(WorkItem::is_closed)))
}
