//! Turns a call of an intrinsic into IR, by evaluating the meaning that its family gives it.
//!
//! This module knows no intrinsic by name. It adds instructions to one block and never branches.

mod postponed;
mod sample;
#[cfg(test)]
mod tests;

use vcc_frontend::intrinsics::{self, Element, Formula, Meaning};

pub use postponed::{BadImmediate, bad_immediates, expand_postponed_calls, has_postponed_calls};
pub use sample::{sample_call, sample_call_with};
pub use vcc_frontend::intrinsics::IntrinsicId;

use crate::Name;
use crate::ir::{Access, CastOp, Constant, Cursor, Effects, Op, Scalar, TuplePart, Type, ValueId, Values};
use crate::target::{Arch, Target};

/// Adds the instructions of one call, and returns its result unless that is `void`.
///
/// There is one argument for each parameter, of the type that [`ir_type`] gives; so a NEON `x2` struct is a tuple, and
/// a `bool` is a `Bool`. An immediate is a constant that passed its check, or else the call is postponed.
pub fn expand_intrinsic(
    cursor: &mut Cursor,
    target: &Target,
    id: IntrinsicId,
    arguments: &[ValueId],
) -> Option<ValueId> {
    let signature = id.signature();
    let mut immediates =
        signature.parameters.iter().zip(arguments).filter(|(parameter, _)| parameter.immediate.is_some());
    if immediates.any(|(_, &argument)| cursor.as_bits(argument).is_none()) {
        let op = Op::Intrinsic { id, origin: cursor.symbol.name };
        let call = cursor.inst(op, arguments, ir_type(&signature.result, target).as_slice());
        return cursor.insts[call].results().next();
    }
    let mut expander = Expander { cursor, target, parameters: &signature.parameters, variables: Vec::new(), lane: 0 };
    expander.variables = arguments.iter().map(|&argument| Some(expander.renumber_lanes(argument))).collect();
    let result = expander.evaluate(&id.meaning())?;
    Some(expander.renumber_lanes(result))
}

/// How the IR holds a value of a signature's type; `None` for `void`.
pub fn ir_type(ty: &intrinsics::Type, target: &Target) -> Option<Type> {
    Some(match ty {
        intrinsics::Type::Void => return None,
        intrinsics::Type::Scalar(element) => Type::Scalar(scalar(*element)),
        intrinsics::Type::Vector(element, lanes) => Type::Vector(scalar(*element), (*lanes).into()),
        intrinsics::Type::Scalable(element) => Type::Scalable(scalar(*element)),
        intrinsics::Type::Predicate => Type::Predicate,
        intrinsics::Type::Counter => Type::Counter,
        intrinsics::Type::Tuple(member, count) => {
            let part = match **member {
                intrinsics::Type::Vector(element, lanes) => TuplePart::Vector(scalar(element), lanes),
                intrinsics::Type::Scalable(element) => TuplePart::Scalable(scalar(element)),
                intrinsics::Type::Predicate => TuplePart::Predicate,
                _ => panic!("the IR has no tuple of {member}"),
            };
            Type::Tuple(part, *count)
        }
        intrinsics::Type::Record(_, contents) => return ir_type(contents, target),
        intrinsics::Type::Pointer { .. } => Type::pointer(target),
    })
}

fn scalar(element: Element) -> Scalar {
    match element {
        Element::Bool => Scalar::Bool,
        Element::F16 => Scalar::F16,
        Element::Bf16 => Scalar::Bf16,
        Element::F32 => Scalar::F32,
        Element::F64 => Scalar::F64,
        integer => Scalar::int(integer.bits()),
    }
}

struct Expander<'a, 'f> {
    cursor: &'a mut Cursor<'f>,
    target: &'a Target,
    parameters: &'a [intrinsics::Parameter],
    variables: Vec<Option<ValueId>>,
    /// The value of `i` in the innermost `each`.
    lane: u32,
}

impl Expander<'_, '_> {
    fn ty(&self, ty: &intrinsics::Type) -> Type {
        ir_type(ty, self.target).expect("the operation has a result")
    }

    fn value(&mut self, meaning: &Meaning) -> ValueId {
        self.evaluate(meaning).expect("an operand is not void")
    }

    fn values(&mut self, meanings: &[Meaning]) -> Values {
        meanings.iter().map(|meaning| self.value(meaning)).collect()
    }

    /// Converts between the IR's lane numbers, which follow addresses, and a meaning's, which count from the low end of
    /// the register. They run in opposite directions on a big-endian target.
    fn renumber_lanes(&mut self, value: ValueId) -> ValueId {
        match self.cursor.ty(value) {
            _ if !self.target.big_endian => value,
            ty @ Type::Vector(_, lanes @ 2..) => {
                let undefined = self.cursor.constant(ty, Constant::Undefined);
                self.cursor.value(Op::Shuffle((0..lanes).rev().map(Some).collect()), &[value, undefined], ty)
            }
            ty @ Type::Tuple(..) => {
                let members: Values = self.members(value).iter().map(|&member| self.renumber_lanes(member)).collect();
                self.build(ty, &members)
            }
            _ => value,
        }
    }

    fn members(&mut self, tuple: ValueId) -> Values {
        let Type::Tuple(part, count) = self.cursor.ty(tuple) else { panic!("only a tuple has members") };
        (0..count).map(|index| self.cursor.value(Op::TupleGet(index), &[tuple], part.into())).collect()
    }

    /// The same register contents as another type.
    fn reinterpret(&mut self, value: ValueId, ty: Type) -> ValueId {
        if let Type::Tuple(part, _) = ty {
            let members: Values =
                self.members(value).iter().map(|&member| self.reinterpret(member, part.into())).collect();
            return self.build(ty, &members);
        }
        if ty.lane_count() == self.cursor.ty(value).lane_count() {
            return self.cursor.cast(CastOp::Bitcast, value, ty);
        }
        let in_memory_order = self.renumber_lanes(value);
        let result = self.cursor.cast(CastOp::Bitcast, in_memory_order, ty);
        self.renumber_lanes(result)
    }

    fn evaluate(&mut self, meaning: &Meaning) -> Option<ValueId> {
        Some(match meaning {
            Meaning::Variable(variable) => return self.variables[usize::from(*variable)],
            Meaning::Let(variable, value, body) => {
                let (variable, value) = (usize::from(*variable), self.evaluate(value));
                self.variables.resize(self.variables.len().max(variable + 1), None);
                self.variables[variable] = value;
                return self.evaluate(body);
            }
            Meaning::Choose(condition, yes, no) => {
                return self.evaluate(if self.number(condition, self.lane) != 0 { yes } else { no });
            }
            Meaning::Constant(ty, bits) => self.constant(ir_type(ty, self.target)?, bits),
            Meaning::Generic { name, ty, operands } => {
                let operands = self.values(operands);
                return self.generic(name, ir_type(ty, self.target), &operands);
            }
            Meaning::Target { name, ty, effects, operands } => {
                let effects = match effects {
                    intrinsics::Effects::Pure => Effects::Pure,
                    intrinsics::Effects::Reads => Effects::Reads,
                    intrinsics::Effects::Writes => Effects::Writes,
                    intrinsics::Effects::Convergent => Effects::Convergent,
                };
                let operands = self.values(operands);
                return self.emit(Op::Target(Name::new(name), effects), &operands, ir_type(ty, self.target));
            }
            Meaning::Extract(ty, whole, index) => {
                let (ty, whole, index) = (self.ty(ty), self.value(whole), self.number(index, self.lane));
                let op = if ty.is_scalar() { Op::Extract(index as u16) } else { Op::TupleGet(index as u8) };
                self.cursor.value(op, &[whole], ty)
            }
            Meaning::Insert(whole, index, part) => {
                let (whole, part) = (self.value(whole), self.value(part));
                self.insert(whole, self.number(index, self.lane) as u16, part)
            }
            Meaning::Shuffle(ty, operands, source) => {
                let (ty, mut operands) = (self.ty(ty), self.values(operands));
                if let [only] = operands[..] {
                    let operand_type = self.cursor.ty(only);
                    operands.push(self.cursor.constant(operand_type, Constant::Undefined));
                }
                let mask = (0..ty.lane_count()).map(|lane| u16::try_from(self.number(source, lane)).ok()).collect();
                self.cursor.value(Op::Shuffle(mask), &operands, ty)
            }
            Meaning::Each(ty, part) => {
                let (ty, outer_lane) = (self.ty(ty), self.lane);
                let count = if let Type::Tuple(_, count) = ty { count.into() } else { ty.lane_count() };
                let mut parts = Values::new();
                for lane in 0..count {
                    self.lane = lane;
                    parts.push(self.value(part));
                }
                self.lane = outer_lane;
                self.build(ty, &parts)
            }
        })
    }

    fn number(&self, formula: &Formula, lane: u32) -> i64 {
        match formula {
            Formula::Number(number) => *number,
            Formula::Immediate(position) => {
                let argument = self.variables[usize::from(*position)].expect("an argument has a value");
                let number = match self.parameters[usize::from(*position)].ty {
                    intrinsics::Type::Scalar(element) if element.class() == intrinsics::Class::Unsigned => {
                        self.cursor.as_bits(argument).map(u128::cast_signed)
                    }
                    _ => self.cursor.as_signed(argument),
                };
                number.expect("an immediate is a constant") as i64
            }
            Formula::Lane => lane.into(),
            Formula::IsAarch64 => (self.target.arch == Arch::AArch64).into(),
            Formula::IsBigEndian => self.target.big_endian.into(),
            Formula::Binary(operator, left, right) => operator.apply(self.number(left, lane), self.number(right, lane)),
            Formula::Choose(condition, yes, no) => {
                self.number(if self.number(condition, lane) != 0 { yes } else { no }, lane)
            }
        }
    }

    fn constant(&mut self, ty: Type, bits: &Formula) -> ValueId {
        if !ty.is_vector() {
            let number = self.number(bits, self.lane);
            return self.cursor.int(ty, number);
        }
        let lanes = (0..ty.lane_count()).map(|lane| self.number(bits, lane) as u64 & ty.lane().mask() as u64).collect();
        self.cursor.constant(ty, Constant::Lanes(lanes))
    }

    fn emit(&mut self, op: Op, operands: &[ValueId], ty: Option<Type>) -> Option<ValueId> {
        let inst = self.cursor.inst(op, operands, ty.as_slice());
        self.cursor.insts[inst].results().next()
    }

    fn build(&mut self, ty: Type, parts: &[ValueId]) -> ValueId {
        self.cursor.value(if ty.is_vector() { Op::Build } else { Op::TupleMake }, parts, ty)
    }

    fn insert(&mut self, whole: ValueId, index: u16, new: ValueId) -> ValueId {
        let ty = self.cursor.ty(whole);
        if ty.is_vector() {
            return self.cursor.value(Op::Insert(index), &[whole, new], ty);
        }
        let mut members = self.members(whole);
        members[usize::from(index)] = new;
        self.build(ty, &members)
    }

    fn generic(&mut self, name: &str, ty: Option<Type>, operands: &[ValueId]) -> Option<ValueId> {
        let access = |ty: Type| match name.split_once('_') {
            None => Access::aligned(1),
            Some((_, "aligned")) => Access::aligned(ty.fixed_size().map_or(1, |size| size as u32)),
            Some(_) => Access { volatile: true, ..Access::aligned(1) },
        };
        let op = match (name, ty) {
            ("undef", Some(ty)) => return Some(self.cursor.constant(ty, Constant::Undefined)),
            ("build", Some(ty)) => return Some(self.build(ty, operands)),
            ("offset", Some(ty)) => {
                let word = Type::int(ty.lane().bits());
                let is_wider = self.cursor.ty(operands[1]).lane().bits() > word.lane().bits();
                let bytes = self.cursor.cast(if is_wider { CastOp::Trunc } else { CastOp::SExt }, operands[1], word);
                return Some(self.cursor.value(Op::PtrAdd, &[operands[0], bytes], ty));
            }
            ("prefetch", _) => {
                let number =
                    |position: usize| self.cursor.as_signed(operands[position]).expect("a hint is a constant") as u8;
                return self.emit(Op::Prefetch { write: number(1) != 0, locality: number(2) }, &operands[..1], None);
            }
            ("load" | "load_aligned" | "load_volatile", Some(ty)) => Op::Load(access(ty)),
            ("store" | "store_aligned" | "store_volatile", _) => Op::Store(access(self.cursor.ty(operands[1]))),
            _ => Op::named(name).unwrap_or_else(|| panic!("a family uses the unknown opcode `{name}`")),
        };
        match (op, ty) {
            (Op::Cast(CastOp::Bitcast), Some(ty)) => Some(self.reinterpret(operands[0], ty)),
            (Op::Cast(cast), Some(ty)) => Some(self.cursor.cast(cast, operands[0], ty)),
            (op, ty) => self.emit(op, operands, ty),
        }
    }
}
