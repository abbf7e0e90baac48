//! The conditions that the tables name after `when`.

use vcc_lowering::ir::{BinaryOp, CastOp, Function, Inst, Op, Type};

pub use super::sve::repeats_predicate_test;

/// Whether the `i32` that is extended is sure to have been written as a W register, which clears the upper half.
pub fn comes_from_w_register(function: &Function, extension: &Inst) -> bool {
    function.defining_inst(extension.args[0]).is_some_and(|source| match source.op {
        Op::Unary(_) | Op::Binary(_) | Op::Select | Op::Load(_) | Op::Extract(_) => true,
        Op::Cast(cast) => matches!(cast, CastOp::ZExt | CastOp::SExt | CastOp::FToS | CastOp::FToU),
        _ => false,
    })
}

/// Whether a term of the sum is a product by a constant that reads the same as a signed or an unsigned word.
pub fn adds_product_by_small_constant(function: &Function, sum: &Inst) -> bool {
    let products = sum.args.iter().filter_map(|&term| function.defining_inst(term));
    let mut products = products.filter(|term| term.op == Op::Binary(BinaryOp::Mul));
    products.all(|product| function.as_bits(product.args[1]).is_some_and(|factor| factor < 1 << 31))
}

pub fn is_aligned_access(function: &Function, inst: &Inst) -> bool {
    let (access, ty): (_, Type) = match inst.op {
        Op::Load(access) => (access, function.ty(inst.result())),
        Op::Store(access) => (access, function.ty(inst.args[1])),
        _ => return false,
    };
    ty.fixed_size().is_some_and(|size| size <= access.align.into())
}
