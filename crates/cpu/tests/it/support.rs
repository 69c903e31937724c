//! What the tests of both engines use.

use warpcc_cpu::native::NativeConfig;
use warpcc_cpu::{Config, Device, Fault, Kernel, Launch, LaunchError, MemoryKind, Outcome};

pub const HEADER: &str = ".version 8.3\n.target sm_90\n.address_size 64\n";

pub fn device() -> Device {
    Device::new(Config {
        workers: 3,
        memory_capacity: 1 << 30,
        multiprocessors: 3,
        native: NativeConfig { engine: crate::ENGINE, ..NativeConfig::default() },
        ..Config::default()
    })
}

/// A kernel around a body, and the zeroed buffer that it gets.
///
/// In the body, `id` is the thread's number in the grid, `out` the buffer and `slot` the thread's
/// word of it. There are scratch registers `p`, `q`, `r0` to `r15`, and the 64-bit `x`, `y`, `z`.
pub struct Test {
    pub device: Device,
    pub kernel: Kernel,
    pub buffer: u64,
}

impl Test {
    pub const WORDS: usize = 1 << 14;

    pub fn new(declarations: &str, body: &str) -> Self {
        let text = format!(
            "{HEADER}{declarations}
            .entry test(.param .u64 buffer) {{
                .reg .pred p, q; .reg .b32 id, r<16>; .reg .b64 out, slot, x, y, z;
                mov.u32 r0, %ctaid.x; mov.u32 r1, %ntid.x; mov.u32 id, %tid.x;
                mad.lo.u32 id, r0, r1, id;
                ld.param.u64 out, [buffer];
                mad.wide.u32 slot, id, 4, out;
                {body}
            }}"
        );
        let device = crate::device();
        let module = device.load(&text).unwrap_or_else(|error| panic!("{error}"));
        let buffer = device.memory().allocate(4 * Self::WORDS as u64, MemoryKind::Device).unwrap();
        device.memory().note_write(buffer, 4 * Self::WORDS as u64);
        Self { kernel: module.kernel("test").unwrap(), device, buffer }
    }

    pub fn launch(&self, blocks: u32, threads: u32) -> Outcome {
        self.kernel.launch(&Launch::linear(blocks, threads), &self.buffer.to_le_bytes())
    }

    pub fn words(&self, count: u32) -> Vec<u32> {
        let mut words = vec![0; count as usize];
        self.device.memory().read(self.buffer, bytemuck::cast_slice_mut(&mut words)).unwrap();
        words
    }

    /// Each thread's word after a launch that must succeed.
    #[track_caller]
    pub fn run(&self, blocks: u32, threads: u32) -> Vec<u32> {
        self.launch(blocks, threads).result.unwrap();
        self.words(blocks * threads)
    }

    #[track_caller]
    pub fn fault(&self, blocks: u32, threads: u32) -> Fault {
        match self.launch(blocks, threads).result {
            Err(LaunchError::Fault(fault)) => *fault,
            other => panic!("expected a fault, not {other:?}"),
        }
    }
}

pub fn each_thread(count: u32, value: impl Fn(u32) -> u32) -> Vec<u32> {
    (0..count).map(value).collect()
}
