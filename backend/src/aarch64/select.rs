//! Legalises and selects a function: calls, returns and indirect jumps here, and the rest by the tables.

use vcc_lowering::Options;
use vcc_lowering::ir::{self, CastOp, Constant, Cursor, InstId, Op, Scalar, SymbolKind, Type, ValueId, Values};
use vcc_lowering::target::Feature;

use super::forms::{self, FORMS};
use super::{constants, registers, shuffles};
use crate::forms::FormSet;
use crate::legalize::{Machine, legalize};
use crate::mir::{self, Inst, Kind, Operand, Operands, RegClass, VReg};
use crate::select::{Call, SelectTarget, Selector, select_function, selects};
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
            return super::sve::expand_division(cursor, &inst).map(|result| Values::from_slice(&[result]));
        };
        Some(Values::from_slice(&[shuffles::expand(cursor, mask, [inst.args[0], inst.args[1]])]))
    }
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
        let is_tail = call.kind == Kind::Exit;
        let (form, callee) = match selector.ir.as_constant(call.callee()) {
            Some(Constant::Address(symbol, 0)) if symbol.kind == SymbolKind::Function => {
                (if is_tail { forms::TAIL_CALL } else { forms::BL }, selector.symbol(call.callee()))
            }
            _ if is_tail => {
                (forms::BR, selector.register(call.callee()).read().fixed(registers::TAIL_CALL_TARGET).into())
            }
            _ => (forms::BLR, selector.register(call.callee()).read().into()),
        };
        let mut inst = Inst::form(form, std::iter::once(callee).chain(call.operands)).with_kind(call.kind);
        if !is_tail {
            let clobbers = registers::call_clobbers(call.signature.convention, selector.has(Feature::Sve));
            inst.operands.push(selector.mir.clobbers_operand(clobbers));
        }
        selector.push(inst);
    }

    fn can_tail_call(&self, _: &ir::Function, _: &ir::Inst) -> bool {
        true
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
