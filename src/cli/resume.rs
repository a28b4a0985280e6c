//! `git scratch resume`

use anyhow::Result;
use clap::builder::RangedU64ValueParser;

use super::{Outcome, out};
use crate::git::Repo;
use crate::resume;

/// Print all that an agent needs to go on: plan, canon, log, failures, lessons and changes
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  git scratch resume\n  git scratch resume origin/main --budget 3000"
)]
pub struct Command {
    /// Read this commit, and not the work tree
    #[arg(value_name = "REV")]
    revision: Option<String>,
    /// Print no more than this
    #[arg(long, value_name = "BYTES", default_value_t = resume::DEFAULT_BUDGET)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=u32::MAX.into()))]
    budget: usize,
    /// Cut nothing
    #[arg(long, conflicts_with = "budget")]
    full: bool,
    #[command(flatten)]
    format: out::Format,
}

impl Command {
    /// With no argument.
    pub const BARE: Self = Self {
        revision: None,
        budget: resume::DEFAULT_BUDGET,
        full: false,
        format: out::Format { json: false },
    };

    pub fn run(self) -> Result<Outcome> {
        let budget = (!self.full).then_some(self.budget);
        let prelude = resume::gather(Repo::discover()?, self.revision.as_deref(), budget)?;
        if self.format.json {
            out::json(&prelude.json())?;
        } else {
            out::say(prelude.render());
        }
        Ok(Outcome::Success)
    }
}
