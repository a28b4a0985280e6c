//! What the tool keeps in the git directory. It is never needed: all works when that is read-only.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::store;

const FORMAT_VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

pub fn folder(git_dir: &Path) -> PathBuf {
    git_dir.join("scratch")
}

/// One JSON file.
pub struct Shelf(PathBuf);

impl Shelf {
    pub fn at(git_dir: &Path, name: &str) -> Self {
        Self(folder(git_dir).join(name))
    }

    fn load<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&std::fs::read(&self.0).ok()?).ok()
    }

    /// A file that is missing or damaged is empty.
    pub fn read<T: DeserializeOwned + Default>(&self) -> T {
        let stored = self.load::<Versioned<T>>().filter(|file| file.version == FORMAT_VERSION);
        stored.unwrap_or_default().content
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut T)) -> Result<()>
    where
        T: DeserializeOwned + Serialize + Default,
    {
        let folder = self.0.parent().unwrap_or(&self.0);
        std::fs::create_dir_all(folder)?;
        let _lock = store::lock_folder(folder)?;
        ensure!(
            self.load::<Versioned<()>>().is_none_or(|file| file.version <= FORMAT_VERSION),
            "a newer git-scratch wrote {}; upgrade this one",
            self.0.display()
        );
        let mut content = self.read();
        change(&mut content);
        let file = Versioned { version: FORMAT_VERSION, content };
        store::replace(&self.0, &serde_json::to_vec(&file)?)
    }
}
