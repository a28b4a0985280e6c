//! Our hooks and server in a host's JSON settings, edited so that order and comments stay.

use anyhow::{Context, Result, anyhow};
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};
use serde_json::Value;

use super::{SERVER_ARGUMENTS, SERVER_NAME};
use crate::agent::host::Host;

const SERVERS: &str = "mcpServers";

/// JSON with comments, and none of the further liberties that no host would read.
const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

fn parse(text: &str) -> Result<CstRootNode> {
    CstRootNode::parse(text, &DIALECT).map_err(|error| anyhow!("it does not parse: {error}"))
}

fn edit(text: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    let root = parse(text)?;
    change(&root.object_value_or_create().context("it does not hold a JSON object")?)?;
    Ok(root.to_string())
}

/// Like [`edit`], for taking out. A file that this empties becomes no text at all.
fn prune(text: &str, change: impl FnOnce(&CstObject) -> Option<()>) -> Result<String> {
    let root = parse(text)?;
    root.object_value().and_then(|settings| change(&settings));
    let pruned = root.to_string();
    Ok(if pruned != text && is_hollow(&pruned) { String::new() } else { pruned })
}

/// Whether nothing is left between the brackets, not even a comment.
fn is_hollow(json: &impl ToString) -> bool {
    matches!(&*json.to_string().split_whitespace().collect::<String>(), "{}" | "[]")
}

fn drop_if_hollow(parent: &CstObject, name: &str) {
    if let Some(member) = parent.get(name)
        && member.value().is_some_and(|value| is_hollow(&value))
    {
        member.remove();
    }
}

/// The handlers in one group of hooks that run `command`.
fn handlers(group: &CstNode, command: &str) -> Vec<CstNode> {
    let all = group.as_object().and_then(|group| group.array_value("hooks"));
    let runs =
        |handler: &CstNode| handler.to_serde_value().is_some_and(|h| h["command"] == command);
    all.iter().flat_map(|all| all.elements()).filter(runs).collect()
}

pub fn add_hooks(text: &str, host: Host) -> Result<String> {
    edit(text, |settings| {
        let events = settings.object_value_or_create("hooks").context("\"hooks\" is no object")?;
        for hook in host.hooks() {
            let groups = events.array_value_or_create(hook.event);
            let groups = groups.with_context(|| format!("\"{}\" is no array", hook.event))?;
            if groups.elements().iter().any(|group| !handlers(group, hook.command).is_empty()) {
                continue;
            }
            let (command, timeout) = (hook.command, host.hook_timeout());
            let handlers = json!([{ "type": "command", "command": command, "timeout": timeout }]);
            let matcher = hook.matcher.map(|matcher| ("matcher".to_owned(), matcher.into()));
            let members = matcher.into_iter().chain([("hooks".to_owned(), handlers)]);
            // Last, because Codex keys its trust in the user's own hooks on their position.
            groups.append(CstInputValue::Object(members.collect()));
        }
        Ok(())
    })
}

pub fn remove_hooks(text: &str, host: Host) -> Result<String> {
    prune(text, |settings| {
        let events = settings.object_value("hooks")?;
        for hook in host.hooks() {
            for group in events.array_value(hook.event).iter().flat_map(|all| all.elements()) {
                let ours = handlers(&group, hook.command);
                if ours.is_empty() {
                    continue;
                }
                ours.into_iter().for_each(CstNode::remove);
                if is_hollow(&group.as_object()?.array_value("hooks")?) {
                    group.remove();
                }
                drop_if_hollow(&events, hook.event);
                drop_if_hollow(settings, "hooks");
            }
        }
        Some(())
    })
}

pub fn add_server(text: &str) -> Result<String> {
    edit(text, |settings| {
        let servers = settings.object_value_or_create(SERVERS);
        let servers = servers.with_context(|| format!("\"{SERVERS}\" is no object"))?;
        if servers.get(SERVER_NAME).is_none() {
            let arguments = SERVER_ARGUMENTS.to_vec();
            servers.append(SERVER_NAME, json!({ "command": "git", "args": arguments }));
        }
        Ok(())
    })
}

pub fn remove_server(text: &str) -> Result<String> {
    prune(text, |settings| {
        let server = settings.object_value(SERVERS)?.get(SERVER_NAME)?;
        let value = server.to_serde_value()?;
        if value["command"] == "git" && value["args"] == Value::from(SERVER_ARGUMENTS.to_vec()) {
            server.remove();
            drop_if_hollow(settings, SERVERS);
        }
        Some(())
    })
}

/// The names that Gemini's settings give its instruction file, in place of `GEMINI.md`.
pub fn context_files(text: &str) -> Vec<String> {
    let settings = parse(text).ok().and_then(|root| root.to_serde_value()).unwrap_or_default();
    let names = &settings["context"]["fileName"];
    let names = names.as_array().map_or(std::slice::from_ref(names), Vec::as_slice);
    names.iter().filter_map(Value::as_str).map(str::to_owned).collect()
}
