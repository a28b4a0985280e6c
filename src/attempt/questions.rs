//! What the log holds for the human: questions, their answers, and decisions.

use std::collections::HashMap;

use anyhow::Result;
use bstr::ByteSlice;
use serde::Serialize;

use super::entries::NewEntry;
use super::note::check_text;
use super::{Record, State};
use crate::config::Holds;
use crate::error::{fail, refuse};
use crate::git::{Repo, digest};
use crate::guard::{self, Finding, Gate, notes_at};
use crate::memory::entry::{Draft, Event, Field};
use crate::memory::items::{ItemKind, WorkItem};
use crate::memory::log::EMPTY_LOG;
use crate::memory::text::one_line;
use crate::notebook::{Notebook, now};

/// Hex digits in an id. Worktrees ask without seeing each other, so ids are not counted up.
const ID_DIGITS: usize = 6;

#[derive(Clone, Debug, Serialize)]
pub struct Question {
    pub id: String,
    pub text: String,
    /// The attempt that asked it.
    pub attempt: Option<String>,
    /// The item that waits for the answer, as `step 2`.
    pub blocks: Option<String>,
    /// The last answer.
    pub answer: Option<String>,
}

impl Question {
    /// Oldest first, by the answer if there is one.
    fn all_in<'t>(
        records: &[Record],
        task_of: impl Fn(&Record) -> Option<&'t WorkItem>,
    ) -> Vec<Self> {
        let mut questions: HashMap<String, (usize, Self)> = HashMap::new();
        for (at, record) in records.iter().enumerate() {
            let Some(id) = record.value(Field::Question).map(str::to_lowercase) else { continue };
            if record.is(Event::Ask) {
                let entry = record.entry();
                let named = entry.item().filter(|_| record.value(Field::Blocks).is_some());
                let as_logged = || named.map(|(kind, id)| format!("{kind} {id}"));
                let question = Self {
                    id: id.clone(),
                    text: entry.body(),
                    attempt: record.attempt().map(str::to_owned),
                    blocks: task_of(record).map(WorkItem::kind_and_name).or_else(as_logged),
                    answer: None,
                };
                questions.entry(id).or_insert((at, question));
            } else if let Some((place, question)) = questions.get_mut(&id)
                && record.is(Event::Answer)
            {
                (*place, question.answer) = (at, Some(record.entry().body()));
            }
        }
        let mut questions: Vec<_> = questions.into_values().collect();
        questions.sort_by_key(|(at, _)| *at);
        questions.into_iter().map(|(_, question)| question).collect()
    }
}

impl State<'_> {
    /// Those that are answered too, oldest first.
    pub fn questions(&self) -> Vec<Question> {
        Question::all_in(&self.records, self.task_finder())
    }

    pub fn open_questions(&self) -> Vec<Question> {
        let mut questions = self.questions();
        questions.retain(|question| question.answer.is_none());
        questions
    }

    /// The states of the other units of work that have a question in a log of their own.
    pub fn of_other_work_with_questions(&self) -> Result<Vec<Self>> {
        let (notes, mut states) = (&self.notes, Vec::new());
        for path in notes.unit_files_holding(Holds::Log)? {
            if path != *notes.config.log.path
                && notes.text_or_nothing(&path).contains_str("question:")
            {
                let other = Self::read(notes.clone().for_work_at(&path)?)?;
                states.push(Self { notebook: self.notebook, ..other });
            }
        }
        Ok(states)
    }

    fn question(&self, id: &str) -> Option<Question> {
        self.questions().into_iter().find(|question| question.id.eq_ignore_ascii_case(id.trim()))
    }

    /// The unfinished step or task that `id` names. `task 1` tells it from step 1.
    fn item_to_block(&self, id: &str) -> Result<&WorkItem> {
        let is_task = id.trim().to_lowercase().starts_with("task ");
        let kinds = [ItemKind::Step, ItemKind::Task];
        let named = kinds[usize::from(is_task)..].iter().filter_map(|kind| self.item(*kind, id));
        match named.min_by_key(|item| item.is_closed()) {
            Some(item) if item.is_closed() => {
                refuse!("{item} is {}, so no question can block it", item.state;
                    "ask without --blocks, or reopen it first")
            }
            Some(item) => Ok(item),
            None => fail!("there is no step or task {id:?}";
                "`git scratch plan show` and `git scratch task list` show the ids"),
        }
    }
}

/// Records a question, unless the same one is still open.
pub fn ask(notebook: &Notebook, text: &str, blocks: Option<&str>) -> Result<Question> {
    check_text("the question", text)?;
    let state = State::here(notebook)?;
    let item = blocks.map(|id| state.item_to_block(id)).transpose()?;
    let blocks = item.map(WorkItem::kind_and_name);
    let is_same = |known: &Question| {
        known.answer.is_none() && known.blocks == blocks && one_line(&known.text) == one_line(text)
    };
    let is_held = item.is_none_or(|item| item.blocked.is_some());
    if let Some(known) = state.questions().into_iter().find(is_same).filter(|_| is_held) {
        return Ok(known);
    }
    let seed = format!("{} {:?} {} {blocks:?} {text}", now()?, state.name, state.records.len());
    let id = format!("q{}", &digest(seed.as_bytes())[..ID_DIGITS]);
    let mut draft = Draft::new(text).event(Event::Ask).with(Field::Question, &id);
    if let Some(item) = item {
        let list = state.list_of(item).filter(|_| item.kind == ItemKind::Task);
        let list =
            list.map(|list| &list.path).filter(|path| notebook.config.work_of(path).is_some());
        draft = draft.about(item).with(Field::Blocks, one_line(&item.title));
        draft = draft.with_all(Field::List, list);
    }
    state.append(notebook, draft)?;
    Ok(Question { id, text: text.to_owned(), attempt: state.name, blocks, answer: None })
}

#[derive(Serialize)]
pub struct Answered {
    #[serde(flatten)]
    pub question: Question,
    /// The log that has the answer now.
    pub path: String,
    /// The branch that got it as a commit, because no worktree has that checked out.
    pub committed_on: Option<String>,
}

/// Records the answer in the worktree that has the question's attempt checked out or, if none has,
/// in a commit on its branch.
pub fn answer(here: &Notebook, id: &str, text: &str) -> Result<Answered> {
    check_text("the answer", text)?;
    // A worktree that is gone or broken holds no question.
    let open = |folder: &std::path::PathBuf| Notebook::open(Repo::discover_from(folder).ok()?).ok();
    let folders = here.repo.other_work_dirs()?;
    let others: Vec<_> = folders.iter().filter_map(open).collect();
    let checked_out = [here].into_iter().chain(&others);
    let mut home = home_among(checked_out.filter_map(|notebook| State::here(notebook).ok()), id);
    if home.is_none() {
        let branches = here.repo.refs("refs/heads/")?.into_iter();
        let read =
            |(branch, tip)| State::read(notes_at(&here.repo, Some(tip), Some(branch)).ok()?).ok();
        home = home_among(branches.filter_map(read), id);
    }
    let Some((state, question)) = home else {
        fail!("there is no question {id:?}"; "`git scratch status` lists the open ones")
    };
    let draft = Draft::new(text).event(Event::Answer).with(Field::Question, &question.id);
    let (mut path, mut committed_on) = (state.notes.config.log.path.to_string(), None);
    match state.notebook {
        Some(notebook) => {
            state.append(&Notebook::open_as(&notebook.root, &state.notes.config)?, draft)?;
            if notebook.root != here.root {
                path = notebook.root.join(path).display().to_string();
            }
        }
        None => {
            commit_entry(here, &state, draft, &format!("chore: answer {}", question.id))?;
            committed_on = state.notes.branch;
        }
    }
    let question = Question { answer: Some(text.to_owned()), ..question };
    Ok(Answered { question, path, committed_on })
}

/// The one of `states` that has the question `id`, if possible that of the attempt which asked it.
fn home_among<'a>(
    states: impl Iterator<Item = State<'a>>,
    id: &str,
) -> Option<(State<'a>, Question)> {
    let states = states.flat_map(|state| {
        let others = state.of_other_work_with_questions().unwrap_or_default();
        [state].into_iter().chain(others)
    });
    let homes = states.filter_map(|state| state.question(id).map(|question| (state, question)));
    homes.min_by_key(|(state, asked)| {
        (asked.attempt != state.name, asked.attempt != state.notes.branch)
    })
}

/// Adds `draft` to the log on the branch of `state`, which no worktree has checked out.
fn commit_entry(here: &Notebook, state: &State<'_>, draft: Draft, subject: &str) -> Result<()> {
    let (notes, repo, path) = (&state.notes, &here.repo, &*state.notes.config.log.path);
    let Some((branch, tip)) = notes.branch.as_deref().zip(notes.commit) else {
        fail!("this branch has no commit yet");
    };
    if let Some(folder) = repo.worktree_of(branch)? {
        refuse!(
            "{branch} is checked out in {}, where its log cannot be read", folder.display();
            "answer in that folder or, if it is gone, run `git worktree prune` first"
        );
    }
    repo.require_identity()?;
    let plan = state.plan_path();
    let entry = NewEntry::Draft(draft.with_all(Field::Attempt, state.name.clone()), plan);
    let old = notes.committed(path)?.map_or_else(|| EMPTY_LOG.into(), |log| log.to_vec());
    let log = here.log_with_all(&notes.config, old, &[entry])?;
    let mut new = notes.clone();
    new.edit(path, Some(log.clone().into()));
    let findings = Gate::new(repo).edited(std::slice::from_ref(notes), &new, &[])?;
    if findings.iter().any(Finding::is_open) {
        refuse!(
            "nothing was written, since the guard would refuse it\n{}",
            guard::explain(&findings)
        );
    }
    repo.commit_file_to((branch, tip), (path, &log), subject)
}
