//! The local memory of a warp's threads.
//!
//! As on a GPU, words are interleaved: a row holds the same address of every lane, so the usual
//! access, where all lanes use one address, moves a row. A lane may touch only what lies below the
//! top of its own stack, and the rows always reach the highest top.

use crate::FaultKind;
use crate::fault::LaneFault;
use crate::lanes::{Row, first_lane, lanes, mask_of};
use crate::space::LOCAL_START;

/// Bytes of local memory per thread, as on a GPU.
const STACK_LIMIT: u32 = 512 << 10;

pub(crate) struct Stack {
    words: Vec<Row>,
    top: Row,
}

impl Default for Stack {
    fn default() -> Self {
        Self { words: vec![Row::ZERO; LOCAL_START as usize / 4], top: Row::splat(LOCAL_START) }
    }
}

impl Stack {
    pub fn reset(&mut self) {
        self.top = Row::splat(LOCAL_START);
    }

    pub fn top(&self) -> &Row {
        &self.top
    }

    /// Reserves `sizes` bytes in the lanes of `mask` and returns their addresses.
    pub fn push(&mut self, mask: u32, sizes: &Row, alignment: u32) -> Result<Row, LaneFault> {
        let slack = alignment.clamp(4, STACK_LIMIT) - 1;
        let starts = Row::from_fn(|lane| (self.top[lane] + slack) & !slack);
        let ends = Row::from_fn(|lane| starts[lane] + sizes[lane].min(2 * STACK_LIMIT));
        let overflowed = mask & mask_of(|lane| ends[lane] > STACK_LIMIT + LOCAL_START);
        if overflowed != 0 {
            return Err(FaultKind::StackOverflow.in_lane(first_lane(overflowed)));
        }
        self.top = ends.blend(mask, &self.top);
        let needed = self.top.summary().highest.div_ceil(4) as usize;
        if self.words.len() < needed {
            self.words.resize(needed, Row::ZERO);
        }
        Ok(starts)
    }

    /// For native code, which keeps the tops itself: gives every lane at least `size` bytes.
    /// Returns where the rows now are, and how many bytes a lane has.
    pub fn grow_for_all(&mut self, size: u64) -> Option<(*mut Row, u32)> {
        let limit = STACK_LIMIT + LOCAL_START;
        let size = u32::try_from(size).ok().filter(|&size| size <= limit)?;
        let size = size.next_power_of_two().min(limit);
        self.words.resize(self.words.len().max(size as usize / 4), Row::ZERO);
        self.top = Row::splat(size);
        Some((self.words.as_mut_ptr(), size))
    }

    /// Frees what lies above `tops`. It cannot make a stack grow.
    pub fn pop(&mut self, mask: u32, tops: &Row) {
        self.top = Row::from_fn(|lane| tops[lane].min(self.top[lane])).blend(mask, &self.top);
    }

    /// The `count` rows at `address`, if all lanes of `mask` own them.
    #[inline(always)]
    pub fn rows(&mut self, mask: u32, address: u32, count: usize) -> Option<&mut [Row]> {
        let end = address.checked_add(4 * count as u32)?;
        if !address.is_multiple_of(4) || mask & mask_of(|lane| self.top[lane] < end) != 0 {
            return None;
        }
        self.words.get_mut(address as usize / 4..end as usize / 4)
    }

    fn owns(&self, lane: usize, address: u64, size: usize) -> Option<usize> {
        (address + size as u64 <= self.top[lane].into()).then_some(address as usize)
    }

    /// Reads a naturally aligned value of one lane.
    #[inline(always)]
    pub fn read(&self, lane: usize, address: u64, bytes: &mut [u8]) -> Option<()> {
        let address = self.owns(lane, address, bytes.len())?;
        for (chunk, row) in bytes.chunks_mut(4).zip(&self.words[address / 4..]) {
            let word = row[lane] >> (8 * (address % 4));
            chunk.copy_from_slice(&word.to_le_bytes()[..chunk.len()]);
        }
        Some(())
    }

    /// Writes a naturally aligned value of one lane.
    #[inline(always)]
    pub fn write(&mut self, lane: usize, address: u64, bytes: &[u8]) -> Option<()> {
        let address = self.owns(lane, address, bytes.len())?;
        for (chunk, row) in bytes.chunks(4).zip(&mut self.words[address / 4..]) {
            let mut word = row[lane].to_le_bytes();
            word[address % 4..][..chunk.len()].copy_from_slice(chunk);
            row[lane] = u32::from_le_bytes(word);
        }
        Some(())
    }

    /// Copies a variable at `offset` in the current frames to `rows`, for the lanes of `mask`.
    pub fn copy_out(&self, mask: u32, frames: &Row, offset: u32, rows: &mut [Row]) {
        for (start, group) in groups(mask, frames, offset) {
            for (row, word) in rows.iter_mut().zip(&self.words[start..]) {
                *row = if group == mask { *word } else { word.blend(group, row) };
            }
        }
    }

    /// The reverse of [`Self::copy_out`].
    pub fn copy_in(&mut self, mask: u32, frames: &Row, offset: u32, rows: &[Row]) {
        for (start, group) in groups(mask, frames, offset) {
            for (row, word) in rows.iter().zip(&mut self.words[start..]) {
                *word = row.blend(group, word);
            }
        }
    }
}

/// Sorts lanes by the row where their variable starts. Only `alloca` makes more than one group.
fn groups(mut mask: u32, frames: &Row, offset: u32) -> impl Iterator<Item = (usize, u32)> {
    std::iter::from_fn(move || {
        let frame = frames[lanes(mask).next()?];
        let group = mask & frames.holding(frame);
        mask &= !group;
        Some(((frame + offset) as usize / 4, group))
    })
}
