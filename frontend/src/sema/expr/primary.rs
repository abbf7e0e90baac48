//! Identifiers as expressions.

use std::sync::Arc;

use super::Value;
use crate::hir::{self, Convention, ExprKind};
use crate::sema::environment::{Entity, Global};
use crate::sema::scope::Variable;
use crate::sema::unit::symbol_kind;
use crate::sema::{Binding, Checker, File, Key, Reported, Result};
use crate::source::Span;
use crate::symbol::{Linkage, Symbol};
use crate::syntax::{self, Expr, Identifier};
use crate::types::Type;

impl Checker<'_> {
    pub(in crate::sema) fn identifier(&mut self, name: Identifier) -> Result<Value> {
        if let Some(&Entity::Variable(index)) = self.scopes.ordinary.get(name.name) {
            return Ok(self.variable(index, name.span));
        }
        match self.find(name.name) {
            Some(entity) => self.entity(&entity, name),
            None => self.undeclared(name),
        }
    }

    pub(super) fn entity(&mut self, entity: &Entity, name: Identifier) -> Result<Value> {
        let Identifier { name: text, span } = name;
        match entity {
            Entity::Variable(index) => Ok(self.variable(*index, span)),
            Entity::Enumerator(ty, value) => Ok(self.integer(*value, *ty, span)),
            Entity::Global(global) => self.use_global(global, name),
            Entity::Overloads(set) if set.len() == 1 => self.use_global(&set[0], name),
            Entity::Overloads(_) => {
                bail!(self, span, "reference to overloaded function could not be resolved; did you mean to call it?")
            }
            Entity::Typedef(_) => bail!(self, span, "unexpected type name '{text}': expected expression"),
            Entity::Namespace => bail!(self, span, "unexpected namespace name '{text}': expected expression"),
            Entity::Invalid => Err(Reported),
        }
    }

    fn undeclared(&mut self, Identifier { name, span }: Identifier) -> Result<Value> {
        let function = self.function.as_ref().map(|function| (function.name, function.ty));
        match name.as_str() {
            "__func__" | "__FUNCTION__" => Ok(self.text_object(function.map_or("", |(name, _)| name.as_str()), span)),
            "__PRETTY_FUNCTION__" => {
                Ok(self.text_object(&function.map_or("top level".into(), |(name, ty)| ty.declaring(&name)), span))
            }
            "__null" if self.is_cxx() => Ok(self.integer(0, self.model.ptrdiff_type(), span)),
            text if self.intrinsic_scope().contains(text) || crate::sema::has_builtin(text, self.options) => {
                bail!(self, span, "builtin functions must be directly called")
            }
            _ => match self.similar_local(name) {
                Some(similar) => bail!(self, span, "use of undeclared identifier '{name}'; did you mean '{similar}'?"),
                None => bail!(self, span, "use of undeclared identifier '{name}'"),
            },
        }
    }

    pub(in crate::sema) fn variable(&mut self, index: usize, span: Span) -> Value {
        self.scopes.variables[index].uses.mentions += 1;
        let Variable { ty, local, value, .. } = self.scopes.variables[index];
        if ty.is_variable_length() {
            let pointer = self.local_object(local, ty.pointer(), span);
            let pointer = self.load(pointer);
            return self.dereference(pointer);
        }
        let mut object = self.local_object(local, ty, span);
        object
            .place
            .iter_mut()
            .filter(|_| ty.is_scalar() || ty.is_vector())
            .for_each(|place| place.variable = Some(index as u32));
        self.holding(object, value)
    }

    /// The variable that an expression names, if it is no more than a name.
    pub(in crate::sema) fn named_variable(&self, expr: &Expr) -> Option<Variable> {
        Some(self.scopes.variables[self.variable_index(expr)?])
    }

    pub(super) fn variable_index(&self, expr: &Expr) -> Option<usize> {
        let syntax::ExprKind::Identifier(name) = expr.without_parentheses().kind else { return None };
        let &Entity::Variable(index) = self.scopes.ordinary.get(name.name)? else { return None };
        Some(index)
    }

    /// Finishes a named object: one that is `const` is read without a load, and a reference is followed.
    #[inline(always)]
    fn holding(&mut self, mut object: Value, value: Option<u128>) -> Value {
        if let (Some(bits), Some(place)) = (value, &mut object.place) {
            let constant = self.make(ExprKind::Constant(bits), object.ty, object.span).id;
            self.body.folded.insert(constant);
            place.contents = Some(constant);
        }
        self.through_reference(object)
    }

    pub(super) fn use_global(&mut self, global: &Global, Identifier { name, span }: Identifier) -> Result<Value> {
        let reason = |message: crate::Name| if message.is_empty() { String::new() } else { format!(": {message}") };
        if let Some(message) = global.usage.unavailable {
            bail!(self, span, "'{name}' is unavailable{}", reason(message));
        }
        if let Some(message) =
            global.usage.deprecated.filter(|_| self.own_declaration().is_none_or(|own| own.usage.deprecated.is_none()))
        {
            warning!(self, DeprecatedDeclarations, span, "'{name}' is deprecated{}", reason(message));
        }
        if self.is_cuda() && !global.usage.on_device && !self.mode.dead {
            let kind = if global.ty.is_function() { "function" } else { "variable" };
            let is_kernel = self.function.as_ref().is_some_and(|it| it.signature.convention == Convention::Kernel);
            let user = if is_kernel { "__global__" } else { "__device__" };
            bail!(self, span, "reference to __host__ {kind} '{name}' in {user} function");
        }
        Ok(self.global_object(global, span))
    }

    /// The declaration of the function being checked.
    pub(super) fn own_declaration(&self) -> Option<Arc<Global>> {
        if let Entity::Global(global) = self.find(self.function.as_ref()?.name)? { Some(global) } else { None }
    }

    pub(in crate::sema) fn global_object(&mut self, global: &Global, span: Span) -> Value {
        let address = self.node(ExprKind::SymbolAddress(self.symbol(global)), hir::Type::Pointer);
        let ty = self.completed(global.ty);
        let object = Value::object(address, ty, global.align.unwrap_or_else(|| self.align_of(ty)), span);
        self.holding(object, global.value)
    }

    pub(in crate::sema) fn symbol(&self, global: &Global) -> Symbol {
        let foreign = || self.foreign_symbol(global.identity, global.ty);
        global.symbol.unwrap_or_else(|| match &self.file {
            // A provisional symbol, with what constant evaluation needs. The end of the unit replaces it.
            File::Building(unit) => unit.by_identity.get(&global.identity).map_or_else(foreign, |&index| {
                let entry = &unit.linked[index];
                let linkage =
                    if entry.link.weak || entry.link.weak_reference { Linkage::Weak } else { Linkage::External };
                Symbol { kind: symbol_kind(entry.ty, entry.is_thread_local, &entry.link), linkage, ..foreign() }
            }),
            File::Built(_) if let Some(Binding::Symbol(symbol)) = self.lookup(Key::Symbol(global.identity)) => symbol,
            File::Built(_) => foreign(),
        })
    }

    /// What `__alignof__` gives for an expression that names a variable or a member.
    pub(super) fn declared_alignment(&mut self, written: &Expr, value: Value) -> Option<u32> {
        match &written.without_parentheses().kind {
            syntax::ExprKind::Identifier(_) if !value.ty.is_array() => value.place.map(|place| place.align),
            syntax::ExprKind::Identifier(_) => {
                let (align, natural) = (value.place?.align, self.object_alignment(value.ty, None));
                (align != natural).then_some(align)
            }
            syntax::ExprKind::Member { base, member, arrow } => {
                let base = self.unevaluated(base).ok()?.ty;
                let record: Type = if *arrow { crate::sema::decl::decayed(base).pointee()? } else { base };
                Some(self.find_field(record, member.name)?.align)
            }
            _ => None,
        }
    }
}
