//! Enumerations (C23 6.7.3.3), with clang's choice of underlying type.

use std::sync::Arc;

use crate::Name;
use crate::sema::attributes::Attributes;
use crate::sema::environment::Entity;
use crate::sema::{Binding, Checker, File, Key, Result};
use crate::syntax::{EnumSpecifier, Enumerator, Identifier};
use crate::types::{Enumeration, IntKind, TagKind, Type, TypeKind};

impl Checker<'_> {
    pub(super) fn enum_specifier(&mut self, specifier: &EnumSpecifier) -> Result<Type> {
        let is_definition = specifier.enumerators.is_some() || specifier.base.is_some() || specifier.is_scoped;
        let declared = self.tagged_type(TagKind::Enum, specifier.tag, is_definition)?;
        let (Some(tag), true) = (declared.tag(), is_definition) else { return Ok(declared) };
        let fixed = match specifier.base.as_ref().map(|base| (self.specifiers(base).ty, base.span)) {
            Some((Some(base), span)) if !base.is_integer() => {
                bail!(self, span, "non-integral type {base} is an invalid underlying type")
            }
            Some((base, _)) => base.and_then(Type::int_kind),
            None => specifier.is_scoped.then_some(IntKind::Int),
        };
        let with_underlying = |kind| Type::new(TypeKind::Enum(tag, Some(kind)));
        if let (Some(name), Some(kind)) = (specifier.tag, fixed) {
            self.bind_tag(name, with_underlying(kind));
        }
        let Some(written) = &specifier.enumerators else { return Ok(fixed.map_or(declared, with_underlying)) };
        if let (Some(name), Some(_)) = (specifier.tag, self.enumeration(tag)) {
            bail!(self, name.span, "redefinition of '{}'", name.name);
        }
        let mut attributes = Attributes::default();
        self.read_attributes(&specifier.attributes, &mut attributes);
        let values = match specifier.is_scoped {
            true => self.scoped(|checker| checker.enumerators(written, fixed)),
            false => self.enumerators(written, fixed),
        };
        let kind = fixed.unwrap_or_else(|| self.underlying_type(&values, attributes.packed));
        let mut ty =
            self.apply_type_attributes(Type::int(kind), &attributes)?.int_kind().map_or(declared, with_underlying);
        if let Some(align) = attributes.aligned {
            ty = ty.aligned(align);
        }
        for &(name, value) in &values {
            if let Some(scope) = specifier.tag.filter(|_| self.is_cxx()) {
                let qualified = Name::new(&format!("{}::{}", scope.name, name.name));
                self.bind(Identifier { name: qualified, ..name }, Entity::Enumerator(ty, value));
            }
            if !specifier.is_scoped && (fixed.is_some() || self.is_cxx() || !self.model.fits(value, IntKind::Int)) {
                self.bind(name, Entity::Enumerator(ty, value));
            }
        }
        if let Some(name) = specifier.tag {
            self.bind_tag(name, ty);
        }
        let enumerators = values.into_iter().map(|(name, value)| (name.name, value)).collect();
        let enumeration = Arc::new(Enumeration { ty, enumerators });
        self.note_definition(tag, || crate::description::TagDefinition::Enumeration(enumeration.clone()));
        match &mut self.file {
            File::Building(unit) => unit.scope.bind(Key::Definition(tag), Binding::Enum(enumeration)),
            File::Built(_) => self.scopes.enumerations.push(enumeration),
        }
        Ok(ty)
    }

    /// Declares the enumerators with the types that they have until the closing brace.
    fn enumerators(&mut self, written: &[Enumerator], fixed: Option<IntKind>) -> Vec<(Identifier, i128)> {
        let mut values = Vec::with_capacity(written.len());
        let mut next = 0;
        for Enumerator { name, value } in written {
            let value = value.as_ref().and_then(|value| self.integer_constant(value).ok()).unwrap_or(next);
            let candidates = [IntKind::Int, IntKind::UnsignedInt, IntKind::LongLong, IntKind::UnsignedLongLong];
            let kind =
                fixed.or(candidates.into_iter().find(|&kind| self.model.fits(value, kind))).unwrap_or(IntKind::Int);
            if !self.model.fits(value, kind) {
                let ty = Type::int(kind);
                self.error(name.span, format!("enumerator value is not representable in the underlying type {ty}"));
            }
            match self.find_here(name.name) {
                None => self.bind(*name, Entity::Enumerator(Type::int(kind), value)),
                Some(Entity::Enumerator(..)) => {
                    self.error(name.span, format!("redefinition of enumerator '{}'", name.name));
                }
                Some(_) => {
                    self.redefinition(name.name, name.span, " as different kind of symbol");
                }
            }
            values.push((*name, value));
            next = value.wrapping_add(1);
        }
        values
    }

    fn underlying_type(&self, values: &[(Identifier, i128)], packed: bool) -> IntKind {
        use IntKind::{Int, Long, LongLong, Short, SignedChar};
        let fits_all = |kind: &IntKind| values.iter().all(|&(_, value)| self.model.fits(value, *kind));
        // A C++ enumeration promotes to `int` whenever it can.
        let signed = values.iter().any(|&(_, value)| value < 0) || self.is_cxx() && !packed && fits_all(&Int);
        let kinds = [SignedChar, Short, Int, Long, LongLong].into_iter().skip(if packed { 0 } else { 2 });
        kinds.map(|kind| if signed { kind } else { kind.to_unsigned() }).find(fits_all).unwrap_or(LongLong)
    }
}
