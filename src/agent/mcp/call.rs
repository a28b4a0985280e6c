//! What each tool does: one call of the code behind the command of the same name.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::attempt::{self, Evidence, LogNote, Verb};
use crate::error::fail;
use crate::git::Repo;
use crate::memory::items::ItemKind;
use crate::memory::lessons::{NewLesson, Source, hint};
use crate::memory::tasks::{NewTask, Queue};
use crate::notebook::Notebook;
use crate::resume;

const SEARCH_RESULTS: usize = 10;

/// An argument that is not known is refused, since dropping it would lose its text.
#[derive(Deserialize)]
#[serde(tag = "name", content = "arguments", rename_all = "snake_case", deny_unknown_fields)]
enum ToolCall {
    Resume {},
    Log {
        text: String,
        step: Option<String>,
        intent: Option<bool>,
        failed: Option<String>,
        next: Option<String>,
        decision: Option<bool>,
        ask: Option<bool>,
        blocks: Option<String>,
    },
    StepDone {
        id: String,
        evidence: String,
        action: Option<StepAction>,
    },
    Task {
        action: TaskAction,
        id: Option<String>,
        text: Option<String>,
        after: Option<String>,
    },
    Lesson {
        text: String,
        source: Source,
        supersedes: Option<String>,
    },
    Recall {
        query: Option<String>,
        paths: Option<Vec<String>>,
    },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum TaskAction {
    Next,
    Add,
    Start,
    Note,
    Done,
    Block,
    Reopen,
    Drop,
}

/// Skipping a step is a human's order, so no tool gives it.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StepAction {
    Done,
    Block,
    Reopen,
}

pub fn answer(name: &str, mut arguments: Map<String, Value>) -> Result<String> {
    // Models send an id such as 2 as a number.
    for value in arguments.values_mut().filter(|value| value.is_number()) {
        *value = value.to_string().into();
    }
    let call = serde_json::from_value(json!({ "name": name, "arguments": arguments }));
    let is_given = |text: &String| !text.trim().is_empty();
    // The server outlives branches and configs, so each call opens the repository anew.
    let notebook = Notebook::discover;
    Ok(match call.context("wrong arguments")? {
        ToolCall::Resume {} => {
            resume::gather(Repo::discover()?, None, Some(resume::DEFAULT_BUDGET))?.render()
        }
        ToolCall::Log { text, ask, blocks, failed, next, .. }
            if ask == Some(true) || blocks.as_ref().is_some_and(is_given) =>
        {
            if failed.iter().chain(&next).any(is_given) {
                fail!("a question takes no `failed` or `next`"; "log them in a call of their own");
            }
            let question = crate::agent::questions::ask(
                &notebook()?,
                &text,
                blocks.filter(is_given).as_deref(),
            )?;
            format!("Asked as {}. The answer will stand at the top of `resume`.", question.id)
        }
        ToolCall::Log { text, step, intent, failed, next, decision, .. } => {
            let (intent, failed) = (intent.unwrap_or_default(), failed.into_iter().collect());
            let decision = decision.unwrap_or_default();
            let note = LogNote { text, step, intent, decision, failed, next, ran: None };
            let added = attempt::add_entry(&Notebook::discover_for_telling()?, note)?;
            with_advice(format!("Logged in {}.", added.path), added.warning)
        }
        ToolCall::StepDone { id, evidence, action } => {
            let verb = match action.unwrap_or(StepAction::Done) {
                StepAction::Done => Verb::Close(Evidence::Claim(&evidence)),
                StepAction::Block => Verb::Block(&evidence),
                StepAction::Reopen => Verb::Reopen(Some(&evidence)),
            };
            let changed = attempt::change_item(&notebook()?, ItemKind::Step, &id, verb)?;
            with_advice(changed.to_string(), changed.caveat())
        }
        ToolCall::Task { action, id, text, after } => {
            task(&notebook()?, action, id, text, &after.unwrap_or_default())?
        }
        ToolCall::Lesson { text, source, supersedes } => {
            let lesson = match supersedes.filter(is_given) {
                Some(old) => notebook()?.supersede_lesson(&old, &text, Some(source))?,
                None => {
                    Notebook::discover_for_telling()?.add_lesson(&NewLesson::new(source, &text))?
                }
            };
            with_advice(format!("Recorded as {}.", lesson.id), hint(&text))
        }
        ToolCall::Recall { query, paths } => match query.filter(is_given) {
            Some(query) => {
                let notebook = notebook()?;
                let found =
                    notebook.search(&query, SEARCH_RESULTS, crate::gist::pages(&notebook.repo)?)?;
                with_advice(found.to_string(), &found.warnings)
            }
            None => {
                let checklist = notebook()?.preflight(&paths.unwrap_or_default())?;
                with_advice(checklist.to_string(), &checklist.warnings)
            }
        },
    })
}

fn with_advice(result: String, advice: impl IntoIterator<Item: AsRef<str>>) -> String {
    advice.into_iter().fold(result, |text, line| format!("{text}\n{}", line.as_ref()))
}

fn task(
    notebook: &Notebook,
    action: TaskAction,
    id: Option<String>,
    text: Option<String>,
    after: &str,
) -> Result<String> {
    let text = text.unwrap_or_default();
    let id = || id.as_deref().context("give the task's id");
    let change = |verb| Ok(attempt::change_item(notebook, ItemKind::Task, id()?, verb)?.item);
    let mut caveat = None;
    let task = match action {
        TaskAction::Next => return next_task(&attempt::State::here(notebook)?),
        TaskAction::Add => {
            let after =
                after.split([',', ' ']).filter(|id| !id.is_empty()).map(str::to_owned).collect();
            attempt::add_task(notebook, NewTask { text: text.clone(), after, ..NewTask::default() })
        }
        TaskAction::Drop => change(Verb::Skip(&text)),
        TaskAction::Start => attempt::annotate_task(notebook, id()?, None),
        TaskAction::Note => attempt::annotate_task(notebook, id()?, Some(&text)),
        TaskAction::Done => {
            let verb = Verb::Close(Evidence::Claim(&text));
            let changed = attempt::change_item(notebook, ItemKind::Task, id()?, verb)?;
            caveat = changed.caveat();
            Ok(changed.item)
        }
        TaskAction::Block => change(Verb::Block(&text)),
        TaskAction::Reopen => change(Verb::Reopen(Some(&*text).filter(|why| !why.is_empty()))),
    }?;
    Ok(with_advice(format!("Task {} is {}: {}", task.name(), task.state, task.title), caveat))
}

fn next_task(state: &attempt::State<'_>) -> Result<String> {
    state.require_readable_tasks()?;
    let (Some(task), Some(list)) = (state.next_of(ItemKind::Task), state.task_list()) else {
        return Ok(match state.unfinished(ItemKind::Task).count() {
            0 => "No task is open.".into(),
            left => format!("No task is ready; {left} are blocked, or wait for another."),
        });
    };
    let markdown = if list.tracker.is_none() { state.notes.current(&list.path)? } else { None };
    let bytes = markdown.unwrap_or_default();
    let exit = Queue::parse(&bytes).phase_of(task).and_then(|phase| phase.exit.clone());
    let exit = exit.map(|exit| format!("Its phase ends when: {exit}"));
    Ok(with_advice(format!("Next is task {}:\n{}", task.name(), task.text), exit))
}
