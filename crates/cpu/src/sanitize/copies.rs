//! `cp.async`. The device copies at once, but the bytes count as unwritten until the thread waits.

use super::undefined::IN_FLIGHT;
use super::{Probe, Touch};
use crate::lanes::{LANES, lanes};

/// A warp with more copies in flight than this has them all taken for done.
const LIMIT: usize = 1 << 14;

#[derive(Default)]
pub(super) struct Copies {
    /// Each destination, with the number of groups that its lane had committed before.
    in_flight: Vec<(Touch, u64)>,
    committed: [u64; LANES],
}

impl Probe<'_, '_> {
    pub(super) fn start_copy(&mut self, destination: Touch) {
        self.block.contents.set(destination, Some(IN_FLIGHT));
        let copies = &mut self.block.warps[self.warp].copies;
        copies.in_flight.push((destination, copies.committed[destination.lane]));
        if copies.in_flight.len() > LIMIT {
            self.await_copies(u32::MAX, None);
        }
    }

    pub fn commit_copies(&mut self, mask: u32) {
        let copies = &mut self.block.warps[self.warp].copies;
        lanes(mask).for_each(|lane| copies.committed[lane] += 1);
    }

    /// Lanes wait for all their groups but the latest `spared`, or without that for every copy.
    pub fn await_copies(&mut self, mask: u32, spared: Option<u64>) {
        let Copies { in_flight, committed } = &mut self.block.warps[self.warp].copies;
        let is_done = |&mut (Touch { lane, .. }, group): &mut (Touch, u64)| {
            mask >> lane & 1 != 0 && spared.is_none_or(|spared| committed[lane] - group > spared)
        };
        for (destination, _) in in_flight.extract_if(.., is_done) {
            self.block.contents.set(destination, None);
        }
    }
}
