//! What an item's text says of the items that it comes after, and of its check.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;

use super::WorkItem;
use crate::memory::label::{Label, Names, UNITS};
use crate::memory::markdown::{Heading, Item, prose};
use crate::memory::text::{Line, decode};

/// Each is followed by ids. A bare "after" is too common a word.
const AFTER: [&str; 5] = ["after:", "depends on", "blocked by", "dependencies:", "depends:"];
const NOTHING: Names = Names("none|nothing|n a|no");
const CHECK: Names = Names("check");
/// Dependencies are looked for in this much of a line.
const LINE_BYTES: usize = 2000;

/// A longer run such as `T001-T900` names only its ends.
const RANGE_ITEMS: usize = 100;

/// The ids of a list, by which a mention is told from other words.
struct KnownIds<'a> {
    ids: Vec<String>,
    places: HashMap<String, usize>,
    /// What stands ahead of their digits: the `t` of `T001`.
    stems: HashSet<String>,
    unit: &'a str,
}

fn stem(id: &str) -> String {
    id.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default().to_lowercase()
}

/// Fills in `check` and `after`, which may come with the text of a table's cell. `unit` is the
/// word that numbers the items, such as `phase`.
pub fn read_mentions(items: &mut [WorkItem], unit: &str) {
    let ids: Vec<_> = items.iter().map(|item| item.id.clone()).collect();
    let places = ids.iter().map(|id| id.to_lowercase()).zip(0..).collect();
    let known = KnownIds { stems: ids.iter().map(|id| stem(id)).collect(), ids, places, unit };
    for index in 0..items.len() {
        // What stands under a part is said of the part.
        let part = items.get(index + 1).filter(|next| next.parent == Some(index));
        let own_lines = part.map_or(usize::MAX, |part| part.line.saturating_sub(items[index].line));
        let item = &mut items[index];
        let mut after: Vec<_> =
            item.after.iter().flat_map(|cell| known.listed(cell, false)).collect();
        // "Before: 200, after: 20" is a measurement.
        let (mut compares, mut is_in_substep) = (false, false);
        let lines = prose(item.text.as_bytes());
        for (at, line) in lines.iter().enumerate().take_while(|(_, line)| line.number <= own_lines)
        {
            let text = &with_wrapped_value(line, lines.get(at + 1))[..];
            item.check = item.check.take().or_else(|| check_in(text));
            // A title that was wrapped is read in one piece.
            let is_wrapped = item.title_lines > 1 && line.number <= item.title_lines;
            let text = if is_wrapped { item.title.as_bytes() } else { text };
            let text = decode(&text[..text.len().min(LINE_BYTES)]).replace(['*', '`'], "");
            compares |= text.to_ascii_lowercase().contains("before:");
            // Under `### Task 3` in a phase, a bare number means another task.
            is_in_substep |= at > 0 && heads_a_step(line.text);
            if is_in_substep && !text.to_lowercase().contains(unit) {
                continue;
            }
            let keys = &AFTER[usize::from(compares)..];
            after.extend(known.ids_in(
                &text.replace("<br>", " ; "),
                keys,
                line.number <= item.title_lines,
            ));
        }
        let mut seen = HashSet::new();
        item.after = after.into_iter().filter(|id| seen.insert(id.clone())).collect();
    }
}

fn heads_a_step(line: &[u8]) -> bool {
    Heading::split(line).and_then(|(_, title)| Label::with_unit(title)).is_some()
}

/// The text of `line`, with the `next` one if it was wrapped between a key and its value.
fn with_wrapped_value(line: &Line<'_>, next: Option<&Line<'_>>) -> Vec<u8> {
    let text = Item::parse(line.text).map_or(line.text.trim_ascii(), |item| item.text);
    let end = text[text.len().saturating_sub(32)..].to_ascii_lowercase();
    let end = end.trim_end_with(|c| c == '*' || c == '_');
    let ends_in_key = AFTER.iter().chain(&["check:"]).any(|key| end.ends_with_str(key));
    match next
        .filter(|next| ends_in_key && next.start == line.end && Item::parse(next.text).is_none())
    {
        Some(next) => [text, b" ", next.text.trim_ascii()].concat(),
        None => text.to_vec(),
    }
}

/// The command of ``check: `pytest` ``, which starts a line or a remark in one.
fn check_in(line: &[u8]) -> Option<String> {
    let line = decode(line);
    let lower = line.to_ascii_lowercase();
    let starts = lower.match_indices("check").map(|(at, _)| at).take(8);
    let mut starts = starts.map(|at| line[..at].trim_end_matches(['*', '_']).len());
    starts.find_map(|at| {
        let is_word = !line[..at].ends_with(|c: char| c.is_alphanumeric() || "-`".contains(c));
        let value = decode(CHECK.value_in(&line.as_bytes()[at..]).filter(|_| is_word)?);
        let fence = &value[..value.len() - value.trim_start_matches('`').len()];
        let (command, _) = value[fence.len()..].split_once(fence)?;
        Some(command.trim().to_owned()).filter(|command| !command.is_empty())
    })
}

impl KnownIds<'_> {
    /// Below the title, "Task 3 depends on this" is said of another item.
    fn ids_in(&self, line: &str, keys: &[&str], is_title: bool) -> Vec<String> {
        let lower = line.to_ascii_lowercase();
        let mut ids = Vec::new();
        for (at, key) in keys.iter().flat_map(|key| lower.match_indices(key)) {
            let before = lower[..at].trim_end();
            let ends_in = |words: &[&str]| words.iter().any(|word| before.ends_with(word));
            let is_own = !before.ends_with(char::is_alphanumeric)
                || ends_in(&["this", "this task", "this step"])
                || (is_title && before.len() < at && !ends_in(&["not", "longer", "nothing"]));
            if is_own {
                ids.extend(self.listed(&line[at + key.len()..], key == AFTER[0]));
            }
        }
        ids
    }

    /// The ids that start `text`: `1.1, 1.2` or `Task 2 and Task 3`, but not the 3 of `3 services`.
    /// One that the list lacks counts if it looks like the others, or if only an id `is_expected`.
    fn listed(&self, text: &str, is_expected: bool) -> Vec<String> {
        let is_gap = |c: char| c.is_whitespace() || ",&+[]".contains(c);
        let words = text.trim_start_matches(':').split(is_gap).filter(|word| !word.is_empty());
        let (mut words, mut ids, mut is_named) = (words.peekable(), Vec::new(), false);
        while let Some(word) = words.next() {
            let name = word.to_lowercase();
            let name = name.strip_suffix('s').filter(|name| !name.is_empty()).unwrap_or(&name);
            if ["and", "step", "task", self.unit].contains(&name) {
                is_named |= name != "and";
                continue;
            }
            let id = word.trim_start_matches('#').trim_end_matches(|c| ".;:)|_".contains(c));
            let is_last = !word.ends_with(id) || words.peek().is_none();
            let is_noun = |next: &&str| next.starts_with(char::is_lowercase) && *next != "and";
            let is_amount = id.bytes().all(|byte| byte.is_ascii_digit())
                && !(is_named || is_last || is_expected)
                && words.peek().is_some_and(is_noun);
            let is_label = Label::is_id(id);
            let is_lone_word = is_last
                && ids.is_empty()
                && id.starts_with(char::is_alphanumeric)
                && !NOTHING.name(id.as_bytes());
            match self.named(id) {
                _ if is_amount || UNITS.name(name.as_bytes()) => break,
                Some(named) => ids.extend(named),
                None if self.is_earlier_phase(id) => {}
                None if is_label && self.stems.contains(&stem(id)) => ids.push(id.to_owned()),
                None if is_expected && (is_label || is_lone_word) => ids.push(id.to_owned()),
                None => break,
            }
            if is_last {
                break;
            }
        }
        ids
    }

    /// A roadmap counts on from phases that went to the archive with their milestone.
    fn is_earlier_phase(&self, id: &str) -> bool {
        let number = |id: &str| id.split('.').next()?.parse::<u32>().ok();
        let first = self.ids.first().and_then(|first| number(first));
        self.unit == "phase" && number(id).is_some_and(|number| Some(number) < first)
    }

    /// One id as the list spells it, or the run `T001-T003`.
    fn named(&self, text: &str) -> Option<Vec<String>> {
        // A heading may pad the number that others mention: `03.1` for 3.1.
        let spellings = |id: &str| [id.to_lowercase(), format!("0{id}")];
        let place = |id: &str| spellings(id).iter().find_map(|id| self.places.get(id).copied());
        if let Some(at) = place(text) {
            return Some(vec![self.ids[at].clone()]);
        }
        let (first, last) = text.split_once(['-', '–'])?;
        let run = self.ids.get(place(first)?..=place(last)?).filter(|run| !run.is_empty())?;
        let ends = || vec![run[0].clone(), run[run.len() - 1].clone()];
        Some(if run.len() <= RANGE_ITEMS { run.to_vec() } else { ends() })
    }
}
