//! SVE's loads, stores and prefetches.
//!
//! LLVM's intrinsics take a finished address, put the data first, and move only the bits that are in memory, so
//! extension and truncation are separate instructions.

use vcc_lowering::ir::{Scalar, Type};

use super::Naming::Overloaded;
use super::{Operation, Results};
use crate::llvm::printer::{Operand, Printer};
use crate::llvm::syntax::Ty;

/// What an operation's name says, as in `ldff1` `s` `h` `_gather`.
struct Mnemonic<'a> {
    family: &'a str,
    is_signed: bool,
    /// The letter of the element in memory; `q` where each access is a 128-bit segment.
    unit: char,
    suffix: &'a str,
}

impl Mnemonic<'_> {
    fn parse(name: &str) -> Option<Mnemonic<'_>> {
        let (stem, suffix) = name.split_once('_').unwrap_or((name, ""));
        let unit = stem.chars().next_back()?;
        let family = if unit == 'q' { stem } else { &stem[..stem.len() - 1] };
        Some(Mnemonic { family: family.trim_end_matches('s'), is_signed: family.ends_with('s'), unit, suffix })
    }

    fn element(&self) -> Option<Scalar> {
        "bhwd".find(self.unit).map(|shift| Scalar::int(8 << shift))
    }
}

impl Printer<'_> {
    pub(super) fn sve_memory(&mut self, mut operation: Operation) -> Option<Results> {
        let mnemonic = Mnemonic::parse(operation.name)?;
        let Mnemonic { family, suffix, .. } = mnemonic;
        let is_store = family.starts_with("st");
        let data_type =
            if is_store { operation.arguments.last().map(|data| data.ty) } else { operation.results.first().copied() };
        let in_memory = |ty: Ty| mnemonic.element().map_or(ty, |element| ty.with_lane(element));
        let mut name = family.to_string();
        let mut lanes = match data_type {
            _ if mnemonic.unit == 'q' && family.contains('1') => 1,
            Some(Ty::Scalable(_, lanes)) => lanes,
            _ => 128 / mnemonic.element()?.bits(),
        };

        let mut address = vec![operation.arguments.remove(1)];
        if let "gather" | "scatter" = suffix {
            let (offsets, is_signed, shift) =
                (operation.arguments.remove(1), operation.take_number(1) != 0, operation.take_number(1));
            let is_narrow = offsets.ty == Ty::Scalable(Scalar::I32, 4);
            if family == "prf" {
                name.push(mnemonic.unit);
                lanes = if is_narrow { 4 } else { 2 };
            }
            name += &format!(".{suffix}");
            if address[0].ty != Ty::POINTER {
                name += ".scalar.offset";
                address.insert(0, offsets);
            } else {
                name += if !is_narrow {
                    ""
                } else if is_signed {
                    ".sxtw"
                } else {
                    ".uxtw"
                };
                name += if shift > 0 || family == "prf" {
                    ".index"
                } else if lanes == 1 {
                    ".vector.offset"
                } else {
                    ""
                };
                address.push(offsets);
            }
        } else if !family.starts_with("ld1r") {
            let bytes = match family {
                "ld1uwq" | "st1wq" => 4,
                "ld1udq" | "st1dq" => 8,
                _ => mnemonic.element().map_or(16, |element| element.bytes() * lanes),
            };
            address[0] = self.advance(address[0].clone(), operation.arguments.remove(1), bytes);
            if !suffix.is_empty() {
                name += &format!(".pn.{suffix}");
            } else if operation.results.len() > 1 {
                name += ".sret";
            }
        }

        let governor = self.narrow_predicate(operation.arguments.remove(0), Ty::Scalable(Scalar::Bool, lanes));
        let (mut arguments, mut trailing) = (Vec::new(), operation.arguments);
        if is_store {
            arguments =
                trailing.drain(..).map(|data| self.convert("trunc", data.clone(), in_memory(data.ty))).collect();
        }
        arguments.extend([governor].into_iter().chain(address).chain(trailing));
        let loaded: Vec<Ty> = operation.results.iter().map(|&ty| in_memory(ty)).collect();
        let results = self.call_intrinsic(&format!("aarch64.sve.{name}"), Overloaded, &loaded, &arguments);
        Some(match operation.results[..] {
            [ty] => self.convert(if mnemonic.is_signed { "sext" } else { "zext" }, results.only(), ty).into(),
            _ => results,
        })
    }

    /// The address a number of vectors later, where a vector takes `bytes` for each 128 bits of the vector length.
    fn advance(&mut self, address: Operand, vectors: Operand, bytes: u32) -> Operand {
        if vectors.text == "0" {
            return address;
        }
        let stride = Ty::Scalable(Scalar::I8, bytes);
        self.compute(Type::Scalar(Scalar::Ptr64), format_args!("getelementptr {stride}, {address}, {vectors}"))
    }
}
