//! Working out, in memory, the files in which each finding is undone.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;

use super::{Fix, fixed};
use crate::config::{Config, Policy};
use crate::git::{Blob, Id};
use crate::guard::rules::{Archive, LaterVersion, Remedy, significant};
use crate::guard::{Finding, Gate, Rule, secrets};
use crate::memory::merge;
use crate::memory::restore::{CopySource, Grain, move_to_end, put_back};
use crate::memory::text::{count, filled_lines, reject_utf16, splice};
use crate::notebook::{Notebook, journal, now};
use crate::snapshot::{Files, Snapshot};

/// A file may need its text back, then its order, then its canon.
const ROUNDS: usize = 4;

pub struct Mender<'a> {
    pub(super) notebook: &'a Notebook,
    gate: &'a Gate<'a>,
    /// The parents of the next commit.
    sides: &'a [Snapshot<'a>],
    pub(super) to_archive: bool,
    pub files: Snapshot<'a>,
    pub fixes: Vec<Fix>,
    /// The files that lose some text of the work tree.
    pub overwritten: BTreeSet<String>,
}

impl<'a> Mender<'a> {
    pub fn new(
        notebook: &'a Notebook,
        gate: &'a Gate<'a>,
        sides: &'a [Snapshot<'a>],
        files: Snapshot<'a>,
        to_archive: bool,
    ) -> Self {
        let (fixes, overwritten) = Default::default();
        Self { notebook, gate, sides, to_archive, files, fixes, overwritten }
    }

    pub(super) fn config(&self) -> &Config {
        self.sides.iter().find_map(Snapshot::guarding_config).unwrap_or(&self.notebook.config)
    }

    fn uncommitted_findings(&self) -> Result<Vec<Finding>> {
        let mut findings = self.gate.edited(self.sides, &self.files, &[])?;
        findings.retain(Finding::is_open);
        Ok(findings)
    }

    /// Whether `remedy` would be met if `path` held `bytes`.
    pub(super) fn meets(&self, path: &str, bytes: Option<&[u8]>, remedy: &Remedy) -> Result<bool> {
        let archive = Archive::of_version(self.config(), &self.files);
        Ok(LaterVersion::new(path, bytes, &archive)?.has(remedy))
    }

    /// Whether `path` is committed past the size limit, and has not been edited since.
    pub fn is_oversized(&self, path: &str) -> Result<bool> {
        Ok(!self.files.edits().contains_key(path) && self.sides[0].oversize(path)?.is_some())
    }

    fn is_healed(&self, finding: &Finding) -> Result<bool> {
        let bytes = self.files.get(&finding.path)?;
        self.meets(&finding.path, bytes.as_deref(), &finding.harm.remedy)
    }

    pub(super) fn set(&mut self, path: &str, bytes: Option<Vec<u8>>, what: String) -> Result<()> {
        if self.files.get(path)?.as_deref() != bytes.as_deref() {
            self.files.edit(path, bytes.map(Blob::from));
            self.fixes.push(Fix { path: path.to_owned(), what, saved: None });
        }
        Ok(())
    }

    /// Brings back the text that a forced push over one of `tips` would drop. Canon and frozen text
    /// are left alone, since bringing them back is a change that needs approval too.
    pub fn mend_forced_push(&mut self, tips: &[Id]) -> Result<()> {
        let Some(head) = self.sides[0].commit else { return Ok(()) };
        for tip in tips {
            let remote = [self.gate.snapshot(Some(*tip))?];
            for finding in self.gate.forced(*tip, head)? {
                if finding.is_open() && finding.rule.guards_growth() {
                    self.mend(&finding, &versions(&remote, &finding.path)?, b"", true)?;
                }
            }
        }
        Ok(())
    }

    pub fn mend_work_tree(&mut self) -> Result<()> {
        for _ in 0..ROUNDS {
            let (before, mut mended) = (self.fixes.len(), HashSet::new());
            for finding in self.uncommitted_findings()? {
                let (path, known) = (&finding.path, self.fixes.len());
                if !mended.contains(path) && finding.cause.is_none() {
                    let old = versions(self.sides, path)?;
                    let current = self.files.get(path)?.unwrap_or_default();
                    match finding.harm.remedy {
                        Remedy::None | Remedy::EntriesAsTheyWere(_)
                            if finding.rule.guards_growth() =>
                        {
                            let heading = format!("{} — moved here by repair", now()?);
                            let moved = move_to_end(&source(&old[0]), &current, &heading);
                            self.set(path, Some(moved), "moved the new text to the end".into())?;
                        }
                        _ => self.mend(&finding, &old, &current, true)?,
                    }
                    mended.extend((self.fixes.len() > known).then(|| path.clone()));
                }
            }
            if self.fixes.len() == before {
                break;
            }
        }
        Ok(())
    }

    /// Undoes the open ones of `history`, newest first.
    pub fn mend_history(&mut self, history: &[Finding]) -> Result<()> {
        for (at, finding) in history.iter().enumerate().rev().filter(|(_, f)| f.is_open()) {
            let Some(id) = finding.commit.filter(|_| !finding.rule.is_leak()) else { continue };
            if self.is_oversized(&finding.path)? {
                let smaller = self.sides[0].get_former(&finding.path)?;
                self.files.edit(&finding.path, smaller);
                let what = "restored its last version within the size limit".into();
                self.fixes.push(Fix { path: finding.path.clone(), what, saved: None });
                self.overwritten.insert(finding.path.clone());
            }
            if !self.is_healed(finding)? {
                let parents = self.notebook.repo.commit(id)?.parents.into_iter();
                let parents =
                    parents.map(|id| self.gate.snapshot(Some(id))).collect::<Result<Vec<_>>>()?;
                let after = self.gate.snapshot(Some(id))?.get(&finding.path)?.unwrap_or_default();
                let is_last_word =
                    !history[at..].iter().any(|f| f.path == finding.path && f.is_approved());
                self.mend(finding, &versions(&parents, &finding.path)?, &after, is_last_word)?;
            }
        }
        Ok(())
    }

    /// Undoes what the change from `old` to `after` did. With `is_last_word`, no human has approved
    /// a change to the file since.
    fn mend(
        &mut self,
        finding: &Finding,
        old: &[Blob],
        after: &[u8],
        is_last_word: bool,
    ) -> Result<()> {
        let (path, remedy) = (&*finding.path, &finding.harm.remedy);
        let current = self.files.get(path)?.unwrap_or_default();
        // Lines of two encodings in one file would spoil it for good.
        if old.iter().chain([&current]).any(|bytes| reject_utf16(path, bytes).is_err()) {
            return Ok(());
        }
        if self.restore_archived_plan(path, old, after)? {
            return Ok(());
        }
        let candidates = match remedy {
            Remedy::EntriesBack(_) | Remedy::EntriesAsTheyWere(_) => {
                return self.restore(finding, old, Grain::Entries);
            }
            Remedy::RecordsBack(format, titles) => {
                return self.restore_records(path, old, *format, titles);
            }
            Remedy::PassagesBack { settled, .. } => {
                return self.restore_passages(finding, settled, old, after);
            }
            Remedy::LinesBack(_) => return self.restore(finding, old, Grain::Lines),
            _ if self.to_archive => return Ok(()),
            Remedy::None | Remedy::Readable | Remedy::ConflictGone { .. } => return Ok(()),
            Remedy::FileGone => vec![None],
            Remedy::ConfigParses => old.iter().map(|old| Some(old.to_vec())).collect(),
            Remedy::LineGone(text) => {
                let line = filled_lines(&current).find(|line| line.text == *text);
                Vec::from_iter(line.map(|line| Some(splice(&current, line.range(), ""))))
            }
            Remedy::Fixed { policy, .. } => {
                let tasks = &self.config().tasks;
                let growing = if path == &*tasks.path { &tasks.growing[..] } else { &[] };
                let undo = |old: &[u8], new: &[u8]| fixed::restore(old, new, *policy, growing);
                let reverted = old.iter().map(|old| undo(old, after));
                let reverted = reverted.filter_map(|undone| match *after == *current {
                    true => Some(undone),
                    false => merge::cleanly(after, &current, &undone),
                });
                let replaced = old.iter().filter(|_| is_last_word).map(|old| undo(old, &current));
                reverted.chain(replaced).map(Some).collect()
            }
        };
        for bytes in candidates {
            if self.meets(path, bytes.as_deref(), remedy)? {
                let what = match (&bytes, finding.rule) {
                    (None, _) => "removed it, since a new plan needs `git scratch plan revise`",
                    (_, Rule::Policy(Policy::Canon)) => "restored its canon",
                    _ => "restored it",
                };
                self.overwritten.insert(path.to_owned());
                return self.set(path, bytes, what.into());
            }
        }
        Ok(())
    }

    fn restore(&mut self, finding: &Finding, old: &[Blob], grain: Grain) -> Result<()> {
        let path = &*finding.path;
        let current = self.files.get(path)?;
        let archive = Archive::of_version(self.config(), &self.files);
        let missing =
            LaterVersion::new(path, current.as_deref(), &archive)?.lacks(&finding.harm.remedy);
        let sources: Vec<_> = old.iter().map(|old| source(old)).collect();
        if missing.is_empty() {
            Ok(())
        } else if self.to_archive {
            let lines = count(filled_lines(&missing).count(), "line");
            let place = self.notebook.free_archive_path(path)?;
            let archived = self.files.get(&place)?.unwrap_or_default();
            let bytes = put_back(&archived, &missing, &sources, grain);
            self.set(&place, Some(bytes), format!("took in {lines} that {path} dropped"))
        } else {
            let current = current.unwrap_or_default();
            let bytes = put_back(&current, &missing, &sources, grain);
            let gained =
                filled_lines(&bytes).count().saturating_sub(filled_lines(&current).count());
            self.set(path, Some(bytes), format!("put back {}", count(gained, "line")))
        }
    }

    /// Puts back what only the journal holds. Entries become the newest of the log.
    pub fn bring_back(&mut self, lost: &[journal::JournalEntry]) -> Result<()> {
        let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for entry in lost {
            by_file.entry(entry.path(&self.notebook.config)).or_default().push(entry.clone());
        }
        for (path, entries) in by_file {
            let mut bytes = self.files.get(path)?.unwrap_or_default().to_vec();
            if reject_utf16(path, &bytes).is_err() {
                continue;
            }
            for entry in &entries {
                bytes = self.notebook.with_recovered(&bytes, entry)?;
            }
            self.set(path, Some(bytes), format!("brought back {}", journal::tally(&entries)))?;
        }
        Ok(())
    }

    /// The findings that committing the result would leave open.
    pub fn remaining(&self, history: Vec<Finding>) -> Result<Vec<Finding>> {
        let mut findings = self.uncommitted_findings()?;
        for finding in history.into_iter().filter(Finding::is_open) {
            if !self.is_healed(&finding)? {
                findings.push(finding);
            }
        }
        Ok(findings)
    }
}

fn versions(sides: &[Snapshot<'_>], path: &str) -> Result<Vec<Blob>> {
    sides.iter().map(|side| Ok(side.get_former(path)?.unwrap_or_default())).collect()
}

/// A version to copy from. Its secrets and conflict markers do not come back.
pub(super) fn source(bytes: &[u8]) -> CopySource<'_> {
    let secret = secrets::line_numbers(bytes);
    let mut lines = significant(bytes);
    lines.retain(|line| !secret.contains(&line.number));
    CopySource { bytes, lines }
}
