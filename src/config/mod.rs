//! `.scratch.toml`: which files are memory, and under which policy.

mod archive;
mod notes;
mod path;
mod policy;
mod work;
mod write;

use std::rc::Rc;

use anyhow::{Result, anyhow};
use serde::Deserialize;

pub use archive::{is_named_after, stem_and_extension};
pub use notes::{Holds, NoteFile};
pub use path::{Glob, RepoPath, WORK, beside, file_name, folder_of, is_under, is_within};
pub use policy::{FixedText, Policy};
pub use work::{Package, Work, WorkReason, folder_called};

use crate::error::{fail, refuse};

pub const CONFIG_PATH: &str = ".scratch.toml";
/// Version 2 added `holds`, `{work}`, the policy `living`, and two tables that name one file.
const NEWEST_VERSION: u32 = 2;
const CONFIG_LIMIT: u64 = 1 << 20;
const MEMORY_LIMIT: u64 = 64 << 20;

/// Refuses a file that is too large to read, before anything reads it.
pub fn check_size(path: &str, size: u64) -> Result<()> {
    let (limit, way_out) = match path {
        CONFIG_PATH => (CONFIG_LIMIT, "shorten it"),
        _ => (MEMORY_LIMIT, "move its oldest text to files in the archive"),
    };
    if size > limit {
        refuse!("{path} holds {size} bytes, past the limit of {} MiB", limit >> 20; "{way_out}");
    }
    Ok(())
}

/// Declares one table of the file, every key of which has a default.
macro_rules! table {
    ($name:ident { $($(#[$note:meta])* $key:ident: $kind:ty = $default:expr),* $(,)? }) => {
        #[derive(Clone, Debug, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name { $($(#[$note])* pub $key: $kind),* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default),* }
            }
        }
    };
}

table!(Config {
    version: u32 = 1,
    archive: RepoPath = RepoPath::known(".scratch/archive"),
    other_archives: Vec<Glob> = Vec::new(),
    branch: String = "feat/plan-{date}-{slug}".into(),
    log: LogTable = LogTable::default(),
    plan: PlanTable = PlanTable::default(),
    tasks: TasksTable = TasksTable::default(),
    lessons: LessonsTable = LessonsTable::default(),
    guard: Vec<GuardTable> = Vec::new(),
    approval: ApprovalTable = ApprovalTable::default(),
    /// Set where the paths were resolved for one unit of work: that unit, and the config as written.
    #[serde(skip)]
    resolved: Option<(Work, Rc<Config>)> = None,
});
table!(LogTable {
    path: RepoPath = RepoPath::known("LOG.md"),
    policy: Policy = Policy::AppendOnly
});
table!(PlanTable { path: RepoPath = RepoPath::known("plan.md"), policy: Policy = Policy::Frozen });
table!(TasksTable {
    path: RepoPath = RepoPath::known("TASKS.md"),
    policy: Policy = Policy::Canon,
    max_lines: usize = 400,
    growing: Vec<String> = Vec::new(),
});
table!(LessonsTable {
    path: RepoPath = RepoPath::known("AGENT_SCRATCHPAD.md"),
    policy: Policy = Policy::GrowOnly,
    max_lines: usize = 200,
});
table!(ApprovalTable { signers: Option<RepoPath> = None });

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GuardTable {
    pub path: Glob,
    /// Without it, the files are guarded and not read.
    pub holds: Option<Holds>,
    pub policy: Policy,
}

/// What a guarded file is to the tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The config, or the list of signers.
    Settings,
    Log,
    Plan,
    Tasks,
    Lessons,
    Archive,
    /// Named by a `[[guard]]` table.
    Other,
}

impl Config {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        check_size(CONFIG_PATH, bytes.len() as u64)?;
        // toml's own rendering quotes the line, which could hold a secret.
        let config: Self = toml::from_slice(bytes).map_err(|error| {
            let before = &bytes[..error.span().map_or(0, |span| span.start.min(bytes.len()))];
            let line = 1 + memchr::memchr_iter(b'\n', before).count();
            anyhow!("{CONFIG_PATH} does not parse at line {line}: {}", error.message().trim_end())
        })?;
        config.check()?;
        Ok(config)
    }

    fn check(&self) -> Result<()> {
        if !(1..=NEWEST_VERSION).contains(&self.version) {
            fail!(
                "{CONFIG_PATH} has version {}, and this git-scratch reads versions 1 to {NEWEST_VERSION}", self.version;
                "upgrade git-scratch"
            );
        }
        if let Some(feature) = self.needs_version_2().filter(|_| self.version < 2) {
            fail!("{CONFIG_PATH} {feature}, which needs version 2"; "put `version = 2` on its first line");
        }
        let tables = self.tables();
        for (position, (_, path, policy)) in tables.iter().enumerate() {
            if path.names(CONFIG_PATH) {
                fail!("{CONFIG_PATH} names itself as a note"; "give that table another path");
            }
            if path.contains(WORK) && (path.contains(['*', '?']) || path.matches(WORK).count() > 1)
            {
                fail!("{CONFIG_PATH} has {path}, which names several files of one unit of work"; "move it to a [[guard]] table");
            }
            if tables[..position].iter().any(|other| other.1 == *path && other.2 != *policy) {
                fail!("{CONFIG_PATH} gives {path} two policies"; "give both tables the same one");
            }
        }
        Ok(())
    }

    /// What this config does that version 1 cannot say.
    fn needs_version_2(&self) -> Option<String> {
        let tables = self.tables();
        for (position, (_, path, _)) in tables.iter().enumerate() {
            if tables[..position].iter().any(|other| other.1 == *path) {
                return Some(format!("gives {path} two jobs"));
            }
        }
        let guards = self.guard.iter().map(|guard| (guard.path.as_str(), guard.policy));
        for (path, policy) in tables.iter().map(|table| (&**table.1, table.2)).chain(guards) {
            if path.contains(WORK) {
                return Some(format!("uses {WORK}"));
            } else if policy.is_for_working_files() {
                return Some("uses the policy living".into());
            }
        }
        self.guard.iter().any(|guard| guard.holds.is_some()).then(|| "uses `holds`".into())
    }

    /// The lowest version that can say all of this.
    pub fn least_version(&self) -> u32 {
        if self.needs_version_2().is_some() { 2 } else { 1 }
    }

    /// Points the table for `holds` at `path`. No table holds a goal, state or rules.
    pub fn set_table(&mut self, holds: Holds, path: RepoPath, policy: Policy) {
        match holds {
            Holds::Log => self.log = LogTable { path, policy },
            Holds::Plan => self.plan = PlanTable { path, policy },
            Holds::Tasks => (self.tasks.path, self.tasks.policy) = (path, policy),
            Holds::Lessons => (self.lessons.path, self.lessons.policy) = (path, policy),
            Holds::Goal | Holds::State | Holds::Rules => {}
        }
    }

    /// The four tables, which say where commands write. The first to name a file gives it its role.
    pub fn tables(&self) -> [(Holds, &RepoPath, Policy); 4] {
        [
            (Holds::Log, &self.log.path, self.log.policy),
            (Holds::Tasks, &self.tasks.path, self.tasks.policy),
            (Holds::Lessons, &self.lessons.path, self.lessons.policy),
            (Holds::Plan, &self.plan.path, self.plan.policy),
        ]
    }

    /// The role and policy of `path`, or `None` if it is not guarded.
    pub fn guarding(&self, path: &str) -> Option<(Role, Policy)> {
        Some(if path == CONFIG_PATH || self.approval.signers.as_deref() == Some(path) {
            (Role::Settings, Policy::Frozen)
        } else if self.log.path.names(path) {
            (Role::Log, self.log.policy)
        } else if self.tasks.path.names(path) {
            (Role::Tasks, self.tasks.policy)
        } else if self.lessons.path.names(path) {
            (Role::Lessons, self.lessons.policy)
        } else if self.is_plan(path) {
            (Role::Plan, self.plan.policy)
        } else if let Some((_, written)) = &self.resolved {
            return written.guarding(path);
        } else if self.is_archive(path) {
            (Role::Archive, Policy::AppendOnly)
        } else {
            (Role::Other, self.guard.iter().find(|guard| guard.path.matches(path))?.policy)
        })
    }

    /// Whether `path` is a version of the plan of any unit of work.
    fn is_plan(&self, path: &str) -> bool {
        let plan = &self.plan.path;
        self.plan_version(path).is_some()
            || plan.names(path)
            || (plan.is_per_work() && plan.names(&first_version(path)))
    }

    /// Whether `other` is a version of the same plan as `plan`.
    pub fn is_version_of(&self, plan: &str, other: &str) -> bool {
        self.plan_version(other).is_some()
            || (self.plan.path.is_per_work() && first_version(plan) == first_version(other))
    }

    /// Whether a walk has to enter `folder` to find every guarded file.
    pub fn may_guard_in(&self, folder: &str) -> bool {
        let tables = self.as_written().tables().map(|(_, path, _)| path);
        tables.into_iter().chain(&self.approval.signers).any(|path| path.may_lie_in(folder))
            || self.may_archive_in(folder)
            || self.guard.iter().any(|guard| guard.path.may_match_in(folder))
    }

    /// 1 for `plan.md`, 2 for `plan-v2.md`, and so on.
    pub fn plan_version(&self, path: &str) -> Option<u32> {
        let (stem, extension) = stem_and_extension(&self.plan.path);
        match path.strip_prefix(stem)?.strip_suffix(extension)? {
            "" => Some(1),
            suffix => suffix.strip_prefix("-v")?.parse().ok().filter(|version| *version > 1),
        }
    }

    pub fn plan_path(&self, version: u32) -> String {
        let (stem, extension) = stem_and_extension(&self.plan.path);
        match version {
            1 => self.plan.path.to_string(),
            _ => format!("{stem}-v{version}{extension}"),
        }
    }
}

/// `plan.md` for `plan-v2.md`, and for itself.
fn first_version(path: &str) -> String {
    let Some((stem, rest)) = path.rsplit_once("-v") else { return path.to_owned() };
    let extension = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    if extension == rest || extension.contains('/') {
        path.to_owned()
    } else {
        format!("{stem}{extension}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_template_parses_to_the_defaults() {
        let parsed = Config::parse(Config::default().template().unwrap().as_bytes()).unwrap();
        assert_eq!(format!("{parsed:?}"), format!("{:?}", Config::default()));
    }

    #[test]
    fn a_byte_order_mark_and_crlf_change_nothing() {
        let config = Config::parse(b"\xef\xbb\xbf[log]\r\npath = \"./docs//log.md\"\r\n").unwrap();
        assert_eq!(&*config.log.path, "docs/log.md");
    }

    #[test]
    fn errors_name_the_cause() {
        for (text, cause) in [
            ("[log]\npath = '../LOG.md'", "leaves the repository"),
            ("[log]\npath = '/etc/LOG.md'", "leaves the repository"),
            ("archive = '.GIT/x'", "leaves the repository"),
            ("\n[log]\npolcy = 'free'", "line 3: unknown field `polcy`"),
            ("version = 3", "has version 3"),
            ("[log]\npath = 'plan.md'", "two jobs"),
        ] {
            let error = Config::parse(text.as_bytes()).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn plan_versions_and_globs_are_guarded() {
        let config =
            Config::parse(b"[[guard]]\npath = 'docs/adr/*.md'\npolicy = 'frozen'").unwrap();
        assert_eq!(config.plan_version("plan-v12.md"), Some(12));
        assert_eq!(config.plan_version("plan-vx.md"), None);
        assert_eq!(config.guarding("docs/adr/1.md"), Some((Role::Other, Policy::Frozen)));
        assert_eq!(config.guarding("docs/adr/old/1.md"), None);
        assert!(config.may_guard_in("docs") && config.may_guard_in("docs/adr"));
        assert!(!config.may_guard_in("src"));
    }
}
