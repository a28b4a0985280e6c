//! The findings of recent history, without judging a commit twice.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::git::{Id, Repo};
use crate::guard::{Gate, Review};
use crate::state_file::{RELEASE, StateFile};

/// How far a review looks back beyond the attempt's own commits. `verify` judges all.
const RECENT: usize = 200;
const LONGEST_ATTEMPT: usize = 5000;

#[derive(Default, Serialize, Deserialize)]
struct ReviewCache {
    release: String,
    tip: Option<Id>,
    notable: Vec<Id>,
}

/// Judges the commits from `fork` to `tip`, and the newest others. Without `remember`, the answer
/// depends on those commits alone.
pub fn recent_findings(repo: &Repo, tip: Id, fork: Option<Id>, remember: bool) -> Result<Review> {
    let (gate, cache) = (Gate::new(repo), StateFile::cache(repo.git_dir(), "reviewed.json"));
    let known =
        Some(cache.read::<ReviewCache>()).filter(|known| remember && known.release == RELEASE);
    let ReviewCache { tip: old_tip, notable, .. } = known.unwrap_or_default();
    let commits = match (old_tip, fork) {
        (Some(old), _) if old == tip => return gate.review(&notable, tip),
        (Some(old), _) if repo.has(old)? && repo.is_ancestor(old, tip)? => {
            [notable, repo.latest(&[tip], &[old], LONGEST_ATTEMPT)?].concat()
        }
        (_, Some(fork)) => {
            let own = repo.latest(&[tip], &[fork], LONGEST_ATTEMPT)?;
            [repo.latest(&[fork], &[], RECENT)?, own].concat()
        }
        (_, None) => repo.latest(&[tip], &[], RECENT)?,
    };
    let review = gate.review(&commits, tip)?;
    if remember {
        let (release, notable) = (RELEASE.into(), review.notable.clone());
        drop(cache.update(|known| *known = ReviewCache { release, tip: Some(tip), notable }));
    }
    Ok(review)
}
