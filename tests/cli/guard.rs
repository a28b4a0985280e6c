//! The commit hooks, through real `git commit`. Each refusal stands beside its nearest honest change.

use crate::sandbox::{Sandbox, token};
use crate::story::{LOG, TASKS};

const WIPE: &str = "echo '# Log' > LOG.md";

#[test]
fn a_loss_is_refused_however_it_is_committed() {
    for way in [
        "echo '# Log' > LOG.md; git add -A; git commit -qm x",
        "echo '# Log' > LOG.md; git commit -qam x",
        "echo '# Log' > LOG.md; git commit -qm x LOG.md",
        "echo '# Log' > LOG.md; mkdir d; cd d; git commit -qm x ../LOG.md",
        "echo '# Log' > LOG.md; git commit -qa --amend --no-edit",
        "echo '# Log' > LOG.md; git commit -qam x -m 'Scratch-Rewrite:'",
        "git mv LOG.md OLD.md; git commit -qm x",
        "git rm -q --cached LOG.md; git commit -qm x",
        "git mv LOG.md OLD.md; ln -s OLD.md LOG.md; git add -A; git commit -qm x",
        "git mv LOG.md OLD.md; mkdir LOG.md; git mv OLD.md LOG.md/; git commit -qm x",
        "echo '# Log' > LOG.md; git add -A; git show HEAD:LOG.md > LOG.md; git commit -qm x",
        "echo '# Log' > LOG.md; git rm -q .scratch.toml; git commit -qam x",
    ] {
        let repo = Sandbox::guarded();
        let head = repo.head();
        repo.sh(way).refused().says("LOG.md:").says("git scratch repair");
        assert_eq!(repo.head(), head, "{way}");
    }
}

#[test]
fn a_refusal_names_the_line_and_shows_the_text() {
    let repo = Sandbox::guarded();
    repo.edit("LOG.md", "- chose SQLite\n", "");
    repo.commit("x").refused().says("LOG.md:4: lost 1 line of 1 entry").says("-- chose SQLite");
}

#[test]
fn honest_changes_pass_in_silence() {
    for text in [
        format!("{LOG}\n## third\n- more\n"),
        format!("{LOG}- the last entry goes on\n"),
        LOG.replace('\n', "\r\n"),
        LOG.replace('\n', "  \n"),
        format!("\u{feff}{}", LOG.trim_end()),
        format!("{LOG}\n## third\n```\nan open fence\n\n## fourth\n"),
    ] {
        let repo = Sandbox::guarded();
        repo.write("LOG.md", &text);
        repo.commit("x").silent();
        repo.append("LOG.md", "\n## last\n");
        repo.commit("y").silent();
        repo.scratch(&["verify"]).ok().says("no findings");
    }
    let repo = Sandbox::guarded();
    repo.sh(&format!("{WIPE}; echo a > a; git add a; git commit -qm x")).silent();
    repo.sh("git add LOG.md; echo b > a; git commit -qm y a").silent();
}

#[test]
fn entries_may_move_to_an_archive_but_only_whole() {
    let first = "## 2026-05-01 first\n- chose SQLite\n- tests pass\n";
    let repo = Sandbox::guarded();
    repo.edit("LOG.md", first, "");
    repo.write(".scratch/archive/old.md", first.replace("- tests pass\n", ""));
    repo.commit("x").refused();
    repo.write(".scratch/archive/old.md", first);
    repo.commit("x").silent();
    repo.sh("git rm -q .scratch/archive/old.md; git commit -qm y").refused().says("old.md");
}

#[test]
fn canon_the_plan_and_the_config_need_their_marker() {
    for (path, old, new) in [
        ("TASKS.md", "Never drop", "Do drop"),
        ("TASKS.md", "## Queue\n", "## Queue\n<!-- canon -->\nmine\n<!-- /canon -->\n"),
        ("plan.md", "Schema", "Rest"),
        (".scratch.toml", "\"append-only\"", "\"free\""),
    ] {
        let repo = Sandbox::guarded();
        repo.edit(path, old, new);
        repo.commit("x").refused().says(path).says("approve --canon");
        repo.commit("x\n\nScratch-Rewrite: the wrong kind").refused();
        repo.commit("x\n\n# Scratch-Canon: a comment").refused();
        repo.commit("x\n\n    Scratch-Canon: the owner said so").silent();
        repo.scratch(&["verify"]).ok().says("approved").says("the owner said so");
    }
    let repo = Sandbox::guarded();
    repo.write("TASKS.md", TASKS.replace("- [ ] one", "- [x] other"));
    repo.commit("x").silent();
    repo.write("plan-v2.md", "1. Rest\n");
    repo.commit("x").refused().says("new version of the plan");
}

#[test]
fn a_secret_is_refused_and_never_echoed() {
    let repo = Sandbox::guarded();
    repo.append("LOG.md", format!("- used {}\n", token()));
    repo.commit("x\n\nScratch-Rewrite: no").refused().says("GitHub token").omits(&token());
    repo.sh("git commit -qnm x; git scratch verify --json").refused().omits(&token());
    repo.edit("LOG.md", &token(), "a token");
    repo.commit("Take it out").silent();
    repo.scratch(&["verify"]).refused().says("revoke").omits(&token());
    repo.append("LOG.md", format!("- {} scratch:allow-secret\n", token()));
    repo.commit("x").silent();
}

#[test]
fn conflict_markers_may_go_but_not_come() {
    let repo = Sandbox::guarded();
    repo.append("LOG.md", "<<<<<<< HEAD\n## a\n=======\n## b\n>>>>>>> side\n");
    repo.commit("x").refused().says("conflict markers");
    repo.sh("git commit -qnm x").ok();
    repo.write("LOG.md", format!("{LOG}## a\n## b\n"));
    repo.commit("y").silent();
    repo.scratch(&["verify"]).ok().says("healed");
}

#[test]
fn a_broken_config_is_refused_and_one_that_got_in_can_be_mended() {
    let repo = Sandbox::guarded();
    repo.append(".scratch.toml", "[oops\n");
    repo.commit("x\n\nScratch-Canon: why").refused().says("does not parse");
    repo.sh("git commit -qnm x; echo a > a; git add a; git commit -qm Work").silent();
    repo.sh(&format!("{WIPE}; git commit -qam x")).refused().says("append-only");
    repo.sh("git restore LOG.md; git scratch repair; git commit -qm Mend; git push -q").ok();
}

#[test]
fn bytes_that_are_not_text_are_guarded_one_by_one() {
    let repo = Sandbox::guarded();
    repo.append("LOG.md", b"- caf\xe9\n");
    repo.commit("x").silent();
    repo.sh("git scratch log add more; git commit -qam y").ok();
    let bytes = std::fs::read(repo.path("LOG.md")).unwrap();
    repo.write("LOG.md", Vec::from_iter(bytes.iter().map(|b| if *b == 0xe9 { 0xe8 } else { *b })));
    repo.commit("z").refused();
    repo.scratch(&["repair"]).ok();
    assert!(std::fs::read(repo.path("LOG.md")).unwrap().starts_with(&bytes));
}

#[test]
fn a_file_past_the_limit_is_refused_with_the_way_out() {
    let repo = Sandbox::guarded();
    repo.sh("dd if=/dev/zero of=LOG.md bs=1 count=0 seek=67108865 2>/dev/null").ok();
    repo.commit("x").refused().says("64 MiB").says("archive");
    repo.scratch(&["log", "add", "more"]).refused().says("64 MiB");
}

#[test]
fn the_rewrite_of_a_long_log_is_told_on_one_screen() {
    let repo = Sandbox::guarded();
    let log =
        |word| String::from_iter((0..3000).map(|n| format!("\n## entry {n}\n- {word} {n}\n")));
    repo.append("LOG.md", log("did"));
    repo.commit("x").silent();
    repo.write("LOG.md", log("undid"));
    assert!(repo.commit("y").refused().stderr.lines().count() <= 24);
}

/// Appends pass, a wipe is refused and repaired, and one that skipped the hooks is found.
fn holds_in(repo: &Sandbox, log: &str) {
    repo.sh("git scratch install; git scratch log add 'a new entry'; git commit -qam x").ok();
    repo.scratch(&["resume"]).ok().says("a new entry").omits("# Warnings");
    repo.write(log, "");
    repo.sh("git commit -qam x").refused().says(log);
    repo.sh("git commit -qnam x; git scratch verify").refused();
    repo.sh("git scratch repair; git commit -qm y; git scratch verify").ok().says("healed");
    repo.sh("git scratch log add dropped; git commit -qam x; git reset -q --hard HEAD~").ok();
    repo.scratch(&["resume"]).ok().says("1 log entry lost");
}

#[test]
fn it_holds_in_worktrees_and_in_shallow_partial_and_sparse_clones() {
    let origin = Sandbox::guarded();
    origin.sh("mkdir d; echo a > d/a; git add d; git commit -qm d; git config uploadpack.allowFilter true").ok();
    for (at, make) in [
        "git clone -q --depth 1 \"file://$PWD\" ../0",
        "git clone -q --filter=blob:none \"file://$PWD\" ../1",
        "git clone -q . ../2; git -C ../2 sparse-checkout set --sparse-index none",
        "git clone -q . ../3; git -C ../3 update-index --split-index --index-version 4",
        "git clone -q -c core.autocrlf=true . ../4",
        "git worktree add -q ../5",
    ]
    .into_iter()
    .enumerate()
    {
        origin.sh(make).ok();
        holds_in(&origin.at(&format!("../{at}")), "LOG.md");
    }
}

#[test]
fn it_holds_with_sha256_reftable_and_odd_paths() {
    for format in ["--object-format=sha256", "--ref-format=reftable"] {
        let repo = Sandbox::empty();
        // Reftable came with git 2.45.
        if repo.sh(&format!("git init -q {format}")).code == Some(0) {
            repo.scratch(&["init", "--log", "my notes/journal é.md"]).ok();
            holds_in(&repo, "my notes/journal é.md");
        }
    }
}

#[test]
fn it_holds_with_what_editors_and_servers_put_in_the_environment() {
    for name in ["GIT_LITERAL_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_NAMESPACE"] {
        let repo = Sandbox::guarded().with_env(name, "1");
        repo.scratch(&["start", "next"]).ok();
        holds_in(&repo, "LOG.md");
    }
}

#[test]
fn a_commit_with_a_malformed_author_is_judged_like_any() {
    let repo = Sandbox::guarded();
    repo.sh("git commit -q --allow-empty -m old; git cat-file commit HEAD | sed 's/^author .*/author Nobody/' > ../commit").ok();
    repo.sh(
        "git reset -q $(git hash-object -t commit -w --literally ../commit); git switch -qc work",
    )
    .ok();
    holds_in(&repo, "LOG.md");
}

#[test]
fn an_encrypted_log_is_judged_as_text_and_never_merged_as_it_is_stored() {
    let repo = Sandbox::guarded();
    repo.sh(
        r#"git config filter.crypt.clean "printf '\0GITCRYPT\0'; od -An -v -to1 | tr -d '\n'""#,
    )
    .ok();
    repo.sh(r#"git config filter.crypt.smudge 'printf "$(tail -c +11 | tr " " "\134")"'"#).ok();
    repo.sh("echo 'LOG.md filter=crypt' > .gitattributes; git add --renormalize .").ok();
    repo.commit("Encrypt the log").silent();
    repo.sh("git cat-file blob HEAD:LOG.md").says("GITCRYPT").omits("# Log");
    repo.sh(
        "git switch -qc side; git scratch log add theirs; git commit -qam x; git switch -q main",
    )
    .ok();
    holds_in(&repo, "LOG.md");
    repo.sh("git merge side").refused().says("CONFLICT");
}

#[test]
fn a_replace_ref_hides_nothing() {
    let repo = Sandbox::guarded();
    repo.sh(&format!("git commit -q --allow-empty -m fine; git branch fine; git reset -q HEAD~; {WIPE}; git commit -qnam x")).ok();
    repo.sh("git replace HEAD fine; git scratch verify").refused();
    repo.sh("git push -q").refused().says("LOG.md");
}

#[test]
fn history_from_before_init_and_old_branches_pass() {
    let repo = Sandbox::repo();
    repo.write("LOG.md", LOG);
    repo.sh(&format!(
        "git add -A; git commit -qm Log; git branch old; {WIPE}; git commit -qam Wipe"
    ))
    .ok();
    repo.sh("git init -q --bare ../remote; git scratch init; git push -q ../remote main").ok();
    repo.sh(&format!("git switch -q old; {WIPE}; git commit -qam x; git push -q ../remote old"))
        .silent();
}
