use crate::sandbox::{Sandbox, token};

#[test]
fn it_shows_every_attempt_and_each_approval_with_its_diff_as_text() {
    let repo = Sandbox::guarded();
    repo.sh("git scratch start; git scratch log add 'only <b>here</b>' --failed 'a lock'; git scratch retry -m slow
             sed s/Schema/Tables/ plan.md | git scratch plan revise - -m renamed
             sed -i.bak /SQLite/d LOG.md; git add LOG.md; git scratch approve --rewrite -m private
             git scratch finish -m enough").ok();
    repo.append("LOG.md", format!("## oops\n- {}\n", token()));
    let page = repo.scratch(&["report"]);
    page.ok().omits("<b>here").omits(&token()).omits("http:").omits("https:");
    for text in [
        "abandoned",
        "finished",
        "only &lt;b&gt;here",
        "a lock",
        "renamed",
        "+### Step 1: Tables",
        "Scratch-Rewrite: private",
        "-- chose SQLite",
        "In the work tree",
    ] {
        page.says(text);
    }
    repo.scratch(&["report", "-o", "page.html"]).ok().says("page.html");
    assert_eq!(repo.read("page.html"), page.text());
    repo.scratch(&["report", "-o", "LOG.md"]).refused().says("memory file");
}

#[test]
fn it_needs_no_notes_and_no_commit() {
    Sandbox::empty().sh("git init -q; git scratch report").ok().says("No commit broke a rule");
}
