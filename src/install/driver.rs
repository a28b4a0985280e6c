//! Setting up the merge driver. It is local to the clone, so no branch can lack or change it.

use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use bstr::ByteSlice;

use super::folders::HookFolders;
use super::{InstallReport, block, files, forget, remember};
use crate::config::{CONFIG_PATH, Config, FixedText, Holds, Policy, RepoPath, file_name};
use crate::git::{Repo, Select};
use crate::guard::notes_at;

const DRIVER_KEY: &str = "merge.scratch.driver";
const OURS: &str = "merge=scratch";

/// A driver that fails leaves our side alone, without markers, and `git add` then drops theirs.
/// So whenever the binary gives no verdict, git's own text merge shows both sides.
const COMMAND: &str = "s=$(git config scratch.binary); [ -x \"$s\" ] || s=git-scratch; \
    \"$s\" hook merge %O %A %B %P; s=$?; [ $s -le 1 ] && exit $s; \
    git merge-file --diff3 -L ours -L base -L theirs %A %O %B || exit 1";

/// The config in force. Until a first one is committed, it is the one that commands go by.
pub fn config_in_force(repo: &Repo) -> Result<Option<Rc<Config>>> {
    if repo.is_bare() {
        return Ok(None);
    }
    let notes = notes_at(repo, repo.head()?, None)?.with_work_tree();
    if let Some(policy) = &notes.policy {
        return Ok(Some(policy.config.clone()));
    }
    if notes.current(CONFIG_PATH)?.is_none() {
        return Ok(None);
    }
    let (notes, problem) = notes.for_reading()?;
    problem.map_or(Ok(Some(notes.config)), Err)
}

pub fn attributes_path(folders: &HookFolders) -> PathBuf {
    folders.common_dir.join("info/attributes")
}

/// The lines for the files that only grow, which no other driver merges as well.
fn growing_attributes(config: &Config) -> String {
    let config = config.as_written();
    let files =
        [(&config.log.path, config.log.policy), (&config.lessons.path, config.lessons.policy)];
    let growing = files.into_iter().filter(|(_, policy)| match policy {
        Policy::AppendOnly | Policy::GrowOnly => true,
        Policy::Living | Policy::Frozen | Policy::Ticks | Policy::Canon | Policy::Free => false,
    });
    let patterns =
        growing.map(|(path, _)| table_pattern(path)).chain([literal(&config.archive) + "/**"]);
    patterns.map(|pattern| line(&pattern, OURS)).collect()
}

/// The line for our task file. [`is_live`] does not ask for it: clones that the first release set up
/// lack it, and git's own merge of that file is at worst a conflict.
fn task_attributes(config: &Config) -> String {
    let tasks = &config.as_written().tasks;
    match tasks.policy.fixed_text() == FixedText::CanonSection {
        true => line(&table_pattern(&tasks.path), OURS),
        false => String::new(),
    }
}

/// The patterns of further logs and lessons that only grow. [`is_live`] does not ask for these either.
fn growing_patterns(config: &Config) -> impl Iterator<Item = (String, String)> {
    let guards = config.guard.iter().filter(|guard| {
        matches!(guard.policy, Policy::AppendOnly | Policy::GrowOnly)
            && matches!(guard.holds, Some(Holds::Log | Holds::Lessons))
            && guard.path.as_str().ends_with(".md")
    });
    guards.map(|guard| (glob(guard.path.as_str()), example_of(guard.path.as_str())))
}

fn line(pattern: &str, attribute: &str) -> String {
    format!("\"/{pattern}\" {attribute}\n")
}

fn table_pattern(path: &RepoPath) -> String {
    if path.is_per_work() { glob(path) } else { literal(path) }
}

fn glob(path: &str) -> String {
    path.replace('"', "\\\"").replace("{work}", "*")
}

/// The patterns of the working files, each with a path that it matches.
fn living_patterns(config: &Config) -> Vec<(String, String)> {
    let tables = config.as_written().tables().into_iter();
    let tables = tables.filter(|(_, _, policy)| policy.is_for_working_files());
    let mut patterns: Vec<_> =
        tables.map(|(_, path, _)| (table_pattern(path), path.to_string())).collect();
    for guard in config.guard.iter().filter(|guard| guard.policy.is_for_working_files()) {
        let path = guard.path.as_str();
        patterns.push((glob(path), example_of(path)));
        // A name without an extension may be that of a folder, which covers all that is in it.
        if !file_name(path).trim_start_matches('.').contains(['.', '*']) {
            patterns.push((glob(path) + "/**", format!("{path}/any")));
        }
    }
    let mut seen = HashSet::new();
    patterns.retain(|(pattern, _)| seen.insert(pattern.clone()));
    patterns
}

/// A path that `pattern` matches: each class such as `[pP]` gives its first character.
fn example_of(pattern: &str) -> String {
    let mut parts = pattern.split('[');
    let mut example = parts.next().unwrap_or_default().to_owned();
    for (class, rest) in parts.map(|part| part.split_once(']').unwrap_or(("[", part))) {
        example.extend(class.chars().take(1).chain(rest.chars()));
    }
    example
}

/// The lines for the working files and the further logs. Ours outrank every `.gitattributes`, so they leave out the files
/// for which the repository has chosen a driver, or say again what it chose.
fn yielding_attributes(folders: &HookFolders, config: &Config) -> Result<String> {
    let (patterns, examples): (Vec<_>, Vec<_>) =
        living_patterns(config).into_iter().chain(growing_patterns(config)).unzip();
    if patterns.is_empty() {
        return Ok(String::new());
    }
    let (repo, mut lines) = (folders.repo, String::new());
    let is_living =
        |path: &str| config.guarding(path).is_some_and(|(_, own)| own.is_for_working_files());
    let select = Select { folder: &|folder| config.may_guard_in(folder), file: &is_living };
    let mut files: Vec<_> = repo.staged(select)?.into_keys().collect();
    files.retain(|file| !examples.contains(file));
    // Git can say what the repository chose only while our own lines are out of the way.
    block::remove_from(&attributes_path(folders), "")?;
    for (pattern, chosen) in patterns.iter().zip(repo.merge_attributes(&examples)?) {
        lines.extend(chosen.is_none().then(|| line(pattern, OURS)));
    }
    for (file, chosen) in files.iter().zip(repo.merge_attributes(&files)?) {
        lines.extend(chosen.map(|chosen| line(&literal(file), &chosen)));
    }
    Ok(lines)
}

/// `path` as a pattern that matches nothing else, for use between double quotes.
fn literal(path: &str) -> String {
    path.replace('"', "\\\"").replace('[', "[[]").replace('*', "[*]").replace('?', "[?]")
}

pub fn install(folders: &HookFolders, config: &Config, report: &mut InstallReport) -> Result<()> {
    let configured = remember(folders.repo, DRIVER_KEY, COMMAND)?;
    let path = attributes_path(folders);
    let before = files::peek(&path);
    let lines = yielding_attributes(folders, config)? + &task_attributes(config);
    block::append_to(&path, &(lines + &growing_attributes(config)))?;
    if configured || files::peek(&path) != before {
        report.changes.push("Set up the merge driver, which combines notes entry by entry".into());
    }
    Ok(())
}

pub fn is_live(folders: &HookFolders, config: &Config) -> bool {
    let examples: Vec<_> =
        living_patterns(config).into_iter().map(|(_, example)| example).collect();
    let drivers = folders.repo.merge_attributes(&examples);
    folders.repo.setting(DRIVER_KEY).is_some()
        && files::peek(&attributes_path(folders)).contains_str(growing_attributes(config))
        && drivers.is_ok_and(|drivers| drivers.iter().all(Option::is_some))
}

pub fn uninstall(folders: &HookFolders, report: &mut InstallReport) -> Result<()> {
    let had_attributes = block::remove_from(&attributes_path(folders), "")?;
    if forget(folders.repo, DRIVER_KEY)? || had_attributes {
        report.changes.push("Removed the merge driver".into());
    }
    Ok(())
}
