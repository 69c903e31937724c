//! Where a kernel's native code comes from: the program itself, the cache, or Clang.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use warpcc_frontend::Clang;
use warpcc_native::{Generated, InstructionSet, Layout, Variant, lanes_per_gang};

use super::load::MachineCode;
use super::objects::{Key, key_of};
use super::{Code, Engine, compile};
use crate::decode::stack_frame;
use crate::{Config, Device, Kernel, Launch, LaunchError, LoadError};

/// Why a kernel has no native code.
#[derive(Clone)]
struct Lack {
    /// Zero if no line of the PTX is the cause.
    line: u32,
    what: String,
}

impl From<String> for Lack {
    fn from(what: String) -> Self {
        Self { line: 0, what }
    }
}

/// The native code of one kernel, for each layout that a launch has needed.
#[derive(Default)]
pub(crate) struct NativeKernel {
    lanes: OnceLock<u32>,
    codes: [OnceLock<Result<Arc<Code>, Lack>>; Layout::ALL.len()],
}

impl NativeKernel {
    /// The code for a launch, or `None` if it is to be interpreted.
    pub fn code(
        &self,
        kernel: &Kernel,
        launch: &Launch,
    ) -> Result<Option<&Arc<Code>>, LaunchError> {
        let config = kernel.image().device.config();
        if config.native.engine == Engine::Interpret || config.sanitize.is_on() {
            return Ok(None);
        }
        let layout = Layout::of(launch.block[0], *self.lanes.get_or_init(|| lanes_of(kernel)));
        match self.codes[layout as usize].get_or_init(|| obtain(kernel, layout)) {
            Ok(code) => Ok(Some(code)),
            Err(_) if config.native.engine == Engine::Auto => Ok(None),
            Err(Lack { line, what }) => Err(LaunchError::Unsupported {
                kernel: kernel.info().name.clone(),
                line: *line,
                what: format!("WARPCC_CPU=native forbids interpreting it, and {what}"),
            }),
        }
    }
}

fn lanes_of(kernel: &Kernel) -> u32 {
    lanes_per_gang(&kernel.image().ptx, &kernel.footprint().functions)
}

fn generate(kernel: &Kernel, variant: Variant) -> Result<Generated, Lack> {
    let (image, footprint) = (kernel.image(), kernel.footprint());
    let frame = |&id| stack_frame(&image.ptx, &image.ptx.functions[id]);
    let source = warpcc_native::Kernel {
        module: &image.ptx,
        functions: &footprint.functions,
        frames: &footprint.functions.iter().map(frame).collect::<Vec<_>>(),
        addresses: &footprint.addresses,
        address_taken: &image.address_taken,
    };
    let generated = warpcc_native::generate(&source, variant);
    generated.map_err(|refusal| Lack { line: image.line(refusal.offset), what: refusal.what })
}

/// An object, and the words that tell the user of it.
struct Found {
    generated: Generated,
    object: Vec<u8>,
    variant: Variant,
    origin: String,
}

fn obtain(kernel: &Kernel, layout: Layout) -> Result<Arc<Code>, Lack> {
    let config = &kernel.image().device.config().native;
    let best = Variant { instruction_set: config.instruction_set, layout };
    let found = embedded(kernel, best).map_or_else(|| compiled(kernel, best), Ok);
    let loaded = found.and_then(|found| Ok((load(kernel, &found)?, found)));
    if let Some(log) = config.log {
        let name = warpcc_ptx::readable_name(&kernel.info().name);
        log(&match &loaded {
            Ok((_, Found { variant, origin, .. })) => {
                format!(
                    "{name} runs as native code for {}, {origin}",
                    variant.instruction_set.name()
                )
            }
            Err(Lack { line: 0, what }) => format!("{name} has no native code: {what}"),
            Err(Lack { line, what }) => {
                format!("{name} has no native code: PTX line {line}: {what}")
            }
        });
    }
    loaded.map(|(code, _)| Arc::new(code))
}

/// The best variant in the program that can stand in for `best`.
fn embedded(kernel: &Kernel, best: Variant) -> Option<Found> {
    let objects = kernel.image().native_objects.get().filter(|objects| !objects.is_empty())?;
    let sets = InstructionSet::ALL.into_iter().rev().filter(|&it| it <= best.instruction_set);
    let layouts = &Layout::ALL[best.layout as usize..];
    let mut variants = sets.flat_map(|instruction_set| {
        layouts.iter().map(move |&layout| Variant { instruction_set, layout })
    });
    variants.find_map(|variant| {
        let generated = generate(kernel, variant).ok()?;
        let object = objects.get(key_of(&generated.text))?.to_vec();
        Some(Found { generated, object, variant, origin: "built in".into() })
    })
}

fn compiled(kernel: &Kernel, variant: Variant) -> Result<Found, Lack> {
    static CLANG: OnceLock<Result<Clang, String>> = OnceLock::new();
    let generated = generate(kernel, variant)?;
    let (key, cache) = (key_of(&generated.text), &kernel.image().device.config().native.cache);
    if let Some(object) = cache.as_ref().and_then(|folder| compile::cached(folder, key)) {
        return Ok(Found { generated, object, variant, origin: "from the cache".into() });
    }
    let with_cure = |error| format!("{error}; a program built with --multicore needs no Clang");
    let clang = CLANG.get_or_init(|| Clang::find().map_err(with_cure));
    let began = Instant::now();
    let object = compile::compile(clang.as_ref().map_err(Clone::clone)?, &generated.text)?;
    let mut origin = format!("compiled in {} ms", began.elapsed().as_millis());
    if let Some(Err(error)) = cache.as_ref().map(|folder| compile::keep(folder, key, &object)) {
        origin += &format!(" but not cached: {error}");
    }
    Ok(Found { generated, object, variant, origin })
}

fn load(kernel: &Kernel, found: &Found) -> Result<Code, Lack> {
    let image = kernel.image();
    let bodies = kernel.footprint().functions.iter().flat_map(|&id| &image.ptx.functions[id].body);
    let places =
        |body: &warpcc_ptx::Body| body.instructions.iter().map(|_| OnceLock::new()).collect();
    Ok(Code {
        machine_code: MachineCode::load(&found.object)?,
        lanes: lanes_of(kernel) as usize,
        homes_size: found.generated.homes_size,
        streamed_bytes: found.generated.streamed_bytes,
        may_wait: found.generated.may_wait,
        variables: image.ptx.variables.keys().map(|id| image.addresses[id].unwrap_or(0)).collect(),
        singles: bodies.map(places).collect(),
        brief_blocks: 0.into(),
    })
}

/// A kernel of a module, for compiling ahead of time.
pub struct NativeSource(Kernel);

/// Why compiling a kernel ahead of time gave nothing.
#[derive(Debug, thiserror::Error)]
pub enum NoCode {
    /// The kernel has something that the generator does not take.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    ClangFailed(String),
}

/// The kernels of a PTX module.
pub fn native_sources(ptx: &str) -> Result<Vec<NativeSource>, LoadError> {
    let device = Device::new(Config { memory_capacity: u64::MAX, ..Config::default() });
    Ok(device.load(ptx)?.kernels().map(NativeSource).collect())
}

impl NativeSource {
    pub fn name(&self) -> &str {
        &self.0.info().name
    }

    /// The LLVM IR of one variant, or why there is none.
    pub fn text(&self, variant: Variant) -> Result<String, String> {
        self.0.program().map_err(|error| error.to_string())?;
        generate(&self.0, variant).map(|generated| generated.text).map_err(|lack| lack.what)
    }

    /// One variant, as an entry for [`NativeObjects`](super::NativeObjects).
    pub fn compile(&self, variant: Variant, clang: &Clang) -> Result<(Key, Vec<u8>), NoCode> {
        let text = self.text(variant).map_err(NoCode::Refused)?;
        Ok((key_of(&text), compile::compile(clang, &text).map_err(NoCode::ClangFailed)?))
    }
}
