//! Which driver, device and image the runtime takes, and what it says when none will do.

use std::fs;

use super::workshop::{Workshop, fixture, program_source, recorded, run};

const ON_CPU: &str = "warpcc CPU device: launch 0, value 7, stream id 0\n";
const ON_MOCK: &str = "Mock GPU 0: launch 0, value 7, stream id 0\n";

/// A workshop with `report_device.cu` built as `report`.
fn with_report(options: &str) -> Option<Workshop> {
    let shop = Workshop::new()?;
    shop.warpcc(fixture("report_device.cu"), &format!("{options} -o report"));
    Some(shop)
}

/// The same, with machine code from the reference assembler.
fn with_assembled_report(options: &str) -> Option<Workshop> {
    let (ptxas, shop) = (warpcc_testkit::reference("bin/ptxas")?, Workshop::new()?);
    let mut build = shop.command(env!("CARGO_BIN_EXE_warpcc"));
    build.env("WARPCC_PTXAS", ptxas).arg(fixture("report_device.cu")).args(["-o", "report"]);
    run(build.arg("--assembler=ptxas").args(options.split(' ')));
    Some(shop)
}

#[test]
fn the_cpu_is_used_only_on_request() {
    let Some(shop) = with_report("-arch=compute_75") else { return };
    assert_eq!(run(&mut shop.on_mock("report")).stdout, ON_MOCK);
    assert_eq!(run(shop.on_mock("report").env("WARPCC_DEVICE", "cpu")).stdout, ON_CPU);
    let no_gpu = run(shop.on_mock("report").env("MOCK_INIT", "100"));
    assert_eq!((&*no_gpu.stdout, &*no_gpu.stderr), ("no device: 100, then 100\n", ""));

    // A driver that cannot be opened is no driver, even on a machine that has a good one too.
    let mut no_driver = shop.on_mock("report");
    fs::write(shop.path("libcuda.so.1"), "not a library").unwrap();
    assert_eq!(run(&mut no_driver).stdout, "no device: 35, then 35\n");
}

#[test]
fn a_gpu_does_not_pass_for_sanitized() {
    let Some(shop) = with_report("-arch=compute_75") else { return };
    let printed = run(shop.on_mock("report").env("WARPCC_SANITIZE", "all"));
    assert_eq!(printed.stdout, ON_MOCK);
    assert!(printed.stderr.contains("checks nothing on a GPU"), "{}", printed.stderr);
}

#[test]
fn a_multicore_program_takes_the_cpu_when_no_gpu_is_usable() {
    let Some(shop) = with_report("-arch=compute_75 --multicore") else { return };
    assert_eq!(run(&mut shop.on_mock("report")).stdout, ON_MOCK);
    let mut no_gpu = shop.on_mock("report");
    no_gpu.env("MOCK_INIT", "100").env("WARPCC_CACHE", shop.path("empty"));
    assert_eq!(run(&mut no_gpu).stdout, ON_CPU);
    assert_eq!(run(no_gpu.env("WARPCC_DEVICE", "gpu")).stdout, "no device: 100, then 100\n");
}

#[test]
fn a_request_that_cannot_be_met_is_explained_once() {
    let Some(shop) = with_report("-arch=compute_75") else { return };
    for (request, status, explanation) in [
        ("tpu", 3, "WARPCC_DEVICE=tpu names no device"),
        ("cpu", 35, "empty/lib/libwarpcc_cpu.so.1"),
    ] {
        let mut report = shop.built("report");
        let printed = run(report.env("WARPCC_DEVICE", request).env("WARPCC_CACHE", "empty"));
        assert_eq!(printed.stdout, format!("no device: {status}, then {status}\n"));
        assert_eq!(printed.stderr.matches(explanation).count(), 1, "{printed:?}");
    }
}

#[test]
fn the_closest_image_is_loaded_once() {
    let options = "-gencode arch=compute_50,code=compute_50 \
                   -gencode arch=compute_80,code=[sm_80,compute_80] -maxrregcount=40";
    let Some(shop) = with_assembled_report(options) else { return };
    for (gpu, forced, expected) in [
        ("61", "0", "load .target sm_50 with 40 registers"),
        ("86", "0", "load cubin"),
        ("86", "1", "load .target sm_80 with 40 registers"),
        ("90", "0", "load .target sm_80 with 40 registers"),
    ] {
        let mut report = shop.on_mock("report");
        report.env("MOCK_TRACE", "1").env("MOCK_ARCH", gpu).env("CUDA_FORCE_PTX_JIT", forced);
        let stdout = run(&mut report).stdout;
        let loads: Vec<_> = stdout.lines().filter(|line| line.starts_with("load")).collect();
        assert_eq!(loads, [expected], "on sm_{gpu}");
    }
}

#[test]
fn a_program_with_no_image_for_the_device_says_so_once() {
    let Some(shop) = with_assembled_report("-gencode arch=compute_80,code=[sm_80,sm_86]") else {
        return;
    };
    let printed = run(shop.on_mock("report").env("MOCK_ARCH", "61"));
    assert_eq!(printed.stdout, "Mock GPU 0: launch 209, value 0, stream id 0\n");
    assert_eq!(
        printed.stderr,
        "warpcc: no kernel image in this program runs on this GPU\n  \
         GPU:    Mock GPU 0 (sm_61), with a driver for CUDA 13.0\n  \
         images: sm_80, sm_86\n  \
         cause:  no image is for this GPU\n  \
         cure:   rebuild with -arch=sm_61, or add -gencode arch=compute_61,code=sm_61\n"
    );

    let printed = run(shop.built("report").env("WARPCC_DEVICE", "cpu"));
    assert!(printed.stdout.contains("launch 209"), "{printed:?}");
    assert_eq!(printed.stderr.matches("images: sm_80, sm_86\n").count(), 1, "{printed:?}");
    assert!(printed.stderr.contains("--multicore"), "{printed:?}");
}

#[test]
fn ptx_that_the_driver_cannot_take_is_explained() {
    let Some(shop) = with_report("-arch=compute_90") else { return };
    let too_new = run(shop.on_mock("report").env("MOCK_VERSION", "11040"));
    assert!(too_new.stdout.contains("launch 222"), "{too_new:?}");
    assert!(too_new.stderr.contains("needs PTX ISA 7.8"), "{too_new:?}");
    assert!(too_new.stderr.contains("install driver 520.61.05 (CUDA 11.8)"), "{too_new:?}");

    let refused = run(shop.on_mock("report").env("MOCK_JIT_LOG", "line 3: no luck"));
    assert!(refused.stdout.contains("launch 218"), "{refused:?}");
    assert_eq!(refused.stderr, "warpcc: the device code did not load:\nline 3: no luck\n");
}

#[test]
fn the_cpu_runs_ptx_of_any_target() {
    let Some(shop) = with_report("-arch=compute_120") else { return };
    assert_eq!(run(shop.built("report").env("WARPCC_DEVICE", "cpu")).stdout, ON_CPU);
}

#[test]
fn an_old_driver_fails_only_the_call_that_it_lacks() {
    let Some(shop) = with_report("-arch=compute_61") else { return };
    let on_old = |name| run(shop.on_mock(name).env("MOCK_VERSION", "10020")).stdout;
    assert_eq!(on_old("report"), "Mock GPU 0: launch 0, value 7, stream id 36\n");
    // Resets and managed variables take other paths there.
    for name in ["runtime_lifetime.cu", "runtime_copies.cu"] {
        let source = program_source(name);
        shop.warpcc(&source, "-arch=compute_61 -o program");
        assert_eq!(on_old("program"), recorded(&source), "{name}");
    }
}

#[test]
fn each_property_comes_from_its_own_attribute() {
    let Some(shop) = Workshop::new() else { return };
    let source = program_source("runtime_properties.cu");
    shop.warpcc(&source, "-arch=compute_75 -o program");
    assert_eq!(run(shop.on_mock("program").env("MOCK_ARCH", "0")).stdout, recorded(&source));
}
