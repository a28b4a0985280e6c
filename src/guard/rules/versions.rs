//! Which lines count when two versions of a file are compared.

use std::rc::Rc;

use crate::config::{Role, file_name};
use crate::guard::secrets;
use crate::memory::reading::{Comparison, Reading, significant};
use crate::memory::tally::Tally;
use crate::memory::text::Line;

const PROSE_EXTENSIONS: [&str; 7] = ["md", "markdown", "mdx", "mdc", "txt", "text", "log"];

/// Only in Markdown and plain text is a formatter's pass no change.
pub fn comparison_for(path: &str, role: Role) -> Comparison {
    let is_prose = match file_name(path).rsplit_once('.') {
        Some((_, own)) => PROSE_EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)),
        // `TODO` is a note where a table of the config names it, but a `Makefile` may be guarded too.
        None => role != Role::Other,
    };
    if is_prose && role != Role::Settings { Comparison::ByMeaning } else { Comparison::ByLetter }
}

/// The significant lines of two versions, apart from what any change may do to them.
pub struct Versions<'a> {
    pub old: Vec<Line<'a>>,
    pub new: Vec<Line<'a>>,
    /// What any other version has to be read through, to be compared with these.
    pub reading: Rc<Reading<'a>>,
}

impl<'a> Versions<'a> {
    /// `new` beside each of `parents`, all in one reading.
    pub fn of_parents(parents: &[&'a [u8]], new: &'a [u8], comparison: Comparison) -> Vec<Self> {
        let old: Vec<_> = parents.iter().map(|bytes| significant(bytes)).collect();
        let new = significant(new);
        let is_kept = |old: &Vec<Line<'_>>| {
            let mut rest = new.iter();
            old.iter().all(|line| rest.any(|own| own.text == line.text))
        };
        // Where text was only added, nothing was respelled.
        let is_needless = comparison == Comparison::ByMeaning && old.iter().all(is_kept);
        Self::of_lines(
            parents,
            old,
            new,
            if is_needless { Comparison::ByLetter } else { comparison },
        )
    }

    /// Like [`Self::of_parents`], where the caller has picked the lines that count.
    pub fn of_lines(
        parents: &[&'a [u8]],
        mut old: Vec<Vec<Line<'a>>>,
        new: Vec<Line<'a>>,
        comparison: Comparison,
    ) -> Vec<Self> {
        let reading = Rc::new(Reading::set_by(&mut old, comparison));
        let new = reading.read(new);
        let beside = |(old, bytes): (_, &&[u8])| {
            Self { old, new: new.clone(), reading: reading.clone() }.without_free_changes(bytes)
        };
        old.into_iter().zip(parents).map(beside).collect()
    }

    /// Two other versions, in the reading of these.
    pub fn others(&self, old: &'a [u8], new: &'a [u8]) -> Self {
        let [was, is] = [old, new].map(|bytes| self.reading.read(significant(bytes)));
        Self { old: was, new: is, reading: self.reading.clone() }.without_free_changes(old)
    }

    fn without_free_changes(mut self, old: &[u8]) -> Self {
        let is_gone = self.gone_from_new();
        if !old.ends_with(b"\n") && !old.ends_with(b"\r") {
            self.continue_last_line(&is_gone);
        }
        if is_gone.contains(&true) {
            self.forget_removed_secrets(old, &is_gone);
        }
        self
    }

    fn gone_from_new(&self) -> Vec<bool> {
        let mut new = Tally::of(&self.new);
        self.old.iter().map(|line| !new.take(line.text)).collect()
    }

    /// Appending to a file that lacks its final newline continues its last line.
    fn continue_last_line(&mut self, is_gone: &[bool]) {
        let old = Tally::of(&self.old);
        if let (Some(last), Some(true)) = (self.old.last_mut(), is_gone.last()) {
            let mut unknown = self.new.iter().filter(|line| old.count(line.text) == 0);
            if let Some(longer) = unknown.find(|line| line.text.starts_with(last.text)) {
                (last.text, last.starts_entry) = (longer.text, longer.starts_entry);
            }
        }
    }

    /// A line with a secret may go, and one line may take its place.
    fn forget_removed_secrets(&mut self, old: &[u8], is_gone: &[bool]) {
        let secret = secrets::line_numbers(old);
        if secret.is_empty() {
            return;
        }
        let known = Tally::of(&self.old);
        let (mut kept, mut above_gaps) = (Vec::<Line<'_>>::new(), Vec::new());
        for (line, is_gone) in self.old.iter().zip(is_gone) {
            if *is_gone && secret.contains(&line.number) {
                above_gaps.push(kept.last().map_or(&b""[..], |above| above.text));
            } else {
                kept.push(*line);
            }
        }
        self.old = kept;
        let (mut above_gaps, mut above) = (Tally::from_iter(above_gaps), &b""[..]);
        self.new.retain(|line| {
            let fills_gap = known.count(line.text) == 0 && above_gaps.take(above);
            if !fills_gap {
                above = line.text;
            }
            !fills_gap
        });
    }
}
