//! The hook that saves a plan which the user has approved in Claude Code's plan mode.

use anyhow::Result;
use serde_json::Value;

use super::session_start::{context, notebook_with_memory};
use crate::attempt::State;
use crate::gist;
use crate::guard::secrets::mask_text;
use crate::memory::plan::Plan;
use crate::memory::text::{count, printable};
use crate::notebook::Notebook;
use crate::resume;

/// The reply to the host's `input`, or `None` if there is nothing to save or no place for it.
pub fn answer(input: &Value) -> Option<Value> {
    let response = &input["tool_response"];
    let is_users = input["tool_name"] == "ExitPlanMode" && response["isAgent"] != true;
    let plan = response["plan"].as_str().filter(|plan| is_users && !plan.trim().is_empty())?;
    let notebook = notebook_with_memory(input)?;
    // Work that is planned in a Gist leaves no trace in the repository.
    if gist::holds_plan(&notebook.repo) {
        return None;
    }
    let text = save(&notebook, &format!("{}\n", mask_text(&printable(plan)).trim()));
    let text = text.unwrap_or_else(|error| format!("The approved plan was not saved: {error:#}"));
    Some(context("PostToolUse", &text))
}

/// Returns what the agent should know.
fn save(notebook: &Notebook, plan: &str) -> Result<String> {
    let path = notebook.propose_plan(plan.as_bytes())?;
    let steps = match Plan::parse(plan.as_bytes()).steps.len() {
        0 => "It lists no steps, so it would be followed as one piece of work".to_owned(),
        steps => format!("It has {}", count(steps, "step")),
    };
    let file = resume::from_current_folder(notebook, &path);
    let next = match State::here(notebook)?.replaced_by(plan.as_bytes()) {
        Some(attempt) => format!(
            "The attempt {attempt}, is unfinished. On the user's word, \
             `git scratch plan revise {file} -m WHY` makes the draft its plan."
        ),
        None => {
            format!("`git scratch start --plan {file}` begins the work on a branch of its own.")
        }
    };
    Ok(format!("The approved plan is saved as {path}. {steps}. {next}"))
}
