//! What one branch has that waits for the human.

use std::collections::HashSet;

use anyhow::Result;
use bstr::ByteSlice;

use super::{BranchLocation, Waiting, WaitingKind};
use crate::attempt::{Question, Record, State};
use crate::config::{Holds, WorkReason, is_under};
use crate::git::{Select, digest};
use crate::guard::{Finding, Gate, Rule};
use crate::memory::entry::Event;
use crate::memory::items::{ItemKind, WorkItem};
use crate::memory::label::ItemState;
use crate::memory::plan::Plan;
use crate::memory::text::{count, one_line, same_text};
use crate::memory::trackers::{Tracker, TrackerChange};
use crate::notebook::recent_findings;
use crate::resume::human::waits_for_answer;
use crate::resume::{from_current_folder, shell_word};
use crate::snapshot::TaskList;

/// This many of another branch's own commits are searched for findings.
const BRANCH_COMMITS: usize = 200;

pub(super) struct Branch<'a> {
    pub state: &'a State<'a>,
    pub place: BranchLocation,
}

impl Branch<'_> {
    fn waiting(&self, kind: WaitingKind, id: &str, text: &str, command: String) -> Waiting {
        let (id, attempt, text) = (id.to_owned(), self.state.name.clone(), one_line(text));
        Waiting { id, kind, attempt, text, command }
    }

    /// Whether its base has all its commits or, after a squash, its archive.
    pub fn is_merged(&self) -> Result<bool> {
        let State { notes, base: Some(base), name, is_finished, .. } = self.state else {
            return Ok(false);
        };
        match (base.tip, name) {
            _ if base.fork == notes.commit => Ok(true),
            (Some(tip), Some(name)) if *is_finished => {
                notes.at(tip)?.has(&notes.config.attempt_folder(name))
            }
            _ => Ok(false),
        }
    }

    /// `answer` finds the worktree or the branch by itself.
    pub fn questions(&self) -> Vec<Waiting> {
        let open = self.state.open_questions().into_iter();
        let waiting = |Question { id, text, attempt, blocks, .. }: Question| {
            let text = blocks.iter().fold(text, |text, item| format!("{text} (blocks {item})"));
            let command = format!("git scratch answer {} TEXT", shell_word(&id));
            Waiting { attempt, ..self.waiting(WaitingKind::Question, &id, &text, command) }
        };
        open.map(waiting).collect()
    }

    /// The entries marked as decisions that the base lacks. `finish` has moved them to the archive.
    pub fn decisions(&self) -> Result<Vec<Waiting>> {
        let State { notes, base: Some(base), name: Some(name), .. } = self.state else {
            return Ok(Vec::new());
        };
        let mut records: Vec<_> =
            self.state.own().filter(|r| r.is(Event::Decision)).cloned().collect();
        if self.state.is_finished {
            let log = notes.config.attempt_log(name);
            records = notes.committed_records(&log)?;
            records.retain(|record| record.is(Event::Decision));
        }
        let Some(tip) = base.tip.filter(|_| !records.is_empty()) else { return Ok(Vec::new()) };
        let merged = notes.at(tip)?.tally()?;
        let command = match &self.place {
            BranchLocation::Nowhere(branch) => {
                format!("git diff {}", shell_word(&format!("{}...{branch}", base.name)))
            }
            place => place.git(&format!("diff --merge-base {}", shell_word(&base.name))),
        };
        let waiting = |record: &Record| {
            let id = digest(record.entry().bytes.trim_ascii_end());
            self.waiting(WaitingKind::Decision, &id, &record.entry().body(), command.clone())
        };
        Ok(records.iter().filter(|record| !merged.has(&record.key())).map(waiting).collect())
    }

    /// Its blocked steps and tasks. Elsewhere, one that it took over blocked is the base's to list.
    pub fn blocked(&self) -> Result<Vec<Waiting>> {
        let state = self.state;
        let tasks = state.task_lists().iter().flat_map(|list| &list.tasks);
        let items = state.unfinished(ItemKind::Step).chain(tasks);
        let mut blocked: Vec<_> = items.filter(|item| item.state == ItemState::Blocked).collect();
        let questions = state.questions();
        blocked.retain(|item| !waits_for_answer(item, &questions));
        if let Some(fork) =
            state.fork().filter(|_| self.place != BranchLocation::Here && !blocked.is_empty())
        {
            let base = state.base.as_ref().map(|base| base.name.clone());
            let then = State::read(state.notes.at(fork)?.on_branch(base))?;
            let is_inherited = |item: &WorkItem| {
                then.item(item.kind, &item.name())
                    .is_some_and(|old| (old.state, &old.blocked) == (item.state, &item.blocked))
            };
            // A step that `start` blocked again has to be reopened in this attempt too.
            let blocks = state.own().filter(|record| record.is(Event::Block));
            let own: HashSet<_> = blocks.filter_map(|record| record.entry().step()).collect();
            blocked.retain(|item| {
                !is_inherited(item) || item.kind == ItemKind::Step && own.contains(&item.id)
            });
        }
        let asked = state.notes.config.work().filter(|work| work.reason == WorkReason::Asked);
        let waiting = |item| {
            self.waiting_to_reopen(item, asked.map(|work| &*work.name), state.owner_of(item))
        };
        Ok(blocked.into_iter().map(waiting).collect())
    }

    /// The tasks that a command has blocked in the lists of the other units of work.
    pub fn blocked_in_other_work(&self) -> Result<Vec<Waiting>> {
        let (notes, mut waiting) = (&self.state.notes, Vec::new());
        let questions = self.state.questions();
        for path in notes.unit_files_holding(Holds::Tasks)? {
            if self.state.task_lists().iter().any(|list| list.path == path) {
                continue;
            }
            let (text, unit) = (notes.text_or_nothing(&path), notes.config.work_of(&path));
            if !text.contains_str("[!]") {
                continue;
            }
            for task in &TaskList::parse(&path, &text, None).unwrap_or_default().tasks {
                if task.state == ItemState::Blocked && !waits_for_answer(task, &questions) {
                    let own = self.waiting_to_reopen(task, unit, None);
                    waiting.push(Waiting {
                        text: format!("in {}, {}", one_line(unit.unwrap_or_default()), own.text),
                        ..own
                    });
                }
            }
        }
        Ok(waiting)
    }

    /// The command names the `unit`, or is that of the `owner` which alone may change the item.
    fn waiting_to_reopen(
        &self,
        item: &WorkItem,
        unit: Option<&str>,
        owner: Option<Tracker>,
    ) -> Waiting {
        let why = item.blocked.as_deref().unwrap_or("no reason was given");
        let work = unit.map(|unit| format!(" --work {}", shell_word(unit))).unwrap_or_default();
        let reopen =
            format!("scratch {} reopen {}{work} -m WHY", item.kind, shell_word(&item.name()));
        let change = TrackerChange::State(&item.id, ItemState::Open);
        let command = owner.map_or_else(|| self.place.git(&reopen), |owner| owner.command(change));
        self.waiting(WaitingKind::Blocked, &item.id, &format!("{item}: {why}"), command)
    }

    /// Drafts beside the plan, and a version of it that is not committed.
    pub fn proposals(&self) -> Result<Vec<Waiting>> {
        let State { notes, plan, .. } = self.state;
        let (config, active) = (&notes.config, plan.as_ref().filter(|active| active.is_committed));
        let is_newer = |path: &str| {
            active
                .is_some_and(|active| config.plan_version(path) > config.plan_version(&active.path))
        };
        let select = Select {
            folder: &|folder| is_under(&config.plan.path, folder),
            file: &|path| self.state.is_proposal(path) || is_newer(path),
        };
        let paths = if notes.is_work_tree() {
            notes.files_on_disk(select)?
        } else {
            notes.committed_files(select)?
        };
        let inherited = self
            .state
            .fork()
            .filter(|_| self.place != BranchLocation::Here)
            .map(|fork| notes.at(fork))
            .transpose()?;
        let mut found = Vec::new();
        for path in paths {
            let bytes = notes.current(&path)?.unwrap_or_default();
            let old = inherited.as_ref().map(|notes| notes.committed(&path)).transpose()?.flatten();
            if active
                .map(|active| &active.bytes)
                .into_iter()
                .chain(&old)
                .any(|known| same_text(known, &bytes))
            {
                continue;
            }
            let goal = Plan::parse(&bytes).goal.map(|goal| format!(": {goal}")).unwrap_or_default();
            let notebook =
                self.state.notebook.filter(|_| !matches!(self.place, BranchLocation::Worktree(_)));
            let file =
                shell_word(&notebook.map_or(path.clone(), |here| from_current_folder(here, &path)));
            let command = match active {
                Some(_) => format!("scratch plan revise {file} -m WHY"),
                None => format!("scratch start --plan {file}"),
            };
            let text = format!("{path} proposes a plan{goal}");
            found.push(self.waiting(WaitingKind::Proposal, &path, &text, self.place.git(&command)));
        }
        Ok(found)
    }

    /// Here, those that `resume` warns of. Elsewhere, those of the branch's own commits.
    pub fn findings(&self) -> Result<Vec<Waiting>> {
        let (repo, fork) = (self.state.notes.repo, self.state.fork());
        let Some(tip) = self.state.notes.commit else { return Ok(Vec::new()) };
        let review = match self.place {
            BranchLocation::Here => recent_findings(repo, tip, fork, true)?,
            _ => {
                let own = repo.latest(&[tip], fork.as_slice(), BRANCH_COMMITS)?;
                Gate::new(repo).review(&own, tip)?
            }
        };
        let waiting = |finding: &Finding| {
            let text = format!(
                "{}, in commit {}",
                finding.headline(),
                finding.commit.unwrap_or(tip).short()
            );
            let command = if let Rule::Policy(_) = finding.rule {
                "scratch repair"
            } else {
                "scratch verify"
            };
            self.waiting(WaitingKind::Finding, &finding.id, &text, self.place.git(command))
        };
        Ok(review.findings.iter().filter(|finding| finding.is_open()).map(waiting).collect())
    }

    pub fn finished(&self, place_of: &dyn Fn(&str) -> BranchLocation) -> Result<Option<Waiting>> {
        let State { name: Some(name), base: Some(base), is_finished: true, notebook, .. } =
            self.state
        else {
            return Ok(None);
        };
        let uncommitted = notebook.map(|here| here.repo.status()).transpose()?.unwrap_or_default();
        let text = match uncommitted.len() {
            0 => format!("{name} is finished, and ready to merge into {}", base.name),
            files => format!(
                "{name} is finished, but a merge into {} would lack its {}",
                base.name,
                count(files, "uncommitted file")
            ),
        };
        let command = place_of(&base.name).git(&format!("merge {}", shell_word(name)));
        Ok(Some(self.waiting(WaitingKind::Finished, name, &text, command)))
    }
}
