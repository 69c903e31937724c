//! The `sync` check: threads that wait for ever.
//!
//! The device itself notices when all threads of a block are blocked. A warp that spins is stuck
//! if its registers repeat while no memory changes. That proves a deadlock if the block's warps
//! read only its own memory. If they read device memory, all else that could write there must be
//! stuck or waiting too. If they read the host's memory, it proves nothing.

use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use warpcc_ptx::Space;

use super::report::{Class, Thread};
use super::{Effect, Probe, Reach, Site, Touch, target};
use crate::lanes::{LANES, first_lane, lanes};
use crate::{Device, MemoryKind};

/// How long other host threads get to release a kernel that spins on device memory.
const GRACE: Duration = Duration::from_secs(2);
const NAP: Duration = Duration::from_micros(200);
/// A loop that runs through more states than this is not found to repeat.
const STATE_LIMIT: usize = 64;
/// The places that a report lists.
const PLACE_LIMIT: usize = 6;

/// Who can write the memory that a warp reads.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Writers {
    #[default]
    Block,
    Device,
    Host,
}

/// What a warp has done since the launch last made progress.
#[derive(Default)]
pub(super) struct Spin {
    step: u64,
    /// Digests of its registers at the ends of its turns.
    states: Vec<u64>,
    repeats: bool,
    writers: Writers,
    /// Its latest atomic or volatile read.
    poll: Option<(u32, Touch)>,
}

pub(super) struct Progress {
    device: Device,
    /// Counts what might end a wait: changes of memory, barriers that open, threads that exit.
    step: u64,
    pub has_spun: bool,
    resident_blocks: usize,
    started_blocks: u64,
    stuck_blocks: FxHashSet<u64>,
    /// Set while all resident blocks are stuck.
    stuck_since: Option<Instant>,
}

impl Progress {
    pub fn new(device: &Device) -> Self {
        let progress = Self {
            device: device.clone(),
            step: 1,
            has_spun: false,
            resident_blocks: 0,
            started_blocks: 0,
            stuck_blocks: FxHashSet::default(),
            stuck_since: None,
        };
        progress.count_as_working(true);
        progress
    }

    fn count_as_working(&self, is_working: bool) {
        let Some(sanitizer) = self.device.sanitizer() else { return };
        match is_working {
            true => sanitizer.working_launches.fetch_add(1, SeqCst),
            false => sanitizer.working_launches.fetch_sub(1, SeqCst),
        };
    }

    fn resume(&mut self) {
        if self.stuck_since.take().is_some() {
            self.count_as_working(true);
        }
    }

    #[inline]
    fn advance(&mut self) {
        self.step += 1;
        if !self.stuck_blocks.is_empty() {
            self.stuck_blocks.clear();
            self.resume();
        }
    }

    pub fn start_block(&mut self) {
        self.resident_blocks += 1;
        self.started_blocks += 1;
        self.advance();
    }

    /// Notes that a block is stuck, and says whether nothing is left that could release it.
    fn is_hopeless(&mut self, block: u64) -> bool {
        self.stuck_blocks.insert(block);
        if self.stuck_blocks.len() < self.resident_blocks {
            return false;
        }
        if self.stuck_since.is_none() {
            self.count_as_working(false);
        }
        let since = self.stuck_since.get_or_insert_with(Instant::now);
        let is_alone = self.device.sanitizer().is_some_and(|sanitizer| {
            sanitizer.working_launches.load(SeqCst) == 0 && sanitizer.waiting_hosts.load(SeqCst) > 0
        });
        if !is_alone {
            *since = Instant::now();
        }
        thread::sleep(NAP);
        since.elapsed() > GRACE
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.resume();
        self.count_as_working(false);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wait {
    Barrier,
    WarpOperation,
    Loop,
}

/// Lanes of a warp that stand at one instruction.
#[derive(Clone, Copy)]
pub(crate) struct Waiter {
    pub warp: usize,
    pub mask: u32,
    pub offset: u32,
    pub wait: Wait,
}

impl Probe<'_, '_> {
    #[inline]
    pub fn note_progress(&mut self) {
        self.launch.progress.advance();
    }

    pub fn finish_block(&mut self) {
        self.launch.progress.resident_blocks -= 1;
    }

    /// Notes a valid access to shared or global memory.
    #[inline]
    pub(super) fn note_access(&mut self, site: Site, touch: Touch) {
        self.block.warps[self.warp].latest_access[touch.lane] = site.offset;
        if !self.launch.progress.has_spun || site.effect == Effect::Write {
            return;
        }
        let kind = (touch.space == Space::Global).then(|| self.entry().allocation.kind);
        let spin = &mut self.block.warps[self.warp].spin;
        spin.writers = spin.writers.max(match kind {
            None => Writers::Block,
            Some(MemoryKind::Device | MemoryKind::Internal) => Writers::Device,
            Some(_) => Writers::Host,
        });
        if site.reach != Reach::None {
            spin.poll = Some((site.offset, touch));
        }
    }

    /// The warp has ended its turn in a loop that seems to wait. `state` digests its registers.
    pub fn note_spin(&mut self, state: impl FnOnce() -> u64) {
        let (progress, spin) = (&mut self.launch.progress, &mut self.block.warps[self.warp].spin);
        progress.has_spun = true;
        if spin.step != progress.step || spin.states.len() == STATE_LIMIT {
            *spin = Spin { step: progress.step, ..Spin::default() };
            return;
        }
        let state = state();
        spin.repeats = spin.states.contains(&state);
        spin.states.extend((!spin.repeats).then_some(state));
    }

    /// The warp has used up its turn. It may have left its loop, if others can write what it polls.
    pub fn note_preemption(&mut self) {
        let spin = &mut self.block.warps[self.warp].spin;
        spin.repeats &= spin.writers == Writers::Block;
    }

    /// Whether the warps of `runnable`, which are all that the block can run, will spin for ever.
    pub fn spins_for_ever(&mut self, runnable: u32) -> bool {
        let progress = &mut self.launch.progress;
        let spins = lanes(runnable).map(|warp| &self.block.warps[warp].spin);
        let writers = |spin: &Spin| match spin.repeats && spin.step == progress.step {
            true => spin.writers,
            false => Writers::Host,
        };
        match spins.map(writers).max() {
            Some(Writers::Block) => true,
            Some(Writers::Device) => progress.is_hopeless(self.block_number),
            _ => {
                progress.stuck_blocks.remove(&self.block_number);
                progress.resume();
                false
            }
        }
    }

    pub fn report_deadlock(&self, waiters: &[Waiter]) {
        let poll = |waiter: &Waiter| {
            self.block.warps[waiter.warp].spin.poll.filter(|_| waiter.wait == Wait::Loop)
        };
        let mut places: Vec<(Waiter, u32)> = Vec::new();
        for waiter in waiters {
            let offset = poll(waiter).map_or(waiter.offset, |(offset, _)| offset);
            match places.iter_mut().find(|(first, _)| first.offset == offset) {
                Some((_, threads)) => *threads += waiter.mask.count_ones(),
                None => places.push((Waiter { offset, ..*waiter }, waiter.mask.count_ones())),
            }
        }
        // The others are only held up by those that spin.
        places.sort_by_key(|(waiter, _)| waiter.wait != Wait::Loop);
        let mut report = self.report(Class::Deadlock, "deadlock");
        for (waiter, threads) in places.iter().take(PLACE_LIMIT) {
            let what = match waiter.wait {
                Wait::Barrier => "wait at a barrier",
                Wait::WarpOperation => "wait for other lanes",
                Wait::Loop => "endless loop",
            };
            let index = waiter.warp * LANES + first_lane(waiter.mask);
            let what = format!("{what} ({threads} of the block's threads)");
            report = report.event(what, waiter.offset, Thread { block: self.block_number, index });
        }
        if let Some((_, touch)) = waiters.iter().find_map(poll) {
            report = report.note(target::describe(self.grid, touch.space, touch.address));
            let progress = &self.launch.progress;
            let unstarted = self.grid.launch.blocks() - progress.started_blocks;
            if unstarted > 0 && touch.space == Space::Global {
                let resident = progress.resident_blocks;
                report =
                    report.note(format!("{unstarted} blocks cannot start while {resident} spin"));
            }
        }
        report.submit();
    }
}
