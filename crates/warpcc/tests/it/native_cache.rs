//! Kernels that are compiled for the CPU at their first launch, and the cache that keeps them.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::thread;
use std::time::{Duration, SystemTime};

use crate::sandbox::{Expect, Sandbox, assert_has, assert_lacks};

/// `program.cu`, built without `--multicore`.
struct Plain {
    sandbox: Sandbox,
    libraries: PathBuf,
}

impl Plain {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        sandbox.warpcc("program.cu").succeeds();
        Self { libraries: sandbox.toolkit().join("lib64"), sandbox }
    }

    fn command(&self) -> Command {
        let mut command = self.sandbox.natively("a.out");
        command.env("LD_LIBRARY_PATH", &self.libraries);
        command
    }

    fn cached_file(&self) -> PathBuf {
        let [name] = &self.sandbox.list("cache/native")[..] else { panic!("not one file") };
        self.sandbox.path("cache/native").join(name)
    }
}

#[track_caller]
fn assert_sums(command: &mut Command, note: &str) {
    let ended = command.succeeds();
    assert_eq!(ended.stdout, "sum 496");
    assert_has(&ended.stderr, note);
}

#[test]
fn a_kernel_is_compiled_once_and_again_if_its_file_is_damaged() {
    let plain = Plain::new();
    assert_sums(&mut plain.command(), "compiled in");
    assert_sums(plain.command().env("WARPCC_CLANG", "no-such-clang"), "from the cache");

    let intact = fs::read(plain.cached_file()).unwrap();
    let mut flipped = intact.clone();
    flipped[intact.len() / 2] ^= 1;
    for damaged in [flipped, Vec::new()] {
        fs::write(plain.cached_file(), damaged).unwrap();
        assert_sums(&mut plain.command(), "compiled in");
        assert!(fs::read(plain.cached_file()).unwrap() == intact);
    }
    plain.sandbox.assert_no_temporary_files();
}

#[test]
fn processes_may_fill_the_cache_together() {
    let plain = Plain::new();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_sums(&mut plain.command(), "runs as native code"));
        }
    });
    assert!(plain.cached_file().is_file());
    assert_sums(&mut plain.command(), "from the cache");
}

#[test]
fn folders_that_cannot_be_written_do_not_stop_a_launch() {
    let plain = Plain::new();
    // Permissions would not stop root.
    plain.sandbox.write("cache/native", "a file in the folder's place");
    assert_sums(&mut plain.command(), "but not cached");
}

#[test]
fn a_full_cache_drops_its_oldest_files() {
    let plain = Plain::new();
    for (name, days) in [("older", 2), ("newer", 1)] {
        let file = File::create(plain.sandbox.write(format!("cache/native/{name}"), "")).unwrap();
        file.set_len(300 << 20).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(days * 86_400)).unwrap();
    }
    assert_sums(&mut plain.command(), "compiled in");
    let mut names = plain.sandbox.list("cache/native");
    assert_eq!((names.pop().as_deref(), names.len()), (Some("newer"), 1));
}

#[test]
fn without_clang_kernels_are_interpreted_unless_that_is_forbidden() {
    let plain = Plain::new();
    let mut command = plain.command();
    command.env("WARPCC_CLANG", "no-such-clang").env_remove("WARPCC_CPU");
    assert_sums(&mut command, "add() has no native code");
    assert_eq!(command.env_remove("WARPCC_VERBOSE").succeeds().stderr, "");

    let ended = command.env("WARPCC_CPU", "native").ends();
    assert_ne!(ended.stdout, "sum 496");
    assert_has(&ended.stderr, "WARPCC_CPU=native forbids");
    assert_has(&ended.stderr, "--multicore");
}

#[test]
fn a_bad_value_is_refused_with_the_good_ones() {
    let plain = Plain::new();
    for (variable, cure) in [("WARPCC_CPU", "interpret"), ("WARPCC_CPU_VECTORS", "avx2")] {
        let ended = plain.command().env(variable, "fast").fails(9, cure);
        assert_eq!(ended.stderr.matches(&format!("{variable}=fast")).count(), 1);
        let report = plain.sandbox.warpcc("doctor").env(variable, "fast").fails(1, "").stdout;
        assert_has(&report, &format!("{variable}=fast"));
    }
}

#[test]
fn run_and_doctor_say_whether_kernels_are_native() {
    let sandbox = Sandbox::new();
    let with_defaults = |words| sandbox.warpcc(words).env_remove("WARPCC_CPU").succeeds();
    assert_has(&with_defaults("run -v program.cu").stderr, "add() runs as native code");
    assert_lacks(&with_defaults("run program.cu").stderr, "native code");
    assert_has(&with_defaults("doctor").stdout, "CPU kernels    native code for");
}
