//! Plans that wait for a human: the skeleton to fill in, and drafts.

use anyhow::Result;

use super::{GivenPlan, State};
use crate::config::{Config, is_under};
use crate::error::refuse;
use crate::git::Select;
use crate::guard::secrets;
use crate::memory::plan::skeleton;
use crate::memory::text::same_text;
use crate::notebook::Notebook;
use crate::snapshot::Snapshot;

/// Writes a plan to fill in, and returns its path. A finished plan is left for `start` to replace.
pub fn init_plan(notebook: &Notebook, goal: &str) -> Result<String> {
    secrets::require_text("the goal", goal, "say in a sentence what is to be done")?;
    let writer = notebook.lock()?;
    let state = State::here(notebook)?;
    state.require_readable()?;
    let proposed = newest_proposal(&state.notes)?.filter(|_| state.finished_plan.is_some());
    if let Some(path) = state.plan.map(|active| active.path).or(proposed.and_then(|plan| plan.path))
    {
        refuse!(
            "{path} already exists";
            "write the new plan to another file; then `git scratch plan revise FILE -m WHY` makes it the next version, and `git scratch start --plan FILE` a new attempt"
        );
    }
    let plan = &notebook.config.plan.path;
    let path = match state.finished_plan.is_some() || plan.is_per_work() {
        true => format!("{}.md", proposal_stem(&notebook.config)),
        false => plan.to_string(),
    };
    writer.write(&path, skeleton(goal).as_bytes())?;
    Ok(path)
}

/// `plan.draft`, beside the plan or, while no unit of work exists, at the top.
fn proposal_stem(config: &Config) -> String {
    let plan = &config.plan.path;
    let path = if plan.is_per_work() { "plan" } else { plan };
    let stem = path.strip_suffix(".md").unwrap_or(path);
    // Where each file is a unit of work, a draft may be the active one.
    let bare = stem.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    format!("{}.draft", bare.strip_suffix(".draft").unwrap_or(stem))
}

/// Whether `path` is `plan.draft.md`, `plan.draft-2.md` or the like: a plan that waits for a human.
pub(super) fn is_proposal(config: &Config, path: &str) -> bool {
    let rest = path.strip_prefix(&proposal_stem(config)).and_then(|rest| rest.strip_suffix(".md"));
    rest.is_some_and(|rest| rest.trim_start_matches('-').chars().all(|c| c.is_ascii_digit()))
}

/// The work tree's proposals, oldest first.
pub fn proposals(notes: &Snapshot<'_>) -> Result<Vec<String>> {
    let mut paths = notes.files_on_disk(Select {
        folder: &|folder| is_under(&notes.config.plan.path, folder),
        file: &|path| is_proposal(&notes.config, path),
    })?;
    paths.sort_by_key(String::len);
    Ok(paths)
}

pub fn newest_proposal(notes: &Snapshot<'_>) -> Result<Option<GivenPlan>> {
    let Some(path) = proposals(notes)?.pop() else { return Ok(None) };
    let bytes = notes.on_disk(&path)?.unwrap_or_default().to_vec();
    Ok(Some(GivenPlan { bytes, path: Some(path) }))
}

/// The free path at which a proposal would be the newest.
pub fn next_proposal_path(notes: &Snapshot<'_>) -> Result<String> {
    let stem = proposal_stem(&notes.config);
    let path = match proposals(notes)?.pop() {
        Some(newest) => {
            let number = newest[stem.len()..].trim_matches(|c: char| !c.is_ascii_digit());
            format!("{stem}-{}.md", u64::from(number.parse::<u32>().unwrap_or(1)) + 1)
        }
        None => format!("{stem}.md"),
    };
    if notes.repo.work_dir()?.join(&path).symlink_metadata().is_ok() {
        refuse!("{path} already exists"; "move it away");
    }
    Ok(path)
}

impl Notebook {
    /// Saves `text` as the newest proposal, unless it is that already, and returns its path.
    pub fn propose_plan(&self, text: &[u8]) -> Result<String> {
        let (writer, notes) = (self.lock()?, self.notes()?);
        if let Some(GivenPlan { bytes, path: Some(path) }) = newest_proposal(&notes)?
            && same_text(&bytes, text)
        {
            return Ok(path);
        }
        let path = next_proposal_path(&notes)?;
        writer.write(&path, text)?;
        Ok(path)
    }
}
