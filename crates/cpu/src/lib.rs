//! The engine of the CPU device: device memory, loaded PTX modules and kernel launches.
//!
//! On its first launch a kernel is decoded (`decode`) into closures that each apply one instruction
//! to a whole warp. A launch (`exec`) spreads blocks over a private pool of threads. Whatever an
//! interpreted kernel does, it touches only memory that the device knows, or ends in a [`Fault`].
//! If the configuration allows, kernels run as [`native`] code instead, which checks no address.
//!
//! ```
//! use warpcc_cpu::{Config, Device, Launch, MemoryKind};
//!
//! let device = Device::new(Config::default());
//! let module = device.load(
//!     ".version 6.0 .target sm_50 .address_size 64
//!      .entry count(.param .u64 counter) {
//!          .reg .u64 %address;
//!          ld.param.u64 %address, [counter];
//!          red.add.u32 [%address], 1;
//!      }",
//! )?;
//! let counter = device.memory().allocate(4, MemoryKind::Device)?;
//! let kernel = module.kernel("count").unwrap();
//! kernel.launch(&Launch::linear(3, 50), &counter.to_le_bytes()).result?;
//!
//! let mut bytes = [0; 4];
//! device.memory().read(counter, &mut bytes)?;
//! assert_eq!(u32::from_le_bytes(bytes), 150);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(unsafe_code)]

mod decode;
mod device;
mod exec;
mod fault;
mod host;
mod kernel;
mod lanes;
mod memory;
mod module;
pub mod native;
pub mod printing;
mod sanitize;
mod space;
pub mod texture;
mod workspace;

pub use device::{Config, Device};
pub use fault::{Access, Fault, FaultKind, LaunchError};
pub use kernel::{Kernel, KernelInfo, Launch, Outcome, Parameter};
pub use memory::{Allocation, Memory, MemoryError, MemoryKind, MemoryView};
pub use module::{LoadError, Module, Variable};
pub use sanitize::{Checks, Sanitizer, UnknownCheck};
pub use workspace::GridWorkspace;
