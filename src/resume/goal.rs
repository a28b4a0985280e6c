//! What the work is for and what it leaves alone, from whichever note says so.

use super::fit::FULL;
use super::notes::{NoteDocument, has_other_convention, in_use};
use super::stale::latest_list;
use super::{Block, Prelude, Section, SectionKind};
use crate::attempt::State;
use crate::config::{Holds, file_name};
use crate::memory::label::{Names, key_and_value};
use crate::memory::passage::{Document, Topic};
use crate::snapshot::{FileUse, use_of};

const GOALS: usize = 3;
/// A prompt that tells the agent who it is, and little of the project.
const ROLE: Names = Names("you are");
/// A longer line goes on to say what the project is.
const ROLE_BYTES: usize = 120;
/// A goal of one shorter line is only a name.
const NAME_BYTES: usize = 80;
/// With more lines above its first heading, a file is plain text, and that heading a comment in its code.
const PLAIN_LINES: usize = 30;
const MOMENT: Names = Names("status|state|current|session");
const HANDOFF: Names = Names("handoff|handover");
const STOCK: Names = Names("this file|this document");

/// The goal of the plan or the unit of work, and below it what a few more files say it is for.
pub(super) fn gather(state: &State<'_>, notes: &[NoteDocument], prelude: &mut Prelude) {
    let mut ranked = in_use(notes, prelude.plan_use);
    ranked.sort_by_key(|note| {
        let is_of_unit = state.notes.config.work_of(&note.path).is_some();
        let is_aimed = note.is_plan && !is_of_unit && note.document.stated_goal().is_some();
        (!(note.is_plan && state.start().is_some()), !is_of_unit, !is_aimed)
    });
    let (mut blocks, mut commands) = (Vec::new(), Vec::new());
    if let Some(goal) = latest_list(state).and_then(|list| list.goal.as_ref()) {
        prelude.said.note_lines(goal);
        blocks.push(Block::text(goal));
        commands.push(FULL.to_owned());
    }
    for note in ranked {
        let earlier = blocks.len();
        for (goal, text) in goals_in(note) {
            let is_other_file = earlier > 0 && blocks.len() == earlier;
            // The files of one unit mostly repeat its name in their titles.
            let is_bare_title = note.document.title.as_deref() == Some(text.trim_end());
            if is_other_file && is_bare_title && state.notes.config.work_of(&note.path).is_some() {
                continue;
            }
            let text = prelude.said.news_in(&text);
            let source =
                if is_other_file { format!("From {}: ", note.path) } else { String::new() };
            blocks.extend((!text.is_empty()).then(|| Block::new(source + &text, goal)));
        }
        if blocks.len() > earlier {
            commands.push(note.command.clone());
            if blocks.len() >= GOALS || (note.is_ours && note.is_plan) {
                break;
            }
        }
    }
    if has_other_convention(state, notes) {
        if blocks.is_empty() {
            (blocks, commands) = stand_ins(state, notes).into_iter().unzip();
        } else if blocks.iter().all(|block| says_little(&block.text))
            && let Some((about, file)) = overview(state)
        {
            blocks.push(Block::new(format!("From {}: {about}", file.path), &about));
            commands.push(file.command);
        }
    }
    let section = Section::new(SectionKind::Goal, "Goal", "passage", commands.join("; "), blocks);
    prelude.add(Section { excerpt: Some(250), ..section });
}

/// What the plan leaves out, and then what the other notes do, those of the unit of work first.
pub(super) fn gather_scope(state: &State<'_>, notes: &[NoteDocument], prelude: &mut Prelude) {
    let mut ranked = in_use(notes, prelude.plan_use);
    ranked.sort_by_key(|note| (!note.is_plan, state.notes.config.work_of(&note.path).is_none()));
    let (mut blocks, mut commands) = (Vec::new(), Vec::new());
    for note in ranked {
        let plan = state.plan.as_ref().filter(|_| note.is_plan);
        let of_plan = plan.and_then(|active| active.plan.out_of_scope.as_deref());
        let earlier = blocks.len();
        of_plan.iter().for_each(|text| prelude.said.note_lines(text));
        blocks.extend(of_plan.map(Block::text));
        for passage in note.document.on(Topic::OutOfScope) {
            let text = prelude.said.news_in(&passage.text);
            blocks.extend((!text.is_empty()).then(|| Block::text(text)));
        }
        commands.extend((blocks.len() > earlier).then_some(&*note.command));
    }
    let command = commands.join("; ");
    prelude.add(Section::new(SectionKind::OutOfScope, "Out of scope", "passage", command, blocks));
}

/// Where no note has a goal: what the project is, and its name. Each has the command that prints its file.
fn stand_ins(state: &State<'_>, notes: &[NoteDocument]) -> Vec<(Block, String)> {
    let about = overview(state).map(|(about, file)| (Block::text(about), file.command));
    let name = notes.iter().filter(|note| is_named_for_project(note)).find_map(|note| {
        let name = note.document.subject().or(note.document.title.clone())?;
        Some((Block::text(name), note.command.clone()))
    });
    about.into_iter().chain(name).collect()
}

fn overview(state: &State<'_>) -> Option<(String, NoteDocument)> {
    NoteDocument::instructions(state).find_map(|file| Some((about_project(&file.document)?, file)))
}

/// Whether a goal as it is shown is no more than a name, a role, or the routine of ralph's loop.
fn says_little(goal: &str) -> bool {
    !goal.contains('\n') && goal.len() < NAME_BYTES && !goal.ends_with('.')
        || !is_telling(goal)
        || is_routine(goal)
}

fn is_routine(goal: &str) -> bool {
    goal.contains("fix_plan.md")
}

/// A log is named after its project, and so is a state that is not named after the moment.
fn is_named_for_project(note: &NoteDocument) -> bool {
    let title = note.document.title.as_deref().unwrap_or_default();
    let is_of_the_moment =
        MOMENT.start(title.as_bytes()) || HANDOFF.occur_in(file_name(&note.path).as_bytes());
    !note.is_ours && (note.holds(Holds::Log) || (note.holds(Holds::State) && !is_of_the_moment))
}

/// What instructions for agents say that the project is.
fn about_project(instructions: &Document) -> Option<String> {
    // A nested "Overview" is that of a tool or of a part.
    let summaries = instructions.on(Topic::Summary).filter(|passage| passage.above.is_none());
    let mut summaries = summaries.map(|passage| passage.text.clone());
    instructions.stated_goal().or_else(|| summaries.find(|text| !STOCK.start(text.as_bytes())))
}

/// Whether `text` is more than a role for the agent, or than fields.
fn is_telling(text: &str) -> bool {
    let is_bare_role =
        ROLE.start(text.as_bytes()) && text.lines().all(|line| line.len() < ROLE_BYTES);
    !is_bare_role && !has_only_fields(text)
}

/// Whether `text` is a table, or lines such as `**Status:** Draft`.
fn has_only_fields(text: &str) -> bool {
    let is_field = |line: &str| line.starts_with("**") && key_and_value(line.as_bytes()).is_some();
    text.lines().all(|line| line.is_empty() || line.starts_with('|') || is_field(line))
}

/// The first of the goals in `note`, as it is shown.
pub(super) fn goal_of(note: &NoteDocument) -> Option<String> {
    goals_in(note).into_iter().next().map(|(_, shown)| shown)
}

/// A note's stated goal and its summary, or else its title. Each comes with the text that shows it.
fn goals_in(note: &NoteDocument) -> Vec<(String, String)> {
    let document = &note.document;
    if note.holds(Holds::Rules) && use_of(&note.path) == Some(FileUse::Guide) {
        return Vec::new();
    }
    let stated = document.stated_goal();
    if note.is_ours
        && let Some(stated) = stated
    {
        return vec![(stated.clone(), stated)];
    }
    let is_about_the_work =
        [Holds::Goal, Holds::Plan, Holds::Tasks].iter().any(|job| note.holds(*job));
    if let Some(goal) =
        document.appended_goal().filter(|_| is_about_the_work && !note.holds(Holds::Goal))
    {
        return vec![(goal.clone(), goal)];
    }
    // What a rule book requires is no summary of the work. Nor is a part such as "Tech stack", beside a goal.
    let summaries = document.on(Topic::Summary);
    let summaries = summaries.filter(|passage| {
        let is_a_part = !passage.is_named && stated.is_some();
        let is_required =
            note.holds(Holds::Rules) && Names("requirements").name(passage.heading.as_bytes());
        !is_a_part && !is_required
    });
    let summary =
        summaries.map(|passage| &passage.text).min_by_key(|text| !is_telling(text)).cloned();
    let telling_top = document.top().filter(|top| note.holds(Holds::Goal) && is_telling(top));
    let is_top_better = summary.as_ref().map_or(stated.is_some(), |text| !is_telling(text));
    let summary = telling_top.filter(|_| is_top_better).map(str::to_owned).or(summary);
    let summary = summary.filter(|_| is_about_the_work || !note.holds(Holds::Lessons));
    let mut goals: Vec<_> =
        stated.into_iter().chain(summary).map(|text| (text.clone(), text)).collect();
    // Ralph's prompt has the project under "Context".
    if goals.len() > 1 && is_routine(&goals[0].0) {
        goals.swap(0, 1);
    }
    let title = document.title.clone().filter(|_| is_about_the_work);
    if goals.is_empty()
        && note.holds(Holds::Goal)
        && let Some(start) = document.passages.first()
        && start.text.lines().count() > PLAIN_LINES
    {
        return vec![(start.text.clone(), start.text.clone())];
    }
    if goals.is_empty() {
        // A file of goals starts with them, whatever it calls its first section.
        let texts = note.document.unlabelled().map(|passage| &*passage.text);
        let first = || texts.take(2).min_by_key(|text| has_only_fields(text));
        let top = telling_top.or_else(first).or(document.top());
        let top = top.filter(|_| note.holds(Holds::Goal));
        let top = top.map(str::to_owned);
        goals.extend(title.clone().or(top.clone()).map(|goal| (goal, top.unwrap_or_default())));
    }
    let title = document.title.as_ref().filter(|_| is_about_the_work || is_named_for_project(note));
    if let Some((title, (_, shown))) = title.zip(goals.first_mut())
        && shown != title
    {
        *shown = format!("{title}\n{shown}");
    }
    goals
}
