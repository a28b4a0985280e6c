//! Attempts and the loop lose nothing of another convention's notes.

use crate::sandbox::Sandbox;
use crate::second_week::guarded;

const PLAN: &str = "# Dial\n\n## Progress\n- [ ] Draw the face\n- [ ] Draw the hands\n";
const FEATURE: [(&str, &str); 2] = [
    ("specs/001-a/plan.md", "# Implementation Plan: Dial\n"),
    ("specs/001-a/tasks.md", "- [ ] T001 Draw the face\n- [ ] T002 Draw the hands\n"),
];

fn commit_all(repo: &Sandbox) {
    repo.sh("git add -A && git commit -qm Work").ok();
}

#[test]
fn a_list_that_is_the_plan_inherits_the_tasks_of_an_abandoned_attempt() {
    let path = "IMPLEMENTATION_PLAN.md";
    let repo = guarded(&[(path, PLAN), ("PROMPT.md", "Build a timer.\n")]);
    repo.scratch(&["start", "a", "--plan", path]).ok();
    repo.scratch(&["task", "add", "Rotate the keys"]).ok();
    repo.edit(path, "- [ ] Draw the face\n", "");
    commit_all(&repo);
    repo.scratch(&["abandon", "-m", "Too slow"]).ok();
    repo.scratch(&["start", "b", "--plan", path]).says("(3 steps)");
    assert!(repo.read(path).starts_with(PLAN));
    assert_eq!(repo.read(path).matches("Rotate the keys").count(), 1);
}

#[test]
fn a_winner_takes_the_lessons_that_a_rival_wrote_into_the_plan() {
    let path = ".agent/plans/a.md";
    let repo = guarded(&[(path, &format!("{PLAN}\n## Lessons\n\n- Cache the fonts in ui.rs\n"))]);
    repo.sh("git scratch start loser").ok();
    repo.append(path, "- Never run migrate.sh twice\n");
    commit_all(&repo);
    repo.sh("git switch -q main && git scratch start winner && git scratch attempt pick winner")
        .ok();
    repo.scratch(&["lesson", "list"]).says("migrate.sh");
}

#[test]
fn a_retry_keeps_the_plan_of_a_feature_that_the_attempt_began() {
    let repo = guarded(&FEATURE);
    repo.scratch(&["start"]).ok();
    repo.write("specs/002-b/plan.md", "# Implementation Plan: Bell\n");
    commit_all(&repo);
    repo.scratch(&["retry", "-m", "Again"]).ok();
    assert!(repo.read("specs/002-b/plan.md").contains("Bell"));
}

#[test]
fn a_retry_of_the_loop_keeps_an_uncommitted_file_that_is_only_guarded() {
    let list = ".ralph/fix_plan.md";
    let repo = guarded(&[(list, PLAN), (".ralph/specs/a.md", "# Dial\n")]);
    repo.scratch(&["start", "--plan", list]).ok();
    repo.write(".ralph/specs/new.md", "# Bell\n");
    repo.scratch(&["run", "--retries", "1", "--", "true"]).says("Retrying");
    assert_eq!(repo.read(".ralph/specs/new.md"), "# Bell\n");
}

#[test]
fn the_loop_stops_at_a_list_that_was_archived_with_open_work() {
    let repo = guarded(&[("TODO.md", PLAN)]);
    let agent = "mkdir -p .scratch/archive && mv TODO.md .scratch/archive/";
    repo.scratch(&["run", "--commit", "--", "sh", "-c", agent]).exits(1).omits("Done:");
    repo.scratch(&["run", "--", "true"]).says("TODO.md is missing").omits("Done:");
}

#[test]
fn the_loop_ends_well_when_finished_stories_are_archived() {
    let stories = r#"{"userStories": [{"id": "US-1", "title": "Dial", "passes": false}]}"#;
    let repo = guarded(&[("prd.json", stories), ("progress.txt", "## 2026-01-01\n- Began\n")]);
    let agent = "git scratch task done US-1 --evidence ran; mkdir -p archive/2026-01-02-dial; \
        mv prd.json archive/2026-01-02-dial";
    for end in ["", "; git add -A; git commit -qm Archive"] {
        repo.scratch(&["run", "--check", "true", "--", "sh", "-c", &format!("{agent}{end}")]).ok();
        repo.sh("git reset -q --hard && git clean -qfd").ok();
    }
}

#[test]
fn ticks_in_an_ignored_list_do_not_pass_for_code_that_a_retry_dropped() {
    let repo = guarded(&[FEATURE[0], FEATURE[1], (".gitignore", "specs/\n")]);
    repo.scratch(&["run", "--attempts", "2", "--", "true"])
        .says("git ignores specs/001-a/tasks.md");
    repo.scratch(&["start"]).ok();
    repo.edit(FEATURE[1].0, "[ ] T001", "[x] T001");
    repo.scratch(&["run", "--retries", "1", "--", "true"]).exits(1).says("no retry is possible");
    repo.scratch(&["retry", "-m", "Again"]).ok().says("so its ticks stay");
}

#[test]
fn a_retry_keeps_the_code_of_a_step_whose_number_another_had() {
    let repo = guarded(&[("a.py", "x\n")]);
    repo.write("../plan.md", "# Bell\n1. Cast\n2. Hang\n3. Ring\n");
    repo.scratch(&["start", "--plan", "../plan.md"]).ok();
    for step in ["1", "2"] {
        repo.write(step, "x\n");
        repo.scratch(&["step", "done", step, "--evidence", "ran"]).ok();
        commit_all(&repo);
    }
    repo.write("../plan.md", "# Bell\n1. Hang\n2. Ring\n");
    repo.scratch(&["plan", "revise", "../plan.md", "-m", "Bought one"]).ok();
    repo.scratch(&["retry", "--keep", "1", "-m", "Again"]).ok();
    assert!(repo.path("2").exists());
}

#[test]
fn a_step_of_the_abandoned_plan_does_not_return_once_it_is_reworded() {
    let path = "IMPLEMENTATION_PLAN.md";
    let repo = guarded(&[(path, PLAN), ("PROMPT.md", "Build a timer.\n")]);
    repo.append(path, "- [ ] Ring\n");
    repo.sh(&format!("git scratch start a --plan {path} && git scratch abandon -m Loud")).ok();
    repo.write(path, format!("{PLAN}- [ ] Blink\n"));
    repo.scratch(&["start", "b", "--plan", path]).ok();
    assert_eq!(repo.read(path), format!("{PLAN}- [ ] Blink\n"));
}

#[test]
fn a_retry_takes_no_tick_of_another_plan_and_says_where_it_is() {
    let [own, other] = [".agent/plans/a.md", ".agent/plans/b.md"];
    let repo = guarded(&[(own, PLAN), (other, PLAN)]);
    repo.scratch(&["start", "--plan", own]).ok();
    repo.edit(other, "[ ] Draw the face", "[x] Draw the face");
    commit_all(&repo);
    repo.scratch(&["retry", "-m", "Again"]).says("b.md cannot be taken over");
    assert_eq!(repo.read(other), PLAN);
}

#[test]
fn a_users_lesson_in_the_file_of_the_plan_outlives_its_attempt() {
    let path = ".cursor/scratchpad.md";
    let repo = guarded(&[(
        path,
        "# Pad\n\n## Project Status Board\n- [ ] Draw\n\n## Lessons\n- Pin node\n",
    )]);
    repo.scratch(&["start", "a", "--plan", path]).ok();
    repo.scratch(&["lesson", "add", "--source", "user", "Never push to prod.sh"]).ok();
    repo.scratch(&["abandon", "-m", "Slow"]).ok();
    repo.scratch(&["start", "b", "--plan", path]).ok();
    repo.scratch(&["lesson", "list"]).says("prod.sh");
}

#[test]
fn a_task_that_the_abandoned_attempt_deleted_is_open_again_in_its_place() {
    let list = "# Work\n\n## Dial\n- [ ] Draw the face\n  - in white\n\n## Bell\n- [ ] Cast the bell\n\
        - [ ] Hang it in the tower\n- [ ] Write the manual\n";
    for path in ["TODO.md", "IMPLEMENTATION_PLAN.md"] {
        for (start, end) in [
            ("", "retry -m Again"),
            ("--plan", "retry -m Again"),
            ("", "abandon -m Slow && git scratch start b"),
        ] {
            let repo = guarded(&[(path, list), ("PROMPT.md", "Build a timer.\n")]);
            let plan = if start.is_empty() { "" } else { path };
            repo.sh(&format!("git scratch start a {start} {plan}")).ok();
            repo.edit(path, "## Dial\n- [ ] Draw the face\n  - in white\n\n", "");
            repo.edit(path, "Write the manual", "Write the manual in French");
            commit_all(&repo);
            repo.sh(&format!("git scratch {end}")).ok();
            assert_eq!(
                repo.read(path),
                list.replace("manual", "manual in French"),
                "{start} {end}"
            );
        }
    }
}

#[test]
fn a_story_that_the_abandoned_attempt_deleted_is_open_again() {
    let first = r#"{"id": "US-1", "title": "Draw the face", "passes": false}, "#;
    let others = ["Cast the bell", "Write the manual"].map(|title| {
        format!(r#"{{"id": "US-{}", "title": "{title}", "passes": false}}"#, title.len())
    });
    let stories = format!(r#"{{"userStories": [{first}{}]}}"#, others.join(", "));
    let repo = guarded(&[("prd.json", &stories), ("progress.txt", "## 2026-01-01\n- Began\n")]);
    repo.scratch(&["start", "a"]).ok();
    repo.edit("prd.json", first, "");
    commit_all(&repo);
    repo.scratch(&["retry", "-m", "Again"]).ok();
    repo.scratch(&["task", "next"]).says("Draw the face");
}

#[test]
fn what_the_user_said_follows_to_an_attempt_of_another_unit() {
    let findings = "# Findings\n\n- Fonts load slowly in ui.rs\n";
    let repo = guarded(&[
        (".planning/a/task_plan.md", PLAN),
        (".planning/a/findings.md", findings),
        (".planning/a/progress.md", "## 2026-01-01\n- Began\n"),
        (".planning/b/task_plan.md", PLAN),
        (".planning/b/findings.md", findings),
    ]);
    repo.scratch(&["start", "x", "--plan", ".planning/a/task_plan.md"]).ok();
    repo.scratch(&["lesson", "add", "--source", "user", "Never touch billing.rs"]).ok();
    repo.scratch(&["lesson", "add", "--source", "self", "Warm the cache in db.rs"]).ok();
    repo.scratch(&["abandon", "-m", "Too slow"]).ok();
    repo.scratch(&["start", "y", "--plan", ".planning/b/task_plan.md"]).ok();
    repo.scratch(&["resume"]).says("billing.rs").omits("Warm the cache");
}

#[test]
fn an_attempt_whose_unit_has_its_own_log_is_seen_from_any_other() {
    let log = "## 2026-01-01\n- Began\n";
    let repo = guarded(&[
        (".planning/a/task_plan.md", PLAN),
        (".planning/a/progress.md", log),
        (".planning/b/task_plan.md", PLAN),
        (".planning/b/progress.md", log),
    ]);
    repo.scratch(&["start", "x", "--plan", ".planning/a/task_plan.md"]).ok();
    repo.scratch(&["step", "done", "1", "--evidence", "ran"]).ok();
    repo.scratch(&["ask", "Which font?"]).ok();
    commit_all(&repo);
    repo.sh("git switch -q main && git scratch start y --plan .planning/b/task_plan.md").ok();
    repo.scratch(&["status"]).says("Which font?").says("1 of 2 steps done");
    repo.scratch(&["attempt", "list"]).says("1/2");
    repo.scratch(&["abandon", "x", "-m", "Too slow"]).ok();
    repo.scratch(&["attempt", "list"]).says("abandoned  1/2");
}

const CHANGE: [(&str, &str); 3] = [
    ("openspec/changes/bell/proposal.md", "# Add a bell\n\n## Why\nNobody hears the timer.\n"),
    ("openspec/changes/bell/design.md", "# Design\n\n## Migration Plan\n\n1. Add it\n2. Use it\n"),
    ("openspec/changes/bell/tasks.md", "## 1. Bell\n\n- [ ] 1.1 Pick a sound\n"),
];

#[test]
fn an_attempt_follows_the_tasks_and_not_the_lists_of_their_design() {
    let repo = guarded(&CHANGE);
    repo.scratch(&["start"]).says("-bell from main").says("(1 step)").omits("warning");
    repo.scratch(&["resume"]).says("# Next: task 1.1");
    let agent = "git scratch task done 1.1 --evidence rang";
    repo.scratch(&["run", "--commit", "--", "sh", "-c", agent]).ok().says("task 1.1");
    repo.scratch(&["finish"]).ok();
    repo.scratch(&["attempt", "list"]).says("finished   1/1");

    let with_steps = "# Design\n\n## Step 1: Add it\n## Step 2: Use it\n";
    let repo = guarded(&[CHANGE[0], (CHANGE[1].0, with_steps), CHANGE[2]]);
    repo.scratch(&["start"])
        .says("2 steps")
        .says(r#"with "Add it", though "Pick a sound" was next"#);
}

#[test]
fn finish_names_the_list_in_which_tasks_stay() {
    let repo = guarded(&CHANGE);
    repo.sh("git scratch start && git scratch finish -m Later")
        .says(&format!("stay in {}: 1.1", CHANGE[2].0));
}

#[test]
fn a_design_has_no_steps_once_its_tasks_are_archived() {
    let repo = guarded(&CHANGE);
    repo.sh("git scratch task done 1.1 --evidence rang && git scratch task archive").ok();
    commit_all(&repo);
    repo.scratch(&["resume"]).omits("# Next: step");
}

#[test]
fn an_attempt_can_finish_after_its_tasks_were_archived() {
    let research = "# Implementation Plan: Dial\n## Phase 0: Research\n## Phase 1: Design\n";
    let feature = [(FEATURE[0].0, research), (FEATURE[1].0, "- [ ] 1.1 Draw the face\n")];
    for files in [&CHANGE[..], &feature] {
        let repo = guarded(files);
        repo.sh("git scratch start && git scratch task done 1.1 --evidence rang").ok();
        repo.scratch(&["task", "archive"]).ok();
        commit_all(&repo);
        repo.scratch(&["finish"]).ok();
    }
}

#[test]
fn the_evidence_of_abandoned_code_is_marked_as_such() {
    let repo = guarded(&CHANGE);
    repo.sh("git scratch start && git scratch task done 1.1 -- echo passed").ok();
    commit_all(&repo);
    repo.scratch(&["retry", "-m", "Again"]).ok();
    repo.scratch(&["resume"]).says("reopened: the code of that evidence was abandoned");
}

#[test]
fn start_warns_where_finish_could_not_archive() {
    for (ignored, warns) in [("archive/\n", true), ("target/\n", false)] {
        let repo = guarded(&[(".gitignore", ignored), ("plan.md", PLAN)]);
        assert_eq!(repo.scratch(&["start"]).ok().stderr.contains("git ignores"), warns);
    }
}

#[test]
fn a_task_stays_away_if_it_was_moved_or_a_human_removed_it() {
    let list =
        "# Work\n- [ ] Draw the face\n- [ ] Cast the bell\n- [ ] Write the manual\n- [ ] Port it\n";
    let repo = guarded(&[("TODO.md", list), ("tasks/todo.md", "# More\n- [ ] Oil the gears\n")]);
    repo.scratch(&["start", "a"]).ok();
    repo.edit("TODO.md", "- [ ] Port it\n", "");
    repo.sh("git commit -qam Drop -m 'Scratch-Rewrite: no port'").ok();
    repo.edit("TODO.md", "- [ ] Write the manual\n", "");
    repo.append("tasks/todo.md", "- [ ] Write the manual\n");
    commit_all(&repo);
    repo.scratch(&["retry", "-m", "Again"]).ok();
    assert_eq!(repo.read("TODO.md"), "# Work\n- [ ] Draw the face\n- [ ] Cast the bell\n");
    assert!(repo.read("tasks/todo.md").contains("manual"));
}

#[test]
fn a_deleted_task_takes_no_id_from_another_and_a_moved_list_stays_whole() {
    let list = "# Work\nRun make first.\n\n- [ ] T1 Draw the face\n- [ ] T2 Cast the bell\n- [ ] T3 Port it\n  - never touch db.rs\n";
    let repo = guarded(&[("TODO.md", list)]);
    repo.scratch(&["start", "a"]).ok();
    repo.edit("TODO.md", "Port it\n  - never touch db.rs", "Write the manual");
    commit_all(&repo);
    repo.scratch(&["retry", "-m", "Again"]).ok();
    repo.scratch(&["task", "list"]).says("T3 Write the manual").says("T4 Port it");
    assert!(repo.read("TODO.md").contains("never touch db.rs"));
    repo.sh("git mv TODO.md old.md && git commit -qm Move && git scratch retry -m Again").ok();
    assert!(repo.read("TODO.md").starts_with(list));
}

#[test]
fn the_loop_takes_the_open_tasks_beside_a_finished_plan() {
    let plan = "# Old\n### Phase 1: Dial\n- [x] Draw\n- **Status:** complete\n";
    let repo = guarded(&[("task_plan.md", plan), FEATURE[1]]);
    repo.scratch(&["run", "--max-turns", "1", "--", "true"]).exits(1).says("task T001");
}

#[test]
fn several_attempts_take_the_tasks_of_a_list_and_leave_a_blocked_one() {
    let (path, list) =
        (CHANGE[2].0, "## 1. Bell\n- [ ] 1.1 Pick\n- [ ] 1.2 Ring\n\n## 2. Dial\n- [ ] 2.1 Draw\n");
    let repo = guarded(&[CHANGE[0], (path, list)]);
    repo.scratch(&["task", "block", "1.1", "-m", "needs a key"]).ok();
    commit_all(&repo);
    let ran = repo.scratch(&["run", "--attempts", "2", "--max-turns", "1", "--", "true"]);
    ran.says("turn 1: task 1.2").omits("turn 1: step");
}

#[test]
fn a_step_that_waits_for_a_human_does_so_in_a_new_attempt_too() {
    let repo = guarded(&[("plan.md", "# Bell\n1. Cast\n2. Hang\n3. Ring\n")]);
    repo.scratch(&["step", "block", "1", "-m", "needs bronze"]).ok();
    commit_all(&repo);
    repo.scratch(&["start"]).ok().omits("warning");
    repo.scratch(&["resume"]).says("# Next: step 2");
    repo.sh("git switch -q main && git scratch step reopen 1 -m Bought").ok();
    repo.scratch(&["status"]).says("needs bronze");
}

#[test]
fn a_new_task_takes_no_steps_from_a_plan_with_boxes() {
    let repo = guarded(&[CHANGE[0], (CHANGE[1].0, PLAN)]);
    repo.sh("git scratch start && git scratch task add Oil").ok();
    repo.scratch(&["finish"]).refused().says("steps are still open");
}

#[test]
fn several_attempts_are_of_the_list_and_not_of_a_plan_that_is_over() {
    let plan = "# Old\n### Phase 1: Dial\n- [x] Draw\n- **Status:** complete\n";
    let repo = guarded(&[("task_plan.md", plan), ("TODO.md", PLAN)]);
    repo.scratch(&["run", "--attempts", "2", "--max-turns", "1", "--", "true"])
        .says("Draw the face");
    repo.scratch(&["attempt", "list"]).says("0/2").omits("1/1");
}

#[test]
fn start_gives_no_warning_for_taking_up_a_proposal() {
    let repo = guarded(&[("a.py", "x\n")]);
    repo.scratch(&["task", "add", "Fix the typo"]).ok();
    commit_all(&repo);
    repo.write("plan.draft.md", "# Bell\n1. Cast\n2. Hang\n");
    repo.scratch(&["start"]).says("2 steps").omits("warning");
}
