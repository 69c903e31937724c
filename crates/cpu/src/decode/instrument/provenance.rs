//! Which variable each register points into.
//!
//! Variables lie side by side, so an address alone does not show that it has overrun one into the
//! next. The arithmetic that made the address does.

use warpcc_native::operands::for_each_register;
use warpcc_ptx::{Function, Instruction, Opcode, Operand, Param, RegId, SecondaryMap, VarId};

/// Code in an unlucky order could take as many passes as it has instructions; it goes without.
const PASS_LIMIT: usize = 32;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Origin {
    #[default]
    Unassigned,
    /// A number, or a pointer from elsewhere.
    Other,
    Variable(VarId),
    Uncertain,
}

use Origin::*;

impl Origin {
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Unassigned, origin) | (origin, Unassigned) => origin,
            _ if self == other => self,
            _ => Uncertain,
        }
    }

    fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Unassigned, _) | (_, Unassigned) => Unassigned,
            (Other, origin) | (origin, Other) => origin,
            _ => Uncertain,
        }
    }

    /// What is left of it in a result that is no longer a pointer to the same variable.
    fn scrambled(self) -> Self {
        if let Variable(_) = self { Uncertain } else { self }
    }
}

fn result_of(instruction: &Instruction, origins: &SecondaryMap<RegId, Origin>) -> Origin {
    let of = |operand: &Operand| match *operand {
        Operand::Reg(register) | Operand::RegOffset(register, _) => origins[register],
        Operand::Variable(variable, _) => Variable(variable),
        _ => Other,
    };
    let sources = &instruction.operands[instruction.destination_count()..];
    match (instruction.opcode, sources) {
        (Opcode::Mov | Opcode::Cvt | Opcode::Cvta, [a]) if a.elements().len() == 1 => of(a),
        (Opcode::Add | Opcode::Or, [a, b]) => of(a).plus(of(b)),
        (Opcode::Sub, [a, b]) => of(a).plus(of(b).scrambled()),
        (Opcode::Mad, [a, b, c]) => of(a).plus(of(b)).scrambled().plus(of(c)),
        (Opcode::Selp, [a, b, _]) => of(a).or(of(b)),
        _ => {
            let elements = sources.iter().flat_map(Operand::elements);
            elements.map(of).fold(Other, Origin::plus).scrambled()
        }
    }
}

pub(super) fn pointees(
    function: &Function,
    code: &[Instruction],
) -> SecondaryMap<RegId, Option<VarId>> {
    let mut origins = SecondaryMap::<RegId, Origin>::new();
    for param in &function.params {
        if let Param::Register(register) = *param {
            origins[register] = Other;
        }
    }
    let mut pointees = SecondaryMap::new();
    for _ in 0..PASS_LIMIT {
        let mut has_changed = false;
        for instruction in code {
            let origin = result_of(instruction, &origins);
            let results = match instruction.operands.first() {
                Some(Operand::Call(call)) => &call.returns,
                _ => &instruction.operands[..instruction.destination_count()],
            };
            for result in results {
                let origin = if result.as_reg().is_some() { origin } else { origin.scrambled() };
                for_each_register(result, &mut |register| {
                    let joined = origins[register].or(origin);
                    has_changed |= std::mem::replace(&mut origins[register], joined) != joined;
                });
            }
        }
        if !has_changed {
            for (register, origin) in origins.iter() {
                if let Variable(variable) = *origin {
                    pointees[register] = Some(variable);
                }
            }
            break;
        }
    }
    pointees
}
