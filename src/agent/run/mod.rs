//! The executor loop: a fresh agent for each turn, until the files say that the work is done.
//!
//! The loop believes nothing that an agent prints. Before each turn it reads the next item from
//! the files. After it, it judges the notes by the rules, runs the human's checks on what was
//! closed, and commits. It keeps no progress of its own, so a new loop goes on where one ended.

mod changes;
mod checks;
mod claim;
mod context;
mod instruction;
mod judge;
mod look;
mod notify;
mod outcome;
mod pace;
mod rivals;
mod transcript;
mod turn;
mod work;

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

pub use checks::awaits_checks;
pub use claim::ask_to_stop;
pub use context::is_in_turn;
pub use outcome::{News, RunReport, Stop, StopCause, Turn, in_words};
pub use rivals::{RivalsReport, run_rivals};
pub use work::unit_to_keep;

use crate::attempt::{self, Checkpoint, Keep, Retry, State};
use crate::error::{explain, refuse};
use crate::git::{CountedChanges, Repo};
use crate::memory::items::{ItemKind, WorkItem};
use crate::memory::text::count;
use crate::program::{Interrupt, Program};
use changes::TurnChanges;
use checks::Checks;
use claim::WorkTreeClaim;
use context::RunContext;
use look::Look;
use notify::Notifier;
use pace::Pace;
use transcript::RunLog;
use work::Worklist;

/// All that the human gave. None of it is read again while the loop runs.
#[derive(Clone, Serialize, Deserialize)]
pub struct RunOptions {
    /// The top of the work tree.
    pub root: PathBuf,
    pub agent: Program,
    pub check: Option<Program>,
    pub plan_checks: bool,
    pub notify: Option<Program>,
    pub tasks: bool,
    pub commit: bool,
    pub retries: usize,
    pub max_turns: usize,
    /// Of one turn, and of one check.
    pub timeout: Duration,
    /// By the wall clock, which also runs while a laptop sleeps.
    pub deadline: Option<SystemTime>,
}

impl RunOptions {
    fn is_past_deadline(&self) -> bool {
        self.deadline.is_some_and(|deadline| SystemTime::now() >= deadline)
    }
}

/// Runs the loop to its end, and tells `show` what happens.
pub fn run(options: RunOptions, show: &dyn Fn(News<'_>)) -> Result<RunReport> {
    let repo = Repo::discover_from(&options.root)?;
    let (claim, log) = (WorkTreeClaim::take(&repo)?, RunLog::new(repo.git_dir()));
    let (interrupt, last_look) = (Interrupt::catch()?, Default::default());
    let context = RunContext { options, claim, interrupt, log, show, last_look, turn_list: None };
    let mut notifier = Notifier::new(&context)?;
    let report = Loop::run(context, &mut notifier);
    match &report {
        Ok(report) => notifier.tell_of_stop(&report.stop),
        Err(error) => notifier.tell_of_stop(&Stop::new(StopCause::Error, explain(error))),
    }
    report
}

struct Loop<'a> {
    context: RunContext<'a>,
    kind: ItemKind,
    checks: Checks,
    changes: TurnChanges,
    pace: Pace,
    turns: Vec<Turn>,
    retries: Vec<String>,
    /// How the agent ended, if the last turn was an outage.
    last_outage: Option<String>,
    /// For the last turn's prelude.
    counted: Option<CountedChanges>,
}

impl<'a> Loop<'a> {
    fn run(context: RunContext<'a>, notifier: &mut Notifier<'_>) -> Result<RunReport> {
        let look = context.look()?;
        let state = State::here(&look.notebook)?;
        if let Some(stop) = Stop::at_open(judge::open_at_start(&look, state.fork())?) {
            let (turns, retries, left_out) = Default::default();
            return Ok(RunReport { stop, turns, retries, left_out, transcript: None });
        }
        let mut executor = Self::new(context, &look, &state)?;
        let stop = executor.work_through(notifier)?;
        let Self { context, turns, retries, changes, .. } = executor;
        let left_out = changes.left_out.into_iter().collect();
        Ok(RunReport { stop, turns, retries, left_out, transcript: context.log.path() })
    }

    fn new(context: RunContext<'a>, look: &Look, state: &State<'_>) -> Result<Self> {
        let (options, notebook) = (&context.options, &look.notebook);
        let work = Worklist::choose(state, notebook, options.tasks)?;
        for warning in state.item_warnings() {
            (context.show)(News::Warning(&warning));
        }
        if work.owner.is_some() && (options.check.is_some() || options.plan_checks) {
            refuse!(
                "another program keeps {}, so a check that fails could not open a task again", work.path;
                "run without checks: leave out --plan-checks, and give --check ''"
            );
        }
        let committed = if options.plan_checks { work.as_committed(notebook)? } else { Vec::new() };
        let mut checks = Checks::new(notebook, options.check.clone(), committed);
        checks.accept_earlier(&work);
        let unchecked: Vec<_> =
            work.unfinished().filter(|item| checks.of(item).is_empty()).collect();
        if options.plan_checks && !unchecked.is_empty() {
            let ids: Vec<_> = unchecked.iter().map(|item| item.id.clone()).collect();
            let warning = format!(
                "no committed `check:` is given for {} {}, so the agent's word will close that",
                work.kind,
                attempt::name_some(&ids, 10)
            );
            (context.show)(News::Warning(&warning));
        }
        Ok(Self {
            kind: work.kind,
            checks,
            changes: TurnChanges::take_over(look, context.claim.lease.last_held)?,
            pace: Pace::starting_from(&work.items),
            turns: Vec::new(),
            retries: Vec::new(),
            last_outage: None,
            counted: None,
            context,
        })
    }

    fn worklist(&self) -> Result<Worklist> {
        let look = self.context.look()?;
        Worklist::read(self.kind, &State::here(&look.notebook)?, &look.notebook)
    }

    fn work_through(&mut self, notifier: &mut Notifier<'_>) -> Result<Stop> {
        let mut has_inherited = self.context.options.commit && self.changes.has_uncommitted_work();
        loop {
            // Read anew each time, so that what the human did meanwhile counts.
            let look = self.context.look()?;
            let state = State::here(&look.notebook)?;
            let work = Worklist::read(self.kind, &state, &look.notebook)?;
            let due = self.checks.due(&work.items);
            let stop = if std::mem::take(&mut has_inherited) || !due.is_empty() {
                self.catch_up(&due)?
            } else {
                self.go_on(&state, &work)?
            };
            notifier.tell_what_waits(&self.context);
            if let Some(stop) = stop {
                return Ok(stop);
            }
            if let (Some(_), Some(wait)) =
                (self.context.options.deadline, self.pace.wait_after_outage())
            {
                self.context.wait_out_outage(wait);
            }
        }
    }

    /// Checks and commits what was closed or changed outside this loop's turns.
    fn catch_up(&mut self, due: &[WorkItem]) -> Result<Option<Stop>> {
        self.changes.begin_turn(&*self.context.look()?)?;
        let checked = self.checks.run(&mut self.context, due)?;
        if let Some(failure) = &checked.failure {
            (self.context.show)(News::Note(&format!("An earlier claim does not hold: {failure}")));
        }
        self.pace = Pace::starting_from(&self.worklist()?.items);
        let mut stop = checked.stop;
        if stop.as_ref().is_none_or(turn::allows_commit) {
            stop = self.commit("take over the work of earlier turns")?.or(stop);
        }
        self.changes.end_turn(&*self.context.look()?)?;
        Ok(stop)
    }

    /// Starts a turn or a retry, unless it is time to stop.
    fn go_on(&mut self, state: &State<'_>, work: &Worklist) -> Result<Option<Stop>> {
        let Some(next) = &work.next else { return Ok(Some(work.at_end())) };
        let options = &self.context.options;
        let counted = self.turns.iter().filter(|turn| !turn.outage || options.deadline.is_none());
        let is_at_max_turns = counted.count() >= options.max_turns;
        let (cause, why) = if let Some((cause, why)) = self.context.call_to_stop() {
            (cause, why.to_owned())
        } else if let Some(mut why) = self.pace.stall(next) {
            if let Some(outage) = &self.last_outage {
                why += &format!(" (the agent {outage}; --for would wait that out)");
            } else if self.retries.len() < options.retries && !is_at_max_turns {
                match self.retry(&format!("{why} on {next}")) {
                    Ok(()) => return Ok(None),
                    Err(error) => why += &format!(", and no retry is possible ({error:#})"),
                }
            }
            (StopCause::Stalled, why)
        } else if is_at_max_turns {
            (StopCause::MaxTurns, format!("reached --max-turns {}", options.max_turns))
        } else {
            return self.turn(next, state, work);
        };
        Ok(Some(Stop::new(cause, format!("{why}; the next run goes on with {next}"))))
    }

    fn retry(&mut self, reason: &str) -> Result<()> {
        let notebook = self.context.notebook_to_change()?;
        let before = self.worklist()?;
        let path = &before.path;
        let is_plan = attempt::State::here(&notebook)?.plan_path().as_ref() == Some(path);
        if !is_plan && before.done().next().is_some() && notebook.repo.is_ignored(path)? {
            bail!("git ignores {path}, so no commit tells which tasks have their code");
        }
        let keep = Keep::Passed(Checkpoint::of_last_pass(&notebook, self.kind)?);
        let retried = attempt::retry(&notebook, Retry { reason: Some(reason.to_owned()), keep })?;
        let (name, work) = (retried.started.attempt, self.worklist()?);
        let kept = count(work.done().count(), &work.kind.to_string());
        let news = format!("Retrying as {name} with {kept} done, after {reason}.");
        (self.context.show)(News::Note(&news));
        self.checks.accept_earlier(&work);
        self.pace = Pace::starting_from(&work.items);
        self.retries.push(name);
        Ok(())
    }

    /// With `--commit`, commits the work of the turns. Returns the stop if git refuses.
    fn commit(&mut self, subject: &str) -> Result<Option<Stop>> {
        if !self.context.options.commit {
            return Ok(None);
        }
        let interrupt = &self.context.interrupt;
        let was_interrupted = interrupt.has_come();
        let mut committed = self.changes.commit(&*self.context.look()?, subject);
        self.context.forget_look();
        // Ctrl-C reaches git too.
        if committed.is_err() && interrupt.has_come() && !was_interrupted {
            committed = self.changes.commit(&Look::at(&self.context.options.root)?, subject);
        }
        let refused = |error| format!("the turn is not committed: {}", explain(&error));
        Ok(committed.err().map(|error| Stop::new(StopCause::CommitFailed, refused(error))))
    }
}
