//! The human's checks.

use super::{CLOSE_STEP, CLOSE_TASK, planned, queued, run, with_plan};
use crate::sandbox::Sandbox;

const CHECKED: &str = "# Plan: Make tea\n\n1. Boil water\n   - check: `test -f 1.txt`\n\
                       2. Pour it\n   - check: `test -f 2.txt`\n";

fn closed_by(repo: &Sandbox) -> Vec<String> {
    let plan = repo.scratch(&["plan", "show", "--json"]).json();
    let steps = plan["steps"].as_array().unwrap().iter();
    steps.map(|step| step["closed_by"].as_str().unwrap_or("open").to_owned()).collect()
}

#[test]
fn a_failing_check_opens_the_step_again_and_reaches_the_next_turn() {
    let repo = planned();
    let check = "test -f lid || { echo \"error: no l$(echo id)\"; exit 3; }";
    let agent = format!("if grep -q 'error: no lid'; then touch lid; fi; {CLOSE_STEP}");
    run(&repo, &["--check", check], &agent).ok().says("exited 3").says("turn 4").omits("turn 5");
    assert_eq!(closed_by(&repo), ["check"; 3]);
}

#[test]
fn false_claims_are_no_progress_for_steps_or_tasks() {
    let repo = planned();
    run(&repo, &["--check", "false"], CLOSE_STEP).refused().says("3 turns").omits("step 2 (");
    assert_eq!(closed_by(&repo), ["open"; 3]);
    let repo = queued();
    run(&repo, &["--check", "false"], CLOSE_TASK).refused().says("3 turns");
    assert!(!repo.read("TASKS.md").contains("[x]"));
}

#[test]
fn the_check_runs_once_after_a_turn_that_closed_something() {
    let repo = planned();
    let agent = "if [ -e ../began ]; then for n in 1 2 3; do git scratch step done $n -- true; done; fi; \
                 touch ../began";
    run(&repo, &["--check", "echo ran >>../checks"], agent).ok();
    assert_eq!(repo.read("../checks"), "ran\n");
}

#[test]
fn the_plans_checks_run_only_when_asked_for() {
    let repo = with_plan(&CHECKED.replace("test -f 1.txt", "touch ../ran; false"));
    run(&repo, &[], CLOSE_STEP).ok();
    assert!(!repo.path("../ran").exists());
    let agent = format!("touch 2.txt; {CLOSE_STEP}");
    run(&repo, &["--plan-checks"], &agent).refused().says("earlier claim");
    assert_eq!(closed_by(&repo), ["open", "open"]);
}

#[test]
fn each_step_gets_its_own_check() {
    let repo = with_plan(CHECKED);
    run(&repo, &["--plan-checks"], &format!("touch $GIT_SCRATCH_ITEM.txt; {CLOSE_STEP}")).ok();
    assert_eq!(closed_by(&repo), ["check"; 2]);
}

#[test]
fn the_agent_cannot_change_the_checks() {
    let repo = planned();
    repo.sh("git config scratch.check false").ok();
    run(&repo, &[], &format!("git config scratch.check true; {CLOSE_STEP}")).refused();
    assert_eq!(closed_by(&repo), ["open"; 3]);

    let repo = with_plan(CHECKED);
    repo.write("../easy.md", CHECKED.replace("test -f", "touch ../ran"));
    let agent = format!("git scratch plan revise ../easy.md -m easier; {CLOSE_STEP}");
    run(&repo, &["--plan-checks"], &agent).refused();
    assert!(!repo.path("../ran").exists());
}

#[test]
fn a_check_that_was_not_committed_never_runs() {
    let repo = queued();
    repo.append("TASKS.md", "  - check: `touch ../ran`\n");
    run(&repo, &["--plan-checks"], CLOSE_TASK).ok().says("no committed `check:`");
    assert!(!repo.path("../ran").exists());
}

#[test]
fn finishing_archiving_or_skipping_does_not_get_round_a_check() {
    let finish = "for n in 1 2 3; do git scratch step done $n -- true; done; git scratch finish";
    let repo = planned();
    run(&repo, &["--check", "false"], finish).refused();
    repo.scratch(&["status"]).omits("ready to merge");
    repo.resume().says("`false` exited 1");
    run(&planned(), &[], finish).ok().says("the attempt is finished");
    let disguised = format!("unset GIT_SCRATCH_ITEM; {finish}");
    run(&planned(), &["--check", "false"], &disguised).refused().says("cannot be opened again");
    let archive = format!("{CLOSE_TASK}; git scratch task archive");
    run(&queued(), &["--check", "false"], &archive).refused().says("cannot be opened again");
    let skip = "git scratch step skip $GIT_SCRATCH_ITEM -m hard";
    run(&planned(), &["--check", "false"], skip).refused().says("3 turns");
}

#[test]
fn a_task_with_a_check_is_only_dropped_by_a_human() {
    let drop = "git scratch task drop $GIT_SCRATCH_ITEM -m 'too hard'";
    let by_hand = r#"sed -i.bak "s/$GIT_SCRATCH_ITEM .*/~~&~~/" TASKS.md"#;
    for agent in [by_hand, drop] {
        let repo = queued();
        run(&repo, &["--check", "false"], agent).refused().says("only blocked").omits("turn 3");
        repo.scratch(&["status"]).ok().says("task T2 (Pour): it has a check");
        repo.sh("git scratch task drop T1 -m agreed; git scratch task drop T2 -m agreed").ok();
        run(&repo, &["--check", "false"], "true").ok().says("2 tasks undone");
    }
    let archive = format!("{drop}; git scratch task archive");
    run(&queued(), &["--check", "false"], &archive).refused().says("cannot be opened again");
    run(&queued(), &[], drop).ok().says("2 tasks undone");
}

#[test]
fn work_that_is_only_claimed_is_not_done_while_the_check_fails() {
    let repo = planned();
    run(&repo, &[], CLOSE_STEP).ok();
    run(&repo, &["--check", "false"], "true").refused();
    assert_eq!(closed_by(&repo), ["claim", "claim", "open"]);
}

#[test]
fn it_follows_a_prd_and_leaves_it_json() {
    let repo = Sandbox::repo();
    let story = |id| {
        format!(r#"{{"id": "US-{id}", "title": "Story {id}", "priority": {id}, "passes": false}}"#)
    };
    repo.write("prd.json", format!("{{\"userStories\": [\n{},\n{}\n]}}\n", story(2), story(1)));
    repo.commit("Add the stories").ok();
    repo.scratch(&["init"]).ok();
    repo.scratch(&["prompt"]).ok().says("prd.json");
    run(&repo, &["--check", "false"], CLOSE_TASK).refused().says("US-1").omits("US-2");
    assert!(!repo.read("prd.json").contains("true"));
    run(&repo, &["--check", "true"], CLOSE_TASK).ok().omits("turn 3");
    let stories: serde_json::Value = serde_json::from_str(&repo.read("prd.json")).unwrap();
    assert_eq!(stories["userStories"][0]["passes"], true);
}

#[test]
fn a_retry_keeps_the_code_that_passed_and_not_the_claim_before_it() {
    let repo = planned();
    let agent = format!("if [ -f a ]; then echo good >a; else echo bad >a; fi; {CLOSE_STEP}");
    run(&repo, &["--commit", "--check", "grep good a", "--max-turns", "2"], &agent).refused();
    repo.scratch(&["retry", "--keep", "1", "-m", "start over"]).ok();
    assert_eq!(repo.read("a"), "good\n");
}

#[test]
fn a_check_stays_with_its_task_though_another_list_has_the_same_id() {
    let drop = "git scratch task drop $GIT_SCRATCH_ITEM -m 'too hard'";
    for (agent, mark) in [(CLOSE_TASK, "[ ]"), (drop, "[!]")] {
        let repo = Sandbox::repo();
        repo.write("IMPLEMENTATION_PLAN.md", "- [ ] 1. Boil\n");
        repo.write("tasks/todo.md", "- [ ] 1. Pour\n");
        repo.commit("Keep two lists").ok();
        repo.scratch(&["init"]).ok();
        run(&repo, &["--check", "false", "--max-turns", "1"], agent).refused();
        assert!(repo.read("IMPLEMENTATION_PLAN.md").starts_with(&format!("- {mark} 1. Boil")));
        assert_eq!(repo.read("tasks/todo.md"), "- [ ] 1. Pour\n");
    }
}

#[test]
fn a_failed_check_opens_the_task_that_was_closed_and_not_its_twin() {
    let repo = Sandbox::repo();
    repo.write("tasks/todo.md", "- [ ] Boil\n");
    repo.write("TODO.md", "- [ ] Boil\n- [ ] Pour\n");
    repo.commit("Keep two lists").ok();
    repo.scratch(&["init"]).ok();
    run(&repo, &["--check", "false", "--max-turns", "2"], CLOSE_TASK).refused().says("turn 2");
    assert!(repo.read("tasks/todo.md").starts_with("- [ ] Boil\n"));
    assert_eq!(repo.read("TODO.md"), "- [ ] Boil\n- [ ] Pour\n");
}

#[test]
fn a_step_whose_heading_shows_its_state_is_tried_again_after_a_failed_check() {
    for title in ["Boil (in progress)", "Boil 🔄"] {
        let repo = Sandbox::repo();
        repo.write(
            "task_plan.md",
            format!("### Phase 1: {title}\n- [ ] Fill\n### Phase 2: Pour\n"),
        );
        repo.commit("Plan").ok();
        repo.scratch(&["init"]).ok();
        let ran = run(&repo, &["--check", "false", "--max-turns", "2"], CLOSE_STEP);
        ran.refused().says("turn 2: step 1").omits("cannot be opened");
    }
}
