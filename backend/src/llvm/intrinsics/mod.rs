//! Target operations as LLVM's target intrinsics.

mod neon;
mod sve;
mod sve_memory;
mod x86;

use vcc_lowering::ir::{Inst, Scalar, Type, ValueId};
use vcc_lowering::target::Arch;

use super::printer::{Operand, Printed, Printer};
use super::syntax::Ty;
use crate::CodegenError;

/// A target operation, on its way to being a call.
struct Operation<'a> {
    name: &'a str,
    arguments: Vec<Operand>,
    results: Vec<Ty>,
}

impl Operation<'_> {
    fn types(&self) -> impl Iterator<Item = Ty> {
        self.results.iter().copied().chain(self.arguments.iter().map(|argument| argument.ty))
    }

    /// Removes an argument that is an immediate.
    fn take_number(&mut self, position: usize) -> i64 {
        self.arguments.remove(position).text.parse().expect("an immediate is a constant")
    }

    fn take_last_number(&mut self) -> i64 {
        self.take_number(self.arguments.len() - 1)
    }
}

fn is_among(name: &str, names: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}

fn lane_of(ty: Ty) -> Scalar {
    match ty {
        Ty::Scalar(lane) | Ty::Vector(lane, _) | Ty::Scalable(lane, _) => lane,
        Ty::Counter => Scalar::Bool,
    }
}

fn int(number: i64) -> Operand {
    Operand::new(Type::I32, number)
}

/// Whether an intrinsic's name ends in types.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    Plain,
    Overloaded,
}

impl Printer<'_> {
    pub(super) fn target_operation(&mut self, inst: &Inst, name: &str) -> Printed {
        let values: Vec<ValueId> = inst.results().collect();
        let results = values.iter().map(|&value| self.function.ty(value).into()).collect();
        let operation = Operation { name, arguments: self.operands(&inst.args), results };
        let is_scalable = operation.types().any(|ty| matches!(ty, Ty::Scalable(..) | Ty::Counter));
        let parts = match self.target.arch {
            Arch::AArch64 => (!is_scalable).then(|| self.neon(&operation)).flatten().or_else(|| self.sve(operation)),
            Arch::Arm => self.neon(&operation),
            Arch::X86_64 => self.x86(operation),
            Arch::Nvptx64 => None,
        };
        let parts = parts.ok_or_else(|| {
            CodegenError::new(format!("-emit-llvm knows no LLVM intrinsic for the operation '{name}'"))
        })?;

        let (is_passed_whole, mut wide) = (values.len() > 1 && self.is_passed_whole(&values), None);
        for (index, &value) in values.iter().enumerate() {
            let mut part = self.member(&parts.types, &parts.whole, index);
            if self.function.ty(value) == Type::Predicate {
                part = self.widen_predicate(part);
            }
            self.define(value, part.clone());
            wide = is_passed_whole.then(|| self.insert_part(wide, values.len(), index, part));
        }
        self.tuples.extend(wide.map(|wide| (values[0], wide)));
        Ok(())
    }

    /// An overloaded intrinsic is given each distinct type that could tell two of its uses apart. That is LLVM's own
    /// spelling for most, and LLVM's reader corrects the rest.
    fn call_intrinsic(&mut self, name: &str, naming: Naming, results: &[Ty], arguments: &[Operand]) -> Results {
        let types: Vec<Ty> = results.iter().copied().chain(arguments.iter().map(|argument| argument.ty)).collect();
        let has_data =
            types.iter().any(|&ty| matches!(ty, Ty::Vector(..) | Ty::Scalable(..)) && lane_of(ty) != Scalar::Bool);
        let mut overloads = Vec::new();
        for (position, &ty) in types.iter().enumerate() {
            let is_telling = match ty {
                Ty::Counter => false,
                Ty::Scalable(Scalar::Bool, _) => !has_data,
                Ty::Scalar(Scalar::I32) if position + 1 == types.len() && !name.contains("while") => false,
                Ty::Scalar(_) => !has_data,
                _ => true,
            };
            overloads.extend((naming == Naming::Overloaded && is_telling && !overloads.contains(&ty)).then_some(ty));
        }
        Results { whole: self.intrinsic(name, &overloads, results, arguments), types: results.into() }
    }

    fn convert(&mut self, instruction: &str, operand: Operand, ty: Ty) -> Operand {
        if operand.ty == ty { operand } else { self.compute(ty, format_args!("{instruction} {operand} to {ty}")) }
    }

    /// A vector of type `ty` with the scalar in lane 0.
    fn in_first_lane(&mut self, scalar: Operand, ty: Ty) -> Results {
        let scalar = self.convert("trunc", scalar, Ty::Scalar(lane_of(ty)));
        self.compute(ty, format_args!("insertelement {ty} zeroinitializer, {scalar}, i64 0")).into()
    }
}

/// What a call gave: one value, or a structure of several.
struct Results {
    whole: String,
    types: Vec<Ty>,
}

impl Results {
    fn only(self) -> Operand {
        Operand::new(self.types[0], self.whole)
    }
}

impl From<Operand> for Results {
    fn from(operand: Operand) -> Results {
        Results { whole: operand.text, types: vec![operand.ty] }
    }
}
