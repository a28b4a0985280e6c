//! Layouts: where each convention keeps its notes.
//!
//! A layout is a file in `known/`, and its paths are relative to a *base*: the top of the
//! repository, or a folder such as a package. `find` matches them against the files that exist,
//! and `propose` turns what was found into a config.

mod find;
mod proof;
mod propose;

use std::sync::LazyLock;

use serde::Deserialize;

pub(super) use find::is_about_its_folder;
pub use find::{AGENT_FILES, Place, SearchDepth, use_of};
pub(super) use proof::is_dated;
pub use propose::{extend, propose};

use crate::config::{Glob, Holds, Policy, folder_of};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Layout {
    name: String,
    /// Where layouts are mixed, the lowest is read first and gets the four tables.
    rank: u8,
    /// The folder of its paths, and then other names that this folder goes by.
    #[serde(default)]
    folder_names: Vec<String>,
    /// Its files count only where an agent's other notes were found.
    #[serde(default)]
    is_companion: bool,
    #[serde(default)]
    pointers: Vec<Pointer>,
    phases: Option<PhaseFiles>,
    files: Vec<LayoutFile>,
}

/// Where a convention keeps a folder for each phase of its roadmap.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PhaseFiles {
    pub roadmap: String,
    pub folder: String,
    /// Where it keeps the roadmaps of the milestones that are complete.
    pub milestones: String,
    /// How the name of a plan ends there, and that of the summary which shows it as carried out.
    pub plan: String,
    pub summary: String,
    /// What stands in a plan above the line that says what it is for.
    pub objective: String,
}

/// Where a convention writes the name, or the path, of its active unit of work.
#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub(super) enum Pointer {
    Variable {
        variable: String,
    },
    /// With a `key`, the file is a JSON object.
    File {
        file: String,
        key: Option<String>,
    },
}

/// A file proves that its layout is in use by `proof` or by `says`. Any other is taken only
/// beside one that does.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LayoutFile {
    path: Glob,
    /// With none, the file is guarded and not read.
    #[serde(default)]
    holds: Vec<Holds>,
    /// What it holds instead, if it has no dated entry.
    undated: Option<Holds>,
    /// What it holds as well, or in place of rules, if it shows work as done.
    ticked: Option<Holds>,
    used_as: Option<FileUse>,
    proof: Option<Proof>,
    /// Words of which any one in its text is proof.
    #[serde(default)]
    says: Vec<String>,
    /// It is guarded even before it exists.
    #[serde(default)]
    always: bool,
    /// Its policy at the top or in a package, in place of `living`.
    policy: Option<Policy>,
}

/// What a convention uses a file for, where that changes how it is read.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileUse {
    /// It lists the steps of a plan that are done, and the plan is never ticked.
    Ledger,
    /// While it holds rules, it explains how to write a plan, and its goal is that of a sample.
    Guide,
}

/// What it takes to tell a note from another file of that name. Each accepts a file in an agent's
/// own folder, and all but the last what `Text` does.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Proof {
    /// Nothing more.
    Name,
    /// It lies at the top or in a hidden folder, or its name is in capitals.
    Capitals,
    /// It lies at the top.
    Top,
    /// It has boxes or dated entries. Where there are instructions for agents, a name in capitals
    /// at the top or in `docs/` is enough.
    Text,
    /// The instructions for agents name its path. Boxes and dates will not do.
    Mention,
}

/// By rank.
static LAYOUTS: LazyLock<Vec<Layout>> = LazyLock::new(|| {
    let texts: &[&str] = include!(concat!(env!("OUT_DIR"), "/layouts.rs"));
    let parse = |text: &str| toml::from_str::<Layout>(text).expect("the tests read every layout");
    let mut layouts = Vec::new();
    for text in texts {
        let layout = parse(text);
        let renamed = layout.folder_names.iter().skip(1).map(|name| {
            parse(&text.replace(&format!("\"{}/", layout.folder_names[0]), &format!("\"{name}/")))
        });
        let renamed: Vec<_> = renamed.collect();
        layouts.extend([layout].into_iter().chain(renamed));
    }
    layouts.sort_by_key(|layout| layout.rank);
    layouts
});

pub(super) fn phase_files() -> impl Iterator<Item = &'static PhaseFiles> {
    LAYOUTS.iter().flat_map(|layout| &layout.phases)
}

/// For a file in the folder of a phase: that folder, and the one with the roadmaps of past milestones.
pub fn phase_and_milestones(path: &str) -> Option<(&str, String)> {
    phase_files().find_map(|files| {
        let phase = folder_of(path).strip_suffix('/')?;
        let base = folder_of(phase).strip_suffix('/')?.strip_suffix(&files.folder)?;
        Some((phase, format!("{base}{}", files.milestones)))
    })
}

pub(super) fn pointers() -> impl Iterator<Item = &'static Pointer> {
    LAYOUTS.iter().flat_map(|layout| &layout.pointers)
}
