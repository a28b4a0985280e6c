//! The little of Markdown that memory files need: headings, rules, list items and boxes.

use std::ops::Range;

use bstr::ByteSlice;

pub use super::scan::prose;
use super::scan::{opens_comment, visible};
use super::text::{Line, lines};

/// What follows the space that `text` starts with. In pasted text that may be a no-break space.
pub fn after_space(text: &[u8]) -> Option<&[u8]> {
    let rest = text.trim_ascii_start();
    let rest =
        if rest.first().is_some_and(u8::is_ascii_graphic) { rest } else { rest.trim_start() };
    (rest.len() < text.len()).then_some(rest)
}

#[derive(Clone, Copy, Debug)]
pub struct Heading<'a> {
    pub level: usize,
    pub title: &'a [u8],
    pub line: Line<'a>,
    /// Where the text below it starts, after any underline.
    pub end: usize,
}

impl<'a> Heading<'a> {
    /// The level and the title of `## Title`, or of `## Title ##`.
    pub fn split(text: &[u8]) -> Option<(usize, &[u8])> {
        let level = text.iter().take_while(|byte| **byte == b'#').count();
        let title = after_space((1..=6).contains(&level).then(|| &text[level..])?)?;
        let unclosed = title.trim_end_with(|c| c == '#');
        Some((level, if unclosed.ends_with(b" ") { unclosed.trim_ascii_end() } else { title }))
    }

    /// A heading that starts with `#`. [`Self::at`] also knows the underlined ones.
    pub fn parse(line: Line<'a>) -> Option<Self> {
        Self::split(line.text).map(|(level, title)| Self { level, title, line, end: line.end })
    }

    /// The heading at `index` of `lines`, which are filled.
    pub fn at(lines: &[Line<'a>], index: usize) -> Option<Self> {
        Self::parse(lines[index]).or_else(|| Self::underlined(lines, index))
    }

    fn underlined(lines: &[Line<'a>], index: usize) -> Option<Self> {
        let line = lines[index];
        let under = lines.get(index + 1).filter(|under| under.start == line.end)?;
        let level = underline_level(under.text)?;
        let title = line.text.trim_ascii_start();
        let above = |at: usize| lines[..at].last().filter(|above| above.end == lines[at].start);
        let starts_paragraph = above(index).is_none_or(|text| {
            // A line between two rules is a banner, or the front matter of the file.
            let ends_heading = underline_level(text.text).is_some() && above(index - 1).is_some();
            ends_heading || Self::split(text.text).is_some() || text.text.ends_with(b"-->")
        });
        let is_text = Item::parse(title).is_none()
            && underline_level(title).is_none()
            && !is_rule(title)
            && !opens_comment(title)
            && !matches!(title, [b'|' | b'>', ..] | b"-" | b"*" | b"+");
        // People also draw `---` below a sentence to end it.
        let is_ruled_off = under.text == b"---" && title.ends_with(b".");
        let is_heading = starts_paragraph
            && is_text
            && !is_ruled_off
            && (level == 1 || title.len() == line.text.len());
        is_heading.then_some(Self { level, title, line, end: under.end })
    }

    pub fn is_underlined(&self) -> bool {
        self.end > self.line.end
    }
}

/// `line` without its bullet and its box.
pub fn unmarked(line: &[u8]) -> &[u8] {
    Item::parse(line).map_or(line, |item| item.text)
}

/// The level of the heading that `text` would underline.
pub fn underline_level(text: &[u8]) -> Option<usize> {
    let level = 1 + b"=-".iter().position(|mark| text.starts_with(&[*mark; 2]))?;
    text.iter().all(|byte| *byte == text[0]).then_some(level)
}

/// `---`, `___` or `* * *`.
pub fn is_rule(text: &[u8]) -> bool {
    let Some(mark) = text.first().filter(|mark| b"-*_".contains(mark)) else { return false };
    text.iter().all(|byte| byte == mark || *byte == b' ')
        && text.iter().filter(|byte| *byte == mark).count() >= 3
}

/// The line below a table's head.
pub fn is_table_rule(text: &[u8]) -> bool {
    text.iter().all(|b| b"|-: \t".contains(b)) && text.contains(&b'|') && text.contains(&b'-')
}

/// How many `>` start a line, and what follows them.
pub fn unquoted(text: &[u8]) -> (usize, &[u8]) {
    let (mut quotes, mut body) = (0, text.trim_ascii_start());
    while let Some(rest) = body.strip_prefix(b">") {
        (quotes, body) = (quotes + 1, rest.trim_ascii_start());
    }
    (quotes, body)
}

/// The width of the spaces and tabs that start `text`.
pub fn indent_of(text: &[u8]) -> usize {
    let spaces = text.iter().take_while(|byte| byte.is_ascii_whitespace());
    spaces.map(|byte| if *byte == b'\t' { 4 } else { 1 }).sum()
}

/// `text` with a space in each ticked box, and so of the same length. `a[x]` and `[x](url)` are no boxes.
pub fn unticked(text: &[u8]) -> Vec<u8> {
    let mut unticked = text.to_vec();
    for at in memchr::memchr_iter(b'[', text) {
        let is_index =
            text[..at].last().is_some_and(|b| b.is_ascii_alphanumeric() || b"_])".contains(b));
        if let [b'x' | b'X', b']', after @ ..] | [b'x' | b'X', b'\\', b']', after @ ..] =
            &text[at + 1..]
            && !is_index
            && !after.starts_with(b"(")
        {
            unticked[at + 1] = b' ';
        }
    }
    unticked
}

/// The headings outside fences and comments, underlined or not.
pub fn headings(bytes: &[u8]) -> Vec<Heading<'_>> {
    let lines = visible(bytes);
    (0..lines.len()).filter_map(|index| Heading::at(&lines, index)).collect()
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

/// Whether `line` is an item with a box.
pub fn has_box(line: &[u8]) -> bool {
    Item::parse(line).is_some_and(|item| item.checkbox.is_some())
}

impl<'a> Item<'a> {
    pub fn is_numbered(&self) -> bool {
        self.marker[0].is_ascii_digit()
    }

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

/// The marker of the item after the one that `lead` numbers: ` 10.` for ` 9.`.
pub fn next_number(lead: &str) -> Option<String> {
    let marker = lead.trim_start();
    let number: u32 = marker.strip_suffix(['.', ')'])?.parse().ok()?;
    let (indent, sign) = (&lead[..lead.len() - marker.len()], &marker[marker.len() - 1..]);
    Some(format!("{indent}{}{sign}", u64::from(number) + 1))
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
/// pass for a heading, a fence, a box, a canon region or a marker, even after a formatter's pass.
pub fn item_body(text: &str) -> String {
    let text = super::text::printable(text);
    let escaped = text.trim().lines().map(str::trim_end).enumerate().map(|(number, line)| {
        let line = defused(line);
        if number == 0 || line.is_empty() { line } else { format!("  {line}") }
    });
    escaped.collect::<Vec<_>>().join("\n")
}

/// `text` with each word set as code whose signs a formatter would change: a name such as
/// `__init__.py`, one with a backslash or an HTML entity, and a glob if there are several.
pub fn with_names_as_code(text: &str) -> String {
    let globs = text.split_whitespace().filter(|word| is_glob(word)).count();
    let (mut result, mut is_code) = (String::new(), false);
    for piece in text.split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        let name = word.trim_end_matches(['.', ',', ';', ':', '!', '?']);
        let has_escape = name.ends_with('\\') || has_entity(word);
        let name = if has_escape { word.get(..name.len() + 1).unwrap_or(word) } else { name };
        let has_pair = name.matches("__").count() > 1 && name.contains(char::is_alphanumeric);
        let is_at_risk =
            has_pair || has_escape || name.contains('\\') || (globs > 1 && is_glob(name));
        if is_at_risk && !is_code && !name.contains('`') {
            result += &format!("`{name}`{}", &piece[name.len()..]);
        } else {
            result += piece;
        }
        is_code ^= piece.matches('`').count() % 2 == 1;
    }
    result
}

fn has_entity(word: &str) -> bool {
    let is_name = |name: &str| {
        !name.is_empty() && name.trim_start_matches('#').chars().all(char::is_alphanumeric)
    };
    word.split('&').skip(1).any(|rest| rest.split_once(';').is_some_and(|(name, _)| is_name(name)))
}

fn is_glob(word: &str) -> bool {
    let has_extension = |(_, after): (&str, &str)| after.starts_with(char::is_alphanumeric);
    word.contains("/*") || word.split_once("*.").is_some_and(has_extension)
}

/// Formatters drop a backslash that Markdown does not need, so boxes and markers become code.
fn defused(line: &str) -> String {
    let body = line.trim_start();
    let has_box = |line: &str| Item::parse(line.as_bytes()).is_some_and(|i| i.checkbox.is_some());
    let starts =
        |prefix: &str| body.get(..prefix.len()).is_some_and(|s| s.eq_ignore_ascii_case(prefix));
    let draws_line =
        [is_rule, is_table_rule].iter().any(|is| is(body.as_bytes())) || matches!(body, "-" | "=");
    if has_box(line) || has_box(&format!("- {line}")) {
        line.replacen('[', "`[", 1).replacen(']', "]`", 1)
    } else if ["#", "```", "~~~", "<!--"].into_iter().any(starts)
        || draws_line
        || underline_level(body.as_bytes()).is_some()
    {
        format!("\\{body}")
    } else if let Some((name, reason)) = body.split_once(':').filter(|_| starts("scratch-")) {
        format!("`{name}`:{reason}")
    } else {
        line.to_owned()
    }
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
    fn only_a_closed_comment_hides_headings() {
        assert_eq!(titles("<!--\n# a\n-->\n# b\n"), ["b"]);
        assert_eq!(titles("<!--\n# a\n<!-- other -->\n# b\n"), ["a", "b"]);
        assert_eq!(titles("```\n<!--\n```\n# a\n-->\n"), ["a"]);
    }

    #[test]
    fn an_underline_makes_a_heading_of_a_line_that_stands_alone() {
        assert_eq!(titles("a\n===\nb\n---\n\n## c ##\n## C#\n"), ["a", "b", "c", "C#"]);
        assert!(titles("---\ntitle: a\n---\n\n- b\n---\n\nDone.\n---\n\nc\nd\n---\n").is_empty());
    }

    #[test]
    fn only_boxes_are_unticked() {
        assert_eq!(unticked(b"- [X] a[x] [x](b) |[x]|"), b"- [ ] a[x] [x](b) |[ ]|");
    }

    #[test]
    fn users_text_forges_nothing() {
        assert_eq!(
            item_body("[x] one\n## two\r- [ ] three\n<!-- canon -->\nScratch-Canon: no"),
            "`[x]` one\n  \\## two\n  - `[ ]` three\n  \\<!-- canon -->\n  `Scratch-Canon`: no"
        );
    }
}
