//! `--multicore`: native CPU code in the program, for machines without Clang.

use std::process::Command;

use warpcc_binfmt::fatbin::Kind;
use warpcc_binfmt::host::find_fatbins;

use crate::sandbox::{Expect, Sandbox, assert_has, assert_lacks};

/// Prints `sum 1317`. Its first block has rows of whole vectors, and its second has not.
const SHAPES: &str = r#"
#include <stdio.h>
__device__ int sum;
__global__ void add() { atomicAdd(&sum, threadIdx.x * 2 + threadIdx.y); }
__global__ void finish() { sum += 193; }
int main() {
    add<<<1, 32>>>();
    add<<<1, dim3(3, 8)>>>();
    finish<<<1, 1>>>();
    int result = 0;
    cudaMemcpyFromSymbol(&result, sum, sizeof result);
    printf("sum %d", result);
}
"#;

/// The program on a machine with no Clang and an empty cache.
fn bare(sandbox: &Sandbox, name: &str) -> Command {
    let mut command = sandbox.natively(name);
    command.env("WARPCC_CLANG", "no-such-clang");
    command
}

#[track_caller]
fn assert_built_in(command: &mut Command, output: &str) -> String {
    let ended = command.succeeds();
    assert_eq!(ended.stdout, output, "{}", ended.stderr);
    assert_has(&ended.stderr, "built in");
    assert!(ended.stderr.lines().all(|line| line.contains(", built in, ")), "{}", ended.stderr);
    ended.stderr
}

#[test]
fn a_program_needs_no_clang_for_any_processor_or_block() {
    let sandbox = Sandbox::new();
    sandbox.write("shapes.cu", SHAPES);
    sandbox.warpcc("--multicore -c shapes.cu").succeeds();
    sandbox.warpcc("--multicore shapes.o").succeeds();
    for vectors in ["baseline", "avx2", "avx512"] {
        let mut program = bare(&sandbox, "a.out");
        program.env_remove("WARPCC_DEVICE").env("WARPCC_CPU_VECTORS", vectors);
        let said = assert_built_in(&mut program, "sum 1317");
        assert_eq!(said.contains("for baseline"), vectors == "baseline" || !has_avx2(), "{said}");
    }
    assert_built_in(bare(&sandbox, "a.out").env("WARPCC_DEVICE", "cpu:sm_80@11.4"), "sum 1317");
    assert!(!sandbox.path("cache").exists());

    // The number of steps differs, and the bytes do not.
    sandbox.warpcc("--multicore -c shapes.cu -t 8 -o wide.o").succeeds();
    assert!(sandbox.bytes("wide.o") == sandbox.bytes("shapes.o"));
    sandbox.assert_no_temporary_files();
}

fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2")
}

#[test]
fn the_code_is_for_the_ptx_that_the_device_picks() {
    let sandbox = Sandbox::new();
    let by_arch = "\n#ifdef __CUDA_ARCH__\nsum = __CUDA_ARCH__;\n#endif\n";
    sandbox.write("arch.cu", SHAPES.replace("sum += 193;", by_arch));
    let targets =
        ["75", "86", "100"].map(|it| format!("-gencode arch=compute_{it},code=compute_{it}"));
    sandbox.warpcc(&format!("--multicore arch.cu --no-compress {}", targets.join(" "))).succeeds();
    assert_built_in(&mut bare(&sandbox, "a.out"), "sum 860");

    sandbox.warpcc("prune a.out --on sm_75@13.0 -o pruned").succeeds();
    assert_lacks(&sandbox.warpcc("inspect pruned").succeeds().stdout, "compute_100");
    assert_built_in(&mut bare(&sandbox, "pruned"), "sum 860");
}

#[test]
fn a_device_link_compiles_the_linked_code() {
    let sandbox = Sandbox::new();
    let caller = SHAPES.replace("193", "rest()");
    sandbox.write("caller.cu", format!("__device__ int rest();\n{caller}"));
    sandbox.write("callee.cu", "__device__ int rest() { return 193; }");
    sandbox.warpcc("--multicore -dc caller.cu callee.cu").succeeds();
    assert_lacks(&sandbox.warpcc("inspect caller.o").succeeds().stdout, "CPU code");
    sandbox.warpcc("--multicore -dlink caller.o callee.o -o device.o").succeeds();
    sandbox.warpcc("--multicore caller.o callee.o device.o -o explicit").succeeds();
    assert_built_in(&mut bare(&sandbox, "explicit"), "sum 1317");
    sandbox.warpcc("--multicore caller.o callee.o -o implied").succeeds();
    assert_built_in(&mut bare(&sandbox, "implied"), "sum 1317");
}

#[test]
fn a_shared_library_is_self_contained() {
    let sandbox = Sandbox::new();
    sandbox.write("shapes.cu", SHAPES.replace("int main()", "extern \"C\" void work()"));
    sandbox.write("main.c", "void work(void); int main(void) { work(); }");
    sandbox.warpcc("--multicore -shared -Xcompiler -fPIC shapes.cu -o libshapes.so").succeeds();
    sandbox.program("gcc").args(["main.c", "./libshapes.so"]).succeeds();
    assert_built_in(bare(&sandbox, "a.out").env_remove("WARPCC_DEVICE"), "sum 1317");
}

#[test]
fn edited_ptx_is_what_gets_compiled() {
    let sandbox = Sandbox::new();
    sandbox.write("shapes.cu", SHAPES);
    sandbox.warpcc("-ptx shapes.cu").succeeds();
    sandbox.write("shapes.ptx", sandbox.text("shapes.ptx").replace(", 193;", ", 194;"));
    sandbox.warpcc("--multicore shapes.cu --use-ptx shapes.ptx").succeeds();
    assert_built_in(&mut bare(&sandbox, "a.out"), "sum 1318");
}

#[test]
fn a_kernel_without_native_code_is_no_error() {
    let sandbox = Sandbox::new();
    let beyond = r#"__global__ void beyond() { asm volatile("wgmma.fence.sync.aligned;"); }"#;
    sandbox.write("mixed.cu", format!("{beyond}\n{SHAPES}"));
    let options = "--multicore -gencode arch=compute_90a,code=compute_90a mixed.cu -v";
    let said = sandbox.warpcc(options).succeeds().stderr;
    assert_eq!(said.matches("beyond() has no native code").count(), 1, "{said}");
    assert_lacks(&said, "warning:");
    assert_built_in(&mut bare(&sandbox, "a.out"), "sum 1317");
}

#[test]
fn ptx_stands_in_for_code_that_cannot_be_read() {
    let sandbox = Sandbox::new();
    sandbox.warpcc("--multicore program.cu --no-compress").succeeds();
    let intact = sandbox.bytes("a.out");
    let container = find_fatbins(&intact).unwrap().remove(0).fatbin;
    let code = container.entries.iter().find(|entry| entry.kind == Kind::Cpu).unwrap().stored;
    let start = code.as_ptr().addr() - intact.as_ptr().addr();
    for (offset, note) in [(8, "which a later release"), (code.len() / 2, "is damaged")] {
        let mut changed = intact.clone();
        changed[start + offset] ^= 0x40;
        sandbox.write("changed.bytes", changed);
        sandbox.program("install").args(["changed.bytes", "changed"]).succeeds();
        let ended = bare(&sandbox, "changed").env("WARPCC_CPU", "auto").succeeds();
        assert_eq!(ended.stdout, "sum 496");
        assert_has(&ended.stderr, note);
    }
}

#[test]
fn our_tools_and_nvidias_read_the_fat_binary() {
    let sandbox = Sandbox::new();
    sandbox.warpcc("--multicore -arch=sm_90 -fatbin kernel.cu").succeeds();
    assert_eq!(sandbox.images("kernel.fatbin"), ["sm_90", "compute_90", "cpu"]);
    let listing = sandbox.warpcc("inspect kernel.fatbin --extract .").succeeds().stdout;
    assert_has(&listing, "image 3: x86_64 CPU code");
    assert!(sandbox.bytes("kernel.3.x86_64.cpu").starts_with(b"warpccpu"));
    sandbox.warpcc("check kernel.fatbin --on sm_90@13.0 --on sm_120@13.0").succeeds();
    sandbox.warpcc("check kernel.fatbin --on sm_80@13.0").fails(1, "");

    let Some(cuobjdump) = warpcc_testkit::reference("bin/cuobjdump") else { return };
    let mut list = sandbox.program(cuobjdump);
    let listing = list.args(["-lelf", "-lptx", "kernel.fatbin"]).succeeds().stdout;
    assert_eq!(listing.matches("sm_90").count(), 2, "{listing}");
}
