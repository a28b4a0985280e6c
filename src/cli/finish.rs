//! `git scratch finish`

use anyhow::Result;

use super::{Outcome, out};
use crate::agent::run::{awaits_checks, is_in_turn};
use crate::attempt::{self, Finish, Finished, name_some};
use crate::error::refuse;
use crate::notebook::Notebook;
use crate::program::Program;

/// Archive the attempt's plans and entries, and leave the log as its base has it
#[derive(clap::Args)]
#[command(
    after_help = "The log and the plan then merge on a forge, which runs no merge driver. Tasks and lessons\nstay in their files, and can conflict there if another branch changed them too.\n\nExamples:\n  git scratch finish --check \"make test\"\n  git scratch finish\n  git scratch finish -m \"step 4 moved to the next release\""
)]
pub struct Command {
    /// Why it ends with steps still open
    #[arg(short, long = "message", value_name = "WHY")]
    message: Option<String>,
    /// Finish only if this shell command passes [default: `scratch.check` in git config]
    #[arg(long, value_name = "CMD")]
    check: Option<String>,
    #[command(flatten)]
    format: out::Format,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        let notebook = Notebook::discover()?;
        if is_in_turn() && awaits_checks(&notebook) {
            refuse!(
                "`git scratch run` has yet to check this turn, and could not reopen a finished step";
                "end your turn, and leave `git scratch finish` to the human"
            );
        }
        let check = self.check.or_else(|| notebook.repo.setting("scratch.check"));
        let options =
            Finish { reason: self.message, check: check.as_deref().and_then(Program::from_line) };
        let finished = attempt::finish(&notebook, options, |line| out::note(line))?;
        if self.format.json {
            out::json(&finished)?;
        } else {
            print(&finished);
        }
        Ok(Outcome::Success)
    }
}

fn print(finished: &Finished) {
    let Finished { attempt, base, archive, files, open_tasks, uncommitted, warnings, .. } =
        finished;
    warnings.iter().for_each(out::warn);
    if !files.is_empty() {
        out::say(format!("Archived {} in {archive}.", files.join(", ")));
    }
    if !open_tasks.is_empty() {
        let (ids, path) = (name_some(open_tasks, 10), &finished.task_file);
        out::say(format!("Open and blocked tasks stay in {path}: {ids}"));
    }
    out::say(match &uncommitted[..] {
        [] => format!("{attempt} is finished, and ready to merge into {base}."),
        paths => format!(
            "{attempt} is finished, but a merge into {base} would lack its uncommitted work: {}",
            name_some(paths, 10)
        ),
    });
}
