//! Objects and functions declared in a block.

use std::sync::Arc;

use super::global::label_name;
use super::{Declared, Specified};
use crate::Name;
use crate::description::Storage;
use crate::hir::{self, ExprKind, LocalId, Stmt, StmtId};
use crate::options::Optimization;
use crate::sema::environment::{Entity, Global};
use crate::sema::scope::Variable;
use crate::sema::unit::{is_read_only, symbol_kind};
use crate::sema::{Binding, Checker, Key, Result};
use crate::source::Span;
use crate::symbol::{AddressSpace, Linkage, Symbol};
use crate::syntax::{Identifier, InitDeclarator, Initializer, Keyword};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn local(
        &mut self,
        specified: &Specified,
        declared: Declared,
        name: Identifier,
        item: &InitDeclarator,
        statements: &mut Vec<StmtId>,
    ) -> Result<()> {
        if declared.ty.is_function() || specified.storage == Some(Keyword::Extern) {
            return self.local_extern(specified, &declared, name, item);
        }
        match self.find_here(name.name) {
            None | Some(Entity::Invalid) => {}
            Some(Entity::Variable(_) | Entity::Global(_)) => return Err(self.redefinition(name.name, name.span, "")),
            Some(_) => return Err(self.redefinition(name.name, name.span, " as different kind of symbol")),
        }
        self.require_object_type(declared.ty, item.initializer.is_some(), name)?;
        if specified.storage == Some(Keyword::Static) || declared.attributes.link.space.is_some() {
            self.local_static(specified, &declared, name, item)
        } else if specified.thread_local {
            bail!(self, name.span, "'_Thread_local' variables must have global storage")
        } else {
            self.automatic(specified, &declared, name, item, statements)
        }
    }

    fn local_extern(
        &mut self,
        specified: &Specified,
        declared: &Declared,
        name: Identifier,
        item: &InitDeclarator,
    ) -> Result<()> {
        let Declared { ty, attributes, .. } = declared;
        if specified.storage == Some(Keyword::Static) {
            bail!(self, name.span, "function declared in block scope cannot have 'static' storage class");
        } else if item.initializer.is_some() {
            bail!(self, name.span, "declaration of block scope identifier with linkage cannot have an initializer");
        } else if ty.is_variably_modified() && !ty.is_function() {
            bail!(self, name.span, "variably modified type declaration cannot have 'extern' linkage");
        } else if ty.is_sizeless() {
            bail!(self, name.span, "non-local variable with sizeless type {ty}");
        } else if !matches!(self.find_here(name.name), None | Some(Entity::Global(_))) {
            return Err(self.redefinition(name.name, name.span, " as different kind of symbol"));
        }
        let mut global = match self.lookup(Key::Ordinary(self.namespaces.qualify(name.name))) {
            Some(Binding::Ordinary(Entity::Global(outer))) if outer.ty.compatible(*ty) => {
                Global { ty: outer.ty.composite(*ty), ..(*outer).clone() }
            }
            Some(Binding::Ordinary(Entity::Global(_))) if !self.is_cxx() => {
                self.error(name.span, format!("conflicting types for '{}'", name.name));
                return Err(self.note(self.declaration_of(name.name), "previous declaration is here"));
            }
            _ => Global::new(self.identity(name.name, declared, None, false), *ty),
        };
        if let Some(Entity::Global(visible)) = self.scopes.ordinary.get(name.name)
            && visible.identity == global.identity
            && visible.ty.compatible(global.ty)
        {
            global.ty = visible.ty.composite(global.ty);
        }
        global.usage = attributes.usage.merged(global.usage).merged(self.library_usage(&global.identity));
        global.usage.features = global.usage.features.or(attributes.function.features);
        global.align = global.align.max(attributes.aligned);
        if self.lookup(Key::Symbol(global.identity)).is_none() {
            let symbol = Symbol {
                name: item.asm_label.as_ref().map_or(global.identity, label_name),
                kind: symbol_kind(*ty, specified.thread_local, &attributes.link),
                linkage: if attributes.link.weak { Linkage::Weak } else { Linkage::External },
                visibility: attributes.link.visibility.unwrap_or_default(),
                binds_locally: false,
                owner: None,
            };
            global.symbol = Some(symbol.bound(false, self.options));
        }
        self.bind(name, Entity::Global(Arc::new(global)));
        Ok(())
    }

    fn local_static(
        &mut self,
        specified: &Specified,
        declared: &Declared,
        name: Identifier,
        item: &InitDeclarator,
    ) -> Result<()> {
        let Declared { ty, attributes, .. } = declared;
        if ty.is_variable_length() {
            bail!(self, name.span, "variable length array declaration cannot have 'static' storage duration");
        } else if ty.is_sizeless() {
            bail!(self, name.span, "non-local variable with sizeless type {ty}");
        } else if attributes.link.space == Some(AddressSpace::Shared) && item.initializer.is_some() {
            bail!(self, name.span, "initialization is not supported for __shared__ variables");
        }
        let link_name = item.asm_label.as_ref().map_or_else(|| self.static_name(name.name), label_name);
        let kind = symbol_kind(*ty, specified.thread_local, &attributes.link);
        let symbol = self.owned_symbol(link_name, kind);
        let mut global = Global { symbol: Some(symbol), align: attributes.aligned, ..Global::new(link_name, *ty) };
        global.usage.on_device = true;
        self.bind(name, Entity::Global(Arc::new(global.clone())));
        let object = self.static_object(*ty, item.initializer.as_ref(), name)?;
        let (is_constant, hir::FunctionAttributes { is_used, section, .. }) = (is_read_only(*ty), &attributes.function);
        let data = hir::Data {
            symbol,
            size: object.size,
            align: self.object_alignment(object.ty, attributes.aligned),
            is_constant,
            is_used: *is_used,
            section: *section,
            initializer: object.initializer,
            literals: Vec::new(),
        };
        self.body.data.push(data);
        self.note_variable(name, object.ty, Storage::Static(symbol));
        let value = object.value.filter(|_| is_constant);
        self.bind(name, Entity::Global(Arc::new(Global { ty: object.ty, value, ..global })));
        Ok(())
    }

    /// `OWNER.name`, with a number after it if the function has had a static local of that name.
    fn static_name(&mut self, name: Name) -> Name {
        let owner = self.body.owner;
        let count = self.function.as_mut().map_or(0, |function| function.count_static(name));
        Name::new(&if count == 0 { format!("{owner}.{name}") } else { format!("{owner}.{name}.{count}") })
    }

    fn automatic(
        &mut self,
        specified: &Specified,
        declared: &Declared,
        name: Identifier,
        item: &InitDeclarator,
        statements: &mut Vec<StmtId>,
    ) -> Result<()> {
        let Declared { ty, attributes, .. } = declared;
        self.require_sve(*ty, name.span)?;
        let local = self.new_local(if ty.is_variable_length() { ty.pointer() } else { *ty });
        let is_register = specified.storage == Some(Keyword::Register);
        let index = self.bind_variable(Variable {
            is_register,
            register: item.asm_label.as_ref().filter(|_| is_register).map(label_name),
            may_be_unused: attributes.unused || attributes.cleanup.is_some() || item.asm_label.is_some(),
            is_initialized: item.initializer.is_some(),
            ..Variable::new(name, *ty, local)
        });
        if ty.is_variable_length() {
            self.note_variable(name, *ty, Storage::Automatic(local));
            let size = self.size_value(*ty, name.span).id;
            let align = attributes.aligned.unwrap_or_else(|| self.align_of(*ty));
            statements.push(self.body.stmts.push(Stmt::AllocateArray { pointer: local, size, align }));
            self.open_guard("initialization of variable length array", name.span);
            return self.clear_variable_array(index, item.initializer.as_ref(), statements);
        }
        if ty.is_variably_modified() {
            self.open_guard("initialization of variable length array", name.span);
        }
        let plan =
            item.initializer.as_ref().map(|written| self.plan(*ty, written, declared.deduced_from)).transpose()?;
        let ty = plan.as_ref().map_or(*ty, |plan| plan.ty);
        self.scopes.variables[index].ty = ty;
        self.note_variable(name, ty, Storage::Automatic(local));
        self.body.locals[local].ty = self.represent(ty);
        self.body.locals[local].align = self.object_alignment(ty, attributes.aligned);
        if let Some(plan) = plan {
            let value = plan.scalar().filter(|_| is_read_only(ty) && ty.is_real());
            let is_evaluated = specified.constexpr || self.is_cxx();
            let bits =
                value.and_then(|value| if is_evaluated { self.scalar_value(value) } else { self.known_bits(value.id) });
            if specified.constexpr && ty.is_real() && bits.is_none() {
                bail!(
                    self,
                    name.span,
                    "constexpr variable '{}' must be initialized by a constant expression",
                    name.name
                );
            }
            self.scopes.variables[index].value = bits;
            if let Some(bits) = bits {
                let (object, value) =
                    (self.local_object(local, ty, name.span), self.make(ExprKind::Constant(bits), ty, name.span));
                let store = self.store(object, value).id;
                statements.push(self.body.stmts.push(Stmt::Expr(store)));
            } else {
                self.initialize_local(local, plan, statements)?;
            }
        }
        if item.initializer.is_none() {
            self.forget(local, ty, name.span, statements);
        }
        if let Some(cleanup) = attributes.cleanup {
            let object = self.variable(index, name.span);
            let (callee, argument) = (self.identifier(cleanup)?, self.address_of(object));
            let call = self.call_value(callee, None, vec![argument], cleanup.span)?;
            statements.push(self.body.stmts.push(Stmt::Cleanup(call.id)));
            self.open_guard("initialization of variable with __attribute__((cleanup))", name.span);
        }
        Ok(())
    }

    /// A variable's value is indeterminate each time its declaration is reached (C17 6.2.4p6). Saying so keeps the last
    /// value from living round an enclosing loop.
    fn forget(&mut self, local: LocalId, ty: Type, span: Span, statements: &mut Vec<StmtId>) {
        let is_one_register =
            ty.is_real() || ty.is_pointer() || ty.is_vector() || ty.as_scalable().is_some_and(|it| it.count == 1);
        if is_one_register
            && !ty.is_volatile()
            && !ty.is_atomic()
            && self.may_repeat()
            && self.options.code.optimization != Optimization::None
        {
            let (object, value) = (self.local_object(local, ty, span), self.make(ExprKind::Undefined, ty, span));
            let store = self.store(object, value).id;
            statements.push(self.body.stmts.push(Stmt::Expr(store)));
        }
    }

    /// C23 lets `{}`, and nothing else, initialise a variable length array.
    fn clear_variable_array(
        &mut self,
        index: usize,
        initializer: Option<&Initializer>,
        statements: &mut Vec<StmtId>,
    ) -> Result<()> {
        let Variable { name, ty, .. } = self.scopes.variables[index];
        match initializer {
            None => return Ok(()),
            Some(Initializer::List(list)) if list.items.is_empty() => {}
            Some(_) => bail!(self, name.span, "variable-sized object may not be initialized"),
        }
        let (array, zero) = (self.variable(index, name.span), self.integer(0, Type::INT, name.span));
        let arguments = vec![array.id, zero.id, self.size_value(ty, name.span).id];
        let clear = self.node(ExprKind::Builtin(hir::Builtin::MemSet, arguments.into()), hir::Type::Pointer);
        statements.push(self.body.stmts.push(Stmt::Expr(clear)));
        Ok(())
    }
}
