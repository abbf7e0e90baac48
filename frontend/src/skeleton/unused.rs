//! Finds the static functions and objects of the main file that nothing uses.
//!
//! That is a fact about all bodies at once, so it is judged from tokens, which a patch can keep count of: a definition
//! is unused if its name is spelt nowhere but in its own declarators. This can miss one, but never accuses wrongly.

use rustc_hash::FxHashMap;

use crate::{
    Name,
    diagnostics::{Anchor, Diagnostic, Warning},
    syntax::{Declarator, Derivation, ExternalDeclaration, Keyword, Specifiers},
    token::{Token, TokenKind},
};

#[derive(Default)]
pub struct UseCounts(FxHashMap<Name, Candidate>);

struct Candidate {
    group: Warning,
    /// How often the name is spelt, less one for each declarator.
    uses: isize,
    is_defined: bool,
    is_static: bool,
    is_excused: bool,
}

const EXCUSES: [&str; 7] = ["unused", "maybe_unused", "used", "constructor", "destructor", "alias", "weakref"];

impl UseCounts {
    pub fn declare(&mut self, declaration: &ExternalDeclaration, is_in_main_file: bool) {
        match declaration {
            ExternalDeclaration::Function(head) => self.add(&head.specifiers, &head.declarator, true, is_in_main_file),
            ExternalDeclaration::Declaration(declaration) => {
                for item in &declaration.declarators {
                    // A declarator with no derivation may still declare a function, through a typedef.
                    let may_be_function =
                        item.declarator.derivations.is_empty() && declaration.specifiers.named.is_some();
                    let is_object =
                        item.initializer.is_some() || item.declarator.parameters().is_none() && !may_be_function;
                    self.add(&declaration.specifiers, &item.declarator, is_object, is_in_main_file);
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, specifiers: &Specifiers, declarator: &Declarator, defines: bool, is_in_main_file: bool) {
        let Some(name) = declarator.declared_name() else { return };
        // Constants are exempt, since tables of them are often kept for completeness.
        let (group, is_constant) =
            match declarator.derivations.iter().find(|it| !matches!(it, Derivation::Array { .. })) {
                Some(Derivation::Function(_)) => (Warning::UnusedFunction, false),
                Some(Derivation::Pointer(qualifiers)) => {
                    (Warning::UnusedVariable, qualifiers.contains(&Keyword::Const))
                }
                _ => (Warning::UnusedVariable, specifiers.has(Keyword::Const) || specifiers.has(Keyword::Constexpr)),
            };
        let new = Candidate { group, uses: 0, is_defined: false, is_static: false, is_excused: false };
        let candidate = self.0.entry(name).or_insert(new);
        let mut attributes = specifiers.attributes.iter().chain(&declarator.attributes);
        candidate.uses -= 1;
        candidate.is_defined |= defines;
        candidate.is_static |= specifiers.has(Keyword::Static);
        candidate.is_excused |=
            is_constant || !is_in_main_file || attributes.any(|attribute| EXCUSES.contains(&&*attribute.name.name));
    }

    /// Ends the declarations. `aliased` are the names that aliases refer to in strings.
    pub fn narrow(&mut self, aliased: impl Iterator<Item = Name>) {
        self.0.retain(|_, candidate| candidate.is_static && candidate.is_defined && !candidate.is_excused);
        aliased.for_each(|name| _ = self.0.remove(&name));
    }

    /// The names among `tokens` that are being counted.
    pub fn mentions(&self, tokens: &[Token]) -> Vec<Name> {
        let tokens = if self.0.is_empty() { &[] } else { tokens };
        let names = tokens.iter().filter(|token| token.kind == TokenKind::Identifier).map(|token| token.text);
        names.filter(|name| self.0.contains_key(name)).collect()
    }

    pub fn count(&mut self, mentions: &[Name], step: isize) {
        for name in mentions {
            self.0.entry(*name).and_modify(|candidate| candidate.uses += step);
        }
    }

    /// In no particular order.
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.0.iter().filter(|(_, candidate)| candidate.uses == 0).map(|(&name, candidate)| {
            let what = if candidate.group == Warning::UnusedFunction { "function" } else { "variable" };
            Diagnostic::warning(candidate.group, Anchor::Declaration(name), format!("unused {what} '{name}'"))
        })
    }
}
