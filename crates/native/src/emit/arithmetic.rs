//! Operations that work lane by lane: on the bases of linear values, and else on vectors.

use super::Emitter;
use super::lanes::splat;
use super::text::{Type, Val, int32};
use crate::ir::{Binary, Cast, Node, Op, Ty, Value};

const CANONICAL_NAN: u64 = 0x7fff_ffff;

fn binary_name(op: Binary, ty: Ty) -> &'static str {
    match (op, ty.is_float()) {
        (Binary::Add, true) => "fadd",
        (Binary::Sub, true) => "fsub",
        (Binary::Mul, true) => "fmul",
        (Binary::Div { .. }, true) => "fdiv",
        (Binary::Add, _) => "add",
        (Binary::Sub, _) => "sub",
        (Binary::Mul, _) => "mul",
        (Binary::Div { signed: true }, _) => "sdiv",
        (Binary::Div { signed: false }, _) => "udiv",
        (Binary::And, _) => "and",
        (Binary::Or, _) => "or",
        (Binary::Xor, _) => "xor",
        (Binary::Shl, _) => "shl",
        (Binary::Shr { signed: true }, _) => "ashr",
        (Binary::Shr { signed: false }, _) => "lshr",
    }
}

fn cast_name(cast: Cast, to: Ty, from: Ty) -> &'static str {
    match (cast, to.is_float(), from.is_float()) {
        (Cast::Truncate, ..) => "trunc",
        (Cast::Extend { signed: true }, ..) => "sext",
        (Cast::Extend { signed: false }, ..) => "zext",
        (Cast::Reinterpret, ..) => "bitcast",
        (Cast::Convert { .. }, true, true) if to.bits() > from.bits() => "fpext",
        (Cast::Convert { .. }, true, true) => "fptrunc",
        (Cast::Convert { signed: true }, true, false) => "sitofp",
        (Cast::Convert { signed: false }, true, false) => "uitofp",
        (Cast::Convert { signed: true }, false, _) => "fptosi",
        (Cast::Convert { signed: false }, false, _) => "fptoui",
    }
}

impl Emitter<'_> {
    pub fn compute(&self, value: Value, node: &Node) -> Vec<Val> {
        let Some(linear) = self.shape(value).as_linear() else {
            let vectors: Vec<_> = node.args.iter().map(|&argument| self.vector(argument)).collect();
            return vec![self.apply(node, &vectors)];
        };
        let parts: Vec<_> = node.args.iter().map(|&argument| self.parts(argument)).collect();
        if node.op == Op::Select {
            let choose = |(a, b)| self.select(&parts[0][0], a, b);
            return parts[1].iter().zip(&parts[2]).map(choose).collect();
        }
        let bases: Vec<_> = parts.iter().map(|parts| parts[0].clone()).collect();
        let mut result = vec![self.apply(node, &bases)];
        match node.op {
            _ if linear.wraps.is_empty() => {}
            Op::Cast(_) => result.push(bases[0].clone()),
            _ => result.extend(parts.iter().flat_map(|parts| &parts[1..]).cloned()),
        }
        result
    }

    fn apply(&self, node: &Node, operands: &[Val]) -> Val {
        let a = &operands[0];
        match node.op {
            Op::Binary(Binary::Div { signed }) if self.divides_in_doubles(node, a) => {
                self.quotient_by_doubles(a, &operands[1], signed)
            }
            Op::Binary(op) => self.binary(binary_name(op, node.ty), a, &operands[1]),
            Op::Compare(predicate) => self.compare(predicate, a, &operands[1]),
            Op::Cast(cast) => self.convert(cast, a, node.ty),
            Op::Select => self.select(a, &operands[1], &operands[2]),
            Op::Canonical => self.canonical(a),
            Op::KeepNan => {
                let operand = self.convert(Cast::Reinterpret, &operands[1], Ty::F64);
                let quiet = self.binary_with("or", &operands[1], 1 << 51);
                self.select(&self.compare("uno", &operand, &operand), &quiet, a)
            }
            Op::Intrinsic("fneg") => self.op(a.ty, format_args!("fneg {a}")),
            Op::Intrinsic("rsqrt14") => self.estimate_inverse_root(a),
            // Its second operand says that zero is a valid first one.
            Op::Intrinsic("ctlz") => {
                self.intrinsic("ctlz", a.ty, &[a, &Type::from(Ty::BOOL).constant(0)])
            }
            Op::Intrinsic(name) => self.intrinsic(name, a.ty, &Vec::from_iter(operands)),
            op => unreachable!("{op:?} is not arithmetic"),
        }
    }

    /// AVX-512's instruction takes exactly 16 lanes.
    fn estimate_inverse_root(&self, x: &Val) -> Val {
        let estimate = |part: &Val| {
            let all = Type::from(Ty::I16).constant(u64::MAX);
            self.intrinsic("x86.avx512.rsqrt14.ps.512", part.ty, &[part, part, &all])
        };
        let Some(lanes) = x.ty.length else {
            return self.extract(&estimate(&splat(self, x, 16)), &int32(0));
        };
        let part = |start| estimate(&self.shuffle(x, x, start..start + 16));
        self.concatenate(&(0..u64::from(lanes)).step_by(16).map(part).collect::<Vec<_>>())
    }

    fn convert(&self, cast: Cast, a: &Val, to: Ty) -> Val {
        self.cast(cast_name(cast, to, a.ty.element()), a, a.ty.of(to))
    }

    /// The bits of `f32`s, with the GPU's NaN for any other.
    pub fn canonical(&self, bits: &Val) -> Val {
        let number = self.convert(Cast::Reinterpret, bits, Ty::F32);
        self.select(&self.compare("uno", &number, &number), &bits.with(CANONICAL_NAN), bits)
    }

    /// No processor divides vectors of integers. By a constant, LLVM multiplies instead.
    fn divides_in_doubles(&self, node: &Node, dividend: &Val) -> bool {
        let is_narrow = matches!(node.ty, Ty::Int(..=32));
        is_narrow
            && dividend.ty.length.is_some()
            && self.function.as_constant(node.args[1]).is_none()
    }

    /// The quotient of integers of up to 32 bits is exact when taken in `f64`.
    fn quotient_by_doubles(&self, a: &Val, b: &Val, signed: bool) -> Val {
        let [x, y] = [a, b].map(|it| self.convert(Cast::Convert { signed }, it, Ty::F64));
        self.convert(Cast::Convert { signed }, &self.binary("fdiv", &x, &y), a.ty.element())
    }
}
