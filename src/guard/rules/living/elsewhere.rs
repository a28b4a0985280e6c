//! The other files, guarded or not, to which the text of a working file may have moved.

use anyhow::Result;
use bstr::ByteSlice;

use crate::config::{file_name, folder_of, is_named_after, is_under, is_within};
use crate::git::Select;
use crate::guard::rules::archive::ArchiveScope;
use crate::guard::rules::{Case, File};
use crate::memory::label::{Label, Names, numbers_in, words};
use crate::memory::living::records::as_text;
use crate::memory::living::{Pool, Statements};
use crate::memory::markdown::unmarked;
use crate::memory::trackers::backlog_id;
use crate::snapshot::layout::phase_and_milestones;

const NOTE_EXTENSIONS: [&str; 9] =
    ["md", "mdx", "markdown", "txt", "json", "jsonl", "rst", "adoc", "org"];

/// Words in the path of a file that keeps the past.
const PAST: Names = Names("archiv*|history|milestones|completed");

/// Folders in which a finished note may get a new name.
const PUT_ASIDE: Names = Names("archiv*|done|completed");

/// How much of a huge commit is searched. Files that are named like a guarded one come first.
const SEARCHED_BYTES: usize = 64 << 20;

/// What the change wrote in any file of notes, and what the archive held before.
pub fn moved_text(case: &Case<'_>) -> Result<Pool> {
    let names: Vec<_> = case.change.changed.iter().map(|path| file_name(path)).collect();
    let is_namesake = |path: &str| names.iter().any(|name| file_name(path).contains(name));
    let before = case.change.parents[0].files;
    let written = case.change.new.written_since(before.commit())?;
    let file = &|path: &str| may_hold_notes(path) || is_namesake(path);
    let mut paths = written.list(Select { file, ..Select::ALL })?;
    // What a file says itself has been searched, so it is needed only by another file or parent.
    if case.change.parents.len() == 1 && case.change.changed.len() == 1 {
        paths.retain(|path| !case.change.changed.contains(path));
    }
    paths.sort_by_cached_key(|path| !is_namesake(path));
    let (mut pool, mut searched) = (Pool::default(), 0);
    for path in paths {
        // A file that cannot be read, a huge one say, excuses nothing.
        let Ok(Some(new)) = written.get(&path) else { continue };
        let old = before.get_former(&path)?.unwrap_or_default();
        let [old_text, new_text] = [&old, &new].map(|bytes| as_text(&path, bytes));
        pool.add_change(&Statements::read(&old_text), &Statements::read(&new_text));
        searched += new.len();
        if searched > SEARCHED_BYTES {
            break;
        }
    }
    for (path, bytes) in case.archive.files(ArchiveScope::Older, "")? {
        pool.add_copy(&Statements::read(&as_text(path, bytes)));
    }
    Ok(pool)
}

/// The text that was put aside before this change: all that an archive has under the name of `path`,
/// other copies of most of `old`, and a finished note or a template with all of it. A working file of another unit is no copy, however alike it is.
pub fn copies(case: &Case<'_>, path: &str, old: &Statements<'_>) -> Result<Pool> {
    let files = case.change.new.written_since(None)?;
    let name = file_name(path);
    let is_archive = |other: &str| {
        is_named_after(other, path)
            && may_hold_notes(other)
            && PAST.occur_in(other.as_bytes())
            && case.config.holds(other).is_empty()
    };
    let is_namesake =
        |other: &str| file_name(other).ends_with(name) && case.config.guarding(other).is_none();
    let is_put_aside = |other: &str| {
        other.split('/').next() == path.split('/').next()
            && PUT_ASIDE.occur_in(folder_of(other).as_bytes())
            && case.config.is_note(other)
            && case.config.holds(other).is_empty()
    };
    let is_template = |other: &str| {
        is_named_after(other, path) && Names("template").occur_in(file_name(other).as_bytes())
    };
    let file = &|other: &str| {
        other != path
            && (is_archive(other)
                || is_namesake(other)
                || is_put_aside(other)
                || is_template(other))
    };
    let mut pool = Pool::default();
    for other in files.list(Select { file, ..Select::ALL })? {
        let Ok(Some(bytes)) = files.get(&other) else { continue };
        let text = as_text(&other, &bytes);
        let copy = Statements::read(&text);
        let (shared, whole) = (old.size_of(old.shared_with(&copy)), old.size_of(0..old.all.len()));
        // Much of a note may be the words of its template, or of the last note of its kind.
        let is_copy = if is_namesake(&other) { shared * 5 >= whole * 4 } else { shared == whole };
        if is_copy || is_archive(&other) && !case.config.holds(path).is_empty() {
            pool.add_copy(&copy);
        }
    }
    Ok(pool)
}

/// Whether `file`, which is gone, was a task of Backlog.md that now has another title, and so another name.
pub fn is_retitled_task(case: &Case<'_>, file: &File<'_>) -> Result<bool> {
    let Some(id) = file.old.iter().find_map(|old| backlog_id(old)) else { return Ok(false) };
    for path in case.change.changed.iter() {
        let is_new = || anyhow::Ok(case.change.parents[0].files.get_former(path)?.is_none());
        let has_id = file_name(path).to_lowercase().starts_with(&format!("{id} "));
        if has_id
            && is_new()?
            && case.change.new.get(path)?.is_some_and(|new| backlog_id(&new).as_ref() == Some(&id))
        {
            return Ok(case.change.parents.len() == 1);
        }
    }
    Ok(false)
}

/// Whether `file`, which is gone, went with the folder of a phase that the roadmap of a past milestone sums up.
/// GSD clears these folders when the next milestone starts.
pub fn is_of_past_phase(case: &Case<'_>, file: &File<'_>) -> Result<bool> {
    let Some((phase, milestones)) = phase_and_milestones(file.path) else { return Ok(false) };
    let files_in = |top: &str| {
        let (folder, file) = (&|at: &str| is_within(top, at), &|at: &str| is_under(at, top));
        case.change.new.list(Select { folder, file })
    };
    let (number, name) = file_name(phase).split_once('-').unwrap_or_default();
    if name.is_empty() || !files_in(phase)?.is_empty() {
        return Ok(false);
    }
    // Numbers may start again with each milestone, so the name has to fit too. The folder may cut it short.
    let is_it = |label: Label| {
        let [title, name] =
            [&*label.title, name].map(|text| words(text.as_bytes()).replace(' ', ""));
        numbers_in(label.id.as_bytes()) == numbers_in(number.as_bytes()) && title.starts_with(&name)
    };
    let mention = format!("{}:", number.trim_start_matches('0'));
    for path in files_in(&milestones)?.iter().filter(|path| path.ends_with("ROADMAP.md")) {
        let roadmap = case.change.new.get(path)?.unwrap_or_default();
        let lines = roadmap.lines().filter(|line| line.contains_str(&mention));
        if lines.filter_map(|line| Label::with_unit(unmarked(line))).any(is_it) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn may_hold_notes(path: &str) -> bool {
    let extension = file_name(path).rsplit_once('.').map(|(_, extension)| extension);
    extension.is_none_or(|own| NOTE_EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
}
