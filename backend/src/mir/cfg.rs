//! The control flow of machine IR: edges, loops, a block order and estimated frequencies.
//!
//! `Cfg::normalize` leaves a function in which every block is reachable and not empty, and no edge leads from a fork to
//! a join. Each loop's blocks are consecutive, header first.

use std::ops::Range;

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;
use vcc_lowering::ir::Groups;

use super::{Block, BlockId, Function, Inst, JumpTableId, Kind, Opcode, Operand};

/// How many times a loop is assumed to run.
const TRIP_COUNT: f32 = 8.0;
/// How likely a cold successor is, beside an ordinary one.
const COLD_ODDS: f32 = 1.0 / 128.0;
/// A block is taken to run at least this often for each run of its loop's header.
const LEAST_SHARE: f32 = 1.0 / 1024.0;

index_vec::define_index_type! { pub struct LoopId = u32; }

type Edges = IndexVec<BlockId, SmallVec<[BlockId; 4]>>;

#[derive(Clone, Debug)]
pub struct Loop {
    pub parent: Option<LoopId>,
    /// One for an outermost loop.
    pub depth: u32,
    pub blocks: Range<BlockId>,
}

#[derive(Debug)]
pub struct Cfg {
    pub successors: Edges,
    pub predecessors: Edges,
    pub loops: IndexVec<LoopId, Loop>,
    /// The innermost loop that holds each block.
    pub loop_of: IndexVec<BlockId, Option<LoopId>>,
    /// How often each block runs for one call of the function.
    pub frequency: IndexVec<BlockId, f32>,
    /// Whether a block lies only on paths that are marked as rare or never return.
    pub cold: IndexVec<BlockId, bool>,
}

impl Block {
    /// The conditional branch before the block's final jump.
    pub fn branch(&self) -> Option<&Inst> {
        let [.., branch, jump] = &self.insts[..] else { return None };
        (jump.opcode == Opcode::Jump && branch.target().is_some()).then_some(branch)
    }

    /// The final jump of a block that has no other way out.
    pub fn only_jump(&self) -> Option<&Inst> {
        self.insts.last().filter(|last| last.opcode == Opcode::Jump && self.branch().is_none())
    }

    /// Visits the targets of the final jump, and then of any branch before it.
    fn visit_named_targets(&mut self, mut visit: impl FnMut(&mut BlockId)) {
        let [rest @ .., Inst { opcode: Opcode::Jump, operands, .. }] = &mut self.insts[..] else { return };
        let mut visit_operand = |operand: &mut Operand| {
            if let Operand::Block(target) = operand {
                visit(target);
            }
        };
        visit_operand(&mut operands[0]);
        if let (1, Some(branch)) = (operands.len(), rest.last_mut()) {
            branch.operands.iter_mut().for_each(visit_operand);
        }
    }

    /// The table through which the block ends.
    pub fn jump_table(&self) -> Option<JumpTableId> {
        self.insts.last().filter(|last| last.opcode != Opcode::Jump && last.kind != Kind::Exit)?;
        self.insts.iter().rev().flat_map(|inst| &inst.operands).find_map(|operand| match operand {
            Operand::JumpTable(table) => Some(*table),
            _ => None,
        })
    }
}

impl Function {
    /// Visits each mention of a successor of `block`.
    pub fn visit_targets(&mut self, block: BlockId, visit: impl FnMut(&mut BlockId)) {
        let block = &mut self.blocks[block];
        if block.insts.last().is_some_and(|last| last.kind == Kind::IndirectJump) {
            self.address_taken.iter_mut().for_each(visit);
        } else if let Some(table) = block.jump_table() {
            self.jump_tables[table].iter_mut().for_each(visit);
        } else {
            block.visit_named_targets(visit);
        }
    }

    /// Each block's successors, once each, the one that it falls into first.
    fn successors(&mut self) -> Edges {
        let blocks = self.blocks.indices();
        let mut last_source: IndexVec<BlockId, Option<BlockId>> = index_vec![None; self.blocks.len()];
        let successors_of = |block| {
            let mut successors = SmallVec::new();
            self.visit_targets(block, |&mut target| {
                if last_source[target].replace(block) != Some(block) {
                    successors.push(target);
                }
            });
            successors
        };
        blocks.map(successors_of).collect()
    }
}

impl Cfg {
    pub fn normalize(function: &mut Function) -> Cfg {
        for block in function.blocks.iter_mut().filter(|block| block.insts.is_empty()) {
            block.insts.push(Inst::new(Opcode::Unreachable, []));
        }
        let mut successors = function.successors();
        split_critical_edges(function, &mut successors);
        let (order, loops) = order_blocks(&successors);
        let successors = renumber(function, successors, &order);

        let mut loop_of = index_vec![None; order.len()];
        for (id, found) in loops.iter_enumerated() {
            loop_of[found.blocks.clone()].raw.fill(Some(id));
        }
        let predecessors = reverse(&successors, successors.indices());
        let cold = find_cold_blocks(function, &successors, &predecessors);
        let mut cfg = Cfg { successors, predecessors, loops, loop_of, frequency: IndexVec::new(), cold };
        cfg.frequency = cfg.estimate_frequencies(function);
        cfg
    }

    /// The edges alone, as if no block were cold or in a loop. The blocks keep their order, and no edge is split.
    pub fn without_estimates(function: &mut Function) -> Cfg {
        let (successors, count) = (function.successors(), function.blocks.len());
        Cfg {
            predecessors: reverse(&successors, successors.indices()),
            successors,
            loops: IndexVec::new(),
            loop_of: index_vec![None; count],
            frequency: index_vec![1.0; count],
            cold: index_vec![false; count],
        }
    }

    /// The blocks of each loop, outer ones first. It finds them afresh, so it also serves where there are no estimates.
    pub fn loop_bodies(&self) -> IndexVec<LoopId, Vec<BlockId>> {
        let (order, loops) = order_blocks(&self.successors);
        loops.iter().map(|found| order[found.blocks.start.index()..found.blocks.end.index()].to_vec()).collect()
    }

    /// The loops that hold `block`, innermost first.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = LoopId> + '_ {
        std::iter::successors(self.loop_of[block], |&inner| self.loops[inner].parent)
    }

    /// The loops that hold no other, in order. A loop's first inner loop comes right after it.
    pub fn innermost_loops(&self) -> impl Iterator<Item = LoopId> + '_ {
        self.loops.indices().filter(|&id| self.loops.get(id + 1).is_none_or(|next| next.parent != Some(id)))
    }

    fn header_of(&self, block: BlockId) -> Option<BlockId> {
        self.loop_of[block].map(|id| self.loops[id].blocks.start)
    }

    fn estimate_frequencies(&self, function: &Function) -> IndexVec<BlockId, f32> {
        let mut frequency: IndexVec<BlockId, f32> = index_vec![0.0; function.blocks.len()];
        frequency[Function::ENTRY] = 1.0;
        for block in function.blocks.indices() {
            let mut headers = self.loops_around(block).map(|id| self.loops[id].blocks.start);
            let ceiling = headers.find(|&header| header != block).map_or(1.0, |header| frequency[header]);
            let trips = if self.header_of(block) == Some(block) { TRIP_COUNT } else { 1.0 };
            frequency[block] = (frequency[block].clamp(ceiling * LEAST_SHARE, ceiling) * trips).clamp(1e-9, 1e18);

            let odds = |successor: BlockId| {
                let leaves = self.loop_of[block].is_some_and(|id| !self.loops[id].blocks.contains(&successor));
                (if self.cold[successor] { COLD_ODDS } else { 1.0 }) / if leaves { TRIP_COUNT - 1.0 } else { 1.0 }
            };
            let total: f32 = self.successors[block].iter().map(|&successor| odds(successor)).sum();
            for &successor in self.successors[block].iter().filter(|&&successor| successor > block) {
                frequency[successor] += frequency[block] * odds(successor) / total;
            }
        }
        frequency
    }
}

fn find_cold_blocks(function: &Function, successors: &Edges, predecessors: &Edges) -> IndexVec<BlockId, bool> {
    let mut cold: IndexVec<BlockId, bool> = index_vec![false; function.blocks.len()];
    for (id, block) in function.blocks.iter_enumerated().skip(1).rev() {
        let returns = block.insts.last().is_some_and(|last| last.kind == Kind::Exit);
        cold[id] = block.cold || !returns && successors[id].iter().all(|&successor| cold[successor]);
    }
    // Coldness is relative: the only way on from a warm block is warm, even if the program ends there.
    for id in function.blocks.indices().skip(1) {
        let mut earlier = predecessors[id].iter().filter(|&&before| before < id);
        let has_no_choice = |&before: &BlockId| !cold[before] && successors[before].iter().all(|&next| cold[next]);
        cold[id] = earlier.clone().all(|&before| cold[before]) || cold[id] && !earlier.any(has_no_choice);
    }
    cold
}

fn reverse(successors: &Edges, sources: impl Iterator<Item = BlockId>) -> Edges {
    let mut predecessors: Edges = successors.iter().map(|_| SmallVec::new()).collect();
    for source in sources {
        successors[source].iter().for_each(|&target| predecessors[target].push(source));
    }
    predecessors
}

fn split_critical_edges(function: &mut Function, successors: &mut Edges) {
    let mut entries: IndexVec<BlockId, u32> = index_vec![0; successors.len()];
    successors.iter().flatten().for_each(|&target| entries[target] += 1);
    let mut detour: IndexVec<BlockId, BlockId> = successors.indices().collect();
    function.blocks.raw.reserve(successors.len() / 2);
    successors.raw.reserve(successors.len() / 2);
    for block in successors.indices() {
        if successors[block].iter().all(|&target| entries[target] == 1) || function.blocks[block].only_jump().is_some()
        {
            continue;
        }
        for index in 0..successors[block].len() {
            let target = successors[block][index];
            if entries[target] > 1 {
                detour[target] = function.blocks.push(Block { insts: vec![Inst::jump(target)], ..Block::default() });
                successors.push(smallvec::smallvec![target]);
                successors[block][index] = detour[target];
            }
        }
        function.visit_targets(block, |target| *target = detour[*target]);
    }
}

/// The reachable blocks in reverse postorder, and for each block the numbers of its descendants in the search.
fn search(successors: &Edges) -> (Vec<BlockId>, IndexVec<BlockId, Range<u32>>) {
    let mut descendants: IndexVec<BlockId, Range<u32>> = index_vec![0..0; successors.len()];
    let mut order = Vec::with_capacity(successors.len());
    let mut stack = Vec::with_capacity(successors.len());
    stack.push((Function::ENTRY, successors[Function::ENTRY].iter().rev()));
    descendants[Function::ENTRY].start = 1;
    let mut count = 1;
    while let Some((block, rest)) = stack.last_mut() {
        if let Some(&next) = rest.find(|&&next| descendants[next].start == 0) {
            count += 1;
            descendants[next].start = count;
            stack.push((next, successors[next].iter().rev()));
        } else {
            descendants[*block].end = count + 1;
            order.push(*block);
            stack.pop();
        }
    }
    order.reverse();
    (order, descendants)
}

/// Finds the loops, outer ones first, and an order that keeps each together. The loops name blocks by that order.
fn order_blocks(successors: &Edges) -> (Vec<BlockId>, IndexVec<LoopId, Loop>) {
    let (order, descendants) = search(successors);
    let is_retreating = |from: BlockId, to: BlockId| descendants[to].contains(&descendants[from].start);
    if !order.iter().any(|&from| successors[from].iter().any(|&to| is_retreating(from, to))) {
        return (order, IndexVec::new());
    }
    let predecessors = reverse(successors, order.iter().copied());

    // Inner loops are found first, and then stand for their blocks. A side entrance is not followed.
    let mut enclosing: IndexVec<BlockId, Option<BlockId>> = index_vec![None; successors.len()];
    let mut is_header: IndexVec<BlockId, bool> = index_vec![false; successors.len()];
    let mut pending = Vec::new();
    for &header in order.iter().rev() {
        let is_inside = |block: &BlockId| is_retreating(*block, header);
        pending.extend(predecessors[header].iter().copied().filter(is_inside));
        is_header[header] = !pending.is_empty();
        while let Some(mut block) = pending.pop() {
            while let Some(outer) = enclosing[block] {
                block = outer;
            }
            if block != header {
                enclosing[block] = Some(header);
                pending.extend(predecessors[block].iter().copied().filter(is_inside));
            }
        }
    }

    let owned: Vec<_> = order.iter().map(|&block| (enclosing[block].unwrap_or(Function::ENTRY), block)).collect();
    let members = Groups::new(successors.len(), &owned);
    let mut placed = Vec::with_capacity(order.len());
    let mut loops: IndexVec<LoopId, Loop> = IndexVec::new();
    let mut stack = vec![(None, members[Function::ENTRY].iter())];
    while let Some((current, rest)) = stack.last_mut() {
        let (parent, here) = (*current, BlockId::new(placed.len()));
        if let Some(&block) = rest.next() {
            placed.push(block);
            if is_header[block] {
                let inner = loops.push(Loop { parent, depth: stack.len() as u32, blocks: here..here });
                stack.push((Some(inner), members[block].iter()));
            }
        } else {
            parent.into_iter().for_each(|finished| loops[finished].blocks.end = here);
            stack.pop();
        }
    }
    (placed, loops)
}

/// Keeps the blocks of `order`, in that order, and returns their successors.
fn renumber(function: &mut Function, mut successors: Edges, order: &[BlockId]) -> Edges {
    // The address of a label that nothing can jump to is only ever compared, so any block will do.
    let mut new_id: IndexVec<BlockId, BlockId> = index_vec![Function::ENTRY; successors.len()];
    for (position, &block) in order.iter().enumerate() {
        new_id[block] = BlockId::new(position);
    }
    function.blocks = order.iter().map(|&block| std::mem::take(&mut function.blocks[block])).collect();
    let rename = |target: &mut BlockId| *target = new_id[*target];
    function.blocks.iter_mut().for_each(|block| block.visit_named_targets(rename));
    function.jump_tables.iter_mut().flatten().chain(&mut function.address_taken).for_each(rename);
    successors.iter_mut().for_each(|targets| targets.iter_mut().for_each(rename));
    order.iter().map(|&block| std::mem::take(&mut successors[block])).collect()
}
