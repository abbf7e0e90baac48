//! Terminators, and the copies that give a block its parameters.

use rustc_hash::FxHashSet;
use vcc_lowering::ir::{BlockId, Edge, Scalar, Terminator, ValueId};

use super::folding;
use super::printer::{Printed, Printer, emit, unsupported};
use super::syntax::{Class, literal};

impl Printer<'_> {
    pub(super) fn terminator(&mut self, block: BlockId) -> Printed {
        let next = block + 1;
        match &self.function.blocks[block].terminator {
            Terminator::Jump(edge) => self.jump(edge, Some(next)),
            Terminator::Branch { condition, edges, .. } => self.two_way_branch(block, *condition, edges),
            Terminator::Switch { value, cases, edges } => {
                let operand = self.lane(*value, 0);
                let (operand, scalar) = self.widened(operand, self.function.ty(*value).lane(), false);
                let test = |&(bits, edge): &(u128, u32)| {
                    let opcode = format!("setp.eq.b{}", scalar.bits());
                    (self.compute(Scalar::Bool, opcode, &[&operand, &literal(scalar, bits)]), &edges[edge as usize])
                };
                let tests: Vec<_> = cases.iter().map(test).collect();
                self.branch(&tests, &edges[0], next);
            }
            Terminator::Return(values) => self.return_values(values),
            Terminator::Unreachable => emit!(self, "exit"),
            Terminator::IndirectJump { .. } => return unsupported("a computed goto"),
        }
        Ok(())
    }

    /// ptxas recognises a loop best when its back edge is the conditional branch, with the copies before it.
    fn two_way_branch(&mut self, block: BlockId, condition: ValueId, edges: &[Edge; 2]) {
        let is_flipped = edges[0].target > block && (edges[1].target <= block || edges[0].target == block + 1);
        let (taken, other) = (&edges[usize::from(is_flipped)], &edges[usize::from(!is_flipped)]);
        let predicate = format!("{}{}", if is_flipped { "!" } else { "" }, self.lane(condition, 0));
        if self.can_pass_early(block, condition, taken, other) {
            self.pass_arguments(taken);
            self.branch(&[(predicate, &taken.target.into())], other, block + 1);
        } else {
            self.branch(&[(predicate, taken)], other, block + 1);
        }
    }

    /// Whether nothing on the other way needs what the parameters of the edge's target hold now.
    fn can_pass_early(&self, block: BlockId, condition: ValueId, edge: &Edge, other: &Edge) -> bool {
        let blocks = &self.function.blocks;
        let is_overwritten = |value: ValueId| blocks[edge.target].params.contains(&value);
        if edge.args.is_empty() || edge.target > block {
            return edge.target != other.target;
        }
        let (mut seen, mut pending) = (FxHashSet::from_iter([edge.target]), vec![other.target]);
        while let Some(next) = pending.pop() {
            if seen.insert(next) {
                pending.extend(blocks[next].terminator.successors());
            }
        }
        let later = seen
            .into_iter()
            .filter(|&later| later != edge.target)
            .flat_map(|later| folding::reads(self.function, &blocks[later]));
        edge.target != other.target && !later.chain(other.args.iter().copied()).chain([condition]).any(is_overwritten)
    }

    fn branch(&mut self, tests: &[(String, &Edge)], otherwise: &Edge, next: BlockId) {
        let mut detours = Vec::new();
        for (predicate, edge) in tests {
            let label = if edge.args.is_empty() { format!("$B{}", edge.target.index()) } else { self.new_label() };
            emit!(self, "@{predicate} bra {label}");
            detours.extend((!edge.args.is_empty()).then_some((label, edge)));
        }
        self.jump(otherwise, detours.is_empty().then_some(next));
        for (label, edge) in detours {
            self.place_label(&label);
            self.jump(edge, None);
        }
    }

    fn jump(&mut self, edge: &Edge, next: Option<BlockId>) {
        self.pass_arguments(edge);
        if next != Some(edge.target) {
            emit!(self, "bra $B{}", edge.target.index());
        }
    }

    fn pass_arguments(&mut self, edge: &Edge) {
        let params = &self.function.blocks[edge.target].params;
        let mut copies = Vec::new();
        for (&param, &argument) in params.iter().zip(&edge.args).filter(|(param, argument)| param != argument) {
            let ty = self.function.ty(param);
            for lane in 0..ty.lane_count() {
                let mut source = self.lane_in(argument, lane, self.spaces.of(param));
                // All parameters change at once, so one that is also an argument is read first.
                if params.contains(&argument) {
                    source = self.compute(ty.lane(), format_args!("mov.{}", Class::of(ty.lane()).ty()), &[&source]);
                }
                copies.push((ty.lane(), self.lane(param, lane), source));
            }
        }
        copies.into_iter().for_each(|(scalar, to, from)| self.copy(scalar, &to, &from));
    }
}
