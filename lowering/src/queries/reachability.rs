//! Which definitions the output holds: those that other units can see, and whatever they reach after optimisation.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Database;
use vcc_frontend::hir::Alias;
use vcc_frontend::queries::{Declaration, declaration};

use super::{Function, Unit, function_named, objects_of, optimized_ir};
use crate::ir::{self, Constant, DataPiece, Linkage, Symbol, SymbolKind};
use crate::options::DebugLevel;
use crate::{LoweringError, Name};

/// In bytes: the most that an object may take up in debug information alone.
const OMITTED_SIZE_LIMIT: u64 = 256;

/// Everything to write out besides the unit's top-level assembly. Each list is in source order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Module {
    pub functions: Vec<Function>,
    /// The file-scope objects, then those inside functions.
    pub data: Vec<ir::Data>,
    /// Only for debug information: the small objects that are left out because nothing refers to them.
    pub omitted: Vec<ir::Data>,
    /// Each alias with the name of its target.
    pub aliases: Vec<(Symbol, Name)>,
    pub constructors: Vec<Initializer>,
    pub destructors: Vec<Initializer>,
    /// The symbols that the definitions refer to and the output does not define, by name.
    pub undefined: Vec<Symbol>,
}

/// A function to run before or after `main`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Initializer {
    pub function: Symbol,
    /// 65535 when the source gives none.
    pub priority: u16,
}

fn is_exported(symbol: Symbol) -> bool {
    matches!(symbol.linkage, Linkage::External | Linkage::Weak | Linkage::Common)
}

fn is_root(Declaration { symbol, attributes, .. }: &Declaration) -> bool {
    is_exported(*symbol) || attributes.is_used || attributes.constructor.or(attributes.destructor).is_some()
}

/// The symbols that the optimised function refers to, by name.
#[salsa::tracked]
pub(super) fn references(db: &dyn Database, function: Function) -> Result<Arc<[Symbol]>, LoweringError> {
    optimized_ir(db, function).references.clone()
}

pub(super) fn symbols_in(function: &ir::Function) -> Arc<[Symbol]> {
    let address = |(_, constant): (_, &Constant)| match constant {
        Constant::Address(symbol, _) => Some(*symbol),
        _ => None,
    };
    let mut symbols: Vec<Symbol> = function.constants().filter_map(address).collect();
    symbols.sort_by_key(|symbol| symbol.name);
    symbols.dedup_by_key(|symbol| symbol.name);
    symbols.into()
}

pub(super) fn possible_roots(db: &dyn Database, unit: Unit) -> impl Iterator<Item = Function> {
    unit.functions(db).iter().copied().filter(move |function| !function.is_bundled(db))
}

/// Functions that are sure to be in the [`module`]. With [`callees`], this lets threads work ahead of that query.
pub fn roots(db: &dyn Database, unit: Unit) -> Vec<Function> {
    possible_roots(db, unit).filter(|&function| declaration(db, function).is_some_and(is_root)).collect()
}

/// The functions that are in the [`module`] if this one is.
pub fn callees(db: &dyn Database, function: Function) -> Vec<Function> {
    let is_emitted = |symbol: &&Symbol| symbol.kind == SymbolKind::Function && symbol.linkage != Linkage::InlineOnly;
    let symbols = references(db, function).iter().flat_map(|symbols| symbols.iter()).filter(is_emitted);
    symbols.filter_map(|symbol| function_named(db, function.unit(db), symbol.name)).collect()
}

#[salsa::tracked]
pub fn module(db: &dyn Database, unit: Unit) -> Result<Arc<Module>, LoweringError> {
    let mut module = Module::default();
    let (reached, owners, objects) = Default::default();
    let mut walk = Walk { db, unit, pending: Vec::new(), reached, owners, objects };
    for declaration in possible_roots(db, unit).filter_map(|function| declaration(db, function)) {
        let Declaration { symbol: function, ref attributes, ref used_objects } = *declaration;
        module.constructors.extend(attributes.constructor.map(|priority| Initializer { function, priority }));
        module.destructors.extend(attributes.destructor.map(|priority| Initializer { function, priority }));
        walk.reach(is_root(declaration).then_some(function).into_iter().chain(used_objects.iter().copied()));
    }
    walk.reach(unit.data(db).iter().filter(|data| data.is_used || is_exported(data.symbol)).map(|data| data.symbol));
    for &Alias { symbol, target } in unit.aliases(db) {
        module.aliases.push((symbol, target));
        walk.reached.insert(symbol.name);
    }
    let target = |alias: &Alias| Symbol { name: alias.target, linkage: Linkage::External, ..alias.symbol };
    walk.reach(unit.aliases(db).iter().map(target));

    let mut emitted = FxHashSet::default();
    while let Some(symbol) = walk.pending.pop() {
        if walk.follow(symbol)? {
            emitted.insert(symbol.name);
        } else {
            module.undefined.push(symbol);
        }
    }
    module.undefined.sort_by_key(|symbol| symbol.name);
    module.functions.extend(unit.functions(db).iter().filter(|function| emitted.contains(&function.name(db))));
    let objects = unit.data(db).iter().map(|data| data.symbol.name);
    let owners = objects.clone().chain(unit.functions(db).iter().map(|function| function.name(db)));
    for owner in owners.filter(|owner| walk.owners.contains(owner)) {
        let objects = objects_of(db, unit, owner).iter();
        module.data.extend(objects.filter(|data| emitted.contains(&data.symbol.name)).cloned());
    }
    if unit.options(db).debug.level == DebugLevel::Full {
        let owners = objects.chain(module.functions.iter().map(|function| function.name(db)));
        let is_omitted = |data: &&ir::Data| data.size <= OMITTED_SIZE_LIMIT && !emitted.contains(&data.symbol.name);
        module.omitted.extend(owners.flat_map(|owner| objects_of(db, unit, owner)).filter(is_omitted).cloned());
    }
    Ok(Arc::new(module))
}

struct Walk<'db> {
    db: &'db dyn Database,
    unit: Unit,
    pending: Vec<Symbol>,
    reached: FxHashSet<Name>,
    /// The definitions in which an object was sought.
    owners: FxHashSet<Name>,
    /// Their objects. One initialiser can hold a million strings.
    objects: FxHashMap<Name, &'db ir::Data>,
}

impl Walk<'_> {
    fn reach(&mut self, symbols: impl IntoIterator<Item = Symbol>) {
        self.pending.extend(symbols.into_iter().filter(|symbol| self.reached.insert(symbol.name)));
    }

    /// Reaches what the symbol's definition refers to. Returns whether the output defines the symbol.
    fn follow(&mut self, symbol: Symbol) -> Result<bool, LoweringError> {
        let Walk { db, unit, .. } = *self;
        if symbol.kind == SymbolKind::Function {
            let is_emitted = |function: &Function| {
                declaration(db, *function).is_none_or(|declaration| declaration.symbol.linkage != Linkage::InlineOnly)
            };
            let Some(function) = function_named(db, unit, symbol.name).filter(is_emitted) else { return Ok(false) };
            self.reach(references(db, function).clone()?.iter().copied());
            return Ok(true);
        }
        let owner = symbol.owner.unwrap_or(symbol.name);
        if self.owners.insert(owner) {
            self.objects.extend(objects_of(db, unit, owner).iter().map(|data| (data.symbol.name, data)));
        }
        let Some(&data) = self.objects.get(&symbol.name) else { return Ok(false) };
        self.reach(data.pieces.iter().filter_map(|(_, piece)| match piece {
            DataPiece::Address(symbol, _) => Some(*symbol),
            _ => None,
        }));
        Ok(true)
    }
}
