//! `printf`, `assert` and the heap. `tests/programs/printf_formats.cu` has the formats themselves.

use warpcc_cpu::native::Engine;
use warpcc_cpu::{FaultKind, LaunchError};

use crate::{Test, each_thread};

const HEAP: &str = "
    .extern .func (.param .b64 r) malloc(.param .b64 size);
    .extern .func free(.param .b64 pointer);";

fn string(name: &str, text: &str) -> String {
    let bytes: Vec<_> = text.bytes().chain([0]).map(|byte| byte.to_string()).collect();
    format!(".global .b8 {name}[{}] = {{{}}};\n", bytes.len(), bytes.join(", "))
}

/// Each thread prints with its number as the only argument.
fn printing(format: &str) -> Test {
    let vprintf = ".extern .func (.param .b32 r) vprintf(.param .b64 format, .param .b64 values);";
    let body = "
        .local .align 8 .b8 values[8];
        cvt.u64.u32 x, id; st.local.u64 [values], x;
        cvta.global.u64 x, format; cvta.local.u64 y, values;
        call (r2), vprintf, (x, y);";
    Test::new(&(string("format", format) + vprintf), body)
}

#[test]
fn output_is_in_the_order_of_blocks() {
    let expected: String = (0..4000).map(|id| format!("{id:04x}%\n")).collect();
    assert_eq!(String::from_utf8(printing("%04x%%\n").launch(100, 40).printed).unwrap(), expected);
}

#[test]
fn bad_formats_and_arguments_are_harmless() {
    assert_eq!(printing("%n %").launch(1, 1).printed, b"%n %");
    // Native code does not know where a thread's arguments end.
    let formats: &[_] = if crate::ENGINE == Engine::Native { &["%s"] } else { &["%s", "%f %f"] };
    for format in formats {
        assert!(matches!(printing(format).fault(1, 2).kind, FaultKind::IllegalAddress(_)));
    }
}

#[test]
fn a_failed_assertion_has_cudas_message() {
    let strings = [("text", "x < 3"), ("file", "a.cu"), ("name", "void f()")];
    let declarations = strings.map(|(name, text)| string(name, text)).concat()
        + ".extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c,
                                      .param .b64 d, .param .b64 e);";
    let body = "
        mov.u64 x, text; mov.u64 y, file; mov.u64 z, name;
        setp.eq.u32 p, id, 5; @p call __assertfail, (x, y, 12, z, 1);";
    let outcome = Test::new(&declarations, body).launch(2, 4);
    assert!(matches!(outcome.result, Err(LaunchError::Fault(f)) if f.kind == FaultKind::Assert));
    let message = "a.cu:12: void f(): block: [1,0,0], thread: [1,0,0] Assertion `x < 3` failed.\n";
    assert_eq!(String::from_utf8(outcome.assertions).unwrap(), message);
}

#[test]
fn freed_blocks_merge_and_the_heap_has_a_limit() {
    let body = "
        mad.wide.u32 y, id, 3, 4; call (x), malloc, (y); st.u32 [x], id;
        bar.sync 0; ld.u32 r2, [x]; call free, (x); bar.sync 0;
        setp.ne.u32 p, id, 0; @p bra DONE;
        call (x), malloc, (65536); setp.eq.u64 p, x, 0; @p trap;
        call (y), malloc, (1); setp.ne.u64 p, y, 0; @p trap;
        call free, (y);
        DONE: st.u32 [slot], r2;";
    let test = Test::new(HEAP, body);
    assert!(test.device.set_heap_size(65536));
    assert_eq!(test.run(1, 100), each_thread(100, |id| id));
    assert!(!test.device.set_heap_size(1 << 20));
}

#[test]
fn a_double_free_is_a_fault() {
    let test = Test::new(HEAP, "call (x), malloc, (8); call free, (x); call free, (x);");
    assert!(matches!(test.fault(1, 1).kind, FaultKind::IllegalAddress(_)));
}
