//! Text that leaves its file for another one, guarded or not.

use serde_json::json;

use super::{PROGRESS, TODO, repo_with};
use crate::sandbox::Sandbox;

const TASKS: &str = "changes/bell/tasks.md";
const ARCHIVE: &str =
    "mkdir -p changes/archive && git mv changes/bell changes/archive/2026-01-03-bell";

#[test]
fn a_file_may_move_anywhere_but_not_vanish() {
    let repo = repo_with(&[(TASKS, TODO)]);
    repo.sh("git rm -qr changes; git commit -qm Drop").refused().says("is no longer a file");
    repo.sh("git reset -q --hard").ok();
    repo.sh(ARCHIVE).ok();
    repo.edit("changes/archive/2026-01-03-bell/tasks.md", "[ ] Ring", "[x] Ring");
    repo.commit("Archive").silent();
    repo.sh("git push -q").silent();
}

#[test]
fn a_file_may_go_once_a_copy_was_archived() {
    let repo = repo_with(&[(TASKS, TODO), ("old/tasks.md", TODO)]);
    repo.sh("git rm -qr changes; git commit -qm Drop; git push -q").silent();
}

#[test]
fn a_move_that_is_half_staged_is_refused_and_repair_stages_the_rest() {
    let repo = repo_with(&[("progress.md", PROGRESS)]);
    repo.sh("mkdir old; mv progress.md old/; echo '# Progress' > progress.md").ok();
    repo.scratch(&["resume"]).ok().omits("emptied");
    repo.sh("git commit -qam Reset").refused().says("old/progress.md");
    repo.scratch(&["repair"]).ok();
    repo.sh("git commit -qm Reset").silent();
    assert_eq!(repo.read("progress.md"), "# Progress\n");
}

#[test]
fn the_hook_for_agents_knows_a_move_from_a_loss() {
    let repo = repo_with(&[(TASKS, TODO), ("progress.md", PROGRESS)]);
    let hook = |tool: &str, input| {
        let call = json!({ "cwd": repo.dir, "tool_name": tool, "tool_input": input });
        repo.scratch_with_input(&["hook", "pre-tool"], call.to_string())
    };
    let write = |text: String| {
        hook("Write", json!({ "file_path": repo.path("progress.md"), "content": text }))
    };
    hook("Bash", json!({ "command": ARCHIVE })).silent();
    hook("Bash", json!({ "command": "cp progress.md old.md && echo '# New' > progress.md" }))
        .silent();
    hook("Bash", json!({ "command": "sed -i s/dial/face/ progress.md" })).silent();
    hook("Bash", json!({ "command": "rm -r changes" })).says("is no longer a file");
    write(PROGRESS.replace("drawing the dial", "all green")).silent();
    write(PROGRESS.replace("- Use SVG, because it scales.\n", "")).says("lost 1 decision");
}

#[test]
fn text_may_go_that_an_earlier_commit_archived() {
    let dial = "## 2026-01-02 dial\n- Drew the dial as a vector picture.\n- Tests pass.\n\n";
    for (copy, is_archive) in
        [("docs/progress-archive.md", true), ("docs/progress-draft.md", false)]
    {
        let repo = repo_with(&[("progress.md", PROGRESS), (copy, dial)]);
        repo.edit("progress.md", dial, "");
        let commit = repo.commit("Cut back");
        if is_archive {
            commit.silent()
        } else {
            commit.refused()
        };
        repo.edit("progress.md", "- Keep time in whole seconds.\n", "");
        repo.commit("Cut more").refused().says("1 decision");
    }
}

#[test]
fn a_task_with_a_file_of_its_own_may_get_a_new_title_and_text() {
    let task = |id: u32, text: &str| {
        format!("---\nid: task-{id}\ntitle: {text}\nstatus: To Do\n---\n{text}\n")
    };
    let repo = Sandbox::repo();
    repo.write(
        "backlog/tasks/task-1 - Bell.md",
        task(1, "Ring a brass bell when the dial reaches zero"),
    );
    repo.commit("Plan").ok();
    repo.scratch(&["init"]).ok();
    repo.sh("rm backlog/tasks/*").ok();
    repo.write("backlog/tasks/task-2 - Lamp.md", task(2, "Flash lamps instead"));
    repo.commit("Replace").refused().says("is no longer a file");
    repo.sh("rm backlog/tasks/*").ok();
    repo.write("backlog/tasks/task-1 - Lamp.md", task(1, "Flash lamps instead"));
    repo.commit("Rethink").silent();
}

#[test]
fn lost_text_returns_to_where_its_file_has_moved() {
    let moved = "changes/gong/tasks.md";
    let list = format!(
        "{TODO}- [x] Oil the gears\n\n## Lessons\n- Brass tarnishes within a week.\n- Never oil springs.\n"
    );
    let repo = repo_with(&[(TASKS, &list)]);
    repo.sh("git mv changes/bell changes/gong").ok();
    repo.edit(moved, "- Brass tarnishes within a week.\n", "");
    repo.commit("Rename").refused();
    repo.scratch(&["repair"]).ok();
    repo.sh("git commit -qm Rename; ls changes").ok().omits("bell");
    assert_eq!(repo.read(moved), list);

    repo.edit(moved, "- Brass tarnishes within a week.\n", "");
    repo.sh("git commit -qam Lose --no-verify; git mv changes/gong changes/chime").ok();
    repo.sh("git commit -qm Rename --no-verify").ok();
    repo.scratch(&["repair"]).ok();
    repo.sh("git commit -qm Repair && git push -q && ls changes").ok().omits("gong");
    repo.sh("git grep tarnishes").says(".scratch/archive");
}

#[test]
fn repair_names_a_file_that_was_taken_out_of_git_and_leaves_it_out() {
    let repo = repo_with(&[("progress.md", PROGRESS)]);
    repo.sh("git rm -q --cached progress.md; echo progress.md > .gitignore").ok();
    repo.scratch(&["repair"]).refused().says("progress.md").says("approve --rewrite");
    repo.sh("git ls-files").omits("progress.md");
}

#[test]
fn a_note_may_go_if_its_template_or_a_finished_note_has_all_of_it() {
    let plan = "# Bell\n\n## Progress\n- [ ] Cast the bell in bronze\n- [ ] Hang it in the tower\n";
    let path = ".agent/plans/bell.md";
    for (copy, text, is_allowed) in [
        (".agent/done/2026-01-29-chime.md", plan, true),
        (".agent/done/2026-01-29-chime.md", &plan.replace("bronze", "steel"), false),
        ("templates/bell-template.md", plan, true),
        (".agent/plans/chime.md", plan, false),
    ] {
        let repo = crate::second_week::guarded(&[(path, plan), (copy, text)]);
        repo.sh(&format!("git rm -q {path} && git commit -qm Tidy")).exits(i32::from(!is_allowed));
    }
}
