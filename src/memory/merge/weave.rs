//! Carrying one side's edits, removals and additions over to the other.

use crate::memory::blocks;
use crate::memory::units::{Pieces, Unit};

/// Our units, as their changes leave them.
pub struct Weave {
    pub kept: Vec<Vec<u8>>,
    /// What goes above each of them, and last what goes below them all.
    pub inserted: Vec<Pieces>,
    /// Those of ours that are new since the base.
    pub ours_new: Vec<usize>,
    /// Their new units, each with the place in ours that matches its own.
    pub theirs_new: Vec<(usize, usize)>,
}

impl Weave {
    /// Carries over their edits and removals. `both` merges a unit that they changed and we hold;
    /// where it gives nothing, theirs counts as new.
    pub fn new(
        [base, ours, theirs]: [&[Unit<'_>]; 3],
        follow: impl Fn(&[Unit<'_>], &[Unit<'_>]) -> Vec<Option<usize>>,
        both: impl Fn(Unit<'_>, usize, Unit<'_>) -> Option<Vec<u8>>,
    ) -> Self {
        let (to_ours, to_theirs) = (follow(base, ours), follow(base, theirs));
        let mut kept: Vec<_> = ours.iter().map(|unit| unit.bytes.to_vec()).collect();
        let mut is_new = blocks::unused(&to_theirs, theirs.len());
        let mut anchors = vec![None; theirs.len()];
        for ((was, our), their) in base.iter().zip(&to_ours).zip(to_theirs) {
            let changed = their.filter(|their| theirs[*their].block != was.block);
            match (*our, their, changed) {
                (Some(our), None, _) if ours[our].block == was.block => kept[our].clear(),
                (Some(our), _, Some(their)) => match both(*was, our, theirs[their]) {
                    Some(merged) => kept[our] = merged,
                    None => is_new[their] = true,
                },
                // They only formatted it.
                (Some(our), Some(their), None)
                    if ours[our].text() == was.text() && theirs[their].text() != was.text() =>
                {
                    kept[our] = theirs[their].bytes.to_vec();
                }
                // What they added to something that we removed was never ours to remove.
                (None, _, Some(their)) => is_new[their] = true,
                _ => {}
            }
            if let Some(their) = their {
                anchors[their] = *our;
            }
        }
        let is_ours_new = blocks::unused(&to_ours, ours.len());
        let past_ours =
            |from: usize| from + is_ours_new[from..].iter().take_while(|new| **new).count();
        let (mut place, mut theirs_new) = (past_ours(0), Vec::new());
        for (their, anchor) in anchors.into_iter().enumerate() {
            place = anchor.map_or(place, |our| past_ours(our + 1));
            theirs_new.extend(is_new[their].then_some((their, place)));
        }
        let ours_new = (0..ours.len()).filter(|our| is_ours_new[*our]).collect();
        Self { kept, inserted: vec![Pieces::default(); ours.len() + 1], ours_new, theirs_new }
    }

    pub fn write_to(&self, out: &mut Pieces) {
        for (at, inserted) in self.inserted.iter().enumerate() {
            out.push(&inserted.0);
            out.push(self.kept.get(at).map_or(&[], |kept| kept));
        }
    }
}
