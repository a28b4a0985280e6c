//! Telling text that gave way to a better version from text that was written over.

use super::{FileRevision, Loss, PASSAGE_WORDS};
use crate::config::Holds;
use crate::memory::label::Names;
use crate::memory::living::{Fate, Keepsake, Significance, Statements, Worth};

/// A commit may correct this many lessons or decisions beyond recognition.
pub(super) const CORRECTIONS: usize = 2;
/// New text that has this share of an old lesson is about the same thing.
const SAME_SUBJECT: f32 = 0.15;
/// New text with fewer blanks than these is no template.
const TEMPLATE_BLANKS: usize = 5;

impl FileRevision<'_> {
    /// Whether the file says how things are to be, and was revised in its place or moved with most
    /// of its text. A template that takes its place is no new draft.
    pub(super) fn is_redrafted(&self) -> bool {
        let lost = || self.old.size_of(self.lost(self.all(), &[Worth::Text, Worth::Open]));
        self.prescribes()
            && if self.is_gone {
                self.fates.share_of(self.all(), true) > 0.5
            } else {
                self.fresh_words() * 2 >= lost()
                    && Significance::blanks(self.new, self.fates.fresh.iter().copied()) < 2
            }
    }

    /// The text of a goal, a plan or rules, where the blank template has been copied over it.
    pub(super) fn reset_to_template(&self) -> Option<Loss> {
        let has_blank_title = |read: &Statements<'_>| {
            Significance::blanks(read, read.all.iter().position(|own| own.is_heading()).into_iter())
                > 0
        };
        let is_template = has_blank_title(self.new)
            && !has_blank_title(self.old)
            && Significance::blanks(self.new, self.fates.fresh.iter().copied()) >= TEMPLATE_BLANKS;
        if !self.prescribes() || !is_template || self.meaning.is_finished {
            return None;
        }
        let lost = self.lost(self.all(), &[Worth::Text, Worth::Open]);
        let words = self.old.size_of(lost.iter().copied());
        let is_much = words >= PASSAGE_WORDS && words * 4 > self.old.size_of(self.all());
        Loss::new("was overwritten by a template", lost).filter(|_| is_much)
    }

    /// Whether the file says how things are to be.
    fn prescribes(&self) -> bool {
        matches!(self.meaning.holds, Some(Holds::Goal | Holds::Plan | Holds::Rules))
    }

    /// Whether others took the place of these `lost` lessons and decisions on purpose.
    pub(super) fn gave_way(&self, lost: &[(Keepsake, usize)]) -> bool {
        let items = |read: &Statements<'_>| read.all.iter().filter(|own| own.is_item()).count();
        let is_rotated = || Significance::is_capped(self.old) && items(self.new) >= items(self.old);
        let is_corrected = |(_, at): &(_, usize)| self.is_corrected(*at);
        let is_decided_anew = |(kind, at): &(Keepsake, usize)| {
            *kind == Keepsake::Decision
                && (self.is_gone || self.fates.all[*at] == Fate::Replaced && !self.is_logged(*at))
        };
        lost.iter().all(|(kind, _)| *kind != Keepsake::Entry)
            && (lost.len() <= CORRECTIONS && lost.iter().all(is_corrected)
                || lost.iter().all(is_decided_anew) && self.is_redrafted()
                || is_rotated())
    }

    /// Whether `at` stands in a "Decision Log", which only grows.
    fn is_logged(&self, at: usize) -> bool {
        self.old.above(at).any(|above| Names("decision log").name(self.old.all[above].text))
    }

    /// Whether the list that held `at` has a new item on the same subject.
    fn is_corrected(&self, at: usize) -> bool {
        fn heading<'a>(read: &Statements<'a>, at: usize) -> Option<&'a [u8]> {
            read.all[at].parent.map(|parent| read.all[parent].text)
        }
        let beside = self.fates.fresh.iter().copied().filter(|new| {
            self.new.all[*new].form == self.old.all[at].form
                && heading(self.new, *new) == heading(self.old, at)
        });
        self.fates.most_shared(at, self.new, beside) >= SAME_SUBJECT
    }
}
