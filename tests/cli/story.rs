//! The repositories that the tests of attempts begin with, and the questions they ask.

use serde_json::Value;

use crate::sandbox::Sandbox;

pub const PLAN: &str = "# Ledger\n\n## Goal\n\nBuild the ledger\n\n## Out of scope\n\n- A user interface\n\n## Steps\n\n\
                        ### Step 1: Schema\n- Acceptance: the table exists\n\n\
                        ### Step 2: Queries\n- Acceptance: a row comes back\n\n\
                        ### Step 3: Report\n- Acceptance: it prints\n";
pub const NAME: &str = "feat/plan-2026-05-15-build-the-ledger";
pub const LOG: &str = "# Log\n\n## 2026-05-01 first\n- chose SQLite\n- tests pass\n\n\
                       ## 2026-05-02 second\n- wrote the schema\n- tests pass\n";
pub const TASKS: &str = "# Tasks\n\n## CANON\n- Never drop a table\n\n## Queue\n- [ ] one\n";

impl Sandbox {
    /// A repository after `init`, with [`LOG`], [`PLAN`] and [`TASKS`], all pushed to `origin`.
    pub fn guarded() -> Self {
        let repo = Self::empty();
        for (path, text) in
            [("README.md", "# Project\n"), ("LOG.md", LOG), ("plan.md", PLAN), ("TASKS.md", TASKS)]
        {
            repo.write(path, text);
        }
        repo.sh("git init -q; git add -A; git commit -qm Notes; git scratch init
                 git init -q --bare ../remote.git; git remote add origin ../remote.git; git push -qu origin main").ok();
        repo
    }

    pub fn head(&self) -> String {
        self.sh("git rev-parse HEAD").text()
    }

    /// A guarded repository, whose `main` has one entry in its log.
    pub fn with_log() -> Self {
        let repo = Self::repo();
        repo.write(".scratch.toml", "version = 1\n");
        repo.write("LOG.md", "# Log\n\n## 2026-05-01 on main\n- next: an old note\n");
        repo.sh("git add -A; git commit -qm 'Keep a log'; git scratch install").ok();
        repo
    }

    /// The same, on the attempt [`NAME`].
    pub fn on_attempt() -> Self {
        let repo = Self::with_log();
        repo.write("plan.md", PLAN);
        repo.scratch(&["start"]).ok();
        repo
    }

    #[track_caller]
    pub fn prelude(&self) -> Value {
        self.scratch(&["resume", "--json"]).ok().json()
    }

    /// The ids of the steps that are done, run together.
    #[track_caller]
    pub fn steps_done(&self) -> String {
        let plan = self.scratch(&["plan", "show", "--json"]).ok().json();
        let done = plan["steps"].as_array().unwrap().iter().filter(|step| step["done"] == true);
        done.map(|step| step["id"].as_str().unwrap()).collect()
    }

    /// `name state` for each attempt.
    #[track_caller]
    pub fn attempts(&self) -> Vec<String> {
        let listed = self.scratch(&["attempt", "list", "--json"]).ok().json();
        let line =
            |attempt: &Value| format!("{} {}", attempt["name"], attempt["state"]).replace('"', "");
        listed["attempts"].as_array().unwrap().iter().map(line).collect()
    }

    /// The refs, `HEAD`, the index, the worktrees and every file.
    pub fn everything(&self) -> String {
        self.sh("git for-each-ref; git symbolic-ref HEAD; git ls-files -s; git status --porcelain -uall; git worktree list; \
                 find . -name .git -prune -o -type f -exec cksum {} + | sort")
            .text()
    }

    /// A neighbour's hook that refuses every commit.
    pub fn refuse_commits(&self) {
        self.write(".git/hooks/pre-commit", "#!/bin/sh\necho lint failed >&2\nexit 1\n");
        self.sh("chmod +x .git/hooks/pre-commit").ok();
    }
}
