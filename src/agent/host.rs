//! The agents' hosts, and what sets each apart.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    Claude,
    Codex,
    Gemini,
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
        })
    }
}

/// One of our hooks, as a host's settings list it.
pub struct Hook {
    pub event: &'static str,
    pub matcher: Option<&'static str>,
    /// Through git, a missing binary exits 1. The shell's 127 would deny every call in Gemini.
    pub command: &'static str,
}

impl Host {
    pub const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Gemini];

    /// The host that a pre-tool input came from, as far as its shape tells.
    pub fn sender_of(input: &serde_json::Value) -> Self {
        match input["tool_name"].as_str() {
            Some("write_file" | "replace" | "run_shell_command") => Self::Gemini,
            Some("apply_patch") => Self::Codex,
            _ if input["turn_id"].is_string() => Self::Codex,
            _ => Self::Claude,
        }
    }

    pub fn hooks_file(self) -> &'static str {
        match self {
            Self::Claude => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Gemini => ".gemini/settings.json",
        }
    }

    /// Codex keys its trust on each command's text, so these must stay as they are.
    pub fn hooks(self) -> [Hook; 2] {
        let pre_tool = "git scratch hook pre-tool";
        let (event, matcher, command) = match self {
            Self::Claude => ("PreToolUse", "Edit|MultiEdit|Write|Bash|PowerShell", pre_tool),
            // Codex's shell calls look like Claude's, but it lets an "ask" through.
            Self::Codex => {
                ("PreToolUse", "apply_patch|Bash", "git scratch hook pre-tool --host codex")
            }
            Self::Gemini => ("BeforeTool", "^(write_file|replace|run_shell_command)$", pre_tool),
        };
        [
            // Without a matcher it fires after compaction too.
            Hook {
                event: "SessionStart",
                matcher: None,
                command: "git scratch hook session-start",
            },
            Hook { event, matcher: Some(matcher), command },
        ]
    }

    /// Ten seconds, in the host's own unit.
    pub fn hook_timeout(self) -> u32 {
        if self == Self::Gemini { 10_000 } else { 10 }
    }

    pub fn servers_file(self) -> &'static str {
        match self {
            Self::Claude => ".mcp.json",
            Self::Codex => ".codex/config.toml",
            Self::Gemini => ".gemini/settings.json",
        }
    }

    pub fn skill_file(self) -> &'static str {
        match self {
            Self::Claude => ".claude/skills/git-scratch/SKILL.md",
            Self::Codex | Self::Gemini => ".agents/skills/git-scratch/SKILL.md",
        }
    }

    /// The host reads the first of these that exists. The last is the one to create.
    pub fn instruction_files(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.md"],
            Self::Codex => &["AGENTS.override.md", "AGENTS.md"],
            Self::Gemini => &["GEMINI.md"],
        }
    }

    /// What no file in the repository can do for the user.
    pub fn left_to_user(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &[
                "Start `claude` here and trust the folder, or the hooks stay off.",
                "Approve the MCP server \"scratch\" when it asks.",
            ],
            Self::Codex => &[
                "Start `codex` here and trust the project.",
                "Trust both hooks in `/hooks`. Until then Codex skips them without a word.",
                "Its sandbox cannot commit: commit yourself, or use `git scratch run --commit`.",
            ],
            Self::Gemini => &[
                "Start `gemini` at the top of the repository: in a subfolder it runs no hooks.",
                "Trust the folder when it asks. `--skip-trust` loads no hooks.",
                "Its shell skips git's hooks, so run `git scratch verify` in CI.",
            ],
        }
    }
}
