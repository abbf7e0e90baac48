//! Declarators: pointers, references, arrays and functions (C17 6.7.6).

use super::Specified;
use super::specifiers::qualifier;
use crate::hir::{self, Convention};
use crate::options::Standard;
use crate::sema::attributes::Attributes;
use crate::sema::environment::Entity;
use crate::sema::expr::Value;
use crate::sema::scope::Variable;
use crate::sema::{Checker, Mode, Reported, Result};
use crate::source::Span;
use crate::syntax::{
    ArrayLength, Declarator, Derivation, Expr, Identifier, InitDeclarator, Initializer, Keyword, Parameter, Parameters,
    QualifierList,
};
use crate::types::{FunctionType, Length, Qualifiers, Type, TypeKind};

/// What a declarator and its specifiers declare.
pub(in crate::sema) struct Declared {
    pub ty: Type,
    pub attributes: Attributes,
    /// For a function with a prototype: the types of its parameters, adjusted but still qualified.
    pub parameters: Vec<Type>,
    /// Whether a parameter has an array length that is computed on entry.
    pub has_variable_parameters: bool,
    /// The initialiser, where it had to be checked in order to find the type.
    pub deduced_from: Option<Value>,
}

fn qualifiers(list: &QualifierList) -> Qualifiers {
    list.iter().fold(Qualifiers::NONE, |all, &keyword| all | qualifier(keyword))
}

impl Checker<'_> {
    pub(in crate::sema) fn declarator(&mut self, specified: &Specified, declarator: &Declarator) -> Result<Declared> {
        let Some(base) = specified.ty else { bail!(self, declarator.span, "'auto' not allowed here") };
        self.derive(base, specified, declarator)
    }

    fn derive(&mut self, base: Type, specified: &Specified, declarator: &Declarator) -> Result<Declared> {
        let mut attributes = specified.attributes.clone();
        self.read_attributes(&declarator.attributes, &mut attributes);
        let ty = self.apply_type_attributes(base, &attributes)?;
        if ty.is_error() {
            return Err(Reported);
        }
        let mut declared =
            Declared { ty, attributes, parameters: Vec::new(), has_variable_parameters: false, deduced_from: None };
        let span = declarator.span;
        for derivation in declarator.derivations.iter().rev() {
            let ty = declared.ty;
            if ty.depth() >= self.options.nesting_limit() {
                bail!(self, span, "{}", self.options.nested_too_deeply("type"));
            }
            declared.ty = match derivation {
                Derivation::Pointer(_) if ty.referent().is_some() => {
                    bail!(self, span, "declared as a pointer to a reference of type {ty}")
                }
                Derivation::Pointer(list) => self.qualify(ty.pointer(), qualifiers(list), span)?,
                Derivation::Reference if ty.is_void() => bail!(self, span, "cannot form a reference to 'void'"),
                Derivation::Reference => Type::new(TypeKind::Reference(ty.referent().unwrap_or(ty))),
                Derivation::Array { length, .. } => self.array_type(ty, length, declarator)?,
                Derivation::Function(parameters) => self.function_type(&mut declared, parameters, span)?,
            };
        }
        if let Some(convention) = declared.attributes.convention {
            declared.ty = with_convention(declared.ty, convention);
        }
        if specified.constexpr {
            declared.ty = declared.ty.qualified(Qualifiers::CONST);
        }
        Ok(declared)
    }

    /// `auto` and `__auto_type`: finds the type that makes the declarator match the initialiser.
    pub(super) fn deduced_declarator(
        &mut self,
        specified: &Specified,
        item: &InitDeclarator,
        name: Identifier,
    ) -> Result<Declared> {
        let Some(Initializer::Expr(initializer)) = &item.initializer else {
            bail!(
                self,
                name.span,
                "declaration of variable '{}' with deduced type 'auto' requires an initializer",
                name.name
            );
        };
        let value = self.expr(initializer)?;
        let mut ty = match item.declarator.derivations.first() {
            Some(Derivation::Reference) => value.ty,
            _ => decayed(value.ty).unqualified(),
        };
        for derivation in &item.declarator.derivations {
            ty = match (derivation, ty.pointee()) {
                (Derivation::Reference, _) => ty,
                (Derivation::Pointer(_), Some(pointee)) => pointee,
                _ => {
                    bail!(self, name.span, "variable '{}' has incompatible initializer of type {}", name.name, value.ty)
                }
            };
        }
        let declared = self.derive(ty.qualified(specified.qualifiers), specified, &item.declarator)?;
        Ok(Declared { deduced_from: Some(value), ..declared })
    }

    fn array_type(&mut self, element: Type, length: &ArrayLength, declarator: &Declarator) -> Result<Type> {
        let span = declarator.span;
        let subject = || declarator.name.map_or("type name".into(), |name| format!("'{}'", name.name));
        match element.kind() {
            TypeKind::Function(_) => {
                bail!(self, span, "{} declared as array of functions of type {element}", subject())
            }
            TypeKind::Reference(_) => {
                bail!(self, span, "{} declared as array of references of type {element}", subject())
            }
            TypeKind::Scalable(_) => bail!(self, span, "array has sizeless element type {element}"),
            _ => self.require_complete(element, span, "array has incomplete element type")?,
        }
        let layout = self.layout(element);
        if let Some(layout) = layout.filter(|layout| layout.size % u64::from(layout.align) != 0) {
            let (size, align) = (layout.size, layout.align);
            bail!(
                self,
                span,
                "size of array element of type {element} ({size} bytes) isn't a multiple of its \
                 alignment ({align} bytes)"
            );
        }
        let length = match length {
            ArrayLength::Unspecified => Length::Unknown,
            ArrayLength::Star if self.mode.prototype => Length::Star,
            ArrayLength::Star => bail!(self, span, "star modifier used outside of function prototype"),
            ArrayLength::Given(length) => self.array_length(length, subject)?,
        };
        if let (Length::Fixed(count), Some(layout)) = (length, layout)
            && layout.size.checked_mul(count).is_none_or(|size| size > self.model.size_limit())
        {
            bail!(self, span, "array is too large ({count} elements)");
        }
        Ok(element.array(length))
    }

    fn array_length(&mut self, length: &Expr, subject: impl Fn() -> String) -> Result<Length> {
        let value = self.rvalue(length)?;
        let span = length.start();
        if !value.ty.is_integer() {
            bail!(self, span, "size of array has non-integer type {}", value.ty);
        }
        // Where it is known, a length that is not strictly constant is folded: the array behaves the same either way.
        match self.integer_value(value) {
            Some(..0) if self.is_signed(value.ty) => {
                bail!(self, span, "{} declared as an array with a negative size", subject())
            }
            Some(count) => Ok(Length::Fixed(u64::try_from(count).unwrap_or(u64::MAX))),
            None if self.mode.prototype => Ok(Length::Star),
            None if self.function.is_none() => {
                bail!(self, span, "variable length array declaration not allowed at file scope")
            }
            None => {
                let count = self.convert(value, self.model.size_type());
                let (local, store) = self.store_in_temporary(count);
                let nameless = crate::syntax::Identifier { name: crate::name!(""), span };
                self.note_variable(nameless, count.ty, crate::description::Storage::Length(local));
                let store = self.body.stmts.push(hir::Stmt::Expr(store));
                self.body.lengths.push(store);
                Ok(Length::Variable(local.raw()))
            }
        }
    }

    fn function_type(&mut self, declared: &mut Declared, parameters: &Parameters, span: Span) -> Result<Type> {
        let result = declared.ty;
        if result.is_array() || result.is_function() {
            bail!(
                self,
                span,
                "function cannot return {} type {result}",
                if result.is_array() { "array" } else { "function" }
            );
        }
        declared.parameters.clear();
        declared.has_variable_parameters = false;
        let (variadic, prototyped) = match parameters {
            Parameters::Identifiers(names) => {
                (false, names.is_empty() && (self.is_cxx() || self.standard() >= Standard::C23))
            }
            Parameters::Prototype { parameters, variadic } => {
                let mode = Mode { prototype: true, ..self.mode };
                self.in_mode(mode, |checker| checker.scoped(|checker| checker.prototype(declared, parameters)))?;
                (*variadic, true)
            }
        };
        let kept = |ty: &Type| if ty.is_atomic() { ty.with_qualifiers(Qualifiers::ATOMIC) } else { ty.unqualified() };
        let parameters = declared.parameters.iter().map(kept).collect();
        let function = FunctionType { result, parameters, variadic, prototyped, convention: Convention::C };
        Ok(Type::new(TypeKind::Function(function)))
    }

    fn prototype(&mut self, declared: &mut Declared, parameters: &[Parameter]) -> Result<()> {
        let mut outcome = Ok(());
        let variable_count = self.scopes.variables.len();
        for (index, parameter) in parameters.iter().enumerate() {
            let Ok(written) = self.parameter_type(parameter) else {
                outcome = Err(Reported);
                continue;
            };
            let Declarator { name, span, .. } = parameter.declarator;
            if written.is_void() {
                match name {
                    None if parameters.len() == 1 => break,
                    None => bail!(self, span, "'void' must be the first and only parameter if specified"),
                    Some(_) => bail!(self, span, "argument may not have 'void' type"),
                }
            }
            let ty = adjusted(written, &parameter.declarator);
            declared.has_variable_parameters |= written.is_variably_modified();
            declared.parameters.push(ty);
            let Some(name) = name else { continue };
            if matches!(self.find_here(name.name), Some(Entity::Variable(_))) {
                self.error(name.span, format!("redefinition of parameter '{}'", name.name));
            } else if index + 1 < parameters.len() {
                let local = self.new_local(ty);
                self.bind_variable(Variable::new(name, ty, local));
            }
        }
        self.scopes.variables.truncate(variable_count);
        outcome
    }

    /// A parameter's type as written.
    pub(in crate::sema) fn parameter_type(&mut self, parameter: &Parameter) -> Result<Type> {
        let specified = self.specifiers(&parameter.specifiers);
        if specified.storage.is_some_and(|storage| storage != Keyword::Register) {
            bail!(self, parameter.specifiers.span, "invalid storage class specifier in function declarator");
        }
        let mut inner = parameter.declarator.derivations.iter().skip(1);
        if inner.any(|derivation| matches!(derivation, Derivation::Array { is_static: true, .. })) {
            bail!(self, parameter.declarator.span, "'static' used in non-outermost array type derivation");
        }
        Ok(self.declarator(&specified, &parameter.declarator)?.ty)
    }
}

/// The pointer that an array or a function becomes as a value.
pub(in crate::sema) fn decayed(ty: Type) -> Type {
    match *ty.kind() {
        TypeKind::Array(element, _) => element.pointer(),
        TypeKind::Function(_) => ty.pointer(),
        _ => ty,
    }
}

/// The type of a parameter that was declared with type `written` (C17 6.7.6.3p7).
pub(in crate::sema) fn adjusted(written: Type, declarator: &Declarator) -> Type {
    match declarator.derivations.first() {
        Some(Derivation::Array { qualifiers: list, .. }) => decayed(written).qualified(qualifiers(list)),
        _ => decayed(written),
    }
}

fn with_convention(ty: Type, convention: Convention) -> Type {
    match ty.kind() {
        TypeKind::Function(function) => Type::new(TypeKind::Function(FunctionType { convention, ..function.clone() })),
        TypeKind::Pointer(pointee) => with_convention(*pointee, convention).pointer().qualified(ty.qualifiers()),
        TypeKind::Array(element, length) => with_convention(*element, convention).array(*length),
        _ => ty,
    }
}
