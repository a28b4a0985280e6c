//! The rules, and the gates that feed them.
//!
//! [`rules::judge`] is pure: it sees a policy, files and markers, and knows nothing of where they
//! came from. A [`Gate`] finds those in the index, in history or in a push.

mod explain;
mod files;
mod finding;
mod gate;
pub mod marker;
pub mod rules;
pub mod secrets;

pub use explain::{diff, explain, ways_out};
pub use files::{Files, Overlay, Tree};
pub use finding::{Finding, Quote, Rule, State};
pub use gate::{Gate, Place, Pushed, Review, Side};
