//! Builtins whose types follow from their arguments.

use super::table::{Meaning, Special};
use crate::hir::{BinaryOp, Builtin, ExprKind, Reduction};
use crate::sema::expr::Value;
use crate::sema::{Checker, Reported, Result};
use crate::source::Span;
use crate::syntax::Expr;
use crate::types::Type;

impl Meaning {
    /// How many arguments a generic builtin takes, and whether it takes more.
    fn arity(self) -> (usize, bool) {
        match self {
            Meaning::Overflow(_) => (3, false),
            Meaning::Classify(_, leading) => (leading + 1, false),
            Meaning::Elementwise(_, count) => (count, false),
            Meaning::Special(Special::AlignDown | Special::AlignUp | Special::IsAligned) => (2, false),
            Meaning::Special(Special::ShuffleVector) => (3, true),
            Meaning::Special(Special::VaStart) => (1, true),
            Meaning::FloatCompare(_)
            | Meaning::Special(Special::Complex | Special::NontemporalStore | Special::VaCopy) => (2, false),
            _ => (1, false),
        }
    }
}

impl Checker<'_> {
    pub(super) fn generic_builtin(
        &mut self,
        meaning: Meaning,
        name: &str,
        arguments: &[Value],
        span: Span,
        close: Span,
    ) -> Result<Value> {
        let (count, variadic) = meaning.arity();
        self.check_argument_count(arguments, count, variadic, close)?;
        match meaning {
            Meaning::Special(special @ (Special::VaStart | Special::VaEnd | Special::VaCopy)) => {
                return self.variadic_builtin(special, arguments, span);
            }
            Meaning::Special(Special::AddressOf) if arguments[0].is_lvalue() => {
                return Ok(self.address_of(arguments[0]));
            }
            _ => {}
        }
        let values = arguments.iter().map(|&argument| self.read(argument)).collect::<Result<Vec<_>>>()?;
        let (first, last) = (values[0], values[values.len() - 1]);
        let lane = self.lane_type(first.ty).unwrap_or(first.ty);
        match meaning {
            Meaning::Overflow(op) => self.overflow(op, &values, span),
            Meaning::Classify(operation, leading) if last.ty.is_float() => {
                let mut ids = values[..leading]
                    .iter()
                    .map(|&value| Ok(self.pass(value, Type::INT)?.id))
                    .collect::<Result<Vec<_>>>()?;
                ids.push(self.promote(last).id);
                Ok(self.make(ExprKind::Builtin(operation, ids.into()), Type::INT, span))
            }
            Meaning::Classify(..) => {
                bail!(
                    self,
                    last.span,
                    "floating point classification requires argument of floating point type (passed in {})",
                    last.ty
                )
            }
            Meaning::FloatCompare(comparison)
                if first.ty.is_real() && last.ty.is_real() && self.common_type(first, last).is_float() =>
            {
                Ok(self.compare(comparison, first, last, self.common_type(first, last), span))
            }
            Meaning::Elementwise(operation, _) if accepts(operation, lane) => {
                self.elementwise(operation, &values, span)
            }
            Meaning::Reduce(reduction)
                if first.ty.is_vector()
                    && (lane.is_integer() || matches!(reduction, Reduction::Min | Reduction::Max)) =>
            {
                Ok(self.make(ExprKind::Builtin(Builtin::Reduce(reduction), [first.id].into()), lane, span))
            }
            Meaning::Special(special @ (Special::AlignDown | Special::AlignUp | Special::IsAligned))
                if (first.ty.is_integer() || first.ty.is_pointer()) && last.ty.is_integer() =>
            {
                self.alignment_builtin(special, first, last, span)
            }
            Meaning::Special(Special::ShuffleVector) => self.shuffle_vector(&values, span),
            Meaning::Special(Special::Complex) if first.ty.is_float() && first.ty.same(last.ty) => {
                Ok(self.make(ExprKind::Compose(vec![first.id, last.id]), first.ty.complex(), span))
            }
            Meaning::Special(Special::NontemporalLoad) if first.ty.is_pointer() => {
                let object = self.dereference(first);
                self.read(object)
            }
            Meaning::Special(Special::NontemporalStore) if last.ty.is_pointer() => {
                let object = self.dereference(last);
                let value = self.pass(first, object.ty)?;
                let stored = self.store(object, value);
                Ok(self.convert(stored, Type::VOID))
            }
            _ => bail!(self, first.span, "invalid argument type {} to '__builtin_{name}'", first.ty),
        }
    }

    fn elementwise(&mut self, operation: Builtin, values: &[Value], span: Span) -> Result<Value> {
        let first = values[0];
        let widest = |ty: Type, &other: &Value| self.common_type(Value { ty, ..first }, other);
        let are_scalars = values.iter().all(|value| value.ty.is_real());
        let ty = if are_scalars { values.iter().fold(first.ty, widest) } else { first.ty };
        if let Some(other) = values.iter().find(|value| !are_scalars && !value.ty.same(ty)) {
            bail!(self, first.span, "arguments are of different types ({ty} vs {})", other.ty);
        }
        let operands = values.iter().map(|&value| self.convert(value, ty).id).collect();
        Ok(self.make(ExprKind::Builtin(operation, operands), ty, span))
    }

    fn alignment_builtin(&mut self, special: Special, value: Value, alignment: Value, span: Span) -> Result<Value> {
        use crate::syntax::BinaryOperator::{Add, And, Equal, Subtract};
        let ty = if value.ty.is_pointer() { self.model.size_type() } else { value.ty };
        let (number, alignment, mut before) = (self.convert(value, ty), self.convert(alignment, ty), Vec::new());
        let (alignment, zero, one) =
            (self.reusable(alignment, &mut before), self.integer(0, ty, span), self.integer(1, ty, span));
        let (low_bits, high_bits) =
            (self.binary(Subtract, alignment, one, span)?, self.binary(Subtract, zero, alignment, span)?);
        let result = if special == Special::IsAligned {
            let remainder = self.binary(And, number, low_bits, span)?;
            let is_zero = self.binary(Equal, remainder, zero, span)?;
            self.convert(is_zero, Type::BOOL)
        } else {
            let raised = self.binary(Add, number, if special == Special::AlignUp { low_bits } else { zero }, span)?;
            let rounded = self.binary(And, raised, high_bits, span)?;
            self.convert(rounded, value.ty)
        };
        Ok(self.after(before, result))
    }

    fn shuffle_vector(&mut self, values: &[Value], span: Span) -> Result<Value> {
        let (first, second) = (values[0], values[1]);
        let (Some(vector), Some(other)) = (first.ty.as_vector(), second.ty.as_vector()) else {
            bail!(self, span, "first two arguments to '__builtin_shufflevector' must be vectors");
        };
        if (vector.element, vector.lanes) != (other.element, other.lanes) {
            bail!(self, span, "first two arguments to '__builtin_shufflevector' must have the same type");
        }
        let mut lanes = Vec::with_capacity(values.len() - 2);
        for &index in &values[2..] {
            lanes.push(match self.integer_value(index) {
                Some(-1) => None,
                Some(lane) if (0..i128::from(vector.lanes) * 2).contains(&lane) => Some(lane as u16),
                Some(_) => {
                    bail!(
                        self,
                        index.span,
                        "index for __builtin_shufflevector must be less than the total number of vector elements"
                    )
                }
                None => bail!(self, index.span, "index for __builtin_shufflevector must be a constant integer"),
            });
        }
        let count = lanes.len() as u32;
        let ty = if count == vector.lanes {
            first.ty
        } else {
            vector.element.vector(count, crate::types::VectorFlavor::Gnu)
        };
        Ok(self.make(ExprKind::Shuffle { first: first.id, second: second.id, lanes: lanes.into() }, ty, span))
    }

    pub(super) fn overflow(&mut self, op: BinaryOp, values: &[Value], span: Span) -> Result<Value> {
        if let Some(operand) = values[..2].iter().find(|operand| !operand.ty.is_integer()) {
            bail!(
                self,
                operand.span,
                "operand argument to overflow builtin must be an integer type ({} invalid)",
                operand.ty
            );
        }
        let target = values[2].ty.pointee().filter(|target| !target.is_const() && !target.is_bool());
        let Some(kind) = target.and_then(Type::int_kind) else {
            let requirement = "must be a pointer to a non-const integer type";
            bail!(self, values[2].span, "result argument to overflow builtin {requirement} ({} invalid)", values[2].ty);
        };
        let operands =
            values.iter().map(|&value| if value.ty.is_bool() { self.promote(value).id } else { value.id }).collect();
        Ok(self.make(
            ExprKind::Builtin(Builtin::Overflow { op, result: self.model.int(kind) }, operands),
            Type::BOOL,
            span,
        ))
    }

    /// `(a, b, carry, pointer)`: two overflowing operations, whose carries are combined and stored.
    pub(super) fn carry(&mut self, op: BinaryOp, values: &[Value], span: Span) -> Result<Value> {
        let (ty, mut before) = (values[0].ty, Vec::new());
        let values: Vec<Value> = values.iter().map(|&value| self.reusable(value, &mut before)).collect();
        let local = self.new_local(ty);
        let sum = self.local_object(local, ty, span);
        let (address, sum) = (self.address_of(sum), self.load(sum));
        let first = self.overflow(op, &[values[0], values[1], address], span)?;
        let second = self.overflow(op, &[sum, values[2], address], span)?;
        let either = self.binary(crate::syntax::BinaryOperator::Or, first, second, span)?;
        let (carry, target) = (self.convert(either, ty), self.dereference(values[3]));
        before.push(self.store(target, carry).id);
        Ok(self.after(before, sum))
    }

    /// The address of a `va_list` object. Where that is an array, a parameter has decayed to a pointer already.
    fn va_list_address(&mut self, list: Value) -> Option<Value> {
        let expected = crate::sema::represent::va_list_type(&self.model);
        match expected.as_array() {
            Some((element, _)) => {
                Some(self.load(list)).filter(|it| it.ty.pointee().is_some_and(|it| it.plain() == element))
            }
            None => (list.is_lvalue() && list.ty.plain() == expected).then(|| self.address_of(list)),
        }
    }

    fn variadic_builtin(&mut self, special: Special, arguments: &[Value], span: Span) -> Result<Value> {
        let mut lists = Vec::new();
        for &list in &arguments[..if special == Special::VaCopy { 2 } else { 1 }] {
            let Some(address) = self.va_list_address(list) else {
                bail!(self, list.span, "passing {} to parameter of incompatible type 'va_list'", list.ty);
            };
            lists.push(address.id);
        }
        let kind = match special {
            Special::VaStart if !self.function.as_ref().is_some_and(|function| function.signature.variadic) => {
                bail!(self, span, "'va_start' used in function with fixed args")
            }
            Special::VaStart => ExprKind::Builtin(Builtin::VaStart, lists.into()),
            Special::VaCopy => ExprKind::Builtin(Builtin::VaCopy, lists.into()),
            _ => ExprKind::Convert(*lists.first().ok_or(Reported)?),
        };
        Ok(self.make(kind, Type::VOID, span))
    }

    pub(in crate::sema) fn va_arg(&mut self, written: &Expr, ty: Type, span: Span) -> Result<Value> {
        let list = self.expr(written)?;
        let Some(address) = self.va_list_address(list) else {
            bail!(self, written.start(), "first argument to 'va_arg' is of type {} and not 'va_list'", list.ty);
        };
        if self.layout(ty).is_none() || ty.is_array() {
            bail!(self, span, "second argument to 'va_arg' is of incomplete type {ty}");
        }
        let passed = self.promoted_argument_type(ty);
        if ty.is_promoted_as_argument() && !self.mode.dead {
            let consequence = "this va_arg has undefined behavior because arguments will be promoted to";
            warning!(
                self,
                Varargs,
                span,
                "second argument to 'va_arg' is of promotable type {ty}; {consequence} {passed}"
            );
        }
        let passed = self.passed_type(passed);
        let value = self.make(ExprKind::Builtin(Builtin::VaArg, [address.id].into()), passed, span);
        Ok(self.sve_conversion(value, ty).unwrap_or_else(|| self.convert(value, ty)))
    }
}

/// Whether an elementwise operation is defined on lanes of this type.
fn accepts(operation: Builtin, lane: Type) -> bool {
    match operation {
        Builtin::Abs | Builtin::Min | Builtin::Max => lane.is_real(),
        Builtin::SaturatingAdd | Builtin::SaturatingSubtract => lane.is_integer(),
        _ => lane.is_float(),
    }
}
