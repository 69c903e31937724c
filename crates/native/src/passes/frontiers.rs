//! Where a gang's other lanes may be waiting while a block runs.
//!
//! A gang always runs the lanes at the lowest position. Knowing where the others can be, code tests
//! only those places, and in converged code none. The idea is that of thread frontiers (Diamos and
//! others, MICRO 2011).

use fixedbitset::FixedBitSet;

use crate::ir::{BlockId, End, Function};

pub(crate) struct Frontiers {
    /// For each block, the later blocks at whose start lanes may be waiting.
    waiting: Vec<FixedBitSet>,
}

impl Frontiers {
    pub(super) fn new(blocks: usize) -> Self {
        Self { waiting: vec![FixedBitSet::with_capacity(blocks); blocks] }
    }

    /// Whether lanes may wait at `other` while `block` runs.
    pub fn may_wait(&self, block: BlockId, other: BlockId) -> bool {
        self.waiting[block].contains(other)
    }

    /// The first place where lanes may wait while `block` runs.
    pub fn first(&self, block: BlockId) -> Option<BlockId> {
        self.waiting[block].minimum()
    }

    /// Whether lanes may come to `block` by several ways, or at several times, and run together.
    pub fn merges(&self, function: &Function, block: BlockId) -> bool {
        function.blocks[block].predecessors.iter().any(|&earlier| self.may_wait(earlier, block))
    }

    /// Passes on what may wait after `block`. Returns whether that is news for an earlier block.
    pub(super) fn propagate(&mut self, block: BlockId, end: End, diverges: bool) -> bool {
        // The block's own lanes may all exit or be set aside.
        self.arrive(block, &[]);
        match end {
            End::Jump(header) if header <= block => {
                let waiting = self.waiting[block].clone();
                let is_news = !waiting.is_subset(&self.waiting[header]);
                self.waiting[header].union_with(&waiting);
                return is_news;
            }
            End::Branch(_, targets) if diverges => self.arrive(block, &targets),
            End::Barrier(_) => {}
            _ => end.successors().iter().for_each(|&target| self.arrive(block, &[target])),
        }
        false
    }

    /// The first of the places with lanes runs next, and the rest wait. If it has no lanes after
    /// all, its own frontier leads on to the second.
    fn arrive(&mut self, block: BlockId, targets: &[BlockId]) {
        let mut places = self.waiting[block].clone();
        places.extend(targets.iter().copied());
        if let Some(first) = places.minimum() {
            places.remove(first);
            self.waiting[first].union_with(&places);
        }
    }
}
