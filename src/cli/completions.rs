//! `git scratch completions`

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::aot;

use super::{Cli, Outcome, out};

/// Git's completion for bash calls `_git_NAME`, on a line that starts with git's own options.
const BASH_AFTER_GIT: &str = r#"
_git_scratch() {
    local at=${__git_cmd_idx:-1}
    local COMP_WORDS=(git-scratch "${words[@]:at+1}") COMP_CWORD=$((cword - at))
    compopt +o nospace 2>/dev/null
    _git__scratch git-scratch "$cur" "$prev"
}"#;

/// Print the completions for a shell
///
/// They complete after `git scratch`. install.sh puts them in place.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    git scratch completions fish > ~/.config/fish/completions/git-scratch.fish")]
pub struct Command {
    /// The shell to complete in
    shell: Shell,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        // Zsh and fish hand the line to the completions of `git-scratch` by themselves.
        let (shell, after_git) = match self.shell {
            Shell::Bash => (aot::Shell::Bash, BASH_AFTER_GIT),
            Shell::Zsh => (aot::Shell::Zsh, ""),
            Shell::Fish => (aot::Shell::Fish, ""),
        };
        let mut script = Vec::new();
        aot::generate(shell, &mut Cli::command(), "git-scratch", &mut script);
        out::say(String::from_utf8(script)? + after_git);
        Ok(Outcome::Success)
    }
}
