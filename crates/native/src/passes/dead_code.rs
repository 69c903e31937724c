//! Dropping the nodes that nothing needs.

use cranelift_entity::EntitySet;

use crate::ir::{Function, Op, Value};

fn mark(function: &Function, live: &mut EntitySet<Value>, mut pending: Vec<Value>) {
    while let Some(value) = pending.pop() {
        if live.insert(value) {
            pending.extend(&function.nodes[value].args);
        }
    }
}

pub(super) fn remove(function: &mut Function) {
    let effects = function.values().filter(|&value| !function.nodes[value].op.is_removable());
    let (mut observations, mut roots): (Vec<_>, Vec<_>) =
        effects.partition(|&value| function.nodes[value].op == Op::Observe);
    roots.extend(function.blocks.iter().filter_map(|block| block.end.condition()));
    let mut live = EntitySet::new();
    mark(function, &mut live, roots);

    // No loop can wait for a value that it ignores, such as the result of most `atomicAdd`s.
    let mut used = EntitySet::new();
    used.extend(live.iter().flat_map(|value| function.nodes[value].args.iter().copied()));
    observations.retain(|&observation| {
        let values = &function.nodes[observation].args[1..];
        values.is_empty() || values.iter().any(|&value| is_used(function, &live, &used, value))
    });
    mark(function, &mut live, observations);
    function.blocks.iter_mut().for_each(|block| block.nodes.retain(|&value| live.contains(value)));
}

/// An effect is live whether or not its value is used.
fn is_used(
    function: &Function,
    live: &EntitySet<Value>,
    used: &EntitySet<Value>,
    value: Value,
) -> bool {
    used.contains(value) || (live.contains(value) && function.nodes[value].op.is_removable())
}
