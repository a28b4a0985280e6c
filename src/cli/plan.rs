//! `git scratch plan`

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

use super::{Outcome, draft, out, task};
use crate::attempt::{self, Revision, State, advice_on_steps};
use crate::memory::items::{ItemKind, WorkItem, order_warnings};
use crate::memory::plan::Plan;
use crate::notebook::Notebook;
use crate::snapshot::disk;

/// Write, read and revise the plan
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  git scratch plan init \"Export invoices as PDF\"")]
pub enum Command {
    /// Write a plan to fill in
    #[command(after_help = "Example:\n  git scratch plan init \"Export invoices as PDF\"")]
    Init(PlanInit),
    /// Print the goal and the steps, and which are done
    #[command(after_help = "Example:\n  git scratch plan show")]
    Show(PlanShow),
    /// Commit the next version of the plan; only steps whose text is unchanged stay done
    #[command(
        after_help = "Example:\n  git scratch plan revise new-plan.md -m \"the customer wants CSV first\""
    )]
    Revise(Revise),
    /// Have a planner model write the plan, from the goal and the tracked files
    #[command(
        after_help = "Example:\n  git scratch plan draft \"Export invoices\" src -- claude -p"
    )]
    Draft(draft::Command),
}

#[derive(clap::Args)]
pub struct PlanInit {
    /// What is to be done, in a sentence
    goal: String,
}

#[derive(clap::Args)]
pub struct PlanShow {
    /// Read this file instead, in a repository or not
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    #[command(flatten)]
    format: out::Format,
}

#[derive(clap::Args)]
pub struct Revise {
    /// The new plan; `-` reads it from standard input [default: the newest draft beside the plan]
    file: Option<PathBuf>,
    /// Why the plan changes
    #[arg(short, long = "message", value_name = "WHY")]
    #[arg(required_unless_present = "dry_run")]
    message: Option<String>,
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: out::Format,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        match self {
            Self::Init(init) => init.run(),
            Self::Show(show) => show.run(),
            Self::Revise(revise) => revise.run(),
            Self::Draft(draft) => draft.run(),
        }
    }
}

impl PlanInit {
    fn run(self) -> Result<Outcome> {
        let path = attempt::init_plan(&Notebook::discover()?, &self.goal)?;
        out::say(format!("Wrote {path}. Fill in its steps, then run `git scratch start`."));
        Ok(Outcome::Success)
    }
}

impl PlanShow {
    fn run(self) -> Result<Outcome> {
        let mut is_followed = true;
        let (path, plan, revision) = match &self.file {
            Some(file) => (file.display().to_string(), Plan::parse(&disk::read_named(file)?), None),
            None => {
                let notebook = Notebook::discover()?;
                let state = State::here(&notebook)?;
                state.require_readable()?;
                order_warnings(state.items(ItemKind::Step)).iter().for_each(out::warn);
                let revision = state.revision()?;
                is_followed = self.format.json || crate::resume::follows_plan(&state)?;
                let active = state
                    .plan
                    .context("there is no plan; write one with `git scratch plan init GOAL`")?;
                (active.path, active.plan, revision)
            }
        };
        let Plan { goal, out_of_scope, steps, .. } = plan;
        if self.format.json {
            let steps: Vec<_> = steps
                .iter()
                .map(|s| json!({ "id": s.id, "title": s.title, "done": s.is_closed(), "state": s.state, "after": s.after, "check": s.check, "closed_by": s.closed_by, "blocked": s.blocked, "skipped": s.skipped }))
                .collect();
            out::json(
                &json!({ "path": path, "goal": goal, "out_of_scope": out_of_scope, "steps": steps, "revision": revision }),
            )?;
            return Ok(Outcome::Success);
        }
        goal.iter().for_each(|goal| out::styled(&[(out::BOLD, goal)]));
        match steps.iter().filter(|step| step.is_closed()).count() {
            _ if steps.is_empty() => {
                out::say(format!("{path} lists no steps; {}", advice_on_steps(&path)))
            }
            _ if !is_followed => out::say(format!(
                "{path} does not record progress; its steps may be done or dropped\n"
            )),
            done => out::say(format!("{path}: {done} of {} steps done\n", steps.len())),
        }
        steps.iter().for_each(print_step);
        if let Some(revision) = &revision {
            out::say("");
            print_revision(revision);
        }
        Ok(Outcome::Success)
    }
}

impl Revise {
    fn run(self) -> Result<Outcome> {
        let notebook = Notebook::discover()?;
        let text = match &self.file {
            Some(file) => disk::read_named(file)?,
            None => match attempt::newest_proposal(&notebook.notes()?)? {
                Some(proposal) => proposal.bytes,
                None => {
                    crate::error::fail!("no draft stands beside the plan"; "name the file of the new plan")
                }
            },
        };
        let revised = match self.message.filter(|_| !self.dry_run) {
            Some(reason) => attempt::revise(&notebook, &text, &reason)?,
            None => attempt::preview_revision(&State::here(&notebook)?, &text)?,
        };
        if self.format.json {
            out::json(&revised)?;
            return Ok(Outcome::Success);
        }
        if self.dry_run {
            out::styled(&[(out::BOLD, &format!("It would become {}:", revised.revision.path))]);
            print_diff(&revised.revision.diff);
        } else {
            print_revision(&revised.revision);
        }
        for (what, ids) in [
            ("Steps that stay done", &revised.done),
            ("Steps that were done and have changed", &revised.reopened),
        ] {
            if !ids.is_empty() {
                out::say(format!("{what}: {}", ids.join(", ")));
            }
        }
        Ok(Outcome::Success)
    }
}

fn print_step(step: &WorkItem) {
    let style = if step.is_closed() { out::DIM } else { out::PLAIN };
    out::styled(&[
        (task::style_of(step.state), &format!("[{}]", step.state.mark())),
        (style, &format!(" {} {}{}", step.id, step.title, task::remark(step))),
    ]);
}

fn print_revision(Revision { path, reason, diff }: &Revision) {
    let reason = reason.as_deref().unwrap_or("the log gives no reason");
    out::styled(&[(out::BOLD, &format!("Revised as {path}: {reason}"))]);
    print_diff(diff);
}

fn print_diff(diff: &str) {
    // The mask needs all the lines of a key together.
    for line in crate::guard::secrets::mask_text(diff).lines() {
        let style = match line.chars().next() {
            Some('+') => out::GOOD,
            Some('-') => out::BAD,
            _ => out::PLAIN,
        };
        out::styled(&[(style, line)]);
    }
}
