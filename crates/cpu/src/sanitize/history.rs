//! The earlier accesses to each place in memory that a later one could race with.
//!
//! A place keeps its last plain write, two reads, and two atomic or volatile writes. Each page has
//! places as wide as its narrowest access, and tables only for the kinds of access that it has had.

use rustc_hash::FxHashMap;

use super::{Effect, Reach};
use crate::lanes::LANES;

const PAGE: u64 = 1024;
const WIDEST_PLACE: u32 = 16;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Record {
    pub block: u32,
    /// Zero if there was no access.
    pub time: u32,
    /// The instruction's place in the PTX text.
    pub offset: u32,
    pub thread: u16,
    pub effect: Effect,
    pub reach: Reach,
}

impl Record {
    /// Whether both accesses are atomic for each other's thread, and so need no order.
    fn tolerates(&self, other: &Self) -> bool {
        let needed = if self.block == other.block { Reach::Block } else { Reach::Device };
        self.reach.min(other.reach) >= needed
    }

    /// How much it takes to order two threads.
    fn distance(&self, other: &Self) -> (bool, bool, bool) {
        let warp = |record: &Self| usize::from(record.thread) / LANES;
        (self.block != other.block, warp(self) != warp(other), self.thread != other.thread)
    }
}

struct Page {
    /// A place has `1 << shift` bytes.
    shift: u32,
    writes: Vec<Record>,
    reads: Vec<[Record; 2]>,
    updates: Vec<[Record; 2]>,
}

/// Repeats each item `1 << shift` times.
fn refine<T: Copy>(table: &mut Vec<T>, shift: u32) {
    *table = table.iter().flat_map(|&item| std::iter::repeat_n(item, 1 << shift)).collect();
}

/// Keeps the two accesses that are least likely to be both ordered before a later one.
fn remember(pair: &mut [Record; 2], new: Record, precedes: impl Fn(&Record) -> bool) {
    let is_superseded = |old: &Record| old.time == 0 || (new.reach <= old.reach && precedes(old));
    if is_superseded(&pair[0]) {
        pair[0] = new;
    } else if pair[0].distance(&new) >= pair[0].distance(&pair[1]) || is_superseded(&pair[1]) {
        pair[1] = new;
    }
}

impl Page {
    fn weight(&self) -> usize {
        size_of::<Record>() * (self.writes.len() + 2 * (self.reads.len() + self.updates.len()))
    }

    /// Makes room for an access whose address and size are multiples of `1 << shift`.
    fn prepare(&mut self, shift: u32, new: &Record) {
        if shift < self.shift {
            refine(&mut self.writes, self.shift - shift);
            refine(&mut self.reads, self.shift - shift);
            refine(&mut self.updates, self.shift - shift);
            self.shift = shift;
        }
        let places = (PAGE >> self.shift) as usize;
        match (new.effect, new.reach) {
            (Effect::Read, _) => self.reads.resize(places, Default::default()),
            (_, Reach::None) => self.writes.resize(places, Record::default()),
            _ => self.updates.resize(places, Default::default()),
        }
    }

    fn visit(&mut self, place: usize, new: Record, precedes: impl Fn(&Record) -> bool) -> Rivals {
        let races = |old: &&Record| old.time != 0 && !old.tolerates(&new) && !precedes(old);
        let among = |table: &[[Record; 2]]| table.get(place)?.iter().find(races).copied();
        let mut rivals = Rivals {
            write: self.writes.get(place).filter(races).copied(),
            other: among(&self.updates),
        };
        if new.effect == Effect::Read {
            remember(&mut self.reads[place], new, &precedes);
            return rivals;
        }
        rivals.other = rivals.other.or_else(|| among(&self.reads));
        if new.reach == Reach::None {
            self.clear(place);
            self.writes[place] = new;
        } else {
            remember(&mut self.updates[place], new, &precedes);
        }
        rivals
    }

    fn clear(&mut self, place: usize) {
        self.writes.get_mut(place).map(std::mem::take);
        self.reads.get_mut(place).map(std::mem::take);
        self.updates.get_mut(place).map(std::mem::take);
    }
}

/// Earlier accesses that conflict with a new one and are not ordered before it.
#[derive(Default)]
pub(super) struct Rivals {
    pub write: Option<Record>,
    pub other: Option<Record>,
}

#[derive(Default)]
pub(super) struct History {
    pages: FxHashMap<u64, Page>,
    /// The bytes that the pages take.
    pub weight: usize,
}

/// Cuts a range at the ends of pages: each one's number, and the first and last offset in it.
fn by_page(address: u64, size: u64) -> impl Iterator<Item = (u64, u64, u64)> {
    let last = address + size.max(1) - 1;
    (address / PAGE..last / PAGE + 1).map(move |number| {
        let start = number * PAGE;
        (number, address.saturating_sub(start), (last - start).min(PAGE - 1))
    })
}

impl History {
    /// Records an access. `precedes` says whether an earlier one happened before it.
    #[inline]
    pub fn visit(
        &mut self,
        (address, size): (u64, u64),
        new: Record,
        precedes: impl Fn(&Record) -> bool,
    ) -> Rivals {
        let shift = (address as u32 | size as u32 | WIDEST_PLACE).trailing_zeros();
        let mut rivals = Rivals::default();
        for (number, first, last) in by_page(address, size) {
            let empty = || Page { shift, writes: vec![], reads: vec![], updates: vec![] };
            let page = self.pages.entry(number).or_insert_with(empty);
            let before = page.weight();
            page.prepare(shift, &new);
            self.weight += page.weight() - before;
            for place in first >> page.shift..(last >> page.shift) + 1 {
                let found = page.visit(place as usize, new, &precedes);
                rivals.write = rivals.write.or(found.write);
                rivals.other = rivals.other.or(found.other);
            }
        }
        rivals
    }

    pub fn forget(&mut self, address: u64, size: u64) {
        for (number, first, last) in by_page(address, size) {
            let Some(page) = self.pages.get_mut(&number) else { continue };
            (first >> page.shift..=last >> page.shift).for_each(|place| page.clear(place as usize));
        }
    }
}
