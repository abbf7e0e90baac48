//! SVE types of the length that `-msve-vector-bits` promises (ACLE, "Fixed-length SVE types").
//!
//! They are ordinary fixed vectors, except that they convert to and from the sizeless types and are passed as those.

use super::Value;
use crate::sema::{Checker, Result};
use crate::source::Span;
use crate::types::{IntKind, ScalableElement, ScalableType, Type, TypeKind, VectorFlavor, VectorType};

impl Checker<'_> {
    /// Applies `arm_sve_vector_bits`.
    pub(in crate::sema) fn fixed_length_type(&mut self, sizeless: Type, bits: u64, span: Span) -> Result<Type> {
        let Some(promised) = self.options.language.sve_bits.map(u32::from) else {
            let condition = "'-msve-vector-bits=<bits>' is specified with a value of 128, 256, 512, 1024 or 2048";
            bail!(self, span, "'arm_sve_vector_bits' is only supported when {condition}");
        };
        if bits != promised.into() {
            bail!(
                self,
                span,
                "invalid SVE vector size '{bits}', must match value set by '-msve-vector-bits' ('{promised}')"
            );
        }
        match self.lane_type(sizeless).filter(|_| sizeless.is_sizeless()) {
            Some(lane) => Ok(lane.vector(promised / 8 / self.size_of(lane) as u32, VectorFlavor::FixedSve)),
            None if sizeless.is_predicate() => {
                Ok(Type::int(IntKind::UnsignedChar).vector(promised / 64, VectorFlavor::FixedPredicate))
            }
            None => bail!(self, span, "'arm_sve_vector_bits' attribute applied to non-SVE type {sizeless}"),
        }
    }

    /// The sizeless type that a fixed vector stands for, if it has the promised length.
    fn sizeless_counterpart(&mut self, ty: Type) -> Option<Type> {
        let (bits, VectorType { element, flavor, .. }) = (self.options.language.sve_bits?, ty.as_vector()?);
        let element = match element.float_kind() {
            _ if flavor == VectorFlavor::FixedPredicate => ScalableElement::Predicate,
            _ if self.size_of(ty) * 8 != bits.into() => return None,
            Some(kind) => ScalableElement::Float(kind),
            None => ScalableElement::Int { bits: self.width(element) as u8, signed: self.is_signed(element) },
        };
        Some(Type::new(TypeKind::Scalable(ScalableType { element, count: 1 })))
    }

    /// The type in which a value travels to or from a function, and by which it picks an intrinsic.
    pub(in crate::sema) fn passed_type(&mut self, ty: Type) -> Type {
        let is_fixed_sve =
            ty.as_vector().is_some_and(|it| matches!(it.flavor, VectorFlavor::FixedSve | VectorFlavor::FixedPredicate));
        self.sizeless_counterpart(ty).filter(|_| is_fixed_sve).unwrap_or(ty)
    }

    pub(in crate::sema) fn as_passed(&mut self, value: Value) -> Value {
        let ty = self.passed_type(value.ty);
        self.sve_conversion(value, ty).unwrap_or(value)
    }

    /// Converts between a sizeless type and its fixed counterpart, through memory, where the two look the same.
    pub(in crate::sema) fn sve_conversion(&mut self, value: Value, to: Type) -> Option<Value> {
        let (sizeless, fixed) = if to.is_sizeless() { (to, value.ty) } else { (value.ty, to) };
        self.sizeless_counterpart(fixed).filter(|&counterpart| counterpart == sizeless.plain())?;
        let local = self.new_local(sizeless);
        let [source, target] = [value.ty, to].map(|ty| self.local_object(local, ty.unqualified(), value.span));
        let (store, result) = (self.store(source, value).id, self.load(target));
        Some(self.after(vec![store], result))
    }
}
