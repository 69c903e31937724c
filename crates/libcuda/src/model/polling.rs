//! Watching for a change for a moment before going to sleep, which costs far more than a short wait.

use std::hint;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::{Duration, Instant};

/// About what it takes to put a thread to sleep and wake it again.
const PATIENCE: Duration = Duration::from_micros(50);
/// Where polling never helps, it then costs less than a microsecond a wait.
const MAX_SKIPS: u32 = 64;

/// Counts the events of one kind. It is only a hint: the scheduler's lock orders memory.
#[repr(align(64))]
pub(super) struct Signal {
    count: AtomicU64,
    /// How many more waits go straight to sleep.
    skips_left: AtomicU32,
    /// How many did after the last poll, if that was in vain.
    last_skips: AtomicU32,
}

impl Signal {
    pub const fn new() -> Self {
        Self {
            count: AtomicU64::new(0),
            skips_left: AtomicU32::new(0),
            last_skips: AtomicU32::new(0),
        }
    }

    pub fn raise(&self) {
        self.count.fetch_add(1, Relaxed);
    }

    pub fn count(&self) -> u64 {
        self.count.load(Relaxed)
    }

    /// When to stop polling, or `None` if this wait is to sleep at once.
    pub fn deadline(&self) -> Option<Instant> {
        let skipped = self.skips_left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1));
        skipped.is_err().then(|| Instant::now() + PATIENCE)
    }

    /// Spins until the count is no longer `seen`, and says whether that was before the deadline.
    pub fn poll(&self, seen: u64, deadline: Instant) -> bool {
        while Instant::now() < deadline {
            if self.count() != seen {
                return true;
            }
            hint::spin_loop();
        }
        false
    }

    /// Long kernels and busy machines need the core, so each failure in a row doubles the pause.
    pub fn note_outcome(&self, has_helped: bool) {
        let longer = (self.last_skips.load(Relaxed) * 2).clamp(1, MAX_SKIPS);
        let skips = if has_helped { 0 } else { longer };
        self.last_skips.store(skips, Relaxed);
        self.skips_left.store(skips, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn polling_grows_rare_while_it_fails_and_returns_once_it_helps() {
        let signal = Signal::new();
        let skips_after = |has_helped| {
            signal.note_outcome(has_helped);
            (0..).take_while(|_| signal.deadline().is_none()).count()
        };
        assert_eq!([false; 8].map(skips_after), [1, 2, 4, 8, 16, 32, 64, 64]);
        assert_eq!([true, false].map(skips_after), [0, 1]);
    }
}
