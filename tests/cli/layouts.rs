//! Notes of other conventions: finding them, guarding them, and choosing the active unit of work.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::Sandbox;

const OPEN: &str = "- [x] T001 Draw the dial\n- [ ] T002 Ring the bell\n";
const DONE: &str = "- [x] T001 Draw the dial\n";
const ENTRY: &str = "# Log\n\n## 2026-01-05 store\n- chose SQLite\n";

/// A repository with the files of a sample, and what its headers say that each holds.
fn sample(name: &str, line_end: &str) -> (Sandbox, BTreeSet<String>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/layouts");
    let text =
        fs::read_to_string(folder.join(format!("{name}.txt"))).expect("each layout has a sample");
    let (repo, mut expected) = (Sandbox::repo(), BTreeSet::new());
    for file in text.split("==> ").skip(1) {
        let (header, body) = file.split_once('\n').unwrap();
        let (path, jobs) = header.split_once(':').unwrap();
        expected.extend(jobs.split_whitespace().map(|holds| format!("{path}: {holds}")));
        repo.write(path, body.replace('\n', line_end));
    }
    repo.commit("Add the notes").ok();
    (repo, expected)
}

fn notes(report: &Value) -> BTreeSet<String> {
    let text = |note: &Value, key: &str| note[key].as_str().unwrap().to_owned();
    let notes = report["notes"].as_array().unwrap().iter();
    notes.map(|note| format!("{}: {}", text(note, "path"), text(note, "holds"))).collect()
}

fn commit_file(repo: &Sandbox, path: &str, text: &str) {
    repo.write(path, text);
    repo.commit("Work").ok();
}

fn with_features() -> Sandbox {
    let repo = Sandbox::repo();
    commit_file(&repo, "specs/002-bell/tasks.md", OPEN);
    commit_file(
        &repo,
        "specs/001-dial/tasks.md",
        &OPEN.replace("Ring the bell", "Paint the hands"),
    );
    commit_file(&repo, "specs/003-case/tasks.md", DONE);
    repo.scratch(&["init"]).ok();
    repo
}

#[track_caller]
fn assert_active(repo: &Sandbox, name: &str, reason: &str) {
    let work = &repo.scratch(&["init", "--dry-run", "--json"]).json()["work"];
    assert_eq!((&work["name"], &work["reason"]), (&name.into(), &reason.into()));
}

#[test]
fn each_layout_is_found_in_its_sample_and_an_ordinary_project_has_none() {
    let known = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/snapshot/layout/known");
    let files = fs::read_dir(known).unwrap().map(|entry| entry.unwrap().path());
    let names = files.map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned());
    for name in names.chain(["ordinary".to_owned()]) {
        for line_end in ["\n", "\r\n"] {
            let (repo, mut expected) = sample(&name, line_end);
            let has_log = expected.iter().any(|note| note.ends_with(": log"));
            expected.extend((!has_log).then(|| "LOG.md: log".to_owned()));
            assert_eq!(notes(&repo.scratch(&["init", "--json"]).json()), expected, "{name}");
            assert_eq!(repo.path("LOG.md").exists(), !has_log, "{name}");
            let version = if matches!(&*name, "ordinary" | "git-scratch") { 1 } else { 2 };
            assert!(repo.read(".scratch.toml").contains(&format!("version = {version}")), "{name}");
            repo.scratch(&["init"]).ok().says("Already set up");
            repo.resume().omits("not live");
        }
    }
}

#[test]
fn a_dry_run_writes_nothing_and_shows_what_history_lost() {
    let repo = Sandbox::repo();
    for number in 1..6 {
        commit_file(
            &repo,
            "tasks/lessons.md",
            &format!("# Lessons\n\n- The bell needs a rate of 4410{number}.\n"),
        );
    }
    repo.sh("git rm -q tasks/lessons.md; git commit -qm 'Fix the dial'").ok();
    commit_file(&repo, "tasks/todo.md", OPEN);
    let before = repo.everything();
    let ran = repo.scratch(&["init", "--dry-run"]);
    ran.ok()
        .says("tasks/todo.md")
        .says("Of 7 commits to these notes, the guard would have refused 1.");
    ran.says("Fix the dial").says("Nothing was written");
    assert_eq!(repo.everything(), before);
    assert!(!repo.path(".git/scratch").exists());
}

#[test]
fn flags_overrule_what_is_found() {
    let (repo, _) = sample("planning-with-files", "\n");
    let found =
        |flags: &[&str]| repo.scratch(&[&["init", "--dry-run", "--json"], flags].concat()).json();
    assert_eq!(notes(&found(&["--no-detect"])), ["LOG.md: log".to_owned()].into());
    let report = found(&["--log", "diary.md"]);
    assert_eq!(
        (&report["init"]["log"], &report["init"]["policy"]),
        (&"diary.md".into(), &"append-only".into())
    );
    assert!(notes(&report).contains("progress.md: log"));
    assert_eq!(found(&["--log-policy", "grow-only"])["init"]["policy"], "grow-only");
}

#[test]
fn our_own_plan_is_frozen_unless_its_history_edits_it() {
    let repo = Sandbox::repo();
    commit_file(&repo, "plan.md", "# Timer\n\n- [ ] Dial\n");
    repo.scratch(&["init", "--dry-run"]).ok().says("plan.md is frozen");
    commit_file(&repo, "plan.md", "# Timer\n\n- [x] Dial\n- [ ] Bell\n");
    repo.scratch(&["init"]).ok().says("living, because its history edits it").omits("frozen");
}

#[test]
fn one_loss_in_its_history_does_not_loosen_our_own_log() {
    let repo = Sandbox::repo();
    commit_file(&repo, "LOG.md", ENTRY);
    commit_file(&repo, "LOG.md", "# Log\n");
    repo.scratch(&["init"]).ok().says("Adopted LOG.md as append-only");
}

#[test]
fn run_again_it_proposes_what_is_new() {
    let repo = Sandbox::repo();
    repo.scratch(&["init"]).ok();
    commit_file(&repo, "specs/001-bell/tasks.md", OPEN);
    repo.scratch(&["init", "--no-detect"]).ok().says("Already set up");
    repo.scratch(&["init"]).ok().says("specs/001-bell/tasks.md").says("approve --canon");
    repo.scratch(&["init"]).ok().says("approve --canon");
    assert!(repo.read(".scratch.toml").contains("# The files that git scratch guards"));
    repo.sh("git commit -qm 'Guard the specs'").refused();
    repo.scratch(&["approve", "--canon", "-m", "Guard the specs"]).ok();
    repo.scratch(&["task", "next"]).ok().says("Ring the bell");
    repo.scratch(&["init"]).ok().says("Already set up");
}

#[test]
fn it_commits_nothing_that_is_ignored() {
    let repo = Sandbox::repo();
    repo.write(".claude/napkin.md", "- Times are seconds.\n");
    repo.write("LOG.md", ENTRY);
    repo.write("scratchpads/PROGRESS.md", ENTRY);
    repo.write(".git/info/exclude", ".claude/\nLOG.md\nscratchpads/\n");
    repo.scratch(&["init"]).ok().says(".claude/napkin.md").omits("scratchpads");
    assert_eq!(repo.sh("git show --format= --name-only").text(), ".scratch.toml");
}

#[test]
fn commands_find_the_notes_without_a_config() {
    let (repo, _) = sample("todo-lessons", "\n");
    repo.scratch(&["task", "next"]).ok().says("Ring the bell");
    repo.scratch(&["resume"]).ok().says("44100");
    assert_eq!(repo.sh("git status --short").text(), "");
}

#[test]
fn the_active_unit_is_the_first_that_something_singles_out() {
    let repo = with_features();
    assert_active(&repo, "001-dial", "open-work");
    repo.sh("git switch -qc polish").ok();
    commit_file(&repo, "specs/003-case/spec.md", "# Case\n");
    assert_active(&repo, "003-case", "branch-change");
    repo.sh("git branch -m feat/bell").ok();
    assert_active(&repo, "002-bell", "branch-name");
    repo.write(".specify/feature.json", r#"{"feature_directory": "specs/001-dial"}"#);
    assert_active(&repo, "001-dial", "pointer");
    assert_active(&repo.with_env("SPECIFY_FEATURE", "003-case"), "003-case", "pointer");
    let inside = repo.at("specs/002-bell");
    assert_active(&inside, "002-bell", "folder");
    inside.scratch(&["task", "next", "--work", "001"]).ok().says("Paint the hands");
    inside.scratch(&["resume", "--work", "004"]).exits(2).says("no unit of work").says("002-bell");
    inside.scratch(&["resume", "--work", "00"]).exits(2).says("several");
}

#[test]
fn the_last_boxes_of_an_older_unit_are_leftovers() {
    let repo = Sandbox::repo();
    commit_file(&repo, "specs/001-dial/tasks.md", &(DONE.repeat(8) + OPEN));
    assert_active(&repo, "001-dial", "open-work");
    commit_file(&repo, "specs/002-case/tasks.md", DONE);
    assert_active(&repo, "002-case", "last-change");
}

#[test]
fn a_new_feature_folder_is_active_and_guarded() {
    let repo = with_features();
    repo.write("specs/004-strap/tasks.md", "- [ ] T001 Cut the strap\n- [ ] T002 Sew it on\n");
    repo.scratch(&["task", "next"]).ok().says("Cut the strap");
    repo.commit("Plan the strap").silent();
    repo.write("specs/004-strap/tasks.md", "");
    repo.commit("Tidy").refused().says("specs/004-strap/tasks.md");
}

#[test]
fn a_commit_beside_the_notes_does_not_list_them() {
    let repo = with_features().with_env("GIT_SCRATCH_TRACE", "1");
    repo.sh("echo 1 > specs/README.md; git add -A").ok();
    repo.scratch(&["verify", "--staged"]).ok().says("unchanged folders");
    for staging in ["git add -A; git commit -qm x", "git commit -qam x", "git commit -qm x specs"] {
        repo.sh(&format!("git reset -q --hard; rm specs/002-bell/tasks.md; {staging}")).refused();
    }
    repo.sh("git add -A; git scratch verify --staged").refused();
}

#[test]
fn each_package_of_a_monorepo_has_its_own_notes() {
    let repo = Sandbox::repo();
    repo.write("apps/web/LOG.md", ENTRY);
    repo.write("apps/web/plan.md", "# Shop\n\n1. Draw the cart\n");
    commit_file(&repo, "apps/api/LOG.md", &ENTRY.replace("SQLite", "gRPC"));
    let web = repo.at("apps/web");
    web.scratch(&["init"]).ok().says("apps/web/plan.md is frozen");
    web.scratch(&["resume"]).ok().says("chose SQLite").says("Draw the cart").omits("gRPC");
    repo.scratch(&["log", "add", "--work", "api", "added a route"]).ok().says("apps/api/LOG.md");
    repo.commit("Log").silent();
    repo.write("apps/api/plan.md", "# Orders\n\n1. Add the table\n");
    repo.commit("Plan the orders").silent();
    repo.write("apps/web/plan-v2.md", "# Shop\n\n1. Skip the cart\n");
    repo.commit("Plan again").refused().says("new version of the plan");
}

#[test]
fn a_glob_in_a_table_names_units_of_work() {
    let repo = Sandbox::repo();
    repo.write(
        ".scratch.toml",
        "[plan]\npath = \"docs/plans/*.md\"\n[log]\npath = \"logs/*.md\"\n",
    );
    repo.scratch(&["log", "add", "began"]).refused().says("no unit of work");
    commit_file(&repo, "docs/plans/2026-02-03-bell.md", "# Bell\n\n1. Ring it\n");
    commit_file(&repo, "docs/plans/2026-01-02-dial.md", "# Dial\n\n1. Draw it\n");
    repo.scratch(&["plan", "show"]).ok().says("Ring it");
}

#[test]
fn new_work_is_guarded_where_all_work_so_far_is_archived() {
    for (kept, text, new) in [
        ("conductor/archive/dial/plan.md", "- [x] Task: Draw\n", "conductor/tracks/bell/plan.md"),
        (
            "backlog/archive/tasks/task-1 - Dial.md",
            "---\nid: task-1\ncreated_date: 2026-02-03\n---\n",
            "backlog/tasks/task-2 - Bell.md",
        ),
    ] {
        let repo = Sandbox::repo();
        commit_file(&repo, kept, text);
        repo.scratch(&["init"]).ok();
        commit_file(&repo, new, "- [ ] Cast the bell in brass\n- [ ] Hang it above the door\n");
        repo.write(new, "");
        repo.commit("Start over").refused().says("was emptied");
    }
}

#[test]
fn a_telling_name_in_a_hidden_folder_needs_no_capitals() {
    for (path, is_found) in [
        (".loop/progress.md", true),
        ("site/progress.md", false),
        (".changeset/progress.md", false),
    ] {
        let repo = Sandbox::repo();
        commit_file(&repo, path, "# Progress\n\nThe dial is drawn.\n");
        let found = notes(&repo.scratch(&["init", "--dry-run", "--json"]).json());
        assert_eq!(found.contains(&format!("{path}: state")), is_found, "{path}");
    }
}

#[test]
fn notes_are_found_beside_those_of_a_layout() {
    for (first, text, other, holds) in [
        ("ralph/IMPLEMENTATION_PLAN.md", OPEN, "ralph/PRD.md", "goal"),
        (".ralph/fix_plan.md", OPEN, ".ralph/AGENTS.md", "rules"),
    ] {
        let repo = Sandbox::repo();
        commit_file(&repo, other, "# Oven\n\nIt rings at zero.\n");
        let found = || notes(&repo.scratch(&["init", "--dry-run", "--json"]).json());
        let expected = format!("{other}: {holds}");
        assert!(!found().contains(&expected), "{other} alone");
        commit_file(&repo, first, text);
        assert!(found().contains(&expected), "{other}");
    }
}
