//! From what a program hands us, to code that the engine has loaded.

use std::sync::{Arc, Once, OnceLock};

use warpcc_abi::{Status, report};
use warpcc_binfmt::fatbin::{self, Candidates, Entry, Fatbin, Kind};
use warpcc_cpu::{Device, LoadError};
use warpcc_target::{Image, Machine, NoImage, choose_image};

use super::code::Module;
use super::{engine, limits, native, profile};

pub const ELF_MAGIC: &[u8] = b"\x7fELF";

/// Why code did not load, as a status and as the text of the error log.
pub struct Refusal {
    pub status: Status,
    pub log: String,
}

impl From<Status> for Refusal {
    fn from(status: Status) -> Self {
        Self { status, log: String::new() }
    }
}

impl From<warpcc_binfmt::Error> for Refusal {
    fn from(error: warpcc_binfmt::Error) -> Self {
        Self { status: Status::INVALID_IMAGE, log: error.to_string() }
    }
}

type Loader = fn(&Device, &[u8]) -> Result<Module, Refusal>;

static OTHER_LOADER: OnceLock<Loader> = OnceLock::new();

/// Hands every image to another engine. Only the first call counts.
pub fn replace_loader(loader: Loader) {
    OTHER_LOADER.get_or_init(|| loader);
}

/// Loads a fat binary or PTX text.
pub fn load(image: &[u8]) -> Result<Module, Refusal> {
    if let Some(loader) = OTHER_LOADER.get() {
        return loader(engine()?, image);
    }
    if image.starts_with(ELF_MAGIC) {
        return Err(no_ptx("a cubin"));
    }
    if !image.starts_with(&fatbin::MAGIC.to_le_bytes()) {
        profile::pose().map_or(Ok(()), |machine| admit_ptx(image, machine))?;
        return load_ptx(image, &[]);
    }
    let entries = Fatbin::parse(image)?.entries;
    let candidates = Candidates::new(entries.iter().cloned());
    if let Some(machine) = profile::pose() {
        let entry = &candidates.entries[candidates.choose(machine).map_err(refusal)?];
        if entry.kind == Kind::Ptx && !entry.compression.is_read_by(machine.driver) {
            let log = format!("a driver for CUDA {} cannot expand zstd", machine.driver);
            return Err(Refusal { status: Status::INVALID_IMAGE, log });
        }
        if entry.kind == Kind::Ptx {
            return load_ptx(&entry.data()?, &entries);
        }
    }
    load_ptx(&choose(&candidates.entries)?.data()?, &entries)
}

fn refusal(reason: NoImage) -> Refusal {
    Refusal { status: reason.into(), log: reason.to_string() }
}

fn admit_ptx(text: &[u8], machine: Machine) -> Result<(), Refusal> {
    // Loading reports a bad header.
    let Ok(header) = warpcc_ptx::parse_header(&String::from_utf8_lossy(text)) else {
        return Ok(());
    };
    let image = Image::Ptx(header.arch, header.version);
    choose_image(&[image], machine.gpu, machine.driver).map(drop).map_err(refusal)
}

fn choose<'a, 'b>(entries: &'a [Entry<'b>]) -> Result<&'a Entry<'b>, Refusal> {
    fatbin::ptx_for_cpu(entries, limits::arch()).ok_or_else(|| {
        let cubins = entries.iter().filter(|entry| entry.kind == Kind::Cubin);
        let names: Vec<String> = cubins.map(|entry| format!("sm_{}", entry.arch)).collect();
        no_ptx(&if names.is_empty() { "none".to_owned() } else { names.join(", ") })
    })
}

fn no_ptx(images: &str) -> Refusal {
    static REPORTED: Once = Once::new();
    REPORTED.call_once(|| {
        report(format_args!(
            "no kernel image in this program runs on the CPU device, which needs PTX\n  \
             images: {images}\n  \
             cure:   rebuild with --multicore, or with -arch=sm_{}, which embeds PTX too",
            limits::arch()
        ));
    });
    Status::NO_IMAGE.into()
}

/// `beside` are the entries of the text's container, where its native code may be.
fn load_ptx(text: &[u8], beside: &[Entry]) -> Result<Module, Refusal> {
    // Bytes that are not UTF-8 can only be in comments and file names, or are errors anyway.
    let text = String::from_utf8_lossy(text);
    let engine = engine()?;
    let loaded = engine.load(text.trim_end_matches('\0'));
    let loaded = loaded.inspect(|module| native::offer(module, beside, &engine.config().native));
    loaded.map(|module| Arc::new(module) as Module).map_err(|error| {
        let status = match error {
            LoadError::InvalidPtx(_) => Status::INVALID_PTX,
            LoadError::Unsupported(_) => Status::NOT_SUPPORTED,
            LoadError::Memory(_) => Status::OUT_OF_MEMORY,
        };
        Refusal { status, log: error.to_string() }
    })
}
