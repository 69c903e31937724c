//! Kernels: their attributes, how many blocks of one fit, and launching one.

use std::ffi::CString;
use std::sync::{Arc, Mutex};

use warpcc_abi::constants::function_attribute::*;
use warpcc_abi::constants::launch_attribute::{
    CLUSTER_DIMENSION, COOPERATIVE, DEVICE_UPDATABLE_KERNEL_NODE,
};
use warpcc_abi::{self as abi, Address, KernelCall, Result, Status, lock, report, require};
use warpcc_cpu::{FaultKind, KernelInfo, Launch, LaunchError};

use super::attributes::{Attributes, first_word};
use super::context::{self, Context};
use super::handles::Table;
use super::limits::{self, BLOCK_SHARED, multiprocessor};
use super::stream::Stream;
use super::{code, engine, lacks, module};
use warpcc_abi::device_attribute::COOPERATIVE_LAUNCH;

/// The most that lets a multiprocessor hold all its threads, so registers never limit occupancy.
const REGISTERS_PER_THREAD: u32 = 32;
/// Blocks get shared memory in units of this many bytes.
const SHARED_GRANULE: u32 = 128;

pub struct Kernel {
    context: u64,
    pub module: abi::Module,
    pub name: CString,
    code: code::Kernel,
    settings: Mutex<Settings>,
}

#[derive(Clone, Copy)]
struct Settings {
    max_dynamic_shared: u32,
    /// A percentage, or -1 for no preference.
    carveout: i32,
}

static KERNELS: Table<Kernel> = Table::new();

pub(super) fn add(context: u64, module: abi::Module, code: code::Kernel) -> abi::Function {
    let max_dynamic_shared = BLOCK_SHARED.saturating_sub(code.info().static_shared_size);
    let settings = Mutex::new(Settings { max_dynamic_shared, carveout: -1 });
    let name = CString::new(code.info().name.as_str()).unwrap_or_default();
    abi::Function(KERNELS.insert(Kernel { context, module, name, code, settings }))
}

pub(super) fn remove(handle: abi::Function) {
    let _ = KERNELS.remove(handle.0);
}

pub(super) fn release_all(context: &Context) {
    KERNELS.remove_where(|kernel| kernel.context == context.id);
}

/// A library's kernel may stand for its function in the current context.
pub fn find(handle: abi::Function) -> Result<Arc<Kernel>> {
    context::current()?;
    KERNELS.get(handle.0).or_else(|_| KERNELS.get(module::function_of(handle)?.0))
}

impl Kernel {
    pub fn info(&self) -> &KernelInfo {
        self.code.info()
    }

    fn max_threads(&self) -> u32 {
        self.info().max_threads.min(limits::BLOCK_THREADS)
    }

    pub fn attribute(&self, key: u32) -> Result<i32> {
        let (info, settings) = (self.info(), *lock(&self.settings));
        let value = match key {
            MAX_THREADS_PER_BLOCK => self.max_threads(),
            SHARED_SIZE_BYTES => info.static_shared_size,
            CONST_SIZE_BYTES => info.constant_size,
            LOCAL_SIZE_BYTES => info.local_size,
            NUM_REGS => REGISTERS_PER_THREAD,
            PTX_VERSION => info.target,
            BINARY_VERSION => limits::arch().number.into(),
            MAX_DYNAMIC_SHARED_SIZE_BYTES => settings.max_dynamic_shared,
            PREFERRED_SHARED_MEMORY_CARVEOUT => return Ok(settings.carveout),
            CACHE_MODE_CA | CLUSTER_SIZE_MUST_BE_SET..=CLUSTER_SCHEDULING_POLICY_PREFERENCE => 0,
            _ => return Err(Status::INVALID_VALUE),
        };
        Ok(value as i32)
    }

    pub fn set_attribute(&self, key: u32, value: i32) -> Result {
        let mut settings = lock(&self.settings);
        match key {
            MAX_DYNAMIC_SHARED_SIZE_BYTES => {
                let room =
                    multiprocessor().block_shared.saturating_sub(self.info().static_shared_size);
                require((0..=room as i32).contains(&value))?;
                settings.max_dynamic_shared = value as u32;
            }
            PREFERRED_SHARED_MEMORY_CARVEOUT => {
                require((-1..=100).contains(&value))?;
                settings.carveout = value;
            }
            CLUSTER_SIZE_MUST_BE_SET..=CLUSTER_SCHEDULING_POLICY_PREFERENCE => {
                return Err(lacks("clusters of several blocks"));
            }
            _ => return Err(Status::INVALID_VALUE),
        }
        Ok(())
    }

    /// How many blocks a multiprocessor holds at once.
    pub fn resident_blocks(&self, threads: i32, dynamic_shared: usize) -> Result<u32> {
        require(threads > 0)?;
        let (threads, max_dynamic) = (threads as u32, lock(&self.settings).max_dynamic_shared);
        if threads > self.max_threads() || dynamic_shared > max_dynamic as usize {
            return Ok(0);
        }
        let shared = self.info().static_shared_size
            + dynamic_shared as u32
            + multiprocessor().reserved_shared;
        let by_shared = multiprocessor().shared / shared.max(1).next_multiple_of(SHARED_GRANULE);
        let by_threads = multiprocessor().threads / threads.next_multiple_of(limits::WARP);
        Ok(by_shared.min(by_threads).min(multiprocessor().blocks))
    }

    /// The most dynamic shared memory with which a multiprocessor still holds so many blocks.
    /// NVIDIA's driver leaves the reserved bytes out of this sum, and so do we.
    pub fn available_shared(&self, blocks: i32, threads: i32) -> Result<usize> {
        require(blocks > 0 && self.resident_blocks(threads, 0)? >= blocks as u32)?;
        let share = multiprocessor().shared / blocks as u32 / SHARED_GRANULE * SHARED_GRANULE;
        let room = share - self.info().static_shared_size;
        Ok(room.min(lock(&self.settings).max_dynamic_shared) as usize)
    }

    /// The least grid that fills the device, and the block size up to `limit` with which it holds
    /// the most threads. Among equals the largest wins.
    pub fn best_shape(&self, limit: i32, shared: impl Fn(i32) -> usize) -> Result<(u32, u32)> {
        require(limit >= 0)?;
        let limit =
            if limit == 0 { self.max_threads() } else { self.max_threads().min(limit as u32) };
        let (mut best_blocks, mut best_size) = (0, 0);
        for warps in (1..=limit.div_ceil(limits::WARP)).rev() {
            let size = limit.min(warps * limits::WARP);
            let blocks = self.resident_blocks(size as i32, shared(size as i32))?;
            if blocks * size > best_blocks * best_size {
                (best_blocks, best_size) = (blocks, size);
            }
        }
        Ok((best_blocks * engine()?.config().multiprocessors, best_size))
    }

    /// How many blocks of a launch the whole device holds at once.
    pub fn capacity(&self, launch: &Launch) -> Result<u32> {
        let threads = launch.block.into_iter().fold(1, u32::saturating_mul).min(i32::MAX as u32);
        let resident = self.resident_blocks(threads as i32, launch.dynamic_shared_size as usize)?;
        Ok(resident * engine()?.config().multiprocessors)
    }

    pub fn check(&self, launch: &Launch) -> Result {
        let within = |shape: [u32; 3], limit: [u32; 3]| {
            shape.into_iter().zip(limit).all(|(size, limit)| (1..=limit).contains(&size))
        };
        require(within(launch.grid, limits::GRID_SHAPE))?;
        require(within(launch.block, limits::BLOCK_SHAPE))?;
        let capacity = u64::from(self.capacity(launch)?);
        require(capacity > 0)?;

        let blocks: u64 = launch.grid.into_iter().map(u64::from).product();
        if launch.cooperative && limits::attribute(COOPERATIVE_LAUNCH)? == 0 {
            return Err(Status::NOT_SUPPORTED);
        }
        if launch.cooperative && blocks > capacity {
            return Err(Status::COOPERATIVE_TOO_LARGE);
        }
        self.code.check(launch).map_err(|error| {
            if matches!(error, LaunchError::Unsupported { .. }) {
                report(&error);
            }
            status_of(&error)
        })
    }
}

/// A launch with its arguments.
#[derive(Clone)]
pub struct Call {
    pub kernel: Arc<Kernel>,
    function: abi::Function,
    pub shape: Launch,
    pub attributes: Attributes,
    /// The kernel's parameter space.
    pub parameters: Vec<u8>,
    /// The addresses of the arguments, as [`Call::describe`] last showed them.
    arguments: Vec<Address>,
}

impl Call {
    /// A call that still needs its parameters.
    pub fn new(function: abi::Function, shape: Launch) -> Result<Self> {
        let (attributes, parameters, arguments) = Default::default();
        Ok(Self { kernel: find(function)?, function, shape, attributes, parameters, arguments })
    }

    /// Most attributes are hints, or allow an overlap that need not happen.
    pub fn set_attribute(&mut self, key: u32, value: &[u8]) -> Result {
        match key {
            COOPERATIVE => self.shape.cooperative = first_word(value) != 0,
            CLUSTER_DIMENSION if value.chunks(4).any(|size| !matches!(first_word(size), 0 | 1)) => {
                return Err(lacks("clusters of several blocks"));
            }
            DEVICE_UPDATABLE_KERNEL_NODE if first_word(value) != 0 => {
                return Err(lacks("graph nodes that kernels update"));
            }
            _ => {}
        }
        self.attributes.set(key, value);
        Ok(())
    }

    /// The description points into this call.
    pub fn describe(&mut self) -> KernelCall {
        let start = self.parameters.as_mut_ptr() as Address;
        let parameters = self.kernel.info().parameters.iter();
        self.arguments.clear();
        self.arguments.extend(parameters.map(|parameter| start + Address::from(parameter.offset)));
        KernelCall {
            function: self.function,
            grid: self.shape.grid.into(),
            block: self.shape.block.into(),
            shared_bytes: self.shape.dynamic_shared_size,
            arguments: self.arguments.as_mut_ptr() as Address,
            extra: 0,
        }
    }

    pub fn enqueue(&self, stream: &Stream) -> Result {
        if stream.context.id != self.kernel.context {
            return Err(Status::INVALID_HANDLE);
        }
        let (code, launch, parameters) =
            (self.kernel.code.clone(), self.shape, self.parameters.clone());
        let run = move |context: &Context| {
            let outcome = code.launch(&launch, &parameters);
            let mut complaints = outcome.assertions;
            // An assertion has spoken for itself. Of other faults a GPU tells only the kind.
            if let (Err(error), true) = (&outcome.result, complaints.is_empty()) {
                complaints = format!("warpcc: {error}\n").into_bytes();
            }
            context.hold_output(&outcome.printed, &complaints);
            outcome.result.map_err(|error| status_of(&error))
        };
        stream.enqueue(run).map(drop)
    }
}

fn status_of(error: &LaunchError) -> Status {
    let fault = match error {
        LaunchError::Invalid { .. } => return Status::INVALID_VALUE,
        LaunchError::Unsupported { .. } => return Status::NOT_SUPPORTED,
        LaunchError::Fault(fault) => fault,
    };
    match fault.kind {
        FaultKind::IllegalAddress(_)
        | FaultKind::Unmapped { .. }
        | FaultKind::InvalidObject { .. }
        | FaultKind::StackOverflow => Status::ILLEGAL_ADDRESS,
        FaultKind::Misaligned(_) | FaultKind::MisalignedSomewhere => Status::MISALIGNED_ADDRESS,
        FaultKind::InvalidTarget { .. } => Status::INVALID_PC,
        FaultKind::IllegalInstruction(_) => Status::ILLEGAL_INSTRUCTION,
        FaultKind::Assert => Status::ASSERT,
        FaultKind::Trap | FaultKind::Deadlock => Status::LAUNCH_FAILED,
    }
}
