//! The user's agent or planner: a program that reads its request on standard input.

use std::io::{Seek, Write};
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result};

pub struct Program {
    name: String,
    arguments: Vec<String>,
}

impl Program {
    /// `None` for no words.
    pub fn from_words(words: &[String]) -> Option<Self> {
        let (name, arguments) = words.split_first()?;
        Some(Self { name: name.clone(), arguments: arguments.to_vec() })
    }

    /// A line of git config, which the shell reads, as it does git's own.
    pub fn from_setting(line: String) -> Self {
        Self { name: "sh".into(), arguments: vec!["-c".into(), line] }
    }

    /// The request waits in a file, so a program that never reads it cannot hold us up.
    pub fn command(&self, request: &str) -> Result<Command> {
        let mut input = tempfile::tempfile().context("cannot create a temporary file")?;
        input.write_all(request.as_bytes())?;
        input.rewind()?;
        // This finds npm's `.cmd` wrappers, and a relative path before the folder changes.
        let mut command =
            Command::new(which::which(&self.name).with_context(|| self.cannot_start())?);
        command.args(&self.arguments).stdin(input);
        Ok(command)
    }

    pub fn cannot_start(&self) -> String {
        format!("cannot start {:?}; give a program and its arguments after `--`", self.name)
    }
}

/// Follows the program's name in a sentence.
pub fn how_it_ended(status: ExitStatus) -> String {
    status.code().map_or_else(|| "was killed".to_owned(), |code| format!("exited {code}"))
}
