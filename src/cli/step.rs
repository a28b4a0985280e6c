//! `git scratch step`

use anyhow::Result;

use super::{Outcome, out};
use crate::attempt::{self, Evidence, State};
use crate::notebook::{Notebook, command};

/// Close the steps of the plan
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  git scratch step done 2 -- cargo test")]
pub enum Command {
    /// Close a step in the log, with evidence; the plan file never changes
    #[command(after_help = "Examples:\n  git scratch step done 2 -- cargo test\n  \
                            git scratch step done 3 --evidence \"the page renders in both browsers\"")]
    Done(Done),
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("proof").required(true))]
#[command(override_usage = "git scratch step done <ID> (--evidence <TEXT> | -- <COMMAND>...)")]
pub struct Done {
    /// As `git scratch plan show` lists it
    id: String,
    /// What shows that it is done
    #[arg(long, value_name = "TEXT", group = "proof", allow_hyphen_values = true)]
    evidence: Option<String>,
    #[command(flatten)]
    format: out::Format,
    /// Run this; it must exit 0, and its failure is logged too
    #[arg(last = true, group = "proof")]
    command: Vec<String>,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        let Self::Done(Done { id, evidence, format, command }) = self;
        let notebook = Notebook::discover()?;
        let evidence = match evidence {
            Some(text) => Evidence::Text(text),
            None => {
                State::here(&notebook)?.require_step(&id)?;
                Evidence::Command(command::run(&command, |line| out::note(line))?)
            }
        };
        let closing = attempt::close_step(&notebook, &id, evidence)?;
        let (step, log) = (&closing.step, &closing.added.path);
        if format.json {
            out::json(&closing)?;
        } else if closing.closed {
            let next =
                closing.next.as_ref().map(|(id, title)| format!("Next is step {id}: {title}"));
            let next = next.as_deref().unwrap_or("That was the last.");
            out::say(format!(
                "Step {step} is done ({} of {}). {next}",
                closing.done, closing.total
            ));
        } else {
            out::error(format!(
                "the command failed, so it does not close step {step}. Its output is in {log}."
            ));
        }
        Ok(Outcome::passed_if(closing.closed))
    }
}
