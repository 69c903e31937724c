//! The faults that native code finds, though it checks no address.

use warpcc_cpu::FaultKind;

use crate::Test;

#[test]
fn an_access_to_nothing_ends_the_launch_and_not_the_process() {
    let test =
        Test::new("", "setp.eq.u32 p, id, 70; selp.u64 x, 4096, slot, p; st.global.u32 [x], id;");
    for _ in 0..3 {
        let fault = test.fault(2, 64);
        assert_eq!(fault.kind, FaultKind::Unmapped { address: 4096, writes: true });
        assert_eq!(fault.block, [1, 0, 0]);
    }
    assert_eq!(test.run(1, 3), [0, 1, 2]);
}

#[test]
fn a_constant_null_pointer_faults_too() {
    let test = Test::new("", "setp.eq.u32 p, id, 3; mov.u64 x, 0; @p st.global.u32 [x], id;");
    assert_eq!(test.fault(1, 32).kind, FaultKind::Unmapped { address: 0, writes: true });
}

#[test]
fn a_wild_shared_address_faults() {
    let body = "mov.u32 r2, tile; ld.shared.u32 r3, [r2+1048576]; st.u32 [slot], r3;";
    let kind = Test::new(".shared .align 4 .b8 tile[256];", body).fault(1, 32).kind;
    assert!(matches!(kind, FaultKind::Unmapped { writes: false, .. }), "{kind}");
}

#[test]
fn a_misaligned_global_pointer_is_a_fault() {
    for access in ["st.global.u32 [slot+2], id;", "ld.global.u64 x, [out+4]; st.u64 [out], x;"] {
        assert_eq!(Test::new("", access).fault(1, 32).kind, FaultKind::MisalignedSomewhere);
    }
}

#[test]
fn wild_jumps_fault() {
    let kind = |body| Test::new("", body).fault(1, 32).kind;
    let call = "mov.u64 x, 0; SIGNATURE: .callprototype _ (); call x, SIGNATURE;";
    assert_eq!(kind(call), FaultKind::InvalidTarget { target: 0 });
    let jump = "TABLE: .branchtargets END, END; brx.idx id, TABLE; END:";
    assert_eq!(kind(jump), FaultKind::InvalidTarget { target: 2 });
}
