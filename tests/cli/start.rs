use crate::sandbox::{Sandbox, token};
use crate::story::{NAME, PLAN};

#[test]
fn it_commits_the_plan_and_a_first_entry_and_nothing_else() {
    let repo = Sandbox::with_log();
    repo.write("plan.md", PLAN);
    repo.sh("echo a > staged; git add staged; echo b >> README.md; git scratch start")
        .ok()
        .says(NAME);
    assert_eq!(
        repo.sh("git branch --show-current; git show --name-only --format=").text(),
        format!("{NAME}\nLOG.md\nplan.md")
    );
    assert_eq!(repo.sh("git status --porcelain").ok().stdout, " M README.md\nA  staged\n");
    assert!(
        repo.read("LOG.md").ends_with(&format!(
            "- event: start\n- plan: plan.md\n- base: main\n- attempt: {NAME}\n"
        ))
    );
}

#[test]
fn a_name_that_was_ever_taken_gets_a_number() {
    let repo = Sandbox::with_log();
    repo.write("../plan.md", PLAN);
    let start = "git scratch start 'A/b' --plan ../plan.md";
    repo.sh(&format!("{start}; git scratch abandon -m no; {start}; git switch -q main"))
        .ok()
        .says("a-b-2 from");
    repo.sh(&format!("{start}; git scratch finish -m enough; git switch -q main; git merge -q -; git branch -d @{{-1}}")).ok();
    repo.sh(start).ok().says("feat/plan-2026-05-15-a-b-4 from main");
}

#[test]
fn an_earlier_plan_is_archived_under_its_attempts_name() {
    let repo = Sandbox::on_attempt();
    repo.write("../v2.md", PLAN.replace("Report", "Export"));
    repo.sh("git scratch plan revise ../v2.md -m scope; git scratch step done 1 --evidence seen; git commit -qam Work").ok();
    repo.sh("git switch -q main; git merge -q -").ok();
    assert_eq!(repo.steps_done(), "1");
    repo.write("plan.md", "# Second\n\n1. One\n2. Two\n");
    repo.scratch(&["start"]).ok().says("second from main");
    assert_eq!(repo.read(&format!(".scratch/archive/{NAME}/plan.md")), PLAN);
    assert!(!repo.path("plan-v2.md").exists());
    assert_eq!((&*repo.steps_done(), &*repo.sh("git status --porcelain").text()), ("", ""));
}

#[test]
fn it_starts_from_another_base_and_in_a_worktree() {
    let repo = Sandbox::on_attempt();
    repo.sh("echo a > work; git add work; git commit -qm Work").ok();
    let before = repo.sh("git status -sb").text();
    repo.scratch(&["start", "beside", "--base", "main", "--worktree", "../beside"]).ok();
    assert_eq!(repo.sh("git status -sb").text(), before);
    let beside = repo.at("../beside");
    assert_eq!((beside.read("plan.md"), beside.path("work").exists()), (PLAN.into(), false));
    assert_eq!(beside.prelude()["base"], "main");
    repo.sh("git switch -q main").ok();
    beside.scratch(&["abandon", "-m", "no"]).ok().says("detached");
    assert!(beside.path("README.md").exists());

    repo.sh("git switch -q -").ok();
    repo.write("plan.md", "# Other\n");
    repo.scratch(&["start", "--base", "main"]).ok().says("other from main");
    assert_eq!(repo.sh(&format!("git show {NAME}:plan.md")).ok().stdout, PLAN);
}

#[test]
fn bad_input_changes_nothing() {
    let repo = Sandbox::with_log();
    repo.scratch(&["start"]).exits(2).says("plan init");
    repo.write("plan.md", PLAN);
    repo.write("../other.md", "# Other\n");
    repo.write("../secret.md", token());
    let before = repo.everything();
    repo.scratch(&["start", "--plan", "../other.md"]).refused().says("would lose it");
    repo.scratch(&["start", "--plan", "../secret.md"]).refused().omits(&token());
    repo.scratch(&["start", "--base", "nowhere"]).exits(2).says("names no commit");
    repo.scratch(&["start", "--worktree", "."]).exits(2).says("already exists");
    assert_eq!(repo.everything(), before);
    repo.scratch(&["start", "--plan", "plan.md"]).ok();
}

#[test]
fn a_workflow_that_fails_halfway_leaves_the_repository_as_it_was() {
    let repo = Sandbox::on_attempt();
    repo.write("../v2.md", "# Other\n");
    repo.sh("git scratch log add uncommitted; echo a > staged; git add staged; echo b > staged; echo c > untracked").ok();
    repo.refuse_commits();
    let before = repo.everything();
    for command in [
        "start --plan ../v2.md",
        "start x --worktree ../x",
        "plan revise ../v2.md -m why",
        "finish -m why",
        "retry",
    ] {
        repo.sh(&format!("git scratch {command}")).refused().says("lint failed").says("as it was");
        assert_eq!(repo.everything(), before, "{command}");
    }
    repo.sh("rm .git/hooks/pre-commit; git config user.name ''").ok();
    for command in ["start x", "abandon -m why", "retry", "finish -m why"] {
        repo.sh(&format!("git scratch {command}")).exits(2).says("git config user.name");
        assert_eq!(repo.everything(), before, "{command}");
    }
}

#[test]
fn a_rebase_in_progress_is_named() {
    let repo = Sandbox::on_attempt();
    repo.sh("GIT_SEQUENCE_EDITOR='echo break >>' git rebase -qi main").ok();
    for command in ["start x", "abandon -m why", "retry", "finish -m why"] {
        repo.sh(&format!("git scratch {command}")).refused().says("git rebase --abort");
    }
    repo.scratch(&["resume"])
        .ok()
        .says("a rebase is in progress")
        .says(&format!("Attempt: {NAME}"));
}

#[test]
fn a_hook_may_add_an_entry_while_a_workflow_commits() {
    let repo = Sandbox::with_log();
    repo.write(".git/hooks/post-commit", "#!/bin/sh\ngit scratch log add committed\n");
    repo.sh("chmod +x .git/hooks/post-commit; git scratch start x").ok();
    assert!(repo.read("LOG.md").contains("- committed"));
}

#[test]
fn attempts_work_in_a_sparse_checkout_that_lacks_their_files() {
    let repo = Sandbox::repo();
    repo.write(
        ".scratch.toml",
        "[log]\npath = 'notes é/LOG.md'\n[plan]\npath = 'notes é/plan.md'\n",
    );
    repo.write("notes é/LOG.md", "# Log\n\n## 2026-01-01 old\n");
    repo.write("../plan.md", PLAN);
    repo.sh("git add -A; git commit -qm Notes; git sparse-checkout set --sparse-index src").ok();
    repo.sh("git scratch start --plan ../plan.md; git scratch step done 1 --evidence seen; git scratch retry").ok();
    repo.sh("git sparse-checkout reapply; git scratch finish -m enough").ok();
    assert_eq!(
        repo.sh("git diff --stat main HEAD -- 'notes é'; git status --porcelain").text(),
        ""
    );
}
