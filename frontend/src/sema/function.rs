//! Checks one function body, apart from the rest of its file.

use rustc_hash::FxHashMap;

use super::cxx::Namespaces;
use super::decl::adjusted;
use super::describe::Describer;
use super::environment::{Entity, Global};
use super::scope::Variable;
use super::stmt::{Jumps, SwitchState};
use super::{Body, Checker, Environment, File, Reported, Result};
use crate::description::{FunctionDescription, Storage};
use crate::diagnostics::Diagnostic;
use crate::hir::{self, FunctionAttributes, Inlining, Linkage, LocalId, Stmt, StmtId};
use crate::source::Span;
use crate::syntax::{Attribute, Block, FunctionHead, Identifier, Keyword, Parameter, Parameters};
use crate::target::{Feature, Target};
use crate::types::{FunctionType, Type};
use crate::{Name, Options, TYPICAL_LOCAL_COUNT, name};

/// What the skeleton pass knows of a function definition. It holds no position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DefinedFunction {
    /// As written.
    pub name: Name,
    pub link_name: Name,
    pub(super) identity: Name,
    pub(super) ty: Type,
    /// The types that the parameters have in the body.
    pub(super) parameters: Vec<Type>,
    pub(super) has_variable_parameters: bool,
    pub(super) attributes: FunctionAttributes,
    pub(super) namespaces: Namespaces,
}

impl DefinedFunction {
    pub fn inlining(&self) -> Inlining {
        self.attributes.inlining
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckedFunction {
    /// Missing if there was an error.
    pub hir: Option<hir::Function>,
    /// Present if the options trace the source.
    pub description: Option<FunctionDescription>,
    pub diagnostics: Vec<Diagnostic>,
}

pub(super) struct FunctionState {
    pub name: Name,
    pub ty: Type,
    pub signature: &'static FunctionType,
    pub is_noreturn: bool,
    /// With the features of its `target` attribute.
    pub target: Target,
    /// Whether the function need exist only where it is inlined.
    pub is_inline_wrapper: bool,
    pub jumps: Jumps,
    pub switches: Vec<SwitchState>,
    /// The switches that have a case for each value of their enumeration.
    pub exhaustive_switches: Vec<StmtId>,
    /// How many loops enclose the current statement.
    pub loops: u32,
    static_counts: FxHashMap<Name, u32>,
}

impl FunctionState {
    /// How many static locals of this name there were before this one.
    pub fn count_static(&mut self, name: Name) -> u32 {
        let count = self.static_counts.entry(name).or_default();
        *count += 1;
        *count - 1
    }
}

pub fn check_function(
    options: &Options,
    environment: &dyn Environment,
    function: &DefinedFunction,
    head: &FunctionHead,
    body: &Block,
) -> CheckedFunction {
    let mut checker = Checker::new(options, File::Built(environment));
    let named_at = head.declarator.name.map_or(head.declarator.span, |name| name.span);
    checker.describer = options.traces_source().then(|| Box::new(Describer::new(function, named_at, body.close)));
    let mut hir = checker.function_body(function, head, body).ok();
    let (description, tokens) = checker.describer.map(|it| (it.description, Box::new(it.tokens))).unzip();
    if let Some(hir) = &mut hir {
        hir.tokens = tokens;
    }
    let diagnostics = checker.diagnostics;
    CheckedFunction { hir: hir.filter(|_| !diagnostics.iter().any(Diagnostic::is_error)), description, diagnostics }
}

fn is_marked_unused(parameter: &Parameter) -> bool {
    let mut attributes = parameter.specifiers.attributes.iter().chain(&parameter.declarator.attributes);
    attributes.any(|Attribute { name, .. }| matches!(name.name.as_str(), "unused" | "maybe_unused"))
}

impl Checker<'_> {
    /// The state of the enclosing function. Statements are checked only inside one.
    pub(super) fn state(&mut self) -> &mut FunctionState {
        self.function.as_mut().expect("statements are inside a function")
    }

    /// The target, with the features in force here.
    pub(super) fn target(&self) -> Target {
        self.function.as_ref().map_or(self.model.target, |function| function.target)
    }

    pub(super) fn require_sve(&mut self, ty: Type, span: Span) -> Result<()> {
        if ty.is_sizeless() && !self.target().has(Feature::Sve) {
            bail!(self, span, "SVE vector type {ty} cannot be used in a target without sve");
        }
        Ok(())
    }

    fn function_body(
        &mut self,
        function: &DefinedFunction,
        head: &FunctionHead,
        body: &Block,
    ) -> Result<hir::Function> {
        let signature = function.ty.as_function().ok_or(Reported)?;
        let features = function.attributes.features.unwrap_or(self.model.target.features);
        self.body = Body::new(function.link_name);
        let token_count = body.close.0 as usize;
        self.body.exprs.reserve(token_count);
        self.body.stmts.reserve(token_count / 6);
        self.body.locals.reserve(TYPICAL_LOCAL_COUNT.min(token_count / 8));
        self.scopes.reserve(TYPICAL_LOCAL_COUNT);
        self.records.reserve(TYPICAL_LOCAL_COUNT.min(token_count / 32));
        self.namespaces = function.namespaces.clone();
        let symbol = self.symbol(&Global::new(function.identity, function.ty));
        self.function = Some(FunctionState {
            name: function.name,
            ty: function.ty,
            signature,
            is_noreturn: function.attributes.is_noreturn,
            target: Target { features, ..self.model.target },
            is_inline_wrapper: match function.attributes.inlining {
                Inlining::Always => true,
                Inlining::Hint => matches!(symbol.linkage, Linkage::Internal | Linkage::InlineOnly | Linkage::LinkOnce),
                Inlining::Default | Inlining::Never => false,
            },
            jumps: Jumps::default(),
            switches: Vec::new(),
            exhaustive_switches: Vec::new(),
            loops: 0,
            static_counts: FxHashMap::default(),
        });
        self.require_sve(signature.result, head.declarator.span)?;
        let mut statements = Vec::new();
        let parameters = self.scoped(|checker| {
            let parameters = checker.parameters(function, head, &mut statements)?;
            checker.note_parameters_received();
            checker.statements(&body.statements, &mut statements);
            Ok(parameters)
        })?;
        self.check_jumps();
        if function.link_name == name!("main") && signature.result.same(Type::INT) {
            let zero = self.integer(0, Type::INT, body.close).id;
            let ending = self.body.stmts.push(Stmt::Return(Some(zero)));
            self.note_statement(ending, body.close);
            statements.push(ending);
        }
        let root = self.body.stmts.push(Stmt::Block(statements));
        if !self.diagnostics.iter().any(Diagnostic::is_error) {
            self.warn_about_falling_off(root, body.close);
            self.warn_about_variables();
        }
        let returned = self.passed_type(signature.result);
        let result = self.represent(returned);
        let Body { exprs, stmts, locals, data, .. } = std::mem::replace(&mut self.body, Body::new(function.link_name));
        Ok(hir::Function {
            symbol,
            attributes: function.attributes.clone(),
            convention: signature.convention,
            parameters,
            is_variadic: signature.variadic,
            result,
            body: root,
            locals,
            exprs,
            stmts,
            label_count: self.state().jumps.label_count(),
            data,
            tokens: None,
        })
    }

    fn parameters(
        &mut self,
        function: &DefinedFunction,
        head: &FunctionHead,
        statements: &mut Vec<StmtId>,
    ) -> Result<Vec<LocalId>> {
        let written: Vec<(Option<Identifier>, Option<&Parameter>)> =
            match head.declarator.parameters().ok_or(Reported)? {
                Parameters::Prototype { parameters, .. } => {
                    parameters.iter().map(|parameter| (parameter.declarator.name, Some(parameter))).collect()
                }
                Parameters::Identifiers(names) => names.iter().map(|&name| (Some(name), None)).collect(),
            };
        let passed = &self.state().signature.parameters;
        let mut locals = Vec::with_capacity(passed.len());
        for (((name, parameter), &declared), &passed) in written.into_iter().zip(&function.parameters).zip(passed) {
            let span = name.map_or(head.declarator.span, |name| name.span);
            let mut ty = self.completed(declared);
            if let Some(parameter) = parameter.filter(|_| function.has_variable_parameters) {
                ty = adjusted(self.parameter_type(parameter)?, &parameter.declarator);
                statements.append(&mut self.body.lengths);
            }
            self.require_complete(ty, span, "variable has incomplete type")?;
            self.require_sve(ty, span)?;
            let local = self.new_local(ty);
            locals.push(self.receive(local, ty, passed, span, statements));
            let Some(name) = name.filter(|name| !matches!(self.find_here(name.name), Some(Entity::Variable(_)))) else {
                continue;
            };
            self.note_variable(name, ty, Storage::Parameter(local));
            self.bind_variable(Variable {
                is_parameter: true,
                is_register: parameter.is_some_and(|parameter| parameter.specifiers.has(Keyword::Register)),
                may_be_unused: parameter.is_some_and(is_marked_unused),
                ..Variable::new(name, ty, local)
            });
        }
        Ok(locals)
    }

    /// The local that a parameter arrives in. If it is passed as another type, it is then copied to `local`.
    fn receive(&mut self, local: LocalId, ty: Type, passed: Type, span: Span, statements: &mut Vec<StmtId>) -> LocalId {
        let passed = self.passed_type(passed);
        let (passed, stored) = match self.record_of(ty).filter(|record| record.is_transparent) {
            Some(record) => (record.fields[0].ty, record.fields[0].ty),
            None if self.represent(passed) == self.body.locals[local].ty => return local,
            None => (passed, ty),
        };
        let incoming = self.new_local(passed);
        let value = self.local_object(incoming, passed, span);
        let value = self.load(value);
        let value = self.sve_conversion(value, stored).unwrap_or_else(|| self.convert(value, stored));
        let target = self.local_object(local, stored, span);
        let store = self.store(target, value).id;
        statements.push(self.body.stmts.push(Stmt::Expr(store)));
        incoming
    }
}
