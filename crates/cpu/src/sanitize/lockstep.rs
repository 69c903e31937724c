//! The `race` check: code from before Volta, whose lanes trade values through volatile shared
//! memory and trust that they run in lockstep.
//!
//! Volatile accesses do not race, since flags are made of them. But lanes that store side by side
//! and at once load each other's places are not polling a flag.

use super::history::Record;
use super::report::Class;
use super::{Effect, Probe, Site, Touch};
use crate::lanes::{LANES, lanes};

/// A warp's latest volatile store to shared memory.
#[derive(Default)]
pub(super) struct Lockstep {
    store: Record,
    mask: u32,
    addresses: [u64; LANES],
    /// A warp that uses fences has flags or locks, which may lie side by side too.
    pub has_fenced: bool,
}

impl Probe<'_, '_> {
    /// Checks a volatile access to shared memory by one of the lanes in `mask`.
    pub(super) fn check_lockstep(&mut self, site: Site, touch: Touch, mask: u32) {
        let (order, thread) = (&self.block.order, self.thread(touch.lane).index);
        let latest = &mut self.block.warps[self.warp].lockstep;
        if latest.has_fenced {
            return;
        }
        if site.effect == Effect::Write {
            (latest.store, latest.mask) = (order.record(site, thread), mask);
            latest.addresses[touch.lane] = touch.address;
            return;
        }
        if latest.mask >> touch.lane & 1 == 0 || latest.addresses[touch.lane] == touch.address {
            return;
        }
        let writer = lanes(latest.mask).find(|&lane| latest.addresses[lane] == touch.address);
        let rival =
            writer.map(|lane| Record { thread: (self.warp * LANES + lane) as u16, ..latest.store });
        if let Some(rival) = rival.filter(|rival| !order.precedes(rival, thread))
            && self.is_news(Class::Race, site.offset, rival.offset)
        {
            self.report_race(site, touch, rival);
        }
    }
}
