//! The one scanner of Markdown's blocks: where fences and comments begin and end.
//!
//! A full parser would want UTF-8, and would let a fence that never closes swallow the file. Here a
//! fence or a comment that was left open is ordinary text.

use std::ops::Range;

use bstr::ByteSlice;

use super::text::{Line, lines};

/// Each length of fence may cost one pass over the file, so longer runs are not fences.
const LONGEST_FENCE: usize = 32;

/// Lines that are not read as Markdown, by their positions, with those that open and close them.
pub enum Verbatim {
    Fence(Range<usize>),
    /// A comment of several lines.
    Comment(Range<usize>),
}

impl Verbatim {
    pub fn lines(self) -> Range<usize> {
        let (Self::Fence(lines) | Self::Comment(lines)) = self;
        lines
    }
}

/// The run of backticks or tildes that starts a line, and what follows it.
pub fn fence(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = text.trim_ascii_start();
    let mark = text.first().filter(|mark| b"`~".contains(mark))?;
    let (run, info) = text.split_at(text.iter().take_while(|byte| *byte == mark).count());
    ((3..=LONGEST_FENCE).contains(&run.len()) && !info.contains(mark)).then_some((run, info))
}

pub fn opens_comment(text: &[u8]) -> bool {
    text.trim_ascii_start().starts_with(b"<!--")
}

fn is_indented(line: &Line<'_>) -> bool {
    line.text.first().is_some_and(u8::is_ascii_whitespace)
}

/// The fences and comments of `lines`. One that runs into a line for which `starts_afresh` holds,
/// other than its first, was left open.
pub fn verbatim<'a>(
    lines: &[Line<'a>],
    starts_afresh: impl Fn(&Line<'a>) -> bool,
) -> Vec<Verbatim> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(line) = lines.get(at) {
        let below = lines[at + 1..].iter().enumerate();
        let below = below.take_while(|(n, line)| *n == 0 || !starts_afresh(line));
        let below = below.map(|(_, line)| line);
        let start = at;
        at += 1;
        if let Some((run, _)) = fence(line.text) {
            if let Some(length) = fence_length(line, run, below) {
                at += length;
                found.push(Verbatim::Fence(start..at));
            }
        } else if opens_comment(line.text)
            && !line.text.contains_str("-->")
            && let Some(length) = comment_length(below)
        {
            at += length;
            found.push(Verbatim::Comment(start..at));
        }
    }
    found
}

/// How many lines `below` belong to the fence that `opener` opens with `run`.
fn fence_length<'a>(
    opener: &Line<'_>,
    run: &[u8],
    below: impl Iterator<Item = &'a Line<'a>>,
) -> Option<usize> {
    for (n, line) in below.enumerate().filter(|(_, line)| !line.is_blank()) {
        if is_indented(line) != is_indented(opener) {
            // An indented fence ends with the list item that it stands in.
            if !is_indented(line) {
                return None;
            }
        } else if let Some((_, info)) = fence(line.text).filter(|(own, _)| own.starts_with(run)) {
            // A second opener, with its language, shows that the first was left open.
            return info.is_empty().then_some(n + 1);
        }
    }
    None
}

fn comment_length<'a>(below: impl Iterator<Item = &'a Line<'a>>) -> Option<usize> {
    let mut inside = below.take_while(|line| !opens_comment(line.text));
    inside.position(|line| line.text.contains_str("-->")).map(|n| n + 1)
}

fn without(mut lines: Vec<Line<'_>>, hidden: impl Iterator<Item = Range<usize>>) -> Vec<Line<'_>> {
    let (mut hidden, mut positions) = (hidden.peekable(), 0..);
    lines.retain(|_| {
        let at = positions.next().unwrap_or_default();
        hidden.next_if(|range| range.end <= at);
        hidden.peek().is_none_or(|range| !range.contains(&at))
    });
    lines
}

/// The lines outside fenced code.
pub fn prose(bytes: &[u8]) -> Vec<Line<'_>> {
    let all: Vec<_> = lines(bytes).collect();
    let fences = verbatim(&all, |_| false).into_iter().filter_map(|stretch| match stretch {
        Verbatim::Fence(lines) => Some(lines),
        Verbatim::Comment(_) => None,
    });
    without(all, fences)
}

/// The filled lines outside fences and comments. A comment leaves its first line.
pub fn visible(bytes: &[u8]) -> Vec<Line<'_>> {
    visible_until(bytes, |_| false)
}

/// Like [`visible`], with the `starts_afresh` of [`verbatim`].
pub fn visible_until<'a>(
    bytes: &'a [u8],
    starts_afresh: impl Fn(&Line<'a>) -> bool,
) -> Vec<Line<'a>> {
    let all: Vec<_> = lines(bytes).collect();
    let hidden = verbatim(&all, starts_afresh).into_iter().map(|stretch| match stretch {
        Verbatim::Fence(lines) => lines,
        Verbatim::Comment(lines) => lines.start + 1..lines.end,
    });
    let mut visible = without(all, hidden);
    visible.retain(|line| !line.is_blank());
    visible
}
