//! The gates: each finds a change in git, and asks the rules about it.

mod history;
mod ledger;
mod pending;
mod push;
mod side;
mod squash;

use std::collections::BTreeSet;

use anyhow::Result;

pub use history::Review;
pub use push::{Place, Pushed};
pub use side::Side;

use super::files::{Files, Tree};
use super::finding::Finding;
use super::marker::Marker;
use super::rules::{self, Bases, Change, Occasion, Parent};
use crate::config::{CONFIG_PATH, Config};
use crate::git::{Id, Repo, Select};

pub struct Gate<'a> {
    repo: &'a Repo,
    /// The strings that would give away a secret Gist.
    needles: Vec<String>,
    policies: side::Policies,
    /// Called after each commit of a walk.
    progress: Option<&'a dyn Fn()>,
}

impl<'a> Gate<'a> {
    pub fn new(repo: &'a Repo, needles: Vec<String>) -> Self {
        Self { repo, needles, policies: side::Policies::default(), progress: None }
    }

    /// A gate that holds all history to `config`'s rule for the log, and to no other.
    pub fn auditing(repo: &'a Repo, config: Config) -> Self {
        Self { policies: side::Policies::imposing(config), ..Self::new(repo, Vec::new()) }
    }

    pub fn with_progress(self, progress: &'a dyn Fn()) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Calls `walk` with the part of a tree that `config` guards.
    fn guarded<T>(&self, config: Option<&Config>, walk: impl FnOnce(Select<'_>) -> T) -> T {
        let is_audit = self.policies.is_imposed();
        walk(Select {
            folder: &|folder| config.is_some_and(|config| config.may_guard_in(folder)),
            file: &|path| match config {
                Some(config) if is_audit => path == &*config.log.path || config.is_archive(path),
                Some(config) => config.guarding(path).is_some(),
                None => path == CONFIG_PATH,
            },
        })
    }

    /// The guarded paths at which `tree` differs from any of `sides`.
    fn changed(&self, sides: &[Side<'_>], tree: Id) -> Result<BTreeSet<String>> {
        self.guarded(side::policy(sides), |select| {
            let mut changed = BTreeSet::new();
            for side in sides {
                changed.extend(self.repo.changes(side.tree.id, tree, select)?.into_keys());
            }
            Ok(changed)
        })
    }

    fn judge(
        &self,
        occasion: Occasion,
        sides: &[Side<'a>],
        new: &dyn Files,
        changed: &BTreeSet<String>,
        markers: &[Marker],
    ) -> Result<Vec<Finding>> {
        let parents: Vec<_> =
            sides.iter().map(|side| Parent { files: side, config: side.config() }).collect();
        let bases = &|| self.bases(sides);
        let mut findings =
            rules::judge(&Change { occasion, parents: &parents, bases, new, changed, markers })?;
        if let Some(config) = side::policy(sides).filter(|_| self.policies.is_imposed()) {
            findings.retain(|finding| finding.path == *config.log.path);
        }
        Ok(findings)
    }

    fn bases<'b>(&'b self, sides: &[Side<'_>]) -> Result<Bases<'b>> {
        let commits: Vec<_> = sides.iter().filter_map(|side| side.commit).collect();
        let mut bases = Vec::new();
        for other in commits.iter().skip(1) {
            bases.extend(self.repo.merge_bases(commits[0], *other)?.into_iter().map(Some));
        }
        if bases.is_empty() && self.repo.is_shallow() {
            // The base is out of sight, so either side may be the one that changed nothing.
            bases.extend(commits.into_iter().map(Some));
        } else if bases.is_empty() {
            bases.push(None);
        }
        bases
            .into_iter()
            .map(|base| Ok(Box::new(Tree::of(self.repo, base)?) as Box<dyn Files>))
            .collect()
    }
}
