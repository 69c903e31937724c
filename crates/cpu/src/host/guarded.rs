//! Memory between inaccessible ranges, so that native code which strays from it faults.

use std::{io, ptr};

/// Whether the process may map only so much, as under `ulimit -v`. Spare room must be modest then.
pub(crate) fn is_address_space_limited() -> bool {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: it writes only to `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    limit.rlim_cur != libc::RLIM_INFINITY
}

/// Zeroed pages, which take no RAM until they are touched.
pub(crate) struct Guarded {
    start: usize,
    size: usize,
    guard: usize,
}

impl Guarded {
    /// Both sizes must be whole pages.
    pub fn new(size: usize, guard: usize) -> io::Result<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new mapping, at an address that the system chooses.
        let base =
            unsafe { libc::mmap(ptr::null_mut(), size + 2 * guard, libc::PROT_NONE, flags, -1, 0) };
        if base == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let guarded = Self { start: base.expose_provenance() + guard, size, guard };
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the range lies in the mapping that was just made.
        match unsafe { libc::mprotect(base.add(guard), size, access) } {
            0 => Ok(guarded),
            _ => Err(io::Error::last_os_error()),
        }
    }

    pub fn start(&self) -> usize {
        self.start
    }

    pub fn end(&self) -> usize {
        self.start + self.size
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        let base = ptr::with_exposed_provenance_mut(self.start - self.guard);
        // SAFETY: this is the mapping that `new` made.
        unsafe { libc::munmap(base, self.size + 2 * self.guard) };
    }
}
