//! `git scratch task`

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::{Outcome, out, step};
use crate::attempt::{self, Verb};
use crate::memory::items::{ItemKind, WorkItem, next_ready, order_warnings};
use crate::memory::label::ItemState;
use crate::memory::tasks::{NewTask, Queue};
use crate::memory::text::{count, decode, one_line};
use crate::notebook::Notebook;
use crate::snapshot::{TaskList, disk};

/// Keep the live queue of tasks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git scratch task next")]
pub struct Command {
    #[command(subcommand)]
    action: TaskCommand,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum TaskCommand {
    /// Write a task file with canon and an empty queue
    #[command(
        after_help = "Example:\n  git scratch task init \"Export invoices\" --never \"Never email a customer\""
    )]
    Init {
        /// What the work is for
        goal: String,
        /// A non-negotiable; may be given again
        #[arg(long, value_name = "TEXT")]
        never: Vec<String>,
        /// What ends the first phase
        #[arg(long, value_name = "TEXT")]
        exit: Option<String>,
    },
    /// Add a task to the current phase
    #[command(after_help = "Example:\n  git scratch task add \"Render the totals\"")]
    Add {
        /// What is to be done
        text: String,
        /// Add it to the phase with this number or title, which is started if it is new
        #[arg(long, value_name = "PHASE")]
        phase: Option<String>,
        /// What ends the new phase
        #[arg(long, value_name = "TEXT", requires = "phase")]
        exit: Option<String>,
        /// Add it as a part of this task
        #[arg(long, value_name = "ID", conflicts_with = "phase")]
        under: Option<String>,
        /// A task that has to be closed first; may be given again
        #[arg(long, value_name = "ID", value_delimiter = ',')]
        after: Vec<String>,
    },
    /// Print every task with its id and state
    #[command(after_help = "Example:\n  git scratch task list --file TODO.md")]
    List {
        /// Read this file instead, in a repository or not
        #[arg(long, value_name = "PATH")]
        file: Option<PathBuf>,
    },
    /// Print the task to work on, with its phase's exit condition
    #[command(after_help = "Example:\n  git scratch task next")]
    Next,
    /// Mark a task as under way
    #[command(after_help = "Example:\n  git scratch task start 1.2")]
    Start {
        /// The task
        id: String,
    },
    /// Write a note on a task
    #[command(after_help = "Example:\n  git scratch task note 1.2 \"Totals are in cents\"")]
    Note {
        /// The task
        id: String,
        /// The note
        text: String,
    },
    /// Close a task, with evidence or a command that passes
    #[command(after_help = "Example:\n  git scratch task done 1.2 -- cargo test")]
    #[command(group = clap::ArgGroup::new("proof").required(true))]
    Done {
        /// The task
        id: String,
        /// What shows that it is done
        #[arg(long, value_name = "TEXT", group = "proof")]
        evidence: Option<String>,
        /// A command to run, which must exit 0
        #[arg(last = true, group = "proof")]
        command: Vec<String>,
    },
    /// Set a task aside for a human
    #[command(after_help = "Example:\n  git scratch task block 1.3 -m \"Needs a test key\"")]
    Block {
        /// The task
        id: String,
        /// What it waits for
        #[arg(short = 'm', long = "message", value_name = "WHY")]
        why: String,
    },
    /// Make a task open again
    #[command(after_help = "Example:\n  git scratch task reopen 1.3")]
    Reopen {
        /// The task
        id: String,
        /// What has changed
        #[arg(short = 'm', long = "message", value_name = "WHY")]
        why: Option<String>,
    },
    /// End a task undone, and keep the reason
    #[command(
        after_help = "Example:\n  git scratch task drop 1.3 -m \"The customer no longer wants it\""
    )]
    Drop {
        /// The task
        id: String,
        /// Why it is not done
        #[arg(short = 'm', long = "message", value_name = "WHY")]
        why: String,
    },
    /// Move the file to the archive, and leave canon and the unfinished work
    #[command(after_help = "Example:\n  git scratch task archive")]
    Archive,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        let json = self.json;
        let change = |id: &str, verb: Verb<'_>| {
            report(
                &attempt::change_item(&Notebook::discover()?, ItemKind::Task, id, verb)?.item,
                json,
            )
        };
        match self.action {
            TaskCommand::Init { goal, never, exit } => init(&goal, &never, exit.as_deref(), json),
            TaskCommand::Add { text, phase, exit, under, after } => report(
                &attempt::add_task(
                    &Notebook::discover()?,
                    NewTask { text, phase, exit, under, after },
                )?,
                json,
            ),
            TaskCommand::List { file: Some(file) } => {
                let bytes = disk::read_named(&file)?;
                list(&TaskList::parse(&file.to_string_lossy(), &bytes, None)?, &bytes, json)
            }
            TaskCommand::List { file: None } => with_list(|tasks, bytes| list(tasks, bytes, json)),
            TaskCommand::Next => with_list(|tasks, bytes| next(tasks, bytes, json)),
            TaskCommand::Start { id } => {
                report(&attempt::annotate_task(&Notebook::discover()?, &id, None)?, json)
            }
            TaskCommand::Note { id, text } => {
                report(&attempt::annotate_task(&Notebook::discover()?, &id, Some(&text))?, json)
            }
            TaskCommand::Done { id, evidence, command } => {
                let changed = step::close(ItemKind::Task, &id, evidence.as_deref(), &command)?;
                if !changed.passed {
                    return Ok(Outcome::passed_if(false));
                }
                report(&changed.item, json)
            }
            TaskCommand::Drop { id, why } => change(&id, Verb::Skip(&why)),
            TaskCommand::Block { id, why } => change(&id, Verb::Block(&why)),
            TaskCommand::Reopen { id, why } => change(&id, Verb::Reopen(why.as_deref())),
            TaskCommand::Archive => archive(json),
        }?;
        Ok(Outcome::Success)
    }
}

fn init(goal: &str, never: &[String], exit: Option<&str>, json: bool) -> Result<()> {
    let notebook = Notebook::discover()?;
    notebook.init_tasks(goal, never, exit)?;
    let path = &*notebook.config.tasks.path;
    if json {
        return out::json(&json!({ "path": path }));
    }
    out::say(format!(
        "Wrote {path}. Edit its canon now: once committed, that changes only with approval."
    ));
    Ok(())
}

pub fn style_of(state: ItemState) -> anstyle::Style {
    match state {
        ItemState::Open => out::PLAIN,
        ItemState::Doing => out::WARN,
        ItemState::Blocked => out::BAD,
        ItemState::Done => out::GOOD,
        ItemState::Skipped => out::DIM,
    }
}

/// Why an item is blocked or skipped, or what it comes after.
pub fn remark(item: &WorkItem) -> String {
    match (&item.blocked, &item.skipped) {
        (Some(why), _) => format!(" — {}", one_line(why)),
        (_, Some(why)) if item.kind == ItemKind::Task => format!(" — dropped: {why}"),
        (_, Some(why)) => format!(" — skipped: {}", one_line(why)),
        _ if item.is_closed() || item.after.is_empty() => String::new(),
        _ => format!(" — after {}", item.after.join(", ")),
    }
}

fn print(task: &WorkItem, depth: usize) {
    let (style, why) = (style_of(task.state), remark(task));
    out::styled(&[
        (style, &format!("{:8}", task.state)),
        (out::BOLD, &format!("{}{}", "  ".repeat(depth), task.name())),
        (out::PLAIN, &format!(" {}{why}", task.title)),
    ]);
}

fn report(task: &WorkItem, json: bool) -> Result<()> {
    if json {
        return out::json(task);
    }
    print(task, 0);
    Ok(())
}

/// Calls `show` with the list that is worked on, and with its text if that is Markdown.
fn with_list(show: impl FnOnce(&TaskList, &[u8]) -> Result<()>) -> Result<()> {
    let notebook = Notebook::discover()?;
    let (state, none) = (attempt::State::here(&notebook)?, TaskList::default());
    state.require_readable_tasks()?;
    let markdown = state.task_list().filter(|list| list.tracker.is_none());
    let bytes = markdown.map(|list| state.notes.current(&list.path)).transpose()?.flatten();
    show(state.task_list().unwrap_or(&none), &bytes.unwrap_or_default())
}

fn list(list: &TaskList, bytes: &[u8], json: bool) -> Result<()> {
    let queue = Queue::parse(if list.tracker.is_none() { bytes } else { b"" });
    order_warnings(&list.tasks).iter().for_each(out::warn);
    if json {
        return out::json(&json!({ "tasks": list.tasks, "phases": queue.phases }));
    }
    if list.tasks.is_empty() {
        out::say(if queue.is_prose() { decode(bytes.trim_ascii_end()) } else { NO_TASKS.into() });
    }
    let mut phase = None;
    for task in &list.tasks {
        if let Some(title) = task.phase.as_ref().filter(|title| phase != Some(*title)) {
            out::styled(&[(out::BOLD, title)]);
            phase = Some(title);
        }
        print(task, task.depth);
    }
    Ok(())
}

const NO_TASKS: &str = "No tasks yet; add one with `git scratch task add TEXT`";

fn next(list: &TaskList, bytes: &[u8], json: bool) -> Result<()> {
    let (queue, next) = (Queue::parse(bytes), next_ready(&list.tasks));
    let left: Vec<_> = list.tasks.iter().filter(|task| !task.is_closed()).collect();
    let blocked: Vec<_> = left.iter().filter(|task| task.state == ItemState::Blocked).collect();
    let phase = next.or(blocked.first().map(|task| **task)).and_then(|task| queue.phase_of(task));
    order_warnings(&list.tasks).iter().for_each(out::warn);
    if json {
        return out::json(&json!({ "task": next, "phase": phase, "blocked": blocked }));
    }
    if let Some(task) = next {
        print(task, 0);
        task.text.lines().skip(1).for_each(out::say);
        if let Some(phase) = phase {
            out::say(format!("In: {}", phase.title));
            phase.exit.iter().for_each(|exit| out::say(format!("Exit: {exit}")));
        }
    } else if left.is_empty() {
        out::say(if list.tasks.is_empty() { NO_TASKS } else { "Every task is done" });
    } else {
        out::say(if blocked.len() == left.len() {
            "Only blocked tasks remain. They need a human:"
        } else {
            "No task is ready. These are blocked, or wait for another:"
        });
        left.iter().for_each(|task| print(task, 0));
    }
    Ok(())
}

fn archive(json: bool) -> Result<()> {
    let notebook = Notebook::discover()?;
    let (archived, tasks) = (notebook.archive_tasks()?, &notebook.config.tasks);
    if archived.stays_local {
        out::warn(format!("git ignores {}, so other clones will not get it", archived.archive));
    }
    for (old, new) in &archived.renamed {
        out::warn(format!("task {old} now has the id {new}, since the list repeats its numbers"));
    }
    if archived.lines > tasks.max_lines {
        out::warn(format!(
            "{} still has {} lines, over its max_lines of {}",
            archived.path, archived.lines, tasks.max_lines
        ));
    }
    if json {
        return out::json(&archived);
    }
    out::say(format!(
        "Archived {} as {}; it keeps {} of {}",
        archived.path,
        archived.archive,
        count(archived.left, "task"),
        archived.left + archived.finished
    ));
    Ok(())
}
