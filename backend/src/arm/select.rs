//! What selection needs beyond the tables: register classes, calls and computed jumps.

use vcc_lowering::ir::{self, Constant, Linkage, Scalar, Type, ValueId};

use super::forms::{self, FORMS};
use super::{SCRATCH, constants};
use crate::forms::FormSet;
use crate::inputs;
use crate::mir::{Clobbers, Inst, Kind, Operand, Operands, RegClass, Units, VReg};
use crate::select::{Call, CallForms, SelectTarget, Selector};

/// r0 to r3, `ip`, `lr`, d0 to d7 and d16 to d31 (AAPCS 6.1.1 and 6.1.2.1).
pub const CALLER_SAVED: Units = Units::of(RegClass::General, 0x500f).union(Units::of(RegClass::Double, 0xffff_00ff));

pub struct Selection;

impl SelectTarget for Selection {
    fn forms(&self) -> &'static FormSet {
        &FORMS
    }

    fn class(&self, ty: Type) -> RegClass {
        match ty {
            Type::Vector(..) if ty.fixed_size() == Some(16) => RegClass::Quad,
            Type::Vector(..) | Type::Scalar(Scalar::F64) => RegClass::Double,
            _ if ty.lane().is_float() => RegClass::Single,
            _ => RegClass::General,
        }
    }

    fn constant(&self, selector: &mut Selector, value: ValueId, to: VReg) -> bool {
        constants::build(selector, value, to)
    }

    /// The linker turns `bl` into `blx`, and gives `b` a veneer, where the callee is Thumb code.
    fn call(&self, selector: &mut Selector, call: Call) {
        const CALLS: CallForms = CallForms {
            direct: [forms::BL, forms::B_SYMBOL],
            indirect: [forms::BLX, forms::BX],
            tail_callee: SCRATCH.number,
        };
        selector.emit_call(call, &CALLS, Clobbers::whole(CALLER_SAVED));
    }

    /// The linker makes a branch to an undefined weak symbol fall through.
    fn can_tail_call(&self, function: &ir::Function, call: &ir::Inst) -> bool {
        !matches!(function.as_constant(call.args[0]), Some(Constant::Address(callee, 0)) if callee.linkage == Linkage::Weak)
    }

    fn ret(&self, selector: &mut Selector, _: &[ValueId], operands: Operands) {
        selector.push(Inst::form(forms::RET, operands).with_kind(Kind::Exit));
    }

    fn jump_table(&self, selector: &mut Selector, index: VReg, table: Operand) {
        selector.emit(forms::DISPATCH, inputs![index]);
        selector.last().operands.push(table);
    }

    fn indirect_jump(&self, selector: &mut Selector, address: VReg) {
        selector.push(Inst::form(forms::BX, [address.read().into()]).with_kind(Kind::IndirectJump));
    }
}
