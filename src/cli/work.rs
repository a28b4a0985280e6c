//! `--work`, the flag of every command that reads or writes notes.

use clap::builder::NonEmptyStringValueParser;
use clap::{Arg, ArgMatches, Command};

use crate::snapshot::{ASKED_WORK, KEPT_WORK};

const FLAG: &str = "work";
/// These treat all units of work alike, or touch no notes.
const WITHOUT_IT: [&str; 12] = [
    "init",
    "verify",
    "approve",
    "repair",
    "gist",
    "agent",
    "install",
    "uninstall",
    "doctor",
    "hook",
    "completions",
    "manual",
];

pub fn add_flag(command: Command) -> Command {
    if WITHOUT_IT.contains(&command.get_name()) {
        return command;
    }
    let flag = Arg::new(FLAG).long(FLAG).value_name("NAME").global(true).display_order(100);
    let help = "The feature, change or package to work on [default: the active one]";
    command.arg(flag.value_parser(NonEmptyStringValueParser::new()).help(help))
}

/// Puts the name in the environment, where the commands of an agent that we start find it too.
pub fn pass_on(matches: &ArgMatches) {
    let name = matches.subcommand().and_then(|(_, own)| own.try_get_one::<String>(FLAG).ok()?);
    if let Some(name) = name {
        set(ASKED_WORK, name);
    }
}

/// From now on, this process and all that it starts work on the unit `name`, even once it is archived.
pub fn keep_to(name: &str) {
    set(ASKED_WORK, name);
    set(KEPT_WORK, name);
}

fn set(variable: &str, name: &str) {
    // SAFETY: commands call this as they begin, while no other thread runs.
    unsafe { std::env::set_var(variable, name) };
}
