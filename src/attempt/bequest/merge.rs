//! The texts that an heir's file could take. The rules then choose among them.

use anyhow::Result;

use super::canon::{canon_in, with_head_of};
use super::{Bequest, BequestVersions, Heir};
use crate::attempt::removed::ListHistory;
use crate::attempt::unfinished::{reopened, with_unfinished};
use crate::config::{Config, Holds, Role, file_name, is_under};
use crate::memory::entry::{Draft, EntryStyle};
use crate::memory::items::is_untouched;
use crate::memory::merge::{Shape, cleanly, common, tasks};
use crate::memory::plan::Plan;
use crate::memory::text::same_text;
use crate::memory::{canon, lessons, trackers};
use crate::notebook::now;

impl Bequest<'_> {
    /// The fullest first. `ours` is what the heir has at `path`.
    pub(super) fn candidates(
        &self,
        path: &str,
        role: Role,
        versions: &BequestVersions,
        ours: &[u8],
    ) -> Result<Vec<Vec<u8>>> {
        let config = &self.tip.config;
        let BequestVersions { approved, last, .. } = versions;
        let true_canon = canon_in(config, path, approved);
        let mut theirs = vec![with_head_of(last, approved), approved.to_vec()];
        theirs.retain(|text| true_canon.is_empty() || canon_in(config, path, text) == true_canon);
        let is_new_copy = ours.is_empty() && !is_log_in_archive(config, path);
        Ok(match role {
            Role::Lessons => self.lessons(versions, ours, &theirs),
            Role::Log => self.canon_entry(path, versions, ours, &theirs)?,
            Role::Tasks | Role::Other if self.wants(path, versions) || !true_canon.is_empty() => {
                self.working_file(path, versions, ours, &theirs)?
            }
            // A plan with a closed step would claim code that the heir lacks.
            Role::Plan if self.heir == Heir::SamePlan && !self.takes_plan_whole(path) => {
                theirs.retain(|text| ours.is_empty() && is_untouched(&Plan::parse(text).steps));
                theirs
            }
            Role::Archive if self.heir == Heir::SamePlan && is_new_copy => vec![last.to_vec()],
            _ => Vec::new(),
        })
    }

    /// `ours` with the unfinished tasks that the attempt added to the plan which it was given.
    pub(super) fn with_added_tasks(
        &self,
        path: &str,
        versions: &BequestVersions,
        ours: &[u8],
    ) -> Result<Option<Vec<u8>>> {
        if !self.tip.config.holds(path).contains(&Holds::Tasks) || trackers::is_json(path) {
            return Ok(None);
        }
        let given = match self.start.filter(|_| self.plan.as_deref() == Some(path)) {
            Some(start) => self.tip.at(start)?.committed(path)?.unwrap_or_default(),
            None => versions.fork.clone(),
        };
        let theirs = self.without_its_code(path, &versions.last, true)?;
        theirs.map(|theirs| with_unfinished(ours, &given, &theirs)).transpose()
    }

    /// Whether the heir has a use for the file. One that tells of the state of the code has none.
    fn wants(&self, path: &str, versions: &BequestVersions) -> bool {
        let config = &self.tip.config;
        let holds = config.holds(path);
        match self.heir {
            Heir::SamePlan => holds.iter().any(|job| !matches!(job, Holds::State | Holds::Log)),
            // A unit of work that the attempt began ends with it.
            Heir::Winner | Heir::OtherPlan => {
                holds.contains(&Holds::Tasks)
                    && (config.work_of(path).is_none() || !versions.fork.is_empty())
            }
        }
    }

    fn lessons(&self, versions: &BequestVersions, ours: &[u8], theirs: &[Vec<u8>]) -> Vec<Vec<u8>> {
        let BequestVersions { fork, approved, .. } = versions;
        // The attempt's right to remove text ends with it.
        let add = |before: &[u8], ours: &[u8], theirs: &[u8]| {
            lessons::merge(&common(before, &[theirs], Shape::Sections), ours, theirs)
        };
        let learned: Vec<_> = theirs.iter().map(|text| add(approved, approved, text)).collect();
        let mut candidates = Vec::new();
        if self.heir != Heir::OtherPlan {
            candidates.extend(learned.iter().map(|text| add(fork, ours, text)));
        }
        candidates.extend(learned.iter().map(|text| lessons::carry(fork, text, ours)));
        candidates
    }

    /// `ours` with one more entry, of the canon that the attempt's entries hold.
    fn canon_entry(
        &self,
        path: &str,
        versions: &BequestVersions,
        ours: &[u8],
        theirs: &[Vec<u8>],
    ) -> Result<Vec<Vec<u8>>> {
        let config = &self.tip.config;
        let known = canon_in(config, path, &versions.fork) + &canon_in(config, path, ours);
        let text = theirs.first().map_or(&[][..], Vec::as_slice);
        let mut regions = canon::regions(text);
        regions.retain(|region| !known.contains(&canon::text(text, std::slice::from_ref(region))));
        if regions.is_empty() {
            return Ok(Vec::new());
        }
        let head = Draft::new(format!("canon from {}", self.name)).render(
            now()?,
            None,
            EntryStyle::default(),
        );
        let entry = format!("\n{head}\n{}\n", canon::text(text, &regions));
        Ok(vec![[ours, entry.as_bytes()].concat()])
    }

    /// A task file or the like, first with the attempt's canon and then with the heir's.
    fn working_file(
        &self,
        path: &str,
        versions: &BequestVersions,
        ours: &[u8],
        theirs: &[Vec<u8>],
    ) -> Result<Vec<Vec<u8>>> {
        let (config, fork) = (&self.tip.config, &versions.fork);
        let is_queue = config.holds(path).contains(&Holds::Tasks)
            && !trackers::is_json(path)
            && !theirs.iter().any(|text| trackers::is_backlog_task(text));
        let mut merged = Vec::new();
        for text in theirs {
            let Some(text) = self.without_its_code(path, text, is_queue)? else { continue };
            if self.heir != Heir::Winner {
                let by_item = is_queue.then(|| tasks::merge(fork, ours, &text)).flatten();
                let by_item = by_item.filter(|both| !both.has_conflict && !same_text(fork, ours));
                merged
                    .extend(by_item.map(|both| both.bytes).or_else(|| cleanly(fork, ours, &text)));
            }
            if is_queue && (merged.is_empty() || !same_text(fork, ours)) {
                let both = with_unfinished(ours, fork, &text)?;
                let has_new_canon = canon_in(config, path, &text) != canon_in(config, path, fork);
                merged.extend(has_new_canon.then(|| with_head_of(&both, &text)));
                merged.push(both);
            }
        }
        let with_our_canon: Vec<_> = merged.iter().map(|text| with_head_of(text, ours)).collect();
        Ok([merged, with_our_canon].concat())
    }

    /// `text` with the items open again that the attempt's code had closed. A winner has done that
    /// work in its own way.
    fn without_its_code(&self, path: &str, text: &[u8], is_queue: bool) -> Result<Option<Vec<u8>>> {
        if self.heir == Heir::Winner {
            return Ok(Some(text.to_vec()));
        }
        let why = format!("{}, which closed it, was abandoned", self.name);
        let why = (is_queue && self.tip.config.is_ours(path)).then_some(&*why);
        let before = self.kept.committed(path)?.unwrap_or_default();
        match reopened(path, &before, text, why)? {
            Some(text) if self.tip.config.holds(path).contains(&Holds::Tasks) => {
                let list =
                    ListHistory { path, before: &before, kept: &self.kept, last: &self.last };
                list.with_removed_tasks(text).map(Some)
            }
            text => Ok(text),
        }
    }
}

/// Entries stay with the attempt that wrote them.
fn is_log_in_archive(config: &Config, path: &str) -> bool {
    is_under(path, &config.rotation_folder()) || file_name(path) == file_name(&config.log.path)
}
