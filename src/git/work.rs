//! Changing the index and the work tree, for the workflows of an attempt.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::{Git, Id, Repo};

impl Repo {
    pub fn index_path(&self) -> PathBuf {
        self.gix.index_path()
    }

    /// Fails as a commit would fail when no name or address is set.
    pub fn require_identity(&self) -> Result<()> {
        let ask = |who| self.git().args(["var", who]).run();
        ask("GIT_AUTHOR_IDENT").and_then(|()| ask("GIT_COMMITTER_IDENT")).ok().context(
            "git does not know who you are; run `git config user.name NAME` and `git config user.email ADDRESS`",
        )
    }

    /// Makes `index`, or else the real one, hold `paths` as the work tree does, ignored or not.
    pub fn stage(&self, index: Option<&Path>, paths: &[impl AsRef<[u8]>]) -> Result<()> {
        let input = bstr::concat(paths.iter().map(|path| [path.as_ref(), b"\0"].concat()));
        let git = self.with_index(index).args(["update-index", "--add", "--remove", "--replace"]);
        git.args(["-z", "--stdin"]).input(input).run()
    }

    pub fn write_tree(&self, index: Option<&Path>) -> Result<Id> {
        Id::parse(&self.with_index(index).arg("write-tree").text()?)
    }

    fn with_index(&self, index: Option<&Path>) -> Git {
        index.into_iter().fold(self.git(), |git, index| git.env("GIT_INDEX_FILE", index))
    }

    /// The files in which the work tree differs from the index, byte for byte as git names them,
    /// and the untracked repositories inside it.
    pub fn unstaged(&self) -> Result<(Vec<Vec<u8>>, Vec<String>)> {
        let list = |options: &[&str]| self.git().args(options).arg("-z").bytes();
        let changed = list(&["diff-files", "--name-only", "--ignore-submodules"])?;
        let others = list(&["ls-files", "--others", "--exclude-standard"])?;
        let paths =
            changed.split_str("\0").chain(others.split_str("\0")).filter(|path| !path.is_empty());
        let (nested, files): (Vec<_>, Vec<_>) = paths.partition(|path| path.ends_with(b"/"));
        Ok((
            files.into_iter().map(<[u8]>::to_vec).collect(),
            nested.into_iter().map(|path| path.to_str_lossy().into_owned()).collect(),
        ))
    }

    /// A commit that no hook sees and no branch holds, signed if commits are.
    pub fn commit_tree(&self, tree: Id, parents: &[Id], message: &str) -> Result<Id> {
        let signs = self.gix.config_snapshot().boolean("commit.gpgSign").unwrap_or(false);
        let git = self.git().args(["commit-tree", &tree.to_string()]).args(signs.then_some("-S"));
        let git = git.args(parents.iter().flat_map(|parent| ["-p".into(), parent.to_string()]));
        Id::parse(&git.input(message).text()?)
    }

    /// Whether another worktree has `branch` checked out.
    pub fn is_checked_out(&self, branch: &str) -> Result<bool> {
        let listing = self.git().args(["worktree", "list", "--porcelain", "-z"]).bytes()?;
        Ok(listing
            .split_str("\0")
            .any(|line| line == format!("branch refs/heads/{branch}").as_bytes()))
    }

    /// The refs that `remote` has below `prefix`, by the rest of their names.
    pub fn remote_refs(&self, remote: &str, prefix: &str) -> Result<Vec<(String, Id)>> {
        let lines =
            self.git().args(["ls-remote", "--refs", "--", remote, &format!("{prefix}*")]).text()?;
        let pairs = lines.lines().filter_map(|line| line.split_once('\t'));
        let pairs = pairs.filter_map(|(hex, name)| Some((hex, name.strip_prefix(prefix)?)));
        pairs.map(|(hex, name)| Ok((name.to_owned(), Id::parse(hex)?))).collect()
    }
}
