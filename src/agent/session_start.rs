//! The hook that hands the prelude to a session that starts, or has lost its context, and a
//! short one to a sub-agent.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::host::{Host, Scope};
use super::setup::has_claude_hook;
use crate::config::CONFIG_PATH;
use crate::git::Repo;
use crate::notebook::Notebook;
use crate::{gist, resume};

/// Turns the prelude off for the session that has it set.
const QUIET_VARIABLE: &str = "GIT_SCRATCH_QUIET";

/// The reply to the host's `input`, or `None` where there is no memory or no need for it.
pub fn answer(input: &Value, host: Option<Host>) -> Option<Value> {
    if env::var_os(QUIET_VARIABLE).is_some_and(|value| !value.is_empty() && value != "0") {
        return None;
    }
    if input["hook_event_name"] == "SubagentStart" {
        let text = resume::for_subagent(&notebook_with_memory(input)?).ok()?;
        return (!text.is_empty()).then(|| context("SubagentStart", &text));
    }
    // `run` puts the prelude in the prompt, where it lasts until the context is lost.
    let has_lost_context = matches!(input["source"].as_str(), Some("compact" | "clear"));
    if super::run::is_in_turn() && !has_lost_context {
        return None;
    }
    let repo = notebook_with_memory(input)?.repo;
    let text = resume::gather(repo, None, Some(resume::DEFAULT_BUDGET)).map_or_else(
        |error| format!("`git scratch resume` fails in this repository: {error:#}"),
        resume::Prelude::render,
    );
    Some(match host {
        Some(Host::Copilot) => json!({ "additionalContext": text }),
        _ => context("SessionStart", &text),
    })
}

/// A reply that adds `text` to the model's context. Codex rejects any further key.
pub(super) fn context(event: &str, text: &str) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } })
}

/// Whether Claude Code also runs this hook through a wiring that comes before `scope`.
pub fn is_answered_elsewhere(input: &Value, scope: Scope) -> bool {
    let event = input["hook_event_name"].as_str().unwrap_or("SessionStart");
    let started =
        env::var_os("CLAUDE_PROJECT_DIR").map_or_else(|| folder(input).into(), PathBuf::from);
    // It reads shared settings where it was started, and local ones at the top too.
    let has_local_hook = || {
        let top = started.ancestors().find(|folder| folder.join(".git").exists());
        top.into_iter().chain([&*started]).any(|at| has_claude_hook(at, Scope::Local, event))
    };
    (scope > Scope::Shared && has_claude_hook(&started, Scope::Shared, event))
        || (scope > Scope::Local && has_local_hook())
}

fn folder(input: &Value) -> &Path {
    Path::new(input["cwd"].as_str().unwrap_or("."))
}

/// The notes where the session works, unless it is certain that there are none.
pub(super) fn notebook_with_memory(input: &Value) -> Option<Notebook> {
    // The active unit of work depends on the current folder.
    env::set_current_dir(folder(input)).ok()?;
    let notebook = Notebook::open_leniently(Repo::discover_from(".".as_ref()).ok()?).ok()?;
    has_memory(&notebook).unwrap_or(true).then_some(notebook)
}

fn has_memory(notebook: &Notebook) -> Result<bool> {
    let (notes, config) = (notebook.notes()?, &notebook.config);
    for path in
        [CONFIG_PATH, &config.log.path, &config.plan.path, &config.tasks.path, &config.lessons.path]
    {
        if notebook.root.join(path).exists() || notes.has(path)? {
            return Ok(true);
        }
    }
    Ok(!notes.note_files()?.is_empty() || gist::holds_plan(&notebook.repo))
}
