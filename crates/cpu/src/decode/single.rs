//! Decoding one instruction by itself, for native code that leaves it to the interpreter.

use warpcc_native::operands::{Slot, slots};
use warpcc_ptx::FuncId;

use super::allocate::Places;
use super::{Constants, Decoder, Footprint, Scope, stack_frame};
use crate::exec::Action;
use crate::lanes::Row;
use crate::module::Image;

/// Slot N is the row or predicate N after the reserved ones.
pub(crate) struct Single {
    pub action: Action,
    pub slots: Vec<Slot>,
    pub constants: Vec<Row>,
    pub rows: usize,
    pub predicates: usize,
}

impl Single {
    /// Its guard is ignored. The kernel must have been decoded whole, which finds any refusal.
    pub fn decode(image: &Image, footprint: &Footprint, id: FuncId, index: usize) -> Self {
        let function = &image.ptx.functions[id];
        let instruction = &function.body.as_ref().expect("it is defined").instructions[index];
        let slots = slots(function, instruction);
        let (places, frame) = (Places::of_slots(&slots), stack_frame(&image.ptx, function));
        let scope = Scope { image, footprint, function, places, frame };
        let mut constants = Constants::default();
        constants.intern(0);
        let mut decoder = Decoder::new(&scope, &mut constants, instruction);
        let action = decoder.action().ok().expect("the instruction was decoded before");
        let (rows, predicates) = (decoder.next_scratch as usize, scope.places.predicates as usize);
        Self { action, slots, constants: constants.rows, rows, predicates }
    }
}
