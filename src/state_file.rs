//! What the tool keeps in the git directory. It is never needed: all works when that is read-only.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::atomic::{self, Durability};

const FORMAT_VERSION: u32 = 1;
/// A cache names the release that filled it, since another may judge otherwise.
pub const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Default, Serialize, Deserialize)]
struct VersionedFile<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

pub fn folder(git_dir: &Path) -> PathBuf {
    git_dir.join("scratch")
}

/// One JSON file.
pub struct StateFile {
    place: PathBuf,
    durability: Durability,
}

impl StateFile {
    pub fn at(git_dir: &Path, name: &str) -> Self {
        Self { place: folder(git_dir).join(name), durability: Durability::Synced }
    }

    /// A file whose content can be worked out again.
    pub fn cache(git_dir: &Path, name: &str) -> Self {
        Self { durability: Durability::Unsynced, ..Self::at(git_dir, name) }
    }

    fn load<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&std::fs::read(&self.place).ok()?).ok()
    }

    /// A file that is missing or damaged is empty.
    pub fn read<T: DeserializeOwned + Default>(&self) -> T {
        let stored = self.load::<VersionedFile<T>>().filter(|file| file.version == FORMAT_VERSION);
        stored.unwrap_or_default().content
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut T)) -> Result<()>
    where
        T: DeserializeOwned + Serialize + Default,
    {
        let folder = self.place.parent().unwrap_or(&self.place);
        std::fs::create_dir_all(folder)?;
        let _lock = atomic::lock_folder(folder)?;
        ensure!(
            self.load::<VersionedFile<()>>().is_none_or(|file| file.version <= FORMAT_VERSION),
            "a newer git-scratch wrote {}; upgrade this one",
            self.place.display()
        );
        let mut content = self.read();
        change(&mut content);
        let file = VersionedFile { version: FORMAT_VERSION, content };
        atomic::replace_as(&self.place, &serde_json::to_vec(&file)?, self.durability)
    }
}
