//! `git scratch mcp`

use anyhow::Result;

use super::Outcome;
use crate::agent::mcp;

/// Serve the memory to an agent over MCP, on standard input and output
///
/// `git scratch agent setup` registers it. No tool approves anything or runs a command.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git scratch mcp")]
pub struct Command {}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        mcp::serve().map(|()| Outcome::Success)
    }
}
