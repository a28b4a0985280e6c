//! Tasks that other programs keep.

use crate::resume_next::with_notes;
use crate::sandbox::Sandbox;

fn tracking(path: &str, text: &str) -> Sandbox {
    let repo = Sandbox::repo();
    repo.write(
        ".scratch.toml",
        format!("version = 2\n[tasks]\npath = \"{path}\"\npolicy = \"living\"\n"),
    );
    repo.write(path, text);
    repo
}

#[test]
fn a_story_is_closed_by_its_flag_alone() {
    let prd = "\u{feff}{\r\n\t\"userStories\": [\r\n\
        {\"id\":\"US-1\", \"title\":\"Pour \\\"passes\\\": false é\", \"priority\":2, \"passes\" : false},\r\n\
        {\"id\":\"US-2\", \"title\":\"Boil\", \"priority\":1, \"passes\":false}]}";
    let repo = tracking("prd.json", prd);
    repo.scratch(&["task", "next"]).says("US-2 Boil");
    repo.scratch(&["task", "block", "US-2", "-m", "no gas"]).ok().says("no gas");
    repo.scratch(&["task", "done", "US-1", "--", "true"]).ok();
    assert_eq!(repo.read("prd.json"), prd.replace("\"passes\" : false", "\"passes\" : true"));
    assert_eq!(
        repo.scratch(&["task", "list", "--json"]).json()["tasks"][0]["closed_by"],
        "command"
    );
    repo.scratch(&["task", "done", "US-1", "--", "false"]).refused();
    for command in ["add Wash", "note US-1 hot", "archive", "init Tea"] {
        repo.sh(&format!("git scratch task {command}")).refused();
    }
    assert_eq!(repo.read("prd.json"), prd);
}

#[test]
fn features_are_numbered_by_their_place() {
    let list = r#"[{"description": "Boils", "passes": true}, {"description": "Pours", "steps": ["Tilt"], "passes": false}]"#;
    let repo = tracking("feature_list.json", list);
    repo.scratch(&["task", "next"]).says("2 Pours").says("- Tilt");
    repo.scratch(&["task", "done", "2", "--evidence", "wet"]).ok();
    assert_eq!(repo.read("feature_list.json"), list.replace("false", "true"));
}

#[test]
fn json_that_does_not_parse_is_named_by_its_line_and_left_alone() {
    for (path, text) in
        [("prd.json", "{\n\"userStories\": [\n,]}"), ("i.jsonl", "{\"id\":\"a\"}\n\n{\"id")]
    {
        let repo = tracking(path, text);
        repo.scratch(&["task", "list"]).exits(2).says("at line 3");
        repo.scratch(&["task", "add", "More"]).refused().says("at line 3");
        repo.scratch(&["resume"]).ok().says("at line 3");
        assert_eq!(repo.read(path), text);
    }
}

#[test]
fn beads_are_ordered_by_priority_and_changed_by_their_own_program() {
    let issues = r#"{"id":"t-1","title":"Wash","status":"open","priority":3}
{"id":"t-2","title":"Pour","status":"open","priority":0,"dependencies":[{"depends_on_id":"t-3","type":"blocks"}]}
{"id":"t-3","title":"Boil","status":"open","priority":1,"dependencies":[{"depends_on_id":"t-4","type":"blocks"}]}
{"id":"t-4","title":"Gone","status":"tombstone"}
"#;
    let repo = tracking(".beads/issues.jsonl", issues);
    repo.scratch(&["task", "next"]).says("t-3 Boil").omits("never ready");
    repo.scratch(&["task", "done", "t-3", "--", "touch", "ran"]).refused().says("bd close t-3");
    repo.scratch(&["task", "add", "Dry"]).refused().says("bd create");
    assert!(repo.read(".beads/issues.jsonl") == issues && !repo.path("ran").exists());
}

#[test]
fn task_master_is_read_at_its_current_tag() {
    let tasks = r#"{"master": {"tasks": [{"id": 1, "title": "Old", "status": "pending"}]},
        "tea": {"tasks": [{"id": 1, "title": "Brew", "status": "in-progress", "subtasks": [
            {"id": 1, "title": "Pour", "status": "pending", "dependencies": [2]},
            {"id": 2, "title": "Boil", "status": "pending"}]}]}}"#;
    let repo = tracking(".taskmaster/tasks/tasks.json", tasks);
    repo.scratch(&["task", "next"]).says("1 Old");
    repo.write(".taskmaster/state.json", r#"{"currentTag": "tea"}"#);
    repo.scratch(&["task", "next"]).says("1.2 Boil");
    repo.scratch(&["task", "start", "1.2"])
        .refused()
        .says("set-status --id=1.2 --status=in-progress");
}

#[test]
fn backlog_has_a_file_for_each_task() {
    let repo = Sandbox::repo();
    let guard = "path = \"backlog/tasks/*.md\"\nholds = \"tasks\"\npolicy = \"living\"";
    repo.write(".scratch.toml", format!("version = 2\n[[guard]]\n{guard}\n"));
    let task = |more: &str| format!("---\n{more}\nstatus: To Do\n---\n- [ ] #1 It works\n");
    repo.write("backlog/completed/task-1 - Fill.md", "");
    repo.write("backlog/tasks/task-2 - Wash.md", task("id: task-2\ntitle: Wash"));
    let boil =
        "id: task-10\ntitle: >-\n  Boil: the\n  water\npriority: high\ndependencies:\n  - task-1";
    repo.write("backlog/tasks/task-10 - Boil.md", task(boil));
    repo.scratch(&["task", "next"]).says("task-10 Boil: the water");
    repo.scratch(&["task", "done", "task-2", "--evidence", "x"])
        .refused()
        .says("backlog task edit task-2");
    repo.scratch(&["task", "add", "Dry"]).refused().says("backlog task create");
}

#[test]
fn optional_tasks_and_leftovers_come_last() {
    for text in [
        "- [x] 1. Brew\n  - [ ]* 1.1 Taste\n  - [ ]\\* 1.2 Smell\n- [ ] 2. Pour\n",
        "# Coffee\n- [ ] Grind\n## Review\nDropped.\n# Tea\n- [x] Boil\n- [ ] Pour\n",
        "# Work\n## Low priority\n- [ ] Wash\n## High priority\n- [ ] Pour\n",
    ] {
        tracking("tasks/todo.md", text).scratch(&["task", "next"]).says(" Pour");
    }
}

#[test]
fn an_overview_keeps_the_score_of_a_roadmap() {
    let repo = Sandbox::empty();
    let overview = "# Tea\n## Phases\n- [x] **Phase 1: Boil**\n- [ ] **Phase 2: Pour**\n";
    repo.write("r.md", format!("{overview}## Details\n### Phase 1: Boil\n### Phase 2: Pour\n"));
    repo.scratch(&["plan", "show", "--file", "r.md"]).says("[x] 1 Boil").says("[ ] 2 Pour");
}

#[test]
fn a_list_without_passes_is_ticked_in_its_own_words() {
    for (other, open, done) in [
        (r#""status": "passing""#, r#""status": "pending""#, r#""status": "passing""#),
        (r#""status": "pending""#, r#""status": "pending""#, r#""status": "done""#),
        (r#""done": true"#, r#""done": false"#, r#""done": true"#),
        (
            r#""done": true"#,
            r#""status": "pending", "done": false"#,
            r#""status": "done", "done": true"#,
        ),
        (
            r#""passes": true"#,
            r#""status": "odd", "passes": false"#,
            r#""status": "odd", "passes": true"#,
        ),
    ] {
        let list = |mark: &str| {
            format!("[{{\"title\": \"Fill\", {other}}},\r\n {{\"title\": \"Boil\", {mark}}}]\r\n")
        };
        let repo = with_notes(&[("claude-features.json", &list(open))]);
        repo.scratch(&["task", "done", "2", "--evidence", "It is hot"]).ok().says("done    2 Boil");
        assert_eq!(repo.read("claude-features.json"), list(done));
        repo.scratch(&["task", "reopen", "2"]).ok().says("open    2 Boil");
        assert_eq!(repo.read("claude-features.json"), list(open));
    }
}

#[test]
fn a_status_keeps_its_words_and_a_task_is_never_half_ticked() {
    let list = |fields: &str| format!(r#"[{{"title": "Boil", {fields}}}]"#);
    let (done, drop) = ("done 1 --evidence hot", "drop 1 -m cold");
    for (old, command, new) in [
        (
            r#""status": "waiting, see 44""#,
            done,
            Some(r#""status": "done (was: waiting, see 44)""#),
        ),
        (r#""status": "cancelled""#, done, Some(r#""status": "done""#)),
        (r#""status": "cancelled""#, drop, Some(r#""status": "cancelled""#)),
        (r#""status": "todo", "completed": """#, done, None),
    ] {
        let repo = with_notes(&[("claude-features.json", &list(old))]);
        let ran = repo.sh(&format!("git scratch task {command}"));
        assert_eq!(ran.code == Some(0), new.is_some(), "{ran:?}");
        assert_eq!(repo.read("claude-features.json"), list(new.unwrap_or(old)));
    }
}
