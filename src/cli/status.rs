//! `git scratch status`

use anstyle::Style;
use anyhow::Result;

use super::{Outcome, out};
use crate::git::Repo;
use crate::guard::secrets::{clip_masked, mask_text};
use crate::memory::text::{clip, count, one_line};
use crate::resume::{self, OtherAttempt, PlanStatus, Status, Waiting, WaitingKind};

const BAR_CELLS: usize = 20;
const LINE_BYTES: usize = 90;
const WAITING_BYTES: usize = 600;
const SHOWN_WARNINGS: usize = 8;

/// Show what waits for you in any attempt, then the progress here, the next item and any warnings
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git scratch status")]
pub struct Command {
    #[command(flatten)]
    format: out::Format,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        let status = resume::status(Repo::discover()?)?;
        if self.format.json {
            out::json(&status)?;
        } else {
            print(&status);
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

fn print(status: &Status) {
    print_waiting(status);
    let name = status.branch.as_deref().unwrap_or("a detached HEAD");
    let base = status.base.as_ref().map(|base| format!(", from {base}")).unwrap_or_default();
    out::styled(&[(out::PLAIN, "On "), (out::BOLD, name), (out::PLAIN, &base)]);
    print_progress(status);
    print_history(status);
    print_warnings(status);
}

fn print_waiting(status: &Status) {
    if status.waiting.is_empty() {
        out::styled(&[(out::BOLD, "Waiting for you: "), (out::GOOD, "nothing")]);
    } else {
        out::styled(&[(out::BOLD, "Waiting for you")]);
    }
    for Waiting { kind, attempt, text, command, .. } in &status.waiting {
        let elsewhere = attempt
            .as_ref()
            .filter(|name| Some(*name) != status.attempt.as_ref() && !text.contains(*name));
        let place = elsewhere.map(|name| format!(" (in {name})")).unwrap_or_default();
        let text = clip_masked(text, WAITING_BYTES);
        out::styled(&[
            (out::WARN, &format!("{:10}", kind.to_string())),
            (out::PLAIN, &text),
            (out::DIM, &place),
        ]);
        out::styled(&[
            (out::PLAIN, &format!("{:10}", "")),
            (out::BOLD, &command.replace('\n', " ")),
        ]);
    }
    out::say("");
    if !status.attempts.is_empty() {
        out::styled(&[(out::BOLD, "Under way elsewhere")]);
        status.attempts.iter().for_each(print_attempt);
        out::say("");
    }
}

fn print_attempt(OtherAttempt { name, worktree, done, total, next }: &OtherAttempt) {
    let place = worktree.as_ref().map(|top| format!(", in {}", top.display())).unwrap_or_default();
    out::styled(&[(out::DIM, "attempt   "), (out::PLAIN, &one_line(format!("{name}{place}")))]);
    let next = match next {
        _ if done == total && *total > 0 => "; `git scratch finish` on its branch ends it".into(),
        Some(next) => format!("; next is {next}"),
        None => String::new(),
    };
    row("", out::PLAIN, &format!("{done} of {total} steps done{next}"));
}

fn print_progress(status: &Status) {
    if let Some(work) = &status.work {
        row("work", out::PLAIN, &format!("{}, because {}", work.name, work.reason));
    }
    status.gist.iter().for_each(|standing| row("gist", out::PLAIN, standing));
    status.goal.iter().filter(|_| !status.finished).for_each(|goal| row("goal", out::PLAIN, goal));
    match &status.plan {
        _ if status.finished => row("progress", out::GOOD, "finished"),
        Some(PlanStatus { path, total: 0, .. }) => {
            row("plan", out::PLAIN, &format!("{path}, which lists no steps"))
        }
        Some(PlanStatus { path, followed: false, .. }) => {
            row("plan", out::PLAIN, &format!("{path}, which does not record progress"))
        }
        Some(PlanStatus { path, done, total, .. }) => {
            bar("progress", *done, *total, &format!("steps done ({path})"))
        }
        None if status.tasks.is_some() || status.goal.is_some() || status.gist.is_some() => {}
        None => row("plan", out::PLAIN, "none; `git scratch plan init GOAL` writes one"),
    }
    if let Some(tasks) = &status.tasks {
        bar("tasks", tasks.done, tasks.total, &format!("tasks done ({})", tasks.path));
    }
    if let Some(next) = &status.next {
        let item = next.item().map(|item| format!("{item}: "));
        next.title.iter().for_each(|title| {
            row("next", out::BOLD, &format!("{}{title}", item.as_deref().unwrap_or_default()))
        });
        next.note.iter().for_each(|note| row("up next", out::PLAIN, note));
    }
}

fn print_history(status: &Status) {
    if let Some(entry) = &status.last_entry {
        let time =
            entry.time.map(|time| time.to_string()).filter(|time| !entry.summary.starts_with(time));
        let time = time.map(|time| time + "  ").unwrap_or_default();
        row("logged", out::PLAIN, &(time + &entry.summary));
    }
    if let Some(last) = status.failures.last() {
        row(
            "failed",
            out::BAD,
            &format!("{}; the last: {last}", count(status.failures.len(), "time")),
        );
    }
    if status.abandoned > 0 {
        row(
            "abandoned",
            out::PLAIN,
            &format!("{}; see `git scratch attempt list`", count(status.abandoned, "attempt")),
        );
    }
    match status.changes.len() {
        0 => row("work tree", out::GOOD, "clean"),
        files => row("work tree", out::WARN, &count(files, "uncommitted file")),
    }
}

fn print_warnings(status: &Status) {
    let is_listed = |warning: &&String| {
        let mut findings = status.waiting.iter().filter(|one| one.kind == WaitingKind::Finding);
        findings.any(|finding| warning.contains(&finding.id))
    };
    let warnings: Vec<_> = status.warnings.iter().filter(|warning| !is_listed(warning)).collect();
    for warning in warnings.iter().take(SHOWN_WARNINGS) {
        out::styled(&[(out::WARN, "warning: "), (out::PLAIN, warning)]);
    }
    if warnings.len() > SHOWN_WARNINGS {
        out::say(format!(
            "`git scratch resume --full` has all {} warnings.",
            status.warnings.len()
        ));
    }
}

fn bar(label: &str, done: usize, total: usize, what: &str) {
    let filled = done * BAR_CELLS / total.max(1);
    out::styled(&[
        (out::DIM, &format!("{label:10}")),
        (out::GOOD, &"█".repeat(filled)),
        (out::DIM, &"░".repeat(BAR_CELLS - filled)),
        (out::PLAIN, &format!("  {done} of {total} {}", one_line(what))),
    ]);
}
