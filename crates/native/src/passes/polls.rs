//! Letting other threads run from within the loops that may wait for them.

use crate::ir::{BlockId, End, Function, Op, Ty};

pub(super) fn insert(function: &mut Function, is_kernel: bool, callees_observe: bool) {
    // What is read outside loops matters only to a caller's.
    for block in function.blocks.iter_mut().filter(|block| is_kernel && block.latch.is_none()) {
        block.nodes.retain(|&value| function.nodes[value].op != Op::Observe);
    }
    let observes = |op| match op {
        Op::Call(_) | Op::CallIndirect => callees_observe,
        op => op == Op::Observe,
    };
    for (header, latch) in function.loops().collect::<Vec<_>>() {
        if only_reads(function, header, latch) || is_endless(function, header, latch) {
            let nothing = function.constant(Ty::I32, 0);
            function.append(latch, Op::Observe, Ty::I32, &[nothing]);
        }
        if function.operations(header, latch).any(observes) {
            function.append(latch, Op::Poll, Ty::I32, &[]);
        }
    }
}

/// A loop that changes nothing ends only through another thread, even if its loads are plain ones.
fn only_reads(function: &Function, header: BlockId, latch: BlockId) -> bool {
    let has_barrier =
        function.blocks[header..=latch].iter().any(|it| matches!(it.end, End::Barrier(_)));
    let changes_nothing = |op: Op| op.is_removable() || matches!(op, Op::Fence { .. });
    let has_state = function.phis(header).next().is_some();
    !has_barrier && !has_state && function.operations(header, latch).all(changes_nothing)
}

/// Such a loop must not keep another thread from ending the launch.
fn is_endless(function: &Function, header: BlockId, latch: BlockId) -> bool {
    let stays = |end: End| {
        !matches!(end, End::ExitIf(..)) && end.successors().iter().all(|&next| next <= latch)
    };
    function.blocks[header..=latch].iter().all(|block| stays(block.end))
}
