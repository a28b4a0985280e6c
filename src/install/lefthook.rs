//! Living with lefthook, which writes over the hooks that it uses whenever its config changes.
//!
//! The guard goes in twice. Lines in lefthook's generated hooks serve every worktree, but last
//! only until it writes them again. Commands in each worktree's personal config last for good.

use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::ByteSlice;

use super::files::{self, Mode};
use super::folders::HookFolders;
use super::{InstallReport, block, shim};

/// Our commands, in the git directory. A personal config names this file under `extends`.
const COMMANDS: &str = "git-scratch.lefthook.yml";
const PERSONAL: &str = "lefthook-local";

/// The config called `name` that lefthook would read in `root`.
fn config(root: &Path, name: &str) -> Option<PathBuf> {
    let spellings = |extension| ["", ".", ".config/"].map(|dot| format!("{dot}{name}.{extension}"));
    let names = ["yml", "yaml", "json", "jsonc", "toml"].into_iter().flat_map(spellings);
    names.map(|name| root.join(name)).find(|path| path.is_file())
}

fn config_text(root: &Path, name: &str) -> Vec<u8> {
    config(root, name).map(|path| files::peek(&path)).unwrap_or_default()
}

pub fn wrote(hook: &Path) -> bool {
    !hook.is_symlink() && files::peek(hook).contains_str("call_lefthook run")
}

/// Whether lefthook has taken `hook`, or will once it is installed.
fn uses(folders: &HookFolders, folder: &Path, hook: &str) -> bool {
    let names_hook = |line: &[u8]| {
        line.split(|byte| !byte.is_ascii_lowercase() && *byte != b'-').any(|w| w == hook.as_bytes())
    };
    wrote(&folder.join(hook)) || shim::code(&config_text(&folders.root, "lefthook")).any(names_hook)
}

/// Whether lefthook's config has it call the guard in this worktree.
pub fn calls_guard(folders: &HookFolders, hook: &str) -> bool {
    let personal = config_text(&folders.root, PERSONAL);
    let extended = shim::code(&personal).any(|line| line.contains_str(COMMANDS));
    let ours = extended.then(|| files::peek(&folders.common_dir.join(COMMANDS)));
    let mut configs = [config_text(&folders.root, "lefthook"), personal].into_iter().chain(ours);
    configs.any(|text| shim::calls_guard(&text, hook))
}

fn command(hook: &str) -> String {
    let (arguments, has_input) = match hook {
        "pre-commit" => ("", false),
        "pre-push" => (" '{1}' '{2}'", true),
        _ => (" '{1}'", false),
    };
    // Lefthook skips a command when no file has changed, unless the command lists files itself.
    format!(
        "{hook}:\n  commands:\n    git-scratch:\n      \
         run: |\n        \
         git_scratch=$(command -v git-scratch || git config scratch.binary) # {{files}}\n        \
         \"$git_scratch\" hook {hook}{arguments}\n      \
         files: git rev-parse --git-path HEAD\n      \
         use_stdin: {has_input}\n"
    )
}

pub fn install(folders: &HookFolders, folder: &Path, report: &mut InstallReport) -> Result<()> {
    // A project that calls the guard from its own config needs nothing of us.
    let project = config_text(&folders.root, "lefthook");
    let is_ours_to_add =
        |hook: &&str| uses(folders, folder, hook) && !shim::calls_guard(&project, hook);
    let hooks: Vec<_> = folders.gates().iter().copied().filter(is_ours_to_add).collect();
    if hooks.is_empty() {
        return Ok(());
    }
    let commands = folders.common_dir.join(COMMANDS);
    let text: String = hooks.iter().map(|hook| command(hook)).collect();
    let mut changed = files::write(&commands, text.as_bytes(), Mode::Unchanged)?;
    changed |= block::append_to(&folders.repo.exclude_file(), &format!("/{PERSONAL}.yml\n"))?;
    for root in folders.repo.work_dirs()? {
        changed |= extend(&root, &commands, report)?;
    }
    for hook in &hooks {
        let path = folder.join(hook);
        if wrote(&path) {
            changed |= shim::add_lines(&path, &files::read(&path)?, hook, Mode::Executable)?;
        }
    }
    if changed {
        report.changes.push(format!("Registered {} with lefthook", hooks.join(", ")));
    }
    Ok(())
}

/// Has the personal config of the worktree at `root` take in our `commands`.
fn extend(root: &Path, commands: &Path, report: &mut InstallReport) -> Result<bool> {
    let path = config(root, PERSONAL).unwrap_or_else(|| root.join(PERSONAL).with_extension("yml"));
    let theirs = block::take(&files::read(&path)?);
    // A JSON string is a YAML string too.
    let name = serde_json::to_string(commands.strip_prefix(root).unwrap_or(commands))?;
    let is_yaml = path.extension().is_some_and(|kind| kind == "yml" || kind == "yaml");
    let is_in_the_way =
        |line: &[u8]| ["extends", "{", "..."].iter().any(|s| line.starts_with_str(s));
    if is_yaml && !theirs.lines().any(is_in_the_way) {
        return block::append_to(&path, &format!("extends: [{name}]\n"));
    }
    if !theirs.contains_str(COMMANDS) {
        report.notes.push(format!(
            "To keep the guard when lefthook writes its hooks again, add {name} to `extends` in {}",
            path.display()
        ));
    }
    Ok(false)
}

pub fn uninstall(folders: &HookFolders, folder: &Path, report: &mut InstallReport) -> Result<()> {
    let commands = folders.common_dir.join(COMMANDS);
    if !commands.exists() {
        return Ok(());
    }
    for path in folders.gates().iter().map(|hook| folder.join(hook)).filter(|path| wrote(path)) {
        block::remove_from(&path, "")?;
    }
    for path in folders.repo.work_dirs()?.iter().filter_map(|root| config(root, PERSONAL)) {
        block::remove_from(&path, "")?;
    }
    block::remove_from(&folders.repo.exclude_file(), "")?;
    files::remove(&commands)?;
    report.changes.push("Took the guard out of lefthook".into());
    Ok(())
}
