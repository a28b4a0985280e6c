//! What follows the prelude in a turn's input.

use super::checks::Checks;
use crate::memory::items::{ItemKind, WorkItem};
use crate::memory::label::ItemState;
use crate::memory::text::clip;
use crate::memory::trackers::{Tracker, TrackerChange};

/// Keeps a turn's input bounded. The agent can read the rest in the file.
const ITEM_BYTES: usize = 16_000;

/// `owner` is the program that has to change the item, where our commands cannot.
pub fn instruction(
    item: &WorkItem,
    checks: &Checks,
    owner: Option<Tracker>,
    loop_commits: bool,
) -> String {
    let WorkItem { kind, id, text, .. } = item;
    let name = item.name();
    let word = shlex::try_quote(&name).unwrap_or_default();
    let step = if *kind == ItemKind::Step { format!(" --step {word}") } else { String::new() };
    let (close, block) = match owner {
        Some(owner) => (
            format!(
                "Test it. To close it, {}",
                owner.advice(TrackerChange::State(id, ItemState::Done))
            ),
            format!(
                "If you cannot go on, run `git scratch ask \"what is needed\"`, and {}",
                owner.advice(TrackerChange::State(id, ItemState::Blocked))
            ),
        ),
        None => (
            format!(
                "Close it with its check: `git scratch {kind} done {word} -- COMMAND`, or with \
                 `--evidence \"what you saw\"`"
            ),
            format!(
                "If only a human can decide, run `git scratch ask \"the question\" --blocks {word}`. If \
                 something else is missing, run `git scratch {kind} block {word} -m \"what is needed\"`"
            ),
        ),
    };
    let commit =
        if loop_commits { "Do not commit: the loop does" } else { "Commit your work if you can" };
    format!(
        "# This turn\n\n\
         Do {kind} {name}, and nothing beside it:\n\n{}\n\n{}\
         1. First log your intent: `git scratch log add --intent{step} \"what and why\"`.\n\
         2. Do the work. Do not repeat what is known to have failed.\n\
         3. {close}. Saying that it is done closes nothing.\n\
         4. If it fails, run `git scratch log add{step} \"what you tried\" --failed \"why\" \
         --next \"what to try\"`.\n\
         5. {block}.\n\
         6. {commit}. Then stop. The next turn starts afresh, and knows only what you wrote \
         down.\n\n\
         Nobody reads what you print. Stay on this branch, leave the plan, canon and earlier \
         entries as they are, and type no `Scratch-` marker.\n",
        clip(text.trim_end(), ITEM_BYTES),
        about_checks(item, checks)
    )
}

fn about_checks(item: &WorkItem, checks: &Checks) -> String {
    let mut text = String::new();
    for check in checks.of(item) {
        let check = indented(&check.to_string());
        text += &format!("Once you close it, the loop runs this, which must pass:\n\n{check}\n");
    }
    if let Some(ran) = checks.last_failure(item) {
        let shown = indented(&format!("$ {}\n{}", ran.command, ran.output));
        text +=
            &format!("It was opened again, because a check exited {}:\n\n{shown}\n", ran.exit_code);
    }
    text
}

fn indented(text: &str) -> String {
    clip(text, ITEM_BYTES / 4).lines().map(|line| format!("    {line}\n")).collect()
}
