//! Reading objects, wherever git keeps them: the store, a push's quarantine, a promisor remote.

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::ops::Deref;
use std::rc::Rc;

use anyhow::{Context, Result};
use gix::objs::{Find, FindHeader};

use super::prefix::{Anchor, Packs};
use super::{Id, Repo};
use crate::config::check_size;

/// Enough for each commit of a walk to find what it shares with its neighbour already read.
const RECENT_BLOBS: usize = 4;
const RECENT_OTHERS: usize = 12;
/// A smaller file is rebuilt as quickly as it is proved.
const SMALLEST_ANCHOR: usize = 8 << 10;
const ANCHORS: usize = 4;
/// A file whose versions fail to prove this much more often than not does not grow at its end.
const PATIENCE: isize = 8;

/// Whether `bytes` are what git-crypt, transcrypt or Git LFS store in the place of a file.
pub fn is_filtered(bytes: &[u8]) -> bool {
    let starts = ["\0GITCRYPT\0", "U2FsdGVkX1", "version https://git-lfs."];
    starts.iter().any(|start| bytes.starts_with(start.as_bytes()))
}

/// A file's bytes, cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Blob {
    buffer: Rc<Vec<u8>>,
    length: usize,
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Self { length: bytes.len(), buffer: Rc::new(bytes) }
    }
}

impl Blob {
    /// Whether this is `other`, with or without more at its end.
    pub fn extends(&self, other: &Self) -> bool {
        other.length <= self.length
            && (Rc::ptr_eq(&self.buffer, &other.buffer) || self.starts_with(other))
    }

    pub(super) fn start(&self, length: usize) -> Self {
        Self { buffer: self.buffer.clone(), length }
    }
}

impl Deref for Blob {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.buffer[..self.length]
    }
}

/// The objects read last.
#[derive(Default)]
struct Recent<const SIZE: usize>(RefCell<VecDeque<(Id, Blob)>>);

impl<const SIZE: usize> Recent<SIZE> {
    fn get_or(&self, id: Id, read: impl FnOnce() -> Result<Blob>) -> Result<Blob> {
        if let Some((_, blob)) = self.0.borrow().iter().find(|(known, _)| *known == id) {
            return Ok(blob.clone());
        }
        let blob = read()?;
        let mut recent = self.0.borrow_mut();
        recent.truncate(SIZE - 1);
        recent.push_front((id, blob.clone()));
        Ok(blob)
    }
}

/// The versions of one path.
struct PathHistory {
    path: String,
    anchor: Anchor,
    /// How many more were proved than not.
    luck: isize,
    /// A hook reads two versions and no more, which is not worth opening the packs for.
    is_walked: bool,
}

pub(super) struct Store {
    /// Pushed objects wait here while `pre-receive` runs, and gix does not look.
    quarantine: Option<gix::odb::Handle>,
    blobs: Recent<RECENT_BLOBS>,
    others: Recent<RECENT_OTHERS>,
    versions: RefCell<VecDeque<PathHistory>>,
    packs: RefCell<Option<Packs>>,
    is_partial: OnceCell<bool>,
}

impl Store {
    pub(super) fn new(repo: &gix::Repository) -> Result<Self> {
        let quarantine = std::env::var_os("GIT_QUARANTINE_PATH")
            .map(|folder| gix::odb::at(folder, repo.object_hash()))
            .transpose()?;
        let (blobs, others, versions, packs, is_partial) = Default::default();
        Ok(Self { quarantine, blobs, others, versions, packs, is_partial })
    }

    pub(super) fn is_quarantined(&self) -> bool {
        self.quarantine.is_some()
    }
}

impl Repo {
    /// The blob `id`, refused if it is past the size limit for `path`.
    pub fn blob(&self, id: Id, path: &str) -> Result<Blob> {
        let blob = self.version(id, path, || {
            check_size(path, self.size(id).with_context(|| format!("cannot read {path}"))?)?;
            self.read(id, "blob")
        })?;
        let blob = self.unfiltered(blob, id, path)?;
        check_size(path, blob.len() as u64).map(|()| blob)
    }

    pub fn unlimited_blob(&self, id: Id, path: &str) -> Result<Blob> {
        self.unfiltered(self.stored_blob(id, path)?, id, path)
    }

    /// The blob `id` as a push would send it, whatever its size.
    pub fn stored_blob(&self, id: Id, path: &str) -> Result<Blob> {
        self.version(id, path, || self.read(id, "blob"))
    }

    /// The text that `blob` stands for. As it is stored, every change would look like a rewrite.
    fn unfiltered(&self, blob: Blob, id: Id, path: &str) -> Result<Blob> {
        if !is_filtered(&blob) {
            return Ok(blob);
        }
        let git =
            self.git().unreplaced().args(["cat-file", "--filters", &format!("--path={path}")]);
        Ok(git.arg(id.to_string()).bytes().with_context(|| format!("cannot read {path}"))?.into())
    }

    /// The blob `id`, which is quick to get if it is the start of a version of `path` read before.
    fn version(&self, id: Id, path: &str, read: impl FnOnce() -> Result<Blob>) -> Result<Blob> {
        self.objects.blobs.get_or(id, || {
            let mut all = self.objects.versions.borrow_mut();
            let known = all.iter_mut().find(|versions| versions.path == path);
            let Some(PathHistory { anchor, luck, is_walked, .. }) = known else {
                let blob = read()?;
                if self.takes_shortcuts && blob.len() >= SMALLEST_ANCHOR {
                    all.truncate(ANCHORS - 1);
                    all.push_front(PathHistory {
                        path: path.into(),
                        anchor: Anchor::new(blob.clone()),
                        luck: 0,
                        is_walked: false,
                    });
                }
                return Ok(blob);
            };
            if !std::mem::replace(is_walked, true) {
                return read();
            }
            let mut packs = self.objects.packs.borrow_mut();
            let packs = packs.get_or_insert_with(|| {
                Packs::open(self.gix.objects.store_ref().path(), self.gix.object_hash())
            });
            if let Some(blob) = (*luck > -PATIENCE).then(|| anchor.prove(packs, id)).flatten() {
                self.trace_shortcut("pack deltas");
                *luck = PATIENCE.min(*luck + 1);
                return Ok(blob);
            }
            let blob = read()?;
            if anchor.text.extends(&blob) {
                *luck = 0;
            } else {
                (*anchor, *luck) = (Anchor::new(blob.clone()), *luck - 1);
            }
            anchor.learn(packs, id, blob.len());
            Ok(anchor.text.start(blob.len()))
        })
    }

    pub fn size(&self, id: Id) -> Result<u64> {
        match self.local_size(id)? {
            Some(size) => Ok(size),
            None => Ok(self.cat_file("-s", id).text()?.parse()?),
        }
    }

    /// Whether reading `id` would be a round trip to the remote, as in a clone without trees.
    pub fn would_fetch(&self, id: Id) -> Result<bool> {
        Ok(self.is_partial() && !self.has(id)?)
    }

    /// Whether `id` can be read without the network.
    pub fn has(&self, id: Id) -> Result<bool> {
        Ok(self.local_size(id)?.is_some())
    }

    fn local_size(&self, id: Id) -> Result<Option<u64>> {
        Ok(self.header(id)?.map(|header| header.size))
    }

    pub(super) fn header(&self, id: Id) -> Result<Option<gix::objs::Header>> {
        Ok(match (self.gix.objects.try_header(&id.0)?, &self.objects.quarantine) {
            (None, Some(quarantine)) => quarantine.try_header(&id.0)?,
            (header, _) => header,
        })
    }

    /// A commit or a tree.
    pub(super) fn object(&self, id: Id, kind: &str) -> Result<Blob> {
        self.objects.others.get_or(id, || self.read(id, kind))
    }

    fn read(&self, id: Id, kind: &str) -> Result<Blob> {
        let mut bytes = Vec::new();
        if self.gix.objects.try_find(&id.0, &mut bytes)?.is_some() {
            // A chain of deltas is applied in a buffer several times the size of its result.
            bytes.shrink_to_fit();
            return Ok(bytes.into());
        }
        if let Some(quarantine) = &self.objects.quarantine
            && quarantine.try_find(&id.0, &mut bytes)?.is_some()
        {
            return Ok(bytes.into());
        }
        let fetched = self.cat_file(kind, id).bytes();
        Ok(fetched.with_context(|| format!("cannot read the {kind} {id}"))?.into())
    }

    /// In a partial clone git fetches what is missing, which gix does not.
    fn cat_file(&self, question: &str, id: Id) -> super::Git {
        self.git().unreplaced().args(["cat-file", question, &id.to_string()])
    }

    pub fn is_partial(&self) -> bool {
        *self.objects.is_partial.get_or_init(|| self.promisor().is_some())
    }

    /// The remote that holds what a partial clone left out.
    pub fn promisor(&self) -> Option<String> {
        self.setting("extensions.partialClone").or_else(|| {
            let remotes = self.gix.remote_names().into_iter().map(|name| name.to_string());
            remotes
                .into_iter()
                .find(|name| self.setting(&format!("remote.{name}.promisor")).is_some())
        })
    }

    /// Fetches the missing ones of `blobs` in one round trip, where reading would take one each.
    pub fn prefetch(&self, promisor: &str, blobs: impl IntoIterator<Item = Id>) -> Result<()> {
        let mut wanted = String::new();
        for id in blobs {
            if !self.has(id)? {
                wanted += &format!("{id}\n");
            }
        }
        if !wanted.is_empty() {
            // If this fails, the read that needs the blob says why.
            self.git()
                .args(["-c", "fetch.negotiationAlgorithm=noop", "fetch", "--no-tags", "--stdin"])
                .args(["--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none"])
                .args(["--", promisor])
                .input(wanted)
                .succeeds()?;
        }
        Ok(())
    }
}
