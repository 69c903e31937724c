//! Running a case of `warpcc-cases`.

use warpcc_cases::{Case, THREADS_PER_BLOCK};
use warpcc_cpu::{Device, Launch, MemoryKind};

type Output = Result<Vec<u64>, Box<dyn std::error::Error>>;

pub fn run(device: &Device, case: &Case) -> Output {
    run_as(device, case, &case.module())
}

pub fn run_as(device: &Device, case: &Case, ptx: &str) -> Output {
    let (memory, input, mut output) = (device.memory(), case.input(), vec![0u64; case.threads()]);
    let source = memory.allocate(8 * input.len() as u64, MemoryKind::Device)?;
    let result = memory.allocate(8 * output.len() as u64, MemoryKind::Device)?;
    memory.write(source, bytemuck::cast_slice(&input))?;
    let kernel = device.load(ptx)?.kernel(&case.kernel).ok_or("no such kernel")?;
    let launch = Launch::linear(case.blocks(), THREADS_PER_BLOCK);
    kernel.launch(&launch, bytemuck::cast_slice(&[source, result])).result?;
    memory.read(result, bytemuck::cast_slice_mut(&mut output))?;
    memory.free(source)?;
    memory.free(result)?;
    Ok(output)
}
