//! Work that is kept as JSON, whatever tool wrote it. A record is an object in a list that has a name.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Map, Value};

use crate::memory::label::{ItemState, Names, words};
use crate::memory::text::{clip, filled_lines, in_line_ends_of, one_line, split_mark};

const NAME_KEYS: [&str; 4] = ["title", "name", "description", "summary"];
const DISCARDED: Names = Names("tombstone|cancel*|wontfix|dropped|skipped|archived|passed|passing");
const TITLE_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonFormat {
    Document,
    /// One value a line, read as a list.
    Lines,
}

/// Where and why a file is not JSON.
#[derive(Debug)]
pub struct SyntaxError {
    pub line: usize,
    pub reason: String,
}

impl JsonFormat {
    pub fn of(path: &str) -> Option<Self> {
        match &*path.rsplit_once('.')?.1.to_ascii_lowercase() {
            "json" => Some(Self::Document),
            "jsonl" | "ndjson" => Some(Self::Lines),
            _ => None,
        }
    }

    pub fn parse(self, bytes: &[u8]) -> Result<Value, SyntaxError> {
        let parse = |text: &[u8], first_line: usize| {
            serde_json::from_slice(text).map_err(|error| {
                let message = error.to_string();
                let reason = message.split(" at line ").next().unwrap_or_default().to_owned();
                SyntaxError { line: first_line + error.line().saturating_sub(1), reason }
            })
        };
        match self {
            Self::Document => parse(split_mark(bytes).1, 1),
            Self::Lines => filled_lines(bytes).map(|line| parse(line.text, line.number)).collect(),
        }
    }

    /// `value`, laid out like the first of `models`. A line of any of them is used as it stands.
    pub fn write(self, value: &Value, models: &[&[u8]]) -> Vec<u8> {
        let (mark, model) = split_mark(models.first().copied().unwrap_or_default());
        let mut text = Vec::new();
        if let (Self::Lines, Value::Array(values)) = (self, value) {
            let lines = models.iter().rev().flat_map(|model| filled_lines(model));
            let spelled: HashMap<_, _> = lines
                .filter_map(|line| {
                    Some((Self::Document.parse(line.text).ok()?.to_string(), line.text))
                })
                .collect();
            for line in values.iter().map(Value::to_string) {
                text.extend(spelled.get(&line).copied().unwrap_or(line.as_bytes()));
                text.push(b'\n');
            }
        } else {
            let second = filled_lines(model).nth(1).map(|line| line.text);
            let indent = second.map(|line| &line[..line.len() - line.trim_ascii_start().len()]);
            let formatter = PrettyFormatter::with_indent(indent.unwrap_or(b"  "));
            // A value that was parsed can be written to memory.
            let _ = value.serialize(&mut Serializer::with_formatter(&mut text, formatter));
            text.push(b'\n');
        }
        [mark, &in_line_ends_of(model, &text)].concat()
    }
}

pub fn id(record: &Value) -> Option<String> {
    match record.get("id")? {
        Value::String(id) => Some(id.clone()),
        id => id.is_number().then(|| id.to_string()),
    }
}

fn name(record: &Value) -> Option<&str> {
    NAME_KEYS.iter().find_map(|key| record.get(key)?.as_str())
}

/// Its id and its name, if `value` can be a record.
pub fn title(value: &Value) -> Option<String> {
    let parts: Vec<_> = id(value).into_iter().chain(name(value).map(str::to_owned)).collect();
    let title = clip(&one_line(parts.join(" ")), TITLE_BYTES);
    // In a list, a bracket at the start would be read as the record's box.
    Some(title.trim_start_matches(['[', ' ']).to_owned()).filter(|title| !title.is_empty())
}

/// The records in `value`, at any depth.
fn all(value: &Value) -> Vec<&Value> {
    let (mut records, mut rest) = (Vec::new(), vec![value]);
    while let Some(value) = rest.pop() {
        match value {
            Value::Array(values) => {
                records.extend(values.iter().filter(|value| title(value).is_some()));
                rest.extend(values);
            }
            Value::Object(fields) => rest.extend(fields.values()),
            _ => {}
        }
    }
    records
}

/// The name of each record, without its id.
pub fn names(value: &Value) -> impl Iterator<Item = &str> {
    all(value).into_iter().filter_map(name)
}

pub fn titles(value: &Value) -> HashSet<String> {
    all(value).into_iter().filter_map(title).collect()
}

/// The titles of the records that have one of these `names`, each on one line.
pub fn titles_named(value: &Value, names: &HashSet<&str>) -> HashSet<String> {
    let is_named =
        |record: &&Value| name(record).is_some_and(|own| names.contains(&*one_line(own)));
    all(value).into_iter().filter(is_named).filter_map(title).collect()
}

/// The titles of the records that are still to be done.
pub fn open_titles(value: &Value) -> Vec<String> {
    let is_open = |record: &&Value| record.as_object().and_then(is_done) == Some(false);
    all(value).into_iter().filter(is_open).filter_map(title).collect()
}

/// The titles of the records that `side` has added since the `bases`, and that `merged` lacks. A record is
/// there if a new one has most words of its name, or has its id and is none that the `others` brought.
pub fn left_out(
    side: &Value,
    bases: &[Value],
    others: &[Value],
    merged: &Value,
) -> HashSet<String> {
    let old_ids: HashSet<_> = bases.iter().flat_map(all).filter_map(id).collect();
    let is_new = |record: &&Value| id(record).is_some_and(|id| !old_ids.contains(&id));
    let (brought, held): (HashSet<_>, _) =
        (others.iter().flat_map(titles).collect(), titles(merged));
    let is_among = |titles: &HashSet<String>, record: &Value| {
        title(record).is_some_and(|own| titles.contains(&own))
    };
    let new: Vec<_> = all(merged).into_iter().filter(is_new).collect();
    let own_ids: HashSet<_> =
        new.iter().filter(|new| !is_among(&brought, new)).map(|new| id(new)).collect();
    let names: Vec<_> = new.into_iter().map(telling_words).collect();
    let has_namesake = |record: &Value| {
        let own = telling_words(record);
        names.iter().any(|name| name.intersection(&own).count() * 2 > own.len())
    };
    let is_left_out = |record: &&Value| {
        !is_among(&held, record) && !own_ids.contains(&id(record)) && !has_namesake(record)
    };
    all(side).into_iter().filter(is_new).filter(is_left_out).filter_map(title).collect()
}

/// The longer words of a record's name, or all of them if it has none.
fn telling_words(record: &Value) -> HashSet<String> {
    let words = words(name(record).unwrap_or_default().as_bytes());
    let least = words.split(' ').map(str::len).max().unwrap_or(0).min(4);
    words.split(' ').filter(|word| word.len() >= least).map(str::to_owned).collect()
}

/// What is compared: the file, or if it is JSON the list of its records.
pub fn as_text<'a>(path: &str, bytes: &'a [u8]) -> Cow<'a, [u8]> {
    let value = JsonFormat::of(path).and_then(|format| format.parse(bytes).ok());
    value.map_or(Cow::Borrowed(bytes), |value| Cow::Owned(as_list(&value)))
}

/// `value` as a Markdown list: each record is an item with its title and a box if it has a state, and
/// the rest of its words on the next line. What belongs to no record comes first.
fn as_list(value: &Value) -> Vec<u8> {
    let (mut list, mut records) = (b"> ".to_vec(), Vec::new());
    gather(value, &mut list, &mut records);
    list.push(b'\n');
    records.into_iter().for_each(|record| write_item(record, 0, &mut list));
    list
}

fn write_item(record: &Value, depth: usize, list: &mut Vec<u8>) {
    let mark =
        record.as_object().and_then(is_done).map(|is_done| if is_done { "[x] " } else { "[ ] " });
    let (indent, title) = ("  ".repeat(depth), title(record).unwrap_or_default());
    // The backtick makes the second line part of the item, and is no word.
    list.extend(format!("{indent}- {}{title}\n{indent}  `", mark.unwrap_or_default()).as_bytes());
    let mut parts = Vec::new();
    gather(record, list, &mut parts);
    list.push(b'\n');
    parts.into_iter().for_each(|part| write_item(part, depth + 1, list));
}

fn is_done(record: &Map<String, Value>) -> Option<bool> {
    let flag = ["passes", "done", "completed"].iter().find_map(|key| record.get(*key)?.as_bool());
    let status = || record.get("status")?.as_str().map(str::as_bytes);
    flag.or_else(|| {
        status()
            .map(|own| ItemState::of_value(own) == Some(ItemState::Done) || DISCARDED.start(own))
    })
}

/// Collects the sentences in `value`, and the records in it. A single word is a state, a time or a key.
fn gather<'a>(value: &'a Value, text: &mut Vec<u8>, records: &mut Vec<&'a Value>) {
    match value {
        Value::String(string) if string.contains(|c: char| c == ' ' || !c.is_ascii()) => {
            text.push(b' ');
            text.extend(string.bytes().map(|b| if b"\r\n:|".contains_str([b]) { b' ' } else { b }));
        }
        Value::Array(values) => {
            for value in values {
                match title(value) {
                    Some(_) => records.push(value),
                    None => gather(value, text, records),
                }
            }
        }
        Value::Object(fields) => fields.values().for_each(|value| gather(value, text, records)),
        _ => {}
    }
}

/// For each record that is no part of another, its title and a file that holds nothing else.
pub fn each_alone(file: &Value) -> Vec<(String, Value)> {
    let mut found = Vec::new();
    match file {
        Value::Array(values) => {
            for record in values {
                found.extend(title(record).map(|title| (title, vec![record.clone()].into())));
            }
        }
        Value::Object(fields) => {
            for (key, value) in fields {
                let under_key =
                    |(title, inner)| (title, Map::from_iter([(key.clone(), inner)]).into());
                found.extend(each_alone(value).into_iter().map(under_key));
            }
        }
        _ => {}
    }
    found
}

/// `file` with the record that [`each_alone`] gave as `alone`, at the end of its list.
pub fn with_last(file: Value, alone: Value) -> Value {
    match (file, alone) {
        (Value::Array(values), Value::Array(record)) => [values, record].concat().into(),
        (Value::Object(mut fields), Value::Object(path)) => {
            for (key, inner) in path {
                let place = fields.entry(key).or_insert(Value::Null);
                *place = with_last(place.take(), inner);
            }
            fields.into()
        }
        (Value::Null, alone) => alone,
        (file, _) => file,
    }
}

/// Puts the records of `old` whose titles are `wanted` back into `current`, each after the one that it
/// followed. A record whose id another has taken stays out.
pub fn put_back(current: &mut Value, old: &Value, wanted: &HashSet<String>) {
    let holds_wanted = |value: &Value| !titles(value).is_disjoint(wanted);
    match (current, old) {
        (Value::Object(current), Value::Object(old)) => {
            // A list under a new key may be the old one, renamed.
            let renamed = current.iter().filter(|(key, _)| !old.contains_key(*key));
            let moved = &HashSet::from_iter(renamed.flat_map(|(_, list)| titles(list))) - wanted;
            for (key, old) in old.iter().filter(|(_, old)| holds_wanted(old)) {
                put_back(current.entry(key).or_insert_with(|| without(old, &moved)), old, wanted);
            }
        }
        (Value::Array(current), Value::Array(old)) => {
            let key = |value: &Value| id(value).or_else(|| title(value));
            let places: HashMap<_, _> =
                current.iter().enumerate().filter_map(|(at, own)| Some((key(own)?, at))).collect();
            let (mut above, mut next) = (vec![Vec::new(); current.len() + 1], 0);
            for old in old {
                if let Some(at) = key(old).and_then(|key| places.get(&key)) {
                    put_back(&mut current[*at], old, wanted);
                    next = at + 1;
                } else if title(old).is_some_and(|own| wanted.contains(&own)) || holds_wanted(old) {
                    above[next].push(old.clone());
                }
            }
            let mut kept = std::mem::take(current).into_iter();
            for returned in above {
                current.extend(returned.into_iter().chain(kept.next()));
            }
        }
        _ => {}
    }
}

/// `value` without the records that have these `titles`.
fn without(value: &Value, titles: &HashSet<String>) -> Value {
    match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, own)| (key.clone(), without(own, titles))).collect()
        }
        Value::Array(values) => {
            let stays = |own: &&Value| title(own).is_none_or(|own| !titles.contains(&own));
            values.iter().filter(stays).cloned().collect()
        }
        other => other.clone(),
    }
}
