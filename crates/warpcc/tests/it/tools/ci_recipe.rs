//! The shell commands of `docs/ci.md`, run as they are written on a project that knows only nvcc.

use std::fs;
use std::path::Path;

use warpcc_testkit::{repository, tool};

use super::with_path;
use crate::sandbox::{Expect, Sandbox, WARPCC, assert_has};

const LIST: &str = "cmake_minimum_required(VERSION 3.20)
project(reversal LANGUAGES CUDA)
enable_testing()
add_executable(reverse reverse.cu)
add_test(NAME sound COMMAND reverse)
add_test(NAME racy COMMAND reverse without-the-barrier)
";

/// Checks its result only with the barrier, so that just the sanitizer can fail the other test.
const SOURCE: &str = "__global__ void reverse(int* out, bool waits) {
    __shared__ int tile[64];
    tile[threadIdx.x] = threadIdx.x;
    if (waits) __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x];
}
int main(int count, char**) {
    int* out;
    if (cudaMallocManaged(&out, 64 * sizeof *out) != cudaSuccess) return 1;
    reverse<<<1, 64>>>(out, count == 1);
    return cudaDeviceSynchronize() != cudaSuccess || (count == 1 && out[0] != 63);
}
";

#[test]
fn tests_pass_on_the_cpu_and_the_sanitizer_fails_the_racy_one() {
    let Some(cmake) = tool("cmake-4", "cmake") else { return };
    // The real program has ctest beside it.
    let cmake = cmake.canonicalize().unwrap();
    let page = fs::read_to_string(repository().join("docs/ci.md")).unwrap();
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let script = format!("set -e\n{}", blocks.collect::<String>());

    let sandbox = Sandbox::new();
    sandbox.write("CMakeLists.txt", LIST);
    sandbox.write("reverse.cu", SOURCE);
    let mut shell = with_path(sandbox.shell(&script), &[Path::new(WARPCC), &cmake]);
    let said = shell.env_remove("WARPCC_CPU").fails(8, "Errors while running CTest").stdout;

    let (_, sanitized) = said.split_once("100% tests passed").expect(&said);
    assert_has(sanitized, "race in shared memory");
    assert_has(sanitized, "reverse.cu:5");
    assert_has(sanitized, "racy (Failed)");
    assert_has(sanitized, "50% tests passed");
    assert_eq!(sandbox.list(".warpcc-cache/native").len(), 1);
}
