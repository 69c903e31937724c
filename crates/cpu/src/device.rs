//! A device: its memory, its heap and its threads.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::host;
use crate::memory::{Heap, Memory};
use crate::native::NativeConfig;
use crate::sanitize::{Checks, Sanitizer};
use crate::texture::Textures;

#[derive(Clone, Debug)]
pub struct Config {
    /// How many threads run a launch, the caller's among them.
    pub workers: usize,
    /// The limit on device and managed memory, in bytes.
    pub memory_capacity: u64,
    /// What `%nsmid` reads. Each multiprocessor keeps up to 32 blocks or 2,048 threads resident.
    pub multiprocessors: u32,
    /// The sanitizer's checks. With any of them on, one thread interprets each launch.
    pub sanitize: Checks,
    pub native: NativeConfig,
}

impl Default for Config {
    /// All of the machine's cores and memory.
    fn default() -> Self {
        let workers = thread::available_parallelism().map_or(1, usize::from);
        let memory_capacity = host::physical_memory().unwrap_or(8 << 30);
        Self {
            workers,
            memory_capacity,
            multiprocessors: workers as u32,
            sanitize: Checks::default(),
            native: NativeConfig::default(),
        }
    }
}

/// A handle to a CPU device. Clones share it.
#[derive(Clone, Debug)]
pub struct Device(pub(crate) Arc<State>);

#[derive(Debug)]
pub(crate) struct State {
    config: Config,
    memory: Memory,
    heap: Mutex<Heap>,
    textures: Textures,
    sanitizer: Option<Sanitizer>,
    pool: OnceLock<Option<ThreadPool>>,
    /// When `%clock` was zero.
    pub start: Instant,
    pub launches: AtomicU64,
}

impl Device {
    pub fn new(mut config: Config) -> Self {
        if config.sanitize.is_on() {
            config.workers = 1;
        }
        Self(Arc::new(State {
            memory: Memory::new(config.memory_capacity, config.sanitize),
            sanitizer: config.sanitize.is_on().then(Sanitizer::default),
            config: Config { multiprocessors: config.multiprocessors.max(1), ..config },
            heap: Mutex::new(Heap::new()),
            textures: Textures::default(),
            pool: OnceLock::new(),
            start: Instant::now(),
            launches: AtomicU64::new(0),
        }))
    }

    pub fn config(&self) -> &Config {
        &self.0.config
    }

    pub fn memory(&self) -> &Memory {
        &self.0.memory
    }

    pub fn textures(&self) -> &Textures {
        &self.0.textures
    }

    /// `None` if no check is on.
    pub fn sanitizer(&self) -> Option<&Sanitizer> {
        self.0.sanitizer.as_ref()
    }

    /// The size of the heap behind the device's `malloc`.
    pub fn heap_size(&self) -> u64 {
        self.heap().size()
    }

    /// Returns false, and changes nothing, once a kernel has called `malloc`.
    pub fn set_heap_size(&self, size: u64) -> bool {
        self.heap().resize(size)
    }

    /// The device's `malloc`: an address in the heap, or zero.
    pub fn malloc(&self, size: u64) -> u64 {
        self.aligned_malloc(size, 1)
    }

    /// The same at a multiple of `alignment`, which must be a power of two.
    pub fn aligned_malloc(&self, size: u64, alignment: u64) -> u64 {
        if !alignment.is_power_of_two() {
            return 0;
        }
        self.heap().allocate(self.memory(), size, alignment).unwrap_or(0)
    }

    /// The device's `free`. Returns false if `malloc` did not give the address.
    pub fn free(&self, address: u64) -> bool {
        address == 0 || self.heap().free(address).is_some()
    }

    fn heap(&self) -> MutexGuard<'_, Heap> {
        lock(&self.0.heap)
    }

    /// The threads that help a launch, started on first use. Without them the caller works alone.
    pub(crate) fn pool(&self) -> Option<&ThreadPool> {
        let helpers = self.config().workers.checked_sub(1).filter(|&helpers| helpers > 0)?;
        let builder = ThreadPoolBuilder::new().num_threads(helpers);
        let start = || builder.thread_name(|index| format!("warpcc-{index}")).build().ok();
        self.0.pool.get_or_init(start).as_ref()
    }
}

/// Locks even after a panic elsewhere, which the launch that had it has already reported.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
