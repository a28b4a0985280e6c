//! The standing rules, from whichever note has them.

use super::notes::{NoteDocument, has_other_convention, in_use};
use super::passages::add_some;
use super::{Prelude, Section, SectionKind};
use crate::attempt::State;
use crate::config::Holds;
use crate::memory::boxes::Boxes;
use crate::memory::label::Names;
use crate::memory::outline::Outline;
use crate::memory::passage::{Passage, Topic};
use crate::memory::text::decode;

const PRINCIPLES: Names = Names("principles");
const CONSTRAINTS: Names = Names("constraints");
const STRICT: Names = Names("must|shall|never|always|do not|don t|必须|禁止");
const ORDER: Names = Names("never|always|do not|don t|don ts|必须|禁止");
const LEADING_RULES: usize = 2;
/// A file of rules up to this size is shown whole.
const SMALL_BYTES: usize = 1500;
const EXCERPT_BYTES: usize = 300;

/// The files of rules in their own order, and the sections of other files that give rules. Where another
/// convention has none, the instructions for agents stand in.
pub(super) fn gather(state: &State<'_>, notes: &[NoteDocument], prelude: &mut Prelude) {
    let mut ranked = in_use(notes, prelude.plan_use);
    ranked.sort_by_key(|note| (!has_rules(note), !note.is_plan, !note.holds(Holds::Rules)));
    let mut sections = Vec::new();
    for note in ranked {
        sections.push(match note.holds(Holds::Rules) {
            true => of_rule_book(note, prelude),
            false => of_working_note(note, prelude),
        });
    }
    if has_other_convention(state, notes)
        && sections.iter().all(|section| section.blocks.is_empty())
    {
        sections.extend(of_instructions(state, prelude));
    }
    add_some(sections, prelude);
}

fn has_rules(note: &NoteDocument) -> bool {
    note.document.on(Topic::Rules).next().is_some()
}

/// The sections that are named for rules or, without any, the items that start as an order does.
fn of_instructions(state: &State<'_>, prelude: &mut Prelude) -> Option<Section> {
    let files: Vec<_> = NoteDocument::instructions(state).collect();
    if let Some(note) = files.iter().find(|note| has_rules(note)) {
        return Some(section(note, note.document.on(Topic::Rules), prelude));
    }
    files.iter().find_map(|note| {
        let orders: Vec<_> = note.document.passages.iter().filter_map(orders_in).collect();
        (!orders.is_empty()).then(|| section(note, &orders, prelude))
    })
}

/// `passage` with only its orders, or whole if its heading is one such as "Do not".
fn orders_in(passage: &Passage) -> Option<Passage> {
    let outline = Outline::parse(passage.text.as_bytes());
    let orders = outline.roots().filter(|node| node.item().is_some() && ORDER.start(node.text));
    let text = match ORDER.name(passage.heading.as_bytes()) {
        true => passage.text.clone(),
        false => Vec::from_iter(orders.map(|node| decode(outline.whole(node).trim_ascii_end())))
            .join("\n"),
    };
    (!text.is_empty()).then(|| Passage { text, ..passage.clone() })
}

fn section<'p>(
    note: &NoteDocument,
    passages: impl IntoIterator<Item = &'p Passage>,
    prelude: &mut Prelude,
) -> Section {
    let section = note.section((SectionKind::Rules, "Rules"), passages, &mut prelude.said);
    Section { excerpt: Some(EXCERPT_BYTES), ..section }
}

fn of_working_note(note: &NoteDocument, prelude: &mut Prelude) -> Section {
    // A phase of a task list may have "rules" in its title.
    let is_work = |passage: &Passage| {
        note.holds(Holds::Tasks) && Boxes::of(passage.text.as_bytes()).ticked > 0
    };
    let line = if note.holds(Holds::Plan) { note.document.constraints() } else { None };
    line.iter().for_each(|line| prelude.said.note(&format!("{}: {}", line.heading, line.text)));
    let named = note.document.on(Topic::Rules).filter(|passage| !is_work(passage));
    section(note, named.chain(&line), prelude)
}

/// A long file gives the sections that are named for rules, and then those others that demand something.
fn of_rule_book(note: &NoteDocument, prelude: &mut Prelude) -> Section {
    let passages = &note.document.passages;
    let all: Vec<_> = passages.iter().filter(|passage| !passage.text.is_empty()).collect();
    let is_small = all.iter().map(|passage| passage.text.len()).sum::<usize>() <= SMALL_BYTES;
    if is_small || !has_rules(note) || prelude.budget.is_none() {
        return section(note, all, prelude);
    }
    let (mut chosen, mut others): (Vec<&Passage>, Vec<_>) =
        all.into_iter().partition(|passage| passage.is_on(Topic::Rules));
    let is_called = |names: Names, passage: &Passage| names.occur_in(passage.heading.as_bytes());
    let has_principles = passages.iter().any(|passage| is_called(PRINCIPLES, passage));
    // Constraints often stand behind many conventions, which would crowd them out.
    if !has_principles && chosen.iter().skip(LEADING_RULES).any(|p| is_called(CONSTRAINTS, p)) {
        others.extend(chosen.extract_if(LEADING_RULES.., |p| !is_called(CONSTRAINTS, p)));
    }
    chosen.extend(others.extract_if(.., |passage| STRICT.occur_in(passage.text.as_bytes())));
    Section { beyond: others.len(), ..section(note, chosen, prelude) }
}
