//! Several attempts at one plan, side by side.
//!
//! Each has a worktree, and a loop in a process of its own. So one loop's failure is its own, and
//! each can tell which processes its agent started.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::claim::WorkTreeClaim;
use super::work::takes_steps;
use super::{News, RunOptions, Stop, StopCause, ask_to_stop, in_words};
use crate::attempt::{self, State, Summary};
use crate::error::explain;
use crate::git::Repo;
use crate::memory::items::ItemKind;
use crate::memory::text::{count, printable};
use crate::notebook::Notebook;
use crate::program::{CannotStart, Errors, Interrupt, Job, JobEvent, Program};

/// Tells each attempt's agent and checks which one it is, counting from 1.
const NUMBER_VARIABLE: &str = "GIT_SCRATCH_ATTEMPT";

#[derive(Serialize)]
pub struct RivalsReport {
    /// `done` if any loop is, and otherwise as the first.
    #[serde(flatten)]
    pub stop: Stop,
    /// The turns of all loops, each with its `attempt`.
    pub turns: Vec<Value>,
    pub loops: Vec<RivalLoop>,
    /// The comparison.
    pub attempts: Vec<Summary>,
}

#[derive(Serialize, Deserialize)]
pub struct RivalLoop {
    /// After any retries.
    #[serde(default)]
    pub attempt: String,
    #[serde(default)]
    pub worktree: PathBuf,
    pub stop: StopCause,
    pub reason: String,
    #[serde(default, skip_serializing)]
    turns: Vec<Value>,
}

pub fn run_rivals(
    number: usize,
    options: &RunOptions,
    show: &dyn Fn(News<'_>),
) -> Result<RivalsReport> {
    let notebook = Notebook::open(Repo::discover_from(&options.root)?)?;
    // So that `run --stop` finds us here.
    let claim = WorkTreeClaim::take(&notebook.repo)?;
    options.agent.require_present()?;
    let interrupt = Interrupt::catch()?;
    let mut places = Vec::new();
    let state = State::here(&notebook)?;
    let prefers_list =
        !options.tasks && state.next_of(ItemKind::Task).is_some() && !takes_steps(&state, false)?;
    let all = attempt::start_rivals(&notebook, number, prefers_list)?;
    // Once a list is the plan, its headings pass for steps. Closing one would tick a blocked task too.
    let has_other_steps =
        all.iter().any(|started| started.steps != state.items(ItemKind::Task).len());
    let options =
        &RunOptions { tasks: options.tasks || prefers_list && has_other_steps, ..options.clone() };
    for started in all {
        let top = started.worktree.context("an attempt got no worktree")?;
        show(News::Note(&format!("Started {} in {}", started.attempt, top.display())));
        places.push((started.attempt, top));
    }
    let (sender, lines) = channel();
    let mut loops = std::thread::scope(|scope| {
        let mut threads = Vec::new();
        for ((name, top), number) in places.iter().zip(1..) {
            let (options, sender) =
                (RunOptions { root: top.clone(), ..options.clone() }, sender.clone());
            let interrupt = &interrupt;
            threads.push(scope.spawn(move || {
                let ended = run_one(number, name, &options, interrupt, &sender);
                RivalLoop::of(ended, name, top)
            }));
        }
        drop(sender);
        let started = Instant::now();
        loop {
            match lines.recv_timeout(Duration::from_millis(100)) {
                Ok(line) => show(News::Note(&line)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            let running = count(threads.iter().filter(|one| !one.is_finished()).count(), "loop");
            show(News::Busy(&format!("{running} running, {}", in_words(started.elapsed()))));
            if claim.is_asked_to_stop() {
                for (_, top) in &places {
                    drop(Repo::discover_from(top).and_then(|repo| ask_to_stop(&repo)));
                }
            }
        }
        threads.into_iter().filter_map(|thread| thread.join().ok()).collect::<Vec<_>>()
    });
    let names: Vec<_> = loops.iter().map(|one| one.attempt.clone()).collect();
    let notebook = Notebook::open(Repo::discover_from(&options.root)?)?;
    let attempts = attempt::compare(&notebook.notes()?, &names)?;
    let turns = loops.iter_mut().flat_map(|one| std::mem::take(&mut one.turns)).collect();
    Ok(RivalsReport { stop: overall(&loops, &interrupt), turns, loops, attempts })
}

/// Runs one attempt's loop, and sends on each line that it prints.
fn run_one(
    number: usize,
    name: &str,
    options: &RunOptions,
    interrupt: &Interrupt,
    lines: &Sender<String>,
) -> Result<RivalLoop> {
    let program = Program::new(&std::env::current_exe()?.to_string_lossy(), ["run", "--as-rival"]);
    let job = Job::new(&program).env(NUMBER_VARIABLE, number.to_string());
    let job = job.input(serde_json::to_vec(options)?).errors(Errors::Apart).relaying(interrupt);
    let (mut report, mut unsent, mut last_lines) = (Vec::new(), Vec::new(), String::new());
    let ending = job.watch(|event| {
        match event {
            JobEvent::Output(bytes) => report.extend(bytes),
            JobEvent::Errors(bytes) => unsent.extend(bytes),
            JobEvent::Quiet => {}
        }
        if let Some(end) = unsent.rfind_byte(b'\n') {
            last_lines = printable(unsent.drain(..=end));
            last_lines.lines().for_each(|line| drop(lines.send(format!("{name}: {line}"))));
        }
        ControlFlow::Continue(())
    })?;
    let ending = ending.map_err(CannotStart::into_problem)?;
    serde_json::from_slice(&report)
        .ok()
        .with_context(|| format!("its loop {ending}: {}", last_lines.trim()))
}

impl RivalLoop {
    fn of(ended: Result<Self>, first_name: &str, top: &Path) -> Self {
        let (stop, reason, mut turns) = match ended {
            Ok(Self { stop, reason, turns, .. }) => (stop, reason, turns),
            Err(error) => (StopCause::Error, explain(&error), Vec::new()),
        };
        let branch = Repo::discover_from(top).and_then(|repo| repo.branch()).ok().flatten();
        let attempt =
            branch.filter(|_| stop != StopCause::Strayed).unwrap_or(first_name.to_owned());
        for turn in turns.iter_mut().filter_map(Value::as_object_mut) {
            turn.insert("attempt".into(), attempt.clone().into());
        }
        Self { attempt, worktree: top.to_owned(), stop, reason, turns }
    }
}

fn overall(loops: &[RivalLoop], interrupt: &Interrupt) -> Stop {
    let done = loops.iter().filter(|one| one.stop == StopCause::Done).count();
    let cause = match loops.first() {
        _ if done > 0 => StopCause::Done,
        _ if interrupt.has_come() => StopCause::Interrupted,
        first => first.map_or(StopCause::Error, |first| first.stop),
    };
    Stop::new(
        cause,
        format!("{done} of {} came to the end of the plan", count(loops.len(), "attempt")),
    )
}
