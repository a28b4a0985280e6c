//! What the prelude quotes keeps its sense: its title, its phase, and its code and tables whole.

use crate::resume_next::{assert_next, build, with_notes};
use crate::sandbox::token;

const SPEC: &str = "specs/001-oven/spec.md";
const PLAN: &str = "specs/001-oven/plan.md";
const TASKS: (&str, &str) = ("specs/001-oven/tasks.md", "- [x] T001 Draw\n- [ ] T002 Ring\n");

#[test]
fn any_note_may_say_what_is_out_of_scope() {
    let plan =
        "# Oven\n## Goals / Non-Goals\n**Goals:**\n- Bake bread\n\n**Non-Goals:**\n- Frying\n";
    let spec = "# Feature Specification: Oven\n## Out of Scope (Phase 0)\n- Teams\n";
    let repo = with_notes(&[TASKS, (PLAN, plan), (SPEC, spec)]);
    assert_eq!(repo.prelude()["out_of_scope"], serde_json::json!(["- Frying", "- Teams"]));
    assert_eq!(repo.prelude()["plan"]["out_of_scope"], "- Frying");
    let text = repo.resume().says("Bake bread").text();
    assert_eq!(text.matches("Frying").count(), 1, "{text}");
}

#[test]
fn leaving_out_a_repeat_takes_no_line_from_code_a_table_or_a_list() {
    let plan = "# Oven\n## Put\n```\nfeed: the brass oven door\nopen: 1\n```\n\
                ## Post\n```\nfeed: the brass oven door\nshut: 1\n```\n\
                ## Parts\n- The dial of the oven\n  - is made of pure brass\n\
                ## More\n- The bell of the oven\n  - is made of pure brass\n- The dial of the oven\n\
                ## Key decisions\nSee below.\n| Decision | Why |\n|---|---|\n| Use gas | It is cheap |\n";
    let said = with_notes(&[TASKS, (PLAN, plan)]).resume();
    said.says("```\nfeed: the brass oven door\nshut: 1\n```");
    said.says("## More\n- The bell of the oven\n  - is made of pure brass\n\n");
    said.says("Use gas").omits("| Decision");
}

#[test]
fn each_task_stands_under_its_own_phase() {
    let list = "## Not started\n- [ ] 1. Bell\n- [ ] 2. Case\n## In progress\n- [ ] 3. Dial\n";
    let said = with_notes(&[("tasks/todo.md", list)]).resume();
    said.says("In progress\n- open 3: Dial\nNot started\n- open 1: Bell\n- open 2: Case");
}

#[test]
fn a_plan_that_records_no_progress_has_no_count() {
    let repo = with_notes(&[TASKS, (PLAN, "# Oven\n### Phase 0: Research\n### Phase 1: Design\n")]);
    for command in [&["status"][..], &["plan", "show"]] {
        repo.scratch(command).ok().says("does not record progress").omits("0 of 2");
    }
    assert_eq!(repo.scratch(&["status", "--json"]).json()["plan"]["followed"], false);
    let repo = with_notes(&[("task_plan.md", "### Phase 0: Research\n### Phase 1: Design\n")]);
    repo.scratch(&["status"]).ok().says("0 of 2 steps done");
}

#[test]
fn status_drops_a_next_that_the_work_has_left_behind() {
    let repo =
        with_notes(&[("PROGRESS.md", "## 2026-05-01\n### Done\n- Dial\n- next: the bell\n")]);
    repo.scratch(&["status"]).says("up next   the bell").says("2026-05-01 Dial");
    build(&repo, 3);
    repo.scratch(&["status"]).ok().omits("the bell");
}

#[test]
fn what_does_not_work_is_not_shown_as_advice() {
    let napkin = "# Napkin\n## Curation Rules\n- Keep ten items\n## Patterns That Work\n- Mocking the clock\n\
                  ## Patterns That Don't Work\n- Sleeping in tests\n## Resources\n- src/clock.py\n";
    let rules = "# Oven\n## Rules\n- Never push\n";
    let said = with_notes(&[(".claude/napkin.md", napkin), ("AGENTS.md", rules)]).resume();
    said.says(
        "- (under \"Patterns That Don't Work\") Sleeping in tests\n- Mocking the clock\n- src",
    )
    .says("Never push");
    said.omits("Keep ten");
}

#[test]
fn the_record_of_a_decision_gives_the_decision() {
    let record = "## Context\nWe bake.\n## Decision\nUse gas.\n## Alternatives\n- Use coal\n\
                  ## Consequences\n- A pipe\n";
    let task = "---\nid: task-1\ntitle: Dial\nstatus: To Do\n---\n";
    let files =
        [("backlog/tasks/task-1 - Dial.md", task), ("backlog/decisions/decision-1.md", record)];
    with_notes(&files).resume().says("Use gas.").omits("Use coal");
    let lessons = format!("## Gotchas\n- Preheat\n## Fuel\n{}", record.replace("## ", "### "));
    with_notes(&[("LEARNINGS.md", &lessons)]).resume().says("Preheat");
}

#[test]
fn a_memory_bank_gives_its_appended_decisions_and_not_its_stock_words() {
    let context = "# Active Context\nThis file tracks the project's current status, including\n\
                   recent changes.\n2025-07-31 07:00:47 - Log of updates made.\n## Current Focus\nThe dial\n";
    let decisions =
        "# Decision Log\n## Decision\n* Start\n\n[2025-08-02 19:37:55] - Use gas\nfor bread\n";
    let files =
        [("memory-bank/activeContext.md", context), ("memory-bank/decisionLog.md", decisions)];
    let said = with_notes(&files).resume();
    said.says("The dial")
        .says("- Use gas for bread\n- Start")
        .omits("recent changes")
        .omits("updates made");
}

#[test]
fn a_line_of_constraints_is_a_rule_and_a_phase_about_rules_is_none() {
    let plan =
        "# Oven\n## Technical Context\n**Language**: C\n**Constraints**: No new routes at all\n";
    let tasks = "## 1. State and rules\n- [x] T001 Draw\n## 2. Bell\n- [ ] T002 Ring\n";
    let repo = with_notes(&[(TASKS.0, tasks), (PLAN, plan)]);
    let rules = &repo.prelude()["rules"];
    assert!(rules[0]["text"] == "No new routes at all" && rules[1].is_null(), "{rules}");
    assert_eq!(repo.resume().text().matches("No new routes").count(), 1);
}

#[test]
fn the_overview_of_a_tool_is_not_the_goal() {
    let issue = (".beads/issues.jsonl", r#"{"id":"a-1","title":"Dial","status":"open"}"#);
    let tool = "# Agents\n## Beads\n### Overview\nBeads gives agents memory.\n";
    assert!(with_notes(&[issue, ("AGENTS.md", tool)]).prelude()["goal"].is_null());
}

#[test]
fn a_report_on_a_task_is_no_task() {
    let list = "## Task 1: Dial (done)\n## Task 1 Completion Report\nDrawn.\n## Task 2: Notes\n";
    assert_next(&with_notes(&[("tasks/todo.md", list)]), "Notes");
}

#[test]
fn the_patterns_of_a_log_without_entries_are_said_once() {
    let log = "# Ralph Progress Log\n## Codebase Patterns\n- Use UTC\n\n---\n";
    assert_eq!(with_notes(&[("progress.txt", log)]).resume().text().matches("Use UTC").count(), 1);
}

#[test]
fn words_that_only_look_like_a_limit_or_a_template_stay_where_they_are() {
    let handoff = "# Oven\n## Current status\nPhase numbering is wrong in the export.\nnpm test fails\n\
                   ## Bug: worker not doing retries\nFix the loop.\n";
    let repo = with_notes(&[("HANDOFF.md", handoff)]);
    repo.resume().says("export.\nnpm test fails").says("Fix the loop").omits("# Out of scope");
}

#[test]
fn a_title_a_date_or_a_correction_is_not_next() {
    let handoff = "# Next steps\nWritten by Ann.\n## Next steps\nLast updated: May\n- Ring it\n\
                   ## 2026-04-01\nNext: draw teh dial\n";
    let repo = with_notes(&[("HANDOFF.md", handoff)]);
    assert_next(&repo, "Ring it");
    repo.edit("HANDOFF.md", "teh", "the");
    repo.append("HANDOFF.md", "The pager has a cursor. Next: null means the last page.\n");
    assert_next(&repo, "Ring it");
}

#[test]
fn a_secret_is_masked_before_its_line_is_cut_or_reshaped() {
    let repo = with_notes(&[TASKS, ("HANDOFF.md", "# Oven\n")]);
    let (secret, body) =
        (token(), "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj");
    repo.append("HANDOFF.md", format!("Next: {} {secret} and go\n", "x".repeat(170)));
    repo.resume().says("Written last: xxx").omits(&secret[..12]);
    let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} PRIVATE KEY-----"));
    repo.write("openspec/config.yaml", format!("context: Bake\n# {begin}\n  {body}\n  {end}\n"));
    repo.resume().says("Bake").omits(body);
}

#[test]
fn the_comments_in_openspecs_settings_may_go_and_its_rules_may_not() {
    let hints =
        (1..=12).map(|n| format!("# Hint {n}: put the stack and the habits of project {n} here\n"));
    let path = "openspec/config.yaml";
    let repo = with_notes(&[(path, &format!("schema: spec-driven\n{}", String::from_iter(hints)))]);
    repo.scratch(&["init"]).ok();
    let rules = (1..=12)
        .map(|n| format!("    - Rule {n} keeps part {n} of the oven under {n}00 degrees\n"));
    repo.write(
        path,
        format!("schema: spec-driven\nrules:\n  tasks:\n{}", String::from_iter(rules)),
    );
    repo.commit("Fill in the settings").ok();
    repo.write(path, "schema: spec-driven\n");
    repo.commit("Wipe the settings").refused();
}

#[test]
fn a_step_about_committing_is_work() {
    let plan = "### Task 1: Commit\nWrite commit().\n- [ ] Write it\n### Task 2: Roll back\n";
    assert_next(&with_notes(&[("docs/superpowers/plans/2026-05-01-db.md", plan)]), "Commit");
}
