//! Running a block as native code.
//!
//! Usually the code runs the whole block by itself, and only has rare instructions interpreted
//! (`interpret`). When some lanes have to wait where it cannot arrange that, they become a `strand`.
//! The block is then *disturbed*: its gangs take `turns` here, much as the interpreter's warps do.

mod interpret;
mod requests;
mod shared;
mod strand;
mod turns;

use std::rc::Rc;
use std::sync::Arc;

use warpcc_native::abi::{BlockRecord, GangRecord};

use self::interpret::Scratch;
use self::shared::SharedMemory;
use self::strand::Strand;
use self::turns::Barriers;
use super::block::{Round, coordinates, shared_extent};
use super::{BlockState, Grid, WarpState, Worker};
use crate::host::switch::{self, Start};
use crate::lanes::{LANES, Row};
use crate::native::Code;
use crate::{Fault, FaultKind};

/// An instruction, as a request names it.
type Site = u64;

/// The engine's side of a gang.
#[derive(Default)]
struct Gang {
    state: WarpState,
    /// The lanes that the block has threads for.
    threads: u64,
    homes: Vec<Row>,
    /// Once the block is disturbed, all of the gang's living lanes but those that are running.
    strands: Vec<Strand>,
    /// How long its loops have kept the gang's other lanes waiting.
    impatience: u32,
    /// The record's count of polls at its last pause.
    last_polls: u32,
}

/// What the code holds pointers to, and may change at any time that it runs.
struct Records {
    block: BlockRecord,
    gangs: Vec<GangRecord>,
}

/// The storage of one resident block. It is reused for one block after another, on one thread.
pub(super) struct NativeBlock {
    code: Arc<Code>,
    records: Rc<Records>,
    gangs: Vec<Gang>,
    /// What each block starts with in its record.
    cached_rounds: u32,
    barriers: Barriers,
    scratch: Scratch,
    state: BlockState,
    /// It must outlive `state`, whose region lies in it.
    _shared: SharedMemory,
}

fn address_of<T>(pointer: *const T) -> u64 {
    pointer.expose_provenance() as u64
}

/// `%tid` of a lane. The grid's table has two rows for a gang that is wider than a warp.
fn thread(grid: &Grid, code: &Code, gang: usize, lane: usize) -> [u32; 3] {
    grid.thread(gang * code.lanes.div_ceil(LANES) + lane / LANES, lane % LANES)
}

impl NativeBlock {
    pub fn new(grid: &Grid, code: &Arc<Code>) -> Self {
        let threads = grid.launch.threads_per_block() as usize;
        let mut gangs: Vec<Gang> = Vec::new();
        gangs.resize_with(threads.div_ceil(code.lanes), Gang::default);
        let mut records = Vec::with_capacity(gangs.len());
        for (index, gang) in gangs.iter_mut().enumerate() {
            gang.state.index = index;
            gang.threads = u64::MAX >> (64 - code.lanes.min(threads - index * code.lanes));
            gang.homes = vec![Row::ZERO; code.homes_size.div_ceil(size_of::<Row>())];
            records.push(GangRecord {
                index: (index as u32).into(),
                first_thread: thread(grid, code, index, 0).into(),
                threads: address_of(&grid.thread_coordinates[index]).into(),
                homes: address_of(gang.homes.as_mut_ptr()).into(),
                ..GangRecord::default()
            });
        }
        let (image, shared) = (grid.kernel.image(), SharedMemory::take());
        let block = BlockRecord {
            parameters: grid.parameters.origin().into(),
            constants: image.constant_bank.allocation().base.into(),
            shared: shared.origin().into(),
            variables: address_of(code.variables.as_ptr()).into(),
            code_start: image.code_start.into(),
            first_gang: address_of(records.as_ptr()).into(),
            end_of_gangs: address_of(records.as_ptr_range().end).into(),
            grid_size: grid.launch.grid.into(),
            block_size: grid.launch.block.into(),
            ..BlockRecord::default()
        };
        switch::prepare(&block);
        Self {
            code: Arc::clone(code),
            records: Rc::new(Records { block, gangs: records }),
            gangs,
            cached_rounds: code.cached_rounds(&grid.launch),
            barriers: Barriers::default(),
            scratch: Scratch::default(),
            state: BlockState::new(shared.region(shared_extent(grid))),
            _shared: shared,
        }
    }

    pub fn start(&mut self, number: u64, grid: &Grid) {
        (self.state.number, self.state.coordinates) = (number, coordinates(number, grid));
        self.records.block.block_index.set(self.state.coordinates);
        self.records.block.phase.set(1);
        self.records.block.cached_rounds.set(self.cached_rounds);
        if self.records.block.disturbed.replace(0) != 0 {
            self.barriers = Barriers::default();
            self.gangs.iter_mut().for_each(|gang| gang.impatience = 0);
        }
        for (gang, record) in self.gangs.iter().zip(&self.records.gangs) {
            record.live.set(gang.threads);
            record.owned.set(gang.threads);
            record.resume.set(0);
            record.arrived_in.set(0);
        }
    }

    pub fn run_round(&mut self, worker: &mut Worker) -> Result<Round, Box<Fault>> {
        if self.records.block.disturbed.get() == 0 {
            self.execute(0, None, worker)?;
            if self.records.block.disturbed.get() == 0 {
                return Ok(Round::Finished);
            }
            self.take_over();
        }
        self.give_turns(worker)
    }

    /// The gang whose record is at `address`.
    fn gang_at(&self, address: u64) -> usize {
        (address - self.records.block.first_gang.get()) as usize / size_of::<GangRecord>()
    }

    /// Runs code from the entry point or from `frames`, starting in the given gang.
    #[allow(unsafe_code)]
    fn execute(
        &mut self,
        gang: usize,
        frames: Option<&[u8]>,
        worker: &mut Worker,
    ) -> Result<(), Box<Fault>> {
        let (records, mut fault) = (Rc::clone(&self.records), None);
        let record = &records.gangs[gang];
        let entry = Start::Entry(self.code.machine_code.entry(), &records.block, record);
        let mut serve = |call: switch::Call| {
            self.serve(call, worker).unwrap_or_else(|found| {
                fault = Some(found);
                switch::Reply::Leave
            })
        };
        // SAFETY: the code was generated for these records, which `new` filled with memory that this
        // block or its grid keeps. Frames come from this block's requests, and it stays on its thread.
        // What a faulty kernel does to memory is the program's own doing, as in its host code.
        let outcome = unsafe { switch::run(frames.map_or(entry, Start::Frames), &mut serve) };
        if let Err(crash) = outcome {
            let kind = FaultKind::Unmapped { address: crash.address, writes: crash.writes };
            fault = Some(self.fault(gang, (0, kind), None, worker.grid));
        }
        fault.map_or(Ok(()), Err)
    }

    fn fault(
        &self,
        gang: usize,
        (lane, kind): (usize, FaultKind),
        site: Option<Site>,
        grid: &Grid,
    ) -> Box<Fault> {
        let line = |site| grid.kernel.image().line(interpret::instruction(grid, site).span.start);
        Box::new(Fault {
            kind,
            kernel: grid.kernel.info().name.clone(),
            block: self.state.coordinates,
            thread: thread(grid, &self.code, gang, lane),
            line: site.map_or(0, line),
        })
    }
}
