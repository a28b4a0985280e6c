//! Making one side's moves in the other two versions, so that a merge of lines sees no moves.

use std::collections::HashSet;

use super::Lines;
use super::nesting::{NestedLines, depths, has_words};
use super::side::Side;
use crate::memory::markdown::unmarked;

/// `base` and the text of `other`, with each line where `mover` has moved it. `None` if it moved none.
pub fn follow_moves<'a>(
    base: &NestedLines<'a>,
    mover: &Side<'a>,
    other: &Side<'a>,
) -> Option<[Lines<'a>; 2]> {
    let (arrivals, length) = (arrivals(base, mover, other), base.lines.len());
    let mut is_moved = vec![false; length];
    arrivals.iter().flatten().for_each(|from| is_moved[*from] = true);
    if !is_moved.contains(&true) {
        return None;
    }
    // What the other side put in under a moved line moves with it.
    let (mut inserted, mut followers) = (other.inserted.clone(), vec![Vec::new(); length]);
    for at in (0..length).filter(|at| is_moved[*at]) {
        let above = std::iter::successors(Some(at), |line| base.parents[*line]);
        let outermost = above.take_while(|line| is_moved[*line]).last().unwrap_or(at);
        for run in &mut inserted[at + 1..=base.next_filled(at).unwrap_or(length)] {
            let under = depths(run).into_iter().take_while(|depth| *depth > base.depths[outermost]);
            followers[at].extend(run.drain(..under.count()));
        }
    }
    let (mut new_base, mut new_other) = (Vec::new(), Vec::new());
    for (gap, arrived) in arrivals.iter().enumerate() {
        new_other.extend(&inserted[gap]);
        let staying = Some(gap).filter(|at| is_moved.get(*at) == Some(&false));
        for at in arrived.iter().copied().chain(staying) {
            new_base.push(base.lines[at]);
            new_other.extend(other.line(at).iter().chain(&followers[at]));
        }
    }
    Some([new_base, new_other])
}

/// For each place between the lines of `base`, the lines that `mover` has moved there.
///
/// A line such as "Tests pass" is often removed in one place and written in another. So a move starts only at
/// a line that stands once in both versions, and whose parent is still there, or went only because all its lines
/// had left. It goes on while the old lines follow. It never starts at a line that `other` removed, since the
/// merge would remove that in its new place.
fn arrivals(base: &NestedLines<'_>, mover: &Side<'_>, other: &Side<'_>) -> Vec<Vec<usize>> {
    let is_kept = |at: usize| mover.line(at).is_some() || mover.own.has(base.text(at));
    let removed = (0..base.lines.len()).filter(|at| !is_kept(*at));
    let pruned: HashSet<_> = removed.filter_map(|at| base.parents[at]).collect();
    let start_at = |text: &[u8]| {
        let (at, now) = base.place_of(text).zip(mover.own.place_of(text))?;
        let is_in_other = other.line(at).is_some() || other.own.place_of(text).is_some();
        let has_old_home = mover.own.parents[now].is_none_or(|home| base.has(mover.own.text(home)));
        let was_left = |parent| is_kept(parent) || has_old_home && !pruned.contains(&parent);
        (has_words(text) && is_in_other && base.parents[at].is_none_or(was_left)).then_some(at)
    };
    let mut is_free: Vec<_> = (0..base.lines.len()).map(|at| mover.line(at).is_none()).collect();
    let mut arrivals = vec![Vec::new(); base.lines.len() + 1];
    for (run, arrived) in mover.inserted.iter().zip(&mut arrivals) {
        let mut last = None;
        for text in run.iter().map(|line| unmarked(line)).filter(|text| !text.is_empty()) {
            let following = last.and_then(|last| base.next_filled(last));
            let following = following.filter(|at| base.text(*at) == text);
            last = following.or_else(|| start_at(text)).filter(|at| is_free[*at]);
            if let Some(at) = last {
                is_free[at] = false;
                arrived.push(at);
            }
        }
    }
    arrivals
}
