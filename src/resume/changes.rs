//! What has changed: in the work tree, and since the base.

use anyhow::Result;

use super::{Block, Part, Section};
use crate::attempt::State;
use crate::git::{FileStat, StatusLine};
use crate::memory::text::{count, one_line};
use crate::notebook::store::UNFINISHED;

pub(super) fn status(lines: &[StatusLine]) -> Section {
    let lines = lines.iter().filter(|line| !line.path.ends_with(UNFINISHED));
    let blocks =
        lines.map(|line| Block::new(format!("{} {}", line.status, one_line(&line.path)), line));
    Section::new(Part::Status, "Uncommitted changes", "file", "git status --short -uall", blocks)
}

/// Starts on the diffstat, and returns the function that waits for it.
pub(super) fn start_diffstat(
    state: &State<'_>,
) -> impl FnOnce() -> Result<Option<Section>> + use<> {
    let range = state.fork().zip(state.view.commit).filter(|(fork, tip)| fork != tip);
    let running =
        range.map(|(fork, tip)| state.view.repo.meanwhile(move |repo| repo.diffstat(fork, tip)));
    let base = state.base.as_ref().map(|base| base.name.clone()).unwrap_or_default();
    move || {
        let Some(((fork, tip), wait)) = range.zip(running) else { return Ok(None) };
        let files = wait()?;
        let sum = |lines: fn(&FileStat) -> Option<u64>| files.iter().filter_map(lines).sum::<u64>();
        let (added, removed) = (sum(|file| file.added), sum(|file| file.removed));
        let title =
            format!("Committed since {base}: {}, +{added} -{removed}", count(files.len(), "file"));
        let blocks = files.iter().map(|file| {
            let lines =
                file.added.zip(file.removed).map(|(added, removed)| format!("+{added} -{removed}"));
            Block::new(
                format!("{} {}", one_line(&file.path), lines.as_deref().unwrap_or("(binary)")),
                file,
            )
        });
        let command = format!("git diff --stat {} {}", fork.short(), tip.short());
        Ok(Some(Section::new(Part::Diffstat, title, "file", command, blocks)))
    }
}
