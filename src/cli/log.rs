//! `git scratch log`

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::{Outcome, out};
use crate::memory::log::Log;
use crate::memory::text::decode;
use crate::notebook::{Notebook, store};

/// Write and read the log
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  git scratch log add \"wrote the parser\" --next \"its tests\"")]
pub enum Command {
    /// Print the entries, oldest first
    #[command(after_help = "Example:\n  git scratch log show -n 5")]
    Show(Show),
}

#[derive(clap::Args)]
pub struct Show {
    /// Only the newest COUNT entries
    #[arg(short = 'n', value_name = "COUNT")]
    count: Option<usize>,
    /// Read this file instead, in a repository or not
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    #[command(flatten)]
    format: out::Format,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        match self {
            Self::Show(show) => show.run(),
        }
    }
}

impl Show {
    fn run(self) -> Result<Outcome> {
        let bytes = match &self.file {
            Some(file) => store::read_named(file)?,
            None => {
                let notebook = Notebook::discover()?;
                notebook.read(&notebook.config.log.path)?.unwrap_or_default()
            }
        };
        let log = Log::parse(&bytes);
        let entries =
            &log.entries[log.entries.len().saturating_sub(self.count.unwrap_or(usize::MAX))..];
        if self.format.json {
            let entries = entries.iter().map(
                |e| json!({ "heading": decode(e.heading), "time": e.time(), "text": e.text() }),
            );
            out::json(&json!({ "entries": entries.collect::<Vec<_>>() }))?;
        } else if log.entries.is_empty() {
            out::say(decode(bytes.trim_ascii_end()));
        } else {
            out::say(entries.iter().map(|entry| entry.text()).collect::<Vec<_>>().join("\n\n"));
        }
        Ok(Outcome::Success)
    }
}
