//! Paths in a repository, and the patterns that stand for many of them.

use std::fmt;
use std::ops::Deref;

use anyhow::{Result, ensure};
use serde::Deserialize;

/// In a path, this stands for the name of any one unit of work.
pub const WORK: &str = "{work}";

const WILDCARDS: [char; 3] = ['*', '?', '['];
const WITHIN_A_NAME: glob::MatchOptions = glob::MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// A path from the top of the repository that stays inside it, spelled as git spells it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct RepoPath(String);

impl TryFrom<String> for RepoPath {
    type Error = anyhow::Error;

    fn try_from(path: String) -> Result<Self> {
        let parts: Vec<_> =
            path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let absolute =
            path.starts_with(['/', '\\']) || parts.first().is_some_and(|p| p.ends_with(':'));
        let escapes = parts.iter().any(|part| *part == ".." || part.eq_ignore_ascii_case(".git"));
        ensure!(
            !absolute && !escapes,
            "the path {path:?} leaves the repository's work tree; give one inside it, such as docs/LOG.md"
        );
        ensure!(
            !parts.is_empty() && !path.contains(char::is_control),
            "the path {path:?} names no file; give one such as docs/LOG.md"
        );
        Ok(Self(parts.join("/")))
    }
}

impl Deref for RepoPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The path of one of the four tables names one file for each unit of work, if it has `{work}` or
/// a glob in it.
impl RepoPath {
    /// What stands before and after the unit's name.
    fn around_work(&self) -> Option<(&str, &str)> {
        let around_glob =
            || Some((&self[..self.find(['*', '?'])?], &self[self.rfind(['*', '?'])? + 1..]));
        split_at_work(self).or_else(around_glob)
    }

    pub fn is_per_work(&self) -> bool {
        self.around_work().is_some()
    }

    /// The unit of work whose file `path` is.
    pub fn work_in<'p>(&self, path: &'p str) -> Option<&'p str> {
        let (before, after) = self.around_work()?;
        let name = path.strip_prefix(before)?.strip_suffix(after)?;
        let fits = if split_at_work(self).is_some() {
            !name.contains('/')
        } else {
            glob::Pattern::new(self).is_ok_and(|glob| glob.matches_with(path, WITHIN_A_NAME))
        };
        (fits && !name.is_empty()).then_some(name)
    }

    pub fn names(&self, path: &str) -> bool {
        path == self.0 || self.work_in(path).is_some()
    }

    pub fn for_work(&self, name: &str) -> Self {
        match self.around_work() {
            Some((before, after)) => Self(format!("{before}{name}{after}")),
            None => self.clone(),
        }
    }

    /// Whether a walk has to enter `folder` to find every file that this names.
    pub fn may_lie_in(&self, folder: &str) -> bool {
        may_lie_in(self, folder)
    }

    pub(super) fn known(path: &str) -> Self {
        Self(path.to_owned())
    }
}

/// What stands before and after `{work}`. Walks ask this for every path, so it looks for one byte.
fn split_at_work(pattern: &str) -> Option<(&str, &str)> {
    let around = |at: usize| Some((&pattern[..at], pattern[at..].strip_prefix(WORK)?));
    memchr::memchr_iter(b'{', pattern.as_bytes()).find_map(around)
}

fn may_lie_in(pattern: &str, folder: &str) -> bool {
    let mut parts = pattern.split('/');
    for name in folder.split('/') {
        match parts.next() {
            Some("**") => return true,
            Some(part)
                if name.starts_with(literal_start(part))
                    && (name == part || literal_start(part) != part) => {}
            _ => return false,
        }
    }
    parts.next().is_some()
}

/// All of `pattern` before its first wildcard or `{work}`.
fn literal_start(pattern: &str) -> &str {
    &pattern[..pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len())]
}

/// A glob over repository paths. One that names a folder covers all that is in it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "RepoPath")]
pub struct Glob {
    text: RepoPath,
    pattern: glob::Pattern,
    /// So many bytes stand before its first wildcard. They rule most paths out quickly.
    literal_length: usize,
}

impl TryFrom<RepoPath> for Glob {
    type Error = anyhow::Error;

    fn try_from(text: RepoPath) -> Result<Self> {
        if let Some((before, after)) = text.split_once(WORK) {
            let beside = after.split('/').next().unwrap_or_default();
            ensure!(
                !before.contains(WILDCARDS) && !beside.contains(WILDCARDS) && !after.contains(WORK),
                "the path {:?} does not say which part is the unit of work; give {WORK} once, in a name before any glob",
                &*text
            );
        }
        let pattern = glob::Pattern::new(&text.replace(WORK, "*"))?;
        Ok(Self { pattern, literal_length: literal_start(&text).len(), text })
    }
}

impl Glob {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether it has neither a wildcard nor `{work}`.
    pub fn is_literal(&self) -> bool {
        self.literal_length == self.text.len()
    }

    pub fn matches(&self, path: &str) -> bool {
        path.starts_with(&self.text[..self.literal_length])
            && (self.pattern.matches_with(path, WITHIN_A_NAME) || self.is_folder_of(path))
    }

    fn is_folder_of(&self, path: &str) -> bool {
        match self.name_at_work(path) {
            Some(name) => is_under(path, &self.text.for_work(name)),
            None => is_under(path, &self.text),
        }
    }

    /// What `path` has where this has `{work}`.
    pub fn name_at_work<'p>(&self, path: &'p str) -> Option<&'p str> {
        let (before, after) = split_at_work(&self.text)?;
        let name = path.strip_prefix(before)?.split('/').next()?;
        name.strip_suffix(after.split('/').next()?).filter(|name| !name.is_empty())
    }

    pub fn is_per_work(&self) -> bool {
        split_at_work(&self.text).is_some()
    }

    /// The one file that it names in the unit `name`, if `{work}` is all that varies.
    pub(super) fn file_for_work(&self, name: &str) -> Option<RepoPath> {
        (self.is_per_work() && !self.text.contains(WILDCARDS)).then(|| self.text.for_work(name))
    }

    /// The unit of work whose file `path` is.
    pub fn work_in<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.name_at_work(path).filter(|_| self.matches(path))
    }

    /// Whether a walk has to enter `folder` to find every match.
    pub fn may_match_in(&self, folder: &str) -> bool {
        may_lie_in(&self.text, folder) || self.is_folder_of(&format!("{folder}/"))
    }
}

/// Whether `path` lies somewhere below `folder`.
pub fn is_under(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// Whether `path` is `folder`, or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    path == folder || is_under(path, folder)
}

/// The path of a file with the name of `other` in the folder of `path`.
pub fn beside(path: &str, other: &str) -> String {
    format!("{}{}", folder_of(path), file_name(other))
}

/// The last part of a repository path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The folder of `path` with its last slash, or nothing at the top.
pub fn folder_of(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}
