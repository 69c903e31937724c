//! Finding every value's shape, and with it the frontiers.
//!
//! Each depends on the other: a branch on a varying value makes lanes wait, and where waiting lanes
//! merge, phis vary. Both start from the best case and only get worse until they agree.

use cranelift_entity::SecondaryMap;

use super::shape::{self, Operand};
use super::{Frontiers, Linear, Shape};
use crate::Layout;
use crate::ir::{Cast, Field, Function, Memory, Node, Op, Target, Value};

/// Thread coordinates and block sizes are at most 1,024.
const THREAD_ZEROS: u64 = 0xffff_f800;

struct Analysis<'a> {
    function: &'a Function,
    target: Target,
    shapes: SecondaryMap<Value, Shape>,
}

pub(super) fn analyse(
    function: &Function,
    target: Target,
) -> (SecondaryMap<Value, Shape>, Frontiers) {
    let mut analysis = Analysis { function, target, shapes: SecondaryMap::new() };
    for (value, node) in &function.nodes {
        if let Op::Constant(bits) = node.op {
            analysis.shapes[value] = Shape::uniform(!bits & node.ty.mask());
        }
    }
    let mut frontiers = Frontiers::new(function.blocks.len());
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (position, block) in function.blocks.iter().enumerate() {
            let merges = frontiers.merges(function, position);
            for &value in &block.nodes {
                let shape = match function.nodes[value].op {
                    Op::Phi if merges => Shape::Varying,
                    Op::Phi => analysis.meet_all(value),
                    _ => analysis.shape_of(&function.nodes[value]),
                };
                changed |= shape != analysis.shapes[value];
                analysis.shapes[value] = shape;
            }
            let diverges =
                block.end.condition().is_some_and(|it| !analysis.shapes[it].is_uniform());
            changed |= frontiers.propagate(position, block.end, diverges);
        }
    }
    (analysis.shapes, frontiers)
}

impl Analysis<'_> {
    /// Including the phi's own shape so far, which makes the analysis end.
    fn meet_all(&self, phi: Value) -> Shape {
        let arguments = self.function.nodes[phi].args.iter();
        arguments.fold(self.shapes[phi].clone(), |shape, &it| shape.meet(&self.shapes[it]))
    }

    fn shape_of(&self, node: &Node) -> Shape {
        let argument = |index: usize| &self.shapes[node.args[index]];
        let uniform_if = |holds| if holds { Shape::uniform(0) } else { Shape::Varying };
        match node.op {
            Op::Lane => {
                Shape::Linear(Linear { stride: 1, zeros: node.ty.mask(), ..Linear::default() })
            }
            Op::Field(field) => Shape::uniform(self.zeros_of(field)),
            Op::Select if argument(0).is_uniform() => argument(1).meet(argument(2)),
            Op::Binary(_) | Op::Cast(Cast::Truncate | Cast::Extend { .. })
                if self.is_plain_integer(node) =>
            {
                self.linear(node).map_or(Shape::Varying, Shape::Linear)
            }
            Op::Part(_) => argument(0).clone(),
            Op::Load(access) => {
                uniform_if(access.memory != Memory::Local && argument(0).is_uniform())
            }
            Op::PermuteBy => uniform_if(argument(1).is_uniform()),
            Op::Reserve => Shape::uniform(3),
            Op::IsGlobal | Op::ActiveMask | Op::Ballot(_) => Shape::uniform(0),
            Op::Thread(_) => Shape::Varying,
            op => {
                uniform_if(op.is_pure() && node.args.iter().all(|&it| self.shapes[it].is_uniform()))
            }
        }
    }

    fn is_plain_integer(&self, node: &Node) -> bool {
        let types = [node.ty, self.function.nodes[node.args[0]].ty];
        types.iter().all(|ty| !ty.is_float() && (8..=64).contains(&ty.bits()))
    }

    fn linear(&self, node: &Node) -> Option<Linear> {
        let operand = |index: usize| {
            let shape = self.shapes[node.args[index]].as_linear()?;
            Some(Operand { shape, constant: self.function.as_constant(node.args[index]) })
        };
        let (from, lanes) = (self.function.nodes[node.args[0]].ty, self.target.lanes);
        match node.op {
            Op::Binary(op) => shape::binary(op, node.ty, lanes, operand(0)?, operand(1)?),
            Op::Cast(cast) => shape::cast(cast, node.ty, from, lanes, operand(0)?.shape),
            _ => None,
        }
    }

    fn zeros_of(&self, field: Field) -> u64 {
        let is_aligned = self.target.variant.layout != Layout::Packed;
        match field {
            Field::FirstThread(0) | Field::BlockSize(0) if is_aligned => {
                THREAD_ZEROS | u64::from(self.target.lanes - 1)
            }
            Field::FirstThread(_) | Field::BlockSize(_) => THREAD_ZEROS,
            _ => 0,
        }
    }
}
