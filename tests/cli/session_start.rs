use serde_json::json;

use crate::sandbox::{Ran, Sandbox};

fn start(elsewhere: &Sandbox, cwd: &Sandbox, source: &str) -> Ran {
    let input = json!({
        "session_id": "s1", "transcript_path": null, "cwd": cwd.dir,
        "hook_event_name": "SessionStart", "source": source,
    });
    elsewhere.scratch_with_input(&["hook", "session-start"], input.to_string())
}

#[test]
fn it_gives_the_prelude_of_the_inputs_folder() {
    let (repo, other) = (Sandbox::repo(), Sandbox::repo());
    repo.write("src/lib.rs", "");
    repo.write("log.md", "## 2026-05-14\n- the kettle is blue\n".repeat(2_000));
    let prelude = repo.scratch(&["resume"]).says("the kettle is blue").text();
    let reply = json!({ "hookEventName": "SessionStart", "additionalContext": prelude });
    for source in ["startup", "compact"] {
        assert_eq!(
            start(&other, &repo.at("src"), source).ok().json(),
            json!({ "hookSpecificOutput": reply })
        );
    }
}

#[test]
fn it_is_silent_where_there_is_no_memory() {
    let repo = Sandbox::repo();
    for cwd in [&repo, &repo.at("absent"), &Sandbox::empty()] {
        start(&repo, cwd, "startup").silent();
    }
}

#[test]
fn a_broken_config_reaches_the_agent_as_a_warning() {
    let repo = Sandbox::repo();
    repo.write(".scratch.toml", "version = ");
    start(&repo, &repo, "startup").ok().says("additionalContext").says(".scratch.toml");
}
