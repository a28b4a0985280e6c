//! Commands that write to other conventions' lists and plans.

use crate::resume_lagging::commit;
use crate::resume_next::{build, with_notes};
use crate::sandbox::Sandbox;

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
