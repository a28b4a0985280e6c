//! What the prelude calls next in other conventions, and when it says that it does not know.

use crate::sandbox::Sandbox;

const TASKS: &str = "specs/001-oven/tasks.md";
const HALF_DONE: &str = "- [x] T1 Draw the dial\n- [ ] T2 Ring the bell\n- [ ] T3 Paint the case\n";

pub fn with_notes(files: &[(&str, &str)]) -> Sandbox {
    let repo = Sandbox::repo();
    files.iter().for_each(|(path, text)| repo.write(path, text));
    repo.commit("Keep notes").ok();
    repo
}

/// Commits that each add a file of code.
pub fn build(repo: &Sandbox, commits: usize) {
    repo.sh(&format!(
        "for _ in $(seq {commits}); do touch part-$(git rev-list --count HEAD).py; git add part-*; git commit -qm Work; done"
    ))
    .ok();
}

pub fn commit_to(repo: &Sandbox, path: &str, times: usize) {
    repo.sh(&format!(
        "for _ in $(seq {times}); do echo x >> {path}; git add {path}; git commit -qm Work; done"
    ))
    .ok();
}

#[track_caller]
pub fn assert_next(repo: &Sandbox, title: &str) {
    assert_eq!(repo.prelude()["next"]["title"], title);
}

#[track_caller]
pub fn assert_unknown(repo: &Sandbox, why: &str) {
    assert!(repo.prelude()["next"].is_null());
    repo.resume().says("What is next is not known").says(why);
}

#[test]
fn each_kind_of_note_is_believed_until_enough_code_has_passed_it() {
    let passed_by = "- [ ] T1 Ring the bell\n- [x] T2 A\n- [x] T3 B\n- [x] T4 C\n";
    let issue = r#"{"id":"o-1","title":"Ring the bell","status":"open"}"#;
    for (path, text, limit) in [
        (TASKS, HALF_DONE, 8),
        (TASKS, passed_by, 3),
        (TASKS, "- [ ] T2 Ring the bell\n", 2),
        ("HANDOFF.md", "# Oven\n## Next steps\n- Ring the bell\n", 3),
        (".beads/issues.jsonl", issue, 12),
    ] {
        let repo = with_notes(&[(path, text)]);
        build(&repo, limit - 1);
        commit_to(&repo, "README.md", 2);
        assert_next(&repo, "Ring the bell");
        build(&repo, 1);
        assert_unknown(&repo, &format!("{path} has not changed in {limit} "));
        repo.resume().says("before you take it up: Ring the bell");
        repo.write(path, text.replace("the bell", "it"));
        assert_next(&repo, "Ring it");
    }
}

#[test]
fn a_later_session_ends_what_an_earlier_one_called_next() {
    let first = "## Session 1\n- Drew the dial\n- Next: ring the bell\n";
    let note = |log: &str| with_notes(&[("claude-progress.txt", log)]).prelude()["next"].clone();
    assert_eq!(note(first)["note"], "ring the bell");
    assert!(note(&format!("{first}\n## Session 2\n- Cast it in brass\n")).is_null());
}

#[test]
fn a_file_of_state_may_keep_the_list() {
    let progress = |list: &str| with_notes(&[("PROGRESS.md", &format!("# Oven\n{list}"))]);
    assert_next(&progress("- [x] Draw the dial\n- [ ] Ring the bell\n"), "Ring the bell");
    for idle in ["- [ ] Ring the bell\n", "- [x] Draw the dial\n## Ideas\n- [ ] Chime\n"] {
        assert!(progress(idle).prelude()["next"].is_null(), "{idle}");
    }
}

#[test]
fn the_fence_of_a_command_is_no_next_step() {
    let handoff = "# Oven\n## Next steps\n```sh\nmake bell\n```\n";
    assert_next(&with_notes(&[("HANDOFF.md", handoff)]), "make bell");
}

#[test]
fn our_own_list_never_goes_stale() {
    let repo = with_notes(&[("TASKS.md", HALF_DONE)]);
    commit_to(&repo, "oven.py", 9);
    assert_next(&repo, "Ring the bell");
}

#[test]
fn a_list_that_came_with_the_code_and_has_no_tick_says_nothing() {
    let code = ["a.py", "b.py", "c.py", "d.py", "e.py"].map(|path| (path, "pass\n"));
    let with_code = |tasks| with_notes(&[&code[..], &[(TASKS, tasks)]].concat());
    assert_unknown(&with_code("- [ ] T2 Ring the bell\n"), "together with code");
    assert_next(&with_code(HALF_DONE), "Ring the bell");
}

#[test]
fn the_work_goes_on_where_the_ticks_end() {
    let ticks = "- [x] T2 Cut\n- [x] T3 Sand\n- [x] T4 Glue\n";
    for text in [
        format!("- [ ] T1 Try it by hand\n{ticks}- [ ] T5 Ring\n"),
        "- [ ] T1 Ring\n- [x] T2 Cut\n- [ ] T3 Sand\n".to_owned(),
        format!("## Open\n- [ ] T9 Ring\n- [ ] T10 Pack\n## Earlier\n- [ ] T1 Try\n{ticks}"),
        "- [ ] T1 Ring\n## Checklist\n- [x] Clear\n- [x] Short\n- [x] Whole\n- [ ] Read\n"
            .to_owned(),
        "- [ ] 1. Dial\n  - [x] 1.1 Draw\n- [ ] 2. Ring\n".to_owned(),
        "## Format: `- [ ] [ID] Title`\n## Work\n- [ ] T1 Ring\n".to_owned(),
        "## Backlog\n- [ ] Pack\n## In progress\n- [ ] Ring\n".to_owned(),
    ] {
        let repo = with_notes(&[(TASKS, &text)]);
        assert_next(&repo, "Ring");
        repo.scratch(&["task", "next"]).says("Ring");
    }
}

#[test]
fn leftovers_and_extras_are_not_next() {
    for (text, why) in [
        ("# Dial\n- [ ] Oil it\n# Bell\n- [x] Ring it\n", "only in its earlier parts"),
        ("# Bell\n- [x] Ring it\n## Future ideas\n- [ ] Chime\n", "only optional work"),
        ("# Bell\n- [x] Ring it\n- [ ] Chime (stretch goal)\n", "only optional work"),
        ("# Bell\n- [x] Ring it\n- [ ] (Optional) Chime\n", "only optional work"),
        ("# Bell\n**Status:** Complete\n\n- [ ] Ring it\n", "work is complete"),
    ] {
        assert_unknown(&with_notes(&[("tasks/todo.md", text)]), why);
    }
    let partly = "# Bell\n**Status:** Phase 1 complete\n\n- [ ] Ring it\n";
    assert_next(&with_notes(&[("tasks/todo.md", partly)]), "Ring it");
}

#[test]
fn the_state_names_the_current_phase() {
    let roadmap = "# Oven\n### Phase 1: Dial\n- [ ] a\n### Phase 2: Bell\n- [ ] b\n";
    for (position, title) in [("2 of 2 (Bell)", "Bell"), ("2 of 2, complete", "Dial")] {
        let state = format!("# State\n## Current Position\nPhase: {position}\n");
        let notes = [(".planning/ROADMAP.md", roadmap), (".planning/STATE.md", &state)];
        assert_next(&with_notes(&notes), title);
    }
}

#[test]
fn a_newer_note_overrules_an_older_one() {
    let repo = with_notes(&[(".ralph/fix_plan.md", HALF_DONE)]);
    commit_to(&repo, "oven.py", 3);
    repo.write("HANDOFF.md", "# Oven\n## Next steps\n- Fix the door\n");
    assert_next(&repo, "Fix the door");
    repo.write("HANDOFF.md", "# Oven\n## Next steps\nNone.\n");
    assert_next(&repo, "Ring the bell");
    build(&repo, 5);
    repo.write("TODO.md", "- [ ] Pack it\n");
    assert_next(&repo, "Pack it");
}

#[test]
fn of_several_issues_under_way_the_last_to_change_is_next() {
    let issue = |title: &str, day: u32| {
        format!(
            r#"{{"id":"{day}","title":"{title}","status":"in_progress","updated_at":"2026-01-0{day}"}}"#
        ) + "\n"
    };
    assert_next(
        &with_notes(&[(".beads/issues.jsonl", &(issue("Dial", 1) + &issue("Bell", 2)))]),
        "Bell",
    );
}

#[test]
fn json_lists_may_have_a_status_or_stand_in_phases() {
    let by_status =
        r#"{"features": [{"name": "Dial", "status": "done"}, {"name": "Bell", "status": "todo"}]}"#;
    assert_next(&with_notes(&[("claude-features.json", by_status)]), "Bell");
    let story = |id: &str| {
        format!(r#"{{"stories": [{{"id": "{id}", "title": "{id}", "passes": false}}]}}"#)
    };
    let repo = with_notes(&[(
        "prd.json",
        &format!(r#"{{"phases": [{}, {}]}}"#, story("Dial"), story("Bell")),
    )]);
    repo.scratch(&["task", "done", "Bell", "--evidence", "heard"]).ok();
    assert!(repo.read("prd.json").contains(r#""Bell", "passes": true"#));
    assert_next(&repo, "Dial");
    with_notes(&[("claude-features.json", r#"{"dark": true}"#)]).resume().omits("known shape");
}

#[test]
fn the_goal_is_the_quoted_request_or_that_of_the_last_piece_of_work() {
    let spec = "# Feature Specification: Bell\n**Input**: User description: \"Ring at zero\"\n## Requirements\n- FR-1\n";
    assert_eq!(with_notes(&[("specs/001-bell/spec.md", spec)]).prelude()["goal"], "Ring at zero");
    let plan = "# Dial\n## Goal\nShow the time\n# Bell\n## Goal\nRing at zero\n";
    assert_eq!(with_notes(&[("task_plan.md", plan)]).prelude()["goal"], "Bell\nRing at zero");
}

#[test]
fn the_last_commits_stand_in_for_a_log_that_was_left_behind() {
    let repo = with_notes(&[("claude-progress.txt", "## Session 1\n- Drew the dial.\n")]);
    repo.resume().omits("Last commits");
    commit_to(&repo, "oven.py", 3);
    repo.resume().says("Last commits");
}

#[test]
fn a_priority_may_have_a_decimal_point() {
    for priority in ["2.0", "2.5", "\"2\""] {
        let story = |title: &str, priority: &str| {
            format!(r#"{{"title": "{title}", "priority": {priority}, "passes": false}}"#)
        };
        let list = format!("[{}, {}]", story("Case", "3"), story("Bell", priority));
        assert_next(&with_notes(&[("prd.json", &list)]), "Bell");
    }
}

#[test]
fn what_stays_first_while_its_file_and_the_code_move_on_is_not_believed() {
    let parts = "- [x] T1 Draw\n- [ ] T2 Ring the bell\n  - [ ] Cast it\n  - [ ] Hang it\n";
    for (path, text, limit, (old, new)) in [
        (TASKS, parts, 8, ("[ ] Cast", "[x] Cast")),
        ("HANDOFF.md", "# Oven\n## Next steps\n- Ring the bell\n", 20, ("the bell", "it twice")),
    ] {
        let repo = with_notes(&[(path, &format!("{text}\n## Notes\n"))]);
        let work = |times: usize| {
            let step =
                format!("echo x >> oven.py; echo x >> {path}; git add -A; git commit -qm Work");
            repo.sh(&format!("for _ in $(seq {times}); do {step}; done")).ok();
        };
        work(limit - 1);
        assert!(!repo.prelude()["next"].is_null());
        work(1);
        assert_unknown(&repo, &format!("has put the same thing first for {limit} "));
        repo.edit(path, old, new);
        assert!(!repo.prelude()["next"].is_null());
    }
}

#[test]
fn a_heading_that_sorts_the_next_steps_is_none_of_them() {
    let under =
        |text: &str| with_notes(&[("HANDOFF.md", &format!("# Oven\n## Next steps\n{text}"))]);
    assert_next(&under("### Immediate (today)\n- Ring the bell\n"), "Ring the bell");
    assert_next(&under("### Ring the bell\n- Use brass\n"), "Ring the bell");
    assert!(under("- All 12 features pass\n").prelude()["next"].is_null());
}

#[test]
fn the_goal_is_neither_the_routine_of_a_loop_nor_a_binary_file() {
    let prompt = |objective: &str| {
        let text = format!(
            "# Ralph\n## Context\nWe build an oven.\n## Current Objectives\n- {objective}\n"
        );
        with_notes(&[(".ralph/PROMPT.md", &text)])
    };
    prompt("Follow fix_plan.md").resume().says("# Goal\nWe build an oven.");
    prompt("Ring the bell").resume().says("# Goal\n- Ring the bell");
    let (word, text) = (".taskmaster/docs/prd.docx", ".taskmaster/docs/prd.txt");
    let repo = with_notes(&[(word, "PK zipped"), (text, "We build an oven.")]);
    repo.resume().says("We build an oven.").omits("zipped");
}

#[test]
fn fixes_leave_the_next_task_as_it_was_but_not_for_ever() {
    let repo = with_notes(&[("oven.py", ""), (TASKS, HALF_DONE)]);
    build(&repo, 4);
    commit_to(&repo, "oven.py", 19);
    assert_next(&repo, "Ring the bell");
    commit_to(&repo, "oven.py", 1);
    assert_unknown(&repo, "has not changed in 12 or more");
    repo.sh("git reset -q --hard HEAD~10").ok();
    build(&repo, 1);
    assert_unknown(&repo, "has not changed in 12 or more");
}

#[test]
fn what_belongs_to_a_point_that_is_done_is_not_next() {
    for (points, next) in [
        ("- [x] Draw the dial, and\n  paint it\n  - in red\n- [ ] Ring\n", "Ring"),
        ("- [ ] Commit the change, and\n      push it\n- Ring\n", "Ring"),
        ("1. ~~Draw~~\n2. Ring\n", "Ring"),
        ("- [x] Draw\n  - [ ] Paint\n- Ring\n", "Paint"),
        ("-\n- Ring\n", "Ring"),
        ("- ~~Gild it~~ Use brass\n- Ring\n", "Gild it Use brass"),
        ("- [2027-01-15] Ship\n- Ring\n", "[2027-01-15] Ship"),
        ("- Project is unlicensed\n", "Project is unlicensed"),
    ] {
        assert_next(
            &with_notes(&[("HANDOFF.md", &format!("# Oven\n## Next steps\n{points}"))]),
            next,
        );
    }
}

#[test]
fn a_napkin_or_a_log_without_entries_may_say_what_is_next() {
    let napkin = "# Napkin\n## Corrections\n- Use brass\n## Next steps\n- Ring\n";
    assert_next(&with_notes(&[(".claude/napkin.md", napkin)]), "Ring");
    let log = ("progress.md", "# Progress\n- [x] Draw\n- [ ] Ring\n");
    assert_next(&with_notes(&[log, ("task_plan.md", "# Oven\nBake.\n")]), "Ring");
}

#[test]
fn an_item_that_holds_no_work_is_passed_over() {
    for list in [
        "## In progress\n- [ ] None\n## Pending\n- [ ] Ring\n",
        "## Possible improvements\n- [ ] Gild it\n## Bell\n- [ ] Ring\n",
        "## Potential data loss\n- [ ] Ring\n## Polish\n- [ ] Gild it\n",
        "- **T001**: [X] Draw\n- **T002**: [ ] Ring\n",
    ] {
        assert_next(&with_notes(&[(TASKS, list)]), "Ring");
    }
    let task = |title, status, mark| {
        format!(
            "---\ntitle: {title}\nstatus: {status}\n---\n- [x] #1 It works\n- [{mark}] #2 It lasts\n"
        )
    };
    let (met, open) = (task("Draw", "In Progress", 'x'), task("Ring", "To Do", ' '));
    let tasks =
        [("backlog/tasks/task-1 - Draw.md", &*met), ("backlog/tasks/task-2 - Ring.md", &open)];
    assert_next(&with_notes(&tasks), "Ring");
}

#[test]
fn an_issue_is_a_part_of_the_one_whose_id_it_extends() {
    let issues = r#"{"id":"o-1","title":"Bell","status":"in_progress","issue_type":"epic"}
{"id":"o-1.1","title":"Ring","status":"open","priority":2}
{"id":"o-2","title":"Pack","status":"open","priority":1}"#;
    assert_next(&with_notes(&[(".beads/issues.jsonl", issues)]), "Ring");
}

#[test]
fn a_title_among_steps_that_count_on_starts_no_new_work() {
    let plan = |second| format!("# Oven\n## Task 1: Draw\n# Manual\n## Task {second}: Ring\n");
    let path = "docs/superpowers/plans/2026-05-01-oven.md";
    assert_next(&with_notes(&[(path, &plan(2))]), "Draw");
    assert_next(&with_notes(&[(path, &plan(1))]), "Ring");
}

#[test]
fn a_new_plan_of_the_active_unit_is_believed_until_code_follows_it() {
    let plan = "## Progress\n- [ ] Draw\n- [ ] Ring\n";
    let repo = with_notes(&[("docs/plans/sprint-1/oven-execplan.md", plan)]);
    assert_next(&repo, "Draw");
    build(&repo, 1);
    assert!(repo.prelude()["next"].is_null());
}

#[test]
fn a_long_step_says_where_its_ticks_end() {
    let plan = |ticks| {
        let done = "- [x] Polish one more of the many brass fittings\n".repeat(ticks);
        format!(
            "# Oven\n## Phase 1: Case\n{done}- [ ] Hang the door\n## Phase 2: Bell\n- [ ] Cast\n"
        )
    };
    with_notes(&[("task_plan.md", &plan(300))]).resume().says("Its ticks end at: Hang the door");
    with_notes(&[("task_plan.md", &plan(2))]).resume().says("Hang the door").omits("ticks end");
}

#[test]
fn a_prd_whose_headings_are_marked_as_done_is_the_task_list() {
    let prd = "# Oven\n### Task 1: Draw ✅ DONE\n### Task 2: Paint ✅ DONE\n### Task 3: Ring\n";
    let log = ("progress.txt", "## Task 1: Draw - DONE\nIn brass.\n");
    assert_next(&with_notes(&[("PRD.md", prd), log]), "Ring");
}

#[test]
fn what_tells_of_the_past_or_warns_the_next_session_is_not_next() {
    let next = |text: &str| with_notes(&[("HANDOFF.md", text)]).prelude()["next"]["title"].clone();
    let points = "- [2026-05-01 10:00:00] - Drew the dial\n- Ring\n";
    assert_eq!(next(&format!("# Oven\n## Remaining work\n{points}")), "Ring");
    assert!(next("# Oven\n## Gotchas for the next session\n- The dial sticks\n").is_null());
    assert_eq!(next("# Oven\n## Tasks for the next session\n- Ring\n"), "Ring");
}

#[test]
fn an_issue_that_was_forgotten_in_progress_is_passed_over() {
    for (closed, next) in [(9, "Draw"), (10, "Ring")] {
        let mut issues =
            r#"{"id":"o-a","title":"Draw","status":"in_progress","updated_at":"2026-05-01"}
{"id":"o-b","title":"Ring","status":"open"}"#
                .to_owned();
        for id in 0..closed {
            issues += &format!(
                "\n{{\"id\":\"o-{id}\",\"status\":\"closed\",\"closed_at\":\"2026-06-01\"}}"
            );
        }
        assert_next(&with_notes(&[(".beads/issues.jsonl", &issues)]), next);
    }
}

#[test]
fn a_finished_task_list_does_not_hide_a_new_plan() {
    let repo = with_notes(&[("tasks/todo.md", "- [x] Draw\n")]);
    repo.write(
        "docs/superpowers/plans/2026-05-01-bell.md",
        "# Bell\n## Task 1: Cast\n## Task 2: Ring\n",
    );
    repo.commit("Plan the bell").ok();
    assert_next(&repo, "Cast");
}

#[test]
fn a_new_design_waits_for_its_plan_until_code_follows_it() {
    let (design, plan) = ("specs/2026-05-02-bell-design.md", "plans/2026-05-02-bell.md");
    let [design, plan] = [design, plan].map(|path| format!("docs/superpowers/{path}"));
    let older = |boxes: &str| {
        let repo = with_notes(&[("docs/superpowers/plans/2026-05-01-dial.md", boxes)]);
        build(&repo, 1);
        repo.write(&design, "# Brass bell\nIt rings.\n");
        repo.commit("Design the bell").ok();
        repo
    };
    assert_next(&older(HALF_DONE), "Ring the bell");
    let repo = older("- [ ] Draw it\n- [ ] Paint it\n");
    assert_next(&repo, "Write the plan for: Brass bell");
    build(&repo, 1);
    assert!(repo.prelude()["next"].is_null());
    repo.write(&plan, "### Task 1: Cast it\n### Task 2: Hang it\n");
    assert_next(&repo, "Cast it");
}

#[test]
fn what_was_written_last_replaces_older_words_and_leads_an_item() {
    let handoff = "# Oven\n## Next steps\n- Draw the dial\n## Diary\nDrew some.\n";
    for line in
        ["Paused here. NEXT STEP: Drill the hook", "[2026-05-01 10:00] - Next: Drill the hook"]
    {
        let newer = format!("{handoff}{line}\n");
        let repo = with_notes(&[("HANDOFF.md", handoff)]);
        repo.write("HANDOFF.md", &newer);
        assert_next(&repo, "Drill the hook");
        repo.write(TASKS, HALF_DONE);
        repo.commit("Pause").ok();
        repo.resume().says("# Next: task T2\nWritten last: Drill the hook (HANDOFF.md)\n");
        build(&repo, 3);
        repo.resume().says("# Next: task T2\n- [ ] T2");
    }
    let repo = with_notes(&[("HANDOFF.md", handoff)]);
    repo.write("HANDOFF.md", format!("{handoff}Next: Drill it\n\nNext: Hang it\n"));
    assert_next(&repo, "Draw the dial");
}

#[test]
fn the_examples_of_a_rule_book_are_not_next() {
    let book = "# ExecPlans\n## Progress\n- [x] (2025-10-01 13:00Z) Example completed step.\n\
                - [ ] Example incomplete step.\n\
                - [ ] Example partially completed step (completed: X; remaining: Y).\n";
    let repo = with_notes(&[(".codex/PLANS.md", book)]);
    assert_eq!(repo.prelude()["plan"]["path"], ".codex/PLANS.md");
    assert!(repo.prelude()["next"].is_null());
}

#[test]
fn a_step_that_lacks_only_its_commit_is_done_by_that_commit() {
    let plan = "### Task 1: Dial\n- [x] Step 1: Draw it\n- [ ] **Step 2: Commit**\n\
                ### Task 2: Bell\n- [ ] Step 1: Cast it\n- [ ] **Step 2: Commit**\n";
    let (repo, path) = (with_notes(&[("a.py", "")]), "docs/superpowers/plans/2026-05-01-oven.md");
    repo.write(path, plan);
    assert_next(&repo, "Dial");
    repo.commit("Draw the dial").ok();
    assert_next(&repo, "Bell");
}

#[test]
fn what_is_next_may_be_a_whole_file_a_later_list_or_the_list_of_a_plan() {
    let handoff = "# Oven\n## Next steps\n### Dial\n- [x] Draw it\n## Start here\n- Ring it\n";
    let plan = "# Oven\n## Completed\n1. Draw it\n2. Paint it\n## Next\n1. Ring it\n2. Ship it\n";
    for file in [
        (".claude/NEXT_STEPS.md", "# Next steps\n> Keep this list short.\n\n- Ring it\n"),
        ("HANDOFF.md", handoff),
        ("HANDOFF.md", "# Oven\n## Next plans\n- Ring it\n"),
        ("docs/exec-plans/active/oven.md", plan),
    ] {
        let repo = with_notes(&[file]);
        build(&repo, 1);
        assert_next(&repo, "Ring it");
    }
}

#[test]
fn the_status_of_a_project_is_no_task() {
    let list = "# Plan\n## Project Overview\nStatus: In progress\n## Bell\nStatus: pending\n";
    assert_next(&with_notes(&[("@fix_plan.md", list)]), "Bell");
}
