//! The text of a finding, and keeping only the first for each place in the source.

use std::fmt::Display;

use rustc_hash::FxHashSet;
use warpcc_ptx::readable_name;

use super::monitor::WarpMonitor;
use super::source::Place;
use crate::device::lock;
use crate::exec::{Grid, block_coordinates};
use crate::lanes::LANES;

/// Further findings are only counted.
const REPORT_LIMIT: usize = 100;
const CALLER_LIMIT: usize = 8;
/// The names of template kernels can fill a screen.
const NAME_LIMIT: usize = 160;

/// Findings of one class at the same lines count as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Class {
    Memory,
    Race,
    Undefined,
    Divergence,
    Deadlock,
}

#[derive(Debug, Default)]
pub(super) struct Findings {
    pub places: FxHashSet<(Class, Vec<String>)>,
    pub reports: Vec<String>,
}

/// A thread, by its block's number and its own within the block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Thread {
    pub block: u64,
    pub index: usize,
}

pub(super) struct Report<'a> {
    grid: &'a Grid,
    /// Those of the block that is running.
    warps: &'a [WarpMonitor],
    class: Class,
    lines: Vec<String>,
    /// The source lines that tell this finding from others.
    key: Vec<String>,
    lacks_lines: bool,
}

pub(super) fn shortened(symbol: &str) -> String {
    let mut name = readable_name(symbol);
    if name.len() > NAME_LIMIT {
        // A function's variable has its own name at the end.
        let start = name.floor_char_boundary(NAME_LIMIT * 3 / 4);
        let end = name.floor_char_boundary(name.len() - NAME_LIMIT / 4);
        name.replace_range(start..end, "...");
    }
    name
}

impl<'a> Report<'a> {
    pub fn new(
        grid: &'a Grid,
        warps: &'a [WarpMonitor],
        class: Class,
        title: impl Display,
    ) -> Self {
        let kernel = shortened(&grid.kernel.info().name);
        let lines = vec![format!("{title} in kernel {kernel}")];
        Self { grid, warps, class, lines, key: Vec::new(), lacks_lines: false }
    }

    /// Says what a thread of the running block does at the instruction at `offset` of the PTX text.
    pub fn event(self, what: impl Display, offset: u32, thread: Thread) -> Self {
        let callers = &self.warps[thread.index / LANES].callers[thread.index % LANES];
        self.with_callers(what, offset, thread, callers)
    }

    /// The same for what any thread did before, whose callers are no longer known.
    pub fn earlier_event(self, what: impl Display, offset: u32, thread: Thread) -> Self {
        self.with_callers(what, offset, thread, &[])
    }

    fn with_callers(
        mut self,
        what: impl Display,
        offset: u32,
        thread: Thread,
        callers: &[u32],
    ) -> Self {
        let place = Place::of(&self.grid.kernel, offset);
        let [x, y, z] = self.grid.thread(thread.index / LANES, thread.index % LANES);
        let [column, row, layer] = block_coordinates(thread.block, self.grid);
        self.lines.push(format!("  {what} at {}", place.position));
        self.lines.extend(place.context.iter().map(|line| format!("    {line}")));
        for &call in callers.iter().rev().take(CALLER_LIMIT) {
            self.lines
                .push(format!("    called at {}", Place::of(&self.grid.kernel, call).position));
        }
        self.lines.push(format!("    by thread ({x},{y},{z}) of block ({column},{row},{layer})"));
        // A value has one origin and many uses.
        if self.class != Class::Undefined || self.key.is_empty() {
            self.key.push(place.key);
        }
        self.lacks_lines |= place.lacks_lines;
        self
    }

    pub fn note(mut self, note: impl Display) -> Self {
        self.lines.push(format!("  {note}"));
        self
    }

    pub fn submit(mut self) {
        let Some(sanitizer) = self.grid.device().sanitizer() else { return };
        if self.lacks_lines {
            self = self.note("compile with -lineinfo to see source lines");
        }
        self.key.sort();
        let mut findings = lock(&sanitizer.findings);
        if findings.places.insert((self.class, self.key)) && findings.reports.len() < REPORT_LIMIT {
            let text = self.lines.join("\n");
            sanitizer.listener.get().inspect(|listener| listener(&text));
            findings.reports.push(text);
        }
    }
}

/// Says something that is no finding.
pub(super) fn remark(grid: &Grid, text: &str) {
    let listener = grid.device().sanitizer().and_then(|sanitizer| sanitizer.listener.get());
    listener.inspect(|listener| listener(text));
}
