//! The branch that an attempt was cut from.

use anyhow::{Context, Result};

use crate::git::{Id, Repo};

#[derive(Clone, Debug)]
pub struct Base {
    /// A branch, as a rule; else a tag or a commit id.
    pub name: String,
    /// `None` if this clone lacks it.
    pub tip: Option<Id>,
    /// The newest of its commits that the attempt holds.
    pub fork: Option<Id>,
}

impl Base {
    /// Where `name` points here and on the remotes, the local one first.
    pub(super) fn tips(repo: &Repo, name: &str) -> Result<Vec<Id>> {
        let mut refs = vec![format!("refs/heads/{name}")];
        refs.extend(repo.remotes().iter().map(|remote| format!("refs/remotes/{remote}/{name}")));
        refs.extend([format!("refs/remotes/{name}"), format!("refs/tags/{name}")]);
        let mut tips = Vec::new();
        for name in refs {
            tips.extend(repo.find_ref(&name)?);
        }
        if let Some(id) = Id::from_hex(name) {
            tips.extend(repo.has(id)?.then_some(id));
        }
        tips.dedup();
        Ok(tips)
    }

    /// The base `name`, as seen from `commit`.
    pub fn named(repo: &Repo, name: &str, commit: Option<Id>) -> Result<Self> {
        let tips = Self::tips(repo, name)?;
        // The attempt may have taken in a remote's branch that the local one has not caught up with.
        let mut fork = None;
        for (tip, commit) in tips.iter().zip(commit.iter().cycle()) {
            fork = match (fork, repo.merge_bases(*commit, *tip)?.first()) {
                (Some(old), Some(new)) if old != *new && repo.is_ancestor(old, *new)? => Some(*new),
                (old, new) => old.or(new.copied()),
            };
        }
        Ok(Self { name: name.to_owned(), tip: tips.first().copied(), fork })
    }

    /// The repository's main line, unless `branch` is that line.
    pub fn usual(repo: &Repo, branch: Option<&str>, commit: Option<Id>) -> Result<Option<Self>> {
        for name in repo.main_lines(branch)? {
            let base = Self::named(repo, &name, commit)?;
            if base.tip.is_some() {
                return Ok(Some(base));
            }
        }
        Ok(None)
    }

    /// What to do when the base, or the history down to it, is not here.
    pub fn why_missing(&self, repo: &Repo) -> String {
        let name = &self.name;
        let deepen = if repo.is_shallow() { "--unshallow " } else { "" };
        match self.tip {
            Some(_) if deepen.is_empty() => {
                format!("the base {name} shares no history with this branch")
            }
            Some(_) => format!(
                "this shallow clone does not reach the base {name}; run `git fetch --unshallow`"
            ),
            None => format!(
                "the base {name} is not in this clone; run `git fetch {deepen}origin {name}:{name}`, \
                 or `git branch {name} COMMIT` if it was renamed"
            ),
        }
    }

    pub(super) fn require_tip(&self, repo: &Repo) -> Result<Id> {
        self.tip.with_context(|| self.why_missing(repo))
    }

    /// Its newest commit. A remote's branch that the attempt took in may be ahead of the local one.
    pub(super) fn newest(&self, repo: &Repo) -> Result<Id> {
        let tip = self.require_tip(repo)?;
        Ok(match self.fork {
            Some(fork) if repo.is_ancestor(tip, fork)? => fork,
            _ => tip,
        })
    }

    pub fn require_fork(&self, repo: &Repo) -> Result<Id> {
        self.fork.with_context(|| self.why_missing(repo))
    }
}
