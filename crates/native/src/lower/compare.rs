//! Comparisons and selections.

use warpcc_ptx::{BoolOp, Comparison, Modifier, Type};

use super::Lowering;
use crate::ir::Term;

fn integer_predicate(comparison: Comparison, signed: bool) -> Option<&'static str> {
    use Comparison::*;
    Some(match (comparison, signed) {
        (Eq, _) => "eq",
        (Ne, _) => "ne",
        (Lt | Lo, true) => "slt",
        (Le | Ls, true) => "sle",
        (Gt | Hi, true) => "sgt",
        (Ge | Hs, true) => "sge",
        (Lt | Lo, false) => "ult",
        (Le | Ls, false) => "ule",
        (Gt | Hi, false) => "ugt",
        (Ge | Hs, false) => "uge",
        _ => return None,
    })
}

fn float_predicate(comparison: Comparison) -> Option<&'static str> {
    use Comparison::*;
    Some(match comparison {
        Eq => "oeq",
        Ne => "one",
        Lt => "olt",
        Le => "ole",
        Gt => "ogt",
        Ge => "oge",
        Equ => "ueq",
        Neu => "une",
        Ltu => "ult",
        Leu => "ule",
        Gtu => "ugt",
        Geu => "uge",
        Num => "ord",
        Nan => "uno",
        Lo | Ls | Hi | Hs => return None,
    })
}

impl<'a> Lowering<'a> {
    pub fn setp(&self) -> Option<()> {
        let (ty, comparison) = (self.ty(), self.comparison()?);
        let (a, b) = (self.source(1)?, self.source(2)?);
        let holds = if ty.is_float() {
            self.number(a, ty)?.is(float_predicate(comparison)?, self.number(b, ty)?)
        } else {
            a.is(integer_predicate(comparison, ty.is_signed())?, b)
        };
        let combine = |outcome: Term<'a>| {
            Some(match self.bool_op() {
                None => outcome,
                Some(BoolOp::And) => outcome & self.source(3)?,
                Some(BoolOp::Or) => outcome | self.source(3)?,
                Some(BoolOp::Xor) => outcome ^ self.source(3)?,
            })
        };
        self.results(combine(holds)?, combine(!holds)?)
    }

    pub fn selp(&self) -> Option<()> {
        let [a, b, choice] = self.sources()?;
        self.result(choice.select(a, b))
    }

    pub fn testp(&self) -> Option<()> {
        let magnitude = self.source(1)?.float().call("fabs", &[]);
        let least_normal =
            if self.ty() == Type::F64 { f64::MIN_POSITIVE } else { f32::MIN_POSITIVE.into() };
        let is_finite = magnitude.is("olt", f64::INFINITY);
        let is_subnormal = magnitude.is("ogt", 0.0) & magnitude.is("olt", least_normal);
        self.result(match self.modifiers.first()? {
            Modifier::Finite => is_finite,
            Modifier::Infinite => magnitude.is("oeq", f64::INFINITY),
            Modifier::Number => !magnitude.is_nan(),
            Modifier::Notanumber => magnitude.is_nan(),
            // Zero counts as normal.
            Modifier::Normal => is_finite & !is_subnormal,
            Modifier::Subnormal => is_subnormal,
            _ => return None,
        })
    }
}
