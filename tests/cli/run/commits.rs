//! `run --commit`

use super::{CLOSE_STEP, planned, run, with_plan};
use crate::sandbox::Sandbox;

fn work() -> String {
    format!("echo 'made ' >\"part $GIT_SCRATCH_ITEM\"; {CLOSE_STEP}")
}

fn add_hook(repo: &Sandbox, script: &str) {
    repo.write("../hooks/pre-commit", format!("#!/bin/sh\n{script}\n"));
    repo.sh("chmod +x ../hooks/pre-commit && git config core.hooksPath ../hooks").ok();
}

#[test]
fn the_users_files_and_nested_worktrees_stay_out() {
    let repo = planned();
    repo.write(".env", "A=1\n");
    repo.write("staged*.txt", "mine\n");
    repo.append("README.md", "mine\n");
    repo.sh("git add staged* && git worktree add -q trees/one -b one").ok();
    let agent = format!("git init -q trees/two; echo more >>README.md; {}", work());
    run(&repo, &["--commit"], &agent).ok().says("not committed: README.md");
    let left = " M README.md\nA  staged*.txt\n?? .env\n?? trees/\n";
    assert_eq!(repo.sh("git status --porcelain").stdout, left);
}

#[test]
fn what_the_agent_stages_of_the_users_stays_out_too() {
    let repo = planned();
    repo.write(".env", "A=1\n");
    let agent = format!("git worktree add -q --detach t$GIT_SCRATCH_ITEM; {}; git add -A", work());
    run(&repo, &["--commit"], &agent).ok().omits("work of yours");
    repo.sh("git ls-tree --name-only HEAD").says("part 3").omits(".env").omits("t1");
}

#[test]
fn a_file_of_the_users_stays_out_when_a_turn_moves_it() {
    let repo = planned();
    repo.write("mine.txt", "private\n");
    let agent = format!("mkdir -p d; [ ! -e mine.txt ] || mv mine.txt d/; {}", work());
    run(&repo, &["--commit"], &agent).ok().says("not committed: d/mine.txt");
    assert_eq!(repo.sh("git status --porcelain").text(), "?? d/");
}

#[test]
fn renames_and_deletions_are_committed() {
    let repo = planned();
    let agent = format!(
        "case $GIT_SCRATCH_ITEM in 1) git mv README.md a;; 2) mv a b;; 3) rm b;; esac; {CLOSE_STEP}"
    );
    run(&repo, &["--commit"], &agent).ok();
    assert_eq!(repo.sh("git status --porcelain").text(), "");
}

#[test]
fn subjects_are_conventional_and_short() {
    let repo = with_plan(&format!("# Plan\n\n1. {}.\n", "Ünïcode and more ".repeat(20)));
    run(&repo, &["--commit"], &work()).ok();
    let subject = repo.sh("git log -1 --format=%s").text();
    assert!(subject.starts_with("chore: close step 1 (") && subject.len() <= 100, "{subject}");
}

#[test]
fn it_tries_once_more_after_a_hook_that_fixes_files() {
    let repo = planned();
    add_hook(
        &repo,
        "for f in part*; do grep -q ' $' \"$f\" && echo made >\"$f\" && exit 1; done; exit 0",
    );
    run(&repo, &["--commit"], &work()).ok();
    assert_eq!(repo.sh("git show 'HEAD:part 3'").stdout, "made\n");
}

#[test]
fn a_refused_commit_stops_it_and_is_made_by_the_next_run() {
    let repo = planned();
    add_hook(&repo, "echo not today; exit 1");
    run(&repo, &["--commit"], &work()).refused().says("not today").omits("turn 2");
    add_hook(&repo, "true");
    run(&repo, &["--commit"], &work()).ok();
    assert_eq!(repo.sh("git status --porcelain").text(), "");
}

#[test]
fn each_turn_is_told_the_same_changes_as_resume_counts() {
    let repo = with_plan("# Tea\n\n1. A\n2. B\n3. C\n4. D\n5. E\n");
    let agent = format!(
        "counts() {{ sed -n '/^# Committed since/,/^$/p' | grep .; }}; counts >>../told; \
         git scratch resume | counts >>../counted; \
         case $GIT_SCRATCH_ITEM in \
         1) seq 3 >pot; seq 2 >'*'; seq 4 >lid;; \
         2) rm pot; mkdir pot; seq 5 >pot/tea; echo more >>'*';; \
         3) rm lid; git mv pot/tea cup;; \
         4) seq 60 | xargs touch;; \
         esac; {CLOSE_STEP}"
    );
    run(&repo, &["--commit"], &agent).ok();
    assert!(repo.read("../told").contains("pot/tea +5 -0"));
    assert_eq!(repo.read("../told"), repo.read("../counted"));
}
