//! Shapes of notes that could mislead the prelude, each beside the nearest one that must not change.

use crate::resume_lagging::commit;
use crate::resume_next::{assert_next, assert_unknown, build, with_notes};

const KIRO_TASKS: &str = ".kiro/specs/oven/tasks.md";

#[test]
fn phase_100_comes_after_phase_99() {
    let roadmap = "# Oven\n### Phase 100: Dial\n### Phase 101: Bell\n";
    let repo = with_notes(&[(".planning/ROADMAP.md", roadmap)]);
    for phase in 70..=100 {
        repo.write(&format!(".planning/phases/{phase}-x/{phase}-01-PLAN.md"), "Do it\n");
        repo.write(&format!(".planning/phases/{phase}-x/{phase}-01-SUMMARY.md"), "Done\n");
    }
    repo.commit("Carry out the phases").ok();
    assert_next(&repo, "Bell");
}

#[test]
fn a_pointer_at_finished_work_gives_way_to_later_work_that_is_finished_too() {
    let pointer = (".specify/feature.json", r#"{"feature_directory": "specs/001-dial"}"#);
    for (old, active) in [("- [x] T001 Draw\n", "002-bell"), ("- [ ] T001 Draw\n", "001-dial")] {
        let repo = with_notes(&[pointer, ("specs/001-dial/tasks.md", old)]);
        commit(&repo, "specs/002-bell/tasks.md", "- [x] T001 Ring");
        assert_eq!(repo.prelude()["work"]["name"], active);
    }
}

#[test]
fn the_goal_and_the_progress_come_from_the_list_that_the_work_moved_on_to() {
    let run = |goal: &str, passes: bool| {
        format!(
            r#"{{"description": "{goal}", "userStories": [{{"title": "{goal} it", "passes": {passes}}}]}}"#
        )
    };
    for (commits, goal) in [(0, "Paint"), (1, "Ring")] {
        let repo = with_notes(&[("prd.json", &run("Paint", false))]);
        build(&repo, commits);
        commit(&repo, "scripts/ralph/prd.json", &run("Ring", true));
        assert_eq!(repo.prelude()["goal"], goal);
        assert_eq!(repo.resume().stdout.contains("# Done last (scripts/ralph/"), goal == "Ring");
        assert_eq!(
            repo.resume().stdout.contains("prd.json was left for scripts/ralph/"),
            goal == "Ring"
        );
    }
}

#[test]
fn a_design_is_no_task_list_where_the_convention_has_one() {
    let design = "# Design: Oven\n## Components\n### 1. Dial\nA dial.\n### 2. Bell\nA bell.\n";
    let repo = with_notes(&[(".kiro/specs/oven/design.md", design)]);
    assert_next(&repo, "Write the task list for: Oven");
    repo.write(KIRO_TASKS, "- [ ] 1. Draw the dial\n");
    assert_next(&repo, "Draw the dial");

    let repo = with_notes(&[(".kiro/specs/oven/design.md", design)]);
    build(&repo, 1);
    assert!(repo.prelude()["next"].is_null());
    repo.write(".kiro/specs/oven/design.md", "# Oven\n## Steps\n- [x] Dial\n- [ ] Bell\n");
    assert_next(&repo, "Bell");
}

#[test]
fn the_chapters_of_a_plan_are_not_its_work() {
    let plan = "# Plan\n## 1. Goal\nBake evenly.\n## 2. Dial\nDraw.\n## 3. Bell\nCast.\n## 4. Door\nHang.\n";
    let repo = with_notes(&[(".agent/plans/oven.md", plan)]);
    assert_next(&repo, "Dial");
    assert_eq!(repo.prelude()["goal"], "Bake evenly.");

    let template = "# Implementation Plan: Oven\n## Phase 0: Outline & Research\n## Phase 3+: Future Implementation\n";
    let repo = with_notes(&[("specs/001-oven/plan.md", template)]);
    assert_next(&repo, "Write the task list for: Oven");
}

#[test]
fn a_plan_without_ticks_names_its_first_step_as_the_one_to_check() {
    let repo =
        with_notes(&[("docs/superpowers/plans/oven.md", "### Task 1: Dial\n### Task 2: Bell\n")]);
    build(&repo, 1);
    assert_unknown(&repo, "does not record how far");
    repo.resume().says("before you take it up: Dial");
}

#[test]
fn the_last_checkpoint_is_a_check_and_an_earlier_one_is_work() {
    let repo =
        with_notes(&[(KIRO_TASKS, "- [x] 1. Dial\n- [ ] 2. Final checkpoint - run all tests\n")]);
    assert_unknown(&repo, "only optional work and checks left");
    repo.write(KIRO_TASKS, "- [x] 1. Dial\n- [ ] 2. Checkpoint\n- [ ] 3. Bell\n");
    assert_next(&repo, "Checkpoint");
}

#[test]
fn a_heading_with_the_number_of_a_closed_task_reports_on_it() {
    let board = "# Oven\n- [x] Task 1: Draw the dial\n## Feedback\n";
    let repo =
        with_notes(&[(".cursor/scratchpad.md", &format!("{board}### Task 1: Drew it\nIn red.\n"))]);
    assert!(repo.prelude()["next"].is_null());
    repo.write(".cursor/scratchpad.md", format!("{board}### Task 2: Cast the bell\nIn brass.\n"));
    assert_next(&repo, "Cast the bell");
}

#[test]
fn advice_on_the_file_and_a_table_of_who_may_run_in_parallel_hold_no_tasks() {
    let advice = "# Backlog\n## How to use this file\n- Keep it short\n## Oven\n- Ring the bell\n";
    let parallel = "- [ ] T001 Ring the bell\n\n| Story | Parallel |\n|---|---|\n| Dial | ✅ |\n| Door | ❌ |\n";
    for text in [advice, parallel] {
        let tasks = with_notes(&[("tasks/todo.md", text)]).prelude()["tasks"].clone();
        assert_eq!(tasks.as_array().unwrap().len(), 1, "{tasks}");
        assert_eq!(tasks[0]["title"], "Ring the bell");
    }
    let table = "- [x] Sand\n\n| Task | Result |\n|---|---|\n| Ring the bell | ⬜ |\n";
    for text in [table, "## To do\n### Usage\n- Ring the bell\n"] {
        assert_next(&with_notes(&[("tasks/todo.md", text)]), "Ring the bell");
    }
}

#[test]
fn a_backlog_task_is_shown_without_the_marks_of_its_tool() {
    let task = "---\nid: task-1\ntitle: Ring\nstatus: To Do\n---\n## Description\n<!-- SECTION:DESCRIPTION:BEGIN -->\n\
                Twice.\n<!-- in brass -->\n<!-- SECTION:DESCRIPTION:END -->\n## Notes\n<!-- SECTION:NOTES:BEGIN -->\n<!-- SECTION:NOTES:END -->\n";
    let repo = with_notes(&[("backlog/tasks/task-1 - Ring.md", task)]);
    repo.resume().says("Twice.").omits("SECTION").says("<!-- in brass -->");
}

#[test]
fn a_heading_may_hold_the_whole_state() {
    let repo = with_notes(&[(
        "HANDOFF.md",
        "# Handoff\n## Current task: Cast the bell\n## Tools\nA mould.\n",
    )]);
    assert_eq!(repo.prelude()["state"][0]["text"], "Cast the bell");
}

#[test]
fn the_goal_is_no_list_of_fields_and_no_sample() {
    let fields = "# Plan\n## Overview\n**Status:** Draft\n**Owner:** Ann\n## Summary\nBake evenly.\n- [ ] Ring\n";
    let repo = with_notes(&[("IMPLEMENTATION_PLAN.md", fields)]);
    assert!(repo.prelude()["goal"].as_str().unwrap().starts_with("Bake evenly."));
    let rule_book = "# ExecPlans\n## Purpose / Big Picture\nExplain what someone gains.\n";
    assert!(with_notes(&[(".agent/PLANS.md", rule_book)]).prelude()["goal"].is_null());
    let log = "# Ralph Progress Log\nFeature: An even oven\nStarted: today\n\n## 2026-05-01 - US-001\n- Drew\n";
    assert_eq!(with_notes(&[("progress.txt", log)]).prelude()["goal"], "An even oven");
}

#[test]
fn a_long_file_of_lessons_shows_both_its_ends() {
    let lesson = |number| format!("- Lesson {number} is that {}\n", "ovens are hot, ".repeat(10));
    let repo = with_notes(&[("tasks/lessons.md", &(1..=200).map(lesson).collect::<String>())]);
    let lessons = repo.prelude()["lessons"].clone();
    for (at, number) in [200, 199, 1, 2, 198].into_iter().enumerate() {
        assert!(lessons[at]["text"].as_str().unwrap().starts_with(&format!("Lesson {number} ")));
    }
}

#[test]
fn notes_are_found_in_a_capital_docs_and_in_an_agents_folder_for_notes() {
    for path in [
        "Docs/superpowers/plans/oven.md",
        "Docs/plans/2026-05-01-oven.md",
        ".claude/tasks/task_plan.md",
    ] {
        assert_next(&with_notes(&[(path, "### Task 1: Dial\n### Task 2: Bell\n")]), "Dial");
    }
    let skill =
        with_notes(&[(".claude/hooks/task_plan.md", "### Task 1: Dial\n### Task 2: Bell\n")]);
    assert!(skill.prelude()["next"].is_null());
}

#[test]
fn a_ledger_that_is_newer_than_the_plan_says_which_steps_are_done() {
    let (plan, ledger) = ("docs/superpowers/plans/oven.md", ".superpowers/sdd/progress.md");
    let steps = "### Task 1: Dial\n### Task 2: Bell\n### Task 3: Case\n### Task 4: Door\n";
    let two = "Task 1: complete (review clean)\nTask 2: complete\n";
    let repo = with_notes(&[(plan, steps)]);
    build(&repo, 2);
    commit(
        &repo,
        ledger,
        &format!(
            "{two}Task 3: complete\n\n# The next plan\n{two}Task 3: complete\nTask 3: in progress\n"
        ),
    );
    assert_next(&repo, "Case");
    repo.resume().says("progress.md calls the steps before this one complete");
    build(&repo, 1);
    assert_unknown(&repo, "progress.md has not recorded the last commits of code");

    let repo = with_notes(&[(ledger, two)]);
    commit(&repo, plan, steps);
    build(&repo, 1);
    assert_unknown(&repo, "does not record how far");
}

#[test]
fn a_step_may_have_its_status_under_a_heading() {
    let step =
        |number, title, status| format!("### Milestone {number}: {title}\n#### Status\n{status}\n");
    let plan =
        step(1, "Dial", "Complete. It is red.") + &step(2, "Bell", "Not started. Buy brass.");
    let repo = with_notes(&[(".agent/plans/oven.md", &plan)]);
    assert_next(&repo, "Bell");
    repo.sh("git scratch init; git scratch step done 2 --evidence Rings").ok();
    assert_eq!(repo.read(".agent/plans/oven.md"), plan.replace("Not started", "Complete"));
}

#[test]
fn a_plan_beside_the_folders_of_phases_is_no_phase() {
    let roadmap = (".planning/ROADMAP.md", "### Phase 1: Dial ✅\n### Phase 2: Bell\n");
    assert_next(&with_notes(&[roadmap, (".planning/phases/1-PLAN.md", "Draw\n")]), "Bell");
}

#[test]
fn a_napkin_is_known_by_its_sections_and_not_by_its_boxes() {
    for (path, text, count) in [
        ("napkin.md", "# Napkin\n## Patterns That Work\n- Preheat first\n", 1),
        (".opencode/napkin.md", "- Preheat first\n", 1),
        ("napkin.md", "# Napkin math\n- [ ] Guess the load\n", 0),
    ] {
        assert_eq!(
            with_notes(&[(path, text)]).prelude()["lessons"].as_array().unwrap().len(),
            count
        );
    }
}

#[test]
fn the_title_of_a_point_is_whole_and_upkeep_of_the_notes_is_no_point() {
    for (point, next) in [
        ("Update the memory bank", "Ring"),
        ("Fix the memory bank switcher", "Fix the memory bank switcher"),
        ("**Bell:**\n  - [x] Cast it\n    - in brass\n  - Hang it", "Bell: Hang it"),
        ("Cast the bell in\n  brass and tin", "Cast the bell in brass and tin"),
        ("Cast the bell\n  a. Buy brass", "Cast the bell"),
        ("Cast the bell:", "Cast the bell:"),
    ] {
        let text = format!("# Oven\n## Next steps\n- {point}\n- Ring\n");
        assert_next(&with_notes(&[("memory-bank/activeContext.md", &text)]), next);
    }
}

#[test]
fn work_that_only_sounds_like_a_chapter_a_report_or_a_check_is_next() {
    let restarted = "## Dial\n### Task 1: Draw ✅\n## Bell\n### Task 1: Cast\n### Task 2: Hang\n";
    let condition = "### Step 1: Dial\n#### Status\nDone when it is red.\n### Step 2: Bell\n";
    for (path, text, next) in [
        ("tasks/todo.md", restarted, "Cast"),
        ("tasks/todo.md", "- [ ] Design contracts\n- [ ] Deploy\n", "Design contracts"),
        (
            "tasks/todo.md",
            "- [x] Train\n- [ ] Final checkpoint export\n- [ ] Ship\n",
            "Final checkpoint export",
        ),
        ("task_plan.md", "## Steps\n### 1. Home\n- [x] Draw\n### 2. About\n- [ ] Draw\n", "About"),
        ("task_plan.md", condition, "Dial"),
        ("specs/001-oven/plan.md", "# Implementation Plan\n## Steps\n- [ ] Dial\n", "Dial"),
    ] {
        assert_next(&with_notes(&[(path, text)]), next);
    }
}

#[test]
fn a_page_of_an_ordinary_project_is_no_note_for_its_name_alone() {
    for path in ["docs/CURRENT_STATUS.md", "docs/execplan/joins.md", "docs/napkin.md"] {
        let repo = with_notes(&[(path, "# Sums\n## Corrections\nNone are needed.\n")]);
        repo.sh("git scratch init --dry-run").ok().omits(path);
    }
    let status = "# Oven\n## Next steps\n- [ ] Ring\n";
    assert_next(&with_notes(&[("docs/CURRENT_STATUS.md", status)]), "Ring");
}

#[test]
fn an_execplan_may_be_the_only_one_or_have_capitals() {
    for path in [".agent/EXECPLAN.md", "EXECPLAN.md", ".agent/ExecPlan-Oven.md"] {
        assert_next(
            &with_notes(&[(path, "# Oven\n## Progress\n- [x] Dial\n- [ ] Bell\n")]),
            "Bell",
        );
    }
}

#[test]
fn a_row_that_sums_up_tasks_is_none_of_them() {
    let table = "- [ ] T002 Ring\n\n| Phase | Tasks | Status |\n|---|---|---|\n";
    for (cell, next) in [("T001-T009", "Ring"), ("T-shirt - print it", "T-shirt - print it")] {
        assert_next(&with_notes(&[(KIRO_TASKS, &format!("{table}| One | {cell} | 🟡 |\n"))]), next);
    }
}

#[test]
fn an_early_phase_that_lacks_its_tick_is_not_next_after_the_last_one() {
    let repo = with_notes(&[
        (".planning/ROADMAP.md", "### Phase 1: Dial\n### Phase 2: Bell ✅\n"),
        (".planning/phases/02-bell/02-01-PLAN.md", "Cast\n"),
        (".planning/phases/02-bell/02-01-SUMMARY.md", "Cast\n"),
    ]);
    assert_unknown(&repo, "has a summary for each plan of the last phase");
    repo.resume().says("before you take it up: Dial");
}

#[test]
fn a_specification_stays_new_while_it_is_revised_ahead_of_code() {
    let spec = "specs/002-bell/spec.md";
    for (commits, active) in [(0, "002-bell"), (1, "001-dial")] {
        let repo = with_notes(&[("specs/001-dial/tasks.md", "- [x] T001 Draw\n")]);
        commit(&repo, spec, "# Feature Specification: Bell");
        build(&repo, commits);
        commit(&repo, spec, "# Feature Specification: A brass bell");
        assert_eq!(repo.prelude()["work"]["name"], active);
    }
}

#[test]
fn the_next_steps_of_an_old_session_are_over_though_no_later_one_has_any() {
    let sessions =
        |numbers: [usize; 4]| numbers.map(|n| format!("## Session {n}\n- Worked\n")).concat();
    let (old, new) = (sessions([1, 2, 3, 4]), sessions([5, 6, 7, 8]));
    let next = "## Next steps\n- Ring\n";
    let repo = with_notes(&[("claude-progress.txt", &format!("{old}{next}{new}"))]);
    assert!(repo.prelude()["next"].is_null());
    repo.write(
        "claude-progress.txt",
        format!("{old}{new}\n**Next session should start at:** Paint\n"),
    );
    assert_next(&repo, "Paint");
}

#[test]
fn a_handoff_may_be_named_after_its_agent_or_lie_in_a_memory_bank_of_another_tool() {
    for path in
        ["CODEX_HANDOFF.md", "docs/NEXT_SESSION.md", ".kilocode/rules/memory-bank/context.md"]
    {
        assert_next(&with_notes(&[(path, "# Oven\n## Next steps\n- Ring\n")]), "Ring");
    }
}

#[test]
fn a_heading_under_next_that_is_marked_done_is_no_step() {
    let state =
        |sign: &str| format!("# Progress\n## Next steps\n### Dial {sign}\nAll is in place.\n");
    let repo = with_notes(&[("memory-bank/progress.md", &state("✅"))]);
    assert!(repo.prelude()["next"].is_null());
    repo.write("memory-bank/progress.md", state("of brass"));
    assert_next(&repo, "Dial of brass");
}

#[test]
fn a_part_that_was_left_out_does_not_keep_its_whole_in_hand() {
    let list = |later: char| {
        format!(
            "- [-] 1. Dial\n  - [x] 1.1 Cut\n  - [ ] 1.2 Polish\n\
             - [{later}] 2. Bell\n- [{later}] 3. Case\n- [{later}] 4. Knob\n- [ ] 5. Pack\n"
        )
    };
    assert_next(&with_notes(&[(KIRO_TASKS, &list('x'))]), "Pack");
    assert_next(&with_notes(&[(KIRO_TASKS, &list(' '))]), "Polish");
}

#[test]
fn a_phase_goes_by_the_tasks_under_it_and_not_by_what_they_wait_for() {
    let plan = "# Oven\n## Phase 1: Parts\n### Task 1: Cut\n- Status: complete\n\
                ### Task 2: Draw\n- Status: complete\n- Blocked by: #1\n\
                ## Phase 2: Finish\n### Task 3: Paint\n- Status: pending\n- Blocked by: #2\n";
    let repo = with_notes(&[("task_plan.md", plan)]);
    assert_next(&repo, "Finish");
    repo.resume().says("1 of 2 steps done").omits("never ready");
    repo.edit("task_plan.md", "## Phase 2", "### Wire it up\n## Phase 2");
    assert_next(&repo, "Parts");
}

#[test]
fn a_plan_keeps_score_under_a_heading_in_its_own_language() {
    let plan = "# Horno\n## Progreso\n- [x] Cortar\n- [ ] Pintar\n## Pasos\n1. Cortar\n2. Pintar\n";
    assert_next(&with_notes(&[(".agent/execplans/horno.md", plan)]), "Pintar");
}
