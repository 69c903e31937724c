//! Saying what lies at an address.

use warpcc_ptx::{Space, VarId};

use super::ledger::Entry;
use super::report::shortened;
use crate::MemoryKind;
use crate::exec::Grid;

/// An address below this comes from a null pointer.
const NULL_PAGES: u64 = 1 << 20;

/// A shared variable or a kernel's parameter, in its own space.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub variable: VarId,
    pub start: u64,
    pub size: u64,
}

/// The kernel's variables in a space, by address.
pub(super) fn variables_in(grid: &Grid, space: Space) -> Vec<Placed> {
    let module = &grid.kernel.image().ptx;
    let addresses = grid.kernel.footprint().addresses.iter();
    let mut variables: Vec<_> = addresses
        .filter(|&(&id, _)| module.variables[id].space == space)
        .map(|(&id, &start)| Placed { variable: id, start: start.into(), size: size_of(grid, id) })
        .collect();
    variables.sort_by_key(|placed| (placed.start, placed.variable));
    variables
}

pub(super) fn size_of(grid: &Grid, id: VarId) -> u64 {
    let variable = &grid.kernel.image().ptx.variables[id];
    if variable.is_dynamic_shared() {
        grid.launch.dynamic_shared_size.into()
    } else {
        variable.size()
    }
}

fn located(address: u64, start: u64, what: &str, size: u64) -> String {
    let offset = address.wrapping_sub(start) as i64;
    format!("the address is at offset {offset} of {what} ({size} bytes)")
}

pub(super) fn describe_variable(grid: &Grid, placed: Placed, address: u64) -> String {
    let module = &grid.kernel.image().ptx;
    let variable = &module.variables[placed.variable];
    let name = shortened(&variable.name);
    let what = match (variable.space, variable.owner) {
        (Space::Shared, _) if variable.is_dynamic_shared() => {
            format!("the dynamic shared array `{name}`")
        }
        (Space::Shared, _) => format!("the shared variable `{name}`"),
        (Space::Const, _) => format!("the constant variable `{name}`"),
        (Space::Param, _) => format!("the parameter `{name}`"),
        // Compilers put all of a function's local variables in one array.
        (Space::Local, Some(owner)) => {
            format!("the local variables of {}", shortened(&module.functions[owner].name))
        }
        _ => format!("the variable `{name}`"),
    };
    located(address, placed.start, &what, placed.size)
}

/// The module's variable in an allocation that starts last at or before `address`.
fn module_variable(grid: &Grid, entry: &Entry, address: u64) -> Option<Placed> {
    let image = grid.kernel.image();
    let variables = image.ptx.variables.iter().filter_map(|(id, variable)| {
        let start = image.addresses[id]? + image.window(variable.space);
        entry.holds(start, 1).then(|| Placed { variable: id, start, size: variable.size() })
    });
    variables.min_by_key(|placed| address.wrapping_sub(placed.start))
}

pub(super) fn describe_global(grid: &Grid, address: u64) -> String {
    let ledger = grid.device().memory().ledger();
    let Some(entry) = ledger.and_then(|ledger| ledger.nearest(address)) else {
        return match address {
            ..NULL_PAGES => format!("the address is {address:#x}, which suggests a null pointer"),
            _ => format!("the address {address:#x} is near no allocation; is it the host's?"),
        };
    };
    if let Some(variable) = module_variable(grid, &entry, address) {
        return describe_variable(grid, variable, address);
    }
    let what = match (&entry.allocated_at, entry.allocation.kind) {
        (Some(place), _) => format!("a block from malloc {place}"),
        (_, MemoryKind::Device) => "an allocation of device memory".into(),
        (_, MemoryKind::Managed) => "an allocation of managed memory".into(),
        (_, MemoryKind::Pinned) => "an allocation of pinned memory".into(),
        (_, MemoryKind::Registered) => "a range of registered memory".into(),
        (_, MemoryKind::RegisteredReadOnly) => "a range of read-only memory".into(),
        (_, MemoryKind::Internal) => "memory of the driver or of another module".into(),
    };
    let text = located(address, entry.allocation.base, &what, entry.allocation.size);
    match entry.freed.get() {
        Some(how) => format!("{text}, which was freed {how}"),
        None => text,
    }
}

/// `space` is one that really holds memory.
pub(super) fn describe(grid: &Grid, space: Space, address: u64) -> String {
    if space == Space::Global {
        return describe_global(grid, address);
    }
    let variables = variables_in(grid, space);
    let below = variables.iter().rfind(|placed| placed.start <= address);
    match below.or(variables.first()) {
        Some(&placed) => describe_variable(grid, placed, address),
        None => format!("the address is {address:#x} in {} memory", space.name()),
    }
}
