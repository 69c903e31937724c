//! Serving the requests of native code.

use std::mem::replace;

use warpcc_native::abi::{Request, poll};

use super::interpret::{decoded, instruction};
use super::strand::{Continuation, State, Strand};
use super::{NativeBlock, address_of};
use crate::exec::{Action, Worker};
use crate::fault::LaneFault;
use crate::host::switch::{Call, Reply};
use crate::{Fault, FaultKind};

/// What a pause adds to a gang's impatience if the loop still sees new things. Otherwise it adds 1.
const BUSY_COST: u32 = 256;

impl NativeBlock {
    pub(super) fn serve(&mut self, call: Call, worker: &mut Worker) -> Result<Reply, Box<Fault>> {
        let (gang, lane) = (self.gang_at(call.gang), call.mask.trailing_zeros() as usize);
        let site =
            matches!(call.request, Request::Interpret | Request::Meet).then_some(call.detail);
        let reply = match call.request {
            Request::Interpret => self.interpret(gang, call, worker),
            Request::Meet => {
                let family = instruction(worker.grid, call.detail).opcode;
                Ok(self.set_aside(
                    gang,
                    call,
                    State::AtCollective { family, is_interpreted: false },
                ))
            }
            Request::Barrier => Ok(self.set_aside(gang, call, State::AT_PLAIN_BARRIER)),
            Request::Poll => Ok(self.pause(gang, call)),
            Request::GrowStack => self
                .grow_stack(gang, call.detail)
                .ok_or_else(|| FaultKind::StackOverflow.in_lane(lane)),
            Request::StackOverflow => Err(FaultKind::StackOverflow.in_lane(lane)),
            Request::Misaligned => Err(FaultKind::MisalignedSomewhere.in_lane(lane)),
            Request::InvalidTarget => {
                Err(FaultKind::InvalidTarget { target: call.detail }.in_lane(lane))
            }
        };
        reply.map_err(|fault| self.fault(gang, *fault, site, worker.grid))
    }

    fn interpret(
        &mut self,
        gang: usize,
        call: Call,
        worker: &mut Worker,
    ) -> Result<Reply, LaneFault> {
        let grid = worker.grid;
        let single = decoded(grid.native.as_ref().expect("the grid has code"), grid, call.detail);
        let rows = &mut call.frames[call.rows..];
        self.scratch.receive(single, rows, None);
        let mut context = self.context(single, (gang, call.mask as u32), worker);
        let state = match &single.action {
            Action::Run(handler) => handler(&mut context).map(|()| State::Ready)?,
            Action::WholeWarp(handler) if context.mask == context.live => {
                handler(&mut context).map(|()| State::Ready)?
            }
            Action::WholeWarp(_) => State::AtWholeWarp,
            Action::Collective(collective) if collective.try_now(&mut context) => State::Ready,
            Action::Collective(it) => {
                State::AtCollective { family: it.family, is_interpreted: true }
            }
            Action::Barrier(barrier) => State::AtBarrier(barrier.arrival(&context)?),
            _ => unreachable!("code keeps jumps, calls and returns to itself"),
        };
        if state != State::Ready {
            return Ok(self.set_aside(gang, call, state));
        }
        self.scratch.send(single, rows);
        Ok(Reply::Proceed)
    }

    /// Makes a strand of the lanes that asked.
    fn set_aside(&mut self, gang: usize, call: Call, state: State) -> Reply {
        let Call { request, mask, detail, frames, rows, .. } = call;
        let (record, gang) = (&self.records.gangs[gang], &mut self.gangs[gang]);
        gang.strands.push(Strand {
            mask,
            state,
            site: matches!(request, Request::Interpret | Request::Meet).then_some(detail),
            continuation: match request {
                Request::Barrier => Continuation::Entry(detail as u32),
                _ => Continuation::Frames { bytes: frames.to_vec(), rows },
            },
            homes: (mask != record.live.get()).then(|| gang.homes.clone()),
        });
        self.records.block.disturbed.set(1);
        record.owned.set(record.owned.get() & !mask);
        if record.owned.get() & record.live.get() == 0 { Reply::Leave } else { Reply::SetAside }
    }

    /// Lets others run. To let the gang's other lanes run too splits it until a barrier, so they pause with
    /// the loop until it seems to wait for them.
    fn pause(&mut self, index: usize, mut call: Call) -> Reply {
        let (record, gang) = (&self.records.gangs[index], &mut self.gangs[index]);
        let (waiting, all) =
            (call.detail & poll::IS_WAITING != 0, record.owned.get() & record.live.get());
        record.repeats.set(0);
        let polls =
            record.polls.get().wrapping_sub(replace(&mut gang.last_polls, record.polls.get()));
        let is_new_wait = waiting && polls > poll::REPEATS;
        gang.impatience = if is_new_wait {
            0
        } else {
            gang.impatience.saturating_add(if waiting { 1 } else { BUSY_COST })
        };
        // In a gang that is split already there is little to lose.
        let is_needed = waiting && call.detail & poll::HAS_LEAVERS != 0 || !gang.strands.is_empty();
        if call.mask != all && (is_needed || self.code.loses_patience(gang.impatience)) {
            gang.impatience = 0;
        } else {
            call.mask = all;
        }
        self.set_aside(index, call, State::Paused { waiting })
    }

    fn grow_stack(&mut self, gang: usize, needed: u64) -> Option<Reply> {
        let (start, size) = self.gangs[gang].state.stack.grow_for_all(needed)?;
        self.records.gangs[gang].stack.set(address_of(start));
        self.records.gangs[gang].stack_size.set(size);
        Some(Reply::Proceed)
    }
}
