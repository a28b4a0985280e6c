//! The checklist to read before acting.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::topic::QueryTopic;
use super::{Location, SearchedFile};
use crate::config::Role;
use crate::guard::secrets::{clip_masked, mask_text};
use crate::memory::entry::{Entry, Field};
use crate::memory::lessons::{Scratchpad, Source};
use crate::memory::log::Log;
use crate::memory::tasks::non_negotiables;
use crate::memory::text::{LineNumbers, clip, count, one_line};
use crate::notebook::Notebook;

/// A checklist is only read while it is short.
const ITEMS: usize = 10;
const ITEM_BYTES: usize = 400;

#[derive(Debug, Default, Serialize)]
pub struct Checklist {
    /// The paths and words that were looked for.
    pub about: Vec<String>,
    pub non_negotiables: Vec<String>,
    pub preferences: Vec<Reminder>,
    /// What the last handoff left for this session.
    pub guardrails: Vec<String>,
    pub lessons: Vec<Reminder>,
    pub failures: Vec<Reminder>,
    /// How many more there were than a short list holds.
    pub omitted: usize,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Reminder {
    pub text: String,
    #[serde(flatten)]
    pub place: Location,
    #[serde(skip)]
    closeness: usize,
}

impl Notebook {
    /// What is known about these paths and words or, without any, about the changed files.
    pub fn preflight(&self, about: &[String]) -> Result<Checklist> {
        let (topic, about) = self.topic(about)?;
        let corpus = self.corpus()?;
        let mut list = Checklist { about, warnings: corpus.warnings, ..Checklist::default() };
        let mut seen = HashSet::from_iter(corpus.closed);
        for document in &corpus.documents {
            let is_live = document.attempt.is_none()
                && !document.path.as_ref().is_some_and(|path| self.config.is_archive(path));
            let bytes = &*document.bytes;
            if document.role == Role::Tasks && is_live {
                list.non_negotiables = non_negotiables(bytes);
            }
            let pad = match document.role {
                Role::Lessons => Scratchpad::parse(bytes),
                _ if document.holds_rules => Scratchpad::parse(bytes),
                Role::Log if document.attempt.is_none() => Scratchpad::of_log(bytes),
                _ if is_live => Scratchpad::sections_of(bytes),
                _ => Scratchpad::parse(b""),
            };
            list.add_lessons(document, &pad, 1, is_live, &topic, &mut seen);
            if document.role == Role::Log && !topic.is_empty() {
                list.add_log(document, &topic, &mut seen);
            }
        }
        // Committed canon holds, whatever the work tree has done to it.
        if let Some(head) = self.repo.head()? {
            let committed = self.repo.file(self.repo.tree_of(head)?, &self.config.tasks.path)?;
            let rules = non_negotiables(&committed.unwrap_or_default());
            if !rules.is_empty() {
                list.non_negotiables = rules;
            }
        }
        for reminders in [&mut list.preferences, &mut list.lessons, &mut list.failures] {
            reminders.sort_by_key(|reminder| std::cmp::Reverse(reminder.closeness));
            list.omitted += reminders.len().saturating_sub(ITEMS);
            reminders.truncate(ITEMS);
        }
        Ok(list)
    }

    fn topic(&self, given: &[String]) -> Result<(QueryTopic, Vec<String>)> {
        let mut topic = QueryTopic::default();
        if given.is_empty() {
            let changed = self.repo.status()?.into_iter().map(|line| line.path);
            let changed: Vec<_> =
                changed.filter(|path| self.config.guarding(path).is_none()).collect();
            changed.iter().for_each(|path| topic.add_path(path));
            return Ok((topic, changed));
        }
        super::search::check_length(&given.concat(), 64 << 10)?;
        for argument in given {
            let exists = Path::new(argument).exists();
            if !exists && argument.contains(' ') || !argument.contains(['/', '.']) {
                topic.add_words(argument);
            }
            let words =
                if exists { vec![&**argument] } else { argument.split_whitespace().collect() };
            for path in words.into_iter().filter(|word| exists || word.contains(['/', '.'])) {
                topic.add_path(self.repo.path_of(path.as_ref()).as_deref().unwrap_or(path));
            }
        }
        Ok((topic, given.to_vec()))
    }
}

fn reminder(text: &str, place: Location, closeness: usize) -> Reminder {
    Reminder { text: clip(&one_line(mask_text(text)), ITEM_BYTES), place, closeness }
}

impl Checklist {
    fn add_lessons(
        &mut self,
        document: &SearchedFile,
        pad: &Scratchpad<'_>,
        first_line: usize,
        is_live: bool,
        topic: &QueryTopic,
        seen: &mut HashSet<String>,
    ) {
        let open = pad.in_force().into_iter().chain(pad.open_risks());
        for lesson in open.filter(|lesson| !seen.contains(&lesson.id)) {
            let closeness = topic.closeness(&lesson.text);
            let place = document.place(first_line + lesson.line - 1);
            let text = format!("{}{}", if lesson.is_risk { "risk: " } else { "" }, lesson.brief());
            if is_live && lesson.source == Some(Source::User) {
                self.preferences.push(reminder(&text, place, closeness));
            } else if closeness > 0 {
                self.lessons.push(reminder(&text, place, closeness));
            }
        }
        // An archived copy of a lesson that has been superseded since must not bring it back.
        seen.extend(pad.all().map(|lesson| lesson.id.clone()));
        if let Some(last) = pad.sessions.last().filter(|_| is_live) {
            self.omitted += last.guardrails.len().saturating_sub(ITEMS);
            self.guardrails = last
                .guardrails
                .iter()
                .take(ITEMS)
                .map(|text| clip_masked(text, ITEM_BYTES))
                .collect();
        }
    }

    fn add_log(&mut self, document: &SearchedFile, topic: &QueryTopic, seen: &mut HashSet<String>) {
        let log = Log::parse(&document.bytes);
        let numbers = LineNumbers::of(&document.bytes);
        if let Some((first, last)) = log.standing.first().zip(log.standing.last()) {
            let pad = Scratchpad::parse(&document.bytes[first.start..last.end]);
            self.add_lessons(document, &pad, numbers.at(first.start), false, topic, seen);
        }
        for entry in log.entries.iter().rev() {
            let failures = failures(entry);
            let around = if failures.is_empty() {
                0
            } else {
                topic.closeness(&format!(
                    "{} {}",
                    entry.summary(),
                    entry.values(Field::Files).join(" ")
                ))
            };
            for failure in failures {
                let closeness = 2 * topic.closeness(&failure) + around;
                if closeness > 0 && seen.insert(failure.clone()) {
                    self.failures.push(reminder(
                        &failure,
                        document.place(numbers.at(entry.start)),
                        closeness,
                    ));
                }
            }
        }
    }
}

/// What an entry tells of things that went wrong.
fn failures(entry: &Entry<'_>) -> Vec<String> {
    let mut failures = entry.values(Field::Failed);
    if entry.event() == Some(crate::memory::entry::Event::Abandon) {
        failures.extend(entry.value(Field::Reason));
    } else if let Some(code) =
        entry.value(Field::Exit).filter(|code| code != "0" && failures.is_empty())
    {
        failures
            .extend(entry.value(Field::Command).map(|command| format!("{command} exited {code}")));
    }
    failures
}

impl fmt::Display for Checklist {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let placed = |reminders: &[Reminder]| {
            Vec::from_iter(reminders.iter().map(|r| format!("{} ({})", r.text, r.place)))
        };
        let sections = [
            (
                "Non-negotiables",
                self.non_negotiables.iter().map(|rule| format!("⛔ {rule}")).collect(),
            ),
            (
                "The user's preferences",
                self.preferences.iter().map(|preference| preference.text.clone()).collect(),
            ),
            ("Guardrails from the last handoff", self.guardrails.clone()),
            ("Lessons that match", placed(&self.lessons)),
            ("Failures that match", placed(&self.failures)),
        ];
        let mut lines = Vec::new();
        for (title, items) in sections.into_iter().filter(|(_, items)| !items.is_empty()) {
            lines.push(format!("{title}:"));
            lines.extend(items.iter().map(|item| format!("- {item}")));
        }
        if self.omitted > 0 {
            lines.push(format!(
                "[{}; see `git scratch lesson list` or `git scratch search WORD`]",
                count(self.omitted, "more item")
            ));
        }
        if self.about.is_empty() {
            lines.push(
                "No files have changed; name paths or words to find what is known about them"
                    .into(),
            );
        } else if self.lessons.is_empty()
            && self.failures.is_empty()
            && self.preferences.iter().all(|preference| preference.closeness == 0)
        {
            lines.push(format!(
                "No lesson or failure matches {}",
                clip_masked(&self.about.join(", "), 120)
            ));
        }
        f.write_str(&lines.join("\n"))
    }
}
