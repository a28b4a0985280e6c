//! The command line: one short file a command, with its arguments, help, one call and printing.

mod abandon;
mod agent;
mod agent_hook;
mod approve;
mod ask;
mod attempt;
mod compare;
mod completions;
mod doctor;
mod draft;
mod finish;
mod gist;
mod help;
mod hook;
mod init;
mod install;
mod lesson;
mod log;
mod manual;
mod mcp;
mod out;
mod plan;
mod preflight;
mod prompt;
mod repair;
mod report;
mod resume;
mod retry;
mod run;
mod search;
mod start;
mod status;
mod step;
mod task;
mod uninstall;
mod verify;
mod work;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::error::{Problem, Severity, explain};

/// Guards a coding agent's plan, log, tasks and lessons, and hands them back in one command
#[derive(Parser)]
#[command(name = "git-scratch", bin_name = "git scratch", version, max_term_width = 100)]
#[command(after_help = "Example:\n  git scratch init && git scratch resume")]
#[command(mut_subcommands = |command| allow_hyphens(work::add_flag(command)))]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// A text or a reason that follows its flag may start with a hyphen, as a bullet does.
fn allow_hyphens(command: clap::Command) -> clap::Command {
    let allow = |argument: clap::Arg| {
        let is_prose = matches!(argument.get_value_names(), Some([name]) if ["WHY", "TEXT", "NOTE"].contains(&name.as_str()));
        if is_prose && !argument.is_positional() {
            argument.allow_hyphen_values(true)
        } else {
            argument
        }
    };
    command.mut_args(allow).mut_subcommands(allow_hyphens)
}

#[derive(Subcommand)]
enum Command {
    Init(init::Command),
    Start(start::Command),
    Resume(resume::Command),
    Status(status::Command),
    #[command(subcommand)]
    Log(log::Command),
    #[command(subcommand)]
    Step(step::Command),
    #[command(subcommand)]
    Plan(plan::Command),
    Abandon(abandon::Command),
    Retry(retry::Command),
    Finish(finish::Command),
    #[command(subcommand)]
    Attempt(attempt::Command),
    Task(task::Command),
    Ask(ask::Ask),
    Answer(ask::Answer),
    Lesson(lesson::Command),
    Preflight(preflight::Command),
    Search(search::Command),
    Report(report::Command),
    Verify(verify::Command),
    Approve(approve::Command),
    Repair(repair::Command),
    #[command(subcommand)]
    Gist(gist::Command),
    #[command(subcommand)]
    Agent(agent::Command),
    Prompt(prompt::Command),
    Run(run::Command),
    Mcp(mcp::Command),
    Install(install::Command),
    Uninstall(uninstall::Command),
    Doctor(doctor::Command),
    #[command(subcommand)]
    Hook(hook::Command),
    Completions(completions::Command),
    Manual(manual::Command),
}

#[derive(Parser)]
#[command(name = "git-scratch", bin_name = "git scratch", max_term_width = 100)]
enum HookOnly {
    #[command(subcommand)]
    Hook(hook::Command),
}

/// What runs all the time is spared the whole parser: setting it up takes a fifth of a hook.
fn parse() -> Command {
    match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [name] if name == "resume" => Command::Resume(resume::Command::BARE),
        [name, ..] if name == "hook" => {
            let HookOnly::Hook(command) = HookOnly::parse();
            Command::Hook(command)
        }
        arguments => {
            let wants_help =
                |first: &OsString| first == "help" || first.as_encoded_bytes().starts_with(b"-");
            let is_help = arguments.first().is_none_or(wants_help);
            let matches = if is_help { help::grouped() } else { Cli::command() }.get_matches();
            work::pass_on(&matches);
            Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command
        }
    }
}

/// How a command that ran to its end came out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Success,
    /// It has printed a finding or a refusal.
    Refused,
}

impl Outcome {
    fn passed_if(passed: bool) -> Self {
        if passed { Self::Success } else { Self::Refused }
    }
}

impl Command {
    fn run(self) -> Result<Outcome> {
        match self {
            Self::Log(command) => command.run(),
            Self::Start(command) => command.run(),
            Self::Status(command) => command.run(),
            Self::Plan(command) => command.run(),
            Self::Abandon(command) => command.run(),
            Self::Retry(command) => command.run(),
            Self::Finish(command) => command.run(),
            Self::Attempt(command) => command.run(),
            Self::Step(command) => command.run(),
            Self::Resume(command) => command.run(),
            Self::Task(command) => command.run(),
            Self::Ask(command) => command.run(),
            Self::Answer(command) => command.run(),
            Self::Lesson(command) => command.run(),
            Self::Preflight(command) => command.run(),
            Self::Search(command) => command.run(),
            Self::Install(command) => command.run(),
            Self::Uninstall(command) => command.run(),
            Self::Doctor(command) => command.run(),
            Self::Verify(command) => command.run(),
            Self::Approve(command) => command.run(),
            Self::Repair(command) => command.run(),
            Self::Report(command) => command.run(),
            Self::Init(command) => command.run(),
            Self::Hook(command) => command.run(),
            Self::Gist(command) => command.run(),
            Self::Agent(command) => command.run(),
            Self::Prompt(command) => command.run(),
            Self::Run(command) => command.run(),
            Self::Mcp(command) => command.run(),
            Self::Completions(command) => command.run(),
            Self::Manual(command) => command.run(),
        }
    }
}

pub fn main() -> ExitCode {
    match parse().run().and_then(|outcome| out::finish().map(|()| outcome)) {
        Ok(Outcome::Success) => ExitCode::SUCCESS,
        Ok(Outcome::Refused) => ExitCode::from(1),
        Err(error) => {
            out::error(explain(&error));
            ExitCode::from(if Problem::of(&error).severity == Severity::Refusal { 1 } else { 2 })
        }
    }
}
