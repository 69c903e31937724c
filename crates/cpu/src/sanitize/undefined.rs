//! The `init` check: values that nothing has defined.
//!
//! A load from global memory of which no byte was written is reported at once. Elsewhere correct
//! code loads undefined values and then ignores them: padding, the tail of a partial tile, a load
//! that the compiler hoisted. Such a value is only tainted. The taint follows it through registers
//! and memory, and the load is reported when the value has an effect.

use rustc_hash::FxHashMap;
use warpcc_ptx::Space;

use super::report::{Class, Thread};
use super::{Probe, Site, Touch, target};
use crate::exec::Target;

/// A taint is zero, or the number of an origin counted from one. This bit marks a value that was
/// computed from the undefined one, and so is no mere copy of a structure's padding.
pub(crate) const COMPUTED: u32 = 1 << 31;
/// In memory only: an asynchronous copy has yet to arrive.
pub(super) const IN_FLIGHT: u32 = COMPUTED - 1;
/// Values of later origins count as defined.
const ORIGIN_LIMIT: usize = 1 << 20;

/// The bytes of an access that one register row holds, and the row with its taint.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub offset: u64,
    pub size: u64,
    /// `None` for a constant or a sink.
    pub shadow: Option<Target>,
}

/// The effect that an undefined value has.
#[derive(Clone, Copy)]
pub(crate) enum Use {
    Branch,
    Address,
    Store,
    Atomic,
    Print,
}

#[derive(Clone, Copy)]
enum Cause {
    Unwritten(Site, Touch),
    InFlight(Site, Touch),
    /// A shuffle read this lane, which took no part.
    Absent(usize),
}

#[derive(Clone, Copy)]
struct Origin {
    offset: u32,
    thread: Thread,
    cause: Cause,
}

/// The latest undefined value that each thread of a block got from each instruction.
#[derive(Default)]
pub(super) struct Origins {
    all: Vec<Origin>,
    numbers: FxHashMap<(u32, usize), usize>,
}

impl Origins {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    fn taint(&mut self, origin: Origin) -> u32 {
        let key = (origin.offset, origin.thread.index);
        if let Some(&number) = self.numbers.get(&key) {
            self.all[number - 1] = origin;
            return number as u32;
        }
        if self.all.len() == ORIGIN_LIMIT {
            return 0;
        }
        self.all.push(origin);
        self.numbers.insert(key, self.all.len());
        self.all.len() as u32
    }
}

impl Probe<'_, '_> {
    /// The taint of what a valid access reads: zero unless all its bytes are undefined.
    #[inline]
    pub(super) fn taint_of(&mut self, site: Site, touch: Touch) -> u32 {
        let stored = match self.contents(touch.space) {
            Some(contents) => contents.undefined(touch),
            None if touch.space != Space::Global => None,
            None => self.entry().is_unwritten(touch.address, touch.size).then_some(0),
        };
        let cause = match stored {
            None => return 0,
            Some(0 | IN_FLIGHT) if !self.launch.checks.init => return 0,
            Some(0) => Cause::Unwritten(site, touch),
            Some(IN_FLIGHT) => Cause::InFlight(site, touch),
            Some(taint) => return taint,
        };
        let thread = self.thread(touch.lane);
        self.launch.origins.taint(Origin { offset: site.offset, thread, cause })
    }

    /// The taint of what a shuffle gets from a lane that takes no part in it.
    pub fn taint_of_absent(&mut self, offset: u32, lane: usize, absent: usize) -> u32 {
        let origin = Origin { offset, thread: self.thread(lane), cause: Cause::Absent(absent) };
        if self.launch.checks.sync { self.launch.origins.taint(origin) } else { 0 }
    }

    /// Notes a valid write of a value with `taint`. Global memory keeps none.
    #[inline]
    pub(super) fn store_taint(&mut self, touch: Touch, taint: u32) {
        match self.contents(touch.space) {
            Some(contents) => contents.set(touch, (taint != 0).then_some(taint)),
            None if touch.space != Space::Global => {}
            None => self.entry().mark_written(touch.address, touch.size),
        }
    }

    /// Reports the origin of `taint`, if there is one, with the effect that its value has at an
    /// instruction. Without one, getting the value is the fault.
    #[inline]
    pub fn require_defined(&mut self, taint: u32, effect: Option<(Use, u32, usize)>) {
        let index = ((taint & !COMPUTED) as usize).wrapping_sub(1);
        if let Some(&origin) = self.launch.origins.all.get(index)
            && self.is_news(Class::Undefined, origin.offset, 0)
        {
            self.report_undefined(origin, effect);
        }
    }

    #[cold]
    fn report_undefined(&self, origin: Origin, effect: Option<(Use, u32, usize)>) {
        let Origin { offset, thread, cause } = origin;
        let read = |title: String, site: Site, touch: Touch| {
            (title, site.describe(touch), target::describe(self.grid, touch.space, touch.address))
        };
        let (title, what, note) = match cause {
            Cause::Unwritten(site, touch) => {
                read(format!("read of uninitialised {} memory", touch.space.name()), site, touch)
            }
            Cause::InFlight(site, touch) => {
                read("read before the wait for an asynchronous copy".into(), site, touch)
            }
            Cause::Absent(lane) => {
                let note = format!("lane {lane} is not in the mask, has exited or does not exist");
                ("shuffle from an absent lane".into(), "shuffle".into(), note)
            }
        };
        let mut report = self.report(Class::Undefined, title);
        let is_now = effect.is_none() && thread.block == self.block_number;
        report = if is_now {
            report.event(what, offset, thread)
        } else {
            report.earlier_event(what, offset, thread)
        };
        if let Some((effect, offset, lane)) = effect {
            let what = match effect {
                Use::Branch => "the value decides a branch",
                Use::Address => "the value forms an address",
                Use::Store => "the value is stored to global memory",
                Use::Atomic => "the value enters an atomic operation",
                Use::Print => "the value is printed",
            };
            report = report.event(what, offset, self.thread(lane));
        }
        report.note(note).submit();
    }
}
