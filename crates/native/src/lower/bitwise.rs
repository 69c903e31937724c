//! Logic, shifts and bit fields.

use warpcc_ptx::{Modifier, Opcode};

use super::Lowering;
use super::moves::pack;
use crate::ir::{Binary, Term, Ty};

/// A shift by a 32-bit count, which shifts everything out from the width on.
fn shift<'a>(op: Binary, a: Term<'a>, count: Term<'a>) -> Term<'a> {
    let (last, keeps_sign) = (u64::from(a.ty.bits() - 1), op == Binary::Shr { signed: true });
    match count.as_constant() {
        Some(count) if count <= last || keeps_sign => a.binary(op, count.min(last)),
        Some(_) => a.with(0),
        None if keeps_sign => a.binary(op, count.min(false, last).fit(a.ty)),
        None => count.is("ule", last).select(a.binary(op, (count & last).fit(a.ty)), 0),
    }
}

/// `count` low bits.
fn ones<'a>(like: Term<'a>, count: Term<'a>) -> Term<'a> {
    match count.as_constant() {
        Some(count) => like.with(!u64::MAX.unbounded_shl(count as u32)),
        None => !shift(Binary::Shl, like.with(u64::MAX), count),
    }
}

/// A position or length of `bfe` and `bfi`. PTX defines only the values up to 255.
fn field_operand(ty: Ty, value: Term) -> Term {
    match value.as_constant() {
        _ if ty == Ty::I64 => value,
        Some(constant) => value.with(constant & 0xff),
        None => value & 0xff,
    }
}

fn extract_field<'a>(signed: bool, [a, position, length]: [Term<'a>; 3]) -> Term<'a> {
    let [position, length] = [position, length].map(|value| field_operand(a.ty, value));
    let (shifted, mask) = (shift(Binary::Shr { signed }, a, position), ones(a, length));
    if !signed {
        return shifted & mask;
    }
    let is_negative = (shifted & (mask ^ mask >> 1)).is("ne", 0);
    is_negative.select(shifted | !mask, shifted & mask)
}

fn insert_field([field, base, position, length]: [Term; 4]) -> Term {
    let [position, length] = [position, length].map(|value| field_operand(base.ty, value));
    let mask = shift(Binary::Shl, ones(base, length), position);
    base & !mask | shift(Binary::Shl, field, position) & mask
}

/// Each nibble of the selector picks a byte of `b:a`, and with its top bit only that byte's sign.
fn permute_bytes([a, b, selector]: [Term; 3]) -> Term {
    let byte = |index: u64| {
        let Some(choice) = selector.as_constant().map(|selector| selector >> (4 * index)) else {
            let choice = selector >> (4 * index);
            let word = (choice & 4).is("eq", 0).select(a, b);
            let byte = (word >> ((choice & 3) << 3)).fit(Ty::I8);
            return (choice & 8).is("eq", 0).select(byte, byte.shift_right(true, 7));
        };
        let word = if choice & 4 == 0 { a } else { b };
        let byte = (word >> (8 * (choice & 3))).fit(Ty::I8);
        if choice & 8 == 0 { byte } else { byte.shift_right(true, 7) }
    };
    pack(&[0, 1, 2, 3].map(byte), Ty::I32)
}

/// The function of three inputs whose truth table is `table`, with `a` as the highest index bit.
fn three_input_logic([a, b, c]: [Term; 3], table: i64) -> Term {
    let minterm = |index: i64| {
        let literals = [(a, 4), (b, 2), (c, 1)];
        let [x, y, z] = literals.map(|(input, bit)| if index & bit == 0 { !input } else { input });
        x & y & z
    };
    (0..8).filter(|index| table >> index & 1 != 0).map(minterm).fold(a.with(0), |sum, it| sum | it)
}

impl<'a> Lowering<'a> {
    pub fn bitwise(&self) -> Option<()> {
        use Opcode::*;
        let (signed, a) = (self.ty().is_signed(), self.source(1)?);
        let result = match self.opcode {
            And => match self.source(2)? {
                // As an extension, the analysis of strides sees through it.
                b if a.ty == Ty::I64 && b.as_constant() == Some(u32::MAX.into()) => a.fit(Ty::I32),
                b => a & b,
            },
            Or => a | self.source(2)?,
            Xor => a ^ self.source(2)?,
            Not => !a,
            Shl => shift(Binary::Shl, a, self.source(2)?),
            Shr => shift(Binary::Shr { signed }, a, self.source(2)?),
            Shf => self.funnel_shift()?,
            Popc => a.call("ctpop", &[]),
            Clz => a.call("ctlz", &[]),
            Brev => a.call("bitreverse", &[]),
            Bfind => self.find_highest_bit(a),
            Bfe => extract_field(signed, self.sources()?),
            Bfi => insert_field(self.sources()?),
            Prmt if self.modifiers.is_empty() => permute_bytes(self.sources()?),
            Lop3 if self.operands.len() == 5 => {
                let inputs = [a, self.source(2)?, self.source(3)?];
                three_input_logic(inputs, self.operands[4].as_int()?)
            }
            _ => return None,
        };
        self.result(result)
    }

    fn funnel_shift(&self) -> Option<Term<'a>> {
        let ([low, high, count], left) = (self.sources()?, self.has(Modifier::L));
        let wrapped = high.call(if left { "fshl" } else { "fshr" }, &[low, count]);
        if !self.has(Modifier::Clamp) {
            return Some(wrapped);
        }
        Some(count.is("ult", 32).select(wrapped, if left { low } else { high }))
    }

    fn find_highest_bit(&self, a: Term<'a>) -> Term<'a> {
        let last = u64::from(a.ty.bits() - 1);
        let significant = if self.ty().is_signed() { a ^ a.shift_right(true, last) } else { a };
        let zeros = significant.call("ctlz", &[]).fit(Ty::I32);
        let found = if self.has(Modifier::Shiftamt) { zeros } else { zeros.with(last) - zeros };
        significant.is("ne", 0).select(found, u64::MAX)
    }
}
