//! Which bytes of shared or local memory hold a defined value.

use std::ops::Range;

use warpcc_ptx::Space;

use super::{Probe, Touch};
use crate::lanes::LANES;

#[derive(Clone, Copy, Default)]
struct Word {
    /// A bit for each byte.
    defined: u8,
    /// Why the other bytes are not: the taint that was stored there, or zero if nothing was.
    taint: u32,
}

impl Word {
    const DEFINED: Self = Self { defined: 0xf, taint: 0 };
}

/// A block's shared memory, or the local memory of a warp's lanes with their words interleaved.
#[derive(Default)]
pub(super) struct Contents {
    words: Vec<Word>,
    /// Each lane's arguments or results of the call in progress.
    passed: [Vec<Word>; LANES],
}

/// The index of each word that an access touches, with the access's bytes in it.
fn words(touch: Touch) -> impl Iterator<Item = (usize, u8)> {
    let (start, end) = (touch.address as usize, (touch.address + touch.size) as usize);
    (start / 4..end.div_ceil(4)).map(move |word| {
        let bytes =
            0xf << start.saturating_sub(4 * word) & 0xf >> (4 * word + 4).saturating_sub(end);
        (if touch.space == Space::Local { word * LANES + touch.lane } else { word }, bytes)
    })
}

impl Contents {
    pub fn clear(&mut self) {
        self.words.clear();
    }

    fn word(&self, index: usize) -> Word {
        self.words.get(index).copied().unwrap_or_default()
    }

    fn word_mut(&mut self, index: usize) -> &mut Word {
        if index >= self.words.len() {
            self.words.resize((index + 1).next_multiple_of(LANES), Word::default());
        }
        &mut self.words[index]
    }

    /// If no byte is defined, the taint that was stored last.
    #[inline]
    pub fn undefined(&self, touch: Touch) -> Option<u32> {
        words(touch).try_fold(0, |taint, (index, bytes)| {
            let word = self.word(index);
            (word.defined & bytes == 0).then_some(word.taint.max(taint))
        })
    }

    /// `None` makes the bytes defined.
    #[inline]
    pub fn set(&mut self, touch: Touch, taint: Option<u32>) {
        for (index, bytes) in words(touch) {
            let word = self.word_mut(index);
            match taint {
                None => word.defined |= bytes,
                Some(taint) => *word = Word { defined: word.defined & !bytes, taint },
            }
        }
    }
}

impl Probe<'_, '_> {
    pub(super) fn contents(&mut self, space: Space) -> Option<&mut Contents> {
        match space {
            Space::Shared => Some(&mut self.block.contents),
            Space::Local => Some(&mut self.block.warps[self.warp].contents),
            _ => None,
        }
    }

    /// A lane gets a frame of `size` bytes, in which only the `locals` are undefined.
    pub fn enter_frame(&mut self, lane: usize, frame: u64, size: u64, locals: &[Range<u64>]) {
        let contents = &mut self.block.warps[self.warp].contents;
        contents.set(in_frame(lane, frame, &(0..size)), None);
        locals.iter().for_each(|place| contents.set(in_frame(lane, frame, place), Some(0)));
    }

    /// A lane passes the variables at `places` as arguments or results.
    pub fn send(&mut self, lane: usize, frame: u64, places: &[Range<u64>]) {
        let contents = &mut self.block.warps[self.warp].contents;
        contents.passed[lane].clear();
        for (index, _) in places.iter().flat_map(|place| words(in_frame(lane, frame, place))) {
            let word = contents.word(index);
            contents.passed[lane].push(word);
        }
    }

    /// A lane takes what was passed into the variables at `places`.
    pub fn receive(&mut self, lane: usize, frame: u64, places: &[Range<u64>]) {
        let contents = &mut self.block.warps[self.warp].contents;
        let indices = || places.iter().flat_map(|place| words(in_frame(lane, frame, place)));
        let is_alike = indices().count() == contents.passed[lane].len();
        for (position, (index, _)) in indices().enumerate() {
            let word = if is_alike { contents.passed[lane][position] } else { Word::DEFINED };
            *contents.word_mut(index) = word;
        }
    }
}

fn in_frame(lane: usize, frame: u64, place: &Range<u64>) -> Touch {
    Touch { lane, space: Space::Local, address: frame + place.start, size: place.end - place.start }
}
