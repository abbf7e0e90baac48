//! The `__c11_atomic_`, `__atomic_` and `__sync_` builtins: three spellings of the same operations.

use crate::hir::{Atomic, AtomicOp, BinaryOp, ExprKind, MemoryOrder};
use crate::sema::expr::Value;
use crate::sema::{Checker, Reported, Result};
use crate::source::Span;
use crate::syntax::{BinaryOperator, Identifier};
use crate::types::{IntKind, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    C11,
    Gnu,
    /// `__atomic_load` and the like, which take and give values through pointers.
    GnuIndirect,
    Sync,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Plain(AtomicOp),
    Initialize,
    /// Whether it is weak, unless an argument says.
    CompareExchange(Option<bool>),
    CompareAndSwap {
        yields_old: bool,
    },
    TestAndSet,
    Clear,
    /// `__sync_lock_release`.
    Release,
    IsLockFree,
}

#[derive(Clone, Copy)]
pub(super) struct AtomicBuiltin(Family, Action);

/// `fetch_add`, `add_fetch`, `fetch_and_add` and `add_and_fetch`, for each operation.
fn modification(name: &str, fetch_first: &str, fetch_last: &str) -> Option<AtomicOp> {
    let (operation, yields_old) = name
        .strip_prefix(fetch_first)
        .map(|rest| (rest, true))
        .or(name.strip_suffix(fetch_last).map(|rest| (rest, false)))?;
    let op = match operation {
        "add" => BinaryOp::Add,
        "sub" => BinaryOp::Subtract,
        "and" => BinaryOp::And,
        "or" => BinaryOp::Or,
        "xor" => BinaryOp::Xor,
        "nand" => return Some(AtomicOp::Nand { yields_old }),
        "min" => return Some(AtomicOp::Min { yields_old }),
        "max" => return Some(AtomicOp::Max { yields_old }),
        _ => return None,
    };
    Some(AtomicOp::Modify { op, yields_old })
}

pub(super) fn find(name: &str) -> Option<AtomicBuiltin> {
    use Action::Plain;
    use Family::{C11, Gnu, GnuIndirect, Sync};
    let prefixes = [("__c11_atomic_", C11), ("__atomic_", Gnu), ("__sync_", Sync)];
    let (rest, family) =
        prefixes.into_iter().find_map(|(prefix, family)| Some((name.strip_prefix(prefix)?, family)))?;
    let (rest, family) = match rest {
        "load" | "store" | "exchange" | "compare_exchange" if family == Gnu => (rest, GnuIndirect),
        "load_n" | "store_n" | "exchange_n" | "compare_exchange_n" if family == Gnu => (&rest[..rest.len() - 2], Gnu),
        _ if family == Sync => {
            (["_1", "_2", "_4", "_8", "_16"].iter().find_map(|size| rest.strip_suffix(size)).unwrap_or(rest), Sync)
        }
        _ => (rest, family),
    };
    let action = match (family, rest) {
        (Sync, "synchronize") => Plain(AtomicOp::ThreadFence),
        (Sync, "lock_test_and_set" | "swap") => Plain(AtomicOp::Exchange),
        (Sync, "lock_release") => Action::Release,
        (Sync, "val_compare_and_swap") => Action::CompareAndSwap { yields_old: true },
        (Sync, "bool_compare_and_swap") => Action::CompareAndSwap { yields_old: false },
        (Sync, _) => Plain(modification(rest, "fetch_and_", "_and_fetch")?),
        (_, "load") => Plain(AtomicOp::Load),
        (_, "store") => Plain(AtomicOp::Store),
        (_, "exchange") => Plain(AtomicOp::Exchange),
        (_, "thread_fence") => Plain(AtomicOp::ThreadFence),
        (_, "signal_fence") => Plain(AtomicOp::SignalFence),
        (_, "is_lock_free") | (Gnu, "always_lock_free") => Action::IsLockFree,
        (C11, "init") => Action::Initialize,
        (C11, "compare_exchange_strong") => Action::CompareExchange(Some(false)),
        (C11, "compare_exchange_weak") => Action::CompareExchange(Some(true)),
        (Gnu | GnuIndirect, "compare_exchange") => Action::CompareExchange(None),
        (Gnu, "test_and_set") => Action::TestAndSet,
        (Gnu, "clear") => Action::Clear,
        _ => Plain(modification(rest, "fetch_", "_fetch")?),
    };
    Some(AtomicBuiltin(family, action))
}

impl AtomicBuiltin {
    fn arity(self) -> usize {
        let AtomicBuiltin(family, action) = self;
        let (order, indirect) = (usize::from(family != Family::Sync), usize::from(family == Family::GnuIndirect));
        match action {
            Action::Plain(AtomicOp::ThreadFence | AtomicOp::SignalFence) => order,
            Action::Plain(AtomicOp::Load) => 2 + indirect,
            Action::Plain(AtomicOp::Exchange) => 2 + order + indirect,
            Action::Plain(_) => 2 + order,
            Action::Initialize | Action::TestAndSet | Action::Clear => 2,
            Action::CompareExchange(is_weak) => 5 + usize::from(is_weak.is_none()),
            Action::CompareAndSwap { .. } => 3,
            Action::Release => 1,
            Action::IsLockFree => 1 + usize::from(family == Family::Gnu),
        }
    }
}

/// An atomic object, and the ordering asked for.
#[derive(Clone, Copy)]
struct Access {
    address: Value,
    ty: Type,
    order: MemoryOrder,
    span: Span,
}

impl Checker<'_> {
    pub(super) fn atomic_call(
        &mut self,
        builtin: AtomicBuiltin,
        name: Identifier,
        arguments: &[Value],
        close: Span,
    ) -> Result<Value> {
        let (AtomicBuiltin(family, action), span) = (builtin, name.span);
        self.check_argument_count(arguments, builtin.arity(), family == Family::Sync, close)?;
        let values = arguments.iter().map(|&argument| self.read(argument)).collect::<Result<Vec<_>>>()?;
        let mut before = Vec::new();
        let order = match action {
            Action::Release => MemoryOrder::Release,
            _ if family == Family::Sync || matches!(action, Action::Initialize | Action::IsLockFree) => {
                MemoryOrder::SequentiallyConsistent
            }
            Action::CompareExchange(_) => self.memory_order(values[values.len() - 2], &mut before)?,
            _ => self.memory_order(values[values.len() - 1], &mut before)?,
        };
        let result = match action {
            Action::Plain(op @ (AtomicOp::ThreadFence | AtomicOp::SignalFence)) => {
                let fence = Atomic { op, ty: crate::hir::Type::Void, order, arguments: Vec::new() };
                self.make(ExprKind::Atomic(Box::new(fence)), Type::VOID, span)
            }
            Action::IsLockFree => {
                let size = self.pass(values[0], self.model.size_type())?;
                self.is_lock_free(size)?
            }
            _ => {
                let ty = self.atomic_object_type(builtin, values[0])?;
                self.atomic_access(builtin, Access { address: values[0], ty, order, span }, &values, &mut before)?
            }
        };
        Ok(self.after(before, result))
    }

    /// An ordering that is not constant is evaluated, and the strongest one is used.
    fn memory_order(&mut self, written: Value, before: &mut Vec<crate::hir::ExprId>) -> Result<MemoryOrder> {
        let order = self.pass(written, Type::INT)?.id;
        let known = self.known_bits(order);
        before.extend(known.is_none().then_some(order));
        Ok(match known {
            Some(0) => MemoryOrder::Relaxed,
            Some(1 | 2) => MemoryOrder::Acquire,
            Some(3) => MemoryOrder::Release,
            Some(4) => MemoryOrder::AcquireRelease,
            _ => MemoryOrder::SequentiallyConsistent,
        })
    }

    /// Powers of two up to 8 bytes are, on every target.
    fn is_lock_free(&mut self, size: Value) -> Result<Value> {
        let (span, mut before) = (size.span, Vec::new());
        let size = self.reusable(size, &mut before);
        let mut any = self.integer(0, Type::INT, span);
        for width in [1, 2, 4, 8] {
            let width = self.integer(width, size.ty, span);
            let matches = self.binary(BinaryOperator::Equal, size, width, span)?;
            any = self.binary(BinaryOperator::Or, any, matches, span)?;
        }
        let any = self.convert(any, Type::BOOL);
        Ok(self.after(before, any))
    }

    fn atomic_object_type(&mut self, AtomicBuiltin(family, action): AtomicBuiltin, address: Value) -> Result<Type> {
        let Value { ty: pointer, span, .. } = address;
        let Some(object) = pointer.pointee() else {
            bail!(self, span, "address argument to atomic builtin must be a pointer ({pointer} invalid)");
        };
        let is_word = object.is_integer() || object.is_pointer();
        let requirement = match action {
            Action::TestAndSet | Action::Clear => return Ok(Type::int(IntKind::UnsignedChar)),
            _ if family == Family::C11 && !object.is_atomic() => "_Atomic type",
            _ if object.is_const() && action != Action::Plain(AtomicOp::Load) => "non-const type",
            _ if self.layout(object).is_none() || object.is_array() => "a trivially-copyable type",
            Action::Plain(AtomicOp::Modify { op: BinaryOp::Add | BinaryOp::Subtract, .. })
                if object.is_float() && family != Family::Sync =>
            {
                return Ok(object.unqualified());
            }
            Action::Plain(
                AtomicOp::Modify { .. } | AtomicOp::Nand { .. } | AtomicOp::Min { .. } | AtomicOp::Max { .. },
            ) if !is_word => "integer or pointer",
            _ if family == Family::Sync && !is_word => "integer or pointer",
            _ => return Ok(object.unqualified()),
        };
        bail!(self, span, "address argument to atomic operation must be a pointer to {requirement} ({pointer} invalid)")
    }

    fn atomic_node(&mut self, access: Access, op: AtomicOp, operands: &[Value], result: Type) -> Value {
        let arguments = [access.address].iter().chain(operands).map(|value| value.id).collect();
        let atomic = Atomic { op, ty: self.represent(access.ty), order: access.order, arguments };
        self.make(ExprKind::Atomic(Box::new(atomic)), result, access.span)
    }

    /// The object of the atomic one's type that an argument points to.
    fn pointed_at(&mut self, pointer: Value, ty: Type) -> Result<Value> {
        if !pointer.ty.is_pointer() {
            return self.pass(pointer, ty.pointer()).and(Err(Reported));
        }
        Ok(self.dereference(Value { ty: ty.aliasing().pointer(), ..pointer }))
    }

    fn atomic_operand(&mut self, family: Family, written: Value, ty: Type) -> Result<Value> {
        if family != Family::GnuIndirect {
            return self.pass(written, ty);
        }
        let object = self.pointed_at(written, ty)?;
        Ok(self.load(object))
    }

    fn atomic_access(
        &mut self,
        builtin: AtomicBuiltin,
        access: Access,
        values: &[Value],
        before: &mut Vec<crate::hir::ExprId>,
    ) -> Result<Value> {
        let (AtomicBuiltin(family, action), Access { ty, span, .. }) = (builtin, access);
        Ok(match action {
            Action::Plain(op @ (AtomicOp::Load | AtomicOp::Exchange)) => {
                let operand =
                    (op == AtomicOp::Exchange).then(|| self.atomic_operand(family, values[1], ty)).transpose()?;
                let old = self.atomic_node(access, op, operand.as_slice(), ty);
                if family != Family::GnuIndirect {
                    return Ok(old);
                }
                let target = self.pointed_at(values[values.len() - 2], ty)?;
                let stored = self.store(target, old);
                self.convert(stored, Type::VOID)
            }
            Action::Plain(AtomicOp::Store) | Action::Initialize => {
                let value = self.atomic_operand(family, values[1], ty)?;
                let order = if action == Action::Initialize { MemoryOrder::Relaxed } else { access.order };
                self.atomic_node(Access { order, ..access }, AtomicOp::Store, &[value], Type::VOID)
            }
            Action::Plain(op) => {
                let operand = self.modification_operand(family, values[1], ty)?;
                self.atomic_node(access, op, &[operand], ty)
            }
            Action::CompareExchange(is_weak) => {
                let (expected, desired) =
                    (self.pointed_at(values[1], ty)?, self.atomic_operand(family, values[2], ty)?);
                let is_weak = is_weak.unwrap_or_else(|| self.known_truth(values[3].id) == Some(true));
                let failure = self.memory_order(values[values.len() - 1], before)?;
                self.atomic_node(
                    access,
                    AtomicOp::CompareExchange { is_weak, failure },
                    &[expected, desired],
                    Type::BOOL,
                )
            }
            Action::CompareAndSwap { yields_old } => {
                let (expected, desired) = (self.pass(values[1], ty)?, self.pass(values[2], ty)?);
                let (local, store) = self.store_in_temporary(expected);
                let op = AtomicOp::CompareExchange { is_weak: false, failure: access.order };
                let expected = self.local_object(local, ty, span);
                let swapped = self.atomic_node(access, op, &[expected, desired], Type::BOOL);
                before.push(store);
                before.extend(yields_old.then_some(swapped.id));
                if yields_old { self.load(expected) } else { swapped }
            }
            Action::TestAndSet => {
                let one = self.integer(1, ty, span);
                let old = self.atomic_node(access, AtomicOp::Exchange, &[one], ty);
                self.convert(old, Type::BOOL)
            }
            Action::Clear | Action::Release | Action::IsLockFree => {
                let zero = self.integer(0, ty, span);
                self.atomic_node(access, AtomicOp::Store, &[zero], Type::VOID)
            }
        })
    }

    /// What is added to a pointer is in bytes, except in C11's functions, which count elements.
    fn modification_operand(&mut self, family: Family, written: Value, ty: Type) -> Result<Value> {
        let Some(pointee) = ty.pointee() else { return self.pass(written, ty) };
        let offset_type = self.model.ptrdiff_type();
        let offset =
            if written.ty.is_pointer() { self.convert(written, offset_type) } else { self.pass(written, offset_type)? };
        if family != Family::C11 {
            return Ok(offset);
        }
        let size = self.size_value(pointee, written.span);
        let size = self.convert(size, offset_type);
        self.binary(BinaryOperator::Multiply, offset, size, written.span)
    }
}
