//! The functions around a kernel's own: its entry point, and the one behind indirect calls.

use std::mem::offset_of;

use cranelift_entity::EntityRef;

use super::lanes::{bits_of, lowest_bit, splat};
use super::requests::request;
use super::text::{Area, Odds, Type, Writer, int32};
use super::{block_field, gang_field};
use crate::Kernel;
use crate::abi::{BlockRecord, ENTRY, FUNCTION_SPACING, GangRecord, Request};
use crate::ir::{Target, Ty};

/// What every function but the kernel takes. It returns the lanes that came back.
pub(super) const PARAMETERS: &str = "ptr %block, ptr %gang, i32 %mask, i32 %arguments";

/// Gives the gangs a turn each, round after round. A round ends with all at a barrier or gone.
pub(super) fn entry_point() -> String {
    let w = Writer::default();
    let pointer = |offset| w.load(Type::POINTER, &block_field(&w, offset), Area::Fixed);
    let live = || w.load(Ty::I32, &gang_field(&w, offset_of!(GangRecord, live)), Area::Records);
    let (gang, next, survivors) = (
        Type::POINTER.named("%gang"),
        w.variable(Type::POINTER),
        w.zeroed_variable(Ty::I32.into()),
    );
    w.store(&Type::POINTER.named("%start"), &next, Area::Stack);
    w.jump("turn");

    w.start("turn");
    w.line(format_args!("%gang = load ptr, {next}"));
    w.when(&w.is_nonzero(&live()), Odds::Likely, || {
        w.store(&gang, &block_field(&w, offset_of!(BlockRecord, current_gang)), Area::Records);
        w.line(format_args!("call void @f0(ptr %block, ptr %gang)"));
        let disturbed = block_field(&w, offset_of!(BlockRecord, disturbed));
        w.leave_if(&w.is_nonzero(&w.load(Ty::I32, &disturbed, Area::Records)), Odds::Rare, "done");
        let all = w.binary("or", &w.load(Ty::I32, &survivors, Area::Stack), &live());
        w.store(&all, &survivors, Area::Stack);
    });
    let following = w.advance(&gang, size_of::<GangRecord>());
    w.store(&following, &next, Area::Stack);
    let end = pointer(offset_of!(BlockRecord, end_of_gangs));
    w.leave_if(&w.compare("ne", &following, &end), Odds::Even, "turn");

    let any_left = w.is_nonzero(&w.load(Ty::I32, &survivors, Area::Stack));
    w.store(&int32(0), &survivors, Area::Stack);
    w.store(&pointer(offset_of!(BlockRecord, first_gang)), &next, Area::Stack);
    w.branch(&any_left, Odds::Even, "turn", "done");
    w.start("done");
    w.line(format_args!("ret void"));
    w.finish(&format!("void @{ENTRY}(ptr %block, ptr %start) #0"))
}

/// Calls each function that the lanes of `%mask` point to, with the lanes that do.
pub(super) fn indirect_call(kernel: &Kernel, target: Target) -> String {
    let w = Writer::default();
    let pointers = Type::from(Ty::I64).vector(target.lanes).named("%pointers");
    let (rest, returned) = (w.variable(Type::from(Ty::I32)), w.zeroed_variable(Ty::I32.into()));
    w.store(&Type::from(Ty::I32).named("%mask"), &rest, Area::Stack);
    w.jump("next");

    w.start("next");
    let lanes = w.load(Ty::I32, &rest, Area::Stack);
    let pointer = w.extract(&pointers, &lowest_bit(&w, &lanes));
    let alike = w.compare("eq", &pointers, &splat(&w, &pointer, target.lanes));
    let group = w.binary("and", &lanes, &bits_of(&w, &alike));
    let start = w.load(Ty::I64, &block_field(&w, offset_of!(BlockRecord, code_start)), Area::Fixed);
    let offset = w.binary("sub", &pointer, &start);
    let numbered = kernel.functions.iter().enumerate();
    for (number, id) in numbered.filter(|(_, id)| kernel.address_taken.contains(id)) {
        let is_callee =
            w.compare("eq", &offset, &offset.with(FUNCTION_SPACING * id.index() as u64));
        let (call, other) = (w.new_label(), w.new_label());
        w.branch(&is_callee, Odds::Even, &call, &other);
        w.start(&call);
        let arguments = format_args!("ptr %block, ptr %gang, {group}, i32 %arguments");
        let back = w.op(Ty::I32, format_args!("call i32 @f{number}({arguments})"));
        let all = w.binary("or", &w.load(Ty::I32, &returned, Area::Stack), &back);
        w.store(&all, &returned, Area::Stack);
        w.jump("called");
        w.start(&other);
    }
    request(&w, Request::InvalidTarget, &group, &pointer, None);
    w.line(format_args!("unreachable"));

    w.start("called");
    let owned = w.load(Ty::I32, &gang_field(&w, offset_of!(GangRecord, owned)), Area::Records);
    let left = w.binary("and", &w.and_not(&lanes, &group), &owned);
    w.store(&left, &rest, Area::Stack);
    w.leave_if(&w.is_nonzero(&left), Odds::Even, "next");
    let result = w.binary("and", &w.load(Ty::I32, &returned, Area::Stack), &owned);
    w.line(format_args!("ret {result}"));
    w.finish(&format!("internal i32 @indirect({PARAMETERS}, {pointers}) noinline #0"))
}
