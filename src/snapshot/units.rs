//! The units of work at one version: their files, their open work, and when each changed.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use bstr::ByteSlice;

use super::layout::{is_about_its_folder, is_dated};
use super::{LEFT_BEHIND, MOVED_ON, Snapshot};
use crate::config::{Config, Holds, Package, WorkReason, file_name, is_under};
use crate::git::{FileKind, Id, Listing, Select};
use crate::memory::boxes::Boxes;
use crate::memory::label::{ItemState, STATUS, numbers_in};
use crate::memory::plan::Plan;
use crate::memory::text::same_text;

/// How many commits are read to find which unit changed last.
const LOOK_BACK: usize = 200;
/// Open boxes are leftovers once more commits than this have gone to other units.
const OTHERS_COMMITS: usize = 10;
/// They are too, in a unit that work has moved on from, if each stands beside so many ticks.
const NEARLY_DONE: usize = 4;

pub(super) struct Units {
    all: BTreeMap<String, WorkUnit>,
    /// Several of the rules for the active unit ask for it.
    changed_since_fork: OnceCell<Option<BTreeSet<String>>>,
}

#[derive(Default)]
struct WorkUnit {
    files: Vec<String>,
    /// What holds its steps: its tasks, or else its plan.
    steps: Option<Holds>,
    boxes: Boxes,
    /// 0 if it has changes that are not committed. Else its last commit's place among those that
    /// changed any unit, from 1. `None` if that lies further back than was read.
    age: Option<usize>,
    /// It holds only a plan, of which `finish` has put a copy in the archive.
    is_finished: bool,
}

impl WorkUnit {
    /// A list without boxes cannot say that it is done.
    fn is_open(&self) -> bool {
        self.steps.is_some() && !self.boxes.are_all_ticked() && !self.is_finished
    }

    /// Whether so many `commits` of code have come since any of its files changed.
    fn is_older_than(&self, commits: usize, notes: &Snapshot<'_>) -> bool {
        let age = |path: &String| notes.work_since(path).map_or(0, |since| since.code_commits);
        self.files.iter().all(|path| age(path) >= commits)
    }

    /// Whether one of its files was created since the last code.
    fn is_new(&self, notes: &Snapshot<'_>) -> bool {
        self.files.iter().any(|path| notes.is_newer_than_code(path).unwrap_or(false))
    }

    fn is_in_hand(&self, last: &Self, notes: &Snapshot<'_>) -> bool {
        self.boxes.ticked > 0 && !self.is_left_behind(last, notes)
    }

    /// Whether its open boxes are leftovers, given that `last` is the unit that changed last.
    fn is_left_behind(&self, last: &Self, notes: &Snapshot<'_>) -> bool {
        let is_nearly_done = self.boxes.ticked >= NEARLY_DONE * self.boxes.open.max(1);
        let is_outrun = self.age.is_none_or(|age| age > OTHERS_COMMITS);
        self.age != last.age && (is_nearly_done || is_outrun || self.is_older_than(MOVED_ON, notes))
    }
}

impl Units {
    pub fn of(notes: &Snapshot<'_>) -> Result<Self> {
        let config = &notes.config;
        let (committed, on_disk) = with_select(notes, |select| {
            anyhow::Ok((notes.listing(select)?, notes.files_on_disk(select)?))
        })?;
        let mut paths = BTreeSet::from_iter(on_disk);
        if !notes.is_work_tree() || notes.is_sparse() || paths.is_empty() {
            let files = committed.iter().filter(|(_, entry)| entry.kind == FileKind::File);
            paths.extend(files.map(|(path, _)| path.clone()));
        }
        let mut units: BTreeMap<String, WorkUnit> = BTreeMap::new();
        for path in paths {
            let Some((name, holds)) = config.job_in_work(&path) else { continue };
            let is_template = name.trim_matches(['_', '.']).eq_ignore_ascii_case("template");
            if is_template || file_name(&path).starts_with(name) && is_about_its_folder(&path) {
                continue;
            }
            let unit = units.entry(name.to_owned()).or_default();
            unit.steps =
                unit.steps.max(holds.filter(|holds| matches!(holds, Holds::Plan | Holds::Tasks)));
            unit.age = unit.age.or((!committed.contains_key(&path)).then_some(0));
            unit.files.push(path);
        }
        for unit in units.values_mut() {
            unit.read_steps(notes, &committed)?;
        }
        mark_finished(&mut units, notes, &committed)?;
        let mut units = Self { all: units, changed_since_fork: OnceCell::new() };
        units.find_ages(notes)?;
        Ok(units)
    }

    /// Walks back until it is clear which unit is the likeliest.
    fn find_ages(&mut self, notes: &Snapshot<'_>) -> Result<()> {
        let (mut next, mut age) = (notes.commit.filter(|_| self.all.len() > 1), 0);
        let has_open = self.all.values().any(WorkUnit::is_open);
        for _ in 0..LOOK_BACK {
            let Some(id) = next else { break };
            let commit = notes.repo.commit(id)?;
            next = commit.parents.first().copied();
            let Some(parent) = next else {
                self.all.values_mut().for_each(|unit| unit.age = unit.age.or(Some(age + 1)));
                break;
            };
            let before = notes.repo.tree_of(parent)?;
            if notes.repo.would_fetch(before)? {
                break;
            }
            let changed = changed_between(notes, before, commit.tree)?;
            age += usize::from(!changed.is_empty());
            let mut is_settled = false;
            for name in changed {
                let Some(unit) = self.all.get_mut(&name) else { continue };
                unit.age.get_or_insert(age);
                is_settled |= !has_open || unit.is_open();
            }
            next = next.filter(|_| !is_settled);
        }
        Ok(())
    }

    pub fn has(&self, name: &str) -> bool {
        self.all.contains_key(name)
    }

    pub fn files_of(&self, name: &str) -> &[String] {
        self.all.get(name).map_or(&[], |unit| &unit.files)
    }

    /// The nearest unit, other than `name`, that holds `file`. It need have no file yet.
    pub fn package_around(&self, name: &str, file: &str, config: &Config) -> Option<Package> {
        let folders = file.rmatch_indices('/').map(|(slash, _)| &file[..slash]);
        for folder in folders.filter(|folder| file_name(folder) != name) {
            let files = self.files_of(file_name(folder)).iter();
            let files: Vec<_> = files.filter(|own| is_under(own, folder)).cloned().collect();
            if !files.is_empty() || config.work_at(folder) == Some(file_name(folder)) {
                return Some(Package { folder: folder.to_owned(), files });
            }
        }
        None
    }

    /// The units inside the folder of the unit `package`, each with one of its files there.
    pub fn features_of(&self, package: &str, config: &Config) -> BTreeMap<&str, &str> {
        let mut features = BTreeMap::new();
        for (name, unit) in self.all.iter().filter(|(name, _)| *name != package) {
            let is_inside = |file: &&String| {
                file.split('/').any(|part| part == package)
                    && self
                        .package_around(name, file, config)
                        .is_some_and(|own| file_name(&own.folder) == package)
            };
            features.extend(unit.files.iter().find(is_inside).map(|file| (&**name, &**file)));
        }
        features
    }

    /// Whether units have files in `folder`, and none has any outside it.
    pub fn are_confined_to(&self, folder: &str) -> bool {
        let is_inside = |file: &String| is_under(file, folder);
        let mut there =
            self.all.values().filter(|unit| unit.files.iter().any(is_inside)).peekable();
        there.peek().is_some() && there.all(|unit| unit.files.iter().all(is_inside))
    }

    /// The unit of that name or folder, or else those whose names start so.
    pub fn called(&self, typed: &str) -> Vec<&str> {
        let last = file_name(typed.trim_end_matches('/'));
        match [typed, last, last.trim_end_matches(".md")]
            .iter()
            .find_map(|name| self.all.get_key_value(*name))
        {
            Some((name, _)) => vec![name],
            None => self.by_recency().filter(|name| name.starts_with(typed)).collect(),
        }
    }

    /// The names, from the one that changed last. Where that does not tell, the highest comes first,
    /// then one that was begun, then one with more files.
    pub fn by_recency(&self) -> impl Iterator<Item = &str> {
        let mut units: Vec<_> = self.all.iter().collect();
        units.sort_by_cached_key(|(name, unit)| {
            let is_begun = unit.is_open() && unit.boxes.ticked > 0;
            let number = leading_numbers(name);
            (unit.age.unwrap_or(usize::MAX), Reverse((number, is_begun, unit.files.len(), *name)))
        });
        units.into_iter().map(|(name, _)| &**name)
    }

    /// The unit that changed last, if that was later than `name` did.
    pub fn changed_after(&self, name: &str) -> Option<&str> {
        self.by_recency().next().filter(|last| self.all[*last].age != self.all[name].age)
    }

    /// Whether `name` is done and another unit has changed since, or is left behind for one with open work.
    pub fn is_overtaken(&self, name: &str, notes: &Snapshot<'_>) -> bool {
        let age = |unit: &WorkUnit| unit.age.unwrap_or(usize::MAX);
        let Some(own) = self.all.get(name) else { return false };
        let mut later = self.all.values().filter(|other| age(other) < age(own));
        match own.boxes.are_all_ticked() {
            true => later.next().is_some(),
            false => later.any(WorkUnit::is_open) && own.is_older_than(LEFT_BEHIND, notes),
        }
    }

    pub fn is_open(&self, name: &str) -> bool {
        self.all.get(name).is_some_and(WorkUnit::is_open)
    }

    pub fn open(&self) -> impl Iterator<Item = &str> {
        self.by_recency().filter(|name| self.is_open(name))
    }

    /// The one of `names` with open work that changed last, or else the last to change.
    pub fn likeliest(
        &self,
        names: &BTreeSet<&str>,
        notes: &Snapshot<'_>,
    ) -> Option<(&str, WorkReason)> {
        let mut recent: Vec<_> = self.by_recency().filter(|name| names.contains(name)).collect();
        if recent.iter().any(|name| self.is_open(name)) {
            recent.retain(|name| !self.all[*name].is_finished);
        }
        let last =
            *recent.iter().find(|name| self.all[**name].steps.is_some()).or(recent.first())?;
        let open = recent.iter().copied().find(|name| self.is_open(name));
        // A design that changed after every plan leads, unless open work is being ticked.
        let design = &self.all[recent[0]];
        let is_in_hand = |open: &str| self.all[open].is_in_hand(design, notes);
        if design.age != self.all[last].age && !open.is_some_and(is_in_hand) && design.is_new(notes)
        {
            return Some((recent[0], WorkReason::LastChange));
        }
        let Some(open) =
            open.filter(|name| !self.all[*name].is_left_behind(&self.all[last], notes))
        else {
            return Some((last, WorkReason::LastChange));
        };
        // Dated plans that nobody ticks stay open for ever, and a correction does not revive one.
        let is_untouched = is_dated(open) && self.all[open].boxes.ticked == 0;
        if is_untouched && !is_dated(last) && self.all[last].age != self.all[open].age {
            return Some((last, WorkReason::LastChange));
        }
        let is_later = |name: &&str| {
            is_dated(name) && name[..10] > open[..10] && self.all[*name].steps.is_some()
        };
        let later = recent
            .iter()
            .copied()
            .filter(|name| is_untouched && is_later(name))
            .min_by_key(|name| Reverse(&name[..10]));
        Some(later.map_or((open, WorkReason::OpenWork), |name| (name, WorkReason::Newest)))
    }

    /// The units that the branch has changed since it left the main line.
    pub fn changed_on_branch(&self, notes: &Snapshot<'_>) -> Result<BTreeSet<&str>> {
        if self.changed_since_fork.get().is_none() {
            drop(self.changed_since_fork.set(changed_since_fork(notes)?));
        }
        let Some(Some(changed)) = self.changed_since_fork.get() else { return Ok(BTreeSet::new()) };
        let is_changed = |name: &&str| changed.contains(*name) || self.all[*name].age == Some(0);
        Ok(self.by_recency().filter(is_changed).collect())
    }
}

impl WorkUnit {
    fn read_steps(&mut self, notes: &Snapshot<'_>, committed: &Listing) -> Result<()> {
        let holds_steps = |path: &&String| {
            notes.config.job_in_work(path).is_some_and(|job| job.1.is_some() && job.1 == self.steps)
        };
        let Some(path) = self.files.iter().find(holds_steps) else { return Ok(()) };
        let text = notes.text_or_nothing(path);
        self.boxes = Boxes::of(&text);
        // Where a task list is to follow, the phases of a plan are only those of the planning.
        let awaits_list = notes.config.as_written().tasks.path.is_per_work();
        if !self.boxes.any() && self.steps == Some(Holds::Plan) && !awaits_list {
            self.boxes = statuses_as_boxes(&text);
        }
        if let Some(entry) = committed.get(path).filter(|_| notes.is_work_tree())
            && !entry.id.names_blob(&text)
            && !notes.repo.blob(entry.id, path).is_ok_and(|blob| same_text(&blob, &text))
        {
            self.age = Some(0);
        }
        Ok(())
    }
}

/// Most commands come here, so the archive is listed only if some unit has an unedited plan and no tasks.
fn mark_finished(
    units: &mut BTreeMap<String, WorkUnit>,
    notes: &Snapshot<'_>,
    committed: &Listing,
) -> Result<()> {
    let may_be_finished = |unit: &WorkUnit| unit.steps == Some(Holds::Plan) && unit.age.is_none();
    if !units.values().any(may_be_finished) {
        return Ok(());
    }
    let archived: HashSet<_> =
        notes.archive_listing()?.into_values().map(|entry| entry.id).collect();
    let is_archived =
        |path: &String| committed.get(path).is_some_and(|entry| archived.contains(&entry.id));
    for unit in units.values_mut().filter(|unit| may_be_finished(unit)) {
        unit.is_finished = unit.files.iter().all(is_archived);
    }
    Ok(())
}

/// The steps of `plan`, if some line gives a status as done. Most plans have none, and are not parsed.
fn statuses_as_boxes(plan: &[u8]) -> Boxes {
    let is_done =
        |line: &[u8]| STATUS.value_in(line).and_then(ItemState::of_value) == Some(ItemState::Done);
    if !plan.lines().any(is_done) {
        return Boxes::default();
    }
    let steps = Plan::parse(plan).steps;
    let ticked = steps.iter().filter(|step| step.is_closed()).count();
    Boxes { ticked, open: steps.len() - ticked }
}

/// Calls `walk` with the part of a tree that belongs to units.
fn with_select<T>(notes: &Snapshot<'_>, walk: impl FnOnce(Select<'_>) -> T) -> T {
    let config = &notes.config;
    walk(Select {
        folder: &|folder| config.may_have_work_in(folder),
        file: &|path| config.work_of(path).is_some(),
    })
}

/// The units that the commits of the branch have changed. `None` if it did not leave a main line.
fn changed_since_fork(notes: &Snapshot<'_>) -> Result<Option<BTreeSet<String>>> {
    let Snapshot { repo, commit: Some(tip), tree: Some(tree), branch: Some(branch), .. } = notes
    else {
        return Ok(None);
    };
    // A clone may take any branch for the main line, but these are no branch of work.
    if matches!(&**branch, "main" | "master") {
        return Ok(None);
    }
    let mut main = None;
    for name in repo.main_lines(Some(branch))? {
        main = main.or(repo.find_ref(&format!("refs/heads/{name}"))?);
        main = main.or(repo.find_ref(&format!("refs/remotes/origin/{name}"))?);
    }
    let forks = main.map(|main| repo.merge_bases(*tip, main)).transpose()?.unwrap_or_default();
    let Some(fork) = forks.first() else { return Ok(None) };
    changed_between(notes, repo.tree_of(*fork)?, *tree).map(Some)
}

/// The units that have a new or changed file in `new`.
fn changed_between(notes: &Snapshot<'_>, old: Id, new: Id) -> Result<BTreeSet<String>> {
    let changes = with_select(notes, |select| notes.repo.changes(Some(old), new, select))?;
    let paths = changes.iter().filter(|(_, entry)| entry.is_some()).map(|(path, _)| path);
    Ok(paths.filter_map(|path| notes.config.work_of(path)).map(str::to_owned).collect())
}

/// The date or the number that `name` starts with.
fn leading_numbers(name: &str) -> Vec<u64> {
    let digits = name.bytes().take_while(u8::is_ascii_digit).count();
    numbers_in(&name.as_bytes()[..if is_dated(name) { 10 } else { digits }])
}
