//! Checks `printf` and `scanf` formats against their arguments.
//!
//! On a CPU a mismatch is a warning. The device's `printf` reads a packed buffer, so there it is an error.

use crate::diagnostics::Warning;
use crate::format::{Conversion, conversions};
use crate::hir::{Builtin, ExprKind};
use crate::sema::attributes::Format;
use crate::sema::expr::Value;
use crate::sema::{Checker, Result};
use crate::source::Span;
use crate::types::{FloatKind, FunctionType, IntKind, Type};

impl Checker<'_> {
    pub(super) fn device_printf(
        &mut self,
        function: &FunctionType,
        arguments: &[Value],
        span: Span,
        close: Span,
    ) -> Result<Value> {
        let values = self.convert_arguments(function, arguments, close)?;
        if let Some(odd) =
            values.iter().find(|value| !value.ty.is_scalar() && !value.ty.is_vector() || value.ty.is_complex())
        {
            bail!(self, odd.span, "cannot pass {} to device printf", odd.ty);
        }
        self.check_format(Format { scans: false, string: 0, first_argument: Some(1) }, arguments, &values);
        Ok(self.make(
            ExprKind::Builtin(Builtin::DevicePrintf, values.iter().map(|value| value.id).collect()),
            Type::INT,
            span,
        ))
    }

    fn format_problem(&mut self, group: Warning, span: Span, message: String) {
        if self.is_cuda() && group != Warning::FormatExtraArgs {
            self.error(span, message);
        } else {
            self.warn(group, span, message);
        }
    }

    /// `written` are the arguments before their promotions, and `passed` after.
    pub(in crate::sema) fn check_format(&mut self, format: Format, written: &[Value], passed: &[Value]) {
        let (Some(&string), Some(first)) = (passed.get(format.string), format.first_argument) else { return };
        let Some(text) = self.literal_text(string) else { return };
        let Some(conversions) = conversions(&text, format.scans) else { return };
        let mut arguments = written.iter().zip(passed).skip(first);
        for conversion in conversions {
            let Some(expected) = self.expected_type(&conversion, format.scans) else {
                let (group, message) = match conversion.letter {
                    Some(letter) => (
                        Warning::FormatInvalidSpecifier,
                        format!("invalid conversion specifier '{}'", letter.escape_ascii()),
                    ),
                    None => (Warning::Format, "incomplete format specifier".into()),
                };
                return self.format_problem(group, string.span, message);
            };
            let count = if format.scans { usize::from(conversion.stars == 0) } else { conversion.stars + 1 };
            for expected in std::iter::repeat_n(Type::INT, count).skip(1).chain((count > 0).then_some(expected)) {
                let Some((written, passed)) = arguments.next() else {
                    let message = "more '%' conversions than data arguments".into();
                    return self.format_problem(Warning::FormatInsufficientArgs, string.span, message);
                };
                if !self.suits_format(expected, passed.ty) {
                    let given = crate::sema::decl::decayed(written.ty).unqualified();
                    let message = format!("format specifies type {expected} but the argument has type {given}");
                    self.format_problem(Warning::Format, written.span, message);
                }
            }
        }
        if let Some((extra, _)) = arguments.next() {
            self.format_problem(Warning::FormatExtraArgs, extra.span, "data argument not used by format string".into());
        }
    }

    fn expected_type(&self, conversion: &Conversion<'_>, scans: bool) -> Option<Type> {
        let integer = match conversion.length {
            b"hh" => IntKind::SignedChar,
            b"h" => IntKind::Short,
            b"l" => IntKind::Long,
            b"ll" | b"q" | b"L" => IntKind::LongLong,
            b"j" => self.model.int_of_width(64, true)?,
            b"z" | b"Z" | b"t" => self.model.ptrdiff_type().int_kind()?,
            _ => IntKind::Int,
        };
        let float = match conversion.length {
            b"L" => FloatKind::LongDouble,
            b"h" if conversion.lanes.is_some() => FloatKind::Float16,
            b"hl" => FloatKind::Float,
            b"" if scans => FloatKind::Float,
            _ => FloatKind::Double,
        };
        let is_wide = conversion.length.ends_with(b"l") || matches!(conversion.letter, Some(b'S' | b'C'));
        let character = if is_wide { self.model.wchar_type() } else { Type::CHAR };
        let ty = match conversion.letter? {
            b'd' | b'i' => Type::int(integer),
            b'o' | b'u' | b'x' | b'X' | b'b' | b'B' => Type::int(integer.to_unsigned()),
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => Type::float(float),
            b'n' if !self.is_cuda() => return Some(Type::int(integer).pointer()),
            b'c' | b'C' | b's' | b'S' | b'[' if scans && conversion.length.starts_with(b"m") => character.pointer(),
            b'c' | b'C' | b's' | b'S' | b'[' if scans => character,
            b'c' | b'C' => Type::INT,
            b's' | b'S' => character.pointer(),
            b'p' => Type::VOID.pointer(),
            _ => return None,
        };
        match conversion.lanes {
            Some(lanes @ (2 | 3 | 4 | 8 | 16)) if self.is_cuda() && ty.is_real() => {
                Some(ty.vector(lanes, crate::types::VectorFlavor::Extended))
            }
            Some(_) => None,
            None => Some(if scans { ty.pointer() } else { ty }),
        }
    }

    /// Whether a promoted argument will do. Signedness may differ, as clang allows.
    fn suits_format(&mut self, expected: Type, given: Type) -> bool {
        let unsigned = |ty: Type| ty.int_kind().map_or(ty.plain(), |kind| Type::int(kind.to_unsigned()));
        match (expected.pointee(), given.pointee()) {
            (Some(wanted), _) if wanted.is_void() => given.is_pointer() || given.is_nullptr(),
            (Some(wanted), Some(pointee)) => {
                unsigned(wanted) == unsigned(pointee) || pointee.is_void() && wanted.is_character()
            }
            _ if let Some(vector) = expected.as_vector() => match given.as_vector() {
                Some(own) => (own.lanes, unsigned(own.element)) == (vector.lanes, unsigned(vector.element)),
                None => false,
            },
            _ if self.is_cuda() && expected.is_integer() && given.is_integer() => {
                self.width(expected).max(32) == self.width(given)
            }
            _ => unsigned(self.promoted_argument_type(expected)) == unsigned(given),
        }
    }
}
