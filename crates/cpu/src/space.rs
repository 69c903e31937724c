//! Where the state spaces lie among generic addresses.
//!
//! Shared, local and parameter addresses have 32 bits. As generic addresses they get an upper half
//! that no host pointer has. Constant addresses are offsets into the module's bank, which is
//! ordinary global memory.

pub(crate) use warpcc_native::abi::{LOCAL_START, PARAMETER_START};
use warpcc_native::abi::{LOCAL_WINDOW, PARAMETER_WINDOW, SHARED_WINDOW};
use warpcc_ptx::Space;

/// As on an H100, the first kilobyte of shared memory is accessible but holds no variable.
pub(crate) const SHARED_START: u32 = 1024;

/// The generic address of address zero in `space`.
pub(crate) fn window(space: Space, constant_bank: u64) -> u64 {
    match space {
        Space::Generic | Space::Global => 0,
        Space::Shared | Space::SharedCluster => SHARED_WINDOW,
        Space::Local => LOCAL_WINDOW,
        Space::Param => PARAMETER_WINDOW,
        Space::Const => constant_bank,
    }
}

/// The space that really holds `address` of `space`, and the address within it.
#[inline(always)]
pub(crate) fn resolve(space: Space, address: u64) -> (Space, u64) {
    let short = u64::from(address as u32);
    let space = match space {
        Space::Generic => match address - short {
            SHARED_WINDOW => Space::Shared,
            LOCAL_WINDOW => Space::Local,
            PARAMETER_WINDOW => Space::Param,
            _ => Space::Global,
        },
        Space::SharedCluster => Space::Shared,
        other => other,
    };
    match space {
        Space::Global => (space, address),
        Space::Param if short < PARAMETER_START.into() => (Space::Local, short),
        _ => (space, short),
    }
}
