//! A ledger, which lists the steps of a plan that are done, as in `Task 3: complete`.

use std::collections::HashSet;

use super::label::{ItemState, Label, Names};
use super::markdown::prose;

/// The ids of the steps that are done, of the last plan in `text`. A plan's lines begin at a title, or at
/// a line `Plan:`.
pub fn done_of_last_plan(text: &[u8]) -> HashSet<String> {
    let mut done = HashSet::new();
    for line in prose(text) {
        if line.text.starts_with(b"# ") || Names("plan").value_in(line.text).is_some() {
            done.clear();
        } else if let Some(label) = Label::parse(line.text).filter(|label| label.unit == "task") {
            let status = label.title.split(['(', ',', '.', '—']).next().unwrap_or_default();
            match ItemState::of_section(status.as_bytes()) {
                Some(state) if state.is_closed() => done.insert(label.id),
                Some(_) => done.remove(&label.id),
                None => continue,
            };
        }
    }
    done
}
