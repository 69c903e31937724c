//! Vector clocks over all the threads of a grid.
//!
//! A clock says, for each thread, up to which time its accesses happened before. Grids have
//! millions of threads, so it is an immutable radix tree with entries for warps and for whole
//! blocks. Clocks that derive from each other share their nodes, and joining them costs only as
//! much as they differ.

use std::rc::Rc;

use crate::lanes::{LANES, Row};

#[derive(Clone, Default)]
pub(super) struct Clock(Option<Rc<Node>>);

/// Covers the keys that agree with `prefix` in all but their lowest `height` bits.
struct Node {
    prefix: u64,
    height: u32,
    body: Body,
}

enum Body {
    /// A time for each lane.
    Leaf(Box<[u32; LANES]>),
    /// By the highest of the bits in which the keys differ.
    Fork([Rc<Node>; 2]),
}

/// The entry after a block's warps stands for all its threads.
const WHOLE_BLOCK: usize = 32;

fn key(block: u32, warp: usize) -> u64 {
    u64::from(block) << 6 | warp as u64
}

impl Clock {
    fn leaf(prefix: u64, times: [u32; LANES]) -> Self {
        Self(Some(Rc::new(Node { prefix, height: 0, body: Body::Leaf(Box::new(times)) })))
    }

    pub fn of_lanes(block: u32, warp: usize, times: &Row) -> Self {
        Self::leaf(key(block, warp), times.0)
    }

    pub fn of_block(block: u32, time: u32) -> Self {
        Self::leaf(key(block, WHOLE_BLOCK), [time; LANES])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether what a thread did at `time` happened before.
    #[inline]
    pub fn covers(&self, block: u32, thread: usize, time: u32) -> bool {
        let Some(root) = &self.0 else { return false };
        let covers =
            |warp| root.times(key(block, warp)).is_some_and(|it| it[thread % LANES] >= time);
        covers(WHOLE_BLOCK) || covers(thread / LANES)
    }

    /// Adds what `other` knows.
    pub fn join(&mut self, other: &Self) {
        let Some(theirs) = &other.0 else { return };
        self.0 = Some(self.0.as_ref().map_or_else(|| Rc::clone(theirs), |ours| join(ours, theirs)));
    }
}

impl Node {
    fn spans(&self, key: u64) -> bool {
        (self.prefix ^ key) >> self.height == 0
    }

    fn side(&self, key: u64) -> usize {
        (key >> (self.height - 1) & 1) as usize
    }

    fn times(&self, key: u64) -> Option<&[u32; LANES]> {
        match &self.body {
            _ if !self.spans(key) => None,
            Body::Leaf(times) => Some(times),
            Body::Fork(children) => children[self.side(key)].times(key),
        }
    }

    fn has_children(&self, wanted: &[Rc<Node>; 2]) -> bool {
        let Body::Fork(children) = &self.body else { return false };
        Rc::ptr_eq(&children[0], &wanted[0]) && Rc::ptr_eq(&children[1], &wanted[1])
    }
}

/// Returns one of the two if it will do. If both will, every join picks the same, so that equal
/// nodes become one and need not be compared again.
fn join(a: &Rc<Node>, b: &Rc<Node>) -> Rc<Node> {
    if Rc::ptr_eq(a, b) {
        return Rc::clone(a);
    }
    let (other, favoured) = if Rc::as_ptr(a) > Rc::as_ptr(b) { (a, b) } else { (b, a) };
    let (tall, short) =
        if other.height > favoured.height { (other, favoured) } else { (favoured, other) };
    let Node { prefix, height, .. } = **tall;
    if !tall.spans(short.prefix) {
        let height = u64::BITS - (prefix ^ short.prefix).leading_zeros();
        let children = if prefix < short.prefix { [tall, short] } else { [short, tall] };
        return Rc::new(Node { prefix, height, body: Body::Fork(children.map(Rc::clone)) });
    }
    let children = match (&other.body, &favoured.body, &tall.body) {
        (Body::Leaf(a), Body::Leaf(b), _) => {
            let times = std::array::from_fn(|lane| a[lane].max(b[lane]));
            return match times {
                _ if times == **b => Rc::clone(favoured),
                _ if times == **a => Rc::clone(other),
                _ => Rc::new(Node { prefix, height, body: Body::Leaf(Box::new(times)) }),
            };
        }
        (Body::Fork(a), Body::Fork(b), _) if other.height == favoured.height => {
            [join(&a[0], &b[0]), join(&a[1], &b[1])]
        }
        (.., Body::Fork(children)) => {
            let (mut children, side) = (children.clone(), tall.side(short.prefix));
            children[side] = join(&children[side], short);
            children
        }
        (.., Body::Leaf(_)) => unreachable!("a leaf is no taller than a fork"),
    };
    match [favoured, other].into_iter().find(|node| node.has_children(&children)) {
        Some(node) => Rc::clone(node),
        None => Rc::new(Node { prefix, height, body: Body::Fork(children) }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_agree_with_plain_vectors() {
        const BLOCKS: usize = 9;
        const THREADS: usize = 3 * LANES;
        let mut state = 1u32;
        let mut random = |limit: usize| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 8) as usize % limit
        };
        let mut clocks = vec![(Clock::default(), [[0; THREADS]; BLOCKS]); 12];
        for _ in 0..300 {
            let (block, time) = (random(BLOCKS), random(200) as u32 + 1);
            let mut plain = [[0; THREADS]; BLOCKS];
            let (clock, plain) = match random(8) {
                0 => {
                    plain[block] = [time / 4; THREADS];
                    (Clock::of_block(block as u32 * 77, time / 4), plain)
                }
                1..5 => {
                    let (warp, times) = (random(3), Row::from_fn(|_| random(200) as u32));
                    plain[block][warp * LANES..][..LANES].copy_from_slice(&times.0);
                    (Clock::of_lanes(block as u32 * 77, warp, &times), plain)
                }
                _ => clocks[random(12)].clone(),
            };
            let (joined, expected) = &mut clocks[random(12)];
            joined.join(&clock);
            for (block, thread) in (0..BLOCKS * THREADS).map(|n| (n / THREADS, n % THREADS)) {
                let known = &mut expected[block][thread];
                *known = plain[block][thread].max(*known);
                assert_eq!(joined.covers(block as u32 * 77, thread, time), time <= *known);
            }
        }
    }
}
