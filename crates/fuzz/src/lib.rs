//! Differential testing of the assembler and of native CPU code with random kernels.
//!
//! [`generate`] makes a kernel from a seed. PTX defines every bit that it writes, so any two things
//! that run PTX must agree on it. A [`Comparison`] runs a module both ways, and [`shrink`] reduces a
//! kernel while it keeps failing. All kernels take the same launch and input (`workload`), so a PTX
//! file alone reproduces a failure.

#![deny(unsafe_code)]

mod compare;
mod cpu;
mod generate;
mod gpu;
mod program;
mod shrink;
mod workload;

pub use compare::{Comparison, Finding, Kind, Mode, Settings};
pub use generate::generate;
pub use gpu::DRIVER_ERROR;
pub use program::{Program, module};
pub use shrink::shrink;
