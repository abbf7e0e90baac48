//! Blocks, their parameters and the edges between them.

use smallvec::smallvec;
use vcc_lowering::ir::{BlockId, Edge, Terminator, Type, ValueId, Values, values};

use super::narrow::{Extension, is_narrow};
use super::rewriter::Legalizer;

impl Legalizer<'_> {
    pub fn new_block(&mut self, types: &[Type]) -> BlockId {
        let block = self.function.add_block();
        for &ty in types {
            self.function.add_param(block, ty);
        }
        block
    }

    /// Continues in a block, gives it legal parameters, and returns the values of its former ones.
    pub fn enter(&mut self, block: BlockId) -> Values {
        self.block = block;
        self.computed.clear();
        if self.function.blocks[block].params.iter().all(|&param| self.is_passable(param)) {
            return values(&self.function.blocks[block].params);
        }
        let params = std::mem::take(&mut self.function.blocks[block].params);
        let mut leaf = |this: &mut Self, ty: Type| {
            if !is_narrow(ty) {
                return this.function.add_param(block, ty);
            }
            let number = this.function.add_param(block, Type::I32);
            this.narrow_zero_extended(number, ty)
        };
        params.into_iter().map(|param| self.assemble(self.ty(param), &mut leaf)).collect()
    }

    /// Whether a block can take the value as it is.
    fn is_passable(&self, value: ValueId) -> bool {
        !is_narrow(self.ty(value)) && !self.is_split(self.ty(value))
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        let block = &mut self.function.blocks[self.block];
        (block.terminator, block.exit) = (terminator, self.function.origin);
    }

    fn legal_edge(&mut self, edge: Edge) -> Edge {
        if edge.args.iter().all(|&arg| self.is_passable(arg)) {
            return edge;
        }
        let mut args = Values::new();
        edge.args.into_iter().for_each(|arg| self.push_leaves(arg, &mut args));
        args.iter_mut().for_each(|arg| *arg = self.widen(*arg, Extension::Zero));
        Edge { target: edge.target, args }
    }

    /// A block that takes the edge, for a terminator that cannot pass arguments.
    pub fn edge_block(&mut self, edge: Edge) -> BlockId {
        if edge.args.is_empty() {
            return edge.target;
        }
        let edge = self.legal_edge(edge);
        self.function.forwarding_block(edge)
    }

    pub fn jump(&mut self, edge: Edge) {
        let edge = self.legal_edge(edge);
        self.terminate(Terminator::Jump(edge));
    }

    pub fn branch(&mut self, condition: ValueId, edges: [Edge; 2], expected: Option<bool>) {
        let [if_true, if_false] = edges;
        let (if_true, if_false) = (self.edge_block(if_true), self.edge_block(if_false));
        if let Some(bits) = self.function.as_bits(condition) {
            return self.jump(if bits != 0 { if_true } else { if_false }.into());
        }
        let condition = self.place_condition(condition);
        self.terminate(Terminator::Branch { condition, edges: [if_true.into(), if_false.into()], expected });
    }

    pub fn select_by_branch(&mut self, condition: ValueId, if_true: ValueId, if_false: ValueId) -> Option<ValueId> {
        (self.ty(condition) == Type::BOOL).then(|| {
            let target = self.new_block(&[self.ty(if_true)]);
            self.branch(condition, [if_true, if_false].map(|value| Edge { target, args: smallvec![value] }), None);
            self.enter(target)[0]
        })
    }
}
