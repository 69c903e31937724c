//! Lanes that were set aside, with all that they need to go on. Strands split but never merge.

use warpcc_ptx::Opcode;

use super::Site;
use crate::exec::rendezvous::Arrival;
use crate::lanes::Row;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Ready,
    /// It runs again in the gang's next turn. It is `waiting` if it keeps seeing the same thing.
    Paused {
        waiting: bool,
    },
    /// At a warp operation, which the interpreter carries out unless the code does so itself.
    AtCollective {
        family: Opcode,
        is_interpreted: bool,
    },
    AtWholeWarp,
    AtBarrier(Arrival),
}

#[derive(Clone)]
pub(super) enum Continuation {
    /// The kernel's entry point, with this value for the record's `resume`.
    Entry(u32),
    /// The frames at a request, and where its rows are in them.
    Frames { bytes: Vec<u8>, rows: usize },
}

#[derive(Clone)]
pub(super) struct Strand {
    pub mask: u64,
    pub state: State,
    /// The instruction that it waits at, if the code said so.
    pub site: Option<Site>,
    pub continuation: Continuation,
    /// Its own copy of the gang's homes, unless no other lane lives that could change them.
    pub homes: Option<Vec<Row>>,
}

impl State {
    /// At `__syncthreads()`.
    pub const AT_PLAIN_BARRIER: Self = Self::AtBarrier(Arrival {
        barrier: 0,
        expected_threads: None,
        waits: true,
        ayes: 0,
        noes: 0,
    });
}

impl Strand {
    /// Its lanes at a warp operation, where a gang is a warp.
    pub fn in_warp(&self) -> u32 {
        self.mask as u32
    }

    /// The rows of the request that it made.
    pub fn rows(&mut self) -> &mut [u8] {
        match &mut self.continuation {
            Continuation::Frames { bytes, rows } => &mut bytes[*rows..],
            Continuation::Entry(_) => &mut [],
        }
    }
}
