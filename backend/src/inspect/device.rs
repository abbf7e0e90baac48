//! Surveys a function that is printed as PTX. ptxas allocates its registers, so only the demand for them is known.

use vcc_lowering::ir::{self, Cfg, Dominators, Effects, Function, Loops, Op, Origin, Scalar};

use super::flow::{self, Flow, Step, ValueId};
use super::survey::{Mark, Survey};
use super::{Inspection, LineKind};
use crate::mir::{Bank, BlockId};
use crate::ptx::folding;

impl Survey {
    /// Says that code of a block is printed from `position` on.
    pub fn statement_starts(&mut self, block: ir::BlockId, origin: Origin, position: usize) {
        self.marks.push(Mark {
            position,
            block: Some(BlockId::new(block.index())),
            origin,
            kind: LineKind::Instruction,
        });
    }

    pub fn finish_ptx(mut self, function: &Function, body: &str) -> Inspection {
        self.flow = flow_of(function);
        self.banks = [(1, None); Bank::ALL.len()];
        self.finish(body.as_bytes(), function.trace.as_deref())
    }
}

fn flow_of(function: &Function) -> Flow {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let is_read = folding::values_read(function);
    let (value, block) = (|id: ir::ValueId| ValueId::new(id.index()), |id: ir::BlockId| BlockId::new(id.index()));

    let blocks = function.blocks.iter().map(|source| {
        let insts = source.insts.iter().map(|&inst| &function.insts[inst]);
        let printed = insts.filter(|inst| inst.op.effects() != Effects::Pure || inst.results().any(|it| is_read[it]));
        let steps = printed.map(|inst| Step {
            origin: inst.origin,
            writes: inst.results().map(value).collect(),
            reads: folding::operands(function, inst).into_iter().map(value).collect(),
            is_call: matches!(inst.op, Op::Call(_)),
        });
        let exit =
            Step { origin: source.exit, reads: source.terminator.uses().map(value).collect(), ..Step::default() };
        flow::Block {
            params: source.params.iter().copied().map(value).collect(),
            steps: steps.chain([exit]).collect(),
            successors: source.terminator.successors().map(block).collect(),
            in_loop: None,
        }
    });
    let bodies = loops.bodies(&cfg).into_iter().rev().map(|body| body.into_iter().map(block).collect());
    // A register of the GPU has 32 bits.
    let sizes = function.values.iter_enumerated().map(|(id, ir::Value { ty, .. })| match ty.lane() {
        _ if function.as_constant(id).is_some() => None,
        Scalar::Bool => Some((Bank::Predicate, ty.lane_count())),
        lane => Some((Bank::General, ty.lane_count() * lane.bits().div_ceil(32))),
    });
    Flow::new(blocks.collect(), bodies.collect(), sizes.collect())
}
