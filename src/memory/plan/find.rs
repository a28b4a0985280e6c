//! Finding the steps among all else that plans hold.

use std::collections::{BTreeMap, BTreeSet};

use crate::memory::label::{Label, Names, STATUS, UNITS};
use crate::memory::outline::{LineKind, Node, Outline};
use crate::memory::passage::OUT_OF_SCOPE;

/// Sections that list the work.
const WORK: Names = Names(
    "steps|tasks|phases|milestones|stages|implementation|roadmap|todo*|to do|work|plan|changes|execution|\
     pasos|passos|fases|etapas|tareas|tarefas|étapes|schritte|шаги|этапы|задачи|план|步骤|任务|实施|修改|计划|実装|手順|タスク|구현|작업",
);
/// Sections whose lists and numbered headings describe, and are not work to do.
const ASIDE: Names = Names(
    "overview|summary|context|background|introduction|vision|goal|goals|objective*|problem*|scope|non goals|requirements|\
     architecture|flow|flows|workflow|how it works|journey|decisions|principles|assumptions|constraints|prerequisites|dependencies|\
     verification|validation|testing|test plan|acceptance|criteria|definition of done|risk*|questions|notes|references|appendix|\
     alternatives|example*|future|rollback|current state|metrics|what changes|recent changes|contents|constitution|\
     背景|概述|概要|目标|验证|风险|架构|流程|検証|contexto|resumen|verificación|riesgos|контекст|проверка|риски",
);
/// Sections whose own "Step 1" or "Phase 2" is no work of this plan.
const OTHER_STEPS: Names = Names(
    "flow|flows|workflow|how it works|journey|verification|validation|testing|test plan|appendix|alternatives|example*|future|rollback|流程|验证",
);
/// More sections that describe. Only a whole heading counts, since a step's title may hold these words.
const RESEARCH: Names = Names(
    "findings|key findings|root cause*|root cause analysis|edge cases|reuse|code to reuse|existing code to reuse|\
     existing patterns|critical files|key files|relevant files|reference files",
);
/// Sections whose bullets name the files that the work touches.
const FILE_LIST: Names = Names(
    "files|files to modify|files to change|files to create|files changed|files modified|files touched|affected files",
);
/// Sections whose subheadings are the steps of a plan that shows no others.
const APPROACH: Names =
    Names("approach|recommended approach|proposed approach|solution|proposed solution|fix|the fix");
/// The section in which a plan keeps score, when it describes the work elsewhere.
const SCORE: Names = Names(
    "progress|progress checklist|status board|project status board|progreso|progresso|进度|進捗|진행 상황",
);

/// How a run of like lines shows that it lists work, the weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum StepShape {
    Bullets,
    Subheadings,
    Rows,
    Numbers,
    Boxes,
    NumberedHeadings,
    UnitItems,
    UnitHeadings,
}

/// What the sections around a line say that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum SectionRole {
    Aside,
    Unknown,
    Work,
}

fn setting(outline: &Outline<'_>, heading: &Node<'_>, outer: SectionRole) -> SectionRole {
    let text = heading.text;
    if outline.is_title(heading) {
        SectionRole::Unknown
    } else if Label::with_unit(text).is_some() {
        outer
    } else if OUT_OF_SCOPE.occur_in(text)
        || RESEARCH.name(text)
        || (ASIDE.occur_in(text) && !WORK.start(text))
    {
        SectionRole::Aside
    } else if FILE_LIST.name(text) {
        outer.min(SectionRole::Unknown)
    } else if WORK.occur_in(text) && outer != SectionRole::Aside {
        SectionRole::Work
    } else {
        outer
    }
}

fn names_no_step(heading: &Node<'_>) -> bool {
    [ASIDE, RESEARCH, FILE_LIST].iter().any(|names| names.name(heading.text))
}

fn shape(outline: &Outline<'_>, node: &Node<'_>) -> Option<(StepShape, String)> {
    if outline.is_nested(node) {
        return None;
    }
    let unit = || Label::parse(node.text).map(|label| label.unit);
    let shape = match node.kind {
        LineKind::Heading(_) => match unit() {
            Some(unit) if !unit.is_empty() => return Some((StepShape::UnitHeadings, unit)),
            Some(_) => StepShape::NumberedHeadings,
            None if names_no_step(node) => return None,
            None => StepShape::Subheadings,
        },
        LineKind::Item(item) if item.checkbox.is_some() && !item.is_numbered() => StepShape::Boxes,
        LineKind::Item(item) if item.is_numbered() => StepShape::Numbers,
        LineKind::Item(_) | LineKind::Text => match unit() {
            Some(unit) if !unit.is_empty() => return Some((StepShape::UnitItems, unit)),
            _ => node.item().map(|_| StepShape::Bullets)?,
        },
        LineKind::Row(header) => {
            let columns = outline.nodes[header].cells();
            let is_numbered = Label::parse(node.cells().first()?).is_some();
            let has = |names: Names| columns.iter().any(|name| names.name(name));
            // A table that maps something else to the steps starts with that.
            let starts_with_work = is_numbered
                || columns.first().is_some_and(|name| UNITS.name(name) || STATUS.name(name));
            let names_work =
                (has(UNITS) && (starts_with_work || has(STATUS))) || (is_numbered && has(STATUS));
            names_work.then_some(StepShape::Rows)?
        }
        LineKind::Layout => return None,
    };
    Some((shape, String::new()))
}

/// Sorts the lines into runs of one shape, level and setting, and picks the likeliest run.
pub fn step_nodes<'o, 'a>(outline: &'o Outline<'a>) -> Vec<&'o Node<'a>> {
    let is_box = |node: &&Node<'a>| node.checkbox().is_some() && !outline.is_nested(node);
    let scores = outline.headings().filter(|h| SCORE.name(h.text) && !outline.is_title(h));
    let scores = scores.filter(|heading| heading.level() <= Some(2));
    let score: Vec<_> = scores.flat_map(|heading| outline.below(heading)).filter(is_box).collect();
    if score.len() > 1 && score.is_sorted_by(|one, next| one.index < next.index) {
        return score;
    }
    let mut settings = vec![SectionRole::Unknown; outline.nodes.len()];
    let mut runs = Runs::new();
    for node in &outline.nodes {
        let outer =
            outline.headings_above(node).next().map_or(SectionRole::Unknown, |h| settings[h.index]);
        if node.level().is_some() {
            settings[node.index] = setting(outline, node, outer);
        }
        if let Some((shape, unit)) = shape(outline, node) {
            // Phases stay one run when a heading between them changes the subject.
            let is_apart = |above: &Node<'_>| {
                OTHER_STEPS.occur_in(above.text) || OUT_OF_SCOPE.occur_in(above.text)
            };
            let is_work = shape == StepShape::UnitHeadings
                && (outer != SectionRole::Aside || !outline.headings_above(node).any(is_apart));
            let outer = if is_work { SectionRole::Work } else { outer };
            runs.entry((shape, node.level(), unit, outer)).or_default().push(node);
        }
    }
    let run = likeliest(runs, &settings);
    if run.is_empty() {
        return parts_of_approach(outline, &settings);
    }
    fuller_overview(outline, &run).unwrap_or_else(|| with_neighbours(outline, run, &settings))
}

/// The boxes such as `Phase 3` above the headings of `run`, if none of the open ones has a heading yet.
fn fuller_overview<'o, 'a>(
    outline: &'o Outline<'a>,
    run: &[&Node<'a>],
) -> Option<Vec<&'o Node<'a>>> {
    let first = run.first().filter(|first| first.level().is_some())?;
    let unit = Label::with_unit(first.text)?.unit;
    let id = |node: &Node<'_>| Some(Label::parse(node.text).filter(|own| own.unit == unit)?.id);
    let is_listed = |node: &&Node<'a>| node.checkbox().is_some() && id(node).is_some();
    let boxes: Vec<_> = outline.nodes[..first.index].iter().filter(is_listed).collect();
    let headed: BTreeSet<_> = run.iter().map(|heading| id(heading)).collect();
    let mut open = boxes.iter().filter(|node| node.checkbox() == Some(b' ')).peekable();
    (open.peek().is_some() && open.all(|node| !headed.contains(&id(node)))).then_some(boxes)
}

/// The subheadings of the first section that says what to do, or in which files, and has several.
fn parts_of_approach<'o, 'a>(
    outline: &'o Outline<'a>,
    settings: &[SectionRole],
) -> Vec<&'o Node<'a>> {
    for section in outline.headings() {
        let is_named = APPROACH.name(section.text) || FILE_LIST.name(section.text);
        if is_named && settings[section.index] != SectionRole::Aside {
            let is_part = |node: &&Node<'a>| node.level().is_some() && !names_no_step(node);
            let parts: Vec<_> = outline.children(section).filter(is_part).collect();
            if parts.len() > 1 {
                return parts;
            }
        }
    }
    Vec::new()
}

/// Lines of one shape, level, unit and setting.
type Runs<'o, 'a> = BTreeMap<(StepShape, Option<usize>, String, SectionRole), Vec<&'o Node<'a>>>;

fn likeliest<'o, 'a>(runs: Runs<'o, 'a>, settings: &[SectionRole]) -> Vec<&'o Node<'a>> {
    let ranked = runs.into_iter().filter_map(|((shape, level, _, setting), nodes)| {
        let described =
            nodes.iter().filter(|node| settings[node.index] == SectionRole::Aside).count();
        let is_plausible = match shape {
            StepShape::UnitHeadings => true,
            StepShape::Bullets | StepShape::Subheadings => setting == SectionRole::Work,
            // `1. Overview`, `2. Risks` are the chapters of a document.
            StepShape::NumberedHeadings => {
                setting == SectionRole::Work
                    || (setting == SectionRole::Unknown && described * 3 < nodes.len())
            }
            _ => setting != SectionRole::Aside,
        };
        let is_strong = shape >= StepShape::Rows && setting != SectionRole::Aside;
        let is_titled = is_strong && shape == StepShape::UnitHeadings;
        let rank = (
            is_strong,
            nodes.len() > 1 || (is_titled && level > Some(1)),
            is_titled && nodes.len() > 1,
            setting,
            shape,
            std::cmp::Reverse(level),
            nodes.len(),
        );
        is_plausible.then_some((rank, nodes))
    });
    ranked.max_by_key(|(rank, _)| *rank).map(|(_, nodes)| nodes).unwrap_or_default()
}

/// A run of list items with those that it must not hide: the numbered items of its list and, if it
/// has boxes, those with another marker or in another section of the work.
fn with_neighbours<'o, 'a>(
    outline: &'o Outline<'a>,
    run: Vec<&'o Node<'a>>,
    settings: &[SectionRole],
) -> Vec<&'o Node<'a>> {
    if run.iter().any(|node| node.item().is_none()) {
        return run;
    }
    let has_boxes = run.iter().any(|node| node.checkbox().is_some());
    let members: BTreeSet<_> = run.iter().map(|node| node.index).collect();
    let items =
        outline.nodes.iter().filter(|node| node.item().is_some() && !outline.is_nested(node));
    let items: Vec<_> = items.collect();
    let mut steps = Vec::new();
    for list in items.chunk_by(|one, next| one.range.end == next.line.start) {
        let is_of_run = list.iter().any(|node| members.contains(&node.index));
        let is_work = |node: &Node<'a>| {
            let heading = outline.headings_above(node).next();
            heading.is_none_or(|heading| settings[heading.index] != SectionRole::Aside)
                || Label::parse(node.text).is_some()
        };
        // Plain bullets below a numbered line are its details, which were not indented.
        let is_numbered = |node: &Node<'a>| node.item().is_some_and(|item| item.is_numbered());
        let is_boxed_work =
            |node: &Node<'a>| has_boxes && node.checkbox().is_some() && is_work(node);
        steps.extend(list.iter().filter(|node| {
            members.contains(&node.index) || is_boxed_work(node) || (is_of_run && is_numbered(node))
        }));
    }
    steps
}
