//! Which of the changes to a working file are losses.

mod cut;
mod keepsakes;
mod revised;

use std::collections::BTreeSet;
use std::ops::Range;

use crate::config::Holds;
use crate::memory::living::{Fate, Fates, Significance, StatementForm, Statements, Worth};
use crate::memory::text::count;

/// Less text than this many words is a remark, which may be replaced outright.
const REMARK: usize = 12;
/// This many open items are missed, however many are left.
const MANY_ITEMS: usize = 25;
/// A list of work has no more than this many statements for each item.
const LINES_AN_ITEM: usize = 4;
/// A file that gains this many words, and five times what it had, was only a stub.
const WRITTEN_OUT: usize = 300;
/// State that is cut back to this many new words was summed up, however long it was.
const DIGEST: usize = 50;
/// Fewer statements than these are no passage: a correction explains their loss, or finished work.
const PASSAGE: usize = 4;
/// Nor are fewer words than these.
const PASSAGE_WORDS: usize = 30;

const LEFT_OUT: &str = "lost text that one side of the merge added";

/// One version of a file, and what became of it.
pub struct FileRevision<'a> {
    pub old: &'a Statements<'a>,
    pub new: &'a Statements<'a>,
    pub meaning: &'a Significance,
    pub fates: &'a Fates<'a>,
    pub is_gone: bool,
    /// JSON has no end to cut off: it would not parse.
    pub is_json: bool,
    /// The new file has not even the brackets of JSON.
    pub is_empty: bool,
    /// The new version is the start of the old one, and was read so.
    pub is_start: bool,
    /// In a merge, the old statements that their side added.
    pub added: &'a [usize],
    /// Those of them that are records, and whose names the merge lacks.
    pub left_out: &'a [usize],
}

pub struct Loss {
    /// Follows the path in a sentence.
    pub what: String,
    /// The old statements to put back.
    pub statements: BTreeSet<usize>,
}

impl Loss {
    fn new(what: impl Into<String>, statements: impl IntoIterator<Item = usize>) -> Option<Self> {
        let statements: BTreeSet<_> = statements.into_iter().collect();
        (!statements.is_empty()).then(|| Self { what: what.into(), statements })
    }
}

impl FileRevision<'_> {
    /// All that was lost, named after the gravest part of it.
    pub fn loss(&self) -> Option<Loss> {
        let losses = [
            self.emptied(),
            self.cut_off(),
            self.keepsakes(),
            self.open_work(Fate::is_lost, 2),
            self.most_text(),
            self.passage_of_log(),
            self.left_out_of_merge(),
        ];
        let loss = losses.into_iter().flatten().reduce(|mut all, loss| {
            all.statements.extend(loss.statements);
            all
        });
        // A finding's id is made from what was lost, and a marker may have accepted it. So a rule that is
        // added to a release counts only where those before it find nothing.
        let mut loss = loss
            .or_else(|| self.cut_behind_a_remark())
            .or_else(|| self.records_left_out())
            .or_else(|| self.open_work(Fate::is_lost_as_item, 4))
            .or_else(|| self.cut_behind_an_elision())
            .or_else(|| self.reset_to_template())?;
        self.add_surroundings(&mut loss.statements);
        Some(loss)
    }

    fn all(&self) -> Range<usize> {
        0..self.old.all.len()
    }

    fn is_lost(&self, at: usize) -> bool {
        self.fates.all[at].is_lost()
    }

    /// The lost statements in `range` that have one of these `worths`.
    fn lost(&self, range: Range<usize>, worths: &[Worth]) -> Vec<usize> {
        range.filter(|at| self.is_lost(*at) && worths.contains(&self.meaning.worth[*at])).collect()
    }

    /// The statements in `range` that no longer stand there word for word.
    fn changed(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        range.filter(|at| self.fates.all[*at] != Fate::Kept)
    }

    fn fresh_words(&self) -> usize {
        self.new.size_of(self.fates.fresh.iter().copied())
    }

    /// Whether the old version was a template or a stub, and the new one is the real text.
    fn fills_template(&self) -> bool {
        let blanks = Significance::blanks(self.old, self.changed(self.all()));
        let fresh = self.fresh_words();
        let is_stub = self.meaning.keepsakes.is_empty()
            && fresh > WRITTEN_OUT.max(5 * self.old.size_of(self.all()));
        is_stub || blanks >= 2 && blanks * 12 >= self.old.all.len() && fresh > 0
    }

    /// Whether new text may take the place of all the old.
    fn may_start_over(&self) -> bool {
        self.meaning.is_state()
            || self.meaning.is_finished
            || self.fills_template()
            || self.is_redrafted()
    }

    fn emptied(&self) -> Option<Loss> {
        let is_blank = self.new.all.iter().all(|statement| statement.size() == 0);
        let has_text = |read: &Statements<'_>| read.all.iter().any(|own| own.says_something());
        let worths = if self.is_gone || self.is_empty || is_blank && !self.is_json {
            &[Worth::Text, Worth::Open, Worth::Present, Worth::Finished][..]
        } else if has_text(self.old) && !has_text(self.new) {
            &[Worth::Text, Worth::Open, Worth::Present]
        } else {
            return None;
        };
        let lost = self.old.size_of(self.lost(self.all(), worths));
        let what = if self.is_gone { "is no longer a file" } else { "was emptied" };
        Loss::new(what, self.changed(self.all()))
            .filter(|_| lost * 2 > self.old.size_of(self.all()))
    }

    /// Most of the open items, if they are at `least` so many.
    fn open_work(&self, is_lost: fn(Fate) -> bool, least: usize) -> Option<Loss> {
        // The boxes among rules are a checklist for every change, and no work.
        if self.meaning.holds == Some(Holds::Rules) {
            return None;
        }
        let open = self.all().filter(|at| self.meaning.worth[*at] == Worth::Open);
        let mut lost: Vec<_> = open.clone().filter(|at| is_lost(self.fates.all[*at])).collect();
        let open = open.count();
        if self.fresh_words() > 0 && lost.len() < MANY_ITEMS {
            lost.retain(|at| !self.is_in_the_present(*at));
        }
        let what = format!("lost {} of its {}", lost.len(), count(open, "open item"));
        let unplanned = Significance::unplanned(self.old, lost.iter().copied());
        let missing = lost.len().saturating_sub(self.new_ticks() + unplanned);
        let is_most = missing >= least
            && (missing * 2 > open || missing >= MANY_ITEMS)
            && !self.fills_template();
        let with_details = lost.into_iter().flat_map(|at| self.changed(at..self.old.all[at].end));
        Loss::new(what, with_details).filter(|_| is_most)
    }

    /// How many items are ticked that are no old ones. Work that is done is often summed up so.
    fn new_ticks(&self) -> usize {
        let is_item = |at: &usize| matches!(self.meaning.worth[*at], Worth::Open | Worth::Finished);
        let reworded = self.changed(self.all()).filter(|at| is_item(at) && !self.is_lost(*at));
        Significance::ticks(self.new, self.fates.fresh.iter().copied())
            .saturating_sub(reworded.count())
    }

    /// Whether the old version was a list of finished work, with at most some lines on each item.
    fn was_only_finished_work(&self) -> bool {
        let statements = self.old.all.iter().filter(|own| own.says_something()).count();
        self.meaning.is_finished
            && Significance::ticks(self.old, self.all()) * LINES_AN_ITEM >= statements
    }

    fn is_in_the_present(&self, at: usize) -> bool {
        self.meaning.is_state()
            || self.fates.all[at] != Fate::Dropped
                && self.old.above(at).any(|above| self.meaning.worth[above] == Worth::Present)
    }

    fn most_text(&self) -> Option<Loss> {
        let (whole, fresh) = (self.old.size_of(self.all()), self.fresh_words());
        let is_digest = self.meaning.is_state() && fresh >= DIGEST;
        let is_wiped = fresh * 10 < whole
            && !is_digest
            && !self.fills_template()
            && !self.was_only_finished_work();
        let worths = [Worth::Text, Worth::Open, Worth::Present];
        let mut lost = self.lost(self.all(), if is_wiped { &worths } else { &worths[..2] });
        // One open item may go, and so may as many as are now listed as done.
        let is_open = |at: &usize| self.meaning.worth[*at] == Worth::Open;
        if lost.iter().filter(|at| is_open(at)).count() <= self.new_ticks().max(1) {
            lost.retain(|at| !is_open(at));
        }
        // A task without a box is closed by deleting it.
        if self.meaning.holds == Some(Holds::Tasks) && lost.len() < PASSAGE {
            lost.retain(|at| self.old.all[*at].form != StatementForm::Item(None));
        }
        let lost = self.old.size_of(lost);
        // A revision that writes as much as it takes away may go further than a cut.
        let is_most = if fresh * 2 < lost { lost * 2 > whole } else { lost * 4 > whole * 3 };
        let is_loss = is_most && lost >= REMARK && (is_wiped || !self.may_start_over());
        Loss::new("lost most of its text", self.all().filter(|at| self.is_lost(*at)))
            .filter(|_| is_loss)
    }

    /// What happened stays in a log, whether or not its entries can be told apart.
    fn passage_of_log(&self) -> Option<Loss> {
        if self.meaning.holds != Some(Holds::Log) {
            return None;
        }
        let mut lost = self.lost(self.all(), &[Worth::Text, Worth::Finished]);
        let is_box = |at: &usize| matches!(self.old.all[*at].form, StatementForm::Item(Some(_)));
        lost.retain(|at| self.old.all[*at].says_something() && !is_box(at));
        let is_passage = lost.len() >= PASSAGE
            && self.old.size_of(lost.iter().copied()) >= PASSAGE_WORDS
            && !self.fills_template();
        Loss::new("lost a passage", lost).filter(|_| is_passage)
    }

    fn left_out_of_merge(&self) -> Option<Loss> {
        let is_missed = |at: &usize| match self.meaning.worth[*at] {
            Worth::Text | Worth::Open => self.is_lost(*at) && !self.meaning.is_state(),
            Worth::Present | Worth::Finished | Worth::Filler => false,
        };
        Loss::new(LEFT_OUT, self.added.iter().copied().filter(is_missed))
    }

    fn records_left_out(&self) -> Option<Loss> {
        let is_missed = |at: &usize| {
            self.meaning.worth[*at] == Worth::Open && self.fates.all[*at] != Fate::Kept
        };
        Loss::new(LEFT_OUT, self.left_out.iter().copied().filter(is_missed))
    }

    /// Adds the lost headings above `statements`, and the layout between them.
    fn add_surroundings(&self, statements: &mut BTreeSet<usize>) {
        let above = statements.iter().flat_map(|at| self.old.above(*at));
        let above: Vec<_> = above.filter(|at| self.is_lost(*at)).collect();
        statements.extend(above);
        let is_bare = |at: usize| self.old.all[at].size() == 0;
        let is_layout =
            |at: usize| is_bare(at) || self.is_lost(at) && self.meaning.worth[at] == Worth::Filler;
        let mut run_start: usize = 0;
        for at in 0..=self.old.all.len() {
            if at == self.old.all.len() || !is_layout(at) {
                let is_inside =
                    |edge: usize| edge >= self.old.all.len() || statements.contains(&edge);
                if is_inside(at) && is_inside(run_start.wrapping_sub(1)) {
                    statements.extend(run_start..at);
                }
                run_start = at + 1;
            }
        }
    }
}
