use serde_json::Value;

use crate::sandbox::{Sandbox, token};

const PAD: &str = "AGENT_SCRATCHPAD.md";

fn add(repo: &Sandbox, source: &str, text: &str) -> String {
    let added = repo.scratch(&["lesson", "add", text, "--source", source, "--json"]).ok().json();
    added["id"].as_str().unwrap().to_owned()
}

fn lessons(repo: &Sandbox) -> Vec<Value> {
    repo.scratch(&["lesson", "list", "--json"]).ok().json()["lessons"].as_array().unwrap().clone()
}

#[test]
fn add_creates_the_scratchpad_and_refuses_secrets() {
    let repo = Sandbox::repo();
    repo.scratch(&["lesson", "add", "x y", "--source", "self", "--fix", &token()])
        .refused()
        .omits(&token());
    assert!(!repo.path(PAD).exists());
    repo.scratch(&[
        "lesson",
        "add",
        "Edited dist/",
        "--source",
        "self",
        "--detected",
        "CI",
        "--rule",
        "edit src/",
    ])
    .ok()
    .omits("hint");
    let text = repo.read(PAD);
    assert!(text.contains("`COMMITTED`"), "{text}");
    assert!(text.contains("## Retained Lessons\n- [self] Edited dist/\n  - Detected: CI\n  - Rule: edit src/\n\n## Session Entries\n"));
    repo.scratch(&["lesson", "add", "Be careful", "--source", "user"])
        .ok()
        .says("a file, a command or a check");
    repo.scratch(&["lesson", "add", " ", "--source", "user"]).exits(2);
    repo.scratch(&["lesson", "init"]).refused();
    assert_eq!(lessons(&repo).len(), 2);
}

#[test]
fn supersede_keeps_the_old_lesson_under_its_id() {
    let repo = Sandbox::repo();
    let id = add(&repo, "user", "Use npm");
    repo.scratch(&["lesson", "supersede", &id, "Use pnpm"]).ok();
    let [old, new] = &lessons(&repo)[..] else { panic!() };
    assert!(old["id"] == id && old["text"] == "Use npm" && old["superseded"] == true);
    assert!(new["source"] == "user" && new["superseded"] == false);
    repo.scratch(&["lesson", "supersede", &id, "Use bun"]).refused().says("already");
    repo.scratch(&["lesson", "supersede", "nope", "Use bun"]).exits(2).says("lesson list");
}

#[test]
fn a_handoff_is_the_same_from_flags_and_from_markdown() {
    let (flags, piped) = (Sandbox::repo(), Sandbox::repo());
    flags
        .scratch(&[
            "lesson",
            "handoff",
            "--summary",
            "Added tax",
            "--preference",
            "Short commits",
            "--risk",
            "No rates",
        ])
        .ok();
    let markdown = "## Summary\r\nAdded tax\r\n\r\n**User preferences:**\r\n* Short commits\r\n\r\nRisks: No rates\r\n";
    piped.scratch_with_input(&["lesson", "handoff"], markdown).ok();
    assert_eq!(flags.read(PAD), piped.read(PAD));
    assert_eq!(flags.read(PAD).matches("\n#### ").count(), 7);
    flags.scratch(&["lesson", "handoff"]).exits(2).says("empty");
    flags.scratch_with_input(&["lesson", "handoff"], token()).refused().omits(&token());
}

#[test]
fn consolidate_loses_nothing_and_an_ignored_scratchpad_stays_out_of_git() {
    let repo = Sandbox::repo();
    repo.scratch(&["lesson", "init", "--ignored"]).ok();
    let id = add(&repo, "user", "Ask before adding a crate");
    repo.sh("for n in 1 2 3 4 5 6 7 8 9 10; do git scratch lesson handoff --summary \"Day $n\" --mistake \"slip $n\" --failed 'Ran tests from the root'; done").ok();
    let old = repo.read(PAD);
    assert!(old.lines().count() > 200 && old.contains("`IGNORED`"));
    repo.scratch(&["lesson", "consolidate"]).ok();
    assert_eq!(repo.read(".scratch/archive/AGENT_SCRATCHPAD-2026-05-15.md"), old);
    let [preference, failure] = &lessons(&repo)[..] else { panic!("{}", repo.read(PAD)) };
    assert!(preference["id"] == id && failure["times"] == 10);
    assert!(repo.read(PAD).lines().count() < 30);
    repo.scratch(&["lesson", "consolidate"]).ok().says("nothing to move");
    repo.sh("git status --porcelain").silent();
}
