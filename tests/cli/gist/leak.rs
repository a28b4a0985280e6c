use super::{ID, URL, World};

#[test]
fn the_id_the_url_and_the_clone_are_refused_in_files_and_messages() {
    let world = World::new();
    let project = &world.project;
    let folder = project.home().join(".local/share/gist-plan").join(ID);
    for leak in [ID, &ID.to_uppercase(), URL, folder.to_str().unwrap()] {
        project.write("src/notes é.txt", format!("one\nsee {leak}\n"));
        project.commit("Add notes").refused().says("src/notes é.txt:2").omits(leak);
        project.write("src/notes é.txt", "see the plan\n");
        project.commit(&format!("Add notes\n\nPlan: {leak}")).refused().says("commit message");
    }
    project.write("other.txt", URL.replace("5f1c", "0000"));
    project.commit("Link another Gist").ok().silent();
}

#[test]
fn a_leak_that_skipped_the_hooks_is_refused_at_push_until_it_leaves_history() {
    let project = World::new().project;
    project.sh("git init -q --bare ../remote.git; git remote add origin ../remote.git").ok();
    project.write("notes.txt", URL);
    project.sh("git add -A; git commit -qm Notes --no-verify").ok();
    project.sh("git rm -q notes.txt; git commit -qm 'Remove the notes'").ok();
    project.sh("git push -q origin main").refused().says("notes.txt");
    project.sh("git reset -q --hard HEAD~2").ok();
    project.sh(&format!("git commit -q --allow-empty --no-verify -m 'See {ID}'")).ok();
    project.sh("git push -q origin main").refused().says("commit message");
    project
        .sh("git commit -q --amend --allow-empty -m 'See the plan'; git push -q origin main")
        .ok();
}
