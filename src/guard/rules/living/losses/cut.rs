//! Telling a file that was cut off from one whose end was edited.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{FileRevision, Loss, PASSAGE, REMARK};
use crate::memory::living::{Fate, StatementForm, Worth, is_start_of};

impl FileRevision<'_> {
    pub(super) fn cut_off(&self) -> Option<Loss> {
        let last = self.new.lines.last().filter(|_| !self.is_json)?;
        let (tail, ends_anew) = (self.tail(), self.ends_anew());
        let has_stump = |at: &usize| {
            let mut lines = self.old.lines_of(*at).iter();
            lines.any(|line| line.text.len() > last.text.len() && line.text.starts_with(last.text))
        };
        let stump = tail.clone().find(has_stump);
        let is_cut = stump.is_some_and(|at| self.stops_short(at, last.text))
            || (stump.is_some() || !ends_anew) && self.lost_its_end(tail.clone(), stump);
        Loss::new("was cut off", tail).filter(|_| is_cut)
    }

    /// Where some of the lost `statements` stood at an end that is just gone, all that went with them
    /// was lost by the same cut.
    pub(super) fn add_rest_of_cut(&self, statements: &mut BTreeSet<usize>) {
        let rest = if self.is_only_shorter() { self.all() } else { self.tail() };
        let is_cut = !self.new.all.is_empty() && !self.ends_anew();
        if is_cut && statements.range(rest.clone()).next().is_some() {
            statements.extend(self.changed(rest));
        }
    }

    fn is_only_shorter(&self) -> bool {
        is_start_of(self.new.bytes, self.old.bytes)
    }

    /// The old statements after the last that is kept.
    fn tail(&self) -> Range<usize> {
        let is_kept =
            |at: &usize| self.fates.all[*at] == Fate::Kept && self.old.all[*at].size() > 0;
        self.all().rfind(is_kept).map_or(0, |at| at + 1)..self.old.all.len()
    }

    fn ends_anew(&self) -> bool {
        self.fates.fresh.last().is_some_and(|at| at + 1 == self.new.all.len())
            && !self.is_only_shorter()
    }

    /// Whether the file stops without a line end, at `stump`, in the middle of the statement `at`.
    fn stops_short(&self, at: usize, stump: &[u8]) -> bool {
        let has_line_end = |bytes: &[u8]| bytes.ends_with(b"\n") || bytes.ends_with(b"\r");
        let rest = at + 1..self.old.all.len();
        let loses_more = self.fates.share_of(rest, false) < 0.5;
        let ends_sentence = [".", "!", "?", "。"].iter().any(|end| stump.ends_with(end.as_bytes()));
        let is_only_change = self.fates.fresh.len() <= 1;
        !has_line_end(self.new.bytes)
            && (loses_more || !ends_sentence && (has_line_end(self.old.bytes) || is_only_change))
    }

    /// Whether more is missing at the end than the pruning of an item or two explains.
    fn lost_its_end(&self, tail: Range<usize>, stump: Option<usize>) -> bool {
        let is_only_change =
            self.is_only_shorter() || self.fates.fresh.len() <= usize::from(stump.is_some());
        let worths = [Worth::Text, Worth::Open, Worth::Present];
        let lost = self.lost(tail, if is_only_change { &worths } else { &worths[..2] });
        let sections = lost.iter().filter(|at| self.old.all[**at].is_heading()).count();
        let content = || lost.iter().filter(|at| self.old.all[**at].says_something());
        if is_only_change {
            let text = content().filter(|at| self.meaning.worth[**at] == Worth::Text).count();
            let is_section = sections > 0 || stump.is_some();
            is_section && content().count() > 0 || text >= 3
        } else {
            let is_much = self.old.size_of(lost.iter().copied()) * 4 > self.old.size_of(self.all());
            // A new date or a remark elsewhere in the file explains nothing.
            let adds_item = self.fates.fresh.iter().any(|at| self.new.all[*at].is_item());
            let prose = content().filter(|at| self.old.all[**at].form != StatementForm::Code);
            let is_unexplained = self.fresh_words() < REMARK
                && !adds_item
                && sections > 0
                && prose.count() >= PASSAGE;
            (sections >= 2 && is_much || is_unexplained) && !self.may_start_over()
        }
    }
}
