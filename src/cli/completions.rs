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

/// Fish 3.6.0 overlooks git's added commands. Later ones do this by themselves.
const FISH_AFTER_GIT: &str = "complete -c git -f -n '__fish_git_using_command scratch' \
    -a '(__fish_git_complete_custom_command scratch)'";

/// Print the completions for a shell
///
/// They complete after `git scratch`. install.sh puts them in place.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    git scratch completions fish > ~/.config/fish/conf.d/git-scratch.fish")]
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
        let (shell, after_git) = match self.shell {
            Shell::Bash => (aot::Shell::Bash, BASH_AFTER_GIT),
            Shell::Zsh => (aot::Shell::Zsh, ""),
            Shell::Fish => (aot::Shell::Fish, FISH_AFTER_GIT),
        };
        let mut script = Vec::new();
        aot::generate(shell, &mut Cli::command(), "git-scratch", &mut script);
        // In bash, clap_complete takes the hyphen of our name for a subcommand, half of the time.
        let script = String::from_utf8(script)?.replace("git__subcmd__scratch", "git__scratch");
        out::say(script + after_git);
        Ok(Outcome::Success)
    }
}
