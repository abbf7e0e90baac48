//! Declarations (C17 6.7): what is common to every scope.

mod declarator;
mod enumeration;
mod global;
mod local;
mod record;
mod specifiers;

pub(super) use declarator::{Declared, adjusted, decayed};
pub(super) use specifiers::Specified;

use super::environment::Entity;
use super::{Checker, Result};
use crate::hir::StmtId;
use crate::syntax::{
    self, Declaration, Declarator, Derivation, Identifier, InitDeclarator, Keyword, Parameters, StaticAssert,
    TypeSpecifier,
};
use crate::types::Type;

impl Checker<'_> {
    /// Declares everything in a declaration, and appends the statements that initialise automatic objects.
    pub(super) fn declaration(&mut self, declaration: &Declaration, statements: &mut Vec<StmtId>) {
        let Declaration { specifiers, declarators } = declaration;
        if declarators.is_empty() && self.forward_declaration(specifiers) {
            return;
        }
        let specified = self.specifiers(specifiers);
        statements.append(&mut self.body.lengths);
        let declares_tag = matches!(specifiers.named, Some(TypeSpecifier::Record(_) | TypeSpecifier::Enum(_)));
        if declarators.is_empty() && !declares_tag && !specified.ty.is_some_and(Type::is_error) {
            warning!(self, MissingDeclarations, specifiers.span, "declaration does not declare anything");
        }
        for item in declarators {
            let Some(name) = item.declarator.name else { continue };
            if self.init_declarator(&specified, item, name, statements).is_err() && self.find_here(name.name).is_none()
            {
                let is_typedef = specified.storage == Some(Keyword::Typedef);
                self.bind(name, if is_typedef { Entity::Typedef(Type::ERROR) } else { Entity::Invalid });
            }
        }
    }

    fn init_declarator(
        &mut self,
        specified: &Specified,
        item: &InitDeclarator,
        name: Identifier,
        statements: &mut Vec<StmtId>,
    ) -> Result<()> {
        let declared = match specified.ty {
            Some(_) => self.declarator(specified, &item.declarator)?,
            None => self.deduced_declarator(specified, item, name)?,
        };
        statements.append(&mut self.body.lengths);
        let ty = declared.ty;
        if item.initializer.is_some() && (ty.is_function() || specified.storage == Some(Keyword::Typedef)) {
            bail!(self, name.span, "illegal initializer (only variables can be initialized)");
        }
        if specified.inline && !ty.is_function() && !self.is_cxx() {
            self.error(name.span, "'inline' can only appear on functions");
        }
        if specified.noreturn && !ty.is_function() {
            self.error(name.span, "'_Noreturn' can only appear on functions");
        }
        self.check_alignment_specifier(specified, ty, name);
        self.refuse_parameter_forms(&item.declarator);
        if specified.storage == Some(Keyword::Typedef) {
            self.typedef(name, &declared)
        } else if self.at_file_scope() {
            self.global(specified, declared, name, item)
        } else {
            self.local(specified, declared, name, item, statements)
        }
    }

    fn check_alignment_specifier(&mut self, specified: &Specified, ty: Type, name: Identifier) {
        let Some(requested) = specified.alignas else { return };
        let natural = self.align_of(ty);
        if ty.is_function() || specified.storage == Some(Keyword::Typedef) {
            self.error(name.span, "'_Alignas' attribute only applies to variables and fields");
        } else if requested < natural {
            self.error(
                name.span,
                format!("requested alignment is less than minimum alignment of {natural} for type {ty}"),
            );
        }
    }

    /// Refuses the parts of a declarator that belong only in a prototype or in a function definition.
    fn refuse_parameter_forms(&mut self, declarator: &Declarator) {
        for derivation in &declarator.derivations {
            let message = match derivation {
                Derivation::Array { is_static: true, .. } => {
                    "'static' used in array declarator outside of function prototype"
                }
                Derivation::Array { qualifiers, .. } if !qualifiers.is_empty() => {
                    "type qualifier used in array declarator outside of function prototype"
                }
                Derivation::Function(Parameters::Identifiers(names)) if !names.is_empty() => {
                    "a parameter list without types is only allowed in a function definition"
                }
                _ => continue,
            };
            self.error(declarator.span, message);
        }
    }

    fn typedef(&mut self, name: Identifier, declared: &Declared) -> Result<()> {
        let mut ty = declared.ty;
        if let Some(align) = declared.attributes.aligned {
            ty = ty.aligned(align);
        }
        if declared.attributes.transparent_union {
            self.make_transparent(ty, name.span);
        }
        match self.find_here(name.name) {
            Some(Entity::Typedef(old)) if !self.completed(old).same(ty) && !old.is_error() => {
                let old = old.canonical();
                self.error(name.span, format!("typedef redefinition with different types ({ty} vs {old})"));
                return Err(self.note(self.declaration_of(name.name), "previous definition is here"));
            }
            None | Some(Entity::Typedef(_) | Entity::Invalid) => {}
            Some(_) => return Err(self.redefinition(name.name, name.span, " as different kind of symbol")),
        }
        if ty.is_variably_modified() {
            self.open_guard("VLA typedef", name.span);
        }
        self.bind(name, Entity::Typedef(ty.named(name.name)));
        Ok(())
    }

    pub(super) fn static_assert(&mut self, assertion: &StaticAssert) {
        let span = assertion.condition.start();
        let Ok(value) = self.rvalue(&assertion.condition) else { return };
        match self.integer_value(value) {
            None => self.error(span, "static assertion expression is not an integral constant expression"),
            Some(0) => match &assertion.message {
                Some(message) => {
                    self.error(span, format!("static assertion failed: {}", String::from_utf8_lossy(&message.bytes)))
                }
                None => self.error(span, "static assertion failed"),
            },
            Some(_) => return,
        };
    }

    /// The type in a cast, `sizeof` or the like. The caller runs `body.lengths`.
    pub(super) fn type_name(&mut self, name: &syntax::TypeName) -> Result<Type> {
        let specified = self.specifiers(&name.specifiers);
        if specified.storage.is_some() || specified.ty.is_none() {
            bail!(self, name.specifiers.span, "type name does not allow storage class to be specified");
        }
        Ok(self.declarator(&specified, &name.declarator)?.ty)
    }
}
