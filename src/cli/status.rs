//! `git scratch status`

use anstyle::Style;
use anyhow::Result;

use super::{Outcome, out};
use crate::git::Repo;
use crate::guard::secrets::mask_text;
use crate::memory::text::{clip, count, one_line};
use crate::resume::{self, Glance, PlanGlance};

const BAR_CELLS: usize = 20;
const LINE_BYTES: usize = 90;
const SHOWN_WARNINGS: usize = 8;

/// Show the attempt at a glance: progress, the next step, the last entry and any warnings
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git scratch status")]
pub struct Command {
    #[command(flatten)]
    format: out::Format,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        let glance = resume::glance(Repo::discover()?)?;
        if self.format.json {
            out::json(&glance)?;
        } else {
            print(&glance);
        }
        Ok(Outcome::Success)
    }
}

fn row(label: &str, style: Style, text: &str) {
    out::styled(&[
        (out::DIM, &format!("{label:10}")),
        (style, &clip(&one_line(mask_text(text)), LINE_BYTES)),
    ]);
}

fn print(glance: &Glance) {
    let name = glance.branch.as_deref().unwrap_or("a detached HEAD");
    let base = glance.base.as_ref().map(|base| format!(", from {base}")).unwrap_or_default();
    out::styled(&[(out::PLAIN, "On "), (out::BOLD, name), (out::PLAIN, &base)]);
    match &glance.plan {
        _ if glance.finished => row("progress", out::GOOD, "finished, and ready to merge"),
        Some(plan) => print_plan(plan),
        None => row("plan", out::PLAIN, "none; `git scratch plan init GOAL` writes one"),
    }
    glance.note.iter().for_each(|note| row("up next", out::PLAIN, note));
    if let Some(entry) = &glance.last_entry {
        let time = entry.time.map(|time| format!("{time}  ")).unwrap_or_default();
        row("logged", out::PLAIN, &(time + &entry.summary));
    }
    if let Some(last) = glance.failures.last() {
        row(
            "failed",
            out::BAD,
            &format!("{}; the last: {last}", count(glance.failures.len(), "time")),
        );
    }
    if glance.abandoned > 0 {
        row(
            "abandoned",
            out::PLAIN,
            &format!("{}; see `git scratch attempt list`", count(glance.abandoned, "attempt")),
        );
    }
    match glance.changes.len() {
        0 => row("work tree", out::GOOD, "clean"),
        files => row("work tree", out::WARN, &count(files, "uncommitted file")),
    }
    glance.also.iter().for_each(|title| row("", out::PLAIN, title));
    for warning in glance.warnings.iter().take(SHOWN_WARNINGS) {
        out::styled(&[(out::WARN, "warning: "), (out::PLAIN, warning)]);
    }
    if glance.warnings.len() > SHOWN_WARNINGS {
        out::say(format!(
            "`git scratch resume --full` has all {} warnings.",
            glance.warnings.len()
        ));
    }
}

fn print_plan(PlanGlance { path, goal, done, total, next }: &PlanGlance) {
    goal.iter().for_each(|goal| row("goal", out::PLAIN, goal));
    let Some(filled) = (done * BAR_CELLS).checked_div(*total) else {
        return row("plan", out::PLAIN, &format!("{path}, which lists no steps"));
    };
    out::styled(&[
        (out::DIM, "progress  "),
        (out::GOOD, &"█".repeat(filled)),
        (out::DIM, &"░".repeat(BAR_CELLS - filled)),
        (out::PLAIN, &format!("  {done} of {total} steps done ({path})")),
    ]);
    next.iter().for_each(|(id, title)| row("next", out::BOLD, &format!("step {id}: {title}")));
}
