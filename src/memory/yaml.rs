//! Guidance in a YAML file, as OpenSpec keeps it. Its comments are those of a template.

use super::text::lines;

pub fn is_yaml(path: &str) -> bool {
    path.rsplit('.').next().is_some_and(|extension| extension.eq_ignore_ascii_case("yaml"))
}

/// `bytes` with the comments at the margin blanked, so that each other byte keeps its place.
pub fn without_comments(bytes: &[u8]) -> Vec<u8> {
    let mut blanked = bytes.to_vec();
    for line in lines(bytes).filter(|line| line.text.starts_with(b"#")) {
        blanked[line.range()]
            .iter_mut()
            .filter(|b| !b.is_ascii_whitespace())
            .for_each(|b| *b = b' ');
    }
    blanked
}

/// `text` with a heading for each key at the margin, apart from the name of its schema.
pub fn as_markdown(text: &str) -> String {
    let mut markdown = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        match line.split_once(':').filter(|_| !line.starts_with([' ', '-'])) {
            None => markdown.push(line.strip_prefix("  ").unwrap_or(line).to_owned()),
            Some(("schema", _)) => {}
            Some((key, value)) => {
                let value = value.split(" #").next().unwrap_or_default().trim();
                let value = value.trim_start_matches(['|', '>', '+', '-']).trim_matches('"');
                markdown.push(format!("## {key}\n{value}"));
            }
        }
    }
    markdown.join("\n")
}
