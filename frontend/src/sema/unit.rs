//! The file scope: declarations one at a time, and then what only the end of the unit can settle.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::attributes::{LinkAttributes, visibility_named};
use super::cxx::Namespaces;
use super::environment::Entity;
use super::{Binding, Body, Checker, DefinedFunction, File, FileScope, Key, Position, scope};
use crate::diagnostics::{Anchor, Diagnostic};
use crate::hir::{Alias, Data, FunctionAttributes, Initializer, PieceValue};
use crate::intrinsics::Catalogues;
use crate::symbol::{AddressSpace, Linkage, Symbol, SymbolKind, TlsModel, Visibility};
use crate::syntax::{
    Block, Declarator, ExternalDeclaration, FunctionHead, Identifier, Language, Specifiers, TypeSpecifier,
};
use crate::types::{Length, TagOrigin, Type};
use crate::{Name, Options, name};

/// Checks the file-scope declarations of one translation unit, in order.
pub struct UnitChecker<'a>(Checker<'a>);

/// Everything in a unit except its function bodies.
#[derive(Debug)]
pub struct CheckedUnit {
    pub scope: FileScope,
    /// In order of first declaration.
    pub data: Vec<Data>,
    pub aliases: Vec<Alias>,
    /// The text of each top-level `asm`.
    pub asm: Vec<Vec<u8>>,
    /// Those that the end of the unit gave rise to. They point at declarations by name.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Default)]
pub(super) struct Unit {
    pub scope: FileScope,
    pub linked: Vec<Linked>,
    pub by_identity: FxHashMap<Name, usize>,
    /// The language linkage in force.
    pub language: Option<Language>,
    /// What `#pragma GCC visibility` has pushed.
    pub visibilities: Vec<Visibility>,
    /// What to restore at each closing brace of a namespace or linkage block.
    enclosing: Vec<(Option<Language>, Option<Namespaces>)>,
    weak_pragmas: Vec<(Name, Option<Name>)>,
    asm: Vec<Vec<u8>>,
    /// The name that the current declaration introduces, and how many unnamed types each such name has had.
    introduces: Option<Name>,
    unnamed_types: FxHashMap<Name, u32>,
}

/// What all the file-scope declarations of one function or object have said.
pub(super) struct Linked {
    /// As written.
    pub name: Name,
    pub identity: Name,
    pub link_name: Name,
    pub ty: Type,
    pub is_internal: bool,
    pub is_thread_local: bool,
    pub link: LinkAttributes,
    /// For an object, only the section, the alignment and `is_used` count.
    pub attributes: FunctionAttributes,
    pub inline: InlineFacts,
    pub definition: Definition,
}

/// What decides whether an inline definition is also an external one (C17 6.7.4p7).
#[derive(Clone, Copy, Default)]
pub(super) struct InlineFacts {
    pub some_inline: bool,
    pub some_plain_or_extern: bool,
    pub some_inline_without_extern: bool,
    pub gnu: bool,
}

pub(super) enum Definition {
    None,
    Tentative,
    Object { initializer: Arc<Initializer>, literals: Vec<Data>, size: u64 },
    Function { is_extern_inline: bool },
}

impl Unit {
    pub fn next_unnamed_type(&mut self) -> TagOrigin {
        let owner = self.introduces.unwrap_or(name!(""));
        let count = self.unnamed_types.entry(owner).or_default();
        *count += 1;
        TagOrigin::Declaration { owner, ordinal: *count - 1 }
    }
}

impl<'a> UnitChecker<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self(Checker::new(options, File::Building(Box::default())))
    }

    /// Takes the next declaration. For a function definition whose body is to be checked, says what it defines. When a
    /// second definition has the same link name, it replaces a GNU `extern inline` one.
    pub fn declare(&mut self, declaration: &ExternalDeclaration) -> Option<DefinedFunction> {
        let checker = &mut self.0;
        checker.body = Body::new(name!(""));
        match declaration {
            ExternalDeclaration::Declaration(declaration) => {
                let first = declaration.declarators.first().map(|item| &item.declarator);
                checker.unit().introduces = introduced_name(&declaration.specifiers, first);
                checker.declaration(declaration, &mut Vec::new());
            }
            ExternalDeclaration::Function(head) => {
                checker.unit().introduces = head.declarator.declared_name();
                return checker.define_function(head).ok().flatten();
            }
            ExternalDeclaration::StaticAssert(assertion) => checker.static_assert(assertion),
            ExternalDeclaration::Asm(text, _) => checker.unit().asm.push(text.bytes.to_vec()),
            ExternalDeclaration::OpenLinkage(language) => {
                let unit = checker.unit();
                unit.enclosing.push((unit.language.replace(*language), None));
            }
            ExternalDeclaration::OpenNamespace(name) => checker.open_namespace(*name),
            ExternalDeclaration::Close => {
                let (language, namespaces) = checker.unit().enclosing.pop()?;
                checker.unit().language = language;
                if let Some(namespaces) = namespaces {
                    checker.namespaces = namespaces;
                }
            }
            ExternalDeclaration::UsingNamespace(name) => checker.using_namespace(*name),
            ExternalDeclaration::Catalogue(name) => checker.include_catalogue(*name),
            ExternalDeclaration::PragmaWeak(name, target) => {
                checker.unit().weak_pragmas.push((name.name, target.map(|target| target.name)));
            }
            ExternalDeclaration::PragmaVisibility(Some(name)) => match visibility_named(&name.name) {
                Some(visibility) => checker.unit().visibilities.push(visibility),
                None => warning!(checker, IgnoredAttributes, name.span, "unknown visibility '{}'", name.name),
            },
            ExternalDeclaration::PragmaVisibility(None) => {
                checker.unit().visibilities.pop();
            }
        }
        None
    }

    /// Lets constant expressions call the `constexpr` function just declared. Faults in its body are left for
    /// [`super::check_function`] to report. The body must not use `__LINE__`.
    pub fn define_constexpr(&mut self, function: &DefinedFunction, head: &FunctionHead, body: &Block) {
        let options = self.0.options;
        let scope = &mut self.0.unit().scope;
        if let Some(tree) = super::check_function(options, scope, function, head, body).hir {
            scope.bind(Key::Body(function.link_name), Binding::Body(Arc::new(tree)));
        }
    }

    pub fn is_type_name(&self, name: Name) -> bool {
        scope::names_type(self.0.options, &self.0.namespaces, name, |key| self.0.lookup(key))
    }

    /// The point just after the last declaration.
    pub fn position(&self) -> Position {
        match &self.0.file {
            File::Building(unit) => unit.scope.end(),
            File::Built(_) => Position::default(),
        }
    }

    /// The diagnostics given since the last call.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.0.diagnostics)
    }

    pub fn finish(mut self) -> CheckedUnit {
        let checker = &mut self.0;
        checker.apply_weak_pragmas();
        let mut linked = std::mem::take(&mut checker.unit().linked);
        linked.iter_mut().for_each(|entry| checker.complete_tentative(entry));
        let symbols = checker.settle_symbols(&linked);
        let (mut data, mut aliases) = (Vec::new(), Vec::new());
        for entry in linked {
            let symbol = symbols[&entry.identity];
            // The optimiser takes two symbols for two objects, so code reaches an aliased object by one name.
            let is_strong = |symbol: &Symbol| symbol.linkage != Linkage::Weak && symbol.kind != SymbolKind::Function;
            let aliased = entry
                .link
                .alias
                .and_then(|target| symbols.get(&target))
                .filter(|it| is_strong(it) && is_strong(&symbol));
            if symbol != checker.foreign_symbol(entry.identity, entry.ty) || aliased.is_some() {
                checker
                    .unit()
                    .scope
                    .bind_throughout(Key::Symbol(entry.identity), Binding::Symbol(*aliased.unwrap_or(&symbol)));
            }
            match entry.link.alias {
                Some(target) if !entry.link.weak_reference => aliases.push(Alias { symbol, target }),
                _ => data.extend(checker.finish_object(entry, &symbols)),
            }
        }
        let (scope, asm) = (std::mem::take(&mut checker.unit().scope), std::mem::take(&mut checker.unit().asm));
        CheckedUnit { scope, data, aliases, asm, diagnostics: self.take_diagnostics() }
    }
}

fn introduced_name(specifiers: &Specifiers, first: Option<&Declarator>) -> Option<Name> {
    let from_specifier = || match specifiers.named.as_ref()? {
        TypeSpecifier::Record(record) => record.tag,
        TypeSpecifier::Enum(named) => named.tag.or_else(|| Some(named.enumerators.as_ref()?.first()?.name)),
        _ => None,
    };
    first.and_then(|declarator| declarator.name).or_else(from_specifier).map(|identifier| identifier.name)
}

/// Replaces the provisional symbols of file-scope entities, which are named by identity.
fn settle_references(initializer: &mut Initializer, symbols: &FxHashMap<Name, Symbol>) {
    for piece in initializer {
        if let PieceValue::Address { symbol, .. } = &mut piece.value {
            *symbol = symbols.get(&symbol.name).copied().unwrap_or(*symbol);
        }
    }
}

pub(super) fn symbol_kind(ty: Type, is_thread_local: bool, link: &LinkAttributes) -> SymbolKind {
    match ty.is_function() {
        true => SymbolKind::Function,
        false if is_thread_local => SymbolKind::ThreadLocal(link.tls_model.unwrap_or(TlsModel::GeneralDynamic)),
        false => SymbolKind::Data(link.space.unwrap_or(AddressSpace::Global)),
    }
}

/// Whether an object of this type can be placed in read-only memory.
pub(super) fn is_read_only(ty: Type) -> bool {
    ty.is_const() && !ty.is_volatile() && !ty.is_atomic()
}

impl Checker<'_> {
    pub(super) fn unit(&mut self) -> &mut Unit {
        match &mut self.file {
            File::Building(unit) => unit,
            File::Built(_) => unreachable!("only the skeleton pass declares at file scope"),
        }
    }

    /// The symbol of something that another unit defines and that has no attributes.
    pub(super) fn foreign_symbol(&self, name: Name, ty: Type) -> Symbol {
        Symbol { kind: symbol_kind(ty, false, &LinkAttributes::default()), ..Symbol::runtime_function(name) }
    }

    fn open_namespace(&mut self, name: Option<Identifier>) {
        if let Some(name) = name {
            self.bind(name, Entity::Namespace);
        }
        let (outer, inner) = self.namespaces.opening(name.map(|name| name.name));
        self.namespaces = inner;
        let unit = self.unit();
        unit.enclosing.push((unit.language, Some(outer)));
    }

    fn using_namespace(&mut self, name: Identifier) {
        let is_namespace = |name| self.lookup(Key::Ordinary(name)) == Some(Binding::Ordinary(Entity::Namespace));
        match self.namespaces.find(name.name, |name| is_namespace(name).then_some(name)) {
            Some(qualified) => self.namespaces = self.namespaces.using(qualified),
            None if name.name == name!("std") => {}
            None => drop(self.error(name.span, "expected namespace name")),
        }
    }

    fn include_catalogue(&mut self, name: Identifier) {
        match Catalogues::named(&name.name) {
            Some(added) => {
                let catalogues = self.intrinsic_scope().catalogues.union(added);
                self.unit().scope.bind(Key::Catalogues, Binding::Catalogues(catalogues));
            }
            None => drop(self.error(name.span, format!("unknown intrinsic catalogue '{}'", name.name))),
        }
    }

    fn apply_weak_pragmas(&mut self) {
        let unit = self.unit();
        for (name, target) in std::mem::take(&mut unit.weak_pragmas) {
            let known = unit.by_identity.get(&name).copied();
            let model = target.and_then(|target| unit.by_identity.get(&target).copied());
            let Some(index) = known.or_else(|| {
                unit.linked.push(Linked::new(name, name, unit.linked[model?].ty));
                Some(unit.linked.len() - 1)
            }) else {
                continue;
            };
            let link = &mut unit.linked[index].link;
            (link.weak, link.alias) = (true, target.or(link.alias));
        }
    }

    fn complete_tentative(&mut self, entry: &mut Linked) {
        let Definition::Tentative = entry.definition else { return };
        let anchor = Anchor::Declaration(entry.name);
        if let Some((element, Length::Unknown)) = entry.ty.as_array() {
            warning!(self, TentativeDefinitionArray, anchor, "tentative array definition assumed to have one element");
            entry.ty = element.array(Length::Fixed(1));
        } else if !self.is_complete(entry.ty) {
            self.error(anchor, format!("tentative definition has type {} that is never completed", entry.ty));
        }
    }

    /// The final symbol of each entity, by identity.
    fn settle_symbols(&mut self, linked: &[Linked]) -> FxHashMap<Name, Symbol> {
        let own = linked.iter().map(|entry| (entry.identity, self.own_symbol(entry)));
        let mut symbols: FxHashMap<Name, Symbol> = own.collect();
        let defined = linked.iter().filter(|entry| entry.is_defined()).map(|entry| symbols[&entry.identity]);
        let emitted = defined.filter(|symbol| symbol.linkage != Linkage::InlineOnly);
        let emitted: FxHashMap<Name, Symbol> = emitted.map(|symbol| (symbol.name, symbol)).collect();
        for entry in linked {
            // An asm label or a weak reference may lead to a definition that has another name in C.
            if let (false, Some(&symbol)) = (entry.is_defined(), emitted.get(&symbols[&entry.identity].name)) {
                symbols.insert(entry.identity, symbol);
            }
            if entry.is_defined() && entry.link.alias.is_some_and(|target| !emitted.contains_key(&target)) {
                self.error(Anchor::Declaration(entry.name), "alias must point to a defined variable or function");
            }
        }
        symbols
    }

    fn own_symbol(&self, entry: &Linked) -> Symbol {
        let Linked { link, inline, .. } = entry;
        let is_gnu = inline.gnu || self.uses_gnu89_inline();
        let linkage = match entry.definition {
            _ if link.weak_reference => Linkage::Weak,
            _ if entry.is_internal && entry.is_defined() => Linkage::Internal,
            Definition::Function { is_extern_inline: true } if is_gnu && !inline.some_inline_without_extern => {
                Linkage::InlineOnly
            }
            _ if link.weak => Linkage::Weak,
            Definition::Function { .. } | Definition::Object { .. } if inline.some_inline && self.is_cxx() => {
                Linkage::LinkOnce
            }
            Definition::Function { .. } if !is_gnu && !inline.some_plain_or_extern => Linkage::InlineOnly,
            Definition::Tentative
                if link.common.unwrap_or(self.options.code.common_symbols)
                    && !entry.is_thread_local
                    && entry.attributes.section.is_none() =>
            {
                Linkage::Common
            }
            _ => Linkage::External,
        };
        let visibility = match link.visibility {
            _ if linkage == Linkage::Internal => Visibility::Default,
            Some(visibility) => visibility,
            None if entry.is_defined() && linkage != Linkage::InlineOnly => self.options.code.visibility,
            None => Visibility::Default,
        };
        let name = link.alias.filter(|_| link.weak_reference).unwrap_or(entry.link_name);
        let kind = symbol_kind(entry.ty, entry.is_thread_local, link);
        Symbol { name, kind, linkage, visibility, binds_locally: false, owner: None }
            .bound(entry.is_defined(), self.options)
    }

    fn finish_object(&mut self, entry: Linked, symbols: &FxHashMap<Name, Symbol>) -> Option<Data> {
        let (mut initializer, mut literals, size) = match entry.definition {
            Definition::Tentative => (Vec::new(), Vec::new(), self.size_of(entry.ty)),
            Definition::Object { initializer, literals, size } => (Arc::unwrap_or_clone(initializer), literals, size),
            Definition::None | Definition::Function { .. } => return None,
        };
        let has_addresses = initializer.iter().any(|piece| matches!(piece.value, PieceValue::Address { .. }));
        settle_references(&mut initializer, symbols);
        literals.iter_mut().for_each(|literal| settle_references(&mut literal.initializer, symbols));
        let contents = Key::Contents(entry.identity);
        if has_addresses && self.lookup(contents).is_some() {
            self.unit().scope.bind_throughout(contents, Binding::Contents(Arc::new(initializer.clone())));
        }
        let FunctionAttributes { section, align, is_used, .. } = entry.attributes;
        let align = self.object_alignment(entry.ty, align);
        let (symbol, is_constant) = (symbols[&entry.identity], is_read_only(entry.ty));
        Some(Data { symbol, size, align, is_constant, is_used, section, initializer, literals })
    }
}

impl Linked {
    pub fn new(name: Name, identity: Name, ty: Type) -> Self {
        Self {
            name,
            identity,
            link_name: identity,
            ty,
            is_internal: false,
            is_thread_local: false,
            link: LinkAttributes::default(),
            attributes: FunctionAttributes::default(),
            inline: InlineFacts::default(),
            definition: Definition::None,
        }
    }

    fn is_defined(&self) -> bool {
        !matches!(self.definition, Definition::None) || self.link.alias.is_some() && !self.link.weak_reference
    }
}
