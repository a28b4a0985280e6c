//! The one error that is not a failure: the tool worked, and its answer is no.

use std::fmt;

/// Ends a command with exit code 1. Every other error ends it with 2.
#[derive(Debug)]
pub struct Refusal(pub String);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

/// Like `anyhow::bail!`, for a [`Refusal`].
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::refusal::Refusal(format!($($message)*)).into())
    };
}
pub(crate) use refuse;
