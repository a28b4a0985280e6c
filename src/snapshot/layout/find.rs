//! Finding which layouts a repository uses, and where.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use anyhow::Result;

use super::proof::{FilePlace, has_dated_entry, has_numbered_entries, is_an_agents_own};
use super::{FileUse, LAYOUTS, Layout, LayoutFile};
use crate::config::{Glob, Holds, Policy, RepoPath, WORK, file_name, folder_of};
use crate::git::Select;
use crate::memory::label::ItemState;
use crate::memory::tasks::Queue;
use crate::memory::text::filled_lines;
use crate::memory::trackers;
use crate::snapshot::{LONG_AGO, Snapshot};

/// How many folders below the top a base may lie.
const BASE_DEPTH: usize = 3;
/// So many files of one pattern are read in search of a proof, from all over the list.
const PROOF_TRIES: usize = 8;
/// A file with no more lines than this is what a tool wrote before any work.
const STUB_LINES: usize = 3;

/// Folders whose files are somebody else's, or are examples, products or the past.
const FOREIGN: &str = "node_modules vendor vendored thirdparty 3rdparty external extern deps venv \
    sitepackages pods target build dist out tmp cache git github worktrees template templates \
    example examples sample samples fixture fixtures testdata test tests skills commands prompts \
    agents plugins assets static public content blog posts wiki i18n locales archive archives \
    archived old backup backups legacy completed done changeset";
/// Folders at the top that hold the whole repository's notes, and are no package.
const NOTE_FOLDERS: [&str; 8] =
    ["docs", "doc", "documentation", "notes", "tasks", "scripts", "planning", "plans"];
const PACKAGE_FOLDERS: [&str; 6] = ["apps", "packages", "services", "crates", "libs", "modules"];
pub const AGENT_FILES: [&str; 4] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".cursorrules"];

/// One path or pattern of a layout, as it lies in this repository.
#[derive(Clone)]
pub struct Place {
    pub layout: &'static str,
    pub path: Glob,
    pub holds: Vec<Holds>,
    pub policy: Policy,
    /// The files that it names now.
    pub files: Vec<String>,
    /// It is one of our own four files, at the top.
    pub is_default: bool,
    rank: u8,
    is_stub: bool,
    /// Empty, or a folder and its slash.
    base: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SearchDepth {
    /// Files that are not committed are seen only at the top.
    Quick,
    Thorough,
}

/// A name without its letter case and separators, so that `CURRENT-TASKS.md` is `current_tasks.md`.
fn folded(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '-' | '_')).map(|c| c.to_ascii_lowercase()).collect()
}

/// For the folded first name of each path, its layout and its file, by their positions.
static BY_FIRST_NAME: LazyLock<HashMap<String, Vec<(usize, usize)>>> = LazyLock::new(|| {
    let mut index: HashMap<_, Vec<_>> = HashMap::new();
    for (at, layout) in LAYOUTS.iter().enumerate() {
        for (position, file) in layout.files.iter().enumerate() {
            index.entry(first_name(file.path.as_str())).or_default().push((at, position));
        }
    }
    index
});

fn first_name(path: &str) -> String {
    folded(path.split('/').next().unwrap_or(path))
}

fn may_be_base(folder: &str) -> bool {
    let is_plain = |name: &str| {
        let bare = folded(name.trim_start_matches('.'));
        !FOREIGN.split(' ').any(|foreign| foreign == bare)
            && !name.contains(['*', '?', '[', '{', '\\', ':'])
            && !name.contains(char::is_control)
    };
    // A tool's own folder, such as `.claude`, may hold notes. Most of what lies deeper is the tool's.
    let is_deep_in_a_tool =
        folder.starts_with('.') && folder.contains('/') && !is_an_agents_own(&format!("{folder}/"));
    folder.matches('/').count() < BASE_DEPTH
        && !is_deep_in_a_tool
        && folder.split('/').all(is_plain)
}

/// Each way to cut `path` into a base and a rest that starts as some layout's file does.
fn readings(path: &str) -> impl Iterator<Item = (&str, &str, (usize, usize))> {
    let cuts = path.match_indices('/').map(|(slash, _)| slash + 1).take(BASE_DEPTH);
    [0].into_iter().chain(cuts).flat_map(move |cut| {
        let (base, rest) = path.split_at(cut);
        let known = BY_FIRST_NAME.get(&first_name(rest));
        let known = known.filter(|_| base.strip_suffix('/').is_none_or(may_be_base));
        known.into_iter().flatten().map(move |position| (base, rest, *position))
    })
}

fn file_at((layout, file): (usize, usize)) -> &'static LayoutFile {
    &LAYOUTS[layout].files[file]
}

/// What a layout uses the file at `path` for.
pub fn use_of(path: &str) -> Option<FileUse> {
    let mut files = readings(path).map(|(_, rest, position)| (file_at(position), rest));
    files.find_map(|(file, rest)| file.used_as.filter(|_| file.names(rest)))
}

impl LayoutFile {
    fn names(&self, rest: &str) -> bool {
        if self.path.is_literal() {
            folded(self.path.as_str()) == folded(rest)
        } else {
            self.path.matches(rest) && !is_about_its_folder(rest)
        }
    }

    /// What it holds, given its `text`.
    fn holds_in(&self, text: &[u8]) -> Vec<Holds> {
        if trackers::is_other_json(self.path.as_str(), text) {
            return Vec::new();
        }
        let undated =
            self.undated.filter(|_| !has_dated_entry(text) && !has_numbered_entries(text));
        let mut holds = undated.map_or_else(|| self.holds.clone(), |holds| vec![holds]);
        // A single tick may be an example.
        if let Some(job) =
            self.ticked.filter(|_| Queue::parse(text).in_state(ItemState::Done).count() > 1)
        {
            holds.retain(|other| *other != Holds::Rules);
            holds.push(job);
        }
        holds
    }
}

/// Whether `path` explains the files beside it, or is their template.
pub(in crate::snapshot) fn is_about_its_folder(path: &str) -> bool {
    let stem = folded(file_name(path).split('.').next().unwrap_or_default());
    matches!(
        &*stem,
        "readme" | "index" | "agents" | "claude" | "template" | "plantemplate" | "exampleprd"
    )
}

fn may_be_note(path: &str) -> bool {
    let extension = path.rsplit('.').next().unwrap_or_default();
    ["md", "txt", "json", "jsonl", "yaml"].iter().any(|known| extension.eq_ignore_ascii_case(known))
        && readings(path).any(|(_, rest, position)| file_at(position).names(rest))
}

/// Whether some layout keeps files in `folder`, at a base that `is_searched`.
fn is_of_a_layout(folder: &str, is_searched: fn(&str) -> bool) -> bool {
    readings(folder).any(|(base, rest, position)| {
        let path = &file_at(position).path;
        let is_spelled_otherwise =
            || folded(path.as_str()).starts_with(&folded(&format!("{rest}/")));
        is_searched(base) && (path.may_match_in(rest) || is_spelled_otherwise())
    })
}

/// The files of one layout at one base, by the position of their pattern.
type Matches<'p> = BTreeMap<usize, Vec<&'p str>>;

impl Snapshot<'_> {
    /// Where this version has notes, in the order in which they are read.
    pub fn find_notes(&self, search: SearchDepth) -> Result<Vec<Place>> {
        let paths = self.candidates(search)?;
        let agent_files = paths.iter().filter(|path| AGENT_FILES.contains(&path.as_str()));
        let instructions = agent_files
            .map(|path| self.text_or_nothing(path))
            .reduce(|all, one| [all, one].concat());
        let mut groups: BTreeMap<_, Matches<'_>> = BTreeMap::new();
        for path in &paths {
            for (base, _, (layout, file)) in
                readings(path).filter(|(_, rest, at)| file_at(*at).names(rest))
            {
                let order = (LAYOUTS[layout].is_companion, base.matches('/').count());
                let group = groups.entry((order, base, layout)).or_default();
                group.entry(file).or_default().push(path);
            }
        }
        let (mut places, mut claims) = (Vec::new(), Claims::default());
        for ((_, base, layout), mut matches) in groups {
            let layout = &LAYOUTS[layout];
            claims.remove_taken(layout, base, &mut matches);
            let is_beside = |place: &Place| {
                let is_there = place.base == base || folder_of(place.path.as_str()) == base;
                !place.is_default && (is_there || is_near_the_top(base))
            };
            let is_in_use = match layout.is_companion {
                true => places.iter().any(is_beside),
                false => self.is_in_use(layout, base, &matches, instructions.as_deref()),
            };
            if is_in_use {
                let found = self.places_of(layout, base, &matches);
                claims.add(&found);
                places.extend(found);
            }
        }
        let mut places = join_packages(places);
        places.sort_by_key(|place| (place.is_stub, place.rank));
        self.put_log_in_use_first(&mut places)?;
        Ok(places)
    }

    /// Of several logs of one layout, the first gives way if the work has left it behind for another
    /// of the whole repository.
    fn put_log_in_use_first(&self, places: &mut [Place]) -> Result<()> {
        let is_log = |place: &Place| {
            place.holds == [Holds::Log] && place.path.is_literal() && !place.files.is_empty()
        };
        let Some(first) = places.iter().position(is_log) else { return Ok(()) };
        let age = |place: &Place| anyhow::Ok(self.work_since(place.path.as_str())?.commits);
        for other in first + 1..places.len() {
            let [old, new] = [&places[first], &places[other]];
            let is_of_the_whole =
                new.base.is_empty() || NOTE_FOLDERS.contains(&&*first_name(&new.base));
            let is_rival = is_log(new) && !new.is_stub && new.rank == old.rank && is_of_the_whole;
            if is_rival && age(old)? >= age(new)? + LONG_AGO {
                places.swap(first, other);
            }
        }
        Ok(())
    }

    fn candidates(&self, search: SearchDepth) -> Result<Vec<String>> {
        let file = &|path: &str| may_be_note(path) || AGENT_FILES.contains(&path);
        let anywhere = &|folder: &str| may_be_base(folder) || is_of_a_layout(folder, |_| true);
        let mut paths =
            BTreeSet::from_iter(self.committed_files(Select { folder: anywhere, file })?);
        let at_the_top = &|folder: &str| is_of_a_layout(folder, str::is_empty);
        paths.extend(self.files_on_disk(Select { folder: at_the_top, file })?);
        if search == SearchDepth::Thorough && self.is_work_tree() {
            let root = self.repo.work_dir()?;
            let is_ours = |folder: &str| {
                let place = root.join(folder);
                place.read_dir().is_ok() && !place.join(".git").exists()
            };
            let folder = &|folder: &str| anywhere(folder) && is_ours(folder);
            let mut others = self.files_on_disk(Select { folder, file })?;
            others.retain(|path| !paths.contains(path));
            let ignored =
                if others.is_empty() { Vec::new() } else { self.repo.ignored_among(&others)? };
            paths.extend(others.into_iter().filter(|path| !ignored.contains(path)));
        }
        if self.is_work_tree() {
            // A link holds no text of its own, and its target is found by its own name.
            let root = self.repo.work_dir()?;
            paths.retain(|path| AGENT_FILES.contains(&&**path) || !root.join(path).is_symlink());
        }
        Ok(paths.into_iter().collect())
    }

    /// A file that cannot be read proves nothing. The command that needs it will say why.
    pub fn text_or_nothing(&self, path: &str) -> Vec<u8> {
        self.current(path).ok().flatten().map(|blob| blob.to_vec()).unwrap_or_default()
    }

    fn is_in_use(
        &self,
        layout: &Layout,
        base: &str,
        matches: &Matches<'_>,
        instructions: Option<&[u8]>,
    ) -> bool {
        matches.iter().any(|(file, paths)| {
            paths.iter().rev().step_by(paths.len().div_ceil(PROOF_TRIES).max(1)).any(|path| {
                let setting = FilePlace { path, base, instructions };
                layout.files[*file].is_proven(&setting, || self.text_or_nothing(path))
            })
        })
    }

    fn places_of(&self, layout: &'static Layout, base: &str, matches: &Matches<'_>) -> Vec<Place> {
        let mut places = Vec::new();
        for (position, file) in layout.files.iter().enumerate() {
            let files = matches.get(&position).map_or(&[][..], Vec::as_slice);
            let only = files.first().filter(|_| file.path.is_literal());
            let exact = format!("{base}{}", file.path.as_str());
            let spelled =
                only.filter(|_| !files.contains(&&*exact)).map_or(exact, |path| path.to_string());
            let Ok(path) = RepoPath::try_from(spelled).and_then(Glob::try_from) else { continue };
            if files.is_empty() && !file.always {
                continue;
            }
            let is_log = file.policy.is_none() && file.holds == [Holds::Log];
            let may_be_other = is_log || file.ticked.is_some() || trackers::is_json(path.as_str());
            let text = only.filter(|_| may_be_other).map(|_| self.text_or_nothing(path.as_str()));
            places.push(Place {
                layout: &layout.name,
                holds: text.as_ref().map_or_else(|| file.holds.clone(), |text| file.holds_in(text)),
                policy: file
                    .policy
                    .filter(|_| base.is_empty() || is_package(base))
                    .unwrap_or(Policy::Living),
                files: files
                    .iter()
                    .filter(|file| path.matches(file))
                    .map(ToString::to_string)
                    .collect(),
                is_default: base.is_empty() && file.policy.is_some(),
                rank: layout.rank,
                is_stub: text.filter(|_| is_log).is_some_and(|text| {
                    filled_lines(&text).nth(STUB_LINES).is_none() && !has_dated_entry(&text)
                }),
                base: base.to_owned(),
                path,
            });
        }
        places
    }
}

/// What the layouts found so far have taken, so that no file is found twice.
#[derive(Default)]
struct Claims {
    /// For each file, whether a layout names it exactly.
    files: HashMap<String, bool>,
    per_work: Vec<Glob>,
}

impl Claims {
    fn add(&mut self, places: &[Place]) {
        for place in places {
            self.files
                .extend(place.files.iter().map(|file| (file.clone(), place.path.is_literal())));
            self.per_work.extend(place.path.is_per_work().then(|| place.path.clone()));
        }
    }

    /// An exact name still takes a file from a pattern: `docs/plans/PROGRESS.md` is no plan.
    fn remove_taken(&self, layout: &Layout, base: &str, matches: &mut Matches<'_>) {
        let is_in_a_unit = self.per_work.iter().any(|glob| glob.name_at_work(base).is_some());
        for (file, paths) in matches {
            let is_exact = layout.files[*file].path.is_literal();
            paths.retain(|path| {
                !is_in_a_unit
                    && self.files.get(*path).is_none_or(|was_exact| is_exact && !was_exact)
            });
        }
    }
}

fn is_package(base: &str) -> bool {
    let first = first_name(base);
    !base.is_empty() && !first.starts_with('.') && !NOTE_FOLDERS.contains(&&*first)
}

fn is_near_the_top(base: &str) -> bool {
    base.matches('/').count() <= 1 && !is_package(base)
}

/// Makes units of work of the packages, and of other folders side by side that each have notes.
fn join_packages(places: Vec<Place>) -> Vec<Place> {
    fn parent(base: &str) -> Option<&str> {
        Some(folder_of(base.strip_suffix('/')?))
            .filter(|parent| is_package(base) || !parent.is_empty())
    }
    let mut siblings: HashMap<_, BTreeSet<_>> = HashMap::new();
    for place in &places {
        siblings.entry(parent(&place.base)).or_default().insert(&place.base);
    }
    let mut joined: Vec<Place> = Vec::new();
    for place in &places {
        let has_units = |parent: &&str| {
            siblings[&Some(*parent)].len() > 1
                || PACKAGE_FOLDERS.contains(&parent.trim_end_matches('/'))
        };
        let rest = &place.path.as_str()[place.base.len()..];
        let pattern =
            parent(&place.base).filter(has_units).map(|parent| format!("{parent}{WORK}/{rest}"));
        // A layout with units of its own keeps them, since a path has only one.
        let pattern =
            pattern.and_then(|path| RepoPath::try_from(path).and_then(Glob::try_from).ok());
        let path = pattern.unwrap_or_else(|| place.path.clone());
        match joined.iter_mut().find(|known| known.path == path) {
            Some(known) => known.files.extend(place.files.iter().cloned()),
            None => joined.push(Place { path, ..place.clone() }),
        }
    }
    joined
}
