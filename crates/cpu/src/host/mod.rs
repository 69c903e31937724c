//! What depends on the host: vector instructions, memory, C's number formatting, and the
//! stacks and signals of native code.

#![allow(unsafe_code)]

mod crash;
mod guarded;
mod library;
pub(crate) mod switch;
mod vector;

use std::ffi::{CString, c_int, c_longlong};
use std::sync::OnceLock;

pub(crate) use guarded::{Guarded, is_address_space_limited};
pub(crate) use library::library_function;
pub(crate) use vector::vectorised;
use warpcc_native::InstructionSet;

/// The best that this processor runs.
pub(crate) fn best_instruction_set() -> InstructionSet {
    macro_rules! has {
        ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    if !has!("avx2" "fma" "f16c" "bmi1" "bmi2" "lzcnt" "movbe" "popcnt") {
        InstructionSet::Baseline
    } else if !has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl") {
        InstructionSet::Avx2
    } else {
        InstructionSet::Avx512
    }
}

/// The machine's RAM in bytes.
pub(crate) fn physical_memory() -> Option<u64> {
    // SAFETY: `sysconf` takes any name and touches no memory of ours.
    let query = |name| u64::try_from(unsafe { libc::sysconf(name) }).ok();
    query(libc::_SC_PHYS_PAGES)?.checked_mul(query(libc::_SC_PAGESIZE)?)
}

/// The size of the processor's last cache in bytes.
pub(crate) fn cache_size() -> u64 {
    const USUAL: u64 = 32 << 20;
    // SAFETY: as above.
    let query = || u64::try_from(unsafe { libc::sysconf(libc::_SC_LEVEL3_CACHE_SIZE) }).ok();
    // A core of a large server has the use of only a part of what is reported.
    static SIZE: OnceLock<u64> = OnceLock::new();
    *SIZE.get_or_init(|| query().filter(|&size| size > 0).map_or(USUAL, |size| size.min(USUAL)))
}

/// Asks for huge pages in as much of a new allocation as they fit. Kernels stride through memory,
/// and with small pages would spend much of their time on translating addresses.
pub(crate) fn prefer_huge_pages(start: usize, size: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let (first, end) = (start.next_multiple_of(HUGE_PAGE), (start + size) / HUGE_PAGE * HUGE_PAGE);
    if first < end {
        // SAFETY: this advice changes no content. If it is refused, the pages stay small.
        unsafe {
            libc::madvise(
                std::ptr::with_exposed_provenance_mut(first),
                end - first,
                libc::MADV_HUGEPAGE,
            )
        };
    }
}

/// A number with the conversion letter that `printf` is to use for it.
#[derive(Clone, Copy)]
pub(crate) enum Number {
    Integer(u8, u64),
    Float(u8, f64),
}

/// Formats as the C library does, which is also what NVIDIA's driver calls. Flags and letters
/// that do not suit the number give no text. A negative precision means none.
pub(crate) fn format_number(flags: &[u8], width: i32, precision: i32, number: Number) -> Vec<u8> {
    let (length, letter, letters): (&[u8], _, &[u8]) = match number {
        Number::Integer(letter, _) => (b"ll", letter, b"diouxX"),
        Number::Float(letter, _) => (b"", letter, b"aAeEfFgG"),
    };
    if !letters.contains(&letter) || !flags.iter().all(|flag| b"-+ #0".contains(flag)) {
        return Vec::new();
    }
    let format = CString::new([b"%", flags, b"*.*", length, &[letter]].concat());
    let format = format.expect("no part holds a NUL");
    let print = |buffer: &mut [u8]| {
        let (text, size, format) = (buffer.as_mut_ptr().cast(), buffer.len(), format.as_ptr());
        let (width, precision): (c_int, c_int) = (width, precision);
        // SAFETY: the format was built above to take two ints and then exactly this argument.
        let length = unsafe {
            match number {
                Number::Integer(_, value) => {
                    libc::snprintf(text, size, format, width, precision, value as c_longlong)
                }
                Number::Float(_, value) => {
                    libc::snprintf(text, size, format, width, precision, value)
                }
            }
        };
        usize::try_from(length).unwrap_or(0)
    };
    let mut text = vec![0; 64];
    let length = print(&mut text);
    if length >= text.len() {
        text.resize(length + 1, 0);
        print(&mut text);
    }
    text.truncate(length);
    text
}
