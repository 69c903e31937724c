//! The functions that the driver supplies to every module.
//!
//! Each finds its arguments in the warp's transfer rows and leaves its result there.

use warpcc_ptx::Space;

use super::{Context, Step};
use crate::lanes::{Row, first_lane, lanes};
use crate::sanitize::Probe;
use crate::{Access, FaultKind, printing};

/// No builtin's arguments take more rows than this.
const ARGUMENT_ROWS: usize = 9;

pub(crate) fn named(name: &str) -> Option<fn(&mut Context) -> Step> {
    match name {
        "vprintf" => Some(vprintf),
        "__assertfail" => Some(assertfail),
        "malloc" => Some(malloc),
        "__cuda_syscall_aligned_malloc" => Some(aligned_malloc),
        "free" => Some(free),
        "cudaGraphSetConditional" => Some(set_conditional),
        _ => None,
    }
}

impl Context<'_, '_> {
    /// The first `count` transfer rows.
    pub fn transfer(&mut self, count: usize) -> &mut [Row] {
        let transfer = &mut self.warp.transfer;
        transfer.resize(transfer.len().max(count), Row::ZERO);
        &mut transfer[..count]
    }

    fn argument(&mut self, row: usize, lane: usize) -> u64 {
        let rows = self.transfer(ARGUMENT_ROWS);
        u64::from(rows[row][lane]) | u64::from(rows[row + 1][lane]) << 32
    }

    fn allocate(&mut self, size: u64, alignment: u64) -> u64 {
        match Probe::new(self.warp, self.block, self.worker) {
            Some(mut probe) => probe.malloc(size, alignment),
            None => self.worker.grid.device().aligned_malloc(size, alignment),
        }
    }

    fn release(&mut self, lane: usize, address: u64) -> bool {
        match Probe::new(self.warp, self.block, self.worker) {
            Some(mut probe) => probe.free(lane, address),
            None => self.worker.grid.device().free(address),
        }
    }

    fn set_result(&mut self, lane: usize, value: u64) {
        let rows = self.transfer(2);
        (rows[0][lane], rows[1][lane]) = (value as u32, (value >> 32) as u32);
    }
}

fn vprintf(context: &mut Context) -> Step {
    for lane in lanes(context.mask) {
        let (format, arguments) = (context.argument(0, lane), context.argument(2, lane));
        let mut read = |address| context.read(Space::Generic, lane, address);
        let (text, result) = printing::vprintf(&mut read, format, arguments)?;
        context.worker.grid.print(context.block.number, text);
        context.set_result(lane, result.into());
    }
    Ok(())
}

/// `__assertfail(message, file, line, function, character_size)`
fn assertfail(context: &mut Context) -> Step {
    for lane in lanes(context.mask) {
        let arguments = [0, 2, 4, 5].map(|row| context.argument(row, lane));
        let block = context.block.coordinates;
        let thread = context.worker.grid.thread(context.warp.index, lane);
        let mut read = |address| context.read(Space::Generic, lane, address);
        let text = printing::assertion(&mut read, arguments, block, thread)?;
        context.worker.grid.report_assertion(&text);
    }
    Err(FaultKind::Assert.in_lane(first_lane(context.mask)))
}

fn malloc(context: &mut Context) -> Step {
    for lane in lanes(context.mask) {
        let size = context.argument(0, lane);
        let address = context.allocate(size, 1);
        context.set_result(lane, address);
    }
    Ok(())
}

fn aligned_malloc(context: &mut Context) -> Step {
    for lane in lanes(context.mask) {
        let (size, alignment) = (context.argument(0, lane), context.argument(2, lane));
        let address = context.allocate(size, alignment);
        context.set_result(lane, address);
    }
    Ok(())
}

fn free(context: &mut Context) -> Step {
    for lane in lanes(context.mask) {
        let address = context.argument(0, lane);
        if !context.release(lane, address) {
            let access = Access { space: "heap", address, size: 1, writes: true };
            return Err(FaultKind::IllegalAddress(access).in_lane(lane));
        }
    }
    Ok(())
}

/// The handle of a graph's condition is the address of its value.
fn set_conditional(context: &mut Context) -> Step {
    for lane in lanes(context.mask) {
        let (handle, value) = (context.argument(0, lane), context.argument(2, lane) as u32);
        context.write(Space::Global, lane, handle, &value.to_le_bytes())?;
    }
    Ok(())
}
