//! Declaration specifiers, with the definitions of structures, unions and enumerations (C17 6.7.1 to 6.7.5).

use super::{Parser, Result, declarator::Naming};
use crate::{
    diagnostics::Anchor,
    syntax::{
        Attribute, Declarator, EnumSpecifier, Enumerator, Expr, ExprKind, FieldDeclarator, Identifier, Keyword, Member,
        RecordSpecifier, Specifiers, TypeName, TypeOrExpr, TypeSpecifier,
    },
    token::{Punctuator, Reserved, TokenKind},
};

pub(super) fn is_qualifier(keyword: Keyword) -> bool {
    matches!(keyword, Keyword::Const | Keyword::Volatile | Keyword::Restrict | Keyword::Atomic)
}

pub(super) fn is_type_keyword(keyword: Keyword) -> bool {
    use Keyword::{Auto, Constexpr, Extern, Inline, Noreturn, Register, Static, ThreadLocal, Typedef};
    !is_qualifier(keyword)
        && !matches!(keyword, Typedef | Extern | Static | Auto | Register | ThreadLocal | Constexpr | Inline | Noreturn)
}

impl Parser<'_> {
    /// Whether declaration specifiers start this far ahead. Attributes alone do not count.
    pub(super) fn specifiers_are_at(&self, distance: usize) -> bool {
        use Reserved::{Alignas, Enum, Ignored, Struct, Typeof, TypeofUnqual, Union};
        match self.nth(distance) {
            TokenKind::Specifier(_)
            | TokenKind::Reserved(Alignas | Enum | Ignored | Struct | Typeof | TypeofUnqual | Union) => true,
            _ => self.name_at(distance).is_some_and(|(name, _)| self.is_type_name(name)),
        }
    }

    /// Whether a type name, rather than an expression, starts this far ahead.
    pub(super) fn type_name_is_at(&self, distance: usize) -> bool {
        self.nth_is(distance, Reserved::Attribute)
            || self.specifiers_are_at(distance) && !self.functional_cast_is_at(distance)
    }

    pub(super) fn type_name(&mut self) -> Result<TypeName> {
        if !self.type_name_is_at(0) && self.name_at(0).is_none() {
            return self.fail("expected a type");
        }
        let specifiers = self.specifiers(true)?;
        Ok(TypeName { specifiers, declarator: self.declarator(Naming::Abstract)? })
    }

    pub(super) fn type_or_expression(&mut self) -> Result<TypeOrExpr> {
        if self.type_name_is_at(0) {
            self.type_name().map(TypeOrExpr::Type)
        } else {
            self.expression().map(TypeOrExpr::Expr)
        }
    }

    /// If `needs_type`, a name where the type belongs is taken for one even when it could be the declarator.
    pub(super) fn specifiers(&mut self, needs_type: bool) -> Result<Specifiers> {
        let mut specifiers = Specifiers::new(self.span());
        let mut has_type = false;
        loop {
            let span = self.span();
            let named = match self.kind() {
                TokenKind::Specifier(Keyword::Atomic) if self.nth_is(1, Punctuator::OpenParen) => {
                    self.advance();
                    TypeSpecifier::Atomic(Box::new(self.parenthesized("_Atomic", Self::type_name)?))
                }
                TokenKind::Specifier(keyword) => {
                    has_type |= is_type_keyword(keyword);
                    specifiers.keywords.push((keyword, self.advance()));
                    continue;
                }
                TokenKind::Reserved(Reserved::Extension | Reserved::Ignored) => {
                    self.advance();
                    continue;
                }
                TokenKind::Reserved(Reserved::Alignas) => {
                    self.advance();
                    specifiers.alignments.push(match self.parenthesized("_Alignas", Self::type_or_expression)? {
                        TypeOrExpr::Expr(alignment) => alignment,
                        type_name => Expr { kind: ExprKind::Alignof(Box::new(type_name)), span },
                    });
                    continue;
                }
                TokenKind::Reserved(Reserved::Struct | Reserved::Union) => TypeSpecifier::Record(self.record()?),
                TokenKind::Reserved(Reserved::Enum) => TypeSpecifier::Enum(self.enumeration()?),
                TokenKind::Reserved(keyword @ (Reserved::Typeof | Reserved::TypeofUnqual)) => {
                    self.advance();
                    let operand = Box::new(self.parenthesized("typeof", Self::type_or_expression)?);
                    TypeSpecifier::Typeof { operand, unqualified: keyword == Reserved::TypeofUnqual }
                }
                TokenKind::Reserved(Reserved::Unsupported) => return Err(self.unsupported_keyword()),
                _ if self.attribute_is_at(0) => {
                    self.attributes(&mut specifiers.attributes)?;
                    continue;
                }
                _ if has_type => return Ok(specifiers),
                _ => match self.typedef_name(needs_type && !specifiers.has(Keyword::Auto))? {
                    Some(named) => named,
                    None => return Ok(specifiers),
                },
            };
            if specifiers.named.replace(named).is_some() {
                self.error_at(span, "cannot combine with previous type specifier");
            }
            has_type = true;
            if self.definition_lacks_semicolon(&specifiers) {
                return Ok(specifiers);
            }
        }
    }

    /// Notices that the `}` just passed is followed by the start of another declaration.
    fn definition_lacks_semicolon(&mut self, specifiers: &Specifiers) -> bool {
        let what = match &specifiers.named {
            Some(TypeSpecifier::Record(record)) if record.members.is_some() => {
                if record.is_union {
                    "union"
                } else {
                    "struct"
                }
            }
            Some(TypeSpecifier::Enum(enumeration)) if enumeration.enumerators.is_some() => "enum",
            _ => return false,
        };
        let starts_another = match self.kind() {
            TokenKind::Specifier(keyword) => is_type_keyword(keyword),
            kind => matches!(kind, TokenKind::Reserved(Reserved::Struct | Reserved::Union | Reserved::Enum)),
        };
        if starts_another {
            self.error_at(Anchor::After(self.span().previous()), format!("expected ';' after {what}"));
        }
        starts_another
    }

    /// A name where no type has been given yet: a typedef name, a misspelt one, or else the declarator.
    fn typedef_name(&mut self, needs_type: bool) -> Result<Option<TypeSpecifier>> {
        let Some((name, length)) = self.name_at(0) else { return Ok(None) };
        let is_type = self.is_type_name(name);
        let next = self.nth(length);
        let precedes_declarator = matches!(
            next,
            TokenKind::Identifier
                | TokenKind::Specifier(_)
                | TokenKind::Punctuator(Punctuator::Star | Punctuator::Ampersand)
        ) || self.nth_is(length, Punctuator::OpenParen)
            && self.nth_is(length + 1, Punctuator::Star);
        if self.is_cxx() && next == Punctuator::Less.into() {
            return Err(self.unsupported("templates"));
        }
        if !is_type && !needs_type && !precedes_declarator {
            return Ok(None);
        }
        let span = self.span();
        if !is_type {
            self.error_at(span, format!("unknown type name '{name}'"));
        }
        self.position += length;
        Ok(Some(if is_type { TypeSpecifier::Name(Identifier { name, span }) } else { TypeSpecifier::Error }))
    }

    /// The attributes and the tag after `struct`, `union` or `enum`.
    fn tag(&mut self, attributes: &mut Vec<Attribute>) -> Result<Option<Identifier>> {
        let keyword = self.text();
        self.advance();
        self.attributes(attributes)?;
        if self.at(Reserved::Alignas) {
            let span = self.advance();
            let arguments = vec![self.parenthesized("alignas", Self::expression)?];
            attributes.push(Attribute { name: Identifier { name: crate::name!("aligned"), span }, arguments });
        }
        let tag = self.optional_name();
        if tag.is_none() && !self.at(Punctuator::OpenBrace) && !self.at(Punctuator::Colon) {
            return self.fail(&format!("declaration of anonymous {keyword} must be a definition"));
        }
        if self.is_cxx() && (self.at(Punctuator::OpenBrace) || self.at(Punctuator::Semicolon)) {
            self.declare(tag, true);
        }
        Ok(tag)
    }

    fn record(&mut self) -> Result<Box<RecordSpecifier>> {
        let (span, is_union) = (self.span(), self.at(Reserved::Union));
        let mut attributes = Vec::new();
        let tag = self.tag(&mut attributes)?;
        if self.is_cxx() && self.at(Punctuator::Colon) {
            return Err(self.unsupported("base classes"));
        }
        let (mut members, pack) = (None, self.pragmas.pack);
        if self.at(Punctuator::OpenBrace) {
            members = Some(self.nested(Self::members)?);
            self.trailing_attributes(&mut attributes)?;
        }
        Ok(Box::new(RecordSpecifier { is_union, tag, members, attributes, pack, span }))
    }

    fn trailing_attributes(&mut self, attributes: &mut Vec<Attribute>) -> Result<()> {
        if self.at(Reserved::Attribute) { self.attributes(attributes) } else { Ok(()) }
    }

    fn members(&mut self) -> Result<Vec<Member>> {
        let open = self.advance();
        let mut members = Vec::new();
        loop {
            let member = match self.kind() {
                TokenKind::End | TokenKind::Punctuator(Punctuator::CloseBrace) => break,
                TokenKind::Punctuator(Punctuator::Semicolon) | TokenKind::Reserved(Reserved::Extension) => {
                    self.advance();
                    continue;
                }
                TokenKind::Pragma => {
                    self.pragma();
                    continue;
                }
                TokenKind::Reserved(Reserved::StaticAssert) => self.static_assert().map(Member::StaticAssert),
                _ => self.fields(),
            };
            match member {
                Ok(member) => members.push(member),
                Err(_) => self.recover(),
            }
        }
        self.close(Punctuator::CloseBrace, open)?;
        Ok(members)
    }

    fn fields(&mut self) -> Result<Member> {
        let start = self.position;
        let specifiers = self.specifiers(false)?;
        if self.position == start {
            return self.fail("type name requires a specifier or qualifier");
        }
        let fields = if self.at(Punctuator::Semicolon) { Vec::new() } else { self.separated(Self::field)? };
        if self.is_cxx() && fields.iter().any(|field| field.declarator.parameters().is_some()) {
            return Err(self.unsupported("member functions"));
        }
        if self.is_cxx() && (self.at(Punctuator::Assign) || self.at(Punctuator::OpenBrace)) {
            return Err(self.unsupported("default member initializers"));
        }
        if !self.at(Punctuator::CloseBrace) {
            self.expect_semicolon("at end of declaration list");
        }
        Ok(Member::Fields(specifiers, fields))
    }

    fn field(&mut self) -> Result<FieldDeclarator> {
        let mut declarator: Declarator = match self.kind() {
            TokenKind::Punctuator(Punctuator::Colon) => self.declarator(Naming::Abstract)?,
            _ => self.declarator(Naming::Member)?,
        };
        let width = self.eat(Punctuator::Colon).then(|| self.conditional_expression()).transpose()?;
        self.attributes(&mut declarator.attributes)?;
        Ok(FieldDeclarator { declarator, width })
    }

    fn enumeration(&mut self) -> Result<Box<EnumSpecifier>> {
        let span = self.span();
        let is_scoped = self.is_cxx() && matches!(self.nth_text(1), "class" | "struct");
        self.position += usize::from(is_scoped);
        let mut attributes = Vec::new();
        let tag = self.tag(&mut attributes)?;
        // In `_Generic(x, enum e: 1)` and in a bit-field, the colon is followed by an expression.
        let has_base = self.at(Punctuator::Colon) && self.specifiers_are_at(1) && self.eat(Punctuator::Colon);
        let base = has_base.then(|| self.nested(|this| this.specifiers(true))).transpose()?;
        if has_base && self.is_cxx() {
            self.declare(tag, true);
        }
        let mut enumerators = None;
        if self.at(Punctuator::OpenBrace) {
            let parse = |this: &mut Self| this.nested(Self::enumerators);
            enumerators = Some(if is_scoped { self.scoped(parse) } else { parse(self) }?);
            self.trailing_attributes(&mut attributes)?;
        }
        Ok(Box::new(EnumSpecifier { tag, is_scoped, base, enumerators, attributes, span }))
    }

    fn enumerators(&mut self) -> Result<Vec<Enumerator>> {
        let open = self.advance();
        if self.at(Punctuator::CloseBrace) && !self.is_cxx() {
            self.error_at(self.span(), "use of empty enum");
        }
        let mut enumerators = Vec::new();
        while !self.at(Punctuator::CloseBrace) && !self.at(TokenKind::End) {
            match self.enumerator() {
                Ok(enumerator) => enumerators.push(enumerator),
                Err(_) => self.skip_until(&[Punctuator::Comma]),
            }
            if self.at(TokenKind::Identifier) {
                self.error_at(Anchor::After(self.span().previous()), "missing ',' between enumerators");
            } else if !self.eat(Punctuator::Comma) && !self.at(Punctuator::CloseBrace) {
                self.error_at(self.span(), "expected '= constant-expression' or end of enumerator definition");
                self.skip_until(&[]);
            }
        }
        self.close(Punctuator::CloseBrace, open)?;
        Ok(enumerators)
    }

    fn enumerator(&mut self) -> Result<Enumerator> {
        while self.at(TokenKind::Pragma) {
            self.pragma();
        }
        let name = self.identifier()?;
        self.attributes(&mut Vec::new())?;
        let value = self.eat(Punctuator::Assign).then(|| self.conditional_expression()).transpose()?;
        self.declare(Some(name), false);
        Ok(Enumerator { name, value })
    }
}
