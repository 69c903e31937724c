//! Running kernels on a CPU device, with the common workload.

use anyhow::{Context, Result};
use warpcc_cpu::native::{Engine, InstructionSet, NativeConfig};
use warpcc_cpu::{Config, Device, Launch, MemoryKind, Outcome};

use crate::workload::{self, BLANK_OUTPUT, INPUT, OUTPUT_SIZE};

pub(crate) const LAUNCH: Launch = Launch {
    grid: workload::GRID,
    block: workload::BLOCK,
    dynamic_shared_size: workload::DYNAMIC_SHARED_SIZE,
    cooperative: false,
};

pub(crate) struct Cpu {
    pub device: Device,
    input: u64,
    output: u64,
}

impl Cpu {
    pub fn new(native: NativeConfig) -> Result<Self> {
        let device = Device::new(Config { workers: 1, native, ..Config::default() });
        let input = device.memory().allocate(INPUT.len() as u64, MemoryKind::Device)?;
        let output = device.memory().allocate(OUTPUT_SIZE as u64, MemoryKind::Device)?;
        device.memory().write(input, &INPUT)?;
        Ok(Self { device, input, output })
    }

    /// One that runs native code for each instruction set that this processor has.
    pub fn all_native() -> Result<Vec<Self>> {
        let best = NativeConfig { engine: Engine::Native, ..NativeConfig::default() };
        let sets = InstructionSet::ALL.into_iter().filter(|&it| it <= best.instruction_set);
        sets.map(|instruction_set| Self::new(NativeConfig { instruction_set, ..best.clone() }))
            .collect()
    }

    /// What each of the module's kernels writes.
    pub fn run(&self, ptx: &str, kernels: &[&str], launch: &Launch) -> Result<Vec<Vec<u8>>> {
        let module = self.device.load(ptx)?;
        self.run_with(kernels, |name, parameters| {
            Some(module.kernel(name)?.launch(launch, parameters))
        })
    }

    pub fn run_with(
        &self,
        kernels: &[&str],
        launch: impl Fn(&str, &[u8]) -> Option<Outcome>,
    ) -> Result<Vec<Vec<u8>>> {
        let (memory, parameters) =
            (self.device.memory(), workload::parameters(self.input, self.output));
        let run = |name: &&str| {
            let mut bytes = BLANK_OUTPUT.clone();
            memory.write(self.output, &bytes)?;
            launch(name, &parameters)
                .with_context(|| format!("there is no kernel {name}"))?
                .result?;
            memory.read(self.output, &mut bytes)?;
            Ok(bytes)
        };
        kernels.iter().map(run).collect()
    }
}
