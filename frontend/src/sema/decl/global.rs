//! Functions and objects declared at file scope: redeclaration, linkage and definitions (C17 6.2.2 and 6.9).

use std::sync::Arc;

use super::{Declared, Specified, adjusted};
use crate::hir::{Convention, Inlining};
use crate::options::Standard;
use crate::sema::attributes::merge_function_attributes;
use crate::sema::environment::{Entity, Global};
use crate::sema::unit::{Definition, Linked, is_read_only};
use crate::sema::{Binding, Body, Checker, DefinedFunction, Key, Mode, Reported, Result, cxx};
use crate::syntax::{
    Declarator, FunctionHead, Identifier, InitDeclarator, Keyword, Language, Parameters, StringLiteral,
};
use crate::target::Arch;
use crate::types::{FunctionType, Length, Type, TypeKind};
use crate::{Name, name};

pub(super) fn label_name(label: &StringLiteral) -> Name {
    Name::new(&String::from_utf8_lossy(&label.bytes))
}

impl Checker<'_> {
    pub(super) fn global(
        &mut self,
        specified: &Specified,
        declared: Declared,
        name: Identifier,
        item: &InitDeclarator,
    ) -> Result<()> {
        let (mut global, index) = self.link(specified, &declared, name, &item.declarator, item.asm_label.as_ref())?;
        self.bind_global(name, global.clone(), declared.attributes.overloadable);
        let is_extern = specified.storage == Some(Keyword::Extern) || specified.language.is_some();
        let is_host = self.is_cuda() && !global.usage.on_device;
        let ty = global.ty;
        if ty.is_function() || is_host || declared.attributes.link.alias.is_some() {
            return Ok(());
        }
        if ty.is_sizeless() {
            bail!(self, name.span, "non-local variable with sizeless type {ty}");
        }
        if item.initializer.is_none() && (is_extern || !self.is_cxx()) {
            if !is_extern && (ty.is_void() || specified.storage.is_some() && !ty.is_array() && !ty.is_record()) {
                self.require_complete(ty, name.span, "variable has incomplete type")?;
            }
            let entry = &mut self.unit().linked[index];
            if let (false, Definition::None) = (is_extern, &entry.definition) {
                entry.definition = Definition::Tentative;
            }
            return Ok(());
        }
        if let Definition::Object { .. } = self.unit().linked[index].definition {
            return Err(self.redefinition(name.name, name.span, ""));
        }
        if is_extern && !ty.is_const() && specified.language.is_none() {
            warning!(self, ExternInitializer, name.span, "'extern' variable has an initializer");
        }
        self.body = Body::new(self.unit().linked[index].link_name);
        let object = self.static_object(ty, item.initializer.as_ref(), name)?;
        let (initializer, literals) = (Arc::new(object.initializer), std::mem::take(&mut self.body.data));
        let unit = self.unit();
        let entry = &mut unit.linked[index];
        entry.ty = object.ty;
        entry.definition = Definition::Object { initializer: initializer.clone(), literals, size: object.size };
        global.ty = object.ty;
        if is_read_only(ty) && !entry.link.weak {
            unit.scope.bind_throughout(Key::Contents(global.identity), Binding::Contents(initializer));
            global.value = object.value;
        }
        self.bind_global(name, global, false);
        Ok(())
    }

    /// Merges a declaration with the earlier ones. Returns what the name now denotes, and its index in `Unit::linked`.
    fn link(
        &mut self,
        specified: &Specified,
        declared: &Declared,
        name: Identifier,
        declarator: &Declarator,
        label: Option<&StringLiteral>,
    ) -> Result<(Global, usize)> {
        let Declared { ty, attributes, .. } = declared;
        let (is_static, is_extern) =
            (specified.storage == Some(Keyword::Static), specified.storage == Some(Keyword::Extern));
        match specified.storage {
            Some(Keyword::Register) if label.is_some() => {
                bail!(self, name.span, "vcc does not support global register variables")
            }
            Some(Keyword::Register | Keyword::Auto) if ty.is_function() => {
                bail!(self, name.span, "illegal storage class on function")
            }
            Some(Keyword::Register | Keyword::Auto) => {
                bail!(self, name.span, "illegal storage class on file-scoped variable")
            }
            _ if specified.thread_local && ty.is_function() => {
                bail!(self, name.span, "'_Thread_local' is only allowed on variable declarations")
            }
            _ => {}
        }
        let previous = self.previous_declaration(name, *ty, attributes.overloadable)?;
        let is_constant = !ty.is_function() && !is_extern && (specified.constexpr || self.is_cxx() && ty.is_const());
        let is_internal = is_static || self.namespaces.is_unnamed() || is_constant && specified.language.is_none();
        let language = specified.language.or(self.unit().language);
        let mut global = match previous {
            Some(previous) => (*previous).clone(),
            None => Global::new(self.identity(name.name, declared, language, is_internal), *ty),
        };
        if ty.is_function() && !is_internal {
            global.usage = global.usage.merged(self.library_usage(&global.identity));
        }
        let unit = self.unit();
        let index = *unit.by_identity.entry(global.identity).or_insert_with(|| {
            let is_thread_local = specified.thread_local;
            unit.linked.push(Linked { is_internal, is_thread_local, ..Linked::new(name.name, global.identity, *ty) });
            unit.linked.len() - 1
        });
        let old = self.unit().linked[index].ty;
        self.unit().linked[index].ty = self.seen_through_unions(old, *ty);
        self.check_redeclaration(index, specified, *ty, name)?;
        let (pragma_visibility, is_cxx) = (self.unit().visibilities.last().copied(), self.is_cxx());
        let is_inline = specified.inline || specified.constexpr && ty.is_function();
        let entry = &mut self.unit().linked[index];
        entry.ty = entry.ty.composite(*ty);
        entry.link = attributes.link.merged(entry.link);
        entry.link.visibility = entry.link.visibility.or(pragma_visibility);
        entry.link_name = label.map_or(entry.link_name, label_name);
        entry.inline.some_inline |= is_inline;
        entry.inline.some_plain_or_extern |= !is_inline || is_extern;
        entry.inline.some_inline_without_extern |= is_inline && !is_extern && !is_cxx;
        entry.inline.gnu |= attributes.gnu_inline;
        merge_function_attributes(&mut entry.attributes, &attributes.function);
        entry.attributes.align = entry.attributes.align.max(attributes.aligned);
        if is_inline && entry.attributes.inlining == Inlining::Default {
            entry.attributes.inlining = Inlining::Hint;
        }
        (global.ty, global.align) = (entry.ty, entry.attributes.align);
        global.usage = attributes.usage.merged(global.usage);
        global.usage.on_device |= is_cxx && (specified.constexpr || is_constant);
        global.usage.features = entry.attributes.features;
        global.usage.always_inline = entry.attributes.inlining == Inlining::Always;
        self.default_arguments(&mut global, declarator)?;
        Ok((global, index))
    }

    fn previous_declaration(&mut self, name: Identifier, ty: Type, overloadable: bool) -> Result<Option<Arc<Global>>> {
        let overloads = |other: &Global| {
            let pair = ty.as_function().zip(other.ty.as_function());
            pair.is_some_and(|(new, old)| !cxx::same_parameters(new, old))
        };
        Ok(match self.find_here(name.name) {
            None | Some(Entity::Invalid) => None,
            Some(Entity::Global(other)) if (overloadable || self.is_cxx()) && overloads(&other) => None,
            Some(Entity::Global(other)) if other.ty.is_function() == ty.is_function() => Some(other),
            Some(Entity::Overloads(set)) if ty.is_function() => set.iter().find(|other| !overloads(other)).cloned(),
            Some(Entity::Typedef(_)) if self.is_cxx() && self.find_tag_here(name.name).is_some() => None,
            Some(_) => return Err(self.redefinition(name.name, name.span, " as different kind of symbol")),
        })
    }

    pub(super) fn identity(&self, name: Name, declared: &Declared, language: Option<Language>, internal: bool) -> Name {
        let qualified = self.namespaces.qualify(name);
        let mangles = self.is_cxx() && language != Some(Language::C) && qualified != name!("main");
        if mangles || declared.attributes.overloadable {
            cxx::mangle(&self.model, qualified, declared.ty, internal)
        } else {
            name
        }
    }

    /// A function type, with the `other` one's parameter wherever its own is a transparent union with such a member.
    /// Programs redeclare glibc's `accept`, or take its address, as if it had a plain pointer there.
    pub(in crate::sema) fn seen_through_unions(&mut self, ty: Type, other: Type) -> Type {
        let Some((old, new)) = ty.as_function().zip(other.as_function()).filter(|_| ty != other) else { return ty };
        let mut parameters = old.parameters.clone();
        for (parameter, &newer) in parameters.iter_mut().zip(&new.parameters) {
            let union = self.record_of(*parameter).filter(|record| record.is_transparent);
            if union.is_some_and(|union| union.fields.iter().any(|field| field.ty.unqualified().compatible(newer))) {
                *parameter = newer;
            }
        }
        Type::new(TypeKind::Function(FunctionType { parameters, ..*old }))
    }

    fn check_redeclaration(&mut self, index: usize, specified: &Specified, ty: Type, name: Identifier) -> Result<()> {
        let Linked { ty: old, is_internal, is_thread_local, .. } = self.unit().linked[index];
        let (old, text) = (self.completed(old), name.name);
        let message = match specified.storage {
            _ if !old.compatible(ty)
                && ty.is_function()
                && self.is_cxx()
                && self.unit().linked[index].identity != text =>
            {
                "functions that differ only in their return type cannot be overloaded".into()
            }
            _ if !old.compatible(ty) && ty.is_function() => format!("conflicting types for '{text}'"),
            _ if !old.compatible(ty) => format!("redefinition of '{text}' with a different type: {ty} vs {old}"),
            Some(Keyword::Static) if !is_internal => {
                format!("static declaration of '{text}' follows non-static declaration")
            }
            None if is_internal && !ty.is_function() && !self.is_cxx() && !specified.constexpr => {
                format!("non-static declaration of '{text}' follows static declaration")
            }
            _ if is_thread_local && !specified.thread_local => {
                format!("non-thread-local declaration of '{text}' follows thread-local declaration")
            }
            _ if specified.thread_local && !is_thread_local => {
                format!("thread-local declaration of '{text}' follows non-thread-local declaration")
            }
            _ => return Ok(()),
        };
        self.error(name.span, message);
        Err(self.note(self.declaration_of(text), "previous declaration is here"))
    }

    fn default_arguments(&mut self, global: &mut Global, declarator: &Declarator) -> Result<()> {
        let (Some(Parameters::Prototype { parameters, .. }), Some(function)) =
            (declarator.parameters(), global.ty.as_function())
        else {
            return Ok(());
        };
        let mut defaults = Vec::new();
        let undecided = function.parameters.len().saturating_sub(global.defaults.len());
        for (parameter, &ty) in parameters.iter().zip(&function.parameters[..undecided]) {
            match &parameter.default {
                Some(default) => {
                    let value = self.expr(default)?;
                    let value = self.assign_convert(value, ty, crate::sema::expr::Assignment::Passing)?;
                    let Some(bits) = self.scalar_value(value) else {
                        bail!(self, default.start(), "vcc supports only constants as default arguments");
                    };
                    defaults.push((ty, bits));
                }
                None if defaults.is_empty() => {}
                None => bail!(self, parameter.declarator.span, "missing default argument on parameter"),
            }
        }
        global.defaults.splice(0..0, defaults);
        Ok(())
    }

    fn bind_global(&mut self, name: Identifier, global: Global, overloadable: bool) {
        let global = Arc::new(global);
        let mut set = match self.find_here(name.name) {
            Some(Entity::Overloads(set)) => set.to_vec(),
            Some(Entity::Global(other)) if other.identity != global.identity => vec![other],
            _ if overloadable => Vec::new(),
            _ => return self.bind(name, Entity::Global(global)),
        };
        match set.iter().position(|other| other.identity == global.identity) {
            Some(index) => set[index] = global,
            None => set.push(global),
        }
        self.bind(name, Entity::Overloads(set.into()));
    }

    pub(in crate::sema) fn uses_gnu89_inline(&self) -> bool {
        self.options.language.gnu89_inline || self.standard() == Standard::C89
    }

    /// The alignment of a named object. The x86-64 ABI asks for 16 bytes for arrays of at least that size.
    pub(in crate::sema) fn object_alignment(&mut self, ty: Type, requested: Option<u32>) -> u32 {
        let is_large_array = self.model.target.arch == Arch::X86_64 && ty.is_array() && self.size_of(ty) >= 16;
        requested.unwrap_or_else(|| self.align_of(ty).max(if is_large_array { 16 } else { 1 }))
    }

    /// Declares the function that a definition introduces. A CUDA host function yields nothing.
    pub(in crate::sema) fn define_function(&mut self, head: &FunctionHead) -> Result<Option<DefinedFunction>> {
        let specified = self.specifiers(&head.specifiers);
        let name = head.declarator.name.ok_or(Reported)?;
        let declared = self.declarator(&specified, &head.declarator);
        if declared.is_err() && self.find_here(name.name).is_none() {
            self.bind(name, Entity::Invalid);
        }
        let mut declared = declared?;
        if specified.storage == Some(Keyword::Typedef) {
            bail!(self, name.span, "function definition declared 'typedef'");
        }
        match head.declarator.parameters() {
            Some(Parameters::Identifiers(names)) => self.old_style_parameters(head, name, names, &mut declared)?,
            Some(Parameters::Prototype { .. }) => {}
            None => bail!(self, name.span, "expected ';' after top level declarator"),
        }
        let (global, index) = self.link(&specified, &declared, name, &head.declarator, None)?;
        self.bind_global(name, global.clone(), declared.attributes.overloadable);
        let function = global.ty.as_function().ok_or(Reported)?;
        let (is_gnu, is_cxx) = (self.uses_gnu89_inline(), self.is_cxx());
        let entry = &mut self.unit().linked[index];
        match entry.definition {
            Definition::None if entry.link.alias.is_none() => {}
            Definition::Function { is_extern_inline: true } if is_gnu || entry.inline.gnu => {}
            _ => return Err(self.redefinition(name.name, name.span, "")),
        }
        let is_extern_inline = specified.inline && (specified.storage == Some(Keyword::Extern) || is_cxx);
        entry.definition = Definition::Function { is_extern_inline };
        entry.attributes.is_noreturn = global.usage.noreturn;
        let (link_name, attributes) = (entry.link_name, entry.attributes.clone());
        if self.is_cuda() && !global.usage.on_device {
            return Ok(None);
        }
        if function.convention == Convention::Kernel && !function.result.is_void() {
            bail!(self, name.span, "kernel function type {} must have void return type", global.ty);
        }
        if !function.result.is_void() {
            self.require_complete(function.result, name.span, "incomplete result type")?;
        }
        Ok(Some(DefinedFunction {
            name: name.name,
            link_name,
            identity: global.identity,
            ty: global.ty,
            parameters: declared.parameters,
            has_variable_parameters: declared.has_variable_parameters,
            attributes,
            namespaces: self.namespaces.clone(),
        }))
    }

    /// Gives an old-style definition the types that its parameter declarations say (C17 6.9.1p6).
    fn old_style_parameters(
        &mut self,
        head: &FunctionHead,
        function: Identifier,
        names: &[Identifier],
        declared: &mut Declared,
    ) -> Result<()> {
        let mut types = vec![None; names.len()];
        let mode = Mode { prototype: true, ..self.mode };
        for declaration in &head.parameter_declarations {
            let specified = self.specifiers(&declaration.specifiers);
            for InitDeclarator { declarator, .. } in &declaration.declarators {
                let name = declarator.name.ok_or(Reported)?;
                let Some(position) = names.iter().position(|listed| listed.name == name.name) else {
                    bail!(self, name.span, "parameter named '{}' is missing", name.name);
                };
                let written = self.in_mode(mode, |checker| checker.declarator(&specified, declarator))?.ty;
                if types[position].replace(adjusted(written, declarator)).is_some() {
                    bail!(self, name.span, "redefinition of parameter '{}'", name.name);
                }
            }
        }
        for (name, ty) in names.iter().zip(types) {
            let ty = ty.map_or_else(|| self.implicit_int(name.span), Ok)?;
            declared.parameters.push(ty);
        }
        let prototype = match self.find_here(function.name) {
            Some(Entity::Global(global)) => global.ty.as_function().filter(|function| function.prototyped),
            _ => None,
        };
        if prototype.is_some_and(|prototype| prototype.parameters.len() != names.len()) {
            bail!(self, function.span, "conflicting types for '{}'", function.name);
        }
        // As in GCC and clang, an earlier prototype overrides the promotions.
        let passed = declared.parameters.iter().enumerate().map(|(index, ty)| match prototype {
            Some(prototype) if prototype.parameters[index].compatible(ty.unqualified()) => ty.unqualified(),
            _ => self.promoted_argument_type(*ty),
        });
        let written = declared.ty.as_function().ok_or(Reported)?;
        declared.ty = Type::new(TypeKind::Function(FunctionType { parameters: passed.collect(), ..*written }));
        Ok(())
    }

    /// Refuses the types that a defined object cannot have, whatever its storage.
    pub(in crate::sema) fn require_object_type(&mut self, ty: Type, initialized: bool, name: Identifier) -> Result<()> {
        match *ty.kind() {
            TypeKind::Array(_, Length::Unknown) if initialized => Ok(()),
            TypeKind::Array(_, Length::Unknown) => {
                bail!(
                    self,
                    name.span,
                    "definition of variable with array type needs an explicit size or an initializer"
                )
            }
            TypeKind::Reference(_) if !initialized => {
                bail!(self, name.span, "declaration of reference variable '{}' requires an initializer", name.name)
            }
            _ if self.is_cxx() && ty.is_const() && !initialized => {
                bail!(self, name.span, "default initialization of an object of const type {ty}")
            }
            _ => self.require_complete(ty, name.span, "variable has incomplete type"),
        }
    }
}
