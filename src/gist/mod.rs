//! A plan kept in a secret Gist, and edited through a clone outside the repository.

mod address;
mod link;

pub use link::needles;
