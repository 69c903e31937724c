//! From PTX to the intermediate form.
//!
//! Common instructions become arithmetic that gives the interpreter's bits. Each family returns
//! `None` for a form that it does not cover, before it has written any register, and that form is
//! then left to the interpreter.

mod approximate;
mod bitwise;
mod calls;
mod compare;
mod convert;
mod float;
mod integer;
mod memory;
mod moves;
mod operands;
mod warp;

use std::collections::BTreeMap;

use warpcc_ptx::{self as ptx, Body, Instruction, LabelId, Modifier, Opcode, Operand};

use crate::ir::{
    BlockId, Builder, End, Function, Interpreted, Op, Site, Target, Term, Ty, Variable,
};
use crate::operands::{Content, slots};
use crate::width::is_plain_barrier;
use crate::{Frame, Kernel, Refusal};

/// What is known of the function being lowered.
struct Scope<'a> {
    kernel: &'a Kernel<'a>,
    target: Target,
    number: usize,
    function: &'a ptx::Function,
    body: &'a Body,
    frame: &'a Frame,
    builder: &'a Builder,
    /// The local address of the function's variables.
    frame_pointer: Term<'a>,
    /// The block that starts at each labelled position.
    labelled: BTreeMap<u32, BlockId>,
    /// Where `ret` leads.
    epilogue: BlockId,
}

/// Lowers one instruction, which it derefs to.
struct Lowering<'a> {
    scope: &'a Scope<'a>,
    builder: &'a Builder,
    instruction: &'a Instruction,
    site: Site,
}

impl std::ops::Deref for Lowering<'_> {
    type Target = Instruction;

    fn deref(&self) -> &Instruction {
        self.instruction
    }
}

pub(crate) fn function(
    kernel: &Kernel,
    target: Target,
    number: usize,
) -> Result<Function, Refusal> {
    let function = &kernel.module.functions[kernel.functions[number]];
    let body = function.body.as_ref().expect("a kernel lists only defined functions");
    let (builder, frame) = (Builder::new(), &kernel.frames[number]);
    let positions = body.labels.values().map(|label| label.position);
    let scope = Scope {
        kernel,
        target,
        number,
        function,
        body,
        frame,
        builder: &builder,
        frame_pointer: calls::open_frame(&builder, kernel.module, function, frame),
        labelled: positions.map(|position| (position, builder.block())).collect(),
        epilogue: builder.block(),
    };
    scope.receive_arguments();
    for (index, instruction) in body.instructions.iter().enumerate() {
        scope.enter_label(index);
        let site = (number as u64) << 32 | index as u64;
        let lowering = Lowering { scope: &scope, builder: &builder, instruction, site };
        lowering.guarded().ok_or_else(|| Refusal {
            offset: instruction.span.start,
            what: format!("`{}` has no native code", instruction.mnemonic),
        })?;
    }
    scope.enter_label(body.instructions.len());
    builder.end(End::Jump(scope.epilogue), scope.epilogue);
    scope.return_results();
    builder.end(if function.is_kernel { End::Exit } else { End::Return }, scope.epilogue);
    Ok(builder.finish())
}

impl Scope<'_> {
    fn enter_label(&self, position: usize) {
        if let Some(&block) = self.labelled.get(&(position as u32)) {
            self.builder.end(End::Jump(block), block);
        }
    }

    fn block_at(&self, label: LabelId) -> BlockId {
        self.labelled[&self.body.labels[label].position]
    }
}

impl<'a> Lowering<'a> {
    fn guarded(&self) -> Option<()> {
        let Some(guard) = self.guard else { return self.unguarded() };
        let predicate = self.scope.register(guard.predicate);
        let holds = if guard.negated { !predicate } else { predicate };
        let (builder, after) = (self.builder, self.builder.block());
        if let (Opcode::Bra, [Operand::Label(label)]) = (self.opcode, self.operands.as_slice()) {
            let targets = [self.scope.block_at(*label), after];
            builder.end(End::Branch(holds.value, targets), after);
            return Some(());
        }
        let (before, inside) = (builder.current.get(), builder.block());
        builder.end(End::Branch(holds.value, [inside, after]), inside);
        self.unguarded()?;
        if builder.current.get() == inside && self.select_results(inside, holds) {
            builder.function().blocks[before].end = End::Jump(inside);
        }
        builder.end(End::Jump(after), after);
        Some(())
    }

    /// If `block` only computes, makes it keep the old values where `holds` is false.
    fn select_results(&self, block: BlockId, holds: Term) -> bool {
        let mut function = self.builder.function();
        let nodes = function.blocks[block].nodes.clone();
        let only_computes = |op: Op| op.is_pure() || matches!(op, Op::Set(_));
        if !nodes.iter().all(|&value| only_computes(function.nodes[value].op)) {
            return false;
        }
        function.blocks[block].nodes.clear();
        for value in nodes {
            if let Op::Set(variable) = function.nodes[value].op {
                let (ty, new) = (function.nodes[value].ty, function.nodes[value].args[0]);
                let old = function.append(block, Op::Get(variable), ty, &[]);
                let chosen = function.append(block, Op::Select, ty, &[holds.value, new, old]);
                function.nodes[value].args[0] = chosen;
            }
            function.blocks[block].nodes.push(value);
        }
        true
    }

    fn unguarded(&self) -> Option<()> {
        let (builder, scope) = (self.builder, self.scope);
        let end = match (self.opcode, self.operands.as_slice()) {
            (Opcode::Bra, [Operand::Label(label)]) => End::Jump(scope.block_at(*label)),
            (Opcode::BrxIdx, [_, Operand::BranchTargets(list)]) => {
                self.jump_by_table(&scope.body.branch_targets[*list])?
            }
            (Opcode::Ret, _) => End::Jump(scope.epilogue),
            (Opcode::Exit, _) => End::Exit,
            _ if scope.number == 0 && is_plain_barrier(self) => {
                let next = builder.block();
                builder.end(End::Barrier(next), next);
                return Some(());
            }
            // These work on a stack that the interpreter knows nothing of.
            (Opcode::Call, _) => return self.call(),
            (Opcode::Alloca | Opcode::Stacksave | Opcode::Stackrestore, _) => return self.stack(),
            _ => return self.inline().or_else(|| self.interpret()),
        };
        builder.end(end, builder.block());
        Some(())
    }

    /// Tests one index after another, and returns the end for an index that is none of them.
    fn jump_by_table(&self, labels: &[LabelId]) -> Option<End> {
        for (number, &label) in labels.iter().enumerate() {
            // Read anew, because a test may lie outside the loop that holds the one before.
            let index = self.source(0)?;
            let (matches, next) = (index.is("eq", number as u64), self.builder.block());
            self.builder.end(End::Branch(matches.value, [self.scope.block_at(label), next]), next);
        }
        self.builder.effect(Op::InvalidTarget, &[self.source(0)?.fit(Ty::I64)]);
        Some(End::Exit)
    }

    fn inline(&self) -> Option<()> {
        use Opcode::*;
        if self.types.iter().any(|ty| ty.bits() > 64) {
            return None;
        }
        match self.opcode {
            Add | Sub | Mul | Mad | Div | Abs | Neg | Min | Max if self.ty().is_float() => {
                self.float()
            }
            Fma | Rcp | Sqrt | Rsqrt | Sin | Cos | Lg2 | Ex2 | Tanh | Copysign => self.float(),
            Add | Addc | Sub | Subc | Mul | Mul24 | Mad | Madc | Mad24 | Sad | Div | Rem | Abs
            | Neg | Min | Max | Dp4a => self.integer(),
            And | Or | Xor | Not | Lop3 | Shf | Shl | Shr | Popc | Clz | Bfind | Brev | Bfe
            | Bfi | Prmt => self.bitwise(),
            Setp => self.setp(),
            Selp => self.selp(),
            Testp => self.testp(),
            Cvt => self.convert(),
            Mov => self.mov(),
            Cvta => self.convert_address(),
            Ld | Ldu => self.load(),
            St => self.store(),
            Atom | Red => self.atomic(),
            Shfl => self.shuffle(),
            Vote => self.vote(),
            BarWarp => self.synchronise_warp(),
            Activemask => self.result(self.builder.node(Op::ActiveMask, Ty::I32, &[])),
            Membar | Fence => {
                // One host thread runs the whole block, in order.
                self.builder.effect(Op::Fence { system: !self.has(Modifier::Cta) }, &[]);
                self.may_be_waiting()
            }
            // PTX allows a sleep of no time.
            Nanosleep => self.may_be_waiting(),
            Prefetch | Prefetchu | CpAsyncCommitGroup | CpAsyncWaitGroup | CpAsyncWaitAll => {
                Some(())
            }
            _ => None,
        }
    }

    /// A loop that only sleeps, or that fences its plain loads, is waiting too.
    fn may_be_waiting(&self) -> Option<()> {
        self.builder.effect(Op::Observe, &[self.builder.constant(Ty::I32, 0)]);
        Some(())
    }

    /// Leaves the instruction to the interpreter.
    fn interpret(&self) -> Option<()> {
        use Opcode::*;
        let (builder, slots) = (self.builder, slots(self.scope.function, self));
        let (mut inputs, mut read) = (Vec::new(), 0u128);
        for (row, slot) in slots.iter().enumerate() {
            read |= u128::from(slot.is_read).checked_shl(row as u32)?;
            let unused = || builder.constant(Ty::I32, 0);
            inputs.push(if slot.is_read { self.scope.row(slot.content) } else { unused() });
        }
        let kind = match self.opcode {
            Ld => Interpreted::Load,
            Bar | Barrier | BarWarp | Shfl | Vote | Match | Redux | Elect => Interpreted::Meeting,
            Mma | WmmaMma | WmmaLoad | WmmaStore => Interpreted::Meeting,
            Ldmatrix | Stmatrix | Movmatrix => Interpreted::Meeting,
            _ => Interpreted::Other,
        };
        let rows = builder.node(Op::Interpret { site: self.site, read, kind }, Ty::I32, &inputs);

        let mut results = Vec::new();
        for (row, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.is_written) {
            let ty = if matches!(slot.content, Content::Word(..)) { Ty::I32 } else { Ty::BOOL };
            results.push((slot.content, rows.unary(Op::Part(row), ty)));
        }
        if self.reads_other_threads() {
            let mut values = vec![builder.constant(Ty::I32, 0)];
            values.extend(results.iter().map(|&(_, value)| value));
            builder.effect(Op::Observe, &values);
        }
        results.into_iter().for_each(|(content, value)| self.scope.set_row(content, value));
        Some(())
    }

    /// Whether a loop could use it to wait for another thread.
    fn reads_other_threads(&self) -> bool {
        match self.opcode {
            Opcode::Atom | Opcode::MbarrierTestWait | Opcode::MbarrierTryWait => true,
            Opcode::Ld => self.communicates(),
            _ => false,
        }
    }

    fn carry(&self) -> Term<'a> {
        self.builder.get(Variable::Carry, Ty::BOOL)
    }
}
