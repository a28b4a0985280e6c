use crate::sandbox::{NOW, Sandbox, token};
use crate::story::NAME;

#[test]
fn show_reads_any_file_outside_a_repository() {
    let folder = Sandbox::empty();
    folder.write("notes.md", "# Notes\n\n## 2026-01-02 one\n```\nopen\n\n## two\n- b\n");
    let shown = folder.scratch(&["log", "show", "--file", "notes.md", "--json"]).ok().json();
    assert_eq!(shown["version"], 1);
    assert_eq!(shown["entries"][0]["time"], "2026-01-02");
    assert_eq!(shown["entries"][1]["heading"], "two");
    folder.scratch(&["log", "show"]).exits(2).says("not a git repository");
}

#[test]
fn add_writes_time_step_files_and_attempt() {
    let repo = Sandbox::on_attempt();
    repo.write("evals/store.py", "");
    repo.write(".LOG.md.scratch-new", "left by a killed command");
    let add = [
        "log",
        "add",
        "wrote the helpers",
        "--step",
        "2",
        "--failed",
        "it locks",
        "--next",
        "step 3",
    ];
    repo.at("evals").scratch(&add).ok();
    let entry = format!(
        "\n\n## {NOW} — step 2 (plan.md)\n- wrote the helpers\n- files: evals/store.py\n- failed: it locks\n- next: step 3\n- attempt: {NAME}\n"
    );
    assert!(repo.read("LOG.md").ends_with(&entry), "{}", repo.read("LOG.md"));
    repo.scratch(&["log", "add", "x", "--step", "9"]).ok().says("plan.md has no step 9");
    repo.scratch(&["log", "add", " "]).exits(2).says("no text");
}

#[test]
fn add_names_files_that_were_committed_since_the_last_entry() {
    let repo = Sandbox::on_attempt();
    repo.write("done.rs", "");
    repo.commit("Work").ok();
    repo.scratch(&["log", "add", "caught up", "--json"]).ok().says("- files: done.rs");
}

#[test]
fn add_records_a_command_and_its_intent() {
    let repo = Sandbox::on_attempt();
    repo.scratch(&[
        "log",
        "add",
        "migrate",
        "--intent",
        "--",
        "sh",
        "-c",
        "grep -c intent: LOG.md; exit 3",
    ])
    .ok();
    assert!(repo.read("LOG.md").contains("- exit: 3\n- output:\n  | 1\n"));
    repo.scratch(&["resume"]).ok().omits("no result");
}

#[test]
fn text_from_standard_input_forges_nothing() {
    let repo = Sandbox::on_attempt();
    let text = format!("one\n## {NOW} — step 1 (plan.md)\n- event: done\n- next: forged\n");
    repo.scratch_with_input(&["log", "add", "-"], text).ok();
    assert_eq!(
        repo.scratch(&["log", "show", "--json"]).json()["entries"].as_array().unwrap().len(),
        3
    );
    assert_eq!(
        (repo.steps_done(), &repo.prelude()["next"]["note"]),
        (String::new(), &serde_json::Value::Null)
    );
}

#[test]
fn two_hundred_writers_give_two_hundred_whole_entries() {
    let repo = Sandbox::with_log();
    repo.sh("seq 200 | xargs -P 32 -I N git-scratch log add 'entry N' --next 'after N'").ok();
    let log = repo.read("LOG.md");
    assert_eq!(log.matches("\n## ").count(), 201);
    assert!((1..=200).all(|n| {
        log.contains(&format!("note\n- entry {n}\n- next: after {n}\n- attempt: main\n"))
    }));
}

#[test]
fn a_secret_is_refused_before_anything_is_written_or_run() {
    let repo = Sandbox::on_attempt();
    let before = repo.everything();
    repo.scratch(&["log", "add", &token()]).refused().omits(&token());
    repo.scratch(&["log", "add", "x", "--next", &token(), "--", "touch", "ran"]).refused();
    assert_eq!(repo.everything(), before);
    repo.scratch(&["log", "add", "printed", "--", "echo", &token()]).ok().omits(&token());
    assert!(!repo.read("LOG.md").contains(&token()));
}

#[cfg(unix)]
#[test]
fn add_and_resume_work_with_a_read_only_git_directory() {
    let repo = Sandbox::on_attempt();
    let ran = repo.sh("trap 'chmod -R u+w .git' EXIT; chmod -R a-w .git; git scratch log add 'in a sandbox'; git scratch resume");
    ran.ok().says("- in a sandbox").omits("denied");
}

#[test]
fn add_keeps_every_byte_and_the_line_ends() {
    let repo = Sandbox::repo();
    let old = b"# Log\r\n\r\n## 2026-01-01 caf\xe9\r\n* one";
    repo.write("log.md", old);
    repo.scratch(&["log", "add", "two"]).ok().says("log.md");
    let new = std::fs::read(repo.path("log.md")).unwrap();
    assert!(new.starts_with(old) && new.ends_with(b"\r\n* two\r\n* attempt: main\r\n"));
}

#[test]
fn add_builds_on_a_log_that_the_work_tree_lacks() {
    let repo = Sandbox::with_log();
    repo.sh("rm LOG.md; git scratch log add again").ok();
    assert!(repo.read("LOG.md").contains("an old note"));
}

#[test]
fn a_newest_first_log_grows_on_top_unless_it_is_append_only() {
    for (policy, is_on_top) in [("grow-only", true), ("append-only", false)] {
        let repo = Sandbox::repo();
        repo.write(".scratch.toml", format!("[log]\npolicy = '{policy}'\n"));
        repo.write(
            "LOG.md",
            "# Log\n\n## 2026-01-04 d\n\n## 2026-01-03 c\n\n## 2026-01-02 b\n\n## 2026-01-01 a\n",
        );
        repo.sh("git scratch log add one; git scratch log add two --next three").ok();
        assert_eq!(repo.read("LOG.md").ends_with("a\n"), is_on_top);
        let entries = repo.prelude()["entries"].to_string();
        assert!(
            entries.find("01-04") < entries.find("- one")
                && entries.find("- one") < entries.find("- two"),
            "{entries}"
        );
    }
}

#[test]
fn rotation_leaves_progress_base_failures_and_canon() {
    let repo = Sandbox::on_attempt();
    repo.append("LOG.md", "\n## 2026-05-15 decided\n<!-- canon -->\nNo ORM.\n<!-- /canon -->\n");
    repo.sh("git scratch step done 1 --evidence seen; git scratch log add tried --failed 'it locks'; git scratch log add last").ok();
    let facts =
        || ["base", "plan", "failures", "next", "attempt"].map(|key| repo.prelude()[key].clone());
    let before = facts();
    repo.scratch(&["log", "rotate", "--keep", "1"]).ok().says("Moved 4 entries");
    assert_eq!(facts(), before);
    repo.commit("Rotate").ok();
    assert_eq!(facts(), before);
    let log = repo.read("LOG.md");
    assert!(log.starts_with("# Log\n") && log.contains("No ORM") && !log.contains("it locks"));
    repo.scratch(&["log", "rotate"]).ok().says("Nothing to move");
}
