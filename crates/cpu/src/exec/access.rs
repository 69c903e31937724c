//! Loads, stores and atomics in every state space.
//!
//! A warp's access first tries to treat all lanes at once: they must be aligned and fall in one
//! region. Whatever else happens, faults included, is settled lane by lane.

use bytemuck::{Pod, bytes_of, bytes_of_mut};
use warpcc_ptx::Space;

use super::{Context, Step, Value};
use crate::fault::LaneFault;
use crate::lanes::{LANES, Row, first_lane, lanes};
use crate::memory::Region;
use crate::sanitize::Touch;
use crate::space::resolve;
use crate::{Access, FaultKind};

/// An address operand.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub space: Space,
    pub base: Value,
    pub offset: u64,
}

/// What one lane loads or stores, and how it spreads over `W` rows.
pub(crate) trait Element<const W: usize>: Pod {
    fn words(self) -> [u32; W];
    fn from_words(words: [u32; W]) -> Self;
}

macro_rules! narrow_elements {
    ($($ty:ty),*) => {$(
        impl Element<1> for $ty {
            #[inline(always)]
            fn words(self) -> [u32; 1] {
                [self as u32]
            }

            #[inline(always)]
            fn from_words([word]: [u32; 1]) -> Self {
                word as Self
            }
        }
    )*};
}

narrow_elements!(u8, i8, u16, i16, u32);

/// Not a pair of words, which a race could tear.
impl Element<2> for u64 {
    #[inline(always)]
    fn words(self) -> [u32; 2] {
        [self as u32, (self >> 32) as u32]
    }

    #[inline(always)]
    fn from_words([low, high]: [u32; 2]) -> Self {
        Self::from(low) | Self::from(high) << 32
    }
}

impl<const W: usize> Element<W> for [u32; W] {
    #[inline(always)]
    fn words(self) -> [u32; W] {
        self
    }

    #[inline(always)]
    fn from_words(words: [u32; W]) -> Self {
        words
    }
}

/// The addresses of a warp whose lanes are all in one space and aligned.
struct Pattern {
    space: Space,
    /// The address of the lowest lane, or with `Scattered` the lowest address.
    start: u64,
    shape: Shape,
}

enum Shape {
    Uniform,
    /// All 32 lanes, one element after another.
    Contiguous,
    /// Offsets from the start. Inactive lanes repeat an active one's.
    Scattered(Row),
}

impl<'w> Context<'_, 'w> {
    #[inline(always)]
    pub fn address(&self, location: &Location, lane: usize) -> u64 {
        self.lane(location.base, lane).wrapping_add(location.offset)
    }

    #[inline(always)]
    fn pattern(&self, location: &Location, size: u32) -> Option<Pattern> {
        let (mask, base) = (self.mask, self.halves(location.base));
        let leader = first_lane(mask);
        let (first, address) = (base.low[leader], self.address(location, leader));
        let (space, start) = resolve(location.space, address);
        let is_long = matches!(location.space, Space::Generic | Space::Global);
        if is_long && mask & !base.high.holding(base.high[leader]) != 0 {
            return None;
        }
        if !start.is_multiple_of(size.into()) {
            return None;
        }
        if mask & !base.low.holding(first) == 0 {
            return Some(Pattern { space, start, shape: Shape::Uniform });
        }
        let steps = Row::from_fn(|lane| first.wrapping_add(lane as u32 * size));
        if mask & base.low.matches(&steps) == u32::MAX && steps[LANES - 1] > first {
            return Some(Pattern { space, start, shape: Shape::Contiguous });
        }
        let low = base.low.blend(mask, &Row::splat(first));
        let lowest = low.summary().lowest;
        let start = start.checked_sub((first - lowest).into())?;
        let offsets = Row::from_fn(|lane| low[lane] - lowest);
        let is_aligned = offsets.summary().union.is_multiple_of(size);
        is_aligned.then_some(Pattern { space, start, shape: Shape::Scattered(offsets) })
    }

    /// The region that would hold `address` of a resolved space other than local memory, and the
    /// address as that region counts it.
    #[inline(always)]
    fn region(&mut self, space: Space, address: u64) -> Option<(&Region, u64)> {
        let worker = &mut *self.worker;
        match space {
            Space::Global => Some((worker.regions.find(address)?, address)),
            Space::Shared => Some((&self.block.shared, address)),
            Space::Param => Some((&worker.grid.parameters, address)),
            Space::Const => {
                Some((worker.constant_bank, worker.constant_bank.allocation().base + address))
            }
            _ => None,
        }
    }

    /// Loads an element for every active lane.
    #[inline(always)]
    pub fn load<T: Element<W>, const W: usize>(
        &mut self,
        location: &Location,
    ) -> Result<[Row; W], LaneFault> {
        let mut values = [T::zeroed(); LANES];
        let mut loaded = None;
        if let Some(Pattern { space, start, shape }) = self.pattern(location, size_of::<T>() as u32)
        {
            let mask = self.mask;
            match (self.region(space, start), shape) {
                (Some((region, start)), Shape::Contiguous) => {
                    loaded = region.read(start, bytes_of_mut(&mut values));
                }
                (Some((region, start)), Shape::Scattered(offsets)) => {
                    loaded = region.gather(start, &offsets, &mut values);
                }
                (Some((region, start)), Shape::Uniform) => {
                    let mut value = T::zeroed();
                    if region.read(start, bytes_of_mut(&mut value)).is_some() {
                        let mut rows = [Row::ZERO; W];
                        for (row, word) in rows.iter_mut().zip(value.words()) {
                            *row = Row::splat(word);
                        }
                        return Ok(rows);
                    }
                }
                (None, Shape::Uniform) if space == Space::Local && size_of::<T>() >= 4 => {
                    if let Some(rows) = self.warp.stack.rows(mask, start as u32, W) {
                        return Ok(rows.try_into().expect("W rows were asked for"));
                    }
                }
                (None, _) => {}
            }
        }
        if loaded.is_none() {
            values = self.load_by_lane(location)?;
        }
        let mut rows = [Row::ZERO; W];
        for (lane, value) in values.iter().enumerate() {
            for (row, word) in rows.iter_mut().zip(value.words()) {
                row[lane] = word;
            }
        }
        Ok(rows)
    }

    #[inline(never)]
    fn load_by_lane<T: Pod>(&mut self, location: &Location) -> Result<[T; LANES], LaneFault> {
        let mut values = [T::zeroed(); LANES];
        for lane in lanes(self.mask) {
            values[lane] = self.read(location.space, lane, self.address(location, lane))?;
        }
        Ok(values)
    }

    /// Stores an element for every active lane.
    #[inline(always)]
    pub fn store<T: Element<W>, const W: usize>(
        &mut self,
        location: &Location,
        rows: &[Row; W],
    ) -> Step {
        let mut values = [T::zeroed(); LANES];
        for (lane, value) in values.iter_mut().enumerate() {
            let mut words = [0; W];
            for (word, row) in words.iter_mut().zip(rows) {
                *word = row[lane];
            }
            *value = T::from_words(words);
        }
        let mask = self.mask;
        let stored = match self.pattern(location, size_of::<T>() as u32) {
            Some(Pattern { space: Space::Local, start, shape: Shape::Uniform }) => {
                let words = self.warp.stack.rows(mask, start as u32, W);
                words.filter(|_| size_of::<T>() >= 4).map(|words| {
                    for (word, row) in words.iter_mut().zip(rows) {
                        *word = row.blend(mask, word);
                    }
                })
            }
            Some(Pattern { space, start, shape }) => match (self.region(space, start), shape) {
                (None, _) => None,
                (Some((region, start)), Shape::Contiguous) => {
                    region.write(start, bytes_of(&values))
                }
                (Some((region, start)), Shape::Uniform) => {
                    region.write(start, bytes_of(&values[first_lane(mask)]))
                }
                (Some((region, start)), Shape::Scattered(offsets)) => {
                    region.scatter(start, &offsets, mask, &values)
                }
            },
            None => None,
        };
        if stored.is_some() { Ok(()) } else { self.store_by_lane(location, values) }
    }

    #[inline(never)]
    fn store_by_lane<T: Pod>(&mut self, location: &Location, values: [T; LANES]) -> Step {
        for lane in lanes(self.mask) {
            self.write(
                location.space,
                lane,
                self.address(location, lane),
                bytes_of(&values[lane]),
            )?;
        }
        Ok(())
    }

    /// Writes one value for one lane.
    #[inline(always)]
    pub fn write(&mut self, space: Space, lane: usize, address: u64, bytes: &[u8]) -> Step {
        self.access(space, lane, address, bytes.len(), true, |context, space, at| {
            context.write_bytes(space, lane, at, bytes)
        })
    }

    /// Reads any number of bytes, from an address that must suit a value of `size` bytes.
    pub fn read_aligned(
        &mut self,
        space: Space,
        (lane, address): (usize, u64),
        size: usize,
        bytes: &mut [u8],
    ) -> Step {
        self.access(space, lane, address, size, false, |context, space, at| {
            context.read_bytes(space, lane, at, bytes)
        })
    }

    /// A lane's address, for an instruction that works only on shared memory.
    pub fn shared_address(&self, location: &Location, lane: usize) -> Result<u64, LaneFault> {
        let address = self.address(location, lane);
        if resolve(location.space, address).0 == Space::Shared {
            return Ok(address);
        }
        Err(FaultKind::IllegalInstruction("the address is not in shared memory").in_lane(lane))
    }

    /// Reads one value for one lane.
    #[inline(always)]
    pub fn read<T: Pod>(
        &mut self,
        space: Space,
        lane: usize,
        address: u64,
    ) -> Result<T, LaneFault> {
        let mut value = T::zeroed();
        let bytes = bytes_of_mut(&mut value);
        self.access(space, lane, address, bytes.len(), false, |context, space, at| {
            context.read_bytes(space, lane, at, bytes)
        })?;
        Ok(value)
    }

    /// Reads `size` bytes and writes what `change` makes of them, if anything, as one atomic step.
    /// `change` is told whether the place is in global memory. Returns the old value.
    #[inline(always)]
    pub fn update(
        &mut self,
        space: Space,
        (lane, address): (usize, u64),
        (size, writes): (usize, bool),
        mut change: impl FnMut(u128, bool) -> Option<u128>,
    ) -> Result<u128, LaneFault> {
        self.access(space, lane, address, size, writes, |context, space, at| {
            if space == Space::Global {
                return context.worker.regions.find(at)?.update(at, size, |old| change(old, true));
            }
            // One host thread runs the whole block, so nothing can get in between.
            let mut bytes = [0; 16];
            context.read_bytes(space, lane, at, &mut bytes[..size])?;
            let old = u128::from_le_bytes(bytes);
            if let Some(new) = change(old, false) {
                context.write_bytes(space, lane, at, &new.to_le_bytes()[..size])?;
            }
            Some(old)
        })
    }

    #[inline(always)]
    fn read_bytes(&mut self, space: Space, lane: usize, at: u64, bytes: &mut [u8]) -> Option<()> {
        self.log(Touch { lane, space, address: at, size: bytes.len() as u64 }, false);
        match space {
            Space::Local => self.warp.stack.read(lane, at, bytes),
            _ => self.region(space, at).and_then(|(region, at)| region.read(at, bytes)),
        }
    }

    #[inline(always)]
    fn write_bytes(&mut self, space: Space, lane: usize, at: u64, bytes: &[u8]) -> Option<()> {
        self.log(Touch { lane, space, address: at, size: bytes.len() as u64 }, true);
        match space {
            Space::Local => self.warp.stack.write(lane, at, bytes),
            _ => self.region(space, at).and_then(|(region, at)| region.write(at, bytes)),
        }
    }

    #[inline(always)]
    fn log(&mut self, touch: Touch, writes: bool) {
        if let Some(log) = &mut self.warp.log {
            std::hint::cold_path();
            log.push((touch, writes));
        }
    }

    /// Checks alignment, resolves the address for `attempt`, and turns its failure into a fault.
    #[inline(always)]
    fn access<R>(
        &mut self,
        space: Space,
        lane: usize,
        address: u64,
        size: usize,
        writes: bool,
        attempt: impl FnOnce(&mut Self, Space, u64) -> Option<R>,
    ) -> Result<R, LaneFault> {
        let (space, address) = resolve(space, address);
        let access = || Access { space: space.name(), address, size: size as u32, writes };
        if address & (size as u64 - 1) != 0 {
            return Err(FaultKind::Misaligned(access()).in_lane(lane));
        }
        attempt(self, space, address)
            .ok_or_else(|| FaultKind::IllegalAddress(access()).in_lane(lane))
    }
}
