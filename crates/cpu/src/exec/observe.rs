//! What a block tells the sanitizer of its warps' turns and of its barriers.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use super::warp::{State, Turn, Warp};
use super::{BlockState, Program, Worker};
use crate::lanes::lanes;
use crate::sanitize::{Probe, Wait, Waiter};

/// A block under the sanitizer.
pub(super) struct Observer<'a, 'w> {
    warps: &'a [Warp],
    block: &'a mut BlockState,
    worker: &'a mut Worker<'w>,
}

impl Warp {
    /// A digest of all that decides what the warp does next, but for memory.
    fn digest(&self) -> u64 {
        let mut hasher = FxHasher::default();
        self.rows.iter().for_each(|row| hasher.write(bytemuck::cast_slice(&row.0)));
        hasher.write(bytemuck::cast_slice(&self.predicates));
        for strand in &self.strands {
            hasher.write_usize(strand.frame.function);
            hasher.write_usize(strand.position);
            hasher.write_u32(strand.mask);
        }
        hasher.finish()
    }

    fn waiters(&self, program: &Program) -> impl Iterator<Item = Waiter> {
        self.strands.iter().map(|strand| Waiter {
            warp: self.state.index,
            mask: strand.mask,
            offset: strand.operation(program).offset,
            wait: match strand.state {
                State::Ready | State::Spinning => Wait::Loop,
                State::AtCollective | State::AtWholeWarp => Wait::WarpOperation,
                State::AtBarrier => Wait::Barrier,
            },
        })
    }
}

impl<'a, 'w> Observer<'a, 'w> {
    /// `None` if the sanitizer is off.
    #[inline(always)]
    pub fn new(
        warps: &'a [Warp],
        block: &'a mut BlockState,
        worker: &'a mut Worker<'w>,
    ) -> Option<Self> {
        worker.monitor.is_some().then_some(Self { warps, block, worker })
    }

    fn probe(&mut self, warp: usize) -> Option<Probe<'_, 'w>> {
        Probe::new(&self.warps[warp].state, self.block, self.worker)
    }

    fn waiters(&self, warps: u32) -> Vec<Waiter> {
        lanes(warps).flat_map(|warp| self.warps[warp].waiters(self.worker.program)).collect()
    }

    pub fn end_turn(mut self, warp: usize, turn: Turn) {
        let warps = self.warps;
        let Some(mut probe) = self.probe(warp) else { return };
        match turn {
            Turn::Preempted => probe.note_preemption(),
            Turn::Spinning if probe.checks().sync => probe.note_spin(|| warps[warp].digest()),
            Turn::Arrived(arrival) if !arrival.waits => probe.arrive(arrival.barrier),
            Turn::Exited if warps.iter().all(|warp| warp.live == 0) => probe.finish_block(),
            _ => {}
        }
        if matches!(turn, Turn::Arrived(_) | Turn::Exited) {
            probe.note_progress();
        }
    }

    /// A barrier opens for the warps of `waiting`, out of those that `live`.
    pub fn open(mut self, barrier: usize, waiting: u32, live: u32) {
        let (warps, waiters) = (self.warps, self.waiters(waiting));
        let Some(mut probe) = self.probe(0) else { return };
        probe.open(barrier, waiting, live);
        if probe.checks().sync {
            probe.check_barrier(&waiters, warps.iter().map(|warp| warp.live));
        }
    }

    pub fn spins_for_ever(mut self, runnable: u32) -> bool {
        self.probe(0).is_some_and(|mut probe| probe.spins_for_ever(runnable))
    }

    /// The warps of `stuck` can never go on.
    pub fn deadlock(mut self, stuck: u32) {
        let waiters = self.waiters(stuck);
        if let Some(probe) = self.probe(0).filter(|probe| probe.checks().sync) {
            probe.report_deadlock(&waiters);
        }
    }
}
