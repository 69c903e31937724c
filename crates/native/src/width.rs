//! How many threads share vectors.
//!
//! Sixteen need fewer registers than 32, diverge less, and fit the rows of a 16 by 16 block. Only a
//! kernel that cannot tell its warps apart may be run so.

use warpcc_ptx::{
    FuncId, Instruction, Modifier, Module, Opcode, Operand, Semantics, Space, SpecialRegister,
};

pub(crate) const WARP: u32 = 32;
const HALF_WARP: u32 = 16;

/// The lanes in a gang of the kernel that consists of `functions`.
pub fn lanes_per_gang(module: &Module, functions: &[FuncId]) -> u32 {
    let mut bodies = functions.iter().filter_map(|&id| module.functions[id].body.as_ref());
    let needs_warps = bodies.any(|body| {
        body.instructions.iter().any(concerns_warp) || may_rely_on_lockstep(&body.instructions)
    });
    if needs_warps {
        WARP
    } else if crate::knob("LANES") != 0 {
        crate::knob("LANES") as u32
    } else {
        HALF_WARP
    }
}

/// Whether it is `__syncthreads()`, which all of the block's threads wait at.
pub(crate) fn is_plain_barrier(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, Opcode::Bar | Opcode::Barrier)
        && !instruction.has(Modifier::Red)
        && !instruction.has(Modifier::Arrive)
        && matches!(instruction.operands.as_slice(), [id] if id.as_int() == Some(0))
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
        // Code from before `__syncwarp` passes values between lanes through volatile memory.
        Ld | St => instruction.semantics() == Some(Semantics::Volatile),
        _ => instruction.operands.iter().flat_map(Operand::elements).any(names_lane),
    }
}

/// Whether shared memory is read after a write with no barrier between. If that passes a value
/// between lanes it is a race, but one that works on a GPU.
fn may_rely_on_lockstep(instructions: &[Instruction]) -> bool {
    let mut has_written = false;
    for instruction in instructions {
        match (instruction.opcode, instruction.space()) {
            (Opcode::Bar | Opcode::Barrier, _) => has_written = false,
            (Opcode::St, Space::Shared) => has_written = true,
            (Opcode::Ld, Space::Shared) if has_written => return true,
            _ => {}
        }
    }
    false
}
