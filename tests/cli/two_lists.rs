//! Two task lists that use the same ids.

use crate::resume_lagging::commit;
use crate::resume_next::{build, with_notes};
use crate::sandbox::Sandbox;

const OLD: &str = "tasks/todo.md";
const NEW: &str = "TODO.md";

/// `task add` writes to the old list, which makes it the first again.
fn with_old_and_new_list() -> Sandbox {
    let repo = with_notes(&[(OLD, "- [x] 1. Cut\n- [ ] 2. Draw\n"), (NEW, "- [x] 1. Cast\n")]);
    repo.scratch(&["init"]).ok();
    build(&repo, 24);
    commit(&repo, NEW, "- [x] 1. Cast\n- [ ] 2. Ring\n- [ ] 3. Hang\n- [ ] 9. Tune");
    repo
}

#[test]
fn a_printed_name_means_the_same_task_after_the_other_list_has_become_the_first() {
    let repo = with_old_and_new_list();
    repo.resume().says("# Next: task TODO.md:2");
    repo.scratch(&["task", "next"]).says("open    TODO.md:2 Ring");
    repo.scratch(&["task", "add", "Paint", "--after", "tasks/todo.md:2"])
        .says("open    tasks/todo.md:3 Paint — after 2");
    repo.scratch(&["task", "next"]).says("open    tasks/todo.md:2 Draw");
    repo.scratch(&["task", "start", "TODO.md:2"]).says("doing   TODO.md:2 Ring");
    repo.scratch(&["task", "done", "TODO.md:2", "--evidence", "It rings"])
        .says("done    TODO.md:2 Ring");
    assert!(repo.read(NEW).contains("- [x] 2. Ring"));
    assert!(repo.read(OLD).contains("- [ ] 2. Draw"));
}

#[test]
fn a_bare_id_means_the_first_list_and_the_json_keeps_it_bare() {
    let repo = with_old_and_new_list();
    let task = &repo.scratch(&["task", "next", "--json"]).json()["task"];
    assert_eq!((&task["id"], &task["list"]), (&"2".into(), &NEW.into()));
    repo.scratch(&["task", "done", "2", "--evidence", "It rings"]).says("TODO.md:2 Ring");
    repo.scratch(&["task", "list"]).says("open    9 Tune");
    repo.scratch(&["task", "done", "TODO.md:7", "--evidence", "No"]).says("there is no task");
}

#[test]
fn a_question_blocks_the_task_of_one_list() {
    let repo = with_old_and_new_list();
    repo.scratch(&["ask", "Which ink?", "--blocks", "tasks/todo.md:2"]).ok();
    repo.scratch(&["task", "next"]).says("open    TODO.md:2 Ring");
    repo.scratch(&["status"]).says("task tasks/todo.md:2");
    repo.scratch(&["ask", "Which ink?", "--blocks", "TODO.md:2"]).ok();
    repo.edit(NEW, "Ring", "Ring the bell");
    repo.scratch(&["task", "next"]).omits("Ring");
}

#[test]
fn refusals_name_the_list() {
    let repo = with_old_and_new_list();
    repo.scratch(&["task", "add", "Paint", "--after", "TODO.md:2"]).says("of another list");
    assert!(!repo.read(OLD).contains("Paint"));
    repo.scratch(&["task", "done", "TODO.md:2", "--evidence", "It rings"]).ok();
    repo.scratch(&["task", "start", "TODO.md:2"]).refused().says("task reopen TODO.md:2");
}

#[test]
fn in_a_turn_a_bare_id_means_the_list_of_its_task() {
    let repo = with_old_and_new_list();
    let agent =
        "git scratch task add Paint && git scratch task done $GIT_SCRATCH_ITEM --evidence Made";
    repo.scratch(&["run", "--max-turns", "1", "--", "sh", "-c", agent]).says("TODO.md:2 (Ring)");
    assert!(repo.read(NEW).contains("- [x] 2. Ring"));
    assert!(repo.read(OLD).contains("- [ ] 2. Draw"));
}

#[test]
fn a_turn_that_adds_a_task_closes_the_one_that_it_was_given() {
    let repo = with_old_and_new_list();
    let agent = "name=$(sed -n 's/^Do task \\(.*\\), and nothing.*/\\1/p'); \
        git scratch task add Paint && git scratch task done \"$name\" --evidence 'It rings'";
    repo.scratch(&["run", "--max-turns", "1", "--check", "true", "--", "sh", "-c", agent])
        .says("task TODO.md:2 (Ring)");
    assert!(repo.read(NEW).contains("- [x] 2. Ring"));
    assert!(repo.read(OLD).contains("- [ ] 2. Draw"));
}

#[test]
fn a_task_that_the_prelude_takes_from_a_later_list_is_closed_by_its_printed_name() {
    let repo = with_notes(&[(OLD, "- [x] 1. Cut\n- [ ] 2. Draw\n")]);
    build(&repo, 3);
    commit(&repo, NEW, "- [x] 1. Cast\n- [ ] 2. Ring");
    repo.scratch(&["init"]).ok();
    repo.resume().says("# Next: task TODO.md:2\n- [ ] 2. Ring");
    repo.scratch(&["task", "done", "TODO.md:2", "--evidence", "It rings"]).ok();
    assert!(repo.read(NEW).contains("- [x] 2. Ring"));
    assert!(repo.read(OLD).contains("- [ ] 2. Draw"));
}

#[test]
fn a_done_task_is_not_checked_again_when_its_id_becomes_or_stops_being_shared() {
    let (two, done) = ("- [x] 1. Cut\n- [ ] 2. Draw\n", "- [x] 1. Cast\n- [x] 3. Hang\n");
    let three = format!("{two}- [ ] 3. Paint\n");
    for (list, agent) in [
        (two, "git scratch task add Paint".to_owned()),
        (&three, format!("sed 's/3[.]/4./' {OLD} >../list && cp ../list {OLD}")),
    ] {
        let repo = with_notes(&[(OLD, list), (NEW, done)]);
        repo.scratch(&["init"]).ok();
        repo.scratch(&["run", "--max-turns", "1", "--check", "false", "--", "sh", "-c", &agent])
            .says("reached --max-turns")
            .omits("check failed");
        assert_ne!(repo.read(OLD), list);
        assert_eq!(repo.read(NEW), done);
    }
}
