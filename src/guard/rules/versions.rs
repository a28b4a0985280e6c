//! Which lines count when two versions of a file are compared.

use std::collections::HashSet;

use bstr::ByteSlice;

use crate::guard::secrets;
use crate::memory::blocks::Tally;
use crate::memory::text::{Line, filled_lines};

const MARKER_SIZE: usize = 7;

fn is_run_of(mark: u8, line: &Line<'_>) -> bool {
    let length = line.text.iter().take_while(|byte| **byte == mark).count();
    length == MARKER_SIZE && matches!(line.text.get(length), None | Some(b' '))
}

/// `=======` alone is not one: it also underlines a title.
pub fn is_conflict_edge(line: &Line<'_>) -> bool {
    is_run_of(b'<', line) || is_run_of(b'>', line)
}

pub fn may_hold_conflict(bytes: &[u8]) -> bool {
    bytes.contains_str("<<<<<<<") || bytes.contains_str(">>>>>>>")
}

/// The filled lines, without the markers of any conflict, whose removal is free.
pub fn significant(bytes: &[u8]) -> Vec<Line<'_>> {
    let mut lines: Vec<_> = filled_lines(bytes).collect();
    if may_hold_conflict(bytes) {
        let mut is_inside = false;
        lines.retain(|line| {
            let is_edge = is_conflict_edge(line);
            if is_edge {
                is_inside = is_run_of(b'<', line);
            }
            !(is_edge || is_inside && (is_run_of(b'=', line) || is_run_of(b'|', line)))
        });
    }
    lines
}

/// The significant lines of two versions, apart from what any change may do to them.
pub struct Versions<'a> {
    pub old: Vec<Line<'a>>,
    pub new: Vec<Line<'a>>,
}

impl<'a> Versions<'a> {
    pub fn of(old: &'a [u8], new: &'a [u8]) -> Self {
        let mut versions = Self { old: significant(old), new: significant(new) };
        let is_gone = versions.gone_from_new();
        if !old.ends_with(b"\n") && !old.ends_with(b"\r") {
            versions.continue_last_line(&is_gone);
        }
        if is_gone.contains(&true) {
            versions.forget_removed_secrets(old, &is_gone);
        }
        versions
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
                last.text = longer.text;
            }
        }
    }

    /// A line with a secret may go, and one line may take its place.
    fn forget_removed_secrets(&mut self, old: &[u8], is_gone: &[bool]) {
        let secret: HashSet<_> =
            secrets::scan(old).iter().map(|secret| secret.line.number).collect();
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
