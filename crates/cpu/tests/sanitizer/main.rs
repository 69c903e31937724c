//! The sanitizer. With its probes in place, kernels still pass the tests of the interpreter.
//! Those of the builtins are left out, since one fills the heap to its last byte.

#[path = "../it/calls.rs"]
mod calls;
#[path = "../it/cases.rs"]
mod cases;
#[path = "../it/faults.rs"]
mod faults;
#[path = "../it/hardware.rs"]
mod hardware;
#[path = "../it/progress.rs"]
mod progress;
#[path = "../it/random_flow.rs"]
mod random_flow;
#[path = "../it/support.rs"]
mod support;
#[path = "../it/tensor.rs"]
mod tensor;

mod random_races;
mod reports;

use support::*;
use warpcc_cpu::native::Engine;
use warpcc_cpu::{Checks, Config, Device};

/// The sanitizer overrules it.
const ENGINE: Engine = Engine::Native;

fn device() -> Device {
    Device::new(Config { sanitize: Checks::ALL, ..support::device().config().clone() })
}
