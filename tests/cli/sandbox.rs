//! A folder with its own HOME, where nothing of the machine's settings applies.

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_git-scratch");
pub const NOW: &str = "2026-05-15T14:02:31Z";

/// A made-up token, put together here so that no file holds one.
pub fn token() -> String {
    format!("ghp_{}", "q7Zk2mPx9Lw4Rt8Vb3Nc6Hd1Js5Fg0Ya7Ue2")
}

#[derive(Clone)]
pub struct Sandbox {
    root: Arc<TempDir>,
    /// Where commands run.
    pub dir: PathBuf,
    env: Vec<(String, OsString)>,
}

impl Sandbox {
    /// An empty folder that is no repository.
    pub fn empty() -> Self {
        let root = tempfile::Builder::new().prefix("scratch-test-").tempdir().unwrap();
        let top = root.path().canonicalize().unwrap();
        let (home, dir) = (top.join("home"), top.join("repo"));
        fs::create_dir(&home).unwrap();
        fs::create_dir(&dir).unwrap();
        let config = "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n\
                      [gc]\nauto = 0\n[maintenance]\nauto = false\n[core]\nfsync = none\n";
        fs::write(home.join(".gitconfig"), config).unwrap();
        let machine_path = std::env::var_os("PATH").unwrap();
        let folders = [Path::new(BINARY).parent().unwrap().to_owned()];
        let path =
            std::env::join_paths(folders.into_iter().chain(std::env::split_paths(&machine_path)));
        Self { root: Arc::new(root), dir, env: Vec::new() }
            .with_env("PATH", path.unwrap())
            .with_env("HOME", home)
            .with_env("GIT_CEILING_DIRECTORIES", top)
            .with_env("GIT_CONFIG_NOSYSTEM", "1")
            .with_env("GIT_ALLOW_PROTOCOL", "file")
            .with_env("GIT_EDITOR", "true")
            .with_env("GIT_SCRATCH_NOW", NOW)
            .with_env("LC_ALL", "C")
    }

    /// A repository with one commit on `main`, which knows nothing of the tool.
    pub fn repo() -> Self {
        let sandbox = Self::empty();
        sandbox.write("README.md", "# Project\n");
        sandbox.sh("git init -q && git add -A && git commit -qm 'Add a README'").ok();
        sandbox
    }

    /// The same sandbox, with commands run in another folder, which may be `../other`.
    pub fn at(&self, folder: &str) -> Self {
        Self { dir: self.dir.join(folder), ..self.clone() }
    }

    pub fn with_env(&self, name: &str, value: impl Into<OsString>) -> Self {
        let mut sandbox = self.clone();
        sandbox.env.push((name.to_owned(), value.into()));
        sandbox
    }

    pub fn home(&self) -> PathBuf {
        self.root.path().canonicalize().unwrap().join("home")
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.dir.join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn append(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let old = fs::read(self.path(path)).unwrap_or_default();
        self.write(path, [&old, bytes.as_ref()].concat());
    }

    /// Replaces text that has to be there.
    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old:?}:\n{text}");
        self.write(path, text.replacen(old, new, 1));
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(path)).unwrap()).into_owned()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.dir).env_clear().envs(self.env.iter().cloned());
        command
    }

    /// Runs a line of shell.
    pub fn sh(&self, script: &str) -> Ran {
        Ran::of(self.command("sh").args(["-ec", script]), b"")
    }

    /// Runs `git scratch` with these arguments.
    pub fn scratch(&self, args: &[&str]) -> Ran {
        self.scratch_with_input(args, "")
    }

    pub fn scratch_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        Ran::of(self.command("git").arg("scratch").args(args), input.as_ref())
    }

    /// Stages everything and commits it, through the hooks.
    pub fn commit(&self, message: &str) -> Ran {
        self.sh("git add -A").ok();
        Ran::of(self.command("git").args(["commit", "-qm", message]), b"")
    }
}

/// A command that has ended. Each check returns it, for the next.
#[must_use = "check how the command ended"]
#[derive(Debug)]
pub struct Ran {
    pub command: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A command is free not to read its input.
            scope.spawn(move || drop(stdin.write_all(input)));
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            command: format!("{:?}", command.get_args().collect::<Vec<_>>()),
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    fn check(&self, holds: bool, expected: &str) -> &Self {
        let Self { command, code, stdout, stderr } = self;
        assert!(
            holds,
            "{command} should {expected}\nexit: {code:?}\nstdout:\n{stdout}\nstderr:\n{stderr}"
        );
        self
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        self.check(self.code == Some(code), &format!("exit {code}"))
    }

    #[track_caller]
    pub fn ok(&self) -> &Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn refused(&self) -> &Self {
        self.exits(1)
    }

    #[track_caller]
    pub fn silent(&self) -> &Self {
        self.ok().check(self.stdout.is_empty() && self.stderr.is_empty(), "print nothing")
    }

    /// On either stream.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        self.check(
            self.stdout.contains(text) || self.stderr.contains(text),
            &format!("say {text:?}"),
        )
    }

    #[track_caller]
    pub fn omits(&self, text: &str) -> &Self {
        self.check(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            &format!("not say {text:?}"),
        )
    }

    /// Standard output of a command that succeeded, trimmed.
    #[track_caller]
    pub fn text(&self) -> String {
        self.ok().stdout.trim().to_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        let value = serde_json::from_str::<Value>(&self.stdout);
        self.check(value.is_ok(), "print JSON");
        value.unwrap()
    }
}
