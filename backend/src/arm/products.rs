//! Finds the widening multiplications that optimisation and legalisation have disguised.

use vcc_lowering::ir::{BinaryOp, CastOp, Constant, Cursor, Effects, Function, Inst, InstId, Op, Type, ValueId};
use vcc_lowering::name;

use super::prepare::Builder;

/// For a product of an extended vector and a constant: that extension, and the narrow constant that it would extend.
pub fn narrow_factor(function: &Function, product: &Inst) -> Option<(CastOp, Type, Constant)> {
    let ty = function.ty(*product.args.first().filter(|_| product.op == Op::Binary(BinaryOp::Mul))?);
    let extension = function.defining_inst(product.args[0]).filter(|_| ty.fixed_size() == Some(16))?;
    let Op::Cast(cast @ (CastOp::SExt | CastOp::ZExt)) = extension.op else { return None };
    let narrow = function.ty(extension.args[0]);
    let lanes: Vec<u128> = match function.as_constant(product.args[1])? {
        Constant::Bits(bits) => vec![*bits; ty.lane_count() as usize],
        Constant::Lanes(lanes) => lanes.iter().map(|&lane| lane.into()).collect(),
        _ => return None,
    };
    let mask = narrow.lane().mask();
    let fits = |&bits: &u128| {
        if cast == CastOp::SExt { narrow.lane().signed(bits) == ty.lane().signed(bits) } else { bits <= mask }
    };
    lanes
        .iter()
        .all(fits)
        .then(|| (cast, narrow, Constant::Lanes(lanes.iter().map(|bits| (bits & mask) as u64).collect())))
}

/// Changes an instruction in place, if it is such a product or adds a double-word one.
pub fn expose(builder: &mut Builder, id: InstId) {
    let function = &mut *builder.cursor.function;
    let inst = &function.insts[id];
    if let Some((cast, narrow, constant)) = narrow_factor(function, inst) {
        let (wide, constant) = (function.ty(inst.result()), function.constant(narrow, constant));
        builder.cursor.insts[id].args[1] = builder.value(Op::Cast(cast), &[constant], wide);
    } else if matches!(inst.op, Op::Target(name, _) if name == name!("add_wide")) {
        let (left, right) = inst.args.split_at(2);
        let accumulation = [(left, right), (right, left)].into_iter().find_map(|(sum, addend)| {
            let product =
                function.defining_inst(addend[0]).filter(|product| product.results().eq(addend.iter().copied()))?;
            let name = match product.op {
                Op::Target(name, _) if name == name!("umul_wide") => name!("umul_add_wide"),
                Op::Target(name, _) if name == name!("smul_wide") => name!("smul_add_wide"),
                _ => return None,
            };
            Some((Op::Target(name, Effects::Pure), sum.iter().chain(&product.args).copied().collect()))
        });
        if let Some(accumulation) = accumulation {
            let inst = &mut function.insts[id];
            (inst.op, inst.args) = accumulation;
        }
    }
}

/// Multiplies two `i64x2` by their 32-bit halves.
pub fn multiply_by_halves(cursor: &mut Cursor, mut factors: [ValueId; 2]) -> ValueId {
    // The product of the low halves must be a widening one, and `narrow_factor` looks for a constant on the right.
    factors.sort_by_key(|&factor| cursor.function.as_constant(factor).is_some());
    let wide = cursor.ty(factors[0]);
    let (narrow, half_width) = (wide.with_lane(Type::I32.lane()), cursor.function.int(wide, 32));
    let [(left_low, left_high), (right_low, right_high)] = factors.map(|factor| {
        let high = cursor.binary(BinaryOp::LShr, factor, half_width);
        (cursor.cast(CastOp::Trunc, factor, narrow), cursor.cast(CastOp::Trunc, high, narrow))
    });
    let crossed =
        [(left_low, right_high), (left_high, right_low)].map(|(left, right)| cursor.binary(BinaryOp::Mul, left, right));
    let middle = cursor.binary(BinaryOp::Add, crossed[0], crossed[1]);
    let [middle, left, right] = [middle, left_low, right_low].map(|half| cursor.cast(CastOp::ZExt, half, wide));
    let (high, low) = (cursor.binary(BinaryOp::Shl, middle, half_width), cursor.binary(BinaryOp::Mul, left, right));
    cursor.binary(BinaryOp::Add, high, low)
}
