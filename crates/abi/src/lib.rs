//! The types and status codes that cross the CUDA runtime and driver interfaces.
//!
//! The runtime library calls the driver API and the CPU device implements it, so both take its
//! vocabulary from here. Every type has the layout of its namesake in `include/`, on a 64-bit host.

mod arrays;
mod cache;
pub mod constants;
pub mod device_attribute;
mod export;
mod graphs;
mod pointers;
mod pools;
mod status;
mod types;

pub use arrays::*;
pub use cache::cache_folder;
pub use export::{catch_panic, report, report_once};
pub use graphs::*;
pub use pointers::{List, Out, Text, fetch};
pub use pools::*;
pub use status::{Result, Status, require, status_text};
pub use types::*;

/// The CUDA release whose interfaces we present.
pub const CUDA_VERSION: i32 = 13000;

/// Locks a mutex even if a panic poisoned it. That panic already failed its own call, and must not
/// fail every later one.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
