//! How a value differs between lanes, and what each operation makes of that.
//!
//! Shapes speak only of the lanes that are active together where the value is defined.

use smallvec::SmallVec;

use crate::ir::{Binary, Cast, Ty};

/// A value with more wraps than this is cheaper to keep as a vector.
const MAX_WRAPS: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Not yet reached by the analysis.
    #[default]
    Unknown,
    Linear(Linear),
    Varying,
}

/// `base + stride × lane`, in wrapping arithmetic, plus the errors of its wraps. Code keeps only
/// scalars: the base, and the 32-bit base of each wrap. With no stride or wrap it is uniform.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Linear {
    pub stride: i64,
    /// The bits that are known to be zero in the base.
    pub zeros: u64,
    pub wraps: SmallVec<[Wrap; 1]>,
}

/// A linear 32-bit value that was extended to 64 bits and then multiplied by `scale`. That is
/// linear too unless it wraps around between two lanes, which code tests for where it matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Wrap {
    pub stride: i64,
    pub signed: bool,
    pub scale: i64,
}

/// An operand, as far as the rules need it.
#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub shape: &'a Linear,
    pub constant: Option<u64>,
}

fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

impl Shape {
    pub fn uniform(zeros: u64) -> Self {
        Self::Linear(Linear { zeros, ..Linear::default() })
    }

    pub fn is_uniform(&self) -> bool {
        self.as_linear().is_some_and(Linear::is_uniform)
    }

    pub fn as_linear(&self) -> Option<&Linear> {
        match self {
            Self::Linear(linear) => Some(linear),
            _ => None,
        }
    }

    /// The shape of a value that is one or the other, in all lanes alike.
    pub(super) fn meet(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Unknown, known) | (known, Self::Unknown) => known.clone(),
            (Self::Linear(a), Self::Linear(b)) if a.stride == b.stride && a.wraps == b.wraps => {
                Self::Linear(Linear { zeros: a.zeros & b.zeros, ..a.clone() })
            }
            _ => Self::Varying,
        }
    }
}

impl Linear {
    pub fn is_uniform(&self) -> bool {
        self.stride == 0 && self.wraps.is_empty()
    }

    /// The bits that hold the lane, if the value is `base | stride × lane` and they do not reach
    /// the sign bit.
    pub fn lane_field(&self, ty: Ty, lanes: u32) -> Option<u64> {
        let field = (self.stride as u64).checked_mul(u64::from(lanes - 1))?;
        let is_apart = self.zeros & field == field && field < ty.sign_bit();
        (is_apart && self.stride.count_ones() == 1 && self.wraps.is_empty()).then_some(field)
    }

    /// The bits that may differ between lanes.
    fn varying_bits(&self, ty: Ty, lanes: u32) -> u64 {
        let of_wraps = self.wraps.iter().map(|wrap| 32 + wrap.scale.trailing_zeros());
        let lowest = of_wraps.fold(self.stride.trailing_zeros(), u32::min);
        self.lane_field(ty, lanes).unwrap_or(ty.mask() & !low_bits(lowest))
    }

    fn scaled(&self, factor: i64, ty: Ty) -> Self {
        let scale = |wrap: &Wrap| Wrap { scale: wrap.scale.wrapping_mul(factor), ..*wrap };
        let stride = ty.sign_extend(self.stride.wrapping_mul(factor) as u64);
        Self { stride, zeros: 0, wraps: self.wraps.iter().map(scale).collect() }
    }

    fn plus(&self, other: &Self, ty: Ty) -> Option<Self> {
        let stride = ty.sign_extend(self.stride.wrapping_add(other.stride) as u64);
        let wraps: SmallVec<_> = self.wraps.iter().chain(&other.wraps).copied().collect();
        (wraps.len() <= MAX_WRAPS).then_some(Self { stride, zeros: 0, wraps })
    }
}

/// The known zeros of `op` on two bases.
fn zeros_of(op: Binary, ty: Ty, a: Operand, b: Operand) -> u64 {
    let (x, y) = (a.shape.zeros, b.shape.zeros);
    let zeros = match (op, b.constant) {
        (Binary::Add, _) if !x & !y & ty.mask() == 0 => x & y,
        (Binary::Add | Binary::Sub, _) => low_bits((x & y).trailing_ones()),
        (Binary::Mul, _) => low_bits(x.trailing_ones() + y.trailing_ones()),
        (Binary::And, _) => x | y,
        (Binary::Or | Binary::Xor, _) => x & y,
        (Binary::Shl, Some(count)) => !(!x << count),
        (Binary::Shl, None) => low_bits(x.trailing_ones()),
        (Binary::Shr { signed: true }, Some(count)) => (ty.sign_extend(x) >> count) as u64,
        (Binary::Shr { signed: false }, Some(count)) => !((!x & ty.mask()) >> count),
        _ => 0,
    };
    zeros & ty.mask()
}

/// The result of an integer operation of at most 64 bits, whose base is `op` on the bases.
pub(super) fn binary(op: Binary, ty: Ty, lanes: u32, a: Operand, b: Operand) -> Option<Linear> {
    let commutes = matches!(op, Binary::Mul | Binary::And | Binary::Or | Binary::Xor);
    let (a, b) = if commutes && !b.shape.is_uniform() { (b, a) } else { (a, b) };
    let (x, y) = (a.shape, b.shape);
    let (varying, possible_ones) = (x.varying_bits(ty, lanes), !y.zeros);
    let mut result = match (op, b.constant) {
        _ if x.is_uniform() && y.is_uniform() => Linear::default(),
        (Binary::Add, _) => x.plus(y, ty)?,
        (Binary::Sub, _) => x.plus(&y.scaled(-1, ty), ty)?,
        _ if !y.is_uniform() => return None,
        (Binary::Mul, Some(factor)) => x.scaled(factor as i64, ty),
        (Binary::Shl, Some(count)) => x.scaled(1 << count, ty),
        (Binary::And, _) if possible_ones & varying == 0 => Linear::default(),
        (Binary::And, Some(kept)) if kept & varying == varying => x.clone(),
        (Binary::Or | Binary::Xor, _) if possible_ones & varying == 0 => x.clone(),
        (Binary::Shr { .. }, Some(count)) if varying >> count == 0 => Linear::default(),
        (Binary::Shr { .. }, Some(count))
            if x.lane_field(ty, lanes)? & low_bits(count as u32) == 0 =>
        {
            Linear { stride: x.stride >> count, ..Linear::default() }
        }
        _ => return None,
    };
    result.zeros = zeros_of(op, ty, a, b);
    Some(result)
}

/// The result of a cast between integers of at most 64 bits.
pub(super) fn cast(cast: Cast, to: Ty, from: Ty, lanes: u32, a: &Linear) -> Option<Linear> {
    let Cast::Extend { signed } = cast else {
        let (stride, zeros) = (to.sign_extend(a.stride as u64), a.zeros & to.mask());
        // A wrap adds multiples of 2^32.
        return Some(Linear { stride, zeros, wraps: SmallVec::new() });
    };
    let zeros = if signed { from.sign_extend(a.zeros) as u64 } else { a.zeros | !from.mask() };
    let mut result = Linear { zeros: zeros & to.mask(), ..a.clone() };
    if !a.is_uniform() && a.lane_field(from, lanes).is_none() {
        if from != Ty::I32 {
            return None;
        }
        result.wraps.push(Wrap { stride: a.stride, signed, scale: 1 });
    }
    Some(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LANES: u32 = 16;

    /// A linear value without wraps, with its base, of which only some zeros are known.
    fn sample(rng: &mut fastrand::Rng, ty: Ty) -> (Linear, u64) {
        let stride = [0, 0, 1, 1, 2, 4, 3, -1, -8, 1 << 12][rng.usize(..10)];
        let base = (rng.u64(..) >> rng.u32(..64) << rng.u32(..12)) & ty.mask();
        let known = if rng.bool() { u64::MAX } else { rng.u64(..) };
        (Linear { stride, zeros: !base & known & ty.mask(), ..Linear::default() }, base)
    }

    fn evaluate(op: Binary, ty: Ty, a: u64, b: u64) -> u64 {
        let (a, b) = (a & ty.mask(), b & ty.mask());
        let result = match op {
            Binary::Add => a.wrapping_add(b),
            Binary::Sub => a.wrapping_sub(b),
            Binary::Mul => a.wrapping_mul(b),
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::Shl => a << b,
            Binary::Shr { signed: true } => (ty.sign_extend(a) >> b) as u64,
            _ => a >> b,
        };
        result & ty.mask()
    }

    #[test]
    fn a_predicted_shape_holds_in_every_lane() {
        use Binary::*;
        let ops = [Add, Sub, Mul, And, Or, Xor, Shl, Shr { signed: true }, Shr { signed: false }];
        let (mut rng, mut strided) = (fastrand::Rng::with_seed(7), 0);
        for _ in 0..200_000 {
            let (op, ty) =
                (ops[rng.usize(..ops.len())], [Ty::I16, Ty::I32, Ty::I64][rng.usize(..3)]);
            let ((x, a), (mut y, mut b)) = (sample(&mut rng, ty), sample(&mut rng, ty));
            if matches!(op, Shl | Shr { .. }) {
                b = rng.u64(..u64::from(ty.bits()));
                y = Linear { zeros: !b & ty.mask(), ..Linear::default() };
            }
            let constant = (y.is_uniform() && rng.bool()).then_some(b);
            let operands = [Operand { shape: &x, constant: None }, Operand { shape: &y, constant }];
            let Some(result) = binary(op, ty, LANES, operands[0], operands[1]) else { continue };
            strided += usize::from(!x.is_uniform());
            let base = evaluate(op, ty, a, b);
            assert_eq!(base & result.zeros, 0, "{op:?} of {x:?} {a:#x} and {y:?} {b:#x}");
            for lane in 0..i64::from(LANES) {
                let at =
                    |it: &Linear, base: u64| base.wrapping_add_signed(it.stride.wrapping_mul(lane));
                let expected = evaluate(op, ty, at(&x, a), at(&y, b));
                assert_eq!(at(&result, base) & ty.mask(), expected, "{op:?} of {x:?} and {y:?}");
            }
        }
        assert!(strided > 40_000, "only {strided} strided results were predicted");
    }
}
