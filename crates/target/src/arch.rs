//! Architecture names, such as the `90a` of `sm_90a` and `compute_90a`.

use std::fmt;

/// Which GPUs besides its own an architecture's code may serve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Suffix {
    /// No suffix: later GPUs have every feature too.
    #[default]
    Plain,
    /// `a`: features of this exact GPU.
    Specific,
    /// `f`: features shared by later members of this GPU's family.
    Family,
}

/// The GPU that the CPU device resembles, unless it is told to pose as another.
pub const CPU_DEVICE_ARCH: Arch = Arch::plain(90);

/// An architecture without its `sm_` or `compute_` prefix. Displays as `90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Arch {
    /// Ten times the major compute capability, plus the minor.
    pub number: u16,
    pub suffix: Suffix,
}

impl Arch {
    pub const fn plain(number: u16) -> Self {
        Self { number, suffix: Suffix::Plain }
    }

    pub const fn major(self) -> u16 {
        self.number / 10
    }

    pub const fn minor(self) -> u16 {
        self.number % 10
    }

    /// Reads `90` or `90a`. This checks the spelling, not that such a GPU exists.
    pub fn parse(text: &str) -> Option<Self> {
        let (digits, suffix) = match text.as_bytes().last()? {
            b'a' => (&text[..text.len() - 1], Suffix::Specific),
            b'f' => (&text[..text.len() - 1], Suffix::Family),
            _ => (text, Suffix::Plain),
        };
        if digits.starts_with('0') || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        Some(Self { number: digits.parse().ok()?, suffix })
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = match self.suffix {
            Suffix::Plain => "",
            Suffix::Specific => "a",
            Suffix::Family => "f",
        };
        write!(f, "{}{suffix}", self.number)
    }
}
