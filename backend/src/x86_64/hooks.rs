//! The selections that the tables hand to Rust.

use vcc_lowering::ir::{Inst, Op, Type, UnaryOp};
use vcc_lowering::target::Feature;

use super::address::Address;
pub(super) use super::vector::gather;
pub(super) use super::x87::{x87, x87_comparison};
use super::{RSP, forms};
use crate::inputs;
use crate::mir::{self, FormId, Operand, VReg};
use crate::select::Selector;

/// The form for the function's instruction set.
pub(super) fn sse_or_avx(selector: &Selector, sse: FormId, avx: FormId) -> FormId {
    if selector.has(Feature::Avx) { avx } else { sse }
}

fn load_effective(selector: &mut Selector, inst: &Inst, address: Address) -> bool {
    let lea = if selector.ir.ty(inst.result()) == Type::I32 { forms::LEA_L } else { forms::LEA_Q };
    let to = selector.register(inst.result());
    address.load_effective(selector, lea, to);
    true
}

pub(super) fn address_arithmetic(selector: &mut Selector, inst: &Inst) -> bool {
    let address = Address::of_sum(selector, inst);
    load_effective(selector, inst, address)
}

/// Multiplies by 3, 5 or 9.
pub(super) fn small_multiple(selector: &mut Selector, inst: &Inst) -> bool {
    let Some(factor) = selector.ir.as_bits(inst.args[1]) else { return false };
    let address = Address::of_register(selector.register(inst.args[0]));
    load_effective(selector, inst, Address { index: address.base, scale: factor as i64 - 1, ..address })
}

/// `fneg`, `fabs` and `copysign` of a scalar.
pub(super) fn sign_operation(selector: &mut Selector, inst: &Inst) -> bool {
    let sign = 1u128 << (selector.ir.ty(inst.result()).lane().bits() - 1);
    let mut masked = |sse, avx, value, mask: u128| {
        let mask = selector.pool_bytes(&mask.to_le_bytes());
        selector.emit(sse_or_avx(selector, sse, avx), inputs![Operand::None, Operand::None, 1, mask, value])
    };
    let mut result = match inst.op {
        Op::Unary(UnaryOp::FNeg) => masked(forms::XORPS_128_M, forms::VXORPS_128_M, inst.args[0], sign),
        _ => masked(forms::ANDPS_128_M, forms::VANDPS_128_M, inst.args[0], sign - 1),
    };
    if let Some(&source) = inst.args.get(1) {
        let sign = masked(forms::ANDPS_128_M, forms::VANDPS_128_M, source, sign);
        result = selector.emit(sse_or_avx(selector, forms::ORPS_128, forms::VORPS_128), inputs![sign, result]);
    }
    selector.define(inst.result(), result);
    true
}

pub(super) fn allocate_stack(selector: &mut Selector, inst: &Inst) -> bool {
    selector.emit_to(forms::ALLOCATE, &[], inputs![inst.args[0]]);
    selector.define_allocation(inst, forms::LEA_Q, inputs![Operand::None, 1, 0]);
    true
}

pub(super) fn stack_restore(selector: &mut Selector, inst: &Inst) -> bool {
    let saved = selector.register(inst.args[0]);
    selector.push(mir::Inst::form(forms::MOV_Q, [saved.read().into(), RSP.into()]));
    true
}

pub(super) fn return_address(selector: &mut Selector, inst: &Inst) -> bool {
    let slot = Operand::Slot { slot: selector.incoming_slot(), offset: -8 };
    selector.finish_with(inst, forms::LOAD_Q, &Address::of_slot(slot).inputs())
}

pub(super) fn read_thread_pointer(selector: &mut Selector) -> VReg {
    selector.emit(forms::LOAD_THREAD_LOCAL, &Address::ABSOLUTE.inputs())
}

pub(super) fn thread_pointer(selector: &mut Selector, inst: &Inst) -> bool {
    selector.finish_with(inst, forms::LOAD_THREAD_LOCAL, &Address::ABSOLUTE.inputs())
}

/// The stack protector's secret, where glibc and musl keep it.
pub(super) fn stack_secret(selector: &mut Selector, inst: &Inst) -> bool {
    let address = Address { displacement: Operand::Imm(0x28), ..Address::ABSOLUTE };
    selector.finish_with(inst, forms::LOAD_THREAD_LOCAL, &address.inputs())
}
