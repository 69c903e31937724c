//! What happened before, for each thread of a block.
//!
//! The block has one time, which advances whenever a thread lets others know of its past. Barriers
//! of the whole block or of a whole warp, which are most, only move a floor. Anything else goes
//! through [`Clock`]s.

use rustc_hash::FxHashMap;

use super::clock::Clock;
use super::history::Record;
use super::{Effect, Site};
use crate::lanes::{LANES, Row, lanes};

/// What all threads of a block, or of a warp, know.
#[derive(Clone, Default)]
struct Common {
    /// Their own accesses up to this time happened before.
    floor: u32,
    clock: Clock,
}

#[derive(Clone, Default)]
struct WarpOrder {
    common: Common,
    lanes: [Clock; LANES],
    /// The lanes whose clock is not empty.
    informed: u32,
}

impl WarpOrder {
    fn learn(&mut self, lane: usize, clock: &Clock) {
        self.lanes[lane].join(clock);
        self.informed |= u32::from(!clock.is_empty()) << lane;
    }

    /// Lets every lane know what any does.
    fn pool(&mut self) {
        for lane in lanes(std::mem::take(&mut self.informed)) {
            self.common.clock.join(&std::mem::take(&mut self.lanes[lane]));
        }
    }
}

#[derive(Default)]
pub(super) struct Order {
    block: u32,
    time: u32,
    common: Common,
    warps: Vec<WarpOrder>,
    /// What warps that arrived without waiting have left at each barrier.
    arrivals: FxHashMap<usize, Clock>,
    /// What fences have made visible to the block, and to the device. An atomic or volatile write
    /// by any of the block's threads passes it on, as the usual idiom leaves that to one of them.
    pub fenced_for_block: Clock,
    pub fenced_for_device: Clock,
    /// Reads of other blocks that this one has heard to be over.
    pub finished_reads: Clock,
    /// What a thread of this block learns by reading a flag, by its generic address.
    pub flags: FxHashMap<u64, Clock>,
}

impl Order {
    pub fn new(block: u32, time: u32, warps: usize) -> Self {
        Self { block, time, warps: vec![WarpOrder::default(); warps], ..Self::default() }
    }

    /// Drops all clocks, for when the accesses that they order are forgotten.
    pub fn forget(&mut self) {
        *self = Self::new(self.block, self.time, self.warps.len());
    }

    /// Ends the present time and returns it. Once time runs out, everything counts as ordered.
    fn tick(&mut self) -> u32 {
        let now = self.time;
        self.time = now.saturating_add(1);
        now
    }

    /// An access that a thread makes now.
    #[inline]
    pub fn record(&self, Site { offset, effect, reach, .. }: Site, thread: usize) -> Record {
        Record { block: self.block, time: self.time, offset, thread: thread as u16, effect, reach }
    }

    #[inline]
    pub fn precedes(&self, earlier: &Record, thread: usize) -> bool {
        let (warp, other) = (&self.warps[thread / LANES], usize::from(earlier.thread));
        if earlier.block == self.block
            && (other == thread
                || earlier.time <= self.common.floor
                || (other / LANES == thread / LANES && earlier.time <= warp.common.floor))
        {
            return true;
        }
        let clocks = [&self.common.clock, &warp.common.clock, &warp.lanes[thread % LANES]];
        let covers = |clock: &Clock| clock.covers(earlier.block, other, earlier.time);
        clocks.into_iter().any(covers)
            || (earlier.effect == Effect::Read && covers(&self.finished_reads))
    }

    /// The reads that a flag shows to be over without any fence: a barrier waits for those before
    /// it. Thrust's algorithms that work in place rely on that.
    pub fn reads_before_barrier(&self) -> Clock {
        let mut clock = self.finished_reads.clone();
        if self.common.floor != 0 {
            clock.join(&Clock::of_block(self.block, self.common.floor));
        }
        clock
    }

    /// What some lanes have done, and what they know that their warp does not.
    fn own_past(&mut self, warp: usize, mask: u32) -> Clock {
        let now = Row::splat(self.tick());
        let state = &self.warps[warp];
        let times = now.blend(mask, &Row::splat(state.common.floor));
        let mut clock = Clock::of_lanes(self.block, warp, &times);
        lanes(mask & state.informed).for_each(|lane| clock.join(&state.lanes[lane]));
        clock
    }

    /// All that happened before the present of some lanes.
    pub fn past(&mut self, warp: usize, mask: u32) -> Clock {
        let mut clock = self.own_past(warp, mask);
        clock.join(&Clock::of_block(self.block, self.common.floor));
        clock.join(&self.warps[warp].common.clock);
        clock.join(&self.common.clock);
        clock
    }

    pub fn acquire(&mut self, warp: usize, lane: usize, clock: &Clock) {
        self.warps[warp].learn(lane, clock);
    }

    pub fn fence(&mut self, warp: usize, mask: u32, is_device_wide: bool) {
        let past = self.past(warp, mask);
        self.fenced_for_block.join(&past);
        if is_device_wide {
            self.fenced_for_device.join(&past);
        }
    }

    /// The lanes of `group` have met, out of those of the warp that `live`.
    pub fn meet(&mut self, warp: usize, group: u32, live: u32) {
        if live & !group == 0 {
            self.warps[warp].common.floor = self.tick();
            return self.warps[warp].pool();
        }
        let past = self.own_past(warp, group);
        let state = &mut self.warps[warp];
        lanes(group).for_each(|lane| state.lanes[lane] = past.clone());
        state.informed |= group;
    }

    /// A warp has arrived at a barrier and goes on.
    pub fn arrive(&mut self, barrier: usize, warp: usize) {
        let past = self.past(warp, u32::MAX);
        self.arrivals.entry(barrier).or_default().join(&past);
    }

    /// A barrier opens for the warps of `waiting`, out of those that `live`.
    pub fn open(&mut self, barrier: usize, waiting: u32, live: u32) {
        let mut arrived = self.arrivals.remove(&barrier).unwrap_or_default();
        if waiting == live {
            self.common.floor = self.tick();
            for warp in &mut self.warps {
                warp.pool();
                self.common.clock.join(&std::mem::take(&mut warp.common.clock));
            }
            return;
        }
        lanes(waiting).for_each(|warp| arrived.join(&self.past(warp, u32::MAX)));
        lanes(waiting).for_each(|warp| self.warps[warp].common.clock.join(&arrived));
    }
}
