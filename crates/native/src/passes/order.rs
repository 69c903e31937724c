//! Putting blocks in an order that makes lanes reconverge.
//!
//! A gang always runs the lanes at the lowest position. Here every block comes after those that
//! lead to it, and each loop is contiguous, with one header at its start and one latch at its end.
//! A loop with several entrances gets a header that dispatches to them.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{BlockId, End, Function, Op, Ty, Variable};

const MAX_NESTING: usize = 100;

struct Arrangement<'a> {
    function: &'a mut Function,
    order: Vec<BlockId>,
}

pub(super) fn arrange(function: &mut Function) -> Result<(), String> {
    let all = (0..function.blocks.len()).collect();
    let mut arrangement = Arrangement { function, order: Vec::new() };
    arrangement.place(all, None, 0)?;
    let order = arrangement.order;
    renumber(function, &order);
    Ok(())
}

/// The strongly connected parts of `region` that its first block reaches, without the edges back
/// to that block, in topological order.
fn components(function: &Function, region: &[BlockId]) -> Vec<Vec<BlockId>> {
    let mut graph = DiGraph::<BlockId, ()>::new();
    let nodes: FxHashMap<_, _> = region.iter().map(|&id| (id, graph.add_node(id))).collect();
    for block in region {
        let successors = function.blocks[*block].end.successors().iter();
        for next in successors.filter(|&&next| next != region[0]).filter_map(|it| nodes.get(it)) {
            graph.add_edge(nodes[block], *next, ());
        }
    }
    let mut finishes = vec![None; region.len()];
    let (mut search, mut time) = (DfsPostOrder::new(&graph, NodeIndex::new(0)), 0);
    while let Some(node) = search.next(&graph) {
        (finishes[node.index()], time) = (Some(time), time + 1);
    }
    let finish = |part: &Vec<NodeIndex>| part.iter().map(|node| finishes[node.index()]).max()?;
    let mut parts = kosaraju_scc(&graph);
    parts.retain(|part| finish(part).is_some());
    parts.sort_by_cached_key(|part| std::cmp::Reverse(finish(part)));
    parts.into_iter().map(|part| part.into_iter().map(|node| graph[node]).collect()).collect()
}

impl Arrangement<'_> {
    /// Appends the blocks of `region`: the function, or the loop that ends with `latch`.
    fn place(
        &mut self,
        region: Vec<BlockId>,
        latch: Option<BlockId>,
        depth: usize,
    ) -> Result<(), String> {
        if depth > MAX_NESTING {
            return Err(format!("loops are nested more than {MAX_NESTING} deep"));
        }
        let start = self.order.len();
        for part in components(self.function, &region) {
            let first = &mut self.function.blocks[part[0]];
            if part.len() == 1 && !first.end.successors().contains(&part[0]) {
                first.latch = latch;
                self.order.push(part[0]);
            } else {
                let body = self.make_loop(part, start, latch);
                let inner_latch = body.last().copied();
                self.place(body, inner_latch, depth + 1)?;
            }
        }
        Ok(())
    }

    /// Gives a cycle its header and latch, which are the first and last of the blocks returned.
    /// The blocks that lead into it are in the order, from position `start` on.
    fn make_loop(
        &mut self,
        mut members: Vec<BlockId>,
        start: usize,
        outer_latch: Option<BlockId>,
    ) -> Vec<BlockId> {
        let (outside, inside) =
            (self.order[start..].to_vec(), FxHashSet::from_iter(members.clone()));
        let targets = outside.iter().flat_map(|&it| self.function.blocks[it].end.successors());
        let mut entrances: Vec<_> = targets.copied().filter(|it| inside.contains(it)).collect();
        entrances.sort_unstable();
        entrances.dedup();

        let mut header = entrances[0];
        if entrances.len() > 1 {
            let dispatch = self.dispatch(&entrances);
            header = dispatch[0];
            for (number, &entrance) in entrances.iter().enumerate() {
                let from_outside = self.choose_entrance(number, header);
                self.redirect(&outside, entrance, from_outside);
                self.function.blocks[from_outside].latch = outer_latch;
                self.order.push(from_outside);
                let from_inside = self.choose_entrance(number, header);
                self.redirect(&members, entrance, from_inside);
                members.push(from_inside);
            }
            members.extend(dispatch);
        }
        let latch = self.function.add_block(End::Jump(header));
        // The lanes of an iteration gather here, and may pause on their way to the latch.
        let gathering = self.function.add_block(End::Jump(latch));
        self.redirect(&members, header, gathering);
        members.retain(|&block| block != header);
        [&[header], members.as_slice(), &[gathering, latch]].concat()
    }

    fn redirect(&mut self, blocks: &[BlockId], old: BlockId, new: BlockId) {
        for &block in blocks {
            let targets = self.function.blocks[block].end.successors_mut();
            targets.iter_mut().filter(|target| **target == old).for_each(|target| *target = new);
        }
    }

    fn choose_entrance(&mut self, number: usize, header: BlockId) -> BlockId {
        let block = self.function.add_block(End::Jump(header));
        let number = self.function.constant(Ty::I32, number as u64);
        self.function.append(block, Op::Set(Variable::Entrance), Ty::I32, &[number]);
        block
    }

    /// A chain of tests that leads to the entrance that was chosen.
    fn dispatch(&mut self, entrances: &[BlockId]) -> Vec<BlockId> {
        let (function, last) = (&mut *self.function, entrances.len() - 1);
        let tests: Vec<_> = (0..last).map(|_| function.add_block(End::Exit)).collect();
        for (number, &test) in tests.iter().enumerate() {
            let chosen = function.append(test, Op::Get(Variable::Entrance), Ty::I32, &[]);
            let args = [chosen, function.constant(Ty::I32, number as u64)];
            let matches = function.append(test, Op::Compare("eq"), Ty::BOOL, &args);
            let otherwise = tests.get(number + 1).copied().unwrap_or(entrances[last]);
            function.blocks[test].end = End::Branch(matches, [entrances[number], otherwise]);
        }
        tests
    }
}

/// Makes each block's index its position, and drops those that nothing reaches.
fn renumber(function: &mut Function, order: &[BlockId]) {
    let mut positions = vec![0; function.blocks.len()];
    for (position, &block) in order.iter().enumerate() {
        positions[block] = position;
    }
    function.blocks = order.iter().map(|&it| std::mem::take(&mut function.blocks[it])).collect();
    for position in 0..order.len() {
        let block = &mut function.blocks[position];
        block.latch = block.latch.map(|latch| positions[latch]);
        block.end.successors_mut().iter_mut().for_each(|target| *target = positions[*target]);
        block.nodes.iter().for_each(|&value| function.nodes[value].block = position);
        let end = block.end;
        end.successors().iter().for_each(|&next| function.blocks[next].predecessors.push(position));
    }
}
