//! A standing text for a host's own loop. It is read again and again, so it holds no progress.

use anyhow::Result;
use serde::Serialize;

use crate::attempt::State;
use crate::error::fail;
use crate::gist;
use crate::memory::canon;
use crate::memory::items::ItemKind;
use crate::memory::label::{ItemState, Names};
use crate::memory::outline::Outline;
use crate::memory::text::{clip, one_line};
use crate::memory::trackers::{Tracker, TrackerChange};
use crate::notebook::Notebook;
use crate::resume;
use crate::snapshot::TaskList;

const DONE: Names =
    Names("definition of done|done when|done condition|done means|success criteria");
const MISSION: Names = Names("mission|goal|goals|objective|objectives");
/// Hosts take a few thousand characters as a goal.
const PROPERTY_BYTES: usize = 300;
const PROPERTIES: usize = 8;

#[derive(Serialize)]
pub struct Prompt {
    pub text: String,
    pub done: Vec<String>,
}

/// `done` takes the place of the properties in canon.
pub fn standing(notebook: &Notebook, done: &[String]) -> Result<Prompt> {
    let mut done: Vec<_> = done.iter().map(one_line).filter(|text| !text.is_empty()).collect();
    if gist::holds_plan(&notebook.repo) {
        return Ok(for_gist(notebook, done));
    }
    let state = State::here(notebook)?;
    state.require_readable_tasks()?;
    let (plan, tasks) = (state.plan.as_ref().filter(|_| !state.is_finished), state.task_list());
    if plan.is_none() && tasks.is_none() {
        fail!(
            "there is no task file and no plan";
            "run `git scratch task init GOAL` or `git scratch plan init GOAL`"
        );
    }
    let place = |path: &str| one_line(notebook.root.join(path).to_string_lossy().as_bytes());
    if let Some(list) = tasks.filter(|list| done.is_empty() && list.tracker.is_none()) {
        // Canon counts as it was committed, as in the prelude.
        let settled = state.notes.committed(&list.path)?.or(state.notes.current(&list.path)?);
        let settled = settled.unwrap_or_default();
        done = properties(&canon::text(&settled, &canon::of_tasks(&settled)));
    }
    let (mut files, mut ways) = (Vec::new(), Vec::new());
    if let Some(plan) = plan {
        let care = if plan.is_living { "" } else { " Do not edit it." };
        files.push(format!("The plan is {}.{care}", place(&plan.path)));
        if plan.plan.steps.is_empty() {
            done.push("All that the plan asks for is done.".to_owned());
        } else if state.unfinished(ItemKind::Task).next().is_none() || resume::follows_plan(&state)?
        {
            ways.push(how_to_end("step"));
            done.push("Every step of the plan is closed with evidence.".to_owned());
        }
    }
    if let Some(list) = tasks {
        let text = state.notes.text_or_nothing(&list.path);
        let has_canon = notebook.config.is_ours(&list.path) || !canon::of_tasks(&text).is_empty();
        let canon = if has_canon { " Its canon wins over all else." } else { "" };
        files.push(format!("The task file is {}.{canon}", place(&list.path)));
        ways.push(how_to_keep(list));
        done.push("Every task in the task file is closed with evidence.".to_owned());
    }
    let method = format!(
        "- Take one item at a time.\n{}\
         - Keep the files current as you go, with `git scratch log add` for what you tried.\n\
         - Leave canon and earlier log entries as they are, and type no `Scratch-` marker.\n",
        ways.concat(),
    );
    Ok(framed(notebook, &files.join("\n"), &method, done))
}

/// It names neither the Gist's address nor a command that writes in the repository.
fn for_gist(notebook: &Notebook, mut done: Vec<String>) -> Prompt {
    done.push("Every stage in the Gist's progress table is merged or deferred.".to_owned());
    let place = "The plan is in a secret Gist. Never name it in the repository.";
    let method = "- Write no code until the human has signed off the design.\n\
         - Take one stage at a time, and keep its state current with `git scratch gist step`.\n\
         - Record each decision with `git scratch gist decide TEXT`.\n";
    framed(notebook, place, method, done)
}

/// `place` says where the work is described, and `method` is a list of how to keep that current.
fn framed(notebook: &Notebook, place: &str, method: &str, done: Vec<String>) -> Prompt {
    let text = format!(
        "Keep going with the work in {}.\n{place}\n\n\
         - Run `git scratch resume` there first, and again whenever your context was compacted.\n\
         {method}\
         - Write for a reader without your context: name the files, commands and reasons.\n\
         - Put a question for the human with `git scratch ask TEXT`. When you are blocked, take the \
         next item. When only blocked work is left, say so and stop.\n\n\
         The work is done when all of this holds, and you have checked it:\n\n- {}",
        one_line(notebook.root.to_string_lossy().as_bytes()),
        done.join("\n- "),
    );
    Prompt { text, done }
}

fn how_to_end(kind: &str) -> String {
    format!(
        "- Close a {kind} with its check: `git scratch {kind} done ID -- COMMAND`. If it is blocked, \
         record what is needed with `git scratch {kind} block ID -m WHY`.\n"
    )
}

/// Another program's list is changed with that program.
fn how_to_keep(list: &TaskList) -> String {
    let close = match list.tracker {
        None | Some(Tracker::Passes) => how_to_end("task"),
        Some(owner) => {
            let advice = owner.advice(TrackerChange::State("ID", ItemState::Done));
            format!("- To close a task that you have tested, {advice}.\n")
        }
    };
    let add = list.tracker.map(|tracker| tracker.advice(TrackerChange::Add));
    let add = add.as_deref().unwrap_or("use `git scratch task add`");
    format!("{close}- For work that you find and the task file lacks, {add}.\n")
}

/// What canon says under its done condition, or else under its mission.
fn properties(canon: &str) -> Vec<String> {
    let outline = Outline::parse(canon.as_bytes());
    let under = |names: Names| {
        let mut named = outline.headings().filter(|node| names.occur_in(node.text));
        let section = named.find(|node| !outline.is_title(node))?;
        let said = outline.children(section).filter(|node| node.says_something());
        let said = said.filter(|node| !outline.continues_paragraph(node));
        let texts = said.map(|node| match node.item() {
            Some(_) => &canon.as_bytes()[node.place_of(node.text).start..node.range.end],
            None => &canon.as_bytes()[node.line.start..outline.paragraph_end(node)],
        });
        Some(texts.map(one_line).filter(|text| !text.ends_with(':')).collect::<Vec<_>>())
    };
    let labelled = || {
        let value = |names: Names| outline.nodes.iter().find_map(|node| names.value_in(node.text));
        value(DONE).or_else(|| value(MISSION)).map(|text| vec![one_line(text)])
    };
    let found = under(DONE).or_else(|| under(MISSION)).or_else(labelled).unwrap_or_default();
    let mut kept: Vec<_> = found.iter().take(PROPERTIES).map(|p| clip(p, PROPERTY_BYTES)).collect();
    if kept != found || (kept.is_empty() && !canon.is_empty()) {
        kept.push("All that the task file's canon asks for holds.".to_owned());
    }
    kept
}
