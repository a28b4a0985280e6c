//! Holding the files that a call would leave to the rules, each in its own repository.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use bstr::ByteSlice;

use super::overlay::{ANY_TEXT, FileFate, NEW_TEXT, Overlay, resolve};
use super::{Objection, commands, is_guarded};
use crate::config::{CONFIG_PATH, Config, Policy, Role, is_under};
use crate::git::{Repo, Select};
use crate::guard::{self, Finding, Rule};
use crate::notebook::Notebook;

const SHOWN_FINDINGS: usize = 3;
const SHOWN_LINES: usize = 4;

pub fn objections(overlay: &Overlay) -> Vec<Objection> {
    let mut by_top = BTreeMap::<_, Vec<_>>::new();
    for (path, fate) in &overlay.files {
        // Removing a whole clone changes nothing in it.
        let top = path.ancestors().skip(1).find(|folder| folder.join(".git").exists());
        let is_unknown = match fate {
            FileFate::Written(bytes) => bytes.contains_str(ANY_TEXT.to_string()),
            fate => matches!(fate, FileFate::Unknown),
        };
        if let Some(top) = top.filter(|_| !is_unknown) {
            by_top.entry(top).or_default().push((&**path, fate));
        }
    }
    by_top
        .into_iter()
        .filter_map(|(top, files)| objections_in(top, &files).ok())
        .flatten()
        .collect()
}

fn objections_in(top: &Path, files: &[(&Path, &FileFate)]) -> Result<Vec<Objection>> {
    let notebook = Notebook::open_leniently(Repo::discover_from(top)?)?;
    let (mut edits, mut objections) = (BTreeMap::new(), Vec::new());
    for (place, fate) in files {
        let path = place.strip_prefix(top)?.to_string_lossy();
        let path = path.replace(std::path::MAIN_SEPARATOR, "/");
        objections.extend(disarming(&notebook.repo, place, fate));
        objections.extend(
            matches!(fate, FileFate::Unmatched).then(|| unmatched(&notebook, &path)).flatten(),
        );
        edits.extend(edits_at(&notebook, path, fate)?);
    }
    let findings = notebook.judge_edits(&Vec::from_iter(edits))?;
    objections.extend((!findings.is_empty()).then(|| denial(&notebook, &findings)));
    Ok(objections)
}

/// Every host takes a near match for an edit's old text, and each in its own way.
fn unmatched(notebook: &Notebook, path: &str) -> Option<Objection> {
    let is_at_stake = notebook.config.guarding(path).is_some()
        && notebook.root.join(path).is_file()
        && notebook.root.join(CONFIG_PATH).exists();
    is_at_stake.then(|| {
        Objection::Forbidden(format!(
            "{path} is guarded, and this edit cannot be checked, because the text to replace is \
             not in the file as given. Read the file again, and give the exact text, with its \
             quotes and spaces."
        ))
    })
}

fn edits_at(
    notebook: &Notebook,
    path: String,
    fate: &FileFate,
) -> Result<Vec<(String, Option<Vec<u8>>)>> {
    let config = &notebook.config;
    Ok(match fate {
        FileFate::Removed if notebook.root.join(&path).is_dir() => {
            let folder = &|folder: &str| config.may_guard_in(folder);
            let inside = notebook.list(Select { folder, file: &|file| is_under(file, &path) })?;
            inside.into_iter().map(|file| (file, None)).collect()
        }
        FileFate::Removed => vec![(path, None)],
        // A file that is not guarded may take in the text of one that is.
        FileFate::Written(bytes) => vec![(path, Some(bytes.clone()))],
        _ => Vec::new(),
    })
}

/// A change to git's own files that would switch the guard off.
fn disarming(repo: &Repo, place: &Path, fate: &FileFate) -> Option<Objection> {
    let naming = |bytes: &[u8], word: &str| -> Vec<Vec<u8>> {
        let lines = bytes.lines().map(|line| line.trim().to_ascii_lowercase());
        lines.filter(|line| line.contains_str(word)).collect()
    };
    let old =
        |place: &Path, word| naming(&Overlay::default().bytes(place).unwrap_or_default(), word);
    let new =
        |word| if let FileFate::Written(bytes) = fate { naming(bytes, word) } else { Vec::new() };
    let common = resolve(&repo.common_dir());
    if !matches!(fate, FileFate::Written(_) | FileFate::Removed) {
        return None;
    }
    if place == common.join("config") {
        let is_changed = old(place, "hookspath") != new("hookspath") && is_guarded(repo);
        return is_changed.then(|| commands::skipping(commands::CHANGING_HOOKS_PATH));
    }
    let hooks = repo.stored_hooks_path().unwrap_or(common.join("hooks"));
    let hooks = resolve(&repo.work_dir().ok()?.join(hooks));
    let hook = if place == hooks { &hooks.join("pre-commit") } else { place };
    // Husky's stubs in `_` call the scripts beside that folder.
    let scripts = hooks.parent().filter(|_| hooks.ends_with("_"));
    let is_disarmed = (hook.parent() == Some(&hooks)
        || scripts.is_some() && hook.parent() == scripts)
        && !old(hook, "git-scratch").is_empty()
        && new("git-scratch").is_empty();
    is_disarmed.then(|| Objection::NeedsHuman {
        order: "remove the guard",
        command: "git scratch uninstall".to_owned(),
    })
}

fn denial(notebook: &Notebook, findings: &[Finding]) -> Objection {
    let mut lines = vec!["This would break the rules for this repository's memory.".to_owned()];
    let mut advice = Vec::new();
    for finding in findings.iter().take(SHOWN_FINDINGS) {
        let Finding { path, rule, .. } = finding;
        lines.push(finding.headline());
        let diff = guard::diff(finding, SHOWN_LINES);
        lines.extend(diff.iter().map(|line| format!("    {}", line.replace(NEW_TEXT, "…"))));
        let instead = instead(*rule, path, &notebook.config);
        advice.extend(Some(instead.to_owned()).filter(|text| !advice.contains(text)));
    }
    Objection::Forbidden([lines, advice].concat().join("\n"))
}

/// Our own commands are advised only for files that follow our own convention.
fn instead(rule: Rule, path: &str, config: &Config) -> &'static str {
    let role = config.guarding(path).map(|(role, _)| role).filter(|_| config.is_ours(path));
    match (rule, role) {
        (Rule::Secret | Rule::GistLeak, _) => {
            "Write down where the secret is kept, never its value."
        }
        (Rule::ConflictMarkers, _) => "Keep the text of both sides, without the markers.",
        (Rule::Policy(Policy::Living), _) => {
            "This file may be reworded, ticked and pruned of finished work. Keep its dated entries, \
             decisions, lessons and open work, or move them to another of the notes or an archive."
        }
        (_, Some(Role::Log)) if rule.guards_growth() => {
            "Keep what is there, and append: `git scratch log add \"TEXT\"`. To correct an entry, \
             add one. To shorten the log, run `git scratch log rotate`."
        }
        (_, Some(Role::Lessons)) if rule.guards_growth() => {
            "Keep what is there. Use `git scratch lesson add TEXT --source self`, or for a lesson \
             that no longer holds, `git scratch lesson supersede ID TEXT`."
        }
        _ if rule.guards_growth() => "Keep what is there, and add the new text to it.",
        (_, Some(Role::Plan)) => {
            "The plan is the user's. To close a step, run `git scratch step done ID -- COMMAND`. If \
             the plan is wrong, write a new one to plan.draft.md, and ask the user to run `git scratch \
             plan revise plan.draft.md -m WHY`."
        }
        _ => {
            "That text is the user's, so leave it as it is. If it is wrong, propose the change: \
             they can make it, and run `git scratch approve --canon -m WHY`."
        }
    }
}
