//! The conditions that the tables name after `when`.

use vcc_lowering::ir::{BinaryOp, CastOp, Function, Inst, Op, Type, ValueId};

/// The `all` of `ptrue`'s patterns.
const EVERY_LANE: u128 = 31;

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

fn target_operation(function: &Function, value: ValueId) -> Option<(&'static str, &Inst)> {
    let inst = function.defining_inst(value).filter(|inst| inst.results().len() == 1)?;
    if let Op::Target(name, _) = inst.op { Some((name.as_str(), inst)) } else { None }
}

/// The bytes in each lane of a predicate that an operation of this name gives.
fn lane_bytes(name: &str) -> Option<u32> {
    ["_b", "_h", "_s", "_d"].iter().position(|suffix| name.ends_with(suffix)).map(|shift| 1 << shift)
}

/// Whether the instruction that made the tested predicate set the flags just as this `ptest` would. That instruction
/// looks at its own lanes under its own governing predicate, and `ptest` at bytes.
pub fn repeats_predicate_test(function: &Function, test: &Inst) -> bool {
    let (&Op::Target(question, _), &[governor, tested]) = (&test.op, &test.args[..]) else { return false };
    let Some((maker, making)) = target_operation(function, tested) else { return false };
    let governor_source = target_operation(function, governor);
    let governor_bytes = governor_source.and_then(|(name, _)| lane_bytes(name));
    let is_full =
        |(name, inst): (&str, &Inst)| name.starts_with("ptrue_") && function.as_bits(inst.args[0]) == Some(EVERY_LANE);
    let covers = |bytes| governor_bytes.is_some_and(|own| own <= bytes) && governor_source.is_some_and(is_full);

    if let Some(bytes) = lane_bytes(maker).filter(|_| maker.starts_with("while")) {
        covers(bytes) && (&*question != "ptest_last" || governor_bytes == Some(bytes))
    } else if maker.starts_with("cmp") || maker.ends_with("match") {
        let Type::Scalable(lane) = function.ty(making.args[1]) else { return false };
        let is_same = making.args[0] == governor;
        let has_same_lanes =
            lane.bytes() == 1 || governor_bytes == Some(lane.bytes()) && governor_source.is_some_and(has_clean_lanes);
        if &*question == "ptest_any" { is_same || covers(lane.bytes()) } else { is_same && has_same_lanes }
    } else {
        false
    }
}

/// Whether only the lowest bit of each lane can be set.
fn has_clean_lanes((name, _): (&str, &Inst)) -> bool {
    name.starts_with("ptrue_") || name.starts_with("while")
}
