//! Working files, whose text is reworded and moved about all the time.
//!
//! Lines cannot be compared there. So a version is read as [`Statements`], each a run of words, and
//! [`Fates`] tells how much of each one a later version still says. [`Significance`] tells which of them
//! would be missed. JSON is first written out as a list of its [`records`].

mod fates;
mod meaning;
mod names;
mod pool;
pub mod records;
mod restore;
mod statements;
mod words;

pub use fates::{Fate, Fates};
pub use meaning::{Keepsake, Significance, Worth};
pub use pool::Pool;
pub use restore::{gone_with, lost_items, put_back};
pub use statements::{StatementForm, Statements, is_start_of};
