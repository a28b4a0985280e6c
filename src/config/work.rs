//! Units of work: the features, changes or packages that `{work}` stands for.

use std::fmt;
use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;

use super::{Config, Holds, RepoPath, WORK, file_name, folder_of, is_within};
use crate::error::refuse;

/// The active unit of work.
#[derive(Clone, Debug, Serialize)]
pub struct Work {
    pub name: String,
    pub reason: WorkReason,
    /// The other units that have open work, the likeliest first.
    pub others: Vec<String>,
    /// Its own folder, where another package has a unit of the same name.
    #[serde(skip)]
    pub folder: Option<String>,
    #[serde(skip)]
    pub package: Option<Package>,
}

/// A unit whose folder holds the active one. Its notes are read too.
#[derive(Clone, Debug)]
pub struct Package {
    pub folder: String,
    pub files: Vec<String>,
}

impl Work {
    /// Whether it, or its package, is the unit `name` to which the file or the folder at `path` belongs.
    pub(super) fn owns(&self, name: &str, path: &str) -> bool {
        let is_its_folder = |folder: &str| file_name(folder) == name && is_within(path, folder);
        self.name == name && self.folder.as_deref().is_none_or(is_its_folder)
            || self.package.as_ref().is_some_and(|package| is_its_folder(&package.folder))
    }
}

/// Why a unit is the active one. The first of these that applies decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum WorkReason {
    Asked,
    Attempt,
    Folder,
    Pointer,
    BranchName,
    BranchChange,
    OpenWork,
    /// Among plans with a date in their name, and no ticks to go by.
    Newest,
    /// No unit has open work, apart from leftovers.
    LastChange,
}

impl fmt::Display for WorkReason {
    /// A clause that can follow "because".
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Asked => "--work names it",
            Self::Attempt => "this attempt started from its plan",
            Self::Folder => "it holds the current folder",
            Self::Pointer => "its tool points at it",
            Self::BranchName => "the branch is named after it",
            Self::BranchChange => "the branch changed it",
            Self::OpenWork => "it has open work and changed last",
            Self::Newest => "it has the newest date",
            Self::LastChange => "it changed last",
        })
    }
}

impl Config {
    /// The unit of work for which the paths were resolved.
    pub fn work(&self) -> Option<&Work> {
        self.resolved.as_ref().map(|(work, _)| work)
    }

    /// This config with its patterns, before any unit was chosen.
    pub fn as_written(&self) -> &Self {
        self.resolved.as_ref().map_or(self, |(_, written)| written)
    }

    /// Refuses a table's pattern in place of a file, which is what is left where no unit exists.
    pub fn require_one_file(&self, path: &str) -> Result<()> {
        if self.tables().iter().any(|(_, table, _)| table.is_per_work() && &***table == path) {
            refuse!("no unit of work has a file yet, so {path} names none"; "create that file under a name of your choice");
        }
        Ok(())
    }

    pub fn has_work(&self) -> bool {
        self.as_written().tables().iter().any(|(_, path, _)| path.is_per_work())
            || self.guard.iter().any(|guard| guard.path.is_per_work())
    }

    /// Whether a unit of work may have a file of its own that `holds` that.
    pub fn has_per_work(&self, holds: Holds) -> bool {
        self.as_written().tables().iter().any(|(own, path, _)| *own == holds && path.is_per_work())
            || self.guard.iter().any(|guard| guard.holds == Some(holds) && guard.path.is_per_work())
    }

    /// The unit of work that `path` belongs to, and what the file holds for it. Where patterns
    /// overlap the shortest name wins, so `bell-design.md` belongs to `bell`.
    pub fn job_in_work<'p>(&self, path: &'p str) -> Option<(&'p str, Option<Holds>)> {
        let tables = self.as_written().tables().into_iter();
        let tables =
            tables.filter_map(|(holds, table, _)| Some((table.work_in(path)?, Some(holds))));
        let guards =
            self.guard.iter().filter_map(|guard| Some((guard.path.work_in(path)?, guard.holds)));
        let job = tables.chain(guards).min_by_key(|(name, _)| name.len());
        job.filter(|_| !self.is_archive(path) && !self.names_exactly(path))
    }

    /// A file that is named in full belongs to no unit, whatever patterns match it.
    fn names_exactly(&self, path: &str) -> bool {
        self.as_written().tables().iter().any(|(_, table, _)| &***table == path)
            || self.guard.iter().any(|guard| guard.path.as_str() == path)
    }

    /// Whether a walk has to enter `folder` to find every file of every unit.
    pub fn may_have_work_in(&self, folder: &str) -> bool {
        self.as_written()
            .tables()
            .iter()
            .any(|(_, path, _)| path.is_per_work() && path.may_lie_in(folder))
            || self
                .guard
                .iter()
                .any(|guard| guard.path.is_per_work() && guard.path.may_match_in(folder))
    }

    /// The unit whose folder, by one of the four tables, is `folder` or holds it. It need have no file yet.
    pub fn work_at<'p>(&self, folder: &'p str) -> Option<&'p str> {
        self.as_written().tables().into_iter().find_map(|(_, path, _)| {
            let (before, _) = path.split_once(&format!("/{WORK}/"))?;
            folder.strip_prefix(before)?.strip_prefix('/')?.split('/').next()
        })
    }

    pub fn work_of<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.job_in_work(path).map(|(name, _)| name)
    }

    /// Whether `path` is a file or a folder of a unit that is not the active one.
    pub fn is_of_other_work(&self, path: &str) -> bool {
        let unit = self.work_of(path).or_else(|| self.work_at(path));
        unit.is_some_and(|name| self.work().is_some_and(|work| !work.owns(name, path)))
    }

    /// The four tables with concrete paths for `work`, whose files are `files`.
    ///
    /// Where a table names none of them, the unit's own file for that job takes its place. A table
    /// with one fixed path gives way only to a unit that the user chose or stands in. A file that is
    /// still to be written goes beside the unit's others, and not into a folder that `is_for_other_work`.
    pub fn resolved_for(
        &self,
        work: Work,
        files: &[String],
        is_for_other_work: &dyn Fn(&str) -> bool,
    ) -> Self {
        let written = self.as_written();
        let mut config = written.clone();
        let is_chosen = matches!(work.reason, WorkReason::Asked | WorkReason::Folder);
        for (holds, pattern, policy) in written.tables() {
            let (name, files) = match &work.package {
                Some(package) if written.falls_to(package, holds, pattern, &work.name, files) => {
                    (file_name(&package.folder), &*package.files)
                }
                _ => (&*work.name, files),
            };
            let usual = pattern.for_work(name);
            let gives_way =
                (is_chosen || pattern.is_per_work()) && !files.iter().any(|file| **file == *usual);
            let own = match written.file_for(holds, files) {
                _ if !gives_way => None,
                Some(file) => Some(RepoPath::known(file)),
                None if pattern.is_per_work() && !is_beside(&usual, files) => {
                    written.place_beside(files, holds, name)
                }
                None => None,
            };
            match own.and_then(|path| Some((written.guarding(&path)?, path))) {
                Some(((_, policy), path)) => config.set_table(holds, path, policy),
                None => {
                    let inside =
                        gives_way.then(|| in_own_folder(pattern, name, files, is_for_other_work));
                    config.set_table(holds, inside.flatten().unwrap_or(usual), policy);
                }
            }
        }
        Self { resolved: Some((work, Rc::new(written.clone()))), ..config }
    }

    /// Whether the job of the table at `pattern` is done by the `package` of the unit `name`, which has `files`.
    /// How the unit was chosen does not count, so that it has one log from every folder.
    fn falls_to(
        &self,
        package: &Package,
        holds: Holds,
        pattern: &RepoPath,
        name: &str,
        files: &[String],
    ) -> bool {
        let has_own_place = self.file_for(holds, files).is_some()
            || is_beside(&pattern.for_work(name), files)
            || self.place_beside(files, holds, name).is_some();
        let depth = |path: &str| path.matches('/').count();
        let parent = pattern.split_once(&format!("{WORK}/")).map(|(parent, _)| parent);
        let is_for_packages = parent.is_some_and(|parent| depth(parent) == depth(&package.folder));
        pattern.is_per_work()
            && !has_own_place
            && (is_for_packages || self.file_for(holds, &package.files).is_some())
    }

    /// Whether each of the four tables that names one of `files` does so in `other` too.
    pub fn writes_like(&self, other: &Self, files: &[String]) -> bool {
        let mut pairs = self.tables().into_iter().zip(other.tables());
        pairs.all(|((_, own, _), (_, path, _))| {
            own == path || !files.iter().any(|file| **file == **own)
        })
    }

    /// The first of a unit's `files` that `holds` that.
    fn file_for<'f>(&self, holds: Holds, files: &'f [String]) -> Option<&'f String> {
        files.iter().find(|file| self.job_in_work(file).is_some_and(|job| job.1 == Some(holds)))
    }

    /// Where a guard would have the unit `name`, which has `files`, keep what `holds` names.
    fn place_beside(&self, files: &[String], holds: Holds, name: &str) -> Option<RepoPath> {
        let guards = self.guard.iter().filter(|guard| guard.holds == Some(holds));
        let mut places = guards.filter_map(|guard| guard.path.file_for_work(name));
        places.find(|place| is_beside(place, files))
    }
}

fn is_beside(path: &str, files: &[String]) -> bool {
    files.iter().any(|file| folder_of(file) == folder_of(path))
}

/// The `packages/ui/progress.txt` for `apps/{work}/progress.txt`, where `apps/` has only units of another kind.
fn in_own_folder(
    pattern: &RepoPath,
    name: &str,
    files: &[String],
    is_for_other_work: &dyn Fn(&str) -> bool,
) -> Option<RepoPath> {
    let (parent, rest) = pattern.split_once(&format!("/{WORK}/"))?;
    let folder = folder_called(files.first()?, name)?;
    let is_apart = !files.iter().any(|file| is_within(file, parent)) && is_for_other_work(parent);
    is_apart.then(|| RepoPath::known(&format!("{folder}/{rest}")))
}

/// The folder above `file` that has this `name`.
pub fn folder_called<'f>(file: &'f str, name: &str) -> Option<&'f str> {
    let mut folders = file.match_indices('/').map(|(slash, _)| &file[..slash]);
    folders.find(|folder| file_name(folder) == name)
}
