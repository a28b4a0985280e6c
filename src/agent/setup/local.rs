//! Keeping the files of `agent setup --local` out of git's sight, through `info/exclude`.

use anyhow::Result;
use bstr::ByteSlice;

use crate::git::Repo;
use crate::memory::text::insert_lines;

/// The comment tells our lines from the user's.
fn lines_for(path: &str) -> String {
    format!("# git scratch agent setup --local\n/{path}\n")
}

pub fn is_tracked(repo: &Repo, path: &str) -> Result<bool> {
    Ok(!repo.staged_among(&[path])?.is_empty())
}

/// Has this clone ignore `path`, and returns whether it does. A `.gitignore` can overrule that.
pub fn hide(repo: &Repo, path: &str) -> Result<bool> {
    if repo.is_ignored(path)? {
        return Ok(true);
    }
    repo.edit_excludes(|old| insert_lines(old, old.len(), lines_for(path)))?;
    let is_hidden = repo.is_ignored(path)?;
    if !is_hidden {
        reveal(repo, path)?;
    }
    Ok(is_hidden)
}

/// Undoes [`hide`], and returns whether there was anything to undo.
pub fn reveal(repo: &Repo, path: &str) -> Result<bool> {
    let lines = lines_for(path);
    repo.edit_excludes(|old| old.replace(&lines, "").replace(lines.replace('\n', "\r\n"), ""))
}

/// Like [`reveal`], unless another worktree, which shares the list, still has the file.
pub fn release(repo: &Repo, path: &str) -> Result<()> {
    let here = repo.work_dir()?;
    if !repo.work_dirs()?.iter().any(|top| top != here && top.join(path).exists()) {
        reveal(repo, path)?;
    }
    Ok(())
}
