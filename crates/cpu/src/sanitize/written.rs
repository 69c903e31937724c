//! Which bytes of an allocation in global memory have been written.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::memory::Region;

/// The bytes whose bits are allocated together, on the first write.
const CHUNK: u64 = 256 << 10;

/// What memory holds that the host can write unseen, until something does. As floats it is NaN.
const POISON: u64 = 0xfffb_d7a5_fffb_d7a5;
/// Poison makes memory resident, so a larger allocation goes without.
pub(super) const POISON_LIMIT: u64 = 1 << 30;

/// A bit for each byte. Launches and copies in several streams set them at once.
#[derive(Debug)]
pub(super) struct Bitmap(Vec<OnceLock<Box<[AtomicU64]>>>, u64);

/// The words of a bitmap that a range touches, each with the range's bits.
fn words(start: u64, size: u64) -> impl Iterator<Item = (u64, u64)> {
    let end = start + size;
    (start / 64..end.div_ceil(64)).filter(move |_| size != 0).map(move |word| {
        let below = start.saturating_sub(64 * word);
        let above = (64 * word + 64).saturating_sub(end);
        (word, u64::MAX << below & u64::MAX >> above)
    })
}

impl Bitmap {
    pub fn new(size: u64) -> Self {
        Self((0..size.div_ceil(CHUNK)).map(|_| OnceLock::new()).collect(), size)
    }

    fn word(&self, index: u64) -> u64 {
        let chunk = self.0.get((index * 64 / CHUNK) as usize).and_then(OnceLock::get);
        let word = chunk.and_then(|chunk| chunk.get((index % (CHUNK / 64)) as usize));
        word.map_or(0, |word| word.load(Relaxed))
    }

    pub fn any(&self, start: u64, size: u64) -> bool {
        words(start, size).any(|(index, bits)| self.word(index) & bits != 0)
    }

    pub fn all(&self, start: u64, size: u64) -> bool {
        words(start, size).all(|(index, bits)| self.word(index) & bits == bits)
    }

    /// Marks the part of the range that lies in the allocation.
    pub fn set(&self, start: u64, size: u64, is_written: bool) {
        let total = self.1;
        for (index, bits) in words(start, size.min(total.saturating_sub(start))) {
            let wanted = if is_written { bits } else { 0 };
            if self.word(index) & bits == wanted {
                continue;
            }
            let zeros = || (0..total.min(CHUNK).div_ceil(64)).map(|_| 0.into()).collect();
            let chunk = self.0[(index * 64 / CHUNK) as usize].get_or_init(zeros);
            let word = &chunk[(index % (CHUNK / 64)) as usize];
            if is_written {
                word.fetch_or(bits, Relaxed);
            } else {
                word.fetch_and(!bits, Relaxed);
            }
        }
    }

    /// Gives a range the bits of one in `source`, which it must not overlap.
    pub fn copy(&self, start: u64, source: &Self, from: u64, size: u64) {
        if source.all(from, size) || !source.any(from, size) {
            return self.set(start, size, source.any(from, size));
        }
        let half = size / 2;
        self.copy(start, source, from, half);
        self.copy(start + half, source, from + half, size - half);
    }
}

pub(super) fn poison(region: &Region) {
    let pattern = [POISON; 64];
    let pattern: &[u8] = bytemuck::cast_slice(&pattern);
    for address in (region.allocation().base..region.end()).step_by(pattern.len()) {
        region.write(address, pattern);
    }
}

/// Whether a range still holds poison. It is judged in whole groups of eight bytes, which data is
/// unlikely to equal.
pub(super) fn is_poisoned(region: &Region, address: u64, size: u64) -> bool {
    (address / 8..(address + size).div_ceil(8)).all(|group| {
        let mut bytes = [0; 8];
        region.read(8 * group, &mut bytes).is_some() && u64::from_ne_bytes(bytes) == POISON
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_carries_each_bytes_bit_across_words_and_chunks() {
        let (source, copy) = (Bitmap::new(2 * CHUNK), Bitmap::new(300));
        source.set(CHUNK - 70, 140, true);
        source.set(CHUNK + 1, 2, false);
        copy.set(0, 1000, true);
        copy.copy(7, &source, CHUNK - 100, 200);
        let unwritten: Vec<_> = (0..300).filter(|&byte| !copy.any(byte, 1)).collect();
        let expected: Vec<_> = (7..37).chain(108..110).chain(177..207).collect();
        assert_eq!(unwritten, expected);
    }
}
