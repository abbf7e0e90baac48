//! What the SVE tables cannot say: constants, narrow division, `movprfx`, and tests whose answer is already in the flags.

use vcc_lowering::ir::{self, BinaryOp, CastOp, Cursor, Effects, Function, Op, Scalar, Type, ValueId};
use vcc_lowering::name;

use super::forms::{self, FORMS};
use crate::forms::records::Placement;
use crate::forms::{Direction, Property};
use crate::inputs;
use crate::mir::{Inst, Opcode, Operand, Reg, RegClass, VReg};
use crate::select::Selector;

/// The `all` of `ptrue`'s patterns.
const EVERY_LANE: u128 = 31;

/// Fills a vector with a lane that no immediate holds.
pub fn splat_constant(selector: &mut Selector, lane: Scalar, bits: u128, to: VReg) {
    let scalar =
        selector.emit(if bits >> 32 == 0 { forms::CONSTANT_W } else { forms::CONSTANT_X }, inputs![bits as i64]);
    let form = [forms::SVE_DUP_B, forms::SVE_DUP_H, forms::SVE_DUP_S, forms::SVE_DUP_D][lane.bytes().ilog2() as usize];
    selector.emit_to(form, &[to], inputs![scalar]);
}

/// Division has no instruction for narrow lanes, so each half is widened and divided.
pub fn expand_division(cursor: &mut Cursor, inst: &ir::Inst) -> Option<ValueId> {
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

fn target_operation(function: &Function, value: ValueId) -> Option<(&'static str, &ir::Inst)> {
    let inst = function.defining_inst(value).filter(|inst| inst.results().len() == 1)?;
    if let Op::Target(name, _) = inst.op { Some((name.as_str(), inst)) } else { None }
}

/// The bytes in each lane of a predicate that an operation of this name gives.
fn lane_bytes(name: &str) -> Option<u32> {
    ["_b", "_h", "_s", "_d"].iter().position(|suffix| name.ends_with(suffix)).map(|shift| 1 << shift)
}

/// Whether the instruction that made the tested predicate set the flags just as this `ptest` would. That instruction
/// looks at its own lanes under its own governing predicate, and `ptest` at bytes.
pub fn repeats_predicate_test(function: &Function, test: &ir::Inst) -> bool {
    let (&Op::Target(question, _), &[governor, tested]) = (&test.op, &test.args[..]) else { return false };
    let Some((maker, making)) = target_operation(function, tested) else { return false };
    let governor_source = target_operation(function, governor);
    let governor_bytes = governor_source.and_then(|(name, _)| lane_bytes(name));
    let is_full = |(name, inst): (&str, &ir::Inst)| {
        name.starts_with("ptrue_") && function.as_bits(inst.args[0]) == Some(EVERY_LANE)
    };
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
fn has_clean_lanes((name, _): (&str, &ir::Inst)) -> bool {
    name.starts_with("ptrue_") || name.starts_with("while")
}

/// Improves a block's final instructions.
pub fn combine(insts: &mut Vec<Inst>) {
    let mut index = 0;
    while index < insts.len() {
        match insts[index].opcode {
            Opcode::Form(forms::MOV_Z)
                if insts.get(index + 1).is_some_and(|next| takes_prefix(next, insts[index].operands[0].reg())) =>
            {
                insts[index].opcode = Opcode::Form(forms::MOVPRFX);
            }
            Opcode::Form(forms::SVE_PTEST_AGAIN) if flags_describe(&insts[..index], insts[index].operands[1].reg()) => {
                insts.remove(index);
                continue;
            }
            _ => {}
        }
        index += 1;
    }
}

/// Whether `inst` overwrites the vector `copy`, and reads it as no other operand.
fn takes_prefix(inst: &Inst, copy: Reg) -> bool {
    let Opcode::Form(form) = inst.opcode else { return false };
    let is_copy = |operand: &&Operand| matches!(operand, Operand::Reg(reg) if reg.units().overlaps(copy.units()));
    let destination = FORMS.operands(form).iter().next().filter(|record| record.placement == Placement::Tied);
    destination.is_some_and(|record| FORMS.register_kind(record.kind).class == RegClass::ScalableVector)
        && !FORMS.has(form, Property::Unprefixable)
        && inst.operands[0].reg() == copy
        && inst.operands.iter().filter(is_copy).count() == 2
}

/// Whether the last of `earlier` to set the flags is also the last to write `predicate`.
fn flags_describe(earlier: &[Inst], predicate: Reg) -> bool {
    for inst in earlier.iter().rev() {
        let Opcode::Form(form) = inst.opcode else { return false };
        let mut operands = FORMS.operands(form).iter().zip(&inst.operands);
        let writes =
            operands.any(|(record, operand)| record.direction != Direction::Read && *operand == predicate.into());
        let sets_flags = FORMS.has(form, Property::SetsFlags);
        if writes || sets_flags || inst.is_call() {
            return writes && sets_flags;
        }
    }
    false
}
