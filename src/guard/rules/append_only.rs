//! `append-only`: every entry stays whole, in its file or in the archive.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::archive::ArchiveScope;
use super::remedy::Remedy;
use super::versions::Versions;
use super::{Case, File, Occasion};
use crate::guard::finding::{Harm, Quote};
use crate::memory::blocks::{self, EntryBlock, surplus};
use crate::memory::reading::{Comparison, significant};
use crate::memory::tally::Tally;
use crate::memory::text::{Line, count};

pub fn judge(case: &Case<'_>, file: &File<'_>) -> Result<Option<Harm>> {
    let versions = file.versions();
    let sides =
        versions.iter().map(|versions| ParentBlocks::follow(case, file, versions, |_| true));
    let sides = sides.collect::<Result<Vec<_>>>()?;
    Ok(match (lost(case, file, &sides)?, &sides[..]) {
        (None, [side]) => match side.misplaced(case.change.occasion) {
            // `finish` puts the base's log back, in the base's order.
            Some(_)
                if case.change.occasion == Occasion::Commit
                    && (case.archive.is_unpacked()? || case.finishes_attempt(0)?) =>
            {
                side.misplaced(Occasion::History)
            }
            harm => harm,
        },
        (harm, _) => harm,
    })
}

/// What the merge lost of the entries under headings that only one side knows.
pub fn judge_new_entries(case: &Case<'_>, file: &File<'_>) -> Result<Option<Harm>> {
    let versions = file.versions();
    let all: Tally<_> = versions.iter().flat_map(|side| &side.old).map(|line| line.text).collect();
    let is_own = |block: &EntryBlock<'_>| block.is_entry() && all.count(block.first().text) == 1;
    let sides = versions.iter().map(|versions| ParentBlocks::follow(case, file, versions, is_own));
    lost(case, file, &sides.collect::<Result<Vec<_>>>()?)
}

/// What became of one parent's blocks.
struct ParentBlocks<'a> {
    versions: &'a Versions<'a>,
    old: Vec<EntryBlock<'a>>,
    new: Vec<EntryBlock<'a>>,
    /// The blocks of `old` that this change did not archive, and where each stands in `new`.
    staying: Vec<EntryBlock<'a>>,
    places: Vec<Option<usize>>,
}

impl<'a> ParentBlocks<'a> {
    fn follow(
        case: &Case<'_>,
        file: &File<'_>,
        versions: &'a Versions<'a>,
        is_followed: impl Fn(&EntryBlock<'a>) -> bool,
    ) -> Result<Self> {
        let (old, new) = (blocks::split(&versions.old), blocks::split(&versions.new));
        let followed = old.iter().copied().filter(is_followed).collect();
        let staying =
            case.archive.lacks(ArchiveScope::Fresh, file.path, followed, &versions.reading)?;
        let places = blocks::pair(&staying, &new);
        Ok(Self { versions, old, new, staying, places })
    }

    fn placed(&self) -> impl Iterator<Item = (EntryBlock<'a>, usize)> {
        self.staying.iter().zip(&self.places).filter_map(|(block, place)| Some((*block, (*place)?)))
    }

    fn unplaced(&self) -> Vec<EntryBlock<'a>> {
        let mut gone = Tally::of(&surplus(&self.versions.old, &self.versions.new));
        let mut unplaced = blocks::unplaced(&self.staying, &self.places);
        // A single line that now stands under a heading is still there.
        unplaced.retain(|block| block.is_entry() || gone.take(block.first().text));
        unplaced
    }

    /// The lines by which to show that `lost` are lost: those that a reader would miss.
    fn missed_lines(&self, lost: &[EntryBlock<'a>]) -> Vec<Line<'a>> {
        let copies = blocks::edited_copies(&self.staying, &self.new, &self.places);
        let copies: HashMap<_, _> = (self.staying.iter().zip(copies))
            .filter_map(|(block, copy)| Some((block.first().number, self.new[copy?])))
            .collect();
        let mut gone = Tally::of(&surplus(&self.versions.old, &self.versions.new));
        let missed = |block: &EntryBlock<'a>| {
            let missed = match copies.get(&block.first().number) {
                Some(copy) => surplus(block.lines(), copy.lines()),
                None => block.lines().iter().filter(|line| gone.take(line.text)).copied().collect(),
            };
            if missed.is_empty() { block.lines().to_vec() } else { missed }
        };
        lost.iter().flat_map(missed).collect()
    }

    /// `lost`, and the blocks that stayed but could be taken for them.
    fn with_look_alikes(&self, lost: &[EntryBlock<'a>]) -> Vec<EntryBlock<'a>> {
        let mut by_heading: HashMap<_, Vec<_>> = HashMap::new();
        lost.iter()
            .for_each(|block| by_heading.entry(block.first().text).or_default().push(*block));
        let looks_alike = |block: &EntryBlock<'a>| {
            let lost = by_heading.get(block.first().text).into_iter().flatten();
            lost.take(16).any(|lost| block.holds(*lost))
        };
        let kept = self.placed().map(|(block, _)| block).filter(looks_alike);
        lost.iter().copied().chain(kept).collect()
    }

    /// Text that stands where `occasion` allows none.
    fn misplaced(&self, occasion: Occasion) -> Option<Harm> {
        let last = self.placed().map(|(_, place)| place).max()?;
        let may_continue = |old: &EntryBlock<'_>, place: usize| match occasion {
            Occasion::Commit => place == last,
            // An id covers the text that was added to any entry but the last.
            Occasion::History if self.versions.reading.comparison == Comparison::ForId => {
                place == last || self.old.last().is_some_and(|last| last.range() == old.range())
            }
            Occasion::History | Occasion::RefMove => true,
        };
        let is_fine = |(old, place): &(EntryBlock<'_>, usize)| {
            let new = self.new[*place];
            occasion == Occasion::RefMove
                || new == *old
                || (new.continues(*old) && may_continue(old, *place))
        };
        let grown: Vec<_> = self.placed().filter(|placed| !is_fine(placed)).collect();
        if !grown.is_empty() {
            let added = grown
                .iter()
                .flat_map(|(old, place)| surplus(self.new[*place].lines(), old.lines()));
            let was: Vec<_> = grown.iter().map(|(old, _)| *old).collect();
            return Some(Harm {
                what: "has new text inside an earlier entry".into(),
                lost: Vec::new(),
                added: Quote::all(&added.collect::<Vec<_>>()),
                remedy: Remedy::EntriesAsTheyWere(blocks::excerpt(&was)),
            });
        }
        let first = self.first_out_of_order(last).filter(|_| occasion == Occasion::Commit)?;
        let is_free = blocks::unused(&self.places, self.new.len());
        let inserted = (first..last).filter(|at| is_free[*at]).flat_map(|at| self.new[at].lines());
        let (what, added) = match Quote::all(inserted) {
            added if added.is_empty() => {
                ("has its entries in another order", Quote::all(self.new[first].lines()))
            }
            added => ("has new text above its end", added),
        };
        Some(Harm { what: what.into(), lost: Vec::new(), added, remedy: Remedy::None })
    }

    /// The first block of `new`, up to `last`, that the old file does not have at that point.
    fn first_out_of_order(&self, last: usize) -> Option<usize> {
        let stays: HashSet<_> = self.staying.iter().map(|block| block.first().number).collect();
        let is_free = blocks::unused(&self.places, self.new.len());
        let mut old = self.old.iter().peekable();
        (0..=last).find(|at| {
            let new = self.new[*at];
            // New text may stand in for what went to the archive: a pointer, or a new wording.
            let stands_in =
                is_free[*at] && old.peek().is_some_and(|old| !stays.contains(&old.first().number));
            !stands_in
                && !old.any(|old| if *at == last { new.continues(*old) } else { new == *old })
        })
    }
}

fn lost(case: &Case<'_>, file: &File<'_>, sides: &[ParentBlocks<'_>]) -> Result<Option<Harm>> {
    let mut lost: Vec<_> = sides.iter().map(ParentBlocks::unplaced).collect();
    if lost.iter().any(|blocks| !blocks.is_empty()) {
        for (base, side) in case.removals(file)? {
            let versions = sides[0].versions.others(&base, &side);
            let removed =
                blocks::absent(&blocks::split(&versions.old), std::slice::from_ref(&versions.new));
            for blocks in &mut lost {
                *blocks = blocks::unplaced(blocks, &blocks::pair_equal(blocks, &removed));
            }
        }
    }
    for (index, block) in fused(case, file, sides)? {
        lost[index].push(block);
    }
    let (mut missed, mut wanted, mut entries) = (Vec::new(), Vec::new(), 0);
    for (side, blocks) in sides.iter().zip(lost) {
        // What two parents share is lost once.
        let blocks = blocks::unplaced(&blocks, &blocks::pair_equal(&blocks, &wanted));
        let blocks =
            case.archive.lacks(ArchiveScope::Older, file.path, blocks, &side.versions.reading)?;
        if !blocks.is_empty() {
            entries += blocks.iter().filter(|block| block.is_entry()).count();
            missed.extend(side.missed_lines(&blocks));
            wanted.extend(side.with_look_alikes(&blocks));
        }
    }
    if missed.is_empty() {
        return Ok(None);
    }
    let of_entries =
        if entries > 0 { format!(" of {}", count(entries, "entry")) } else { String::new() };
    let new = sides[0].versions.reading.read(significant(&file.new));
    let new = sides.iter().fold(new, |new, side| surplus(&new, &side.versions.old));
    Ok(Some(Harm {
        what: describe_loss(file, missed.len()) + &of_entries,
        lost: Quote::all(&missed),
        added: Quote::all(&new),
        remedy: Remedy::EntriesBack(blocks::excerpt(&wanted)),
    }))
}

pub fn describe_loss(file: &File<'_>, lines: usize) -> String {
    let lines = count(lines, "line");
    if file.is_gone {
        format!("is no longer a file, which loses {lines}")
    } else {
        format!("lost {lines}")
    }
}

/// New entries of two sides that the merge ran into one, because they have the same heading.
fn fused<'a>(
    case: &Case<'_>,
    file: &File<'_>,
    sides: &[ParentBlocks<'a>],
) -> Result<Vec<(usize, EntryBlock<'a>)>> {
    let mut first_claims = HashMap::new();
    let mut fused = Vec::new();
    for (index, side) in sides.iter().enumerate() {
        for (block, place) in side.placed().filter(|(block, place)| side.new[*place] != *block) {
            let first =
                *first_claims.entry(side.new[place].first().number).or_insert((index, block));
            if !first.1.holds(block) && !block.holds(first.1) {
                fused.extend([first, (index, block)]);
            }
        }
    }
    if !fused.is_empty() {
        // Both sides may extend an entry that they inherited.
        for base in case.bases(file.path)? {
            let lines = sides[0].versions.reading.read(significant(&base));
            let base = blocks::split(&lines);
            for (index, side) in sides.iter().enumerate() {
                let places = blocks::pair(&base, &side.old).into_iter().flatten();
                let inherited: HashSet<_> = places.map(|at| side.old[at].first().number).collect();
                fused.retain(|(own, block)| {
                    *own != index || !inherited.contains(&block.first().number)
                });
            }
        }
    }
    Ok(fused)
}
