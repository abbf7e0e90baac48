//! The front end's salsa inputs and queries, and the [`Engine`] that keeps the inputs in step with the files.

mod engine;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use salsa::Database;

pub use engine::Engine;

use crate::{Name, Options, hir};

/// One source file with everything that it includes.
#[salsa::input(debug)]
pub struct Unit {
    #[returns(deref)]
    pub options: Arc<Options>,
    /// The main file as the user named it.
    pub file_name: Vec<u8>,
    /// In source order. This changes only when a definition is added, removed or moved.
    #[default]
    pub functions: Vec<Function>,
    /// The file-scope objects, in source order.
    #[default]
    pub data: Vec<hir::Data>,
    #[default]
    pub aliases: Vec<hir::Alias>,
    /// The text of each top-level `asm`.
    #[default]
    pub assembly: Vec<Vec<u8>>,
    #[default]
    function_index: FxHashMap<Name, Function>,
    #[default]
    data_index: FxHashMap<Name, usize>,
}

/// A function definition. The same link name is the same `Function` in every revision.
#[salsa::input(debug)]
pub struct Function {
    #[returns(copy)]
    pub unit: Unit,
    /// The link name.
    #[returns(copy)]
    pub name: Name,
    /// The value of each `__LINE__` that the function uses as data. Moving the function changes nothing else.
    pub lines: Vec<u32>,
}

/// The definition of the function with this link name.
#[salsa::tracked(returns(copy))]
pub fn function_named(db: &dyn Database, unit: Unit, name: Name) -> Option<Function> {
    unit.function_index(db).get(&name).copied()
}

/// The definition of the file-scope object with this link name.
#[salsa::tracked(returns(as_ref))]
pub fn data_named(db: &dyn Database, unit: Unit, name: Name) -> Option<hir::Data> {
    unit.data_index(db).get(&name).map(|&index| unit.data(db)[index].clone())
}

/// The checked tree alone, which a renamed local or a new warning leaves equal. Missing if the function has an error.
#[salsa::tracked(returns(as_deref))]
pub fn function_hir(_db: &dyn Database, _function: Function) -> Option<Arc<hir::Function>> {
    todo!()
}
