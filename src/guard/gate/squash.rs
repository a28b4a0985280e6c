//! Judging a range as the one commit that a forge's squash would make of it.

use anyhow::{Result, ensure};

use super::Gate;
use crate::git::{Id, Select};
use crate::guard::finding::{Finding, FindingState};
use crate::guard::marker::Marker;
use crate::guard::rules::Occasion;

impl Gate<'_> {
    /// The findings of the net change of `commits`, which come parents first. One that its commits
    /// had approval for is approved by the marker that the squash's message has to carry.
    pub fn squash(&self, commits: &[Id]) -> Result<Vec<Finding>> {
        let Some(tip) = commits.last().copied() else { return Ok(Vec::new()) };
        let (sides, tree) = (
            self.policies.snapshots(&Vec::from_iter(self.fork_point(commits)?))?,
            self.repo.tree_of(tip)?,
        );
        let files = sides[0].at(tip)?;
        let mut findings =
            self.judge(Occasion::History, &sides, &files, &self.changed(&sides, tree)?, &[])?;
        if !self.needles.is_empty() {
            let changes = self.repo.changes(sides[0].tree, tree, Select::ALL)?;
            findings.extend(self.leaks(&sides, changes, "", &[])?);
        }
        let own = if findings.is_empty() { Vec::new() } else { self.history(commits)? };
        for finding in &mut findings {
            finding.commit = Some(tip);
            let alike =
                || own.iter().filter(|own| own.path == finding.path && own.rule == finding.rule);
            let reasons = alike().filter_map(Finding::approval).map(|marker| &*marker.reason);
            let reasons = reasons.collect::<Vec<_>>().join("; ");
            if let Some(marker) =
                Marker::new(finding.needs(), &reasons).filter(|_| !alike().any(Finding::is_open))
            {
                finding.state = FindingState::Approved(marker);
            }
        }
        Ok(findings)
    }

    /// The newest commit outside `commits` that they build on: after the base was merged in, that one.
    fn fork_point(&self, commits: &[Id]) -> Result<Option<Id>> {
        let inside: std::collections::HashSet<_> = commits.iter().collect();
        let mut newest: Option<Id> = None;
        for id in commits {
            let commit = self.repo.commit(*id)?;
            ensure!(
                !commit.is_shallow_edge,
                "the range starts before this shallow clone does; run `git fetch --unshallow`"
            );
            for parent in commit.parents.into_iter().filter(|parent| !inside.contains(parent)) {
                if newest.map_or(Ok(true), |known| self.repo.is_ancestor(known, parent))? {
                    newest = Some(parent);
                }
            }
        }
        Ok(newest)
    }
}
