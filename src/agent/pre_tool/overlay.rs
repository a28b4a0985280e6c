//! The files as a tool call would leave them, held in memory.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::config::check_size;

/// What a call would make of one file.
#[derive(Clone, Debug)]
pub enum Fate {
    Written(Vec<u8>),
    Removed,
    /// Changed in a way that only running the call would show.
    Unknown,
}

#[derive(Default)]
pub struct Overlay {
    pub files: BTreeMap<PathBuf, Fate>,
}

/// `path` without links or dots, whether or not it exists yet.
pub fn resolve(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        path.components().fold(PathBuf::new(), |mut place, part| {
            if part == Component::ParentDir {
                place.pop();
            } else {
                place.push(part);
            }
            place.canonicalize().unwrap_or(place)
        })
    })
}

/// Like [`resolve`], for calls that act on a link itself.
fn resolve_folder(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => resolve(folder).join(name),
        _ => resolve(path),
    }
}

impl Overlay {
    pub fn read(&self, path: &Path) -> Fate {
        let path = resolve(path);
        if let Some(fate) = self.files.get(&path) {
            return fate.clone();
        }
        match path.metadata() {
            Err(_) => Fate::Removed,
            Ok(_) if path == Path::new("/dev/null") => Fate::Written(Vec::new()),
            Ok(file) if file.is_file() && check_size("", file.len()).is_ok() => {
                fs::read(path).map_or(Fate::Unknown, Fate::Written)
            }
            Ok(_) => Fate::Unknown,
        }
    }

    /// The bytes at `path`, if they can be known.
    pub fn bytes(&self, path: &Path) -> Option<Vec<u8>> {
        match self.read(path) {
            Fate::Written(bytes) => Some(bytes),
            Fate::Removed | Fate::Unknown => None,
        }
    }

    pub fn text(&self, path: &Path) -> Option<String> {
        self.bytes(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn set(&mut self, path: &Path, fate: Fate) {
        self.files.insert(resolve(path), fate);
    }

    pub fn write(&mut self, path: &Path, bytes: impl Into<Vec<u8>>) {
        self.set(path, Fate::Written(bytes.into()));
    }

    pub fn append(&mut self, path: &Path, more: &[u8]) {
        match self.read(path) {
            Fate::Written(bytes) => self.write(path, [&bytes, more].concat()),
            Fate::Removed => self.write(path, more),
            Fate::Unknown => {}
        }
    }

    /// Removes a file, or a folder with all that is in it.
    pub fn remove(&mut self, path: &Path) {
        self.files.insert(resolve_folder(path), Fate::Removed);
    }
}
