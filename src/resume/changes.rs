//! What has changed: in the work tree, and since the base.

use anyhow::Result;

use super::notes::{NoteDocument, has_other_convention};
use super::section::ProgressData;
use super::{Block, Prelude, Section, SectionKind};
use crate::atomic::UNFINISHED;
use crate::attempt::State;
use crate::git::{CountedChanges, FileStat, StatusLine};
use crate::guard::secrets::clip_masked;
use crate::memory::text::{count, one_line};
use crate::snapshot::MOVED_ON;

const LAST_COMMITS: usize = 4;
const SUBJECT_BYTES: usize = 160;

pub(super) fn status(lines: &[StatusLine]) -> Section {
    let lines = lines.iter().filter(|line| !line.path.ends_with(UNFINISHED));
    let blocks =
        lines.map(|line| Block::new(format!("{} {}", line.status, one_line(&line.path)), line));
    Section::new(
        SectionKind::Status,
        "Uncommitted changes",
        "file",
        "git status --short -uall",
        blocks,
    )
}

/// Where another convention keeps no log, or the work has moved on from it, the history stands in for it.
pub(super) fn gather_commits(
    state: &State<'_>,
    notes: &[NoteDocument],
    prelude: &mut Prelude,
) -> Result<()> {
    let (config, log) = (&state.notes.config, &state.notes.config.log.path);
    let is_needed = match state.records.is_empty() {
        true => has_other_convention(state, notes),
        false => !config.is_ours(log) && state.notes.work_since(log)?.code_commits >= MOVED_ON,
    };
    let Some(tip) = state.notes.commit.filter(|_| is_needed) else { return Ok(()) };
    let commits = state.notes.repo.first_parent_line(tip, None, LAST_COMMITS)?;
    let blocks = commits.iter().map(|commit| {
        let id = &commit.id.short().to_string();
        let text = &clip_masked(&one_line(commit.subject()), SUBJECT_BYTES);
        Block::new(format!("{id} {text}"), ProgressData::Commit { id, text })
    });
    let command = format!("git log --oneline {}", tip.short());
    prelude.add(Section::new(SectionKind::Progress, "Last commits", "commit", command, blocks));
    Ok(())
}

/// Has git count the changes since the base, and returns the function that waits for them.
pub(super) fn start_diffstat(
    state: &State<'_>,
    earlier: Option<CountedChanges>,
) -> Option<impl FnOnce() -> Result<(Section, CountedChanges)> + use<>> {
    let (fork, tip) = state.fork().zip(state.notes.commit).filter(|(fork, tip)| fork != tip)?;
    let base = state.base.as_ref()?.name.clone();
    let counted = state.notes.repo.meanwhile(move |repo| repo.count_changes(fork, tip, earlier));
    Some(move || counted().map(|counted| (diffstat(&counted, &base), counted)))
}

fn diffstat(CountedChanges { old: fork, new: tip, files }: &CountedChanges, base: &str) -> Section {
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
    Section::new(SectionKind::Diffstat, title, "file", command, blocks)
}
