//! Integer arithmetic.

use warpcc_ptx::{Modifier, Opcode, Type};

use super::Lowering;
use super::moves::unpack;
use crate::ir::{Binary, Term, Ty, Variable};

fn whole_product<'a>(a: Term<'a>, b: Term<'a>, signed: bool) -> Term<'a> {
    let doubled = Ty::Int(2 * a.ty.bits());
    a.resize(doubled, signed) * b.resize(doubled, signed)
}

fn high_product<'a>(a: Term<'a>, b: Term<'a>, signed: bool) -> Term<'a> {
    (whole_product(a, b, signed) >> u64::from(a.ty.bits())).fit(a.ty)
}

/// Division by zero gives all ones, and the one overflowing quotient wraps.
fn divide<'a>(a: Term<'a>, b: Term<'a>, signed: bool, wants_remainder: bool) -> Term<'a> {
    let result = |quotient: Term<'a>| if wants_remainder { a - quotient * b } else { quotient };
    if b.as_constant().is_some_and(|b| b != 0 && b != a.ty.mask()) {
        return result(a.binary(Binary::Div { signed }, b));
    }
    let is_zero = b.is("eq", 0);
    let overflows = a.is("eq", a.ty.sign_bit()) & b.is("eq", u64::MAX);
    let would_trap = if signed { is_zero | overflows } else { is_zero };
    let quotient = a.binary(Binary::Div { signed }, would_trap.select(b.with(1), b));
    is_zero.select(a.with(u64::MAX), result(quotient))
}

impl<'a> Lowering<'a> {
    pub fn integer(&self) -> Option<()> {
        use Opcode::*;
        let is_packed = matches!(self.ty(), Type::U16x2 | Type::S16x2);
        if is_packed || self.has(Modifier::Relu) || self.has(Modifier::Sat) {
            return None;
        }
        if self.has(Modifier::Cc) || matches!(self.opcode, Addc | Subc | Madc) {
            return self.carry_chain();
        }
        let (signed, a) = (self.ty().is_signed(), self.source(1)?);
        let result = match self.opcode {
            Neg => a.with(0) - a,
            Abs => a.max(true, a.with(0) - a),
            Add => a + self.source(2)?,
            Sub => a - self.source(2)?,
            Min => a.min(signed, self.source(2)?),
            Max => a.max(signed, self.source(2)?),
            Div | Rem => divide(a, self.source(2)?, signed, self.opcode == Rem),
            Mul | Mul24 => self.product()?,
            Mad | Mad24 => self.product()? + self.source(3)?,
            Sad => self.sources().map(|[a, b, c]| a.max(signed, b) - a.min(signed, b) + c)?,
            Dp4a => self.dot_product()?,
            _ => return None,
        };
        self.result(result)
    }

    fn product(&self) -> Option<Term<'a>> {
        let (signed, a, b) = (self.ty().is_signed(), self.source(1)?, self.source(2)?);
        let is_high = self.has(Modifier::Hi);
        if matches!(self.opcode, Opcode::Mul24 | Opcode::Mad24) {
            let [a, b] = [a, b].map(|factor| (factor << 8).shift_right(signed, 8));
            let high = || (whole_product(a, b, signed) >> 16).fit(Ty::I32);
            return Some(if is_high { high() } else { a * b });
        }
        Some(match (is_high, self.has(Modifier::Wide)) {
            (true, _) => high_product(a, b, signed),
            (_, true) => whole_product(a, b, signed),
            _ => a * b,
        })
    }

    fn dot_product(&self) -> Option<Term<'a>> {
        let [a, b, sum] = self.sources()?;
        let bytes = |word, ty: Type| {
            unpack(word, Ty::I8).into_iter().map(move |byte| byte.resize(Ty::I32, ty.is_signed()))
        };
        let pairs = bytes(a, self.ty()).zip(bytes(b, self.source_type()));
        Some(pairs.fold(sum, |sum, (x, y)| sum + x * y))
    }

    /// The flag is the adder's carry, as on the GPU: after a subtraction it is set if there was no
    /// borrow.
    fn carry_chain(&self) -> Option<()> {
        use Opcode::*;
        let subtracts = matches!(self.opcode, Sub | Subc);
        let (a, b) = match self.opcode {
            Mad | Madc => (self.product()?, self.source(3)?),
            _ => (self.source(1)?, self.source(2)?),
        };
        let carry_in = match self.opcode {
            Addc | Subc | Madc => self.carry(),
            _ => self.builder.constant(Ty::BOOL, subtracts.into()),
        };
        let partial = a + if subtracts { !b } else { b };
        let sum = partial + carry_in.fit(a.ty);
        let carry_out = partial.is("ult", a) | sum.is("ult", partial);
        self.result(sum)?;
        if self.has(Modifier::Cc) {
            self.builder.set(Variable::Carry, carry_out);
        }
        Some(())
    }
}
