//! Judging a change that is not committed yet.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Gate;
use super::healing::JudgedChange;
use crate::git::{Operation, Select};
use crate::guard::finding::{Cause, Finding};
use crate::guard::marker::{Marker, above_scissors};
use crate::guard::rules::Occasion;
use crate::memory::text::same_text;
use crate::snapshot::{Files, Snapshot};

/// How many of the last places of `HEAD` may be the source of a squash by hand.
const RECENT_PLACES: usize = 20;

impl<'a> Gate<'a> {
    /// The parents of the next commit. Those of a squash include the branch that it brings in.
    pub fn next_parents(&self) -> Result<Vec<Snapshot<'a>>> {
        let mut parents = Vec::from_iter(self.repo.head()?);
        parents.extend(self.repo.incoming()?);
        self.policies.snapshots(&parents)
    }

    /// The findings of committing the index with `message`.
    pub fn staged(&self, message: &str) -> Result<Vec<Finding>> {
        let sides = self.next_parents()?;
        if self.needles.is_empty() && self.leaves_many_notes_alone(&sides)? {
            return Ok(Vec::new());
        }
        let (old, listing) = self.guarded(&self.binding(&sides)?, |select| {
            anyhow::Ok((sides[0].listing(select)?, self.repo.staged(select)?))
        })?;
        let differs = |path: &&String| old.get(*path) != listing.get(*path);
        let changed = old.keys().chain(listing.keys()).filter(differs).cloned().collect();
        let markers = Marker::all_in(message);
        let staged = sides[0].clone().with_index(listing);
        let mut findings = self.pending(&sides, &staged, changed, &markers)?;
        self.name_unstaged(&sides, &staged, &mut findings)?;
        if !self.needles.is_empty() {
            let changes = self.repo.staged_changes(sides[0].commit)?;
            findings.extend(self.leaks(&sides, changes, above_scissors(message), &markers)?);
        }
        Ok(findings)
    }

    /// Whether the index is known to change none of the notes. Where the config names them one by
    /// one, listing them is quicker than asking.
    fn leaves_many_notes_alone(&self, parents: &[Snapshot<'_>]) -> Result<bool> {
        let [Snapshot { tree: Some(tree), policy, config, .. }] = parents else { return Ok(false) };
        let has_patterns =
            config.has_work() || config.guard.iter().any(|guard| !guard.path.is_literal());
        Ok(has_patterns
            && self.guarded(policy, |select| self.repo.stages_none_of(*tree, select))?)
    }

    /// The findings of committing `new`, which is the first of `parents` with some edits.
    pub fn edited(
        &self,
        parents: &[Snapshot<'_>],
        new: &Snapshot<'_>,
        markers: &[Marker],
    ) -> Result<Vec<Finding>> {
        self.pending(parents, new, new.edits().keys().cloned().collect(), markers)
    }

    /// The findings of committing `new`, which differs from the first of `parents` at most in `changed`.
    pub fn pending(
        &self,
        parents: &[Snapshot<'_>],
        new: &Snapshot<'_>,
        changed: BTreeSet<String>,
        markers: &[Marker],
    ) -> Result<Vec<Finding>> {
        if parents.len() == 1 || self.repo.operation()? == Some(Operation::Merge) {
            return self.settled(parents, new, changed, markers);
        }
        // History will show a squash with one parent, so it has to pass as such. Only here can it
        // be seen what it drops of the squashed branch.
        let mut findings = self.settled(&parents[..1], new, changed.clone(), markers)?;
        let mut dropped = self.settled(parents, new, changed, markers)?;
        dropped.retain(|finding| {
            finding.rule.guards_growth()
                && !findings.iter().any(|own| own.is_open() && own.path == finding.path)
        });
        findings.extend(dropped);
        Ok(findings)
    }

    /// The findings of the change, less those that undo an earlier one.
    fn settled(
        &self,
        parents: &[Snapshot<'_>],
        new: &Snapshot<'_>,
        mut changed: BTreeSet<String>,
        markers: &[Marker],
    ) -> Result<Vec<Finding>> {
        if let Some(head) = parents[0].tree.filter(|_| parents.len() > 1) {
            changed.extend(self.changed(parents, head)?);
        }
        let mut findings = self.judge(Occasion::Commit, parents, new, &changed, markers)?;
        if findings.is_empty() {
            return Ok(findings);
        }
        if let [head] = parents {
            let mut reordered = BTreeSet::new();
            for finding in findings.iter().filter(|finding| finding.rule.guards_growth()) {
                if self.has_inherited_order(head, new, &finding.path)? {
                    reordered.insert(finding.path.clone());
                }
            }
            findings.retain(|finding| !reordered.contains(&finding.path));
            findings.extend(self.judge(Occasion::History, parents, new, &reordered, markers)?);
        }
        let parents: Vec<_> = parents.iter().filter_map(|parent| parent.commit).collect();
        let change = JudgedChange { commit: None, parents, findings, markers: markers.to_vec() };
        self.with_the_past(&change.parents, |healing| healing.record(&change, Some(new)))
    }

    /// Whether the order of the entries in `path` comes from other commits: by a squash, a replay,
    /// or a `reset --soft` from a commit that had them so.
    fn has_inherited_order(
        &self,
        head: &Snapshot<'_>,
        new: &Snapshot<'_>,
        path: &str,
    ) -> Result<bool> {
        if self.repo.is_midway()? {
            return Ok(true);
        }
        let (text, changed) =
            (new.get(path)?.unwrap_or_default(), BTreeSet::from([path.to_owned()]));
        let mut seen = vec![head.entry(path)?];
        for id in self.repo.reflog("HEAD", RECENT_PLACES)? {
            if !self.repo.has(id)? {
                continue;
            }
            let earlier = head.at(id)?;
            let entry = earlier.entry(path)?;
            if !seen.contains(&entry)
                && earlier
                    .get_former(path)?
                    .is_some_and(|old| text.starts_with(old.trim_ascii_end()))
                && self
                    .judge(Occasion::History, std::slice::from_ref(head), &earlier, &changed, &[])?
                    .is_empty()
            {
                return Ok(true);
            }
            seen.push(entry);
        }
        Ok(false)
    }

    /// Notes in each of `findings` the archive files that would settle it, were they staged.
    fn name_unstaged(
        &self,
        parents: &[Snapshot<'a>],
        staged: &Snapshot<'_>,
        findings: &mut [Finding],
    ) -> Result<()> {
        let is_loss = |finding: &Finding| finding.is_open() && !finding.harm.lost.is_empty();
        let Some(policy) = self.binding(parents)?.filter(|_| findings.iter().any(is_loss)) else {
            return Ok(());
        };
        let (config, work_tree) = (&policy.config, staged.clone().with_work_tree());
        let archive = Select {
            folder: &|folder| config.may_archive_in(folder),
            file: &|path| config.is_archive(path),
        };
        let mut unstaged = self.unstaged_heirs(&work_tree, findings)?;
        for path in work_tree.files_on_disk(archive)? {
            // This only improves a refusal, so a file that cannot be read is passed over.
            let on_disk = work_tree.get(&path).unwrap_or_default().unwrap_or_default();
            if !same_text(&on_disk, &staged.get(&path)?.unwrap_or_default()) {
                unstaged.insert(path, Some(on_disk));
            }
        }
        let paths: Vec<_> = unstaged.keys().cloned().collect();
        if paths.is_empty() {
            return Ok(());
        }
        let changed =
            findings.iter().map(|finding| finding.path.clone()).chain(paths.clone()).collect();
        let left = self.pending(parents, &staged.clone().with_edits(unstaged), changed, &[])?;
        for finding in findings.iter_mut().filter(|finding| is_loss(finding)) {
            if !left.iter().any(|left| left.path == finding.path && left.rule == finding.rule) {
                let are_ignored = !self.repo.ignored_among(&paths)?.is_empty();
                finding.cause = Some(Cause::Unstaged { paths: paths.clone(), are_ignored });
            }
        }
        Ok(())
    }
}
