//! Which lines stand under which, told from any run of lines.

use crate::memory::markdown::{Heading, Item, indent_of, is_rule};
use crate::memory::scan::fence;

/// The depth of a paragraph at the left margin. Headings are shallower, and list items deeper.
pub const PARAGRAPH: usize = 7;
/// The depth of what follows an opening fence.
pub const CODE: usize = usize::MAX;

/// How deep each line lies. A blank line and a rule go with what follows them.
pub fn depths(lines: &[&[u8]]) -> Vec<usize> {
    let (mut depths, mut is_code) = (Vec::with_capacity(lines.len()), false);
    for (at, line) in lines.iter().enumerate() {
        let depth = match Heading::split(line) {
            _ if is_code => CODE,
            _ if line.trim_ascii().is_empty() || is_rule(line) => continue,
            Some((level, _)) => level,
            None => PARAGRAPH + indent_of(line) + usize::from(Item::parse(line).is_some()),
        };
        is_code ^= fence(line.trim_ascii()).is_some();
        depths.resize(at + 1, depth);
    }
    let last = depths.last().copied().unwrap_or(PARAGRAPH);
    depths.resize(lines.len(), last);
    depths
}

/// For each filled line, the nearest shallower one above it.
pub fn parents(lines: &[&[u8]], depths: &[usize]) -> Vec<Option<usize>> {
    let (mut parents, mut above) = (vec![None; lines.len()], Vec::<usize>::new());
    for at in (0..lines.len()).filter(|at| !lines[*at].trim_ascii().is_empty()) {
        above.truncate(above.partition_point(|line| depths[*line] < depths[at]));
        parents[at] = above.last().copied();
        above.push(at);
    }
    parents
}
