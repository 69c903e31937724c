//! The lanes in which a predicate holds.
//!
//! Most branches on a varying value compare an index with a bound, and go one way in all lanes. The
//! first and the last lane then tell, without any vector.

use super::Emitter;
use super::text::{Odds, Val, int32};
use crate::ir::{Binary, Op, Value};

/// `index PREDICATE bound`, or the other way round, where only the index varies, and rises.
struct BoundTest {
    predicate: &'static str,
    operands: [Value; 2],
    index: Value,
    /// How far the last lane's index is from the first's.
    span: u64,
}

impl Emitter<'_> {
    /// The active lanes in which a predicate is true.
    pub fn lanes_where(&self, predicate: Value) -> Val {
        if let Some(holds) = self.uniform(predicate) {
            return self.select(&holds, &self.mask(), &int32(0));
        }
        let node = &self.function.nodes[predicate];
        // The operands of another block's node may be out of reach.
        if node.block == self.block.get() {
            match (node.op, node.args.as_slice()) {
                (Op::Binary(Binary::Xor), &[a, b]) if self.function.as_constant(b) == Some(1) => {
                    return self.binary("xor", &self.lanes_where(a), &self.mask());
                }
                (Op::Binary(op @ (Binary::And | Binary::Or)), &[a, b])
                    if self.is_about_bounds(predicate, 4) =>
                {
                    let name = if op == Binary::And { "and" } else { "or" };
                    return self.binary(name, &self.lanes_where(a), &self.lanes_where(b));
                }
                _ => {}
            }
        }
        match self.bound_test(predicate) {
            Some(test) => self.lanes_within(&test),
            None => self.active_among(&self.vector(predicate)),
        }
    }

    /// Whether it combines only uniform predicates and tests of bounds.
    fn is_about_bounds(&self, predicate: Value, depth: u32) -> bool {
        let node = &self.function.nodes[predicate];
        let combines = matches!(node.op, Op::Binary(Binary::And | Binary::Or));
        self.shape(predicate).is_uniform()
            || self.bound_test(predicate).is_some()
            || (combines
                && depth > 0
                && node.block == self.block.get()
                && node.args.iter().all(|&part| self.is_about_bounds(part, depth - 1)))
    }

    fn bound_test(&self, value: Value) -> Option<BoundTest> {
        let node = &self.function.nodes[value];
        let (Op::Compare(predicate), &[a, b]) = (node.op, node.args.as_slice()) else {
            return None;
        };
        let (index, bound) = if self.shape(b).is_uniform() { (a, b) } else { (b, a) };
        let stride = self.shape(index).as_linear()?.stride;
        let is_suitable = self.shape(bound).is_uniform()
            && node.block == self.block.get()
            && self.type_of(index).bits() >= 32
            && (1..1 << 16).contains(&stride);
        let span = stride as u64 * u64::from(self.target.lanes - 1);
        is_suitable.then_some(BoundTest { predicate, operands: [a, b], index, span })
    }

    fn lanes_within(&self, test: &BoundTest) -> Val {
        let first = self.base(test.index);
        let last = self.binary_with("add", &first, test.span);
        let operands_at = |end: &Val| {
            test.operands.map(|it| if it == test.index { end.clone() } else { self.base(it) })
        };
        let mut is_monotonic = if matches!(test.predicate, "eq" | "ne") {
            // No lane equals a bound that lies outside their range.
            let bound = test.operands[usize::from(test.operands[0] == test.index)];
            let distance = self.binary("sub", &self.base(bound), &first);
            self.compare("ugt", &distance, &distance.with(test.span))
        } else {
            self.compare(if test.predicate.starts_with('s') { "slt" } else { "ult" }, &first, &last)
        };
        let linear = self.shape(test.index).as_linear().expect("the index is linear");
        if let Some(is_exact) = self.is_exact(test.index, linear) {
            is_monotonic = self.binary("and", &is_monotonic, &is_exact);
        }
        let [at_first, at_last] =
            [&first, &last].map(operands_at).map(|[a, b]| self.compare(test.predicate, &a, &b));
        let both = |a: &Val, b: &Val| self.binary("and", a, b);
        let all = both(&is_monotonic, &both(&at_first, &at_last));
        let by_vector = || {
            let [a, b] = test.operands.map(|operand| self.vector(operand));
            vec![self.active_among(&self.compare(test.predicate, &a, &b))]
        };
        let not_all = || {
            let none = self.and_not(&is_monotonic, &self.binary("or", &at_first, &at_last));
            self.choose(&none, Odds::Even, &|| vec![int32(0)], &by_vector)
        };
        self.choose(&all, Odds::Even, &|| vec![self.mask()], &not_all).remove(0)
    }
}
