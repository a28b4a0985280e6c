//! Commands that answer the same question give the same answer.

use crate::resume_next::with_notes;
use crate::second_week::guarded;

const OPEN_WORK: &str =
    "# Todo\n- [x] Draw the dial\n- [ ] Ring the bell at zero\n- [ ] Add a snooze button\n";

#[test]
fn resume_warns_of_open_work_that_the_hook_would_miss() {
    let repo = guarded(&[("TODO.md", OPEN_WORK)]);
    repo.edit("TODO.md", "[ ] Ring", "[x] Ring");
    repo.scratch(&["resume"]).omits("in the work tree");
    repo.write("TODO.md", "# Todo\n- [x] Draw the dial\n");
    repo.scratch(&["resume"]).says("in the work tree, TODO.md");
}

#[test]
fn status_lists_a_blocked_task_of_any_list_with_a_command_that_reaches_it() {
    let blocked = "- [x] T001 Pick\n- [!] T002 Ring\n";
    let lists = guarded(&[("tasks/todo.md", OPEN_WORK), ("TODO.md", blocked)]);
    lists.scratch(&["status"]).says("T002");
    let units = guarded(&[("specs/001-a/tasks.md", blocked), ("specs/002-b/tasks.md", OPEN_WORK)]);
    for unit in ["001", "002"] {
        let status = units.scratch(&["status", "--work", unit]).text();
        assert_eq!(status.matches("task reopen T002 --work 001-a -m WHY").count(), 1);
    }
}

#[test]
fn the_log_of_every_package_is_merged_and_searched() {
    let log = "# Log\n\n## 2026-01-01\n- Tried\n- failed: SQLite locks\n";
    let repo =
        guarded(&[("apps/a/LOG.md", log), ("packages/c/LOG.md", &log.replace("locks", "stalls"))]);
    repo.scratch(&["preflight", "SQLite", "--work", "a"]).says("stalls");
    repo.sh("git switch -qc other && git scratch log add Theirs --work c && git commit -qam Log")
        .ok();
    repo.sh("git switch -q main && git scratch log add Ours --work c && git commit -qam Log").ok();
    repo.sh("git merge -q -m Merge other").ok();
    assert!(repo.read("packages/c/LOG.md").contains("Theirs"));
    repo.scratch(&["verify", "--log-policy", "grow-only"]).says("name one with --log");
}

#[test]
fn the_session_hook_and_the_report_know_the_notes_that_resume_reads() {
    let repo = with_notes(&[
        ("memory-bank/projectbrief.md", "# Brief\n\nBuild a kitchen timer.\n"),
        ("memory-bank/activeContext.md", "# Active\n\n## Lessons\n- Pin the driver to 2.1\n"),
    ]);
    repo.scratch_with_input(&["hook", "session-start"], "{}").says("kitchen timer");
    repo.scratch(&["report", "-o", "../report.html"]).ok();
    let page = repo.read("../report.html");
    assert!(page.contains("Pin the driver") && !page.contains("no notes yet"));
}

#[test]
fn the_prompt_demands_no_steps_where_the_tasks_show_the_progress() {
    let repo = guarded(&[
        (
            "specs/001-a/plan.md",
            "# Implementation Plan: Bell\n\n## Phase 0: Research\nx\n## Phase 1: Design\ny\n",
        ),
        ("specs/001-a/tasks.md", "- [x] T001 Pick\n- [ ] T002 Ring\n"),
    ]);
    repo.scratch(&["prompt"]).says("Every task").omits("Every step").omits("canon wins");
}

#[test]
fn a_list_with_a_record_on_each_line_is_json_under_either_name() {
    let config = "version = 2\n[tasks]\npath = \"issues.ndjson\"\npolicy = \"living\"\n";
    let issue = "{\"id\":\"a-1\",\"title\":\"Ring\",\"status\":\"open\"}\n";
    let repo = guarded(&[(".scratch.toml", config), ("issues.ndjson", issue)]);
    repo.scratch(&["task", "list"]).says("a-1 Ring");
}

#[test]
fn plan_mode_names_the_draft_from_the_current_folder() {
    let repo = guarded(&[("src/a.py", "x\n")]);
    let call = r##"{"tool_name":"ExitPlanMode","tool_response":{"plan":"# Bell\n\n1. Cast it"}}"##;
    repo.at("src").scratch_with_input(&["hook", "post-tool"], call).says("--plan ../plan.draft.md");
}

#[test]
fn lesson_list_has_the_learnings_that_preflight_finds_in_a_log() {
    let stories = r#"{"userStories": [{"id": "US-1", "title": "Dial", "passes": false}]}"#;
    let log = "## 2026-01-01 - US-0\n- Began\n- **Learnings for future iterations:**\n  - Pin the driver in db.rs\n";
    let repo = guarded(&[("prd.json", stories), ("progress.txt", log)]);
    repo.scratch(&["preflight", "driver"]).says("Pin the driver");
    repo.scratch(&["lesson", "list"]).says("Pin the driver").omits("Began");
}

#[test]
fn the_journal_keeps_a_new_lesson_of_a_second_file() {
    let path = ".claude/napkin.md";
    let repo = guarded(&[
        ("tasks/lessons.md", "# Lessons\n\n- Cache the fonts in ui.rs\n"),
        (path, "# Napkin\n\n## Patterns That Work\n- Run make twice\n"),
    ]);
    for file in [path, "tasks/lessons.md"] {
        repo.append(file, format!("- Never reformat {file}\n"));
    }
    repo.scratch(&["resume"]).ok();
    repo.sh("git restore .").ok();
    repo.scratch(&["resume"]).says("2 lessons");
    repo.scratch(&["repair"]).ok();
    for file in [path, "tasks/lessons.md"] {
        assert_eq!(repo.read(file).matches("Never reformat").count(), 1);
        assert!(repo.read(file).contains(file));
    }
}
