//! The sanitizer: checks of memory accesses, races, uninitialised values and synchronisation.
//!
//! The decoder puts probes among a kernel's instructions (`decode::instrument`), so a kernel that
//! is not sanitized pays nothing. A probe sees the launch and its block through a [`Probe`]. One
//! host thread runs the whole launch, so the probes need no locks and the findings are repeatable.
//!
//! | Check | Files |
//! |---|---|
//! | `memory` | `ledger` knows the allocations, `heap` those of `malloc`; `bounds` judges |
//! | `race` | `history` has the accesses, `order` and `clock` their order; `race` and `lockstep` judge |
//! | `init` | `written` knows global memory, `contents` the rest; `undefined` judges |
//! | `sync` | `divergence` and `deadlock` |

mod access;
mod bounds;
mod checks;
mod clock;
mod contents;
mod copies;
mod deadlock;
mod divergence;
mod heap;
mod history;
mod ledger;
mod lockstep;
mod monitor;
mod order;
mod race;
mod report;
mod source;
mod target;
mod undefined;
mod written;

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock};

pub(crate) use access::{Effect, Purpose, Reach, Site, Touch, Transfer};
pub(crate) use bounds::{Extent, report_fault};
pub use checks::{Checks, UnknownCheck};
pub(crate) use deadlock::{Wait, Waiter};
pub(crate) use ledger::Ledger;
pub(crate) use monitor::{BlockMonitor, Monitor, Probe};
pub(crate) use undefined::{COMPUTED, Piece, Use};

use self::report::Findings;
use crate::device::lock;

/// What the launches of one device have found.
#[derive(Debug, Default)]
pub struct Sanitizer {
    findings: Mutex<Findings>,
    listener: OnceLock<fn(&str)>,
    /// Launches that are running, and do not merely spin.
    working_launches: AtomicUsize,
    waiting_hosts: AtomicUsize,
}

impl Sanitizer {
    /// Has `listener` called with each report as it is made: the kernel may never end.
    pub fn listen(&self, listener: fn(&str)) {
        self.listener.get_or_init(|| listener);
    }

    /// The reports so far, one for each place in the source, up to a limit.
    pub fn reports(&self) -> Vec<String> {
        lock(&self.findings).reports.clone()
    }

    /// The number of findings, including those beyond the limit on reports.
    pub fn count(&self) -> usize {
        lock(&self.findings).places.len()
    }

    /// Runs `wait`, in which the host waits for the device. Only then can a kernel that spins on
    /// device memory be taken for deadlocked, since the host might otherwise mean to release it.
    pub fn while_host_waits<R>(&self, wait: impl FnOnce() -> R) -> R {
        self.waiting_hosts.fetch_add(1, SeqCst);
        let result = wait();
        self.waiting_hosts.fetch_sub(1, SeqCst);
        result
    }
}
