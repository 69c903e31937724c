//! Floating-point arithmetic that rounds to nearest, in `f32`, `f64` and `f16`.
//!
//! A NaN in `f64` keeps the payload of one NaN operand, as on a GPU, but Clang chooses which.

use warpcc_ptx::{Modifier, Opcode, Rounding, Type};

use super::Lowering;
use super::approximate::flushed_power_of_two;
use super::moves::{pack, unpack};
use crate::InstructionSet;
use crate::ir::{Op, Term, Ty};

pub(super) const LEAST_NORMAL: f64 = f32::MIN_POSITIVE as f64;

/// The `f32`, or the zero of its sign if `is_tiny`.
pub(super) fn zero_if<'a>(is_tiny: Term<'a>, x: Term<'a>) -> Term<'a> {
    is_tiny.select(x.with(0.0).call("copysign", &[x]), x)
}

/// The `f32`, or the zero of its sign if it is subnormal.
pub(super) fn flush(x: Term) -> Term {
    zero_if(x.call("fabs", &[]).is("olt", LEAST_NORMAL), x)
}

/// `a + b` rounded to odd, from the error term of Knuth's two-sum. Rounding that again is harmless.
fn odd_sum<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let sum = a + b;
    let b_part = sum - a;
    let error = (a - (sum - b_part)) + (b - b_part);
    let is_inexact = error.is("one", 0.0);
    let overshot = is_inexact & (error.is("olt", 0.0) ^ sum.is("olt", 0.0));
    ((sum.bits() - overshot.fit(Ty::I32)) | is_inexact.fit(Ty::I32)).float()
}

/// A number wins over a NaN, and -0 is less than +0.
fn extremum<'a>(greater: bool, a: Term<'a>, b: Term<'a>) -> Term<'a> {
    a.call(if greater { "maximumnum" } else { "minimumnum" }, &[b])
}

impl<'a> Lowering<'a> {
    /// Whether the processor converts between `f16` and `f32`.
    pub fn has_halves(&self) -> bool {
        self.scope.target.variant.instruction_set >= InstructionSet::Avx2
    }

    /// The number that the bits of a `ty` stand for after `.ftz`, as an `f32` or an `f64`.
    pub fn number(&self, bits: Term<'a>, ty: Type) -> Option<Term<'a>> {
        match (ty, self.has(Modifier::Ftz)) {
            (Type::F32, true) => Some(flush(bits.float())),
            (Type::F32 | Type::F64, _) => Some(bits.float()),
            (Type::F16, false) if self.has_halves() => Some(bits.float().convert(Ty::F32, true)),
            _ => None,
        }
    }

    /// The bits of a result as a `ty`, after `.sat`. It must be flushed already.
    pub fn finish(&self, mut result: Term<'a>, ty: Type) -> Term<'a> {
        if self.has(Modifier::Sat) {
            let positive = result.is("ogt", 0.0).select(result, 0.0);
            result = positive.is("olt", 1.0).select(positive, 1.0);
        }
        match ty {
            Type::F16 => (!result.is_nan()).select(result.convert(Ty::F16, true).bits(), 0x7fff),
            Type::F32 => result.bits().unary(Op::Canonical, Ty::I32),
            _ => result.bits(),
        }
    }

    pub fn float(&self) -> Option<()> {
        let rare = [Modifier::Oob, Modifier::Relu, Modifier::Xorsign, Modifier::Abs];
        let is_nearest = matches!(self.rounding(), None | Some(Rounding::Rn));
        if !is_nearest || self.types.len() > 1 || rare.iter().any(|&it| self.has(it)) {
            return None;
        }
        if self.opcode == Opcode::Copysign {
            // This moves bits, also those of a NaN. PTX's order is the reverse of C's.
            let [sign, magnitude] = self.sources()?;
            let bit = sign.ty.sign_bit();
            return self.result(sign & bit | magnitude & !bit);
        }
        let sources = (1..self.operands.len()).map(|index| self.source(index));
        let sources: Vec<_> = sources.collect::<Option<_>>()?;
        if self.ty() != Type::F16x2 {
            return self.result(self.one_number(&sources, self.ty())?);
        }
        let half = |index: usize| {
            let halves: Vec<_> = sources.iter().map(|&it| unpack(it, Ty::I16)[index]).collect();
            self.one_number(&halves, Type::F16)
        };
        self.result(pack(&[half(0)?, half(1)?], Ty::I32))
    }

    fn one_number(&self, sources: &[Term<'a>], ty: Type) -> Option<Term<'a>> {
        if self.opcode == Opcode::Ex2 && self.flushes() {
            return Some(self.finish(flushed_power_of_two(sources[0].float()), ty));
        }
        let numbers = sources.iter().map(|&bits| self.number(bits, ty));
        let numbers: Vec<_> = numbers.collect::<Option<_>>()?;
        let result = match self.has(Modifier::Approx) {
            true => self.approximation(&numbers, ty)?,
            false => self.arithmetic(&numbers, ty)?,
        };
        Some(self.finish(result, ty))
    }

    fn flushes(&self) -> bool {
        self.has(Modifier::Ftz) && self.ty() == Type::F32
    }

    /// Under `.ftz` a result is judged as if the exponent had no lower limit, which is how twice
    /// the result is rounded.
    pub fn flush_product(&self, result: Term<'a>, doubled: impl FnOnce() -> Term<'a>) -> Term<'a> {
        if !self.flushes() {
            return result;
        }
        zero_if(doubled().call("fabs", &[]).is("olt", 2.0 * LEAST_NORMAL), result)
    }

    pub fn quotient(&self, a: Term<'a>, b: Term<'a>) -> Term<'a> {
        self.flush_product(a / b, || (a + a) / b)
    }

    fn arithmetic(&self, numbers: &[Term<'a>], ty: Type) -> Option<Term<'a>> {
        use Opcode::*;
        let flush_sum = |sum| if self.flushes() { flush(sum) } else { sum };
        // On the GPU these are arithmetic, which leaves the sign of a NaN alone.
        let keeping_nan = |a: Term<'a>, result: Term<'a>| match ty {
            Type::F64 => {
                self.builder.node(Op::KeepNan, Ty::I64, &[result.bits(), a.bits()]).float()
            }
            _ => result,
        };
        Some(match (self.opcode, numbers) {
            (Add, &[a, b]) => flush_sum(a + b),
            (Sub, &[a, b]) => flush_sum(a - b),
            (Mul, &[a, b]) => self.flush_product(a * b, || (a + a) * b),
            // The product of two halves is exact.
            (Fma, &[a, b, c]) if ty == Type::F16 => odd_sum(a * b, c),
            (Fma | Mad, &[a, b, c]) => {
                self.flush_product(a.call("fma", &[b, c]), || (a + a).call("fma", &[b, c + c]))
            }
            // `div.full` is the correctly rounded quotient too.
            (Div, &[a, b]) => self.quotient(a, b),
            (Rcp, &[a]) => self.quotient(a.with(1.0), a),
            (Sqrt, &[a]) => a.call("sqrt", &[]),
            (Neg, &[a]) => keeping_nan(a, a.call("fneg", &[])),
            (Abs, &[a]) => keeping_nan(a, a.call("fabs", &[])),
            (Min | Max, &[a, b]) if self.has(Modifier::PropagateNan) => {
                a.is("uno", b).select(a + b, extremum(self.opcode == Max, a, b))
            }
            (Min | Max, &[a, b]) => extremum(self.opcode == Max, a, b),
            _ => return None,
        })
    }
}
