//! The pragmas that change how declarations and loops are compiled.

use super::{Parser, Result};
use crate::{
    Name,
    diagnostics::Warning,
    literal::{self, Number},
    syntax::{Attribute, Declarator, ExternalDeclaration, Specifiers, Unroll},
    token::{Punctuator, TokenKind},
};

/// The pragma state that a function body can see. It holds no span.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pragmas {
    pub(super) pack: Option<u32>,
    pushed_packs: Vec<(Option<Name>, Option<u32>)>,
    /// Set by `#pragma STDC FP_CONTRACT OFF`. Fusing is never required, so one in a body covers all of it.
    pub forbids_contraction: bool,
}

/// The pragma state between file-scope declarations.
#[derive(Default)]
pub struct FilePragmas {
    pub shared: Pragmas,
    /// The open regions of `#pragma clang attribute`.
    regions: Vec<(Option<Name>, Vec<AppliedAttributes>)>,
}

pub(super) struct AppliedAttributes {
    attributes: Vec<Attribute>,
    to_functions: bool,
    to_variables: bool,
}

/// What a pragma leaves for the caller to do.
pub(super) enum Pragma {
    Done,
    Unroll(Unroll),
    Declaration(ExternalDeclaration),
    Attribute { namespace: Option<Name>, action: RegionAction, applied: Option<AppliedAttributes> },
}

#[derive(PartialEq, Eq)]
pub(super) enum RegionAction {
    Push,
    Add,
    Pop,
}

impl FilePragmas {
    /// Returns false if there is no region to pop or to add to.
    pub(super) fn change(
        &mut self,
        namespace: Option<Name>,
        action: RegionAction,
        applied: Option<AppliedAttributes>,
    ) -> bool {
        if action == RegionAction::Push {
            self.regions.push((namespace, Vec::new()));
        }
        if action == RegionAction::Pop {
            let region = self.regions.iter().rposition(|(name, _)| *name == namespace);
            return region.map(|index| self.regions.remove(index)).is_some();
        }
        self.regions.last_mut().map(|(_, attributes)| attributes.extend(applied)).is_some()
    }

    pub(super) fn apply(&self, specifiers: &mut Specifiers, declarator: &Declarator) {
        let is_function = declarator.parameters().is_some();
        for applied in self.regions.iter().flat_map(|(_, applied)| applied) {
            let fits = if is_function { applied.to_functions } else { applied.to_variables };
            if fits && !specifiers.has(crate::syntax::Keyword::Typedef) {
                specifiers.attributes.extend(applied.attributes.iter().cloned());
            }
        }
    }
}

impl Parser<'_> {
    /// Passes a whole pragma, whatever is wrong with it.
    pub(super) fn pragma(&mut self) -> Pragma {
        self.advance();
        let all = self.tokens;
        let length = all[self.position..].iter().take_while(|token| token.kind != TokenKind::PragmaEnd).count();
        let end = self.position + length;
        self.tokens = &all[..end];
        let pragma = self.pragma_contents().unwrap_or(Pragma::Done);
        (self.tokens, self.position) = (all, end);
        self.eat(TokenKind::PragmaEnd);
        pragma
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.text() == word;
        self.position += usize::from(found);
        found
    }

    fn pragma_contents(&mut self) -> Result<Pragma> {
        let _ = ["GCC", "clang", "STDC", "vcc"].into_iter().any(|vendor| self.eat_word(vendor));
        let (name, span) = (self.text(), self.advance());
        let declaration = match name {
            "nounroll" => return Ok(Pragma::Unroll(Unroll::Disable)),
            "unroll" if self.at(TokenKind::End) => return Ok(Pragma::Unroll(Unroll::Full)),
            "unroll" => return Ok(Pragma::Unroll(Unroll::Count(self.conditional_expression()?))),
            // As in clang, this is how the handling of internal errors is tested. Only a debug build passes it on.
            "__debug" if cfg!(debug_assertions) && self.eat_word("parser_crash") => {
                assert!(!self.in_body, "a pragma asks for a panic");
                return Ok(Pragma::Done);
            }
            "loop" => return self.loop_pragma(),
            "attribute" => return self.attribute_pragma(),
            "pack" => {
                if self.pack_pragma().is_none() {
                    self.warn(Warning::IgnoredPragmas, span, "malformed '#pragma pack' - ignored");
                }
                return Ok(Pragma::Done);
            }
            "FP_CONTRACT" | "fp" => {
                if name == "FP_CONTRACT" || self.eat_word("contract") && self.eat(Punctuator::OpenParen) {
                    let is_off = self.text().eq_ignore_ascii_case("off");
                    self.pragmas.forbids_contraction = is_off || self.pragmas.forbids_contraction && self.in_body;
                }
                return Ok(Pragma::Done);
            }
            "weak" => {
                let name = self.identifier()?;
                ExternalDeclaration::PragmaWeak(
                    name,
                    self.eat(Punctuator::Assign).then(|| self.identifier()).transpose()?,
                )
            }
            "visibility" if self.eat_word("pop") => ExternalDeclaration::PragmaVisibility(None),
            "visibility"
                if self.eat_word("push")
                    && self.eat(Punctuator::OpenParen)
                    && self.nth_is(1, Punctuator::CloseParen) =>
            {
                ExternalDeclaration::PragmaVisibility(Some(self.take_name()))
            }
            "catalogue" => ExternalDeclaration::Catalogue(self.identifier()?),
            _ => {
                self.warn(Warning::IgnoredPragmas, span, format!("malformed '#pragma {name}' - ignored"));
                return Ok(Pragma::Done);
            }
        };
        Ok(Pragma::Declaration(declaration))
    }

    /// `#pragma clang loop`. The hints other than unrolling are only hints, and are passed over.
    fn loop_pragma(&mut self) -> Result<Pragma> {
        let mut pragma = Pragma::Done;
        while let Some(option) = self.optional_identifier() {
            self.parenthesized(&option.name, |this| {
                match option.name.as_str() {
                    "unroll_count" => pragma = Pragma::Unroll(Unroll::Count(this.conditional_expression()?)),
                    "unroll" => {
                        pragma = Pragma::Unroll(if this.text() == "disable" { Unroll::Disable } else { Unroll::Full })
                    }
                    _ => {}
                }
                this.skip_until(&[Punctuator::CloseParen]);
                Ok(())
            })?;
        }
        Ok(pragma)
    }

    /// `pack()`, `pack(n)`, `pack(push[, label][, n])` or `pack(pop[, label][, n])`.
    fn pack_pragma(&mut self) -> Option<()> {
        self.eat(Punctuator::OpenParen).then_some(())?;
        let (is_push, is_pop) = (self.eat_word("push"), self.eat_word("pop"));
        let (mut label, mut alignment) = (None, None);
        while !self.eat(Punctuator::CloseParen) {
            self.eat(Punctuator::Comma);
            match self.kind() {
                TokenKind::Identifier if is_push || is_pop => label = Some(self.take_name().name),
                TokenKind::Number if let Ok(Number::Integer(number)) = literal::number(self.text().as_bytes()) => {
                    alignment = Some([0, 1, 2, 4, 8, 16].into_iter().find(|&bytes| u64::from(bytes) == number.value)?);
                    self.advance();
                }
                _ => return None,
            }
        }
        let state = &mut *self.pragmas;
        if is_push {
            state.pushed_packs.push((label, state.pack));
        } else if is_pop {
            let index = state.pushed_packs.iter().rposition(|(pushed, _)| label.is_none() || *pushed == label)?;
            state.pack = state.pushed_packs.drain(index..).next()?.1;
        }
        if alignment.is_some() || !is_push && !is_pop {
            state.pack = alignment.filter(|&bytes| bytes != 0);
        }
        Some(())
    }

    /// `[namespace.]push [(attribute, apply_to = subjects)]`, `[namespace.]pop`, or the parenthesis alone.
    fn attribute_pragma(&mut self) -> Result<Pragma> {
        let namespace = self.nth_is(1, Punctuator::Dot).then(|| (self.take_name().name, self.advance()).0);
        let action = match (self.eat_word("push"), self.eat_word("pop")) {
            (true, _) => RegionAction::Push,
            (_, true) => RegionAction::Pop,
            _ => RegionAction::Add,
        };
        let has_attribute = action == RegionAction::Add || self.at(Punctuator::OpenParen);
        let applied = has_attribute.then(|| self.parenthesized("attribute", Self::applied_attributes)).transpose()?;
        Ok(Pragma::Attribute { namespace, action, applied })
    }

    fn applied_attributes(&mut self) -> Result<AppliedAttributes> {
        let mut applied = AppliedAttributes { attributes: Vec::new(), to_functions: false, to_variables: false };
        self.attributes(&mut applied.attributes)?;
        if !(self.eat(Punctuator::Comma) && self.eat_word("apply_to") && self.eat(Punctuator::Assign)) {
            return self.fail("expected attribute subject set specifier 'apply_to'");
        }
        let mut subject = |this: &mut Self| {
            if this.eat_word("function") {
                applied.to_functions = true;
            } else if this.eat_word("variable") {
                applied.to_variables = true;
                this.at(Punctuator::OpenParen).then(|| this.parenthesized("variable", Self::identifier)).transpose()?;
            } else {
                return this.fail("'#pragma clang attribute' can apply only to 'function' and 'variable'");
            }
            Ok(())
        };
        if self.eat_word("any") {
            self.parenthesized("any", |this| this.separated(subject))?;
        } else {
            subject(self)?;
        }
        Ok(applied)
    }
}
