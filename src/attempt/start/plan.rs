//! Choosing the plan that an attempt starts with.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::attempt::State;
use crate::attempt::proposal::{is_proposal, newest_proposal};
use crate::attempt::removed::ListHistory;
use crate::attempt::unfinished::reopened;
use crate::config::{Config, FixedText, Holds, Role, is_under};
use crate::error::{fail, refuse};
use crate::git::{Blob, Repo, Select};
use crate::guard::secrets;
use crate::memory::entry::Event;
use crate::memory::items::{ItemKind, find_item};
use crate::memory::label::ItemState;
use crate::memory::merge::cleanly;
use crate::memory::passage::telling_title;
use crate::memory::plan::{Plan, skeleton};
use crate::memory::text::{decode, filled_lines, same_text};
use crate::snapshot::{Snapshot, TaskList, disk};
use crate::state_file::StateFile;

/// How far back the plan's first version is looked for.
const HISTORY_SEARCH: usize = 1000;

/// A file that the user named as a plan.
pub struct GivenPlan {
    pub bytes: Vec<u8>,
    /// Where it lies, if that is in the work tree.
    pub path: Option<String>,
}

impl GivenPlan {
    /// `-` is standard input.
    pub fn read(repo: &Repo, file: &Path) -> Result<Self> {
        let path = repo.path_of(file).ok().filter(|_| file != Path::new("-"));
        Ok(Self { bytes: disk::read_named(file)?, path: path.map(|path| path.to_string()) })
    }
}

#[derive(Clone)]
pub struct StartingPlan {
    pub bytes: Blob,
    /// Set for a plan that is used where it lies. Any other becomes the config's first version.
    pub home: Option<String>,
}

impl StartingPlan {
    fn at(config: &Config, path: &str, bytes: Blob) -> Self {
        Self { bytes, home: config.keeps_plan_in_place(path).then(|| path.to_owned()) }
    }

    /// The task list of a convention that has no other plan, unless a tracker's own program keeps it.
    pub fn of_task_list(state: &State<'_>) -> Result<Option<Self>> {
        let is_plan =
            |list: &&TaskList| list.owner().is_none() && !state.notes.config.is_ours(&list.path);
        let Some(list) = state.task_list().filter(is_plan) else { return Ok(None) };
        let bytes = state.notes.current(&list.path)?;
        Ok(bytes.map(|bytes| Self::at(&state.notes.config, &list.path, bytes)))
    }

    /// What an attempt of it is named after. The headings of a task list name only its parts.
    pub fn subject(&self, config: &Config) -> String {
        let list = self.home.as_deref().filter(|path| config.holds(path) == [Holds::Tasks]);
        let of_list = list.and_then(|path| match config.work_of(path) {
            Some(unit) => Some(unit.to_owned()),
            None => TaskList::parse(path, &self.bytes, None).ok()?.goal,
        });
        let goal = of_list.or_else(|| Plan::parse(&self.bytes).goal).unwrap_or_default();
        let unit = self.home.as_deref().and_then(|path| config.work_of(path));
        unit.filter(|_| telling_title(goal.as_bytes()).is_none()).map_or(goal, str::to_owned)
    }

    /// With what the base did to it between `fork` and `from`, if it is a file that both edit.
    pub fn brought_up_to(self, fork: &Snapshot<'_>, from: &Snapshot<'_>) -> Result<Self> {
        let Some(path) = &self.home else { return Ok(self) };
        let Some(theirs) = from.committed(path)? else { return Ok(self) };
        let merged = cleanly(&fork.committed(path)?.unwrap_or_default(), &theirs, &self.bytes);
        Ok(Self { bytes: merged.map_or(theirs, Blob::from), ..self })
    }

    /// The active plan of `state`, without the ticks that were made after `kept`.
    pub fn again(state: &State<'_>, kept: &Snapshot<'_>) -> Result<Option<Self>> {
        let (notes, Some(active)) = (&state.notes, &state.plan) else { return Ok(None) };
        // A plan that was put away since then goes back to its unit.
        let home = state.first_plan_path().filter(|first| notes.config.work_of(first).is_some());
        let is_put_away =
            notes.config.work_of(&active.path).is_none() && !kept.has(&active.path)?;
        let path = home.filter(|_| is_put_away).unwrap_or(&active.path);
        let mut bytes = active.bytes.clone();
        let may_tick = notes.config.plan.policy.fixed_text() != FixedText::All;
        if let Some(tip) = notes.commit.filter(|_| may_tick && state.start().is_some()) {
            let mut first = kept.committed(path)?;
            let mut line = notes.repo.first_parent_line(tip, kept.commit, HISTORY_SEARCH)?;
            while let Some(commit) = line.pop().filter(|_| first.is_none()) {
                first = notes.at(commit.id)?.committed(path)?;
            }
            let first =
                first.or_else(|| IgnoredPlan::at_start(notes.repo, path)).unwrap_or_default();
            if active.is_living {
                bytes = with_steps_reopened(&first, &bytes).into();
            }
            // A revision says why a step goes.
            let is_revised = state.own().any(|record| record.is(Event::Revise));
            if notes.config.holds(path).contains(&Holds::Tasks) && !is_revised {
                let list = ListHistory { path, before: &first, kept, last: notes };
                bytes = list.with_removed_tasks(bytes.to_vec())?.into();
            }
            bytes = reopened(path, &first, &bytes, None)?.map_or(first, Blob::from);
        }
        Ok(Some(Self::at(&notes.config, path, bytes)))
    }
}

/// The text with which the last attempt here began, if git ignores its plan. No commit tells what was done by then.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct IgnoredPlan {
    path: String,
    text: String,
}

impl IgnoredPlan {
    fn file(repo: &Repo) -> StateFile {
        StateFile::at(repo.git_dir(), "started.json")
    }

    /// Without it a retry opens every step, so a copy that cannot be kept is no failure.
    pub fn remember(repo: &Repo, path: &str, bytes: &[u8]) {
        if repo.is_ignored(path).unwrap_or(false) {
            drop(
                Self::file(repo)
                    .update(|own| *own = Self { path: path.into(), text: decode(bytes) }),
            );
        }
    }

    fn at_start(repo: &Repo, path: &str) -> Option<Blob> {
        let own: Self = Self::file(repo).read();
        (own.path == path).then(|| own.text.into_bytes().into())
    }
}

/// `plan` with each step open again, in its status too, that is done and was not in `first`.
fn with_steps_reopened(first: &[u8], plan: &[u8]) -> Vec<u8> {
    let (before, mut text) = (Plan::parse(first).steps, plan.to_vec());
    for step in Plan::parse(plan).steps.iter().filter(|step| step.state == ItemState::Done) {
        if find_item(&before, &step.id).is_some_and(|then| !then.is_closed()) {
            text = Plan::ticked(&text, step, false);
        }
    }
    text
}

impl Config {
    /// Whether the plan at `path` belongs to another convention or to a unit of work. Such a plan
    /// has no numbered versions, and is never moved.
    pub(in crate::attempt) fn keeps_plan_in_place(&self, path: &str) -> bool {
        let written = self.as_written();
        let is_the_plan = matches!(written.guarding(path), Some((Role::Plan, _)));
        !is_the_plan || !self.is_ours(path) || self.work_of(path).is_some()
    }
}

#[derive(Default)]
pub(super) struct PlanChoice {
    pub plan: Option<StartingPlan>,
    /// The uncommitted files that hold the plan, and would block a switch.
    pub drafts: Vec<String>,
    /// The draft from `plan draft` that it came from, which is used up.
    pub proposal: Option<String>,
    pub warnings: Vec<String>,
}

/// The plan that was given, or else the newest in the work tree, or else the base's.
pub(super) fn choose(
    given: Option<GivenPlan>,
    here: &State<'_>,
    from: &State<'_>,
    is_in_this_work_tree: bool,
) -> Result<PlanChoice> {
    let (notes, config) = (&here.notes, &here.notes.config);
    let mut choice = PlanChoice::default();
    let mut drafts = Vec::new();
    for path in notes.plans_on_disk()? {
        let bytes = notes.on_disk(&path)?.unwrap_or_default();
        if notes.committed(&path)?.is_none_or(|committed| !same_text(&committed, &bytes)) {
            drafts.push((path, bytes));
        }
    }
    let active = here.plan.as_ref().or(from.plan.as_ref());
    let given = match given {
        None if active.is_none() && drafts.is_empty() => newest_proposal(notes)?,
        given => given,
    };
    let plan = match (given, drafts.last(), active) {
        (Some(GivenPlan { bytes, path: Some(path) }), ..) if notes.covers_plan(&path) => {
            StartingPlan::at(config, &path, bytes.into())
        }
        (Some(GivenPlan { bytes, path }), ..) => {
            choice.proposal = path.filter(|path| is_proposal(config, path));
            StartingPlan { bytes: bytes.into(), home: None }
        }
        (None, Some((path, bytes)), _) => StartingPlan::at(config, path, bytes.clone()),
        (None, None, Some(active)) => StartingPlan::at(config, &active.path, active.bytes.clone()),
        (None, None, None) => return Ok(choice),
    };
    if filled_lines(&plan.bytes).next().is_none() {
        fail!("the plan is empty"; "write its goal and its steps first");
    }
    let committed = plan.home.as_ref().map(|home| notes.committed(home)).transpose()?.flatten();
    if committed.is_none_or(|committed| !same_text(&committed, &plan.bytes)) {
        secrets::refuse_in("the plan", &*plan.bytes)?;
    }
    if let Some(home) = &plan.home {
        drafts = vec![(home.clone(), plan.bytes.clone())];
    } else if config.as_written().plan.path.is_per_work() {
        // It goes to a new unit of work, so the active one's files stay as they are.
        drafts.clear();
    }
    let is_other = |(_, draft): &&(String, Blob)| !same_text(draft, &plan.bytes);
    if let Some((path, _)) = drafts.iter().find(is_other).filter(|_| is_in_this_work_tree) {
        refuse!(
            "{path} holds a plan that is not committed, and starting with another would lose it";
            "move it away first"
        );
    }
    if let Some(home) = plan.home.as_deref().filter(|_| !is_in_this_work_tree) {
        choice.warnings.extend(left_in_this_work_tree(notes, home)?);
    }
    choice.drafts = drafts.into_iter().map(|(path, _)| path).collect();
    // Many a convention keeps its work in a task list, and only a design in its plan.
    if plan.home.is_none() || here.items(ItemKind::Task).is_empty() {
        choice.warnings.extend(doubt_about(&plan.bytes));
    }
    Ok(PlanChoice { plan: Some(plan), ..choice })
}

/// A warning for each file of the plan's unit that has edits. A new worktree gets a copy of only the plan's.
fn left_in_this_work_tree(notes: &Snapshot<'_>, plan: &str) -> Result<Vec<String>> {
    let (config, mut warnings) = (&notes.config, Vec::new());
    if notes.is_edited(plan)? && !notes.repo.is_ignored(plan)? {
        warnings.push(format!(
            "{plan} stays here uncommitted too; take that copy away before you merge the attempt"
        ));
    }
    let Some(unit) = config.work_of(plan) else { return Ok(warnings) };
    for path in notes.files_on_disk(Select {
        folder: &|folder| is_under(plan, folder),
        file: &|path| path != plan && config.work_of(path) == Some(unit),
    })? {
        if notes.is_edited(&path)? {
            warnings.push(format!(
                "the uncommitted text of {path} stays here; copy it if the attempt needs it"
            ));
        }
    }
    Ok(warnings)
}

/// A plan is frozen once it is committed, so this is the time to say that it looks unfinished.
fn doubt_about(plan: &[u8]) -> Option<String> {
    let steps = Plan::parse(plan).steps;
    let placeholders = Plan::parse(skeleton("").as_bytes()).steps;
    let is_placeholder = |title: &str| placeholders.iter().any(|step| step.title == title);
    let doubt = if steps.is_empty() {
        "the plan has no steps, so nothing can be closed; each needs a heading such as `## Step 1: Title`"
    } else if steps.iter().any(|step| is_placeholder(&step.title)) {
        "the plan still has placeholder steps from the unedited skeleton"
    } else {
        return None;
    };
    Some(format!("{doubt}. Change it with `git scratch plan revise FILE -m WHY`"))
}
