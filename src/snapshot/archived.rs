//! The units of work that were put away, by us or by another tool.

use anyhow::Result;

use super::layout::{is_about_its_folder, is_dated};
use super::{Files, Snapshot, TaskList};
use crate::config::{folder_of, is_under, is_within};
use crate::git::{Id, Listing, Select};

const STORES: [&str; 3] = ["archive", "completed", "done"];
/// What lists the steps of a unit that has a folder.
const LISTS: [&str; 2] = ["tasks.md", "plan.md"];
/// How many commits are read to find which unit was put away last.
const LOOK_BACK: usize = 48;

/// The unit whose steps `path` lists, if it lies in a folder for finished work.
fn unit_of(path: &str) -> Option<&str> {
    let mut parts = path.rsplit('/');
    let (file, folder) = (parts.next()?, parts.next()?);
    if STORES.contains(&folder) {
        return file.strip_suffix(".md").filter(|_| !is_about_its_folder(path));
    }
    (LISTS.contains(&file) && STORES.contains(&parts.next()?)).then_some(folder)
}

fn date_of(path: &str) -> Option<&str> {
    unit_of(path).filter(|name| is_dated(name)).map(|name| &name[..10])
}

impl Snapshot<'_> {
    /// The committed files of our own archive.
    pub fn archive_listing(&self) -> Result<Listing> {
        let archive = &*self.config.archive;
        self.listing(Select {
            folder: &|folder| is_within(folder, archive) || is_under(archive, folder),
            file: &|path| is_under(path, archive),
        })
    }

    /// Where the file of a unit went that was at `path`, if that unit was put away after the commit `since`.
    /// Its name may have gained a date.
    pub fn put_away_since(&self, since: Id, path: &str) -> Result<Option<String>> {
        let Some(at) = self.config.work_of(path).and_then(|unit| path.rfind(unit)) else {
            return Ok(None);
        };
        if self.get(path)?.is_some() {
            return Ok(None);
        }
        let home = folder_of(&path[..at]);
        let homes = [home, folder_of(home.trim_end_matches('/'))];
        let stores = homes.map(|home| STORES.map(|store| format!("{home}{store}/"))).concat();
        let name = &path[home.len()..];
        let file = &|other: &str| {
            let mut dates =
                stores.iter().filter_map(|store| other.strip_prefix(store)?.strip_suffix(name));
            dates.any(|date| date.is_empty() || date.len() == "2026-01-02-".len() && is_dated(date))
        };
        let folder = &|folder: &str| {
            stores.iter().any(|store| is_under(store, folder) || folder.starts_with(store))
        };
        let older = self.at(since)?.list(Select { folder, file })?;
        Ok(self
            .list(Select { folder, file })?
            .into_iter()
            .filter(|path| !older.contains(path))
            .max())
    }

    /// The steps of the unit with the latest date in its name or, where that does not tell, of the one that
    /// was committed last.
    pub fn last_archived_list(&self) -> Result<Option<TaskList>> {
        let config = &self.config;
        if config.guard.is_empty() {
            return Ok(None);
        }
        let folder = &|folder: &str| config.may_guard_in(folder);
        let file = &|path: &str| {
            unit_of(path).is_some()
                && config.guarding(path).is_some()
                && !config.is_archive(path)
                && config.holds(path).is_empty()
        };
        let mut paths = self.committed_files(Select { folder, file })?;
        let last_day = paths.iter().filter_map(|path| date_of(path)).max().map(str::to_owned);
        paths.retain(|path| date_of(path).is_none_or(|day| Some(day) == last_day.as_deref()));
        let Some(path) = self
            .changed_last(&paths)?
            .into_iter()
            .max_by_key(|path| (date_of(path).is_some(), path.clone()))
        else {
            return Ok(None);
        };
        Ok(Some(TaskList::parse(&path, &self.committed(&path)?.unwrap_or_default(), None)?))
    }

    /// Those of `paths` that the newest commit to any of them changed, or all if there is no such commit nearby.
    fn changed_last(&self, paths: &[String]) -> Result<Vec<String>> {
        let select = Select {
            folder: &|folder| self.config.may_guard_in(folder),
            file: &|path| paths.iter().any(|known| known == path),
        };
        // In a partial clone, each step back may be a round trip to the remote.
        let Some(tip) = self.commit.filter(|_| paths.len() > 1 && !self.repo.is_partial()) else {
            return Ok(paths.to_vec());
        };
        for commit in self.repo.first_parent_line(tip, None, LOOK_BACK)? {
            let changes = self.repo.changes_of(&commit, select)?;
            if !changes.is_empty() {
                return Ok(changes.into_keys().collect());
            }
        }
        Ok(paths.to_vec())
    }
}
