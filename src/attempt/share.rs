//! Sending abandoned attempts to a remote, and getting those of others.

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use super::ABANDONED;
use super::abandon::untracked_in;
use super::name::{clashes, first_free};
use crate::error::{fail, refuse};
use crate::git::{Commit, FileKind, Id, Repo, Select};
use crate::guard::rules::leak;

/// A larger file is not read into memory to be scanned.
const SCAN_LIMIT: u64 = 64 << 20;

#[derive(Serialize)]
pub struct Shared {
    pub remote: String,
    pub attempts: Vec<Moved>,
}

#[derive(Serialize)]
pub struct Moved {
    /// As it is called where it arrived: another attempt may have had its name there.
    pub name: String,
    pub from: String,
    /// Its files that no commit of the attempt had.
    pub untracked: Vec<String>,
}

/// Pushes the abandoned attempts that `remote` lacks. No gate has seen them, so all that they add
/// is scanned first, for secrets and for `needles`.
pub fn push(repo: &Repo, remote: Option<&str>, needles: &[String]) -> Result<Shared> {
    let remote = choose_remote(repo, remote)?;
    let moves = missing(repo.refs(ABANDONED)?, repo.remote_refs(&remote, ABANDONED)?)?;
    let mut scanned = HashSet::new();
    for (from, _, id) in &moves {
        for commit in repo.unpushed_to(&remote, *id)? {
            if scanned.insert(commit)
                && let Some(what) = unfit(repo, &repo.commit(commit)?, needles)?
            {
                refuse!(
                    "nothing was pushed: in {from}, {what}";
                    "take it out after `git scratch attempt reopen {from}`, and abandon again; a secret in a commit of the branch needs that commit rewritten";
                    "or drop the attempt with `git update-ref -d {ABANDONED}{from}`"
                );
            }
        }
    }
    transfer(repo, Repo::push_refs, remote, moves)
}

/// Fetches the abandoned attempts that this clone lacks.
pub fn fetch(repo: &Repo, remote: Option<&str>) -> Result<Shared> {
    let remote = choose_remote(repo, remote)?;
    let moves = missing(repo.remote_refs(&remote, ABANDONED)?, repo.refs(ABANDONED)?)?;
    transfer(repo, Repo::fetch_refs, remote, moves)
}

fn choose_remote(repo: &Repo, given: Option<&str>) -> Result<String> {
    let usual = || repo.setting("remote.pushDefault").or_else(|| repo.remotes().into_iter().next());
    let Some(remote) = given.map(str::to_owned).or_else(usual) else {
        fail!("this repository has no remote"; "add one with `git remote add origin URL`");
    };
    Ok(remote)
}

/// Each of `source` that `target` lacks under any name, with a name that is free there.
fn missing(
    source: Vec<(String, Id)>,
    target: Vec<(String, Id)>,
) -> Result<Vec<(String, String, Id)>> {
    let (mut taken, mut held): (Vec<_>, HashSet<_>) = target.into_iter().unzip();
    let mut moves = Vec::new();
    for (from, id) in source.into_iter().filter(|(_, id)| held.insert(*id)) {
        let to = first_free(&from, |name| Ok(clashes(name, &taken)))?;
        taken.push(to.clone());
        moves.push((from, to, id));
    }
    Ok(moves)
}

fn transfer(
    repo: &Repo,
    send: impl Fn(&Repo, &str, &[(String, String)]) -> Result<()>,
    remote: String,
    moves: Vec<(String, String, Id)>,
) -> Result<Shared> {
    if !moves.is_empty() {
        let full = |name: &String| format!("{ABANDONED}{name}");
        let refs: Vec<_> = moves.iter().map(|(from, to, _)| (full(from), full(to))).collect();
        send(repo, &remote, &refs)?;
    }
    let moved = moves
        .into_iter()
        .map(|(from, name, id)| Ok(Moved { name, from, untracked: untracked_in(repo, id)? }));
    Ok(Shared { remote, attempts: moved.collect::<Result<_>>()? })
}

/// What `commit` adds that must not be published.
fn unfit(repo: &Repo, commit: &Commit, needles: &[String]) -> Result<Option<String>> {
    if let Some((_, what)) = leak::first(commit.message.as_bytes(), &[], needles) {
        return Ok(Some(format!("the message of {} holds {what}", commit.id.short())));
    }
    for (path, entry) in repo.changes_of(commit, Select::ALL)? {
        let Some(entry) = entry.filter(|entry| entry.kind == FileKind::File) else { continue };
        if repo.size(entry.id)? > SCAN_LIMIT {
            return Ok(Some(format!("{path} is too large to scan for secrets")));
        }
        let new = repo.stored_blob(entry.id, &path)?;
        if leak::first(&new, &[], needles).is_none() {
            continue;
        }
        let mut old = Vec::new();
        for parent in &commit.parents {
            let before = repo.entry(repo.tree_of(*parent)?, &path)?;
            if let Some(file) = before.filter(|entry| entry.kind == FileKind::File) {
                old.extend_from_slice(&repo.stored_blob(file.id, &path)?);
            }
            old.push(b'\n');
        }
        if let Some((line, what)) = leak::first(&new, &[&old], needles) {
            return Ok(Some(format!("{path}:{line} holds {what}")));
        }
    }
    Ok(None)
}
