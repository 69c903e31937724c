//! Threads that wait for each other, atomics across cores, and deadlock.

use std::thread;

use warpcc_cpu::FaultKind;

use crate::{Test, each_thread};

#[test]
fn every_thread_gets_a_global_lock() {
    let body = "
        WAIT: atom.cas.b32 r2, [out], 0, 1; setp.ne.u32 p, r2, 0; @p bra WAIT;
        ld.u32 r3, [out+4]; add.u32 r3, r3, 1; st.u32 [out+4], r3;
        membar.gl; atom.exch.b32 r2, [out], 0;";
    assert_eq!(Test::new("", body).run(20, 96)[..2], [0, 1920]);
}

#[test]
fn a_wait_that_always_sees_something_new_still_yields() {
    let body = "
        setp.eq.u32 p, id, 5; @p bra SIGNAL;
        WAIT: atom.add.u32 r2, [out+4], 1;
        ld.volatile.u32 r2, [out]; setp.eq.u32 p, r2, 0; @p bra WAIT;
        SIGNAL: st.volatile.u32 [out], 1;";
    assert_eq!(Test::new("", body).run(1, 8)[0], 1);
}

#[test]
fn a_wait_on_a_plain_load_still_yields() {
    let body = "
        setp.eq.u32 p, id, 1; @p bra SIGNAL;
        WAIT: ld.u32 r2, [out]; setp.eq.u32 p, r2, 0; @p bra WAIT;
        SIGNAL: st.u32 [out], 1;";
    assert_eq!(Test::new("", body).run(1, 2)[0], 1);
}

#[test]
fn each_thread_waits_for_a_later_one_across_resident_blocks() {
    let body = "
        setp.eq.u32 p, id, 479; mov.u32 r2, 0; @p bra SIGNAL;
        WAIT: nanosleep.u32 20; ld.acquire.gpu.u32 r2, [slot+4]; setp.eq.u32 p, r2, 0; @p bra WAIT;
        SIGNAL: add.u32 r2, r2, 1; st.release.gpu.u32 [slot], r2;";
    assert_eq!(Test::new("", body).run(12, 40), each_thread(480, |id| 480 - id));
}

#[test]
fn all_resident_blocks_pass_a_grid_barrier() {
    let body = "
        mov.u32 r2, %tid.x; setp.ne.u32 p, r2, 0; @p bra JOIN;
        red.add.u32 [out+60000], 1;
        WAIT: ld.volatile.u32 r3, [out+60000]; setp.lt.u32 p, r3, 96; @p bra WAIT;
        JOIN: bar.sync 0; ld.volatile.u32 r3, [out+60000]; st.u32 [slot], r3;";
    assert_eq!(Test::new("", body).run(96, 64), [96; 96 * 64]);
}

/// Lane 0 waits for lane 5, so the warp runs in pieces. Lanes 2 to 31 reach the second shuffle while
/// lanes 0 and 1 are at the first, and must not be matched with them.
#[test]
fn shuffles_with_different_members_do_not_complete_each_other() {
    let body = "
        setp.ne.u32 p, id, 0; @p bra SIGNAL;
        WAIT: ld.volatile.u32 r2, [out+4096]; setp.eq.u32 p, r2, 0; @p bra WAIT;
        SIGNAL: setp.eq.u32 p, id, 5; @p st.volatile.u32 [out+4096], 1;
        and.b32 r3, id, 30; shl.b32 r3, 3, r3;
        shfl.sync.bfly.b32 r4, id, 1, 31, r3;
        shfl.sync.bfly.b32 r5, r4, 2, 31, -1;
        st.u32 [slot], r5;";
    assert_eq!(Test::new("", body).run(1, 32), each_thread(32, |id| id ^ 3));
}

#[test]
fn a_warp_is_whole_again_after_one_lane_has_waited_for_another_warp() {
    let body = "
        setp.eq.u32 p, id, 32; @p st.volatile.u32 [out+4096], 1;
        setp.ne.u32 p, id, 0; @p bra JOIN;
        WAIT: ld.volatile.u32 r2, [out+4096]; setp.eq.u32 p, r2, 0; @p bra WAIT;
        JOIN: bar.warp.sync -1; activemask.b32 r3; st.u32 [slot], r3;";
    assert_eq!(Test::new("", body).run(1, 64), [u32::MAX; 64]);
}

#[test]
fn a_warp_is_whole_again_at_the_barrier_after_a_lock() {
    let body = "
        mul.lo.u32 r4, id, id; setp.lt.u32 q, r4, 200;
        WAIT: atom.cas.b32 r2, [out+4096], 0, 1; setp.ne.u32 p, r2, 0; @p bra WAIT;
        membar.gl; atom.exch.b32 r2, [out+4096], 0;
        bar.sync 0;
        activemask.b32 r3; @q add.u32 r3, r3, r4; st.u32 [slot], r3;";
    let expected =
        each_thread(64, |id| if id * id < 200 { (id * id).wrapping_sub(1) } else { u32::MAX });
    assert_eq!(Test::new("", body).run(1, 64), expected);
}

#[test]
fn a_wait_may_look_at_any_element_of_a_vector() {
    let body = "
        setp.eq.u32 p, id, 32; @p bra SIGNAL;
        WAIT: ld.volatile.shared.v2.u32 {r2, r3}, [flags]; add.u32 r4, r4, 1;
        setp.ne.u32 p, r3, 77; @p bra WAIT;
        st.u32 [out+4096], r4; ret;
        SIGNAL: st.volatile.shared.u32 [flags+4], 77; st.u32 [out], 1;";
    assert_eq!(Test::new(".shared .align 8 .b32 flags[2];", body).run(1, 33)[0], 1);
}

#[test]
fn lanes_that_share_memory_in_a_loop_stay_in_step() {
    let body = "
        mad.lo.u32 r2, id, 4, 128; mov.u32 r3, sums; add.u32 r2, r2, r3;
        st.shared.u32 [r2], 1; st.shared.u32 [r2+-128], 0; bar.sync 0; mov.u32 r4, 4;
        AGAIN: sub.u32 r5, r2, r4; ld.shared.u32 r6, [r5]; ld.shared.u32 r7, [r2];
        add.u32 r7, r7, r6; st.shared.u32 [r2], r7;
        add.u32 r4, r4, r4; setp.lt.u32 p, r4, 128; @p bra AGAIN;
        st.u32 [slot], r7;";
    let test = Test::new(".shared .align 4 .b32 sums[64];", body);
    assert_eq!(test.run(1, 32), each_thread(32, |id| id + 1));
}

#[test]
fn two_launches_wait_for_each_other() {
    let body = "
        red.add.u32 [out], 1;
        WAIT: ld.volatile.u32 r2, [out]; setp.lt.u32 p, r2, 2; @p bra WAIT;";
    let test = Test::new("", body);
    thread::scope(|scope| {
        scope.spawn(|| test.run(1, 1));
        assert_eq!(test.run(1, 1), [2]);
    });
}

#[test]
fn atomics_lose_nothing_across_workers() {
    let body = "
        and.b32 r2, id, 1; mad.wide.u32 x, r2, 4, out;
        red.add.u32 [x], 1; red.add.f32 [out+8], 1.0; atom.max.s32 r2, [out+12], id;
        red.add.u64 [out+16], 0x100000001;";
    let test = Test::new("", body);
    test.launch(2000, 128).result.unwrap();
    assert_eq!(test.words(6), [128_000, 128_000, 256_000f32.to_bits(), 255_999, 256_000, 256_000]);
}

#[test]
fn a_trap_stops_blocks_that_would_never_end() {
    let body = "
        setp.eq.u32 p, id, 32; @p trap;
        WAIT: ld.volatile.u32 r2, [out]; bra WAIT;";
    assert_eq!(Test::new("", body).fault(1 << 30, 32).kind, FaultKind::Trap);
}

#[test]
fn barriers_that_cannot_open_are_a_deadlock() {
    for (threads, other) in [(64, "bar.sync 1;"), (40, "barrier.sync 1;")] {
        let body = format!("setp.lt.u32 p, id, {}; @p barrier.sync 0; @!p {other}", threads - 32);
        assert_eq!(Test::new("", &body).fault(1, threads).kind, FaultKind::Deadlock);
    }
}
