//! `long double` arithmetic.
//!
//! A value lives as sixteen bytes in an SSE register, and visits the x87 stack by way of a scratch slot for each
//! operation. So the allocator never meets that stack, which is empty between IR instructions.

use vcc_lowering::ir::{BinaryOp, CastOp, FloatCondition, Inst, Op, Scalar, UnaryOp, ValueId};
use vcc_lowering::target::Feature;

use super::address::Address;
use super::forms::*;
use super::hooks::sse_or_avx;
use crate::inputs;
use crate::mir::{FormId, Operand};
use crate::select::{Input, Selector};

/// The conditions `ne` and `p`.
const NOT_EQUAL: i64 = 5;
const PARITY: i64 = 10;

fn scratch(selector: &mut Selector, offset: i32) -> [Input; 4] {
    Address::of_slot(Operand::Slot { slot: selector.scratch_slot(), offset }).inputs()
}

fn store_scratch(selector: &mut Selector, form: FormId, value: Input, offset: i32) {
    let [base, index, scale, displacement] = scratch(selector, offset);
    selector.emit_to(form, &[], &[value, base, index, scale, displacement]);
}

fn with_scratch(selector: &mut Selector, form: FormId, offset: i32) {
    let address = scratch(selector, offset);
    selector.emit_to(form, &[], &address);
}

/// Pushes an integer or a floating-point value.
pub(super) fn push(selector: &mut Selector, value: ValueId) {
    let (store, load) = match selector.ir.ty(value).lane() {
        Scalar::I32 => (MOV_L_M, FILDL),
        Scalar::I64 => (MOV_Q_M, FILDLL),
        Scalar::F32 => (sse_or_avx(selector, MOVSS_STORE, VMOVSS_STORE), FLDS),
        Scalar::F64 => (sse_or_avx(selector, MOVSD_STORE, VMOVSD_STORE), FLDL),
        _ => (sse_or_avx(selector, MOVUPS_STORE_128, VMOVUPS_STORE_128), FLDT),
    };
    match selector.foldable(value) {
        Some(Inst { op: Op::Load(_), args, .. }) => _ = selector.emit_to(load, &[], inputs![args[0]]),
        _ if selector.ir.as_bits(value).is_some() => _ = selector.emit_to(load, &[], &[Input::Pool(value)]),
        _ => {
            store_scratch(selector, store, value.into(), 0);
            with_scratch(selector, load, 0);
        }
    }
}

/// Pops into `result`, converting to its type.
pub(super) fn pop(selector: &mut Selector, result: ValueId) {
    let ty = selector.ir.ty(result).lane();
    let truncates = selector.has(Feature::Sse3);
    let (store, load) = match ty {
        Scalar::I32 => (if truncates { FISTTPL } else { FISTPL }, LOAD_L),
        Scalar::I64 => (if truncates { FISTTPLL } else { FISTPLL }, LOAD_Q),
        Scalar::F32 => (FSTPS, sse_or_avx(selector, MOVSS_LOAD, VMOVSS_LOAD)),
        Scalar::F64 => (FSTPL, sse_or_avx(selector, MOVSD_LOAD, VMOVSD_LOAD)),
        _ => (FSTPT, sse_or_avx(selector, MOVUPS_LOAD_128, VMOVUPS_LOAD_128)),
    };
    if ty.is_int() && !truncates {
        rounding_toward_zero(selector, |selector| with_scratch(selector, store, 0));
    } else {
        with_scratch(selector, store, 0);
    }
    let (address, to) = (scratch(selector, 0), selector.register(result));
    selector.emit_to(load, &[to], &address);
}

fn rounding_toward_zero(selector: &mut Selector, emit: impl FnOnce(&mut Selector)) {
    const SAVED: i32 = 8;
    const CHANGED: i32 = 10;
    with_scratch(selector, FNSTCW, SAVED);
    let saved = scratch(selector, SAVED);
    let control = selector.emit(MOVZWL_M, &saved);
    let control = selector.emit(OR_L_IMM, inputs![0xC00, control]);
    store_scratch(selector, MOV_W_M, control.into(), CHANGED);
    with_scratch(selector, FLDCW, CHANGED);
    emit(selector);
    with_scratch(selector, FLDCW, SAVED);
}

/// Arithmetic and conversions.
pub(super) fn x87(selector: &mut Selector, inst: &Inst) -> bool {
    let form = match inst.op {
        Op::Binary(BinaryOp::FAdd) => Some(FADDP),
        Op::Binary(BinaryOp::FSub) => Some(FSUBP),
        Op::Binary(BinaryOp::FMul) => Some(FMULP),
        Op::Binary(BinaryOp::FDiv) => Some(FDIVP),
        Op::Unary(UnaryOp::FNeg) => Some(FCHS),
        Op::Unary(UnaryOp::FAbs) => Some(FABS),
        Op::Unary(UnaryOp::Sqrt) => Some(FSQRT),
        Op::Cast(CastOp::FExt | CastOp::FTrunc | CastOp::SToF | CastOp::FToS) => None,
        _ => return false,
    };
    inst.args.iter().rev().for_each(|&argument| push(selector, argument));
    if let Some(form) = form {
        selector.emit_to(form, &[], &[]);
    }
    pop(selector, inst.result());
    true
}

/// Sets the flags as `ucomisd` does, except that for equality the zero flag says all.
pub(super) fn x87_comparison(selector: &mut Selector, inst: &Inst) -> bool {
    use FloatCondition::*;
    let Op::FloatCompare(condition) = inst.op else { return false };
    let top = usize::from(matches!(condition, OLt | OLe | UGt | UGe));
    push(selector, inst.args[1 - top]);
    push(selector, inst.args[top]);
    selector.emit_to(X87_COMPARE, &[], &[]);
    if matches!(condition, OEq | UNe) {
        let (differs, is_unordered) = (selector.emit(SET, inputs![NOT_EQUAL]), selector.emit(SET, inputs![PARITY]));
        selector.emit(OR_B, inputs![differs, is_unordered]);
    }
    true
}
