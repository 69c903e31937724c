//! The rows through which an instruction's operands reach the interpreter and come back.

use warpcc_ptx::{Base, Callee, Function, Instruction, Modifier, Opcode, Operand, RegId, Type};

/// What a row holds. A predicate is a mask of lanes in the row's first word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// 32 bits of a register, counted from its lowest.
    Word(RegId, u32),
    Predicate(RegId),
    /// The flag of `add.cc` and its kin, a predicate.
    Carry,
    /// The local address of the function's variables.
    FramePointer,
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub content: Content,
    pub is_read: bool,
    pub is_written: bool,
}

pub fn for_each_register(operand: &Operand, visit: &mut impl FnMut(RegId)) {
    match operand {
        Operand::Reg(register) | Operand::Not(register) | Operand::RegOffset(register, _) => {
            visit(*register);
        }
        Operand::Video(video) => visit(video.register),
        Operand::Address(address) => {
            if let Base::Reg(register) = address.base {
                visit(register);
            }
        }
        Operand::Vector(parts) | Operand::Indexed(parts) => {
            parts.iter().for_each(|part| for_each_register(part, visit));
        }
        Operand::Pair(parts) => parts.iter().for_each(|part| for_each_register(part, visit)),
        Operand::Call(call) => {
            if let Callee::Indirect(register, _) = call.callee {
                visit(register);
            }
            let parts = call.arguments.iter().chain(&call.returns);
            parts.for_each(|part| for_each_register(part, visit));
        }
        _ => {}
    }
}

fn names_variable(operand: &Operand) -> bool {
    match operand {
        Operand::Variable(..) | Operand::Call(_) => true,
        Operand::Address(address) => matches!(address.base, Base::Variable(_)),
        Operand::Vector(parts) => parts.iter().any(names_variable),
        _ => false,
    }
}

/// The rows of a verified instruction, in order. The words of a register follow each other.
pub fn slots(function: &Function, instruction: &Instruction) -> Vec<Slot> {
    let mut slots: Vec<Slot> = Vec::new();
    let mut note = |content, is_result: bool| {
        let known = slots.iter().position(|slot| slot.content == content);
        let index = known.unwrap_or_else(|| {
            slots.push(Slot { content, is_read: false, is_written: false });
            slots.len() - 1
        });
        slots[index].is_read |= !is_result;
        slots[index].is_written |= is_result;
    };
    let mut note_operand = |operand: &Operand, is_result| {
        for_each_register(operand, &mut |register| match function.registers[register].ty {
            Type::Pred => note(Content::Predicate(register), is_result),
            ty => {
                let words = 0..ty.bits().div_ceil(32);
                words.for_each(|word| note(Content::Word(register, word), is_result));
            }
        });
    };
    for (index, operand) in instruction.operands.iter().enumerate() {
        if let Operand::Call(call) = operand {
            call.arguments.iter().for_each(|argument| note_operand(argument, false));
            call.returns.iter().for_each(|result| note_operand(result, true));
        } else {
            note_operand(operand, index < instruction.destination_count());
        }
    }
    if instruction.operands.iter().any(names_variable) {
        note(Content::FramePointer, false);
    }
    if matches!(instruction.opcode, Opcode::Addc | Opcode::Subc | Opcode::Madc) {
        note(Content::Carry, false);
    }
    if instruction.has(Modifier::Cc) {
        note(Content::Carry, true);
    }
    slots
}
