//! `living`: a working file may change freely, as long as nothing of substance is lost.

mod elsewhere;
mod losses;

use std::borrow::Cow;
use std::collections::HashSet;

use anyhow::Result;
use bstr::ByteSlice;

use super::remedy::Remedy;
use super::{Case, File, Occasion, once, significant};
use crate::config::Holds;
use crate::git::Blob;
use crate::guard::finding::{Harm, Quote};
use crate::guard::secrets;
use crate::memory::blocks::surplus;
use crate::memory::living::records::{self, JsonFormat, SyntaxError, as_text};
use crate::memory::living::{Fate, Fates, Significance, Statements, is_start_of};
use crate::memory::text::Line;
use crate::memory::yaml;
use losses::{FileRevision, Loss};

pub fn judge(case: &Case<'_>, file: &File<'_>) -> Result<Option<Harm>> {
    let format = JsonFormat::of(file.path);
    if let Some(format) = format.filter(|_| !file.is_gone)
        && let Err(error) = format.parse(&file.new)
    {
        return Ok(broken_json(file, format, &error));
    }
    if file.appended_at().is_some() || file.old.iter().all(|old| **old == *file.new) {
        return Ok(None);
    }
    if file.is_gone && elsewhere::is_retitled_task(case, file)? {
        return Ok(None);
    }
    let new = as_text(file.path, &file.new);
    let new = Statements::read(&new);
    let mut all: Option<Harm> = None;
    for old in file.old.iter().filter(|old| ***old != *file.new) {
        let mut harm = against(case, file, old, &new, false)?;
        if harm.is_none()
            && format.is_none()
            && let Some(start) = Statements::read_as_start(&file.new, old)
        {
            harm = against(case, file, old, &start, true)?;
        }
        match (harm, &mut all) {
            (Some(harm), Some(all)) => join(all, harm),
            (harm, all) => *all = all.take().or(harm),
        }
    }
    let is_cleared = all.is_some() && file.is_gone && elsewhere::is_of_past_phase(case, file)?;
    Ok(all.filter(|_| !is_cleared))
}

/// A file that was broken before is not this change's fault.
fn broken_json(file: &File<'_>, format: JsonFormat, error: &SyntaxError) -> Option<Harm> {
    let former = file.old.iter().filter(|old| !old.is_empty());
    let former = former.map(|old| format.parse(old).ok()).collect::<Option<Vec<_>>>()?;
    let line = crate::memory::text::lines(&file.new).take(error.line).last();
    Some(Harm {
        what: format!("is JSON that does not parse: {}", error.reason),
        lost: Vec::new(),
        added: vec![Quote {
            number: error.line,
            text: line.map(|line| line.text.to_vec()).unwrap_or_default(),
        }],
        remedy: Remedy::RecordsBack(format, former.iter().flat_map(records::open_titles).collect()),
    })
}

/// What `new` lost of one parent's version. It `is_start` if it was read as the start of that.
fn against(
    case: &Case<'_>,
    file: &File<'_>,
    bytes: &Blob,
    new: &Statements<'_>,
    is_start: bool,
) -> Result<Option<Harm>> {
    let text = as_text(file.path, bytes);
    let is_json = matches!(text, Cow::Owned(_));
    // Broken JSON cannot be compared. The finding that broke it asks for its records.
    if JsonFormat::of(file.path).is_some() && !is_json {
        return Ok(None);
    }
    let text = if yaml::is_yaml(file.path) { yaml::without_comments(bytes).into() } else { text };
    let old = Statements::read(&text);
    let mut fates = Fates::follow(&old, new);
    if fates.all.iter().all(|fate| *fate == Fate::Kept) {
        return Ok(None);
    }
    let meaning = Significance::of(&old, holds(case, file.path));
    let added = if file.is_merged() { added_since_base(case, file, &old)? } else { Vec::new() };
    let left_out = records_left_out(case, file, bytes, &old)?;
    let loss = |fates: &Fates<'_>| {
        let (is_gone, is_empty) = (file.is_gone, is_json && file.new.trim_ascii().is_empty());
        FileRevision {
            old: &old,
            new,
            meaning: &meaning,
            fates,
            is_gone,
            is_json,
            is_empty,
            is_start,
            added: &added,
            left_out: &left_out,
        }
        .loss()
    };
    // Each excuse costs more than the one before it, and is sought only while one is needed.
    if loss(&fates).is_none() {
        return Ok(None);
    }
    let secret = secrets::line_numbers(old.bytes);
    let counted = significant(old.bytes);
    excuse_removable_lines(&old, &counted, &secret, &mut fates);
    for (base, later) in removals(case, file)? {
        let [base, later] = [&base, &later].map(|bytes| as_text(file.path, bytes));
        fates.excuse(&Statements::read(&base), &Statements::read(&later));
    }
    if loss(&fates).is_none() {
        return Ok(None);
    }
    fates.look_in(once(&case.moved_text, || elsewhere::moved_text(case))?);
    if loss(&fates).is_some() {
        fates.look_in(&elsewhere::copies(case, file.path, &old)?);
    }
    let Some(loss) = loss(&fates) else { return Ok(None) };
    Ok(Some(match JsonFormat::of(file.path) {
        Some(format) => {
            let fresh = fates.fresh.iter().map(|at| &new.all[*at]).filter(|own| own.is_item());
            let added =
                fresh.map(|record| Quote { number: 1, text: record.text.to_vec() }).collect();
            Harm { added, ..lost_records(format, loss, &old, bytes) }
        }
        None => {
            let added = Quote::all(&surplus(&significant(&file.new), &counted));
            let settled = settled_lines(&old, new.bytes, &fates);
            Harm { added, ..lost_lines(loss, &old, &secret, settled) }
        }
    }))
}

/// What the file holds, if it has only one job.
fn holds(case: &Case<'_>, path: &str) -> Option<Holds> {
    let mut jobs = case.config.holds(path).into_iter();
    let first = jobs.next()?;
    jobs.all(|other| other == first).then_some(first)
}

/// The statements of `side` that no merge base has, in these words or in others.
fn added_since_base(case: &Case<'_>, file: &File<'_>, side: &Statements<'_>) -> Result<Vec<usize>> {
    let mut added: Vec<_> = (0..side.all.len()).collect();
    for base in case.bases(file.path)? {
        let base = as_text(file.path, &base);
        let origins = Fates::follow(side, &Statements::read(&base));
        added.retain(|at| origins.all[*at] == Fate::Dropped);
    }
    Ok(added)
}

/// In a merge of JSON, the statements of `list` whose records its side added and the result lacks. Records
/// go by their names here, since two stories may share most of their other words.
fn records_left_out(
    case: &Case<'_>,
    file: &File<'_>,
    side: &[u8],
    list: &Statements<'_>,
) -> Result<Vec<usize>> {
    let Some(format) = JsonFormat::of(file.path).filter(|_| file.is_merged()) else {
        return Ok(Vec::new());
    };
    let parse = |bytes: &[u8]| format.parse(bytes).unwrap_or_default();
    let bases: Vec<_> = case.bases(file.path)?.iter().map(|base| parse(base)).collect();
    let others: Vec<_> =
        file.old.iter().filter(|old| ***old != *side).map(|old| parse(old)).collect();
    let titles = records::left_out(&parse(side), &bases, &others, &parse(&file.new));
    let is_left_out = |at: &usize| titles.contains(&*list.all[*at].text.to_str_lossy());
    Ok((0..list.all.len()).filter(is_left_out).collect())
}

/// Pairs of versions between which other commits removed text, and were judged for it.
fn removals(case: &Case<'_>, file: &File<'_>) -> Result<Vec<(Blob, Blob)>> {
    if case.change.occasion != Occasion::RefMove {
        return case.removals(file);
    }
    let mut passed = case.bases(file.path)?;
    passed.dedup_by(|one, other| **one == **other);
    Ok(passed.into_iter().map(|version| (version, file.new.clone())).collect())
}

/// Secrets and conflict markers may always go.
fn excuse_removable_lines(
    old: &Statements<'_>,
    significant: &[Line<'_>],
    secret: &HashSet<usize>,
    fates: &mut Fates<'_>,
) {
    let numbers = significant.iter().map(|line| line.number);
    let counted: HashSet<_> = numbers.filter(|number| !secret.contains(number)).collect();
    for (at, fate) in fates.all.iter_mut().enumerate() {
        if old.lines_of(at).iter().any(|line| !counted.contains(&line.number)) {
            *fate = Fate::Kept;
        }
    }
}

fn lines_in<'a>(loss: &Loss, old: &Statements<'a>) -> Vec<Line<'a>> {
    loss.statements.iter().flat_map(|at| old.lines_of(*at)).copied().collect()
}

/// The numbers of the lines whose words are still said. After a bare cut, nothing was reworded.
fn settled_lines(old: &Statements<'_>, new: &[u8], fates: &Fates<'_>) -> HashSet<usize> {
    let is_cut = is_start_of(new, old.bytes);
    let is_settled = |at: &usize| match fates.all[*at] {
        Fate::Kept => old.all[*at].size() > 0,
        Fate::Reworded { .. } => !is_cut,
        Fate::Repeated | Fate::Replaced | Fate::Dropped => false,
    };
    let settled = (0..old.all.len()).filter(is_settled);
    settled.flat_map(|at| old.lines_of(at)).map(|line| line.number).collect()
}

fn lost_lines(
    loss: Loss,
    old: &Statements<'_>,
    secret: &HashSet<usize>,
    settled: HashSet<usize>,
) -> Harm {
    let mut lost = lines_in(&loss, old);
    lost.retain(|line| !secret.contains(&line.number));
    let text = bstr::join("\n", lost.iter().map(|line| line.text));
    let remedy = Remedy::PassagesBack { text, settled };
    Harm { what: loss.what, lost: Quote::all(&lost), added: Vec::new(), remedy }
}

/// `list` is the JSON in `bytes` as a list. Each quote is the title of a record.
fn lost_records(format: JsonFormat, loss: Loss, list: &Statements<'_>, bytes: &[u8]) -> Harm {
    let items = loss.statements.iter().map(|at| &list.all[*at]).filter(|own| own.is_item());
    let titles: Vec<_> = items.map(|item| item.text.to_str_lossy().into_owned()).collect();
    let name = titles.first().map(|title| title.split_once(' ').map_or(&**title, |(_, name)| name));
    let above = &bytes[..name.and_then(|name| bytes.find(name)).unwrap_or(0)];
    let number = 1 + memchr::memchr_iter(b'\n', above).count();
    let lost =
        titles.iter().map(|title| Quote { number, text: title.clone().into_bytes() }).collect();
    Harm { what: loss.what, lost, added: Vec::new(), remedy: Remedy::RecordsBack(format, titles) }
}

/// Adds what another parent of a merge lost. What two parents share is lost once.
fn join(all: &mut Harm, other: Harm) {
    let known: HashSet<_> = all.lost.iter().map(|quote| quote.text.clone()).collect();
    for quote in other.lost.into_iter().filter(|quote| !known.contains(&quote.text)) {
        match &mut all.remedy {
            Remedy::PassagesBack { text, .. } => text.extend([b"\n", &quote.text[..]].concat()),
            Remedy::RecordsBack(_, titles) => titles.push(quote.text.to_str_lossy().into_owned()),
            _ => {}
        }
        all.lost.push(quote);
    }
}
