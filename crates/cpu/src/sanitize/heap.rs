//! The device's `malloc` and `free` under the sanitizer.

use std::sync::Arc;

use super::Probe;
use super::report::Class;
use super::source::Place;
use super::target::describe_global;

/// Unused bytes after each block, where an overrun meets no other.
const RED_ZONE: u64 = 16;

impl Probe<'_, '_> {
    /// The place of the call in progress. Blocks outlive the kernel, so they keep it as text.
    fn call_site(&mut self) -> Arc<str> {
        let (kernel, offset) = (&self.grid.kernel, self.launch.current_call);
        let describe = || format!("at {}", Place::of(kernel, offset).position).into();
        Arc::clone(self.launch.call_sites.entry(offset).or_insert_with(describe))
    }

    pub fn malloc(&mut self, size: u64, alignment: u64) -> u64 {
        let device = self.grid.device();
        loop {
            let base = device.aligned_malloc(size.saturating_add(RED_ZONE), alignment);
            if base != 0 {
                self.ledger.add_heap_block(base, size, self.call_site());
                // The allocator orders the block's new owner after its last.
                self.launch.history.forget(base, size);
                return base;
            }
            let Some(released) = self.ledger.release_heap_block() else { return 0 };
            device.free(released);
        }
    }

    /// Returns false if `address` is not a live block.
    pub fn free(&mut self, lane: usize, address: u64) -> bool {
        if address == 0 || self.ledger.free_heap_block(address, self.call_site()) {
            return true;
        }
        if self.launch.checks.memory {
            let entry = self.ledger.find(address).filter(|entry| entry.allocation.base == address);
            let is_second = entry.is_some_and(|entry| entry.allocated_at.is_some());
            self.report(Class::Memory, if is_second { "double free" } else { "invalid free" })
                .event("free", self.launch.current_call, self.thread(lane))
                .note(describe_global(self.grid, address))
                .submit();
        }
        false
    }
}
