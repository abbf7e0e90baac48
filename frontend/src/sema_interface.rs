#![allow(unused)]
use crate::{Name, Options, diagnostics::Diagnostic, hir, intrinsics::Judge, syntax::*};
pub fn has_attribute(_: &str) -> bool { true }
pub fn has_builtin(_: &str, _: &Options) -> bool { true }
#[derive(Clone, Debug, PartialEq, Eq)] pub struct Binding;
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)] pub enum Key { Ordinary(Name), Tag(Name), Definition(Name), Symbol(Name), Contents(Name), Catalogues }
#[derive(Clone, Copy, Debug)] pub struct Position;
#[derive(Debug, Default)] pub struct FileScope;
impl FileScope { pub fn lookup(&self, _: Key, _: Position) -> Option<Binding> { todo!() } }
pub trait Environment { fn lookup(&self, key: Key) -> Option<Binding>; fn line(&self, index: u32) -> u32; fn judge(&self) -> &dyn Judge; }
#[derive(Clone, Debug, PartialEq, Eq)] pub struct DefinedFunction { pub link_name: Name }
#[derive(Default)] pub struct CheckedFunction { pub hir: Option<hir::Function>, pub diagnostics: Vec<Diagnostic> }
#[derive(Default)] pub struct CheckedUnit { pub scope: FileScope, pub data: Vec<hir::Data>, pub aliases: Vec<hir::Alias>, pub asm: Vec<Vec<u8>>, pub diagnostics: Vec<Diagnostic> }
pub fn check_function(_: &Options, _: &dyn Environment, _: &DefinedFunction, _: &FunctionHead, _: &Block) -> CheckedFunction { todo!() }
pub fn is_type_name(_: &Options, _: &dyn Environment, _: &DefinedFunction, _: Name) -> bool { todo!() }
pub struct UnitChecker;
impl UnitChecker {
    pub fn new(_: &Options) -> Self { todo!() }
    pub fn declare(&mut self, _: &ExternalDeclaration) -> Option<DefinedFunction> { todo!() }
    pub fn is_type_name(&self, _: Name) -> bool { todo!() }
    pub fn position(&self) -> Position { todo!() }
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> { todo!() }
    pub fn finish(self) -> CheckedUnit { todo!() }
}
