//! The only code that names gix or starts git.
//!
//! Reads go through gix, because a process costs more than a hook's whole work. Writes go through
//! git, so that hooks, signing and filters apply.

mod ancestry;
mod attributes;
mod checkout;
mod chosen;
#[cfg(unix)]
mod clean;
mod command;
mod delta;
mod diffstat;
mod elsewhere;
mod hash;
mod history;
mod ignore;
mod index;
mod lineage;
mod message;
mod names;
mod objects;
mod operation;
mod prefix;
mod reflog;
mod refs;
mod scan;
mod settings;
mod side_clone;
mod status;
mod tracked;
mod tree;
mod unchanged;
mod work;

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

pub use checkout::Checkout;
use command::Git;
pub use diffstat::{CountedChanges, FileStat};
pub use history::{Commit, SharedRefs};
pub use message::CommitOptions;
pub use names::host_of;
pub use objects::{Blob, is_filtered};
pub use operation::Operation;
pub use side_clone::SideClone;
pub use status::StatusLine;
pub use tree::{FileKind, Listing, Select, TreeEntry};

/// The id of a git object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(gix::ObjectId);

impl Id {
    pub fn from_hex(hex: &str) -> Option<Self> {
        gix::ObjectId::from_hex(hex.trim().as_bytes()).ok().map(Self)
    }

    pub fn parse(hex: &str) -> Result<Self> {
        Self::from_hex(hex).with_context(|| format!("{hex:?} is not an object id"))
    }

    /// The id that hooks are given for a ref that does not exist.
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn short(self) -> String {
        self.0.to_hex_with_len(10).to_string()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<'de> serde::Deserialize<'de> for Id {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl serde::Serialize for Id {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Twelve hex digits that name `bytes`, the same in every repository and release.
pub fn digest(bytes: &[u8]) -> String {
    let mut hasher = gix::hash::hasher(gix::hash::Kind::Sha256);
    hasher.update(bytes);
    // Only SHA-1's collision detection can fail.
    hasher.try_finalize().map(|id| id.to_hex_with_len(12).to_string()).unwrap_or_default()
}

pub struct Repo {
    gix: gix::Repository,
    objects: objects::Store,
    shallow: Vec<Id>,
    work_dir: Option<PathBuf>,
    /// `GIT_SCRATCH_PLAIN` turns the fast paths off, so that tests can compare the two ways.
    takes_shortcuts: bool,
}

impl Repo {
    /// The repository that git would use here, `GIT_DIR` and its kin included.
    pub fn discover() -> Result<Self> {
        // Given `.`, gix would open the object store twice: once more for its absolute path.
        let here = std::env::current_dir().context("cannot open the current folder")?;
        let found = gix::ThreadSafeRepository::discover_with_environment_overrides(&here);
        Self::new(found.map_err(|error| Self::explain(error, &here))?.into())
    }

    /// The repository around `folder`, whatever the environment says.
    pub fn discover_from(folder: &Path) -> Result<Self> {
        Self::new(gix::discover(folder).map_err(|error| Self::explain(error, folder))?)
    }

    fn explain(error: gix::Error, folder: &Path) -> anyhow::Error {
        match Git::at(folder).args(["rev-parse", "--git-dir"]).succeeds() {
            Ok(true) => anyhow!(error).context("cannot open this repository"),
            _ => anyhow!("this is not a git repository; change into one, or run `git init`"),
        }
    }

    fn new(mut gix: gix::Repository) -> Result<Self> {
        gix.make_paths_absolute()?;
        settings::add_command_line(&mut gix);
        // A replace ref could show the guard an honest commit in place of the real one.
        gix.objects.ignore_replacements = true;
        // Git heeds `GIT_NAMESPACE` only on the wire.
        gix.clear_namespace();
        let shallow = gix.shallow_commits()?;
        let shallow = shallow.iter().flat_map(|ids| ids.iter().copied().map(Id)).collect();
        // From a subfolder it is spelled `src/..`.
        let work_dir = gix.workdir().map(gix::path::realpath).transpose()?;
        let takes_shortcuts = std::env::var_os("GIT_SCRATCH_PLAIN").is_none();
        Ok(Self { objects: objects::Store::new(&gix)?, gix, shallow, work_dir, takes_shortcuts })
    }

    /// Starts `work` on another thread, and returns the function that waits for it.
    pub fn meanwhile<T, F>(&self, work: F) -> impl FnOnce() -> Result<T> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&Self) -> Result<T> + Send + 'static,
    {
        let (gix, shallow, work_dir) =
            (self.gix.clone(), self.shallow.clone(), self.work_dir.clone());
        let takes_shortcuts = self.takes_shortcuts;
        let thread = std::thread::Builder::new().spawn(move || {
            work(&Self {
                objects: objects::Store::new(&gix)?,
                gix,
                shallow,
                work_dir,
                takes_shortcuts,
            })
        });
        || thread?.join().map_err(|_| anyhow!("a thread of git-scratch failed"))?
    }

    pub fn work_dir(&self) -> Result<&Path> {
        self.work_dir
            .as_deref()
            .context("this repository is bare, and the command needs a work tree")
    }

    /// The place in the repository of a path that the user typed. It need not exist.
    pub fn path_of(&self, typed: &Path) -> Result<crate::config::RepoPath> {
        let inside = match self.work_dir() {
            Ok(root) => {
                let here = std::env::current_dir()?;
                let whole = gix::path::normalize(here.join(typed).into(), &here);
                let root = root.canonicalize()?;
                whole.and_then(|whole| Some(whole.strip_prefix(root).ok()?.to_owned()))
            }
            Err(_) => Some(typed.to_owned()),
        };
        let path = inside.with_context(|| {
            format!("the path {typed:?} leaves the repository's work tree; give one inside it")
        })?;
        path.to_string_lossy().into_owned().try_into()
    }

    /// The id that names no object.
    pub fn null_id(&self) -> Id {
        Id(self.gix.object_hash().null())
    }

    /// With `GIT_SCRATCH_TRACE` set, says that a fast path gave the answer.
    fn trace_shortcut(&self, name: &str) {
        if std::env::var_os("GIT_SCRATCH_TRACE").is_some() {
            drop(writeln!(std::io::stderr(), "git scratch: fast path: {name}"));
        }
    }

    pub fn is_bare(&self) -> bool {
        self.work_dir.is_none()
    }

    /// This worktree's own git directory.
    pub fn git_dir(&self) -> &Path {
        self.gix.git_dir()
    }

    /// The git directory that all worktrees share.
    pub fn common_dir(&self) -> PathBuf {
        let common = self.gix.common_dir();
        // In a linked worktree it is spelled `worktrees/NAME/../..`.
        gix::path::realpath(common).unwrap_or_else(|_| common.to_owned())
    }

    /// A value of git's configuration, as it was when the repository was opened.
    pub fn setting(&self, key: &str) -> Option<String> {
        self.gix.config_snapshot().string(key).map(|value| value.to_string())
    }

    /// A git command that runs at the top of this repository.
    fn git(&self) -> Git {
        Git::inside(self)
    }
}
