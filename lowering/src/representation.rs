//! The IR type, size and alignment of each representation in the checked tree.

use vcc_frontend::hir::{self, FloatType};
use vcc_frontend::target::Target;

use crate::ir::{Scalar, TuplePart, Type};

pub fn lane_type(scalar: hir::Scalar) -> Scalar {
    match scalar {
        hir::Scalar::Int(int) => Scalar::int(int.bits.into()),
        hir::Scalar::Float(FloatType::F16) => Scalar::F16,
        hir::Scalar::Float(FloatType::BF16) => Scalar::Bf16,
        hir::Scalar::Float(FloatType::F32) => Scalar::F32,
        hir::Scalar::Float(FloatType::F64) => Scalar::F64,
        hir::Scalar::Float(FloatType::F80) => Scalar::F80,
        hir::Scalar::Float(FloatType::F128) => Scalar::F128,
    }
}

/// Whether one IR value holds a value of this type.
pub fn is_one_value(ty: &hir::Type) -> bool {
    !matches!(ty, hir::Type::Void | hir::Type::Complex(_) | hir::Type::Aggregate(_))
}

/// The IR type of a type that [`is_one_value`].
#[inline(always)]
pub fn value_type(ty: &hir::Type, target: &Target) -> Type {
    match *ty {
        hir::Type::Pointer => Type::pointer(target),
        hir::Type::INT => Type::I32,
        _ => any_value_type(ty, target),
    }
}

fn any_value_type(ty: &hir::Type, target: &Target) -> Type {
    match *ty {
        hir::Type::Bool => Type::I8,
        hir::Type::Int(int) => Type::int(int.bits.into()),
        hir::Type::Float(float) => lane_type(hir::Scalar::Float(float)).into(),
        hir::Type::Pointer => Type::pointer(target),
        hir::Type::Vector { element, lanes } => Type::Vector(lane_type(element), lanes),
        hir::Type::Scalable { element, count: 1 } => Type::Scalable(lane_type(element)),
        hir::Type::Scalable { element, count } => Type::Tuple(TuplePart::Scalable(lane_type(element)), count),
        hir::Type::Predicate { count: 1 } => Type::Predicate,
        hir::Type::Predicate { count } => Type::Tuple(TuplePart::Predicate, count),
        hir::Type::PredicateCounter => Type::Counter,
        hir::Type::Void | hir::Type::Complex(_) | hir::Type::Aggregate(_) => panic!("{ty:?} is not one IR value"),
    }
}

/// Whether the type, or each of its lanes or parts, is a signed integer.
pub fn is_signed(ty: &hir::Type) -> bool {
    use hir::{Scalar::Int, Type::*};
    match ty {
        hir::Type::Int(int) | Complex(Int(int)) => int.is_signed,
        Vector { element: Int(int), .. } | Scalable { element: Int(int), .. } => int.is_signed,
        _ => false,
    }
}

/// The size in bytes; for an SVE type, at the least vector length.
pub fn size_of(ty: &hir::Type, target: &Target) -> u64 {
    match ty {
        hir::Type::Void => 0,
        hir::Type::Complex(part) => u64::from(part.size()) * 2,
        hir::Type::Aggregate(aggregate) => aggregate.size,
        _ => match value_type(ty, target).size() {
            crate::ir::Size::Fixed(bytes) => bytes.next_power_of_two(),
            crate::ir::Size::Scalable(bytes) => bytes,
        },
    }
}

pub fn alignment_of(ty: &hir::Type, target: &Target) -> u32 {
    match ty {
        hir::Type::Aggregate(aggregate) => aggregate.align,
        _ => natural_alignment(ty, target),
    }
}

/// The alignment without an attribute on the type itself.
pub fn natural_alignment(ty: &hir::Type, target: &Target) -> u32 {
    match ty {
        hir::Type::Void => 1,
        hir::Type::Complex(part) => part.size(),
        hir::Type::Aggregate(aggregate) => aggregate.natural_align,
        hir::Type::Vector { .. } => target.vector_alignment(size_of(ty, target)) as u32,
        hir::Type::Scalable { .. } => 16,
        hir::Type::Predicate { .. } | hir::Type::PredicateCounter => 2,
        _ => size_of(ty, target) as u32,
    }
}
