//! Builds each version of the benchmark when it is first needed, with only the chosen workloads.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use warpcc_testkit::repository;

use super::Options;
use super::program::Program;
use crate::compilers::Compilers;
use crate::shell::{Run, apt_install, fresh_folder, target};

/// Where `sqrt` must set `errno`, GCC vectorises no loop that calls it. CUDA's sets none.
pub const OPENMP_FLAGS: [&str; 4] = ["-O3", "-march=native", "-fopenmp", "-fno-math-errno"];
const CUDA_FLAGS: [&str; 2] = ["-O2", "-arch=compute_90"];
const HARNESS: [&str; 2] = ["harness/main.cpp", "harness/trial.cpp"];
/// Each package, with a file that it installs.
const OPENCL_PACKAGES: [(&str, &str); 2] = [
    ("pocl-opencl-icd", "/etc/OpenCL/vendors/pocl.icd"),
    ("ocl-icd-opencl-dev", "/usr/include/CL/cl.h"),
];

pub fn source_folder() -> PathBuf {
    repository().join("benchmarks/cpu")
}

pub struct Builder<'a> {
    compilers: &'a Compilers,
    folder: PathBuf,
    workloads: Vec<String>,
    jit: bool,
    rounds: usize,
    cuda: OnceCell<Program>,
    openmp: OnceCell<Program>,
    opencl: OnceCell<Program>,
}

impl<'a> Builder<'a> {
    pub fn new(compilers: &'a Compilers, options: &Options, rounds: usize) -> Result<Self> {
        Ok(Self {
            compilers,
            workloads: chosen_workloads(&options.only)?,
            folder: fresh_folder(target("bench-cpu"))?,
            jit: options.jit,
            rounds,
            cuda: OnceCell::new(),
            openmp: OnceCell::new(),
            opencl: OnceCell::new(),
        })
    }

    /// The names of the chosen files, each of which starts the names of the workloads in it.
    pub fn workloads(&self) -> &[String] {
        &self.workloads
    }

    pub fn all(&self) -> Result<[&Program; 3]> {
        Ok([self.cuda()?, self.openmp()?, self.opencl()?])
    }

    pub fn cuda(&self) -> Result<&Program> {
        once(&self.cuda, || {
            let path = self.folder.join("cuda");
            self.build_cuda(&path, !self.jit)?;
            // With an empty cache, a first launch is the first that the machine has seen.
            let program = Program::new(path, self.rounds)
                .with("WARPCC_CACHE", self.folder.join("warpcc-cache"))
                .with("LD_LIBRARY_PATH", self.compilers.our_libraries()?);
            Ok(program.with("WARPCC_DEVICE", "cpu").with("WARPCC_CPU", "native"))
        })
    }

    pub fn build_cuda(&self, program: &Path, multicore: bool) -> Result<()> {
        let compilers = self.compilers;
        let warpcc = || {
            let mut command = compilers.warpcc();
            command.args(CUDA_FLAGS).args(multicore.then_some("--multicore"));
            command
        };
        let sources = self.sources("cuda", "cu", &["launch", "grid"]);
        self.compile_and_link(warpcc, &sources, &[], program)
    }

    pub fn openmp(&self) -> Result<&Program> {
        once(&self.openmp, || {
            let path = self.folder.join("openmp");
            let sources = self.sources("openmp", "cpp", &["launch", "bandwidth"]);
            self.compile_and_link(|| gxx(&OPENMP_FLAGS), &sources, &[], &path)?;
            Ok(Program::new(path, self.rounds))
        })
    }

    fn opencl(&self) -> Result<&Program> {
        once(&self.opencl, || {
            for (package, file) in OPENCL_PACKAGES {
                if !Path::new(file).exists() {
                    apt_install(package)?;
                }
            }
            let path = self.folder.join("opencl");
            let sources = self.sources("opencl", "cpp", &["launch"]);
            self.compile_and_link(|| gxx(&["-O2"]), &sources, &["-lOpenCL"], &path)?;
            let cache = self.folder.join("pocl-cache");
            Ok(Program::new(path, self.rounds).with("POCL_CACHE_DIR", cache))
        })
    }

    /// The files of one version, relative to the source folder.
    pub fn sources(&self, version: &str, extension: &str, probes: &[&str]) -> Vec<String> {
        let workloads = self.workloads.iter().map(String::as_str);
        let names = workloads.chain(probes.iter().copied()).chain(["device"]);
        let files = names.map(|name| format!("{version}/{name}.{extension}"));
        files.chain(HARNESS.map(String::from)).collect()
    }

    fn compile_and_link(
        &self,
        compiler: impl Fn() -> Command + Sync,
        sources: &[String],
        libraries: &[&str],
        program: &Path,
    ) -> Result<()> {
        let folder = fresh_folder(self.folder.join("objects"))?;
        let compile = |source: &String| {
            let object = folder.join(source.replace('/', "-")).with_extension("o");
            compiler().arg("-c").arg(source_folder().join(source)).arg("-o").arg(&object).run()?;
            Ok(object)
        };
        let objects: Vec<PathBuf> = sources.par_iter().map(compile).collect::<Result<_>>()?;
        compiler().args(objects).args(libraries).arg("-o").arg(program).run()
    }
}

fn gxx(flags: &[&str]) -> Command {
    let mut command = Command::new("g++");
    command.args(flags);
    command
}

fn once(cell: &OnceCell<Program>, build: impl FnOnce() -> Result<Program>) -> Result<&Program> {
    if let Some(program) = cell.get() {
        return Ok(program);
    }
    let program = build()?;
    Ok(cell.get_or_init(|| program))
}

fn chosen_workloads(parts: &[String]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(source_folder().join("problems"))? {
        let file = entry?.file_name();
        names.extend(file.to_string_lossy().strip_suffix(".h").map(String::from));
    }
    names.sort();
    for part in parts {
        let is_known = names.iter().any(|name| name.contains(part));
        ensure!(is_known, "no workload has `{part}` in its name; there are {}", names.join(", "));
    }
    names.retain(|name| parts.is_empty() || parts.iter().any(|part| name.contains(part)));
    Ok(names)
}
