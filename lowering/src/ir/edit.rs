//! Changes to a whole function that many passes share. Values have no use lists: a pass collects [`Replacements`] and
//! applies them in one sweep.

use index_vec::{IndexVec, index_vec};

use super::{
    Block, BlockId, Cfg, Constant, Definition, Edge, Function, Groups, Inst, InstId, Op, SlotId, Terminator, Trace,
    Value, ValueId, values,
};

/// Values that stand for others.
#[derive(Default)]
pub struct Replacements(IndexVec<ValueId, ValueId>);

impl Replacements {
    pub fn set(&mut self, old: ValueId, new: ValueId) {
        let known = self.0.len();
        if known <= old.index() {
            self.0.extend((known..2 * old.index() + 16).map(ValueId::new));
        }
        self.0[old] = self.resolve(new);
    }

    /// The value that finally stands for this one.
    #[inline]
    pub fn resolve(&mut self, value: ValueId) -> ValueId {
        if self.0.get(value).is_none_or(|&next| next == value) { value } else { self.shorten(value) }
    }

    fn shorten(&mut self, value: ValueId) -> ValueId {
        let mut last = value;
        while let Some(&next) = self.0.get(last).filter(|&&next| next != last) {
            last = next;
        }
        let mut step = value;
        while step != last {
            step = std::mem::replace(&mut self.0[step], last);
        }
        last
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(&mut self, function: &mut Function) {
        if self.is_empty() {
            return;
        }
        // With a final answer for every value, the sweep has no branch to mispredict.
        self.0.extend((self.0.len()..function.values.len()).map(ValueId::new));
        for value in self.0.indices() {
            if self.0[self.0[value]] != self.0[value] {
                self.shorten(value);
            }
        }
        for block in function.blocks.indices() {
            function.for_each_use_in(block, |value| *value = self.0[*value]);
        }
        function.trace_replacements(self);
    }
}

impl Function {
    /// Visits a block's operands and edge arguments, in the order of [`Function::uses_in`].
    #[inline]
    pub fn for_each_use_in(&mut self, block: BlockId, mut visit: impl FnMut(&mut ValueId)) {
        let block = &mut self.blocks[block];
        for &inst in &block.insts {
            for arg in self.insts[inst].args.as_mut_slice() {
                visit(arg);
            }
        }
        block.terminator.for_each_use_mut(visit);
    }

    /// An equal instruction with results of its own, which no block lists yet.
    pub fn copy_inst(&mut self, inst: InstId) -> InstId {
        let mut copy = self.insts[inst].clone();
        copy.first_result = self.values.next_idx();
        for result in self.insts[inst].results() {
            self.values.push(Value { ty: self.ty(result), definition: Definition::Result(self.insts.next_idx()) });
        }
        self.insts.push(copy)
    }

    /// The operands and edge arguments of a block.
    pub fn uses_in(&self, block: BlockId) -> impl Iterator<Item = ValueId> {
        let block = &self.blocks[block];
        block.insts.iter().flat_map(|&inst| &self.insts[inst].args).copied().chain(block.terminator.uses())
    }

    /// The parameters and results of a block.
    pub fn definitions_in(&self, block: BlockId) -> impl Iterator<Item = ValueId> {
        let block = &self.blocks[block];
        block.params.iter().copied().chain(block.insts.iter().flat_map(|&inst| self.insts[inst].results()))
    }

    pub fn use_counts(&self) -> IndexVec<ValueId, u32> {
        let mut counts = index_vec![0; self.values.len()];
        for block in &self.blocks {
            for &inst in &block.insts {
                self.insts[inst].args.iter().for_each(|&arg| counts[arg] += 1);
            }
            block.terminator.for_each_use(|value| counts[value] += 1);
        }
        counts
    }

    /// The block that defines each value; the entry for a constant.
    pub fn defining_blocks(&self) -> IndexVec<ValueId, BlockId> {
        let mut blocks = index_vec![Function::ENTRY; self.values.len()];
        for (id, block) in self.blocks.iter_enumerated() {
            block.params.iter().for_each(|&param| blocks[param] = id);
            for &inst in &block.insts {
                self.insts[inst].results().for_each(|result| blocks[result] = id);
            }
        }
        blocks
    }

    /// The arguments of each edge that brings some to a block, from the reachable blocks in order.
    pub fn incoming_arguments(&self, cfg: &Cfg) -> Groups<BlockId, &[ValueId]> {
        let mut edges = Vec::with_capacity(cfg.order.len());
        for &block in &cfg.order {
            for edge in self.blocks[block].terminator.edges().iter().filter(|edge| !edge.args.is_empty()) {
                edges.push((edge.target, &edge.args[..]));
            }
        }
        Groups::new(self.blocks.len(), &edges)
    }

    /// Empties a block's list of instructions, which is about to be filled again, and returns what it held.
    pub fn take_insts(&mut self, block: BlockId) -> Vec<InstId> {
        let insts = &mut self.blocks[block].insts;
        std::mem::replace(insts, Vec::with_capacity(insts.len()))
    }

    /// A new block that only takes the edge.
    pub fn forwarding_block(&mut self, edge: Edge) -> BlockId {
        self.blocks.push(Block { terminator: Terminator::Jump(edge), ..Block::default() })
    }

    /// Removes the parameters, other than the function's own, that `keep` refuses, and their arguments.
    pub fn retain_params(&mut self, mut keep: impl FnMut(ValueId) -> bool) {
        let is_shrinking =
            |(id, block): (BlockId, &Block)| id != Function::ENTRY && !block.params.iter().all(|&param| keep(param));
        let shrinking: IndexVec<BlockId, bool> = self.blocks.iter_enumerated().map(is_shrinking).collect();
        if !shrinking.iter().any(|&shrinks| shrinks) {
            return;
        }
        for id in self.blocks.indices() {
            if !self.blocks[id].terminator.successors().any(|target| shrinking[target]) {
                continue;
            }
            let mut terminator = std::mem::take(&mut self.blocks[id].terminator);
            for edge in terminator.edges_mut().iter_mut().filter(|edge| shrinking[edge.target]) {
                let mut params = self.blocks[edge.target].params.iter();
                edge.args.retain(|_| params.next().is_some_and(|&param| keep(param)));
            }
            self.blocks[id].terminator = terminator;
        }
        for (block, _) in self.blocks.iter_mut().zip(shrinking).filter(|(_, shrinks)| *shrinks) {
            block.params.retain(|param| keep(*param));
        }
    }

    /// Renumbers the blocks alone, and drops those that `order` leaves out. The arenas keep what they held.
    pub fn reorder_blocks(&mut self, order: &[BlockId]) {
        let mut new_blocks = index_vec![Function::ENTRY; self.blocks.len()];
        order.iter().enumerate().for_each(|(index, &block)| new_blocks[block] = BlockId::new(index));
        self.blocks = order.iter().map(|&block| std::mem::take(&mut self.blocks[block])).collect();
        for (id, block) in self.blocks.iter_mut_enumerated() {
            block.params.iter().for_each(|&param| self.values[param].definition = Definition::Param(id));
            block.terminator.edges_mut().iter_mut().for_each(|edge| edge.target = new_blocks[edge.target]);
        }
        self.address_taken.iter_mut().for_each(|block| *block = new_blocks[*block]);
    }

    /// Renumbers in reverse post-order, and drops whatever the reachable blocks do not mention.
    pub fn compact(&mut self) {
        self.reorder(&self.reverse_post_order());
    }

    /// As [`Function::compact`], for an order of the reachable blocks in which each comes after its dominators.
    /// A label that nothing can jump to names the entry.
    pub fn reorder(&mut self, order: &[BlockId]) {
        let mut new_blocks = index_vec![Function::ENTRY; self.blocks.len()];
        for (index, &block) in order.iter().enumerate() {
            new_blocks[block] = BlockId::new(index);
        }
        self.settle_trace();
        let empty = Function::new(self.symbol, self.signature.clone(), self.attributes);
        let mut old = std::mem::replace(self, empty);
        let inst_count: usize = order.iter().map(|&block| old.blocks[block].insts.len()).sum();
        self.blocks.clear();
        self.blocks.reserve(order.len() + order.len() / 2);
        self.values.clear();
        self.reserve(inst_count + inst_count / 2);
        self.address_taken = old.address_taken.iter().map(|&block| new_blocks[block]).collect();

        let mut import = Import::new(&old);
        for &old_id in order {
            let mut block = std::mem::take(&mut old.blocks[old_id]);
            for param in &mut block.params {
                let new =
                    self.values.push(Value { ty: old.ty(*param), definition: Definition::Param(new_blocks[old_id]) });
                import.define(std::mem::replace(param, new), new);
            }
            for id in &mut block.insts {
                let inst = &mut old.insts[*id];
                let (op, args) = (std::mem::replace(&mut inst.op, Op::Trap), std::mem::take(&mut inst.args));
                let inst = Inst { op, args, ..*inst };
                *id = import.adopt(&old, inst, self);
            }
            block.terminator.for_each_use_mut(|value| *value = import.value(&old, *value, self));
            block.terminator.edges_mut().iter_mut().for_each(|edge| edge.target = new_blocks[edge.target]);
            self.blocks.push(block);
        }
        self.trace = old.trace;
        self.trace.iter_mut().for_each(|trace| import.renumber(trace));
    }
}

/// Copies code from one function into another. Constants and slots come along when they are first used.
pub struct Import {
    values: IndexVec<ValueId, ValueId>,
    slots: IndexVec<SlotId, Option<SlotId>>,
}

impl Import {
    const MISSING: ValueId = ValueId::from_raw_unchecked(u32::MAX);

    pub fn new(source: &Function) -> Import {
        Import { values: index_vec![Import::MISSING; source.values.len()], slots: index_vec![None; source.slots.len()] }
    }

    pub fn define(&mut self, old: ValueId, new: ValueId) {
        self.values[old] = new;
    }

    #[inline]
    pub fn value(&mut self, source: &Function, value: ValueId, into: &mut Function) -> ValueId {
        if self.values[value] == Import::MISSING {
            self.values[value] = self.constant(source, value, into);
        }
        self.values[value]
    }

    fn constant(&mut self, source: &Function, value: ValueId, into: &mut Function) -> ValueId {
        let constant = match source.as_constant(value) {
            Some(&Constant::Slot(slot)) => {
                Constant::Slot(*self.slots[slot].get_or_insert_with(|| into.slots.push(source.slots[slot])))
            }
            Some(constant) => constant.clone(),
            None => panic!("{value} is used before its definition in {}", source.symbol.name),
        };
        into.constant(source.ty(value), constant)
    }

    /// Makes the source's trace speak of the copies.
    pub fn renumber(&self, trace: &mut Trace) {
        trace.renumber(|value| Some(self.values[value]).filter(|&new| new != Import::MISSING), |slot| self.slots[slot]);
    }

    /// Copies an instruction whose operands are defined already. No block lists the copy.
    pub fn inst(&mut self, source: &Function, inst: InstId, into: &mut Function) -> InstId {
        let original = &source.insts[inst];
        self.adopt(source, Inst { op: original.op.clone(), args: values(&original.args), ..*original }, into)
    }

    #[inline]
    fn adopt(&mut self, source: &Function, mut copy: Inst, into: &mut Function) -> InstId {
        let results = copy.results();
        copy.args.iter_mut().for_each(|arg| *arg = self.value(source, *arg, into));
        copy.first_result = into.values.next_idx();
        let definition = Definition::Result(into.insts.next_idx());
        for result in results {
            self.values[result] = into.values.push(Value { ty: source.ty(result), definition });
        }
        into.insts.push(copy)
    }
}
