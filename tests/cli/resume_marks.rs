//! How notes show what is done, in hand or put off, where a box does not say it.

use crate::resume_next::{assert_next, with_notes};

const INSTRUCTIONS: (&str, &str) = ("CLAUDE.md", "Use pnpm.\n");

#[test]
fn work_without_a_box_is_found() {
    for (path, text) in [
        (
            "IMPLEMENTATION_PLAN.md",
            "# Shop\n## Stage 1: Cart\n**Status**: Complete\n## Stage 2: Pay\n**Status**: In Progress\n",
        ),
        ("IMPLEMENTATION_PLAN.md", "# Shop\n## Phase 1: Cart ✅\n## Phase 2: Pay\n"),
        ("IMPLEMENTATION_PLAN.md", "# Shop\n## High Priority\n- Pay\n## Completed\n- Cart\n"),
        ("TODO.md", "# Shop\n## Done\n- [x] Cart\n## To Do\n- Pay\n"),
        ("TODO.md", "# Shop\n## In Progress\n- Nothing at the moment\n## Backlog\n- [ ] Pay\n"),
        ("TODO.md", "# Shop\n## Checkout\n- [ ] Pay\n## Partials\n- [ ] Extract the header\n"),
        ("PROGRESS.md", "# Shop\n## In Progress\nNothing right now.\n## Backlog\n- Pay\n"),
        ("TODO.md", "- ✅ Cart\n- ⬜ Pay\n"),
        (
            "TODO.md",
            "| ID | Task | Status |\n|--|--|--|\n| 1 | Cart | Verified |\n| 2 | Pay | Not started |\n",
        ),
        ("PROGRESS.md", "# Shop\n## Completed\n- Cart\n## In Progress\n- Pay\n"),
        ("HANDOFF.md", "# Shop\n## Session Summary\n### Done\n- Cart\n### Next Steps\n- Pay\n"),
    ] {
        assert_next(&with_notes(&[(path, text)]), "Pay");
    }
}

#[test]
fn remarks_and_phases_are_no_tasks_beside_boxes() {
    let text = "# Shop\n## Phase 1: Cart ✅\n- [x] Cart\n## Backlog\n- An idea\n## To do\n- A remark\n- [ ] Pay\n";
    with_notes(&[("TODO.md", text)]).resume().says("1 of 2 done");
}

#[test]
fn a_heading_or_a_remark_puts_a_box_first_or_last() {
    for above in [
        "## Phase 1: Cart ✅ COMPLETE\n- [x] Cart\n- [ ] Animate\n## Phase 2: Checkout\n",
        "## Phase 1: Cart\n- [ ] Animate\n## Phase 2: Checkout (in progress)\n",
        "## Ideas of May\n- [ ] Animate\n## 进行中\n",
        "## On Hold\n- [ ] Animate\n## Ready\n",
        "## Cancelled\n- [ ] Animate\n## Ready\n",
        "- [ ] Animate (deferred to v2)\n",
        "- [ ] Animate — postponed until May\n",
        "- [ ] Animate (done)\n",
        "- [ ] Animate ✅\n",
    ] {
        let text = format!("# Shop\n{above}- [x] Address\n- [ ] Pay\n");
        assert_next(&with_notes(&[("TODO.md", &text)]), "Pay");
    }
    for title in [
        "Show the parcel (moved to a depot)",
        "Mark orders as ✅ Completed",
        "List deferred payments",
    ] {
        let text = format!("- [x] Cart\n- [ ] {title}\n- [ ] Pay\n");
        assert_next(&with_notes(&[("TODO.md", &text)]), title);
    }
}

#[test]
fn a_lesson_keeps_the_heading_that_forbids_it() {
    for heading in ["Don't", "Never", "What NOT to do", "Common mistakes"] {
        let text = format!("# Lessons\n## {heading}\n- Mock the database\n");
        let repo = with_notes(&[("tasks/lessons.md", &text)]);
        repo.resume().says(&format!("(under \"{heading}\") Mock the database"));
    }
}

#[test]
fn orders_in_the_instructions_stand_in_for_rules() {
    let text =
        "# Shop\n## Notes\n- Vite builds it\n- NEVER push to main\n## Do not\n- Drop tables\n";
    let repo = with_notes(&[("CLAUDE.md", text), ("TODO.md", "- [ ] Pay\n")]);
    repo.resume().says("NEVER push to main").says("## Do not\n- Drop tables").omits("Vite");
}

#[test]
fn blanks_of_a_template_are_left_out() {
    let repo = with_notes(&[
        (
            "specs/001-pay/spec.md",
            "# Feature Specification: [NAME]\n**Input**: User description: \"$ARGUMENTS\"\n",
        ),
        (
            ".specify/memory/constitution.md",
            "# Constitution\n**Version**: [CONSTITUTION_VERSION] | **Ratified**: [DATE]\n",
        ),
        ("tasks/todo.md", "- [ ] Pay\n## Review\n_(to be filled in later)_\n"),
        ("tasks/lessons.md", "# Lessons\n- No lessons yet.\n"),
    ]);
    repo.resume().omits("ARGUMENTS").omits("VERSION").omits("to be filled").omits("No lessons");
}

#[test]
fn a_goal_with_a_label_ends_at_the_next_label() {
    for text in [
        "# Handoff\n\n**Goal:**\nSell tea.\n\n**Completed:**\n- Cart\n",
        "# Handoff\n\n- Goal (incl. success criteria): Sell tea.\n- Done: Cart\n",
    ] {
        with_notes(&[("HANDOFF.md", text), INSTRUCTIONS]).resume().says("# Goal\nSell tea.\n\n# ");
    }
}

#[test]
fn a_task_may_start_with_nothing() {
    let title = "Nothing happens on logout";
    assert_next(
        &with_notes(&[("tasks/todo.md", &format!("# Shop\n## To do\n- {title}\n"))]),
        title,
    );
}

#[test]
fn a_bullet_that_names_a_box_again_is_no_task() {
    with_notes(&[("TODO.md", "# Shop\n## In Progress\n- Pay\n## Backlog\n- [ ] Pay\n")])
        .resume()
        .says("0 of 1 done");
}

#[test]
fn a_new_task_among_phases_is_a_phase() {
    let repo =
        with_notes(&[("tasks/todo.md", "# Shop\n\n## Phase 1: Cart ✅\n\n## Phase 2: Pay\n")]);
    repo.scratch(&["task", "add", "Ship"]).ok();
    assert!(repo.read("tasks/todo.md").ends_with("## Phase 2: Pay\n\n## Phase 3: Ship\n"));
}

#[test]
fn a_table_of_background_jobs_is_no_task_list() {
    let table = "| Task | Schedule | Status |\n|---|---|---|\n| cleanup | daily | Active |\n";
    with_notes(&[("docs/tasks.md", table)]).scratch(&["init", "--dry-run"]).says("Found no notes");
}
