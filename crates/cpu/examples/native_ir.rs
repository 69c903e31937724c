//! Prints the LLVM IR of a PTX file's kernels: `native_ir FILE [PART OF A NAME]`.

use std::error::Error;
use std::{env, fs};

use warpcc_cpu::native::{Layout, NativeConfig, Variant, native_sources};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let ptx = fs::read_to_string(arguments.next().ok_or("name a PTX file")?)?;
    let wanted = arguments.next().unwrap_or_default();
    let instruction_set = NativeConfig::default().instruction_set;
    for kernel in native_sources(&ptx)?.iter().filter(|kernel| kernel.name().contains(&wanted)) {
        let text = kernel.text(Variant { instruction_set, layout: Layout::Wide })?;
        println!("; {}\n{text}", kernel.name());
    }
    Ok(())
}
