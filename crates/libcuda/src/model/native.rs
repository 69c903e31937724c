//! What the environment says of native code, and the native code that a program brings along.

use std::env;

use warpcc_abi::{Result, Status, cache_folder, report, report_once};
use warpcc_binfmt::fatbin::{Entry, Kind};
use warpcc_cpu::Module;
use warpcc_cpu::native::{Engine, NativeConfig, NativeObjects};

pub(super) fn config() -> Result<NativeConfig> {
    let chosen = NativeConfig::from_environment().map_err(|message| {
        report_once(message);
        Status::NOT_INITIALIZED
    })?;
    let verbose = env::var_os("WARPCC_VERBOSE").filter(|value| !value.is_empty() && value != "0");
    let log: fn(&str) = |message| report(message);
    let cache = cache_folder().map(|folder| folder.join("native"));
    Ok(NativeConfig { cache, log: verbose.map(|_| log), ..chosen })
}

/// Gives the module the CPU code among `entries`. Its PTX serves if that code cannot be read.
pub(super) fn offer(module: &Module, entries: &[Entry], config: &NativeConfig) {
    let entry = entries.iter().find(|entry| entry.kind == Kind::Cpu);
    let Some(entry) = entry.filter(|_| config.engine != Engine::Interpret) else { return };
    match (objects_in(entry), config.log) {
        (Ok(objects), _) => module.offer_native(objects),
        (Err(reason), Some(log)) => log(&format!("PTX stands in for built-in code: {reason}")),
        (Err(_), None) => {}
    }
}

fn objects_in(entry: &Entry) -> std::result::Result<NativeObjects, String> {
    let data = entry.data().map_err(|error| format!("the CPU code is damaged: {error}"))?;
    NativeObjects::parse(&data).map_err(|error| error.to_string())
}
