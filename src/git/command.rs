//! Starting git.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::thread::JoinHandle;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use super::Repo;

/// What git exports to a hook, and what would aim a command at the wrong repository.
const LOCATION_VARIABLES: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
];

/// A git command being put together. Its output is captured, and its input closed.
pub struct Git {
    command: Command,
    input: Option<Vec<u8>>,
}

struct Running {
    name: String,
    child: Child,
    feeder: Option<JoinHandle<()>>,
}

impl Git {
    /// Runs in `folder`, which need not belong to the repository we were started in.
    pub fn at(folder: &Path) -> Self {
        let mut git = Self::new(folder);
        for variable in LOCATION_VARIABLES {
            git.command.env_remove(variable);
        }
        git
    }

    pub(super) fn inside(repo: &Repo) -> Self {
        let mut git = Self::new(repo.work_dir().unwrap_or(repo.git_dir()));
        // These may be relative to the folder that we leave.
        if std::env::var_os("GIT_DIR").is_some() {
            git = git.env("GIT_DIR", repo.git_dir());
        }
        if let (Some(_), Ok(work_dir)) = (std::env::var_os("GIT_WORK_TREE"), repo.work_dir()) {
            git = git.env("GIT_WORK_TREE", work_dir);
        }
        git
    }

    fn new(folder: &Path) -> Self {
        let mut command = Command::new("git");
        command.current_dir(folder);
        Self { command, input: None }
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    /// Ends the command line with paths that git must not read as globs or options.
    pub fn paths(mut self, paths: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        // Some editors set these, and git hands them down to hooks and subcommands.
        for mode in ["LITERAL", "GLOB", "NOGLOB", "ICASE"] {
            self.command.env_remove(format!("GIT_{mode}_PATHSPECS"));
        }
        self.arg("--").args(paths.into_iter().map(|path| format!(":(literal){}", path.as_ref())))
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.input = Some(bytes.into());
        self
    }

    /// Sees the objects as they are stored, without replace refs or grafts.
    pub(super) fn unreplaced(self) -> Self {
        self.env("GIT_NO_REPLACE_OBJECTS", "1").env("GIT_GRAFT_FILE", "")
    }

    fn spawn(mut self) -> Result<Running> {
        let mut words = self.command.get_args().map(OsStr::to_string_lossy);
        let name = words.find(|word| !word.starts_with('-') && !word.contains('='));
        let name = name.unwrap_or_default().into_owned();
        let stdin = if self.input.is_some() { Stdio::piped() } else { Stdio::null() };
        self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = self.command.spawn().context("cannot start git; is it on PATH?")?;
        // A git that stops reading has failed, and its exit code says so.
        let feeder = self
            .input
            .zip(child.stdin.take())
            .map(|(bytes, mut stdin)| std::thread::spawn(move || drop(stdin.write_all(&bytes))));
        Ok(Running { name, child, feeder })
    }

    /// Standard output, or an error that quotes what git said.
    pub fn bytes(self) -> Result<Vec<u8>> {
        self.spawn()?.bytes()
    }

    /// Standard output as text, without the final newline.
    pub fn text(self) -> Result<String> {
        Ok(as_text(&self.bytes()?))
    }

    pub fn run(self) -> Result<()> {
        self.bytes().map(drop)
    }

    /// For questions that git answers with its exit code: the output, or `None` for "no".
    pub fn answer(self) -> Result<Option<String>> {
        let output = self.spawn()?.output()?;
        Ok(output.status.success().then(|| as_text(&output.stdout)))
    }

    pub fn succeeds(self) -> Result<bool> {
        Ok(self.answer()?.is_some())
    }

    /// Runs on the caller's terminal, so that git and its hooks can ask and tell.
    pub fn run_attached(mut self) -> Result<bool> {
        Ok(self.command.status().context("cannot start git; is it on PATH?")?.success())
    }
}

impl Running {
    fn output(self) -> Result<Output> {
        let output = self.child.wait_with_output()?;
        drop(self.feeder.map(JoinHandle::join));
        Ok(output)
    }

    fn bytes(self) -> Result<Vec<u8>> {
        let name = self.name.clone();
        let output = self.output()?;
        if !output.status.success() {
            let said = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
            bail!("`git {name}` failed: {}", as_text(said));
        }
        Ok(output.stdout)
    }
}

fn as_text(bytes: &[u8]) -> String {
    bytes.to_str_lossy().trim_end_matches(['\n', '\r']).to_owned()
}
