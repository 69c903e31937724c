//! `cvt`. An integer result is extended to the width of its register.

use warpcc_ptx::{Modifier, Rounding, Type};

use super::Lowering;
use super::float::{LEAST_NORMAL, zero_if};
use super::moves::pack;
use super::operands::bits_of;
use crate::ir::{Term, Ty};

/// Rounds an `f32` to its upper 16 bits.
fn to_bfloat(x: Term) -> Term {
    let bits = x.bits();
    let rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    (!x.is_nan()).select(rounded, 0x7fff).fit(Ty::I16)
}

impl<'a> Lowering<'a> {
    pub fn convert(&self) -> Option<()> {
        let (to, from) = (self.ty(), self.source_type());
        if self.has(Modifier::Relu) || self.has(Modifier::Satfinite) || from.bits() < 8 {
            return None;
        }
        let source = |index: usize| self.scope.value(self.operands.get(index)?, from);
        let result = match (to, from.is_float()) {
            (Type::F16x2 | Type::Bf16x2, _) if from == Type::F32 => {
                let half = if to == Type::F16x2 { Type::F16 } else { Type::Bf16 };
                let one = |index| self.float_to_float(source(index)?, half, from);
                pack(&[one(2)?, one(1)?], Ty::I32)
            }
            (_, true) if to.is_float() => self.float_to_float(source(1)?, to, from)?,
            (_, true) => self.float_to_int(self.number(source(1)?, from)?, to)?,
            (Type::F32 | Type::F64, false) if self.rounding() == Some(Rounding::Rn) => {
                let number = source(1)?.convert(Ty::Float(to.bits()), from.is_signed());
                if self.has(Modifier::Sat) { self.finish(number, to) } else { number.bits() }
            }
            (_, false) if to.is_integer() && !self.has(Modifier::Sat) => {
                source(1)?.resize(bits_of(to), from.is_signed())
            }
            _ => return None,
        };
        self.result(result)
    }

    fn integral(&self, x: Term<'a>) -> Option<Term<'a>> {
        let function = match self.rounding()? {
            Rounding::Rni => "roundeven",
            Rounding::Rzi => "trunc",
            Rounding::Rmi => "floor",
            Rounding::Rpi => "ceil",
            _ => return None,
        };
        Some(x.call(function, &[]))
    }

    /// Clamps to the type's range. A NaN gives zero, or only the top bit if either type has 64 bits.
    fn float_to_int(&self, x: Term<'a>, to: Type) -> Option<Term<'a>> {
        let (ty, signed, x) = (bits_of(to), to.is_signed(), self.integral(x)?);
        let (least, greatest) =
            if signed { (ty.sign_bit(), ty.sign_bit() - 1) } else { (0, ty.mask()) };
        let limit = 2f64.powi((ty.bits() - u32::from(signed)) as i32);
        let (is_above, is_below) =
            (x.is("oge", limit), x.is("olt", if signed { -limit } else { 0.0 }));
        let of_nan = if ty == Ty::I64 || x.ty == Ty::F64 { ty.sign_bit() } else { 0 };
        // Out of range the conversion is poison, which a selection of another value hides.
        let result = (!is_below).select(x.convert(ty, signed), least);
        Some((!x.is_nan()).select((!is_above).select(result, greatest), of_nan))
    }

    fn float_to_float(&self, bits: Term<'a>, to: Type, from: Type) -> Option<Term<'a>> {
        let (flushes, saturates) = (self.has(Modifier::Ftz), self.has(Modifier::Sat));
        if !matches!(self.rounding(), None | Some(Rounding::Rn)) {
            let is_covered = to == from && to.bits() >= 32;
            let result = self.integral(self.number(bits, from).filter(|_| is_covered)?)?;
            return Some(self.finish(result, to));
        }
        let is_plain = !flushes && !saturates;
        Some(match (to, from) {
            (Type::F32, Type::F32) if is_plain => bits,
            (Type::F32, Type::Bf16) if is_plain => bits.fit(Ty::I32) << 16,
            (Type::Bf16, Type::F32) if is_plain => to_bfloat(bits.float()),
            (Type::F32, Type::F32 | Type::F16) => self.finish(self.number(bits, from)?, to),
            // The conversion to `f16` ignores `.ftz`.
            (Type::F16, Type::F32) if self.has_halves() => self.finish(bits.float(), to),
            (Type::F64, Type::F32) if !saturates => {
                // From the bits as they stand, or after `.ftz` from the GPU's own NaN.
                let number = self.number(bits, from)?;
                let number = if flushes { self.finish(number, from).float() } else { number };
                number.convert(Ty::F64, true).bits()
            }
            (Type::F32, Type::F64) if !saturates => {
                let (wide, single) = (bits.float(), bits.float().convert(Ty::F32, true));
                let doubled = (wide + wide).convert(Ty::F32, true).call("fabs", &[]);
                let is_tiny = doubled.is("olt", 2.0 * LEAST_NORMAL);
                if flushes { zero_if(is_tiny, single).bits() } else { single.bits() }
            }
            _ => return None,
        })
    }
}
