//! Legalises and selects a function: calls, returns and indirect jumps here, and the rest by the tables.

use vcc_lowering::ir::{self, BinaryOp, CastOp, Cursor, Effects, InstId, Op, Scalar, Type, ValueId, Values};
use vcc_lowering::target::Feature;
use vcc_lowering::{Options, name};

use super::forms::{self, FORMS};
use super::{constants, registers, shuffles};
use crate::forms::FormSet;
use crate::legalize::{Machine, legalize};
use crate::mir::{self, Inst, Kind, Operand, Operands, RegClass, VReg};
use crate::select::{Call, CallForms, SelectTarget, Selector, select_function, selects};
use crate::{CodegenError, inputs};

pub fn select(function: ir::Function, options: &Options) -> Result<mir::Function, CodegenError> {
    let target = Selection { options };
    select_function(legalize(function, options, &target)?, options, &target)
}

struct Selection<'a> {
    options: &'a Options,
}

impl Machine for Selection<'_> {
    fn has_register(&self, ty: Type) -> bool {
        matches!(ty.fixed_size(), Some(8 | 16)) && ty.lane().bits() <= 64
    }

    fn selects(&self, function: &ir::Function, id: InstId) -> bool {
        let inst = &function.insts[id];
        let bank = |value| self.class(function.ty(value)).bank();
        inst.op == Op::Cast(CastOp::Bitcast) && bank(inst.args[0]) == bank(inst.result())
            || selects(&FORMS, self.options, function, id)
    }

    fn expand(&self, cursor: &mut Cursor, id: InstId) -> Option<Values> {
        let inst = cursor.insts[id].clone();
        let Op::Shuffle(mask) = &inst.op else {
            return expand_division(cursor, &inst).map(|result| Values::from_slice(&[result]));
        };
        Some(Values::from_slice(&[shuffles::expand(cursor, mask, [inst.args[0], inst.args[1]])]))
    }
}

/// SVE has no division of narrow lanes, so each half is widened and divided.
fn expand_division(cursor: &mut Cursor, inst: &ir::Inst) -> Option<ValueId> {
    let (op, halves) = match inst.op {
        Op::Binary(op @ (BinaryOp::SDiv | BinaryOp::SRem)) => (op, [name!("sunpklo"), name!("sunpkhi")]),
        Op::Binary(op @ (BinaryOp::UDiv | BinaryOp::URem)) => (op, [name!("uunpklo"), name!("uunpkhi")]),
        _ => return None,
    };
    let ty @ Type::Scalable(lane @ (Scalar::I8 | Scalar::I16)) = cursor.ty(inst.result()) else { return None };
    let results = halves.map(|half| {
        let wide = Type::Scalable(Scalar::int(lane.bits() * 2));
        let [left, right] =
            [0, 1].map(|position| cursor.value(Op::Target(half, Effects::Pure), &[inst.args[position]], wide));
        let result = cursor.binary(op, left, right);
        cursor.cast(CastOp::Bitcast, result, ty)
    });
    Some(cursor.value(Op::Target(name!("uzp1"), Effects::Pure), &results, ty))
}

impl SelectTarget for Selection<'_> {
    fn forms(&self) -> &'static FormSet {
        &FORMS
    }

    fn class(&self, ty: Type) -> RegClass {
        match ty {
            Type::Scalable(_) => RegClass::ScalableVector,
            Type::Predicate | Type::Counter => RegClass::ScalablePredicate,
            Type::Scalar(lane) if !Scalar::is_float(lane) => RegClass::General,
            _ if ty.fixed_size() == Some(16) => RegClass::Vector128,
            _ => RegClass::Vector64,
        }
    }

    fn constant(&self, selector: &mut Selector, value: ValueId, to: VReg) -> bool {
        constants::select(selector, value, to)
    }

    fn call(&self, selector: &mut Selector, call: Call) {
        const CALLS: CallForms = CallForms {
            direct: [forms::BL, forms::TAIL_CALL],
            indirect: [forms::BLR, forms::BR],
            tail_callee: registers::TAIL_CALL_TARGET,
        };
        // An unwinder restores only what the base convention preserves.
        let convention = if call.kind == Kind::CallCatching { ir::Convention::C } else { call.signature.convention };
        selector.emit_call(call, &CALLS, registers::call_clobbers(convention, selector.has(Feature::Sve)));
    }

    fn ret(&self, selector: &mut Selector, _: &[ValueId], operands: Operands) {
        selector.push(Inst::form(forms::RET, operands).with_kind(Kind::Exit));
    }

    fn jump_table(&self, selector: &mut Selector, index: VReg, table: Operand) {
        selector.emit(forms::JUMP_TABLE, inputs![table, index]);
    }

    fn indirect_jump(&self, selector: &mut Selector, address: VReg) {
        selector.push(Inst::form(forms::BR, [address.read().into()]).with_kind(Kind::IndirectJump));
    }
}
