//! The checker: from syntax to the checked tree, with C's constraints enforced on the way.
//!
//! [`UnitChecker`] takes the file-scope declarations in order. [`check_function`] takes one body, at any later time and
//! on any thread, and learns about the rest of the file only through its [`Environment`]. Both drive the same
//! `Checker`, whose methods are grouped into modules by the part of the language that they cover.

/// Reports an error and leaves the enclosing function.
macro_rules! bail {
    ($checker:expr, $span:expr, $($message:tt)*) => {{
        let message = format!($($message)*);
        return Err($checker.error($span, message));
    }};
}

macro_rules! warning {
    ($checker:expr, $group:ident, $span:expr, $($message:tt)*) => {{
        let message = format!($($message)*);
        $checker.warn($crate::diagnostics::Warning::$group, $span, message)
    }};
}

mod attributes;
mod builtins;
mod constant;
mod cxx;
mod decl;
mod describe;
mod environment;
mod expr;
mod function;
mod init;
mod represent;
mod scope;
mod stmt;
mod summary;
mod unit;

use std::sync::Arc;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

pub use attributes::has_attribute;
pub use builtins::has_builtin;
pub use environment::{Binding, Environment, FileScope, Key, Position};
pub use function::{DefinedFunction, check_function};
pub use scope::is_type_name;
pub use unit::{CheckedUnit, UnitChecker};

use crate::diagnostics::{Anchor, Diagnostic, Warning};
use crate::hir::{self, ExprId, LocalId, StmtId};
use crate::options::{Language, Standard};
use crate::types::{DataModel, Record, TagId, Type};
use crate::{Name, Options, name};

/// Proof that a diagnostic has been given, so that callers give up without another.
#[derive(Clone, Copy, Debug)]
struct Reported;

type Result<T> = std::result::Result<T, Reported>;

struct Checker<'a> {
    options: &'a Options,
    model: DataModel,
    file: File<'a>,
    scopes: scope::Scopes,
    /// The prefixes under which a C++ name is sought, innermost first.
    namespaces: cxx::Namespaces,
    body: Body,
    function: Option<function::FunctionState>,
    describer: Option<Box<describe::Describer>>,
    mode: Mode,
    /// The complete records met so far, which include those of block scope.
    records: FxHashMap<TagId, Arc<Record>>,
    aggregates: FxHashMap<Type, Arc<hir::Aggregate>>,
    diagnostics: Vec<Diagnostic>,
}

/// Where the file scope comes from.
enum File<'a> {
    Building(Box<unit::Unit>),
    Built(&'a dyn Environment),
}

/// The tree under construction: that of a function, or the scratch of one file-scope declaration.
struct Body {
    /// The link name of the definition that literals and static locals belong to.
    owner: Name,
    exprs: IndexVec<ExprId, hir::Expr>,
    stmts: IndexVec<StmtId, hir::Stmt>,
    locals: IndexVec<LocalId, hir::Local>,
    data: Vec<hir::Data>,
    /// Statements that compute the array lengths of the type just read; whoever reads a type runs them.
    lengths: Vec<StmtId>,
    /// Constants that C does not count as integer constant expressions, such as the value of a `const` variable.
    folded: FxHashSet<ExprId>,
    /// Conversions that round a half-precision result, which an enclosing operation sees through.
    excess_precision: FxHashSet<ExprId>,
}

/// What surrounds the construct being checked.
#[derive(Clone, Copy, Default)]
struct Mode {
    /// It can never run, so nothing is said about what it would do.
    dead: bool,
    /// It is part of the initialiser of an object with static storage.
    static_initializer: bool,
    /// It is part of a prototype, where array lengths are not evaluated.
    prototype: bool,
}

impl Body {
    fn new(owner: Name) -> Self {
        Self {
            owner,
            exprs: IndexVec::new(),
            stmts: IndexVec::new(),
            locals: IndexVec::new(),
            data: Vec::new(),
            lengths: Vec::new(),
            folded: FxHashSet::default(),
            excess_precision: FxHashSet::default(),
        }
    }
}

impl<'a> Checker<'a> {
    fn new(options: &'a Options, file: File<'a>) -> Self {
        Self {
            options,
            model: DataModel::new(options),
            file,
            scopes: scope::Scopes::default(),
            namespaces: cxx::Namespaces::default(),
            body: Body::new(name!("")),
            function: None,
            describer: None,
            mode: Mode::default(),
            records: FxHashMap::default(),
            aggregates: FxHashMap::default(),
            diagnostics: Vec::new(),
        }
    }

    fn is_cxx(&self) -> bool {
        self.options.language.language.is_cxx()
    }

    fn is_cuda(&self) -> bool {
        self.options.language.language == Language::Cuda
    }

    fn standard(&self) -> Standard {
        self.options.language.standard
    }

    #[cold]
    fn error(&mut self, anchor: impl Into<Anchor>, message: impl Into<String>) -> Reported {
        self.diagnostics.push(Diagnostic::error(anchor, message));
        Reported
    }

    #[cold]
    fn warn(&mut self, group: Warning, anchor: impl Into<Anchor>, message: String) {
        self.diagnostics.push(Diagnostic::warning(group, anchor, message));
    }

    /// Adds a note to the diagnostic just given.
    fn note(&mut self, anchor: impl Into<Anchor>, message: impl Into<String>) -> Reported {
        let noted = self.diagnostics.pop().map(|diagnostic| diagnostic.with_note(anchor, message));
        self.diagnostics.extend(noted);
        Reported
    }

    fn in_mode<T>(&mut self, mode: Mode, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.mode, mode);
        let result = check(self);
        self.mode = outer;
        result
    }

    /// Checks code that a constant condition may have made unreachable.
    fn dead_if<T>(&mut self, dead: bool, check: impl FnOnce(&mut Self) -> T) -> T {
        self.in_mode(Mode { dead: self.mode.dead || dead, ..self.mode }, check)
    }
}
