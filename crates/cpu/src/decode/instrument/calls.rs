//! The probes of calls: who called whom, and carrying taints as the device carries arguments.

use std::ops::Range;

use warpcc_ptx::{Call, Operand, Param, Space, VarId};

use super::flow::Shadows;
use super::{probe, wrap};
use crate::decode::Scope;
use crate::exec::{self, Action, Function, Handler, Registers, Target, sequence};
use crate::lanes::{Row, lanes};
use crate::sanitize::Probe;

/// Where the frame of a lane starts in local memory.
fn frame(registers: &Registers, lane: usize) -> u64 {
    registers.row(Target::FRAME_POINTER.source())[lane].into()
}

/// The bytes of a variable within its frame.
fn place(scope: &Scope, id: VarId) -> Option<Range<u64>> {
    let start = u64::from(*scope.frame.offsets.get(&id)?);
    Some(start..start + scope.image.ptx.variables[id].size())
}

/// The places of arguments or results. Those in registers have none, and count as defined.
fn places(scope: &Scope, variables: impl Iterator<Item = Option<VarId>>) -> Vec<Range<u64>> {
    variables.map(|id| id.and_then(|id| place(scope, id)).unwrap_or_default()).collect()
}

fn send(places: Vec<Range<u64>>) -> Handler {
    probe(move |probe, registers| {
        lanes(registers.mask).for_each(|lane| probe.send(lane, frame(registers, lane), &places));
    })
}

fn receive(places: Vec<Range<u64>>) -> Handler {
    probe(move |probe, registers| {
        lanes(registers.mask).for_each(|lane| probe.receive(lane, frame(registers, lane), &places));
    })
}

fn append(handler: &mut Handler, extra: Handler) {
    wrap(handler, |handler| sequence(vec![handler, extra]));
}

/// Keeps each lane's list of callers.
pub(super) fn trace_call(call: &mut exec::Call, offset: u32) {
    let enter = move |probe: &mut Probe, registers: &mut Registers| {
        lanes(registers.mask).for_each(|lane| probe.callers(lane).push(offset));
    };
    let leave = |probe: &mut Probe, registers: &mut Registers| {
        lanes(registers.mask).for_each(|lane| _ = probe.callers(lane).pop());
    };
    append(&mut call.pass, probe(enter));
    append(&mut call.receive, probe(leave));
}

pub(super) fn watch_call(scope: &Scope, call: &Call, action: &mut Action) {
    let variable = |operand: &Operand| match *operand {
        Operand::Variable(id, _) => Some(id),
        _ => None,
    };
    let [arguments, results] = [&call.arguments, &call.returns]
        .map(|operands| places(scope, operands.iter().map(variable)));
    match action {
        Action::Call(call) => {
            append(&mut call.pass, send(arguments));
            append(&mut call.receive, receive(results));
        }
        // The driver's functions give defined results.
        Action::Run(builtin) => append(builtin, sequence(vec![send(Vec::new()), receive(results)])),
        _ => {}
    }
}

pub(super) fn watch_function(scope: &Scope, shadows: Shadows, function: &mut Function) {
    append(&mut function.prologue, entry(scope, shadows));
    if !scope.function.is_kernel {
        let variable = |param: &Param| match *param {
            Param::Variable(id) => Some(id),
            Param::Register(_) => None,
        };
        let places = |params: &[Param]| places(scope, params.iter().map(variable));
        append(&mut function.prologue, receive(places(&scope.function.params)));
        append(&mut function.epilogue, send(places(&scope.function.returns)));
    }
}

/// Clears the taints that an earlier frame left, and makes the local variables undefined.
fn entry(scope: &Scope, shadows: Shadows) -> Handler {
    let is_local = |&id: &VarId| scope.image.ptx.variables[id].space == Space::Local;
    let locals = places(scope, scope.frame.offsets.keys().copied().filter(is_local).map(Some));
    let (rows, frame_size) = (shadows.all(), scope.frame.size);
    probe(move |probe, registers| {
        rows.clone().for_each(|row| registers.set_row(Target(row), &Row::ZERO));
        for lane in lanes(registers.mask).filter(|_| frame_size != 0) {
            probe.enter_frame(lane, frame(registers, lane), frame_size.into(), &locals);
        }
    })
}
