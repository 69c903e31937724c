//! Which image of a container a machine loads. The runtime, the CPU device and `warpcc check` all
//! ask here.

use std::cell::OnceCell;

use warpcc_target::{Arch, CudaVersion, Image, Machine, NoImage, RELEASES, choose_image};

use super::{Entry, Kind};
use crate::cubin_first_driver;

/// The PTX that the CPU device runs when it resembles `gpu`: what that GPU would take, or else the
/// least demanding, since it runs any target.
pub fn ptx_for_cpu<'e, 'a>(entries: &'e [Entry<'a>], gpu: Arch) -> Option<&'e Entry<'a>> {
    let ptx = || entries.iter().filter(|entry| entry.kind == Kind::Ptx);
    let fitting = ptx().filter(|entry| entry.arch.ptx_runs_on(gpu));
    fitting.max_by_key(|entry| entry.arch.number).or_else(|| ptx().min_by_key(|entry| entry.arch))
}

/// The cubins and the PTX of one container.
pub struct Candidates<'a> {
    pub entries: Vec<Entry<'a>>,
    /// What each entry is.
    pub images: Vec<Image>,
    /// Learning this may take decompressing a cubin, so it waits for need.
    first_drivers: Vec<OnceCell<Option<CudaVersion>>>,
}

impl<'a> Candidates<'a> {
    pub fn new(entries: impl IntoIterator<Item = Entry<'a>>) -> Self {
        let loadable = entries.into_iter().filter_map(|entry| {
            let image = match entry.kind {
                Kind::Cubin => Image::Sass(entry.arch),
                Kind::Ptx => Image::Ptx(entry.arch, entry.ptx_version?),
                Kind::Lto | Kind::Cpu | Kind::Other(_) => return None,
            };
            Some((image, entry))
        });
        let (images, entries): (Vec<_>, Vec<_>) = loadable.unzip();
        Self { first_drivers: vec![OnceCell::new(); images.len()], entries, images }
    }

    /// The index of the best image whose format the machine's driver reads.
    pub fn choose(&self, machine: Machine) -> Result<usize, NoImage> {
        let mut left: Vec<usize> = (0..self.images.len()).collect();
        let mut too_new: Option<CudaVersion> = None;
        loop {
            let images: Vec<Image> = left.iter().map(|&index| self.images[index]).collect();
            let position = match (choose_image(&images, machine.gpu, machine.driver), too_new) {
                (Ok(position), _) => position,
                (Err(NoImage::NoneForGpu), Some(needed)) => {
                    return Err(NoImage::CubinTooNew { needed });
                }
                (Err(reason), _) => return Err(reason),
            };
            let index = left.remove(position);
            match self.driver_beyond(index, machine.driver) {
                Some(needed) => too_new = too_new.into_iter().chain([needed]).min(),
                None => return Ok(index),
            }
        }
    }

    /// The PTX that suits the GPU whatever its version, the best first.
    pub fn ptx_for(&self, machine: Machine) -> Vec<usize> {
        let suits = |&index: &usize| {
            self.entries[index].kind == Kind::Ptx && self.images[index].runs_on(machine.gpu)
        };
        let mut suited: Vec<usize> = (0..self.images.len()).filter(suits).collect();
        suited.sort_by_key(|&index| std::cmp::Reverse(self.images[index].arch()));
        suited
    }

    /// The driver that a cubin needs, if `driver` is not enough.
    fn driver_beyond(&self, index: usize, driver: CudaVersion) -> Option<CudaVersion> {
        let entry = &self.entries[index];
        let reads_all = RELEASES.last().is_some_and(|newest| driver.major >= newest.cuda.major);
        if entry.kind != Kind::Cubin || reads_all {
            return None;
        }
        let first =
            self.first_drivers[index].get_or_init(|| cubin_first_driver(&entry.data().ok()?));
        first.filter(|&first| first > driver)
    }
}
