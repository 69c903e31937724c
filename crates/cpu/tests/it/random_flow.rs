//! Random control flow, irreducible as often as not, against a model that runs one thread at a
//! time. This holds block ordering, register packing and divergence to the plain meaning.

use std::fmt::Write;

use warpcc_cpu::native::Engine;

use crate::{Test, each_thread};

/// `r0` is the fuel that ends every loop, and `r1` gathers the result. `r2` to `r9` keep their
/// values between blocks; the others only within one.
const FUEL: u32 = 60;

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }
}

/// `r[target] = r[a] * 33 + r[b]`, if there is no guard or bit 0 of the guard register is set.
struct Step {
    guard: Option<usize>,
    target: usize,
    sources: [usize; 2],
}

/// Its steps, then a jump chosen by two bits of a register.
struct Block {
    steps: Vec<Step>,
    selector: usize,
    targets: Vec<usize>,
}

fn random_block(random: &mut Random, index: usize, count: usize) -> Block {
    let mut defined: Vec<usize> = (1..10).collect();
    let mut step = |random: &mut Random| {
        let sources = [(); 2].map(|()| defined[random.below(defined.len())]);
        let target = 1 + random.below(15);
        let guard = (defined.contains(&target) && random.below(3) == 0).then_some(sources[0]);
        defined.push(target);
        Step { guard, target, sources }
    };
    let steps = (0..random.below(6)).map(|_| step(random)).collect();
    let fan_out = [1, 2, 2, 4][random.below(4)];
    let mut target = || match random.below(4) {
        0 => random.below(count + 1),
        _ => (index + 1 + random.below(3)).min(count),
    };
    let targets = (0..fan_out).map(|_| target()).collect();
    Block { steps, selector: 1 + random.below(9), targets }
}

fn body(blocks: &[Block]) -> Result<String, std::fmt::Error> {
    let mut text = format!("mov.u32 r0, {FUEL};\n");
    (1..10).try_for_each(|r| writeln!(text, "mad.lo.u32 r{r}, id, {r}, {r};"))?;
    for (index, Block { steps, selector, targets }) in blocks.iter().enumerate() {
        writeln!(text, "L{index}:")?;
        for Step { guard, target, sources: [a, b] } in steps {
            if let Some(guard) = guard {
                write!(
                    text,
                    "{{ .reg .b32 t; and.b32 t, r{guard}, 1; setp.ne.u32 p, t, 0; }} @p "
                )?;
            }
            writeln!(text, "mad.lo.u32 r{target}, r{a}, 33, r{b};")?;
        }
        if targets.iter().any(|&target| target <= index) {
            writeln!(text, "sub.u32 r0, r0, 1; setp.eq.u32 q, r0, 0; @q bra L{};", blocks.len())?;
        }
        writeln!(text, "{{ .reg .b32 t; bfe.u32 t, r{selector}, 1, {};", targets.len().ilog2())?;
        match targets[..] {
            [a] => writeln!(text, "bra L{a}; }}")?,
            [a, b] => writeln!(text, "setp.eq.u32 p, t, 0; @p bra L{a}; bra L{b}; }}")?,
            [a, b, c, d] => {
                writeln!(text, "T: .branchtargets L{a}, L{b}, L{c}, L{d}; brx.idx t, T; }}")?
            }
            _ => unreachable!(),
        }
    }
    writeln!(text, "L{}: activemask.b32 r0; add.u32 r1, r1, r0;", blocks.len())?;
    Ok(text + "add.u32 r1, r1, r2; st.u32 [slot], r1;")
}

fn model(blocks: &[Block], id: u32) -> u32 {
    let mut r: [u32; 16] = std::array::from_fn(|r| (id + 1) * r as u32);
    let (mut index, mut fuel) = (0, FUEL);
    while let Some(Block { steps, selector, targets }) = blocks.get(index) {
        for &Step { guard, target, sources: [a, b] } in steps {
            if guard.is_none_or(|guard| r[guard] & 1 != 0) {
                r[target] = r[a].wrapping_mul(33).wrapping_add(r[b]);
            }
        }
        fuel -= u32::from(targets.iter().any(|&target| target <= index));
        if fuel == 0 {
            break;
        }
        index = targets[(r[*selector] >> 1) as usize % targets.len()];
    }
    // All lanes must have reconverged at the end.
    r[1].wrapping_add(u32::MAX).wrapping_add(r[2])
}

#[test]
fn random_graphs_mean_what_they_do_in_one_thread() {
    // Each kernel costs a run of Clang.
    let seeds = if crate::ENGINE == Engine::Native { 40 } else { 600 };
    for seed in 0..seeds {
        let mut random = Random(seed);
        let count = 1 + random.below(14);
        let blocks: Vec<_> =
            (0..count).map(|index| random_block(&mut random, index, count)).collect();
        let body = body(&blocks).unwrap();
        let expected = each_thread(64, |id| model(&blocks, id));
        assert_eq!(Test::new("", &body).run(1, 64), expected, "seed {seed}:\n{body}");
    }
}

#[test]
fn lanes_that_continue_early_wait_for_their_iteration() {
    let body = "
        mov.u32 r2, 0; mov.u32 r3, -1;
        AGAIN: activemask.b32 r4; and.b32 r3, r3, r4;
        add.u32 r2, r2, 1;
        setp.eq.u32 p, r2, 600; @p bra DONE;
        setp.lt.u32 p, id, 7; @p bra AGAIN;
        atom.add.u32 r4, [out+4096], 1;
        bra AGAIN;
        DONE: st.u32 [slot], r3;";
    assert_eq!(Test::new("", body).run(1, 32), [u32::MAX; 32]);
}
