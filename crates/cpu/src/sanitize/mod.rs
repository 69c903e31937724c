//! The sanitizer.

mod checks;

pub use checks::{Checks, UnknownCheck};
