//! Reading objects, wherever git keeps them: the store, a push's quarantine, a promisor remote.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Deref;
use std::rc::Rc;

use anyhow::{Context, Result};
use gix::objs::{Find, FindHeader};

use super::{Id, Repo};
use crate::config::check_size;

/// Enough for each commit of a walk to find its parent's files already read.
const RECENT_BLOBS: usize = 4;

/// A file's bytes, cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Blob(Rc<Vec<u8>>);

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Rc::new(bytes))
    }
}

impl Blob {
    /// Whether this is `other`, with or without more at its end.
    pub fn extends(&self, other: &Self) -> bool {
        self.starts_with(other)
    }
}

impl Deref for Blob {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

pub(super) struct Store {
    /// Pushed objects wait here while `pre-receive` runs, and gix does not look.
    quarantine: Option<gix::odb::Handle>,
    recent: RefCell<VecDeque<(Id, Blob)>>,
}

impl Store {
    pub(super) fn new(repo: &gix::Repository) -> Result<Self> {
        let quarantine = std::env::var_os("GIT_QUARANTINE_PATH")
            .map(|folder| gix::odb::at(folder, repo.object_hash()))
            .transpose()?;
        Ok(Self { quarantine, recent: RefCell::default() })
    }

    pub(super) fn is_quarantined(&self) -> bool {
        self.quarantine.is_some()
    }
}

impl Repo {
    /// The blob `id`, refused if it is past the size limit for `path`.
    pub fn blob(&self, id: Id, path: &str) -> Result<Blob> {
        check_size(path, self.size(id).with_context(|| format!("cannot read {path}"))?)?;
        self.unlimited_blob(id)
    }

    pub fn unlimited_blob(&self, id: Id) -> Result<Blob> {
        let mut recent = self.objects.recent.borrow_mut();
        if let Some((_, blob)) = recent.iter().find(|(known, _)| *known == id) {
            return Ok(blob.clone());
        }
        let blob = Blob::from(self.object(id, "blob")?);
        recent.truncate(RECENT_BLOBS - 1);
        recent.push_front((id, blob.clone()));
        Ok(blob)
    }

    pub fn size(&self, id: Id) -> Result<u64> {
        match self.local_size(id)? {
            Some(size) => Ok(size),
            None => Ok(self.cat_file("-s", id).text()?.parse()?),
        }
    }

    /// Whether `id` can be read without the network.
    pub fn has(&self, id: Id) -> Result<bool> {
        Ok(self.local_size(id)?.is_some())
    }

    fn local_size(&self, id: Id) -> Result<Option<u64>> {
        let header = match (self.gix.objects.try_header(&id.0)?, &self.objects.quarantine) {
            (None, Some(quarantine)) => quarantine.try_header(&id.0)?,
            (header, _) => header,
        };
        Ok(header.map(|header| header.size))
    }

    pub(super) fn object(&self, id: Id, kind: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.gix.objects.try_find(&id.0, &mut bytes)?.is_some() {
            return Ok(bytes);
        }
        if let Some(quarantine) = &self.objects.quarantine
            && quarantine.try_find(&id.0, &mut bytes)?.is_some()
        {
            return Ok(bytes);
        }
        self.cat_file(kind, id).bytes().with_context(|| format!("cannot read the {kind} {id}"))
    }

    /// In a partial clone git fetches what is missing, which gix does not.
    fn cat_file(&self, question: &str, id: Id) -> super::Git {
        self.git().unreplaced().args(["cat-file", question, &id.to_string()])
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
