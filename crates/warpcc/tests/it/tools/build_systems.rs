//! `tests/project`, which is written for nvcc, built by each build system and run.

use std::fs;
use std::process::Command;

use warpcc_testkit::{program, repository, tool};

use super::{nvcc, shared_tree, with_path};
use crate::sandbox::{Expect, Sandbox, assert_has, assert_lacks};

const FIRST: &str = "sum 1488, runtime 13000\n";
const AFTER_THE_EDIT: &str = "sum 2480, runtime 13000\n";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.program("cp").arg("-r").arg(repository().join("tests/project/.")).arg(".").succeeds();
    sandbox
}

/// Builds; then again with nothing to do; then again after a header has changed.
fn assert_builds_and_rebuilds(sandbox: &Sandbox, mut build: Command, programs: &[&str]) {
    let built_at = || fs::metadata(sandbox.path(programs[0])).unwrap().modified().unwrap();
    let assert_prints = |expected| {
        programs.iter().for_each(|name| assert_eq!(sandbox.run_on_cpu(name), expected, "{name}"));
    };
    build.succeeds();
    assert_prints(FIRST);
    let first = built_at();
    build.succeeds();
    assert_eq!(built_at(), first, "nothing had changed");
    sandbox.write("factor.h", "#define FACTOR 5\n");
    assert_lacks(&build.succeeds().stdout, "main.cpp");
    assert_prints(AFTER_THE_EDIT);
}

#[test]
fn make() {
    let Some(make) = program("make") else { return };
    let sandbox = project();
    let mut build = sandbox.program(make);
    build.env("CUDA_PATH", shared_tree());
    assert_builds_and_rebuilds(&sandbox, build, &["whole", "separate"]);
}

fn cmake(set: &str, generator: &str, settings: &[String]) {
    let Some((cmake, ninja)) = tool(set, "cmake").zip(tool("cmake-4", "ninja")) else { return };
    let sandbox = project();
    let run = || with_path(sandbox.program(&cmake), &[&ninja]);
    let mut configure = run();
    configure.args(["-B", "build", "-G", generator]).args(settings).env("CUDACXX", nvcc());
    let said = configure.succeeds().stdout;
    assert_has(&said, "The CUDA compiler identification is NVIDIA 13.0.88");
    assert_has(&said, &format!("Found CUDAToolkit: {}", shared_tree().display()));
    let mut build = run();
    build.args(["--build", "build"]);
    assert_builds_and_rebuilds(&sandbox, build, &["build/whole", "build/separate", "build/shared"]);
}

#[test]
fn cmake_4_with_ninja() {
    cmake("cmake-4", "Ninja", &[]);
}

#[test]
#[ignore = "part of the whole matrix"]
fn cmake_4_with_makefiles() {
    cmake("cmake-4", "Unix Makefiles", &["-DCMAKE_BUILD_TYPE=Release".into()]);
}

#[test]
#[ignore = "needs CMake 3.25"]
fn cmake_3_25_with_ninja() {
    cmake("cmake-3.25", "Ninja", &["-DCMAKE_BUILD_TYPE=Debug".into()]);
}

#[test]
#[ignore = "needs CMake 3.25"]
fn cmake_3_25_with_makefiles() {
    cmake("cmake-3.25", "Unix Makefiles", &[]);
}

#[test]
#[ignore = "part of the whole matrix"]
fn cmake_with_device_link_time_optimization() {
    cmake("cmake-4", "Ninja", &["-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON".into()]);
}

#[test]
#[ignore = "needs the newest GCC"]
fn cmake_with_other_host_compilers() {
    for compiler in [tool("gcc", "g++"), program("clang++-22")].into_iter().flatten() {
        let setting = |name| format!("-DCMAKE_{name}_COMPILER={}", compiler.display());
        cmake("cmake-4", "Ninja", &["CXX", "CUDA_HOST"].map(setting));
    }
}

#[test]
#[ignore = "needs CMake 3.25"]
fn cmake_finds_the_toolkit_without_the_cuda_language() {
    let list = "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)
                find_package(CUDAToolkit 13.0 REQUIRED)\nadd_executable(p p.cpp)
                target_link_libraries(p CUDA::cudart)";
    let source = "#include <cuda_runtime.h>\nint main() { void* p; return cudaMalloc(&p, 8); }";
    for cmake in ["cmake-3.25", "cmake-4"].into_iter().filter_map(|set| tool(set, "cmake")) {
        let sandbox = Sandbox::new();
        sandbox.write("CMakeLists.txt", list);
        sandbox.write("p.cpp", source);
        with_path(sandbox.program(&cmake), &[&nvcc()]).args(["-B", "build"]).succeeds();
        sandbox.program(&cmake).args(["--build", "build"]).succeeds();
        sandbox.run_on_cpu("build/p");
    }
}

#[test]
#[ignore = "needs Meson"]
fn meson() {
    let Some((meson, ninja)) = tool("meson", "meson").zip(tool("cmake-4", "ninja")) else { return };
    let sandbox = project();
    let run = |words: &[&str]| {
        let mut command = with_path(sandbox.program(&meson), &[&nvcc(), &ninja]);
        command.args(words).env("CUDA_PATH", shared_tree());
        command
    };
    assert_has(&run(&["setup", "build"]).succeeds().stdout, "(nvcc 13.0.88");
    let programs = ["build/whole", "build/separate", "build/shared"];
    assert_builds_and_rebuilds(&sandbox, run(&["compile", "-C", "build"]), &programs);
}

#[test]
#[ignore = "downloads the crate"]
fn the_cc_crate() {
    let sandbox = project();
    let mut cargo = with_path(sandbox.program(env!("CARGO")), &[&nvcc()]);
    cargo.args(["build", "--target-dir", "target"]).succeeds();
    assert_eq!(sandbox.run_on_cpu("target/debug/separate"), FIRST);
}
