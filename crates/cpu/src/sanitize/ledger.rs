//! The exact extent and the state of every allocation, and of those freed lately.
//!
//! A freed range stays in quarantine, so that no new allocation gets its address for a while.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, OnceLock};

use super::Checks;
use super::written::{self, Bitmap};
use crate::device::lock;
use crate::memory::Region;
use crate::{Allocation, Memory, MemoryKind};

const QUARANTINE_SIZE: u64 = 256 << 20;
/// The least and the most unused memory after an allocation, where an overrun meets no other.
const GAPS: [u64; 2] = [4 << 10, 1 << 20];

/// How to tell whether bytes were written.
#[derive(Debug)]
enum Initialisation {
    Assumed,
    Tracked(Bitmap),
    /// The host writes this memory without telling the device.
    Poisoned(Arc<Region>),
}

#[derive(Debug)]
pub(super) struct Entry {
    pub allocation: Allocation,
    /// Where a kernel called `malloc`, if the memory came from there.
    pub allocated_at: Option<Arc<str>>,
    /// Who freed it.
    pub freed: OnceLock<Arc<str>>,
    initialisation: Initialisation,
    /// Keeps the address from being used again.
    _memory: Option<Arc<Region>>,
}

impl Entry {
    pub fn holds(&self, address: u64, size: u64) -> bool {
        let offset = address.wrapping_sub(self.allocation.base);
        offset < self.allocation.size && size <= self.allocation.size - offset
    }

    fn bitmap(&self) -> Option<&Bitmap> {
        match &self.initialisation {
            Initialisation::Tracked(bitmap) => Some(bitmap),
            _ => None,
        }
    }

    pub fn mark_written(&self, address: u64, size: u64) {
        self.bitmap().inspect(|bits| bits.set(address - self.allocation.base, size, true));
    }

    /// Whether no byte of a range in the allocation was written.
    pub fn is_unwritten(&self, address: u64, size: u64) -> bool {
        match &self.initialisation {
            Initialisation::Assumed => false,
            Initialisation::Tracked(bits) => !bits.any(address - self.allocation.base, size),
            Initialisation::Poisoned(region) => written::is_poisoned(region, address, size),
        }
    }

    fn footprint(&self) -> u64 {
        self.allocation.size + Ledger::gap_after(self.allocation.size)
    }
}

#[derive(Debug)]
pub(crate) struct Ledger {
    checks: Checks,
    books: Mutex<Books>,
}

#[derive(Debug, Default)]
struct Books {
    entries: BTreeMap<u64, Arc<Entry>>,
    /// The oldest comes first.
    quarantine: VecDeque<Arc<Entry>>,
    quarantined_size: u64,
    /// The same for the heap, which gets its blocks back when it is full.
    heap_quarantine: VecDeque<u64>,
}

impl Ledger {
    pub fn new(checks: Checks) -> Self {
        Self { checks, books: Mutex::default() }
    }

    pub fn gap_after(size: u64) -> u64 {
        size.clamp(GAPS[0], GAPS[1])
    }

    pub fn add(&self, region: &Arc<Region>) {
        let allocation = region.allocation();
        let memory = (!region.is_registered()).then(|| Arc::clone(region));
        let initialisation = match allocation.kind {
            _ if !self.checks.init || memory.is_none() => Initialisation::Assumed,
            MemoryKind::Device => Initialisation::Tracked(Bitmap::new(allocation.size)),
            _ => Initialisation::Assumed,
        };
        self.insert(allocation, None, initialisation, memory);
    }

    /// Takes new managed or pinned memory for unwritten. A module's variables start as zeros.
    pub fn poison(&self, region: &Arc<Region>) {
        let allocation = region.allocation();
        let is_hosts = matches!(allocation.kind, MemoryKind::Managed | MemoryKind::Pinned);
        if self.checks.init && is_hosts && allocation.size <= written::POISON_LIMIT {
            written::poison(region);
            let initialisation = Initialisation::Poisoned(Arc::clone(region));
            self.insert(allocation, None, initialisation, Some(Arc::clone(region)));
        }
    }

    fn insert(
        &self,
        allocation: Allocation,
        allocated_at: Option<Arc<str>>,
        initialisation: Initialisation,
        _memory: Option<Arc<Region>>,
    ) {
        let freed = OnceLock::new();
        let entry = Entry { allocation, allocated_at, freed, initialisation, _memory };
        lock(&self.books).entries.insert(allocation.base, Arc::new(entry));
    }

    pub fn free(&self, region: &Region) {
        let books = &mut *lock(&self.books);
        let base = region.allocation().base;
        let Some(entry) = books.entries.get(&base).cloned() else { return };
        entry.freed.get_or_init(|| "by the host".into());
        if region.is_registered() {
            books.entries.remove(&base);
            return;
        }
        while books.quarantined_size + entry.footprint() > QUARANTINE_SIZE
            && let Some(oldest) = books.quarantine.pop_front()
        {
            books.quarantined_size -= oldest.footprint();
            books.entries.remove(&oldest.allocation.base);
        }
        books.quarantined_size += entry.footprint();
        books.quarantine.push_back(entry);
    }

    pub(super) fn add_heap_block(&self, base: u64, size: u64, allocated_at: Arc<str>) {
        // From now on only the heap's blocks are accessible, not the range that holds them.
        if let Some(heap) = self.find(base).filter(|entry| entry.allocated_at.is_none()) {
            lock(&self.books).entries.remove(&heap.allocation.base);
        }
        let initialisation = match self.checks.init {
            true => Initialisation::Tracked(Bitmap::new(size)),
            false => Initialisation::Assumed,
        };
        let allocation = Allocation { base, size, kind: MemoryKind::Internal };
        self.insert(allocation, Some(allocated_at), initialisation, None);
    }

    /// Returns false if no live block of the heap starts at `base`.
    pub(super) fn free_heap_block(&self, base: u64, how: Arc<str>) -> bool {
        let books = &mut *lock(&self.books);
        let block = books.entries.get(&base).filter(|entry| entry.allocated_at.is_some());
        let was_live = block.is_some_and(|block| block.freed.set(how).is_ok());
        books.heap_quarantine.extend(was_live.then_some(base));
        was_live
    }

    /// Forgets the block of the heap that was freed first, and returns its address.
    pub(super) fn release_heap_block(&self) -> Option<u64> {
        let books = &mut *lock(&self.books);
        books.heap_quarantine.pop_front().inspect(|base| _ = books.entries.remove(base))
    }

    /// The allocation, live or freed, that holds `address`.
    pub(super) fn find(&self, address: u64) -> Option<Arc<Entry>> {
        let books = lock(&self.books);
        let (_, entry) = books.entries.range(..=address).next_back()?;
        entry.holds(address, 1).then(|| Arc::clone(entry))
    }

    /// The allocation that an access at `address` was most likely meant for.
    pub(super) fn nearest(&self, address: u64) -> Option<Arc<Entry>> {
        let books = lock(&self.books);
        let below = books.entries.range(..=address).next_back();
        let distance = |entry: &Entry| {
            let Allocation { base, size, .. } = entry.allocation;
            base.saturating_sub(address).max(address.saturating_sub(base + size))
        };
        let neighbours = below.into_iter().chain(books.entries.range(address..).next());
        let nearest = neighbours.map(|(_, entry)| entry).min_by_key(|entry| distance(entry));
        nearest.filter(|entry| distance(entry) <= GAPS[1]).cloned()
    }
}

impl Memory {
    /// Tells the sanitizer, if it is on, that the caller itself writes a range.
    pub fn note_write(&self, address: u64, size: u64) {
        let entry = self.ledger().and_then(|ledger| ledger.find(address));
        entry.inspect(|entry| entry.mark_written(address, size));
    }

    /// The same for a copy, after which unwritten bytes are unwritten in both places.
    pub fn note_copy(&self, to: u64, from: u64, size: u64) {
        let Some(ledger) = self.ledger() else { return };
        if let (Some(target), Some(source)) = (ledger.find(to), ledger.find(from))
            && let (Some(bits), Some(source_bits)) = (target.bitmap(), source.bitmap())
            && to.abs_diff(from) >= size
        {
            let (to, from) = (to - target.allocation.base, from - source.allocation.base);
            return bits.copy(to, source_bits, from, size);
        }
        self.note_write(to, size);
    }
}
