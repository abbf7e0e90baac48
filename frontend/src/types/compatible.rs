//! Compatible and composite types (C17 6.2.7).

use super::{FloatKind, FunctionType, IntKind, Length, Type, TypeKind};
use crate::hir::Convention;

impl Type {
    pub fn compatible(self, other: Type) -> bool {
        if self.same(other) || self.is_error() || other.is_error() {
            return true;
        }
        self.qualifiers() == other.qualifiers()
            && match (self.kind(), other.kind()) {
                (TypeKind::Enum(left, _), TypeKind::Enum(right, _)) => left == right,
                (TypeKind::Enum(_, underlying), TypeKind::Int(kind))
                | (TypeKind::Int(kind), TypeKind::Enum(_, underlying)) => *underlying == Some(*kind),
                (TypeKind::Pointer(left), TypeKind::Pointer(right)) => left.compatible(*right),
                (TypeKind::Array(left, left_length), TypeKind::Array(right, right_length)) => {
                    left.compatible(*right)
                        && !matches!((left_length, right_length), (Length::Fixed(a), Length::Fixed(b)) if a != b)
                }
                (TypeKind::Function(left), TypeKind::Function(right)) => left.compatible(right),
                _ => false,
            }
    }

    /// What is known of a type once it has been declared both ways. The two must be compatible.
    pub fn composite(self, other: Type) -> Type {
        if self.same(other) {
            return self;
        }
        let kind = match (self.kind(), other.kind()) {
            (TypeKind::Pointer(left), TypeKind::Pointer(right)) => TypeKind::Pointer(left.composite(*right)),
            (TypeKind::Array(left, left_length), TypeKind::Array(right, right_length)) => {
                let length = match (left_length, right_length) {
                    (Length::Unknown, known) | (_, known @ Length::Fixed(_)) | (known, _) => *known,
                };
                TypeKind::Array(left.composite(*right), length)
            }
            (TypeKind::Function(left), TypeKind::Function(right)) => TypeKind::Function(left.composite(right)),
            (TypeKind::Enum(_, None) | TypeKind::Error, _) => return other,
            _ => return self,
        };
        Type::new(kind).qualified(self.qualifiers())
    }

    /// Whether the default argument promotions change this type.
    pub fn is_promoted_as_argument(self) -> bool {
        self.int_kind().is_some_and(|kind| kind < IntKind::Int)
            || matches!(self.float_kind(), Some(FloatKind::Float | FloatKind::Fp16))
    }
}

impl FunctionType {
    fn compatible(&self, other: &FunctionType) -> bool {
        let pairwise = || {
            self.parameters.len() == other.parameters.len()
                && self.parameters.iter().zip(&other.parameters).all(|(left, right)| left.compatible(*right))
        };
        let (prototype, old_style) = if self.prototyped { (self, other) } else { (other, self) };
        self.result.unqualified().compatible(other.result.unqualified())
            && if old_style.prototyped {
                self.variadic == other.variadic && pairwise()
            } else if !prototype.prototyped {
                true
            } else if old_style.parameters.is_empty() {
                !prototype.variadic && !prototype.parameters.iter().any(|ty| ty.is_promoted_as_argument())
            } else {
                pairwise()
            }
    }

    fn composite(&self, other: &FunctionType) -> FunctionType {
        let result = self.result.composite(other.result);
        let convention = if self.convention == Convention::C { other.convention } else { self.convention };
        if self.prototyped && other.prototyped {
            let pairs = self.parameters.iter().zip(&other.parameters);
            return FunctionType {
                result,
                convention,
                parameters: pairs.map(|(a, b)| a.composite(*b)).collect(),
                ..*self
            };
        }
        let better = if other.prototyped || !self.prototyped && self.parameters.is_empty() { other } else { self };
        FunctionType { result, convention, ..better.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Qualifiers;

    #[test]
    fn an_unknown_array_length_takes_the_known_one() {
        let (open, three) = (Type::INT.array(Length::Unknown), Type::INT.array(Length::Fixed(3)));
        assert!(open.pointer().compatible(three.pointer()));
        assert_eq!(open.pointer().composite(three.pointer()), three.pointer());
        assert!(!three.compatible(Type::INT.array(Length::Fixed(4))));
    }

    #[test]
    fn qualifying_an_array_qualifies_its_element() {
        let array = Type::INT.array(Length::Fixed(2));
        assert_eq!(array.qualified(Qualifiers::CONST), Type::INT.qualified(Qualifiers::CONST).array(Length::Fixed(2)));
        assert_eq!(array.qualified(Qualifiers::CONST).unqualified(), array);
    }

    #[test]
    fn a_prototype_with_a_promoted_parameter_needs_a_prototype() {
        let old = FunctionType { prototyped: false, ..Type::INT.function(&[], false).as_function().unwrap().clone() };
        let old = Type::new(TypeKind::Function(old));
        assert!(old.compatible(Type::INT.function(&[Type::DOUBLE], false)));
        assert!(!old.compatible(Type::INT.function(&[Type::FLOAT], false)));
    }
}
