//! Changing the index and the work tree, and committing them.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::{Git, Id, Repo, Select};
use crate::config::is_under;
use crate::error::fail;

impl Repo {
    pub fn index_path(&self) -> PathBuf {
        self.gix.index_path()
    }

    /// The index file's bytes, or `None` before anything was staged.
    pub fn read_index(&self) -> Result<Option<Vec<u8>>> {
        match fs::read(self.index_path()) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => bytes.map(Some).context("cannot read the index"),
        }
    }

    /// Puts back what [`Self::read_index`] gave. It takes `index.lock` as git does, so it never
    /// writes under another git's hands.
    pub fn restore_index(&self, bytes: Option<&[u8]>) -> Result<()> {
        if self.read_index()?.as_deref() == bytes {
            return Ok(());
        }
        let index = self.index_path();
        let lock = index.with_added_extension("lock");
        let mut file = File::create_new(&lock).with_context(|| {
            format!("cannot create {}; is another git running?", lock.display())
        })?;
        let lock = tempfile::TempPath::try_from_path(lock)?;
        let Some(bytes) = bytes else { return Ok(fs::remove_file(index)?) };
        if let Ok(old) = index.metadata() {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(bytes).and_then(|()| file.sync_all()).context("cannot write the index")?;
        drop(file);
        Ok(lock.persist(index)?)
    }

    /// Tells the index of files that were written again with the same text.
    pub fn refresh_index(&self) -> Result<()> {
        self.git().args(["update-index", "-q", "--refresh"]).succeeds().map(drop)
    }

    /// Makes the index hold the files of `commit`, and leaves the work tree.
    pub fn reset_index(&self, commit: Id) -> Result<()> {
        self.git().args(["read-tree", "--reset", &commit.to_string()]).run()
    }

    /// Takes the index and the work tree from the files of `from` to those of `to`, and leaves
    /// `HEAD`. It fails at a file that differs from `from`, but overwrites ignored ones.
    pub fn move_files(&self, from: Id, to: Id) -> Result<()> {
        self.refresh_index()?;
        let git = self.git().args(["read-tree", "-m", "-u", "--no-recurse-submodules"]);
        git.args([from.to_string(), to.to_string()]).run()
    }

    /// The files that the commit `new` has and `old` lacks.
    pub fn added_files(&self, old: Id, new: Id) -> Result<Vec<String>> {
        let backwards = self.changes(Some(self.tree_of(new)?), self.tree_of(old)?, Select::ALL)?;
        Ok(backwards.into_iter().filter(|(_, old)| old.is_none()).map(|(path, _)| path).collect())
    }

    /// Fails as a commit would fail when no name or address is set.
    pub fn require_identity(&self) -> Result<()> {
        let knows = |who| self.git().args(["var", who]).succeeds();
        if !(knows("GIT_AUTHOR_IDENT")? && knows("GIT_COMMITTER_IDENT")?) {
            fail!(
                "git does not know who you are";
                "run `git config user.name NAME` and `git config user.email ADDRESS`"
            );
        }
        Ok(())
    }

    /// Those of `paths` that git ignores. A tracked file is never one.
    pub fn ignored_among(&self, paths: &[String]) -> Result<Vec<String>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        // With `./` in front, a name that starts with a colon is no pathspec.
        let input: String = paths.iter().map(|path| format!("./{path}\0")).collect();
        let git = self.git().args(["check-ignore", "-z", "--stdin"]).input(input);
        let found = git.answer()?.unwrap_or_default();
        Ok(found.split('\0').filter_map(|path| path.strip_prefix("./")).map(Into::into).collect())
    }

    /// The patterns that only this clone ignores.
    pub fn exclude_file(&self) -> PathBuf {
        self.common_dir().join("info/exclude")
    }

    /// Has `change` give the new text of [`Self::exclude_file`], and returns whether that is another.
    pub fn edit_excludes(&self, change: impl FnOnce(&[u8]) -> Vec<u8>) -> Result<bool> {
        let place = self.exclude_file();
        let old = if place.exists() { std::fs::read(&place)? } else { Vec::new() };
        let new = change(&old);
        if new != old {
            crate::atomic::replace(&place, &new)?;
        }
        Ok(new != old)
    }

    /// Whether the index differs from `head` at any of `paths`.
    pub fn stages_any(&self, head: Option<Id>, paths: &[String]) -> Result<bool> {
        let select = Select {
            folder: &|folder| paths.iter().any(|path| is_under(path, folder)),
            file: &|file| paths.iter().any(|path| path == file),
        };
        let committed = head.map(|head| self.list(self.tree_of(head)?, select)).transpose()?;
        Ok(self.staged(select)? != committed.unwrap_or_default())
    }

    /// Commits `paths` through the hooks, and nothing else that is staged.
    pub fn commit_only(&self, paths: &[String], message: &str, sign: bool) -> Result<()> {
        let git = self.git().args(["commit", "-q", "--only", "--file=-"]);
        git.args(sign.then_some("-S")).paths(paths).input(message).run()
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

    /// The index as a tree, with `paths` as the work tree has them. The index itself stays.
    pub fn tree_with(&self, paths: &[Vec<u8>]) -> Result<Id> {
        let folder = tempfile::Builder::new().prefix("scratch-").tempdir_in(self.git_dir())?;
        let index = folder.path().join("index");
        fs::copy(self.index_path(), &index).context("cannot copy the index")?;
        self.stage(Some(&index), paths)?;
        self.write_tree(Some(&index))
    }

    /// Makes `paths` in the work tree as `tree` has them, or removes them. The index stays.
    pub fn restore_files(&self, tree: Id, paths: &[String]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let input: String = paths.iter().map(|path| format!("{path}\0")).collect();
        let git = self.git().args(["--literal-pathspecs", "restore", "--worktree"]);
        let git = git.args([
            &format!("--source={tree}"),
            "--pathspec-from-file=-",
            "--pathspec-file-nul",
        ]);
        git.input(input).run()
    }

    pub fn has_ignored_files(&self) -> Result<bool> {
        let git = self.git().args(["ls-files", "--others", "--ignored", "--exclude-standard"]);
        Ok(!git.args(["--directory", "--no-empty-directory"]).bytes()?.is_empty())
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
}
