//! The memory files. Whatever a command writes has to read back, and has to pass the guard.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use bstr::ByteSlice;
use jiff::Timestamp;

use crate::config::Config;
use crate::git::{Blob, Select};
use crate::guard::rules::{Change, Occasion, Parent, judge};
use crate::guard::{Finding, Rule};
use crate::memory::entry::{Draft, EntryStyle};
use crate::memory::label::ItemState;
use crate::memory::lessons::{Handoff, Lesson, NewLesson, Scratchpad, Source};
use crate::memory::log::{Log, Order};
use crate::memory::merge::{self, Shape};
use crate::memory::plan::Plan;
use crate::memory::restore::{self, Grain};
use crate::memory::tasks::{self, NewTask, Note, Queue};
use crate::memory::text::{filled_lines, one_line};
use crate::parts;
use crate::snapshot::Files;

const LOG: &str = "LOG.md";
const TASKS: &str = "TASKS.md";
const LESSONS: &str = "AGENT_SCRATCHPAD.md";

struct OneFile<'a>(&'a str, &'a [u8]);

impl Files for OneFile<'_> {
    fn get(&self, path: &str) -> Result<Option<Blob>> {
        Ok((path == self.0).then(|| self.1.to_vec().into()))
    }

    fn list(&self, select: Select<'_>) -> Result<Vec<String>> {
        Ok(Vec::from_iter((select.file)(self.0).then(|| self.0.to_owned())))
    }
}

fn findings(path: &str, base: &[u8], old: &[&[u8]], new: &[u8]) -> Vec<Finding> {
    let config = Config::default();
    let old = Vec::from_iter(old.iter().map(|bytes| OneFile(path, bytes)));
    let change = Change {
        occasion: Occasion::Commit,
        config: Some(&config),
        parents: &Vec::from_iter(old.iter().map(|files| Parent::under(Some(&config), files))),
        bases: &|| Ok(vec![Box::new(OneFile(path, base)) as Box<dyn Files>]),
        new: &OneFile(path, new),
        changed: &BTreeSet::from([path.to_owned()]),
        markers: &[],
    };
    let mut findings = judge(&change).unwrap();
    findings.retain(|finding| matches!(finding.rule, Rule::Policy(_)));
    findings
}

#[track_caller]
fn passes(path: &str, old: &[u8], new: &[u8]) {
    let refused = findings(path, b"", &[old], new);
    assert!(refused.is_empty(), "{:?} became {:?}", old.as_bstr(), new.as_bstr());
}

/// A file, and some words of the user's to write into it.
fn file_and_text(bytes: &[u8]) -> (&[u8], String) {
    let [file, text] = parts(bytes);
    (file, format!("new {}", text.as_bstr()))
}

pub fn log(bytes: &[u8]) {
    let (file, text) = file_and_text(bytes);
    let log = Log::parse(file);
    for entry in &log.entries {
        assert_eq!(entry.bytes, &file[entry.range()]);
        drop((entry.time(), entry.fields(), entry.step(), entry.plan(), entry.summary()));
    }
    let entry = Draft::new(text).render(Timestamp::UNIX_EPOCH, None, EntryStyle::default());
    let grown = log.with(entry.as_bytes(), Order::OldestFirst);
    passes(LOG, file, &grown);
    let is_new = |heading: &[u8]| heading.starts_with(b"1970-01-01T00:00:00Z");
    let found = Log::parse(&grown).entries.iter().any(|entry| is_new(entry.heading));
    assert!(found, "{:?}", grown.as_bstr());
}

pub fn plan(bytes: &[u8]) {
    let mut ids = HashSet::new();
    for step in Plan::parse(bytes).steps {
        drop(step.substance());
        assert!(!step.id.is_empty() && !step.id.contains([' ', '(', ')']), "{step:?}");
        assert!(ids.insert(step.id));
    }
}

pub fn tasks(bytes: &[u8]) {
    let (file, text) = file_and_text(bytes);
    let queue = Queue::parse(file);
    let ids: HashSet<_> = queue.tasks.iter().map(|task| &task.id).collect();
    assert_eq!(ids.len(), queue.tasks.len());
    drop((queue.next(), queue.current_phase(), tasks::non_negotiables(file)));
    let mut written = vec![queue.unfinished()];
    for phase in [None, Some("9".to_owned())] {
        let new = NewTask { text: text.clone(), phase, ..NewTask::default() };
        written.push(queue.with_task(&new, &[]).map(|(bytes, _)| bytes));
    }
    if let Some(task) = queue.tasks.get(bytes.len() % queue.tasks.len().max(1)) {
        let states = [ItemState::Open, ItemState::Doing, ItemState::Blocked, ItemState::Done];
        written.extend(states.map(|state| queue.with(task, state, Some((Note::Remark, &text)))));
    }
    written.iter().flatten().for_each(|new| passes(TASKS, file, new));
}

pub fn lessons(bytes: &[u8]) {
    let (file, text) = file_and_text(bytes);
    let of_log = Scratchpad::of_log(file);
    assert!(of_log.all().flat_map(Lesson::ranges).all(|range| range.end <= file.len()));
    let pad = Scratchpad::parse(file);
    drop((pad.in_force(), pad.consolidated(20, false)));
    passes(LESSONS, file, &pad.with_session(&Handoff::parse(text.as_bytes()), Timestamp::MIN));
    passes(
        LESSONS,
        file,
        &pad.with_lesson(&NewLesson::new(Source::User, one_line(&text)), Default::default()),
    );
    if let Some(lesson) = pad.lessons.get(bytes.len() % pad.lessons.len().max(1)) {
        passes(LESSONS, file, &pad.with_struck(lesson, "superseded"));
    }
}

/// No line that a side added is missing from the result.
pub fn merge(bytes: &[u8]) {
    let [base, ours, theirs] = parts(bytes);
    let [ours, theirs] = [ours, theirs].map(|more| [base, b"\n", more].concat());
    for shape in [Shape::Appended, Shape::Replayed, Shape::Growing, Shape::Sections] {
        let merged = merge::merge(base, &ours, &theirs, shape);
        let kept: HashSet<_> = filled_lines(&merged).map(|line| line.text).collect();
        let lost =
            filled_lines(&ours).chain(filled_lines(&theirs)).find(|l| !kept.contains(l.text));
        assert!(lost.is_none(), "{shape:?} gave {:?}", merged.as_bstr());
    }
}

/// Any three versions can be judged, merged and mended.
pub fn rules(bytes: &[u8]) {
    let [base, ours, theirs] = parts(bytes);
    for path in [LOG, "plan.md", TASKS, LESSONS] {
        passes(path, base, base);
        drop(findings(path, b"", &[base], ours));
    }
    for (path, shape) in [(LOG, Shape::Appended), (LESSONS, Shape::Sections)] {
        drop(findings(path, base, &[ours, theirs], &merge::merge(base, ours, theirs, shape)));
    }
    for grain in [Grain::Entries, Grain::Lines] {
        let mended = restore::put_back(ours, theirs, &[restore::CopySource::whole(base)], grain);
        let kept: HashSet<_> = filled_lines(&mended).map(|line| line.text).collect();
        assert!(filled_lines(ours).all(|line| kept.contains(line.text)), "{:?}", mended.as_bstr());
    }
}
