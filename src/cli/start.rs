//! `git scratch start`

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Outcome, out};
use crate::attempt::{self, GivenPlan, Start, Started};
use crate::git::Repo;
use crate::guard::secrets::clip_masked;
use crate::memory::text::count;
use crate::notebook::Notebook;
use crate::resume;

const TITLE_BYTES: usize = 80;

/// Begin an attempt: cut a branch named after the plan, and commit the plan and a first entry
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  git scratch start\n  git scratch start ledger --plan /tmp/plan.md --worktree ../ledger"
)]
pub struct Command {
    /// A few words for the branch's name [default: the plan's goal]
    name: Option<String>,
    /// Take the plan from this file, or from standard input for `-`. One that the config covers is used where it lies
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// Cut the branch from here [default: HEAD]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Work in a new worktree, and leave this one as it is
    #[arg(long, value_name = "DIR")]
    worktree: Option<PathBuf>,
    #[command(flatten)]
    format: out::Format,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        let Self { name, plan, base, worktree, format } = self;
        let notebook = Notebook::discover()?;
        let plan = plan.map(|file| GivenPlan::read(&notebook.repo, &file)).transpose()?;
        let goes_on = plan.is_none() && base.is_none();
        let offered = goes_on.then(|| resume::next_beside_plan(&notebook).ok()?).flatten();
        let mut started = attempt::start(&notebook, Start { name, plan, base, worktree })?;
        let top = started.worktree.as_ref().unwrap_or(&notebook.root);
        started.warnings.extend(offered.and_then(|offered| change_of_course(&offered, top)));
        if format.json {
            out::json(&started)?;
        } else {
            print(&started);
        }
        Ok(Outcome::Success)
    }
}

/// An attempt believes its plan as it stands, where `resume` may have looked past it.
fn change_of_course(offered: &str, top: &Path) -> Option<String> {
    let notebook = Notebook::open(Repo::discover_from(top).ok()?).ok()?;
    let now = resume::next_beside_plan(&notebook).ok()?.filter(|now| now != offered)?;
    let [offered, now] = [offered, &now].map(|title| clip_masked(title, TITLE_BYTES));
    Some(format!(
        "the attempt goes on with \"{now}\", though \"{offered}\" was next before; close what is done with `git scratch step done ID`, or start with `--plan FILE`"
    ))
}

pub(super) fn print(started: &Started) {
    let Started { attempt, base, plan, steps, archived, worktree, warnings } = started;
    warnings.iter().for_each(out::warn);
    let plan = plan
        .as_ref()
        .map_or("no plan".into(), |path| format!("{path} ({})", count(*steps, "step")));
    out::say(format!("Started {attempt} from {base}, with {plan}."));
    archived.iter().for_each(|path| out::say(format!("The earlier plan is now {path}.")));
    worktree.iter().for_each(|folder| out::say(format!("Its worktree is {}.", folder.display())));
}
