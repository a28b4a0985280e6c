//! The product as users meet it: the real binary and real git, in a sandbox. One module a command.

mod agent;
mod sandbox;

mod attempt;
mod docs;
mod gist;
mod draft;
mod install;
mod install_team;
mod lesson;
mod log;
mod mcp;
mod pre_tool;
mod prompt;
mod recall;
mod plan;
mod resume;
mod start;
mod story;
mod run;
mod session_start;
mod task;
