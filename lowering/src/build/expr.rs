//! Expressions, each to an [`Operand`].

use vcc_frontend::hir::{self, ExprId, ExprKind, Type};
use vcc_frontend::with_stack_room;

use super::memory::Location;
use super::{Builder, Operand};
use crate::ir::{self, Constant, Op, ValueId, Values};
use crate::representation::{is_one_value, lane_type};

/// What `UpdateOld` and `UpdateOperand` stand for.
#[derive(Clone, Copy)]
pub(super) struct UpdateValues {
    old: Operand,
    operand: Operand,
    pub operand_expr: Option<ExprId>,
}

impl Builder<'_> {
    /// An expression whose type is one IR value.
    #[inline]
    pub(super) fn value(&mut self, id: ExprId) -> ValueId {
        match self.hir.exprs[id].kind {
            ExprKind::LocalAddress(local) if let Some(pointer) = self.locals[local] => pointer,
            _ => self.operand(id).value(),
        }
    }

    pub(super) fn values(&mut self, ids: &[ExprId]) -> Values {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    pub(super) fn operand(&mut self, id: ExprId) -> Operand {
        let outer = self.move_to_expr(id);
        let operand = match &self.hir.exprs[id] {
            // A third of all expressions read a variable, which takes no recursion.
            hir::Expr { kind: ExprKind::Load(place), ty: ty @ (Type::Pointer | Type::Int(_)) }
                if let (ExprKind::LocalAddress(_), hir::Part::Whole, false) =
                    (&self.hir.exprs[place.address].kind, place.part, place.is_atomic) =>
            {
                let address = self.place_address(place, ty);
                Operand::Value(self.load_value(address, self.value_type(ty)))
            }
            _ => with_stack_room(|| self.evaluate(id)),
        };
        self.function.origin = outer;
        operand
    }

    #[inline(never)]
    fn evaluate(&mut self, id: ExprId) -> Operand {
        let hir::Expr { kind, ty } = &self.hir.exprs[id];
        Operand::Value(match *kind {
            ExprKind::Constant(bits) => self.bits(self.value_type(ty), bits),
            ExprKind::Zero => return self.zero(ty),
            ExprKind::Undefined => {
                let ty = self.value_type(ty);
                self.function.undefined(ty)
            }
            ExprKind::Line(index) => {
                self.function.constant(ir::Type::I32, Constant::Line { function: self.hir.symbol.name, index })
            }
            ExprKind::LocalAddress(local) => self.local(local).pointer,
            ExprKind::SymbolAddress(symbol) => self.pointer_constant(Constant::Address(symbol, 0)),
            ExprKind::LabelAddress(label) => {
                let label = self.address_taken(label);
                self.pointer_constant(Constant::Label(label))
            }
            ExprKind::Materialize(value) => self.materialize(value),
            ExprKind::Offset(pointer, bytes) => {
                let pointer = self.value(pointer);
                self.offset_pointer(pointer, bytes)
            }
            ExprKind::Index { pointer, index, scale } => {
                let pointer = self.value(pointer);
                self.element(pointer, index, scale)
            }

            ExprKind::Load(ref place) => {
                let location = self.locate(place, ty);
                return self.read(location, ty);
            }
            ExprKind::Store(ref place, value) => return self.assign(place, value, ty),
            ExprKind::Update(ref update) => return self.update(update, ty),
            ExprKind::UpdateOld => return self.innermost_update().old,
            ExprKind::UpdateOperand => return self.innermost_update().operand,

            ExprKind::Convert(value) if *ty == Type::Bool => self.truth_as(value, ty),
            ExprKind::Convert(value) => {
                let operand = self.operand(value);
                return self.convert(operand, &self.hir.exprs[value].ty, ty);
            }
            ExprKind::Bitcast(value) => return self.bitcast(value, ty),
            ExprKind::Unary(_, value) if matches!(ty, Type::Predicate { .. }) => {
                self.predicate_logic("eor_z", value, None)
            }
            ExprKind::Binary(op, left, right) if matches!(ty, Type::Predicate { .. }) => {
                let name = match op {
                    vcc_frontend::hir::BinaryOp::And => "and_z",
                    vcc_frontend::hir::BinaryOp::Or => "orr_z",
                    _ => "eor_z",
                };
                self.predicate_logic(name, left, Some(right))
            }
            ExprKind::Unary(op, value) => return self.unary_operator(op, value, ty),
            ExprKind::Binary(op, left, right) => return self.binary_operator(op, left, right, ty),
            ExprKind::Compare(comparison, left, right) if matches!(ty, Type::Vector { .. }) => {
                let mask = self.compare(comparison, left, right);
                self.resize(mask, self.value_type(ty), true)
            }
            ExprKind::Compare(comparison, left, right) if matches!(ty, Type::Scalable { .. }) => {
                let (active, ty) = (self.compare(comparison, left, right), self.value_type(ty));
                let operands = [active, self.int(ty, -1), self.int(ty, 0)];
                self.emit(ir::Op::Target(crate::Name::new("sel"), ir::Effects::Pure), &operands, ty)
            }
            ExprKind::Compare(..) | ExprKind::Not(_) | ExprKind::And(..) | ExprKind::Or(..) => self.truth_as(id, ty),
            ExprKind::Conditional { condition, then, otherwise } => {
                return self.conditional(condition, [then, otherwise], ty);
            }
            ExprKind::Comma(first, second) => {
                self.operand(first);
                return self.operand(second);
            }
            ExprKind::Block { ref statements, value } => return self.scope(statements, value),

            ExprKind::Compose(ref parts) => match self.values(parts)[..] {
                [real, imaginary] if matches!(ty, Type::Complex(_)) => return Operand::Complex(real, imaginary),
                ref lanes => self.emit(Op::Build, lanes, self.value_type(ty)),
            },
            ExprKind::Splat(lane) => {
                let lane = self.value(lane);
                self.emit(Op::Splat, &[lane], self.value_type(ty))
            }
            ExprKind::Lane { vector, index } => self.lane(vector, index, ty),
            ExprKind::Shuffle { first, second, ref lanes } => {
                let sources = self.values(&[first, second]);
                self.emit(Op::Shuffle(lanes[..].into()), &sources, self.value_type(ty))
            }

            ExprKind::Call(ref call) => return self.call(call, ty),
            ExprKind::Builtin(builtin, ref arguments) => return self.builtin(builtin, arguments, ty),
            ExprKind::Atomic(ref atomic) => return self.atomic(atomic, ty),
            ExprKind::Intrinsic(intrinsic, ref arguments) => return self.intrinsic(intrinsic, arguments, ty),
        })
    }

    pub(super) fn zero(&mut self, ty: &Type) -> Operand {
        match ty {
            Type::Void => Operand::Void,
            Type::Aggregate(aggregate) => {
                let temporary = self.temporary(ty);
                self.clear(temporary, aggregate.size);
                Operand::InMemory(temporary)
            }
            Type::Complex(part) => {
                let zero = self.bits(lane_type(*part).into(), 0);
                Operand::Complex(zero, zero)
            }
            _ => Operand::Value(self.bits(self.value_type(ty), 0)),
        }
    }

    fn materialize(&mut self, id: ExprId) -> ValueId {
        let (operand, hir::Expr { kind, ty }) = (self.operand(id), &self.hir.exprs[id]);
        let is_temporary = matches!(kind, ExprKind::Call(_) | ExprKind::Intrinsic(..));
        if is_temporary { self.in_memory(operand, ty) } else { self.copy_of(operand, ty) }.pointer
    }

    /// Evaluates the value first, as clang does: `a[i] = f()` may depend on it.
    fn assign(&mut self, place: &hir::Place, value: ExprId, ty: &Type) -> Operand {
        if let (ExprKind::Zero, Type::Aggregate(aggregate), false) = (&self.hir.exprs[value].kind, ty, place.is_atomic)
        {
            let address = self.place_address(place, ty);
            self.clear(address, aggregate.size);
            return Operand::InMemory(address);
        }
        let operand = self.operand(value);
        let location = self.locate(place, ty);
        self.write(location, operand, ty)
    }

    fn update(&mut self, update: &hir::Update, ty: &Type) -> Operand {
        let operand = update.operand.map_or(Operand::Void, |operand| self.operand(operand));
        let location = self.locate(&update.place, ty);
        let (old, new) = if let Location::Atomic(pointer) = location {
            self.atomic_update(pointer, update, operand, ty)
        } else {
            let old = self.read(location, ty);
            let new = self.compute_update(update, old, operand);
            (old, self.write(location, new, ty))
        };
        if update.yields_old { old } else { new }
    }

    pub(super) fn compute_update(&mut self, update: &hir::Update, old: Operand, operand: Operand) -> Operand {
        self.updates.push(UpdateValues { old, operand, operand_expr: update.operand });
        let new = self.operand(update.compute);
        self.updates.pop();
        new
    }

    pub(super) fn innermost_update(&self) -> UpdateValues {
        *self.updates.last().expect("an update's values are used only inside it")
    }

    /// An SVE operation on every bit of two predicates, of which the second is all ones if it is left out.
    fn predicate_logic(&mut self, name: &str, left: ExprId, right: Option<ExprId>) -> ValueId {
        let left = self.value(left);
        let all = self.int(self.ty(left), 1);
        let right = right.map_or(all, |right| self.value(right));
        self.emit(ir::Op::Target(crate::Name::new(name), ir::Effects::Pure), &[all, left, right], self.ty(left))
    }

    fn bitcast(&mut self, id: ExprId, to: &Type) -> Operand {
        let (operand, from) = (self.operand(id), &self.hir.exprs[id].ty);
        if from == to {
            return operand;
        }
        let bits = |ty: &Type| self.value_type(ty).lane().bits() * self.value_type(ty).lane_count();
        let is_fixed = |ty: &Type| self.value_type(ty).fixed_size().is_some();
        if is_one_value(from) && is_one_value(to) && (bits(from) == bits(to) || !is_fixed(from)) {
            return Operand::Value(self.cast(ir::CastOp::Bitcast, operand.value(), self.value_type(to)));
        }
        let copy = self.copy_of(operand, from);
        self.load(copy, to)
    }

    fn lane(&mut self, vector: ExprId, index: ExprId, ty: &Type) -> ValueId {
        let value = self.value(vector);
        if let Some(lane) = self.constant_lane(index, self.ty(value).lane_count() as u16) {
            return self.extract(value, lane);
        }
        let copy = self.copy_of(Operand::Value(value), &self.hir.exprs[vector].ty);
        let address = self.lane_address(copy, index, ty);
        self.load(address, ty).value()
    }
}
