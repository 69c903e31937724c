//! Copies and fills, and when the host waits for one.
//!
//! The program may reuse its ordinary (pageable) memory as soon as a call returns, so queued work
//! never points into that. A node of a graph does: it reads and writes when it runs.

use warpcc_abi::constants::memory_type;
use warpcc_abi::{Copy3d, Fill, Result, Status, require};
use warpcc_cpu::MemoryKind;

use super::graph::{Operation, capture};
use super::stream::Stream;
use super::{memory, sanitizer};
use crate::raw::Area;

/// Up to this many bytes, doing the work takes less time than handing it to another thread.
const BRIEF: u64 = 64 << 10;

/// Whether a call is of the `Async` kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Plain,
    Async,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Pageable,
    /// Pinned or registered.
    Host,
    Managed,
    Device,
}

/// One side of a transfer, checked against the device's allocations.
#[derive(Clone, Copy)]
pub struct Side {
    area: Area,
    place: Place,
}

impl Side {
    /// A `memory_type` of "device" must be true. Any other is a hint, as addresses are unified.
    pub fn new(area: Area, memory_type: u32) -> Result<Self> {
        require(matches!(
            memory_type,
            memory_type::HOST | memory_type::DEVICE | memory_type::UNIFIED
        ))?;
        if memory_type != memory_type::DEVICE && memory::find(area.start()).is_none() {
            return Ok(Self { area, place: Place::Pageable });
        }
        let place = match memory::holding(area.start(), area.span())?.kind {
            MemoryKind::Managed => Place::Managed,
            kind if memory::is_on_host(kind) => Place::Host,
            _ => Place::Device,
        };
        Ok(Self { area, place })
    }

    /// The area of queued work, unless the program has freed it in the meantime.
    fn still_there(self) -> Result<Area> {
        if self.place == Place::Pageable {
            return Ok(self.area);
        }
        let found = memory::holding(self.area.start(), self.area.span());
        found.map(|_| self.area).map_err(|_| Status::ILLEGAL_ADDRESS)
    }
}

/// A copy that was checked.
#[derive(Clone)]
pub struct Copying {
    pub described: Copy3d,
    /// The destination and the source, unless there is nothing to copy.
    pub sides: Option<(Side, Side)>,
}

/// A fill that was checked.
#[derive(Clone)]
pub struct Filling {
    pub described: Fill,
    /// `None` if there is nothing to fill.
    pub side: Option<Side>,
}

/// Says whether a capture took the operation.
fn is_captured(stream: &Stream, mode: Mode, operation: impl FnOnce() -> Operation) -> Result<bool> {
    match mode {
        Mode::Plain => capture::refuse_in(stream).map(|()| false),
        Mode::Async => capture::offer(stream, || Ok(operation())),
    }
}

impl Copying {
    pub(super) fn enqueue(&self, stream: &Stream) -> Result {
        let Some((to, from)) = self.sides else { return Ok(()) };
        let queued = stream.enqueue(move |_| {
            sanitizer::copy(to.still_there()?, from.still_there()?);
            Ok(())
        });
        queued.map(drop)
    }

    pub fn submit(&self, stream: &Stream, mode: Mode) -> Result {
        let Some((to, from)) = self.sides else { return Ok(()) };
        if is_captured(stream, mode, || Operation::Copy(self.clone().into()))? {
            return Ok(());
        }
        let host_waits = match (mode, from.place, to.place) {
            (Mode::Plain, from, to) => (from, to) != (Place::Device, Place::Device),
            (Mode::Async, _, Place::Pageable) => true,
            (Mode::Async, Place::Pageable | Place::Host, Place::Host) => true,
            (Mode::Async, ..) => false,
        };
        if host_waits {
            stream.wait_for_turn()?;
        }
        let is_pageable = from.place == Place::Pageable;
        if host_waits || ((is_pageable || to.area.span() <= BRIEF) && stream.is_idle()) {
            sanitizer::copy(to.area, from.area);
        } else if is_pageable {
            let staged = from.area.read()?;
            let write = move |to| sanitizer::writing(to).write(&staged);
            stream.enqueue(move |_| to.still_there().map(write))?;
        } else {
            self.enqueue(stream)?;
        }
        Ok(())
    }
}

impl Filling {
    pub(super) fn enqueue(&self, stream: &Stream) -> Result {
        let Self { described, side: Some(to) } = *self else { return Ok(()) };
        stream.enqueue(move |_| to.still_there().map(|to| fill(to, &described))).map(drop)
    }

    pub fn submit(&self, stream: &Stream, mode: Mode) -> Result {
        let Some(to) = self.side else { return Ok(()) };
        if is_captured(stream, mode, || Operation::Fill(self.clone().into()))? {
            return Ok(());
        }
        let host_waits = mode == Mode::Plain && to.place != Place::Device;
        if host_waits {
            stream.wait_for_turn()?;
        }
        if host_waits || (to.area.span() <= BRIEF && stream.is_idle()) {
            fill(to.area, &self.described);
            return Ok(());
        }
        self.enqueue(stream)
    }
}

fn fill(area: Area, &Fill { value, element_size, .. }: &Fill) {
    let area = sanitizer::writing(area);
    match element_size {
        1 => area.fill([value as u8]),
        2 => area.fill((value as u16).to_le_bytes()),
        _ => area.fill(value.to_le_bytes()),
    }
}
