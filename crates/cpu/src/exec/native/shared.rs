//! Shared memory for native code, which checks no address: an overrun finds spare room or faults.

#![allow(unsafe_code)]

use std::sync::Mutex;

use warpcc_native::abi::SHARED_MARGIN;

use crate::device::lock;
use crate::host::{Guarded, is_address_space_limited};
use crate::memory::Region;

const PAGE: usize = 4096;
/// More than any block may have, with its margins.
const SIZE: usize = 256 << 10;
const GUARD_SIZE: usize = 16 << 20;

/// Mapping takes longer than a small launch, so memory is used again.
static SPARE: Mutex<Vec<Guarded>> = Mutex::new(Vec::new());

pub(super) struct SharedMemory(Option<Guarded>);

impl SharedMemory {
    pub fn take() -> Self {
        let create = || {
            let guard = if is_address_space_limited() { PAGE } else { GUARD_SIZE };
            Guarded::new(SIZE, guard).expect("there is address space for a block")
        };
        Self(Some(lock(&SPARE).pop().unwrap_or_else(create)))
    }

    /// The host's address for shared address zero.
    pub fn origin(&self) -> u64 {
        let start = self.0.as_ref().map_or(0, Guarded::start);
        (start + SHARED_MARGIN.next_multiple_of(PAGE)) as u64
    }

    /// The interpreter's view of the first `size` bytes. It must be dropped before this is.
    pub fn region(&self, size: u64) -> Region {
        assert!(size as usize + 2 * PAGE <= SIZE, "the launch was checked");
        // SAFETY: the range lies in the mapping, which the block keeps for as long as the region.
        unsafe { Region::borrowed(self.origin(), size) }
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        lock(&SPARE).extend(self.0.take());
    }
}
