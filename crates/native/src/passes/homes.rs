//! Finding the values that outlive a barrier or a pause.
//!
//! The kernel's function returns there, so each gang keeps these in memory of its own.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;

use crate::ir::{BlockId, Function, Op, Value};

/// The values that are live at each entry point but the first.
pub(super) fn find(function: &Function) -> BTreeMap<BlockId, Vec<Value>> {
    let mut homed = BTreeMap::<_, Vec<_>>::new();
    if !function.blocks.iter().any(|block| block.end.resumes_at().is_some()) {
        return homed;
    }
    // For each block, the latest value that was found to be live at its start.
    let mut visited = vec![None; function.blocks.len()];
    for (value, users) in using_blocks(function).iter() {
        let (origin, mut pending) = (function.nodes[value].block, users.clone());
        while let Some(block) = pending.pop() {
            if block == origin || visited[block].replace(value) == Some(value) {
                continue;
            }
            let predecessors = &function.blocks[block].predecessors;
            if predecessors.iter().any(|&it| function.blocks[it].end.resumes_at().is_some()) {
                homed.entry(block).or_default().push(value);
            }
            pending.extend(predecessors);
        }
    }
    homed
}

/// The blocks that use each value. A phi uses its arguments in the predecessors.
pub(crate) fn using_blocks(function: &Function) -> SecondaryMap<Value, Vec<BlockId>> {
    let mut users = SecondaryMap::<Value, Vec<BlockId>>::new();
    let mut note = |value: Value, block| {
        if function.as_constant(value).is_none() && users[value].last() != Some(&block) {
            users[value].push(block);
        }
    };
    for (position, block) in function.blocks.iter().enumerate() {
        for node in block.nodes.iter().map(|&value| &function.nodes[value]) {
            for (index, &argument) in node.args.iter().enumerate() {
                note(
                    argument,
                    if node.op == Op::Phi { block.predecessors[index] } else { position },
                );
            }
        }
        block.end.condition().into_iter().for_each(|condition| note(condition, position));
    }
    users
}
