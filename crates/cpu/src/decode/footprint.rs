//! What a kernel can reach, and where its parameters and its shared and local variables lie.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use warpcc_native::Frame;
use warpcc_ptx::{
    self as ptx, Base, Callee, FuncId, Opcode, Operand, Param, Space, VarId, Variable,
};

use crate::module::Image;
use crate::space::{PARAMETER_START, SHARED_START};
use crate::{KernelInfo, Parameter};

/// Sizes stop growing here, far above what any launch accepts, so that sums cannot overflow.
const SIZE_CAP: u64 = 1 << 29;

pub(crate) struct Footprint {
    pub info: KernelInfo,
    /// The kernel, then every defined function that it can call.
    pub functions: Vec<FuncId>,
    /// The inverse of `functions`.
    pub numbers: FxHashMap<FuncId, u32>,
    /// The addresses of the kernel's parameters and of the shared variables.
    pub addresses: FxHashMap<VarId, u32>,
    /// How far dynamic shared memory lies from the start of the static.
    pub dynamic_offset: u32,
}

/// Appends a variable to an area that ends at `end`, and returns its offset.
fn append(end: &mut u32, variable: &Variable, least_alignment: u32) -> u32 {
    let alignment = variable.align.max(least_alignment).into();
    let offset = u64::from(*end).next_multiple_of(alignment).min(SIZE_CAP);
    *end = offset.saturating_add(variable.size()).min(SIZE_CAP) as u32;
    offset as u32
}

fn param_variables(params: &[Param]) -> impl Iterator<Item = VarId> {
    params.iter().filter_map(|param| match param {
        Param::Variable(variable) => Some(*variable),
        Param::Register(_) => None,
    })
}

impl Footprint {
    pub fn new(image: &Image, kernel: FuncId) -> Self {
        let (module, function) = (&image.ptx, &image.ptx.functions[kernel]);
        let bound =
            function.directives.reqntid.or(function.directives.maxntid).unwrap_or([1024; 3]);
        let info = KernelInfo {
            name: function.name.clone(),
            constant_size: image.constant_bank.allocation().size as u32,
            local_size: stack_frame(module, function).size,
            max_threads: bound.into_iter().fold(1, u32::saturating_mul).min(1024),
            required_block: function.directives.reqntid,
            target: module.header.arch.number.into(),
            ..KernelInfo::default()
        };
        let (numbers, addresses) = Default::default();
        let mut footprint = Self { info, functions: vec![], numbers, addresses, dynamic_offset: 0 };
        for id in param_variables(&function.params) {
            let offset = append(&mut footprint.info.parameter_size, &module.variables[id], 1);
            let size = footprint.info.parameter_size - offset;
            footprint.info.parameters.push(Parameter { offset, size });
            footprint.addresses.insert(id, PARAMETER_START + offset);
        }
        let shared = footprint.explore(image, kernel);
        footprint.place_shared(module, shared);
        footprint
    }

    /// Lists the functions that can be reached, and returns the shared variables that they name.
    fn explore(&mut self, image: &Image, kernel: FuncId) -> BTreeSet<VarId> {
        let (mut shared, mut pending) = (BTreeSet::new(), vec![kernel]);
        let mut indirect_callees = image.address_taken.as_slice();
        while let Some(id) = pending.pop() {
            let Some(body) = &image.ptx.functions[id].body else { continue };
            if self.numbers.contains_key(&id) {
                continue;
            }
            self.numbers.insert(id, self.functions.len() as u32);
            self.functions.push(id);
            let operands = body.instructions.iter().flat_map(|instruction| &instruction.operands);
            for operand in operands.flat_map(Operand::elements) {
                match operand {
                    Operand::Call(call) => match call.callee {
                        Callee::Direct(callee) => pending.push(callee),
                        Callee::Indirect(..) => {
                            pending.extend(std::mem::take(&mut indirect_callees))
                        }
                    },
                    Operand::Variable(variable, _)
                    | Operand::Address(ptx::Address { base: Base::Variable(variable), .. })
                        if image.ptx.variables[*variable].space == Space::Shared =>
                    {
                        shared.insert(*variable);
                    }
                    _ => {}
                }
            }
        }
        shared
    }

    fn place_shared(&mut self, module: &ptx::Module, shared: BTreeSet<VarId>) {
        let (dynamic, fixed): (Vec<_>, Vec<_>) =
            shared.into_iter().partition(|&id| module.variables[id].is_dynamic_shared());
        let mut end = SHARED_START;
        for id in fixed {
            self.addresses.insert(id, append(&mut end, &module.variables[id], 1));
        }
        self.info.static_shared_size = end - SHARED_START;
        // Programs cast the dynamic array to any type, whatever it is declared as.
        for &id in &dynamic {
            append(&mut end, &module.variables[id], 16);
        }
        self.addresses.extend(dynamic.into_iter().map(|id| (id, end)));
        self.dynamic_offset = end - SHARED_START;
    }
}

/// Lays out a function's local variables, and the parameters that it receives and passes.
pub(crate) fn stack_frame(module: &ptx::Module, function: &ptx::Function) -> Frame {
    let mut frame = Frame { offsets: FxHashMap::default(), size: 0, alignment: 0 };
    let Some(body) = &function.body else { return frame };
    let in_body =
        |space| body.variables.iter().filter(move |&&id| module.variables[id].space == space);
    let params = if function.is_kernel { &[] } else { function.params.as_slice() };
    let signature = param_variables(params).chain(param_variables(&function.returns));
    let mut end = 0;
    for id in signature.chain(in_body(Space::Local).copied()) {
        end = place(&mut frame, id, &module.variables[id], end);
    }
    // Each call declares its own arguments, so those of different calls can share a place.
    let mut open: Vec<(u32, u32)> = Vec::new();
    for &id in in_body(Space::Param) {
        let variable = &module.variables[id];
        while open.pop_if(|(scope_end, _)| *scope_end <= variable.scope.start).is_some() {}
        let start = open.last().map_or(end, |&(_, end)| end);
        open.push((variable.scope.end, place(&mut frame, id, variable, start)));
    }
    if body.instructions.iter().any(|instruction| instruction.opcode == Opcode::Alloca) {
        frame.alignment = frame.alignment.max(4);
    }
    frame
}

/// Puts a variable at or after `end`, in whole words, and returns where it ends.
fn place(frame: &mut Frame, id: VarId, variable: &Variable, mut end: u32) -> u32 {
    frame.offsets.insert(id, append(&mut end, variable, 4));
    end = end.next_multiple_of(4);
    frame.size = frame.size.max(end);
    frame.alignment = frame.alignment.max(variable.align).max(4);
    end
}
