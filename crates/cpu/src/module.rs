//! Loading a module: giving its global and constant variables memory and their first values.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use warpcc_native::abi::FUNCTION_SPACING;
use warpcc_ptx::{
    self as ptx, EntityRef, FuncId, Linkage, Relocation, SecondaryMap, Space, Symbol, TypeKind,
    VarId, VerifiedModule,
};

use crate::memory::Region;
use crate::native::NativeObjects;
use crate::{Device, Kernel, MemoryError, MemoryKind, space};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    /// The parser's or verifier's located message.
    #[error("{0}")]
    InvalidPtx(String),
    /// Valid PTX that the CPU device cannot load.
    #[error("{0}")]
    Unsupported(String),
    #[error(transparent)]
    Memory(#[from] MemoryError),
}

/// A module-level `.global` or `.const` variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    /// Its generic address, which the host may use too.
    pub address: u64,
    pub size: u64,
    pub managed: bool,
}

/// A loaded module. Its variables live until the last clone of it and of its kernels is dropped.
#[derive(Clone, Debug)]
pub struct Module(Arc<Contents>);

#[derive(Debug)]
struct Contents {
    /// Also keeps the variables alive in a module that has no kernel.
    image: Arc<Image>,
    kernels: Vec<Kernel>,
    kernels_by_name: FxHashMap<String, usize>,
    /// In order of name.
    variables: Vec<Variable>,
}

impl Module {
    pub fn kernel(&self, name: &str) -> Option<Kernel> {
        self.0.kernels_by_name.get(name).map(|&index| self.0.kernels[index].clone())
    }

    pub fn kernels(&self) -> impl Iterator<Item = Kernel> {
        self.0.kernels.iter().cloned()
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        let found = self.variables().binary_search_by(|variable| variable.name.as_str().cmp(name));
        found.ok().map(|index| &self.variables()[index])
    }

    pub fn variables(&self) -> &[Variable] {
        &self.0.variables
    }

    /// Offers code that was compiled ahead of time. Only the first offer counts.
    pub fn offer_native(&self, objects: NativeObjects) {
        self.0.image.native_objects.get_or_init(|| objects);
    }
}

impl Device {
    /// Parses, verifies and loads PTX of any target.
    pub fn load(&self, text: &str) -> Result<Module, LoadError> {
        self.load_verified(
            ptx::load(text).map_err(|error| LoadError::InvalidPtx(error.to_string()))?,
        )
    }

    pub fn load_verified(&self, ptx: VerifiedModule) -> Result<Module, LoadError> {
        if ptx.header.address_size != 64 {
            return Err(LoadError::Unsupported("the CPU device needs `.address_size 64`".into()));
        }
        let image = Arc::new(Image::new(self.clone(), ptx)?);
        let mut contents = Contents {
            image: Arc::clone(&image),
            kernels: vec![],
            kernels_by_name: FxHashMap::default(),
            variables: vec![],
        };
        for (id, function) in &image.ptx.functions {
            if function.is_kernel && function.body.is_some() {
                contents.kernels_by_name.insert(function.name.clone(), contents.kernels.len());
                contents.kernels.push(Kernel::new(Arc::clone(&image), id));
            }
        }
        for (id, variable) in image.ptx.variables.iter().filter(|(_, v)| v.owner.is_none()) {
            contents.variables.extend(image.generic_address(id).map(|address| Variable {
                name: variable.name.clone(),
                address,
                size: variable.size(),
                managed: variable.managed,
            }));
        }
        contents.variables.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Module(Arc::new(contents)))
    }
}

/// A module's code with the addresses of its symbols: what all its kernels share.
#[derive(Debug)]
pub(crate) struct Image {
    pub device: Device,
    pub ptx: VerifiedModule,
    /// The address in its own space of each global and constant variable that is defined.
    pub addresses: SecondaryMap<VarId, Option<u64>>,
    /// Every constant variable. Its own addresses are generic ones.
    pub constant_bank: Arc<Region>,
    /// The first function's address. It differs between modules, so a foreign pointer faults.
    pub code_start: u64,
    /// The functions that an indirect call may reach.
    pub address_taken: Vec<FuncId>,
    pub native_objects: OnceLock<NativeObjects>,
    /// Holding the regions keeps their addresses from being reused if a reset frees them first.
    allocations: Vec<Arc<Region>>,
}

fn is_defined_in(variable: &ptx::Variable, space: Space) -> bool {
    variable.space == space
        && variable.linkage != Linkage::Extern
        && variable.ty.kind() != TypeKind::Opaque
}

impl Image {
    fn new(device: Device, ptx: VerifiedModule) -> Result<Self, LoadError> {
        static MODULES: AtomicU32 = AtomicU32::new(1);
        let mut addresses = SecondaryMap::new();
        let (mut bank_size, mut bank_alignment) = (0u64, 1);
        for (id, variable) in ptx.variables.iter().filter(|(_, v)| is_defined_in(v, Space::Const)) {
            let offset = bank_size.next_multiple_of(variable.align.max(1).into());
            addresses[id] = Some(offset);
            bank_size = offset.saturating_add(variable.size());
            bank_alignment = variable.align.max(bank_alignment);
            if bank_size > u32::MAX.into() {
                return Err(MemoryError::OutOfMemory { size: bank_size }.into());
            }
        }
        let memory = device.memory();
        let bank =
            memory.allocate_region(bank_size, MemoryKind::Internal, bank_alignment.into())?;
        let mut image = Self {
            constant_bank: Arc::clone(&bank),
            code_start: u64::from(MODULES.fetch_add(1, Ordering::Relaxed)) << 32 | 1 << 57,
            address_taken: address_taken(&ptx),
            native_objects: OnceLock::new(),
            allocations: vec![bank],
            device,
            ptx,
            addresses,
        };
        image.allocate_globals()?;
        image.initialise()?;
        Ok(image)
    }

    fn allocate_globals(&mut self) -> Result<(), MemoryError> {
        for (id, variable) in &self.ptx.variables {
            if is_defined_in(variable, Space::Global) {
                let kind =
                    if variable.managed { MemoryKind::Managed } else { MemoryKind::Internal };
                let alignment = variable.align.into();
                let region =
                    self.device.memory().allocate_region(variable.size(), kind, alignment)?;
                self.addresses[id] = Some(region.allocation().base);
                self.allocations.push(region);
            }
        }
        Ok(())
    }

    fn initialise(&self) -> Result<(), LoadError> {
        for (id, variable) in &self.ptx.variables {
            let (Some(address), Some(initializer)) =
                (self.generic_address(id), &variable.initializer)
            else {
                continue;
            };
            self.device.memory().write(address, &initializer.bytes)?;
            for relocation in &initializer.relocations {
                let value = self.relocated(relocation).ok_or_else(|| {
                    let message = "the initialiser needs the address of an undefined variable";
                    LoadError::Unsupported(self.ptx.error(variable.span, message).to_string())
                })?;
                let bytes = &value.to_le_bytes()[..usize::from(relocation.size).min(8)];
                self.device.memory().write(address + relocation.offset, bytes)?;
            }
        }
        Ok(())
    }

    fn relocated(&self, relocation: &Relocation) -> Option<u64> {
        let symbol = match relocation.symbol {
            Symbol::Function(function) => self.function_address(function),
            Symbol::Variable(variable) if relocation.generic => self.generic_address(variable)?,
            Symbol::Variable(variable) => self.addresses[variable]?,
        };
        let value = symbol.wrapping_add_signed(relocation.addend);
        Some(relocation.byte.map_or(value, |byte| value >> (8 * byte) & 0xff))
    }

    /// The generic address of address zero in `space`.
    pub fn window(&self, space: Space) -> u64 {
        space::window(space, self.constant_bank.allocation().base)
    }

    fn generic_address(&self, variable: VarId) -> Option<u64> {
        Some(self.addresses[variable]? + self.window(self.ptx.variables[variable].space))
    }

    pub fn function_address(&self, function: FuncId) -> u64 {
        self.code_start + FUNCTION_SPACING * function.index() as u64
    }

    /// The line of the PTX text that holds the byte at `offset`.
    pub fn line(&self, offset: u32) -> u32 {
        self.ptx.text.bytes().take(offset as usize).filter(|&byte| byte == b'\n').count() as u32 + 1
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        for region in &self.allocations {
            // A reset of the device may have freed it already.
            let _ = self.device.memory().free(region.allocation().base);
        }
    }
}

fn address_taken(ptx: &ptx::Module) -> Vec<FuncId> {
    let initializers = ptx.variables.values().filter_map(|variable| variable.initializer.as_ref());
    let in_data =
        initializers.flat_map(|initializer| &initializer.relocations).filter_map(|relocation| {
            match relocation.symbol {
                Symbol::Function(function) => Some(function),
                Symbol::Variable(_) => None,
            }
        });
    let bodies = ptx.functions.values().filter_map(|function| function.body.as_ref());
    let operands = bodies.flat_map(|body| &body.instructions).flat_map(|i| &i.operands);
    let in_code = operands.filter_map(|operand| match operand {
        ptx::Operand::Function(function) => Some(*function),
        _ => None,
    });
    let mut functions: Vec<_> = in_data.chain(in_code).collect();
    functions.retain(|&function| !ptx.functions[function].is_kernel);
    functions.sort_unstable();
    functions.dedup();
    functions
}
