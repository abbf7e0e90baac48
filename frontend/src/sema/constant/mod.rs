//! Constant evaluation, over the checked tree. This is the only place that knows what an operation computes.
//!
//! Scalars are folded as the tree is built, so an arithmetic constant expression is always a single `Constant` node.
//! The evaluator proper also follows addresses, vectors and the contents of constant objects, for initialisers.

mod float;
mod image;
mod integer;
mod interpret;

use std::sync::Arc;

pub(super) use float::{parse as parse_float, special as special_float};
pub(super) use image::Image;

use super::expr::Value;
use super::{Binding, Checker, File, Key, Result};
use crate::hir::{
    BinaryOp, Builtin, Comparison, ExprId, ExprKind, Initializer, LabelId, Part, Place, Scalar, Type, UnaryOp,
};
use crate::symbol::{Linkage, Symbol, SymbolKind};
use crate::with_stack_room;
use crate::{syntax, types};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Constant {
    /// A float's bits, or an integer or pointer extended to 128 bits as its type says.
    Bits(u128),
    /// Of pointer type, or of an integer type as wide.
    Address(Symbol, i64),
    Label(LabelId),
    LabelDifference(LabelId, LabelId),
    /// The lanes of a vector, or the parts of a complex number.
    Lanes(Vec<u128>),
    Aggregate(Initializer),
}

impl Checker<'_> {
    /// The value of an integer constant expression, or of anything else that folds to an integer, as clang allows.
    pub(super) fn integer_constant(&mut self, written: &syntax::Expr) -> Result<i128> {
        let value = self.rvalue(written)?;
        if !value.ty.is_integer() {
            bail!(self, written.start(), "integer constant expression must have integer type, not {}", value.ty);
        }
        let known = self.integer_value(value);
        known.ok_or_else(|| self.error(written.start(), "expression is not an integer constant expression"))
    }

    pub(super) fn integer_value(&self, value: Value) -> Option<i128> {
        self.scalar_value(value).filter(|_| value.ty.is_integer()).map(u128::cast_signed)
    }

    pub(super) fn scalar_value(&self, value: Value) -> Option<u128> {
        self.bits(value.id).filter(|_| value.place.is_none())
    }

    /// The value of a node that has already been folded. Asking makes the function depend on nothing more.
    pub(super) fn known_bits(&self, id: ExprId) -> Option<u128> {
        if let ExprKind::Constant(bits) = self.body.exprs[id].kind { Some(bits) } else { None }
    }

    pub(super) fn known_truth(&self, id: ExprId) -> Option<bool> {
        self.known_bits(id).and_then(|_| self.truth(id))
    }

    /// `value` reduced to the range of an integer type.
    pub(super) fn wrapped(&self, value: i128, ty: types::Type) -> u128 {
        ty.int_kind().map_or(value.cast_unsigned(), |kind| integer::wrap(value.cast_unsigned(), self.model.int(kind)))
    }

    /// The constant that an operation on constant nodes yields, and whether an operand was only `folded`.
    pub(super) fn fold(&self, kind: &ExprKind, ty: &Type) -> Option<(u128, bool)> {
        let known = |id: &ExprId| self.known_bits(*id).is_some();
        let operands: &[ExprId] = match *kind {
            ExprKind::Convert(only) | ExprKind::Unary(_, only) | ExprKind::Not(only) | ExprKind::Offset(only, _) => {
                &[only]
            }
            ExprKind::Binary(_, left, right) | ExprKind::Compare(_, left, right) => &[left, right],
            ExprKind::Index { pointer, index, .. } => &[pointer, index],
            ExprKind::And(left, _) if self.known_truth(left) == Some(false) => &[left],
            ExprKind::Or(left, _) if self.known_truth(left) == Some(true) => &[left],
            ExprKind::And(left, right) | ExprKind::Or(left, right) => &[left, right],
            ExprKind::Conditional { condition, then, otherwise } => {
                &[condition, if self.known_truth(condition)? { then } else { otherwise }]
            }
            ExprKind::Builtin(_, ref arguments) => arguments,
            _ => return None,
        };
        if !operands.iter().all(known) {
            return None;
        }
        let Constant::Bits(bits) = self.compute(kind, ty)? else { return None };
        Some((bits, operands.iter().any(|id| self.body.folded.contains(id))))
    }

    pub(super) fn evaluate(&self, id: ExprId) -> Option<Constant> {
        let node = &self.body.exprs[id];
        with_stack_room(|| self.compute(&node.kind, &node.ty))
    }

    fn type_at(&self, id: ExprId) -> &Type {
        &self.body.exprs[id].ty
    }

    fn bits(&self, id: ExprId) -> Option<u128> {
        if let Constant::Bits(bits) = self.evaluate(id)? { Some(bits) } else { None }
    }

    fn lanes(&self, id: ExprId) -> Option<Vec<u128>> {
        if let Constant::Lanes(lanes) = self.evaluate(id)? { Some(lanes) } else { None }
    }

    /// How the bits of a scalar, or of each lane, are read.
    fn element(&self, ty: &Type) -> Option<Scalar> {
        let unsigned = |bits| Scalar::Int(crate::hir::IntType { bits, is_signed: false });
        match *ty {
            Type::Bool => Some(unsigned(8)),
            Type::Pointer => Some(unsigned(self.model.target.pointer_size() * 8)),
            Type::Int(int) => Some(Scalar::Int(int)),
            Type::Float(float) => Some(Scalar::Float(float)),
            Type::Complex(element) | Type::Vector { element, .. } => Some(element),
            _ => None,
        }
    }

    fn truth(&self, id: ExprId) -> Option<bool> {
        let element = self.element(self.type_at(id))?;
        match self.evaluate(id)? {
            Constant::Bits(bits) => Some(!is_zero(element, bits)),
            Constant::Lanes(parts) => Some(parts.iter().any(|&part| !is_zero(element, part))),
            Constant::Address(symbol, _) => self.is_never_null(symbol).then_some(true),
            Constant::Label(_) => Some(true),
            Constant::LabelDifference(..) | Constant::Aggregate(_) => None,
        }
    }

    fn is_never_null(&self, symbol: Symbol) -> bool {
        symbol.linkage != Linkage::Weak
    }

    fn compute(&self, kind: &ExprKind, ty: &Type) -> Option<Constant> {
        let boolean = |truth: bool| Constant::Bits(truth.into());
        Some(match *kind {
            ExprKind::Constant(bits) => Constant::Bits(bits),
            ExprKind::Zero => self.read_image(&Vec::new(), 0, ty)?,
            ExprKind::Line(index) => match &self.file {
                File::Built(environment) => Constant::Bits(environment.line(index).into()),
                File::Building(_) => return None,
            },
            ExprKind::SymbolAddress(Symbol { kind: SymbolKind::ThreadLocal(_), .. }) => return None,
            ExprKind::SymbolAddress(symbol) => Constant::Address(symbol, 0),
            ExprKind::LabelAddress(label) => Constant::Label(label),
            ExprKind::Offset(pointer, bytes) => self.advance(self.evaluate(pointer)?, bytes)?,
            ExprKind::Index { pointer, index, scale } => {
                self.advance(self.evaluate(pointer)?, (self.bits(index)? as i64).wrapping_mul(scale))?
            }
            ExprKind::Load(place) => self.load_constant(place, ty)?,
            ExprKind::Convert(operand) if *ty == Type::Bool => boolean(self.truth(operand)?),
            ExprKind::Convert(operand) => self.convert_constant(self.evaluate(operand)?, self.type_at(operand), ty)?,
            ExprKind::Bitcast(operand) => self.read_image(&self.image_of(operand)?, 0, ty)?,
            ExprKind::Unary(op, operand) => self.unary_constant(op, operand)?,
            ExprKind::Binary(op, left, right) => self.binary_constant(op, left, right, ty)?,
            ExprKind::Compare(op, left, right) => self.compare_constants(op, left, right, ty)?,
            ExprKind::Not(operand) => boolean(!self.truth(operand)?),
            ExprKind::And(left, right) => boolean(self.truth(left)? && self.truth(right)?),
            ExprKind::Or(left, right) => boolean(self.truth(left)? || self.truth(right)?),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.evaluate(if self.truth(condition)? { then } else { otherwise })?
            }
            ExprKind::Comma(first, second) => {
                let discarded = if let ExprKind::Convert(inner) = self.body.exprs[first].kind { inner } else { first };
                self.evaluate(discarded).and_then(|_| self.evaluate(second))?
            }
            ExprKind::Block { ref statements, value } if statements.is_empty() => self.evaluate(value?)?,
            ExprKind::Compose(ref parts) => {
                Constant::Lanes(parts.iter().map(|&part| self.bits(part)).collect::<Option<_>>()?)
            }
            ExprKind::Splat(value) => match *ty {
                Type::Vector { lanes, .. } => Constant::Lanes(vec![self.bits(value)?; lanes.into()]),
                _ => return None,
            },
            ExprKind::Lane { vector, index } => Constant::Bits(*self.lanes(vector)?.get(self.bits(index)? as usize)?),
            ExprKind::Shuffle { first, second, ref lanes } => {
                let both = [self.lanes(first)?, self.lanes(second)?].concat();
                Constant::Lanes(lanes.iter().map(|lane| lane.map_or(0, |lane| both[usize::from(lane)])).collect())
            }
            ExprKind::Call(ref call) => Constant::Bits(self.call_constant(call)?),
            ExprKind::Builtin(builtin, ref arguments) => Constant::Bits(self.builtin_constant(builtin, arguments, ty)?),
            _ => return None,
        })
    }

    fn advance(&self, pointer: Constant, bytes: i64) -> Option<Constant> {
        match (pointer, self.element(&Type::Pointer)?) {
            (Constant::Address(symbol, offset), _) => Some(Constant::Address(symbol, offset.wrapping_add(bytes))),
            (Constant::Bits(bits), Scalar::Int(int)) => {
                Some(Constant::Bits(integer::wrap(bits.wrapping_add(bytes as u128), int)))
            }
            _ => None,
        }
    }

    /// The contents of an object that nothing can have changed.
    pub(super) fn contents(&self, symbol: Symbol) -> Option<Arc<Initializer>> {
        if let Some(data) = self.body.data.iter().rev().find(|data| data.symbol.name == symbol.name) {
            let is_literal = self.mode.static_initializer && symbol.name.starts_with(".L");
            return (data.is_constant || is_literal).then(|| Arc::new(data.initializer.clone()));
        }
        if let Binding::Contents(contents) = self.lookup(Key::Contents(symbol.name))? { Some(contents) } else { None }
    }

    fn load_constant(&self, place: Place, ty: &Type) -> Option<Constant> {
        if place.is_volatile || place.part != Part::Whole {
            return None;
        }
        let Constant::Address(symbol, offset) = self.evaluate(place.address)? else { return None };
        self.read_image(&*self.contents(symbol)?, offset.try_into().ok()?, ty)
    }

    fn convert_constant(&self, value: Constant, from: &Type, to: &Type) -> Option<Constant> {
        let (source, target) = (self.element(from)?, self.element(to)?);
        let pointer_size = u32::from(self.model.target.pointer_size());
        Some(match (value, to) {
            (Constant::Bits(bits), Type::Complex(_)) => Constant::Lanes(vec![convert(bits, source, target), 0]),
            (Constant::Bits(bits), _) => Constant::Bits(convert(bits, source, target)),
            (Constant::Lanes(lanes), Type::Complex(_) | Type::Vector { .. }) => {
                Constant::Lanes(lanes.into_iter().map(|lane| convert(lane, source, target)).collect())
            }
            (Constant::Lanes(parts), _) => Constant::Bits(convert(parts[0], source, target)),
            (difference @ Constant::LabelDifference(..), Type::Int(_)) if target.size() <= pointer_size => difference,
            (address, Type::Int(_) | Type::Pointer) if target.size() == pointer_size => address,
            _ => return None,
        })
    }

    fn unary_constant(&self, op: UnaryOp, operand: ExprId) -> Option<Constant> {
        let element = self.element(self.type_at(operand))?;
        let apply = |bits: u128| match (element, op) {
            (Scalar::Int(int), UnaryOp::Complement) => integer::wrap(!bits, int),
            _ => negate(element, bits),
        };
        Some(match (self.evaluate(operand)?, op) {
            (Constant::Lanes(parts), UnaryOp::RealPart) => Constant::Bits(parts[0]),
            (Constant::Lanes(parts), UnaryOp::ImaginaryPart) => Constant::Bits(parts[1]),
            (Constant::Lanes(parts), UnaryOp::Complement) if matches!(self.type_at(operand), Type::Complex(_)) => {
                Constant::Lanes(vec![parts[0], negate(element, parts[1])])
            }
            (Constant::Lanes(lanes), _) => Constant::Lanes(lanes.into_iter().map(apply).collect()),
            (Constant::Bits(bits), _) => Constant::Bits(apply(bits)),
            _ => return None,
        })
    }

    fn binary_constant(&self, op: BinaryOp, left: ExprId, right: ExprId, ty: &Type) -> Option<Constant> {
        use Constant::{Address, Bits, Label, LabelDifference, Lanes};
        let element = self.element(ty)?;
        Some(match (op, self.evaluate(left)?, self.evaluate(right)?) {
            (_, left, right) if matches!(ty, Type::Complex(_)) => {
                let parts = |value| match value {
                    Lanes(parts) => Some((parts[0], Some(parts[1]))),
                    Bits(real) => Some((real, None)),
                    _ => None,
                };
                Lanes(complex(op, element, parts(left)?, parts(right)?)?.into())
            }
            (_, Bits(left), Bits(right)) => Bits(arithmetic(op, element, left, right)?),
            (_, Lanes(left), Lanes(right)) => {
                Lanes(left.into_iter().zip(right).map(|(a, b)| arithmetic(op, element, a, b)).collect::<Option<_>>()?)
            }
            (BinaryOp::Add, address @ Address(..), Bits(bytes))
            | (BinaryOp::Add, Bits(bytes), address @ Address(..)) => self.advance(address, bytes as i64)?,
            (BinaryOp::Subtract, address @ Address(..), Bits(bytes)) => {
                self.advance(address, (bytes as i64).wrapping_neg())?
            }
            (BinaryOp::Subtract, Address(first, left), Address(second, right)) if first.name == second.name => {
                Bits(arithmetic(op, element, left as u128, right as u128)?)
            }
            (BinaryOp::Subtract, Label(label), Label(base)) => LabelDifference(label, base),
            _ => return None,
        })
    }

    fn compare_constants(&self, op: Comparison, left: ExprId, right: ExprId, ty: &Type) -> Option<Constant> {
        use Constant::{Address, Bits, Lanes};
        let element = self.element(self.type_at(left))?;
        let is_equality = matches!(op, Comparison::Equal | Comparison::NotEqual);
        let truth = match (self.evaluate(left)?, self.evaluate(right)?) {
            (Bits(left), Bits(right)) => compare(op, element, left, right),
            (Lanes(left), Lanes(right)) => {
                let pairs = left.into_iter().zip(right);
                if let Type::Vector { .. } = ty {
                    return Some(Lanes(
                        pairs.map(|(a, b)| u128::from(compare(op, element, a, b)).wrapping_neg()).collect(),
                    ));
                }
                pairs.into_iter().all(|(a, b)| compare(Comparison::Equal, element, a, b)) == (op == Comparison::Equal)
            }
            (Address(first, left), Address(second, right)) if first.name == second.name => {
                compare(op, element, left as u128, right as u128)
            }
            (Address(symbol, _), Bits(0)) | (Bits(0), Address(symbol, _))
                if is_equality && self.is_never_null(symbol) =>
            {
                op == Comparison::NotEqual
            }
            _ => return None,
        };
        Some(Bits(truth.into()))
    }

    fn builtin_constant(&self, operation: Builtin, arguments: &[ExprId], ty: &Type) -> Option<u128> {
        let values: Vec<u128> = arguments.iter().map(|&argument| self.bits(argument)).collect::<Option<_>>()?;
        builtin(operation, self.element(self.type_at(*arguments.last()?))?, self.element(ty)?, &values)
    }
}

/// `operand` is the type of the last argument.
fn builtin(operation: Builtin, operand: Scalar, result: Scalar, arguments: &[u128]) -> Option<u128> {
    let bits = match operand {
        Scalar::Int(int) => integer::builtin(operation, int, arguments)?,
        Scalar::Float(format) => float::builtin(operation, format, arguments)?,
    };
    Some(if let Scalar::Int(int) = result { integer::wrap(bits, int) } else { bits })
}

fn is_zero(element: Scalar, bits: u128) -> bool {
    compare(Comparison::Equal, element, bits, 0)
}

fn convert(bits: u128, from: Scalar, to: Scalar) -> u128 {
    match (from, to) {
        (Scalar::Int(_), Scalar::Int(to)) => integer::wrap(bits, to),
        (Scalar::Int(from), Scalar::Float(to)) => float::from_integer(to, bits, from.is_signed),
        (Scalar::Float(from), Scalar::Int(to)) => float::to_integer(from, bits, to),
        (Scalar::Float(from), Scalar::Float(to)) => float::convert(from, to, bits),
    }
}

fn arithmetic(op: BinaryOp, element: Scalar, left: u128, right: u128) -> Option<u128> {
    match element {
        Scalar::Int(int) => integer::arithmetic(op, int, left, right),
        Scalar::Float(format) => float::arithmetic(op, format, left, right),
    }
}

fn negate(element: Scalar, bits: u128) -> u128 {
    match element {
        Scalar::Int(int) => integer::wrap(bits.wrapping_neg(), int),
        Scalar::Float(format) => float::negate(format, bits),
    }
}

/// Arithmetic on a real and an imaginary part. A real operand has no imaginary part, rather than a zero one (C17 G.5).
fn complex(
    op: BinaryOp,
    part: Scalar,
    (a, b): (u128, Option<u128>),
    (c, d): (u128, Option<u128>),
) -> Option<[u128; 2]> {
    use BinaryOp::{Add, Divide, Multiply, Subtract};
    let apply = |op, left, right| arithmetic(op, part, left, right);
    let products = |op, a, b, c, d| apply(op, apply(Multiply, a, b)?, apply(Multiply, c, d)?);
    Some(match (op, b, d) {
        (Add | Subtract, Some(b), Some(d)) => [apply(op, a, c)?, apply(op, b, d)?],
        (Add | Subtract, Some(b), None) | (Add, None, Some(b)) => [apply(op, a, c)?, b],
        (Subtract, None, Some(d)) => [apply(op, a, c)?, negate(part, d)],
        (Multiply | Divide, Some(b), None) => [apply(op, a, c)?, apply(op, b, c)?],
        (Multiply, None, Some(d)) => [apply(op, a, c)?, apply(op, a, d)?],
        (Multiply, Some(b), Some(d)) => [products(Subtract, a, c, b, d)?, products(Add, a, d, b, c)?],
        (Divide, b, Some(d)) => {
            let (b, norm) = (b.unwrap_or(0), products(Add, c, c, d, d)?);
            [apply(op, products(Add, a, c, b, d)?, norm)?, apply(op, products(Subtract, b, c, a, d)?, norm)?]
        }
        _ => return None,
    })
}

fn compare(op: Comparison, element: Scalar, left: u128, right: u128) -> bool {
    let ordering = match element {
        Scalar::Int(int) if int.is_signed => Some(left.cast_signed().cmp(&right.cast_signed())),
        Scalar::Int(_) => Some(left.cmp(&right)),
        Scalar::Float(format) => float::compare(format, left, right),
    };
    let Some(ordering) = ordering else { return matches!(op, Comparison::NotEqual | Comparison::Unordered) };
    match op {
        Comparison::Equal => ordering.is_eq(),
        Comparison::NotEqual | Comparison::LessGreater => ordering.is_ne(),
        Comparison::Less => ordering.is_lt(),
        Comparison::LessEqual => ordering.is_le(),
        Comparison::Greater => ordering.is_gt(),
        Comparison::GreaterEqual => ordering.is_ge(),
        Comparison::Unordered => false,
    }
}
