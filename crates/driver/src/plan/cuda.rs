//! The steps for CUDA source, and for PTX, cubins and fat binaries given as inputs.

use warpcc_frontend::{Product, Side};
use warpcc_target::{Arch, Floor, PtxLimit};

use super::builder::{Builder, Made, Unit};
use super::input::Kind;
use super::{Action, Image, ImageKind, OnDecline};
use crate::assembler::{self, Assembler};
use crate::error::{Error, Result};
use crate::options::{AssemblerChoice, Phase};
use crate::os;
use crate::targets::Target;

/// Each image to make, with the PTX that it is made from.
pub(super) type PtxFiles = Vec<(Target, Made)>;

impl Builder<'_> {
    /// Plans up to the phase, and returns the last file made.
    pub(super) fn device_input(&mut self, unit: &mut Unit<'_>) -> Result<Made> {
        let archs = self.selection.virtual_archs();
        let oldest = archs.iter().copied().min().expect("a selection is never empty");
        match self.options.input_phase() {
            Phase::Dependencies => {
                for arch in archs {
                    self.pass(
                        unit,
                        Side::Device(arch),
                        Product::Dependencies,
                        &format!("{arch}.ii"),
                    );
                }
                Ok(self.pass(unit, Side::Host, Product::Dependencies, "ii"))
            }
            Phase::Preprocess => {
                Ok(self.pass(unit, Side::Device(oldest), Product::Preprocessed, "ii"))
            }
            Phase::Ptx if archs.len() > 1 => Err(only_one("-ptx", "compute", &archs)),
            Phase::Ptx => Ok(self.pass(unit, Side::Device(oldest), Product::Code, "ptx")),
            Phase::Cubin if self.selection.relocatable => Err(Error::usage(
                "warpcc's relocatable code is PTX, and a cubin is machine code\n\
                 use -ptx or -fatbin, or make a whole program: -dlink -cubin",
            )),
            Phase::Cubin => {
                let ptx_files = self.ptx_files(unit);
                self.cubin(unit, &ptx_files)
            }
            Phase::Fatbin if self.selection.relocatable && unit.input.kind != Kind::Cubin => {
                let mut ptx_files = self.ptx_files(unit);
                ptx_files.iter_mut().for_each(|(target, _)| target.real_arch = None);
                self.fatbin(unit, &ptx_files)
            }
            Phase::Fatbin => {
                let ptx_files = self.ptx_files(unit);
                self.final_fatbin(unit, &ptx_files)
            }
            _ if unit.input.kind.is_image() && !self.is_relocatable_ptx(unit.input) => {
                self.embed(unit)
            }
            _ if self.selection.relocatable => Ok(self.relocatable_object(unit)),
            _ => self.object(unit),
        }
    }

    /// What `--ptx-version` and `--min-driver` ask of the PTX for each virtual architecture.
    pub(super) fn ptx_limits(&self) -> Result<Vec<(Arch, PtxLimit)>> {
        let floor = self.options.floor;
        let mut limits = Vec::new();
        for arch in self.selection.virtual_archs() {
            let is_image = self.options.phase == Phase::Ptx
                || self.selection.targets.contains(&Target::ptx(arch));
            let limit = match floor.ptx_limit(arch) {
                // PTX that only an assembler sees is no image, and may have the version it needs.
                Err(_) if !is_image => Floor { ptx_version: None, ..floor }.ptx_limit(arch),
                limit => limit,
            };
            limits.extend(limit.map_err(Error::usage)?.map(|limit| (arch, limit)));
        }
        Ok(limits)
    }

    fn pass(&mut self, unit: &mut Unit<'_>, side: Side, product: Product, ending: &str) -> Made {
        let action = Action::Pass { file: unit.file.path.clone(), side, product };
        let made = self.step(Some(unit), action, unit.scratch(ending), unit.file.step);
        unit.readers.extend(made.step);
        made
    }

    fn ptx_files(&mut self, unit: &mut Unit<'_>) -> PtxFiles {
        let archs = self.selection.virtual_archs();
        let is_source = matches!(unit.input.kind, Kind::Source(_));
        let given = if is_source { self.edited_ptx(unit) } else { Some(unit.file.clone()) };
        let files: Vec<(Arch, Made)> = match given {
            None => self.device_passes(unit, archs),
            Some(cubin) if unit.input.kind == Kind::Cubin => {
                archs.into_iter().map(|arch| (arch, cubin.clone())).collect()
            }
            Some(ptx) => {
                let lowered = |arch| {
                    (arch, self.lowered(unit, ptx.clone(), arch, &format!("compute_{arch}.ptx")))
                };
                archs.into_iter().map(lowered).collect()
            }
        };
        let with_ptx = |&target: &Target| {
            let (_, ptx) = files.iter().find(|(arch, _)| *arch == target.virtual_arch)?;
            Some((target, ptx.clone()))
        };
        self.selection.targets.iter().filter_map(with_ptx).collect()
    }

    /// Architectures that the source cannot tell apart share the pass of the oldest.
    fn device_passes(&mut self, unit: &mut Unit<'_>, mut archs: Vec<Arch>) -> Vec<(Arch, Made)> {
        archs.sort_unstable();
        let is_alone = archs.len() == 1;
        let frontend = self.plan.frontend.as_ref().filter(|_| !is_alone);
        let tests = frontend.and_then(|frontend| frontend.arch_tests(&unit.file.path));
        let mut files: Vec<(Arch, Made)> = Vec::new();
        for arch in archs {
            let ending = if is_alone { "ptx".into() } else { format!("compute_{arch}.ptx") };
            let is_alike = |older| tests.as_ref().is_some_and(|it| it.are_alike(older, arch));
            let ptx = match files.iter().find(|(older, _)| is_alike(*older)) {
                Some((_, shared)) => {
                    let limit = self.frontend_options.ptx_limit(arch);
                    let action = Action::Retarget { ptx: shared.path.clone(), arch, limit };
                    self.step(Some(unit), action, unit.scratch(&ending), shared.step)
                }
                None => self.pass(unit, Side::Device(arch), Product::Code, &ending),
            };
            self.keep(&ptx);
            files.push((arch, ptx));
        }
        files
    }

    /// The PTX of `--use-ptx`. One device pass still runs, to learn what host code expects.
    fn edited_ptx(&mut self, unit: &mut Unit<'_>) -> Option<Made> {
        let edited = self.options.device.edited_ptx.clone()?;
        let oldest = self.selection.virtual_archs().into_iter().min()?;
        let original = self.pass(unit, Side::Device(oldest), Product::Code, "original.ptx");
        let archs = self.selection.targets_to_link().into_iter().map(Target::arch).collect();
        let action = Action::Adopt { edited, original: original.path, archs };
        let adopted = self.step(Some(unit), action, unit.scratch("ptx"), original.step);
        unit.readers.extend(adopted.step);
        Some(adopted)
    }

    /// PTX that no pass wrote, held to the limit for `arch` if there is one.
    pub(super) fn lowered(&mut self, unit: &Unit<'_>, ptx: Made, arch: Arch, ending: &str) -> Made {
        let Some(limit) = self.frontend_options.ptx_limit(arch) else { return ptx };
        let action = Action::Lower { ptx: ptx.path, limit };
        self.step(Some(unit), action, unit.scratch(ending), ptx.step)
    }

    /// The host pass needs nothing from the device passes: the fat binary is attached afterwards.
    fn object(&mut self, unit: &mut Unit<'_>) -> Result<Made> {
        let ptx_files = self.ptx_files(unit);
        let host = self.pass(unit, Side::Host, Product::Code, "host.o");
        let fatbin = self.final_fatbin(unit, &ptx_files)?;
        self.keep(&fatbin);
        Ok(self.attach(unit, host, fatbin))
    }

    pub(super) fn attach(&mut self, unit: &Unit<'_>, host: Made, fatbin: Made) -> Made {
        let needs = host.step.into_iter().chain(fatbin.step);
        let action = Action::Attach { object: host.path, fatbin: fatbin.path };
        self.step(Some(unit), action, unit.scratch("o"), needs)
    }

    /// It holds PTX alone. Machine code is made when the whole program is known.
    fn relocatable_object(&mut self, unit: &mut Unit<'_>) -> Made {
        self.makes_relocatable_object = true;
        let ptx_files = self.ptx_files(unit);
        if unit.input.kind == Kind::Ptx {
            let copy = Action::Copy { from: os::EMPTY_FILE.into() };
            unit.file = self.step(Some(unit), copy, unit.scratch("cu"), []);
        }
        let host = self.pass(unit, Side::Host, Product::Code, "host.o");
        if unit.input.kind == Kind::Ptx {
            unit.readers.clear();
        }
        let needs: Vec<_> = ptx_files.iter().filter_map(|(_, ptx)| ptx.step).collect();
        let mut ptx_files: Vec<_> = ptx_files.into_iter().map(|(_, ptx)| ptx.path).collect();
        ptx_files.dedup();
        let action = Action::Seal { object: host.path, ptx_files };
        self.step(Some(unit), action, unit.scratch("o"), needs.into_iter().chain(host.step))
    }

    /// PTX becomes a fat binary first if options say which images to make of it.
    fn embed(&mut self, unit: &mut Unit<'_>) -> Result<Made> {
        let (image, kind) = match unit.input.kind {
            Kind::Ptx if self.options.targets.is_empty() => {
                let arch = self.selection.targets[0].virtual_arch;
                (self.lowered(unit, unit.file.clone(), arch, "lowered.ptx"), ImageKind::Ptx)
            }
            Kind::Ptx => {
                let ptx_files = self.ptx_files(unit);
                (self.final_fatbin(unit, &ptx_files)?, ImageKind::Fatbin)
            }
            Kind::Cubin => (unit.file.clone(), ImageKind::Cubin),
            _ if self.makes_relocatable_code() => {
                return Err(Error::usage(format!(
                    "'{}' is a fat binary, which -dc does not take\n\
                     give it to -dlink, or to embed it use plain -c",
                    unit.input.path.display()
                )));
            }
            _ => (unit.file.clone(), ImageKind::Fatbin),
        };
        let action = Action::Embed { image: image.path, kind, symbol: unit.input.symbol() };
        Ok(self.step(Some(unit), action, unit.scratch("o"), image.step))
    }

    pub(super) fn cubin(&mut self, unit: &Unit<'_>, ptx_files: &PtxFiles) -> Result<Made> {
        let arch = match self.selection.targets[..] {
            [Target { real_arch: Some(arch), .. }] => arch,
            [Target { virtual_arch, .. }] => {
                return Err(Error::usage(format!(
                    "-cubin writes machine code, but compute_{virtual_arch} asks for PTX\n\
                     did you mean: -arch=sm_{virtual_arch}"
                )));
            }
            ref targets => {
                let archs =
                    targets.iter().map(|target| target.real_arch.unwrap_or(target.virtual_arch));
                return Err(only_one("-cubin", "sm", &archs.collect::<Vec<_>>()));
            }
        };
        let chain = self.chain(arch).map_err(|reason| no_assembler(arch, &reason))?;
        let ptx = ptx_files[0].1.clone();
        let action = Action::Assemble { ptx: ptx.path, arch, chain, on_decline: OnDecline::Fail };
        Ok(self.step(Some(unit), action, unit.scratch("cubin"), ptx.step))
    }

    fn fatbin(&mut self, unit: &Unit<'_>, ptx_files: &PtxFiles) -> Result<Made> {
        let mut needs: Vec<_> = ptx_files.iter().filter_map(|(_, ptx)| ptx.step).collect();
        let images = match unit.input.kind {
            Kind::Cubin => vec![Image::Cubin(unit.file.path.clone())],
            _ => self.images(unit, ptx_files)?,
        };
        for image in &images {
            if let Image::Assembled(step) = image {
                needs.push(*step);
            }
        }
        Ok(self.step(Some(unit), Action::Pack { images }, unit.scratch("fatbin"), needs))
    }

    /// The fat binary of code that needs no more linking. Only that can have native CPU code.
    pub(super) fn final_fatbin(&mut self, unit: &Unit<'_>, ptx_files: &PtxFiles) -> Result<Made> {
        let fatbin = self.fatbin(unit, ptx_files)?;
        #[cfg(feature = "cpu-code")]
        if self.options.device.multicore {
            return Ok(self.with_cpu_code(unit, fatbin));
        }
        Ok(fatbin)
    }

    fn images(&mut self, unit: &Unit<'_>, ptx_files: &PtxFiles) -> Result<Vec<Image>> {
        let mut images = Vec::new();
        let mut missing = Vec::new();
        for &(target, ref ptx) in ptx_files {
            let mut image = Image::Ptx(ptx.path.clone());
            if let Some(arch) = target.real_arch {
                match (self.chain(arch), self.on_decline(target)) {
                    (Ok(chain), _) => image = self.assemble(unit, ptx, target, chain),
                    (Err(reason), OnDecline::Fail) => return Err(no_assembler(arch, &reason)),
                    (Err(reason), OnDecline::EmbedPtxAndWarn) => {
                        missing.push((target.to_string(), reason))
                    }
                    (Err(reason), OnDecline::EmbedPtx) => {
                        self.plan.notes.push(stand_in(&target.to_string(), &reason))
                    }
                }
            }
            if !images.contains(&image) {
                images.push(image);
            }
        }
        // The reason depends on the programs found, so it is the same for all.
        if let Some((_, reason)) = missing.first() {
            let names: Vec<&str> = missing.iter().map(|(name, _)| name.as_str()).collect();
            self.warn(stand_in(&names.join(", "), reason));
        }
        Ok(images)
    }

    fn assemble(
        &mut self,
        unit: &Unit<'_>,
        ptx: &Made,
        target: Target,
        chain: Vec<Assembler>,
    ) -> Image {
        let arch = target.real_arch.expect("only SASS is assembled");
        let is_twin = |other: &&Target| other.real_arch == target.real_arch;
        let ending = match self.selection.targets.iter().filter(is_twin).count() {
            1 => format!("{target}.cubin"),
            _ => format!("compute_{}.{target}.cubin", target.virtual_arch),
        };
        let on_decline = self.on_decline(target);
        let action = Action::Assemble { ptx: ptx.path.clone(), arch, chain, on_decline };
        let step = self.plan.steps.len();
        let cubin = self.step(Some(unit), action, unit.scratch(&ending), ptx.step);
        self.keep(&cubin);
        Image::Assembled(step)
    }

    fn chain(&self, arch: Arch) -> Result<Vec<Assembler>, String> {
        assembler::chain(arch, self.options, &self.ptxas)
    }

    fn on_decline(&self, target: Target) -> OnDecline {
        // A report on registers cannot be made without SASS, which is worth saying too.
        let device = &self.options.device;
        let asks_verbose = device.assembler_flags.iter().any(|it| it == "-v" || it == "--verbose");
        let wants_sass = self.selection.was_named(target) || device.resource_usage || asks_verbose;
        match self.options.device.assembler {
            // Its PTX cannot have the version that every image must have.
            _ if self.options.floor.ptx_limit(target.virtual_arch).is_err() => OnDecline::Fail,
            AssemblerChoice::Auto if wants_sass => OnDecline::EmbedPtxAndWarn,
            AssemblerChoice::Auto => OnDecline::EmbedPtx,
            AssemblerChoice::Native | AssemblerChoice::Ptxas => OnDecline::Fail,
        }
    }
}

/// What to tell the user when PTX takes the place of SASS.
pub fn stand_in(targets: &str, reason: &str) -> String {
    format!("PTX stands in for {targets}, to be compiled when the program starts: {reason}")
}

pub fn no_assembler(arch: Arch, reason: &str) -> Error {
    Error::Assembler(format!(
        "cannot make machine code for sm_{arch}: {reason}\n\
         use a ptxas that can (`warpcc doctor` says how), or build PTX with -arch=compute_{}",
        arch.virtual_arch()
    ))
}

pub(super) fn only_one(option: &str, prefix: &str, archs: &[Arch]) -> Error {
    Error::usage(format!(
        "{option} writes one image, but the options ask for {}\n\
         use -fatbin, or name one architecture: {option} -arch={prefix}_{}",
        archs.len(),
        archs[0]
    ))
}
