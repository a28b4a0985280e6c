//! Working out a working file, or a file for the archive, that has what a finding lost.

use std::collections::HashSet;

use anyhow::Result;

use super::mend::{Mender, source};
use crate::config::file_name;
use crate::git::Blob;
use crate::guard::rules::Remedy;
use crate::guard::{Finding, Quote};
use crate::memory::blocks::surplus;
use crate::memory::living;
use crate::memory::living::records::{self, JsonFormat};
use crate::memory::markdown::unmarked;
use crate::memory::tally::Tally;
use crate::memory::text::{Line, count, filled_lines};
use crate::snapshot::Files;

impl Mender<'_> {
    /// Puts back what a working file lost in the change from `old` to `after`.
    pub(super) fn restore_passages(
        &mut self,
        finding: &Finding,
        settled: &HashSet<usize>,
        old: &[Blob],
        after: &[u8],
    ) -> Result<()> {
        let path = &self.moved_to(&finding.path, old)?.unwrap_or(finding.path.clone());
        let current = self.files.get(path)?;
        // A file that was moved or deleted after the loss is not made again for a part of its text.
        let is_gone = current.is_none() && !after.is_empty();
        let to_archive = self.to_archive
            || is_gone
                && !self.notebook.repo.is_ignored(&self.notebook.free_archive_path(path)?)?;
        let current = current.unwrap_or_default();
        let [then, now] = [after, &current].map(unmarked_lines);
        let mut returned = Tally::of(&surplus(&now, &then));
        let mut is_still_lost = |quote: &&Quote| !returned.take(unmarked(&quote.text));
        let mut lost: Vec<_> = finding.harm.lost.iter().filter(&mut is_still_lost).collect();
        if lost.is_empty() {
            return Ok(());
        }
        let gone_too = gone_with(finding, settled, old, after);
        lost.extend(gone_too.iter().filter(is_still_lost));
        let lines = count(lost.len(), "line");
        if to_archive {
            let place = self.notebook.free_archive_path(path)?;
            let archived = self.files.get(&place)?.unwrap_or_default();
            let bytes = [&archived[..], &with_lines_back(b"", old, &lost)].concat();
            self.set(&place, Some(bytes), format!("took in {lines} that {path} dropped"))
        } else {
            self.set(path, Some(with_lines_back(&current, old, &lost)), format!("put back {lines}"))
        }
    }

    /// The new file of the same name that has most lines of `path`, if the next commit moves it there.
    fn moved_to(&self, path: &str, old: &[Blob]) -> Result<Option<String>> {
        let ([old], Some(None)) = (old, self.files.edits().get(path)) else { return Ok(None) };
        let lines = unmarked_lines(old);
        let mut heirs = Vec::new();
        for (other, bytes) in self.files.edits() {
            if let Some(bytes) = bytes
                && file_name(other) == file_name(path)
                && !self.config().holds(other).is_empty()
                && !self.files.has(other)?
            {
                heirs.push((surplus(&lines, &unmarked_lines(bytes)).len(), other));
            }
        }
        let nearest = heirs.into_iter().min().filter(|(lacking, _)| lacking * 2 < lines.len());
        Ok(nearest.map(|(_, other)| other.clone()))
    }

    /// Makes `path` JSON again, and puts back the records with these `titles`. Where they cannot
    /// go back, because others have their ids, the `old` versions go to the archive.
    pub(super) fn restore_records(
        &mut self,
        path: &str,
        old: &[Blob],
        format: JsonFormat,
        titles: &[String],
    ) -> Result<()> {
        let current = self.files.get(path)?;
        let whole = old.iter().find(|old| !old.is_empty() && format.parse(old).is_ok());
        let Some(whole) = whole.map(|whole| whole.to_vec()) else { return Ok(()) };
        if current.as_ref().map_or(!self.to_archive, |bytes| format.parse(bytes).is_err()) {
            self.overwritten.insert(path.to_owned());
            self.set(path, Some(whole.clone()), "restored its last version that parses".into())?;
        }
        let current = self.files.get(path)?;
        let titles = &with_rest_of_cut(format, &whole, current.as_deref(), titles);
        let remedy = Remedy::RecordsBack(format, titles.clone());
        let mended = current.as_ref().filter(|_| !self.to_archive);
        match mended.and_then(|bytes| with_records_back(format, bytes, old, titles)) {
            Some(bytes) if self.meets(path, Some(&bytes), &remedy)? => {
                self.set(path, Some(bytes), format!("put back {}", count(titles.len(), "record")))
            }
            _ if self.meets(path, current.as_deref(), &remedy)? => Ok(()),
            _ => {
                let place = self.notebook.free_archive_path(path)?;
                // In a merge, the first parent may be the one that took their ids.
                let has_them = |old: &&Blob| {
                    let held = titles_in(format, old);
                    titles.iter().any(|title| held.contains(title))
                };
                let archived = self.files.get(&place)?.or(old.iter().find(has_them).cloned());
                let archived = archived.map_or(whole, |bytes| bytes.to_vec());
                let bytes = with_records_back(format, &archived, old, titles).unwrap_or(archived);
                self.set(&place, Some(bytes), format!("took in the records that {path} dropped"))
            }
        }
    }
}

/// The lines without bullets and boxes, since a task that is back with a tick is back.
fn unmarked_lines(bytes: &[u8]) -> Vec<Line<'_>> {
    filled_lines(bytes).map(|line| Line { text: unmarked(line.text), ..line }).collect()
}

fn titles_in(format: JsonFormat, bytes: &[u8]) -> HashSet<String> {
    records::titles(&format.parse(bytes).unwrap_or_default())
}

/// The `lost` titles and, if a cut of `whole` took one of them, those of the finished records that it took too.
fn with_rest_of_cut(
    format: JsonFormat,
    whole: &[u8],
    current: Option<&[u8]>,
    lost: &[String],
) -> Vec<String> {
    let mut titles = lost.to_vec();
    if let Some(start) = current.filter(|bytes| living::is_start_of(bytes, whole)) {
        let (all, held) = (titles_in(format, whole), titles_in(format, start));
        if lost.iter().any(|title| all.contains(title) && !held.contains(title)) {
            titles.retain(|title| !all.contains(title));
            titles.extend(all.difference(&held).cloned());
        }
    }
    titles
}

/// The lines that went with those of `finding`.
fn gone_with(
    finding: &Finding,
    settled: &HashSet<usize>,
    old: &[Blob],
    after: &[u8],
) -> Vec<Quote> {
    let [old] = old else { return Vec::new() };
    let lost = finding.harm.lost.iter().map(|quote| quote.number).collect();
    let (mut gone, source) = (living::gone_with(old, after, &lost, settled), source(old));
    let allowed: HashSet<_> = source.lines.iter().map(|line| line.number).collect();
    gone.retain(|line| allowed.contains(&line.number));
    Quote::all(&gone)
}

/// `current` with the `lost` lines, from whichever of the `old` versions has them.
fn with_lines_back(current: &[u8], old: &[Blob], lost: &[&Quote]) -> Vec<u8> {
    let mut quotes: HashSet<_> = lost.iter().map(|quote| (quote.number, &quote.text[..])).collect();
    let mut restored = current.to_vec();
    for version in old {
        let quoted = filled_lines(version).filter(|line| quotes.remove(&(line.number, line.text)));
        let lost: HashSet<_> = quoted.map(|line| line.number).collect();
        if !lost.is_empty() {
            restored = living::put_back(&restored, version, &lost);
        }
    }
    restored
}

/// `current` with the records of the `old` versions that have these `titles`. `None` if it is not JSON.
fn with_records_back(
    format: JsonFormat,
    current: &[u8],
    old: &[Blob],
    titles: &[String],
) -> Option<Vec<u8>> {
    let before = format.parse(current).ok()?;
    let (mut value, wanted) = (before.clone(), titles.iter().cloned().collect());
    for version in old.iter().filter_map(|old| format.parse(old).ok()) {
        records::put_back(&mut value, &version, &wanted);
    }
    let models: Vec<_> = [current].into_iter().chain(old.iter().map(|old| &old[..])).collect();
    Some(if value == before { current.to_vec() } else { format.write(&value, &models) })
}
