//! The interpreter through its public interface.

mod builtins;
mod calls;
mod cases;
mod faults;
mod hardware;
mod modules;
mod progress;
mod random_flow;
mod support;
mod tensor;

use support::*;
use warpcc_cpu::native::Engine;

const ENGINE: Engine = Engine::Interpret;
