//! Notes that lag behind the work: what commits, files and other notes tell of what is next.

use crate::resume_next::{assert_next, assert_unknown, commit_to, with_notes};
use crate::sandbox::Sandbox;

const PLAN: &str = "docs/superpowers/plans/2026-05-01-oven.md";
const ROADMAP: &str = "# Oven\n### Phase 1: Dial\n- [ ] 01-01-PLAN.md — Draw it\n\
                       - [ ] 01-02-PLAN.md — Paint it\n### Phase 2: Bell\n- [ ] 02-01: Cast it\n";

pub fn commit(repo: &Sandbox, path: &str, subject: &str) {
    repo.write(path, subject);
    repo.commit(subject).ok();
}

/// A `prd.json` with a story for each title. The first `passing` of them pass.
fn stories(titles: &[&str], passing: usize) -> Sandbox {
    let story = |(id, title): (usize, &&str)| {
        format!(r#"{{"id": "US-00{id}", "title": "{title}", "passes": {}}}"#, id <= passing)
    };
    let stories = Vec::from_iter((1..).zip(titles).map(story)).join(",");
    with_notes(&[("prd.json", &format!(r#"{{"userStories": [{stories}]}}"#))])
}

/// A plan whose steps each prescribe a commit.
fn unticked_plan() -> Sandbox {
    let task = |(number, name): (usize, &str)| {
        format!(
            "### Task {number}: The {name}\n- [ ] Write it\n```\n\
             git commit -m \"feat: shape the brass {name} by hand{number}\"\n```\n"
        )
    };
    let tasks: String = (1..).zip(["dial", "bell", "case", "door"]).map(task).collect();
    with_notes(&[(PLAN, &format!("# Oven\n**Goal:** Bake\n{tasks}"))])
}

#[test]
fn an_item_that_a_later_commit_names_is_passed() {
    let repo = stories(&["Dial", "Bell", "Case"], 0);
    commit(&repo, "NOTES.md", "Think about US-001");
    commit(&repo, "dial.py", "WIP: US-001");
    assert!(repo.prelude()["next"]["id"] == "US-001");
    repo.sh("git switch -qc side").ok();
    commit(&repo, ".github/dial.yml", "feat: [US-001] - Dial");
    repo.sh("git switch -q -; git merge -q --no-ff -m Merge side").ok();
    assert_next(&repo, "Bell");
    repo.resume().says("prd.json lags behind").says("up to task US-001 (Dial)");
    commit(&repo, "case.py", "Finish US-003");
    assert_next(&repo, "Bell");
    commit(&repo, "bell.py", "Finish us-002");
    assert_unknown(&repo, "nothing open that a later commit does not name");
}

#[test]
fn a_list_that_changed_after_the_commit_has_the_last_word() {
    let repo = stories(&["Dial", "Bell", "Case"], 0);
    commit(&repo, "dial.py", "feat: US-001");
    repo.edit("prd.json", "Case", "Steel case");
    assert_next(&repo, "Dial");
    repo.commit("Leave the dial open").ok();
    assert_next(&repo, "Dial");
}

#[test]
fn a_title_counts_only_near_the_work_and_a_number_only_with_a_word_of_it() {
    let titles = [
        "Draw round dial",
        "Ring brass bell",
        "Oil door hinge",
        "Seal steel case",
        "Pack oven parcel",
    ];
    let list: String =
        (1..).zip(titles).map(|(n, title)| format!("- [ ] {n}. {title}\n")).collect();
    let repo = with_notes(&[("tasks/todo.md", &format!("- [x] Begin\n{list}"))]);
    commit(&repo, "a.py", "Pack the oven parcel");
    commit(&repo, "a.py", "Task 2 of another plan");
    assert_next(&repo, titles[0]);
    commit(&repo, "a.py", "feat: draw a round dial");
    assert_next(&repo, titles[1]);
    commit(&repo, "a.py", "Task 3: hinge");
    assert_next(&repo, titles[3]);
}

#[test]
fn a_plan_without_ticks_is_followed_by_the_commits_that_it_prescribes() {
    let repo = unticked_plan();
    commit(&repo, "dial.c", "feat: shape the brass dial by hand1");
    assert_next(&repo, "The bell");
    commit_to(&repo, "other.py", 3);
    assert_unknown(&repo, "has not changed in 3 commits");
    commit(&repo, "case.c", "feat: shape the brass case by hand3");
    assert_unknown(&repo, "only its last step");
}

#[test]
fn the_plan_of_a_phase_is_open_until_it_has_a_summary() {
    let repo = with_notes(&[(".planning/ROADMAP.md", ROADMAP)]);
    let write = |path: &str| commit(&repo, &format!(".planning/phases/{path}.md"), "Text");
    write("01-dial/01-01-PLAN");
    assert_eq!(repo.prelude()["next"]["path"], ".planning/phases/01-dial/01-01-PLAN.md");
    write("01-dial/01-01-SUMMARY");
    repo.resume().says("# Next: step 1\nPlan 01-02-PLAN.md — Paint it");
    write("01-dial/01-dial-02-SUMMARY");
    assert_next(&repo, "Bell");
    commit(&repo, ".planning/phases/01.1-oil/1.1-01-PLAN.md", "<objective>\nOil it\n</objective>");
    assert_next(&repo, "1.1-01: Oil it");
    write("02-bell/02-01-SUMMARY");
    assert_unknown(&repo, "a summary for each plan");
}

#[test]
fn a_status_may_name_the_work_between_two_roadmaps() {
    let with_status = |status: &str| {
        let state = format!("# State\n## Current Position\nStatus: {status}\n");
        with_notes(&[(".planning/STATE.md", &state)])
    };
    assert_next(&with_status("Defining requirements"), "Defining requirements");
    assert!(with_status("Milestone shipped").prelude()["next"].is_null());
}

#[test]
fn the_last_session_overrules_the_order_of_a_feature_list() {
    let features =
        r#"[{"description": "Dial", "passes": false}, {"description": "Bell", "passes": false}]"#;
    for log in [
        "## Session 1\n- Set up\n\n## Next Up\n- Ring the bell\n\n## Blockers\n- None\n",
        "## Progress\n### Session 1\n**Next steps**:\n- Ring the bell\n",
    ] {
        let repo = with_notes(&[("feature_list.json", features), ("claude-progress.txt", log)]);
        assert_next(&repo, "Ring the bell");
        commit(&repo, "feature_list.json", &features.replace("Dial", "Door"));
        assert_next(&repo, "Door");
    }
}

#[test]
fn a_further_plan_may_say_what_is_next() {
    let plan = "# Oven\n## Progress\n- [x] Milestone 1 done\n- [ ] Milestone 2 done\n";
    let repo = with_notes(&[("docs/plans/sprint-1/oven-execplan.md", plan)]);
    assert_next(&repo, "Milestone 2 done");
    repo.resume().says("# Done last (docs/plans/sprint-1/oven-execplan.md)");
}

#[test]
fn a_whole_whose_parts_are_done_and_what_is_no_work_are_not_next() {
    let kiro = "- [-] 1. Dial\n  - [x] 1.1 Draw\n- [ ] 2. Ring\n";
    assert_next(&with_notes(&[(".kiro/specs/oven/tasks.md", kiro)]), "Ring");
    for (path, text) in [
        (
            ".beads/issues.jsonl",
            r#"{"id":"o-1","title":"Moved","status":"open","issue_type":"event"}"#,
        ),
        ("prd.json", r#"{"userStories": [{"title": "Chime", "passes": "cancelled"}]}"#),
    ] {
        assert!(with_notes(&[(path, text)]).prelude()["next"].is_null(), "{path}");
    }
}

#[test]
fn a_commit_that_was_asked_for_is_made_once_its_note_is_committed() {
    for (path, text) in [
        ("tasks/todo.md", "- [x] Draw\n- [ ] Commit the dial\n- [ ] Ring\n"),
        ("HANDOFF.md", "# Oven\n## Next steps\n1. Commit the dial\n2. Ring\n"),
        (
            "prd.json",
            r#"[{"title":"Commit the dial","passes":false},{"title":"Ring","passes":false}]"#,
        ),
    ] {
        let repo = with_notes(&[(path, text)]);
        assert_next(&repo, "Ring");
        repo.edit(path, "Ring", "Ring twice");
        assert_next(&repo, "Commit the dial");
    }
}

#[test]
fn of_lists_that_are_alike_the_one_in_use_leads() {
    let repo = stories(&["Dial", "Bell", "Case"], 0);
    let newer = r#"{"userStories": [{"title": "Door", "passes": false}]}"#;
    commit(&repo, "scripts/ralph/prd.json", newer);
    assert_next(&repo, "Door");
    let specs = [
        (".kiro/specs/bell/tasks.md", "- [x] Cast\n- [ ] Ring\n"),
        (".kiro/specs/dial/tasks.md", "- [ ] Draw\n"),
    ];
    assert_next(&with_notes(&specs), "Ring");
    let repo = with_notes(&[("plan.md", "1. Dream\n2. Build\n"), ("@fix_plan.md", "- [ ] Ring\n")]);
    assert_next(&repo, "Dream");
    commit_to(&repo, "oven.py", 1);
    assert_next(&repo, "Ring");
}

#[test]
fn a_pointer_at_finished_work_gives_way_to_later_open_work() {
    let repo = with_notes(&[
        (".planning/bell/task_plan.md", "- [ ] Ring\n"),
        (".planning/.active_plan", "dial"),
    ]);
    commit(&repo, ".planning/dial/task_plan.md", "- [x] Draw");
    assert_eq!(repo.prelude()["work"]["name"], "dial");
    commit(&repo, ".planning/bell/task_plan.md", "- [ ] Ring it");
    assert_eq!(repo.prelude()["work"]["name"], "bell");
}

#[test]
fn stories_are_passed_in_order_once_commits_name_three() {
    let repo = stories(&["Part 1", "Part 2", "Part 3", "Part 4", "Part 5", "Part 6"], 1);
    commit(&repo, "oven.py", "Finish US-003");
    commit(&repo, "oven.py", "Finish US-004");
    assert_next(&repo, "Part 2");
    commit(&repo, "oven.py", "Finish US-005");
    assert_next(&repo, "Part 6");
}

#[test]
fn a_plan_that_the_roadmap_has_ticked_needs_no_summary() {
    let repo = with_notes(&[
        (".planning/ROADMAP.md", &ROADMAP.replace("[ ] 01-01", "[x] 01-01")),
        (".planning/phases/01-dial/01-01-PLAN.md", "Draw\n"),
        (".planning/phases/01-dial/01-02-PLAN.md", "Paint\n"),
    ]);
    assert_eq!(repo.prelude()["next"]["path"], ".planning/phases/01-dial/01-02-PLAN.md");
    repo.edit(".planning/ROADMAP.md", "[ ] 01-02", "[x] 01-02");
    assert_next(&repo, "Bell");
}

#[test]
fn a_plan_that_is_committed_after_its_work_is_not_offered() {
    let plan = unticked_plan().read(PLAN);
    for (built, metal, next) in
        [(1, "brass", Some("The bell")), (3, "steel", Some("The dial")), (3, "brass", None)]
    {
        let repo = with_notes(&[("README.md", "An oven\n")]);
        for (number, name) in (1..).zip(["dial", "bell", "case"]).take(built) {
            let subject = format!("feat: shape the {metal} {name} by hand{number}");
            commit(&repo, &format!("{name}.py"), &subject);
        }
        repo.write(PLAN, &plan);
        repo.commit("Keep the plan").ok();
        match next {
            None => assert_unknown(&repo, "came after the commits that it prescribes"),
            Some(next) => assert_next(&repo, next),
        }
    }
}

#[test]
fn a_plan_may_be_committed_with_its_first_step() {
    let plan = unticked_plan().read(PLAN);
    for (file, made, next) in [
        ("dial.py", "dial by hand1", Some("The bell")),
        ("dial.md", "dial by hand1", Some("The dial")),
        ("case.py", "case by hand3", None),
    ] {
        let repo = with_notes(&[("README.md", "An oven\n")]);
        repo.write(PLAN, &plan);
        commit(&repo, file, &format!("feat: shape the brass {made}"));
        assert_eq!(repo.prelude()["next"]["title"].as_str(), next);
    }
}

#[test]
fn the_commit_that_changed_a_list_may_have_built_its_next_item() {
    for (file, subject, next) in [
        ("bell.py", "feat(US-002): ring it", "Oil the hinge"),
        ("bell.py", "Ring it (US-002)", "Oil the hinge"),
        ("bell.py", "Scaffold the large brass bell", "Large brass bell"),
        ("bell.py", "fix: file US-002 as a follow-up", "Large brass bell"),
        ("bell.py", "WIP: ring it (US-002)", "Large brass bell"),
        ("NOTES.md", "US-002: describe it", "Large brass bell"),
    ] {
        let repo = stories(&["Small brass bell", "Large brass bell", "Oil the hinge"], 0);
        repo.write("prd.json", repo.read("prd.json").replacen("false", "true", 1));
        commit(&repo, file, subject);
        assert_next(&repo, next);
    }
    let repo = stories(&["Dial", "Bell"], 1);
    repo.edit("prd.json", "true", "false");
    commit(&repo, "dial.py", "test(US-001): show that it sticks");
    assert_next(&repo, "Dial");
}
