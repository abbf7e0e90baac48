//! Calls of vendor intrinsics, and the mapping between C types and those of the catalogue.

use super::Value;
use crate::Name;
use crate::hir::{ExprId, ExprKind, Place};
use crate::intrinsics::{self, Call, Catalogues, Class, Direct, Element, ImmediateCall, Judge, Scope};
use crate::sema::decl::decayed;
use crate::sema::{Binding, Checker, File, Key, Result};
use crate::source::Span;
use crate::syntax::{Expr, Identifier};
use crate::target::Arch;
use crate::types::{FloatKind, IntKind, Qualifiers, ScalableElement, ScalableType, Type, TypeKind, VectorFlavor};
use crate::with_stack_room;

impl<'a> Checker<'a> {
    pub(in crate::sema) fn intrinsic_scope(&self) -> Scope {
        let arch = self.model.target.arch;
        match self.lookup(Key::Catalogues) {
            Some(Binding::Catalogues(catalogues)) => Scope { arch, catalogues },
            _ => Scope { arch, catalogues: Catalogues::built_in(arch, self.options.language.language) },
        }
    }

    fn judge(&self) -> &'a dyn Judge {
        match self.file {
            File::Built(environment) => environment.judge(),
            File::Building(_) => &Direct,
        }
    }

    /// Checks a call if the name is that of an intrinsic.
    pub(super) fn intrinsic_call(
        &mut self,
        name: Identifier,
        arguments: &[Expr],
        close: Span,
    ) -> Option<Result<Value>> {
        let scope = self.intrinsic_scope();
        scope.contains(&name.name).then(|| self.resolved_call(scope, name, arguments, close))
    }

    fn resolved_call(&mut self, scope: Scope, name: Identifier, written: &[Expr], close: Span) -> Result<Value> {
        let (arguments, span) = (self.arguments(written)?, name.span);
        // A name with one meaning resolves whatever its arguments, so their types are kept out of the question.
        let is_overloaded = scope.candidates(&name.name).nth(1).is_some();
        let types = arguments.iter().filter(|_| is_overloaded).map(|argument| {
            let ty = self.passed_type(decayed(argument.ty));
            self.catalogue_type(ty)
        });
        let types = types.collect();
        let intrinsic = self.judge().resolve(Call { name: name.name, scope, arguments: types }).map_err(|error| {
            let reported = self.error(span, error.message);
            error
                .note
                .map_or(reported, |note| self.note(error.argument.map_or(span, |index| arguments[index].span), note))
        })?;
        let signature = intrinsic.signature();
        self.check_argument_count(&arguments, signature.parameters.len(), false, close)?;
        let (mut converted, mut values) = (Vec::with_capacity(arguments.len()), Vec::new());
        for (&argument, parameter) in arguments.iter().zip(&signature.parameters) {
            let ty = self.c_type(&parameter.ty, span)?;
            if parameter.immediate.is_none() {
                converted.push(self.pass(argument, ty)?.id);
                continue;
            }
            let argument = self.read(argument)?;
            let value = self.integer_value(argument);
            if value.is_none() && self.may_postpone(argument) {
                warning!(
                    self,
                    ImmediateParameter,
                    argument.span,
                    "taking an immediate from a parameter is a vcc extension"
                );
                converted.push(self.pass(argument, ty)?.id);
                values.push(parameter.immediate.as_ref().map(|accepted| accepted.highest().into()));
                continue;
            }
            converted.push(self.integer(value.unwrap_or(0), ty, argument.span).id);
            values.push(value);
        }
        if !values.is_empty() {
            let verdict = self.judge().check_immediates(ImmediateCall { intrinsic, values });
            verdict.map_err(|error| self.error(arguments[error.argument].span, error.message))?;
        }
        if let (Err(message), false) = (intrinsic.check_features(&self.target()), self.mode.dead) {
            return Err(self.error(span, message));
        }
        let result = self.c_type(&signature.result, span)?;
        Ok(self.make(ExprKind::Intrinsic(intrinsic, converted), result, span))
    }

    /// Whether an immediate that is not constant may become so when its function is inlined, and be checked then.
    fn may_postpone(&self, argument: Value) -> bool {
        let is_wrapper = self.function.as_ref().is_some_and(|function| function.is_inline_wrapper);
        is_wrapper
            && !self.options.language.strict_immediates
            && argument.ty.is_integer()
            && self.follows_from_parameters(argument.id)
    }

    fn follows_from_parameters(&self, id: ExprId) -> bool {
        let operands: &[ExprId] = match self.body.exprs[id].kind {
            ExprKind::Constant(_) => &[],
            ExprKind::Load(Place { address, is_volatile: false, .. }) => {
                let mut parameters = self.scopes.variables.iter().filter(|variable| variable.is_parameter);
                return parameters
                    .any(|parameter| self.body.exprs[address].kind == ExprKind::LocalAddress(parameter.local));
            }
            ExprKind::Convert(only) | ExprKind::Unary(_, only) | ExprKind::Not(only) => &[only],
            ExprKind::Binary(_, left, right)
            | ExprKind::Compare(_, left, right)
            | ExprKind::And(left, right)
            | ExprKind::Or(left, right) => &[left, right],
            ExprKind::Conditional { condition, then, otherwise } => &[condition, then, otherwise],
            _ => return false,
        };
        operands.iter().all(|&operand| with_stack_room(|| self.follows_from_parameters(operand)))
    }

    fn element_type(&self, element: Element) -> Type {
        let is_arm = matches!(self.model.target.arch, Arch::Arm | Arch::AArch64);
        match element {
            Element::Bool => Type::BOOL,
            Element::Char => Type::CHAR,
            Element::P8 | Element::P16 | Element::P64 if self.model.target.arch == Arch::Arm => {
                self.model.int_of_width(element.bits(), true).map_or(Type::INT, Type::int)
            }
            Element::LongLong => Type::int(IntKind::LongLong),
            Element::UnsignedLongLong => Type::int(IntKind::UnsignedLongLong),
            Element::F16 => Type::float(if is_arm { FloatKind::Fp16 } else { FloatKind::Float16 }),
            Element::Bf16 => Type::float(FloatKind::BFloat16),
            Element::F32 => Type::FLOAT,
            Element::F64 => Type::DOUBLE,
            _ => self.model.int_of_width(element.bits(), element.class() == Class::Signed).map_or(Type::INT, Type::int),
        }
    }

    fn c_type(&mut self, ty: &intrinsics::Type, span: Span) -> Result<Type> {
        use intrinsics::Type as Catalogue;
        let scalable = |element| Type::new(TypeKind::Scalable(ScalableType { element, count: 1 }));
        if let Some(tag) = ty.tag() {
            return match self.find_tag(Name::new(&tag)) {
                Some(record) if self.is_complete(record) => Ok(record),
                _ => bail!(self, span, "this intrinsic needs the definition of 'struct {tag}'"),
            };
        }
        Ok(match ty {
            Catalogue::Void | Catalogue::Record(..) => Type::VOID,
            Catalogue::Scalar(element) => self.element_type(*element),
            Catalogue::Vector(element, lanes) => {
                let flavor = match self.model.target.arch {
                    Arch::X86_64 | Arch::Nvptx64 => VectorFlavor::Gnu,
                    _ if element.class() == Class::Polynomial => VectorFlavor::NeonPolynomial,
                    _ => VectorFlavor::Neon,
                };
                self.element_type(*element).vector((*lanes).into(), flavor)
            }
            Catalogue::Scalable(element) => scalable(match self.element_type(*element).float_kind() {
                Some(kind) => ScalableElement::Float(kind),
                None => ScalableElement::Int { bits: element.bits() as u8, signed: element.class() == Class::Signed },
            }),
            Catalogue::Predicate => scalable(ScalableElement::Predicate),
            Catalogue::Counter => scalable(ScalableElement::Counter),
            Catalogue::Tuple(member, count) => {
                let member = self.c_type(member, span)?.as_scalable();
                member.map_or(Type::ERROR, |member| {
                    Type::new(TypeKind::Scalable(ScalableType { count: *count, ..member }))
                })
            }
            Catalogue::Pointer { pointee, is_const } => self
                .c_type(pointee, span)?
                .qualified(if *is_const { Qualifiers::CONST } else { Qualifiers::NONE })
                .pointer(),
        })
    }

    fn catalogue_element(&self, ty: Type) -> Option<Element> {
        use Element::{Bf16, Bool, Char, F16, F32, F64, LongLong, UnsignedLongLong};
        use Element::{S8, S16, S32, S64, S128, U8, U16, U32, U64, U128};
        let ty = match (ty.int_kind(), ty.float_kind()) {
            (_, Some(FloatKind::Float16 | FloatKind::Fp16)) => return Some(F16),
            (Some(kind), _) => Type::int(kind),
            _ => ty.plain(),
        };
        let sized = [S8, S16, S32, S64, S128, U8, U16, U32, U64, U128];
        let exact = sized.into_iter().chain([Bool, Char, LongLong, UnsignedLongLong, Bf16, F32, F64]);
        let same_shape = |element: &Element| {
            element.bits() == self.width(ty) && (element.class() == Class::Signed) == self.is_signed(ty)
        };
        exact
            .into_iter()
            .find(|&element| self.element_type(element) == ty)
            .or_else(|| sized.into_iter().find(same_shape))
    }

    fn catalogue_type(&self, ty: Type) -> Option<intrinsics::Type> {
        use intrinsics::Type as Catalogue;
        Some(match *ty.kind() {
            TypeKind::Void => Catalogue::Void,
            TypeKind::Pointer(pointee) => Catalogue::Pointer {
                pointee: Box::new(self.catalogue_type(pointee).unwrap_or(Catalogue::Void)),
                is_const: pointee.is_const(),
            },
            TypeKind::Vector(vector) => {
                Catalogue::Vector(self.catalogue_element(vector.element)?, vector.lanes.try_into().ok()?)
            }
            TypeKind::Scalable(ScalableType { element, count }) => {
                let member = match self.scalable_element(element) {
                    Some(lane) => Catalogue::Scalable(self.catalogue_element(lane)?),
                    None if element == ScalableElement::Predicate => Catalogue::Predicate,
                    None => Catalogue::Counter,
                };
                if count == 1 { member } else { Catalogue::Tuple(Box::new(member), count) }
            }
            TypeKind::Record(tag) => Catalogue::Record(tag.name?.as_str().into(), Box::new(Catalogue::Void)),
            _ => Catalogue::Scalar(self.catalogue_element(ty)?),
        })
    }
}
