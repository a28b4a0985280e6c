//! The prelude: all that an agent needs to go on, gathered once and fitted to a budget.

mod alarms;
mod approvals;
mod canon;
mod changes;
mod concerns;
mod done;
mod failures;
mod fit;
mod gist;
mod goal;
mod human;
mod last_change;
mod lessons;
mod log;
mod next;
mod notes;
mod passages;
mod plan;
mod print;
mod queue;
mod rules;
mod said;
mod section;
mod stale;
mod status;
mod waiting;
mod warnings;
mod written;

use anyhow::Result;
use serde_json::{Value, json};

pub use concerns::{Concerns, concerns};
pub use section::{Block, Section, SectionKind};
pub use status::{PlanStatus, Status, status};
pub use waiting::{OtherAttempt, Waiting, WaitingKind, survey};

use crate::attempt::State;
use crate::error::explain;
use crate::git::{CountedChanges, Repo, StatusLine};
use crate::guard::Gate;
use crate::memory::items::{ItemKind, WorkItem};
use crate::notebook::Notebook;
use notes::NoteDocument;
use print::Fitted;
use said::Said;

/// Claude Code and Codex replace anything above about 10,000 bytes with a short preview.
pub const DEFAULT_BUDGET: usize = 9000;

/// A sub-agent has its own brief, and needs only what binds it.
const SUBAGENT_BUDGET: usize = 4000;

#[derive(Default)]
pub struct Prelude {
    pub warnings: Vec<String>,
    /// `None` cuts nothing.
    budget: Option<usize>,
    sections: Vec<Section>,
    /// The part of `--json` that no budget cuts.
    facts: Value,
    said: Said,
    /// The item that the loop has given its agent, which is then the next whatever else the notes say.
    turn_item: Option<WorkItem>,
    next: Option<next::Next>,
    plan_use: stale::PlanUse,
    gist: Option<crate::gist::Overview>,
    written_last: Vec<written::NewLines>,
}

/// The prelude of the work tree or, from objects alone, of `revision`. Without a budget
/// nothing is cut.
pub fn gather(repo: Repo, revision: Option<&str>, budget: Option<usize>) -> Result<Prelude> {
    if revision.is_some() || repo.is_bare() {
        let revision = revision.unwrap_or("HEAD");
        let commit = Some(repo.require(revision)?);
        let notes = Gate::new(&repo).snapshot(commit)?;
        let (notes, problem) = notes.on_branch(branch_named(&repo, revision)?).for_reading()?;
        return Ok(Prelude::of(&State::read(notes)?, problem.as_ref(), budget));
    }
    // Git's status takes longest, so all else is read while it runs.
    let status = repo.meanwhile(Repo::quick_status);
    let (notebook, problem) = Notebook::open_with_problem(repo)?;
    let mut prelude = Prelude::of(&State::here(&notebook)?, problem.as_ref(), budget);
    if let Some(status) = prelude.or_warn(status()) {
        prelude.add(changes::status(&status));
    }
    Ok(prelude)
}

/// The prelude for a turn on `item`. The loop has read the work tree already. `counted` is kept
/// from turn to turn, so that the night's changes are not all counted again.
pub fn for_turn(
    state: &State<'_>,
    item: &WorkItem,
    config_problem: Option<&anyhow::Error>,
    status: &[StatusLine],
    counted: &mut Option<CountedChanges>,
) -> String {
    let (budget, turn_item) = (Some(DEFAULT_BUDGET), Some(item.clone()));
    let mut prelude = Prelude { budget, turn_item, ..Prelude::default() };
    prelude.fill(state, config_problem, counted);
    prelude.add(changes::status(status));
    prelude.render()
}

/// The short prelude of a sub-agent: the canon, the user's lessons and the current item.
pub fn for_subagent(notebook: &Notebook) -> Result<String> {
    let state = State::here(notebook)?;
    let (mut prelude, notes) = begin(&state, Some(SUBAGENT_BUDGET))?;
    canon::gather(&state, &mut prelude)?;
    lessons::gather(&state, &notes, &mut prelude);
    prelude.sections.retain_mut(|section| {
        section.blocks.truncate(section.pinned);
        section.part != SectionKind::Handoff && section.pinned > 0
    });
    let changes = last_change::read(&state, &notes).unwrap_or_default();
    next::gather(&state, &notes, &changes, &mut prelude);
    let has_next = prelude.next.is_some();
    prelude.sections.retain(|section| has_next || section.part != SectionKind::Next);
    prelude.warnings.clear();
    Ok(prelude.render())
}

/// Whether the prelude takes what is next from the plan. It does not if that was left behind.
pub fn follows_plan(state: &State<'_>) -> Result<bool> {
    Ok(begin(state, None)?.0.plan_use == stale::PlanUse::Followed)
}

/// Like [`follows_plan`], with two exceptions. It is false where the prelude offers a task of the first list
/// though a step is ready, or after the last step of another convention's plan. It is true
/// where the prelude offers the first ready step of a plan without ticks.
pub fn puts_plan_first(state: &State<'_>) -> Result<bool> {
    let (mut prelude, notes) = begin(state, None)?;
    let is_followed = prelude.plan_use == stale::PlanUse::Followed;
    let Some(step) = state.next_of(ItemKind::Step) else {
        let is_ours =
            state.plan.as_ref().is_some_and(|active| state.notes.config.is_ours(&active.path));
        let is_past = !is_ours && state.start().is_none() && state.is_done(ItemKind::Step);
        return Ok(is_followed && !(is_past && state.next_of(ItemKind::Task).is_some()));
    };
    if is_followed && state.next_of(ItemKind::Task).is_none() {
        return Ok(true);
    }
    next::gather(state, &notes, &[], &mut prelude);
    let next = prelude.next.unwrap_or_default();
    Ok(match is_followed {
        true => next.kind != Some(ItemKind::Task) || next.path.is_some(),
        false => next.item() == Some(step.kind_and_name()),
    })
}

/// The title of what the prelude offers as next, where there is a plan.
pub fn next_beside_plan(notebook: &Notebook) -> Result<Option<String>> {
    let state = State::here(notebook)?;
    if state.plan.is_none() {
        return Ok(None);
    }
    let (mut prelude, notes) = begin(&state, None)?;
    let changes = last_change::read(&state, &notes).unwrap_or_default();
    next::gather(&state, &notes, &changes, &mut prelude);
    Ok(prelude.next.and_then(|next| next.title))
}

/// The notes, and a prelude without sections that knows how the plan is used.
fn begin(state: &State<'_>, budget: Option<usize>) -> Result<(Prelude, Vec<notes::NoteDocument>)> {
    let mut prelude = Prelude { budget, ..Prelude::default() };
    let notes = notes::read(state, &mut prelude);
    prelude.plan_use = stale::plan_use(state, &notes)?;
    Ok((prelude, notes))
}

fn branch_named(repo: &Repo, revision: &str) -> Result<Option<String>> {
    let name = repo.full_name(revision)?.unwrap_or_default();
    let remote = || Some(name.strip_prefix("refs/remotes/")?.split_once('/')?.1);
    let others = || name.strip_prefix(crate::attempt::ABANDONED).or_else(remote);
    Ok(name.strip_prefix("refs/heads/").or_else(others).map(str::to_owned))
}

impl Prelude {
    fn of(
        state: &State<'_>,
        config_problem: Option<&anyhow::Error>,
        budget: Option<usize>,
    ) -> Self {
        let mut prelude = Self { budget, ..Self::default() };
        prelude.fill(state, config_problem, &mut None);
        prelude
    }

    fn fill(
        &mut self,
        state: &State<'_>,
        config_problem: Option<&anyhow::Error>,
        counted: &mut Option<CountedChanges>,
    ) {
        let diffstat = changes::start_diffstat(state, counted.take());
        self.facts = plan::facts(state);
        self.warnings.extend(config_problem.map(explain));
        self.warnings.extend(state.problems.iter().cloned());
        let notes = notes::read(state, self);
        self.gather_warnings(state);
        self.gather_sections(state, &notes);
        if let Some((section, now)) = diffstat.and_then(|wait| self.or_warn(wait())) {
            self.add(section);
            *counted = Some(now);
        }
    }

    fn gather_warnings(&mut self, state: &State<'_>) {
        let gatherers = [
            alarms::gather_history,
            alarms::gather_work_tree,
            alarms::gather_lost,
            warnings::gather,
        ];
        for gather in gatherers {
            self.try_to(|prelude| gather(state, prelude));
        }
    }

    /// What two sections could say is said by the one that comes first here.
    fn gather_sections(&mut self, state: &State<'_>, notes: &[NoteDocument]) {
        self.plan_use = self.or_warn(stale::plan_use(state, notes)).unwrap_or_default();
        goal::gather(state, notes, self);
        self.try_to(|prelude| canon::gather(state, prelude));
        human::gather(state, self);
        let changes = self.or_warn(last_change::read(state, notes)).unwrap_or_default();
        next::gather(state, notes, &changes, self);
        goal::gather_scope(state, notes, self);
        self.try_to(|prelude| plan::gather(state, notes, prelude));
        self.try_to(|prelude| queue::gather(state, prelude));
        self.try_to(|prelude| done::gather(state, notes, prelude));
        lessons::gather(state, notes, self);
        passages::gather_state(notes, self);
        rules::gather(state, notes, self);
        passages::gather_background(state, notes, self);
        self.try_to(|prelude| failures::gather(state, prelude));
        self.try_to(|prelude| log::gather(state, notes, prelude));
        self.try_to(|prelude| changes::gather_commits(state, notes, prelude));
        self.try_to(|prelude| gist::gather(state, prelude));
        self.written_last = written::read(&changes, self.budget);
    }

    fn try_to(&mut self, gather: impl FnOnce(&mut Self) -> Result<()>) {
        let gathered = gather(self);
        self.or_warn(gathered);
    }

    /// What cannot be read becomes a warning, and the rest goes on.
    fn or_warn<T>(&mut self, read: Result<T>) -> Option<T> {
        read.inspect_err(|error| self.warn(explain(error))).ok()
    }

    /// One sentence, with the command that mends it.
    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        // Several readers can trip over one file.
        if !self.warnings.iter().take(100).any(|known| *known == warning) {
            self.warnings.push(warning);
        }
    }

    /// An empty section is left out.
    pub fn add(&mut self, section: Section) {
        if !section.blocks.is_empty() {
            self.sections.push(section);
        }
    }

    fn fit(mut self) -> (String, Vec<Fitted>, Value) {
        let warnings = std::mem::take(&mut self.warnings);
        let blocks = warnings.iter().map(|warning| Block::new(bullet(warning), warning));
        self.add(Section::new(SectionKind::Warnings, "Warnings", "warning", fit::FULL, blocks));
        let (mut text, mut fitted) = self.fit_sections();
        // Only now is it known which of the newest lines the budget has let through.
        let missed = written::sections(&self.written_last, &text, self.budget);
        if !missed.is_empty() {
            self.sections.extend(missed);
            (text, fitted) = self.fit_sections();
        }
        (text, fitted, self.facts)
    }

    fn fit_sections(&mut self) -> (String, Vec<Fitted>) {
        self.sections.sort_by_key(|section| section.part);
        fit::fit(&self.sections, self.budget)
    }

    /// The text, which with a final newline stays within the budget.
    pub fn render(self) -> String {
        self.fit().0
    }

    /// What [`Self::render`] shows, as data.
    pub fn json(self) -> Value {
        let (_, fitted, mut json) = self.fit();
        let all = |part| -> Vec<&Value> {
            let blocks =
                fitted.iter().filter(|kept| kept.part == part).flat_map(|kept| &kept.blocks);
            blocks.map(|block| &block.data).filter(|data| !data.is_null()).collect()
        };
        let one = |part| json!(all(part).first());
        json["goal"] = one(SectionKind::Goal);
        if json["plan"].is_object() {
            json["plan"]["goal"] = one(SectionKind::Goal);
            let own = json["plan"]["out_of_scope"].take();
            json["plan"]["out_of_scope"] =
                json!(all(SectionKind::OutOfScope).into_iter().find(|text| **text == own));
            json["plan"]["steps"] = json!(all(SectionKind::Outline));
        }
        for (key, part) in [
            ("canon", SectionKind::Canon),
            ("next", SectionKind::Next),
            ("standing", SectionKind::Standing),
        ] {
            json[key] = one(part);
        }
        for (key, part) in [
            ("warnings", SectionKind::Warnings),
            ("answers", SectionKind::Answers),
            ("waiting", SectionKind::Waiting),
            ("out_of_scope", SectionKind::OutOfScope),
            ("state", SectionKind::State),
            ("rules", SectionKind::Rules),
            ("background", SectionKind::Background),
            ("entries", SectionKind::Entries),
            ("failures", SectionKind::Failures),
            ("lessons", SectionKind::Lessons),
            ("handoff", SectionKind::Handoff),
            ("tasks", SectionKind::Tasks),
            ("progress", SectionKind::Progress),
            ("gist", SectionKind::Gist),
        ] {
            json[key] = json!(all(part));
        }
        json["changes"] =
            json!({ "status": all(SectionKind::Status), "diffstat": all(SectionKind::Diffstat) });
        json["omitted"] =
            json!(fitted.iter().filter_map(|kept| kept.cut.as_ref()).collect::<Vec<_>>());
        json
    }
}

/// `text` as a list item, its later lines indented.
fn bullet(text: &str) -> String {
    format!("- {}", text.trim_end().replace('\n', "\n  "))
}

/// `word` as a shell reads it back.
fn shell_word(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

/// The command that prints `path` as the prelude read it.
fn show_command(state: &State<'_>, path: &str, is_committed: bool) -> String {
    match (state.notebook, state.notes.commit) {
        (None, Some(commit)) => format!("git show {}:{}", commit.short(), shell_word(path)),
        _ if is_committed => format!("git show HEAD:{}", shell_word(path)),
        (Some(notebook), _) => format!("cat {}", shell_word(&from_current_folder(notebook, path))),
        (None, None) => format!("cat {}", shell_word(path)),
    }
}

/// `path`, which starts at the top of the work tree, as a command here has to name it.
pub fn from_current_folder(notebook: &Notebook, path: &str) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let depth = here.strip_prefix(&notebook.root).map_or(0, |below| below.components().count());
    "../".repeat(depth) + path
}

/// `resume --full`, for the same commit.
fn full_command(state: &State<'_>) -> String {
    let commit = state.notes.commit.filter(|_| !state.notes.is_work_tree());
    format!(
        "git scratch resume{} --full",
        commit.map(|id| format!(" {}", id.short())).unwrap_or_default()
    )
}
