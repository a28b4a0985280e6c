//! Which lines stand under which, told from any run of lines.

use std::collections::HashMap;

use super::Lines;
use crate::memory::markdown::{Heading, Item, indent_of, is_rule, unmarked};
use crate::memory::scan::fence;

/// The depth of a paragraph at the left margin. Headings are shallower, and list items deeper.
pub const PARAGRAPH: usize = 7;
/// The depth of what follows an opening fence.
pub const CODE: usize = usize::MAX;

/// One version of a file.
#[derive(Clone)]
pub struct NestedLines<'a> {
    pub lines: Lines<'a>,
    pub depths: Vec<usize>,
    /// For each filled line, the heading or the item that it stands under.
    pub parents: Vec<Option<usize>>,
    /// For each text, the place of its line, or `None` if it stands more than once.
    places: HashMap<&'a [u8], Option<usize>>,
}

impl<'a> NestedLines<'a> {
    pub fn new(lines: Lines<'a>) -> Self {
        let (depths, mut places) = (depths(&lines), HashMap::new());
        let (mut parents, mut above) = (vec![None; lines.len()], Vec::<usize>::new());
        for (at, line) in lines.iter().enumerate().filter(|(_, line)| is_filled(line)) {
            above.truncate(above.partition_point(|parent| depths[*parent] < depths[at]));
            parents[at] = above.last().copied();
            if Heading::split(line).is_some() || Item::parse(line).is_some() {
                above.push(at);
            }
            places.entry(unmarked(line)).and_modify(|place| *place = None).or_insert(Some(at));
        }
        Self { lines, depths, parents, places }
    }

    pub fn text(&self, at: usize) -> &'a [u8] {
        unmarked(self.lines[at])
    }

    pub fn has(&self, text: &[u8]) -> bool {
        self.places.contains_key(text)
    }

    pub fn repeats(&self, text: &[u8]) -> bool {
        self.places.get(text) == Some(&None)
    }

    /// The place of `text`, if it stands just once.
    pub fn place_of(&self, text: &[u8]) -> Option<usize> {
        self.places.get(text).copied()?
    }

    pub fn next_filled(&self, after: usize) -> Option<usize> {
        (after + 1..self.lines.len()).find(|at| is_filled(self.lines[*at]))
    }
}

fn is_filled(line: &[u8]) -> bool {
    !line.trim_ascii().is_empty()
}

pub fn has_words(line: &[u8]) -> bool {
    line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
}

/// How deep each line lies. A blank line and a rule go with what follows them.
pub fn depths(lines: &[&[u8]]) -> Vec<usize> {
    let (mut depths, mut is_code) = (Vec::with_capacity(lines.len()), false);
    for (at, line) in lines.iter().enumerate() {
        let depth = match Heading::split(line) {
            _ if is_code => CODE,
            _ if !is_filled(line) || is_rule(line) => continue,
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
