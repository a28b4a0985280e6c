//! The notes at one version: a commit, the index or the work tree.
//!
//! The guard and every command read notes through [`Snapshot`]. The guard sees one version as bytes
//! ([`Files`]); commands see text, and can ask for the commit's or the work tree's (`reading`).

mod archived;
pub mod disk;
pub mod layout;
mod phases;
mod reading;
mod since;
mod size;
mod tasks;
mod units;
mod work;
mod written;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use anyhow::Result;

pub use work::{ASKED_WORK, KEPT_WORK};

use crate::config::{CONFIG_PATH, Config};
use crate::git::{Blob, FileKind, Id, Listing, Repo, Select, TreeEntry};

pub use layout::{AGENT_FILES, FileUse, use_of};
pub use phases::PhaseFolder;
pub use since::{LEFT_BEHIND, LONG_AGO, MOVED_ON, MUCH_CODE, WorkSince};
pub use tasks::TaskList;

/// New bytes for some paths, or `None` to remove one.
pub type Edits = BTreeMap<String, Option<Blob>>;

/// One version of some files, which is all that the rules know of a repository.
pub trait Files {
    /// `None` unless `path` is a regular file: a link or a folder in its place holds none of its text.
    fn get(&self, path: &str) -> Result<Option<Blob>>;

    /// What a change to `path` is compared with. A version past the size limit is passed over, so
    /// that such a file can be made smaller.
    fn get_former(&self, path: &str) -> Result<Option<Blob>> {
        self.get(path)
    }

    fn list(&self, select: Select<'_>) -> Result<Vec<String>>;

    /// The commit that it is or stands on.
    fn commit(&self) -> Option<Id> {
        None
    }

    /// The version that created the file which is at `path` in [`Self::commit`].
    fn origin_of(&self, _path: &str) -> Result<Option<Box<dyn Files + '_>>> {
        Ok(None)
    }

    /// The files, guarded or not, that may differ from those of the commit `since`.
    fn written_since(&self, _since: Option<Id>) -> Result<Box<dyn Files + '_>> {
        let read = |path: String| self.get(&path).map(|bytes| (path, bytes));
        Ok(Box::new(self.list(Select::ALL)?.into_iter().map(read).collect::<Result<Edits>>()?))
    }
}

/// Files that exist only in memory.
impl Files for Edits {
    fn get(&self, path: &str) -> Result<Option<Blob>> {
        Ok(BTreeMap::get(self, path).cloned().flatten())
    }

    fn list(&self, select: Select<'_>) -> Result<Vec<String>> {
        let written = self.iter().filter(|(path, bytes)| bytes.is_some() && (select.file)(path));
        Ok(written.map(|(path, _)| path.clone()).collect())
    }
}

/// The config and the signers that bind a change. `guard::policy` says which they are.
pub struct PolicyInForce {
    pub config: Rc<Config>,
    /// The config's blob, and that of the list of signers if there is one.
    pub blobs: (Id, Option<Id>),
}

#[derive(Clone)]
pub struct Snapshot<'a> {
    pub repo: &'a Repo,
    /// The commit that it is or stands on. `None` before the first.
    pub commit: Option<Id>,
    pub tree: Option<Id>,
    /// The branch that it is read as.
    pub branch: Option<String>,
    /// What binds a change on top of `commit`. `None` where nothing is guarded.
    pub policy: Option<Rc<PolicyInForce>>,
    /// Where the notes are. See [`Self::for_reading`] for where nothing is guarded.
    pub config: Rc<Config>,
    layer: Layer,
    edits: Edits,
    /// What history has told of each note so far, under this commit and config.
    ages: Rc<RefCell<HashMap<String, WorkSince>>>,
}

/// What lies on top of the commit.
#[derive(Clone)]
enum Layer {
    Nothing,
    /// The guarded files of the index.
    Index(Rc<Listing>),
    WorkTree,
}

impl<'a> Snapshot<'a> {
    pub fn of_commit(
        repo: &'a Repo,
        commit: Option<Id>,
        policy: Option<Rc<PolicyInForce>>,
    ) -> Result<Self> {
        thread_local!(static DEFAULTS: Rc<Config> = Rc::default());
        let config = match &policy {
            Some(policy) => policy.config.clone(),
            None => DEFAULTS.with(Rc::clone),
        };
        let tree = commit.map(|commit| repo.tree_of(commit)).transpose()?;
        let (layer, edits, ages) = (Layer::Nothing, Edits::new(), Rc::default());
        Ok(Self { repo, commit, tree, branch: None, policy, config, layer, edits, ages })
    }

    /// Another commit, read under this one's config.
    pub fn at(&self, commit: Id) -> Result<Self> {
        let other = Self::of_commit(self.repo, Some(commit), self.policy.clone())?;
        Ok(other.with_config(self.config.clone()))
    }

    pub fn on_branch(self, branch: Option<String>) -> Self {
        Self { branch, ..self }
    }

    pub fn with_config(self, config: Rc<Config>) -> Self {
        Self { config, ages: Rc::default(), ..self }
    }

    /// The index, of which `staged` lists all that will be read.
    pub fn with_index(self, staged: Listing) -> Self {
        Self { layer: Layer::Index(Rc::new(staged)), ..self }
    }

    pub fn with_work_tree(self) -> Self {
        Self { layer: Layer::WorkTree, ..self }
    }

    /// The commit alone.
    pub fn as_committed(&self) -> Self {
        Self { layer: Layer::Nothing, edits: Edits::new(), ..self.clone() }
    }

    pub fn with_edits(mut self, edits: Edits) -> Self {
        self.edits.extend(edits);
        self
    }

    pub fn edit(&mut self, path: &str, bytes: Option<Blob>) {
        self.edits.insert(path.to_owned(), bytes);
    }

    pub fn edits(&self) -> &Edits {
        &self.edits
    }

    pub fn is_work_tree(&self) -> bool {
        matches!(self.layer, Layer::WorkTree)
    }

    /// The config in force, if anything is guarded.
    pub fn guarding_config(&self) -> Option<&Config> {
        self.policy.as_ref().map(|policy| &*policy.config)
    }

    /// The config or the list of signers, if the commit has another than the one in force.
    pub fn settings_out_of_force(&self) -> Result<Option<&str>> {
        let Some(PolicyInForce { config, blobs }) = self.policy.as_deref() else { return Ok(None) };
        let signers = config.approval.signers.as_deref().map(|path| (path, blobs.1));
        for (path, in_force) in [(CONFIG_PATH, Some(blobs.0))].into_iter().chain(signers) {
            if self.entry(path)?.map(|entry| entry.id) != in_force {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// Whether a committed file that the work tree lacks was only left out, by a sparse checkout.
    pub fn is_sparse(&self) -> bool {
        self.repo.is_switched_on("core.sparseCheckout")
    }

    /// The selected files and links of the commit.
    pub fn listing(&self, select: Select<'_>) -> Result<Listing> {
        self.tree.map_or(Ok(Listing::new()), |tree| self.repo.list(tree, select))
    }

    /// What the commit has at `path`.
    pub fn entry(&self, path: &str) -> Result<Option<TreeEntry>> {
        self.tree.map_or(Ok(None), |tree| self.repo.entry(tree, path))
    }
}

impl Files for Snapshot<'_> {
    fn commit(&self) -> Option<Id> {
        self.commit
    }

    fn written_since(&self, since: Option<Id>) -> Result<Box<dyn Files + '_>> {
        Ok(Box::new(written::Written::since(self, since)?))
    }

    fn origin_of(&self, path: &str) -> Result<Option<Box<dyn Files + '_>>> {
        let (mut origin, mut candidates) = (None, Vec::from_iter(self.commit));
        while let Some(commit) = candidates.pop() {
            let version = self.at(commit)?;
            if version.entry(path)?.is_some() {
                candidates = self.repo.commit(commit)?.parents.into_iter().rev().collect();
                origin = Some(Box::new(version) as Box<dyn Files>);
            }
        }
        Ok(origin)
    }

    fn get(&self, path: &str) -> Result<Option<Blob>> {
        if let Some(edit) = BTreeMap::get(&self.edits, path) {
            return Ok(edit.clone());
        }
        let entry = match &self.layer {
            Layer::Nothing => self.entry(path)?,
            Layer::Index(staged) => staged.get(path).copied(),
            Layer::WorkTree => match disk::regular_file(self.repo.work_dir()?, path)? {
                None if self.is_sparse() => self.entry(path)?,
                bytes => return Ok(bytes.map(Blob::from)),
            },
        };
        let file = entry.filter(|entry| entry.kind == FileKind::File);
        file.map(|file| self.repo.blob(file.id, path)).transpose()
    }

    /// A commit's settings are compared as they are in force. So putting them back is no change,
    /// and an edit on top of an unapproved one needs approval for both.
    fn get_former(&self, path: &str) -> Result<Option<Blob>> {
        let is_committed = matches!(self.layer, Layer::Nothing) && !self.edits.contains_key(path);
        let in_force = match self.policy.as_deref().filter(|_| is_committed) {
            Some(policy) if path == CONFIG_PATH => Some(policy.blobs.0),
            Some(policy) if policy.config.approval.signers.as_deref() == Some(path) => {
                policy.blobs.1
            }
            _ => return self.last_within_limit(path),
        };
        in_force.map(|id| self.repo.blob(id, path)).transpose()
    }

    fn list(&self, select: Select<'_>) -> Result<Vec<String>> {
        let mut paths = match &self.layer {
            Layer::Nothing => self.listing(select)?.into_keys().collect(),
            Layer::Index(staged) => {
                staged.keys().filter(|path| (select.file)(path)).cloned().collect()
            }
            Layer::WorkTree if self.is_sparse() => self.files(select)?,
            Layer::WorkTree => self.files_on_disk(select)?,
        };
        paths.retain(|path| !self.edits.contains_key(path));
        paths.extend(self.edits.list(select)?);
        Ok(paths)
    }
}
