//! Other conventions' notes over time: units that end, attempts that fail, and files that come later.

use crate::resume_next::with_notes;
use crate::sandbox::Sandbox;

const PRD: &str = r#"{"userStories": [{"id": "US-1", "title": "Dial", "passes": false}]}"#;
pub const PROGRESS: &str =
    "## Codebase Patterns\n- Use SVG\n\n## 2026-01-02 US-0\n- Set the project up\n";

pub fn guarded(files: &[(&str, &str)]) -> Sandbox {
    let repo = with_notes(files);
    repo.scratch(&["init"]).ok();
    repo.write("../plan.md", "# Bell\n1. Cast it\n");
    repo
}

#[test]
fn a_turn_that_archives_its_finished_unit_is_checked() {
    let change =
        "sed -i 's/\\[ \\]/[x]/' bell/tasks.md; mkdir archive; mv bell archive/2026-01-02-bell";
    let plan =
        "sed -i 's/\\[ \\]/[x]/' active/bell.md; mkdir completed; mv active/bell.md completed";
    for (path, text, agent) in [
        (
            "openspec/changes/bell/tasks.md",
            "- [ ] 1.1 Ring\n",
            format!("cd openspec/changes; {change}"),
        ),
        (
            "docs/exec-plans/active/bell.md",
            "# Bell\n## Progress\n- [x] Cast\n- [ ] Ring\n",
            format!("cd docs/exec-plans; {plan}"),
        ),
    ] {
        for (check, code, reason) in [("true", 0, "done"), ("false", 1, "strayed")] {
            let repo = guarded(&[(path, text)]);
            let ran = repo.scratch(&[
                "run", "--json", "--commit", "--check", check, "--", "sh", "-c", &agent,
            ]);
            ran.exits(code).says(&format!("\"{reason}\""));
            assert_eq!(repo.sh("git status --porcelain").stdout.is_empty(), code == 0);
        }
    }
}

#[test]
fn a_commit_to_one_unit_names_no_task_of_another() {
    let repo = guarded(&[
        ("specs/001-dial/tasks.md", "- [ ] T001 Draw the face\n"),
        ("specs/002-bell/tasks.md", "- [ ] T001 Pick a sound\n- [ ] T002 Ring\n"),
    ]);
    let agent = "touch a.py; git scratch task done T001 --evidence drawn";
    repo.scratch(&["run", "--work", "001", "--commit", "--", "sh", "-c", agent]).ok();
    repo.scratch(&["resume", "--work", "002"]).says("# Next: task T001");
}

#[test]
fn a_tick_with_a_remark_closes_the_item_of_the_turn() {
    let repo = guarded(&[("tasks/todo.md", "- [ ] Draw the dial\n")]);
    let agent = "echo '- [x] Draw the dial (see a.py)' > tasks/todo.md";
    repo.scratch(&["run", "--commit", "--", "sh", "-c", agent]).ok();
    repo.sh("git log -1 --format=%s").says("chore: close task");

    let repo = guarded(&[("tasks/todo.md", "- [ ] Add login\n")]);
    let agent = "printf -- '- [ ] Add login tests\\n- [x] Add login (a.py)\\n' > tasks/todo.md";
    repo.scratch(&["run", "--max-turns", "1", "--commit", "--", "sh", "-c", agent]).exits(1);
    repo.sh("git log -1 --format=%s").says("chore: close task");
}

#[test]
fn the_loop_takes_no_other_tick_for_that_of_its_item() {
    let repo = guarded(&[("tasks/todo.md", "- [x] Add login tests\n- [ ] Add login\n")]);
    let agent = "sed -i 's/Add login$/Add a page for login/' tasks/todo.md";
    repo.scratch(&["run", "--max-turns", "1", "--", "sh", "-c", agent]).says("still open");

    let [bell, dial] = ["bell", "dial"].map(|name| format!("openspec/changes/{name}/tasks.md"));
    let repo = guarded(&[(&bell, "- [ ] 1.1 Run tests\n"), (&dial, "- [ ] 1.1 Run tests\n")]);
    let agent = "cd openspec/changes; mkdir archive; mv bell archive; echo '- [x] 1.1 Run tests' > dial/tasks.md";
    repo.scratch(&["run", "--work", "bell", "--", "sh", "-c", agent])
        .exits(1)
        .says("without being closed");
}

#[test]
fn a_retry_keeps_the_lessons_of_a_log_and_of_a_state() {
    let state = ("memory-bank/activeContext.md", "# Now\nDrawing.\n\n## Learnings\n- Use SVG\n");
    for files in [
        [("progress.txt", PROGRESS), ("prd.json", PRD)],
        [state, ("memory-bank/projectbrief.md", "# Oven\n")],
    ] {
        let repo = guarded(&files);
        repo.scratch(&["start", "--plan", "../plan.md"]).ok();
        repo.edit(files[0].0, "- Use SVG\n", "- Use SVG\n- Resize before drawing\n");
        repo.commit("Draw").ok();
        for _ in 0..2 {
            repo.scratch(&["retry", "-m", "It sticks"]).ok();
            let lessons = repo.scratch(&["lesson", "list"]).stdout;
            assert_eq!([lessons.matches("Resize").count(), lessons.matches("SVG").count()], [1, 1]);
        }
    }
}

#[test]
fn a_retry_opens_a_step_in_its_status_too() {
    let plan = "# Oven\n### Phase 1: Dial\n- [ ] Cut\n- **Status:** pending\n";
    let repo = guarded(&[("task_plan.md", plan)]);
    repo.scratch(&["start"]).ok();
    repo.write("task_plan.md", plan.replace("[ ]", "[x]").replace("pending", "complete"));
    repo.commit("Cut").ok();
    repo.scratch(&["retry", "-m", "It sticks"]).ok();
    assert_eq!(repo.read("task_plan.md"), plan);
}

#[test]
fn the_unit_of_a_finished_attempt_gives_way_to_open_work() {
    let repo = guarded(&[("specs/001-dial/tasks.md", "- [ ] T001 Draw the face\n")]);
    repo.sh("git scratch start --plan ../plan.md && git scratch step done 1 --evidence cast").ok();
    repo.sh("git scratch finish && git switch -q main && git merge -q -").ok();
    repo.scratch(&["resume"]).says("Work: 001-dial").says("# Next: task T001");
    repo.sh("echo '2. Hang it' | tee -a specs/plan-*/plan.md && git commit -qam More").ok();
    repo.scratch(&["resume"]).says("Work: plan-");
}

#[test]
fn an_attempt_on_a_task_list_is_not_told_to_write_steps() {
    let repo = guarded(&[("prd.json", PRD), ("progress.txt", PROGRESS)]);
    assert_eq!(repo.scratch(&["start", "dial", "--plan", "prd.json"]).ok().stderr, "");
}

#[test]
fn an_archive_that_is_not_staged_yet_is_no_loss() {
    let repo = guarded(&[("prd.json", PRD), ("progress.txt", PROGRESS)]);
    repo.write("progress.txt", "# Ralph Progress Log\n");
    repo.scratch(&["resume"]).says("was emptied");
    repo.write("archive/2026-01-02-dial/progress.txt", PROGRESS);
    assert_eq!(repo.prelude()["warnings"], serde_json::json!([]));
}

#[test]
fn doctor_names_notes_that_came_after_init() {
    let repo = guarded(&[(".planning/STATE.md", "# State\n")]);
    assert!(!repo.scratch(&["doctor"]).ok().stdout.contains("not guarded"));
    repo.write(".planning/MILESTONES.md", "# Milestones\n");
    repo.write(".planning/RETROSPECTIVE.md", "# Retro\n- Never use wav\n");
    repo.scratch(&["doctor"]).ok().says("not guarded: .planning/RETROSPECTIVE.md;");
}

#[test]
fn rotating_leaves_the_sections_that_are_no_entries() {
    let top = "# Progress\n\n## Next steps\n- Ring\n\n## Lessons\n- Never use wav\n\n";
    let [old, new] =
        [10, 11].map(|day| format!("## 2026-01-{day}\n- Did a thing\n\n## Decisions\n- One\n\n"));
    let repo = guarded(&[("PROGRESS.md", &format!("{top}{old}{new}"))]);
    repo.scratch(&["log", "rotate", "--keep", "1"]).ok();
    assert_eq!(repo.read("PROGRESS.md"), format!("{top}{new}"));
    repo.commit("Rotate").ok();
}

#[test]
fn a_trackers_tasks_are_left_to_its_own_commands() {
    let issue = r#"{"id":"o-1","title":"Ring the bell","status":"blocked"}"#;
    let repo = guarded(&[(".beads/issues.jsonl", issue)]);
    repo.scratch(&["status"]).says("bd update o-1 --status open");
    repo.scratch(&["task", "archive"]).refused().says("its finished tasks may stay");
}

#[test]
fn an_attempt_follows_its_plan_to_the_folder_for_finished_work() {
    let plan = "# Bell\n## Progress\n- [x] Cast\n- [ ] Ring\n";
    let start = || {
        let repo = guarded(&[("docs/exec-plans/active/bell.md", plan)]);
        repo.scratch(&["start"]).ok();
        repo
    };
    let put_away =
        "cd docs/exec-plans; mkdir completed; mv active/bell.md completed/2026-01-02-bell.md";
    let repo = start();
    repo.sh(put_away).ok();
    repo.scratch(&["resume"]).says("Ring").omits("differs from");
    repo.commit("Put it away").ok();
    repo.scratch(&["attempt", "list"]).says("1/2");
    repo.scratch(&["finish"]).refused();
    repo.sh(
        "git scratch step done 2 --evidence rung && git commit -qam Ring && git scratch finish",
    )
    .ok();

    let agent = format!("sed -i 's/\\[ \\]/[x]/' docs/exec-plans/active/bell.md; {put_away}");
    start().scratch(&["run", "--commit", "--check", "true", "--", "sh", "-c", &agent]).ok();
}

#[test]
fn a_plan_is_not_taken_for_an_older_namesake_and_a_retry_takes_it_back() {
    let [active, older] = ["active/bell.md", "completed/2025-01-01-bell.md"]
        .map(|path| format!("docs/exec-plans/{path}"));
    let plan = "# Bell\n## Progress\n- [ ] Cast\n- [ ] Ring\n";
    let repo = guarded(&[(&active, plan), (&older, "# Old\n## Progress\n- [x] Buy\n")]);
    repo.scratch(&["start"]).ok();
    repo.sh("cd docs/exec-plans/active; mv bell.md bell-v2.md").ok();
    repo.scratch(&["resume"]).omits("2025-01-01");
    repo.sh("cd docs/exec-plans; mv active/bell-v2.md completed/bell.md; sed -i 's/\\[ /[x/' completed/bell.md").ok();
    repo.commit("Put it away").ok();
    repo.scratch(&["retry", "-m", "It cracks"]).ok();
    assert_eq!(repo.read(&active), plan);
    assert!(!repo.path("docs/exec-plans/completed/bell.md").exists());
}

#[test]
fn a_side_task_does_not_make_a_retry_keep_the_work_on_a_stalled_step() {
    let repo = guarded(&[("TASKS.md", "- [ ] Sweep\n")]);
    repo.scratch(&["start", "--plan", "../plan.md"]).ok();
    let agent = "test -e ../once || { touch ../once broken; sed -i 's/\\[ /[x/' TASKS.md; }";
    repo.scratch(&["run", "--retries", "1", "--", "sh", "-c", agent]).exits(1).says("Retrying");
    assert!(!repo.path("broken").exists());
}

#[test]
fn an_attempt_on_a_task_list_is_named_and_measured_by_that() {
    let tasks = "openspec/changes/add-bell/tasks.md";
    let design = "openspec/changes/add-bell/design.md";
    let files =
        [(tasks, "## 1. Work\n- [x] 1.1 Cast\n- [ ] 1.2 Ring\n"), (design, "# Bell\nOf brass.\n")];
    guarded(&files).scratch(&["start", "--plan", tasks]).says("add-bell");
    let repo = guarded(&files);
    repo.scratch(&["start"]).ok();
    repo.scratch(&["attempt", "list"]).says("1/2");
    repo.sh("cd openspec/changes; mkdir archive; mv add-bell archive; git add -A; git commit -qm Archive").ok();
    repo.scratch(&["attempt", "list"]).says("1/2");
    repo.write("openspec/changes/add-case/tasks.md", "- [ ] 1.1 Sand\n");
    repo.scratch(&["resume"]).says("# Next: task 1.1\n- [ ] 1.1 Sand");
    repo.sh("git revert --no-edit HEAD").ok();
    repo.scratch(&["abandon", "-m", "It cracks"]).ok();
    repo.scratch(&["attempt", "list"]).says("1/2");
}

#[test]
fn rivals_work_through_the_stories_of_ralph() {
    let repo = guarded(&[("prd.json", PRD), ("progress.txt", PROGRESS)]);
    let agent = "touch dial.py; sed -i s/false/true/ prd.json";
    let ran =
        repo.scratch(&["run", "--json", "--attempts", "2", "--", "sh", "-c", agent]).ok().json();
    let second = &ran["attempts"][1];
    assert_eq!((&second["done"], &second["steps"]), (&serde_json::json!(["US-1"]), &1.into()));
    let picked =
        repo.scratch(&["attempt", "pick", "--json", second["name"].as_str().unwrap()]).ok().json();
    assert_eq!(picked["abandoned"].as_array().unwrap().len(), 1);
}

#[test]
fn rivals_work_through_a_list_of_boxes() {
    let repo = guarded(&[("tasks/todo.md", "# Oven\n- [ ] Draw the dial\n")]);
    let agent = "touch dial.py; sed -i 's/\\[ /[x/' tasks/todo.md";
    let ran =
        repo.scratch(&["run", "--json", "--attempts", "2", "--", "sh", "-c", agent]).ok().json();
    assert_eq!(ran["attempts"][1]["items"][0]["state"], "done");
}

#[test]
fn a_phase_about_lessons_holds_none() {
    let roadmap =
        "# Course\n### Phase 2: Lesson Flow\n- [ ] Show the quiz\n## Progress\n## Goals\n";
    guarded(&[(".planning/ROADMAP.md", roadmap)]).resume().omits("# Lessons");
}

#[test]
fn a_retry_of_the_loop_keeps_the_work_whose_boxes_were_ticked() {
    for (path, top) in
        [("tasks/todo.md", ""), ("docs/exec-plans/active/oven.md", "# Oven\n## Progress\n")]
    {
        let repo = guarded(&[(path, &format!("{top}- [ ] Dial\n- [ ] Bell\n"))]);
        repo.scratch(&["start", "oven"]).ok();
        let agent =
            format!("touch dial.py; sed -i 's/. . Dial/[x] Dial/' {path}; echo >> ../turns");
        let ran = repo.scratch(&["run", "--retries", "1", "--", "sh", "-c", &agent]);
        ran.exits(1).says("oven-2 with 1 ");
        assert_eq!(repo.read("../turns").len(), 7, "{}", ran.text());
    }
}

#[test]
fn the_learnings_of_an_entry_are_found_and_outlast_a_retry() {
    for list in [
        "- **Learnings for future iterations:**\n  - Resize before drawing\n- Files: dial.py\n",
        "Learnings:\n- Resize before drawing\n\nFiles:\n- dial.py\n",
        "### Learnings\n- Resize before drawing\n### Lessons page\n- dial.py\n",
    ] {
        let repo = guarded(&[("prd.json", PRD), ("progress.txt", PROGRESS)]);
        repo.scratch(&["start", "dial"]).ok();
        repo.append("progress.txt", format!("\n## 2026-01-03 US-1\n- Drew it\n{list}"));
        repo.commit("Draw").ok();
        repo.scratch(&["preflight", "resize"]).says("Resize before drawing (progress.txt:");
        repo.scratch(&["retry", "-m", "It sticks"]).ok();
        repo.scratch(&["lesson", "list"]).says("Resize before").omits("dial.py").omits("Drew");
    }
}

#[test]
fn a_session_gets_the_unit_of_the_folder_that_its_host_names() {
    let repo = guarded(&[
        ("specs/001-dial/tasks.md", "- [ ] T001 Draw\n"),
        ("specs/002-bell/tasks.md", "- [ ] T001 Ring\n"),
    ]);
    let input = serde_json::json!({ "cwd": repo.path("specs/001-dial") }).to_string();
    repo.scratch_with_input(&["hook", "session-start"], input).says("Work: 001-dial");
}

#[test]
fn a_new_worktree_names_the_files_of_the_unit_that_it_lacks() {
    let repo = guarded(&[
        ("specs/001-dial/plan.md", "# Dial\n"),
        ("specs/001-dial/spec.md", "# Dial\n"),
        ("specs/001-dial/tasks.md", "- [ ] T001 Cut\n"),
    ]);
    repo.append("specs/001-dial/tasks.md", "- [ ] T002 Draw\n");
    let started = repo.scratch(&["start", "--worktree", "../dial"]);
    started.ok().says("specs/001-dial/tasks.md stays here").omits("spec.md");
}

#[test]
fn the_open_tasks_of_a_unit_stay_guarded_after_finish() {
    let repo = guarded(&[
        ("specs/001-dial/plan.md", "# Dial\n"),
        ("specs/001-dial/tasks.md", "- [x] T001 Cut\n- [ ] T002 Draw\n- [ ] T003 Paint\n"),
    ]);
    repo.scratch(&["start"]).ok();
    repo.scratch(&["finish"]).ok();
    repo.write("specs/001-dial/tasks.md", "- [x] T001 Cut\n");
    repo.commit("Tidy up").refused();
}

#[test]
fn units_of_one_name_in_two_packages_are_told_apart() {
    let (api, web) = ("apps/api/specs/001-setup/tasks.md", "apps/web/specs/001-setup/tasks.md");
    let list = |name: &str| format!("- [ ] T001 Build {name}\n- [ ] T002 Test {name}\n");
    let repo = guarded(&[
        (api, &list("api")),
        (web, &list("web")),
        ("apps/api/specs/001-setup/plan.md", "# Implementation Plan: Routes\n"),
    ]);
    repo.sh("cd apps/web; git scratch resume").says("Build web").omits("Build api").omits("Routes");
    repo.sh("cd apps/api; git scratch resume").says("Build api").omits("Build web");
    for (folder, path) in [(".", "./apps/web"), ("apps/api", "../web"), ("apps/api", "apps/web")] {
        let next = format!("cd {folder}; git scratch task next --work {path}/specs/001-setup");
        repo.sh(&next).says("Build web");
    }
    let agent = "git scratch task done $GIT_SCRATCH_ITEM --evidence ok";
    repo.sh(&format!("cd apps/web; git scratch run --commit -- sh -c '{agent}'")).ok();
    assert_eq!((repo.read(api), repo.read(web).matches("[x]").count()), (list("api"), 2));
    repo.scratch(&["start", "--plan", web]).ok();
    repo.resume().says("Test web").omits("Build api");
}

#[test]
fn a_new_list_goes_beside_the_other_files_of_its_unit() {
    let repo = guarded(&[
        ("specs/001-dial/tasks.md", "- [x] T001 Cut\n"),
        (".kiro/specs/bell/requirements.md", "# Bell\n"),
    ]);
    repo.scratch(&["task", "add", "Cast it", "--work", "bell"]).ok();
    assert!(repo.read(".kiro/specs/bell/tasks.md").contains("Cast it"));
}

#[test]
fn a_turn_may_move_its_finished_backlog_task_to_completed() {
    let task = |id: u8| format!("---\nid: task-{id}\ntitle: Part {id}\nstatus: To Do\n---\n");
    let repo = guarded(&[
        ("backlog/tasks/task-1 - Part.md", &task(1)),
        ("backlog/tasks/task-2 - Part.md", &task(2)),
    ]);
    let agent = r#"cd backlog; mkdir -p completed; f="$GIT_SCRATCH_ITEM - Part.md"
        sed "s/To Do/Done/" "tasks/$f" > "completed/$f"; rm "tasks/$f""#;
    repo.scratch(&["run", "--commit", "--", "sh", "-c", agent]).ok();
    repo.sh("git status --porcelain").silent();
    repo.sh("git ls-files backlog/completed").says("task-1").says("task-2");
}

#[test]
fn a_retry_keeps_the_code_of_the_step_that_has_the_number_now() {
    let repo = guarded(&[("a.py", "x\n")]);
    repo.write("../plan.md", "# Shop\n1. Use SQLite\n2. Ship\n");
    repo.scratch(&["start", "--plan", "../plan.md"]).ok();
    let close = "git scratch step done 1 --evidence ran && git add . && git commit -qm Store";
    repo.sh(&format!("echo sqlite > store && {close}")).ok();
    repo.write("../plan.md", "# Shop\n1. Use Postgres\n2. Ship\n");
    repo.scratch(&["plan", "revise", "../plan.md", "-m", "Too slow"]).ok();
    repo.sh(&format!("echo postgres > store && {close}")).ok();
    repo.scratch(&["retry", "--keep", "1", "-m", "Again"]).ok();
    assert_eq!(repo.read("store"), "postgres\n");
}

#[test]
fn a_task_that_repair_brings_back_gets_no_archived_id() {
    let repo = guarded(&[("a.py", "x\n")]);
    repo.sh("git scratch task add One; git scratch task add Two; git scratch task done 1.2 --evidence ran").ok();
    repo.sh("git add .; git commit -qm Tasks; git scratch task archive; git add .; git commit -qm Archive").ok();
    repo.sh("git scratch task add Three; git reset -q --hard; git scratch repair").ok();
    repo.scratch(&["task", "list"]).says("1.3 Three");
}

#[test]
fn a_sparse_checkout_is_known_by_any_word_for_true() {
    let repo =
        guarded(&[("docs/PROGRESS.md", "## 2026-01-01\n- Began the dial\n"), ("src/a.py", "x\n")]);
    repo.sh("git sparse-checkout set src && git config --worktree core.sparseCheckout yes").ok();
    repo.scratch(&["status"]).omits("no longer a file");
}
