//! What waits for the human, over every worktree and branch of the clone.

mod branch;

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::shell_word;
use crate::attempt::{ABANDONED, State};
use crate::error::explain;
use crate::gist::Overview;
use crate::gist::questions::OpenQuestion;
use crate::git::Repo;
use crate::notebook::Notebook;
use branch::Branch;

/// In the order of listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum WaitingKind {
    Question,
    Blocked,
    Proposal,
    Decision,
    Finding,
    Finished,
}

impl fmt::Display for WaitingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Waiting {
    /// Of the question, the item or the finding; a proposal's path; a finished attempt's name.
    pub id: String,
    pub kind: WaitingKind,
    pub attempt: Option<String>,
    pub text: String,
    /// What answers it, when run where the list was made. Words in capitals are to be filled in.
    pub command: String,
}

/// An attempt that is under way, on another branch or in another worktree.
#[derive(Serialize)]
pub struct OtherAttempt {
    pub name: String,
    pub worktree: Option<PathBuf>,
    pub done: usize,
    pub total: usize,
    /// Such as "step 2 (Write the queries)".
    pub next: Option<String>,
}

#[derive(Default)]
pub struct CloneSurvey {
    pub waiting: Vec<Waiting>,
    pub attempts: Vec<OtherAttempt>,
    /// Why a branch or a worktree could not be read. The others are listed all the same.
    pub problems: Vec<String>,
    /// The ids of the questions that some branch has the answer to.
    answered: HashSet<String>,
}

/// Where a branch is checked out, which decides how a command gets there.
#[derive(Clone, PartialEq)]
enum BranchLocation {
    Here,
    Worktree(PathBuf),
    Nowhere(String),
}

impl BranchLocation {
    /// `git ARGUMENTS`, run on this branch.
    fn git(&self, arguments: &str) -> String {
        match self {
            Self::Here => format!("git {arguments}"),
            Self::Worktree(top) => {
                format!("git -C {} {arguments}", shell_word(&top.to_string_lossy()))
            }
            Self::Nowhere(branch) => {
                format!("git switch {} && git {arguments}", shell_word(branch))
            }
        }
    }
}

/// Looks at `here`, at the other worktrees with their uncommitted notes, and at the other branches.
pub fn survey(here: &State<'_>, gist: Option<&Overview>) -> Result<CloneSurvey> {
    let repo = here.notes.repo;
    let mut survey = CloneSurvey::default();
    let mut notebooks = Vec::new();
    for top in repo.other_work_dirs()? {
        match Repo::discover_from(&top).and_then(Notebook::open_with_problem) {
            Ok((notebook, _)) => notebooks.push(notebook),
            Err(error) => {
                survey.problems.push(format!("in {}: {}", top.display(), explain(&error)))
            }
        }
    }
    let mut places = vec![(here.notes.branch.clone(), BranchLocation::Here)];
    for notebook in &notebooks {
        places.push((notebook.repo.branch()?, BranchLocation::Worktree(notebook.root.clone())));
    }
    let place_of = |branch: &str| {
        let known = places.iter().find(|(name, _)| name.as_deref() == Some(branch));
        known.map_or(BranchLocation::Nowhere(branch.to_owned()), |(_, place)| place.clone())
    };

    survey.look_at(Ok(here), BranchLocation::Here, &place_of);
    for notebook in &notebooks {
        let state = State::here(notebook);
        if !state.as_ref().is_ok_and(is_left_over) {
            let place = BranchLocation::Worktree(notebook.root.clone());
            survey.look_at(state.as_ref(), place, &place_of);
        }
    }
    for (branch, tip) in repo.refs("refs/heads/")? {
        let place = place_of(&branch);
        // All that the commit which this branch was cut from holds is here too.
        if matches!(place, BranchLocation::Nowhere(_)) && Some(tip) != here.fork() {
            let state = here.notes.of_branch(&branch, tip).and_then(State::read);
            survey.look_at(state.as_ref(), place, &place_of);
        }
    }
    survey.waiting.retain(|one| !survey.answered.contains(&one.id));
    gist.into_iter().for_each(|gist| survey.add_gist(gist));
    let mut seen = HashSet::new();
    survey.waiting.retain(|one| {
        let owner = one
            .attempt
            .clone()
            .filter(|_| matches!(one.kind, WaitingKind::Proposal | WaitingKind::Blocked));
        seen.insert((one.kind, one.id.clone(), one.text.clone(), owner))
    });
    survey.waiting.sort_by_key(|one| one.kind);
    Ok(survey)
}

/// Whether this is the detached worktree that an abandoned attempt left behind.
fn is_left_over(state: &State<'_>) -> bool {
    let saved = |name: &String| state.notes.repo.find_ref(&format!("{ABANDONED}{name}")).ok()?;
    state.notes.branch.is_none() && state.name.as_ref().and_then(saved).is_some()
}

impl CloneSurvey {
    fn add_gist(&mut self, gist: &Overview) {
        for OpenQuestion { id, text } in OpenQuestion::all(&gist.questions) {
            let (kind, command) = (WaitingKind::Question, format!("git scratch answer {id} TEXT"));
            self.waiting.push(Waiting { id, kind, attempt: None, text, command });
        }
    }

    fn look_at(
        &mut self,
        state: Result<&State<'_>, &anyhow::Error>,
        place: BranchLocation,
        place_of: &dyn Fn(&str) -> BranchLocation,
    ) {
        let mut look = |state| {
            self.add(&Branch { state, place: place.clone() }, place_of)
                .map_err(|error| explain(&error))
        };
        if let Err(problem) = state.map_err(explain).and_then(&mut look) {
            self.problems
                .push(format!("`{}` may have more: {problem}", place.git("scratch status")));
        }
    }

    fn add(
        &mut self,
        branch: &Branch<'_>,
        place_of: &dyn Fn(&str) -> BranchLocation,
    ) -> Result<()> {
        let Branch { state, place } = branch;
        let of_other_work = state.of_other_work_with_questions()?;
        let questions = [*state].into_iter().chain(&of_other_work).flat_map(State::questions);
        let answered = questions.filter(|question| question.answer.is_some());
        self.answered.extend(answered.map(|question| question.id));
        let is_merged = branch.is_merged()?;
        if is_merged && matches!(place, BranchLocation::Nowhere(_)) {
            return Ok(());
        }
        if let Some(name) =
            state.name.clone().filter(|_| state.start().is_some() && *place != BranchLocation::Here)
        {
            let (done, total) =
                state.plan.as_ref().map_or((0, 0), |active| active.progress_of_attempt());
            let worktree =
                if let BranchLocation::Worktree(top) = place { Some(top.clone()) } else { None };
            let next = state.next_item().map(ToString::to_string);
            self.attempts.push(OtherAttempt { name, worktree, done, total, next });
        }
        self.waiting.extend(branch.questions());
        for state in &of_other_work {
            self.waiting.extend(Branch { state, place: place.clone() }.questions());
        }
        self.waiting.extend(branch.blocked()?);
        if *place == BranchLocation::Here {
            self.waiting.extend(branch.blocked_in_other_work()?);
        }
        self.waiting.extend(branch.proposals()?);
        self.waiting.extend(branch.findings()?);
        if !(is_merged && state.is_finished) {
            self.waiting.extend(branch.decisions()?);
            self.waiting.extend(branch.finished(place_of)?);
        }
        Ok(())
    }
}
