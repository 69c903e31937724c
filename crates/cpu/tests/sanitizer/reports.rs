//! What the sanitizer says of PTX that compilers do not readily make, and its limits. The faults
//! of CUDA programs are in `tests/sanitizer`.

use std::thread;
use std::time::Duration;

use warpcc_cpu::FaultKind;

use crate::Test;

fn reports(test: &Test) -> Vec<String> {
    test.device.sanitizer().unwrap().reports()
}

#[test]
fn a_report_leads_from_a_header_to_the_users_lines() {
    let declarations = r#"
        .file 1 "main.cu"
        .file 2 "/usr/include/cub/load.cuh"
        .section .debug_str { name: .b8 102, 0 }
        .func fetch(.reg .b64 address) {
            .reg .b32 value;
            .loc 1 10 3
            .loc 2 77 5, function_name name, inlined_at 1 10 3
            ld.u32 value, [address];
        }"#;
    let test = Test::new(declarations, ".loc 1 20 9\n sub.u64 x, out, 4; call fetch, (x);");
    assert!(matches!(test.fault(1, 1).kind, FaultKind::IllegalAddress(_)));
    let expected = "\
out-of-bounds read in kernel test
  4-byte read at /usr/include/cub/load.cuh:77:5
    inlined at main.cu:10:3
    in function fetch
    called at main.cu:20:9
    by thread (0,0,0) of block (0,0,0)
  the address is at offset -4 of an allocation of device memory (65536 bytes)";
    assert_eq!(reports(&test), [expected]);
}

#[test]
fn findings_beyond_the_limit_are_only_counted() {
    let test = Test::new(".shared .b32 word;", &"st.shared.u32 [word+4], 1;\n".repeat(130));
    test.run(3, 1);
    test.run(1, 1);
    assert_eq!((reports(&test).len(), test.device.sanitizer().unwrap().count()), (100, 130));
}

#[test]
fn only_the_used_part_of_a_widened_load_counts() {
    let load = "ld.shared.v4.u32 {r2, r3, r4, r5}, [three];";
    let fill = "st.shared.v2.u32 [three], {id, id}; st.shared.u32 [three+8], 0;";
    for (used, count) in [("r4", 0), ("r5", 1)] {
        let body = format!("{fill} {load} st.u32 [slot], {used};");
        let test = Test::new(".shared .align 16 .b32 three[3];", &body);
        test.run(1, 1);
        assert_eq!(reports(&test).len(), count, "{used}");
    }
}

#[test]
fn an_undefined_value_that_is_set_aside_is_no_finding() {
    let load = "ld.shared.u32 r2, [junk]; add.u32 r2, r2, 1; setp.eq.u32 p, r2, 5;";
    let uses = [
        "selp.u32 r3, r2, 0, q; st.u32 [slot], r3;",
        "and.pred p, p, q; @p st.u32 [slot], 1;",
        "or.pred p, p, !q; @p st.u32 [slot], 1;",
        "@!q mov.u32 r2, 0; st.u32 [slot], r2;",
    ];
    for (code, choosers) in uses.iter().flat_map(|code| [(code, 0), (code, 1)]) {
        let body = format!("setp.lt.u32 q, id, {choosers}; {load} {code}");
        let test = Test::new(".shared .b32 junk;", &body);
        test.run(1, 32);
        assert_eq!(reports(&test).len(), choosers, "{code}");
    }
}

#[test]
fn a_full_heap_takes_its_blocks_back_from_quarantine() {
    let declarations = "
        .extern .func (.param .b64 block) malloc(.param .b64 size);
        .extern .func free(.param .b64 block);";
    let body = "
        .param .b64 size, block;
        st.param.b64 [size], 100; call (block), malloc, (size); ld.param.b64 x, [block];
        st.u32 [x], id; call free, (block);";
    let test = Test::new(declarations, body);
    assert!(test.device.set_heap_size(4096));
    test.run(20, 16);
    assert_eq!(reports(&test), [""; 0]);
}

/// Each block fences, takes a ticket and reads all that the one before it wrote.
#[test]
fn order_carries_through_a_long_chain_of_blocks() {
    let body = "
        setp.eq.u32 p, id, 0; add.u64 x, slot, 4;
        WAIT: ld.volatile.u32 r2, [out]; setp.ne.u32 q, r2, id; @q bra WAIT;
        mov.u32 r3, 0; @!p ld.u32 r3, [slot]; @!p ld.u32 r4, [out+4];
        add.u32 r3, r3, 1; st.u32 [x], r3;
        FENCE atom.add.u32 r2, [out], 1;";
    for (fence, is_racy) in [("membar.gl;", false), ("membar.cta;", true)] {
        let test = Test::new("", &body.replace("FENCE", fence));
        assert_eq!(test.run(16_000, 1).last(), Some(&15_999));
        assert_eq!(!reports(&test).is_empty(), is_racy);
    }
}

#[test]
fn a_wait_that_can_end_is_no_deadlock() {
    let until_later = "
        mov.u64 x, %clock64; add.u64 x, x, 30000000;
        WAIT: nanosleep.u32 1; mov.u64 y, %clock64; setp.lt.u64 p, y, x; mov.u64 y, 0; @p bra WAIT;";
    Test::new("", until_later).run(1, 32);
    let counting = "
        mov.u32 r2, 0;
        WAIT: nanosleep.u32 1; add.u32 r2, r2, 1; setp.lt.u32 p, r2, 2000; @p bra WAIT;";
    Test::new("", counting).run(1, 32);

    // The host is slower than a deadlock's verdict, but it is not waiting for the device.
    let test = Test::new("", "WAIT: ld.volatile.u32 r2, [out]; setp.eq.u32 p, r2, 0; @p bra WAIT;");
    thread::scope(|scope| {
        scope.spawn(|| test.run(2, 32));
        thread::sleep(Duration::from_millis(2300));
        test.device.memory().write(test.buffer, &[1]).unwrap();
    });
    assert_eq!(reports(&test), [""; 0]);
}

#[test]
fn a_loop_that_changes_nothing_is_a_deadlock() {
    let test = Test::new("", "AGAIN: xor.b32 r2, r2, 1; bra AGAIN;");
    assert_eq!(test.fault(1, 1).kind, FaultKind::Deadlock);
    assert!(reports(&test)[0].contains("endless loop"), "{:?}", reports(&test));
}
