//! What the conventions' own tools write and expect: GSD, ralph, beads, Backlog.md and Task Master.

use crate::resume_next::{assert_next, with_notes};
use crate::second_week::{PROGRESS, guarded};

const ROADMAP_PATH: &str = ".planning/ROADMAP.md";
const ROADMAP: &str = "# Shop\n- [ ] **Phase 1: Auth**\n- [ ] **Phase 2: Cart**\n\n\
    ### Phase 1: Auth\n- [x] 01-01: Model\n- [ ] 01-02: Login\n\n### Phase 2: Cart\n- [ ] 02-01: TBD\n\n\
    ## Progress\n| Phase | Status |\n|---|---|\n| 1. Auth | In progress |\n| 2. Cart | Not started |\n";
const STORIES: &str = r#"{"userStories": [
    {"id": "US-1", "title": "Dial", "passes": true},
    {"id": "US-2", "title": "Bell", "passes": false},
    {"id": "US-3", "title": "Case", "passes": false}]}"#;

#[test]
fn a_phase_is_closed_and_opened_wherever_the_roadmap_shows_it() {
    let repo = guarded(&[(ROADMAP_PATH, ROADMAP)]);
    repo.scratch(&["step", "done", "1", "--evidence", "ran"]).ok();
    let done = ROADMAP.replace("[ ] **Phase 1", "[x] **Phase 1").replace("[ ] 01-02", "[x] 01-02");
    assert_eq!(repo.read(ROADMAP_PATH), done);
    repo.edit(ROADMAP_PATH, "In progress", "Complete");
    repo.scratch(&["step", "reopen", "1", "-m", "slow"]).ok().says("Step 1 is open");
    assert!(repo.read(ROADMAP_PATH).contains("| 1. Auth | Not started |"));
}

#[test]
fn a_phase_is_done_when_its_plans_and_the_table_say_so() {
    let complete = ROADMAP.replace("In progress", "Complete");
    for (text, said) in
        [(complete.replace("[ ] 01-02", "[x] 01-02"), "1 of 2"), (complete, "0 of 2")]
    {
        with_notes(&[(ROADMAP_PATH, &text)]).scratch(&["plan", "show"]).says(said);
    }
}

#[test]
fn the_phases_of_a_past_milestone_may_be_cleared() {
    let summary = "The login form shipped with session cookies.\n";
    let [auth, cart] = ["01-auth/01-01", "02-cart/02-01"]
        .map(|name| format!(".planning/phases/{name}-SUMMARY.md"));
    let repo = guarded(&[
        (ROADMAP_PATH, ROADMAP),
        (
            ".planning/milestones/v1.0-ROADMAP.md",
            "### Phase 1: Auth\n### Phase 2: Search the cart\n",
        ),
        (&auth, summary),
        (
            ".planning/phases/01-auth/01-01-PLAN.md",
            "Build the form with a field for the address.\n",
        ),
        (&cart, "The basket keeps its items for thirty days.\n"),
    ]);
    for (gone, code) in
        [(&*auth, 1), (".planning/phases/02-cart", 1), (".planning/phases/01-auth", 0)]
    {
        repo.sh(&format!("git reset -q --hard && git rm -rq {gone} && git commit -qm Clear"))
            .exits(code);
    }
}

#[test]
fn places_that_were_only_kept_may_be_planned_as_fewer() {
    let before = "### Phase 1: Auth\n- [ ] 01-01: TBD\n- [ ] 01-02: TBD\n- [ ] 01-03: TBD\n";
    let repo = guarded(&[(ROADMAP_PATH, before)]);
    repo.write(
        ROADMAP_PATH,
        "### Phase 1: Auth\n- [ ] 01-01-PLAN.md — Cookies and the login form\n",
    );
    repo.commit("Plan the phase").ok();
}

#[test]
fn a_plan_is_not_overwritten_by_its_template() {
    let path = "specs/001-dial/plan.md";
    let filled = "# Implementation Plan: Dial\n## Summary\nThe oven gets a round dial that shows the minutes left, drawn as \
        vector shapes so that it scales.\n## Structure\nEverything lives in one module, with snapshots for each quarter \
        of an hour and a slow animation between them.\n";
    let template = "# Implementation Plan: [FEATURE]\n## Summary\n[Extract from the spec]\n## Technical Context\n\
        **Language**: [e.g. Python]\n\n**Storage**: [if applicable]\n\n**Testing**: [e.g. pytest]\n\n\
        Fill this section in before research begins, and check it again once the design is known to everyone.\n\
        ## Structure\n[Document the selected structure]\n";
    let stock = "## Project Structure\nThe plan, the research, the data model, the guide and the contracts all lie in \
        this folder, and the list of tasks is written by a later command.\n";
    let (filled, template) = (&format!("{filled}{stock}"), &format!("{template}{stock}"));
    let repo = guarded(&[(path, filled)]);
    repo.write(path, template);
    repo.commit("Plan again").refused().says("was overwritten by a template");
    repo.write(path, format!("{filled}{template}"));
    repo.commit("Plan more").ok();
    let repo = guarded(&[(path, filled)]);
    repo.write(path, template.replace("[FEATURE]", "Dial"));
    repo.commit("Draft it again, with open questions").ok();
}

#[test]
fn a_tracker_passes_over_what_its_own_tool_would() {
    let issues = r#"{"id":"a-1","title":"Later","status":"open","priority":0,"updated_at":"2026-01-01T00:00:00Z","defer_until":"2026-06-01T00:00:00Z"}
{"id":"a-2","title":"Mail","status":"open","priority":0,"issue_type":"message"}
{"id":"a-3","title":"Ring","status":"open","priority":2}"#;
    let tasks = r#"{"tasks":[{"id":1,"title":"Draw","status":"review"},{"id":2,"title":"Ring","status":"pending"}]}"#;
    for file in [(".beads/issues.jsonl", issues), (".taskmaster/tasks/tasks.json", tasks)] {
        assert_next(&with_notes(&[file]), "Ring");
    }
    let due = issues.replace("2026-01-01", "2026-07-01");
    assert_next(&with_notes(&[(".beads/issues.jsonl", &due)]), "Later");
    let repo = with_notes(&[
        ("backlog/tasks/task-001 - Draw.md", "---\nid: task-001\ntitle: Draw\nstatus: Done\n---\n"),
        (
            "backlog/tasks/task-002 - Ring.md",
            "---\nid: task-002\ntitle: Ring\nstatus: To Do\ndependencies: [task-1]\n---\n",
        ),
    ]);
    assert_next(&repo, "Ring");
}

#[test]
fn a_specification_in_tags_may_start_with_a_comment() {
    let spec = "<!-- Edit me -->\n<project_specification>\n<overview>\nA timer.\n</overview>\n</project_specification>\n";
    with_notes(&[("app_spec.txt", spec)]).resume().says("A timer.").omits("<overview>");
}

#[test]
fn a_retry_of_stories_keeps_what_passed_and_what_is_blocked() {
    let repo = guarded(&[("prd.json", STORIES), ("progress.txt", PROGRESS)]);
    repo.scratch(&["start", "--plan", "prd.json"]).says("3 steps");
    repo.sh("touch bell.py && git scratch task done US-2 --evidence rang && git add . && git commit -qm Bell").ok();
    repo.scratch(&["task", "block", "US-3", "-m", "no paint"]).ok();
    repo.scratch(&["retry", "--keep", "US-2", "-m", "stuck"]).ok();
    repo.resume().says("2 of 3 steps done").says("no paint");
    repo.sh("test -f bell.py").ok();
}

#[test]
fn a_retry_opens_only_its_own_stories_in_a_list_that_git_ignores() {
    let repo = with_notes(&[(".gitignore", "prd.json\nprogress.txt\n")]);
    repo.write("prd.json", STORIES);
    repo.write("progress.txt", PROGRESS);
    repo.scratch(&["init"]).ok();
    repo.scratch(&["run", "--attempts", "2", "--", "true"])
        .refused()
        .says("git ignores progress.txt");
    repo.scratch(&["start", "--plan", "prd.json"]).ok();
    repo.scratch(&["task", "done", "US-2", "--evidence", "rang"]).ok();
    repo.edit("prd.json", "false", "true");
    repo.scratch(&["retry", "-m", "stuck"]).ok();
    assert_eq!(repo.read("prd.json"), STORIES);
}

#[test]
fn repair_returns_code_tables_and_details_whole() {
    for (path, old, new) in [
        (
            "tasks/lessons.md",
            "## Migrations\nAlways run them inside one transaction:\n```sh\nnpm run migrate\n```\n\n\
             ## Fonts\nBundle them since the container has none:\n```sh\ncp fonts dist\n```\n",
            "## Docker\nIt needs root here so prefer podman:\n```sh\nalias docker=podman\n```\n",
        ),
        (
            "tasks/lessons.md",
            "| Mistake | Rule |\n|---|---|\n| Ran migrations twice | Use one transaction |\n| Missing fonts | Bundle them all |\n",
            "- Docker needs sudo here\n",
        ),
        (
            ".kiro/specs/oven/tasks.md",
            "- [ ] 1. Create the data model\n  - Write interfaces\n  - Write unit tests\n- [ ] 2. Build the API\n- [ ] 3. Deploy it\n",
            "- [ ] 1. Add a theme toggle\n  - Draw icons\n  - Write unit tests\n",
        ),
    ] {
        let repo = guarded(&[(path, &format!("# Notes\n\n{old}"))]);
        repo.write(path, format!("# Notes\n\n{new}"));
        repo.scratch(&["repair"]).ok();
        let text = repo.read(path);
        assert!(text.contains(old) && text.contains(new), "{text}");
    }
}

#[test]
fn repair_doubles_no_task_of_a_renamed_list() {
    let path = ".taskmaster/tasks/tasks.json";
    let [dial, bell, case] = [(1, "Draw the dial"), (2, "Ring a bell"), (3, "Paint its case")]
        .map(|(id, title)| format!(r#"{{"id":{id},"title":"{title}","status":"pending"}}"#));
    let repo = guarded(&[(path, &format!(r#"{{"master":{{"tasks":[{dial},{bell},{case}]}}}}"#))]);
    repo.write(path, format!(r#"{{"v1":{{"tasks":[{dial}]}}}}"#));
    repo.scratch(&["repair"]).ok();
    let counts = ["dial", "bell", "case"].map(|word| repo.read(path).matches(word).count());
    assert_eq!(counts, [1, 1, 1]);
}

#[test]
fn two_new_statuses_of_one_phase_are_a_conflict() {
    let repo = guarded(&[(
        "task_plan.md",
        "# Oven\n### Phase 1: Read\n- [ ] Read the code\n- **Status:** in_progress\n",
    )]);
    repo.sh("git switch -qc side && sed -i s/in_progress/complete/ task_plan.md && git commit -qam Done && \
             git switch -q main && sed -i s/in_progress/blocked/ task_plan.md && git commit -qam Stuck").ok();
    repo.sh("git merge side").exits(1).says("CONFLICT");
}

#[test]
fn repair_returns_a_whole_list_though_another_has_one_of_its_titles() {
    let path = ".taskmaster/tasks/tasks.json";
    let [setup, bell, case] = [(1, "Set it up"), (2, "Ring a bell"), (3, "Paint its case")]
        .map(|(id, title)| format!(r#"{{"id":{id},"title":"{title}","status":"pending"}}"#));
    let master = format!(r#""master":{{"tasks":[{setup}]}}"#);
    let repo = guarded(&[(
        path,
        &format!(
            r#"{{{master},"app":{{"tasks":[{setup},{bell},{case},{{"id":4,"title":"Ship","status":"pending"}}]}}}}"#
        ),
    )]);
    repo.write(path, format!("{{{master}}}"));
    repo.scratch(&["repair"]).ok();
    assert_eq!(repo.read(path).matches("Set it up").count(), 2);
}

#[test]
fn repair_returns_a_row_to_a_table_whose_head_was_reworded() {
    let [first, lost] = [
        "|---|---|\n| Ran migrations twice | Use one transaction |\n",
        "| Missing fonts | Bundle them all |\n",
    ];
    let last = "| Port clash in tests | Pick a free port |\n";
    let repo =
        guarded(&[("tasks/lessons.md", &format!("| Mistake | Rule |\n{first}{lost}{last}"))]);
    repo.write("tasks/lessons.md", format!("| What broke | What to do |\n{first}{last}"));
    repo.scratch(&["repair"]).ok();
    assert_eq!(
        repo.read("tasks/lessons.md"),
        format!("| What broke | What to do |\n{first}{lost}{last}")
    );
}
