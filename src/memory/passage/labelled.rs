//! Lines of the form `Name: value`.

use bstr::ByteSlice;

use super::topic::names_what_is_next;
use crate::memory::date::starts_with_stamp;
use crate::memory::label::{Names, key_and_value};
use crate::memory::markdown::{Item, prose, unmarked};
use crate::memory::text::{Line, decode};

/// What follows `Name:` in `text`, with the lines that continue it.
pub(super) fn labelled(text: &str, names: Names) -> Option<String> {
    // What follows in brackets is a remark: "Goal (with success criteria):".
    labelled_by(text, |key| names.name(key.split_once_str(" (").map_or(key, |(name, _)| name)))
}

pub(super) fn labelled_next(text: &str) -> Option<String> {
    labelled_by(text, names_what_is_next)
}

fn labelled_by(text: &str, is_key: impl Fn(&[u8]) -> bool) -> Option<String> {
    let (line, value) = prose(text.as_bytes()).into_iter().find_map(|line| {
        let (key, value) = key_and_value(unmarked(line.text))?;
        is_key(key).then_some((line, value))
    })?;
    continued(text, line, value)
}

/// What follows each `Next:` in `text`, also one that comes after a sentence or a time stamp.
pub(super) fn each_labelled_next(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for line in prose(text.as_bytes()) {
        let own = unmarked(line.text);
        let stamp = own.find("] ").filter(|_| starts_with_stamp(own));
        let leading = key_and_value(&own[stamp.map_or(0, |end| end + 2)..]);
        // Within a paragraph, a bare "Next:" may be anything.
        let later = own.find_iter(". ").filter_map(|end| key_and_value(&own[end + 2..]));
        let mut pairs =
            leading.into_iter().chain(later.filter(|(key, _)| !Names("next").name(key)));
        if let Some((_, value)) = pairs.find(|(key, _)| names_what_is_next(key)) {
            found.push((line, value));
        }
    }
    let ends = found.iter().skip(1).map(|(line, _)| line.start).chain([text.len()]);
    let all = found.iter().zip(ends);
    all.filter_map(|((line, value), end)| continued(&text[..end], *line, value)).collect()
}

/// The `value` on a `line` of `text`, with the lines that continue it.
fn continued(text: &str, line: Line<'_>, value: &[u8]) -> Option<String> {
    let is_item = Item::parse(line.text).is_some();
    let continues = |next: &&str| {
        let has_label =
            next.starts_with("**") || next.split(' ').take(3).any(|word| word.ends_with(':'));
        next.starts_with(' ') || !(is_item || next.is_empty() || has_label)
    };
    let rest = text[line.end..].lines().skip_while(|next| value.is_empty() && next.is_empty());
    let rest: Vec<_> = rest.take_while(continues).collect();
    Some(format!("{}\n{}", decode(value), rest.join("\n")).trim().to_owned())
        .filter(|text| !text.is_empty())
}
