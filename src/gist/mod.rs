//! A plan kept in a secret Gist, and edited through a clone outside the repository.

mod address;
mod check;
pub mod close;
mod decisions;
mod exposure;
mod files;
mod gh;
mod index;
mod link;
mod local;
mod overview;
mod progress;
mod record;
pub mod review;
mod round;
pub mod setup;
mod table;
pub mod work;

pub use link::{Link, needles};
pub use overview::Overview;
pub use progress::Progress;
pub use round::Synced;
pub use table::Stage;
