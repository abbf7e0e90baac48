//! The conditions that the tables name after `when`.

use vcc_lowering::ir::{BinaryOp, CastOp, Function, Inst, Op};

pub(super) use crate::select::shifts_fill_lane;

/// Whether the operand of an extension comes from a 32-bit instruction, which has cleared the upper half.
pub(super) fn clears_upper_half(function: &Function, extension: &Inst) -> bool {
    use BinaryOp::*;
    function.defining_inst(extension.args[0]).is_some_and(|source| {
        matches!(
            source.op,
            Op::Binary(Add | Sub | Mul | UDiv | URem | And | Or | Xor | Shl | LShr | AShr | RotateRight)
                | Op::Cast(CastOp::ZExt | CastOp::SExt)
                | Op::Select
        )
    })
}
