//! The less usual places from which the prelude takes goal, rules, progress and what is next.

use crate::resume_lagging::commit;
use crate::resume_next::{assert_next, build, commit_to, with_notes};
use crate::sandbox::Ran;

#[test]
fn what_is_next_goes_by_many_names_but_not_by_that_of_a_framework() {
    let handoff = |text: &str| with_notes(&[("HANDOFF.md", &format!("# Oven\n{text}"))]);
    assert_next(&handoff("Next build slice: Ring\n"), "Ring");
    assert_next(&handoff("## Next milestone\n- Ring\n"), "Ring");
    for text in ["## Next.js\n- Version 15\n", "Next release: in May\n"] {
        assert!(handoff(text).prelude()["next"].is_null(), "{text}");
    }
    let banners = "=====\nBUILT\n=====\nThe dial\n\n=====\nNEXT STEPS\n=====\n1. Ring\n";
    assert_next(&with_notes(&[("claude-progress.txt", banners)]), "Ring");
}

#[test]
fn what_the_last_change_ticked_is_what_was_done_last() {
    let list = "- [ ] Oil the hinge\n- [x] A\n- [x] B\n- [x] C\n\n## Notes\n- Never use lard\n";
    let repo = with_notes(&[("tasks/todo.md", list)]);
    commit(&repo, "tasks/todo.md", &list.replace("[ ]", "[x]"));
    commit_to(&repo, "oven.py", 1);
    repo.resume().says(": Oil the hinge\n").says("Never use lard");
}

#[test]
fn the_instructions_for_agents_stand_in_for_missing_rules() {
    let agents = ("AGENTS.md", "# Oven\n## Setup\nRun make\n## Hard rules\n- Never use lard\n");
    let list = ("tasks/todo.md", "- [ ] Ring\n");
    with_notes(&[agents, list]).resume().says("# Rules (AGENTS.md)").says("lard").omits("Run make");
    with_notes(&[agents, list, (".kiro/steering/tech.md", "Use brass\n")]).resume().omits("lard");
    with_notes(&[agents, ("TASKS.md", list.1)]).resume().omits("lard");
}

#[test]
fn a_roadmap_is_a_note_if_the_instructions_for_agents_name_it() {
    let roadmap = ("docs/ROADMAP.md", "- [x] Draw\n- [ ] Ring\n");
    assert_next(&with_notes(&[roadmap, ("AGENTS.md", "Work down docs/ROADMAP.md.\n")]), "Ring");
    with_notes(&[roadmap, ("AGENTS.md", "Run make.\n")]).resume().omits("ROADMAP");
}

#[test]
fn the_last_prose_of_a_task_file_is_shown() {
    let pad = "# Oven\n## Board\n- [x] Draw\n## Executor's Feedback\nThe dial sticks.\n## Change\nOiled it.\n";
    with_notes(&[(".cursor/scratchpad.md", pad)]).resume().says("dial sticks").says("Oiled it");
}

#[test]
fn the_goal_of_a_prompt_is_the_project_rather_than_the_role() {
    let prompt = "# Ralph\n## Context\nYou are Ralph.\n## Project Overview\nWe build an oven.\n";
    assert_eq!(with_notes(&[(".ralph/PROMPT.md", prompt)]).prelude()["goal"], "We build an oven.");
}

#[test]
fn what_was_written_last_is_shown_once_wherever_it_stands() {
    let filler = |name: &str| {
        String::from_iter(
            (0..99)
                .map(|n| format!("## {name} {n}\nThe {name} of shelf {n} is as wide as a hand.\n")),
        )
    };
    let pad = |news: &str| format!("# Oven\n{}{news}{}", filler("dial"), filler("bell"));
    let repo = with_notes(&[(".cursor/scratchpad.md", &pad(""))]);
    repo.resume().omits("written last");
    let news = "The door closes flush at last.\n- ~~Gild the whole of the door~~\n";
    repo.write(".cursor/scratchpad.md", pad(news));
    for _ in 0..2 {
        let title = "# Also written last (.cursor/scratchpad.md)\nThe door closes flush at last.\n";
        repo.resume().says(title).omits("Gild");
        repo.write("oven.py", "");
        repo.sh("git add -A; git commit -qm Work --allow-empty").ok();
    }
    commit(&repo, "HANDOFF.md", "# Oven\n## Status\nThe bell is being cast.\n");
    commit(&repo, "HANDOFF.md", "# Oven\n## Status\nThe bell has been cast and hung.\n");
    repo.resume().says("cast and hung").omits("written last");
}

#[test]
fn a_task_that_was_done_last_comes_with_its_phase() {
    let list = "# Oven\n## Phase 1: The dial\n- [x] Draw it\n## Phase 2: The bell\n- [ ] Cast it\n";
    with_notes(&[("tasks/todo.md", list)]).resume().says("(tasks/todo.md)\nPhase 1: The dial\n- ");
}

#[test]
fn without_a_goal_the_prelude_says_what_the_project_is() {
    let log = |title| format!("# {title}\n## 2026-05-01\n- Drew the dial\n");
    let goal = |files: &[(&str, &str)]| with_notes(files).prelude()["goal"].clone();
    let (named, plain) = (log("Progress — Brass oven"), log("Progress log"));
    assert_eq!(goal(&[("PROGRESS.md", &named)]), "Brass oven");
    assert!(goal(&[("PROGRESS.md", &plain)]).is_null());
    assert!(goal(&[("LEARNINGS.md", "# What went wrong\n- Lard burns\n")]).is_null());
    let agents = "# CLAUDE.md\n## Overview\nThis file guides you.\n## Project overview\nAn oven.\n";
    assert_eq!(goal(&[("PROGRESS.md", &plain), ("CLAUDE.md", agents)]), "An oven.");
    assert!(goal(&[("TASKS.md", "- [ ] Ring\n"), ("CLAUDE.md", agents)]).is_null());
}

#[test]
fn a_long_file_of_rules_keeps_the_other_sections_that_demand_something() {
    let rules = format!(
        "# Project\n## Stack\n{}## Conventions\n- Use brass\n## Git\n- Squash merges\n- Never push \
         on a Friday,\n  unless it is a fix\n",
        "- Some library\n".repeat(150)
    );
    let repo = with_notes(&[("openspec/project.md", &rules)]);
    repo.resume().says("Use brass").says("Friday,\n  unless it is a fix").omits("Some library");
}

#[test]
fn open_work_that_code_has_passed_gives_way_to_a_later_unit() {
    let repo = with_notes(&[("specs/001-dial/tasks.md", "- [x] T1 Draw\n- [ ] T2 Paint\n")]);
    commit(&repo, "specs/002-bell/tasks.md", "- [x] T1 Ring\n");
    build(&repo, 2);
    assert_eq!(repo.prelude()["work"]["name"], "001-dial");
    build(&repo, 1);
    assert_eq!(repo.prelude()["work"]["name"], "002-bell");
}

/// The prelude after a change to a part of the notes that no other section quotes.
fn after_change(old: &str, new: &str, flags: &[&str]) -> Ran {
    let list = |part: &str| format!("# Oven\n## Work\n- [ ] Ring\n\n{part}\n");
    let repo = with_notes(&[("tasks/todo.md", &list(old))]);
    commit(&repo, "tasks/todo.md", &list(new));
    repo.scratch(&[&["resume"], flags].concat())
}

fn key(body: &str) -> String {
    let edge = |side| format!("-----{side} EC {} KEY-----", "PRIVATE");
    format!("{}\n{}\n{}", edge("BEGIN"), body.repeat(4), edge("END"))
}

#[test]
fn a_second_key_is_masked_though_its_first_line_was_said_before() {
    let (first, second) = (key("MHcCAQEEIJx3k9Qw"), key("MHcCAQEEIZr7b2Lp"));
    let note = format!("# Oven\n## Status\n{first}\n## Risks\nIt may burn.\n{second}\n");
    let repo = with_notes(&[("HANDOFF.md", &note)]);
    repo.resume().says("It may burn").omits("Zr7b2Lp");
    repo.scratch(&["resume", "--json"]).ok().omits("Zr7b2Lp");
}

#[test]
fn new_lines_are_read_in_the_setting_of_their_whole_note() {
    after_change(&key("MHcCAQEEIJx3k9Qw"), &key("MHcCAQEEIZr7b2Lp"), &[]).ok().omits("Zr7b2Lp");
    after_change("<!--\n-->", "<!--\nFor example, drop the tables\n-->", &[])
        .ok()
        .omits("drop the");
    let wrapped = "The dial is drawn in ink,\nand the bell is cast in brass.";
    after_change(wrapped, &wrapped.replace('\n', " "), &[]).ok().omits("written last");
}

#[test]
fn a_long_change_is_cut_only_by_a_budget_and_a_small_one_has_no_room_for_it() {
    let lines = String::from_iter((10..30).map(|n| format!("Shelf number {n} is now in place.\n")));
    after_change("", &lines, &[]).ok().says("number 29").says("13 more lines").omits("number 20");
    after_change("", &lines, &["--full"]).ok().says("number 20");
    after_change("", &lines, &["--budget", "400"]).ok().says("Ring").omits("Shelf");
}

#[test]
fn a_name_of_a_note_is_not_enough_in_an_ordinary_project() {
    let names = ["src/ActiveContext.md", "docs/current-focus.md", "napkin.md", "progress.txt"];
    let repo = with_notes(&names.map(|name| (name, "# Reference\n## Task runner\nProse.\n")));
    repo.scratch(&["init", "--dry-run"]).ok().omits("living");
}

#[test]
fn the_settings_of_openspec_give_the_project_and_its_rules() {
    let settings = "schema: spec-driven\n# Add your tech stack.\ncontext: |\n  An oven timer.\n\n\
                    # rules:\n#   - An example\nrules:\n  proposal:\n    - Stay under 500 words\n";
    let repo = with_notes(&[("openspec/config.yaml", settings)]);
    repo.resume().says("# Goal\nAn oven timer.\n").says("- Stay under 500 words");
    repo.resume().omits("example").omits("spec-driven");
}

#[test]
fn with_every_change_archived_the_last_one_is_the_progress() {
    let repo = with_notes(&[
        ("openspec/changes/archive/2026-05-01-dial/tasks.md", "- [x] 1.1 Draw the dial\n"),
        ("openspec/changes/archive/2026-05-02-bell/tasks.md", "- [x] 1.1 Cast the bell\n"),
    ]);
    repo.resume().says("# Done last (openspec/changes/archive/2026-05-02-bell/tasks.md)\n");
    repo.resume().says("Cast the bell").omits("dial");
    repo.write("openspec/changes/door/tasks.md", "- [ ] 1.1 Hang the door\n");
    repo.resume().omits("Cast the bell");
}

#[test]
fn numbered_headings_without_a_mark_are_open_beside_those_that_are_done() {
    let list = "# Fixes\n## High\n### 1. [DONE] Dial\n### 2. [DONE] Case\n## Low\n### 3. Bell\n### 4. Door\n";
    let repo = with_notes(&[("@fix_plan.md", list)]);
    assert_next(&repo, "Bell");
    repo.scratch(&["task", "done", "4", "--evidence", "it shuts"]).ok();
    repo.resume().says("3 of 4 done").says("- open 3: Bell");
}

#[test]
fn the_goal_of_a_list_of_flags_may_be_that_of_its_project_but_is_not_main() {
    let goal = |fields: &str| {
        let list = format!(r#"{{{fields}, "features": [{{"title": "Dial", "passes": false}}]}}"#);
        with_notes(&[("prd.json", &list)]).prelude()["goal"].clone()
    };
    assert_eq!(goal(r#""project": {"name": "Oven", "purpose": "Bake bread"}"#), "Bake bread");
    assert_eq!(goal(r#""branchName": "main", "project": "Oven""#), "Oven");
}

#[test]
fn a_heading_may_advise_what_is_next_or_name_it() {
    for (section, next) in [
        ("## Recommended next move\n- Ring\n", Some("Ring")),
        ("## What to do next\n- Ring\n", Some("Ring")),
        ("## Next phase: Ring the bell at zero\n- Cast it\n", Some("Ring the bell at zero")),
        ("## Next steps\n### Must do\n\n- Ring\n- Paint\n", Some("Ring")),
        ("## Next steps\n**Sound**\n\n- Ring\n- Paint\n", Some("Sound: Ring")),
        ("## Next steps\n- Paint (done).\n- Ring\n", Some("Ring")),
        ("## Backlog\n1. Ring\n", Some("Ring")),
        ("## Backlog\n1. Paint\n## Next\n- Ring\n", Some("Ring")),
        ("## Next phase: Ring\n", Some("Ring")),
        ("## Next phase: Paint the oven door red ✅ DONE\n## Next\n- Ring\n", Some("Ring")),
        ("## Next steps: week 2\n- Ring\n", Some("Ring")),
        ("## Next steps\n- Paint (Done)\n- Call next(done)\n", Some("Call next(done)")),
        ("## Next steps\nNone.\n## Backlog\n1. Ring\n", None),
        ("## Next.js build plan\n- Ring\n", None),
        ("## Next.js: the app router\n- Ring\n", None),
        ("## Recommended Next.js version\n- Ring\n", None),
    ] {
        let repo = with_notes(&[("HANDOFF.md", &format!("# Oven\n{section}"))]);
        assert_eq!(repo.prelude()["next"]["title"].as_str(), next, "{section}");
    }
}

#[test]
fn advice_at_the_end_of_a_log_does_not_hide_its_last_session() {
    let session =
        "# Oven\n## Session 1 - 2026-02-02\n- Worked\n## Session 2 - 2026-02-03\n- Next: Ring\n";
    for (last, next) in [("How to use this file", Some("Ring")), ("Mended the door", None)] {
        let repo = with_notes(&[("SESSION_NOTES.md", &format!("{session}## {last}\n- Words\n"))]);
        assert_eq!(repo.prelude()["next"]["title"].as_str(), next);
    }
}

#[test]
fn the_goal_is_the_text_that_says_what_the_work_is() {
    let goal = "A timer for ovens";
    let plain = format!("{goal}\n{}# Fixed prompts\nPROMPTS = 1\n", "More on it.\n".repeat(30));
    let role = format!(
        "## Context\nYou are Ralph, an autonomous agent that writes and tests code, and works on this project. {goal}, which rings at zero.\n\
         ## Requirements\n- Use Rust\n"
    );
    for (path, text) in [
        (".planning/PROJECT.md", format!("# Oven\n{goal}\n## Project identity\n| Name | Oven |\n")),
        (
            "memory-bank/projectbrief.md",
            format!("# Oven\n## Data\n**Owner:** us\n## Idea\n{goal}\n"),
        ),
        (
            ".planning/PROJECT.md",
            format!("# Oven\n# Last updated: 2026-01-05\n## Overview\n{goal}\n"),
        ),
        (".taskmaster/docs/prd.txt", plain),
        (".ralph/PROMPT.md", role),
    ] {
        let shown = with_notes(&[(path, &text)]).resume().stdout;
        let section = shown.split("# Goal\n").nth(1).and_then(|rest| rest.split("\n# ").next());
        assert!(section.is_some_and(|section| section.contains(goal)), "{shown}");
    }
}

#[test]
fn execplans_may_be_sorted_into_folders_by_how_far_they_are() {
    let plan = "# Oven\n## Progress\n- [x] Draw\n- [ ] Ring\n";
    for (active, done) in [("execplans/active", "execplans/archive"), ("in_progress", "done")] {
        let (active, done) = (format!(".agent/{active}/bell.md"), format!(".agent/{done}/dial.md"));
        let repo = with_notes(&[(&active, plan), (&done, &plan.replace("Ring", "Paint"))]);
        assert_eq!(repo.prelude()["next"]["title"], "Ring");
        repo.scratch(&["init", "--dry-run"]).says(&active).says(&done.replace("dial", "*"));
    }
}

#[test]
fn of_two_logs_the_one_in_use_is_read_and_written() {
    let log = |what: &str| format!("# Progress\n\n## 2026-01-02\n- Drew the {what}.\n");
    for (commits, newer, chosen) in [
        (2, "docs/PROGRESS.md", "PROGRESS.md"),
        (12, "docs/PROGRESS.md", "docs/PROGRESS.md"),
        (12, "bell/PROGRESS.md", "PROGRESS.md"),
    ] {
        let repo = with_notes(&[("PROGRESS.md", &log("dial"))]);
        build(&repo, commits);
        repo.write(newer, log("bell"));
        repo.commit("Go on in the docs").ok();
        repo.scratch(&["init"]).ok();
        repo.scratch(&["log", "add", "Painted"]).ok().says(&format!("Logged in {chosen}."));
    }
}

#[test]
fn an_overview_holds_the_steps_while_no_open_one_has_a_section() {
    let overview =
        "# Oven\n## Phases\n- [x] Phase 1: Dial\n- [ ] Phase 2: Bell\n- [ ] Phase 3: Case\n";
    let repo = with_notes(&[("task_plan.md", &format!("{overview}## Phase 1: Dial\n- [x] Cut\n"))]);
    repo.scratch(&["resume"]).says("# Next: step 2");
    repo.append("task_plan.md", "## Phase 2: Bell\nCast it in brass.\n");
    repo.scratch(&["resume"]).says("# Next: step 2\n## Phase 2: Bell\nCast it in brass.");
}

#[test]
fn notes_on_a_ticked_box_are_no_task() {
    let pad = "# Project Status Board\n- [x] Choose a bell\n- [ ] Hang it\n\n## Task 1: Choose a bell\nBrass.\n";
    with_notes(&[(".cursor/scratchpad.md", pad)]).scratch(&["task", "next"]).says("Hang it");
}

#[test]
fn a_goal_is_found_under_its_longer_names() {
    let prd = r#"{"projectDescription": "An oven timer", "userStories": [{"id": "US-1", "title": "Dial", "passes": false}]}"#;
    with_notes(&[("prd.json", prd)]).scratch(&["resume"]).says("# Goal\nAn oven timer");
    let spec = "# Feature Specification: Bell\n\n**Original Input**: Ring at zero.\n";
    let repo = with_notes(&[
        ("specs/001-bell/spec.md", spec),
        ("specs/001-bell/tasks.md", "- [ ] T001 Cast\n"),
    ]);
    repo.scratch(&["resume"]).says("Ring at zero.");
}

#[test]
fn the_chapters_of_a_design_are_background_and_no_steps() {
    let repo = with_notes(&[
        (".kiro/specs/oven/design.md", "# Design\n## 1. Dial\nOf brass.\n## 2. Bell\nOf steel.\n"),
        (".kiro/specs/oven/tasks.md", "# Oven tasks\n- [ ] 1. Cut\n"),
        (".kiro/specs/oven/requirements.md", "# Oven\n## Introduction\nIt bakes.\n"),
        (
            ".kiro/steering/tech.md",
            "---\ninclusion: always\n---\n# Rules\n```\nfix: why\n[optional body]\n```\n",
        ),
    ]);
    let shown = repo.scratch(&["resume"]);
    shown
        .says("Of steel")
        .says("[optional body]")
        .omits("# Steps")
        .omits("inclusion")
        .omits("Oven tasks\n\n");
}

#[test]
fn a_log_gives_its_first_request_and_its_newest_report() {
    let repo = with_notes(&[(
        "claude-progress.txt",
        "Original prompt: Build an oven\n\n## 2026-01-02\n**Status:** done\nDone today:\n- Drew the dial\n",
    )]);
    repo.scratch(&["status"]).says("goal      Build an oven").says("2026-01-02 Drew the dial");

    let report = |number| {
        format!(
            "# Progress Report\u{a0}– Session {number}\n## Summary\nDid job {number}\n## Next steps\n- Do job {}\n\n",
            number + 1
        )
    };
    for numbers in [[1, 2, 3], [3, 2, 1]] {
        let repo = with_notes(&[("claude-progress.txt", &numbers.map(report).concat())]);
        repo.scratch(&["status"]).says("Did job 3").says("Do job 4");
    }
}

#[test]
fn what_was_written_last_is_quoted_in_whole_sentences() {
    let old =
        "# Oven\n- [x] Cut\n- [ ] Ring\n## Journal\nNothing so far.\n## A\na\n## B\nb\n## C\nc\n";
    let repo = with_notes(&[("tasks/todo.md", old)]);
    let task = "- [x] Draw the dial as a picture that scales to the size of every screen, and\n  keep its hands apart from it\n";
    let news = "The bell was cast twice, because the first mould had cracked along\nthe whole of its rim overnight.";
    repo.write(
        "tasks/todo.md",
        old.replace("- [ ] Ring", &format!("{task}- [ ] Ring")).replace("Nothing so far.", news),
    );
    repo.commit("Draw").ok();
    repo.scratch(&["resume"])
        .says(&format!("(tasks/todo.md)\n{}", news.replace('\n', " ")))
        .omits("\nkeep its hands");
}
