//! `WARPCC_CPU` and `WARPCC_CPU_VECTORS`, which the device and `warpcc doctor` both read.

use std::env;

use super::{Engine, InstructionSet, NativeConfig};

fn variable(name: &str) -> Option<String> {
    env::var_os(name).map(|value| value.to_string_lossy().into_owned()).filter(|it| !it.is_empty())
}

impl NativeConfig {
    /// The engine and the instruction set that the user chose, or what is wrong with the choice.
    pub fn from_environment() -> Result<Self, String> {
        let mut config = Self { engine: Engine::Auto, ..Self::default() };
        if let Some(name) = variable("WARPCC_CPU") {
            config.engine = name.parse().map_err(|()| {
                format!("WARPCC_CPU={name} names no engine; use auto, native or interpret")
            })?;
        }
        if let Some(name) = variable("WARPCC_CPU_VECTORS") {
            let limit = InstructionSet::ALL.into_iter().find(|set| set.name() == name);
            let limit = limit.ok_or_else(|| {
                format!("WARPCC_CPU_VECTORS={name} is unknown; use baseline, avx2 or avx512")
            })?;
            config.instruction_set = config.instruction_set.min(limit);
        }
        Ok(config)
    }
}
