//! Making one side's moves in the other two versions, so that a merge of lines sees no moves.

use std::collections::{HashMap, VecDeque};

use super::Lines;
use super::insertions::depths;
use super::side::{Side, unmarked};

/// `base` and `other`, with each line where `mover` has moved it.
pub fn follow_moves<'a>(
    base: &[&'a [u8]],
    mover: &[&'a [u8]],
    other: &[&'a [u8]],
) -> (Lines<'a>, Lines<'a>) {
    let arrivals = arrivals(base, &Side::of(base, mover));
    let mut is_moved = vec![false; base.len()];
    arrivals.iter().flatten().for_each(|from| is_moved[*from] = true);
    if !is_moved.contains(&true) {
        return (base.to_vec(), other.to_vec());
    }
    let mut other = Side::of(base, other);
    let followers = take_followers(base, &is_moved, &mut other);
    let (mut new_base, mut new_other) = (Vec::new(), Vec::new());
    for (gap, arrived) in arrivals.iter().enumerate() {
        new_other.extend(&other.inserted[gap]);
        let staying = Some(gap).filter(|at| is_moved.get(*at) == Some(&false));
        for at in arrived.iter().copied().chain(staying) {
            new_base.push(base[at]);
            new_other.extend(other.lines[at].iter().chain(&followers[at]));
        }
    }
    (new_base, new_other)
}

/// For each place between the lines of `base`, the lines that `side` has moved there.
fn arrivals(base: &[&[u8]], side: &Side<'_>) -> Vec<Vec<usize>> {
    let mut removed: HashMap<_, VecDeque<_>> = HashMap::new();
    for at in (0..base.len()).filter(|at| side.lines[*at].is_none()) {
        let text = unmarked(base[at]);
        if text.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()) {
            removed.entry(text).or_default().push_back(at);
        }
    }
    let mut origin = |line: &&[u8]| removed.get_mut(unmarked(line))?.pop_front();
    side.inserted.iter().map(|run| run.iter().filter_map(&mut origin).collect()).collect()
}

/// For each moved line, what `side` put in after it and under a line that moves too.
fn take_followers<'a>(base: &[&[u8]], is_moved: &[bool], side: &mut Side<'a>) -> Vec<Lines<'a>> {
    let mut followers = vec![Vec::new(); base.len()];
    // The last filled line, and the lines that it stands under, each with its depth.
    let mut above: Vec<(usize, usize)> = Vec::new();
    for (at, depth) in depths(base).into_iter().enumerate() {
        if !base[at].trim_ascii().is_empty() {
            above.truncate(above.partition_point(|(_, own)| *own < depth));
            above.push((at, depth));
        }
        let moving = above.iter().rev().take_while(|(line, _)| is_moved[*line]).last();
        if let Some(((last, _), (_, outermost))) = above.last().zip(moving) {
            let run = &mut side.inserted[at + 1];
            let length = depths(run).iter().take_while(|own| *own > outermost).count();
            followers[*last].extend(run.drain(..length));
        }
    }
    followers
}
