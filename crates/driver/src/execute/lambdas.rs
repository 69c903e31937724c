//! Catches kernels that the host and device passes name differently.
//!
//! A kernel's name holds the number that a lambda has within its function. If only one pass sees
//! some lambda, the later ones get other numbers there, and a launch would run its neighbour.

use std::path::Path;

use warpcc_binfmt::fatbin::{Fatbin, Kind};

use super::fatbin::malformed;
use crate::console;
use crate::error::{Error, Result, SOURCE_STATUS};

/// Fails if the object registers a name that holds a lambda, and no image has it.
pub fn check(source: &Path, object: &[u8], fatbin: &[u8]) -> Result<()> {
    let unreadable = |fault| malformed(source, &fault);
    let names = warpcc_binfmt::host::registered_names(object).map_err(unreadable)?;
    let with_lambdas: Vec<_> = names.into_iter().filter_map(demangled_with_lambda).collect();
    if with_lambdas.is_empty() {
        return Ok(());
    }
    let entries = Fatbin::parse(fatbin).map_err(unreadable)?.entries;
    let for_gpus = entries.iter().filter(|entry| entry.kind != Kind::Cpu);
    let images = for_gpus.map(|entry| Ok(entry.data()?.into_owned()));
    let images = images.collect::<Result<Vec<_>, _>>().map_err(unreadable)?;
    for (name, readable) in with_lambdas {
        if !images.iter().any(|image| memchr::memmem::find(image, name.as_bytes()).is_some()) {
            console::write(format!(
                "{}: error: host code uses '{readable}', which the device code lacks. \
                 A function that passes lambdas to kernels must have the same lambdas with and \
                 without __CUDA_ARCH__; move the others out of the #if, or into another function\n",
                source.display()
            ));
            return Err(Error::Reported { status: SOURCE_STATUS });
        }
    }
    Ok(())
}

fn demangled_with_lambda(name: &str) -> Option<(&str, String)> {
    // Most names are ruled out by the two letters that open a closure type.
    name.find("Ul")?;
    let readable = warpcc_frontend::readable_name(name);
    readable.contains("{lambda(").then_some((name, readable))
}
