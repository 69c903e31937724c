//! Shuffles, votes and `__syncwarp`.

use warpcc_ptx::Modifier;

use super::Lowering;
use crate::ir::{Op, Term, Ty};

const SHUFFLE_MODES: [Modifier; 4] = [Modifier::Up, Modifier::Down, Modifier::Bfly, Modifier::Idx];

/// The lane that `lane` reads, for constant operands. See [`Lowering::shuffle`].
fn constant_source(mode: Modifier, lane: i32, offset: u64, bounds: u64) -> u8 {
    let (offset, segment, last) = (offset as i32 & 31, bounds as i32 >> 8 & 31, bounds as i32 & 31);
    let bound = lane & segment | last & !segment;
    let source = match mode {
        Modifier::Up => lane - offset,
        Modifier::Down => lane + offset,
        Modifier::Bfly => lane ^ offset,
        _ => lane & segment | offset & !segment,
    };
    let is_valid = if mode == Modifier::Up { source >= bound } else { source <= bound };
    (if is_valid { source } else { lane }) as u8
}

impl<'a> Lowering<'a> {
    /// The lanes to wait for. Without `.sync`, those that are here already.
    fn members(&self) -> Option<Term<'a>> {
        if self.has(Modifier::Sync) {
            return self.source(self.operands.len() - 1);
        }
        Some(self.builder.node(Op::ActiveMask, Ty::I32, &[]))
    }

    /// `bounds` has the last lane of a segment in its low bits, and from bit 8 the bits of a lane
    /// that choose the segment.
    pub fn shuffle(&self) -> Option<()> {
        let mode = SHUFFLE_MODES.into_iter().find(|&mode| self.has(mode))?;
        let (value, offset, bounds) = (self.source(1)?, self.source(2)?, self.source(3)?);
        let all = self.builder.node(Op::Exchange(self.site), Ty::I32, &[value, self.members()?]);

        let (lane, step, segment) = (self.scope.lane(), offset & 31, bounds >> 8 & 31);
        let is_broadcast = mode == Modifier::Idx && bounds.as_constant() == Some(31);
        let source = match mode {
            Modifier::Up => lane - step,
            Modifier::Down => lane + step,
            Modifier::Bfly => lane ^ step,
            _ => lane & segment | step & !segment,
        };
        let bound = lane & segment | bounds & 31 & !segment;
        let is_valid = source.is(if mode == Modifier::Up { "sge" } else { "sle" }, bound);
        let permute_by = |lanes| self.builder.node(Op::PermuteBy, Ty::I32, &[all, lanes]);
        let result = match (offset.as_constant(), bounds.as_constant()) {
            _ if is_broadcast => permute_by(step),
            (Some(offset), Some(bounds)) => {
                let source = |lane| constant_source(mode, lane as i32, offset, bounds);
                all.unary(Op::Permute(std::array::from_fn(source)), Ty::I32)
            }
            _ => permute_by(is_valid.select(source, lane)),
        };
        self.results(result, is_valid)
    }

    pub fn vote(&self) -> Option<()> {
        let members = self.members()?;
        let ballot = self.builder.node(Op::Ballot(self.site), Ty::I32, &[self.source(1)?, members]);
        let ayes = ballot.unary(Op::Part(0), Ty::I32) & members;
        let peers = ballot.unary(Op::Part(1), Ty::I32) & members;
        self.result(if self.has(Modifier::Ballot) {
            ayes
        } else if self.has(Modifier::All) {
            ayes.is("eq", peers)
        } else if self.has(Modifier::Any) {
            ayes.is("ne", 0)
        } else {
            ayes.is("eq", peers) | ayes.is("eq", 0)
        })
    }

    pub fn synchronise_warp(&self) -> Option<()> {
        let no_vote = self.builder.constant(Ty::BOOL, 0);
        self.builder.effect(Op::Ballot(self.site), &[no_vote, self.members()?]);
        Some(())
    }
}
