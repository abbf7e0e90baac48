//! The types and values of literals (C17 6.4.4 and 6.4.5).

use super::Value;
use crate::Name;
use crate::hir::{self, ExprKind, Initializer};
use crate::options::Standard;
use crate::sema::constant::parse_float;
use crate::sema::{Checker, Result};
use crate::source::Span;
use crate::symbol::{AddressSpace, Linkage, Symbol, SymbolKind, Visibility};
use crate::syntax::{CharacterLiteral, Encoding, FloatLiteral, FloatSuffix, IntegerLiteral, StringLiteral};
use crate::types::{FloatKind, IntKind, Length, Qualifiers, Type};

/// How many of a definition's latest literals a new one is compared with, in order to share storage.
const SHARING_WINDOW: usize = 64;

impl Checker<'_> {
    pub(super) fn integer_literal(&mut self, literal: IntegerLiteral, span: Span) -> Value {
        use IntKind::{Int, Long, LongLong, UnsignedInt, UnsignedLong, UnsignedLongLong};
        let value = literal.value.into();
        let allowed = |kind: IntKind| match kind == kind.to_unsigned() {
            true => literal.unsigned || !literal.decimal || kind == UnsignedLong && self.standard() == Standard::C89,
            false => !literal.unsigned,
        };
        let kinds = [Int, UnsignedInt, Long, UnsignedLong, LongLong, UnsignedLongLong];
        let mut kinds = kinds.into_iter().skip(usize::from(literal.longs) * 2);
        let kind = kinds.find(|&kind| allowed(kind) && self.model.fits(value, kind)).unwrap_or_else(|| {
            let problem = "integer literal is too large to be represented in a signed integer type";
            warning!(self, ImplicitlyUnsignedLiteral, span, "{problem}, interpreting as unsigned");
            UnsignedLongLong
        });
        let value = self.integer(value, Type::int(kind), span);
        if literal.imaginary { self.imaginary(value) } else { value }
    }

    fn imaginary(&mut self, Value { id, ty, span, .. }: Value) -> Value {
        let zero = self.make(ExprKind::Constant(0), ty, span);
        self.make(ExprKind::Compose(vec![zero.id, id]), ty.complex(), span)
    }

    pub(super) fn float_literal(&mut self, literal: &FloatLiteral, span: Span) -> Result<Value> {
        let kind = match literal.suffix {
            FloatSuffix::None => FloatKind::Double,
            FloatSuffix::Float => FloatKind::Float,
            FloatSuffix::Long => FloatKind::LongDouble,
            FloatSuffix::Float16 => FloatKind::Float16,
            FloatSuffix::Float128 => FloatKind::Float128,
        };
        let ty = Type::float(kind);
        let Some((bits, overflowed)) = parse_float(self.model.float(kind), &literal.digits) else {
            bail!(self, span, "invalid floating constant '{}'", literal.digits);
        };
        if overflowed {
            warning!(self, LiteralRange, span, "magnitude of floating-point constant too large for type {ty}");
        }
        let value = self.make(ExprKind::Constant(bits), ty, span);
        Ok(if literal.imaginary { self.imaginary(value) } else { value })
    }

    pub(super) fn character_literal(&mut self, literal: CharacterLiteral, span: Span) -> Value {
        let unit = match literal.encoding {
            Encoding::Plain if literal.multiple => Type::INT,
            Encoding::Utf8 => Type::int(IntKind::UnsignedChar),
            encoding => self.code_unit_type(encoding),
        };
        let ty = if literal.encoding == Encoding::Plain && !self.is_cxx() { Type::INT } else { unit };
        self.integer(self.wrapped(literal.value.into(), unit).cast_signed(), ty, span)
    }

    pub(in crate::sema) fn code_unit_type(&self, encoding: Encoding) -> Type {
        match encoding {
            Encoding::Plain | Encoding::Utf8 => Type::CHAR,
            Encoding::Utf16 => Type::int(IntKind::UnsignedShort),
            Encoding::Utf32 => Type::UNSIGNED,
            Encoding::Wide => self.model.wchar_type(),
        }
    }

    /// The literal's bytes in the target's order, with the terminator.
    pub(in crate::sema) fn string_bytes(&self, literal: &StringLiteral) -> Vec<u8> {
        let unit = literal.encoding.unit_size();
        let mut bytes = [&literal.bytes[..], &[0; 4][..unit]].concat();
        if self.model.target.big_endian {
            bytes.chunks_mut(unit).for_each(<[u8]>::reverse);
        }
        bytes
    }

    pub(super) fn string_literal(&mut self, literal: &StringLiteral, span: Span) -> Value {
        let qualifiers = if self.is_cxx() { Qualifiers::CONST } else { Qualifiers::NONE };
        self.string_object(
            self.string_bytes(literal),
            self.code_unit_type(literal.encoding).qualified(qualifiers),
            span,
        )
    }

    /// A `const char` array that holds `text`.
    pub(in crate::sema) fn text_object(&mut self, text: &str, span: Span) -> Value {
        self.string_object([text.as_bytes(), &[0]].concat(), Type::CHAR.qualified(Qualifiers::CONST), span)
    }

    pub(in crate::sema) fn string_object(&mut self, bytes: Vec<u8>, unit: Type, span: Span) -> Value {
        let count = bytes.len() as u64 / self.size_of(unit);
        let initializer = vec![hir::Piece { offset: 0, value: hir::PieceValue::Bytes(bytes) }];
        self.literal_object("str", unit.array(Length::Fixed(count)), initializer, true, span)
    }

    /// An unnamed object with static storage that belongs to the current definition.
    pub(in crate::sema) fn literal_object(
        &mut self,
        kind: &str,
        ty: Type,
        initializer: Initializer,
        is_constant: bool,
        span: Span,
    ) -> Value {
        let (size, align) = (self.size_of(ty), self.align_of(ty));
        let is_twin = |data: &&hir::Data| {
            let is_shared = is_constant && data.is_constant && data.symbol.name.starts_with(".L");
            is_shared && (data.size, data.align) == (size, align) && data.initializer == initializer
        };
        let twin = self.body.data.iter().rev().take(SHARING_WINDOW).find(is_twin).map(|data| data.symbol);
        let symbol = twin.unwrap_or_else(|| {
            let name = Name::new(&format!(".L{}.{kind}.{}", self.body.owner, self.body.data.len()));
            let symbol = self.owned_symbol(name, SymbolKind::Data(AddressSpace::Global));
            let (is_used, section, literals) = (false, None, Vec::new());
            self.body.data.push(hir::Data {
                symbol,
                size,
                align,
                is_constant,
                is_used,
                section,
                initializer,
                literals,
            });
            symbol
        });
        Value::object(self.node(ExprKind::SymbolAddress(symbol), hir::Type::Pointer), ty, align, span)
    }

    pub(in crate::sema) fn owned_symbol(&self, name: Name, kind: SymbolKind) -> Symbol {
        let (linkage, visibility, owner) = (Linkage::Internal, Visibility::Default, Some(self.body.owner));
        Symbol { name, kind, linkage, visibility, binds_locally: true, owner }.bound(true, self.options)
    }
}
