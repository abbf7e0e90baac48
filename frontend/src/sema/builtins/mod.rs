//! Compiler builtins, and the library functions whose meaning the compiler knows.

mod atomic;
mod format;
mod generic;
mod special;
mod table;

use table::{Meaning, Row, Special};

use super::attributes::{Format, Usage};
use super::constant::special_float;
use super::environment::Global;
use super::expr::Value;
use super::{Checker, Reported, Result};
use crate::hir::{Builtin, Comparison, ExprKind};
use crate::intrinsics::{Catalogues, Scope};
use crate::options::Optimization;
use crate::source::Span;
use crate::symbol::Linkage;
use crate::syntax::{Expr, Identifier};
use crate::target::Arch;
use crate::types::{FloatKind, Type};
use crate::{Name, Options};

/// The value of `__has_builtin(name)`.
pub fn has_builtin(name: &str, options: &Options) -> bool {
    let arch = options.target.arch;
    match name.strip_prefix("__builtin_") {
        Some("va_arg" | "offsetof" | "types_compatible_p" | "convertvector" | "bit_cast") => true,
        Some("cpu_init" | "cpu_supports") => arch == Arch::X86_64,
        Some(stem) if table::find(stem).is_some() => true,
        Some(_) => Scope { arch, catalogues: Catalogues::built_in(arch, options.language.language) }.contains(name),
        None => atomic::find(name).is_some(),
    }
}

/// The row of a function that the C library declares under the builtin's own name.
fn library_row(name: &str) -> Option<Row> {
    table::find(name).filter(|row| match row.meaning {
        Meaning::LibraryOperation(_) | Meaning::Library | Meaning::Special(Special::ComplexPart(_)) => true,
        _ => name == "alloca",
    })
}

impl Checker<'_> {
    /// Checks a call if the name is that of a builtin.
    pub(super) fn builtin_call(&mut self, name: Identifier, written: &[Expr], close: Span) -> Option<Result<Value>> {
        if let Some(builtin) = atomic::find(&name.name) {
            return Some(
                self.arguments(written).and_then(|arguments| self.atomic_call(builtin, name, &arguments, close)),
            );
        }
        let is_on_device = self.is_cuda() && matches!(name.name.as_str(), "printf" | "memcpy" | "memset" | "memmove");
        let stem = name.name.as_str().strip_prefix("__builtin_").or(is_on_device.then_some(name.name.as_str()))?;
        let row = table::find(stem)?;
        Some(match row.meaning {
            Meaning::Special(special) if special.takes_syntax() => {
                self.unevaluated_builtin(special, written, name.span, close)
            }
            _ => self.arguments(written).and_then(|arguments| self.builtin(row, stem, &arguments, name.span, close)),
        })
    }

    fn knows_library(&self) -> bool {
        !(self.options.language.no_builtins || self.options.language.freestanding || self.is_cuda())
    }

    /// The type that the C library gives this function, if it is one that the compiler knows.
    pub(super) fn library_type(&self, name: &str) -> Option<Type> {
        library_row(name).filter(|_| self.knows_library())?.ty(&self.model)
    }

    /// What is known of a library function whose declaration may not say it.
    pub(super) fn library_usage(&self, name: &str) -> Usage {
        let format = |scans, string| Some(Format { scans, string, first_argument: Some(string + 1) });
        let (format, noreturn) = match name {
            _ if !self.knows_library() => (None, false),
            "printf" => (format(false, 0), false),
            "fprintf" | "sprintf" => (format(false, 1), false),
            "snprintf" => (format(false, 2), false),
            "scanf" => (format(true, 0), false),
            "fscanf" | "sscanf" => (format(true, 1), false),
            _ => (None, matches!(name, "abort" | "exit" | "_exit" | "_Exit" | "longjmp" | "siglongjmp")),
        };
        Usage { format, noreturn, ..Usage::default() }
    }

    /// Under `_FORTIFY_SOURCE`, glibc wraps the string functions in inline ones that ask for the size of their
    /// destination. Only the caller knows it, so a call with a known size goes straight to the checking function.
    fn fortified_call(
        &mut self,
        name: Identifier,
        callee: &Global,
        arguments: &[Value],
        close: Span,
    ) -> Option<Result<Value>> {
        if !name.name.starts_with(['m', 's']) || self.symbol(callee).linkage != Linkage::InlineOnly {
            return None;
        }
        let checked = format!("__{}_chk", name.name);
        let row = table::find(&checked).filter(|_| !name.name.contains("printf"))?;
        let destination = self.load(*arguments.first()?);
        let room = self.object_size(destination.id)?;
        if arguments.len() == 3
            && self.known_bits(arguments[2].id).is_some_and(|count| count <= room.into())
            && name.name.starts_with('m')
        {
            return None;
        }
        let arguments = [arguments, &[self.integer(room.into(), self.model.size_type(), close)]].concat();
        Some(self.builtin(row, &checked, &arguments, name.span, close))
    }

    /// Checks a call as a builtin if the callee is a library function that has a cheaper meaning than a call.
    pub(super) fn library_call(
        &mut self,
        name: Identifier,
        callee: &Global,
        arguments: &[Value],
        close: Span,
    ) -> Option<Result<Value>> {
        let row = library_row(&callee.identity).filter(|_| self.knows_library())?;
        if let Some(result) = self.fortified_call(name, callee, arguments, close) {
            return Some(result);
        }
        let is_worth_it = row.meaning != Meaning::Library || matches!(callee.identity.as_str(), "strlen" | "strcmp");
        let symbol = is_worth_it.then(|| self.symbol(callee))?;
        let is_the_library_one = symbol.linkage != Linkage::Internal && symbol.name == callee.identity;
        let is_its_own_body = self.body.owner == callee.identity;
        (is_the_library_one
            && !is_its_own_body
            && callee.ty.as_function()?.prototyped
            && callee.ty.compatible(row.ty(&self.model)?))
        .then(|| self.builtin(row, &callee.identity, arguments, name.span, close))
    }

    fn builtin(&mut self, row: Row, name: &str, arguments: &[Value], span: Span, close: Span) -> Result<Value> {
        let Some(ty) = row.ty(&self.model) else {
            return self.generic_builtin(row.meaning, name, arguments, span, close);
        };
        let function = ty.as_function().ok_or(Reported)?;
        if name == "printf" && self.is_cuda() {
            return self.device_printf(function, arguments, span, close);
        }
        let (values, result) = (self.convert_arguments(function, arguments, close)?, function.result);
        let ids = |values: &[Value]| values.iter().map(|value| value.id).collect();
        let kind = match row.meaning {
            Meaning::LibraryOperation(Builtin::Sqrt) if self.sets_errno(result) => {
                return self.checked_root(name, ty, values[0]);
            }
            Meaning::LibraryOperation(operation) if has_operation(operation, result) => {
                ExprKind::Builtin(operation, ids(&values))
            }
            Meaning::Operation(operation) => ExprKind::Builtin(operation, ids(&values)),
            Meaning::Checked(operation) if self.known_bits(values[3].id) == Some(self.wrapped(-1, values[3].ty)) => {
                ExprKind::Builtin(operation, ids(&values[..3]))
            }
            Meaning::Overflow(op) => return self.overflow(op, &values, span),
            Meaning::Carry(op) => return self.carry(op, &values, span),
            Meaning::Infinity => self.special_constant(result, None)?,
            Meaning::Nan { is_quiet } if let Some(payload) = self.nan_payload(values[0]) => {
                self.special_constant(result, Some((payload, is_quiet)))?
            }
            Meaning::Special(special) => return self.special_builtin(special, &values, result, span),
            _ if let Some(length) = self.fold_string_function(name, &values) => {
                return Ok(self.integer(length, result, span));
            }
            _ => return self.call_library(name, ty, values, span),
        };
        Ok(self.make(kind, result, span))
    }

    fn call_library(&mut self, name: &str, ty: Type, arguments: Vec<Value>, span: Span) -> Result<Value> {
        if self.is_cuda() {
            bail!(self, span, "'{name}' is not available in device code");
        }
        let mut global = Global::new(Name::new(name), ty);
        global.usage.noreturn = matches!(name, "abort" | "exit" | "_exit" | "_Exit");
        // An inline definition of a library function is often written with the builtin, which must not lead back to it.
        if self.symbol(&global).linkage == Linkage::InlineOnly {
            global.symbol = Some(self.foreign_symbol(global.identity, ty));
        }
        let callee = self.global_object(&global, span);
        self.call_value(callee, Some(&global), arguments, span)
    }

    fn sets_errno(&self, ty: Type) -> bool {
        !self.options.code.no_math_errno && !self.is_cuda() && ty.float_kind() != Some(FloatKind::Float16)
    }

    /// `x < 0 ? sqrt(x) : the instruction`, since only a negative argument sets `errno`.
    fn checked_root(&mut self, name: &str, function: Type, operand: Value) -> Result<Value> {
        let Value { ty, span, .. } = operand;
        if self.options.code.optimization == Optimization::None || !has_operation(Builtin::Sqrt, ty) {
            return self.call_library(name, function, vec![operand], span);
        }
        let mut before = Vec::new();
        let (operand, zero) = (self.reusable(operand, &mut before), self.make(ExprKind::Constant(0), ty, span));
        let is_negative = self.compare(Comparison::Less, operand, zero, ty, span);
        let never = self.integer(0, is_negative.ty, span);
        let condition =
            self.make(ExprKind::Builtin(Builtin::Expect, [is_negative.id, never.id].into()), is_negative.ty, span);
        let then = self.call_library(name, function, vec![operand], span)?.id;
        let otherwise = self.make(ExprKind::Builtin(Builtin::Sqrt, [operand.id].into()), ty, span).id;
        let root = self.make(ExprKind::Conditional { condition: condition.id, then, otherwise }, ty, span);
        Ok(self.after(before, root))
    }

    fn special_constant(&self, ty: Type, nan: Option<(Option<u128>, bool)>) -> Result<ExprKind> {
        Ok(ExprKind::Constant(special_float(self.model.float(ty.float_kind().ok_or(Reported)?), nan)))
    }

    fn literal_text(&self, pointer: Value) -> Option<Vec<u8>> {
        self.is_literal(pointer).then(|| self.constant_string(pointer.id))?
    }

    fn nan_payload(&self, text: Value) -> Option<Option<u128>> {
        let text = String::from_utf8(self.literal_text(text)?).ok()?.to_lowercase();
        match text.strip_prefix("0x") {
            _ if text.is_empty() => Some(None),
            Some(digits) => u128::from_str_radix(digits, 16).ok().map(Some),
            None => u128::from_str_radix(&text, if text.starts_with('0') { 8 } else { 10 }).ok().map(Some),
        }
    }

    fn fold_string_function(&self, name: &str, arguments: &[Value]) -> Option<i128> {
        match name {
            "strlen" => Some(self.literal_text(arguments[0])?.len() as i128),
            "strcmp" => Some(self.literal_text(arguments[0])?.cmp(&self.literal_text(arguments[1])?) as i128),
            _ => None,
        }
    }
}

/// Of the operations on the widest floats, only those on the sign are worth doing without the library.
fn has_operation(operation: Builtin, ty: Type) -> bool {
    ty.float_kind() < Some(FloatKind::LongDouble) || matches!(operation, Builtin::Abs | Builtin::CopySign)
}
