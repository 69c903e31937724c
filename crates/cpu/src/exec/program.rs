//! The decoded form of a kernel and the functions that it calls.

use rustc_hash::FxHashMap;
use warpcc_ptx::BoolOp;

use super::{Context, Handler, Predicate, Source, Target, Value};
use crate::lanes::Row;

pub(crate) struct Program {
    /// The kernel comes first.
    pub functions: Vec<Function>,
    /// The functions that an indirect call may reach, by address.
    pub by_address: FxHashMap<u64, u32>,
    /// Each constant operand, in every lane.
    pub constants: Vec<Row>,
}

/// Code in an order where lanes reconverge if those with the lowest position always run first.
pub(crate) struct Function {
    /// The last operation never falls through.
    pub code: Vec<Operation>,
    /// Moves the arguments from the transfer rows to the parameters.
    pub prologue: Handler,
    /// Moves the results to the transfer rows.
    pub epilogue: Handler,
    pub rows: usize,
    pub predicates: usize,
    pub stack_size: u32,
    /// Zero if the function does not use the stack at all.
    pub stack_alignment: u32,
}

pub(crate) struct Operation {
    pub guard: Predicate,
    /// Where the instruction starts in the PTX text.
    pub offset: u32,
    pub action: Action,
}

pub(crate) enum Action {
    Run(Handler),
    /// Runs once, when all the lanes that still live have reached it.
    WholeWarp(Handler),
    Jump(usize),
    JumpTable(Box<JumpTable>),
    Call(Box<Call>),
    Return,
    Exit,
    Collective(Box<Collective>),
    Barrier(Box<Barrier>),
}

pub(crate) struct JumpTable {
    pub index: Source,
    pub targets: Vec<usize>,
}

pub(crate) struct Call {
    pub callee: Callee,
    /// Moves the arguments to the transfer rows.
    pub pass: Handler,
    /// Takes the results from the transfer rows.
    pub receive: Handler,
}

#[derive(Clone, Copy)]
pub(crate) enum Callee {
    Direct(u32),
    Indirect(Value),
}

/// A warp operation. Its lanes may arrive at different times and from different instructions.
pub(crate) struct Collective {
    /// Only instructions of one family can complete each other.
    pub family: warpcc_ptx::Opcode,
    /// The lanes that each lane waits for; without `.sync`, it waits for none.
    pub members: Option<Source>,
    /// What each lane shows to the others.
    pub input: Input,
    pub finish: Finish,
}

/// Computes the results of the lanes in the context's mask.
pub(crate) type Finish = Box<dyn Fn(&mut Context, &Exchange) + Send + Sync>;

#[derive(Clone, Copy)]
pub(crate) enum Input {
    Value(Value),
    Predicate(Predicate),
}

/// What the lanes of a warp operation brought.
pub(crate) struct Exchange {
    /// The lanes that take part.
    pub present: u32,
    /// The lanes whose input predicate is true.
    pub votes: u32,
    pub low: Row,
    pub high: Row,
    /// For each lane, the lanes that it named.
    pub members: Row,
    /// For each lane, the lanes that came with it.
    pub strands: Row,
}

pub(crate) struct Barrier {
    pub id: Source,
    /// How many threads are expected; by default, the whole block.
    pub threads: Option<Source>,
    /// False for `bar.arrive`.
    pub waits: bool,
    pub vote: Option<(Predicate, Tally)>,
}

/// What `bar.red` makes of the votes, and where it goes.
#[derive(Clone, Copy)]
pub(crate) enum Tally {
    Count(Target),
    Combine(BoolOp, Predicate),
}
