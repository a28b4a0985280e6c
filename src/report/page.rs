//! The page: what waits for the human, the counts, and then each section.

use std::collections::HashSet;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::markup::{Prose, Text, badge, when};
use super::{Report, findings, timeline, work};
use crate::attempt::{Failure, Record};
use crate::guard::secrets::clip_masked;
use crate::memory::text::{count, decode};
use crate::resume::WaitingKind;

/// With these limits a page stays at a few megabytes, which a phone can open.
const ENTRIES: usize = 2000;
const ENTRY_BYTES: usize = 8000;

/// Even markup that got past the escaping could load nothing.
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub fn render(report: &Report) -> Markup {
    let failures = failures(report);
    let sections = [
        ("waiting", "Waiting for you", Some(waiting(report))),
        ("gist", "Gist", report.gist.as_ref().map(work::gist)),
        (
            "attempts",
            "Attempts",
            (!report.attempts.is_empty()).then(|| timeline::render(&report.attempts)),
        ),
        ("plan", "Plan", work::plans(report)),
        ("findings", "Approvals and findings", Some(findings::render(report))),
        ("failures", "Failures", failure_list(&failures)),
        ("queue", "Queue", work::tasks(report)),
        ("lessons", "Lessons", lessons(report)),
        ("log", "Log", log(&report.entries)),
    ];
    let sections: Vec<_> =
        sections.into_iter().filter_map(|(id, title, body)| Some((id, title, body?))).collect();
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (Text(&report.project)) " — git scratch report" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                (header(report, failures.len()))
                nav { @for (id, title, _) in &sections { a href={ "#" (id) } { (title) } } }
                main { @for (id, title, body) in sections { section id=(id) { h2 { (title) } (body) } } }
                script { (PreEscaped(include_str!("filter.js"))) }
            }
        }
    }
}

fn header(report: &Report, failures: usize) -> Markup {
    let plan = report.plans.first().map(|plan| &plan.active);
    let goal = plan.and_then(|active| active.plan.goal.as_deref());
    let goal = goal.or(report.gist.as_ref().and_then(|gist| gist.goal.as_deref()));
    let waiting = |kind| report.waiting.iter().filter(move |one| one.kind == kind);
    let open = report.findings.iter().filter(|(finding, _)| finding.is_open());
    let open: HashSet<_> = open
        .map(|(finding, _)| &finding.id)
        .chain(waiting(WaitingKind::Finding).map(|one| &one.id))
        .collect();
    let tile = |number: usize, noun: &str, is_alarm: bool| {
        let words = count(number, noun);
        html! { li.bad[is_alarm && number > 0] { b { (number) } (words.trim_start_matches(char::is_numeric)) } }
    };
    html! {
        header {
            p.dim {
                (Text(&report.project)) " · " code { (Text(report.branch.as_deref().unwrap_or("detached HEAD"))) }
                " · " (when(report.made))
            }
            h1 { (Text(&clip_masked(goal.unwrap_or(&report.project), 240))) }
            ul.tiles {
                li.warn[!report.waiting.is_empty()] { b { (report.waiting.len()) } " waiting for you" }
                @if let Some((done, total)) = plan.map(|active| active.progress_of_attempt()) {
                    li { b { (done) " of " (total) } " steps done" }
                }
                (tile(report.attempts.len(), "attempt", false))
                (tile(failures, "failure", false))
                (tile(waiting(WaitingKind::Blocked).count(), "blocked item", true))
                (tile(open.len(), "open finding", true))
            }
        }
    }
}

fn waiting(report: &Report) -> Markup {
    let is_empty = report.entries.is_empty()
        && report.plans.is_empty()
        && report.tasks.is_empty()
        && !report.has_other_notes
        && report.gist.is_none();
    html! {
        ul.rows {
            @for one in &report.waiting {
                li {
                    (badge(&one.kind.to_string(), if one.kind == WaitingKind::Finished { "good" } else { "warn" }))
                    span {
                        (Prose(&one.text))
                        @if let Some(name) = &one.attempt { " " small.dim { "in " (Text(name)) } }
                        code.command { (Text(&one.command)) }
                    }
                }
            }
        }
        @if is_empty {
            p {
                "There are no notes yet. " code { "git scratch init" } " guards a repository, "
                code { "git scratch plan init GOAL" } " writes a plan, " code { "git scratch start" }
                " begins an attempt, and " code { "git scratch run -- AGENT" } " works through it."
            }
        } @else if report.waiting.is_empty() {
            p.dim { "Nothing needs an answer." }
        }
        @if !report.warnings.is_empty() {
            ul.warnings { @for warning in &report.warnings { li { (Prose(warning)) } } }
        }
    }
}

/// Newest first. `retry` copies failures into the next attempt's log, so each is taken once.
fn failures(report: &Report) -> Vec<(Option<String>, String)> {
    let logged = report.entries.iter().flat_map(Failure::all_in);
    let logged = logged.map(|failure| (failure.attempt.clone(), failure.to_string()));
    let mut seen = HashSet::new();
    let mut all: Vec<_> = logged.filter(|failure| seen.insert(failure.clone())).collect();
    all.reverse();
    all
}

fn failure_list(failures: &[(Option<String>, String)]) -> Option<Markup> {
    (!failures.is_empty()).then(|| html! {
        ul.rows {
            @for (attempt, text) in failures.iter().take(ENTRIES) {
                li { span { (Prose(text)) @if let Some(name) = attempt { br; code.dim { (Text(name)) } } } }
            }
        }
        @if failures.len() > ENTRIES { p.dim { "These are the newest " (ENTRIES) " of " (failures.len()) "." } }
    })
}

fn lessons(report: &Report) -> Option<Markup> {
    let mut lessons: Vec<_> = report.lessons.iter().collect();
    lessons.sort_by_key(|lesson| lesson.superseded);
    (!lessons.is_empty()).then(|| html! {
        ul.rows {
            @for lesson in lessons {
                li {
                    @if let Some(source) = lesson.source { (badge(&source.to_string(), "info")) }
                    @if lesson.superseded {
                        span.dim { s { (Text(&lesson.text)) } " (superseded)" }
                    } @else {
                        span.prose { (Prose(&lesson.text)) }
                    }
                }
            }
        }
    })
}

fn log(entries: &[Record]) -> Option<Markup> {
    (!entries.is_empty()).then(|| html! {
        p.filter {
            input #filter type="search" placeholder="Words, step 2, or an attempt" aria-label="Filter the log";
            output #shown .dim for="filter" {}
        }
        @for record in entries.iter().rev().take(ENTRIES) {
            @let text = clip_masked(&record.entry().text(), ENTRY_BYTES);
            @let item = record.entry().item().map(|(kind, id)| format!("{kind} {id}"));
            article data-item=[item.as_deref().map(Text)] data-attempt=[record.attempt().map(Text)] {
                h3 {
                    (Text(&decode(record.entry().heading)))
                    @if !record.is_committed { " " (badge("uncommitted", "warn")) }
                }
                @if let Some((_, body)) = text.split_once('\n') { pre { (Text(body.trim_matches('\n'))) } }
            }
        }
        @if entries.len() > ENTRIES {
            p.dim { "These are the newest " (ENTRIES) " of " (entries.len()) ". " code { "git scratch search" } " finds the rest." }
        }
    })
}
