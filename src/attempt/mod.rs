//! Attempts: what state one is in, and the workflows that start, steer and end one.

mod base;
mod ended;
mod note;
mod progress;
mod record;
mod state;
mod view;

pub use base::Base;
pub use ended::{ABANDONED, Abandoned};
pub use note::{Added, Closing, Evidence, Note, add_entry, close_step};
pub use progress::ActivePlan;
pub use record::Record;
pub use state::{Failure, State, UNLOGGED_LIMIT};
pub use view::{Settled, View, settled_notebook};
