//! Every entry of a log, rotated ones included, with its fields read once.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use anyhow::Result;

use crate::config::{is_under, is_within};
use crate::error::explain;
use crate::git::{Blob, Select};
use crate::memory::entry::{Entry, Event, Field};
use crate::memory::log::Log;
use crate::memory::meaning::bare_text;
use crate::memory::tally::Tally;
use crate::snapshot::Snapshot;

#[derive(Clone)]
pub struct Record {
    file: Blob,
    range: Range<usize>,
    heading: Vec<u8>,
    fields: Vec<(Field, String)>,
    pub event: Option<Event>,
    pub is_committed: bool,
    /// It belongs to the current attempt.
    pub is_own: bool,
}

impl Record {
    /// The entries of a file that is under no policy, oldest first.
    pub fn all_in(file: &Blob) -> Vec<Self> {
        Self::all_of(&Log::parse(file), file)
    }

    fn all_of(log: &Log<'_>, file: &Blob) -> Vec<Self> {
        let read = |entry: &Entry<'_>| {
            let fields = entry.fields();
            let event = fields.iter().find(|(field, _)| *field == Field::Event);
            Self {
                file: file.clone(),
                range: entry.range(),
                heading: entry.heading.to_vec(),
                event: event.and_then(|(_, name)| Event::named(name)),
                fields,
                is_committed: true,
                is_own: false,
            }
        };
        log.entries.iter().map(read).collect()
    }

    pub fn entry(&self) -> Entry<'_> {
        Entry {
            heading: &self.heading,
            bytes: &self.file[self.range.clone()],
            start: self.range.start,
        }
    }

    pub fn values(&self, wanted: Field) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(move |(field, _)| *field == wanted).map(|(_, value)| &**value)
    }

    pub fn value(&self, field: Field) -> Option<&str> {
        self.values(field).next()
    }

    /// `None` for an entry written by hand.
    pub fn attempt(&self) -> Option<&str> {
        self.value(Field::Attempt)
    }

    pub fn is(&self, event: Event) -> bool {
        self.event == Some(event)
    }

    /// Whether it says anything about the state of its attempt.
    pub fn bears_on_state(&self) -> bool {
        let bears =
            |field| matches!(field, Field::Failed | Field::Next | Field::Intent | Field::Event);
        self.fields.iter().any(|(field, _)| bears(*field))
    }

    pub fn key(&self) -> Key {
        Key::of(&self.entry())
    }

    /// Equal for entries that tell of the same thing. The end of an attempt is told in its own log,
    /// and in other words in that of each retry.
    pub fn occurrence(&self) -> Key {
        if !self.is(Event::Abandon) {
            return self.key();
        }
        let mut hasher = DefaultHasher::new();
        (self.attempt(), self.value(Field::Reason)).hash(&mut hasher);
        Key(hasher.finish())
    }
}

/// Equal for two entries that say the same, however they are formatted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u64);

impl Key {
    pub fn of(entry: &Entry<'_>) -> Self {
        let mut hasher = DefaultHasher::new();
        bare_text(entry.bytes).hash(&mut hasher);
        Self(hasher.finish())
    }
}

impl Snapshot<'_> {
    /// The entries of the log that the commit has at `path`.
    pub fn committed_records(&self, path: &str) -> Result<Vec<Record>> {
        Ok(Record::all_in(&self.committed(path)?.unwrap_or_default()))
    }

    /// The files that `log rotate` wrote, committed or not, oldest first.
    pub fn rotated_files(&self) -> Result<Vec<String>> {
        let home = self.config.rotation_folder();
        self.files(Select {
            folder: &|folder| is_within(&home, folder),
            file: &|path| is_under(path, &home),
        })
    }

    /// The rotated files and then the log.
    pub(super) fn log_files(&self) -> Result<Vec<String>> {
        let mut paths = self.rotated_files()?;
        paths.push(self.config.log.path.to_string());
        Ok(paths)
    }

    /// What the commit's log and rotated files hold.
    pub fn tally(&self) -> Result<Tally<Key>> {
        let (paths, mut files) = (self.log_files()?, Vec::new());
        for path in &paths {
            let bytes = self.committed(path)?.unwrap_or_default();
            files.push(self.parse_log(path, &bytes).entries.iter().map(Key::of).collect());
        }
        Ok(each_once(files, |key| *key).into_iter().collect())
    }

    /// The entries of the rotated files as they are now, and then those of `log`.
    pub fn records_up_to(&self, log: &Blob) -> Result<Vec<Record>> {
        let (paths, mut files) = (self.log_files()?, Vec::new());
        for path in &paths {
            let is_log = *path == *self.config.log.path;
            let file = if is_log { log.clone() } else { self.current(path)?.unwrap_or_default() };
            files.push(Record::all_of(&self.parse_log(path, &file), &file));
        }
        Ok(each_once(files, Record::key))
    }

    /// The committed entries, then the work tree's new ones: wiping the file changes no state.
    /// A file that cannot be read adds to `problems`.
    pub fn records(&self, problems: &mut Vec<String>) -> Result<Vec<Record>> {
        let mut or_nothing = |read: Result<Option<Blob>>| {
            read.unwrap_or_else(|error| {
                problems.push(explain(&error));
                None
            })
        };
        let (paths, mut committed, mut on_disk) = (self.log_files()?, Vec::new(), Vec::new());
        for path in &paths {
            let old = or_nothing(self.committed(path)).unwrap_or_default();
            on_disk.push(or_nothing(self.on_disk(path)).unwrap_or_else(|| old.clone()));
            committed.push(old);
        }
        problems.dedup();
        let read = |files: &[Blob]| -> Vec<Vec<Record>> {
            let files = paths.iter().zip(files);
            files.map(|(path, file)| Record::all_of(&self.parse_log(path, file), file)).collect()
        };
        let once = |files| each_once(files, Record::key);
        let mut now = read(&on_disk);
        if !on_disk.iter().zip(&committed).all(|(new, old)| new.starts_with(old)) {
            return Ok(combined(once(read(&committed)), once(now)));
        }
        for (records, old) in now.iter_mut().zip(&committed) {
            for record in records {
                let length = record.entry().bytes.trim_ascii_end().len();
                record.is_committed = record.range.start + length <= old.len();
            }
        }
        Ok(once(now))
    }
}

/// The entries of `files`. One that several files hold is one entry: both sides of a merge may have
/// rotated it, or a rebase may have replayed it after its squash was rotated.
fn each_once<T>(mut files: Vec<Vec<T>>, key: impl Fn(&T) -> Key) -> Vec<T> {
    if files.len() == 1 {
        return files.remove(0);
    }
    let (mut entries, mut most) = (Vec::new(), HashMap::<Key, usize>::new());
    for file in files {
        let mut own = HashMap::<Key, usize>::new();
        for entry in file {
            let key = key(&entry);
            let (own, most) = (own.entry(key).or_default(), most.entry(key).or_default());
            *own += 1;
            if own > most {
                *most = *own;
                entries.push(entry);
            }
        }
    }
    entries
}

fn combined(mut committed: Vec<Record>, on_disk: Vec<Record>) -> Vec<Record> {
    let mut known: Tally<Key> = committed.iter().map(Record::key).collect();
    let mut new: Vec<_> = on_disk.into_iter().filter(|record| !known.take(&record.key())).collect();
    new.iter_mut().for_each(|record| record.is_committed = false);
    // The newest entry may have grown by some lines.
    if let (Some(old), Some(first)) = (committed.last(), new.first())
        && known.has(&old.key())
        && first.entry().text().starts_with(&old.entry().text())
    {
        committed.pop();
    }
    committed.extend(new);
    committed
}
