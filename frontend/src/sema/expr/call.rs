//! Function calls (C17 6.5.2.2).

use std::sync::Arc;

use super::{Assignment, Value};
use crate::hir::{self, Convention, ExprKind};
use crate::options::Standard;
use crate::sema::attributes::Usage;
use crate::sema::environment::{Entity, Global};
use crate::sema::{Checker, Reported, Result};
use crate::source::Span;
use crate::syntax::{self, Expr, Identifier};
use crate::target::{Feature, Features};
use crate::types::{FunctionType, Type, TypeKind};

/// The library functions that may return more than once, whether or not their declarations say so.
fn returns_twice(name: &str) -> bool {
    matches!(name.trim_start_matches('_'), "setjmp" | "sigsetjmp" | "savectx" | "vfork" | "getcontext")
}

/// The type of a parameter, if every function of this name that takes `count` arguments agrees on it.
fn parameter_type(callee: &Entity, count: usize, index: usize) -> Option<Type> {
    let candidates = match callee {
        Entity::Global(global) => std::slice::from_ref(global),
        Entity::Overloads(set) => set,
        _ => return None,
    };
    let mut types = candidates.iter().filter_map(|global| {
        let parameters = &global.ty.as_function()?.parameters;
        parameters.get(index).filter(|_| (count..=count + global.defaults.len()).contains(&parameters.len()))
    });
    types.next().copied().filter(|first| types.all(|other| other.same(*first)))
}

impl Checker<'_> {
    pub(super) fn call(&mut self, callee: &Expr, arguments: &[Expr], close: Span) -> Result<Value> {
        let syntax::ExprKind::Identifier(name) = callee.without_parentheses().kind else {
            let (callee, arguments) = (self.expr(callee), self.arguments(arguments));
            return self.call_value(callee?, None, arguments?, close);
        };
        let entity = match self.find(name.name) {
            Some(entity) if !self.is_host_only(&entity) => entity,
            _ if let Some(result) = self.builtin_call(name, arguments, close) => return result,
            _ if let Some(result) = self.intrinsic_call(name, arguments, close) => return result,
            Some(entity) => entity,
            None => self.implicit_declaration(name).inspect_err(|_| drop(self.arguments(arguments)))?,
        };
        let arguments = self.arguments_for(arguments, |index| parameter_type(&entity, arguments.len(), index))?;
        let global = match &entity {
            Entity::Overloads(set) => self.resolve_overload(name, set, &arguments)?,
            Entity::Global(global) => global.clone(),
            _ => return self.entity(&entity, name).and_then(|callee| self.call_value(callee, None, arguments, close)),
        };
        if let Some(result) = self.library_call(name, &global, &arguments, close) {
            return result;
        }
        self.require_callee_features(&global, name)?;
        let callee = self.use_global(&global, name)?;
        self.call_value(callee, Some(&global), arguments, close)
    }

    /// Whether device code must look past this entity for a built-in function of the same name.
    fn is_host_only(&self, entity: &Entity) -> bool {
        self.is_cuda()
            && match entity {
                Entity::Global(global) => !global.usage.on_device,
                Entity::Overloads(set) => set.iter().all(|global| !global.usage.on_device),
                _ => false,
            }
    }

    /// Checks every argument, leaving lvalues as they are.
    pub(in crate::sema) fn arguments(&mut self, written: &[Expr]) -> Result<Vec<Value>> {
        self.arguments_for(written, |_| None)
    }

    fn arguments_for(&mut self, written: &[Expr], wanted: impl Fn(usize) -> Option<Type>) -> Result<Vec<Value>> {
        let mut values = Vec::with_capacity(written.len());
        for (index, argument) in written.iter().enumerate() {
            let wanted = matches!(argument.kind, syntax::ExprKind::Braced(_)).then(|| wanted(index)).flatten();
            values.extend(self.expr_for(argument, wanted).map(|value| value.at(argument.start())));
        }
        if values.len() == written.len() { Ok(values) } else { Err(Reported) }
    }

    fn implicit_declaration(&mut self, Identifier { name, span }: Identifier) -> Result<Entity> {
        let looks_like_intrinsic = name.starts_with(['_', 'v', 's']) && name.len() > 5;
        let similar = looks_like_intrinsic.then(|| self.intrinsic_scope().suggest(&name)).flatten();
        let hint = similar.map_or(String::new(), |similar| format!("; did you mean '{similar}'?"));
        let library = self.library_type(&name);
        if name.starts_with("__builtin_") {
            bail!(self, span, "use of unknown builtin '{name}'{hint}");
        } else if self.is_cxx() || self.standard() >= Standard::C23 || self.function.is_none() {
            bail!(self, span, "use of undeclared identifier '{name}'{hint}");
        } else if self.standard() >= Standard::C99 {
            let subject =
                library.map_or(format!("function '{name}'"), |ty| format!("library function '{name}' with type {ty}"));
            let reason = "ISO C99 and later do not support implicit function declarations";
            warning!(self, ImplicitFunctionDeclaration, span, "call to undeclared {subject}; {reason}{hint}");
        }
        let ty = library.unwrap_or_else(|| {
            let (parameters, convention) = (Box::default(), Convention::C);
            let function =
                FunctionType { result: Type::INT, parameters, variadic: false, prototyped: false, convention };
            Type::new(TypeKind::Function(function))
        });
        let entity = Entity::Global(Arc::new(Global { usage: self.library_usage(&name), ..Global::new(name, ty) }));
        self.bind(Identifier { name, span }, entity.clone());
        Ok(entity)
    }

    fn require_callee_features(&mut self, callee: &Global, Identifier { name, span }: Identifier) -> Result<()> {
        let implied = |&feature: &Feature| Features::NONE.enable(feature, self.model.target.arch).iter().count();
        let missing = callee
            .usage
            .features
            .filter(|_| callee.usage.always_inline)
            .and_then(|needed| needed.without(self.target().features).iter().max_by_key(implied));
        if let (Some(feature), Some(caller), false) = (missing, &self.function, self.mode.dead) {
            let (feature, caller) = (feature.name(), caller.name);
            bail!(
                self,
                span,
                "always_inline function '{name}' requires target feature '{feature}', but would be inlined into \
                 function '{caller}' that is compiled without support for '{feature}'"
            );
        }
        Ok(())
    }

    /// On x86-64 a 32-byte vector travels in a register only with AVX, so both sides of a call must agree about AVX.
    fn require_same_vector_convention(
        &mut self,
        callee: Usage,
        result: Type,
        arguments: &[Value],
        span: Span,
    ) -> Result<()> {
        let callee_has_avx = callee.features.unwrap_or(self.model.target.features).has(Feature::Avx);
        if callee_has_avx == self.target().has(Feature::Avx) || callee.always_inline || self.mode.dead {
            return Ok(());
        }
        let passed = arguments.iter().map(|argument| ("argument", argument.ty)).chain([("return", result)]);
        for (role, ty) in passed {
            if ty.is_vector() && self.size_of(ty) == 32 {
                bail!(self, span, "AVX vector {role} of type {ty} without 'avx' enabled changes the ABI");
            }
        }
        Ok(())
    }

    /// Calls a function or a pointer to one. `declaration` is known for a direct call.
    pub(in crate::sema) fn call_value(
        &mut self,
        callee: Value,
        declaration: Option<&Global>,
        mut arguments: Vec<Value>,
        close: Span,
    ) -> Result<Value> {
        let (written, callee) = (callee.ty, self.read(callee)?);
        let span = callee.span;
        let Some(function) = callee.ty.pointee().and_then(Type::as_function) else {
            bail!(self, span, "called object type {written} is not a function or function pointer");
        };
        if function.convention == Convention::Kernel {
            bail!(self, span, "a __global__ function cannot be called from device code");
        } else if !function.result.is_void() {
            self.require_complete(function.result, span, "calling function with incomplete return type")?;
        }
        self.require_sve(function.result, span)?;
        let missing = function.parameters.len().saturating_sub(arguments.len());
        if let Some(defaults) = declaration.and_then(|it| it.defaults.get(it.defaults.len().checked_sub(missing)?..)) {
            arguments.extend(defaults.iter().map(|&(ty, bits)| self.make(ExprKind::Constant(bits), ty, close)));
        }
        let usage = declaration.map(|global| global.usage).unwrap_or_default();
        let converted = self.convert_arguments(function, &arguments, close)?;
        if declaration.is_some() {
            self.require_same_vector_convention(usage, function.result, &converted, span)?;
        }
        if let Some(format) = usage.format {
            self.warn_about_insecure_format(format, &converted);
            self.check_format(format, &arguments, &converted);
        }
        let call = hir::Call {
            callee: callee.id,
            arguments: converted.iter().map(|&argument| self.as_passed(argument).id).collect(),
            fixed_arguments: function.variadic.then_some(function.parameters.len() as u32),
            has_prototype: function.prototyped,
            convention: function.convention,
            is_noreturn: usage.noreturn,
            returns_twice: usage.returns_twice || declaration.is_some_and(|global| returns_twice(&global.identity)),
        };
        let returned = self.passed_type(function.result.unqualified());
        let result = self.make(ExprKind::Call(Box::new(call)), returned, span);
        let result = self.sve_conversion(result, function.result).unwrap_or(result);
        Ok(self.through_reference(result))
    }

    pub(in crate::sema) fn convert_arguments(
        &mut self,
        function: &FunctionType,
        arguments: &[Value],
        close: Span,
    ) -> Result<Vec<Value>> {
        if function.prototyped {
            self.check_argument_count(arguments, function.parameters.len(), function.variadic, close)?;
        }
        let mut converted = Vec::with_capacity(arguments.len());
        for (index, &argument) in arguments.iter().enumerate() {
            converted.extend(match function.parameters.get(index).filter(|_| function.prototyped) {
                Some(&parameter) => self.pass(argument, parameter),
                None => self.promote_argument(argument),
            });
        }
        if converted.len() == arguments.len() { Ok(converted) } else { Err(Reported) }
    }

    pub(in crate::sema) fn check_argument_count(
        &mut self,
        arguments: &[Value],
        expected: usize,
        variadic: bool,
        close: Span,
    ) -> Result<()> {
        let (have, at_least) = (arguments.len(), if variadic { "at least " } else { "" });
        if have < expected {
            bail!(self, close, "too few arguments to function call, expected {at_least}{expected}, have {have}");
        } else if have > expected && !variadic {
            bail!(
                self,
                arguments[expected].span,
                "too many arguments to function call, expected {expected}, have {have}"
            );
        }
        Ok(())
    }

    pub(in crate::sema) fn pass(&mut self, argument: Value, parameter: Type) -> Result<Value> {
        let Some(union) = self.record_of(parameter).filter(|record| record.is_transparent) else {
            return self.assign_convert(argument, parameter, Assignment::Passing);
        };
        let first = union.fields[0].ty.unqualified();
        if argument.ty.plain() == parameter.plain() {
            let member = self.subobject(argument, first, 0);
            return Ok(self.load(member));
        }
        let value = self.read(argument)?;
        let accepts = |member: Type| match (member.pointee(), value.ty.pointee()) {
            (Some(wanted), Some(given)) => given.is_void() || wanted.unqualified().compatible(given.unqualified()),
            _ => member.plain() == value.ty.plain(),
        };
        match union.fields.iter().any(|field| accepts(field.ty)) && self.size_of(value.ty) == self.size_of(first) {
            true => Ok(self.bitcast(value, first)),
            false => self.assign_convert(value, first, Assignment::Passing),
        }
    }
}
