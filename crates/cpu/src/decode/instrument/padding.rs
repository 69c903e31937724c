//! Telling which loads and stores may move nothing but the padding of a structure.
//!
//! A compiler copies a structure in pieces, and the padding may be a piece of its own. Padding is
//! narrower than the field whose alignment causes it, so such a piece has a wider one beside it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use warpcc_ptx::{Base, Instruction, Opcode, Operand};

/// How far from the padding the wider piece may lie, in bytes.
const NEIGHBOURHOOD: i64 = 64;

type Key = (Opcode, Base);

#[derive(Default)]
pub(super) struct Widths {
    /// Registers that are another plus a constant.
    displaced: FxHashMap<Base, (Base, i64)>,
    /// For each opcode and base address, the widest access at each offset.
    accesses: FxHashMap<Key, BTreeMap<i64, usize>>,
}

impl Widths {
    pub fn new(code: &[Instruction]) -> Self {
        let mut widths = Self::default();
        for instruction in code.iter().filter(|it| matches!(it.opcode, Opcode::Add | Opcode::Or)) {
            if let [Operand::Reg(sum), Operand::Reg(base), constant] =
                instruction.operands.as_slice()
                && let Some(offset) = constant.as_int().filter(|_| sum != base)
            {
                let resolved = widths.resolve(Base::Reg(*base), offset);
                widths.displaced.insert(Base::Reg(*sum), resolved);
            }
        }
        for instruction in code {
            if let Some((key, offset, size)) = widths.access(instruction) {
                let widest = widths.accesses.entry(key).or_default().entry(offset).or_default();
                *widest = size.max(*widest);
            }
        }
        widths
    }

    fn resolve(&self, base: Base, offset: i64) -> (Base, i64) {
        let (base, displacement) = self.displaced.get(&base).copied().unwrap_or((base, 0));
        (base, offset.wrapping_add(displacement))
    }

    fn access(&self, instruction: &Instruction) -> Option<(Key, i64, usize)> {
        let address = instruction.operands.iter().find_map(Operand::as_address)?;
        let (base, offset) = self.resolve(address.base, address.offset);
        let size = instruction.ty().bytes() as usize * instruction.vector_width();
        let is_copy = matches!(instruction.opcode, Opcode::Ld | Opcode::St);
        is_copy.then_some(((instruction.opcode, base), offset, size))
    }

    pub fn may_be_padding(&self, instruction: &Instruction) -> bool {
        self.access(instruction).is_some_and(|(key, offset, size)| {
            let near = offset.saturating_sub(NEIGHBOURHOOD)..=offset.saturating_add(NEIGHBOURHOOD);
            self.accesses[&key].range(near).any(|(_, &width)| width > size)
        })
    }
}
