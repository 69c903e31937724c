//! Replacing variables by phis.
//!
//! Every variable that is live at a block's start first gets a phi there, and the phis with one
//! real argument are then removed. Those stay that take a value out of its loop: lanes leave a loop
//! at different times, and the phi is where each keeps its own last value.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::ir::{BlockId, Function, Op, Ty, Value, Variable};

struct Construction<'a> {
    function: &'a mut Function,
    /// For each block, the value of each variable at the point that has been reached.
    current: Vec<FxHashMap<Variable, Value>>,
    /// Every phi, with its variable.
    phis: Vec<(Value, Variable)>,
    replacements: SecondaryMap<Value, Option<Value>>,
}

pub(super) fn construct(function: &mut Function) {
    let current = vec![FxHashMap::default(); function.blocks.len()];
    let mut construction =
        Construction { function, current, phis: Vec::new(), replacements: SecondaryMap::new() };
    for block in 0..construction.function.blocks.len() {
        construction.follow_variables(block);
    }
    construction.complete_phis();
    construction.remove_trivial_phis();
    construction.apply();
}

impl Construction<'_> {
    fn read(&mut self, block: BlockId, variable: Variable, ty: Ty) -> Value {
        *self.current[block].entry(variable).or_insert_with(|| {
            if block == 0 {
                // Not `undef`, which could spoil the active lanes of a vector too.
                return self.function.constant(ty, 0);
            }
            let phi = self.function.create(block, Op::Phi, ty, &[]);
            self.phis.push((phi, variable));
            phi
        })
    }

    fn follow_variables(&mut self, block: BlockId) {
        for value in std::mem::take(&mut self.function.blocks[block].nodes) {
            let node = &self.function.nodes[value];
            match node.op {
                Op::Get(variable) => {
                    self.replacements[value] = Some(self.read(block, variable, node.ty));
                }
                Op::Set(variable) => drop(self.current[block].insert(variable, node.args[0])),
                _ => self.function.blocks[block].nodes.push(value),
            }
        }
    }

    /// Finding a phi's arguments may create more phis.
    fn complete_phis(&mut self) {
        let mut next = 0;
        while let Some(&(phi, variable)) = self.phis.get(next) {
            let (block, ty) = (self.function.nodes[phi].block, self.function.nodes[phi].ty);
            for predecessor in self.function.blocks[block].predecessors.clone() {
                let argument = self.read(predecessor, variable, ty);
                self.function.nodes[phi].args.push(argument);
            }
            next += 1;
        }
        // Most arguments come from earlier blocks, so in this order few rounds remove all.
        self.phis.sort_by_key(|&(phi, _)| self.function.nodes[phi].block);
    }

    fn resolve(&mut self, value: Value) -> Value {
        let mut last = value;
        while let Some(next) = self.replacements[last] {
            last = next;
        }
        if last != value {
            self.replacements[value] = Some(last);
        }
        last
    }

    /// The value that may stand for `phi`.
    fn only_argument(&mut self, phi: Value) -> Option<Value> {
        let mut only = None;
        for index in 0..self.function.nodes[phi].args.len() {
            let argument = self.resolve(self.function.nodes[phi].args[index]);
            if argument != phi && *only.get_or_insert(argument) != argument {
                return None;
            }
        }
        let (nodes, only) = (&self.function.nodes, only?);
        let latch = self.function.blocks[nodes[only].block].latch;
        latch.is_none_or(|latch| nodes[phi].block <= latch).then_some(only)
    }

    fn remove_trivial_phis(&mut self) {
        loop {
            let mut phis = std::mem::take(&mut self.phis);
            let before = phis.len();
            phis.retain(|&(phi, _)| {
                self.replacements[phi] = self.only_argument(phi);
                self.replacements[phi].is_none()
            });
            self.phis = phis;
            if self.phis.len() == before {
                return;
            }
        }
    }

    fn apply(mut self) {
        let mut lists = vec![Vec::new(); self.function.blocks.len()];
        self.phis.iter().for_each(|&(phi, _)| lists[self.function.nodes[phi].block].push(phi));
        for (block, mut nodes) in lists.into_iter().enumerate() {
            nodes.append(&mut self.function.blocks[block].nodes);
            for &value in &nodes {
                let args = std::mem::take(&mut self.function.nodes[value].args);
                self.function.nodes[value].args = args.iter().map(|&it| self.resolve(it)).collect();
            }
            let mut end = self.function.blocks[block].end;
            if let Some(condition) = end.condition_mut() {
                *condition = self.resolve(*condition);
            }
            (self.function.blocks[block].nodes, self.function.blocks[block].end) = (nodes, end);
        }
    }
}
