//! The product as users meet it: the real binary and real git, in a sandbox. One module a command.

mod sandbox;

mod agent;
mod attempt;
mod docs;
mod draft;
mod gist;
mod guard;
mod hardening;
mod init;
mod journal;
mod merge;
mod model;
mod push;
mod repair;
mod report;
mod shortcuts;
mod verify;

mod install;
mod install_script;
mod install_team;
mod lesson;
mod log;
mod mcp;
mod plan;
mod pre_tool;
mod prompt;
mod recall;
mod resume;
mod run;
mod session_start;
mod start;
mod story;
mod task;
