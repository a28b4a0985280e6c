use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn it_stands_alone_and_changes_nothing() {
    let repo = Sandbox::repo();
    repo.scratch(&["prompt"]).exits(2).says("task init");
    repo.write("src/lib.rs", "");
    repo.sh("git scratch task init 'Every cup is full' && git scratch plan init Tea").ok();
    repo.commit("Begin").ok();
    let ran = repo.at("src").scratch(&["prompt"]);
    for path in ["TASKS.md", "plan.md"] {
        ran.ok().says(repo.path(path).to_str().unwrap());
    }
    ran.says("one item at a time").says("task block").says("- Every cup is full");
    repo.scratch(&["prompt", "--done", "It is hot"]).ok().says("- It is hot").omits("Every cup");
    assert_eq!(repo.sh("git status --porcelain --ignored").text(), "");
}

#[test]
fn the_done_condition_comes_from_committed_canon() {
    for canon in [
        "## §A CANON\n\n### Mission\n\nTea.\n\n### Definition of done\n\n* It is\n  hot\n* It is sweet\n",
        "# CANON\r\n\r\n## A1. THE MISSION\r\n\r\nThese hold:\r\n\r\nIt is\r\nhot\r\n\r\n1. It is sweet\r\n",
    ] {
        let repo = Sandbox::repo();
        repo.write("TASKS.md", format!("# Tasks\n\n{canon}\n# Queue\n\n- [ ] Boil\n"));
        repo.commit("Begin").ok();
        repo.edit("TASKS.md", "sweet", "anything");
        let done = json!([
            "It is hot",
            "It is sweet",
            "Every task in the task file is closed with evidence."
        ]);
        assert_eq!(repo.scratch(&["prompt", "--json"]).json()["done"], done);
    }
}
