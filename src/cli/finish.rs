//! `git scratch finish`

use anyhow::Result;

use super::{Outcome, out};
use crate::attempt;
use crate::notebook::Notebook;

/// Archive the attempt's plans and entries, so that its branch merges without conflict
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  git scratch finish\n  git scratch finish -m \"step 4 moved to the next release\""
)]
pub struct Command {
    /// Why it ends with steps still open
    #[arg(short, long = "message", value_name = "WHY", allow_hyphen_values = true)]
    message: Option<String>,
    #[command(flatten)]
    format: out::Format,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        let finished = attempt::finish(&Notebook::discover()?, self.message.as_deref())?;
        if self.format.json {
            out::json(&finished)?;
        } else {
            out::say(format!("Archived {} in {}.", finished.files.join(", "), finished.archive));
            out::say(format!(
                "{} is finished, and ready to merge into {}.",
                finished.attempt, finished.base
            ));
        }
        Ok(Outcome::Success)
    }
}
