//! Which of several open items the work has come to.

use crate::resume_lagging::commit;
use crate::resume_next::{assert_next, assert_unknown, with_notes};

const TODO: &str = "tasks/todo.md";

#[test]
fn of_beads_with_one_priority_the_oldest_is_next() {
    let issue = |id: &str, title: &str, time: &str| {
        format!(
            r#"{{"id":"{id}","title":"{title}","status":"open","created_at":"2026-01-14T{time}"}}"#
        )
    };
    let issues = [issue("o-a1", "Paint", "09:00:00-06:00"), issue("o-z9", "Sand", "14:00:00Z")];
    let repo = with_notes(&[(".beads/issues.jsonl", &issues.join("\n"))]);
    assert_next(&repo, "Sand");
    repo.scratch(&["task", "next"]).says("o-z9 Sand");
}

#[test]
fn a_backlog_task_with_a_ticked_criterion_is_in_hand() {
    let task = |id: usize, title: &str, mark: char| {
        format!("---\nid: task-{id}\ntitle: {title}\nstatus: To Do\n---\n- [{mark}] A\n- [ ] B\n")
    };
    for (mark, next) in [(' ', "Sand"), ('x', "Paint")] {
        let repo = with_notes(&[
            ("backlog/tasks/task-1 - Sand.md", &task(1, "Sand", ' ')),
            ("backlog/tasks/task-2 - Paint.md", &task(2, "Paint", mark)),
        ]);
        assert_next(&repo, next);
        repo.edit("backlog/tasks/task-1 - Sand.md", "To Do", "In Progress");
        assert_next(&repo, "Sand");
    }
}

#[test]
fn a_backlog_is_found_though_its_newest_files_were_written_by_hand() {
    let repo = with_notes(&[("README.md", "An oven\n")]);
    for id in 10..30 {
        let task = format!("---\nid: task-{id}\ntitle: Sand\nstatus: To Do\n---\n");
        repo.write(&format!("backlog/tasks/task-{id}.md"), if id < 20 { &task } else { "Paint\n" });
    }
    repo.commit("File tasks").ok();
    repo.scratch(&["init", "--dry-run"]).says("Backlog.md");
}

#[test]
fn later_ticks_pass_by_a_step_of_any_plan() {
    let steps: String = (1..)
        .zip(" xxx ".chars())
        .map(|(n, mark)| format!("- [{mark}] Step {n}: Part\n"))
        .collect();
    let repo = with_notes(&[("docs/plans/oven/api-execplan.md", &format!("## Progress\n{steps}"))]);
    assert_next(&repo, "Step 5: Part");
}

#[test]
fn a_ticked_final_checkpoint_ends_its_list_until_a_task_is_reopened() {
    let list =
        "- [ ] 1. Cut\n- [x] 2. Draw\n- [x] 3. Ring\n- [x] 4. Hang\n- [x] 5. Final checkpoint\n";
    let repo = with_notes(&[(".kiro/specs/oven/tasks.md", list)]);
    assert_unknown(&repo, "has its final checkpoint ticked");
    repo.scratch(&["task", "reopen", "2", "-m", "It is crooked"]).ok();
    assert_next(&repo, "Draw");
}

#[test]
fn a_part_is_shown_with_its_whole() {
    let repo =
        with_notes(&[(TODO, "- [ ] 4. Build the dial\n  - [x] Cut it\n  - [ ] Dark mode\n")]);
    repo.resume().says("Part of task 4: Build the dial\n\n  - [ ] Dark mode");
    with_notes(&[(TODO, "- [ ] 4. Build the dial\n")]).resume().omits("Part of");
}

#[test]
fn a_newer_state_may_skip_phases_or_end_the_roadmap() {
    let roadmap = "# Oven\n### Phase 1: Dial\n### Phase 2: Bell\n### Phase 3: Case\n";
    let with_state = |state: &str| {
        let repo = with_notes(&[
            (".planning/ROADMAP.md", roadmap),
            (".planning/phases/01-dial/01-01-PLAN.md", "Draw it\n"),
        ]);
        commit(&repo, ".planning/STATE.md", &format!("## Current Position\n{state}"));
        repo
    };
    assert_next(&with_state("Phase: 3 of 3 (Case)"), "Case");
    assert_next(&with_state("Phase: 1 of 3\nStatus: Complete"), "Dial");
    let repo = with_state("Status: Milestone complete");
    assert_unknown(&repo, "all phases are complete");
    repo.write(".planning/phases/02-bell/02-01-PLAN.md", "Cast it\n");
    assert_next(&repo, "Bell");
}

#[test]
fn a_point_may_be_struck_over_several_lines() {
    let state = "# Oven\n## Pick up here\n- ~~Draw the dial, and\n  paint it~~ (in May)\n- Ring\n";
    assert_next(&with_notes(&[("HANDOFF.md", state)]), "Ring");
}

#[test]
fn next_steps_count_anywhere_in_a_log_that_was_written_once() {
    let sections = |names: &str| {
        names.split(' ').map(|name| format!("## {name}\nAbout it.\n")).collect::<String>()
    };
    let log = format!(
        "# Log\n{}## Next steps\n- Ring\n{}",
        sections("Summary Files Tests"),
        sections("Notes Tools Hosts")
    );
    assert_next(&with_notes(&[("claude-progress.txt", &log)]), "Ring");
}

#[test]
fn a_list_that_came_with_the_code_of_another_is_believed() {
    let (old, new) = ("openspec/changes/dial/tasks.md", "openspec/changes/bell/tasks.md");
    for is_ticked in [true, false] {
        let repo = with_notes(&[("README.md", "An oven\n")]);
        repo.sh("touch a.py b.py c.py d.py e.py").ok();
        repo.write(new, "- [ ] 1.1 Ring\n");
        if is_ticked {
            repo.write(old, "- [x] 1.1 Draw\n");
        }
        repo.commit("Work").ok();
        match is_ticked {
            true => assert_next(&repo, "Ring"),
            false => assert_unknown(&repo, "was committed together with code"),
        }
    }
}

#[test]
fn a_heading_may_call_its_points_next_in_brackets() {
    let state = |heading: &str| format!("# Oven\n## {heading}\n- Ring\n");
    assert_next(&with_notes(&[("HANDOFF.md", &state("Not done (next steps)"))]), "Ring");
    for heading in ["To do (Next.js)", "Completed (next steps)"] {
        assert!(with_notes(&[("HANDOFF.md", &state(heading))]).prelude()["next"].is_null());
    }
}

#[test]
fn a_memory_file_counts_only_in_the_folder_of_an_agent() {
    let found =
        |path| with_notes(&[(path, "## State\n- [ ] Ring\n")]).scratch(&["init", "--dry-run"]);
    found(".claude/memory/MEMORY.md").says(".claude/memory/MEMORY.md");
    found("docs/MEMORY.md").omits("MEMORY.md");
}

#[test]
fn a_box_counts_everywhere_however_it_is_typed() {
    for (open, ticked) in
        [("- []", "- [✅]"), ("-[ ]", "-[x]"), ("[ ]", "[x]"), ("* [  ]", "* [ x]")]
    {
        assert_next(&with_notes(&[("TODO.md", &format!("{open} Ring\n"))]), "Ring");
        let repo = with_notes(&[("specs/001-bell/tasks.md", &format!("{open} T001 Ring\n"))]);
        repo.write("specs/002-dial/tasks.md", format!("{ticked} T001 Draw\n"));
        repo.commit("Draw the dial").ok();
        assert_next(&repo, "Ring");
    }
}

#[test]
fn the_check_that_ends_a_track_of_conductor_is_not_offered_alone() {
    let plan = "- [x] Task: Draw\n- [ ] Task: Conductor - User Manual Verification 'Dial'\n";
    let with_plan = |text: &str| with_notes(&[("conductor/tracks/dial/plan.md", text)]);
    assert_unknown(&with_plan(plan), "only optional work and checks left");
    with_plan(&format!("{plan}- [ ] Task: Ring\n")).resume().says("# Next: task");
}

#[test]
fn the_boxes_of_a_step_are_read_and_ticked_however_they_are_typed() {
    for (open, ticked) in
        [("- []", "- [x]"), ("-[ ]", "-[x]"), ("* [  ]", "* [x]"), ("- [⬜]", "- [✅]")]
    {
        let plan = |paint: &str| {
            format!(
                "# Oven\n## Phase 1: Dial\n{ticked} Draw\n{paint} Paint\n## Phase 2: Bell\n{open} Cast\n"
            )
        };
        let repo = with_notes(&[("task_plan.md", &plan(open))]);
        repo.scratch(&["init"]).ok();
        assert_next(&repo, "Dial");
        repo.scratch(&["step", "done", "1", "--evidence", "seen"]).ok();
        assert_eq!(repo.read("task_plan.md"), plan(ticked));
        assert_next(&repo, "Bell");
    }
}
