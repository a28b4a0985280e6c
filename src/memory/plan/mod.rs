//! A plan: its goal, and the steps among all else that plans hold.

mod find;
mod marks;

use std::borrow::Cow;

use super::items::{ItemKind, WorkItem, read_mentions};
use super::label::{DEPENDS, ItemState, Label, Names, UniqueIds, plain, words};
use super::markdown::item_body;
use super::outline::{LineKind, Node, Outline};
use super::passage::{Document, OUT_OF_SCOPE, Topic, is_out_of_scope};
use super::text::{decode, lines, one_line};
use find::step_nodes;

const GOAL: Names = Names(
    "goal|goals|objective*|purpose|aim|objetivo*|objectif*|ziel|ziele|цель|цели|目标|目標|目的|목표",
);

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub goal: Option<String>,
    pub out_of_scope: Option<String>,
    pub steps: Vec<WorkItem>,
    /// For each step, whether its text has a box or a status that shows when it is done.
    pub can_tick: Vec<bool>,
}

impl Plan {
    pub fn parse(bytes: &[u8]) -> Self {
        Self::read(&unfenced(bytes))
    }

    /// The plan with `step` shown as done or as open, and every other byte as it was.
    pub fn ticked(bytes: &[u8], step: &WorkItem, is_done: bool) -> Vec<u8> {
        let text = unfenced(bytes);
        let outline = Outline::parse(&text);
        let found = step_nodes(&outline);
        let at = found.iter().position(|node| node.line.number == step.line);
        let edits = at.map(|at| marks::scores(&outline, &found)[at].edits(&outline, is_done));
        let (mut ticked, mut copied) = (Vec::new(), 0);
        for (range, mark) in edits.unwrap_or_default() {
            if range.start >= copied {
                ticked.extend([&bytes[copied..range.start], mark.as_bytes()].concat());
                copied = range.end;
            }
        }
        [&ticked, &bytes[copied..]].concat()
    }

    fn read(bytes: &[u8]) -> Self {
        let outline = Outline::parse(bytes);
        let found = step_nodes(&outline);
        let in_step = |node: &Node<'_>| is_in_a_step(&found, node);
        let named = |names: Names| {
            let mut outside = outline.nodes.iter().filter(|node| !in_step(node));
            outside.find_map(|node| part(&outline, node, names))
        };
        let title = outline.headings().next().filter(|node| !in_step(node)).map(|node| {
            plain(Names("plan|implementation plan").value_in(node.text).unwrap_or(node.text))
        });
        let mut ids = UniqueIds::default();
        let steps =
            found.iter().zip(1..).map(|(node, place)| step(&outline, node, place, &mut ids));
        let mut steps: Vec<_> = steps.collect();
        let scores = marks::scores(&outline, &found);
        for (step, score) in steps.iter_mut().zip(&scores) {
            step.set_state(score.state(&outline));
        }
        let unit = found.first().and_then(|node| Label::parse(node.text)).map(|label| label.unit);
        read_mentions(&mut steps, &unit.unwrap_or_default());
        Self {
            steps,
            can_tick: scores.iter().map(|score| score.can_tick(&outline)).collect(),
            goal: named(GOAL)
                .or_else(|| unlabelled_goal(bytes, title))
                .filter(|goal| !goal.is_empty()),
            out_of_scope: named(OUT_OF_SCOPE),
        }
    }
}

fn is_in_a_step(steps: &[&Node<'_>], node: &Node<'_>) -> bool {
    let above = steps[..steps.partition_point(|step| step.index <= node.index)].last();
    above.is_some_and(|step| step.range.contains(&node.line.start))
}

/// The goal of a plan that has no `Goal`: its purpose, or its title, or its summary where the title
/// is boilerplate such as "Implementation Plan".
fn unlabelled_goal(bytes: &[u8], title: Option<String>) -> Option<String> {
    let document = Document::parse(bytes);
    let summary = document.on(Topic::Summary).next().filter(|_| document.title.is_none());
    let summary = summary.and_then(|passage| passage.text.split("\n\n").next());
    document.stated_goal().or(summary.map(str::to_owned)).or(title)
}

/// A plan pasted from a chat stands inside a fence. All around that is blanked, so that each byte
/// keeps its place.
fn unfenced(bytes: &[u8]) -> Cow<'_, [u8]> {
    let has_steps = |bytes: &[u8]| !step_nodes(&Outline::parse(bytes)).is_empty();
    let is_opener = |text: &[u8]| text.starts_with(b"```") && Names("markdown|md").name(text);
    let opener = lines(bytes).find(|line| is_opener(line.text));
    let Some(opener) = opener.filter(|_| !has_steps(bytes)) else { return bytes.into() };
    let end = lines(bytes).filter(|line| line.text.starts_with(b"```")).last();
    let end = end.filter(|end| end.start > opener.start).map_or(bytes.len(), |end| end.start);
    let is_kept = |at, byte| (opener.end..end).contains(&at) || b"\r\n".contains(&byte);
    let inner =
        bytes.iter().zip(0..).map(|(byte, at)| if is_kept(at, *byte) { *byte } else { b' ' });
    Some(inner.collect::<Vec<_>>())
        .filter(|inner| has_steps(inner))
        .map_or(bytes.into(), Cow::Owned)
}

/// The text of the section or the `Name: text` line at `node`, if it has one of `names`.
fn part(outline: &Outline<'_>, node: &Node<'_>, names: Names) -> Option<String> {
    let text = match (names.value_in(node.text), node.kind) {
        (Some(value), LineKind::Heading(_)) if !value.is_empty() => value,
        (_, LineKind::Heading(_))
            if names.name(node.text)
                || (names.0 == OUT_OF_SCOPE.0 && is_out_of_scope(node.text)) =>
        {
            let mut said =
                outline.own(node).iter().filter(|next| !matches!(next.kind, LineKind::Layout));
            let first = said.next()?;
            &outline.bytes[first.line.start..said.next_back().unwrap_or(first).line.end]
        }
        (Some(value), LineKind::Item(_)) => {
            &outline.bytes[node.place_of(value).start..node.range.end]
        }
        (Some(value), LineKind::Text) => {
            let mut end = node.line.end;
            for next in &outline.nodes[node.index + 1..] {
                let goes_on =
                    next.item().is_some() || (next.is_text() && !next.text.starts_with(b"**"));
                if next.line.start > end || !goes_on {
                    break;
                }
                end = next.line.end;
            }
            &outline.bytes[node.place_of(value).start..end]
        }
        _ => return None,
    };
    Some(decode(text.trim_ascii())).filter(|text| !text.is_empty())
}

fn step(outline: &Outline<'_>, node: &Node<'_>, place: usize, ids: &mut UniqueIds) -> WorkItem {
    let number = node
        .item()
        .and_then(|item| item.marker.strip_suffix(b".").or(item.marker.strip_suffix(b")")));
    let cells = if node.is_row() { node.cells() } else { vec![node.text] };
    let label = cells.first().and_then(|cell| Label::parse(cell));
    let (id, title) =
        match (label.filter(|label| number.is_none() || !label.unit.is_empty()), number) {
            (Some(label), _) => (label.id, label.title),
            // Markdown lets every item of a list be `1.`.
            (None, Some(number)) if number != b"1" => (decode(number), plain(node.text)),
            (None, _) => (place.to_string(), plain(cells.first().copied().unwrap_or_default())),
        };
    let title = Some(title).filter(|title| !words(title.as_bytes()).is_empty());
    let title = title.unwrap_or_else(|| plain(cells.get(1).unwrap_or(&node.text)));
    let title =
        title.trim_matches(|c: char| " \u{fe0f}".contains(c) || ItemState::of_sign(c).is_some());
    let depends = outline.column_named(node, DEPENDS);
    WorkItem {
        after: Vec::from_iter(depends.and_then(|column| Some(plain(cells.get(column)?)))),
        line: node.line.number,
        text: decode(outline.whole(node)),
        ..WorkItem::new(ItemKind::Step, ids.claim(&id), title.to_owned(), ItemState::Open)
            .with_wrapped(&outline.wrapped_lines(node))
    }
}

/// A plan to fill in.
pub fn skeleton(goal: &str) -> String {
    let line = one_line(goal);
    let step = |number: usize, title: &str| {
        format!(
            "\n### Step {number}: {title}\n\n- Files: the paths that it touches\n\
             - Acceptance criteria: a result that anyone can check\n\
             - check: the command that proves it, between backticks\n"
        )
    };
    format!(
        "# Plan: {line}\n\n## Goal\n\n{}\n\n## Out of scope\n\n\
         <!-- What this plan leaves alone, one line each. -->\n\n## Steps\n{}{}",
        item_body(&line),
        step(1, "The smallest change that can be checked"),
        step(2, "The next one"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(text: &str) -> Vec<String> {
        let steps = Plan::parse(text.as_bytes()).steps;
        steps
            .iter()
            .map(|s| format!("{}{} {}", s.id, if s.is_closed() { "x" } else { "" }, s.title))
            .collect()
    }

    macro_rules! sample {
        ($name:literal) => {
            include_str!(concat!("../../../tests/samples/plan-", $name, ".md"))
        };
    }

    #[test]
    fn the_samples_read_as_their_readme_says() {
        assert_eq!(steps(sample!("phases")), ["1x Project setup", "2 Readers", "3 Search"]);
        assert_eq!(steps(sample!("tasks")), ["1x Pick a renderer", "2 Add the route"]);
        assert_eq!(
            steps(sample!("numbered-headings")),
            ["1 `cache/store.py` — 增加过期时间", "2 `web/home.py` — 读取缓存"]
        );
        assert_eq!(steps(sample!("pasted")), ["0 Read the sensor", "1 Store readings"]);
        assert_eq!(steps(sample!("table")), ["1x Copiar las tablas", "2 Cambiar las lecturas"]);
        assert_eq!(steps(sample!("prose")), [""; 0]);
        let goal = |text: &str| Plan::parse(text.as_bytes()).goal.unwrap();
        assert_eq!(goal(sample!("tasks")), "Export invoices as PDF.");
        assert_eq!(goal(sample!("pasted")), "Weather station roadmap");
        assert_eq!(goal(sample!("prose")), "quieter alerts");
    }

    #[test]
    fn a_goal_may_stand_below_its_label() {
        let goal = |text: &str| Plan::parse(text.as_bytes()).goal;
        assert_eq!(goal("*Goal:"), None);
        assert_eq!(goal("**Goal:**\nShip it\n").as_deref(), Some("Ship it"));
        assert_eq!(goal("- **Goal:**\n  Ship it\n").as_deref(), Some("Ship it"));
    }

    #[test]
    fn goals_are_not_out_of_scope_under_a_heading_for_both() {
        for both in [
            "## Goals / Non-Goals\n\n**Goals:**\n\n- Ring\n\n**Non-Goals:**\n\n- Paint\n",
            "## Goals / Non-Goals\n- Goals:\n  - Ring\n- Non-Goals:\n  - Paint\n",
            "## Scope and out of scope\n### In scope\n- Ring\n### Out of scope\n- Paint\n",
        ] {
            let plan = Plan::parse(format!("# Bell\n{both}").as_bytes());
            assert_eq!(plan.out_of_scope.as_deref(), Some("- Paint"), "{both}");
        }
    }

    #[test]
    fn a_skeleton_parses_back() {
        for goal in ["Ship the ledger", "Step 9: 1. risks"] {
            let plan = Plan::parse(skeleton(goal).as_bytes());
            assert_eq!((plan.goal.as_deref(), plan.out_of_scope), (Some(goal), None));
            assert_eq!(plan.steps.len(), 2);
            assert!(plan.steps[1].text.contains("Acceptance criteria"));
        }
    }

    #[test]
    fn lists_are_steps_unless_their_section_says_otherwise() {
        let text = "# T\n## Out of scope\n1. UI\n## Steps\n1. One\n   - Accept: a\n1. [x] Two\n## Risks\n1. a\n2. b\n3. c\n";
        assert_eq!(steps(text), ["1 One", "2x Two"]);
        assert_eq!(Plan::parse(text.as_bytes()).out_of_scope.unwrap(), "1. UI");
        assert_eq!(steps("- [x] One\n  - [ ] part\n- [ ] Two\n"), ["1 One", "2 Two"]);
        assert_eq!(
            steps("Here:\n```markdown\n## Step 1: a\n## Step 1: b\n```\n"),
            ["1 a", "1-2 b"]
        );
    }

    #[test]
    fn a_plan_from_plan_mode_needs_no_numbered_steps() {
        let (two, none) = (&["1 Batch", "2 Mute"][..], &[][..]);
        for (middle, expected) in [
            (
                "## Approach\nGroup.\n### Batch\n- a\n#### Detail\n### Mute\n- b\n### Reuse\n- c\n",
                two,
            ),
            ("## Files to modify\n### Batch\n- a\n### Mute\n- b\n", two),
            ("## Files to modify\n### 1. Batch\n- a\n### 2. Mute\n- b\n", two),
            ("## Findings\n1. a\n2. b\n## Proposed solution\n### Batch\n### Mute\n", two),
            ("## Key changes\n- Batch\n- Mute\n## Edge cases\n1. a\n2. b\n", two),
            ("## Approach\n### Why\n### How\n## Steps\n- Batch\n- Mute\n", two),
            ("## Root cause\n1. a\n2. b\n## Fix\nBatch.\n## Files changed\n- a.rs\n- b.rs\n", none),
            (
                "## Implementation\nBatch.\n### Files to modify\n- a.rs\n- b.rs\n### Reuse\n- c\n",
                none,
            ),
            ("## Approach\nBatch.\n## Critical files\n1. a.rs\n2. b.rs\n", none),
        ] {
            let text =
                format!("# T\n## Context\n1. x\n2. y\n{middle}## Verification\n1. x\n2. y\n");
            assert_eq!(steps(&text), expected, "{middle}");
        }
    }

    #[test]
    fn the_same_work_survives_renumbering_and_ticks() {
        let step = |text: &str| Plan::parse(text.as_bytes()).steps.remove(0);
        let old = step("## Step 1: Parse\n- [ ] a  b\n");
        assert_eq!(old.substance(), step("### Step 4: Parse ✅\r\n\r\n* [x] a b\r\n").substance());
        assert_ne!(old.substance(), step("## Step 1: Parse\n- [ ] a c\n").substance());
    }
}
