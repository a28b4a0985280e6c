//! `git scratch plan draft`

use anyhow::Result;

use super::{Outcome, out};
use crate::agent::draft::{self, DraftedPlan, LeftOut, PLANNER_SETTING};
use crate::memory::text::count;
use crate::notebook::Notebook;
use crate::program::Program;
use crate::resume;

#[derive(clap::Args)]
pub struct Command {
    /// What the plan is to achieve
    goal: String,
    /// Send only these tracked files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Send no more than this
    #[arg(long, value_name = "BYTES", default_value_t = draft::DEFAULT_BUDGET)]
    budget: usize,
    #[command(flatten)]
    format: out::Format,
    /// The planner, if not `git config scratch.planner`; without either, the request is printed
    #[arg(last = true)]
    command: Vec<String>,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        let notebook = Notebook::discover()?;
        let request = draft::request(&notebook, &self.goal, &self.paths, self.budget)?;
        let crowded_out =
            request.pack.omitted.iter().filter(|f| f.reason == LeftOut::NoRoom).count();
        if crowded_out > 0 {
            out::warn(format!(
                "{} did not fit in {} bytes; name the paths that matter, or raise --budget",
                count(crowded_out, "file"),
                self.budget
            ));
        }
        let setting = notebook.repo.setting(PLANNER_SETTING).unwrap_or_default();
        match Program::from_words(&self.command).or(Program::from_line(&setting)) {
            None if self.format.json => out::json(&request)?,
            None => out::say(&request.text),
            Some(planner) => {
                out::note(format!(
                    "Asking the planner, with {}.",
                    count(request.pack.packed.len(), "file")
                ));
                let draft = draft::draft(&notebook, &self.goal, &request.text, &planner)?;
                if self.format.json { out::json(&draft)? } else { print(&draft, &notebook)? }
            }
        }
        Ok(Outcome::Success)
    }
}

fn print(DraftedPlan { path, steps, beside }: &DraftedPlan, notebook: &Notebook) -> Result<()> {
    let place = resume::from_current_folder(notebook, path);
    let next = match beside {
        None => "`git scratch start`".to_owned(),
        Some(plan) => {
            format!(
                "`git scratch plan revise {} -m WHY` to follow {plan}",
                shlex::try_quote(&place)?
            )
        }
    };
    out::say(format!("Wrote {path} with {}. Read it, then run {next}.", count(*steps, "step")));
    Ok(())
}
