//! Two branches that both wrote to the log and the lessons.

use crate::sandbox::Sandbox;

fn entry(name: &str) -> String {
    format!("## 2026-05-03 work\n- {name}\n- tests pass\n- next: 3\n")
}

fn add(repo: &Sandbox, name: &str) {
    repo.append("LOG.md", format!("\n{}", entry(name)));
    repo.scratch(&["lesson", "add", &format!("run make {name}"), "--source", "self"]).ok();
    repo.commit(name).silent();
}

/// On `main`, which has added a1 and a2 where `side` has added b1 and b2.
fn diverged() -> Sandbox {
    let repo = Sandbox::guarded();
    repo.sh("git switch -qc side").ok();
    ["b1", "b2"].iter().for_each(|name| add(&repo, name));
    repo.sh("git push -q origin side; git switch -q main").ok();
    ["a1", "a2"].iter().for_each(|name| add(&repo, name));
    repo.sh("git push -q").ok();
    repo
}

#[test]
fn every_way_to_combine_keeps_each_entry_whole_and_once() {
    for way in [
        "git merge -q --no-edit side",
        "git merge -q --no-edit -X theirs side",
        "git rebase -q side",
        "git merge -q --squash side; git commit -qm Squash",
        "git merge -q --squash side~; git commit -qm One; git merge -q --squash side; git commit -qm Two",
        "git cherry-pick side~ side",
        "git cherry-pick side; git merge -q --no-edit side",
        "git switch -q side; git merge -q --no-edit main; git switch -q main; git merge -q --no-edit side~; git merge -q --no-edit side",
        "git switch -q side; git merge -q --no-edit main; git switch -q main; git merge -q --squash side; git commit -qm Squash",
    ] {
        let repo = diverged();
        repo.sh(way).ok();
        for name in ["a1", "a2", "b1", "b2"] {
            let (log, lessons) = (repo.read("LOG.md"), repo.read("AGENT_SCRATCHPAD.md"));
            assert_eq!(log.matches(&entry(name)).count(), 1, "{way}\n{log}");
            assert_eq!(lessons.matches(&format!("make {name}")).count(), 1, "{way}\n{lessons}");
        }
        repo.sh("git push -qf").silent();
        repo.scratch(&["verify"]).ok().says("no findings");
        repo.scratch(&["resume"]).ok().omits("lost");
    }
}

#[test]
fn a_lossy_merge_is_refused_and_can_be_repaired_before_or_after() {
    for way in [
        "git merge --no-edit -s ours $skip side",
        "echo 'LOG.md merge=union' >> .git/info/attributes; git merge --no-edit $skip side",
    ] {
        let repo = diverged();
        repo.sh(way).refused().says("LOG.md");
        repo.sh("git scratch repair; git commit -q --no-edit; git push -q").ok();

        let repo = diverged();
        repo.sh(&format!("skip=--no-verify; {way}; git push -q")).refused().says("LOG.md");
        repo.sh("git scratch repair; git commit -qm Repair; git push -q").ok();
        assert!(["a2", "b1", "b2"].iter().all(|name| repo.read("LOG.md").contains(&entry(name))));
    }
    diverged()
        .sh("git merge -q --squash side; git checkout -q HEAD LOG.md; git commit -qm x")
        .refused();
}

#[test]
fn a_merge_carries_approved_changes_and_slips_in_none() {
    let repo = diverged();
    repo.sh("git switch -q side; sed -i.bak s/Never/Rarely/ TASKS.md; sed -i.bak /SQLite/d LOG.md; rm *.bak").ok();
    repo.sh("git add -A; git scratch approve --canon --rewrite -m agreed; git switch -q main").ok();
    repo.sh("git merge -q --no-commit side; echo 4. Rest >> plan.md; git commit -qam x").refused();
    repo.sh("git scratch repair; git commit -q --no-edit; git push -q").ok();
    assert!(repo.read("TASKS.md").contains("Rarely") && !repo.read("LOG.md").contains("SQLite"));
}

#[test]
fn without_the_binary_git_shows_both_sides() {
    let repo = diverged();
    repo.sh("git config scratch.binary /nowhere; mkdir ../bin; ln -s \"$(command -v git)\" ../bin")
        .ok();
    repo.sh("PATH=$PWD/../bin git merge side").refused().says("CONFLICT");
    let log = repo.read("LOG.md");
    assert!(log.contains("<<<<<<<") && log.contains(&entry("a2")) && log.contains(&entry("b2")));
}
