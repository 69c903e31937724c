//! Finding code that may pass values between lanes with no barrier.
//!
//! That is a race, but one that works on a GPU, where a warp's lanes run in step.

use super::Analysed;
use crate::ir::{End, Memory, Op};

fn is_shared(op: Op) -> bool {
    op.access().is_some_and(|access| access.memory == Memory::Shared)
}

/// Whether shared memory may be read after a write with no barrier between. The kernel comes first.
pub(crate) fn reads_unsynchronised(functions: &[Analysed]) -> bool {
    if functions[1..].iter().any(|callee| callee.function.has(is_shared)) {
        return true;
    }
    let function = &functions[0].function;
    // The blocks that can start after such a write. Each is visited again when that is found.
    let mut follows_write = vec![false; function.blocks.len()];
    let mut pending: Vec<_> = (0..function.blocks.len()).collect();
    while let Some(block) = pending.pop() {
        let mut has_written = follows_write[block];
        for op in function.operations(block, block).filter(|&op| is_shared(op)) {
            match op {
                Op::Load(_) if has_written => return true,
                Op::Load(_) => {}
                _ => has_written = true,
            }
        }
        let end = function.blocks[block].end;
        if has_written && !matches!(end, End::Barrier(_)) {
            let successors = end.successors().iter().copied();
            pending.extend(
                successors.filter(|&next| !std::mem::replace(&mut follows_write[next], true)),
            );
        }
    }
    false
}
