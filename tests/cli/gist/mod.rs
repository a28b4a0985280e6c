//! `git scratch gist`, with a local bare repository for the Gist. What needs `gh` is tested with the
//! real one, in `tests/neighbours/gh.sh`.

mod leak;
mod life;
mod sync;

use crate::sandbox::{BINARY, Ran, Sandbox};

const ID: &str = "5f1c0de2a9b84e7d93c6a1b2c3d4e5f6";
const URL: &str = "https://gist.github.com/ann/5f1c0de2a9b84e7d93c6a1b2c3d4e5f6";

const INDEX: &str = "# Ledger\n\n## Goal\n\nKeep results in one database.\n\n## Progress\n\n\
    | # | What | Done when | State | PR |\n|---|---|---|---|---|\n\
    | 1 | Write the store | its tests pass | designed | |\n\
    | 2 | Move the readers | no reader opens a file | designed | |\n\n\
    ## Open questions\n\n- Q1: Keep the old files?\n\n## Session rules\n\n- Reviewers:\n";
const DESIGN: &str = "# Design\n\n## Data\n\nOne table.\n\n## Migration\n\nCopy, then compare.\n";
const DECISIONS: &str = "# Decisions\n\n## 2026-05-01 — Use SQLite\n\nOne writer is enough.\n";

/// A project, its Gist, and a second clone that stands for the browser.
struct World {
    project: Sandbox,
    clone: Sandbox,
    browser: Sandbox,
}

impl World {
    fn unlinked(index: &str) -> Self {
        let project = Sandbox::repo();
        let browser = project.at("../browser");
        project.write("../browser/00-index.md", index);
        browser.write("10-design.md", DESIGN);
        browser.write("90-decisions.md", DECISIONS);
        let script = format!(
            "git init -q -b master && git add -A && git commit -qm 'Make the Gist'
             git clone -q --bare . ../gists/{ID}.git && git remote add origin ../gists/{ID}.git
             git config --global \"url.$(cd ../gists && pwd)/.insteadOf\" https://gist.github.com/"
        );
        browser.sh(&script).ok();
        Self {
            clone: project.at(&format!("../home/.local/share/gist-plan/{ID}")),
            project,
            browser,
        }
    }

    fn linked(index: &str) -> Self {
        let world = Self::unlinked(index);
        world.gist(&["clone", URL]).ok();
        world
    }

    fn new() -> Self {
        Self::linked(INDEX)
    }

    fn signed_off() -> Self {
        let world = Self::new();
        world.gist(&["signoff", "--skip-review", "it is small"]).ok();
        world
    }

    fn gist(&self, args: &[&str]) -> Ran {
        self.project.scratch(&[&["gist"], args].concat())
    }

    /// The same, where `PATH` has git and nothing else.
    fn gist_without_gh(&self, args: &[&str]) -> Ran {
        let script = format!("mkdir -p ../bin && ln -sf \"$(command -v git)\" '{BINARY}' ../bin");
        self.project.sh(&script).ok();
        self.project
            .with_env("PATH", self.project.path("../bin"))
            .scratch(&[&["gist"], args].concat())
    }

    fn resume(&self) -> Ran {
        self.project.scratch(&["resume"])
    }

    /// A file as the Gist has it.
    fn published(&self, name: &str) -> String {
        self.project.sh(&format!("git -C ../gists/{ID}.git show HEAD:{name}")).ok().stdout.clone()
    }

    fn edit_in_browser(&self, name: &str, old: &str, new: &str) {
        self.browser.sh("git pull -q origin master").ok();
        self.browser.edit(name, old, new);
        self.browser.sh("git commit -qam Edit && git push -q origin master").ok();
    }

    fn offline<T>(&self, work: impl FnOnce() -> T) -> T {
        self.project.sh("mv ../gists ../away").ok();
        let result = work();
        self.project.sh("mv ../away ../gists").ok();
        result
    }
}
