//! Compiling a module's kernels ahead of time, as `--multicore` does.

use warpcc_frontend::Clang;
use warpcc_native::{Layout, Variant, Widths};

use super::compile;
use super::objects::{Key, key_of};
use super::supply::{WIDTH_CLASSES, generate, widths};
use crate::{Config, Device, Kernel, LoadError};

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

    /// Whether any launch would take this variant rather than one of another layout.
    pub fn needs(&self, Variant { instruction_set, layout }: Variant) -> bool {
        let any_width = 1 << (WIDTH_CLASSES - 1);
        let is_listed =
            |widths: Widths| widths.layouts(instruction_set, any_width).any(|it| it == layout);
        // Compiling it then gives the reason.
        widths(&self.0).map_or(layout != Layout::Wide, is_listed)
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
