//! Expresses the vector operations that have no instruction through those that have one.
//!
//! The legaliser legalises in turn whatever is added here. Target operations take operands of any vector type, and
//! their results have the type that the form tables list, so changes of type cost only a `Bitcast` at the end.

mod arithmetic;
mod blocks;
mod conversion;
mod lanes;
mod mask;
mod shuffle;

use smallvec::smallvec;
use vcc_lowering::ir::{
    Access, BinaryOp, CastOp, Constant, Cursor, Effects, InstId, Op, Scalar, Size, Slot, Type, ValueId, Values,
};
use vcc_lowering::target::{Feature, Features};
use vcc_lowering::{Name, name};

pub use self::lanes::gather;

/// The bytes of an `xmm` register, which is also the block that most `ymm` instructions keep within.
const BLOCK: usize = 16;

pub fn has_register(ty: Type, features: Features) -> bool {
    let is_lane = ty.lane().bytes() <= 8;
    is_lane && (size(ty) == BLOCK || size(ty) == 2 * BLOCK && features.has(Feature::Avx))
}

fn size(ty: Type) -> usize {
    (ty.lane().bytes() * ty.lane_count()) as usize
}

fn vector(lane: Scalar, bytes: usize) -> Type {
    Type::Vector(lane, (bytes / lane.bytes() as usize) as u16)
}

/// Adds what an instruction on vectors or an intrinsic's operation stands for, or nothing if it has no better way than
/// the legaliser's.
pub fn expand(cursor: &mut Cursor, inst: InstId) -> Option<Values> {
    let inst = cursor.insts[inst].clone();
    let result = inst.results().next().map(|result| cursor.ty(result));
    let mut expander = Expander { cursor };
    if let Op::Target(name, _) = inst.op {
        return expander.control_register(name, &inst.args);
    }
    let (ty, args) = (result?, &inst.args[..]);
    let value = match inst.op {
        Op::Extract(lane) => expander.extract(args[0], lane),
        _ if !ty.is_vector() => None,
        Op::Shuffle(ref mask) => Some(expander.shuffle(mask, [args[0], args[1]], ty)),
        Op::Splat => expander.splat(args[0], ty),
        Op::Build => expander.build(args, ty),
        Op::Insert(lane) => expander.insert(args[0], args[1], lane),
        Op::Cast(op) => expander.convert(op, args[0], ty),
        ref op if op.is_lanewise() => expander.lanewise(op, args, ty),
        _ => None,
    };
    value.map(|value| smallvec![value])
}

struct Expander<'a, 'f> {
    cursor: &'a mut Cursor<'f>,
}

impl Expander<'_, '_> {
    fn has(&self, feature: Feature) -> bool {
        self.cursor.attributes.features.has(feature)
    }

    fn ty(&self, value: ValueId) -> Type {
        self.cursor.ty(value)
    }

    fn size(&self, value: ValueId) -> usize {
        size(self.ty(value))
    }

    /// Whether integer instructions exist for vectors of this many bytes.
    fn has_integers(&self, bytes: usize) -> bool {
        bytes == BLOCK || self.has(Feature::Avx2)
    }

    fn bitcast(&mut self, value: ValueId, ty: Type) -> ValueId {
        self.cursor.cast(CastOp::Bitcast, value, ty)
    }

    /// The same bytes in other lanes.
    fn view(&mut self, value: ValueId, lane: Scalar) -> ValueId {
        self.bitcast(value, vector(lane, self.size(value)))
    }

    fn immediate(&mut self, number: usize) -> ValueId {
        self.cursor.int(Type::I32, number as i128)
    }

    fn target(&mut self, name: Name, args: &[ValueId], ty: Type) -> ValueId {
        self.cursor.value(Op::Target(name, Effects::Pure), args, ty)
    }

    /// A target operation whose result is as wide as its first operand, with an immediate after the operands.
    fn instruction(&mut self, name: Name, lane: Scalar, operands: &[ValueId], immediate: Option<usize>) -> ValueId {
        let args: Values = operands.iter().copied().chain(immediate.map(|number| self.immediate(number))).collect();
        self.target(name, &args, vector(lane, self.size(operands[0])))
    }

    /// Applies a generic operation to the operands as lanes of the given type.
    fn binary(&mut self, op: BinaryOp, lane: Scalar, left: ValueId, right: ValueId) -> ValueId {
        let (left, right) = (self.view(left, lane), self.view(right, lane));
        self.cursor.binary(op, left, right)
    }

    fn binary_with(&mut self, op: BinaryOp, lane: Scalar, left: ValueId, right: u64) -> ValueId {
        let ty = vector(lane, self.size(left));
        let right = self.cursor.int(ty, right);
        self.binary(op, lane, left, right)
    }

    fn constant_lanes(&mut self, lane: Scalar, lanes: impl IntoIterator<Item = u64>) -> ValueId {
        let lanes: std::sync::Arc<[u64]> = lanes.into_iter().collect();
        self.cursor.constant(Type::Vector(lane, lanes.len() as u16), Constant::Lanes(lanes))
    }

    /// A generic shuffle of one vector, which may have any length.
    fn permute(&mut self, source: ValueId, lanes: impl IntoIterator<Item = Option<u16>>) -> ValueId {
        let (ty, mask): (_, std::sync::Arc<[_]>) = (self.ty(source), lanes.into_iter().collect());
        let (unused, result) = (self.cursor.undefined(ty), Type::Vector(ty.lane(), mask.len() as u16));
        self.cursor.value(Op::Shuffle(mask), &[source, unused], result)
    }

    /// MXCSR is read and written through memory, and the 64-bit counters come in two halves.
    fn control_register(&mut self, name: Name, args: &[ValueId]) -> Option<Values> {
        let effect = |name| Op::Target(name, Effects::Writes);
        let access = Access::aligned(4);
        let mut slot = || {
            let slot = self.cursor.slots.push(Slot::new(Size::Fixed(4), access.align));
            self.cursor.constant(Type::I64, Constant::Slot(slot))
        };
        Some(match name.as_str() {
            "ldmxcsr" => {
                let address = slot();
                self.cursor.inst(Op::Store(access), &[address, args[0]], &[]);
                self.cursor.inst(effect(name!("ldmxcsr_at")), &[address], &[]);
                Values::new()
            }
            "stmxcsr" => {
                let address = slot();
                self.cursor.inst(effect(name!("stmxcsr_at")), &[address], &[]);
                smallvec![self.cursor.value(Op::Load(access), &[address], Type::I32)]
            }
            "rdtsc" | "xgetbv" => {
                let read = self.cursor.inst(effect(Name::new(&format!("{name}_halves"))), args, &[Type::I64; 2]);
                let halves: Values = self.cursor.insts[read].results().collect();
                let count = self.cursor.int(Type::I64, 32);
                let high = self.cursor.binary(BinaryOp::Shl, halves[1], count);
                smallvec![self.cursor.binary(BinaryOp::Or, high, halves[0])]
            }
            _ => return None,
        })
    }
}
