//! Headings in other forms than those of Markdown.

use crate::memory::text::{decode, filled_lines};

/// The text with plain headings: out of a fence that wraps it all, and with tags such as
/// `<overview>` and banners turned into headings.
pub(super) fn as_markdown(bytes: &[u8]) -> String {
    let text = decode(bytes);
    let first = filled_lines(text.as_bytes()).next();
    if let Some(first) = first.filter(|first| matches!(first.text, b"```markdown" | b"```md")) {
        return text[first.end..].trim_end().trim_end_matches('`').to_owned();
    }
    fn tag(line: &str) -> Option<&str> {
        let name = line.trim().strip_prefix('<')?.strip_suffix('>')?;
        name.trim_start_matches('/')
            .chars()
            .all(|c| c.is_alphanumeric() || c == '_')
            .then_some(name)
    }
    let below_comment =
        text.trim_start().strip_prefix("<!--").and_then(|rest| rest.split_once("-->"));
    let start = below_comment.map_or(&*text, |(_, rest)| rest);
    if start.trim_start().lines().next().and_then(tag).is_none() {
        return without_banners(text);
    }
    let converted = text.lines().map(|line| match tag(line) {
        Some(name) if name.starts_with('/') => String::new(),
        Some(name) => format!("## {}", name.replace('_', " ")),
        None => line.trim_start().to_owned(),
    });
    converted.collect::<Vec<_>>().join("\n")
}

/// A banner is a line between two rows of `=`.
fn without_banners(text: String) -> String {
    if !text.contains("===") {
        return text;
    }
    let is_row = |line: &str| line.starts_with("===") && line.trim_end().bytes().all(|b| b == b'=');
    let (lines, mut plain) = (Vec::from_iter(text.lines()), String::new());
    let mut rest = &lines[..];
    while let [line, after @ ..] = rest {
        rest = match after {
            [title, below, after @ ..] if is_row(line) && is_row(below) && !title.is_empty() => {
                plain += &format!("## {}\n", title.trim());
                after
            }
            _ => {
                plain += &format!("{line}\n");
                after
            }
        };
    }
    plain
}
