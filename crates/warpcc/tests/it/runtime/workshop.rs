//! Building and running the programs of a test.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use tempfile::TempDir;
use warpcc_testkit::repository;

/// What a program wrote.
#[derive(Debug)]
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

/// Runs a command that must succeed.
#[track_caller]
pub fn run(command: &mut Command) -> Printed {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{command:?}: {}\n{stdout}{stderr}", output.status);
    Printed { stdout, stderr }
}

pub fn fixture(name: &str) -> PathBuf {
    repository().join("crates/warpcc/tests/it/runtime/fixtures").join(name)
}

pub fn program_source(name: &str) -> PathBuf {
    repository().join("tests/programs").join(name)
}

/// The output that was recorded for a source file.
pub fn recorded(source: &Path) -> String {
    fs::read_to_string(source.with_extension("out")).unwrap()
}

fn cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("runtime-cache")
}

/// A temporary folder in which commands run.
pub struct Workshop(TempDir);

impl Workshop {
    /// `None` if the test must skip for lack of Clang.
    pub fn new() -> Option<Self> {
        match warpcc_frontend::Clang::find() {
            Ok(_) => Some(Self(TempDir::new().unwrap())),
            Err(error) => {
                warpcc_testkit::skip(&error.to_string());
                None
            }
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// A command that sees nothing of the caller's choice of device or libraries.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("WARPCC_CACHE", cache());
        command.env_remove("WARPCC_DEVICE").env_remove("LD_LIBRARY_PATH");
        command.env("WARPCC_CPU", "interpret").env_remove("WARPCC_VERBOSE");
        command
    }

    /// A command for a program that was built here.
    pub fn built(&self, name: &str) -> Command {
        self.command(self.path(name))
    }

    /// Runs warpcc on one input, with options that are separated by spaces.
    #[track_caller]
    pub fn warpcc(&self, input: impl AsRef<OsStr>, options: &str) {
        run(self.command(env!("CARGO_BIN_EXE_warpcc")).arg(input).args(options.split(' ')));
    }

    /// The folder of the libraries that warpcc links.
    pub fn libraries(&self) -> &'static Path {
        static FOLDER: OnceLock<PathBuf> = OnceLock::new();
        FOLDER.get_or_init(|| {
            // Any compile leaves a link to the CPU device in the cache.
            self.warpcc(fixture("report_device.cu"), "-c -arch=compute_75 -o unpacks.o");
            let cpu_device = cache().join("lib/libwarpcc_cpu.so.1").canonicalize().unwrap();
            cpu_device.parent().unwrap().to_owned()
        })
    }

    /// A command for a program that was built here, on a GPU that `fixtures/mock_driver.c` plays.
    pub fn on_mock(&self, name: &str) -> Command {
        let mock = self.path("libcuda.so.1");
        if !mock.exists() {
            let mut build = self.command("cc");
            build.args(["-shared", "-fPIC", "-o"]).arg(mock).arg(fixture("mock_driver.c"));
            build.arg("-I").arg(repository().join("include")).arg("-Wl,--no-as-needed,-z,now");
            run(build.arg(self.libraries().join("libwarpcc_cpu.so.1")).arg("-ldl"));
        }
        let search = std::env::join_paths([self.0.path(), self.libraries()]).unwrap();
        let mut command = self.built(name);
        command.env("LD_LIBRARY_PATH", search);
        command
    }
}
