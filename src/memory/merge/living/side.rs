//! What one side of a merge did to each line of the base.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use similar::{Algorithm, DiffTag};

use super::keys::{has_twins, keys};
use super::nesting::{NestedLines, PARAGRAPH, has_words};
use super::{Lines, key};
use crate::memory::date::WrittenDate;
use crate::memory::label::{Label, STATUS};
use crate::memory::log::names_entry;
use crate::memory::markdown::{Heading, Item, has_box, unmarked};
use crate::memory::passage::CURRENT_STEP;
use crate::memory::scan::fence;

/// How far ahead a changed line is sought among those that took its place.
const REACH: usize = 32;

pub struct Side<'a> {
    pub own: NestedLines<'a>,
    /// For each line of the base, its place among `own`.
    places: Vec<Option<usize>>,
    /// For each line that is gone, whether a line in its place may be meant for it.
    pub is_rewritten: Vec<bool>,
    /// What went in above each line, and last what went below them all.
    pub inserted: Vec<Lines<'a>>,
}

impl<'a> Side<'a> {
    pub fn of(base: &NestedLines<'a>, own: NestedLines<'a>) -> Self {
        let length = base.lines.len();
        let (mut places, mut is_rewritten) = (vec![None; length], vec![false; length]);
        let mut inserted = vec![Vec::new(); length + 1];
        let mut prose = base.lines.iter().take_while(|line| fence(line).is_none());
        let title = prose.position(|line| is_title(line));
        let [old_keys, new_keys] = keys(base, &own);
        let deadline = Some(Instant::now() + Duration::from_secs(2));
        for op in similar::capture_diff_slices_deadline(
            Algorithm::Patience,
            &old_keys,
            &new_keys,
            deadline,
        ) {
            let (tag, old, mut rest) = op.as_tag_tuple();
            for at in old.clone() {
                let (was, near) =
                    (base.lines[at], &own.lines[rest.start..rest.end.min(rest.start + REACH)]);
                let is_stray_twin = has_twins(base.text(at), base, &own)
                    && base.parents[at].is_some_and(|parent| places[parent].is_none());
                let is_heir = |line: &&[u8]| {
                    tag == DiffTag::Equal
                        || !is_stray_twin && Likeness::of(was, line).is_edit()
                        || title == Some(at) && is_title(line)
                };
                match near.iter().position(is_heir) {
                    Some(found) => {
                        inserted[at].extend(&near[..found]);
                        places[at] = Some(rest.start + found);
                        rest.start += found + 1;
                    }
                    None => {
                        is_rewritten[at] =
                            near.iter().any(|line| Likeness::of(was, line).may_be_rewrite())
                    }
                }
            }
            inserted[old.end].extend(&own.lines[rest]);
        }
        Self { own, places, is_rewritten, inserted }
    }

    /// What the line `at` of the base became.
    pub fn line(&self, at: usize) -> Option<&'a [u8]> {
        Some(self.own.lines[self.places[at]?])
    }

    /// Whether the item that `at` stood under is gone, and a new one has it.
    pub fn has_replaced_whole(&self, base: &NestedLines<'_>, at: usize) -> bool {
        let whole = base.parents[at].filter(|whole| base.depths[*whole] > PARAGRAPH);
        whole.is_some_and(|whole| self.line(whole).is_none())
            && self.parent_of(at).is_some_and(|new| !base.has(unmarked(new)))
    }

    /// Whether this side wrote in a dated entry that `other` lacks, so that its line would join another entry.
    pub fn wrote_in_entry_gone_from(&self, other: &Self, base: &NestedLines<'_>) -> bool {
        let kept = (0..base.lines.len())
            .filter(|at| other.places[*at].is_some() && has_words(base.lines[*at]));
        let kept: HashSet<_> = kept.flat_map(|at| [Some(at), base.parents[at]]).flatten().collect();
        let is_gone_entry = |at: usize| {
            !kept.contains(&at)
                && Heading::split(base.lines[at])
                    .is_some_and(|(_, title)| WrittenDate::find(title).is_some())
                && !other.is_rewritten[at]
                && !other.own.has(base.text(at))
        };
        // For each own line, whether it is such a heading or stands under one.
        let mut is_inside = vec![false; self.own.lines.len()];
        for at in (0..base.lines.len()).filter(|at| is_gone_entry(*at)) {
            self.places[at].into_iter().for_each(|place| is_inside[place] = true);
        }
        for at in 0..is_inside.len() {
            let text = self.own.text(at);
            if self.own.parents[at].is_some_and(|parent| is_inside[parent]) {
                let is_new = has_words(text) && !base.has(text) && !other.own.has(text);
                if is_new && !stands_by_itself(self.own.lines[at]) {
                    return true;
                }
                is_inside[at] |= !is_new;
            }
        }
        false
    }

    /// For each line of the base, whether it is an item under which this side wrote a line that `other` lacks.
    pub fn items_written_under(&self, other: &Self, base: &NestedLines<'_>) -> Vec<bool> {
        let own = &self.own;
        let mut is_above_new = vec![false; own.lines.len()];
        for at in (0..own.lines.len()).rev() {
            let text = own.text(at);
            let is_new = has_words(text) && !base.has(text) && !other.own.has(text);
            let item = own.parents[at].filter(|parent| own.depths[*parent] > PARAGRAPH);
            if let Some(item) = item.filter(|_| is_new || is_above_new[at]) {
                is_above_new[item] = true;
            }
        }
        self.places.iter().map(|place| place.is_some_and(|place| is_above_new[place])).collect()
    }

    /// The line such as `Phase 2` that took the place of `Phase 1`, if that was all that its section said.
    pub fn new_value(&self, base: &NestedLines<'_>, at: usize) -> Option<&'a [u8]> {
        let is_heading = |at: usize| base.depths[at] < PARAGRAPH;
        let is_alone = base.depths[at] == PARAGRAPH
            && base.parents[at].is_some_and(|heading| base.next_filled(heading) == Some(at))
            && base.next_filled(at).is_none_or(is_heading);
        let new = self.inserted[at + 1].iter().find(|line| has_words(line)).filter(|_| is_alone)?;
        let heading = Heading::split(base.lines[base.parents[at]?]);
        let is_value = heading.is_some_and(|(_, title)| CURRENT_STEP.name(title))
            || [base.lines[at], new].iter().all(|line| Label::with_unit(line).is_some());
        is_value.then_some(new)
    }

    /// The line that it stands under now.
    pub fn parent_of(&self, at: usize) -> Option<&'a [u8]> {
        Some(self.own.lines[self.own.parents[self.places[at]?]?])
    }
}

/// Whether `line` starts an entry or is a task, and so means the same under any date.
fn stands_by_itself(line: &[u8]) -> bool {
    match Heading::split(line) {
        Some((_, title)) => names_entry(title),
        None if has_box(line) => true,
        None => WrittenDate::find(line).is_some_and(|date| !has_words(&line[..date.start])),
    }
}

fn is_title(line: &[u8]) -> bool {
    line.starts_with(b"# ")
}

/// How alike an old line and a new one are.
struct Likeness {
    has_same_label: bool,
    old_words: usize,
    new_words: usize,
    shared_words: usize,
}

impl Likeness {
    fn of(old: &[u8], new: &[u8]) -> Self {
        let label = |line| key(line).filter(|key| key.len() <= 32 && Item::parse(key).is_none());
        let [was, is]: [HashSet<_>; 2] =
            [old, new].map(|line| unmarked(line).fields_with(|c| !c.is_alphanumeric()).collect());
        Self {
            has_same_label: label(old).is_some_and(|own| Some(own) == label(new))
                || [old, new].iter().all(|line| STATUS.value_in(unmarked(line)).is_some()),
            old_words: was.len(),
            new_words: is.len(),
            shared_words: was.intersection(&is).count(),
        }
    }

    /// Whether the new line has the label of the old, or most of its words. It may then take the other side's tick.
    fn is_edit(&self) -> bool {
        self.has_same_label
            || (self.shared_words > 0 && self.shared_words == self.old_words)
            || self.shared_words * 3 > self.old_words.max(self.new_words) * 2
    }

    /// Whether it is an edit, or the two share three in five words of the shorter one. That is enough only to ask a person.
    fn may_be_rewrite(&self) -> bool {
        let shorter = self.old_words.min(self.new_words);
        self.is_edit() || self.shared_words > 1 && self.shared_words * 5 >= shorter * 3
    }
}
