//! The device's global address space.
//!
//! A device pointer is a real host address, so managed and mapped memory need no copies. Kernels
//! reach only the ranges recorded here. A running kernel holds a reference to each range that it
//! uses, so freeing one under it gives a fault at worst.

mod cache;
mod heap;
mod region;
mod view;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};
use std::thread;

pub(crate) use cache::RegionCache;
pub(crate) use heap::Heap;
pub(crate) use region::Region;
pub use view::MemoryView;

use crate::sanitize::{Checks, Ledger};

/// What a range of memory is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    Device,
    Managed,
    /// Page-locked host memory that the device allocated.
    Pinned,
    /// The host program's own memory.
    Registered,
    /// The host program's own memory, which kernels may only read.
    RegisteredReadOnly,
    /// A module's variables or the heap of the device's `malloc`.
    Internal,
}

impl MemoryKind {
    fn uses_capacity(self) -> bool {
        matches!(self, Self::Device | Self::Managed)
    }
}

/// A live range of the address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub base: u64,
    /// The size that was asked for, without padding.
    pub size: u64,
    pub kind: MemoryKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MemoryError {
    #[error("out of device memory: cannot allocate {size} bytes")]
    OutOfMemory { size: u64 },
    #[error("address {address:#x} is not in a live allocation of sufficient size")]
    NotAllocated { address: u64 },
    #[error("the range at {address:#x} overlaps memory that the device already knows")]
    Overlap { address: u64 },
}

/// The ranges that kernels may touch. All methods may be called while kernels run.
#[derive(Debug)]
pub struct Memory {
    regions: RwLock<BTreeMap<u64, Arc<Region>>>,
    /// Counts removals, so that kernels know when to forget the regions they have cached.
    generation: AtomicU64,
    capacity: u64,
    used: AtomicU64,
    /// What the sanitizer knows of the ranges, if it is on.
    ledger: Option<Ledger>,
}

impl Memory {
    pub(crate) fn new(capacity: u64, checks: Checks) -> Self {
        let ledger = checks.is_on().then(|| Ledger::new(checks));
        Self { regions: RwLock::default(), generation: 0.into(), capacity, used: 0.into(), ledger }
    }

    pub(crate) fn ledger(&self) -> Option<&Ledger> {
        self.ledger.as_ref()
    }

    /// The limit on device and managed memory, in bytes.
    pub fn capacity(&self) -> u64 {
        self.capacity
    }

    /// Bytes of device and managed memory in use.
    pub fn used(&self) -> u64 {
        self.used.load(Ordering::Relaxed)
    }

    /// Allocates zeroed memory, aligned to 512 bytes, and returns its address.
    pub fn allocate(&self, size: u64, kind: MemoryKind) -> Result<u64, MemoryError> {
        self.allocate_aligned(size, kind, 1)
    }

    /// As [`Self::allocate`], aligned to `alignment` bytes if that is more.
    pub fn allocate_aligned(
        &self,
        size: u64,
        kind: MemoryKind,
        alignment: u64,
    ) -> Result<u64, MemoryError> {
        let region = self.allocate_region(size, kind, alignment)?;
        self.ledger().inspect(|ledger| ledger.poison(&region));
        Ok(region.allocation().base)
    }

    pub(crate) fn allocate_region(
        &self,
        size: u64,
        kind: MemoryKind,
        alignment: u64,
    ) -> Result<Arc<Region>, MemoryError> {
        if size > self.capacity {
            return Err(MemoryError::OutOfMemory { size });
        }
        let gap = self.ledger().map_or(0, |_| Ledger::gap_after(size));
        let region = Region::allocate(size, kind, alignment, gap as usize);
        self.insert(region.ok_or(MemoryError::OutOfMemory { size })?)
    }

    fn insert(&self, region: Region) -> Result<Arc<Region>, MemoryError> {
        let Allocation { base, size, kind } = region.allocation();
        let mut regions = self.regions.write().unwrap_or_else(PoisonError::into_inner);
        if regions.range(..region.end()).next_back().is_some_and(|(_, last)| last.end() > base) {
            return Err(MemoryError::Overlap { address: base });
        }
        if kind.uses_capacity() {
            if size > self.capacity - self.used() {
                return Err(MemoryError::OutOfMemory { size });
            }
            self.used.fetch_add(size, Ordering::Relaxed);
        }
        let region = regions.entry(base).or_insert(Arc::new(region));
        self.ledger().inspect(|ledger| ledger.add(region));
        Ok(Arc::clone(region))
    }

    /// Frees or unregisters the range that starts at `base`.
    pub fn free(&self, base: u64) -> Result<Allocation, MemoryError> {
        let removed = self.regions.write().unwrap_or_else(PoisonError::into_inner).remove(&base);
        let region = removed.ok_or(MemoryError::NotAllocated { address: base })?;
        self.generation.fetch_add(1, Ordering::Release);
        self.ledger().inspect(|ledger| ledger.free(&region));
        let allocation = region.allocation();
        if allocation.kind.uses_capacity() {
            self.used.fetch_sub(allocation.size, Ordering::Relaxed);
        }
        // The caller may unmap registered memory next. Kernels let go within one time slice.
        let mut region = region;
        while region.is_registered() && Arc::get_mut(&mut region).is_none() {
            thread::yield_now();
        }
        Ok(allocation)
    }

    /// The allocation that holds `address`.
    pub fn find(&self, address: u64) -> Option<Allocation> {
        let allocation = self.region(address)?.allocation();
        (address - allocation.base < allocation.size.max(1)).then_some(allocation)
    }

    /// Every live allocation, by address.
    pub fn allocations(&self) -> Vec<Allocation> {
        let regions = self.regions.read().unwrap_or_else(PoisonError::into_inner);
        regions.values().map(|region| region.allocation()).collect()
    }

    /// Copies from one allocation to `bytes`.
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), MemoryError> {
        let done = self.region(address).and_then(|region| region.read(address, bytes));
        done.ok_or(MemoryError::NotAllocated { address })
    }

    /// Copies `bytes` into one allocation.
    pub fn write(&self, address: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        self.note_write(address, bytes.len() as u64);
        let done = self.region(address).and_then(|region| region.write(address, bytes));
        done.ok_or(MemoryError::NotAllocated { address })
    }

    pub(crate) fn region(&self, address: u64) -> Option<Arc<Region>> {
        let regions = self.regions.read().unwrap_or_else(PoisonError::into_inner);
        let (_, region) = regions.range(..=address).next_back()?;
        region.contains(address, 1).then(|| Arc::clone(region))
    }
}
