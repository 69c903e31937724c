//! How many threads share vectors.
//!
//! A wide gang spreads the cost of its turn over more threads. A narrow one needs fewer registers,
//! diverges less, and fits the rows of a 16 by 16 block. Only a kernel that cannot tell its warps
//! apart may have gangs that are not warps.

use warpcc_ptx::{Callee, Instruction, Modifier, Opcode, Operand, Semantics, SpecialRegister};

use crate::ir::{Field, Memory, Op, Target};
use crate::passes::{Analysed, pressure, reads_unsynchronised};
use crate::{InstructionSet, Kernel, Layout, Refusal, Variant};

const WARP: u32 = 32;
/// A kernel is light up to these many operations, and vectors that it holds at once.
const LIGHT_SIZE: usize = 160;
const LIGHT_PRESSURE: usize = 5;
/// Up to this many vectors, a warp's registers are worth their spills.
const MODERATE_PRESSURE: usize = 10;
/// From this many on, AVX2's registers hold them best one each.
const HEAVY_PRESSURE: usize = 18;

/// The lanes that suit a kernel's gangs.
#[derive(Clone, Copy, Debug)]
pub struct Widths {
    wide: u32,
    narrow: u32,
    is_heavy: bool,
}

impl Widths {
    pub fn of(kernel: &Kernel) -> Result<Self, Refusal> {
        let bodies =
            kernel.functions.iter().filter_map(|&id| kernel.module.functions[id].body.as_ref());
        let instructions = || bodies.clone().flat_map(|body| &body.instructions);
        if instructions().any(|it| concerns_warp(it) || prints(kernel, it)) {
            return Ok(Self { wide: WARP, narrow: WARP, is_heavy: false });
        }
        let variant = Variant { instruction_set: InstructionSet::Avx2, layout: Layout::Aligned };
        let functions = crate::analyse(kernel, Target { variant, lanes: WARP })?;
        let pressure = functions.iter().map(pressure).max().unwrap_or(0);
        // Code from before `__syncwarp` passes values between lanes through volatile memory.
        let is_volatile = |it: &Instruction| it.semantics() == Some(Semantics::Volatile);
        let is_lockstep = instructions().any(is_volatile) || reads_unsynchronised(&functions);
        let narrow = if is_lockstep { WARP } else { WARP / 2 };
        let wide = match pressure {
            ..=LIGHT_PRESSURE if is_light(&functions[0]) => 2 * WARP,
            ..=MODERATE_PRESSURE => WARP,
            _ => narrow,
        };
        Ok(Self { wide, narrow, is_heavy: pressure >= HEAVY_PRESSURE && !is_lockstep })
    }

    pub fn lanes(self, variant: Variant) -> u32 {
        match variant.layout {
            Layout::Packed => self.narrow,
            _ if self.is_heavy && variant.instruction_set < InstructionSet::Avx512 => WARP / 4,
            // It leaves more to the interpreter, whose rows have 32 lanes.
            Layout::Wide if variant.instruction_set == InstructionSet::Baseline => self.narrow,
            Layout::Wide => self.wide,
            Layout::Aligned => self.narrow,
        }
    }

    /// The layouts that can run blocks `width` threads wide, the best first.
    pub fn layouts(
        self,
        instruction_set: InstructionSet,
        width: u32,
    ) -> impl Iterator<Item = Layout> {
        let lanes = move |layout| self.lanes(Variant { instruction_set, layout });
        Layout::ALL.into_iter().filter(move |&layout| match layout {
            Layout::Wide if lanes(layout) == lanes(Layout::Aligned) => false,
            Layout::Wide | Layout::Aligned => width.is_multiple_of(lanes(layout)),
            Layout::Packed => true,
        })
    }
}

/// Whether a gang may be wider than a warp. It must need no rows, which have 32 lanes, and it is
/// seldom of use in blocks of two dimensions.
fn is_light(Analysed { function, .. }: &Analysed) -> bool {
    let needs_warp_size = |op: Op| {
        op.may_wait()
            || op.access().is_some_and(|access| access.memory == Memory::Local)
            || matches!(op, Op::Interpret { .. } | Op::Observe | Op::Field(Field::FirstThread(1..)))
    };
    function.values().count() <= LIGHT_SIZE && !function.has(needs_warp_size)
}

/// Whether it is `__syncthreads()`, which all of the block's threads wait at.
pub(crate) fn is_plain_barrier(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, Opcode::Bar | Opcode::Barrier)
        && !instruction.has(Modifier::Red)
        && !instruction.has(Modifier::Arrive)
        && matches!(instruction.operands.as_slice(), [id] if id.as_int() == Some(0))
}

/// The lines of a warp's threads come out together.
fn prints(kernel: &Kernel, instruction: &Instruction) -> bool {
    let Some(Operand::Call(call)) = instruction.operands.first() else { return false };
    matches!(call.callee, Callee::Direct(id) if kernel.module.functions[id].name == "vprintf")
}

fn concerns_warp(instruction: &Instruction) -> bool {
    use Opcode::*;
    use SpecialRegister::*;
    let names_lane = |operand: &Operand| {
        matches!(
            operand,
            Operand::Special(
                Laneid | Warpid | LanemaskEq | LanemaskLe | LanemaskLt | LanemaskGe | LanemaskGt
            )
        )
    };
    match instruction.opcode {
        Shfl | Vote | Match | Redux | Elect | BarWarp | Activemask => true,
        Mma | WmmaMma | WmmaLoad | WmmaStore | Ldmatrix | Stmatrix | Movmatrix => true,
        Bar | Barrier => !is_plain_barrier(instruction),
        _ => instruction.operands.iter().flat_map(Operand::elements).any(names_lane),
    }
}
