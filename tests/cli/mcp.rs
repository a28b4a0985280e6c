use serde_json::{Value, json};

use crate::sandbox::{Sandbox, token};

/// The reply to one request, in a session of its own.
fn ask(repo: &Sandbox, method: &str, params: Value) -> Value {
    let client = json!({ "name": "test", "version": "1" });
    let hello =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let messages = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": method, "params": params }),
    ];
    let output =
        repo.scratch_with_input(&["mcp"], messages.map(|m| format!("{m}\n")).concat()).text();
    let mut replies = output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    replies.find(|reply| reply["id"] == 2).unwrap()
}

#[track_caller]
fn call(repo: &Sandbox, name: &str, arguments: Value) -> Result<String, String> {
    let result =
        &ask(repo, "tools/call", json!({ "name": name, "arguments": arguments }))["result"];
    let text = result["content"][0]["text"].as_str().unwrap().to_owned();
    if result["isError"] == true { Err(text) } else { Ok(text) }
}

fn planned() -> Sandbox {
    let repo = Sandbox::repo();
    repo.write("plan.md", "# Plan: Make tea\n\n1. Boil water\n2. Pour it\n");
    repo.commit("Plan").ok();
    repo
}

#[test]
fn the_list_of_tools_is_short_and_needs_no_repository() {
    let reply = ask(&Sandbox::empty(), "tools/list", json!({}));
    let tools = reply["result"]["tools"].as_array().unwrap();
    assert!(tools.len() <= 6 && tools.iter().any(|tool| tool["name"] == "resume"));
    assert!(reply.to_string().len() <= 6000);
    assert!(
        call(&Sandbox::empty(), "resume", json!({})).unwrap_err().contains("not a git repository")
    );
    Sandbox::empty().scratch(&["mcp"]).silent();
}

#[test]
fn the_tools_write_and_read_what_the_commands_do() {
    let (served, typed) = (planned(), planned());
    for (name, arguments, command) in [
        (
            "log",
            json!({ "text": "lit it", "failed": "no gas", "next": "pay" }),
            "log add 'lit it' --failed 'no gas' --next pay",
        ),
        ("step_done", json!({ "id": 1, "evidence": "steam" }), "step done 1 --evidence steam"),
        ("task", json!({ "action": "add", "text": "Pay" }), "task add Pay"),
        (
            "lesson",
            json!({ "text": "Read meter.txt", "source": "user" }),
            "lesson add 'Read meter.txt' --source user",
        ),
    ] {
        call(&served, name, arguments).unwrap();
        typed.sh(&format!("git scratch {command}")).ok();
    }
    for path in ["LOG.md", "TASKS.md", "AGENT_SCRATCHPAD.md"] {
        assert_eq!(served.read(path), typed.read(path));
    }
    for (name, arguments, command) in [
        ("resume", json!({}), &["resume"][..]),
        ("recall", json!({ "query": "gas" }), &["search", "gas"]),
        ("recall", json!({ "paths": ["meter.txt"] }), &["preflight", "meter.txt"]),
    ] {
        assert_eq!(call(&served, name, arguments).unwrap().trim(), served.scratch(command).text());
    }
}

#[test]
fn a_task_goes_through_its_states_and_a_lesson_is_superseded() {
    let repo = planned();
    repo.write("TASKS.md", "- [ ] T1 Boil\n");
    assert!(call(&repo, "task", json!({ "action": "next" })).unwrap().contains("Boil"));
    for (action, state) in [
        ("start", "doing"),
        ("note", "doing"),
        ("block", "blocked"),
        ("reopen", "open"),
        ("done", "done"),
    ] {
        call(&repo, "task", json!({ "action": action, "id": "T1", "text": "because" })).unwrap();
        assert_eq!(repo.scratch(&["task", "list", "--json"]).json()["tasks"][0]["state"], state);
    }
    let old = repo.scratch(&["lesson", "add", "Use npm", "--source", "self", "--json"]).json();
    call(&repo, "lesson", json!({ "text": "Use pnpm", "source": "user", "supersedes": old["id"] }))
        .unwrap();
    assert!(repo.read("AGENT_SCRATCHPAD.md").contains("~~"));
}

#[test]
fn a_bad_call_says_why_and_writes_nothing() {
    let repo = planned();
    for (name, arguments, why) in [
        ("log", json!({}), "text"),
        ("log", json!({ "text": "ran", "command": "true" }), "command"),
        ("log", json!({ "text": token() }), "token"),
        ("step_done", json!({ "id": "9", "evidence": "x" }), "no step 9"),
        ("task", json!({ "action": "done" }), "id"),
    ] {
        let error = call(&repo, name, arguments).unwrap_err();
        assert!(error.contains(why) && !error.contains(&token()), "{error}");
    }
    assert!(ask(&repo, "tools/call", json!({ "name": "approve" }))["error"].is_object());
    assert_eq!(repo.sh("git status --porcelain").text(), "");
}

#[test]
fn a_call_follows_the_agent_into_a_worktree_and_names_its_branch() {
    let repo = planned();
    repo.sh("git worktree add -q ../side -b side && git init -q ../other").ok();
    let log = |cwd: &str| call(&repo, "log", json!({ "text": "over there", "cwd": cwd }));
    assert!(log("../side").unwrap().ends_with("On branch side."));
    assert!(repo.read("../side/LOG.md").contains("over there") && !repo.path("LOG.md").exists());
    assert!(log("../other").unwrap_err().contains("no worktree of this repository"));
    assert!(log("../gone").unwrap_err().contains("cannot open"));
}

#[test]
fn the_tools_block_and_ask_but_neither_skip_nor_answer() {
    let repo = planned();
    let step = |action| {
        call(&repo, "step_done", json!({ "id": 1, "evidence": "no gas", "action": action }))
    };
    assert!(step("block").unwrap().contains("Next is step 2"));
    assert!(step("skip").is_err());
    call(&repo, "log", json!({ "text": "Cups?", "ask": true, "blocks": 2 })).unwrap();
    repo.scratch(&["plan", "show"]).says("[!] 1 Boil water — no gas").says(": Cups?");
    assert!(call(&repo, "log", json!({ "text": "Mugs", "answer": true })).is_err());
}

#[test]
fn a_finished_list_has_no_open_task() {
    let repo = Sandbox::repo();
    repo.write("TASKS.md", "- [x] T1 Boil\n");
    let answer = call(&repo, "task", json!({ "action": "next" })).unwrap();
    assert!(answer.starts_with("No task is open."), "{answer}");
}

#[test]
fn recall_names_a_file_that_it_could_not_read() {
    let repo = planned();
    repo.write("AGENT_SCRATCHPAD.md", b"\xff\xfe#\0 \0L\0\n\0");
    for arguments in [json!({ "query": "lock" }), json!({ "paths": ["a.rs"] })] {
        assert!(call(&repo, "recall", arguments).unwrap().contains("UTF-16"));
    }
}
