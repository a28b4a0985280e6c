//! Writing to the log: one entry more, or old entries moved to the archive.

use std::collections::HashMap;

use anyhow::Result;
use serde::Serialize;

use super::{Notebook, now};
use crate::config::{CONFIG_PATH, LogTable, file_name, is_under, is_within};
use crate::error::refuse;
use crate::git::{FileKind, Select, digest};
use crate::guard::secrets;
use crate::memory::canon;
use crate::memory::cut::touches;
use crate::memory::entry::{Draft, Entry};
use crate::memory::label::Names;
use crate::memory::log::{
    EMPTY_LOG, Log, Order, is_dated_or_numbered, is_ours, running, session_at_end,
};
use crate::memory::passage::Topic;
use crate::memory::tally::Tally;
use crate::memory::text::reject_utf16;

/// More sections of a working file that describe the project, and tell of no session.
const REFERENCE: Names = Names(
    "tech stack|technology stack|project structure|file structure|technical debt|deployment|deployment status|\
     timeline|implementation timeline|roadmap|milestones|todo|backlog|setup|commands|key files",
);

/// `draft` as an entry of `log`, unless it holds a secret.
pub fn entry_for(
    table: &LogTable,
    log: &Log<'_>,
    draft: &Draft,
    plan: Option<&str>,
) -> Result<String> {
    let entry = draft.render(now()?, plan, log.style(table.policy));
    secrets::refuse_in("the entry", &entry)?;
    Ok(entry)
}

#[derive(Serialize)]
pub struct Rotation {
    pub moved: usize,
    pub kept: usize,
    /// The archive file, if any entry moved.
    pub path: Option<String>,
}

impl Notebook {
    /// The log to build on. One that a sparse checkout left out, or that was deleted, is not empty.
    pub fn log_text(&self) -> Result<Vec<u8>> {
        self.log_at(&self.config.log.path)
    }

    pub fn log_at(&self, path: &str) -> Result<Vec<u8>> {
        if let Some(bytes) = self.read(path)? {
            return Ok(bytes);
        }
        let staged = self.repo.staged_among(&[path])?.remove(path);
        let staged = staged.filter(|entry| entry.kind == FileKind::File);
        let blob = match (staged, self.repo.head()?) {
            (Some(entry), _) => Some(self.repo.blob(entry.id, path)?),
            (None, Some(head)) => self.repo.file(self.repo.tree_of(head)?, path)?,
            (None, None) => None,
        };
        let bytes = blob.map_or_else(|| EMPTY_LOG.into(), |blob| blob.to_vec());
        reject_utf16(path, &bytes)?;
        Ok(bytes)
    }

    /// The log's own order, unless its policy allows new text only at the end.
    pub fn order_for(&self, table: &LogTable, log: &Log<'_>) -> Order {
        let must_append = table.policy.only_appends() && self.root.join(CONFIG_PATH).exists();
        if must_append { Order::OldestFirst } else { log.order }
    }

    /// Adds one whole entry, and returns its text.
    pub fn append_entry(&self, draft: &Draft, plan: Option<&str>) -> Result<String> {
        let writer = self.lock()?;
        let (table, old) = (&self.config.log, self.log_text()?);
        let log = Log::parse(&old);
        let entry = entry_for(table, &log, draft, plan)?;
        writer.write(&table.path, &log.with(entry.as_bytes(), self.order_for(table, &log)))?;
        // The entry is written, so a journal that cannot be kept is no failure.
        drop(self.journal_entry(entry.as_bytes()));
        Ok(entry)
    }

    /// Moves all but the newest `keep` entries to a new archive file. Entries that hold canon stay,
    /// and so do a working file's sections such as "Next steps".
    pub fn rotate_log(&self, keep: usize) -> Result<Rotation> {
        let writer = self.lock()?;
        let bytes = self.log_text()?;
        let log = self.notes()?.parse_log(&self.config.log.path, &bytes);
        let regions = canon::regions(&bytes);
        let is_working_file = self.config.log.policy.is_for_working_files();
        let order = log.order;
        let entries = if is_working_file { sessions(&bytes, &log.entries) } else { log.entries };
        let mut moved = entries[..entries.len().saturating_sub(keep)].to_vec();
        moved.retain(|entry| !touches(&entry.range(), &regions));
        moved.sort_by_key(|entry| entry.start);
        let kept = entries.len() - moved.len();
        if moved.is_empty() {
            return Ok(Rotation { moved: 0, kept, path: None });
        }
        let archived = bstr::concat(moved.iter().map(|entry| entry.bytes));
        let path = self.next_rotation_path(&archived)?;
        if self.ignores_only_copy(&self.config.log.path, &path)? {
            refuse!(
                "git ignores {path}, so no entry can move there";
                "`git check-ignore -v {path}` shows the pattern to change"
            );
        }
        // The archive comes first, so that a crash in between doubles entries and loses none.
        self.write_to_archive(&writer, &self.config.log.path, &path, &archived)?;
        let rest = running(order, without(&bytes, &moved));
        if let Err(error) = writer.write(&self.config.log.path, &rest) {
            writer.remove(&path)?;
            self.drop_copy(&path);
            return Err(error);
        }
        Ok(Rotation { moved: moved.len(), kept, path: Some(path) })
    }

    /// The number keeps the files in order, and the digest keeps two branches' files apart.
    fn next_rotation_path(&self, bytes: &[u8]) -> Result<String> {
        let home = self.config.rotation_folder();
        let select = Select {
            folder: &|folder| is_within(&home, folder),
            file: &|path| is_under(path, &home),
        };
        let paths = self.list(select)?.into_iter().chain(self.repo.staged(select)?.into_keys());
        let numbers =
            paths.filter_map(|path| file_name(&path).split('-').next()?.parse::<u32>().ok());
        let number = numbers.max().unwrap_or(0).saturating_add(1);
        Ok(format!(
            "{home}/{number:04}-{}-{}",
            &digest(bytes)[..6],
            file_name(&self.config.log.path)
        ))
    }
}

/// The `entries` of `bytes` without the undated sections that have a known name or frame the dated ones. A name that comes again
/// belongs to the sessions, so each such section is joined to the entry above it.
fn sessions<'a>(bytes: &'a [u8], entries: &[Entry<'a>]) -> Vec<Entry<'a>> {
    // A command's entry goes below a template's last sections, which still frame the others.
    let theirs: Vec<_> = entries.iter().copied().filter(|entry| !is_ours(entry.heading)).collect();
    let mut frame = Vec::new();
    if entries.iter().filter(|entry| is_dated_or_numbered(entry)).count() > 1 {
        frame = [frame_of(entries), frame_of(&theirs)].concat();
    }
    let is_section = |entry: &Entry<'_>| {
        frame.contains(&entry.start)
            || !is_session(entry)
                && (Topic::of(entry.heading).is_some() || REFERENCE.name(entry.heading))
    };
    let (sections, mut sessions): (Vec<_>, Vec<_>) = entries.iter().copied().partition(is_section);
    let uses: Tally<_> = sections.iter().map(|section| section.heading).collect();
    let repeated = sections.iter().filter(|section| uses.count(section.heading) > 1);
    if sessions.is_empty() {
        return repeated.copied().collect();
    }
    let ends: HashMap<_, _> = repeated.map(|part| (part.start, part.range().end)).collect();
    for session in &mut sessions {
        while let Some(end) = ends.get(&session.range().end) {
            session.bytes = &bytes[session.start..*end];
        }
    }
    sessions
}

fn is_session(entry: &Entry<'_>) -> bool {
    is_dated_or_numbered(entry)
        || entry.bytes.starts_with(b"# ") && session_at_end(entry.heading).is_some()
}

/// Where the few undated sections start that stand above or below all dated entries, as a template's do.
fn frame_of(entries: &[Entry<'_>]) -> Vec<usize> {
    const MOST: usize = 4;
    let mut in_order = entries.to_vec();
    in_order.sort_by_key(|entry| entry.start);
    let runs: Vec<_> = in_order.split(is_dated_or_numbered).collect();
    let uses: Tally<_> = entries.iter().map(|entry| entry.heading).collect();
    let [top, .., bottom] = runs[..] else { return Vec::new() };
    let few = [top, bottom].into_iter().filter(|run| run.len() <= MOST).flatten();
    few.filter(|entry| uses.count(entry.heading) == 1).map(|entry| entry.start).collect()
}

/// `bytes` without `entries`, which are some of its own.
pub fn without(bytes: &[u8], entries: &[Entry<'_>]) -> Vec<u8> {
    let mut gaps: Vec<_> = entries.iter().map(Entry::range).collect();
    gaps.sort_by_key(|gap| gap.start);
    let starts = [0].into_iter().chain(gaps.iter().map(|gap| gap.end));
    let ends = gaps.iter().map(|gap| gap.start).chain([bytes.len()]);
    bstr::concat(starts.zip(ends).map(|(start, end)| &bytes[start..end]))
}
