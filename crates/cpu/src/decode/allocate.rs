//! Packing virtual registers into few rows, so that a block's registers stay in the cache.
//!
//! This is a linear scan over the arranged code. Outside loops, control only moves forward, so a
//! register lives from its first mention to its last. Inside one it lives for the whole outermost
//! loop, unless it is written before it is read within one straight stretch.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use warpcc_native::operands::{Content, Slot, for_each_register};
use warpcc_ptx::{Body, Function, Instruction, Opcode, Operand, Param, RegId, SecondaryMap, Type};

use super::order::Item;
use crate::exec::{Predicate, Target};

pub(super) struct Places {
    /// The rows of each register, lowest word first; or a predicate's index.
    slots: SecondaryMap<RegId, Vec<u32>>,
    pub rows: u32,
    pub predicates: u32,
}

impl Places {
    /// For one instruction alone: slot N gets the row or predicate N after the reserved ones.
    pub fn of_slots(list: &[Slot]) -> Self {
        let mut slots = SecondaryMap::<RegId, Vec<u32>>::new();
        for (slot, index) in list.iter().zip(0..) {
            match slot.content {
                Content::Word(register, _) => slots[register].push(Target::RESERVED + index),
                Content::Predicate(register) => slots[register].push(Predicate::RESERVED + index),
                Content::Carry | Content::FramePointer => {}
            }
        }
        let count = list.len() as u32;
        Self { slots, rows: Target::RESERVED + count, predicates: Predicate::RESERVED + count }
    }

    pub fn rows_of(&self, register: RegId) -> impl Iterator<Item = Target> {
        self.slots[register].iter().map(|&row| Target(row))
    }

    pub fn predicate(&self, register: RegId) -> Predicate {
        Predicate::at(self.slots[register][0])
    }
}

#[derive(Clone, Copy)]
struct Life {
    first: usize,
    last: usize,
    starts_with_write: bool,
}

/// Whether the first operand is certain to be overwritten.
fn overwrites_first(instruction: &Instruction) -> bool {
    use Opcode::*;
    let reads_first =
        matches!(instruction.opcode, Bar | Barrier | BarWarp | BrxIdx | Nanosleep | Stackrestore);
    let first = instruction.operands.first();
    let is_result = matches!(first, Some(Operand::Reg(_) | Operand::Vector(_) | Operand::Pair(_)));
    is_result && !reads_first && instruction.guard.is_none()
}

fn lives(function: &Function, body: &Body, items: &[Item]) -> SecondaryMap<RegId, Option<Life>> {
    let mut lives = SecondaryMap::<RegId, Option<Life>>::new();
    let mut mention = |register, position, starts_with_write| {
        let life = Life { first: position, last: position, starts_with_write };
        lives[register].get_or_insert(life).last = position;
    };
    let signature: Vec<_> = function.params.iter().chain(&function.returns).collect();
    let signature = signature.iter().filter_map(|param| match param {
        Param::Register(register) => Some(*register),
        Param::Variable(_) => None,
    });
    signature.clone().for_each(|register| mention(register, 0, false));
    for (position, item) in items.iter().enumerate() {
        let Some(instruction) = item.instruction().map(|index| &body.instructions[index]) else {
            continue;
        };
        instruction.guard.iter().for_each(|guard| mention(guard.predicate, position, false));
        // Backwards, so that reads come before the write.
        for (index, operand) in instruction.operands.iter().enumerate().rev() {
            let is_write = index == 0 && overwrites_first(instruction);
            for_each_register(operand, &mut |register| mention(register, position, is_write));
        }
    }
    signature.for_each(|register| mention(register, items.len(), false));
    lives
}

/// For each position, the first and last position of the outermost loop around it, or itself.
fn loop_extents(items: &[Item]) -> Vec<(usize, usize)> {
    let mut loops: Vec<(usize, usize)> = Vec::new();
    for (position, item) in items.iter().enumerate() {
        let mut start = item.targets().iter().copied().fold(position, usize::min);
        while let Some((earlier, _)) = loops.pop_if(|(_, end)| *end >= start) {
            start = start.min(earlier);
        }
        loops.push((start, position));
    }
    loops.push((items.len(), items.len()));
    loops.into_iter().flat_map(|(start, end)| (start..=end).map(move |_| (start, end))).collect()
}

/// For each position, how many jump targets lie at or before it.
fn stretches(items: &[Item]) -> Vec<u32> {
    let mut stretches = vec![0; items.len() + 1];
    items.iter().flat_map(Item::targets).for_each(|&target| stretches[target] = 1);
    for position in 1..stretches.len() {
        stretches[position] += stretches[position - 1];
    }
    stretches
}

/// Slots of one kind, each free or taken until some position.
struct Pool {
    size: u32,
    free: Vec<u32>,
    taken: BinaryHeap<Reverse<(usize, u32)>>,
}

impl Pool {
    fn new(reserved: u32) -> Self {
        Self { size: reserved, free: Vec::new(), taken: BinaryHeap::new() }
    }

    /// An instruction's results never share a slot with its other operands.
    fn take(&mut self, first: usize, last: usize) -> u32 {
        while let Some(&Reverse((_, slot))) = self.taken.peek().filter(|end| end.0.0 < first) {
            self.taken.pop();
            self.free.push(slot);
        }
        let slot = self.free.pop().unwrap_or(self.size);
        self.size = self.size.max(slot + 1);
        self.taken.push(Reverse((last, slot)));
        slot
    }
}

pub(super) fn allocate(function: &Function, body: &Body, items: &[Item]) -> Places {
    let (extents, stretches) = (loop_extents(items), stretches(items));
    let mut intervals = Vec::new();
    for (register, life) in lives(function, body, items).iter() {
        let Some(Life { first, last, starts_with_write }) = *life else { continue };
        intervals.push(if starts_with_write && stretches[first] == stretches[last] {
            (first, last, register)
        } else {
            (extents[first].0, extents[last].1, register)
        });
    }
    intervals.sort_unstable();

    let (mut rows, mut predicates) = (Pool::new(Target::RESERVED), Pool::new(Predicate::RESERVED));
    let mut slots = SecondaryMap::new();
    for (first, last, register) in intervals {
        let ty = function.registers[register].ty;
        let pool = if ty == Type::Pred { &mut predicates } else { &mut rows };
        slots[register] = (0..ty.bits().div_ceil(32)).map(|_| pool.take(first, last)).collect();
    }
    Places { slots, rows: rows.size, predicates: predicates.size }
}
