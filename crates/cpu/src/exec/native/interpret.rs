//! Carrying out single instructions for native code, on the rows that it passes.

use bytemuck::{cast_slice, cast_slice_mut};
use warpcc_native::abi::ROW_SIZE;
use warpcc_native::operands::Content;
use warpcc_ptx::{FuncId, Instruction};

use super::{NativeBlock, Site};
use crate::decode::Single;
use crate::exec::{Context, Grid, Predicate, Registers, Target, Worker};
use crate::lanes::Row;
use crate::native::Code;

/// The registers of the instruction being interpreted.
#[derive(Default)]
pub(super) struct Scratch {
    rows: Vec<Row>,
    predicates: Vec<u32>,
}

/// Where the interpreter expects the content of a slot.
enum Place {
    Row(usize),
    Predicate(usize),
}

fn place(index: usize, content: Content) -> Place {
    match content {
        Content::Word(..) => Place::Row(Target::RESERVED as usize + index),
        Content::FramePointer => Place::Row(Target::FRAME_POINTER.0 as usize),
        Content::Predicate(_) => Place::Predicate(Predicate::RESERVED as usize + index),
        Content::Carry => Place::Predicate(Predicate::CARRY.index as usize),
    }
}

pub(super) fn read_row(rows: &[u8], index: usize) -> Row {
    let mut row = Row::ZERO;
    cast_slice_mut(&mut row.0).copy_from_slice(&rows[index * ROW_SIZE..][..ROW_SIZE]);
    row
}

pub(super) fn write_words(rows: &mut [u8], index: usize, words: &[u32]) {
    rows[index * ROW_SIZE..][..size_of_val(words)].copy_from_slice(cast_slice(words));
}

/// The function of a site, and the instruction's index in it.
fn locate(grid: &Grid, site: Site) -> (FuncId, usize) {
    (grid.kernel.footprint().functions[(site >> 32) as usize], site as u32 as usize)
}

pub(super) fn instruction(grid: &Grid, site: Site) -> &Instruction {
    let (function, index) = locate(grid, site);
    let body = grid.kernel.image().ptx.functions[function].body.as_ref();
    &body.expect("code has only defined functions").instructions[index]
}

pub(super) fn decoded<'a>(code: &'a Code, grid: &Grid, site: Site) -> &'a Single {
    code.singles[(site >> 32) as usize][site as u32 as usize].get_or_init(|| {
        let (function, index) = locate(grid, site);
        Box::new(Single::decode(grid.kernel.image(), grid.kernel.footprint(), function, index))
    })
}

impl Scratch {
    /// Takes the operands of the lanes in `mask`, or with `None` anything that `rows` hold.
    pub fn receive(&mut self, single: &Single, rows: &[u8], mask: Option<u32>) {
        self.rows.resize(self.rows.len().max(single.rows), Row::ZERO);
        self.predicates.resize(self.predicates.len().max(single.predicates), 0);
        self.predicates[Predicate::TRUE.index as usize] = u32::MAX;
        for (index, slot) in single.slots.iter().enumerate().filter(|(_, slot)| slot.is_read) {
            let row = read_row(rows, index);
            match (place(index, slot.content), mask) {
                (Place::Row(at), None) => self.rows[at] = row,
                (Place::Row(at), Some(mask)) => self.rows[at] = row.blend(mask, &self.rows[at]),
                (Place::Predicate(at), _) => {
                    let mask = mask.unwrap_or(u32::MAX);
                    self.predicates[at] = row[0] & mask | self.predicates[at] & !mask;
                }
            }
        }
    }

    pub fn send(&self, single: &Single, rows: &mut [u8]) {
        for (index, slot) in single.slots.iter().enumerate().filter(|(_, slot)| slot.is_written) {
            match place(index, slot.content) {
                Place::Row(at) => write_words(rows, index, &self.rows[at].0),
                Place::Predicate(at) => write_words(rows, index, &[self.predicates[at]]),
            }
        }
    }
}

impl NativeBlock {
    /// The interpreter's view of some lanes, with the scratch registers.
    pub(super) fn context<'a, 'w>(
        &'a mut self,
        single: &'a Single,
        (gang, mask): (usize, u32),
        worker: &'a mut Worker<'w>,
    ) -> Context<'a, 'w> {
        let registers = Registers {
            rows: &mut self.scratch.rows,
            predicates: &mut self.scratch.predicates,
            constants: &single.constants,
            mask,
            live: self.records.gangs[gang].live.get() as u32,
        };
        Context { registers, warp: &mut self.gangs[gang].state, block: &mut self.state, worker }
    }
}
