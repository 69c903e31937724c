//! Making the gangs of a block take turns in a loop that strides by the block or the grid.
//!
//! Such a loop is written for a GPU, where all warps go through it side by side. One gang alone
//! would touch a single cache line and then jump far ahead. With a pause after each iteration, the
//! block goes through memory in runs again.

use cranelift_entity::SecondaryMap;

use super::Shape;
use crate::ir::{Binary, BlockId, End, Field, Function, Memory, Op, Value};

/// How far the search for a step, and for what it is made of, follows operands.
const DEPTH: u32 = 8;

pub(super) fn insert(function: &mut Function, shapes: &SecondaryMap<Value, Shape>) {
    for (header, latch) in function.loops().collect::<Vec<_>>() {
        let blocks = &function.blocks[header..=latch];
        let reaches_memory = function
            .operations(header, latch)
            .any(|op| matches!(op.access(), Some(access) if access.memory == Memory::Global));
        let strides = |phi| !shapes[phi].is_uniform() && strides_by_launch(function, phi, latch);
        if reaches_memory
            && !blocks.iter().any(|block| block.end.resumes_at().is_some())
            && function.phis(header).any(strides)
        {
            function.blocks[latch - 1].end = End::Pause(latch);
        }
    }
}

/// Whether each iteration adds to `phi` something that is made from the launch's sizes.
fn strides_by_launch(function: &Function, phi: Value, latch: BlockId) -> bool {
    let node = &function.nodes[phi];
    let edge = function.blocks[node.block].predecessors.iter().position(|&it| it == latch);
    let mut next = node.args[edge.expect("a latch leads to its header")];
    for _ in 0..DEPTH {
        let (Op::Binary(Binary::Add), &[a, b]) =
            (function.nodes[next].op, &*function.nodes[next].args)
        else {
            return false;
        };
        let is_invariant = |it: Value| function.nodes[it].block < node.block;
        let (rest, step) = if is_invariant(b) { (a, b) } else { (b, a) };
        if is_invariant(step) && is_made_of_sizes(function, step, DEPTH) {
            return true;
        }
        next = rest;
    }
    false
}

fn is_made_of_sizes(function: &Function, value: Value, depth: u32) -> bool {
    let node = &function.nodes[value];
    match node.op {
        Op::Field(Field::BlockSize(0) | Field::GridSize(0)) => true,
        Op::Binary(Binary::Mul | Binary::Shl) | Op::Cast(_) if depth > 0 => {
            node.args.iter().any(|&argument| is_made_of_sizes(function, argument, depth - 1))
        }
        _ => false,
    }
}
