//! Notes the tokens, names and scopes of a function body as it is checked, if the options ask for them.

use index_vec::index_vec;

use super::{Checker, DefinedFunction};
use crate::description::{FunctionDescription, Scope, ScopeId, Storage, TagDefinition, VariableDescription};
use crate::hir::{ExprId, StmtId, Tokens};
use crate::source::Span;
use crate::syntax::Identifier;
use crate::types::{TagId, Type};

pub(super) struct Describer {
    pub description: FunctionDescription,
    pub tokens: Tokens,
    scope: ScopeId,
    /// The furthest token that has been noted.
    latest: Span,
}

impl Describer {
    /// For a function that is named at `head` and whose closing brace is `end`.
    pub fn new(function: &DefinedFunction, head: Span, end: Span) -> Describer {
        let description = FunctionDescription {
            name: function.name,
            token: head,
            ty: function.ty,
            scopes: index_vec![Scope { parent: None, first: Span::default(), last: end }],
            variables: Vec::new(),
            definitions: Vec::new(),
        };
        let tokens = Tokens { head, end, exprs: Default::default(), stmts: Default::default() };
        Describer { description, tokens, scope: ScopeId::new(0), latest: head }
    }
}

impl Checker<'_> {
    pub(super) fn note_expr(&mut self, id: ExprId, token: Span) {
        if let Some(describer) = &mut self.describer {
            describer.tokens.exprs.resize(self.body.exprs.len(), None);
            describer.tokens.exprs[id] = Some(token);
            describer.latest = describer.latest.max(token);
        }
    }

    pub(super) fn note_statement(&mut self, id: StmtId, token: Span) {
        if let Some(describer) = &mut self.describer {
            describer.tokens.stmts.resize(self.body.stmts.len(), None);
            describer.tokens.stmts[id] = Some(token);
            describer.latest = describer.latest.max(token);
        }
    }

    /// Leaves everything so far to the function's head, which a debugger steps over with the prologue.
    pub(super) fn note_parameters_received(&mut self) {
        if let Some(describer) = &mut self.describer {
            describer.tokens.exprs.clear();
        }
    }

    pub(super) fn note_variable(&mut self, Identifier { name, span }: Identifier, ty: Type, storage: Storage) {
        if let Some(local) = storage.local() {
            self.body.locals[local].is_named = true;
        }
        if let Some(Describer { description, scope, .. }) = self.describer.as_deref_mut() {
            description.variables.push(VariableDescription { name, token: span, ty, scope: *scope, storage });
        }
    }

    pub(super) fn note_definition(&mut self, tag: TagId, definition: impl FnOnce() -> TagDefinition) {
        if let Some(describer) = &mut self.describer {
            describer.description.definitions.push((tag, definition()));
        }
    }

    /// Runs `check` in a scope that starts at `first`.
    pub(super) fn note_scope<T>(&mut self, first: Span, check: impl FnOnce(&mut Self) -> T) -> T {
        let Some(describer) = &mut self.describer else { return check(self) };
        let outer = describer.scope;
        describer.scope = describer.description.scopes.push(Scope { parent: Some(outer), first, last: first });
        let result = check(self);
        if let Some(describer) = &mut self.describer {
            let inner = std::mem::replace(&mut describer.scope, outer);
            describer.description.scopes[inner].last = describer.latest;
        }
        result
    }
}
