//! Making one side's moves in the other two versions, so that a merge of lines sees no moves.

use std::collections::HashMap;

use super::Lines;
use super::nesting;
use super::side::{Side, has_words, unmarked};

/// `base` and the text of `other`, with each line where `mover` has moved it. `None` if it moved none.
pub fn follow_moves<'a>(
    base: &[&'a [u8]],
    mover: &Side<'a>,
    other: &Side<'a>,
) -> Option<(Lines<'a>, Lines<'a>)> {
    let depths = nesting::depths(base);
    let parents = nesting::parents(base, &depths);
    let arrivals = arrivals(base, &parents, mover, other);
    let mut is_moved = vec![false; base.len()];
    arrivals.iter().flatten().for_each(|from| is_moved[*from] = true);
    if !is_moved.contains(&true) {
        return None;
    }
    // What the other side put in under a moved line moves with it.
    let (mut inserted, mut followers) = (other.inserted.clone(), vec![Vec::new(); base.len()]);
    for at in (0..base.len()).filter(|at| is_moved[*at]) {
        let above = std::iter::successors(Some(at), |line| parents[*line]);
        let outermost = above.take_while(|line| is_moved[*line]).last().unwrap_or(at);
        let gap = next_filled(base, at).unwrap_or(base.len());
        for run in &mut inserted[at + 1..=gap] {
            let is_under = |depth: &&usize| **depth > depths[outermost];
            let length = nesting::depths(run).iter().take_while(is_under).count();
            followers[at].extend(run.drain(..length));
        }
    }
    let (mut new_base, mut new_other) = (Vec::new(), Vec::new());
    for (gap, arrived) in arrivals.iter().enumerate() {
        new_other.extend(&inserted[gap]);
        let staying = Some(gap).filter(|at| is_moved.get(*at) == Some(&false));
        for at in arrived.iter().copied().chain(staying) {
            new_base.push(base[at]);
            new_other.extend(other.lines[at].iter().chain(&followers[at]));
        }
    }
    Some((new_base, new_other))
}

/// For each place between the lines of `base`, the lines that `mover` has moved there.
///
/// A line such as "Tests pass" is often removed in one place and written in another. So a move starts only at
/// a line that stands once in both versions, and whose parent is still there. It goes on while the old
/// lines follow. It never starts at a line that `other` removed, since the merge would remove that in its new place.
fn arrivals(
    base: &[&[u8]],
    parents: &[Option<usize>],
    mover: &Side<'_>,
    other: &Side<'_>,
) -> Vec<Vec<usize>> {
    let (in_base, in_mover, in_other) = (places(base), places(&mover.text), places(&other.text));
    let is_kept =
        |at: usize| mover.lines[at].is_some() || in_mover.contains_key(unmarked(base[at]));
    let start_at = |text: &[u8]| {
        let at = in_base.get(text).copied()??;
        let stands_once = |places: &Places<'_>| places.get(text).is_some_and(Option::is_some);
        let is_in_other = other.lines[at].is_some() || stands_once(&in_other);
        let is_move = has_words(text) && stands_once(&in_mover) && is_in_other;
        (is_move && parents[at].is_none_or(is_kept)).then_some(at)
    };
    let mut is_free: Vec<_> = mover.lines.iter().map(Option::is_none).collect();
    let mut arrivals = vec![Vec::new(); base.len() + 1];
    for (run, arrived) in mover.inserted.iter().zip(&mut arrivals) {
        let mut last = None;
        for text in run.iter().map(|line| unmarked(line)).filter(|text| !text.is_empty()) {
            let following = last.and_then(|last| next_filled(base, last));
            let following = following.filter(|at| unmarked(base[*at]) == text);
            last = following.or_else(|| start_at(text)).filter(|at| is_free[*at]);
            if let Some(at) = last {
                is_free[at] = false;
                arrived.push(at);
            }
        }
    }
    arrivals
}

/// For each text, the place of its line, or `None` if it stands more than once.
type Places<'a> = HashMap<&'a [u8], Option<usize>>;

fn places<'a>(lines: &[&'a [u8]]) -> Places<'a> {
    let mut places = Places::new();
    for (at, line) in lines.iter().enumerate() {
        places.entry(unmarked(line)).and_modify(|place| *place = None).or_insert(Some(at));
    }
    places
}

fn next_filled(lines: &[&[u8]], after: usize) -> Option<usize> {
    (after + 1..lines.len()).find(|at| !lines[*at].trim_ascii().is_empty())
}
