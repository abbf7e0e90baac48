//! The syntax tree: what the parser saw, before any name is resolved or type computed.
//!
//! The tree follows C's grammar and is plain data. Literals are already decoded, and a construct that failed to parse
//! is an `Error` node whose diagnostic has been given, so the checker stays silent about it.

mod declaration;
mod expression;
mod statement;

pub use declaration::*;
pub use expression::*;
pub use statement::*;

use crate::{Name, source::Span};

/// A name as written. A qualified C++ name is one identifier spelt `outer::inner`, or `::inner` when it is global.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identifier {
    pub name: Name,
    pub span: Span,
}

/// `__attribute__((name(arguments)))` or `[[namespace::name(arguments)]]`.
///
/// Attributes in force through `#pragma clang attribute` are appended to the declaration's specifiers by the parser.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// Without a `gnu::` or `clang::` prefix and without surrounding double underscores.
    pub name: Identifier,
    /// A bare word, such as `printf` in `format(printf, 1, 2)`, is an [`ExprKind::Identifier`].
    pub arguments: Vec<Expr>,
}
