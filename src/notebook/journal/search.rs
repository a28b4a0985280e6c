//! Looking for entries wherever they would not be lost.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use super::entries::{self, key_of};
use super::items;
use super::store::{Journal, JournalEntry, Piece};
use crate::config::{Config, is_named_after, is_under, is_within};
use crate::git::{FileKind, Id, Listing, Repo, Select, digest};
use crate::guard::rules::significant;
use crate::memory::blocks::EntryBlock;
use crate::notebook::Notebook;
use crate::snapshot::{Files, disk};

const STASHES: usize = 1000;
/// The archives of finished attempts are searched at this many tips beside `HEAD`, the newest.
/// Most tips share them, and walking them at each would be quadratic.
const DEEP_TIPS: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Whereabouts {
    Nowhere,
    /// In a work tree, an index or a stash, where it may yet be lost.
    Uncommitted,
    Committed,
    /// Someone reworded it in this work tree, or took it out by hand where that is allowed.
    Edited,
}

/// The tips of all that keeps a commit: `HEAD`, branches, abandoned attempts, remotes and tags.
pub fn kept_commits(repo: &Repo) -> Result<Vec<Id>> {
    let mut tips = Vec::from_iter(repo.head()?);
    for prefix in ["refs/heads/", "refs/scratch/", "refs/remotes/", "refs/tags/"] {
        tips.extend(repo.refs(prefix)?.into_iter().map(|(_, id)| id));
    }
    Ok(tips)
}

pub struct Search<'a> {
    notebook: &'a Notebook,
    entries: Vec<(JournalEntry, Whereabouts)>,
    /// The files that some of them were in.
    files: BTreeSet<String>,
    written: HashSet<&'a String>,
    /// The keys of what is known in its own right, and so is no other entry reworded.
    distinct: HashSet<String>,
    read: HashSet<Id>,
}

impl<'a> Search<'a> {
    pub fn new(notebook: &'a Notebook, entries: Vec<JournalEntry>, journal: &'a Journal) -> Self {
        let keys = entries.iter().map(|entry| &entry.key);
        Self {
            notebook,
            files: entries.iter().filter_map(|entry| entry.file.clone()).collect(),
            distinct: keys.chain(&journal.written).cloned().collect(),
            entries: entries.into_iter().map(|entry| (entry, Whereabouts::Nowhere)).collect(),
            written: journal.written.iter().collect(),
            read: HashSet::new(),
        }
    }

    fn is_over(&self) -> bool {
        self.entries.iter().all(|(_, found)| *found != Whereabouts::Nowhere)
    }

    /// The likeliest places come first, and the search ends when all is found.
    pub fn everywhere(mut self) -> Result<Vec<(JournalEntry, Whereabouts)>> {
        if self.is_over() {
            return Ok(self.entries);
        }
        let Notebook { repo, config, .. } = self.notebook;
        let files = self.files.clone();
        let usual = [&*config.log.path, &config.lessons.path, &config.tasks.path];
        let others = files.iter().map(String::as_str).filter(|file| !usual.contains(file));
        let live: Vec<_> = usual.into_iter().chain(others).collect();
        let holds_live = |folder: &str| live.iter().any(|path| is_under(path, folder));
        let select = Select {
            folder: &|folder| {
                holds_live(folder)
                    || config.may_archive_in(folder)
                    || !files.is_empty() && config.may_guard_in(folder)
            },
            file: &|path| {
                live.contains(&path)
                    || config.is_archive(path)
                    || may_have_text_of(config, &files, path)
            },
        };
        let (notes, rotated) = (self.notebook.notes()?, config.rotation_folder());
        self.in_objects(notes.listing(select)?, Whereabouts::Committed)?;
        for path in &live {
            let bytes = notes.get(path)?.unwrap_or_default();
            self.in_file(path, &bytes, Whereabouts::Uncommitted, Whereabouts::Edited);
        }
        for stash in repo.reflog("refs/stash", STASHES)? {
            // Its further parents hold the index and the untracked files.
            for id in [stash].into_iter().chain(repo.commit(stash)?.parents.into_iter().skip(1)) {
                self.in_commit(id, notes.tree, select, Whereabouts::Uncommitted)?;
            }
        }
        let folder = &|folder: &str| holds_live(folder) || is_within(&rotated, folder);
        for (rank, tip) in self.newest_tips()?.into_iter().enumerate() {
            let select = if rank < DEEP_TIPS { select } else { Select { folder, ..select } };
            self.in_commit(tip, notes.tree, select, Whereabouts::Committed)?;
        }
        if !self.is_over() {
            self.in_objects(repo.staged(select)?, Whereabouts::Uncommitted)?;
            self.in_work_trees(select)?;
        }
        for path in &live {
            self.settle_edited(path, &notes.get(path)?.unwrap_or_default());
        }
        Ok(self.entries)
    }

    fn newest_tips(&self) -> Result<Vec<Id>> {
        let (repo, mut tips) = (&self.notebook.repo, Vec::new());
        for tip in if self.is_over() { Vec::new() } else { kept_commits(repo)? } {
            let Some(id) = repo.peel(tip)? else { continue };
            let commit = repo.commit(id)?;
            tips.push((std::cmp::Reverse(commit.time), commit.id));
        }
        tips.sort();
        tips.dedup();
        Ok(tips.into_iter().map(|(_, id)| id).collect())
    }

    /// Looks at the files in which commit `id` differs from the tree `head`.
    fn in_commit(
        &mut self,
        id: Id,
        head: Option<Id>,
        select: Select<'_>,
        place: Whereabouts,
    ) -> Result<()> {
        if self.is_over() {
            return Ok(());
        }
        let repo = &self.notebook.repo;
        let changes = repo.changes(head, repo.tree_of(id)?, select)?.into_iter();
        self.in_objects(changes.filter_map(|(path, file)| Some((path, file?))).collect(), place)
    }

    fn in_objects(&mut self, files: Listing, place: Whereabouts) -> Result<()> {
        let Notebook { repo, config, .. } = self.notebook;
        let mut files = Vec::from_iter(files);
        files.sort_by_key(|(path, _)| config.is_archive(path));
        for (path, file) in files.into_iter().filter(|(_, file)| file.kind == FileKind::File) {
            // A partial clone is not made to fetch other people's branches for this.
            if !self.is_over() && self.read.insert(file.id) && repo.has(file.id)? {
                self.in_file(&path, &repo.unlimited_blob(file.id, &path)?, place, place);
            }
        }
        Ok(())
    }

    fn in_work_trees(&mut self, select: Select<'_>) -> Result<()> {
        let Notebook { repo, root, .. } = self.notebook;
        let others = repo.work_dirs()?.into_iter().filter(|other| other != root);
        for root in [root.clone()].into_iter().chain(others) {
            for path in disk::list_in(&root, select)? {
                let bytes = disk::read_raw_in(&root, &path).ok().flatten().unwrap_or_default();
                self.in_file(&path, &bytes, Whereabouts::Uncommitted, Whereabouts::Uncommitted);
            }
        }
        Ok(())
    }

    /// Marks what the file holds, `whole` or `reworded`.
    fn in_file(&mut self, path: &str, bytes: &[u8], whole: Whereabouts, reworded: Whereabouts) {
        let missing = self.entries.iter_mut().filter(|(_, found)| *found == Whereabouts::Nowhere);
        let (entries, items): (Vec<_>, Vec<_>) =
            missing.partition(|(entry, _)| entry.piece == Piece::LogEntry);
        if !items.is_empty() {
            let config = &self.notebook.config;
            let mut keys = items::keys(config, path, bytes);
            if !items::is_task_list(config, path) && may_have_text_of(config, &self.files, path) {
                keys.extend(items::in_task_list(path, bytes).into_iter().map(|item| item.key));
            }
            for (_, found) in items.into_iter().filter(|(item, _)| keys.contains(&item.key)) {
                *found = whole;
            }
        }
        if entries.is_empty() {
            return;
        }
        let lines = significant(bytes);
        let mut log = Held::new(entries::split(bytes, &lines), &self.distinct);
        for (entry, found) in entries {
            match log.find(entry) {
                Some(Likeness::Whole) => *found = whole,
                Some(Likeness::Reworded) => *found = reworded,
                None => {}
            }
        }
    }

    /// Lessons and tasks may be reworded by hand, and what was written by hand may be taken out again.
    /// But a file that is as it was committed, or gone, has been thrown back and not edited.
    fn settle_edited(&mut self, path: &str, bytes: &[u8]) {
        let config = &self.notebook.config;
        if self.is_over() || bytes.is_empty() {
            return;
        }
        let mut unknown = items::read(config, path, bytes);
        unknown.retain(|item| !self.distinct.contains(&item.key));
        let version = digest(bytes);
        for (entry, found) in &mut self.entries {
            let was_edited = !entry.added_to.is_empty() && !entry.added_to.contains(&version);
            if *found != Whereabouts::Nowhere || entry.path(config) != path || !was_edited {
                continue;
            }
            let is_its_copy = |item: &items::JournalItem| {
                item.piece == entry.piece && items::are_alike(&item.text, &entry.text)
            };
            // A blocker ends when its task is reopened or closed.
            let may_go = entry.piece == Piece::Blocker || !self.written.contains(&entry.key);
            if may_go || unknown.iter().any(is_its_copy) {
                *found = Whereabouts::Edited;
            }
        }
    }
}

/// Whether one of `files` may have moved to `path`, or tasks from it.
fn may_have_text_of(config: &Config, files: &BTreeSet<String>, path: &str) -> bool {
    let is_namesake = |file: &String| is_named_after(path, file);
    !files.is_empty() && (items::is_task_list(config, path) || files.iter().any(is_namesake))
}

enum Likeness {
    Whole,
    /// It has the same heading or the same body.
    Reworded,
}

/// The entries that one file holds.
struct Held<'a> {
    all: Vec<EntryBlock<'a>>,
    by_heading: HashMap<&'a [u8], Vec<EntryBlock<'a>>>,
    distinct: &'a HashSet<String>,
    /// The first lines of those that already stand for a reworded entry.
    taken: HashSet<usize>,
}

impl<'a> Held<'a> {
    fn new(all: Vec<EntryBlock<'a>>, distinct: &'a HashSet<String>) -> Self {
        let mut by_heading: HashMap<_, Vec<_>> = HashMap::new();
        for block in &all {
            by_heading.entry(block.first().text).or_default().push(*block);
        }
        Self { all, by_heading, distinct, taken: HashSet::new() }
    }

    fn find(&mut self, entry: &JournalEntry) -> Option<Likeness> {
        let lines = significant(&entry.text);
        let sought = EntryBlock::new(&lines)?;
        let namesakes = self.by_heading.get(sought.first().text).map_or(&[][..], Vec::as_slice);
        if namesakes.iter().any(|block| block.texts().eq(sought.texts())) {
            return Some(Likeness::Whole);
        }
        let has_its_body = |block: &&EntryBlock<'_>| {
            lines.len() > 1 && block.texts().skip(1).eq(sought.texts().skip(1))
        };
        for block in namesakes.iter().chain(self.all.iter().filter(has_its_body)) {
            let key = key_of(*block);
            let is_another = self.distinct.contains(&key) || entry.namesakes.contains(&key);
            if !is_another && self.taken.insert(block.first().number) {
                return Some(Likeness::Reworded);
            }
        }
        None
    }
}
