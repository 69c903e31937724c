//! Where a warp's strands meet: warp operations, and the warp's side of barriers.

use warpcc_ptx::BoolOp;

use super::warp::{Located, State, Strand, Surroundings, Warp};
use super::{Action, Barrier, Collective, Context, Exchange, Input, Tally};
use crate::FaultKind;
use crate::fault::LaneFault;
use crate::lanes::{Row, first_lane, mask_of};

/// The number of barriers in a block.
pub(super) const BARRIERS: usize = 16;

/// What a warp brings to a barrier.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Arrival {
    pub barrier: usize,
    pub expected_threads: Option<u32>,
    pub waits: bool,
    /// How many lanes voted true in `bar.red`, and how many false.
    pub ayes: u32,
    pub noes: u32,
}

impl Arrival {
    /// What two strands of a warp bring together, if they are at the same barrier.
    pub fn joined(self, other: Self) -> Option<Self> {
        let (ayes, noes) = (self.ayes + other.ayes, self.noes + other.noes);
        let waits = self.waits || other.waits;
        (self.barrier == other.barrier).then_some(Self { waits, ayes, noes, ..self })
    }
}

impl Warp {
    /// Finishes the warp operations for which all members that still live have arrived.
    pub(super) fn complete_collectives(&mut self, around: &mut Surroundings) {
        let program = around.worker.program;
        let waiting = |strand: &Strand| match &strand.operation(program).action {
            Action::Collective(collective) if strand.state == State::AtCollective => {
                Some(collective)
            }
            _ => None,
        };
        let mut pending = self
            .strands
            .iter()
            .filter(|s| s.state == State::AtCollective)
            .fold(0, |mask, strand| mask | strand.mask);
        while let Some(first) = self.strands.iter().find(|strand| strand.mask & pending != 0) {
            let Some(family) = waiting(first).map(|collective| collective.family) else { return };
            let is_kin = |strand: &Strand| waiting(strand).is_some_and(|c| c.family == family);
            let kin: Vec<_> = self.strands.extract_if(.., |strand| is_kin(strand)).collect();
            let mut exchange = Exchange::EMPTY;
            for (strand, collective) in kin.iter().filter_map(|s| Some((s, waiting(s)?))) {
                collective
                    .contribute(&self.context(&strand.frame, strand.mask, around), &mut exchange);
            }
            pending &= !exchange.present;
            exchange.present = exchange.complete_lanes(self.live);
            for (strand, collective) in kin.iter().filter_map(|s| Some((s, waiting(s)?))) {
                let (done, rest) =
                    (strand.mask & exchange.present, strand.mask & !exchange.present);
                if done != 0 {
                    (collective.finish)(&mut self.context(&strand.frame, done, around), &exchange);
                    self.strands.push(strand.at(strand.position + 1, done));
                }
                if rest != 0 {
                    self.strands.push(Strand { mask: rest, ..strand.clone() });
                }
            }
        }
    }

    /// Runs an instruction of the whole warp, if all the strands wait at it. They may have come by
    /// separate calls, provided that their registers lie in the same rows.
    pub(super) fn run_if_whole(&mut self, around: &mut Surroundings) -> Result<bool, Located> {
        let Some(first) = self.strands.first().cloned() else { return Ok(false) };
        let operation = first.operation(around.worker.program);
        let Action::WholeWarp(handler) = &operation.action else { return Ok(false) };
        let place = |Strand { frame, position, .. }: &Strand| {
            (frame.function, frame.first_row, frame.first_predicate, *position)
        };
        if !self.strands.iter().all(|s| s.state == State::AtWholeWarp && place(s) == place(&first))
        {
            return Ok(false);
        }
        let mut context = self.context(&first.frame, self.live, around);
        handler(&mut context).map_err(|fault| (fault, operation.offset))?;
        for strand in &mut self.strands {
            (strand.state, strand.position) = (State::Ready, strand.position + 1);
        }
        Ok(true)
    }

    /// What the warp brings to the barrier where all its lanes are, if there is one.
    pub(super) fn arrival(
        &mut self,
        around: &mut Surroundings,
    ) -> Result<Option<Arrival>, Located> {
        let mut total: Option<Arrival> = None;
        for index in 0..self.strands.len() {
            let strand = self.strands[index].clone();
            let operation = strand.operation(around.worker.program);
            let Action::Barrier(barrier) = &operation.action else { return Ok(None) };
            let context = self.context(&strand.frame, strand.mask, around);
            let part = barrier.arrival(&context).map_err(|fault| (fault, operation.offset))?;
            total = total.map_or(Some(part), |sum| sum.joined(part));
            if total.is_none() {
                return Ok(None);
            }
        }
        Ok(total)
    }

    /// Lets the lanes go on from their barrier, with the block's votes.
    pub fn pass_barrier(&mut self, ayes: u32, noes: u32, around: &mut Surroundings) {
        for index in 0..self.strands.len() {
            let strand = &mut self.strands[index];
            let action = &strand.operation(around.worker.program).action;
            (strand.state, strand.position) = (State::Ready, strand.position + 1);
            let Action::Barrier(barrier) = action else { continue };
            let Strand { frame, mask, .. } = strand.clone();
            barrier.tell(ayes, noes, &mut self.context(&frame, mask, around));
        }
    }
}

impl Barrier {
    /// Gives the lanes the result of the block's votes, if they asked for one.
    pub(super) fn tell(&self, ayes: u32, noes: u32, context: &mut Context) {
        match self.vote {
            None => {}
            Some((_, Tally::Count(target))) => context.set_row(target, &Row::splat(ayes)),
            Some((_, Tally::Combine(operation, predicate))) => {
                let holds = if operation == BoolOp::And { noes == 0 } else { ayes != 0 };
                context.set_predicate(predicate, if holds { u32::MAX } else { 0 });
            }
        }
    }

    pub(super) fn arrival(&self, context: &Context) -> Result<Arrival, LaneFault> {
        let leader = first_lane(context.mask);
        let barrier = context.row(self.id)[leader] as usize;
        if barrier >= BARRIERS {
            return Err(FaultKind::IllegalInstruction("barriers are 0 to 15").in_lane(leader));
        }
        let expected_threads = self.threads.map(|threads| context.row(threads)[leader]);
        if expected_threads.is_some_and(|threads| !threads.is_multiple_of(32)) {
            let reason = "a barrier's thread count must be a multiple of 32";
            return Err(FaultKind::IllegalInstruction(reason).in_lane(leader));
        }
        let votes = self.vote.map_or(0, |(predicate, _)| context.predicate(predicate));
        Ok(Arrival {
            barrier,
            expected_threads: expected_threads.filter(|&threads| threads != 0),
            waits: self.waits,
            ayes: (context.mask & votes).count_ones(),
            noes: (context.mask & !votes).count_ones(),
        })
    }
}

impl Collective {
    /// Carries out the operation if no lane has to wait for an absent one.
    pub(super) fn try_now(&self, context: &mut Context) -> bool {
        let (mut exchange, absent) = (Exchange::EMPTY, context.live & !context.mask);
        self.contribute(context, &mut exchange);
        if absent != 0 && exchange.complete_lanes(context.live) != context.mask {
            return false;
        }
        (self.finish)(context, &exchange);
        true
    }

    #[inline(always)]
    pub(super) fn contribute(&self, context: &Context, exchange: &mut Exchange) {
        let mask = context.mask;
        let merge = |old: &mut Row, new: &Row| {
            *old = if mask == u32::MAX { *new } else { new.blend(mask, old) };
        };
        exchange.present |= mask;
        merge(&mut exchange.strands, &Row::splat(mask));
        merge(&mut exchange.members, self.members.map_or(&Row::splat(mask), |m| context.row(m)));
        match self.input {
            Input::Predicate(predicate) => exchange.votes |= context.predicate(predicate) & mask,
            Input::Value(value) => {
                merge(&mut exchange.low, context.row(value.low));
                merge(&mut exchange.high, context.row(value.high));
            }
        }
    }
}

impl Exchange {
    pub(super) const EMPTY: Self = Self {
        present: 0,
        votes: 0,
        low: Row::ZERO,
        high: Row::ZERO,
        members: Row::ZERO,
        strands: Row::ZERO,
    };

    /// The lanes whose living members are all present, and are not waiting for someone else. A lane
    /// at another instruction is present only if it names the same members.
    pub(super) fn complete_lanes(&self, live: u32) -> u32 {
        let is_joined = |lane: usize| {
            let elsewhere = self.members[lane] & self.present & !self.strands[lane];
            elsewhere == 0 || elsewhere & !self.members.holding(self.members[lane]) == 0
        };
        let mut complete = self.present & mask_of(is_joined);
        loop {
            let missing = live & !complete;
            let next = complete & mask_of(|lane| self.members[lane] & missing == 0);
            if next == complete {
                return complete;
            }
            complete = next;
        }
    }
}
