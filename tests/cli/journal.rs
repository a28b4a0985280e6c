//! Entries that vanish without a commit. The clock stands still, so all have the same heading.

use crate::sandbox::{Sandbox, token};

fn after(script: &str) -> Sandbox {
    let repo = Sandbox::guarded();
    repo.sh(&format!("git scratch log add 'the precious one'; {script}")).ok();
    repo
}

#[test]
fn a_lost_entry_is_reported_and_comes_back_once() {
    for loss in [
        "git reset -q --hard",
        "git restore LOG.md",
        "git restore LOG.md; git scratch log add other; git commit -qam x",
        "git stash -q; git scratch resume; git stash drop -q",
        "git commit -qam x; git reset -q --hard HEAD~",
        "git commit -qam x; git scratch resume; git reset -q --hard HEAD~; git scratch log add other",
        "git commit -qam x; git commit -q --allow-empty -m y; git rebase -q --onto HEAD~2 HEAD~",
        "git switch -qc side; git commit -qam x; git switch -q main; git scratch resume; git branch -qD side",
        "git commit -qam x; rm -r .git/scratch; git reset -q --hard HEAD~",
        "git restore LOG.md; git scratch repair --forget; printf '## by hand\n- the precious one\n' >> LOG.md
         git scratch resume; git restore LOG.md",
    ] {
        let repo = after(loss);
        repo.scratch(&["resume"]).ok().says("1 log entry lost").says("git scratch repair");
        repo.sh("git scratch repair; git scratch repair; git commit -qm Back; git scratch repair").ok();
        assert_eq!(repo.read("LOG.md").matches("precious").count(), 1, "{loss}");
        repo.sh("git push -q; git scratch resume").ok().omits("lost");
    }
}

#[test]
fn everyday_work_raises_no_alarm() {
    for work in [
        "git stash -q",
        "git switch -qc side; git commit -qam x; git switch -q main",
        "sed -i.bak s/precious/dear/ LOG.md",
        "sed -i.bak s/precious/dear/ LOG.md; git commit -qam x",
        "sed -i.bak 's/— note/a typo/' LOG.md",
        "git commit -qam x; sed -i.bak s/precious/dear/ LOG.md; git commit -qan --amend -m x",
        "git commit -qam x; sed -i.bak s/precious/dear/ LOG.md; git scratch resume; git restore .",
        "git commit -qam x; sed -i.bak /precious/d LOG.md; git scratch repair",
        "git commit -qam x; sed -i.bak /precious/d LOG.md; git commit -qnam y; git reset --hard @~",
        "git commit -qam x; git reset -q --soft HEAD~",
        "git commit -qam x; git commit -q --amend -m y",
        "git scratch log rotate --keep 0; git add .scratch",
        "git stash -q; git worktree add -q ../other; git -C ../other stash pop -q",
        "git scratch start; git scratch log add more; git scratch abandon -m no",
        "git scratch start; git scratch log add more; git scratch retry",
        "git scratch start; git scratch log add more; git scratch finish -m ok; git switch -q main
         git merge -q --squash -; git commit -qm x; git branch -qD @{-1}",
    ] {
        let repo = after(work);
        assert!(!repo.scratch(&["resume"]).text().contains(" lost "), "{work}");
        repo.scratch(&["repair"]).ok().says("Nothing to repair");
    }
}

#[test]
fn what_was_approved_forgotten_or_secret_never_comes_back() {
    let remove = "git show origin/main:LOG.md > LOG.md; git add -A";
    for removal in [
        format!("git commit -qam x; {remove}; git scratch approve --rewrite -m private"),
        format!("git commit -qam x; {remove}; git scratch approve --rewrite --amend -m private"),
        format!(
            "git commit -qam x; {remove}; git commit -qnm y; git scratch approve --accept HEAD -m ok"
        ),
        "echo > LOG.md; git add -A; git scratch approve --rewrite -m 'start afresh'".into(),
        "git restore LOG.md; git scratch repair --forget".into(),
        "git commit -qam x; git reset -q --hard HEAD~; git scratch repair --forget".into(),
        format!(
            "echo {} >> LOG.md; git commit -qnam x; rm -r .git/scratch; git reset -q --hard HEAD~",
            token()
        ),
    ] {
        let repo = after(&removal);
        repo.scratch(&["resume"]).ok().omits("lost");
        repo.scratch(&["repair"]).ok().says("Nothing to repair");
        assert_eq!(repo.sh("grep -rl precious .git/scratch LOG.md").stdout, "", "{removal}");
    }
}

#[test]
fn a_damaged_journal_is_begun_anew_and_a_newer_one_is_left_alone() {
    let repo =
        after("echo '{' > .git/scratch/journal.json; git scratch resume; git restore LOG.md");
    repo.scratch(&["resume"]).ok().says("1 log entry lost");
    repo.write(".git/scratch/journal.json", "{\"version\":2}");
    repo.sh("git scratch log add more; cat .git/scratch/journal.json").ok().says("{\"version\":2}");
}
