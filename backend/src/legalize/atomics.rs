//! Builds the atomic operations that a machine lacks from compare-and-exchange.

use smallvec::smallvec;
use vcc_lowering::ir::{Access, AtomicOp, BinaryOp, Edge, IntCondition, Op, Ordering, Type, UnaryOp, ValueId};
use vcc_lowering::target::Arch;

use super::rewriter::{Legalizer, Outcome};

/// `__ATOMIC_SEQ_CST`, which is at least as strong as what was asked for.
const SEQUENTIALLY_CONSISTENT: i32 = 5;

impl Legalizer<'_> {
    pub fn expand_atomic(&mut self, op: &Op, args: &[ValueId], types: &[Type]) -> Outcome {
        match *op {
            Op::AtomicLoad(_) if self.is_wide(types[0]) && self.target.arch != Arch::Arm => {
                let ordering = self.int(Type::I32, SEQUENTIALLY_CONSISTENT);
                Outcome::Replace(self.call_runtime("__atomic_load_16", &[args[0], ordering], types))
            }
            Op::AtomicLoad(ordering) if self.is_wide(types[0]) => {
                let any = self.int(types[0], 0);
                self.value(Op::CompareExchange(ordering), &[args[0], any, any], types[0]).into()
            }
            Op::AtomicLoad(ordering) => {
                let value = self.value(Op::Load(whole(types[0])), args, types[0]);
                self.fence_unless_relaxed(ordering);
                value.into()
            }
            Op::AtomicStore(ordering) if self.is_wide(self.ty(args[1])) => {
                self.value(Op::AtomicUpdate(AtomicOp::Exchange, ordering), args, self.ty(args[1]));
                Outcome::Done
            }
            Op::AtomicStore(ordering) => {
                self.fence_unless_relaxed(ordering);
                self.emit(Op::Store(whole(self.ty(args[1]))), args, &[]);
                self.fence_unless_relaxed(if ordering == Ordering::Sequential { ordering } else { Ordering::Relaxed });
                Outcome::Done
            }
            Op::AtomicUpdate(op, ordering) => self.update_in_loop(op, ordering, args[0], args[1]).into(),
            _ => self.compare_exchange_at_run_time(args[0], args[1], args[2]).into(),
        }
    }

    fn fence_unless_relaxed(&mut self, ordering: Ordering) {
        if ordering != Ordering::Relaxed {
            self.emit(Op::Fence(ordering), &[], &[]);
        }
    }

    fn update_in_loop(&mut self, op: AtomicOp, ordering: Ordering, address: ValueId, operand: ValueId) -> ValueId {
        let ty = self.ty(operand);
        // A torn first guess only costs one more round.
        let guess = self.value(Op::Load(whole(ty)), &[address], ty);
        let (again, done) = (self.new_block(&[ty]), self.new_block(&[]));
        self.jump(Edge { target: again, args: smallvec![guess] });

        let expected = self.enter(again)[0];
        let mut updated = match op {
            AtomicOp::Exchange => operand,
            AtomicOp::Add => self.binary(BinaryOp::Add, expected, operand),
            AtomicOp::Sub => self.binary(BinaryOp::Sub, expected, operand),
            AtomicOp::And | AtomicOp::Nand => self.binary(BinaryOp::And, expected, operand),
            AtomicOp::Or => self.binary(BinaryOp::Or, expected, operand),
            AtomicOp::Xor => self.binary(BinaryOp::Xor, expected, operand),
        };
        if op == AtomicOp::Nand {
            updated = self.unary(UnaryOp::Not, updated);
        }
        let found = self.value(Op::CompareExchange(ordering), &[address, expected, updated], ty);
        let has_changed = self.compare(IntCondition::Ne, found, expected);
        self.branch(has_changed, [Edge { target: again, args: smallvec![found] }, done.into()], None);
        self.enter(done);
        found
    }

    /// Of a double word, through libatomic.
    fn compare_exchange_at_run_time(&mut self, address: ValueId, expected: ValueId, new: ValueId) -> Option<ValueId> {
        let ty = self.ty(new);
        if self.target.arch == Arch::Arm {
            return None;
        }
        let (slot, access) = self.spill(expected)?;
        let ordering = self.int(Type::I32, SEQUENTIALLY_CONSISTENT);
        self.call_runtime("__atomic_compare_exchange_16", &[address, slot, new, ordering, ordering], &[]);
        Some(self.load_at(access, slot, 0, ty))
    }
}

fn whole(ty: Type) -> Access {
    Access { volatile: true, ..Access::aligned(ty.lane().bytes()) }
}
