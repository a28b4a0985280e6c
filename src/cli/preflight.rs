//! `git scratch preflight`

use anyhow::Result;

use super::{Outcome, out};
use crate::notebook::Notebook;

/// Print a checklist of what is known, before acting
///
/// It holds the non-negotiables, the user's preferences, and the lessons and failures that match.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git scratch preflight web/package.json migration")]
pub struct Command {
    /// What you are about to touch; without any, the changed files
    #[arg(value_name = "PATH|WORD")]
    about: Vec<String>,
    #[command(flatten)]
    format: out::Format,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        let checklist = Notebook::discover()?.preflight(&self.about)?;
        if self.format.json {
            out::json(&checklist)?;
        } else {
            checklist.warnings.iter().for_each(out::warn);
            out::say(checklist.to_string());
        }
        Ok(Outcome::Success)
    }
}
