//! The `memory` check: whether an access lies in what it was meant for.

use warpcc_ptx::{Space, VarId};

use super::report::{Class, Report, Thread};
use super::target::{self, Placed};
use super::{Effect, Probe, Site, Touch};
use crate::exec::{BlockState, Grid};
use crate::space::{LOCAL_START, PARAMETER_START};
use crate::{Access, FaultKind};

/// The variable that an address was computed from, and where that lies for one lane.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub variable: VarId,
    pub space: Space,
    pub start: u64,
    pub size: u64,
}

fn holds(placed: &Placed, address: u64, size: u64) -> bool {
    let offset = address.wrapping_sub(placed.start);
    offset < placed.size && size <= placed.size - offset
}

impl Probe<'_, '_> {
    /// Whether the access is valid. For one in global memory, [`Probe::entry`] is its allocation.
    pub(super) fn check_bounds(&mut self, site: Site, touch: Touch, meant: Option<Extent>) -> bool {
        let Touch { lane, space, address, size } = touch;
        // Compilers may read a small parameter with a wider load.
        let size = if space == Space::Param { 1 } else { size };
        let meant = meant.filter(|extent| extent.space == space).map(|extent| Placed {
            variable: extent.variable,
            start: extent.start,
            size: extent.size,
        });
        let is_valid = meant.is_none_or(|placed| holds(&placed, address, size))
            && match space {
                Space::Global => self.find_entry(address, size) && !self.changes_constant(site),
                Space::Shared => self.launch.shared.iter().any(|it| holds(it, address, size)),
                Space::Local => {
                    address >= LOCAL_START.into() && address + size <= self.stack_top[lane].into()
                }
                _ => address < u64::from(PARAMETER_START + self.grid.kernel.info().parameter_size),
            };
        if !is_valid && self.launch.checks.memory && self.is_news(Class::Memory, site.offset, 0) {
            self.report_invalid(site, touch, meant);
        }
        is_valid
    }

    fn changes_constant(&self, site: Site) -> bool {
        let bank = &self.grid.kernel.image().constant_bank;
        site.effect != Effect::Read && self.entry().allocation == bank.allocation()
    }

    #[cold]
    fn report_invalid(&self, site: Site, touch: Touch, meant: Option<Placed>) {
        let Touch { space, address, size, .. } = touch;
        let overrun = meant.filter(|placed| !holds(placed, address, size));
        let entry = self.ledger.find(address).filter(|_| space == Space::Global);
        let verb = site.verb();
        let title = match entry {
            _ if overrun.is_some() => format!("out-of-bounds {verb}"),
            Some(entry) if entry.freed.get().is_some() => format!("{verb} of freed memory"),
            Some(entry) if entry.holds(address, size) => format!("{verb} of constant memory"),
            _ => format!("out-of-bounds {verb}"),
        };
        let target = match overrun {
            Some(placed) => target::describe_variable(self.grid, placed, address),
            None if space == Space::Local && address >= LOCAL_START.into() => {
                "the address is beyond the thread's stack; has its function returned?".into()
            }
            None => target::describe(self.grid, space, address),
        };
        let report = self.report(Class::Memory, title);
        report
            .event(site.describe(touch), site.offset, self.thread(touch.lane))
            .note(target)
            .submit();
    }
}

/// Makes a finding of a fault that ends the launch, unless its line has one already.
pub(crate) fn report_fault(
    grid: &Grid,
    kind: FaultKind,
    offset: u32,
    block: &BlockState,
    index: usize,
) {
    let Some(monitor) = &block.monitor else { return };
    let thread = Thread { block: block.number, index };
    let verb = |access: Access| if access.writes { "write" } else { "read" };
    let (title, access) = match kind {
        _ if !grid.device().config().sanitize.memory => return,
        FaultKind::Misaligned(access) => (format!("misaligned {}", verb(access)), Some(access)),
        FaultKind::IllegalAddress(access) => (format!("illegal {}", verb(access)), Some(access)),
        FaultKind::InvalidObject { .. }
        | FaultKind::InvalidTarget { .. }
        | FaultKind::StackOverflow => (kind.to_string(), None),
        _ => return,
    };
    let report = Report::new(grid, &monitor.warps, Class::Memory, title);
    let Some(access) = access else { return report.event("fault", offset, thread).submit() };
    let spaces = [Space::Global, Space::Shared, Space::Local, Space::Param, Space::Const];
    let Some(space) = spaces.into_iter().find(|space| space.name() == access.space) else {
        return report.event(access, offset, thread).submit();
    };
    let touch = Touch::new(grid, 0, space, access.address, 1);
    report
        .event(format!("{}-byte {}", access.size, verb(access)), offset, thread)
        .note(target::describe(grid, touch.space, touch.address))
        .submit();
}
