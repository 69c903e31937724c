//! Loading the code of a fat binary: choosing an image, unpacking it, and explaining a failure.
//!
//! We choose and decompress here, so the driver sees only a bare cubin or bare PTX, which every
//! driver reads however new the container is. PTX that is too new for the driver is lowered.

use std::borrow::Cow;
use std::env;
use std::ffi::CStr;

use warpcc_abi::constants::jit_option;
use warpcc_abi::device_attribute::{COMPUTE_CAPABILITY_MAJOR, COMPUTE_CAPABILITY_MINOR};
use warpcc_abi::{Address, Library, List, Module, Result, Status, fetch, report_once};
use warpcc_binfmt::fatbin::{Candidates, Entry, Fatbin, Kind};
use warpcc_target::{Arch, CudaVersion, Image, Machine, NoImage};

use crate::context;
use crate::driver::{self, driver};

const JIT_LOG_SIZE: usize = 16 << 10;

/// Code in a form that the driver takes.
struct Loadable<'a> {
    bytes: Cow<'a, [u8]>,
    jit_options: Vec<(u32, u64)>,
}

/// What the driver gets where it would come to our choice of image by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Preference {
    Image,
    Container,
}

/// Loads the best image of `container` into the current context.
pub fn load_module(container: &[u8]) -> Result<Module> {
    let Loadable { bytes, jit_options } = prepare(container, Preference::Image)?;
    with_jit_log(jit_options, |count, keys, values| {
        fetch(|module| driver::cuModuleLoadDataEx(module, (&*bytes).into(), count, keys, values))
    })
}

/// Loads `container` for all contexts at once. If it can, the driver chooses for each device.
pub fn load_library(container: &[u8]) -> Result<Library> {
    let code = prepare(container, Preference::Container)?;
    // No log: the driver would keep its address for the contexts to come.
    let (image, none) = ((&*code.bytes).into(), List::NULL);
    fetch(|library| driver::cuLibraryLoadData(library, image, none, 0, 0, none, 0, 0))
}

/// Calls `load` with the number, keys and values of the JIT options, and shows the log on failure.
fn with_jit_log<T>(
    mut options: Vec<(u32, u64)>,
    load: impl FnOnce(u32, List<u32>, Address) -> Result<T>,
) -> Result<T> {
    let mut log = vec![0; JIT_LOG_SIZE];
    options.push((jit_option::ERROR_LOG_BUFFER, log.as_mut_ptr() as Address));
    options.push((jit_option::ERROR_LOG_BUFFER_SIZE_BYTES, JIT_LOG_SIZE as u64));
    let (keys, mut values): (Vec<u32>, Vec<u64>) = options.into_iter().unzip();
    load(keys.len() as u32, keys.as_slice().into(), values.as_mut_ptr() as Address).inspect_err(
        |_| {
            let log = text_of(&log);
            if !log.trim().is_empty() {
                report_once(format!("the device code did not load:\n{}", log.trim_end()));
            }
        },
    )
}

/// The assembler options that the compiler left for the JIT, as far as the driver has them.
fn jit_options(entry: &Entry) -> Vec<(u32, u64)> {
    if entry.kind != Kind::Ptx {
        return Vec::new();
    }
    let text = String::from_utf8_lossy(entry.options);
    let mut words = text.split([' ', '=', '\0']).filter(|word| !word.is_empty());
    let mut options = Vec::new();
    while let Some(word) = words.next() {
        let (key, value) = match word.trim_start_matches('-') {
            "maxrregcount" => (jit_option::MAX_REGISTERS, words.next()),
            "O" | "opt-level" => (jit_option::OPTIMIZATION_LEVEL, words.next()),
            "g" | "device-debug" => (jit_option::GENERATE_DEBUG_INFO, Some("1")),
            "lineinfo" | "generate-line-info" => (jit_option::GENERATE_LINE_INFO, Some("1")),
            other => (jit_option::OPTIMIZATION_LEVEL, other.strip_prefix('O')),
        };
        options.extend(value.and_then(|value| value.parse().ok()).map(|value| (key, value)));
    }
    options
}

pub fn current_machine() -> Result<Machine> {
    let device = context::current_device()?;
    let attribute = |key| fetch(|value| driver::cuDeviceGetAttribute(value, key, device));
    let number = attribute(COMPUTE_CAPABILITY_MAJOR)? * 10 + attribute(COMPUTE_CAPABILITY_MINOR)?;
    let driver = CudaVersion::from_api(driver()?.version).ok_or(Status::INSUFFICIENT_DRIVER)?;
    Ok(Machine { gpu: Arch::plain(number as u16), driver })
}

/// Whether `container` has an image that the current device may be able to load.
pub fn has_candidate(container: &[u8]) -> Result<bool> {
    let entries = Fatbin::parse(container).map_err(damaged)?.entries;
    let has_ptx = entries.iter().any(|entry| entry.kind == Kind::Ptx);
    if driver()?.is_cpu() && !(has_ptx && driver()?.is_posing()) {
        return Ok(has_ptx);
    }
    let (candidates, machine) = (allowed_candidates(&entries), current_machine()?);
    Ok(candidates.choose(machine).is_ok() || !candidates.ptx_for(machine).is_empty())
}

fn is_ptx_only() -> bool {
    env::var_os("CUDA_FORCE_PTX_JIT").is_some_and(|value| value == "1")
}

fn allowed_candidates<'a>(entries: &[Entry<'a>]) -> Candidates<'a> {
    let ptx_only = is_ptx_only();
    Candidates::new(entries.iter().filter(|entry| !ptx_only || entry.kind == Kind::Ptx).cloned())
}

fn prepare(container: &[u8], preference: Preference) -> Result<Loadable<'_>> {
    let whole = Loadable { bytes: container.into(), jit_options: vec![] };
    // The plain CPU device has its own rules, and reads every container that we write.
    if driver()?.is_cpu() && !driver()?.is_posing() {
        return Ok(whole);
    }
    let entries = Fatbin::parse(container).map_err(damaged)?.entries;
    let (candidates, machine) = (allowed_candidates(&entries), current_machine()?);
    // The CPU device finds native code only in the container, and makes the choice that we would.
    let has_cpu_code = entries.iter().any(|entry| entry.kind == Kind::Cpu);
    let wants_container = preference == Preference::Container
        || (has_cpu_code && driver()?.is_cpu() && !is_ptx_only());
    let reason = match candidates.choose(machine).map(|index| &candidates.entries[index]) {
        // The CPU device runs some PTX of the container in the place of machine code.
        Ok(entry) if entry.kind == Kind::Cubin && driver()?.is_cpu() => return Ok(whole),
        Ok(entry) if wants_container && entry.compression.is_read_by(machine.driver) => {
            return Ok(whole);
        }
        Ok(entry) => {
            let mut bytes = entry.data().map_err(damaged)?;
            if entry.kind == Kind::Ptx {
                bytes.to_mut().push(0);
            }
            return Ok(Loadable { bytes, jit_options: jit_options(entry) });
        }
        Err(reason) => reason,
    };
    let mut obstacle = None;
    for entry in candidates.ptx_for(machine).into_iter().map(|index| &candidates.entries[index]) {
        let data = entry.data().map_err(damaged)?;
        let text = String::from_utf8_lossy(&data);
        match warpcc_ptx::lower(&text, machine.driver.newest_ptx(), None) {
            Ok(lowered) => {
                let bytes = [lowered.module.text.as_bytes(), &[0]].concat().into();
                let jit_options = jit_options(entry);
                return Ok(Loadable { bytes, jit_options });
            }
            Err(obstacles) => obstacle = Some(obstacles[0].error.message().to_owned()),
        }
    }
    let refusal = Refusal { machine, reason, obstacle, ptx_only: is_ptx_only() };
    report_once(refusal.explain(&Candidates::new(entries).images)?);
    Err(reason.into())
}

struct Refusal {
    machine: Machine,
    reason: NoImage,
    /// What kept the PTX from being lowered for this driver.
    obstacle: Option<String>,
    ptx_only: bool,
}

impl Refusal {
    fn explain(&self, images: &[Image]) -> Result<String> {
        let Machine { gpu, driver } = self.machine;
        let mut name = [0; 256];
        driver::cuDeviceGetName((&mut name).into(), 256, context::current_device()?)?;
        let describe = |image: &Image| match image {
            Image::Sass(_) => image.to_string(),
            Image::Ptx(_, version) => format!("{image} (PTX {version})"),
        };
        let list = match images {
            [] => "none".to_owned(),
            _ => images.iter().map(describe).collect::<Vec<_>>().join(", "),
        };
        let cure = match self.reason {
            NoImage::NoneForGpu if self.ptx_only => format!(
                "CUDA_FORCE_PTX_JIT=1 allows only PTX: unset it, or rebuild with -arch=sm_{gpu}"
            ),
            reason => reason.cure(self.machine, true),
        };
        let cause = self.obstacle.clone().unwrap_or_else(|| self.reason.to_string());
        Ok(format!(
            "no kernel image in this program runs on this GPU\n  \
             GPU:    {} (sm_{gpu}), with a driver for CUDA {driver}\n  \
             images: {list}\n  \
             cause:  {cause}\n  \
             cure:   {cure}",
            text_of(&name)
        ))
    }
}

pub fn damaged(error: warpcc_binfmt::Error) -> Status {
    report_once(format!("the device code in this program is damaged: {error}"));
    Status::INVALID_IMAGE
}

fn text_of(buffer: &[u8]) -> Cow<'_, str> {
    CStr::from_bytes_until_nul(buffer).unwrap_or_default().to_string_lossy()
}
