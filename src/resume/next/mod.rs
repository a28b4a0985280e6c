//! What to do next: a step, else a task, else what the notes say. Where they do not say, that.

mod built;
mod claim;
mod ledger;
mod list;
mod lists;
mod newest;
mod phases;
mod point;
mod spent;
mod unplanned;
mod words;

use anyhow::Result;
use serde::Serialize;

use super::last_change::NoteChange;
use super::notes::NoteDocument;
use super::stale::PlanUse;
use super::{Block, Prelude, Section, SectionKind, full_command};
use crate::attempt::State;
use crate::config::Holds;
use crate::guard::secrets::clip_masked;
use crate::memory::items::{ItemKind, WorkItem, item_name, next_ready};
use crate::memory::label::words as words_of;
use crate::memory::tasks::Queue;
use crate::snapshot::MOVED_ON;
use claim::NextClaim;
pub(super) use claim::is_kept_by_commands;
use phases::PhaseClaim;

const TITLE_BYTES: usize = 200;
/// So many bytes of the next item fit the default budget, whatever else there is.
const SURELY_SHOWN: usize = 600;

#[derive(Clone, Default, Serialize)]
pub struct Next {
    /// `None` for what a note says in prose.
    pub kind: Option<ItemKind>,
    pub id: Option<String>,
    /// The task's list, if the id alone may mean a task of another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub list: Option<String>,
    pub title: Option<String>,
    pub text: Option<String>,
    /// The log's last `next:`.
    pub note: Option<String>,
    /// The file that says so, if it is neither the active plan nor the task list.
    pub path: Option<String>,
}

impl Next {
    fn of_item(item: &WorkItem) -> Self {
        let WorkItem { kind, id, list, title, text, .. } = item.clone();
        let (kind, id, title, text) = (Some(kind), Some(id), Some(title), Some(text));
        Self { kind, id, list, title, text, ..Self::default() }
    }

    /// `task 2`, if it is an item that commands know.
    pub fn item(&self) -> Option<String> {
        Some(format!("{} {}", self.kind?, item_name(self.list.as_deref(), self.id.as_ref()?)))
    }

    /// What `path` says in `text`, where no command knows it as an item.
    fn of_words(path: &str, title: &str, text: &str) -> Self {
        let [path, title, text] = [path, title, text].map(|part| Some(part.to_owned()));
        Self { title, text, path, ..Self::default() }
    }

    /// Puts on top of its text the `words` of `path`, which say more closely what to do.
    fn lead_with(&mut self, words: &str, path: &str) {
        self.text = Some(format!("{words} ({path})\n\n{}", self.text.take().unwrap_or_default()));
        self.path = Some(path.to_owned());
    }
}

/// The claim that is believed or, failing that, the first claim.
fn find(
    state: &State<'_>,
    notes: &[NoteDocument],
    changes: &[NoteChange<'_>],
    plan_use: PlanUse,
) -> Result<Option<NextClaim>> {
    let (mut claims, plan_use) = match phases::claim(state, notes, plan_use)? {
        None => (Vec::new(), plan_use),
        Some(PhaseClaim::Open(claim)) => (vec![claim], plan_use),
        Some(PhaseClaim::LacksItsTick(claim)) => (vec![claim], PlanUse::Leftover),
    };
    let has_phase_folders = !claims.is_empty();
    claims.extend(lists::named_step(state, notes, plan_use)?);
    let mut finished = Vec::new();
    for mut list in lists::all(state, notes, plan_use)? {
        let Some(claim) = list.claim(state, notes)? else {
            finished.extend(list.is_finished().then_some(list.path));
            continue;
        };
        if is_kept_by_commands(state, list.path) {
            claims.retain(|claim| claim.doubt.is_none());
            return Ok(claims.into_iter().chain([claim]).next());
        }
        claims.push(claim);
    }
    let mut newest = None;
    // The log's last `next:` is shown in any case.
    if !state.is_finished && words::last_note(state)?.is_none() {
        claims.extend(words::claims(state, notes, &finished)?);
        newest = newest::claim(state, changes)?;
    }
    words::put_log_first(state, &mut claims);
    let Some(at) = believed(&claims) else {
        return Ok(newest.or(unplanned::claim(state, notes)?).or(claims.into_iter().next()));
    };
    let best = claims.swap_remove(at);
    Ok(Some(match newest.filter(|_| !has_phase_folders) {
        Some(newest) => best.updated_by(newest),
        None => best,
    }))
}

/// The place of the first claim that nothing speaks against, and that is not much older than another.
fn believed(claims: &[NextClaim]) -> Option<usize> {
    let age = |claim: &NextClaim| claim.doubt.is_none().then_some(claim.since.code_commits);
    let newest = claims.iter().filter_map(age).min()?;
    claims.iter().position(|claim| age(claim).is_some_and(|age| age < newest + MOVED_ON))
}

pub(super) fn gather(
    state: &State<'_>,
    notes: &[NoteDocument],
    changes: &[NoteChange<'_>],
    prelude: &mut Prelude,
) {
    let claim = prelude.or_warn(find(state, notes, changes, prelude.plan_use)).flatten();
    let claim = match &prelude.turn_item {
        Some(item) => Some(NextClaim::for_turn(item, claim)),
        None => claim,
    };
    let trusted = claim.as_ref().filter(|claim| claim.doubt.is_none());
    let remark = trusted.and_then(|claim| claim.remark.clone());
    let caveat = trusted.and_then(NextClaim::caveat);
    let (next, doubted) = match claim {
        Some(NextClaim { next, path, doubt: Some(doubt), .. }) => {
            let title = clip_masked(&next.title.unwrap_or_default(), TITLE_BYTES);
            (
                None,
                Some(format!(
                    "What is next is not known: {path} {doubt}.\nCheck this against the code before you take it up: {title}"
                )),
            )
        }
        claim => (claim.map(|claim| claim.next), None),
    };
    let note = prelude.or_warn(words::last_note(state)).flatten().map(str::to_owned);
    let next =
        next.or_else(|| note.is_some().then(Next::default)).map(|next| Next { note, ..next });
    let Next { kind, title, text, note, path, .. } = next.clone().unwrap_or_default();
    // A task from JSON has a title that its text may not repeat.
    let title = title.filter(|title| {
        kind.is_some()
            && !words_of(text.as_deref().unwrap_or_default().as_bytes())
                .contains(&words_of(title.as_bytes()))
    });
    let is_known = kind.is_some() || path.is_some() || note.is_some();
    // The note comes first, since a long step is cut from its end.
    let parts = [
        note.as_ref().map(|note| format!("Last `next:` {note}")),
        remark,
        next.as_ref().and_then(|next| name_its_whole(state, next)),
        title,
        text.as_deref().and_then(where_ticks_end),
        text.map(|text| text.trim_end().to_owned()),
        caveat,
        doubted
            .or_else(|| why_no_item(state, notes, prelude.plan_use, is_known))
            .filter(|_| kind.is_none()),
        (kind == Some(ItemKind::Task) && may_finish(state)).then(|| {
            "Every step is done: `git scratch finish` ends the attempt, and keeps open tasks."
                .into()
        }),
    ];
    let shown = parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
    note.iter().for_each(|note| prelude.said.note(note));
    prelude.said.note_lines(&shown);
    let heading = match (next.as_ref().and_then(Next::item), path) {
        (Some(item), _) if state.is_finished => format!("After the merge: {item}"),
        (Some(item), _) => format!("Next: {item}"),
        (None, Some(path)) => format!("Next ({path})"),
        (None, None) => "Next".into(),
    };
    let block = (!shown.is_empty()).then(|| Block::new(shown, &next));
    prelude.next = next;
    prelude.add(Section::new(SectionKind::Next, heading, "line", full_command(state), block));
}

/// A part often makes sense only with the item above it.
fn name_its_whole(state: &State<'_>, next: &Next) -> Option<String> {
    let (kind, id) = next.kind.zip(next.id.as_deref())?;
    let part = state.item(kind, &item_name(next.list.as_deref(), id))?;
    let whole = state.items_beside(part).get(part.parent?)?;
    Some(format!("Part of {}: {}", whole.kind_and_name(), clip_masked(&whole.title, TITLE_BYTES)))
}

/// The box to go on with, in a `text` that is ticked further than a cut may let one read.
fn where_ticks_end(text: &str) -> Option<String> {
    let boxes = Queue::parse(text.as_bytes()).tasks;
    let next = next_ready(&boxes)?;
    let above: usize = text.lines().take(next.line - 1).map(str::len).sum();
    let is_begun = boxes.iter().any(|other| other.is_closed() && other.line < next.line);
    (is_begun && above > SURELY_SHOWN)
        .then(|| format!("Its ticks end at: {}", clip_masked(&next.title, TITLE_BYTES)))
}

fn may_finish(state: &State<'_>) -> bool {
    let has_steps = !state.items(ItemKind::Step).is_empty();
    has_steps && state.is_done(ItemKind::Step) && state.start().is_some()
}

fn why_no_item(
    state: &State<'_>,
    notes: &[NoteDocument],
    plan_use: PlanUse,
    is_known: bool,
) -> Option<String> {
    let kinds = [ItemKind::Step, ItemKind::Task];
    let mut kinds =
        kinds.into_iter().filter(|kind| plan_use == PlanUse::Followed || *kind == ItemKind::Task);
    let has_steps = !state.items(ItemKind::Step).is_empty();
    let has_notes = !state.records.is_empty()
        || state.notes.config.has_work()
        || notes.iter().any(|note| !note.holds(Holds::Log));
    let text = if state.is_finished {
        return None;
    } else if kinds
        .any(|kind| state.unfinished(kind).next().is_some() && state.next_of(kind).is_none())
    {
        "Nothing is ready: all that is left is blocked, or comes after what is."
    } else if state.is_all_done() && may_finish(state) {
        "Every step is done: `git scratch finish` ends the attempt."
    } else if is_known {
        return None;
    } else if has_steps && state.is_all_done() {
        "Every step is done, and the notes do not say what is next."
    } else if !state.items(ItemKind::Task).is_empty() && state.is_done(ItemKind::Task) {
        match state.notes.config.work().is_some_and(|work| !work.others.is_empty()) {
            true => {
                "Every task is done in this unit of work. Others have open boxes, which may be leftovers."
            }
            false => "Every task is done, and the notes do not say what is next.",
        }
    } else if has_notes || !state.items(ItemKind::Task).is_empty() {
        "The notes do not say what is next."
    } else {
        return None;
    };
    Some(text.into())
}
