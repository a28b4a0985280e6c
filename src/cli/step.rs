//! `git scratch step`

use anyhow::Result;
use serde_json::json;

use super::{Outcome, out};
use crate::agent::run::is_in_turn;
use crate::attempt::{self, Changed, Evidence, State, Verb};
use crate::memory::items::ItemKind;
use crate::notebook::{Notebook, command};

/// Close, block and reopen the steps of the plan
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  git scratch step done 2 -- cargo test")]
pub enum Command {
    /// Close a step in the log, with evidence; only a living plan gets a tick
    #[command(after_help = "Examples:\n  git scratch step done 2 -- cargo test\n  \
                            git scratch step done 3 --evidence \"the page renders in both browsers\"")]
    Done(Done),
    /// Set a step aside for a human, so that the next one is worked on
    #[command(after_help = "Example:\n  git scratch step block 2 -m \"Needs a test key\"")]
    Block(WithReason),
    /// Make a closed or blocked step open again
    #[command(after_help = "Example:\n  git scratch step reopen 2 -m \"It fails on Windows\"")]
    Reopen(WithReason),
    /// Close a step undone; a human's order
    #[command(after_help = "Example:\n  git scratch step skip 2 -m \"We ship without it\"")]
    Skip(WithReason),
}

#[derive(clap::Args)]
pub struct WithReason {
    /// As `git scratch plan show` lists it
    id: String,
    /// The reason, which the log keeps
    #[arg(short = 'm', long = "message", value_name = "WHY")]
    why: String,
    #[command(flatten)]
    format: out::Format,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("proof").required(true))]
#[command(override_usage = "git scratch step done <ID> (--evidence <TEXT> | -- <COMMAND>...)")]
pub struct Done {
    /// As `git scratch plan show` lists it
    id: String,
    /// What shows that it is done
    #[arg(long, value_name = "TEXT", group = "proof")]
    evidence: Option<String>,
    #[command(flatten)]
    format: out::Format,
    /// Run this; it must exit 0, and its failure is logged too
    #[arg(last = true, group = "proof")]
    command: Vec<String>,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        let (step, verb) = match &self {
            Self::Done(done) => return done.run(),
            Self::Block(step) => (step, Verb::Block(&step.why)),
            Self::Reopen(step) => (step, Verb::Reopen(Some(&step.why))),
            Self::Skip(_) if is_in_turn() => crate::error::refuse!(
                "only a human skips a step, and this is a turn of `git scratch run`";
                "ask for it with `git scratch ask TEXT --blocks ID`"
            ),
            Self::Skip(step) => (step, Verb::Skip(&step.why)),
        };
        let changed = attempt::change_item(&Notebook::discover()?, ItemKind::Step, &step.id, verb)?;
        report(&changed, step.format)?;
        Ok(Outcome::Success)
    }
}

impl Done {
    fn run(&self) -> Result<Outcome> {
        let (id, evidence) = (&self.id, self.evidence.as_deref());
        let changed = close(ItemKind::Step, id, evidence, &self.command)?;
        if changed.passed || self.format.json {
            report(&changed, self.format)?;
        }
        Ok(Outcome::passed_if(changed.passed))
    }
}

/// Closes an item by words, or else by running `words`. It says so if that run failed.
pub fn close(kind: ItemKind, id: &str, claim: Option<&str>, words: &[String]) -> Result<Changed> {
    let notebook = Notebook::discover()?;
    if let Some(claim) = claim {
        let changed =
            attempt::change_item(&notebook, kind, id, Verb::Close(Evidence::Claim(claim)))?;
        changed.caveat().into_iter().for_each(out::warn);
        return Ok(changed);
    }
    // A wrong id should not cost a run of the tests.
    State::here(&notebook)?.require_closable(kind, id)?;
    let ran = command::run(words, |line| out::note(line))?;
    let changed = attempt::change_item(&notebook, kind, id, Verb::Close(Evidence::Command(&ran)))?;
    changed.caveat().filter(|_| ran.passed()).into_iter().for_each(out::warn);
    if !ran.passed() {
        out::error(format!(
            "the command exited {}, so it does not close {kind} {}. Its output is in {}.",
            ran.exit_code,
            changed.item.name(),
            notebook.config.log.path
        ));
    }
    Ok(changed)
}

fn report(changed: &Changed, format: out::Format) -> Result<()> {
    let Changed { item, done, total, next, added, .. } = changed;
    if !format.json {
        out::say(changed.to_string());
        return Ok(());
    }
    out::json(&json!({
        "step": item.id,
        "state": item.state,
        "closed": item.is_closed(),
        "closed_by": item.closed_by,
        "done": done,
        "total": total,
        "next": next.as_ref().map(|next| (&next.id, &next.title)),
        "path": added.as_ref().map(|added| &added.path),
        "entry": added.as_ref().map(|added| &added.entry),
        "warning": null,
    }))
}
