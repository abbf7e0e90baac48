//! Finds a constant or an existing value that equals an operation's result. It adds no instructions, so the legaliser
//! can use it as well as the optimiser.

use smallvec::SmallVec;

use super::evaluate::{evaluate, is_denormal};
use crate::ir::{BinaryOp, CastOp, Constant, Function, IntCondition, Linkage, Op, ShuffleLane, Type, ValueId};
use crate::target::{Arch, Target};

type Lanes = SmallVec<[u128; 16]>;

/// The result, of type `ty`, of a pure operation, if it needs no instruction.
pub fn fold(function: &mut Function, target: &Target, op: &Op, args: &[ValueId], ty: Type) -> Option<ValueId> {
    if op.is_lanewise()
        && args.iter().all(|&arg| function.is_constant(arg))
        && let Some(constant) = lanewise(function, target, op, args, ty)
    {
        return Some(constant);
    }
    match (op, args) {
        (&Op::Binary(op), &[a, b]) if !op.is_float() => {
            identity(function, op, a, b).or_else(|| op.is_commutative().then(|| identity(function, op, b, a))?)
        }
        (&Op::Cast(op), &[operand]) => cast(function, target, op, operand, ty),
        (&Op::IntCompare(condition), &[a, b]) if ty != Type::Predicate => {
            let holds =
                if a == b { condition.holds(ty.lane(), 0, 0) } else { compare_address(function, condition, a, b)? };
            Some(function.int(ty, -i8::from(holds)))
        }
        (Op::Select, &[condition, a, b]) => match function.as_bits(condition) {
            Some(bits) => Some(if bits != 0 { a } else { b }),
            None if a == b || function.is_undefined(b) => Some(a),
            None => (function.is_undefined(a) || function.is_undefined(condition)).then_some(b),
        },
        (Op::PtrAdd, &[base, offset]) => offset_address(function, base, offset),
        (Op::Splat, &[scalar]) => match function.as_constant(scalar)? {
            constant @ (Constant::Bits(_) | Constant::Undefined) => Some(function.constant(ty, constant.clone())),
            _ => None,
        },
        (Op::Build, lanes) => {
            let lanes = lanes.iter().map(|&lane| known_lane(function, lane, 0)).collect::<Option<Vec<_>>>()?;
            partly_defined(function, ty, &lanes)
        }
        (&Op::Extract(index), &[vector]) => lane_value(function, vector, index),
        (&Op::Insert(index), &[vector, scalar]) => insert(function, vector, index, scalar),
        (Op::Shuffle(mask), &[a, b]) => shuffle(function, mask, a, b, ty),
        _ => None,
    }
}

/// A constant from the bits of each lane, or of all lanes.
pub fn constant_from_lanes(function: &mut Function, ty: Type, lanes: &[u128]) -> Option<ValueId> {
    if lanes.iter().all(|&lane| lane == lanes[0]) {
        return Some(function.bits(ty, lanes[0]));
    }
    let lanes = lanes.iter().map(|&lane| u64::try_from(lane).ok()).collect::<Option<_>>()?;
    Some(function.constant(ty, Constant::Lanes(lanes)))
}

/// The constant that a load of `ty` gives from these bytes.
pub fn constant_from_bytes(function: &mut Function, target: &Target, ty: Type, bytes: &[u8]) -> Option<ValueId> {
    let append = |bits: u128, &byte: &u8| bits << 8 | u128::from(byte);
    let lane =
        |bytes: &[u8]| if target.big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) };
    let lanes: Lanes = bytes.chunks(ty.lane().bytes() as usize).map(lane).collect();
    constant_from_lanes(function, ty, &lanes)
}

/// The bytes that a store of a constant writes; for a scalable vector, those of 128 bits.
fn constant_bytes(function: &Function, target: &Target, value: ValueId) -> Option<Vec<u8>> {
    let ty = function.ty(value);
    let size = ty.lane().bytes() as usize;
    let count = if matches!(ty, Type::Scalable(_)) { 16 / size } else { ty.lane_count() as usize };
    let mut bytes = Vec::with_capacity(size * count);
    for lane in 0..count {
        bytes.extend_from_slice(&function.lane_bits(value, lane)?.to_le_bytes()[..size]);
        if target.big_endian {
            bytes[lane * size..].reverse();
        }
    }
    Some(bytes)
}

fn lanewise(function: &mut Function, target: &Target, op: &Op, args: &[ValueId], ty: Type) -> Option<ValueId> {
    if matches!(ty, Type::Predicate | Type::Counter) {
        return None;
    }
    let from = function.ty(args[0]).lane();
    // Vector instructions of 32-bit ARM flush denormals to zero.
    let flushes = target.arch == Arch::Arm && ty.is_vector();
    let is_uniform = args.iter().all(|&arg| function.as_bits(arg).is_some());
    let lanes = (0..if is_uniform { 1 } else { ty.lane_count() as usize }).map(|lane| {
        let bits = args.iter().map(|&arg| function.lane_bits(arg, lane)).collect::<Option<SmallVec<[u128; 3]>>>()?;
        let result = evaluate(op, from, ty.lane(), &bits)?;
        let is_flushed = flushes && (bits.iter().any(|&arg| is_denormal(from, arg)) || is_denormal(ty.lane(), result));
        (!is_flushed).then_some(result)
    });
    let lanes = lanes.collect::<Option<Lanes>>()?;
    constant_from_lanes(function, ty, &lanes)
}

fn identity(function: &mut Function, op: BinaryOp, a: ValueId, b: ValueId) -> Option<ValueId> {
    use BinaryOp::*;
    let ty = function.ty(a);
    if a == b {
        return match op {
            And | Or | SMin | SMax | UMin | UMax => Some(a),
            Sub | Xor | SSubSat | USubSat => Some(function.bits(ty, 0)),
            _ => None,
        };
    }
    // An undefined operand is taken to be zero, which keeps the defined bits of a half-initialised word.
    let bits = |value| if function.is_undefined(value) { Some(0) } else { function.as_bits(value) };
    let all = ty.lane().mask();
    match (op, bits(a), bits(b)) {
        (Add | Sub | Or | Xor | Shl | LShr | AShr | RotateRight | UMax, _, Some(0)) => Some(a),
        (SAddSat | UAddSat | SSubSat | USubSat, _, Some(0)) | (Mul | SDiv | UDiv, _, Some(1)) => Some(a),
        (Mul | SMulHigh | UMulHigh | And | UMin, _, Some(0)) | (SRem | URem, _, Some(1)) => Some(function.bits(ty, 0)),
        (Shl | LShr | AShr | RotateRight, Some(0), _) => Some(function.bits(ty, 0)),
        (And | UMin, _, Some(bits)) if bits == all => Some(a),
        (Or | UMax, _, Some(bits)) if bits == all => Some(b),
        (Add, ..) => offset_address(function, a, b),
        _ => None,
    }
}

fn offset_address(function: &mut Function, base: ValueId, offset: ValueId) -> Option<ValueId> {
    let offset = function.as_signed(offset)?;
    if offset == 0 {
        return Some(base);
    }
    let constant = match *function.as_constant(base)? {
        // A relocation's addend must stay small, and a symbol reached through a table cannot have one.
        Constant::Address(symbol, known)
            if symbol.binds_locally && (0..1 << 20).contains(&(i128::from(known) + offset)) =>
        {
            Constant::Address(symbol, known + offset as i64)
        }
        Constant::Bits(bits) => Constant::Bits(bits.wrapping_add(offset as u128)),
        _ => return None,
    };
    Some(function.constant(function.ty(base), constant))
}

/// The address of an object or a function is not null, unless the symbol is weak.
fn compare_address(function: &Function, condition: IntCondition, a: ValueId, b: ValueId) -> Option<bool> {
    let is_object = match function.as_constant(a)? {
        Constant::Address(symbol, _) => symbol.linkage != Linkage::Weak,
        constant => matches!(constant, Constant::Slot(_)),
    };
    (is_object && condition.is_equality() && function.as_bits(b) == Some(0)).then_some(condition == IntCondition::Ne)
}

fn cast(function: &mut Function, target: &Target, op: CastOp, operand: ValueId, ty: Type) -> Option<ValueId> {
    let from = function.ty(operand);
    if from == ty {
        return Some(operand);
    }
    if function.is_undefined(operand) {
        return Some(if matches!(op, CastOp::Bitcast | CastOp::Trunc) {
            function.undefined(ty)
        } else {
            function.bits(ty, 0)
        });
    }
    if op == CastOp::Bitcast && function.is_constant(operand) && !matches!(ty, Type::Predicate | Type::Counter) {
        let bytes = constant_bytes(function, target, operand)?;
        let constant =
            constant_from_bytes(function, target, if ty.fixed_size().is_some() { ty } else { granule(ty) }, &bytes)?;
        return if ty.fixed_size().is_some() {
            Some(constant)
        } else {
            Some(function.bits(ty, function.as_bits(constant)?))
        };
    }
    let (inner, source) = function.as_cast(operand)?;
    let undoes =
        matches!((op, inner), (CastOp::Bitcast, CastOp::Bitcast) | (CastOp::Trunc, CastOp::ZExt | CastOp::SExt));
    (undoes && function.ty(source) == ty).then_some(source)
}

/// The first 128 bits of a scalable vector.
fn granule(ty: Type) -> Type {
    Type::Vector(ty.lane(), (16 / ty.lane().bytes()) as u16)
}

/// A constant lane's bits, or `Some(None)` if it is undefined.
fn known_lane(function: &Function, value: ValueId, lane: usize) -> Option<Option<u128>> {
    if function.is_undefined(value) { Some(None) } else { function.lane_bits(value, lane).map(Some) }
}

fn partly_defined(function: &mut Function, ty: Type, lanes: &[Option<u128>]) -> Option<ValueId> {
    let Some(&filler) = lanes.iter().flatten().next() else { return Some(function.undefined(ty)) };
    constant_from_lanes(function, ty, &lanes.iter().map(|lane| lane.unwrap_or(filler)).collect::<Lanes>())
}

/// The earliest vector and lane that a lane is copied from, through insertions and shuffles.
pub fn trace_lane(function: &Function, mut vector: ValueId, mut index: u16) -> (ValueId, u16) {
    for _ in 0..64 {
        let Some(inst) = function.defining_inst(vector) else { break };
        match &inst.op {
            Op::Insert(other) if *other != index => vector = inst.args[0],
            Op::Shuffle(mask) => {
                let Some(lane) = mask[usize::from(index)] else { break };
                let count = function.ty(inst.args[0]).lane_count() as u16;
                (vector, index) = (inst.args[usize::from(lane / count)], lane % count);
            }
            _ => break,
        }
    }
    (vector, index)
}

/// The scalar that a lane was made from.
pub fn lane_value(function: &mut Function, vector: ValueId, index: u16) -> Option<ValueId> {
    let (vector, index) = trace_lane(function, vector, index);
    if let Some(bits) = known_lane(function, vector, index.into()) {
        return partly_defined(function, function.ty(vector).lane().into(), &[bits]);
    }
    let inst = function.defining_inst(vector)?;
    match inst.op {
        Op::Splat => Some(inst.args[0]),
        Op::Build => Some(inst.args[usize::from(index)]),
        Op::Insert(lane) if lane == index => Some(inst.args[1]),
        _ => None,
    }
}

fn insert(function: &mut Function, vector: ValueId, index: u16, scalar: ValueId) -> Option<ValueId> {
    let is_own_lane =
        function.defining_inst(scalar).is_some_and(|inst| inst.op == Op::Extract(index) && inst.args[0] == vector);
    if is_own_lane || function.is_undefined(scalar) {
        return Some(vector);
    }
    let ty @ Type::Vector(_, count) = function.ty(vector) else { return None };
    let lanes = (0..count).map(|lane| {
        if lane == index { known_lane(function, scalar, 0) } else { known_lane(function, vector, lane.into()) }
    });
    let lanes = lanes.collect::<Option<Vec<_>>>()?;
    partly_defined(function, ty, &lanes)
}

fn shuffle(function: &mut Function, mask: &[ShuffleLane], a: ValueId, b: ValueId, ty: Type) -> Option<ValueId> {
    let count = function.ty(a).lane_count() as u16;
    let source = |lane: u16| (if lane < count { a } else { b }, lane % count);
    let constant = |lane: &ShuffleLane| {
        lane.map(source).map_or(Some(None), |(vector, lane)| known_lane(function, vector, lane.into()))
    };
    if let Some(lanes) = mask.iter().map(constant).collect::<Option<Vec<_>>>() {
        return partly_defined(function, ty, &lanes);
    }

    // Steps back through shuffles, all lanes together, looking for a vector that has each lane where it is wanted.
    let mut lanes: SmallVec<[(u16, ValueId, u16); 32]> = (0..)
        .zip(mask)
        .filter_map(|(place, lane)| lane.map(source).map(|(vector, lane)| (place, vector, lane)))
        .collect();
    for _ in 0..3 {
        let (_, first, _) = *lanes.first()?;
        if function.ty(first) == ty && lanes.iter().all(|&(place, vector, lane)| vector == first && lane == place) {
            return Some(first);
        }
        for (_, vector, lane) in &mut lanes {
            let inst = function.defining_inst(*vector)?;
            let Op::Shuffle(mask) = &inst.op else { return None };
            let (inner, count) = (mask[usize::from(*lane)]?, function.ty(inst.args[0]).lane_count() as u16);
            (*vector, *lane) = (inst.args[usize::from(inner / count)], inner % count);
        }
    }
    None
}
