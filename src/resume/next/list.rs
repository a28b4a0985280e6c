//! What one plan or task list has next, and whether to believe it.

use std::borrow::Cow;

use anyhow::Result;

use super::Next;
use super::built::{BuiltItems, MadeBefore};
use super::claim::{NextClaim, is_kept_by_commands};
use super::ledger::Ledger;
use super::spent;
use crate::attempt::State;
use crate::memory::items::{ItemKind, WorkItem, next_ready};
use crate::memory::label::{ItemState, plain};
use crate::memory::markdown::Item;
use crate::memory::trackers::Tracker;
use crate::resume::notes::NoteDocument;
use crate::resume::stale::{doubt, doubt_of_standstill, outdated};
use crate::snapshot::{MOVED_ON, MUCH_CODE};

pub(super) struct ItemList<'s> {
    pub path: &'s str,
    pub items: Cow<'s, [WorkItem]>,
    pub tracker: Option<Tracker>,
    pub note: Option<&'s NoteDocument>,
    /// It is the plan, or the task list, that commands take first.
    pub is_active: bool,
    pub upkeep: Upkeep<'s>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Upkeep<'s> {
    Ticked,
    /// It is a plan that records no progress, so only the repository can tell how far it is.
    Unticked,
    /// It is a run of ralph, and the run at this path has followed it.
    LeftFor(&'s str),
}

impl ItemList<'_> {
    /// Whether its work is done, given that it has no claim.
    pub fn is_finished(&self) -> bool {
        self.is_active && self.upkeep != Upkeep::Unticked && !self.items.is_empty()
    }

    /// Its first ready item that the repository does not show as done, if any item is ready.
    pub fn claim(
        &mut self,
        state: &State<'_>,
        notes: &[NoteDocument],
    ) -> Result<Option<NextClaim>> {
        let is_unticked = self.upkeep == Upkeep::Unticked;
        if is_kept_by_commands(state, self.path) {
            let first = next_ready(&self.items).filter(|_| !is_unticked);
            return first.map(|item| NextClaim::of(state, self.path, self.next(item))).transpose();
        }
        if is_unticked && let Some(ledger) = Ledger::of_plan(state, notes, self.path)? {
            return Ok(self.by_ledger(&ledger));
        }
        spent::close(self.items.to_mut(), self.tracker);
        self.put_begun_first();
        self.close_last_commit(state)?;
        let Some(first) = next_ready(&self.items) else { return Ok(None) };
        let claim = NextClaim::of(state, self.path, self.next(first))?;
        let made_before = MadeBefore::find(&state.notes, &self.items, claim.since)?;
        if made_before.are_most {
            let doubt = Some("came after the commits that it prescribes".into());
            return Ok(Some(NextClaim { doubt, ..claim }));
        }
        let built = BuiltItems::find(
            &state.notes,
            self.path,
            &self.items,
            self.tracker,
            claim.since,
            &made_before,
        )?;
        let doubt = match (built, self.upkeep) {
            (Some(built), _) => return Ok(Some(self.after(&built, claim))),
            (None, Upkeep::Ticked) => self.doubt_of(first, &claim, state)?,
            (None, Upkeep::LeftFor(run)) => Some(format!("was left for {run}")),
            (None, Upkeep::Unticked) if state.notes.config.work_of(self.path).is_none() => {
                return Ok(None);
            }
            // The plan of the active unit is still the best place to start looking.
            (None, Upkeep::Unticked) => Some("does not record how far the work has come".into()),
        };
        Ok(Some(NextClaim { doubt, ..claim }))
    }

    fn put_begun_first(&mut self) {
        let Some(tracker) = self.tracker else { return };
        // In Backlog.md, criteria are often ticked while every status still says "To Do".
        let goes_by_ticks = tracker == Tracker::Backlog
            && self.items.iter().all(|task| task.state != ItemState::Doing);
        for task in self.items.to_mut() {
            if task.state == ItemState::Doing {
                // It has shown that it need not wait.
                task.after.clear();
            } else if goes_by_ticks && task.state == ItemState::Open && task.has_a_tick() {
                task.set_state(ItemState::Doing);
            }
        }
    }

    /// Closes the first item if it lacks only the commit that holds its list.
    fn close_last_commit(&mut self, state: &State<'_>) -> Result<()> {
        let first = next_ready(&self.items).filter(|first| spent::lacks_only_a_commit(first));
        if let Some(id) = first.map(|first| first.id.clone())
            && !state.notes.is_edited(self.path)?
        {
            let asking = self.items.to_mut().iter_mut().filter(|item| item.id == id);
            asking.for_each(|item| item.set_state(ItemState::Done));
        }
        Ok(())
    }

    fn doubt_of(
        &self,
        first: &WorkItem,
        claim: &NextClaim,
        state: &State<'_>,
    ) -> Result<Option<String>> {
        let mut since = claim.since;
        let came_with_code = since.is_first_version && since.code_with_it >= MUCH_CODE;
        if came_with_code && state.notes.came_with_ticks_elsewhere(self.path)? {
            // The code belongs to those ticks.
            since.code_with_it = 0;
        }
        match doubt(&self.items, self.tracker, self.note, first, since) {
            None if first.state == ItemState::Open && self.tracker.is_none() => {
                doubt_of_standstill(&state.notes, self.path, &first.text)
            }
            doubt => Ok(doubt),
        }
    }

    /// The first step that `ledger` does not call done. It is written after a step's commits, so code that
    /// came with it or after it belongs to a later step.
    fn by_ledger(&mut self, ledger: &Ledger<'_>) -> Option<NextClaim> {
        ledger.close(self.items.to_mut());
        let claim = NextClaim::aged(ledger.path, self.next(next_ready(&self.items)?), ledger.since);
        let doubt = "has not recorded the last commits of code".to_owned();
        Some(NextClaim {
            doubt: (!ledger.since.is_ahead_of_code()).then_some(doubt),
            remark: Some(format!("{} calls the steps before this one complete.", ledger.path)),
            ..claim
        })
    }

    /// The claim of the `first` item, moved on past what is `built`.
    fn after(&self, built: &BuiltItems, first: NextClaim) -> NextClaim {
        let Some(item) = next_ready(&built.items) else {
            let doubt = Some("has nothing open that a later commit does not name".into());
            return NextClaim { doubt, ..first };
        };
        let is_last = self.items.last().is_some_and(|last| last.id == item.id);
        let doubt = if self.upkeep == Upkeep::Unticked && is_last {
            // Most plans end with a check, which leaves no commit.
            Some("has only its last step left, which no commit may show".into())
        } else if self.upkeep == Upkeep::Unticked && built.since.code_commits >= MOVED_ON {
            Some(outdated(built.since))
        } else {
            doubt(&built.items, self.tracker, self.note, item, built.since)
        };
        let remark = Some(built.remark(self.path));
        NextClaim { next: self.next(item), since: built.since, doubt, remark, ..first }
    }

    fn next(&self, item: &WorkItem) -> Next {
        if self.is_active {
            return Next::of_item(item);
        }
        if item.kind == ItemKind::Task {
            // Its bare id may mean a task of the list that commands take first.
            let path = Some(self.path.to_owned());
            return Next { list: path.clone(), path, ..Next::of_item(item) };
        }
        // Without its id, a title needs the number that it had.
        let line = Item::parse(item.first_line().as_bytes());
        let title = line.map_or(item.title.clone(), |line| plain(line.text));
        Next::of_words(self.path, &title, &item.text)
    }
}
