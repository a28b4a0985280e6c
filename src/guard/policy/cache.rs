//! The answers for some recent commits, so that a command need not walk all history again.

use std::rc::Rc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{InForce, Policies, Reach};
use crate::git::Id;
use crate::snapshot::PolicyInForce;
use crate::state_file::{RELEASE, StateFile};

/// A shorter walk costs less than writing the cache.
const WORTH_KEEPING: usize = 4;
/// One commit in so many is kept, so that the walk down a merged branch soon meets one.
const SPACING: usize = 64;
const KEPT: usize = 64;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Cache {
    /// Another release may parse or judge otherwise.
    release: String,
    /// Newest first.
    answers: Vec<CachedPolicy>,
}

#[derive(Serialize, Deserialize)]
struct CachedPolicy {
    commit: Id,
    blobs: Option<(Id, Option<Id>)>,
    /// The walk did not reach the root, so only a commit hook may rely on it.
    is_cut_short: bool,
}

impl Policies<'_> {
    fn cache_file(&self) -> StateFile {
        StateFile::cache(&self.repo.common_dir(), "policy.json")
    }

    /// The answer for `commit`, if this run or the cache has it.
    pub(super) fn recall(&self, commit: Id) -> Result<Option<InForce>> {
        if let Some(known) = self.known.borrow().get(&commit) {
            return Ok(Some(known.clone()));
        }
        if self.reach == Reach::Whole {
            return Ok(None);
        }
        let cache = self.cache.get_or_init(|| {
            Some(self.cache_file().read::<Cache>())
                .filter(|it| it.release == RELEASE)
                .unwrap_or_default()
        });
        let serves = |answer: &&CachedPolicy| {
            answer.commit == commit && (!answer.is_cut_short || self.reach == Reach::Bounded)
        };
        let Some(answer) = cache.answers.iter().find(serves) else { return Ok(None) };
        // The cached answers were found without a trusted commit.
        if let Some(trusted) = self.trusted
            && !self.repo.is_ancestor(commit, trusted)?
        {
            return Ok(None);
        }
        let policy = match answer.blobs {
            None => None,
            Some(blobs) => match self.config(blobs.0) {
                Ok(Some(config)) => Some(Rc::new(PolicyInForce { config, blobs })),
                _ => return Ok(None),
            },
        };
        self.is_cut_short.set(self.is_cut_short.get() || answer.is_cut_short);
        self.known.borrow_mut().insert(commit, policy.clone());
        Ok(Some(policy))
    }

    /// Keeps some of `walked`, which come parents first. A cache that cannot be written is no failure.
    pub(super) fn remember(&self, walked: &[Id]) {
        if walked.len() < WORTH_KEEPING {
            return;
        }
        let mut answers = Vec::new();
        for commit in walked.iter().rev().step_by(SPACING).take(KEPT / 2) {
            let blobs = self.known.borrow()[commit].as_ref().map(|policy| policy.blobs);
            answers.push(CachedPolicy {
                commit: *commit,
                blobs,
                is_cut_short: self.is_cut_short.get(),
            });
        }
        drop(self.cache_file().update(|cache: &mut Cache| {
            if cache.release == RELEASE {
                answers.append(&mut cache.answers);
            }
            answers.truncate(KEPT);
            *cache = Cache { release: RELEASE.into(), answers };
        }));
    }
}
