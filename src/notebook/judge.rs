//! Asking the rules about the work tree, and about edits that have not reached it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::{Notebook, store};
use crate::config::check_size;
use crate::git::{Blob, Select};
use crate::guard::rules::{self, Change, Occasion, Parent};
use crate::guard::{Files, Finding, Gate, Overlay, Quote, Side};
use crate::memory::blocks::{Tally, opens_entry};

/// New bytes for some paths, or `None` to remove one.
pub type Edits = BTreeMap<String, Option<Blob>>;

impl Files for Notebook {
    fn get(&self, path: &str) -> Result<Option<Blob>> {
        let is_file = store::locate(&self.root, path).is_ok_and(|place| place.is_file());
        Ok(if is_file { store::read_raw_in(&self.root, path)?.map(Blob::from) } else { None })
    }

    fn list(&self, select: Select<'_>) -> Result<Vec<String>> {
        Notebook::list(self, select)
    }
}

impl Notebook {
    /// The guarded files that differ from `head` in the index or the work tree, as the latter has them.
    /// Git tells which, since it knows what a sparse checkout leaves out.
    pub fn edits_since(&self, head: &Side<'_>) -> Result<Edits> {
        let config = head.config().unwrap_or(&self.config);
        let paths = self.repo.status()?.into_iter().map(|line| line.path);
        let guarded = paths.filter(|path| config.guarding(path).is_some());
        guarded.map(|path| Ok((path.clone(), self.get(&path)?))).collect()
    }

    /// The findings of committing the work tree as it is.
    pub fn judge_work_tree(&self) -> Result<Vec<Finding>> {
        let gate = Gate::new(&self.repo, Vec::new());
        let sides = gate.next_parents()?;
        let edits = self.edits_since(&sides[0])?;
        let changed = edits.keys().cloned().collect();
        gate.pending(&sides, &Overlay { below: &sides[0], edits }, changed, &[])
    }

    /// The findings that `edits` would add to those of the work tree.
    pub fn judge_edits(&self, edits: &[(String, Option<Vec<u8>>)]) -> Result<Vec<Finding>> {
        let gate = Gate::new(&self.repo, Vec::new());
        let sides = gate.next_parents()?;
        let Some(config) = sides.iter().find_map(Side::config) else { return Ok(Vec::new()) };
        let guarded = edits.iter().filter(|(path, _)| config.guarding(path).is_some());
        let edits: Edits =
            guarded.map(|(path, bytes)| (path.clone(), bytes.clone().map(Blob::from))).collect();
        for (path, bytes) in &edits {
            check_size(path, bytes.as_ref().map_or(0, |bytes| bytes.len() as u64))?;
        }
        let changed: BTreeSet<_> = edits.keys().cloned().collect();
        let new = Overlay { below: self, edits };
        let mut findings = gate.pending(&sides, &new, changed.clone(), &[])?;
        if !findings.is_empty() {
            let before = gate.pending(&sides, self, changed.clone(), &[])?;
            findings.retain(|finding| !before.iter().any(|known| is_no_worse(finding, known)));
        }
        if findings.is_empty() && sides.len() == 1 {
            let (parents, bases) =
                (&[Parent { files: self, config: Some(config) }], &|| Ok(Vec::new()));
            let change = Change {
                occasion: Occasion::RefMove,
                parents,
                bases,
                new: &new,
                changed: &changed,
                markers: &[],
            };
            findings = rules::judge(&change)?;
            findings.retain(drops_a_draft);
        }
        Ok(findings)
    }
}

fn is_no_worse(finding: &Finding, known: &Finding) -> bool {
    let within = |these: &[Quote], those: &[Quote]| {
        let mut those: Tally<'_> = those.iter().map(|quote| &quote.text[..]).collect();
        these.iter().all(|quote| those.take(&quote.text))
    };
    let adds_freely = finding.rule.guards_growth() && !known.harm.lost.is_empty();
    (&finding.path, finding.rule) == (&known.path, known.rule)
        && within(&finding.harm.lost, &known.harm.lost)
        && (adds_freely || within(&finding.harm.added, &known.harm.added))
}

/// Text that is not committed may be reworded, but not dropped.
pub fn drops_a_draft(finding: &Finding) -> bool {
    let (lost, added) = (&finding.harm.lost, &finding.harm.added);
    let loses_heading = lost.iter().any(|quote| opens_entry(&quote.text));
    finding.rule.guards_growth() && (lost.len() > added.len() || (loses_heading && lost.len() > 1))
}
