//! Open items that commits have built since their list last changed. Many lists lag behind the code.

use std::collections::HashSet;

use anyhow::Result;

use super::spent;
use crate::memory::items::{WorkItem, is_untouched, next_ready};
use crate::memory::label::{ItemState, Label, Names, is_wide, words};
use crate::memory::markdown::unmarked;
use crate::memory::trackers::Tracker;
use crate::snapshot::{Snapshot, WorkSince};

/// Only so many open items, from the top, are looked for in commits.
const OPEN_ITEMS: usize = 300;
/// Titles are alike by chance, so one counts only within this many open items of the work.
const NEAR: usize = 3;
/// A list of flags, or a tracker that nobody updates, is taken to be worked in order once commits
/// name so many of its items.
const A_RUN: usize = 3;
/// A title of fewer words fits too many commits.
const TELLING_WORDS: usize = 3;
/// Words are compared by so many letters, so that "creates" is "create".
const STEM: usize = 5;
const FILLERS: Names =
    Names("the|and|for|with|add|added|feat|implement*|create*|build|from|into|task|step|phase");
/// A subject with one of these does not finish what it names.
const UNFINISHED: Names =
    Names("wip|start|started|begin|partial*|revert*|plan|draft|work on|working on|progress on");
/// How many words at the start of a subject are searched for those.
const OPENING_WORDS: usize = 3;
/// What stands before a number that is an id.
const NUMBERED: [&str; 4] = ["task ", "step ", "story ", "t"];

pub(super) struct BuiltItems {
    /// The whole list, with those items done.
    pub items: Vec<WorkItem>,
    /// The work since the last commit that built one.
    pub since: WorkSince,
    /// The one of them that stands last.
    last_built: String,
}

impl BuiltItems {
    /// In a Markdown list, what stands above a built item has been passed as well.
    /// `age` is the work since `path` last changed.
    pub fn find(
        notes: &Snapshot<'_>,
        path: &str,
        items: &[WorkItem],
        tracker: Option<Tracker>,
        age: WorkSince,
        made_before: &MadeBefore,
    ) -> Result<Option<Self>> {
        let subjects = notes.subjects_since(path)?;
        let subjects: Vec<_> = subjects.iter().map(|subject| Subject::of(subject)).collect();
        let (mut built, newest) = named_items(items, &subjects);
        built.extend(match tracker {
            Some(_) => delivered_with_list(notes, path, items, age)?,
            None => made_before.last_in_order,
        });
        built.sort_unstable();
        built.dedup();
        let Some(last) = built.last().copied() else { return Ok(None) };
        let is_in_order = tracker.is_none()
            || built.len() >= A_RUN && (tracker == Some(Tracker::Passes) || is_untouched(items));
        let last_built = items[last].to_string();
        let mut items = items.to_vec();
        let mut is_built = vec![false; items.len()];
        for at in 0..items.len() {
            is_built[at] =
                built.contains(&at) || items[at].parent.is_some_and(|whole| is_built[whole]);
            if is_built[at] || (is_in_order && at < last) {
                items[at].set_state(ItemState::Done);
            }
        }
        spent::close(&mut items, tracker);
        // Subjects count the commits of merged branches too, and a note's age does not.
        let code_commits = newest.min(age.code_commits);
        let since = WorkSince { commits: code_commits, code_commits, ..WorkSince::default() };
        Ok(Some(Self { items, since, last_built }))
    }

    pub fn remark(&self, path: &str) -> String {
        format!(
            "{path} lags behind: later commits seem to have done the work up to {}.",
            self.last_built
        )
    }
}

/// The place of the next task, if the commit that last changed its tracker has code and is tagged with its
/// id. Many agents commit first, and close the task with their next commit.
fn delivered_with_list(
    notes: &Snapshot<'_>,
    path: &str,
    tasks: &[WorkItem],
    age: WorkSince,
) -> Result<Option<usize>> {
    let commit = age.changed_in.filter(|_| age.code_with_it > 0);
    let next = next_ready(tasks).filter(|task| task.state == ItemState::Open);
    let Some((commit, next)) = commit.zip(next) else { return Ok(None) };
    let commit = notes.repo.commit(commit)?;
    let (subject, marks) = (commit.subject(), ItemMarks::of(next));
    let is_tagged = [subject, tags_in(subject)].iter().all(|text| Subject::of(text).names(&marks));
    // Its own ticks say more closely how far it is.
    if !is_tagged || next.has_a_tick() {
        return Ok(None);
    }
    let lists = notes.before_last_change(path)?.map(|then| then.task_lists()).unwrap_or_default();
    let mut earlier = lists.iter().filter(|list| list.path == path).flat_map(|list| &list.tasks);
    let is_reopened = earlier.any(|task| task.id == next.id && task.is_closed());
    Ok(tasks.iter().position(|task| task.id == next.id).filter(|_| !is_reopened))
}

/// The brackets that end `subject`, or else what stands before its colon.
fn tags_in(subject: &str) -> &str {
    let last = subject.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).map(|(_, tag)| tag);
    last.or_else(|| Some(subject.split_once(':')?.0)).unwrap_or_default()
}

/// The steps of a new plan whose prescribed message is that of its own commit, or of one just before. Many a
/// plan is committed only after some of its steps.
#[derive(Default)]
pub(super) struct MadeBefore {
    /// Most of the steps that prescribe a message are among them.
    pub are_most: bool,
    /// The place of the last one before the first gap. A later step may share its message with other work.
    last_in_order: Option<usize>,
}

impl MadeBefore {
    pub fn find(notes: &Snapshot<'_>, items: &[WorkItem], age: WorkSince) -> Result<Self> {
        let Some(own) = age.changed_in.filter(|_| age.is_first_version && is_untouched(items))
        else {
            return Ok(Self::default());
        };
        let messages = items.iter().take(OPEN_ITEMS).map(|item| ItemMarks::of(item).message);
        let messages: Vec<_> =
            messages.enumerate().filter(|(_, message)| message.len() >= TELLING_WORDS).collect();
        let commits = notes.repo.first_parent_line(own, None, 2 * messages.len() + 1)?;
        let with_work = commits.iter().filter(|commit| commit.id != own || age.code_with_it > 0);
        let made: Vec<_> = with_work.map(|commit| Subject::of(commit.subject()).stems).collect();
        let is_made = |(_, message): &&(usize, HashSet<String>)| made.contains(message);
        Ok(Self {
            are_most: 2 * messages.iter().filter(is_made).count() > messages.len().max(2),
            last_in_order: messages.iter().take_while(is_made).last().map(|(at, _)| *at),
        })
    }
}

/// The places of the open `items` that one of `subjects` names, and that of the newest such subject.
fn named_items(items: &[WorkItem], subjects: &[Subject]) -> (Vec<usize>, usize) {
    let (mut named, mut newest, mut passed) = (Vec::new(), subjects.len(), 0);
    let has_no_ticks = is_untouched(items);
    let open = items.iter().enumerate().filter(|(_, item)| !item.is_closed());
    for (at, item) in open.take(if subjects.is_empty() { 0 } else { OPEN_ITEMS }) {
        let marks = ItemMarks::of(item);
        // Where nothing is ticked, a commit for a whole phase is all that shows.
        let phase = item.phase.as_deref().filter(|_| has_no_ticks).and_then(ItemMarks::of_phase);
        let names_it = |subject: &Subject| {
            [&marks].into_iter().chain(&phase).any(|marks| subject.names(marks))
        };
        let mut age = subjects.iter().position(names_it);
        // A title counts only where the work has come to, in the list and in time.
        if age.is_none() && passed < NEAR && item.state == ItemState::Open {
            age =
                subjects.iter().take(newest + 1).position(|subject| subject.has_most(&marks.title));
        }
        passed += 1;
        if let Some(age) = age {
            named.push(at);
            (newest, passed) = (newest.min(age), 0);
        }
    }
    (named, newest)
}

/// What a subject may know an item by.
struct ItemMarks {
    /// The spellings of its id, each as words between spaces.
    ids: Vec<String>,
    /// No other list has an item of that id.
    is_id_unique: bool,
    title: HashSet<String>,
    /// The last commit message that its text prescribes.
    message: HashSet<String>,
}

impl ItemMarks {
    fn of_phase(heading: &str) -> Option<Self> {
        let label = Label::with_unit(heading.as_bytes())?;
        let ids = vec![format!(" {} {} ", label.unit, words(label.id.as_bytes()))];
        Some(Self { ids, is_id_unique: false, title: stems(&label.title), message: HashSet::new() })
    }

    fn of(item: &WorkItem) -> Self {
        let id = words(item.id.as_bytes());
        let first_line = item.first_line();
        let is_written = first_line.contains(&item.id);
        let is_id_unique = is_written && id.len() > 3 && id.starts_with(char::is_alphabetic);
        let ids = match id.starts_with(char::is_alphabetic) {
            _ if !is_written => Vec::new(),
            true => vec![format!(" {id} ")],
            false => {
                let text = unmarked(first_line.as_bytes());
                let unit = Label::parse(text).map(|label| label.unit + " ");
                let units =
                    NUMBERED.iter().copied().chain(unit.as_deref().filter(|unit| *unit != " "));
                units.map(|unit| format!(" {unit}{id} ")).collect()
            }
        };
        let quoted = |line: &str| Some(stems(line.split_once("commit -m")?.1));
        let message = item.text.lines().rev().find_map(quoted).unwrap_or_default();
        Self { ids, is_id_unique, title: stems(&item.title), message }
    }
}

struct Subject {
    /// Between spaces.
    words: String,
    stems: HashSet<String>,
}

impl Subject {
    /// One that says it is only a start knows no item.
    fn of(text: &str) -> Self {
        let opening: Vec<_> = text.split_whitespace().take(OPENING_WORDS).collect();
        let mut runs = opening.windows(1).chain(opening.windows(2));
        let is_unfinished = runs.any(|run| UNFINISHED.name(run.join(" ").as_bytes()));
        let text = if is_unfinished { "" } else { text };
        let narrow = text.replace(is_wide, " ");
        Self { words: format!(" {} ", words(narrow.as_bytes())), stems: stems(text) }
    }

    /// Whether it has the item's id, or is the last message that the item prescribes.
    fn names(&self, item: &ItemMarks) -> bool {
        let has_id = item.ids.iter().any(|id| self.words.contains(id));
        has_id && (item.is_id_unique || !item.title.is_disjoint(&self.stems))
            || self.has_most(&item.message)
    }

    fn has_most(&self, wanted: &HashSet<String>) -> bool {
        let shared = wanted.intersection(&self.stems).count();
        wanted.len() >= TELLING_WORDS && shared * 4 >= wanted.len() * 3
    }
}

/// The telling words of `text`. In Chinese and Japanese, each character is one.
fn stems(text: &str) -> HashSet<String> {
    let mut stems = HashSet::new();
    for word in words(text.as_bytes()).split(' ') {
        stems.extend(word.matches(is_wide).map(str::to_owned));
        let narrow =
            word.split(is_wide).filter(|word| word.len() > 2 && !FILLERS.name(word.as_bytes()));
        stems.extend(narrow.map(|word| word.chars().take(STEM).collect()));
    }
    stems
}
