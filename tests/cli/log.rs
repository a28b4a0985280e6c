use crate::sandbox::Sandbox;

#[test]
fn show_reads_any_file_outside_a_repository() {
    let folder = Sandbox::empty();
    folder.write("notes.md", "# Notes\n\n## 2026-01-02 one\n```\nopen\n\n## two\n- b\n");
    let shown = folder.scratch(&["log", "show", "--file", "notes.md", "--json"]).ok().json();
    assert_eq!(shown["version"], 1);
    assert_eq!(shown["entries"][0]["time"], "2026-01-02");
    assert_eq!(shown["entries"][1]["heading"], "two");
    folder.scratch(&["log", "show"]).exits(2).says("not a git repository");
}
