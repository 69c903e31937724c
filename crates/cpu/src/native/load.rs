//! Putting an object's code in memory, so that no linker is needed.
//!
//! A kernel has no variables, and calls nothing but a few functions of the C library.

use memmap2::{Mmap, MmapMut};
use object::{
    Object, ObjectSection, ObjectSymbol, RelocationKind, RelocationTarget, SectionIndex,
    SectionKind,
};
use rustc_hash::FxHashMap;
use warpcc_native::abi::ENTRY;

use crate::host::library_function;

/// `jmp [rip]`, which the target's address follows.
const FAR_JUMP: [u8; 6] = [0xff, 0x25, 0, 0, 0, 0];

pub(crate) struct MachineCode {
    memory: Mmap,
    entry: usize,
}

/// The sections one after another, and then a jump to each library function.
#[derive(Default)]
struct Layout {
    bytes: Vec<u8>,
    sections: FxHashMap<SectionIndex, usize>,
}

type Loaded<T> = Result<T, Box<dyn std::error::Error>>;

impl MachineCode {
    pub fn load(object: &[u8]) -> Result<Self, String> {
        Self::try_load(object).map_err(|error| format!("cannot load the compiled code: {error}"))
    }

    fn try_load(object: &[u8]) -> Loaded<Self> {
        let (file, mut layout) = (object::File::parse(object)?, Layout::default());
        let is_needed = |kind| matches!(kind, SectionKind::Text | SectionKind::ReadOnlyData);
        let sections: Vec<_> = file.sections().filter(|it| is_needed(it.kind())).collect();
        for section in &sections {
            let start = layout.bytes.len().next_multiple_of(section.align().max(1) as usize);
            layout.bytes.resize(start, 0);
            layout.bytes.extend(section.data()?);
            layout.sections.insert(section.index(), start);
        }
        for section in &sections {
            for (offset, relocation) in section.relocations() {
                let place = layout.sections[&section.index()] + offset as usize;
                layout.relocate(&file, place, &relocation)?;
            }
        }
        let entry = layout.place_of(&file.symbol_by_name(ENTRY).ok_or("it has no entry point")?)?;
        let mut memory = MmapMut::map_anon(layout.bytes.len())?;
        memory.copy_from_slice(&layout.bytes);
        Ok(Self { memory: memory.make_exec()?, entry })
    }

    pub fn entry(&self) -> *const u8 {
        self.memory[self.entry..].as_ptr()
    }
}

impl Layout {
    fn place_of(&mut self, symbol: &object::Symbol) -> Loaded<usize> {
        let name = symbol.name()?;
        if let Some(section) = symbol.section_index() {
            let start = self.sections.get(&section).ok_or(format!("`{name}` is not code"))?;
            return Ok(start + symbol.address() as usize);
        }
        let address = library_function(name).ok_or(format!("it calls `{name}`"))?;
        let place = self.bytes.len();
        self.bytes.extend(FAR_JUMP.into_iter().chain(address.to_le_bytes()));
        Ok(place)
    }

    fn relocate(
        &mut self,
        file: &object::File,
        place: usize,
        what: &object::Relocation,
    ) -> Loaded<()> {
        let is_relative =
            matches!(what.kind(), RelocationKind::Relative | RelocationKind::PltRelative);
        let (RelocationTarget::Symbol(symbol), true, 32) =
            (what.target(), is_relative, what.size())
        else {
            return Err(format!("it has a relocation {:?}", what.flags()).into());
        };
        let target = self.place_of(&file.symbol_by_index(symbol)?)?;
        let distance = i32::try_from(target as i64 + what.addend() - place as i64)?;
        let field = self.bytes.get_mut(place..place + 4).ok_or("a relocation is out of range")?;
        field.copy_from_slice(&distance.to_le_bytes());
        Ok(())
    }
}
