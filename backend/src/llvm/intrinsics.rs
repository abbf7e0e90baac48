//! Target operations as LLVM's target intrinsics.

use vcc_lowering::ir::{Effects, Inst, Scalar, ValueId};

use super::printer::{Operand, Printed, Printer};
use super::syntax::Ty;
use crate::CodegenError;

impl Printer<'_> {
    /// A predicate with one bit for each lane, as an `svbool_t`.
    pub(super) fn widen_predicate(&mut self, operand: Operand) -> Operand {
        match operand.ty {
            Ty::Scalable(Scalar::Bool, ..16) | Ty::Counter => {
                Operand::new(Ty::PREDICATE, self.intrinsic("aarch64.sve.convert.to.svbool", &[operand.ty], &[Ty::PREDICATE], &[operand]))
            }
            _ => operand,
        }
    }

    pub(super) fn target_operation(&mut self, inst: &Inst, name: &str, _effects: Effects) -> Printed {
        let values: Vec<ValueId> = inst.results().collect();
        let types: Vec<Ty> = values.iter().chain(&inst.args).map(|&value| self.function.ty(value).into()).collect();
        if !types.iter().any(|ty| matches!(ty, Ty::Scalable(..) | Ty::Counter)) {
            return Err(CodegenError::new(format!("-emit-llvm knows no LLVM intrinsic for the operation '{name}'")));
        }
        let sized = ["_b", "_h", "_s", "_d"].iter().zip([16, 8, 4, 2]).find_map(|(suffix, lanes)| Some((name.strip_suffix(suffix)?, lanes)));
        let data = types.iter().filter_map(|ty| match *ty { Ty::Scalable(lane, lanes) if lane != Scalar::Bool => Some(lanes), _ => None });
        let (name, lanes) = sized.unwrap_or((name, data.min().unwrap_or(16)));
        let predicate = Ty::Scalable(Scalar::Bool, lanes);
        let narrowed = |ty: Ty| if ty == Ty::PREDICATE { predicate } else { ty };
        let mut arguments = self.operands(&inst.args);
        for argument in arguments.iter_mut().filter(|argument| narrowed(argument.ty) != argument.ty) {
            let narrow = self.intrinsic("aarch64.sve.convert.from.svbool", &[predicate], &[predicate], std::slice::from_ref(argument));
            *argument = Operand::new(predicate, narrow);
        }
        let results: Vec<Ty> = types[..values.len()].iter().map(|&ty| narrowed(ty)).collect();
        let overload = types.iter().map(|&ty| narrowed(ty)).find(|ty| matches!(ty, Ty::Scalable(..)));
        let name = format!("aarch64.sve.{}", name.strip_suffix("_x").map_or(name.into(), |stem| format!("{stem}_u")).replace('_', "."));
        let whole = self.intrinsic(&name, overload.as_slice(), &results, &arguments);

        let (is_passed_whole, mut wide) = (values.len() > 1 && self.is_passed_whole(&values), None);
        for (index, &value) in values.iter().enumerate() {
            let mut part = self.member(&results, &whole, index);
            if part.ty != Ty::Counter {
                part = self.widen_predicate(part);
            }
            self.define(value, part.clone());
            wide = is_passed_whole.then(|| self.insert_part(wide, values.len(), index, part));
        }
        self.tuples.extend(wide.map(|wide| (values[0], wide)));
        Ok(())
    }
}
