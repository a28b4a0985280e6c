//! Reading and writing files in the work tree: within the limits, never through a link, never half.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Notebook;
use crate::config::{RepoPath, check_size};
use crate::git::Select;
use crate::memory::text::reject_utf16;

/// Ends the name of a file that is being written. A killed command can leave one behind.
pub const UNFINISHED: &str = ".scratch-new";

/// Where `path` is on disk, provided that no part of it is a link.
pub fn locate(root: &Path, path: &str) -> Result<PathBuf> {
    let mut place = root.to_owned();
    for part in RepoPath::try_from(path.to_owned())?.split('/') {
        place.push(part);
        ensure!(
            !place.is_symlink(),
            "{path} passes through a symbolic link; put a real file or folder in its place"
        );
    }
    Ok(place)
}

/// The bytes of `path` below `root`, whatever they encode, or `None` if there is no such file.
pub fn read_raw_in(root: &Path, path: &str) -> Result<Option<Vec<u8>>> {
    let place = locate(root, path)?;
    match place.metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        metadata => {
            let metadata = metadata.with_context(|| format!("cannot read {path}"))?;
            ensure!(metadata.is_file(), "{path} is not a file; move it out of the way");
            check_size(path, metadata.len())?;
            fs::read(place).map(Some).with_context(|| format!("cannot read {path}"))
        }
    }
}

/// The text of `path` below `root`, or `None` if there is no such file.
pub fn read_in(root: &Path, path: &str) -> Result<Option<Vec<u8>>> {
    let bytes = read_raw_in(root, path)?;
    reject_utf16(path, bytes.as_deref().unwrap_or_default())?;
    Ok(bytes)
}

pub fn list_in(root: &Path, select: Select<'_>) -> Result<Vec<String>> {
    let (mut files, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(prefix) = folders.pop() {
        for entry in fs::read_dir(root.join(&prefix))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = format!("{prefix}{name}");
            if entry.file_type()?.is_dir() {
                folders.extend((name != ".git" && (select.folder)(&path)).then(|| path + "/"));
            } else if (select.file)(&path) && !name.ends_with(UNFINISHED) {
                files.push(path);
            }
        }
    }
    files.sort();
    Ok(files)
}

/// A file that the user named, anywhere on disk. `-` is standard input.
pub fn read_named(path: &Path) -> Result<Vec<u8>> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "standard input".into() } else { path.to_string_lossy() };
    let mut source: Box<dyn Read> = if is_stdin {
        Box::new(std::io::stdin())
    } else {
        let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
        check_size(&name, file.metadata()?.len())?;
        Box::new(file)
    };
    // A pipe has no size to ask for.
    let mut bytes = Vec::new();
    while source
        .by_ref()
        .take(1 << 20)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {name}"))?
        > 0
    {
        check_size(&name, bytes.len() as u64)?;
    }
    reject_utf16(&name, &bytes)?;
    Ok(bytes)
}

/// Puts `bytes` at `place` in one step, keeping its permissions. Writers of one place must take turns.
pub fn replace(place: &Path, bytes: &[u8]) -> Result<()> {
    let (Some(folder), Some(name)) = (place.parent(), place.file_name()) else {
        anyhow::bail!("{} names no file", place.display());
    };
    let write = || -> std::io::Result<()> {
        fs::create_dir_all(folder)?;
        // The name is fixed, so that the next write clears away what a killed one left.
        let unfinished = folder.join(format!(".{}{UNFINISHED}", name.to_string_lossy()));
        drop(fs::remove_file(&unfinished));
        let mut file = File::create_new(&unfinished)?;
        let unfinished = tempfile::TempPath::try_from_path(unfinished)?;
        if let Ok(old) = place.metadata() {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all()?;
        drop(file);
        Ok(unfinished.persist(place)?)
    };
    write().with_context(|| format!("cannot write {}, which is as it was", place.display()))
}

/// Waits until no other command holds `folder`, and holds it until the result is dropped.
pub fn lock_folder(folder: &Path) -> Result<File> {
    // The folder itself is the lock: it needs no file, so it works when `.git` is read-only.
    #[cfg(unix)]
    let lock = File::open(folder)?;
    #[cfg(not(unix))]
    let lock = File::create(std::env::temp_dir().join(format!(
        "git-scratch-{}.lock",
        crate::git::digest(folder.as_os_str().as_encoded_bytes())
    )))?;
    lock.lock().with_context(|| format!("cannot lock {}", folder.display()))?;
    Ok(lock)
}

/// The right to change a work tree's memory files. Read what you change after taking it.
pub struct Writer<'a> {
    pub notebook: &'a Notebook,
    _lock: File,
}

impl Notebook {
    /// The text of a file in the work tree, or `None` if there is none.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        read_in(&self.root, path)
    }

    /// The selected files in the work tree, tracked or not, sorted.
    pub fn list(&self, select: Select<'_>) -> Result<Vec<String>> {
        list_in(&self.root, select)
    }

    pub fn archive_files(&self) -> Result<Vec<String>> {
        let config = &self.config;
        self.list(Select {
            folder: &|folder| config.may_archive_in(folder),
            file: &|path| config.is_archive(path),
        })
    }

    pub fn lock(&self) -> Result<Writer<'_>> {
        Ok(Writer { notebook: self, _lock: lock_folder(&self.root)? })
    }
}

impl Writer<'_> {
    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        check_size(path, bytes.len() as u64)?;
        replace(&locate(&self.notebook.root, path)?, bytes)
    }

    pub fn remove(&self, path: &str) -> Result<()> {
        match fs::remove_file(locate(&self.notebook.root, path)?) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            result => result.with_context(|| format!("cannot remove {path}")),
        }
    }
}
