//! Fewer blocks: each one that lanes can wait at costs a mask and a test.

use crate::ir::{Binary, BlockId, End, Function, Op, Ty};

pub(super) fn simplify(function: &mut Function) {
    skip_empty_blocks(function);
    exit_early(function);
    join_chains(function);
}

/// Where control leads from `block` through blocks that `is_skippable` accepts.
fn destination(
    function: &Function,
    mut block: BlockId,
    is_skippable: impl Fn(BlockId) -> bool,
) -> BlockId {
    // Such blocks may form a loop, and long chains of them are not worth following.
    for _ in 0..16 {
        match function.blocks[block].end {
            End::Jump(next) if is_skippable(block) => block = next,
            _ => break,
        }
    }
    block
}

fn skip_empty_blocks(function: &mut Function) {
    for block in 0..function.blocks.len() {
        let mut end = function.blocks[block].end;
        // The block after a barrier is an entry point, so nothing else may lead to it.
        if matches!(end, End::Barrier(_)) {
            continue;
        }
        for target in end.successors_mut() {
            *target = destination(function, *target, |it| function.blocks[it].nodes.is_empty());
        }
        function.blocks[block].end = match end {
            End::Branch(_, [first, second]) if first == second => End::Jump(first),
            other => other,
        };
    }
}

/// Lanes that branch to the end exit at once, so that no barrier or shuffle has to wait for them.
fn exit_early(function: &mut Function) {
    for block in 0..function.blocks.len() {
        let is_empty = |it: BlockId| function.blocks[it].nodes.is_empty();
        let exits = |target| {
            let last = destination(function, target, is_empty);
            is_empty(last) && function.blocks[last].end == End::Exit
        };
        function.blocks[block].end = match function.blocks[block].end {
            End::Jump(target) if exits(target) => End::Exit,
            End::Branch(condition, [first, second]) if exits(first) => {
                End::ExitIf(condition, second)
            }
            End::Branch(condition, [first, second]) if exits(second) => {
                let args = [condition, function.constant(Ty::BOOL, 1)];
                End::ExitIf(function.append(block, Op::Binary(Binary::Xor), Ty::BOOL, &args), first)
            }
            other => other,
        };
    }
}

/// How many reachable blocks lead to each block.
fn count_entrances(function: &Function) -> Vec<u32> {
    let (mut entrances, mut pending) = (vec![0; function.blocks.len()], vec![0]);
    while let Some(block) = pending.pop() {
        for &next in function.blocks[block].end.successors() {
            entrances[next] += 1;
            if entrances[next] == 1 {
                pending.push(next);
            }
        }
    }
    entrances
}

fn join_chains(function: &mut Function) {
    let entrances = count_entrances(function);
    for block in (0..function.blocks.len()).filter(|&block| block == 0 || entrances[block] > 0) {
        while let End::Jump(next) = function.blocks[block].end
            && entrances[next] == 1
        {
            let mut absorbed = std::mem::take(&mut function.blocks[next]);
            function.blocks[block].nodes.append(&mut absorbed.nodes);
            function.blocks[block].end = absorbed.end;
        }
    }
}
