//! How a launch fails.

use std::fmt;

const IMPRECISE: &str = "(WARPCC_SANITIZE=memory finds the line and the exact thread)";

/// Why a launch did not run to its end.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LaunchError {
    /// The shape, shared memory or parameters do not suit the kernel. Nothing ran.
    #[error("invalid launch of {kernel}: {reason}")]
    Invalid { kernel: String, reason: String },
    /// The kernel can reach something that the CPU device lacks. Nothing ran.
    #[error("cannot run {kernel} on the CPU device{}: {what}", place(": ", *.line))]
    Unsupported { kernel: String, line: u32, what: String },
    /// A thread faulted and the grid was abandoned.
    #[error(transparent)]
    Fault(#[from] Box<Fault>),
}

/// Code that is not PTX has line 0.
fn place(separator: &str, line: u32) -> String {
    if line == 0 { String::new() } else { format!("{separator}PTX line {line}") }
}

/// A fault of one thread.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind} in kernel {kernel}, block {block:?}, thread {thread:?}{}", place(", at ", *.line))]
pub struct Fault {
    pub kind: FaultKind,
    pub kernel: String,
    pub block: [u32; 3],
    pub thread: [u32; 3],
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FaultKind {
    #[error("illegal address: {0}")]
    IllegalAddress(Access),
    #[error("misaligned address: {0}")]
    Misaligned(Access),
    /// Native code finds these two without knowing the instruction or the lane.
    #[error("illegal address: {} at {address:#x} {IMPRECISE}", if *.writes { "write" } else { "read" })]
    Unmapped { address: u64, writes: bool },
    #[error("misaligned address {IMPRECISE}")]
    MisalignedSomewhere,
    #[error("access through a handle that names no texture or surface: {handle:#x}")]
    InvalidObject { handle: u64 },
    /// An indirect call or branch has no valid target.
    #[error("invalid jump target {target:#x}")]
    InvalidTarget { target: u64 },
    /// An operand is out of the instruction's range, such as barrier 16.
    #[error("illegal instruction: {0}")]
    IllegalInstruction(&'static str),
    #[error("trap")]
    Trap,
    /// The messages are in [`Outcome::assertions`](crate::Outcome::assertions).
    #[error("failed assertion")]
    Assert,
    #[error("stack overflow")]
    StackOverflow,
    #[error("deadlock at a barrier or warp operation that other threads can never reach")]
    Deadlock,
}

/// The memory access behind a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// The state space as PTX names it, or `generic`.
    pub space: &'static str,
    pub address: u64,
    pub size: u32,
    pub writes: bool,
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { space, address, size, writes } = self;
        let verb = if *writes { "write" } else { "read" };
        write!(f, "{size}-byte {space} {verb} at {address:#x}")
    }
}

/// A fault as the instruction that causes it sees it. It is boxed to keep results in a register.
pub(crate) type LaneFault = Box<(usize, FaultKind)>;

impl FaultKind {
    #[cold]
    pub(crate) fn in_lane(self, lane: usize) -> LaneFault {
        Box::new((lane, self))
    }
}
