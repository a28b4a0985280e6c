//! `git scratch hook session-start` and `git scratch hook pre-tool`
//!
//! Hosts read exit code 2 as "deny", so nothing here fails: neither input nor arguments.

use std::io::IsTerminal;

use anyhow::Result;
use clap::ValueEnum;
use serde_json::Value;

use super::{Outcome, out};
use crate::agent::host::Host;
use crate::agent::{pre_tool, session_start};

#[derive(clap::Args)]
pub struct Arguments {
    /// `--host NAME` says which agent is asking; all else is ignored
    #[arg(value_name = "ARG", allow_hyphen_values = true, trailing_var_arg = true)]
    words: Vec<std::ffi::OsString>,
}

impl Arguments {
    pub fn session_start(self) -> Result<Outcome> {
        reply(session_start::answer)
    }

    pub fn pre_tool(self) -> Result<Outcome> {
        let named = self.words.iter().filter_map(|word| word.to_str()?.rsplit('=').next());
        let host = { named }.find_map(|name| Host::from_str(name, true).ok());
        reply(|input| pre_tool::answer(input, host))
    }
}

fn reply(answer: impl FnOnce(&Value) -> Option<Value>) -> Result<Outcome> {
    let stdin = std::io::stdin().lock();
    let input = if stdin.is_terminal() { None } else { serde_json::from_reader(stdin).ok() };
    answer(&input.unwrap_or_default()).into_iter().for_each(out::reply);
    Ok(Outcome::Success)
}
