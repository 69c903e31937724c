//! What the environment says of native code.

use std::env;

use warpcc_abi::{Result, Status, cache_folder, report, report_once};
use warpcc_cpu::native::{Engine, InstructionSet, NativeConfig};

fn variable(name: &str) -> Option<String> {
    env::var_os(name).map(|value| value.to_string_lossy().into_owned()).filter(|it| !it.is_empty())
}

fn refuse(message: String) -> Status {
    report_once(message);
    Status::NOT_INITIALIZED
}

pub(super) fn config() -> Result<NativeConfig> {
    let is_verbose = variable("WARPCC_VERBOSE").is_some_and(|value| value != "0");
    let log: fn(&str) = |message| report(message);
    let mut config = NativeConfig {
        engine: Engine::Auto,
        cache: cache_folder().map(|folder| folder.join("native")),
        log: is_verbose.then_some(log),
        ..NativeConfig::default()
    };
    if let Some(name) = variable("WARPCC_CPU") {
        let unknown =
            || format!("WARPCC_CPU={name} names no engine; use auto, native or interpret");
        config.engine = name.parse().map_err(|()| refuse(unknown()))?;
    }
    if let Some(name) = variable("WARPCC_CPU_VECTORS") {
        let unknown =
            || format!("WARPCC_CPU_VECTORS={name} is unknown; use baseline, avx2 or avx512");
        let limit = InstructionSet::ALL.into_iter().find(|set| set.name() == name);
        config.instruction_set =
            config.instruction_set.min(limit.ok_or_else(|| refuse(unknown()))?);
    }
    Ok(config)
}
