//! A file as a tree of headings, list items and table rows, each with the bytes that it holds.

use std::ops::Range;

use bstr::ByteSlice;

use super::label::Names;
use super::markdown::{Heading, Item, indent_of, is_rule, is_table_rule, underline_level};
use super::scan::visible;
use super::text::{Line, lines};

/// The level of a line in bold, which people use as the lowest heading.
pub const BOLD_LEVEL: usize = 7;
/// Deeper items count as siblings, so that a walk to the root is always short.
const MAX_DEPTH: usize = 32;
/// Each row looks at its table's head again, so a longer line is not taken for one.
const MAX_TABLE_HEAD: usize = 4096;
/// A line that ends short of this column was ended on purpose.
const NARROWEST_WRAP: usize = 40;
const LONG_KEYS: Names = Names("depends on|blocked by|done when");

#[derive(Clone, Copy, Debug)]
pub enum LineKind<'a> {
    Heading(usize),
    Item(Item<'a>),
    /// A table's row, with the index of the row that names its columns.
    Row(usize),
    Text,
    /// A rule, a comment or a table's head: it ends a list, and says nothing.
    Layout,
}

#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub kind: LineKind<'a>,
    pub line: Line<'a>,
    /// Its line, without the marks of a heading, a bullet or a box.
    pub text: &'a [u8],
    /// Its whole lines and all beneath it, without blank lines at the end.
    pub range: Range<usize>,
    pub index: usize,
    parent: Option<usize>,
    /// The index of the first node that is not beneath it.
    next: usize,
}

impl<'a> Node<'a> {
    pub fn level(&self) -> Option<usize> {
        if let LineKind::Heading(level) = self.kind { Some(level) } else { None }
    }

    pub fn item(&self) -> Option<Item<'a>> {
        if let LineKind::Item(item) = self.kind { Some(item) } else { None }
    }

    pub fn checkbox(&self) -> Option<u8> {
        self.item()?.checkbox
    }

    pub fn is_text(&self) -> bool {
        matches!(self.kind, LineKind::Text)
    }

    pub fn is_row(&self) -> bool {
        matches!(self.kind, LineKind::Row(_))
    }

    /// Whether it is content, and neither a heading nor layout.
    pub fn says_something(&self) -> bool {
        matches!(self.kind, LineKind::Item(_) | LineKind::Row(_) | LineKind::Text)
    }

    pub fn indent(&self) -> usize {
        indent_of(self.line.text)
    }

    /// Where `part`, a slice of this node's line, stands in the file.
    pub fn place_of(&self, part: &[u8]) -> Range<usize> {
        // A slice that was trimmed to nothing may point anywhere.
        let offset = part.as_ptr().addr().wrapping_sub(self.line.text.as_ptr().addr());
        let start = self.line.start + offset.min(self.line.text.len());
        start..start + part.len()
    }

    /// The cells of a table's row, with their padding.
    pub fn cells(&self) -> Vec<&'a [u8]> {
        let row = self.line.text.trim_ascii_start();
        let row = row.strip_prefix(b"|").unwrap_or(row);
        let bars = row.find_iter("|").filter(|at| !row[..*at].ends_with(b"\\"));
        let (mut cells, mut start) = (Vec::new(), 0);
        for end in bars.chain([row.len()]) {
            cells.extend((start < row.len()).then(|| &row[start..end]));
            start = end + 1;
        }
        cells
    }

    fn holds(&self, other: &Self, follows_directly: bool) -> bool {
        match (self.kind, other.kind) {
            (LineKind::Heading(level), LineKind::Heading(other)) => level < other,
            (LineKind::Heading(_), _) => true,
            (LineKind::Item(_), LineKind::Text) if follows_directly && other.indent() == 0 => {
                other.text.chars().next().is_some_and(|c| c.is_alphanumeric() || c == '`')
            }
            (LineKind::Item(_), _) => self.indent() < other.indent(),
            _ => false,
        }
    }
}

pub struct Outline<'a> {
    pub bytes: &'a [u8],
    pub nodes: Vec<Node<'a>>,
}

impl<'a> Outline<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        let mut nodes = classify(&visible(bytes));
        let mut open: Vec<usize> = Vec::new();
        for index in 0..=nodes.len() {
            let start = nodes.get(index).map_or(bytes.len(), |node| node.line.start);
            let follows_directly = index > 0 && nodes[index - 1].line.end == start;
            let end = filled_end(bytes, start);
            while let Some(&last) = open.last() {
                let holds = |node| nodes[last].holds(node, follows_directly);
                if open.len() < MAX_DEPTH && nodes.get(index).is_some_and(holds) {
                    break;
                }
                let closed = &mut nodes[last];
                closed.next = index;
                if !matches!(closed.kind, LineKind::Row(_)) {
                    closed.range.end = closed.range.end.max(end);
                }
                open.pop();
            }
            if let Some(node) = nodes.get_mut(index) {
                node.parent = open.last().copied();
                open.push(index);
            }
        }
        Self { bytes, nodes }
    }

    /// The items and headings that `node` stands under, nearest first.
    pub fn above(&self, node: &Node<'a>) -> impl Iterator<Item = &Node<'a>> + use<'_, 'a> {
        let parent = |node: &Node<'a>| node.parent.map(|index| &self.nodes[index]);
        std::iter::successors(parent(node), move |node| parent(node))
    }

    pub fn headings_above(&self, node: &Node<'a>) -> impl Iterator<Item = &Node<'a>> + use<'_, 'a> {
        self.above(node).filter(|node| node.level().is_some())
    }

    pub fn headings(&self) -> impl Iterator<Item = &Node<'a>> {
        self.nodes.iter().filter(|node| node.level().is_some())
    }

    /// Everything beneath `node`, at any depth.
    pub fn below(&self, node: &Node<'a>) -> &[Node<'a>] {
        &self.nodes[node.index + 1..node.next]
    }

    /// The nodes that stand under no other.
    pub fn roots(&self) -> impl Iterator<Item = &Node<'a>> {
        std::iter::successors(self.nodes.first(), |node| self.nodes.get(node.next))
    }

    /// What stands directly beneath `node`.
    pub fn children(&self, node: &Node<'a>) -> impl Iterator<Item = &Node<'a>> + use<'_, 'a> {
        let within = &self.nodes[..node.next];
        std::iter::successors(within.get(node.index + 1), |child| within.get(child.next))
    }

    /// Everything beneath `node` and ahead of its first subsection.
    pub fn own(&self, node: &Node<'a>) -> &[Node<'a>] {
        let below = self.below(node);
        &below[..below
            .iter()
            .take_while(|next| next.level().is_none_or(|level| level == BOLD_LEVEL))
            .count()]
    }

    /// Where [`Self::own`] ends, ahead of a rule that closes it.
    pub fn own_end(&self, node: &Node<'a>) -> usize {
        let own = self.own(node);
        let is_rule =
            |last: &&Node<'a>| is_underline(last.text) && last.line.start != node.line.end;
        let stop = own.last().filter(is_rule).or(self.below(node).get(own.len()));
        stop.map_or(node.range.end, |stop| filled_end(self.bytes, stop.line.start))
    }

    /// The first column with one of these `names`, if `row` is in a table.
    pub fn column_named(&self, row: &Node<'_>, names: Names) -> Option<usize> {
        let LineKind::Row(header) = row.kind else { return None };
        self.nodes[header].cells().iter().position(|name| names.name(name))
    }

    /// Whether `node` is the file's first heading, and of the first level.
    pub fn is_title(&self, node: &Node<'a>) -> bool {
        node.level() == Some(1)
            && self.nodes[..node.index].iter().rev().all(|above| above.level().is_none())
    }

    /// Whether `node` is a later line of a wrapped paragraph. A line that starts with a mark is not.
    pub fn continues_paragraph(&self, node: &Node<'a>) -> bool {
        let above = self.nodes[..node.index].last();
        node.is_text()
            && !node.text.starts_with_str("⛔")
            && !matches!(node.text, [b'*' | b'[', ..])
            && above.is_some_and(|above| {
                above.is_text()
                    && above.line.end == node.line.start
                    && (!above.text.ends_with(b"*")
                        || node.text.first().is_some_and(u8::is_ascii_lowercase))
                    && !above.text.ends_with(b":")
            })
    }

    /// The lines onto which the first sentence of a list item was wrapped. One that starts with a
    /// capital or with a key, such as `after:`, is taken for a remark instead.
    pub fn wrapped_lines(&self, item: &Node<'a>) -> Vec<&'a [u8]> {
        let (mut wrapped, mut above) = (Vec::new(), item);
        for next in self.below(item).iter().take_while(|_| item.item().is_some()) {
            let first_word = next.text.fields().next().unwrap_or_default();
            let awaits_ids = above.text.ends_with(b" after:");
            let is_open = above.line.text.len() + first_word.len() >= NARROWEST_WRAP
                && (awaits_ids
                    || !matches!(above.text.last(), Some(b'.' | b':' | b'!' | b'?' | b'\\')));
            let starts_small = |c: char| c.is_lowercase() || c.is_numeric() || "`(".contains(c);
            let has_key = first_word.ends_with(b":") || LONG_KEYS.value_in(next.text).is_some();
            let goes_on = awaits_ids
                || above.text.ends_with(b",")
                || next.text.chars().next().is_some_and(starts_small) && !has_key;
            if !(next.is_text() && next.line.start == above.line.end && is_open && goes_on) {
                break;
            }
            wrapped.push(next.text);
            above = next;
        }
        wrapped
    }

    /// Where the paragraph or the list item that starts at `node` ends.
    pub fn paragraph_end(&self, node: &Node<'a>) -> usize {
        let rest = self.nodes[node.index + 1..].iter();
        let last = rest.take_while(|next| node.is_text() && self.continues_paragraph(next)).last();
        last.unwrap_or(node).range.end
    }

    pub fn is_nested(&self, node: &Node<'a>) -> bool {
        self.above(node).next().is_some_and(|parent| parent.item().is_some())
    }

    pub fn whole(&self, node: &Node<'a>) -> &'a [u8] {
        self.bytes[node.range.clone()].trim_ascii_end()
    }

    /// What stands under `node`'s own line.
    pub fn body(&self, node: &Node<'a>) -> &'a [u8] {
        let rest = self.below(node).first().filter(|next| is_underline(next.text));
        let start = rest.filter(|next| next.line.start == node.line.end).unwrap_or(node).line.end;
        self.bytes[start..node.range.end].trim_ascii()
    }
}

/// Whether a file holds more than headings.
pub fn has_text(bytes: &[u8]) -> bool {
    lines(bytes).any(|line| !line.is_blank() && Heading::parse(line).is_none())
}

/// Where the last line ahead of `start` that holds text ends.
fn filled_end(bytes: &[u8], start: usize) -> usize {
    let filled = bytes[..start].trim_ascii_end().len();
    filled + lines(&bytes[filled..start]).next().map_or(0, |line| line.end)
}

fn is_underline(text: &[u8]) -> bool {
    is_rule(text) || underline_level(text).is_some()
}

/// A rule, a comment, or a bullet that was left empty.
fn is_layout(text: &[u8]) -> bool {
    is_underline(text)
        || is_table_rule(text)
        || text.starts_with(b"<!--")
        || matches!(text, b"-" | b"*" | b"+")
}

fn bold_title(text: &[u8]) -> Option<&[u8]> {
    let (title, rest) = text.strip_prefix(b"**")?.split_once_str("**")?;
    let is_remark = rest.trim_ascii_start().starts_with(b"(") && rest.ends_with(b")");
    (!title.is_empty() && (is_remark || !rest.chars().any(char::is_alphanumeric))).then_some(text)
}

fn classify<'a>(lines: &[Line<'a>]) -> Vec<Node<'a>> {
    let mut nodes: Vec<Node<'a>> = Vec::with_capacity(lines.len());
    let mut header = None;
    for (index, line) in lines.iter().enumerate() {
        let text = line.text.trim_ascii_start();
        let next = lines.get(index + 1).filter(|next| next.start == line.end).map(|next| next.text);
        let stands_alone = index == 0 || lines[index - 1].end < line.start;
        header = header.filter(|_| text.contains(&b'|') && (!stands_alone || text[0] == b'|'));
        let (kind, text) = if let Some(heading) = Heading::at(lines, index) {
            header = None;
            (LineKind::Heading(heading.level), heading.title)
        } else if is_layout(text) {
            (LineKind::Layout, text)
        } else if text.contains(&b'|')
            && text.len() <= MAX_TABLE_HEAD
            && next.is_some_and(is_table_rule)
        {
            header = Some(index);
            (LineKind::Layout, text)
        } else if let Some(item) = Item::parse(line.text) {
            (LineKind::Item(item), item.text)
        } else if let Some(header) = header {
            (LineKind::Row(header), text)
        } else if let Some(title) = bold_title(line.text) {
            (LineKind::Heading(BOLD_LEVEL), title)
        } else {
            (LineKind::Text, text)
        };
        let (line, range) = (*line, line.range());
        nodes.push(Node { kind, line, text, range, index, parent: None, next: index + 1 });
    }
    nodes
}
