//! Commands that write to other conventions' lists and plans.

use crate::resume_lagging::commit;
use crate::resume_next::{build, with_notes};
use crate::sandbox::Sandbox;
use crate::second_week::guarded;

const KIRO_TASKS: &str = ".kiro/specs/dial/tasks.md";

#[test]
fn a_new_task_hides_none_of_those_whose_box_follows_their_id() {
    let repo = with_notes(&[(KIRO_TASKS, "- **T001**: [X] Cut\n- **T002**: [ ] Draw\n")]);
    repo.scratch(&["task", "add", "Paint"]).ok();
    repo.scratch(&["task", "list"]).says("done    T001").says("open    T002").says("T003 Paint");
    repo.write(KIRO_TASKS, "- 1: [x] Cut\n- 2: [ ] Draw\n");
    repo.scratch(&["task", "add", "Paint"]).ok();
    repo.scratch(&["task", "list"]).says("Draw").says("Paint");
}

#[test]
fn the_words_after_a_sign_change_with_it_if_they_are_in_capitals() {
    for (open, done) in [
        ("Dial 🔄 IN PROGRESS", "Dial ✅ COMPLETE"),
        ("Dial ⏳️ **PENDING**", "Dial ✅ **COMPLETE**"),
        ("Render ⏳ pending", "Render ✅ pending"),
    ] {
        let plan = |title: &str| format!("# Oven\n## Phase 1: {title}\n## Phase 2: Bell\n");
        let repo = with_notes(&[("task_plan.md", &plan(open))]);
        repo.scratch(&["init"]).ok();
        repo.scratch(&["step", "done", "1", "--evidence", "It turns"]).ok();
        assert_eq!(repo.read("task_plan.md"), plan(done));
    }
}

#[test]
fn a_state_in_the_title_of_a_step_changes_with_the_step() {
    for (doing, done, open) in [
        ("Dial (in progress)", "Dial (complete)", "Dial (pending)"),
        ("Dial — IN PROGRESS", "Dial — COMPLETE", "Dial — PENDING"),
        ("Dial [进行中]", "Dial [complete]", "Dial [pending]"),
    ] {
        let plan = |title: &str, mark: char| {
            format!("# Oven\n## Phase 1: {title}\n- [{mark}] Cut\n## Phase 2: Bell\n- [ ] Cast\n")
        };
        let repo = with_notes(&[("task_plan.md", &plan(doing, ' '))]);
        repo.scratch(&["init"]).ok();
        repo.scratch(&["step", "done", "1", "--evidence", "It turns"]).ok().says("Step 1 is done");
        assert_eq!(repo.read("task_plan.md"), plan(done, 'x'));
        repo.commit("Cut the dial").ok();
        repo.scratch(&["step", "reopen", "1", "-m", "It sticks"]).ok().says("Step 1 is open");
        assert_eq!(repo.read("task_plan.md"), plan(open, ' '));
        repo.commit("Open the dial again").ok();
    }
    for title in [
        "Partials",
        "Tabs (active)",
        "Style `a:active`",
        "Call `next(done)`",
        "Dial (in progress, by Ann)",
    ] {
        let plan = format!("## Phase 1: {title}\n- [ ] Cut\n## Phase 2: Bell\n");
        let repo = with_notes(&[("task_plan.md", &plan)]);
        repo.scratch(&["step", "done", "1", "--evidence", "It turns"]).ok();
        assert_eq!(repo.read("task_plan.md"), plan.replace("[ ]", "[x]"));
    }
}

#[test]
fn a_task_that_is_a_line_in_bold_stays_one() {
    let tasks = "# Oven\n\n**Task 1 — Dial:**\n\nDraw it.\n\n**Task 2 — Bell:**\n\nCast it.\n";
    let repo = with_notes(&[("tasks/todo.md", tasks)]);
    repo.scratch(&["task", "done", "1", "--evidence", "It turns"]).ok().says("done    1 Dial");
    assert!(repo.read("tasks/todo.md").contains("**✅ Task 1 — Dial:**"));
    repo.scratch(&["task", "reopen", "1"]).ok().says("open    1 Dial");
}

#[test]
fn a_phase_may_be_named_without_the_zero_of_its_heading() {
    let roadmap = "### Phase 03.1: Dial ✅\n### Phase 4: Bell\n**Depends on**: Phase 3.1\n";
    let repo = with_notes(&[(".planning/ROADMAP.md", roadmap)]);
    repo.resume().says("# Next: step 4").omits("never ready");
}

/// The line on the first turn of a loop.
fn first_turn(repo: &Sandbox) -> String {
    repo.scratch(&["init"]).ok();
    repo.scratch(&["run", "--max-turns", "1", "--", "true"]).stdout
}

#[test]
fn the_loop_follows_the_plan_that_the_prelude_shows_and_not_that_of_a_unit() {
    let repo = with_notes(&[
        ("task_plan.md", "### Phase 1: Dial ✅\n### Phase 2: Bell\n"),
        (
            "docs/superpowers/plans/2026-02-03-manual.md",
            "### Task 1: Write ✅\n### Task 2: Print\n",
        ),
    ]);
    repo.resume().says("# Next: step 2\n### Phase 2: Bell");
    assert!(first_turn(&repo).contains("step 2 (Bell)"));
}

#[test]
fn the_loop_takes_the_tasks_where_the_work_has_moved_on_from_the_plan() {
    for (commits, item) in [(2, "step 2 (Bell)"), (3, "task 2 (Wax)")] {
        let repo = with_notes(&[("task_plan.md", "### Phase 1: Dial ✅\n### Phase 2: Bell\n")]);
        build(&repo, commits);
        commit(&repo, "tasks/todo.md", "- [x] 1. Paint\n- [ ] 2. Wax");
        repo.resume().says(&format!("# Next: {}", &item[..6]));
        assert!(first_turn(&repo).contains(item));
    }
}

#[test]
fn work_that_the_loop_committed_on_an_open_task_does_not_close_it() {
    let repo = with_notes(&[("tasks/todo.md", "- [ ] T001 Draw the dial\n- [ ] T002 Ring\n")]);
    repo.scratch(&["init"]).ok();
    repo.sh("git scratch run --commit --max-turns 1 -- sh -c 'echo x >> a.c'").says("still open");
    repo.sh("git log -1 --format=%s").says("work on task T001");
    repo.scratch(&["resume"]).says("# Next: task T001");
}

#[test]
fn the_prelude_of_a_turn_calls_the_item_of_that_turn_next() {
    let repo = with_notes(&[("tasks/todo.md", "- [ ] T001 Draw the dial\n- [ ] T002 Ring\n")]);
    repo.scratch(&["init"]).ok();
    commit(&repo, "dial.c", "feat: T001 draw the dial");
    repo.scratch(&["resume"]).says("# Next: task T002");
    repo.sh("git scratch run --max-turns 1 -- sh -c 'cat > ../input'").says("still open");
    let input = repo.sh("cat ../input");
    input.says("# Next: task T001").says("lags behind").says("Do task T001");
}

#[test]
fn a_new_task_has_its_id_set_off_like_the_others() {
    for (last, new) in [
        ("T001 [P] [US1] Cut", "T002 Paint"),
        ("12. Cut", "13. Paint"),
        ("1.2 Cut", "1.3 Paint"),
        ("Task 33: Cut", "Task 34: Paint"),
        ("**Task 8: Cut**", "Task 9: Paint"),
        ("**T001**: Cut", "**T002**: Paint"),
        ("**T001** **Cut**", "**T002** Paint"),
        ("🚧 T002 Cut", "T003 Paint"),
        ("~~T002 Cut~~", "T003 Paint"),
        ("US-003 — Cut", "US-004 — Paint"),
    ] {
        let repo = with_notes(&[(KIRO_TASKS, &format!("- [ ] {last}\n"))]);
        repo.scratch(&["task", "add", "Paint"]).ok();
        assert_eq!(repo.read(KIRO_TASKS), format!("- [ ] {last}\n- [ ] {new}\n"));
    }
}

#[test]
fn a_series_of_ids_goes_on_after_all_its_tasks_were_archived() {
    let repo = with_notes(&[("tasks/todo.md", "# Oven\n\n- [x] T001 Cut\n- [x] T002 Draw\n")]);
    repo.scratch(&["init"]).ok();
    repo.scratch(&["task", "archive"]).ok();
    repo.scratch(&["task", "add", "Paint"]).ok().says("T003 Paint");
}

#[test]
fn a_summary_is_no_task_and_a_checklist_doubles_none() {
    let plan = "# Oven\n## Summary\n**Status**: Planned\n## Tasks\n### Task 1: Dial\nDraw it.\n\
                ### Task 2: Bell\nCast it.\n## Checklist\n- [ ] Task 1: Dial\n- [ ] Task 2: Bell\n";
    let repo = with_notes(&[("IMPLEMENTATION_PLAN.md", plan)]);
    assert_eq!(
        repo.scratch(&["task", "list"]).stdout,
        "Checklist\nopen    1 Dial\nopen    2 Bell\n"
    );
    repo.scratch(&["task", "done", "1", "--evidence", "It turns"]).ok();
    repo.scratch(&["task", "next"]).says("2 Bell");
}

#[test]
fn a_task_stays_one_though_a_part_of_another_has_its_words() {
    let plan = "# Oven\n### Task 1: Dial\n- [x] Test it\n### Task 2: Test it\n### [ ] Summary\n";
    let repo = with_notes(&[("IMPLEMENTATION_PLAN.md", plan)]);
    repo.scratch(&["task", "list"]).says("open    2 Test it").says("Summary");
}

#[test]
fn what_a_status_told_is_kept_once_however_often_it_changes() {
    let repo =
        with_notes(&[("tasks/todo.md", "# Oven\n### Task 1: Dial\nStatus: Planned for 2 May\n")]);
    repo.scratch(&["init"]).ok();
    repo.scratch(&["task", "start", "1"]).ok();
    repo.scratch(&["task", "done", "1", "--evidence", "It turns"]).ok();
    repo.sh("cat tasks/todo.md").says("Status: done (was: Planned for 2 May)\n");
}

#[test]
fn an_id_that_may_be_of_the_unit_just_finished_reopens_nothing() {
    let repo = with_notes(&[("specs/001-wall/tasks.md", "- [x] T002 Paint\n- [ ] T003 Dry\n")]);
    repo.write("specs/002-bell/tasks.md", "- [x] T001 Cast\n- [ ] T002 Ring\n");
    repo.commit("Plan the bell").ok();
    repo.scratch(&["task", "done", "T002", "--evidence", "It rings"]).ok().says("Ring");
    repo.scratch(&["task", "reopen", "T002"])
        .exits(2)
        .says("`--work 002-bell` or `--work 001-wall`");
    repo.scratch(&["task", "done", "T003", "--evidence", "It is dry"]).ok().says("Dry");
    repo.scratch(&["task", "reopen", "T002", "--work", "002"]).ok().says("Ring");
}

fn with_roadmap() -> Sandbox {
    let roadmap = "# Roadmap\n- [ ] Phase 1: Dial\n- [ ] Phase 2: Bell\n\n\
                   ### Phase 1: Dial\n- [ ] 01-01: Cut\n\n### Phase 2: Bell\n- [ ] 02-01: Cast\n";
    let repo =
        with_notes(&[(".planning/ROADMAP.md", roadmap), (".planning/STATE.md", "# State\n")]);
    repo.scratch(&["init"]).ok();
    repo
}

#[test]
fn a_roadmap_outlasts_an_attempt() {
    let repo = with_roadmap();
    repo.scratch(&["start", "--plan", ".planning/ROADMAP.md"]).ok();
    repo.scratch(&["step", "done", "1", "--evidence", "It turns"]).ok();
    repo.scratch(&["finish", "-m", "The bell comes later"]).ok();
    repo.sh("git switch -q main && git merge -q -").ok();
    repo.scratch(&["resume"]).says("# Next: step 2");
    repo.scratch(&["start"]).ok();
    repo.scratch(&["step", "done", "2", "--evidence", "It rings"]).ok();
}

#[test]
fn no_other_plan_takes_the_place_of_a_roadmap() {
    let repo = with_roadmap();
    let started = repo.scratch_with_input(&["start", "--plan", "-"], "# Typo\n1. Fix it\n");
    started.refused().says("the plan of the whole project");
    assert_eq!(repo.sh("git status -sb").stdout, "## main\n");
}

#[test]
fn start_names_the_pattern_that_keeps_an_earlier_plan_out_of_the_archive() {
    let repo = with_notes(&[("plan.md", "# Oven\n1. Dial\n")]);
    repo.scratch(&["init"]).ok();
    repo.write(".gitignore", "plan.md\n");
    repo.commit("Ignore plans").ok();
    let started = repo.scratch_with_input(&["start", "--plan", "-"], "# Typo\n1. Fix it\n");
    started.refused().says("git check-ignore");
}

#[test]
fn an_entry_has_the_level_of_its_neighbours() {
    let log =
        "# Progress\n\n## Sessions\n\n### 2026-04-27 Bell\nCast.\n\n### 2026-04-26 Dial\nCut.\n";
    let repo = with_notes(&[("PROGRESS.md", log)]);
    repo.scratch(&["init"]).ok();
    repo.scratch(&["log", "add", "Painted", "--next", "Dry it"]).ok();
    repo.scratch(&["log", "add", "Dried", "--next", "Ship it"]).ok();
    let text = repo.read("PROGRESS.md");
    assert_eq!((text.matches("\n## ").count(), text.matches("\n### ").count()), (1, 4), "{text}");
    repo.commit("Paint").ok();
    repo.scratch(&["resume"]).says("Last `next:` Ship it");
}

#[test]
fn a_new_lesson_goes_on_with_a_numbered_list() {
    for title in ["# Lessons", "# Notes\n## Lessons"] {
        let old = format!("{title}\n\n8. Use make\n9. Pin the compiler\n");
        let repo = with_notes(&[("tasks/lessons.md", &old), ("tasks/todo.md", "- [ ] Cut\n")]);
        repo.scratch(&["lesson", "add", "Oil the dial", "--source", "self", "--rule", "Daily"])
            .ok();
        assert_eq!(
            repo.read("tasks/lessons.md"),
            old + "10. [self] Oil the dial\n    - Rule: Daily\n"
        );
    }
}

#[test]
fn consolidating_keeps_lessons_and_not_their_empty_headings() {
    let topics: String =
        (1..=150).map(|n| format!("## Topic {n}\n\n- Cache {n} expires\n\n")).collect();
    let repo = with_notes(&[("tasks/lessons.md", &topics), ("tasks/todo.md", "- [ ] Cut\n")]);
    repo.scratch(&["init"]).ok();
    repo.scratch(&["lesson", "add", "Run make first", "--source", "self"]).ok();
    repo.scratch(&["lesson", "consolidate"]).ok();
    let text = repo.read("tasks/lessons.md");
    let kept = text.matches("- Cache").count();
    assert!(kept > 25 && text.lines().count() < 200 && text.contains("Run make first"), "{text}");
    assert_eq!(text.matches("## Topic").count(), kept);
    repo.commit("Consolidate").ok();
}

#[test]
fn a_task_is_a_part_of_the_one_whose_number_it_continues() {
    let tasks = "- [-] 1. Dial\n- [x] 1.1 Cut\n\n- [x] 1.2 Draw\n- [ ] 2. Bell\n- [ ] 2.1 Cast (depends on 2)\n- [ ] 3.1 Pack\n";
    let repo = with_notes(&[(KIRO_TASKS, tasks)]);
    repo.scratch(&["resume"]).says("# Next: task 2.1\nPart of task 2: Bell");
    repo.scratch(&["task", "drop", "2", "-m", "It is too loud"]).ok();
    assert_eq!(repo.prelude()["next"]["id"], "3.1");
}

#[test]
fn a_part_does_not_wait_for_its_own_whole() {
    let part = "---\nid: task-1.1\ntitle: Cast\nstatus: To Do\ndependencies: [task-1]\nparent_task_id: task-1\n---\n";
    let repo = with_notes(&[
        ("backlog/tasks/task-1 - Bell.md", "---\nid: task-1\ntitle: Bell\nstatus: To Do\n---\n"),
        ("backlog/tasks/task-1.1 - Cast.md", part),
    ]);
    repo.scratch(&["resume"]).says("# Next: task task-1.1").omits("cycle");
}

#[test]
fn a_plain_list_is_not_held_to_our_habits_before_init() {
    let repo = with_notes(&[("tasks.md", "## Phase 1\n- [x] Dial\n- [ ] Bell\n")]);
    repo.scratch(&["resume"]).says("Bell").omits("# Warnings");
}

#[test]
fn the_check_that_ends_a_phase_is_passed_by_the_first_tick_after_it() {
    let plan = |mark| {
        format!(
            "- [x] Task: Cut\n- [ ] Task: Conductor - User Manual Verification 'Dial'\n- [{mark}] Task: Cast\n- [ ] Task: Ring\n"
        )
    };
    for (mark, next) in [(' ', "Verification"), ('x', "Ring")] {
        let repo = with_notes(&[("conductor/tracks/oven/plan.md", &plan(mark))]);
        assert!(repo.prelude()["next"]["title"].as_str().unwrap().contains(next));
    }
}

#[test]
fn commands_keep_parts_with_their_whole_where_they_have_no_indent() {
    let list = "- [x] 1. Dial\n- [x] 1.1 Cut\n- [ ] 1.2 Draw\n- [ ] 2. Bell\n- [ ] 2.1 Cast\n";
    let repo = with_notes(&[(KIRO_TASKS, list)]);
    repo.scratch(&["init"]).ok();
    repo.scratch(&["task", "list"]).says("open    1 Dial");
    repo.scratch(&["task", "add", "Paint", "--under", "1"]).ok();
    repo.scratch(&["task", "add", "Case"]).ok();
    repo.scratch(&["task", "archive"]).ok();
    assert_eq!(
        repo.read(KIRO_TASKS),
        "- [x] 1. Dial\n- [ ] 1.2 Draw\n- [ ] 1.3 Paint\n- [ ] 2. Bell\n- [ ] 2.1 Cast\n- [ ] 3. Case\n"
    );
    repo.scratch(&["task", "done", "2", "--evidence", "It rings"]).ok().says("until its parts");
}

#[test]
fn consolidating_keeps_the_newest_lessons_whichever_way_the_dates_run() {
    for is_newest_first in [false, true] {
        let section = |year: u32| format!("\n## {year}-01-01\n- Oil `gear{year}.rs` first\n");
        let mut sections: Vec<_> = (1920..2026).map(section).collect();
        if is_newest_first {
            sections.reverse();
        }
        let undated = (0..200).map(|number| format!("- Wipe `old{number}.rs` first\n"));
        sections.insert(0, format!("## General\n{}", undated.collect::<String>()));
        let repo =
            with_notes(&[("tasks/lessons.md", &format!("# Lessons\n{}", sections.concat()))]);
        repo.scratch(&["init"]).ok();
        repo.scratch(&["lesson", "add", "Run `make bell`", "--source", "self"]).ok();
        repo.scratch(&["lesson", "consolidate"]).ok();
        repo.sh("cat tasks/lessons.md").says("gear2025").says("make bell").omits("gear1920");
    }
}

#[test]
fn a_new_phase_a_part_and_a_start_follow_the_habits_of_the_list() {
    let path = "specs/001-dial/tasks.md";
    let repo = guarded(&[(path, "## Phase 1: Setup\n\n- [-] T001 Draw\n- [ ] T002 Paint\n")]);
    repo.scratch(&["task", "add", "Shine", "--phase", "Polish"]).ok();
    repo.scratch(&["task", "add", "Sketch", "--under", "T001"]).ok();
    repo.scratch(&["task", "start", "T002"]).ok();
    assert_eq!(
        repo.read(path),
        "## Phase 1: Setup\n\n- [-] T001 Draw\n  - [ ] T001.1 Sketch\n- [-] T002 Paint\n\n\
         ## Phase 2: Polish\n\n- [ ] T003 Shine\n"
    );
}

#[test]
fn archiving_leaves_the_notes_around_a_finished_task() {
    let notes = "## Challenges\n\n### 1. Rounding\n- Money stays in whole cents\n\n";
    let done =
        "### 2. Zones ✅\n- Use UTC\n\n## Export\nAs CSV.\n- [x] Write the rows of each order\n\n";
    let open = "## Import\n- [ ] Read them\n";
    let repo = guarded(&[("tasks/todo.md", &format!("# Todo\n\n{notes}{done}{open}"))]);
    repo.scratch(&["task", "archive"]).says("it keeps 1 task of 3");
    assert_eq!(repo.read("tasks/todo.md"), format!("# Todo\n\n{notes}{open}"));
}

#[test]
fn archiving_names_the_ids_that_change() {
    let list = "## Export\n- [x] 1. Write CSV\n\n## Import\n- [ ] 1. Read CSV\n";
    let repo = guarded(&[("tasks/todo.md", list)]);
    repo.scratch(&["task", "archive"]).says("task 1-2 now has the id 1");
}

#[test]
fn headings_with_a_priority_are_tasks_and_stay_so_when_the_list_is_archived() {
    let plan = "# Plan\n\n## Priority 1 — Dial ✅\n\n## Priority 2 — Bell\nCast it.\n";
    let repo = guarded(&[("IMPLEMENTATION_PLAN.md", plan), ("PROMPT.md", "Build a timer.\n")]);
    repo.scratch(&["task", "archive"]).ok();
    repo.scratch(&["task", "next"]).says("Priority 2 — Bell");
}

#[test]
fn a_new_task_copies_neither_a_priority_nor_the_suffix_of_a_repeated_id() {
    for (list, id) in [
        ("- [ ] P2: Tidy\n- [ ] P2: Rename\n", "T1"),
        ("- [ ] P1: Tidy\n", "P2"),
        ("- [ ] A1: Tidy\n- [ ] A1: Rename\n", "A2"),
    ] {
        let repo = guarded(&[("tasks/todo.md", list)]);
        repo.scratch(&["task", "add", "Ring"]).says(&format!("{id} Ring"));
    }
}

#[test]
fn a_status_is_written_in_the_words_of_the_other_steps() {
    let plan = |last| {
        format!(
            "# Plan\n\n### Phase 1: A\n- **状态：** 已完成\n\n### Phase 2: B\n- **状态：** {last}\n"
        )
    };
    let repo = guarded(&[("task_plan.md", &plan("进行中"))]);
    repo.scratch(&["step", "done", "2", "--evidence", "tried"]).ok();
    assert_eq!(repo.read("task_plan.md"), plan("已完成"));
}

#[test]
fn a_new_task_goes_to_the_open_section_with_an_id_like_the_others() {
    let repo =
        with_notes(&[("TODO.md", "## Planned\n\n## Completed\n- [x] [T001] Draw the dial\n")]);
    repo.scratch(&["task", "add", "Ring"]).ok();
    assert_eq!(
        repo.read("TODO.md"),
        "## Planned\n\n- [ ] [T002] Ring\n\n## Completed\n- [x] [T001] Draw the dial\n"
    );
}

#[test]
fn a_new_task_goes_to_the_list_for_which_a_tracker_was_left() {
    let (issue, list) = (r#"{"id":"t-1","title":"Draw","status":"open"}"#, "specs/001-a/tasks.md");
    let repo = guarded(&[(".beads/issues.jsonl", issue), (list, "- [x] T001 Pick\n")]);
    repo.scratch(&["task", "add", "Oil it"]).refused().says("bd create");
    for number in 0..14 {
        repo.write(&format!("bell{number}.c"), "ring();");
        repo.commit("Work").ok();
    }
    repo.append(list, "- [ ] T002 Ring\n");
    repo.commit("Plan").ok();
    repo.scratch(&["task", "add", "Oil it"]).says("T003");
    repo.scratch(&["task", "archive"]).says(&format!("Archived {list}"));
}
