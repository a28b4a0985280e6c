//! The prelude of repositories that keep their notes in other ways than ours.

use crate::sandbox::Sandbox;

fn committed(files: &[(&str, &str)]) -> Sandbox {
    let repo = Sandbox::repo();
    files.iter().for_each(|(path, text)| repo.write(path, text));
    repo.commit("Keep notes").ok();
    repo
}

/// Files at their usual paths read alike with the config that a user would write, and with none.
fn with_and_without_config(files: &[(&str, &str)]) -> [Sandbox; 2] {
    let notes: Vec<_> =
        files.iter().copied().filter(|(path, _)| *path != ".scratch.toml").collect();
    [committed(files), committed(&notes)]
}

#[track_caller]
fn next_title(repo: &Sandbox) -> String {
    repo.prelude()["next"]["title"].as_str().unwrap_or_default().to_owned()
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let places: Vec<_> = parts.iter().map(|part| text.find(part)).collect();
    assert!(places[0].is_some() && places.is_sorted(), "{parts:?} in:\n{text}");
}

#[test]
fn the_task_file_knows_better_than_a_plan_that_nobody_ticks() {
    let repo = committed(&[
        ("PHASES.md", "# Oven\n\n### Phase 1: Dial\nDraw it.\n\n### Phase 2: Bell\nRing it.\n"),
        (".scratch.toml", "[plan]\npath = \"PHASES.md\"\n[tasks]\npath = \"tasks.md\"\n"),
        (
            "tasks.md",
            "## Phase 1: Dial\n- [x] T001 Draw it\n\n## Phase 2: Bell\n- [ ] T002 Ring it\n",
        ),
    ]);
    assert_eq!(next_title(&repo), "Ring it");
}

#[test]
fn a_decision_is_told_by_its_title_and_its_rejected_options_are_no_lessons() {
    for title in ["Decision 1: Use a sine wave", "1. Use a sine wave"] {
        let design = format!(
            "# Bell\n\n## Decisions\n\n### {title}\n\nIt is soft.\n\n\
             **Alternatives considered**:\n- A square wave\n- A recording\n"
        );
        let repo = committed(&[
            ("openspec/changes/bell/proposal.md", "# Bell\n\n## Why\nBakers miss the end.\n"),
            ("openspec/changes/bell/design.md", &design),
        ]);
        let lessons = &repo.prelude()["lessons"];
        assert_eq!(lessons.as_array().unwrap().len(), 1, "{lessons}");
        assert!(lessons[0]["text"].as_str().unwrap().contains("Use a sine wave"), "{lessons}");
    }
}

#[test]
fn a_brief_gives_its_goal_under_any_heading() {
    for brief in [
        "## 项目名称\n\nOven\n\n## 项目目标\n\nWarm bread\n",
        "# PRD\n\n## Stack\nRust\n\n## Objetivos del Proyecto\n\nWarm bread\n",
        "# Project Brief\n\n## In a word\n\nWarm bread\n",
    ] {
        let repo = committed(&[("memory-bank/projectbrief.md", brief)]);
        assert_eq!(repo.prelude()["goal"], "Warm bread", "{brief}");
    }
}

#[test]
fn an_execplan_gives_its_purpose_progress_and_decisions() {
    let repo = committed(&[
        (
            "p.md",
            "# Bell\n\n## Purpose / Big Picture\n\nBakers hear when bread is ready.\n\n## Progress\n\n- [x] (2026-01-02) Milestone 1: Sound.\n- [ ] Milestone 2: Volume.\n\n## Decision Log\n\n- Decision: Use a sine wave.\n\n## Plan of Work\n\n### Milestone 1: Sound\n\nPlay a tone.\n\n### Milestone 2: Volume\n\nAdd a slider.\n",
        ),
        (".scratch.toml", "[plan]\npath = \"p.md\"\n"),
    ]);
    repo.resume().says("1 of 2 steps done").says("Use a sine wave");
    assert_eq!(repo.prelude()["plan"]["goal"], "Bakers hear when bread is ready.");
}

#[test]
fn task_headings_are_the_steps_and_constraints_are_rules() {
    let repo = committed(&[
        (
            "p.md",
            "# Bell\n\n**Goal:** Ring at zero\n\n## Global Constraints\n\n- No network.\n\n### Task 1: Sound\n- [ ] Play a tone\n\n### Task 2: Volume\n- [ ] Add a slider\n\n## Self-review\n\n| Spec requirement | Task |\n|---|---|\n| Audible | Task 1 |\n| Short | Task 1 |\n| Adjustable | Task 2 |\n| Remembered | Task 2 |\n| Mutable | Task 2 |\n",
        ),
        (".scratch.toml", "[plan]\npath = \"p.md\"\n"),
    ]);
    repo.resume().says("0 of 2 steps done");
    assert_eq!(repo.prelude()["rules"][0]["text"], "- No network.");
    assert_eq!(next_title(&repo), "Sound");
}

#[test]
fn a_proposal_has_no_steps() {
    let repo = committed(&[
        (
            "proposal.md",
            "# Change: Add a bell\n\n## Why\nBread burns.\n\n## What Changes\n- A tone plays at zero\n- The tone is short\n",
        ),
        (".scratch.toml", "[plan]\npath = \"proposal.md\"\n[tasks]\npath = \"tasks.md\"\n"),
        ("tasks.md", "## 1. Build\n- [x] 1.1 Play a tone\n- [ ] 1.2 Test it\n"),
    ]);
    assert_eq!(repo.prelude()["next"]["id"], "1.2");
    repo.resume().says("Bread burns").says("The tone is short");
}

#[test]
fn the_goal_of_a_subsection_is_not_the_plans() {
    let repo = committed(&[
        (
            "plan.md",
            "# Implementation Plan: Oven timer\n\n## Summary\nTime the bread.\n\n## Autosave design\n\n**Goal**: Survive a power cut\n\n1. Look for a saved time\n2. Offer to go on\n",
        ),
        (".scratch.toml", "[plan]\npath = \"plan.md\"\n"),
    ]);
    assert_eq!(repo.prelude()["plan"]["goal"], "Time the bread.");
}

#[test]
fn a_boilerplate_title_is_no_goal() {
    let repo = committed(&[
        (
            "requirements.md",
            "# Requirements Document\n\n## Introduction\n\nA timer that tells bakers when bread is ready.\n",
        ),
        (".scratch.toml", "[plan]\npath = \"requirements.md\"\n"),
    ]);
    assert_eq!(repo.prelude()["plan"]["goal"], "A timer that tells bakers when bread is ready.");
    repo.resume().omits("Requirements Document").says("do not say what is next");
}

#[test]
fn a_state_file_is_read_from_its_top() {
    let state = format!(
        "# Project State\n\n## Current Position\nPhase: 3 of 4 (Bell)\n\n## Timings\n{}",
        "- Plan 1: 1 min\n".repeat(60)
    );
    let repo =
        committed(&[("STATE.md", &state), (".scratch.toml", "[log]\npath = \"STATE.md\"\n")]);
    assert_eq!(repo.prelude()["state"][0]["heading"], "Current Position");
    assert_in_order(&repo.resume().stdout, &["3 of 4 (Bell)", "# Background", "Plan 1:"]);
}

#[test]
fn a_struck_task_is_not_open() {
    let repo = committed(&[
        (
            "fix_plan.md",
            "# Fix plan\n\n- [ ] ~~Use a real bell~~ SKIP (no hardware)\n- [ ] Play a tone\n",
        ),
        (".scratch.toml", "[tasks]\npath = \"fix_plan.md\"\n"),
    ]);
    assert_eq!(next_title(&repo), "Play a tone");
    repo.resume().omits("real bell");
}

#[test]
fn a_session_keeps_its_heading() {
    let repo = committed(&[
        (
            "claude-progress.txt",
            "# Progress\n\n## Session 2: Bell\n## Date: 2026-01-03\n\n- It rings.\n\n## Session 1: Dial\n## Date: 2026-01-02\n\n- It turns.\n",
        ),
        (".scratch.toml", "[log]\npath = \"claude-progress.txt\"\n"),
    ]);
    assert_eq!(repo.prelude()["entries"].as_array().unwrap().len(), 2);
    repo.resume().says("Session 1: Dial\n## Date: 2026-01-02\n\n- It turns");
    repo.resume().says("Session 2: Bell\n## Date: 2026-01-03\n\n- It rings");
}

#[test]
fn both_ends_of_a_log_are_new() {
    let log = [
        "09 start the bell",
        "08 dial",
        "07 dial",
        "06 dial",
        "05 dial",
        "04 dial",
        "09 finish the bell",
    ]
    .map(|title| format!("## 2026-01-{title}\n{}\n", "- a line of detail\n".repeat(14)))
    .concat();
    let repo = committed(&[("LOG.md", &log), (".scratch.toml", "[log]\npath = \"LOG.md\"\n")]);
    repo.resume().says("start the bell").says("finish the bell");
}

#[test]
fn principles_keep_their_names_and_their_order() {
    let repo = committed(&[
        (
            "constitution.md",
            "# Oven Constitution\n\n## Core Principles\n\n### I. Safety First (NON-NEGOTIABLE)\n- The heater MUST stop at zero\n\n## Governance\n- Amendments need a review\n",
        ),
        (".scratch.toml", "[lessons]\npath = \"constitution.md\"\n"),
    ]);
    assert_in_order(
        &repo.resume().stdout,
        &["# Rules", "I. Safety First", "MUST stop", "Governance", "Amendments"],
    );
}

#[test]
fn a_todo_list_and_its_lessons_are_found() {
    let repo = committed(&[
        ("tasks/lessons.md", "# Lessons\n\n- Never round the minutes down.\n"),
        ("tasks/todo.md", "# Oven timer\n\n- [x] Draw the dial\n- [ ] Ring the bell\n"),
    ]);
    assert_eq!(next_title(&repo), "Ring the bell");
    repo.resume().says("Oven timer").says("Never round").omits("Warnings").omits("No plan yet");
    repo.scratch(&["init"]).ok().says("tasks/todo.md").says("tasks/lessons.md");
}

#[test]
fn a_leftover_plan_is_not_offered_as_next() {
    let repo = committed(&[
        ("plan.md", "# First idea\n\n1. Sketch the oven\n2. Pick a colour\n"),
        (
            ".planning/STATE.md",
            "# Project State\n\nPhase: 3 of 4 (Bell)\nStatus: Ready to execute\n",
        ),
    ]);
    repo.resume().says("3 of 4 (Bell)").omits("Sketch the oven").says("do not say what is next");
}

#[test]
fn the_first_story_that_does_not_pass_is_next() {
    let prd = serde_json::json!({ "description": "A timer for bread", "userStories": [
 { "id": "US-001", "title": "Bake", "priority": 1, "passes": true },
 { "id": "US-002", "title": "Ring", "priority": 2, "passes": false },
 ] })
    .to_string();
    for repo in with_and_without_config(&[
        ("prd.json", &prd),
        (".scratch.toml", "[tasks]\npath = \"prd.json\"\n"),
    ]) {
        assert_eq!(next_title(&repo), "Ring");
        repo.resume().says("A timer for bread").omits("passes");
    }
}

#[test]
fn only_the_open_issue_is_shown() {
    for repo in with_and_without_config(&[
        (".scratch.toml", "[tasks]\npath = \".beads/issues.jsonl\"\n"),
        (
            ".beads/issues.jsonl",
            "{\"id\":\"ov-1\",\"title\":\"Draw the dial\",\"status\":\"closed\",\"priority\":1}\n{\"id\":\"ov-2\",\"title\":\"Ring the bell\",\"status\":\"in_progress\",\"priority\":2}\n",
        ),
    ]) {
        repo.resume().says("doing ov-2: Ring the bell").omits("Draw the dial").omits("{");
    }
}

#[test]
fn the_task_in_progress_is_named_by_its_title() {
    for repo in with_and_without_config(&[
        (".scratch.toml", "[tasks]\npath = \"backlog/tasks/*.md\"\n"),
        (
            "backlog/tasks/task-1 - Dial.md",
            "---\nid: task-1\ntitle: Draw the dial\nstatus: Done\n---\n",
        ),
        (
            "backlog/tasks/task-2 - Bell.md",
            "---\nid: task-2\ntitle: Ring the bell\nstatus: In Progress\n---\n\n## Acceptance Criteria\n- [ ] #1 It is audible\n",
        ),
    ]) {
        assert_eq!(next_title(&repo), "Ring the bell");
    }
}

#[test]
fn the_newest_plan_of_a_folder_is_read() {
    for repo in with_and_without_config(&[
        (".scratch.toml", "[plan]\npath = \"docs/plans/*.md\"\n"),
        (
            "docs/plans/2026-01-02-dial.md",
            "# Dial\n\n**Goal:** Draw the dial\n\n### Task 1: Circle\n### Task 2: Hands\n",
        ),
        (
            "docs/plans/2026-02-03-bell.md",
            "# Bell\n\n**Goal:** Ring at zero\n\n### Task 1: Sound\n### Task 2: Volume\n",
        ),
    ]) {
        repo.resume().says("Ring at zero").omits("Circle");
    }
}

#[test]
fn one_file_gives_goal_next_state_and_lesson() {
    for repo in with_and_without_config(&[
        (".scratch.toml", "[tasks]\npath = \".cursor/scratchpad.md\"\n"),
        (
            ".cursor/scratchpad.md",
            "# Oven\n\n## Background and Motivation\nBakers burn bread.\n\n## Project Status Board\n- [x] Draw the dial\n- [ ] Ring the bell\n\n## Current Status / Progress Tracking\n- The dial turns.\n\n## Lessons\n- Never round the minutes down.\n",
        ),
    ]) {
        let prelude = repo.prelude();
        assert_eq!(prelude["goal"], "Bakers burn bread.");
        assert_eq!(prelude["state"][0]["text"], "- The dial turns.");
        assert_eq!(prelude["lessons"][0]["text"], "Never round the minutes down.");
        assert_eq!(next_title(&repo), "Ring the bell");
    }
}

#[test]
fn json_that_does_not_parse_gets_its_line_and_the_rest_is_printed() {
    let repo = committed(&[
        ("prd.json", "{ \"userStories\": [] }"),
        ("progress.txt", "## 2026-01-02 - US-001\n- It turns.\n"),
    ]);
    repo.sh("git scratch init").ok();
    repo.write("prd.json", "{\n\"userStories\": [\n oops");
    repo.resume().says("prd.json").says("line 3").says("It turns.");
}

#[test]
fn the_state_says_what_is_next_where_no_item_does() {
    let state = "```markdown\r\n# Active context\r\n## **2. NEXT STEPS:**\r\n* [x] Dial\r\n* Ring the bell\r\n## Risks\r\n- None yet.\r\n```\r\n";
    let repo = committed(&[
        ("memory-bank/activeContext.md", state),
        ("memory-bank/projectbrief.md", "# Project Brief\nA timer.\n"),
    ]);
    assert_eq!(next_title(&repo), "Ring the bell");
    repo.resume().says("A timer.").omits("None yet");
}

#[test]
fn the_plans_other_parts_are_shown_or_their_cut_is_named() {
    let repo = Sandbox::with_log();
    let design = (1..300).map(|n| format!("Table {n} has a key.\n")).collect::<String>().repeat(2);
    repo.write("plan.md", format!("# G\n## Constraints\n- No new crate.\n## Design\n{design}## Risks\n- A full disk.\n## Steps\n1. a\n2. b\n"));
    repo.sh("git scratch start").ok();
    repo.resume()
        .says("No new crate")
        .says("A full disk")
        .says("Table 1 has")
        .says("[the rest: `git show HEAD:plan.md`]");
    repo.scratch(&["resume", "--full"]).ok().says("Table 299").omits("[the rest");
}

#[test]
fn the_unit_of_work_is_named_with_its_reason_and_the_others() {
    let repo = committed(&[
        ("specs/001-dial/spec.md", "# Feature Specification: Dial\n"),
        ("specs/001-dial/tasks.md", "- [ ] T001 Draw it\n"),
        ("specs/002-bell/spec.md", "# Feature Specification: Bell\n"),
        ("specs/002-bell/tasks.md", "- [ ] T001 Ring it\n"),
    ]);
    repo.sh("git switch -qc 001-dial").ok();
    repo.resume().says("Work: 001-dial, because the branch").says("Also open: 002-bell");
    assert_eq!(repo.prelude()["work"]["name"], "001-dial");
    assert_eq!(next_title(&repo), "Draw it");
}

#[test]
fn a_plan_that_is_never_ticked_says_what_is_next_only_until_code_follows() {
    let plan = "# Bell\n**Goal:** Ring\n### Task 1: Sound\n- [ ] a\n### Task 2: Volume\n- [ ] b\n";
    let repo = committed(&[("docs/superpowers/plans/2026-02-03-bell.md", plan)]);
    assert_eq!(next_title(&repo), "Sound");
    repo.write("bell.py", "ring()\n");
    repo.commit("Ring the bell").ok();
    assert!(repo.prelude()["next"].is_null());
    repo.resume().says("does not record progress").says("2 Volume").says("Ring the bell");
}

#[test]
fn a_log_whose_dates_do_not_tell_its_order_is_shown_from_both_ends() {
    let entry = |n| format!("## 2026-02-01 - US-{n}\n- fact {n}.\n{}---\n", "- more\n".repeat(20));
    let below: String = (2..=20).map(entry).collect();
    for (top, is_shown) in [
        (entry(21), true),
        (entry(1), false),
        ("## Unreleased\n- a fact.\n".into(), true),
        ("## Setup\n- a fact.\n".into(), false),
    ] {
        let log = format!("# Ralph Progress Log\n{top}{below}");
        let repo = committed(&[("prd.json", "{ \"userStories\": [] }"), ("progress.txt", &log)]);
        let prelude = repo.resume().says("fact 20.").omits("fact 9.").text();
        assert_eq!(prelude.contains("from the other end"), is_shown, "{top}");
    }
}
