//! Findings that were committed, and pushes.

use super::{PROGRESS, TODO, prd, repo_with};

const UNGUARDED_COMMIT: &str = "git -c core.hooksPath=none commit -qam Lose";

#[test]
fn repair_puts_an_overwritten_entry_back_whole_and_once() {
    let repo = repo_with(&[("progress.md", PROGRESS)]);
    let bell = "## 2026-01-03 bell\n- Rang the bell from a timer.\n- Tests pass.\n\n";
    let lamp = "## 2026-01-04 lamp\n- Lit the lamp in red.\n- Tests pass.\n\n";
    repo.edit("progress.md", bell, lamp);
    repo.sh(UNGUARDED_COMMIT).ok();
    repo.sh("git push -q").refused().says("lost 1 entry");
    repo.scratch(&["repair"]).ok();
    repo.scratch(&["repair"]).ok();
    assert_eq!(repo.read("progress.md"), PROGRESS.replace(bell, &[bell, lamp].concat()));
    repo.commit("Repair").silent();
    repo.sh("git push -q").silent();
}

#[test]
fn a_finding_stays_healed_when_the_work_is_later_finished_and_pruned() {
    let repo = repo_with(&[("todo.md", TODO)]);
    repo.write("todo.md", "");
    repo.sh(UNGUARDED_COMMIT).ok();
    repo.scratch(&["repair"]).ok();
    assert_eq!(repo.read("todo.md"), TODO);
    repo.commit("Repair").silent();
    repo.write("todo.md", TODO.replace("[ ]", "[x]"));
    repo.commit("Finish").silent();
    repo.write("todo.md", "# Oven\n\n- [ ] Write a manual\n");
    repo.commit("Prune").silent();
    repo.scratch(&["verify"]).ok().says("1 healed");
    repo.sh("git push -q").silent();
}

#[test]
fn either_repair_heals_a_deleted_file_and_broken_json() {
    let stories = prd(&[(1, "Ring a bell", false)]);
    for repair in [&["repair"][..], &["repair", "--to-archive"]] {
        for loss in ["git rm -q progress.md", "git rm -q prd.json", "echo ']' >> prd.json"] {
            let repo = repo_with(&[("progress.md", PROGRESS), ("prd.json", &stories)]);
            repo.sh(&format!("{loss}; {UNGUARDED_COMMIT}")).ok();
            repo.scratch(&["verify"]).refused();
            repo.scratch(repair).ok();
            repo.sh("git commit -qm Repair").silent();
            repo.scratch(&["verify"]).ok().says("1 healed");
        }
    }
}

#[test]
fn a_human_may_approve_a_loss_and_anyone_may_revert_one() {
    let repo = repo_with(&[("todo.md", TODO)]);
    repo.write("todo.md", "# Lamp\n\n- [ ] Wire a socket\n- [ ] Find some bulbs\n");
    repo.sh(UNGUARDED_COMMIT).ok();
    repo.sh("git revert --no-edit HEAD; git push -q").ok();
    repo.sh("git rm -q todo.md").ok();
    repo.scratch(&["approve", "--rewrite", "-m", "another project"]).ok();
    repo.sh("git push -q").silent();
}

#[test]
fn a_forced_push_may_not_drop_an_entry() {
    let repo = repo_with(&[("progress.md", PROGRESS)]);
    repo.edit("progress.md", "## Decisions", "## 2026-01-04 lamp\n- Lit the lamp.\n\n## Decisions");
    repo.commit("Lamp").silent();
    repo.sh("git push -q; git reset -q --hard HEAD~").ok();
    repo.sh("git push -qf").refused().says("lost 1 entry");
    repo.scratch(&["repair"]).ok();
    repo.commit("Repair").silent();
    repo.sh("git push -qf").silent();
}

#[test]
fn a_forced_push_may_bring_work_that_was_finished_and_pruned() {
    let repo = repo_with(&[("todo.md", TODO)]);
    repo.sh("git commit -q --allow-empty -m Old; git push -q; git reset -q --hard HEAD~").ok();
    repo.write("todo.md", TODO.replace("[ ]", "[x]"));
    repo.commit("Finish").silent();
    repo.write("todo.md", "# Oven\n\n- [ ] Write a manual\n");
    repo.commit("Prune").silent();
    repo.sh("git push -qf").silent();
}

#[test]
fn any_file_can_be_audited_as_living() {
    let repo = crate::sandbox::Sandbox::repo();
    let audit = ["verify", "--log", "progress.md", "--log-policy", "living"];
    repo.write("progress.md", PROGRESS);
    repo.commit("Begin").ok();
    repo.edit("progress.md", "drawing the dial", "all green");
    repo.commit("State").ok();
    repo.sh("mkdir old; git mv progress.md old/; git commit -qm Move; git revert --no-edit HEAD")
        .ok();
    repo.scratch(&audit).ok();
    repo.edit("progress.md", "- Keep time in whole seconds.\n", "");
    repo.commit("Lose").ok();
    repo.scratch(&audit).refused().says("lost 1 decision");
}

#[test]
fn a_cut_keeps_the_id_under_which_an_earlier_release_let_it_be_accepted() {
    let old = "# Oven\nIt keeps time in whole seconds and rings when that is up.\n## Decisions\n- Use brass for the bell\n## Done\n- [x] Dial\n";
    let repo = super::repo_with(&[("notes.md", old)]);
    repo.write(
        "notes.md",
        "# Oven\nTouched.\nIt keeps time in whole seconds and rings when that is up.\n",
    );
    repo.sh("git commit -qam Cut --no-verify; git push -q").refused().says("--accept 7b85ebcfcd3f");
}
