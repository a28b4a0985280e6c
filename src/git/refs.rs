//! Names for commits. gix cannot read reftable, so there git answers.

use anyhow::{Context, Result};

use super::{Id, Repo};

/// The usual names of the branch that all work goes to.
const MAIN_LINES: [&str; 4] = ["main", "master", "trunk", "develop"];

impl Repo {
    /// The names that the main line may have, the likeliest first, up to `branch`.
    pub fn main_lines(&self, branch: Option<&str>) -> Result<Vec<String>> {
        let theirs = self.symbolic_ref("refs/remotes/origin/HEAD")?;
        let theirs = theirs.as_deref().and_then(|name| name.strip_prefix("refs/remotes/origin/"));
        // A clone of a work tree takes whichever branch was checked out there for the main line.
        let theirs = theirs.filter(|name| Some(*name) != branch || MAIN_LINES.contains(name));
        let names = theirs.into_iter().chain(MAIN_LINES).take_while(|name| Some(*name) != branch);
        Ok(names.map(str::to_owned).collect())
    }

    fn is_reftable(&self) -> bool {
        self.setting("extensions.refStorage").is_some_and(|format| format != "files")
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Result<Option<Id>> {
        if self.is_reftable() {
            return self.resolve("HEAD");
        }
        Ok(self.gix.head()?.id().map(|id| Id(id.detach())))
    }

    /// The short name of the branch that is checked out, or `None` when `HEAD` is detached.
    pub fn branch(&self) -> Result<Option<String>> {
        let name = self.symbolic_ref("HEAD")?;
        Ok(name.and_then(|name| name.strip_prefix("refs/heads/").map(str::to_owned)))
    }

    /// The full name that a symbolic ref points to.
    pub fn symbolic_ref(&self, name: &str) -> Result<Option<String>> {
        if self.is_reftable() {
            return self.git().args(["symbolic-ref", "-q", name]).answer();
        }
        let reference = self.reference(name)?;
        Ok(reference.and_then(|r| r.target().try_name().map(|name| name.as_bstr().to_string())))
    }

    /// What the ref with this full name points to.
    pub fn find_ref(&self, name: &str) -> Result<Option<Id>> {
        if gix::refs::FullName::try_from(name).is_err() {
            return Ok(None);
        }
        if self.is_reftable() {
            return self.resolve(name);
        }
        self.reference(name)?.map(|mut found| Ok(Id(found.peel_to_id()?.detach()))).transpose()
    }

    /// gix takes every name for a short one, and would look for it in five more places.
    fn reference(&self, name: &str) -> Result<Option<gix::Reference<'_>>> {
        let home = if name.starts_with("refs/") { self.gix.common_dir() } else { self.git_dir() };
        let is_packed = || {
            let packed = self.gix.refs.cached_packed_buffer()?;
            let found = packed.as_ref().map(|packed| packed.try_find(name)).transpose()?;
            anyhow::Ok(found.flatten().is_some_and(|found| found.name.as_bstr() == name))
        };
        let exists = home.join(name).is_file() || name.starts_with("refs/") && is_packed()?;
        Ok(if exists { self.gix.try_find_reference(name)? } else { None })
    }

    /// The commit that a revision names, in any spelling git knows.
    pub fn resolve(&self, revision: &str) -> Result<Option<Id>> {
        let git = self.git().unreplaced().args(["rev-parse", "-q", "--verify", "--end-of-options"]);
        git.arg(format!("{revision}^{{commit}}")).answer()?.map(|hex| Id::parse(&hex)).transpose()
    }

    /// Like [`Self::resolve`], for a revision that the user typed.
    pub fn require(&self, revision: &str) -> Result<Id> {
        self.resolve(revision)?
            .with_context(|| format!("{revision:?} names no commit in this repository"))
    }

    /// The refs below `prefix`, which ends in a slash, by the rest of their names.
    pub fn refs(&self, prefix: &str) -> Result<Vec<(String, Id)>> {
        let short = |name: &str| name.strip_prefix(prefix).unwrap_or(name).to_owned();
        if self.is_reftable() {
            let lines = self
                .git()
                .args(["for-each-ref", "--format=%(objectname) %(refname)", prefix])
                .text()?;
            let pairs = lines.lines().filter_map(|line| line.split_once(' '));
            return pairs.map(|(hex, name)| Ok((short(name), Id::parse(hex)?))).collect();
        }
        let platform = self.gix.references()?;
        // Git, too, passes over a broken ref.
        let references = platform.prefixed(prefix)?.flatten();
        Ok(references
            .filter_map(|r| {
                Some((short(&r.name().as_bstr().to_string()), Id(r.try_id()?.detach())))
            })
            .collect())
    }

    /// The moves of a ref that may have left a commit behind, oldest first, each as from and to.
    /// They are those of the latest `limit` that did not just add a commit.
    pub fn jumps(&self, name: &str, limit: usize) -> Result<Vec<(Id, Id)>> {
        if self.is_reftable() {
            let places = self.reflog(name, limit)?;
            return Ok(places.windows(2).rev().map(|pair| (pair[1], pair[0])).collect());
        }
        let Some(reference) = self.gix.try_find_reference(name)? else { return Ok(Vec::new()) };
        let mut log = reference.log_iter();
        let lines = log.rev()?.into_iter().flatten().flatten();
        let lines: Vec<_> = lines.filter(|line| !line.new_oid.is_null()).take(limit).collect();
        let pairs = lines.windows(2).rev().filter(|pair| {
            !(pair[0].message.starts_with(b"commit: ") && pair[0].previous_oid == pair[1].new_oid)
        });
        Ok(pairs.map(|pair| (Id(pair[1].new_oid), Id(pair[0].new_oid))).collect())
    }

    /// Where a ref has pointed, newest first.
    pub fn reflog(&self, name: &str, limit: usize) -> Result<Vec<Id>> {
        if self.is_reftable() {
            let git =
                self.git().args(["rev-list", "--walk-reflogs", &format!("-{limit}"), name, "--"]);
            return git.answer()?.unwrap_or_default().lines().map(Id::parse).collect();
        }
        let Some(reference) = self.gix.try_find_reference(name)? else { return Ok(Vec::new()) };
        let mut log = reference.log_iter();
        let lines = log.rev()?.into_iter().flatten().flatten();
        Ok(lines.map(|line| Id(line.new_oid)).filter(|id| !id.is_null()).take(limit).collect())
    }
}
