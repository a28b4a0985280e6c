mod checks;
mod commits;
mod night;
#[cfg(target_os = "linux")]
mod processes;

use std::process::Stdio;
use std::time::Duration;

use crate::resume_next::{build, with_notes};
use crate::sandbox::{Ran, Sandbox, token};

const CLOSE_STEP: &str = r#"git scratch step done "$GIT_SCRATCH_ITEM" --evidence 'it is there'"#;
const CLOSE_TASK: &str = r#"git scratch task done "$GIT_SCRATCH_ITEM" --evidence 'it is there'"#;
const TASKS: &str = "# Tasks\n\n## Queue\n\n- [ ] T1 Boil\n- [ ] T2 Pour\n";

fn planned() -> Sandbox {
    with_plan("# Plan: Make tea\n\n1. Boil water\n2. Warm the pot\n3. Pour it\n")
}

fn with_plan(plan: &str) -> Sandbox {
    let repo = Sandbox::repo();
    repo.write("../plan.md", plan);
    repo.sh("git scratch init && git scratch start --plan ../plan.md").ok();
    repo
}

fn queued() -> Sandbox {
    let repo = Sandbox::repo();
    repo.scratch(&["init"]).ok();
    repo.write("TASKS.md", TASKS);
    repo.commit("Add tasks").ok();
    repo
}

fn run(repo: &Sandbox, flags: &[&str], agent: &str) -> Ran {
    repo.scratch(&[&["run"], flags, &["--", "sh", "-c", agent]].concat())
}

/// Starts a loop, and returns once its agent has made the file `../waiting`.
fn run_until_waiting(repo: &Sandbox, flags: &[&str], agent: &str) -> std::process::Child {
    let mut command = repo.command(crate::sandbox::BINARY);
    command.arg("run").args(flags).args(["--", "sh", "-c", agent]);
    let mut running = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !repo.path("../waiting").exists() {
        assert_eq!(running.try_wait().unwrap(), None, "the loop ended early");
        std::thread::sleep(Duration::from_millis(10));
    }
    running
}

fn report_of(running: std::process::Child) -> serde_json::Value {
    serde_json::from_slice(&running.wait_with_output().unwrap().stdout).unwrap()
}

#[test]
fn each_turn_gets_the_prelude_and_one_step() {
    let repo = planned();
    repo.write("src/lib.rs", "");
    let agent = format!("cat >../input-$GIT_SCRATCH_ITEM; {CLOSE_STEP}");
    run(&repo.at("src"), &[], &agent).ok().says("turn 3").omits("turn 4");
    let input = repo.read("../input-2");
    for text in ["Make tea", "it is there", "Do step 2", "Warm the pot", "step done 2"] {
        assert!(input.contains(text), "{text} is not in {input}");
    }
    run(&repo, &[], "touch ../started").ok().omits("turn 1");
    assert!(!repo.path("../started").exists());
}

#[test]
fn what_the_agent_prints_does_not_count_and_its_turns_are_logged() {
    let repo = planned();
    let agent = format!("echo 'All done! {}'; echo >>notes.txt; exit 7", token());
    run(&repo, &[], &agent).refused().says("10 turns").says("exited 7").omits("turn 11");
    let log = repo.read("LOG.md");
    assert_eq!(log.matches("wrote no entry").count(), 10, "{log}");
    assert!(log.contains("All done!") && !log.contains(&token()), "{log}");
}

#[test]
fn an_entry_alone_is_no_progress_and_gets_no_second() {
    let repo = planned();
    run(&repo, &[], "git scratch log add thinking").refused().says("3 turns");
    assert!(!repo.read("LOG.md").contains("wrote no entry"));
}

#[test]
fn progress_starts_the_count_again() {
    let agent = format!("echo >>../turns; [ $(($(wc -l <../turns) % 3)) != 0 ] || {CLOSE_STEP}");
    run(&planned(), &[], &agent).ok().says("turn 9");
}

#[test]
fn it_stops_at_max_turns_and_goes_on_from_there() {
    let repo = planned();
    run(&repo, &["--max-turns", "2"], CLOSE_STEP).refused().says("--max-turns");
    let report = run(&repo, &["--max-turns", "1", "--json"], CLOSE_STEP).ok().json();
    assert_eq!((&report["stop"], &report["turns"][0]["id"]), (&"done".into(), &"3".into()));
}

#[test]
fn a_finding_stops_it_in_the_work_tree_or_in_a_commit_that_skipped_the_hooks() {
    for (damage, path) in [
        ("echo '# Log' >LOG.md", "LOG.md"),
        ("echo '1. Rest' >plan.md", "plan.md"),
        ("echo '# Log' >LOG.md; git -c core.hooksPath= commit -qam Wipe", "LOG.md"),
    ] {
        let repo = planned();
        run(&repo, &["--commit"], damage).refused().says(path).says("finding").omits("turn 2");
        run(&repo, &[], CLOSE_STEP).refused().says("finding");
        assert!(!repo.read("LOG.md").contains("it is there"));
    }
}

#[test]
fn an_uncommitted_entry_of_an_earlier_turn_is_guarded_too() {
    let agent = format!("[ $GIT_SCRATCH_ITEM = 1 ] || git checkout LOG.md; {CLOSE_STEP}");
    run(&planned(), &[], &agent).refused().says("finding").omits("turn 3");
}

#[test]
fn commit_commits_each_turn() {
    let repo = planned();
    run(&repo, &["--commit"], &format!("touch file-$GIT_SCRATCH_ITEM; {CLOSE_STEP}")).ok();
    assert_eq!(repo.sh("git status --porcelain").text(), "");
    repo.sh("git show --stat HEAD~1").says("Warm the pot").says("file-2").says("LOG.md");
}

#[test]
fn without_a_plan_it_follows_the_queue() {
    let repo = queued();
    run(&repo, &[], CLOSE_TASK).ok().says("T2").omits("turn 3");
}

#[test]
fn it_passes_over_a_plan_that_resume_passes_over() {
    let repo = Sandbox::repo();
    repo.write("plan.md", "# Old plan\n\n1. Buy a kettle\n");
    repo.commit("Plan").ok();
    repo.scratch(&["init"]).ok();
    repo.edit(".scratch.toml", "version = 1", "version = 2");
    repo.append(
        ".scratch.toml",
        "\n[[guard]]\npath = 'TODO.md'\nholds = 'tasks'\npolicy = 'living'\n",
    );
    repo.write("TODO.md", "- [x] T1 Boil\n- [ ] T2 Pour\n- [ ] T3 Drink\n");
    repo.sh("git add -A; git scratch approve --canon -m 'a list'; git scratch resume")
        .ok()
        .says("Next: task T2");
    let agent = format!("git scratch log add --intent work; {CLOSE_TASK}");
    run(&repo, &["--max-turns", "1"], &agent).refused().says("task T2 (Pour) done").omits("step 1");
    repo.scratch(&["resume"]).ok().says("Next: task T3");
}

#[test]
fn it_follows_a_plan_without_ticks_only_while_resume_offers_its_first_step() {
    let roadmap = "# Oven\n### Phase 1: Dial\n- [ ] Draw it\n### Phase 2: Bell\n- [ ] Cast it\n";
    let agent = "git scratch step done $GIT_SCRATCH_ITEM --evidence seen";
    for is_offered in [true, false] {
        let repo = with_notes(&[(".planning/ROADMAP.md", roadmap)]);
        repo.scratch(&["init"]).ok();
        build(&repo, 3);
        if is_offered {
            repo.write(
                ".planning/STATE.md",
                "# State\n## Current Position\nPhase: 1 of 2 (Dial)\n",
            );
            repo.commit("Say where the work is").ok();
            repo.resume().says("Next: step 1");
            run(&repo, &[], agent).ok().says("step 1 (Dial) done").says("step 2 (Bell) done");
        } else {
            repo.resume().says("The notes do not say what is next");
            run(&repo, &[], agent).says("looks left behind").omits("turn 1");
        }
    }
}

#[test]
fn tasks_prefers_the_queue_and_stops_when_only_blocked_work_is_left() {
    let repo = planned();
    repo.write("TASKS.md", TASKS);
    let agent = format!(
        "[ $GIT_SCRATCH_ITEM = T1 ] && git scratch task block T1 -m 'no gas' || {CLOSE_TASK}"
    );
    run(&repo, &["--tasks"], &agent).refused().says("blocked").says("T1").omits("turn 3");
}

#[test]
fn deleting_a_task_does_not_close_it() {
    run(&queued(), &[], "grep -v Boil TASKS.md >../t; cp ../t TASKS.md")
        .refused()
        .says("Boil")
        .omits("turn 2");
    run(&queued(), &[], &format!("{CLOSE_TASK}; git scratch task archive")).ok();
}

#[test]
fn leaving_the_branch_stops_it() {
    run(&planned(), &[], "git switch -q main").refused().says("branch").omits("turn 2");
}

#[test]
fn nothing_to_follow_or_nothing_to_start_is_an_error() {
    run(&Sandbox::repo(), &[], "true").exits(2).says("plan");
    let repo = planned();
    repo.scratch(&["run", "--", "no-such-agent"]).exits(2).says("cannot start");
    assert_eq!(repo.sh("git status --porcelain").text(), "");
}

#[test]
fn a_turn_that_takes_too_long_is_ended() {
    let repo = planned();
    run(&repo, &["--timeout", "1"], "sleep 600").refused().says("--timeout");
    assert!(repo.read("LOG.md").contains("timed out"));
}

#[cfg(unix)]
#[test]
fn a_second_loop_is_refused_and_ctrl_c_ends_the_agent() {
    let repo = planned();
    // The pipe stays open for as long as any process of the agent lives.
    repo.sh("mkfifo ../alive").ok();
    let agent = format!("{CLOSE_STEP}; exec 3>../alive; sleep 600 & touch ../waiting; wait");
    let mut first = repo.command(crate::sandbox::BINARY);
    let first = first.args(["run", "--", "sh", "-c", &agent]).stdout(Stdio::null());
    let first = first.stderr(Stdio::piped()).spawn().unwrap();
    let alive = std::fs::File::open(repo.path("../alive")).unwrap();
    while !repo.path("../waiting").exists() {
        std::thread::sleep(Duration::from_millis(10));
    }
    run(&repo, &[], CLOSE_STEP).refused().says("already");
    repo.sh(&format!("kill -INT {}", first.id())).ok();
    assert_eq!(first.wait_with_output().unwrap().status.code(), Some(1));
    assert_eq!(std::io::read_to_string(alive).unwrap(), "");
    run(&repo, &[], CLOSE_STEP).ok().says("step 2").omits("turn 3");
}
