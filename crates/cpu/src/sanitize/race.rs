//! The `race` check: two accesses to one place, one of them a write, that nothing orders.
//!
//! The verdict rests on what the threads did to order them, not on which ran first.

use warpcc_ptx::Space;

use super::clock::Clock;
use super::history::{History, Record};
use super::report::{self, Class, Thread, shortened};
use super::{Effect, Probe, Reach, Site, Touch, target};
use crate::space::window;

/// The bytes that a launch may take to remember accesses and flags.
const WEIGHT_LIMIT: usize = 1 << 30;
/// Roughly what a flag's clock takes, and what a warp adds to all clocks.
const FLAG_WEIGHT: usize = 1024;
const WARP_WEIGHT: usize = 320;

/// What a thread of any block learns by reading a flag.
#[derive(Default)]
pub(super) struct Flag {
    accesses: Clock,
    reads: Clock,
}

impl Probe<'_, '_> {
    /// `is_redundant` says whether a write stores what the place already holds.
    pub(super) fn check_race(
        &mut self,
        site: Site,
        touch: Touch,
        is_redundant: impl FnOnce(&mut Self) -> bool,
    ) {
        let (order, thread) = (&self.block.order, self.thread(touch.lane).index);
        let new @ Record { block, offset, effect, .. } = order.record(site, thread);
        let range = (touch.address, touch.size);
        let rivals = match touch.space {
            Space::Global => {
                self.launch.history.visit(range, new, |old| order.precedes(old, thread))
            }
            // The table is reused, and so holds the accesses of earlier blocks too.
            _ => {
                let precedes = |old: &Record| old.block != block || order.precedes(old, thread);
                self.block.history.visit(range, new, precedes)
            }
        };
        // Many threads may raise one flag: whichever comes last, the result is the same.
        let write = rivals.write.filter(|_| effect != Effect::Write || !is_redundant(self));
        for rival in [write, rivals.other].into_iter().flatten() {
            if self.is_news(Class::Race, offset, rival.offset) {
                self.report_race(site, touch, rival);
            }
        }
    }

    #[cold]
    pub(super) fn report_race(&self, site: Site, touch: Touch, rival: Record) {
        let (this, that) = (
            self.thread(touch.lane),
            Thread { block: rival.block.into(), index: rival.thread.into() },
        );
        let earlier =
            Site { offset: rival.offset, effect: rival.effect, reach: rival.reach, ..site };
        let cause = if this.block != that.block && site.reach.min(rival.reach) == Reach::Block {
            "an access of block scope is not atomic for other blocks"
        } else if this.block != that.block {
            "no fence and flag, lock or grid sync orders the two blocks"
        } else if this.index / 32 != that.index / 32 {
            "no barrier, or fence and flag, orders the two warps"
        } else {
            "no __syncwarp or barrier orders the two lanes of one warp"
        };
        self.report(Class::Race, format!("race in {} memory", touch.space.name()))
            .event(site.describe(touch), site.offset, this)
            .earlier_event(format!("earlier {}", earlier.name()), rival.offset, that)
            .note(target::describe(self.grid, touch.space, touch.address))
            .note(cause)
            .submit();
    }

    /// A thread reads a flag, and so learns what its writers had made visible. PTX also asks for
    /// a fence after the read, but NVIDIA's own examples leave that out.
    pub(super) fn acquire(&mut self, site: Site, touch: Touch) {
        let (order, flag) = (&mut self.block.order, flag_of(touch));
        if let Some(flag) = self.launch.flags.get(&flag).filter(|_| site.reach == Reach::Device) {
            order.acquire(self.warp, touch.lane, &flag.accesses);
            order.finished_reads.join(&flag.reads);
        }
        if let Some(clock) = order.flags.get(&flag).cloned() {
            order.acquire(self.warp, touch.lane, &clock);
        }
    }

    /// A thread writes a flag, which passes on what was fenced.
    pub(super) fn release(&mut self, site: Site, touch: Touch) {
        let (order, flag) = (&mut self.block.order, flag_of(touch));
        let (mut near, mut far) = (order.fenced_for_block.clone(), order.fenced_for_device.clone());
        if site.releases {
            let past = order.past(self.warp, 1 << touch.lane);
            near.join(&past);
            far.join(&past);
        }
        if !near.is_empty() {
            order.flags.entry(flag).or_default().join(&near);
        }
        if site.reach != Reach::Device || touch.space != Space::Global {
            return;
        }
        // Counters and bins are too many to count as flags without a fence.
        let reads = if site.effect == Effect::Write {
            order.reads_before_barrier()
        } else {
            Clock::default()
        };
        if !far.is_empty() || !reads.is_empty() {
            let flag = self.launch.flags.entry(flag).or_default();
            flag.accesses.join(&far);
            flag.reads.join(&reads);
            if !std::mem::replace(&mut self.block.has_published, true) {
                self.launch.published_warps += self.block.warps.len() + 1;
            }
        }
    }

    pub fn fence(&mut self, mask: u32, reach: Reach) {
        self.block.warps[self.warp].lockstep.has_fenced = true;
        self.block.order.fence(self.warp, mask, reach == Reach::Device);
    }

    /// Lanes have taken part in one warp operation.
    pub fn meet(&mut self, group: u32, live: u32) {
        self.block.order.meet(self.warp, group, live);
    }

    pub fn arrive(&mut self, barrier: usize) {
        self.block.order.arrive(barrier, self.warp);
    }

    pub fn open(&mut self, barrier: usize, waiting: u32, live: u32) {
        self.note_progress();
        self.block.order.open(barrier, waiting, live);
    }

    /// Starts afresh when memory runs short. That can hide a race but never invent one: whatever
    /// orders two later accesses comes later too.
    pub(super) fn limit_memory(&mut self) {
        let launch = &mut *self.launch;
        let flags = launch.flags.len() + self.block.order.flags.len();
        let clocks = flags * FLAG_WEIGHT + launch.published_warps * WARP_WEIGHT;
        if launch.history.weight + clocks > WEIGHT_LIMIT {
            (launch.history, launch.flags, launch.published_warps) = Default::default();
            launch.era += 1;
            if launch.era == 1 {
                let kernel = shortened(&self.grid.kernel.info().name);
                let text = format!(
                    "note: {kernel} touches too much memory to remember, \
                     so races between accesses far apart in time may be missed"
                );
                report::remark(self.grid, &text);
            }
        }
        if self.block.era != launch.era {
            self.block.era = launch.era;
            self.block.history = History::default();
            self.block.order.forget();
            self.block.has_published = false;
        }
    }
}

/// The generic address of a flag's word.
fn flag_of(touch: Touch) -> u64 {
    (window(touch.space, 0) + touch.address) & !3
}
