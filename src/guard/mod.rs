//! The rules, and the gates that feed them.

pub mod secrets;
