//! `git scratch log`

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::{Outcome, out};
use crate::attempt::{self, LogNote, Record};
use crate::git::Blob;
use crate::memory::text::{count, decode};
use crate::notebook::{Notebook, command};
use crate::snapshot::disk;

/// Write and read the log
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  git scratch log add \"wrote the parser\" --next \"its tests\"")]
pub enum Command {
    /// Append an entry, with its time, step and changed files
    #[command(
        after_help = "Examples:\n  git scratch log add \"wrote the parser\" --next \"its tests\"\n  \
                            git scratch log add \"ran the suite\" -- cargo test"
    )]
    Add(Add),
    /// Print the entries, oldest first
    #[command(after_help = "Example:\n  git scratch log show -n 5")]
    Show(LogShow),
    /// Move old entries to the archive
    #[command(after_help = "Example:\n  git scratch log rotate --keep 30")]
    Rotate(Rotate),
}

#[derive(clap::Args)]
pub struct Add {
    /// What happened; `-` reads it from standard input
    text: String,
    /// The plan step that it belongs to [default: the next open one]
    #[arg(long, value_name = "ID")]
    step: Option<String>,
    /// Mark the entry as written before acting
    #[arg(long)]
    intent: bool,
    /// Mark it as a far-reaching choice that the human should see
    #[arg(long)]
    decision: bool,
    /// What did not work, so that nobody tries it again
    #[arg(long, value_name = "TEXT")]
    failed: Vec<String>,
    /// What to do next
    #[arg(long, value_name = "TEXT")]
    next: Option<String>,
    #[command(flatten)]
    format: out::Format,
    /// Run this, and record its exit code and last lines
    #[arg(last = true)]
    command: Vec<String>,
}

#[derive(clap::Args)]
pub struct Rotate {
    /// How many of the newest entries stay
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    keep: usize,
    #[command(flatten)]
    format: out::Format,
}

#[derive(clap::Args)]
pub struct LogShow {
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
            Self::Add(add) => add.run(),
            Self::Show(show) => show.run(),
            Self::Rotate(rotate) => rotate.run(),
        }
    }
}

impl Add {
    fn run(self) -> Result<Outcome> {
        let notebook = Notebook::discover_for_telling()?;
        let text = match &*self.text {
            "-" => decode(&disk::read_named("-".as_ref())?),
            _ => self.text,
        };
        let Self { step, intent, decision, failed, next, .. } = self;
        let mut note = LogNote { text, step, intent, decision, failed, next, ran: None };
        if !self.command.is_empty() {
            note.check()?;
            if std::mem::take(&mut note.intent) {
                let (text, step) = (note.text.clone(), note.step.clone());
                attempt::add_entry(
                    &notebook,
                    LogNote { text, step, intent, ..LogNote::default() },
                )?;
            }
            note.ran = Some(command::run(&self.command, |line| out::note(line))?);
        }
        let exit = note.ran.as_ref().map(|ran| format!("; the command exited {}", ran.exit_code));
        let added = attempt::add_entry(&notebook, note)?;
        if self.format.json {
            out::json(&added)?;
        } else {
            added.warning.iter().for_each(out::warn);
            out::say(format!("Logged in {}{}.", added.path, exit.unwrap_or_default()));
        }
        Ok(Outcome::Success)
    }
}

impl Rotate {
    fn run(self) -> Result<Outcome> {
        let rotation = Notebook::discover()?.rotate_log(self.keep)?;
        let kept = count(rotation.kept, "entry");
        match &rotation.path {
            _ if self.format.json => out::json(&rotation)?,
            Some(path) => out::say(format!(
                "Moved {} to {path}, and kept {kept}. Commit both files together.",
                count(rotation.moved, "entry")
            )),
            None => out::say(format!(
                "Nothing to move: the log has {kept}. `--keep COUNT` keeps fewer."
            )),
        }
        Ok(Outcome::Success)
    }
}

impl LogShow {
    fn run(self) -> Result<Outcome> {
        let (bytes, records) = match &self.file {
            Some(file) => {
                let bytes = Blob::from(disk::read_named(file)?);
                (bytes.clone(), Record::all_in(&bytes))
            }
            None => {
                let notebook = Notebook::discover()?;
                let bytes = Blob::from(notebook.log_text()?);
                (bytes.clone(), notebook.notes()?.records_up_to(&bytes)?)
            }
        };
        let newest = &records[records.len().saturating_sub(self.count.unwrap_or(usize::MAX))..];
        let entries: Vec<_> = newest.iter().map(Record::entry).collect();
        if self.format.json {
            let entries = entries.iter().map(
                |e| json!({ "heading": decode(e.heading), "time": e.time(), "text": e.text() }),
            );
            out::json(&json!({ "entries": entries.collect::<Vec<_>>() }))?;
        } else if records.is_empty() {
            out::say(decode(bytes.trim_ascii_end()));
        } else {
            out::say(entries.iter().map(|entry| entry.text()).collect::<Vec<_>>().join("\n\n"));
        }
        Ok(Outcome::Success)
    }
}
