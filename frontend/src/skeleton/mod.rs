//! The skeleton pass: everything in a unit except the insides of its function bodies.
//!
//! It preprocesses the unit, parses and checks each file-scope declaration, and cuts out every function definition as
//! a [`FunctionText`], which holds no position. Where each token came from stays here, in the function's [`Body`].

mod passage;
mod patch;
mod places;
mod report;
mod unused;

use std::{ops::Range, path::Path, sync::Arc};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use patch::Patch;

use self::{
    passage::{Passage, body_length},
    unused::UseCounts,
};
use crate::{
    Name, Options,
    diagnostics::{Diagnostic, DiagnosticKind, Warning},
    parse::{self, FilePragmas, Pragmas},
    pp::{Expanded, FixedLine, Located, Record, StateId},
    sema::{CheckedUnit, DefinedFunction, Position, UnitChecker},
    source::{FileSystem, InclusionId, Origin, Span},
    syntax::{ExternalDeclaration, Keyword},
    token::{Token, TokenKind},
};

/// All that parsing a function definition needs, apart from which names are types.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionText {
    /// From the first specifier to the closing brace.
    pub tokens: Vec<Token>,
    pub pragmas: Pragmas,
}

pub struct Definition {
    pub function: DefinedFunction,
    /// Where in the file scope the body stands.
    pub position: Position,
    /// Where its text is among the [`Findings::tokens`].
    pub tokens: Range<usize>,
    pub pragmas: Pragmas,
    pub is_bundled: bool,
}

/// What the skeleton pass hands on to the queries.
pub struct Findings {
    pub tokens: Vec<Token>,
    /// In source order.
    pub definitions: Vec<Definition>,
    pub unit: CheckedUnit,
}

impl Definition {
    pub fn text(&self, tokens: &[Token]) -> FunctionText {
        FunctionText { tokens: tokens[self.tokens.clone()].to_vec(), pragmas: self.pragmas.clone() }
    }

    pub fn has_text(&self, tokens: &[Token], text: &FunctionText) -> bool {
        tokens[self.tokens.clone()] == text.tokens && self.pragmas == text.pragmas
    }
}

/// Where a function definition is, and what the preprocessor did inside it.
pub struct Body {
    /// The index in the unit of its first token, as of the skeleton pass.
    first_token: u32,
    /// How many tokens come before the opening brace.
    head_length: usize,
    origins: Vec<Origin>,
    /// Whether it is closed, and no later declaration depends on what it holds.
    is_self_contained: bool,
    /// Each `__LINE__` that is data, with its present value.
    lines: Vec<(Origin, u32)>,
    /// What it adds to the skeleton's use counts.
    mentions: Vec<Name>,
    /// The preprocessor's diagnostics, with tokens counted from the function's first.
    diagnostics: Vec<Located>,
    /// The warning state at the first token and wherever it changes, counted likewise.
    warning_states: SmallVec<[(u32, StateId); 1]>,
}

impl Body {
    /// The unit's tokens from its opening brace to its closing one, as of the skeleton pass.
    fn braces(&self) -> Range<usize> {
        let first = self.first_token as usize;
        first + self.head_length..first + self.origins.len()
    }
}

pub struct Skeleton {
    pub record: Record,
    /// In source order, one for each [`Definition`].
    pub bodies: Vec<Body>,
    /// Those outside the bodies, in order.
    diagnostics: Vec<Located>,
    fixed_lines: Vec<FixedLine>,
    /// The file-scope declarators of each name, with their token indices.
    declarators: FxHashMap<Name, SmallVec<[(u32, Origin); 1]>>,
    /// The warning state from each of these tokens on.
    warning_changes: Vec<(u32, StateId)>,
    use_counts: UseCounts,
    /// In source order.
    passages: Vec<Passage>,
    /// Those of an inclusion; filled in when an edit first needs it.
    passages_by_inclusion: FxHashMap<InclusionId, Vec<usize>>,
    /// Grows with the garbage that replays leave behind.
    wear: usize,
}

/// A function definition among the unit's tokens.
struct Extent {
    first: usize,
    body: Range<usize>,
    function: DefinedFunction,
    position: Position,
    pragmas: Pragmas,
    /// Later declarations may depend on such a body, so an edit to it cannot be patched in.
    is_constexpr: bool,
}

/// Reads the body of a `constexpr` function at once, so that constant expressions can call it.
fn define_constexpr(
    checker: &mut UnitChecker,
    function: &DefinedFunction,
    tokens: &[Token],
    options: &Options,
    pragmas: &Pragmas,
) {
    let parsed = parse::function(tokens, options, pragmas, &|name| checker.is_type_name(name));
    if let Some((head, body)) = parsed.syntax.filter(|_| tokens.iter().all(|token| token.kind != TokenKind::Line)) {
        checker.define_constexpr(function, &head, &body);
    }
}

/// The states that hold over a range of tokens, with indices counted from its start.
fn warning_states(changes: &[(u32, StateId)], tokens: Range<usize>) -> SmallVec<[(u32, StateId); 1]> {
    let (first, end) = (tokens.start as u32, tokens.end as u32);
    let (before, after) = changes.split_at(changes.partition_point(|&(token, _)| token <= first));
    let later = after.iter().take_while(|&&(token, _)| token < end).map(|&(token, state)| (token - first, state));
    std::iter::once((0, before.last().map_or_else(StateId::default, |&(_, state)| state))).chain(later).collect()
}

/// Replaces the value of each `__LINE__` by its index, and returns their origins and values.
fn number_lines(tokens: &mut [Token], origins: &[Origin]) -> Vec<(Origin, u32)> {
    let lines = tokens.iter_mut().zip(origins).filter(|(token, _)| token.kind == TokenKind::Line);
    let renumber = |(index, (token, &origin)): (usize, (&mut Token, _))| {
        let value = std::mem::replace(&mut token.text, Name::new(&index.to_string()));
        (origin, value.parse().expect("a line is a number"))
    };
    lines.enumerate().map(renumber).collect()
}

impl Skeleton {
    pub fn build(files: &dyn FileSystem, options: &Arc<Options>, main: &Path) -> (Self, Findings) {
        let (record, mut expanded) = Record::expand(files, options.clone(), main);
        let mut skeleton = Self {
            record,
            bodies: Vec::new(),
            diagnostics: Vec::new(),
            fixed_lines: Vec::new(),
            declarators: FxHashMap::default(),
            warning_changes: std::mem::take(&mut expanded.warning_changes),
            use_counts: UseCounts::default(),
            passages: Vec::new(),
            passages_by_inclusion: FxHashMap::default(),
            wear: 0,
        };
        let mut checker = UnitChecker::new(options);
        let mut extents = skeleton.declare_all(&expanded, options, &mut checker);
        let mut unit = checker.finish();
        skeleton.add_diagnostics(&expanded, std::mem::take(&mut unit.diagnostics));
        skeleton.use_counts.narrow(unit.aliases.iter().map(|alias| alias.target));
        skeleton.use_counts.count(&skeleton.use_counts.mentions(&expanded.tokens), 1);

        // A later definition replaces a GNU `extern inline` one.
        let last: FxHashMap<Name, usize> = extents.iter().map(|it| (it.function.link_name, it.first)).collect();
        extents.retain(|extent| last[&extent.function.link_name] == extent.first);
        let definitions = extents.into_iter().map(|extent| skeleton.cut_out(&mut expanded, extent)).collect();
        skeleton.find_passages(&expanded);
        skeleton.distribute(&mut expanded);
        (skeleton, Findings { tokens: expanded.tokens, definitions, unit })
    }

    /// Frees all but the list of its files, so that the next skeleton can have the memory.
    pub fn shed(&mut self) {
        (self.bodies, self.passages, self.declarators) = Default::default();
        self.record.shed();
    }

    fn declare_all(&mut self, expanded: &Expanded, options: &Options, checker: &mut UnitChecker) -> Vec<Extent> {
        let tokens = &expanded.tokens[..expanded.tokens.len() - 1];
        let (mut extents, mut file_pragmas, mut open_blocks) = (Vec::new(), FilePragmas::default(), Vec::new());
        let unused = [Warning::UnusedFunction, Warning::UnusedVariable];
        let counts_uses = unused.into_iter().any(|group| self.record.may_show(DiagnosticKind::Warning(group)));
        let mut first = 0;
        while first < tokens.len() {
            let pragmas = file_pragmas.shared.clone();
            let is_type_name = |name| checker.is_type_name(name);
            let mut step = parse::external_declaration(tokens, first, options, &mut file_pragmas, &is_type_name);
            for declaration in &step.declarations {
                if counts_uses {
                    self.use_counts
                        .declare(declaration, self.record.is_written_in_main_file(expanded.origins[step.end - 1]));
                }
                match declaration {
                    ExternalDeclaration::OpenLinkage(_) | ExternalDeclaration::OpenNamespace(_) => {
                        open_blocks.push(step.end - 1)
                    }
                    ExternalDeclaration::Close if open_blocks.pop().is_none() => {
                        step.diagnostics.push(Diagnostic::error(Span(first as u32), "extraneous closing brace ('}')"));
                    }
                    _ => {}
                }
                if let (Some(function), Some(body)) = (checker.declare(declaration), step.body.clone()) {
                    let is_constexpr = matches!(declaration, ExternalDeclaration::Function(head) if head.specifiers.has(Keyword::Constexpr));
                    if is_constexpr {
                        define_constexpr(checker, &function, &tokens[first..body.end], options, &pragmas);
                    }
                    extents.push(Extent {
                        first,
                        body,
                        function,
                        position: checker.position(),
                        pragmas: pragmas.clone(),
                        is_constexpr,
                    });
                }
            }
            step.diagnostics.append(&mut checker.take_diagnostics());
            self.add_diagnostics(expanded, step.diagnostics);
            step.declarations.iter().for_each(|declaration| self.note_declarators(declaration, &expanded.origins));
            self.fix_lines(expanded, first..step.body.map_or(step.end, |body| body.start));
            first = step.end;
        }
        if let Some(&open) = open_blocks.last() {
            let error = Diagnostic::error(Span(tokens.len() as u32), "expected '}'");
            self.add_diagnostics(expanded, vec![error.with_note(Span(open as u32), "to match this '{'")]);
        }
        extents
    }

    fn note_declarators(&mut self, declaration: &ExternalDeclaration, origins: &[Origin]) {
        let mut note = |declarator: &crate::syntax::Declarator| {
            if let Some(name) = declarator.name {
                self.declarators.entry(name.name).or_default().push((name.span.0, origins[name.span.0 as usize]));
            }
        };
        match declaration {
            ExternalDeclaration::Function(head) => note(&head.declarator),
            ExternalDeclaration::Declaration(declaration) => {
                declaration.declarators.iter().for_each(|it| note(&it.declarator))
            }
            _ => {}
        }
    }

    /// Outside a body, the value of `__LINE__` is an ordinary constant.
    fn fix_lines(&mut self, expanded: &Expanded, tokens: Range<usize>) {
        for index in tokens.filter(|&index| expanded.tokens[index].kind == TokenKind::Line) {
            let origin = expanded.origins[index];
            self.fixed_lines.push(FixedLine { token: index as u32, origin, value: self.record.sources.line(origin) });
        }
    }

    fn cut_out(&mut self, expanded: &mut Expanded, extent: Extent) -> Definition {
        let Extent { first, body, function, position, pragmas, is_constexpr } = extent;
        // A body that runs to the end of the unit may be unclosed, whatever its last token is.
        let is_closed = body.end + 1 < expanded.tokens.len() || body_length(&expanded.tokens[body.clone()]).is_some();
        self.bodies.push(Body {
            first_token: first as u32,
            head_length: body.start - first,
            mentions: self.use_counts.mentions(&expanded.tokens[body.clone()]),
            lines: number_lines(&mut expanded.tokens[body.clone()], &expanded.origins[body.clone()]),
            origins: expanded.origins[first..body.end + usize::from(!is_closed)].to_vec(),
            is_self_contained: is_closed && !is_constexpr,
            diagnostics: Vec::new(),
            warning_states: warning_states(&self.warning_changes, first..body.end),
        });
        let is_bundled =
            self.record.is_bundled(expanded.origins[first]) && self.record.is_bundled(expanded.origins[body.end - 1]);
        Definition { function, position, tokens: first..body.end, pragmas, is_bundled }
    }

    /// The body that the preprocessor was inside when it was about to produce this token.
    fn body_around(&self, token: u32) -> Option<usize> {
        let index = self.bodies.partition_point(|body| body.braces().start < token as usize).checked_sub(1)?;
        self.bodies[index].braces().contains(&(token as usize)).then_some(index)
    }

    /// Hands each of the preprocessor's findings to the body that a replay would renew it with.
    fn distribute(&mut self, expanded: &mut Expanded) {
        let mut outside = Vec::new();
        for diagnostic in expanded.diagnostics.drain(..) {
            match self.body_around(diagnostic.token).map(|body| &mut self.bodies[body]) {
                Some(body) => {
                    body.diagnostics.push(Located { token: diagnostic.token - body.first_token, ..diagnostic })
                }
                None => outside.push(diagnostic),
            }
        }
        outside.append(&mut self.diagnostics);
        outside.sort_by_key(|diagnostic| diagnostic.token);
        self.diagnostics = outside;
        for line in expanded.fixed_lines.drain(..) {
            match self.body_around(line.token).and_then(|body| self.passage_of(body)) {
                Some(passage) => self.passages[passage].fixed_lines.push(line),
                None => self.fixed_lines.push(line),
            }
        }
    }

    /// The present value of each `__LINE__` that a body uses as data.
    pub fn lines(&self, body: usize) -> Vec<u32> {
        self.bodies[body].lines.iter().map(|&(_, value)| value).collect()
    }

    /// The macro whose new definition explains why a body's tokens differ from those it had in `old`, if one does.
    pub fn changed_macro(&self, body: usize, old: &Self, old_body: usize) -> Option<Name> {
        let (new, previous) = (&self.bodies[body], &old.bodies[old_body]);
        let end = |skeleton: &Self, body| Some(skeleton.passages[skeleton.passage_of(body)?].bounds[1]);
        let clocks = (end(self, body), end(old, old_body));
        (self.record.changed_macro(clocks.0, &new.origins, &old.record, clocks.1))
            .or_else(|| old.record.changed_macro(clocks.1, &previous.origins, &self.record, clocks.0))
    }
}
