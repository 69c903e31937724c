//! Which of the sanitizer's checks are on.

use std::str::FromStr;

/// A choice of checks. The default has none, and leaves the sanitizer off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checks {
    /// Accesses that are out of bounds, misaligned or to freed memory.
    pub memory: bool,
    /// Data races in shared and in global memory.
    pub race: bool,
    /// Reads of memory that nothing has written.
    pub init: bool,
    /// Divergent barriers, bad warp masks and deadlock.
    pub sync: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("'{0}' is not a check; use all, or a comma list of memory, race, init and sync")]
pub struct UnknownCheck(String);

impl Checks {
    pub const ALL: Self = Self { memory: true, race: true, init: true, sync: true };

    pub fn is_on(self) -> bool {
        self != Self::default()
    }

    /// Whether undefined values are followed: those of memory, or of shuffles from absent lanes.
    pub(crate) fn follow_taint(self) -> bool {
        self.init || self.sync
    }
}

impl FromStr for Checks {
    type Err = UnknownCheck;

    /// Reads a comma list. The empty text chooses nothing.
    fn from_str(list: &str) -> Result<Self, UnknownCheck> {
        let mut checks = Self::default();
        for name in list.split_terminator(',') {
            match name.trim() {
                "memory" => checks.memory = true,
                "race" => checks.race = true,
                "init" => checks.init = true,
                "sync" => checks.sync = true,
                "all" => checks = Self::ALL,
                other => return Err(UnknownCheck(other.into())),
            }
        }
        Ok(checks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_chooses_its_checks_and_no_others() {
        let chosen = Checks { race: true, sync: true, ..Checks::default() };
        assert_eq!("sync, race".parse(), Ok(chosen));
        assert_eq!("init,all".parse(), Ok(Checks::ALL));
        assert_eq!("".parse().map(Checks::is_on), Ok(false));
        assert_eq!("race,1".parse::<Checks>(), Err(UnknownCheck("1".into())));
    }
}
