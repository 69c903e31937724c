//! Wild pointers and other faults.

use std::thread;

use warpcc_cpu::{Access, FaultKind, MemoryKind};

use crate::Test;

const VARIABLES: &str = ".shared .align 16 .b8 tile[256]; .const .align 16 .b8 table[256];";

/// Thread 70 alone adds `distance` to the address in `x`, and then everyone uses it.
fn stray_access(base: &str, distance: i64, access: &str) -> FaultKind {
    let body = format!(
        ".local .align 16 .b8 array[256]; {base};
        setp.eq.u32 p, id, 70; @p add.u64 x, x, {distance}; {access};"
    );
    let fault = Test::new(VARIABLES, &body).fault(2, 64);
    assert_eq!((fault.block, fault.thread), ([1, 0, 0], [6, 0, 0]), "{base}; {access}");
    fault.kind
}

#[test]
fn strays_are_caught_in_every_space() {
    let spaces = [
        ("mov.u64 x, out", ".global", "global"),
        ("mov.u64 x, out", "", "global"),
        ("mov.u64 x, tile", ".shared", "shared"),
        ("cvta.shared.u64 x, tile", "", "shared"),
        ("mov.u64 x, array", ".local", "local"),
        ("cvta.local.u64 x, array", "", "local"),
        ("mov.u64 x, table", ".const", "const"),
        ("mov.u64 x, buffer", ".param", "param"),
    ];
    for (base, suffix, space) in spaces {
        let mut accesses = vec![(format!("ld{suffix}.u64 y, [x]"), false)];
        if !matches!(space, "const" | "param") {
            accesses.push((format!("st{suffix}.v2.u32 [x], {{id, id}}"), true));
        }
        if matches!(space, "global" | "shared") {
            accesses.push((format!("atom{suffix}.add.u64 y, [x], 1"), true));
        }
        for (text, writes) in accesses {
            let fits = |a: Access| (a.space, a.size, a.writes) == (space, 8, writes);
            for distance in [1 << 16, -(1 << 16), 1 << 31] {
                let kind = stray_access(base, distance, &text);
                let borrowed_space = distance < 0 && (suffix.is_empty() || space == "param");
                let right =
                    matches!(kind, FaultKind::IllegalAddress(a) if fits(a) || borrowed_space);
                assert!(right, "{text} at {distance}: {kind}");
            }
            let kind = stray_access(base, 4, &text);
            assert!(matches!(kind, FaultKind::Misaligned(a) if fits(a)), "{text}: {kind}");
        }
    }
}

#[test]
fn a_warp_that_runs_off_the_end_names_its_first_stray_lane() {
    let test = Test::new("", "st.u32 [slot+65436], id;");
    let message = test.fault(1, 32).to_string();
    let end = test.buffer + 4 * Test::WORDS as u64;
    let expected = format!(
        "illegal address: 4-byte global write at {end:#x} in kernel test, block [0, 0, 0], \
         thread [25, 0, 0], at PTX line 11"
    );
    assert_eq!(message, expected);
}

#[test]
fn host_memory_is_out_of_reach_unless_registered() {
    let test = Test::new("", "ld.u64 x, [out]; ld.u32 r2, [x]; st.u32 [out+8], r2; st.u32 [x], 9;");
    let (memory, mut host) = (test.device.memory(), 5u32);
    let address = (&raw mut host).expose_provenance() as u64;
    memory.write(test.buffer, &address.to_le_bytes()).unwrap();
    let illegal =
        |writes| FaultKind::IllegalAddress(Access { space: "global", address, size: 4, writes });
    assert_eq!(test.fault(1, 1).kind, illegal(false));
    for kind in [MemoryKind::RegisteredReadOnly, MemoryKind::Registered] {
        // SAFETY: `host` outlives the registration.
        unsafe { memory.register(address, 4, kind) }.unwrap();
        if kind == MemoryKind::Registered {
            test.run(1, 1);
        } else {
            assert_eq!(test.fault(1, 1).kind, illegal(true));
        }
        memory.free(address).unwrap();
    }
    assert_eq!((host, test.words(3)[2]), (9, 5));
}

#[test]
fn freeing_memory_under_a_kernel_is_a_fault() {
    let test = Test::new("", "AGAIN: st.u32 [slot], 1; bra AGAIN;");
    thread::scope(|scope| {
        let kernel = scope.spawn(|| test.fault(8, 64));
        while test.words(1) == [0] {
            thread::yield_now();
        }
        test.device.memory().free(test.buffer).unwrap();
        assert!(matches!(kernel.join().unwrap().kind, FaultKind::IllegalAddress(_)));
    });
}

#[test]
fn wild_jumps_and_barriers_fault() {
    let kind = |body| Test::new("", body).fault(1, 32).kind;
    let call = "mov.u64 x, 0; SIGNATURE: .callprototype _ (); call x, SIGNATURE;";
    assert_eq!(kind(call), FaultKind::InvalidTarget { target: 0 });
    let jump = "TABLE: .branchtargets END, END; brx.idx id, TABLE; END:";
    assert_eq!(kind(jump), FaultKind::InvalidTarget { target: 2 });
    assert!(matches!(kind("mov.u32 r2, 16; bar.sync r2;"), FaultKind::IllegalInstruction(_)));
}
