//! Coding agents: wiring a host to the repository, its hooks, the MCP server and the loops.

pub mod host;
pub mod setup;
