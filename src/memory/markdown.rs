//! The little of Markdown that memory files need: headings, fences and list items, line by line.
//!
//! A full parser would want UTF-8, and would let a fence that never closes swallow the file.

use std::ops::Range;

use bstr::ByteSlice;

use super::text::{Line, lines};

/// What follows the space that `text` starts with. In pasted text that may be a no-break space.
pub fn after_space(text: &[u8]) -> Option<&[u8]> {
    Some(text.trim_start()).filter(|rest| rest.len() < text.len())
}

#[derive(Clone, Copy, Debug)]
pub struct Heading<'a> {
    pub level: usize,
    pub title: &'a [u8],
    pub line: Line<'a>,
}

impl<'a> Heading<'a> {
    pub fn parse(line: Line<'a>) -> Option<Self> {
        let level = line.text.iter().take_while(|byte| **byte == b'#').count();
        let rest = (1..=6).contains(&level).then(|| &line.text[level..])?;
        Some(Self { level, title: after_space(rest)?, line })
    }
}

/// The run of backticks or tildes that starts a line, and what follows it.
fn fence(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let mark = text.first().filter(|mark| b"`~".contains(mark))?;
    let (run, info) = text.split_at(text.iter().take_while(|byte| *byte == mark).count());
    (run.len() >= 3 && !info.contains(mark)).then_some((run, info))
}

/// The lines outside fenced code. A fence that never closes is not one, and neither is a fence
/// that runs into a line for which `starts_afresh` holds.
pub fn prose_until<'a>(
    bytes: &'a [u8],
    starts_afresh: impl Fn(&Line<'a>) -> bool,
) -> Vec<Line<'a>> {
    let all: Vec<_> = lines(bytes).collect();
    let mut prose = Vec::with_capacity(all.len());
    // Remembering what cannot close keeps a file of stray fences linear.
    let mut never_closes: Vec<&[u8]> = Vec::new();
    let mut at = 0;
    while let Some(line) = all.get(at) {
        at += 1;
        if let Some((run, _)) =
            fence(line.text).filter(|(run, _)| !never_closes.iter().any(|n| run.starts_with(n)))
        {
            let same_kind =
                |line: &Line<'a>| fence(line.text).filter(|(other, _)| other.starts_with(run));
            let mut inside = all[at..].iter().enumerate();
            match inside
                .find(|(n, line)| same_kind(line).is_some() || (*n > 0 && starts_afresh(line)))
            {
                // A second opener, with its language, shows that the first was left open.
                Some((length, end)) if same_kind(end).is_some_and(|(_, info)| info.is_empty()) => {
                    at += length + 1;
                    continue;
                }
                Some(_) => {}
                None => never_closes.push(run),
            }
        }
        prose.push(*line);
    }
    prose
}

/// The lines outside fenced code.
pub fn prose(bytes: &[u8]) -> Vec<Line<'_>> {
    prose_until(bytes, |_| false)
}

pub fn headings(bytes: &[u8]) -> Vec<Heading<'_>> {
    prose(bytes).into_iter().filter_map(Heading::parse).collect()
}

/// From `headings[index]` to the next heading of equal or higher level, or else to `file_length`.
pub fn section(headings: &[Heading<'_>], index: usize, file_length: usize) -> Range<usize> {
    let heading = &headings[index];
    let next = headings[index + 1..].iter().find(|next| next.level <= heading.level);
    heading.line.start..next.map_or(file_length, |next| next.line.start)
}

/// A line that starts with a bullet or a number.
#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    pub indent: usize,
    /// `-`, `*`, `+`, `•`, `3.` or `3)`.
    pub marker: &'a [u8],
    /// What stands between the brackets of its box, if it has one.
    pub checkbox: Option<u8>,
    /// What follows the marker and the box.
    pub text: &'a [u8],
}

impl<'a> Item<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let body = line.trim_ascii_start();
        let digits = body.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let signs: &[&str] = if digits > 0 { &[".", ")"] } else { &["-", "*", "+", "•"] };
        let sign = signs.iter().find(|sign| body[digits..].starts_with_str(sign))?;
        let (marker, rest) = body.split_at(digits + sign.len());
        let (checkbox, text) = match after_space(rest)? {
            [b'[', mark, b']', text @ ..]
                if b" xX~!-/>".contains(mark) && text.first() != Some(&b'(') =>
            {
                (Some(*mark), text.trim_start())
            }
            text => (None, text),
        };
        Some(Self { indent: line.len() - body.len(), marker, checkbox, text })
    }

    pub fn is_ticked(&self) -> bool {
        matches!(self.checkbox, Some(b'x' | b'X'))
    }
}

/// The bullet that a file's lists use.
pub fn bullet(bytes: &[u8]) -> char {
    let first = lines(bytes).find_map(|line| match Item::parse(line.text)?.marker {
        [bullet] => Some(char::from(*bullet)),
        _ => None,
    });
    first.unwrap_or('-')
}

/// A user's text as the body of a list item: later lines are indented, and none of its lines can
/// pass for a heading, a fence, a box, a canon region or a marker.
pub fn item_body(text: &str) -> String {
    let text = super::text::printable(text);
    let escaped = text.trim().lines().map(str::trim_end).enumerate().map(|(number, line)| {
        let body = line.trim_start();
        let has_box =
            |line: &str| Item::parse(line.as_bytes()).is_some_and(|item| item.checkbox.is_some());
        let starts =
            |prefix: &str| body.get(..prefix.len()).is_some_and(|s| s.eq_ignore_ascii_case(prefix));
        let line = if has_box(line) || has_box(&format!("- {line}")) {
            line.replacen('[', "\\[", 1)
        } else if ["#", "```", "~~~", "<!--"].into_iter().any(starts) {
            format!("\\{body}")
        } else if starts("scratch-") {
            line.replacen(':', "\\:", 1)
        } else {
            line.to_owned()
        };
        if number == 0 || line.is_empty() { line } else { format!("  {line}") }
    });
    escaped.collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn titles(text: &str) -> Vec<String> {
        headings(text.as_bytes()).iter().map(|h| String::from_utf8_lossy(h.title).into()).collect()
    }

    #[test]
    fn only_a_closed_fence_hides_headings() {
        assert_eq!(titles("# a\n```\n# b\n```\n# c\n"), ["a", "c"]);
        assert_eq!(titles("# a\n```\n# b\n"), ["a", "b"]);
        assert_eq!(titles("```\n# a\n```sh\n# b\n```\n# c\n"), ["a", "c"]);
        assert_eq!(titles("````\n```\n# a\n```\n````\n# b\n"), ["b"]);
    }

    #[test]
    fn users_text_forges_nothing() {
        assert_eq!(
            item_body("[x] one\n## two\r- [ ] three\n<!-- canon -->\nScratch-Canon: no"),
            "\\[x] one\n  \\## two\n  - \\[ ] three\n  \\<!-- canon -->\n  Scratch-Canon\\: no"
        );
    }
}
