//! `pre-push`: what skipped the commit hooks, and what a forced push would drop.

use crate::sandbox::{Sandbox, token};

const ADD: &str = "git scratch log add third; git commit -qam Third";

#[test]
fn what_skips_the_hooks_is_refused_at_push_under_any_name() {
    for way in [
        "echo > LOG.md; git commit -qnam x".to_owned(),
        format!("{ADD}; git revert --no-edit HEAD"),
        "echo 1. Rest > plan.md; git commit -qnam x; git commit -q --allow-empty -m y".to_owned(),
        format!("echo {} >> LOG.md; git commit -qnam x", token()),
    ] {
        let repo = Sandbox::guarded();
        repo.sh(&way).ok();
        for target in ["main", "HEAD:refs/heads/new", "HEAD:refs/tags/v1"] {
            repo.sh(&format!("git push -q origin {target}")).refused().says("in commit");
        }
    }
}

#[test]
fn a_finding_that_is_healed_or_accepted_blocks_nothing() {
    for way_out in [
        "git revert --no-edit HEAD",
        "git checkout -q HEAD~ .; git commit -qm Undo",
        "git scratch repair; git commit -qm Repair",
        "git scratch approve --accept HEAD -m 'not needed'; git rebase -q --force-rebase origin/main",
    ] {
        for harm in ["echo > LOG.md", "sed -i.bak s/Never/Do/ TASKS.md"] {
            let repo = Sandbox::guarded();
            repo.sh(&format!("{harm}; git commit -qnam x; {way_out}")).ok();
            repo.sh("git push -q").silent();
        }
    }
}

#[test]
fn refs_that_no_other_hook_reads_raise_no_complaint() {
    let repo = Sandbox::guarded();
    // More than a pipe holds, with SIGPIPE ignored as git 2.56 leaves it.
    repo.sh(
        "printf '%100000s\\n' '' > ../refs; trap '' PIPE; .git/hooks/pre-push origin < ../refs",
    )
    .silent();
}

#[test]
fn a_forced_push_keeps_what_the_remote_had() {
    let repo = Sandbox::guarded();
    repo.sh(&format!("{ADD}; git push -q")).ok();
    repo.sh("git commit -q --amend -m Reworded; git push -qf").silent();
    repo.sh("git reset -q --hard HEAD~; git push -qf").refused().says("third").says("git merge");
    repo.sh("git scratch approve --rewrite -m 'a wrong entry'; git push -qf").ok();
    repo.sh(&format!("{ADD}; git push -q; git reset -q --hard HEAD~; git commit -q --amend --allow-empty -m 'x\n\nScratch-Rewrite: a wrong entry'")).ok();
    repo.sh("git push -qf").refused();
    repo.sh("git push -q origin origin/main:refs/heads/side; git push -q origin :side").silent();
}

#[test]
fn an_approved_commit_excuses_only_its_own_change_in_a_forced_push() {
    let repo = Sandbox::guarded();
    repo.sh(&format!("{ADD}; git push -q; git reset -q --hard HEAD~")).ok();
    repo.edit("TASKS.md", "Never", "Rarely");
    repo.commit("x\n\nScratch-Canon: agreed").silent();
    repo.sh("git push -qf").refused().says("LOG.md").omits("TASKS.md");
    repo.sh("git rebase -q origin/main; git push -q; git commit -q --amend --no-edit --date=2001-01-01; git push -qf").silent();
}

#[test]
fn with_signers_a_marker_counts_only_under_a_listed_key() {
    let repo = Sandbox::guarded();
    repo.sh("for key in owner other; do ssh-keygen -q -t ed25519 -N '' -f ../$key; done
         git config gpg.format ssh; git config user.signingKey \"$PWD/../owner\"
         echo \"test@example.invalid $(cat ../owner.pub)\" > signers
         printf '[approval]\\nsigners = \"signers\"\\n' >> .scratch.toml
         git add -A; git scratch approve --canon -m 'approvals are signed'; git push -q
         echo 1. Rest > plan.md; git commit -qam 'x\n\nScratch-Canon: trust me'")
        .ok();
    repo.sh("git push -q").refused().says("no listed signer");
    repo.sh("git commit -q --amend --no-edit -S\"$PWD/../other\"; git push -q").refused();
    repo.sh("git commit -q --amend --no-edit -S; git push -q").silent();
    repo.sh(
        "echo 2. More >> plan.md; git add -A; git scratch approve --canon -m more; git push -q",
    )
    .ok();
}
