//! What commands do in one unit of work stays in that unit.

use crate::sandbox::Sandbox;
use crate::second_week::guarded;

/// Changes some code, and closes the item of its turn as its prompt asks.
const AGENT: &str = "echo x >> a.py; grep -q 'step done' && kind=step || kind=task; \
    git scratch $kind done \"$GIT_SCRATCH_ITEM\" --evidence tried";
const SPEC_KIT: [(&str, &str); 2] = [
    ("specs/001-dial/plan.md", "# Dial\n\n## Phase 0: Research\nx\n\n## Phase 1: Design\ny\n"),
    ("specs/001-dial/tasks.md", "- [ ] T001 Draw the face\n- [ ] T002 Draw the hands\n"),
];

fn run(repo: &Sandbox) {
    repo.scratch(&["run", "--commit", "--", "sh", "-c", AGENT]).ok();
}

fn two_changes() -> Sandbox {
    let repo = guarded(&[("openspec/changes/dial/tasks.md", "- [ ] 1.1 Draw\n- [ ] 1.2 Test\n")]);
    repo.write("openspec/changes/bell/tasks.md", "- [ ] 1.1 Cast\n- [ ] 1.2 Test\n");
    repo.sh("git add . && git commit -qm Bell").ok();
    repo
}

fn two_packages() -> Sandbox {
    let log = "# Progress\n\n## 2026-01-01\n- Began\n";
    guarded(&[
        ("packages/api/tasks/todo.md", "- [ ] Ship the API\n"),
        ("packages/api/tasks/lessons.md", "- Page the results\n"),
        ("packages/api/PROGRESS.md", log),
        ("packages/web/tasks/todo.md", "- [ ] Ship the site\n"),
        ("packages/web/tasks/lessons.md", "- Inline the icons\n"),
        ("packages/web/PROGRESS.md", log),
    ])
}

#[test]
fn an_attempt_on_a_task_list_ticks_its_boxes() {
    for path in ["tasks/todo.md", ".ralph/fix_plan.md", "specs/001-dial/tasks.md"] {
        let repo =
            guarded(&[(path, "# Dial\n- [ ] T001 Draw the face\n- [ ] T002 Draw the hands\n")]);
        repo.scratch(&["start", "--plan", path]).ok();
        run(&repo);
        assert!(!repo.read(path).contains("[ ]"), "{path}");
    }
}

#[test]
fn an_attempt_on_a_feature_runs_its_tasks_and_not_the_phases_of_planning() {
    for start in [&["start"][..], &["start", "--plan", "specs/001-dial/tasks.md"]] {
        let repo = guarded(&SPEC_KIT);
        repo.scratch(start).ok();
        repo.scratch(&["resume"]).says("Draw the face\n").omits("Next: step 0");
        run(&repo);
        assert!(!repo.read(SPEC_KIT[1].0).contains("[ ]"), "{start:?}");
        repo.scratch(&["finish"]).ok();
    }
}

#[test]
fn a_step_is_not_closed_by_its_namesake_in_an_older_plan() {
    let plan =
        |name: &str| format!("# {name}\n**Goal:** g\n\n### Task 1: Write tests\nFor the {name}.\n");
    for old_plan in ["true", "git rm -q docs/plans/*dial.md"] {
        let repo = guarded(&[("docs/plans/2026-01-01-dial.md", &plan("dial"))]);
        repo.sh("git scratch step done 1 --evidence ran && git commit -qam Dial").ok();
        repo.write("docs/plans/2026-01-02-bell.md", plan("bell"));
        repo.sh(&format!("{old_plan}; git add . && git commit -qm Bell --no-verify")).ok();
        repo.scratch(&["plan", "show"]).says("0 of 1");
    }
}

#[test]
fn a_renamed_plan_keeps_its_closed_steps() {
    let plan = "# Dial\n**Goal:** g\n\n### Task 1: Write tests\nFor the dial.\n";
    let repo = guarded(&[("docs/plans/2026-01-01-dial.md", plan)]);
    repo.sh("git scratch step done 1 --evidence ran && git commit -qam Dial").ok();
    repo.sh("cd docs/plans && git mv 2026-01-01-dial.md 2026-01-01-face.md").ok();
    repo.scratch(&["plan", "show"]).says("1 of 1");
    repo.sh("git commit -qm Rename && cd docs/plans && git mv *face.md 2026-01-01-clock.md && git commit -qm Again").ok();
    repo.scratch(&["plan", "show"]).says("1 of 1");
}

#[test]
fn a_question_blocks_no_task_of_another_unit() {
    for id in ["1.1", "1.2"] {
        let repo = two_changes();
        repo.scratch(&["ask", "Which font?", "--blocks", id, "--work", "dial"]).ok();
        repo.scratch(&["task", "list", "--work", "bell"]).omits("blocked");
        repo.scratch(&["task", "list", "--work", "dial"]).says("blocked");
    }
}

#[test]
fn an_id_of_the_unit_that_was_just_finished_needs_its_unit_unless_it_is_next() {
    let repo = two_changes();
    repo.sh("for id in 1.1 1.2; do git scratch task done $id --evidence ran; done").ok();
    repo.scratch(&["task", "done", "1.2", "--evidence", "again"]).exits(2).says("--work bell");
    repo.scratch(&["task", "note", "1.2", "It rings"]).exits(2).says("--work dial");
    repo.commit("Cast the bell").ok();
    repo.scratch(&["task", "note", "1.2", "It turns"]).ok();
    repo.sh("for id in 1.1 1.2; do git scratch task done $id --evidence ran; done").ok();
    assert!(!repo.read("openspec/changes/dial/tasks.md").contains("[ ]"));
}

#[test]
fn the_notes_of_another_package_are_not_missed_and_return_to_their_own() {
    let repo = two_packages();
    let write = "git scratch log add 'Paged it' --work api && \
        git scratch lesson add 'Run page.sh first' --source user --work api";
    repo.sh(&format!("{write} && git checkout -q .")).ok();
    repo.sh("cd packages/web && git scratch repair").ok();
    repo.sh("git diff --cached --name-only")
        .says("api/PROGRESS.md")
        .says("api/tasks/lessons.md")
        .omits("web");
    repo.sh("git commit -qm Paged").ok();
    repo.sh("cd packages/web && git scratch repair").says("Nothing to repair");
}

#[test]
fn a_question_in_the_log_of_another_package_waits_and_is_answered_there() {
    let repo = two_packages();
    let id = repo.scratch(&["ask", "Which port?", "--work", "api"]).ok().stdout.clone();
    repo.scratch(&["status", "--work", "web"]).says("Which port?");
    repo.scratch(&["answer", id.trim(), "8080", "--work", "web"]).ok();
    assert!(repo.read("packages/api/PROGRESS.md").contains("8080"));
    repo.scratch(&["status", "--work", "web"]).says("Waiting for you: nothing");
}

#[test]
fn a_feature_without_a_task_list_keeps_the_phases_of_its_plan() {
    let repo =
        guarded(&[("specs/001-dial/spec.md", "# Feature Specification: Dial\n"), SPEC_KIT[0]]);
    repo.scratch(&["start"]).ok();
    repo.scratch(&["finish"]).refused();
    repo.scratch(&["step", "done", "0", "--evidence", "read"]).ok();
}

#[test]
fn a_question_still_blocks_its_task_once_the_unit_is_renamed() {
    let repo = two_changes();
    repo.scratch(&["ask", "Which metal?", "--blocks", "1.1"]).ok();
    repo.sh("cd openspec/changes && git mv bell add-bell && git commit -qam Rename").ok();
    repo.scratch(&["task", "list", "--work", "add-bell"]).says("blocked");
}

#[test]
fn what_is_told_after_the_last_task_of_a_package_stays_in_that_package() {
    let repo = two_packages();
    repo.edit("packages/web/tasks/todo.md", "[ ]", "[x]");
    repo.scratch(&["log", "add", "Shipped it"]).ok();
    repo.scratch(&["lesson", "add", "Run build.sh first", "--source", "self"]).ok();
    repo.sh("git diff --name-only")
        .says("web/PROGRESS.md")
        .says("web/tasks/lessons.md")
        .omits("api");
    repo.commit("Ship the site").ok();
    repo.scratch(&["log", "add", "Going on"]).ok();
    assert!(repo.read("packages/api/PROGRESS.md").contains("Going on"));
}

#[test]
fn an_attempt_on_a_list_leaves_out_no_task_that_is_in_no_phase() {
    let repo = guarded(&[(
        "fix_plan.md",
        "## Bugs\n- [ ] Fix the crash\n\n## Phase 2: Polish\n- [ ] Write docs\n",
    )]);
    repo.scratch(&["start", "--plan", "fix_plan.md"]).says("2 steps");
    run(&repo);
    repo.resume().says("2 of 2 steps done");
}

#[test]
fn no_folder_is_made_up_for_a_package_that_lies_elsewhere() {
    let stories = r#"{"userStories": [{"id": "US-1", "title": "Dial", "passes": false}]}"#;
    let repo = guarded(&[
        ("apps/web/prd.json", stories),
        ("apps/web/progress.txt", "## 2026-01-01\n- Began\n"),
        ("packages/ui/prd.json", stories),
    ]);
    repo.sh("cd packages/ui && git scratch task done US-1 --evidence drawn").ok();
    repo.sh("git status --short").says("packages/ui/progress.txt").omits("apps");
    repo.sh("cd packages/ui && git scratch log show").says("drawn");
}

#[test]
fn of_two_packages_with_one_name_the_last_to_change_is_meant() {
    let repo = guarded(&[
        ("apps/web/tasks/todo.md", "- [ ] Draw\n"),
        ("packages/web/tasks/todo.md", "- [ ] Ring\n"),
    ]);
    repo.sh("echo '- [ ] Paint' >> packages/web/tasks/todo.md && git commit -qam Paint").ok();
    repo.scratch(&["task", "next"]).says("Ring");
}

#[test]
fn a_lesson_in_the_scratchpad_of_another_package_is_not_missed() {
    let pad = "# Project Status Board\n- [ ] Draw\n\n# Lessons\n- Use pnpm\n";
    let repo =
        guarded(&[("apps/a/.cursor/scratchpad.md", pad), ("apps/b/.cursor/scratchpad.md", pad)]);
    repo.sh("git scratch lesson add 'Run make' --source user --work a && git commit -qam Learn")
        .ok();
    repo.sh("cd apps/b && git scratch repair").says("Nothing to repair");
}

#[test]
fn a_second_init_keeps_the_guard_of_a_file_on_another_branch() {
    let repo = guarded(&[("README.md", "An oven.\n")]);
    repo.sh("git switch -qc side && git scratch task init Bake && git add . && git commit -qm Bake && git switch -q main").ok();
    repo.write(SPEC_KIT[1].0, SPEC_KIT[1].1);
    repo.scratch(&["init"]).ok();
    let config = repo.read(".scratch.toml");
    assert!(
        config.contains("\"TASKS.md\"") && config.contains("specs/{work}/tasks.md"),
        "{config}"
    );
}

const WEB_FEATURE: [(&str, &str); 4] = [
    ("apps/web/specs/001-login/spec.md", "# Feature Specification: Login\n"),
    ("apps/web/specs/001-login/tasks.md", "- [x] T001 Draw the form\n- [ ] T002 Set the cookie\n"),
    ("apps/web/.specify/memory/constitution.md", "# Constitution\n\n- Write the tests first\n"),
    ("apps/web/PROGRESS.md", "## 2026-01-01\n- Chose the fonts\n"),
];

#[test]
fn a_feature_has_the_rules_and_the_log_of_its_package() {
    let repo = guarded(&WEB_FEATURE);
    for place in [repo.at("."), repo.at("apps/web"), repo.at("apps/web/specs/001-login")] {
        let prelude = place.scratch(&["resume"]);
        prelude.says("Work: 001-login").says("# Next: task T002");
        prelude.says("Write the tests first").says("Chose the fonts");
        place.scratch(&["log", "add", "Tried it"]).says("Logged in apps/web/PROGRESS.md");
    }
}

#[test]
fn a_new_package_is_named_until_init_has_added_it() {
    let repo = guarded(&WEB_FEATURE);
    repo.write("apps/api/specs/001-rate/tasks.md", "- [ ] T001 Fill the bucket\n");
    repo.sh("git add . && git commit -qm Rate").ok();
    let package = repo.at("apps/api");
    package
        .scratch(&["resume"])
        .says("apps/api/specs/001-rate/tasks.md is neither read nor guarded");
    repo.sh("git scratch init && git scratch approve --canon -m API").ok();
    package.scratch(&["resume"]).says("# Next: task T001").omits("neither").omits("tests first");
    package.scratch(&["log", "add", "Began"]).says("Logged in apps/api/PROGRESS.md");
}

fn two_packages_with_plans(top: &[(&str, &str)]) -> Sandbox {
    let (plan, log) = ("# Plan\n## Progress\n- [x] One\n- [ ] Two\n", "## 2026-01-01\n- Began\n");
    let packages = [
        ("apps/web/.agent/plans/login.md", plan),
        ("apps/api/.agent/plans/rate.md", plan),
        ("apps/web/PROGRESS.md", log),
        ("apps/api/PROGRESS.md", log),
    ];
    guarded(&[&packages, top].concat())
}

#[test]
fn an_attempt_on_a_feature_keeps_its_plan_and_its_log_from_every_folder() {
    for top in [&[][..], &[("LOG.md", "# Log\n\n## 2026-01-01\n- Began\n")]] {
        let repo = two_packages_with_plans(top);
        repo.scratch(&["start", "--work", "login"]).ok();
        repo.scratch(&["ask", "Which store?", "--blocks", "2"]).ok();
        for place in [repo.at("."), repo.at("apps/api")] {
            place.scratch(&["resume"]).says("Work: login").says("Which store?").omits("lost");
        }
    }
}

#[test]
fn a_package_keeps_a_log_that_its_feature_would_not_write_to() {
    let repo = two_packages_with_plans(&[("LOG.md", "# Log\n\n## 2026-01-01\n- Began\n")]);
    repo.at("apps/web").scratch(&["log", "add", "Tried"]).says("Logged in apps/web/PROGRESS.md");
}

#[test]
fn a_new_task_goes_to_the_unit_of_an_attempt_that_was_renamed() {
    let other = ("specs/002-bell/tasks.md", "- [ ] T001 Cast it\n");
    let repo = guarded(&[SPEC_KIT[0], SPEC_KIT[1], other]);
    repo.scratch(&["start", "--plan", SPEC_KIT[0].0]).ok();
    repo.append(other.0, "- [ ] T002 Ring it\n");
    repo.sh("git commit -qam Bell && git branch -m other && git scratch task add Paint").ok();
    assert!(repo.read(SPEC_KIT[1].0).contains("Paint"));
}

#[test]
fn the_main_line_of_a_clone_may_have_any_name() {
    let repo = two_changes();
    repo.sh("git branch -m prod && git clone -q . ../clone").ok();
    let clone = repo.at("../clone");
    clone.write("openspec/changes/dial/tasks.md", "- [x] 1.1 Draw\n- [x] 1.2 Test\n");
    clone.sh("git switch -qc fix && git commit -qam Dial").ok();
    clone.scratch(&["resume"]).says("Work: dial, because the branch changed it");
}

#[test]
fn a_finished_feature_does_not_hide_the_open_work_of_its_package() {
    let plan = ("apps/web/docs/plans/2026-01-01-old.md", "# Old\n- [x] One\n- [x] Two\n");
    let repo = guarded(&[plan, ("apps/web/TODO.md", "- [ ] Ship the site\n")]);
    repo.at("apps/web").scratch(&["resume"]).says("Work: web").says("Ship the site");
}
