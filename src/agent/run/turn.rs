//! One turn: the agent, the judgement of what it did, the checks and the commit.

use anyhow::Result;

use super::Loop;
use super::changes::is_guarded;
use super::context::AgentRun;
use super::instruction::instruction;
use super::judge::judge_turn;
use super::outcome::{News, Stop, StopCause, Turn, in_words};
use super::work::Worklist;
use crate::attempt::{self, LogNote};
use crate::error::fail;
use crate::guard::secrets::mask_text;
use crate::memory::entry::Field;
use crate::memory::items::{ClosedBy, ItemKind, WorkItem};
use crate::memory::label::ItemState;
use crate::notebook::Baseline;
use crate::program::{Ending, Program};
use crate::resume;

impl Loop<'_> {
    /// Gives `item` a turn. `state` and `work` are how things stand before it.
    pub(super) fn turn(
        &mut self,
        item: &WorkItem,
        state: &attempt::State<'_>,
        work: &Worklist,
    ) -> Result<Option<Stop>> {
        let look = self.context.look()?;
        let start = look.notebook.baseline(look.status()?)?;
        let problem = look.config_problem.as_ref();
        let prelude = resume::for_turn(state, item, problem, look.status()?, &mut self.counted);
        self.changes.begin_turn(&look)?;
        self.checks.expect_claims(work)?;
        self.context.turn_list = (work.kind == ItemKind::Task).then(|| work.path.clone());
        let stop = self.play_turn(item, work, &start, &prelude);
        self.changes.end_turn(&*self.context.look()?)?;
        stop
    }

    fn play_turn(
        &mut self,
        item: &WorkItem,
        work: &Worklist,
        start: &Baseline,
        prelude: &str,
    ) -> Result<Option<Stop>> {
        let orders = instruction(item, &self.checks, work.owner, self.context.options.commit);
        let number = self.turns.len() + 1;
        let agent = self.context.run_agent(number, item, &format!("{prelude}\n\n{orders}"))?;
        let mut turn = Turn {
            number,
            item: item.clone(),
            seconds: agent.taken.as_secs(),
            trouble: (!agent.ending.is_success()).then(|| agent.ending.to_string()),
            outage: false,
            failed_check: None,
            approved: Vec::new(),
        };
        let mut stop = self.review(&mut turn, &agent, work, start)?;
        if !turn.outage && stop.as_ref().is_none_or(allows_commit) {
            let verb = if turn.item.state == ItemState::Done { "close" } else { "work on" };
            stop = self.commit(&format!("{verb} {}", turn.item))?.or(stop);
        }
        (self.context.show)(News::Turn(&turn));
        if turn.outage {
            self.last_outage = Some(outage_in_words(&agent));
            self.announce_wait(&agent);
        }
        self.turns.push(turn);
        Ok(stop)
    }

    /// Reads what the turn did from the files, logs it if the agent did not, and checks its claims.
    fn review(
        &mut self,
        turn: &mut Turn,
        agent: &AgentRun,
        before: &Worklist,
        start: &Baseline,
    ) -> Result<Option<Stop>> {
        let look = self.context.look()?;
        let notebook = &look.notebook;
        let state = attempt::State::here(notebook)?;
        if state.notes.branch != before.branch {
            return Ok(Some(Stop::new(StopCause::Strayed, "the agent left the branch")));
        }
        let after = Worklist::read(before.kind, &state, notebook)?;
        let changed = self.changes.changed_in_turn(&look)?;
        let has_failed = matches!(agent.ending, Ending::Exited(status) if !status.success());
        if has_failed
            && changed.is_empty()
            && start.head == state.notes.commit
            && after.is_as(before)
        {
            self.count_outage(turn, agent)?;
            return Ok(None);
        }
        self.last_outage = None;
        let (open, approved) = judge_turn(&look, start)?;
        turn.approved = approved;
        let has_finished = after.is_finished && !before.is_finished;
        let is_unlogged = !has_finished && !after.has_an_entry_more_than(before);
        let logged = is_unlogged.then(|| {
            attempt::add_entry(&self.context.notebook_to_change()?, missing_entry(turn, agent))
        });
        // A log that takes no entry is most likely the finding, which says more than the error.
        if let Some(stop) = Stop::at_open(open) {
            return Ok(Some(stop));
        }
        logged.transpose()?;
        if has_finished && before.kind == ItemKind::Step {
            return self.at_finish(turn, &state, before).map(Some);
        }
        let mut items = after.items_since(before, &changed, notebook)?;
        if let Some(stop) = self.at_dropped_work(before, &after, &items) {
            return Ok(Some(stop));
        }
        let is_stuck = before.find_in(&items, &turn.item).is_some_and(|now| !is_settled(now));
        let due = self.checks.due(&items);
        let checked = self.checks.run(&mut self.context, &due)?;
        let all_held = checked.failure.is_none()
            && checked.stop.is_none()
            && due.iter().all(|item| item.state == ItemState::Done);
        if !all_held {
            items = self.worklist()?.items_since(before, &changed, notebook)?;
        }
        turn.item = before.find_in(&items, &turn.item).unwrap_or(&turn.item).clone();
        if all_held && due.iter().any(|item| item.name() == turn.item.name()) {
            turn.item.closed_by = Some(ClosedBy::Check);
        }
        turn.failed_check = checked.failure;
        let changed_project = changed.iter().any(|path| !is_guarded(notebook, path));
        self.pace.count_turn(&turn.item, &items, changed_project);
        // With a deadline, the night goes on after a turn that hung.
        let gives_up =
            agent.ending == Ending::TimedOut && is_stuck && self.context.options.deadline.is_none();
        let reason = format!("turn {} ran past --timeout, and the agent was ended", turn.number);
        Ok(checked.stop.or(gives_up.then(|| Stop::new(StopCause::Timeout, reason))))
    }

    fn count_outage(&mut self, turn: &mut Turn, agent: &AgentRun) -> Result<()> {
        let options = &self.context.options;
        // So the shell says that it could not start a command. No waiting mends a typing mistake.
        let never_started = matches!(agent.ending.exit_code(), 126 | 127);
        if never_started && turn.number == 1 && matches!(options.agent, Program::Shell(_)) {
            fail!(
                "cannot start scratch.agent, which {}", outage_in_words(agent);
                "set it to a command that runs here, or give one after `--`"
            );
        }
        turn.outage = true;
        self.pace.count_outage(options.deadline.is_some());
        self.checks.run(&mut self.context, &[]).map(drop)
    }

    fn announce_wait(&self, agent: &AgentRun) {
        if let (Some(_), Some(wait)) =
            (self.context.options.deadline, self.pace.wait_after_outage())
        {
            let news = format!("Waiting {}: the agent {}", in_words(wait), outage_in_words(agent));
            (self.context.show)(News::Note(&news));
        }
    }

    fn at_dropped_work(
        &self,
        before: &Worklist,
        after: &Worklist,
        items: &[WorkItem],
    ) -> Option<Stop> {
        let lost_check = || before.unfinished().find(|item| self.checks.is_lost(item, items));
        let reason = match &after.problem {
            Some(problem) => format!("the agent left the work unreadable: {problem}"),
            None => {
                let item = before.dropped_from(items).or_else(lost_check)?;
                format!("{item} left {} without being closed", before.path)
            }
        };
        Some(Stop::new(StopCause::Strayed, reason))
    }

    /// The agent ran `finish`, which records a reason only where steps were open.
    fn at_finish(
        &mut self,
        turn: &mut Turn,
        state: &attempt::State<'_>,
        before: &Worklist,
    ) -> Result<Stop> {
        let (config, branch) = (&state.notes.config, before.branch.as_deref().unwrap_or_default());
        let path = config.attempt_log(branch);
        let records = state.notes.committed_records(&path)?;
        if let Some(why) = records.last().and_then(|last| last.value(Field::Reason)) {
            return Ok(Stop::new(
                StopCause::Strayed,
                format!("the agent ended the attempt: {why}"),
            ));
        }
        let mut items = before.items.clone();
        items
            .iter_mut()
            .filter(|item| !item.is_closed())
            .for_each(|item| item.set_state(ItemState::Done));
        let due = self.checks.due(&items);
        let checked = self.checks.run(&mut self.context, &due)?;
        turn.item.set_state(ItemState::Done);
        turn.failed_check = checked.failure;
        let done = Stop::new(StopCause::Done, "every step is done, and the attempt is finished");
        Ok(checked.stop.unwrap_or(done))
    }
}

/// Work that broke a rule or left its path is not committed.
pub(super) fn allows_commit(stop: &Stop) -> bool {
    !matches!(stop.cause, StopCause::Finding | StopCause::Strayed)
}

/// Whether nothing more is expected of an agent on `item`.
pub(super) fn is_settled(item: &WorkItem) -> bool {
    item.is_closed() || item.state == ItemState::Blocked
}

/// Follows "the agent" in a sentence.
fn outage_in_words(agent: &AgentRun) -> String {
    let said = agent.said.as_ref().map(|said| format!(", and said: {said}"));
    format!("{}{}", agent.ending, said.unwrap_or_default())
}

/// How the agent's process ended says nothing of the step, so it is not logged as a failure.
fn missing_entry(turn: &Turn, agent: &AgentRun) -> LogNote {
    let Turn { number, item, trouble, .. } = turn;
    let mut text = format!("turn {number} on {item} wrote no entry");
    text.extend(trouble.iter().map(|trouble| format!("; the agent {trouble}")));
    text.extend(agent.said.iter().map(|said| format!("; it said: {said}")));
    let step = (item.kind == ItemKind::Step).then(|| item.id.clone());
    LogNote { text: mask_text(&text), step, ..LogNote::default() }
}
