//! The table of `git scratch attempt compare`: a column for each attempt.

use super::out;
use crate::attempt::{CheckRuns, Standing, StepOutcome, Summary, name_some};
use crate::guard::secrets::clip_masked;
use crate::memory::label::ItemState;
use crate::memory::text::one_line;

/// The width of a column, unless a name is wider.
const COLUMN: usize = 44;
/// More attempts than these go into another table below.
const COLUMNS: usize = 3;
const CELL_ITEMS: usize = 20;

/// What a row shows of one attempt, an item a line.
type Cell = fn(&Summary) -> Vec<String>;

const ROWS: [(&str, Cell); 10] = [
    ("attempt", |summary| vec![summary.name.clone()]),
    ("state", |summary| vec![standing(summary.state).into()]),
    ("why", |summary| Vec::from_iter(summary.reason.clone())),
    ("steps", steps),
    ("closed by", |summary| how_closed(&summary.items)),
    ("checks", |summary| summary.checks.iter().map(check).collect()),
    ("failures", |summary| summary.failures.clone()),
    ("time", |summary| Vec::from_iter(summary.seconds.filter(|s| *s > 0).map(duration))),
    ("diffstat", |summary| Vec::from_iter(summary.diffstat.map(|stat| stat.to_string()))),
    ("files", |summary| summary.files.clone()),
];

pub(super) fn print(attempts: &[Summary]) {
    for (at, table) in attempts.chunks(COLUMNS).enumerate() {
        if at > 0 {
            out::say("");
        }
        for (label, cell) in ROWS {
            print_row(label, cell, table);
        }
    }
}

fn print_row(label: &str, cell: Cell, attempts: &[Summary]) {
    let width = |summary: &Summary| summary.name.chars().count().max(COLUMN);
    let columns: Vec<_> =
        attempts.iter().map(|one| (wrapped(&cell(one), width(one)), width(one))).collect();
    for at in 0..columns.iter().map(|(lines, _)| lines.len()).max().unwrap_or_default() {
        let mut row = String::new();
        for (lines, width) in &columns {
            row += &format!("{:width$}  ", lines.get(at).map_or("", String::as_str));
        }
        let label = format!("{:10}", if at == 0 { label } else { "" });
        out::styled(&[(out::BOLD, &label), (out::PLAIN, row.trim_end())]);
    }
}

pub(super) fn standing(state: Standing) -> &'static str {
    match state {
        Standing::Active => "active",
        Standing::Abandoned => "abandoned",
        Standing::Finished => "finished",
    }
}

pub(super) fn progress(summary: &Summary) -> String {
    summary.steps.map_or("-".into(), |steps| format!("{}/{steps}", summary.done.len()))
}

fn steps(summary: &Summary) -> Vec<String> {
    match &summary.done[..] {
        [] => vec![progress(summary)],
        done => vec![format!("{} (done: {})", progress(summary), name_some(done, CELL_ITEMS))],
    }
}

/// `check: 1, 2` and so on, for each way in which a step ended.
fn how_closed(steps: &[StepOutcome]) -> Vec<String> {
    let mut ways: Vec<(String, Vec<String>)> = Vec::new();
    for step in steps {
        let way = match (step.closed_by, step.state) {
            (Some(way), _) => way.to_string(),
            (None, ItemState::Skipped) => step.state.to_string(),
            (None, _) => continue,
        };
        match ways.iter_mut().find(|(known, _)| *known == way) {
            Some((_, ids)) => ids.push(step.id.clone()),
            None => ways.push((way, vec![step.id.clone()])),
        }
    }
    ways.iter().map(|(way, ids)| format!("{way}: {}", name_some(ids, CELL_ITEMS))).collect()
}

fn check(CheckRuns { command, passed, failed, last_passed }: &CheckRuns) -> String {
    let last = if *last_passed { "passes" } else { "fails" };
    format!("`{command}` {last} ({passed} passed, {failed} failed)")
}

fn duration(seconds: i64) -> String {
    format!("{:#}", jiff::SignedDuration::from_secs(seconds))
}

/// `items` as the lines of a column, each wrapped at its words.
fn wrapped(items: &[String], width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for item in items.iter().take(CELL_ITEMS) {
        let mut line = String::new();
        for word in clip_masked(&one_line(item), 400).split(' ') {
            if !line.is_empty() && line.chars().count() + word.chars().count() >= width {
                lines.push(std::mem::replace(&mut line, " ".into()));
            }
            line = if line.is_empty() { word.to_owned() } else { format!("{line} {word}") };
        }
        lines.push(line);
    }
    lines.extend(
        (items.len() > CELL_ITEMS).then(|| format!("and {} more", items.len() - CELL_ITEMS)),
    );
    lines.extend(items.is_empty().then(|| "-".into()));
    lines
}
