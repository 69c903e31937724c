//! Moving bytes between addresses that the program gave us.

use std::ptr;

use warpcc_abi::{Address, Extent, Result, Status, require};

/// A box of bytes: rows within slices, each a pitch apart.
#[derive(Clone, Copy)]
pub struct Area {
    start: Address,
    row_pitch: usize,
    slice_pitch: usize,
    extent: Extent,
    /// From the first byte to just past the last.
    span: u64,
}

impl Area {
    /// Fails if the area is null, wraps around, or overlaps itself. The extent must not be empty.
    ///
    /// # Safety
    /// Whenever the area is read or written, it must be memory that the program may read or write.
    /// The model checks that for device memory; for its own, we have the program's word.
    pub unsafe fn new(
        start: Address,
        row_pitch: usize,
        slice_pitch: usize,
        extent: Extent,
    ) -> Result<Self> {
        require(start != 0 && !extent.is_empty())?;
        let length = |count: usize, pitch: usize, item: usize| {
            let fits = count == 1 || item <= pitch;
            (count - 1).checked_mul(pitch)?.checked_add(item).filter(|_| fits)
        };
        let span = length(extent.height, row_pitch, extent.width)
            .and_then(|slice| length(extent.depth, slice_pitch, slice))
            .filter(|&span| start.checked_add(span as u64).is_some_and(|end| end as i64 > 0))
            .ok_or(Status::INVALID_VALUE)?;
        Ok(Self { start, row_pitch, slice_pitch, extent, span: span as u64 })
    }

    pub fn start(&self) -> Address {
        self.start
    }

    pub fn span(&self) -> u64 {
        self.span
    }

    fn rows(self) -> impl Iterator<Item = *mut u8> {
        (0..self.extent.depth).flat_map(move |z| {
            let slice = self.start as usize + z * self.slice_pitch;
            (0..self.extent.height).map(move |y| (slice + y * self.row_pitch) as *mut u8)
        })
    }

    /// The address and size of each row.
    pub fn ranges(self) -> impl Iterator<Item = (Address, u64)> {
        self.rows().map(move |row| (row as Address, self.extent.width as u64))
    }

    /// Copies from an area of the same extent.
    pub fn copy_from(self, source: Self) {
        let width = self.extent.width.min(source.extent.width);
        for (to, from) in self.rows().zip(source.rows()) {
            // SAFETY: both rows are valid by the promise to `new`. They may overlap.
            unsafe { ptr::copy(from, to, width) };
        }
    }

    /// The bytes, without the gaps between rows.
    pub fn read(self) -> Result<Vec<u8>> {
        let Extent { width, height, depth } = self.extent;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(width * height * depth).map_err(|_| Status::OUT_OF_MEMORY)?;
        for row in self.rows() {
            // SAFETY: the row is valid by the promise to `new`.
            bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(row, width) });
        }
        Ok(bytes)
    }

    /// The reverse of [`Area::read`].
    pub fn write(self, bytes: &[u8]) {
        for (to, row) in self.rows().zip(bytes.chunks(self.extent.width)) {
            // SAFETY: the row is valid by the promise to `new`, and the chunk is no longer.
            unsafe { ptr::copy_nonoverlapping(row.as_ptr(), to, row.len()) };
        }
    }

    /// Repeats `element` along each row.
    pub fn fill<const N: usize>(self, element: [u8; N]) {
        for row in self.rows() {
            for index in 0..self.extent.width / N {
                // SAFETY: the element lies in the row, which is valid by the promise to `new`.
                unsafe { row.cast::<[u8; N]>().add(index).write(element) };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        /// The model checks only the span, so no byte may lie beyond it.
        #[test]
        fn an_area_is_distinct_bytes_that_end_with_its_span(
            [width, height, depth] in [1..5_usize, 1..5, 1..5],
            row_pitch in 0..8_usize,
            slice_pitch in 0..40_usize,
        ) {
            let mut bytes = [0_u8; 256];
            let (start, extent) = (bytes.as_mut_ptr() as Address, Extent { width, height, depth });
            // SAFETY: the largest area has 3 * 39 + 3 * 7 + 4 bytes.
            if let Ok(area) = unsafe { Area::new(start, row_pitch, slice_pitch, extent) } {
                let numbers: Vec<u8> = (1..=(width * height * depth) as u8).collect();
                area.write(&numbers);
                prop_assert_eq!(&area.read().unwrap(), &numbers);
                let last = bytes.iter().rposition(|&byte| byte != 0).unwrap();
                prop_assert_eq!(last as u64 + 1, area.span());
            } else {
                prop_assert!(width > row_pitch || (height - 1) * row_pitch + width > slice_pitch);
            }
        }
    }
}
