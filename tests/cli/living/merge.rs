//! Two branches that both changed a working file.

use super::{PROGRESS, TODO, prd, repo_with};
use crate::sandbox::Sandbox;

/// On `main`, which has `ours` at `path` where `side` has `theirs`.
fn diverged(path: &str, [base, ours, theirs]: [&str; 3]) -> Sandbox {
    let repo = repo_with(&[(path, base)]);
    repo.sh("git switch -qc side").ok();
    repo.write(path, theirs);
    repo.commit("Theirs").silent();
    repo.sh("git switch -q main").ok();
    repo.write(path, ours);
    repo.commit("Ours").silent();
    repo
}

fn with_entries(entries: &[&str]) -> String {
    let entry =
        |name: &&str| format!("## 2026-01-04 {name}\n- Built the {name}.\n- Tests pass.\n\n");
    PROGRESS
        .replace("## Decisions", &(entries.iter().map(entry).collect::<String>() + "## Decisions"))
}

#[test]
fn the_entries_of_both_sides_stay_whole() {
    for (way, order) in [
        ("git merge -q --no-edit side", ["lamp", "door"]),
        ("git merge -q --squash side; git commit -qm Squash", ["lamp", "door"]),
        ("git rebase -q side", ["door", "lamp"]),
    ] {
        let repo =
            diverged("progress.md", [PROGRESS, &with_entries(&["lamp"]), &with_entries(&["door"])]);
        repo.sh(way).ok();
        assert_eq!(repo.read("progress.md"), with_entries(&order), "{way}");
        repo.sh("git push -q").silent();
    }
}

#[test]
fn ticks_and_new_tasks_merge_in_any_unit_of_work() {
    let path = "changes/bell/tasks.md";
    let ours = TODO.replace("[ ] Draw", "[x] Draw") + "- [ ] Oil the hinge\n";
    let theirs = TODO.replace("[ ] Ring", "[x] Ring").replace("- [x] Buy the parts\n", "")
        + "- [ ] Pack it\n";
    let repo = diverged(path, [TODO, &ours, &theirs]);
    repo.sh("git merge -q --no-edit side").ok();
    let both = "- [x] Draw the dial\n- [x] Ring the bell\n- [ ] Paint the case\n- [ ] Oil the hinge\n- [ ] Pack it\n";
    assert_eq!(repo.read(path), format!("# Oven\n\n{both}"));
}

#[test]
fn two_rewordings_of_a_line_are_a_conflict_and_either_may_win() {
    let [ours, theirs] =
        ["all green", "stuck"].map(|state| PROGRESS.replace("drawing the dial", state));
    let repo = diverged("progress.md", [PROGRESS, &ours, &theirs]);
    repo.sh("git merge side").exits(1);
    assert!(repo.read("progress.md").contains("Status: stuck"));
    repo.write("progress.md", ours);
    repo.commit("Merge").silent();
}

#[test]
fn a_merge_may_not_leave_out_what_a_side_added() {
    let repo = diverged(
        "todo.md",
        [TODO, &format!("{TODO}- [ ] Oil a hinge\n"), &format!("{TODO}- [ ] Pack it\n")],
    );
    repo.sh("git merge -s ours --no-edit side").refused().says("Pack it");
    repo.scratch(&["repair"]).ok();
    repo.commit("Merge").silent();
    assert!(repo.read("todo.md").contains("- [ ] Pack it\n"));
}

#[test]
fn json_is_merged_by_record() {
    let (dial, done) = ((1, "Draw a dial", false), (1, "Draw a dial", true));
    let (bell, lamp) = ((2, "Ring a bell", false), (3, "Light a lamp", false));
    let repo = diverged("prd.json", [&prd(&[dial]), &prd(&[dial, bell]), &prd(&[done, lamp])]);
    repo.sh("git merge -q --no-edit side").ok();
    assert_eq!(repo.read("prd.json"), prd(&[done, bell, lamp]));
}

#[test]
fn a_file_with_a_driver_of_its_own_keeps_it() {
    let attributes = "issues.jsonl merge=beads\nchanges/bell/* -merge\n";
    let repo = repo_with(&[(".gitattributes", attributes), ("changes/bell/tasks.md", TODO)]);
    repo.scratch(&["install"]).ok().omits("merge driver");
    repo.scratch(&["doctor"]).omits("not set up");
    let drivers =
        repo.sh("git check-attr merge issues.jsonl changes/bell/tasks.md changes/new/tasks.md");
    drivers
        .says("jsonl: merge: beads")
        .says("bell/tasks.md: merge: unset")
        .says("new/tasks.md: merge: scratch");
}

#[test]
fn a_story_is_missed_however_like_it_the_other_sides_is() {
    let criteria =
        r#""notes": "Typecheck passes, tests pass, and it was verified in a browser", "passes""#;
    let with = |new: &[(u32, &str, bool)]| {
        prd(&[&[(1, "Draw the dial", false)], new].concat()).replace(r#""passes""#, criteria)
    };
    for id in [2, 3] {
        let (ours, theirs) =
            (with(&[(2, "Add a lamp", false)]), with(&[(id, "Add a door", false)]));
        let repo = diverged("prd.json", [&with(&[]), &ours, &theirs]);
        repo.sh("git merge -q --no-edit -s ours side").refused().says("Add a door");
        repo.scratch(&["repair"]).ok();
        repo.sh("git commit -q --no-edit && git grep -q 'Add a door'").silent();

        // A new id or a new title loses nothing.
        for kept in
            [(4, "Add a door to it", false), (3, "Hang a lid", false)].iter().take(id as usize - 1)
        {
            repo.sh("git reset -q --hard HEAD^ && git merge -q --no-commit -s ours side").ok();
            repo.write("prd.json", with(&[(2, "Add a lamp", false), *kept]));
            repo.commit("Merge").silent();
        }
    }
}
