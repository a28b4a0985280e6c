//! `git scratch uninstall`

use anyhow::Result;

use super::{Outcome, out};
use crate::git::Repo;

/// Put hooks, git config and attributes back as install found them
///
/// The notes and .scratch.toml stay.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git scratch uninstall")]
pub struct Command {
    #[command(flatten)]
    format: out::Format,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        let report = crate::install::uninstall(&Repo::discover()?)?;
        if self.format.json {
            out::json(&report)?;
        } else {
            if report.changes.is_empty() {
                out::say("Nothing to remove");
            }
            super::install::print(&report);
        }
        Ok(Outcome::Success)
    }
}
