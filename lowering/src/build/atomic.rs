//! Atomic objects of any type. The IR's atomic operations see their bits; libatomic handles sizes that the CPU cannot.

use vcc_frontend::hir::{self, AtomicOp, Comparison, ExprKind, MemoryOrder, Type};
use vcc_frontend::target::{Arch, Feature};

use super::{Address, Builder, Operand};
use crate::ir::{self, BinaryOp, IntCondition, Op, Ordering, UnaryOp, ValueId};
use crate::representation::is_signed;

fn ordering(order: MemoryOrder) -> Ordering {
    match order {
        MemoryOrder::Relaxed => Ordering::Relaxed,
        MemoryOrder::Acquire => Ordering::Acquire,
        MemoryOrder::Release => Ordering::Release,
        MemoryOrder::AcquireRelease => Ordering::AcquireRelease,
        MemoryOrder::SequentiallyConsistent => Ordering::Sequential,
    }
}

/// One ordering that serves a compare-and-exchange whether it succeeds or fails.
fn joined(success: Ordering, failure: Ordering) -> Ordering {
    match (success, failure) {
        (_, Ordering::Sequential) => failure,
        (Ordering::Relaxed, Ordering::Acquire) => Ordering::Acquire,
        (Ordering::Release, Ordering::Acquire) => Ordering::AcquireRelease,
        _ => success,
    }
}

fn update_operation(op: hir::BinaryOp) -> Option<ir::AtomicOp> {
    Some(match op {
        hir::BinaryOp::Add => ir::AtomicOp::Add,
        hir::BinaryOp::Subtract => ir::AtomicOp::Sub,
        hir::BinaryOp::And => ir::AtomicOp::And,
        hir::BinaryOp::Or => ir::AtomicOp::Or,
        hir::BinaryOp::Xor => ir::AtomicOp::Xor,
        _ => return None,
    })
}

impl Builder<'_> {
    /// The integer in which the target accesses an object of this type atomically, if it can.
    fn lock_free_type(&self, ty: &Type) -> Option<ir::Type> {
        let has_wide = self.target.arch == Arch::AArch64 || self.target.has(Feature::Cx16);
        let size = self.size_of(ty);
        (size.is_power_of_two() && size <= if has_wide { 16 } else { 8 }).then(|| ir::Type::int(size as u32 * 8))
    }

    fn bits_of(&mut self, operand: Operand, ty: &Type, bits: ir::Type) -> ValueId {
        match operand {
            Operand::Value(value) if self.ty(value) != ir::Type::F80 => self.reinterpret(value, bits, false),
            _ => {
                let address = self.in_memory(operand, ty);
                self.load_value(address, bits)
            }
        }
    }

    fn operand_of(&mut self, bits: ValueId, ty: &Type) -> Operand {
        let copy = self.copy_of(Operand::Value(bits), ty);
        self.load(copy, ty)
    }

    /// Calls one of libatomic's functions for objects of any size, always sequentially consistent.
    fn call_libatomic(
        &mut self,
        name: &str,
        ty: &Type,
        pointers: &[ValueId],
        orderings: usize,
        result: &Type,
    ) -> Operand {
        const SEQUENTIALLY_CONSISTENT: i32 = 5;
        let (size_type, int) = (self.size_type(), Type::INT);
        let mut arguments = vec![(self.word(self.size_of(ty)), &size_type)];
        arguments.extend(pointers.iter().map(|&pointer| (pointer, &Type::Pointer)));
        arguments.extend(std::iter::repeat_n((self.int(ir::Type::I32, SEQUENTIALLY_CONSISTENT), &int), orderings));
        self.call_library(name, &arguments, result)
    }

    pub(super) fn atomic_load(&mut self, pointer: ValueId, ty: &Type, ordering: Ordering) -> Operand {
        if let Some(bits) = self.lock_free_type(ty) {
            let bits = self.emit(Op::AtomicLoad(ordering), &[pointer], bits);
            return self.operand_of(bits, ty);
        }
        let result = self.temporary(ty);
        self.call_libatomic("__atomic_load", ty, &[pointer, result.pointer], 1, &Type::Void);
        self.load(result, ty)
    }

    pub(super) fn atomic_store(&mut self, pointer: ValueId, operand: Operand, ty: &Type, ordering: Ordering) {
        if let Some(bits) = self.lock_free_type(ty) {
            let bits = self.bits_of(operand, ty, bits);
            return self.effect(Op::AtomicStore(ordering), &[pointer, bits]);
        }
        let source = self.in_memory(operand, ty);
        self.call_libatomic("__atomic_store", ty, &[pointer, source.pointer], 1, &Type::Void);
    }

    /// Gives whether it stored, as a `Bool`. If not, it updates the expected value.
    fn compare_exchange(
        &mut self,
        pointer: ValueId,
        expected: Address,
        new: Operand,
        ty: &Type,
        ordering: Ordering,
    ) -> ValueId {
        let Some(bits) = self.lock_free_type(ty) else {
            let pointers = [pointer, expected.pointer, self.in_memory(new, ty).pointer];
            let stored = self.call_libatomic("__atomic_compare_exchange", ty, &pointers, 2, &Type::Bool);
            return self.is_nonzero(stored);
        };
        let (wanted, new) = (self.load_value(expected, bits), self.bits_of(new, ty, bits));
        let found = self.emit(Op::CompareExchange(ordering), &[pointer, wanted, new], bits);
        let stored = self.int_compare(IntCondition::Eq, found, wanted);
        let [failed, done] = [(); 2].map(|()| self.new_block());
        self.branch(stored, [done, failed], failed);
        self.store_value(expected, found);
        self.fall_into(done);
        stored
    }

    /// Replaces the value by what `compute` makes of it, and gives the old and the new one. `direct` is an instruction
    /// that does the same to an integer or a pointer, with its operand.
    fn modify(
        &mut self,
        (pointer, ty, ordering): (ValueId, &Type, Ordering),
        direct: Option<(ir::AtomicOp, Operand)>,
        compute: impl FnOnce(&mut Self, Operand) -> Operand,
    ) -> (Operand, Operand) {
        if let (Some((op, operand)), Some(bits)) = (direct, self.lock_free_type(ty))
            && (op == ir::AtomicOp::Exchange || matches!(ty, Type::Int(_) | Type::Pointer))
        {
            let operand = self.bits_of(operand, ty, bits);
            let old = self.emit(Op::AtomicUpdate(op, ordering), &[pointer, operand], bits);
            let old = self.operand_of(old, ty);
            return (old, compute(self, old));
        }
        let first = self.atomic_load(pointer, ty, Ordering::Relaxed);
        let expected = self.copy_of(first, ty);
        let [attempt, done] = [(); 2].map(|()| self.new_block());
        self.fall_into(attempt);
        let old = self.load(expected, ty);
        let new = compute(self, old);
        let stored = self.compare_exchange(pointer, expected, new, ty, ordering);
        self.branch(stored, [done, attempt], done);
        (old, new)
    }

    /// A compound assignment to an `_Atomic` object. Gives the old and the new value.
    pub(super) fn atomic_update(
        &mut self,
        pointer: ValueId,
        update: &hir::Update,
        operand: Operand,
        ty: &Type,
    ) -> (Operand, Operand) {
        let kind = |id: hir::ExprId| &self.hir.exprs[id].kind;
        let direct = match *kind(update.compute) {
            ExprKind::Binary(op, left, right) if *kind(left) == ExprKind::UpdateOld => match kind(right) {
                ExprKind::UpdateOperand => update_operation(op).zip(Some(operand)),
                ExprKind::Constant(_) => update_operation(op).zip(Some(self.operand(right))),
                _ => None,
            },
            _ => None,
        };
        self.modify((pointer, ty, Ordering::Sequential), direct, |builder, old| {
            builder.compute_update(update, old, operand)
        })
    }

    pub(super) fn atomic(&mut self, atomic: &hir::Atomic, result: &Type) -> Operand {
        let (ty, order) = (&atomic.ty, ordering(atomic.order));
        let arguments = self.arguments(&atomic.arguments);
        let argument = |index: usize| arguments[index].0;
        match atomic.op {
            AtomicOp::Load => return self.atomic_load(argument(0).value(), ty, order),
            AtomicOp::Store => self.atomic_store(argument(0).value(), argument(1), ty, order),
            AtomicOp::Exchange => {
                let direct = Some((ir::AtomicOp::Exchange, argument(1)));
                return self.modify((argument(0).value(), ty, order), direct, |_, _| argument(1)).0;
            }
            AtomicOp::CompareExchange { failure, .. } => {
                let expected = Address::new(argument(1).value(), self.alignment_of(ty));
                let order = joined(order, ordering(failure));
                let stored = self.compare_exchange(argument(0).value(), expected, argument(2), ty, order);
                return Operand::Value(self.resize(stored, self.value_type(result), false));
            }
            AtomicOp::Modify { yields_old, .. }
            | AtomicOp::Nand { yields_old }
            | AtomicOp::Min { yields_old }
            | AtomicOp::Max { yields_old } => {
                let (old, new) = self.fetch_and_modify(atomic, argument(0).value(), arguments[1]);
                return if yields_old { old } else { new };
            }
            AtomicOp::ThreadFence | AtomicOp::SignalFence if order == Ordering::Relaxed => {}
            AtomicOp::ThreadFence => self.effect(Op::Fence(order), &[]),
            AtomicOp::SignalFence => self.volatile_asm(""),
        }
        Operand::Void
    }

    fn fetch_and_modify(
        &mut self,
        atomic: &hir::Atomic,
        pointer: ValueId,
        operand: (Operand, &Type),
    ) -> (Operand, Operand) {
        let (ty, value_type) = (&atomic.ty, self.value_type(&atomic.ty));
        let number_type = if *ty == Type::Pointer { self.word_type() } else { value_type };
        let operand = self.convert_value(operand.0.value(), number_type, [is_signed(operand.1), is_signed(ty)]);
        let direct = match atomic.op {
            AtomicOp::Modify { op, .. } => update_operation(op),
            AtomicOp::Nand { .. } => Some(ir::AtomicOp::Nand),
            _ => None,
        };
        self.modify((pointer, ty, ordering(atomic.order)), direct.zip(Some(Operand::Value(operand))), |builder, old| {
            let old = builder.reinterpret(old.value(), number_type, false);
            let new = match atomic.op {
                AtomicOp::Modify { op, .. } => builder.arithmetic(op, old, operand, false),
                AtomicOp::Min { .. } => builder.extremum(Comparison::Less, old, operand, is_signed(ty)),
                AtomicOp::Max { .. } => builder.extremum(Comparison::Greater, old, operand, is_signed(ty)),
                _ => {
                    let both = builder.binary(BinaryOp::And, old, operand);
                    builder.unary(UnaryOp::Not, both)
                }
            };
            Operand::Value(builder.reinterpret(new, value_type, false))
        })
    }
}
