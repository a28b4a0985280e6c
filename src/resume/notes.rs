//! The note files that the prelude quotes from, each read as passages.

use std::ops::Range;

use anyhow::Result;
use serde_json::json;

use super::said::Said;
use super::stale::{PlanUse, has_own_steps};
use super::{Block, Prelude, Section, SectionKind, show_command};
use crate::attempt::State;
use crate::config::{Holds, NoteFile, Policy};
use crate::git::Blob;
use crate::guard::secrets::mask_text;
use crate::memory::boxes::Boxes;
use crate::memory::canon;
use crate::memory::cut::without;
use crate::memory::items::WorkItem;
use crate::memory::label::Label;
use crate::memory::lessons::{Purpose, Scratchpad};
use crate::memory::log::Log;
use crate::memory::markdown::Heading;
use crate::memory::passage::{Document, Passage, Topic, is_date_stamp};
use crate::memory::text::{decode, lines};
use crate::memory::{trackers, yaml};
use crate::snapshot::AGENT_FILES;

/// No more of one file is read as passages, unless all is asked for.
const READ_BYTES: usize = 256 << 10;
const LOG_TOP_BYTES: usize = 4096;

pub(super) struct NoteDocument {
    pub path: String,
    /// Each of its jobs.
    pub holds: Vec<Holds>,
    /// It follows our own convention.
    pub is_ours: bool,
    /// It is the active plan.
    pub is_plan: bool,
    /// The command that prints it.
    pub command: String,
    /// Of a log with dated entries, only what stands above them.
    pub bytes: Blob,
    /// All but its canon and the plan's steps, which have sections of their own.
    pub document: Document,
}

impl NoteDocument {
    /// The files of instructions for agents, such as `AGENTS.md`. Each is read when it is reached.
    pub fn instructions(state: &State<'_>) -> impl Iterator<Item = Self> {
        AGENT_FILES.into_iter().filter_map(|path| Self::of(state, path, Holds::Rules).ok()?)
    }

    /// A file that is not among the notes, read as one that `holds` that.
    pub fn of(state: &State<'_>, path: &str, holds: Holds) -> Result<Option<Self>> {
        read_one(state, &NoteFile { path: path.into(), holds, policy: Policy::Free }, READ_BYTES)
    }

    pub fn holds(&self, job: Holds) -> bool {
        self.holds.contains(&job)
    }

    /// Whether it is a plan at our default path that other notes have taken over from.
    fn is_leftover(&self, plan_use: PlanUse) -> bool {
        match self.is_plan {
            true => plan_use == PlanUse::Leftover,
            false => self.holds == [Holds::Plan] && self.path.eq_ignore_ascii_case("plan.md"),
        }
    }

    /// A section of `passages` under their headings, without the lines that were `said`.
    pub fn section<'p>(
        &self,
        (kind, title): (SectionKind, &str),
        passages: impl IntoIterator<Item = &'p Passage>,
        said: &mut Said,
    ) -> Section {
        let mut blocks = Vec::new();
        for passage in passages {
            let (heading, text) = (&passage.heading, said.news_in(&passage.text));
            let data = json!({ "path": self.path, "heading": heading, "text": text });
            match (&**heading, &*text) {
                (_, "") => {}
                _ if kind == SectionKind::Background && is_date_stamp(&text) => {}
                ("", _) => blocks.push(Block::new(text, data)),
                _ => {
                    blocks.push(Block::new(format!("## {}\n{text}", passage.full_heading()), data))
                }
            }
        }
        let title = format!("{title} ({})", self.path);
        Section::new(kind, title, "passage", &self.command, blocks)
    }
}

/// The Markdown and text files among the notes, by what they hold. What cannot be read is a warning.
pub(super) fn read(state: &State<'_>, prelude: &mut Prelude) -> Vec<NoteDocument> {
    let limit = if prelude.budget.is_some() { READ_BYTES } else { usize::MAX };
    let mut notes: Vec<NoteDocument> = Vec::new();
    for mut file in prelude.or_warn(state.notes.note_files()).unwrap_or_default() {
        // The work tree may have another version of the plan than the one that holds.
        if let (Some(active), Some(_)) = (&state.plan, state.notes.config.plan_version(&file.path))
        {
            file.path.clone_from(&active.path);
        }
        if state.finished_plan.is_some()
            && state.plan.is_none()
            && state.notes.config.plan_version(&file.path).is_some()
        {
            continue;
        }
        if let Some(known) = notes.iter_mut().find(|note| note.path == file.path) {
            known.holds.push(file.holds);
        } else if !trackers::is_json(&file.path) {
            notes.extend(prelude.or_warn(read_one(state, &file, limit)).flatten());
        }
    }
    notes
}

/// The notes that are worth quoting.
pub(super) fn in_use(notes: &[NoteDocument], plan_use: PlanUse) -> Vec<&NoteDocument> {
    notes.iter().filter(|note| !note.is_leftover(plan_use)).collect()
}

/// Whether any note or the task list follows a convention other than ours.
pub(super) fn has_other_convention(state: &State<'_>, notes: &[NoteDocument]) -> bool {
    notes.iter().any(|note| !note.is_ours)
        || state.task_list().is_some_and(|list| list.tracker.is_some())
}

/// Whether `item` is a heading such as "1. Goal" or "Overview", which only looks like a step.
pub(super) fn is_preface(item: &WorkItem) -> bool {
    let heading = Heading::split(item.first_line().as_bytes());
    let Some((_, heading)) = heading else { return false };
    let label = Label::parse(heading).filter(|label| label.unit.is_empty());
    let topic = Topic::of(label.as_ref().map_or(heading, |label| label.title.as_bytes()));
    matches!(topic, Some(Topic::Goal | Topic::Summary | Topic::OutOfScope))
        && (label.is_none() || !Boxes::of(item.text.as_bytes()).any())
}

/// The lines of `steps` in the plan that they were read from.
fn places_of(steps: &[WorkItem], plan: &[u8]) -> Vec<Range<usize>> {
    let (mut places, mut rest) = (Vec::new(), lines(plan));
    for step in steps.iter().filter(|step| !is_preface(step)) {
        let head = step.first_line().trim();
        places.extend(
            rest.find(|line| line.text.trim_ascii() == head.as_bytes()).map(|line| line.range()),
        );
        places
            .extend(rest.by_ref().take(step.text.lines().skip(1).count()).map(|line| line.range()));
    }
    places
}

/// The start of what stands above a log's first dated entry, apart from its standing advice.
fn above_entries(log: &[u8]) -> Vec<u8> {
    let Log { entries, standing, .. } = Log::parse(log);
    let dated = entries.iter().filter(|entry| entry.time().is_some());
    let end = dated.map(|entry| entry.start).min().unwrap_or(log.len());
    without(&log[..end.min(LOG_TOP_BYTES)], standing, &[])
}

/// `None` for a file that is one task.
fn read_one(state: &State<'_>, file: &NoteFile, limit: usize) -> Result<Option<NoteDocument>> {
    let NoteFile { path, holds, policy } = file;
    let (notes, config) = (&state.notes, &state.notes.config);
    let plan = state.plan.as_ref().filter(|active| active.path == *path);
    let (bytes, is_committed): (Blob, bool) = match (plan, policy) {
        (Some(active), _) => (active.bytes.clone(), active.is_committed),
        (None, Policy::Frozen) if notes.has(path)? => {
            (notes.committed(path)?.unwrap_or_default(), true)
        }
        _ => (notes.current(path)?.unwrap_or_default(), false),
    };
    if *holds == Holds::Tasks && trackers::is_backlog_task(&bytes) {
        return Ok(None);
    }
    let is_log = **path == *config.log.path && *holds == Holds::Log;
    let is_dated = is_log && state.records.iter().any(|record| record.entry().time().is_some());
    let whole = match is_dated {
        true if config.is_ours(path) => Blob::default(),
        true => above_entries(&bytes).into(),
        // A key's first line may be among those that are left out.
        false if yaml::is_yaml(path) => {
            yaml::as_markdown(&mask_text(&decode(&bytes))).into_bytes().into()
        }
        false => bytes,
    };
    let bytes = &whole[..whole.len().min(limit)];

    let mut cuts =
        if *holds == Holds::Tasks { canon::of_tasks(bytes) } else { canon::regions(bytes) };
    let has_canon_on_top = cuts.first().is_some_and(|canon| canon.start == 0);
    let outlined = plan.filter(|_| state.start().is_some() || has_own_steps(state, path));
    cuts.extend(outlined.iter().flat_map(|active| places_of(&active.plan.steps, bytes)));
    let is_scratchpad = *holds == Holds::Lessons && config.is_ours(path);
    let is_rule_book =
        *holds == Holds::Lessons && Scratchpad::parse(bytes).purpose == Purpose::Principles;
    let mut document = match is_scratchpad && !is_rule_book {
        true => Document::default(),
        false => Document::parse(&without(bytes, cuts, &[])),
    };
    document.title.take_if(|_| has_canon_on_top);
    // A config of version 1 could only call these a log and lessons.
    let holds = match holds {
        Holds::Log
            if document.on(Topic::State).next().is_some_and(|p| p.is_named)
                && is_log
                && !is_dated =>
        {
            Holds::State
        }
        Holds::Lessons if is_rule_book => Holds::Rules,
        holds => *holds,
    };
    Ok(Some(NoteDocument {
        path: path.clone(),
        holds: vec![holds],
        is_ours: config.is_ours(path),
        is_plan: plan.is_some(),
        command: show_command(state, path, is_committed),
        bytes: whole,
        document,
    }))
}
