//! Random programs of accesses and barriers, against plain vector clocks that forget nothing.

use crate::Test;
use crate::random_flow::Random;

const THREADS: usize = 128;

#[derive(Clone, Copy)]
enum Step {
    /// The first `threads` threads touch `size` bytes of slot `id ^ distance`, at `offset`.
    Access { writes: bool, threads: usize, distance: usize, offset: usize, size: usize },
    /// Each aligned group of so many threads meets.
    Meet(usize),
}

fn random_step(random: &mut Random) -> Step {
    if random.below(5) < 2 {
        return Step::Meet(2 << random.below(7));
    }
    let size = 1 << random.below(4);
    Step::Access {
        writes: random.below(2) == 0,
        threads: [1, 40, THREADS][random.below(3)],
        distance: (1 << random.below(8)) / 2,
        offset: random.below(8 / size) * size,
        size,
    }
}

fn code(number: usize, step: Step, space: &str) -> String {
    match step {
        Step::Meet(THREADS) => "bar.sync 0;".into(),
        Step::Meet(64) => "shr.u32 r2, id, 6; add.u32 r2, r2, 1; bar.sync r2, 64;".into(),
        Step::Meet(size) => {
            let (first, mask) = (32 - size, u32::MAX >> (32 - size));
            format!("and.b32 r2, id, {first}; shl.b32 r2, {mask}, r2; bar.warp.sync r2;")
        }
        Step::Access { writes, threads, distance, offset, size } => {
            let (bits, place) = (8 * size, format!("[y+{offset}]"));
            // No two steps store the same bytes, which would be no race.
            let value = 0x0101_0101_0101_0101 * (number as u64 + 1);
            let access = match writes {
                true => format!("mov.b64 z, {value}; @p st.{space}.b{bits} {place}, z;"),
                false => format!("@p ld.{space}.b{bits} z, {place};"),
            };
            format!(
                "setp.lt.u32 p, id, {threads}; xor.b32 r2, id, {distance}; \
                 mad.wide.u32 y, r2, 8, x; {access}"
            )
        }
    }
}

fn has_race(steps: &[Step]) -> bool {
    // For each thread, the last step of each other thread that happened before.
    let mut known = vec![[0; THREADS]; THREADS];
    let mut earlier = vec![Vec::<(usize, usize, bool)>::new(); 8 * THREADS];
    for (time, &step) in (1..).zip(steps) {
        match step {
            Step::Meet(size) => {
                for (index, group) in known.chunks_mut(size).enumerate() {
                    let latest = |other| group.iter().map(|it| it[other]).max().unwrap();
                    let mut joined: [usize; THREADS] = std::array::from_fn(latest);
                    joined[index * size..][..size].fill(time);
                    group.fill(joined);
                }
            }
            Step::Access { writes, threads, distance, offset, size } => {
                for (thread, known) in known.iter().enumerate().take(threads) {
                    let races = |&(other, then, wrote): &(usize, usize, bool)| {
                        other != thread && (writes || wrote) && known[other] < then
                    };
                    for accesses in &mut earlier[8 * (thread ^ distance) + offset..][..size] {
                        if accesses.iter().any(races) {
                            return true;
                        }
                        accesses.push((thread, time, writes));
                    }
                }
            }
        }
    }
    false
}

#[test]
fn races_are_reported_where_the_model_has_them() {
    const PROGRAMS: u64 = 1000;
    let mut racy = 0;
    for seed in 0..PROGRAMS {
        let mut random = Random(seed);
        let steps: Vec<_> = (0..3 + random.below(12)).map(|_| random_step(&mut random)).collect();
        let (space, base) = [("shared", "slots"), ("global", "out")][random.below(2)];
        let lines = steps.iter().enumerate().map(|(number, &step)| code(number, step, space));
        let body = format!("mov.u64 x, {base};\n{}", lines.collect::<Vec<_>>().join("\n"));
        let test = Test::new(".shared .align 8 .b8 slots[1024];", &body);
        test.run(1, THREADS as u32);
        let reports = test.device.sanitizer().unwrap().reports();
        let is_reported = reports.iter().any(|report| report.starts_with("race in "));
        assert_eq!(is_reported, has_race(&steps), "seed {seed}:\n{body}\n{reports:#?}");
        racy += u64::from(is_reported);
    }
    assert!((PROGRAMS / 4..PROGRAMS * 3 / 4).contains(&racy), "{racy} have a race");
}
