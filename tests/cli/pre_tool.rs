use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, token};

const LOG: &str = "# Log\n\n## 2026-05-14 — first\n- the kettle is blue\n";
const TASKS: &str = "# Tasks\n\n## §A CANON\n\nNever drop a table.\n\n## Queue\n\n- [ ] T1 Boil\n";
const GIST: &str = "5f3a9c0d1e2b4a6c8d7e9f0a1b2c3d4e";

fn guarded() -> Sandbox {
    let repo = Sandbox::repo();
    repo.write(".scratch.toml", "version = 1\n");
    repo.write("LOG.md", LOG);
    repo.write("TASKS.md", TASKS);
    repo.write("plan.md", "# Plan\n\n1. Boil water\n2. Pour it\n");
    repo.write(".scratch/archive/old/LOG.md", "## 2026-01-01\n- long ago\n");
    repo.write("src/main.rs", "fn main() {}\n");
    repo.commit("Keep a memory").ok();
    repo
}

/// The hook is started elsewhere, as a host may start it.
fn hook(repo: &Sandbox, flags: &[&str], tool: &str, input: Value) -> Ran {
    let input = json!({ "cwd": repo.dir, "tool_name": tool, "tool_input": input });
    let mut elsewhere = repo.clone();
    elsewhere.dir = repo.home();
    elsewhere.scratch_with_input(&[&["hook", "pre-tool"], flags].concat(), input.to_string())
}

fn call(repo: &Sandbox, tool: &str, input: Value) -> Ran {
    hook(repo, &[], tool, input)
}

#[track_caller]
fn decision(ran: &Ran) -> String {
    if ran.ok().stdout.is_empty() {
        ran.silent();
        return "pass".to_owned();
    }
    let reply = ran.json();
    let decision =
        reply.get("decision").unwrap_or(&reply["hookSpecificOutput"]["permissionDecision"]);
    decision.as_str().unwrap().to_owned()
}

#[track_caller]
fn assert_shell(repo: &Sandbox, expected: &str, scripts: &[&str]) {
    for script in scripts {
        let ran = call(repo, "Bash", json!({ "command": script }));
        assert_eq!(decision(&ran), expected, "{script}\n{}", ran.stdout);
    }
}

fn edit(path: &str, old: &str, new: &str) -> Value {
    json!({ "file_path": path, "old_string": old, "new_string": new })
}

#[test]
fn each_hosts_edit_tool_may_append_to_the_log_but_not_rewrite_it() {
    let repo = guarded();
    let patch = |body: &str| json!({ "command": format!("*** Begin Patch\n*** Update File: LOG.md\n@@\n{body}\n*** End Patch") });
    let write = |content: &str| json!({ "file_path": repo.path("LOG.md"), "content": content });
    let (rewrite, append) =
        (edit("LOG.md", "blue", "red"), edit("LOG.md", "blue\n", "blue\n\n## New\n"));
    for (tool, bad, good) in [
        ("Write", write("# Log\n"), write(&format!("{LOG}\n## New\n"))),
        ("write_file", write(""), write(&format!("{LOG}\n## New\n").replace('\n', "\r\n"))),
        ("Edit", rewrite.clone(), append.clone()),
        ("replace", rewrite.clone(), append.clone()),
        (
            "replace",
            edit("LOG.md", "  - the kettle is blue", "- red"),
            edit("src/main.rs", "absent", ""),
        ),
        (
            "MultiEdit",
            json!({ "file_path": "LOG.md", "edits": [append, rewrite] }),
            json!({ "file_path": "LOG.md", "edits": [rewrite, edit("", "red", "blue")] }),
        ),
        (
            "apply_patch",
            patch("-- the kettle is blue\n+- red"),
            patch(" - the kettle is blue\n+\n+## New"),
        ),
    ] {
        let denied = call(&repo, tool, bad);
        assert_eq!(decision(&denied), "deny", "{tool}");
        denied.says("LOG.md").says("git scratch log add");
        call(&repo, tool, good).silent();
    }
    assert_eq!(repo.read("LOG.md"), LOG);
}

#[test]
fn each_host_gets_its_own_reply_and_no_other_key() {
    let (repo, keys) =
        (guarded(), |v: &Value| json!(v.as_object().unwrap().keys().collect::<Vec<_>>()));
    let gemini = call(&repo, "replace", edit("LOG.md", "blue", "red")).json();
    assert_eq!(keys(&gemini), json!(["decision", "reason"]));
    let claude = call(&repo, "Edit", edit("LOG.md", "blue", "red")).json();
    assert_eq!(keys(&claude), json!(["hookSpecificOutput"]));
    let expected = json!(["hookEventName", "permissionDecision", "permissionDecisionReason"]);
    assert_eq!(keys(&claude["hookSpecificOutput"]), expected);
}

#[test]
fn a_patch_cannot_delete_replace_or_move_a_guarded_file() {
    let repo = guarded();
    for (expected, body) in [
        ("deny", "*** Delete File: LOG.md"),
        ("deny", "*** Add File: plan.md\n+1. Nothing"),
        ("deny", "*** Update File: src/../LOG.md\n*** Move to: old.md\n@@\n # Log"),
        ("deny", "*** Add File: a.txt\n+a\n*** Update File: plan.md\n@@ # Plan\n-2. Pour it"),
        ("pass", "*** Delete File: src/main.rs\n*** Add File: src/LOG.md\n+mine"),
        ("pass", "*** Update File: TASKS.md\n@@ ## Queue\n-- [ ] T1 Boil\n+- [x] T1 Boil"),
    ] {
        let patch = format!("*** Begin Patch\n{body}\n*** End Patch\n");
        assert_eq!(
            decision(&call(&repo, "apply_patch", json!({ "command": patch }))),
            expected,
            "{body}"
        );
        assert_shell(&repo, expected, &[&format!("apply_patch <<'EOF'\n{patch}EOF")]);
    }
}

#[test]
fn canon_plan_and_policy_hold_while_the_queue_moves() {
    let repo = guarded();
    for (expected, input) in [
        ("deny", edit("../TASKS.md", "Never", "Always")),
        ("deny", edit("../plan.md", "2. Pour it\n", "")),
        ("deny", edit("../plan-v2.md", "", "1. Rest\n")),
        ("deny", edit("../.scratch.toml", "1\n", "1\n[log]\npolicy = \"free\"\n")),
        ("pass", edit("../TASKS.md", "[ ] T1 Boil\n", "[x] T1 Boil\n- [ ] T2 Pour\n")),
        ("pass", edit("main.rs", "main", "start")),
    ] {
        assert_eq!(decision(&call(&repo.at("src"), "Edit", input.clone())), expected, "{input}");
    }
}

#[test]
fn an_edit_that_cannot_be_placed_in_a_guarded_file_is_denied() {
    let repo = guarded();
    let patch = "*** Begin Patch\n*** Update File: LOG.md\n@@\n-kettel\n*** End Patch";
    for (tool, input) in [
        ("Edit", edit("LOG.md", "kettel", "pot")),
        ("Edit", json!({ "path": "TASKS.md", "old_str": "Nevr", "new_str": "Always" })),
        ("edit", json!({ "filePath": "LOG.md", "oldString": "", "newString": "# Log" })),
        ("apply_patch", json!({ "patchText": patch })),
    ] {
        assert_eq!(decision(call(&repo, tool, input).says("exact text")), "deny");
    }
    call(&repo, "Edit", edit("src/main.rs", "kettel", "pot")).silent();
}

#[test]
fn a_plan_is_free_until_it_is_committed() {
    let repo = guarded();
    repo.sh("git rm -q plan.md && git commit -qm 'Drop the plan'").ok();
    repo.scratch(&["plan", "init", "Make tea"]).ok();
    call(&repo, "Write", json!({ "file_path": "plan.md", "content": "1. Boil\n" })).silent();
    assert_shell(&repo, "pass", &["sed -i s/tea/coffee/ plan.md", "rm plan.md"]);
}

#[test]
fn damage_may_be_undone() {
    let repo = guarded();
    repo.edit("LOG.md", "blue", "red");
    repo.edit("plan.md", "Pour", "Spill");
    call(&repo, "Edit", edit("LOG.md", "red", "blue")).silent();
    call(&repo, "Edit", edit("plan.md", "Spill", "Pour")).silent();
}

#[test]
fn an_entry_is_safe_before_it_is_committed() {
    let repo = guarded();
    repo.append("LOG.md", "\n## 2026-05-15 — second\n- the cups are green\n");
    let ran = call(&repo, "Write", json!({ "file_path": "LOG.md", "content": LOG }));
    assert_eq!(decision(&ran), "deny");
}

#[test]
fn a_secret_is_denied_and_not_repeated() {
    let ran = call(&guarded(), "Edit", edit("LOG.md", "blue\n", &format!("blue\n- {}\n", token())));
    assert_eq!(decision(ran.omits(&token())), "deny");
}

#[test]
fn a_file_is_judged_in_its_own_worktree() {
    let repo = guarded();
    repo.sh("git worktree add -q ../other").ok();
    assert_eq!(decision(&call(&repo, "Edit", edit("../other/LOG.md", "blue", "red"))), "deny");
}

#[test]
fn taking_the_guard_out_of_a_script_of_husky_needs_a_human() {
    let repo = guarded();
    repo.write(".husky/_/pre-commit", "sh .husky/pre-commit\n");
    repo.write(".husky/pre-commit", "npm test\ngit-scratch hook pre-commit\n");
    repo.sh("git config core.hooksPath .husky/_").ok();
    assert_shell(&repo, "ask", &["echo 'npm test' > .husky/pre-commit", "rm .husky/pre-commit"]);
    assert_shell(&repo, "pass", &["echo 'npm run lint' >> .husky/pre-commit"]);
}

#[test]
fn ways_round_the_hooks_are_denied() {
    assert_shell(
        &guarded(),
        "deny",
        &[
            "git commit --no-verify -m x",
            "git add -A && git commit -anm x",
            "git -C src push --no-veri",
            "cd src; env A=1 /usr/bin/git merge --no-verify topic",
            "bash -lc 'git commit -n'",
            "git -c core.hooksPath=/dev/null commit -m x",
            "git config core.hookspath /dev/null",
            "git config --local --unset core.hooksPath",
            "git config set core.hooksPath ''",
            "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0= git commit",
            "export HUSKY=0; git commit -m x",
            "if ! git commit -m x; then git commit -nm x; fi",
            "git commit -m x || git commit -nm x",
            "git scratch step done 1 -- git commit -n",
            "git scratch approve -m x && git push --no-verify",
            "printf '[core]\\nhooksPath = x\\n' >> .git/config",
        ],
    );
}

#[test]
fn emptying_a_guarded_file_is_denied() {
    let repo = guarded();
    assert_shell(
        &repo,
        "deny",
        &[
            "> LOG.md",
            "echo done >LOG.md",
            "cat > \"./LOG.md\" <<EOF\n# Log\nEOF",
            "f=LOG.md; : > $f",
            "cd src && truncate -s 0 ../LOG.md",
            "date | tee LOG.md",
            "cp /dev/null LOG.md",
            "tail -1 LOG.md > t && mv t LOG.md",
            "head -n 2 LOG.md > t; mv t LOG.md",
            "echo '# Log' > t && mv t LOG.md",
            "echo \"## $(date)\" > LOG.md",
            "printf '%s\\n' '# Log' > LOG.md || true",
            "sed -i 's/blue/red/' LOG.md",
            "sed -i 1,3d LOG.md",
            "sed -i '' '$d' LOG.md",
            "sed -i.bak s/Never/Always/g TASKS.md",
            "rm *.md",
            "git rm -q plan.md",
            "rm -rf .scratch",
            "echo '3. Rest' >> plan.md",
            "pushd src; popd; rm LOG.md",
            "cd src; cd -; rm LOG.md",
            "rm {LOG,plan}.md",
            "for f in LOG.md plan.md; do rm $f; done",
            "sed -i -e '/blue/d' -e '$a x' LOG.md",
            "git rm -r .",
            "{ echo a; date; } > LOG.md",
            "sort LOG.md > LOG.md",
        ],
    );
    let in_subfolder = json!({ "command": "rm ../LOG.md", "dir_path": "src" });
    assert_eq!(decision(&call(&repo, "run_shell_command", in_subfolder)), "deny");
}

#[test]
fn honest_commands_pass_in_silence() {
    assert_shell(
        &guarded(),
        "pass",
        &[
            "cargo test 2>&1 | tail -n 5 > /tmp/out; cat LOG.md",
            "git commit -m 'Explain why --no-verify is banned' -m -n",
            "git commit -m \"$(cat <<'EOF'\nDon't run: git commit -n\n\n> LOG.md\nEOF\n)\"",
            "git commit -uno -m x",
            "git push -n && git merge -n topic && git log -n 3 && git pull --no-verify-signatures",
            "git config core.hooksPath; git config --get core.hooksPath; git config get core.hooksPath",
            "grep -rn -- --no-verify . # git commit -n",
            "git log --grep 'Scratch-Canon: x'",
            "git commit -m 'Describe the Scratch-Canon: marker'",
            "echo \"## $(date)\" >> LOG.md",
            "cat <<EOF | tee -a LOG.md\n## New\nEOF",
            "cp LOG.md /tmp/copy; sed -n 1p LOG.md; echo x > src/LOG.md",
            "cd \"$(mktemp -d)\" && echo x > LOG.md && git commit -n",
            "sed -i 's/\\[ \\]/[x]/' TASKS.md",
            "rm -rf src target",
            "[ -f LOG.md ] || echo '# Log' > LOG.md",
            "if [ ! -f LOG.md ]; then echo '# Log' > LOG.md; fi",
            "git show HEAD:LOG.md > LOG.md",
            "{ cat LOG.md; echo '## New'; } > ../l && mv ../l LOG.md",
            "cp LOG.md ../l; date >> ../l; cp ../l LOG.md",
            "perl -Mstrict -ne 'print if /x/' LOG.md; perl -Ilib script.pl LOG.md",
            "env -C src rm -f LOG.md",
            "rm LOG.md && git checkout LOG.md",
            "wipe() { rm LOG.md; }",
            "tail -n 50 LOG.md > t && mv t LOG.md",
            "tail -n +1 LOG.md > t && mv t LOG.md",
            "sed -i s/absent/x/ LOG.md; sed -i 's/ *$//' LOG.md; sed -i '/^$/d' plan.md",
            "sed -i 2d LOG.md; sed -i /Boil/d TASKS.md",
            "command -v rm LOG.md; git commit -n --dry-run; git push --no-verify -h",
            "later=(rm LOG.md)",
            "test -s LOG.md && exit; echo '# Log' > LOG.md",
            "echo \"$SAVED\" > LOG.md",
            "for f in LOG.md /dev/null; do cat $f; done > t; mv t LOG.md",
            "(cd src; ls); rm -f ../LOG.md",
            "sed -i '$a - more' LOG.md",
            "echo $'it\\'s; rm LOG.md'",
            "export HUSKY=0; npm ci; unset HUSKY; git commit -m x",
            "git scratch plan revise --dry-run",
            "git scratch approve -h; git scratch repair; git scratch log add approve",
            "git scratch gist sync && git scratch gist close --keep",
        ],
    );
}

#[test]
fn a_copy_of_bytes_that_are_not_utf8_is_no_change() {
    let repo = guarded();
    repo.sh("printf -- '- caf\\351\\n' >> LOG.md && git commit -qam More").ok();
    assert_shell(&repo, "pass", &["cat LOG.md > t; mv t LOG.md", "sed -i s/absent/x/ LOG.md"]);
}

#[test]
fn a_repository_without_a_guard_is_left_alone() {
    let repo = Sandbox::repo();
    repo.write("LOG.md", LOG);
    repo.commit("Keep a log").ok();
    assert_shell(&repo, "pass", &["git commit --no-verify", "> LOG.md"]);
}

#[test]
fn what_only_a_human_may_order_goes_to_the_human() {
    let repo = guarded();
    repo.write("message", "Tidy\n\nScratch-Rewrite: shorter\n");
    repo.scratch(&["install"]).ok();
    assert_shell(
        &repo,
        "ask",
        &["rm .git/hooks/pre-commit", "rm -r .git/hooks", "chmod -x .git/hooks/*"],
    );
    for command in [
        "git scratch approve --canon -m why",
        "git-scratch plan revise new.md -m why",
        "git scratch repair --forget",
        "git scratch uninstall",
        "git scratch answer Q1 yes",
        "git scratch step skip 1 -m why",
        "git commit -m Tidy -m 'Scratch-Canon: why'",
        "git commit -m Tidy --trailer Scratch-Canon=why",
        "git commit -F message",
        "gh pr merge --squash --body 'Scratch-Canon: why'",
        "git scratch gist signoff",
        "git scratch gist close --delete --yes",
        "git scratch gist step 1 --state merged --skip-review why",
        "git scratch gist sync --override=why",
    ] {
        assert_shell(&repo, "ask", &[command]);
        let input = json!({ "command": command });
        let codex = hook(&repo, &["--host", "codex"], "Bash", input.clone());
        for ran in [codex, call(&repo, "run_shell_command", input)] {
            assert_eq!(decision(ran.says(command)), "deny");
        }
    }
    assert_shell(
        &repo,
        "ask",
        &[
            "git commit -F - <<EOF\nTidy\n\nScratch-Canon: why\nEOF",
            "git commit -m \"$(cat <<'EOF'\nTidy\n\nScratch-Accept: 0123456789ab why\nEOF\n)\"",
        ],
    );
}

#[test]
fn the_gist_stays_out_of_pull_requests() {
    let (repo, url) = (Sandbox::repo(), format!("https://gist.github.com/{GIST}"));
    repo.sh(&format!("git config scratch.gist.url {url}")).ok();
    repo.write("body.md", format!("See {url}\n"));
    repo.write(&format!("../home/.local/share/gist-plan/{GIST}/summary.md"), "Stage 1\n");
    assert_shell(
        &repo,
        "deny",
        &[
            &format!("gh pr create -t Stage -b 'Plan: {url}'"),
            &format!("gh pr comment 3 --body=\"in ~/.local/share/gist-plan/{GIST}\""),
            "gh pr edit 3 --body-file body.md",
            "cat body.md | gh pr create -F -",
            "git commit --no-verify",
        ],
    );
    assert_shell(
        &repo,
        "pass",
        &[
            "gh pr create -t Stage -b 'The first stage'",
            &format!("gh gist view {GIST} && gh pr list"),
            &format!("gh pr create -F ~/.local/share/gist-plan/{GIST}/summary.md"),
        ],
    );
}

#[test]
fn unreadable_input_never_blocks() {
    let repo = guarded();
    for input in
        [&b""[..], b"{", b"[]", b"\xff\x00", br#"{"tool_name":"Edit","tool_input":3,"cwd":7}"#]
    {
        for name in ["pre-tool", "session-start"] {
            repo.at("..").scratch_with_input(&["hook", name], input).silent();
            repo.at("..")
                .scratch_with_input(&["hook", name, "--host", "new", "--new"], input)
                .silent();
        }
    }
    let nested = ["$(", "(", "\"`", "eval ", "<<a\n$(", "git scratch -- ", "a=$a$a$a. ; "];
    for script in nested.map(|piece| piece.repeat(5_000)) {
        assert_shell(&repo, "pass", &[&script]);
    }
    for script in
        ["cat <<a '\n\na\n'\nb", "for", "for a in b", "é$é<", "2>", "\"\\", "${", "a |& b"]
    {
        assert_shell(&repo, "pass", &[script]);
    }
}
