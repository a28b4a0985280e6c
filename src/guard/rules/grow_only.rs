//! `grow-only`: every line stays, anywhere in its file or in the archive.

use anyhow::Result;

use super::archive::ArchiveScope;
use super::remedy::Remedy;
use super::versions::Versions;
use super::{Case, File, append_only};
use crate::config::Role;
use crate::guard::finding::{Harm, Quote};
use crate::memory::blocks::surplus;
use crate::memory::growth;
use crate::memory::reading::{Comparison, significant};
use crate::memory::tally::Tally;
use crate::memory::text::{Line, joined};

fn gone<'a>(versions: &Versions<'a>) -> Vec<Line<'a>> {
    growth::gone(&versions.old, &versions.new, versions.reading.comparison)
}

pub fn judge(case: &Case<'_>, file: &File<'_>) -> Result<Option<Harm>> {
    let sides = file.versions();
    let (mut lost, mut wanted) = (Vec::new(), Vec::new());
    for side in &sides {
        let mut lines =
            case.archive.lacks_lines(ArchiveScope::Fresh, file.path, gone(side), &side.reading)?;
        if !lines.is_empty() {
            for (base, other) in case.removals(file)? {
                lines = surplus(&lines, &gone(&side.others(&base, &other)));
            }
        }
        // What two parents share is lost once.
        let lines = case.archive.lacks_lines(
            ArchiveScope::Older,
            file.path,
            surplus(&lines, &lost),
            &side.reading,
        )?;
        // Equal lines that stayed must not be taken for the lost ones come back.
        let texts = Tally::of(&lines);
        wanted.extend(side.old.iter().filter(|line| texts.count(line.text) > 0));
        lost.extend(lines);
    }
    if lost.is_empty() {
        // Counting lines would miss that a merge kept two entries' common ending only once.
        let is_merged_log = file.is_merged() && file.role == Role::Log;
        return if is_merged_log { append_only::judge_new_entries(case, file) } else { Ok(None) };
    }
    // Two spellings of one text are read as one, so a line may seem lost that only its twin had.
    let by_letter = File { comparison: Comparison::ByLetter, ..file.clone() };
    if file.comparison == Comparison::ByMeaning && judge(case, &by_letter)?.is_none() {
        return Ok(None);
    }
    let new = sides[0].reading.read(significant(&file.new));
    let added = sides.iter().fold(new, |new, side| surplus(&new, &side.old));
    Ok(Some(Harm {
        what: append_only::describe_loss(file, lost.len()),
        lost: Quote::all(&lost),
        added: Quote::all(&added),
        remedy: Remedy::LinesBack(joined(wanted)),
    }))
}
