//! What the prelude quotes keeps its sense, and filler stays out.

use crate::resume_next::with_notes;

#[test]
fn a_passage_names_the_heading_that_turns_it_round() {
    let state = "# Status\n\n## What Works\n\n### Import\nReads rows.\n\n## Still Missing\n\n### Export\nWrites pages.\n";
    let repo = with_notes(&[("HANDOFF.md", state)]);
    repo.scratch(&["resume"]).says("## What Works > Import\n").says("## Still Missing > Export\n");
}

#[test]
fn the_overview_follows_a_goal_that_is_only_a_name() {
    let agents = ("AGENTS.md", "# Shop\n\n## Project Overview\nIt sells hats to cyclists.\n");
    let named = with_notes(&[("TODO.md", "# Shop - Task List\n- [ ] Add a cart\n"), agents]);
    named.scratch(&["resume"]).says("From AGENTS.md: It sells hats");
    let stated =
        with_notes(&[("TODO.md", "# Shop\n## Goal\nTake cards.\n## Tasks\n- [ ] Pay\n"), agents]);
    stated.scratch(&["resume"]).says("Take cards.").omits("hats");
}

#[test]
fn the_goal_is_that_of_the_piece_of_work_that_is_open() {
    let list = "# Task: Search\n- [x] Index\n\n# Task: Export\n- [ ] Write CSV\n";
    with_notes(&[("tasks/todo.md", list)]).scratch(&["resume"]).says("# Goal\nExport\n");
}

#[test]
fn background_keeps_its_order_and_leaves_out_filler() {
    let list = "# Shop\n\n## Tasks\n- [ ] Add a cart\n\n## Lessons\n_(Empty, to be filled in.)_\n\n\
        ## Decisions\n*Last updated: 2026-02-04*\n\n## Template for lessons\nSay what broke.\n\n\
        ## Hosting\nOne box.\n\n## Billing\nBy card.\n";
    let prelude = with_notes(&[("TODO.md", list)]).scratch(&["resume"]);
    prelude.says("## Hosting\nOne box.\n\n## Billing\nBy card.");
    prelude.omits("Empty").omits("Last updated").omits("what broke");
}

#[test]
fn a_comment_in_code_still_runs_and_is_no_title() {
    let rules = "## Build\n```sh\n# Next\ngo build\n```\n";
    let repo =
        with_notes(&[(".ralph/fix_plan.md", "- [ ] Add a cart\n"), (".ralph/AGENT.md", rules)]);
    repo.scratch(&["resume"]).says("```sh\n## Next\ngo build\n");
}

#[test]
fn parts_of_the_product_are_neither_rules_nor_the_users_words() {
    let plan = "# Mailer\n\n## Features\n\n### User Preferences\n- Marketing emails\n\n### Rules Engine\n- Toggle each\n";
    let repo = with_notes(&[("HANDOFF.md", plan)]);
    repo.scratch(&["resume"]).omits("[user]").omits("## Rules Engine");
}

#[test]
fn a_numbered_list_keeps_an_item_that_was_said_before() {
    let rules = "## Types\n- Run mypy on every package\n\n## Gates\n1. Run ruff on every package\n2. Run mypy on every package\n";
    let repo = with_notes(&[(".kiro/steering/tech.md", rules)]);
    repo.scratch(&["resume"]).says("2. Run mypy");
}

#[test]
fn a_line_that_only_starts_like_filler_is_kept() {
    let state = "# Handoff\n\n## Current state\n- Rows\n(empty body means a rejected row)\n\n## Schema\nUpdated: ids are UUIDs\n";
    let repo = with_notes(&[("HANDOFF.md", state)]);
    repo.scratch(&["resume"]).says("empty body").says("ids are UUIDs");
}

#[test]
fn substeps_are_listed_under_their_task() {
    let list = "# Todo\n### Task 1: Parser\n#### Substeps:\n- [ ] Write it\n";
    with_notes(&[("TODO.md", list)]).scratch(&["task", "list"]).says("Task 1: Parser");
}

#[test]
fn a_part_of_the_context_is_no_goal() {
    let project = "# Project Context\n\n## Purpose\nA timer.\n\n## Tech Stack\n- Rust\n";
    let repo = with_notes(&[("openspec/project.md", project)]);
    repo.scratch(&["resume"]).says("# Goal\nA timer.\n\n# ");
}

#[test]
fn a_struck_heading_is_not_next_and_a_blank_form_is_not_quoted() {
    let state = "# Handoff\n\n## Next Steps\n### ~~Phase 2: Bell~~ ✅ COMPLETE\n\n## Template\n\n\
        ### YYYY-MM-DD\n- Task: what was done\n\n### 2026-03-14\n- Task: drew the dial\n";
    let prelude = with_notes(&[("HANDOFF.md", state)]).scratch(&["resume"]);
    prelude.says("do not say what is next").says("## 2026-03-14").omits("YYYY");
}

#[test]
fn a_whole_says_so_if_its_parts_are_closed() {
    let list = "- [ ] 1. Dial\n  - [x] 1.1 Face\n- [ ] 2. Bell\n  - [ ] 2.1 Sound\n";
    let repo = with_notes(&[(".kiro/specs/a/tasks.md", list)]);
    repo.scratch(&["resume"]).says("Dial [its parts are closed]").omits("Bell [");
}
