//! A range of host memory that kernels may touch: the only place that follows device pointers.
//!
//! Every access is checked against the range, and the range stays valid while the `Region` lives.
//! No Rust reference to the bytes is ever made, because kernels and the host may race on them.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::ptr;
use std::sync::atomic::Ordering::SeqCst;

use bytemuck::Pod;
use portable_atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, AtomicU128};

use super::{Allocation, MemoryKind};
use crate::lanes::{LANES, Row, lanes};

/// Allocations start at a multiple of this and are accessible up to the next one, as on a GPU,
/// where programs get away with reading the tail of a vector.
const GRANULE: usize = 512;

/// The allocator's own alignment. Asking for no more lets it hand out untouched zero pages.
const ALLOCATOR_ALIGNMENT: usize = 16;

#[derive(Debug)]
pub(crate) struct Region {
    allocation: Allocation,
    /// The number of accessible bytes: the allocation's size with its padding.
    span: u64,
    /// What to add to a device address to get the host's. Zero in global memory.
    displacement: u64,
    /// Address and layout of the heap block behind the range, if the region owns one.
    owned: Option<(usize, Layout)>,
}

impl Region {
    /// Allocates zeroed memory. More than `gap` inaccessible bytes follow it, so overruns fault.
    pub fn allocate(size: u64, kind: MemoryKind, alignment: u64, gap: usize) -> Option<Self> {
        let alignment = usize::try_from(alignment).ok()?.max(GRANULE);
        let span = usize::try_from(size).ok()?.max(1).checked_next_multiple_of(GRANULE)?;
        let total = span.checked_add(alignment)?.checked_add(gap)?;
        let layout = Layout::from_size_align(total, ALLOCATOR_ALIGNMENT).ok()?;
        // SAFETY: the layout's size is not zero.
        let block = unsafe { alloc::alloc_zeroed(layout) }.expose_provenance();
        crate::host::prefer_huge_pages(block, if block == 0 { 0 } else { total });
        (block != 0).then(|| Self {
            allocation: Allocation { base: block.next_multiple_of(alignment) as u64, size, kind },
            span: span as u64,
            displacement: 0,
            owned: Some((block, layout)),
        })
    }

    /// Allocates a small address space of its own, such as a block's shared memory.
    pub fn private(base: u64, size: u64) -> Self {
        let Some(mut region) = Self::allocate(size, MemoryKind::Internal, 1, 0) else {
            alloc::handle_alloc_error(Layout::new::<u8>())
        };
        region.displacement = region.allocation.base.wrapping_sub(base);
        region.allocation.base = base;
        region.span = size;
        region
    }

    /// An address space of its own in the caller's memory, whose address zero is at `origin`.
    ///
    /// # Safety
    /// The `size` bytes at `origin` must stay readable and writable while the region lives.
    pub unsafe fn borrowed(origin: u64, size: u64) -> Self {
        let allocation = Allocation { base: 0, size, kind: MemoryKind::Internal };
        Self { allocation, span: size, displacement: origin, owned: None }
    }

    /// Where the host has the region's address zero.
    pub fn origin(&self) -> u64 {
        self.displacement
    }

    pub fn allocation(&self) -> Allocation {
        self.allocation
    }

    /// Whether the memory is someone else's.
    pub fn is_registered(&self) -> bool {
        self.owned.is_none()
    }

    pub fn end(&self) -> u64 {
        self.allocation.base + self.span
    }

    #[inline(always)]
    pub fn contains(&self, address: u64, size: u64) -> bool {
        let offset = address.wrapping_sub(self.allocation.base);
        offset <= self.span && size <= self.span - offset
    }

    #[inline(always)]
    fn pointer(&self, address: u64, size: usize) -> Option<*mut u8> {
        self.contains(address, size as u64).then(|| {
            ptr::with_exposed_provenance_mut(address.wrapping_add(self.displacement) as usize)
        })
    }

    #[inline(always)]
    fn writable_pointer(&self, address: u64, size: usize) -> Option<*mut u8> {
        let read_only = self.allocation.kind == MemoryKind::RegisteredReadOnly;
        self.pointer(address, size).filter(|_| !read_only)
    }

    /// Copies out of the region; `None` if the bytes are not all inside it.
    #[inline(always)]
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Option<()> {
        let source = self.pointer(address, bytes.len())?;
        // SAFETY: the source lies in the region and the destination is a slice of that length.
        unsafe { ptr::copy(source, bytes.as_mut_ptr(), bytes.len()) };
        Some(())
    }

    /// Copies into the region; `None` if the bytes are not all inside it.
    #[inline(always)]
    pub fn write(&self, address: u64, bytes: &[u8]) -> Option<()> {
        let destination = self.writable_pointer(address, bytes.len())?;
        // SAFETY: the destination lies in the region and the source is a slice of that length.
        unsafe { ptr::copy(bytes.as_ptr(), destination, bytes.len()) };
        Some(())
    }

    pub fn clear(&self, address: u64, size: usize) -> Option<()> {
        let destination = self.writable_pointer(address, size)?;
        // SAFETY: the bytes lie in the region.
        unsafe { destination.write_bytes(0, size) };
        Some(())
    }

    /// Reads a `T` at `base + offsets[lane]` for every lane, if all lie in the region.
    #[inline(always)]
    pub fn gather<T: Pod>(&self, base: u64, offsets: &Row, values: &mut [T; LANES]) -> Option<()> {
        let start = self.pointer(base, offsets.summary().highest as usize + size_of::<T>())?;
        for lane in 0..LANES {
            // SAFETY: the region reaches past the highest offset, and any bytes make a `T`.
            values[lane] =
                unsafe { start.add(offsets[lane] as usize).cast::<T>().read_unaligned() };
        }
        Some(())
    }

    /// Writes the values of the lanes in `mask`, if all lanes' places lie in the region.
    #[inline(always)]
    pub fn scatter<T: Pod>(
        &self,
        base: u64,
        offsets: &Row,
        mask: u32,
        values: &[T; LANES],
    ) -> Option<()> {
        let start =
            self.writable_pointer(base, offsets.summary().highest as usize + size_of::<T>())?;
        // SAFETY: the region reaches past the highest offset.
        let write = |lane: usize| unsafe {
            start.add(offsets[lane] as usize).cast::<T>().write_unaligned(values[lane]);
        };
        if mask == u32::MAX {
            (0..LANES).for_each(write)
        } else {
            lanes(mask).for_each(write)
        }
        Some(())
    }

    /// Atomically replaces the `size` bytes at `address` by what `change` makes of them, if
    /// anything, and returns the old value. `change` runs again if another thread gets in between.
    pub fn update(
        &self,
        address: u64,
        size: usize,
        mut change: impl FnMut(u128) -> Option<u128>,
    ) -> Option<u128> {
        let pointer = self.pointer(address, size).filter(|p| p.addr().is_multiple_of(size))?;
        let writable = self.writable_pointer(address, size).is_some();
        macro_rules! update_as {
            ($atomic:ty) => {{
                // SAFETY: the place is aligned, and lies in the region, which outlives the borrow.
                let atomic = unsafe { <$atomic>::from_ptr(pointer.cast()) };
                let mut old = atomic.load(SeqCst);
                while let Some(new) = change(old.into()) {
                    if !writable {
                        return None;
                    }
                    match atomic.compare_exchange(old, new as _, SeqCst, SeqCst) {
                        Ok(_) => break,
                        Err(current) => old = current,
                    }
                }
                Some(old.into())
            }};
        }
        match size {
            1 => update_as!(AtomicU8),
            2 => update_as!(AtomicU16),
            4 => update_as!(AtomicU32),
            8 => update_as!(AtomicU64),
            16 => update_as!(AtomicU128),
            _ => None,
        }
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        if let Some((block, layout)) = self.owned {
            // SAFETY: `allocate` obtained this block with this layout, and nothing else frees it.
            unsafe { alloc::dealloc(ptr::with_exposed_provenance_mut(block), layout) };
        }
    }
}

impl super::Memory {
    /// Lets kernels use a range of the caller's own memory.
    ///
    /// # Safety
    /// The range must stay readable, and writable if `kind` is, until [`free`](Self::free) of
    /// `base` has returned.
    pub unsafe fn register(
        &self,
        base: u64,
        size: u64,
        kind: MemoryKind,
    ) -> Result<(), super::MemoryError> {
        if base == 0 || size == 0 || base.checked_add(size).is_none() {
            return Err(super::MemoryError::NotAllocated { address: base });
        }
        let allocation = Allocation { base, size, kind };
        self.insert(Region { allocation, span: size, displacement: 0, owned: None }).map(drop)
    }
}
