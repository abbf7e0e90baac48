//! Under `-msve-vector-bits`, keeps the vectors of that length in SVE registers.
//!
//! They come as fixed vectors, which turn into the sizeless types and back through scalable slots. Here each gets a
//! scalable *twin*: one of the two is computed, and the other converted from it. Cleaning then removes the conversions
//! that nothing needs, and promotes the slots.

use rustc_hash::FxHashMap;

use super::Context;
use crate::ir::{
    Access, BinaryOp, BlockId, CastOp, Cfg, Constant, Effects, FloatCondition, Function, Inst, InstId, Op, Origin,
    Replacements, Scalar, Size, Slot, Type, UnaryOp, ValueId, Values,
};
use crate::name;
use crate::target::Feature;

/// The bytes in a NEON register, which is the low part of an SVE register.
const NEON_BYTES: u64 = 16;

/// Returns whether the function has such vectors.
pub fn use_scalable_registers(function: &mut Function, cfg: &Cfg, context: &Context) -> bool {
    let promise = context.options.language.sve_bits.filter(|_| function.attributes.features.has(Feature::Sve));
    let Some(bits) = promise else { return false };
    let mut pass =
        Twins { function, bytes: u64::from(bits / 8), twins: FxHashMap::default(), fixed: Replacements::default() };
    if pass.function.values.iter().all(|value| pass.twin_type(value.ty).is_none()) {
        return false;
    }
    cfg.order.iter().for_each(|&block| pass.rewrite_block(block));
    cfg.order.iter().for_each(|&block| pass.pass_twins(block));
    pass.function.origin = Origin::NONE;
    pass.fixed.apply(pass.function);
    true
}

struct Twins<'a> {
    function: &'a mut Function,
    /// The promised length.
    bytes: u64,
    twins: FxHashMap<ValueId, ValueId>,
    /// The values that are now converted from their twins.
    fixed: Replacements,
}

impl Twins<'_> {
    fn twin_type(&self, ty: Type) -> Option<Type> {
        let Type::Vector(lane, count) = ty else { return None };
        match u64::from(lane.bytes()) * u64::from(count) {
            bytes if bytes == self.bytes && lane.bits() <= 64 => Some(Type::Scalable(lane)),
            bytes if bytes == self.bytes / 8 && lane == Scalar::I8 => Some(Type::Predicate),
            _ => None,
        }
    }

    /// Whether the value fills an SVE vector that NEON could not hold.
    fn is_long(&self, value: ValueId) -> bool {
        self.bytes > NEON_BYTES && matches!(self.twin_type(self.function.ty(value)), Some(Type::Scalable(_)))
    }

    fn rewrite_block(&mut self, block: BlockId) {
        let insts = self.function.take_insts(block);
        self.function.origin = Origin::NONE;
        if block == Function::ENTRY {
            let constants: Vec<ValueId> = self.function.constants().map(|(value, _)| value).collect();
            constants.into_iter().for_each(|constant| self.derive_twin(block, constant));
        }
        for param in self.function.blocks[block].params.clone() {
            if self.is_long(param) && block != Function::ENTRY {
                let twin = self.function.add_param(block, Type::Scalable(self.function.ty(param).lane()));
                self.derive_fixed(block, param, twin);
            } else {
                self.derive_twin(block, param);
            }
        }
        for id in insts {
            self.function.origin = self.function.insts[id].origin;
            if self.works_on_twins(&self.function.insts[id]) {
                self.compute_twin(block, id);
            } else {
                self.function.blocks[block].insts.push(id);
                self.function.insts[id].results().for_each(|result| self.derive_twin(block, result));
            }
        }
    }

    /// Gives the parameters that [`Self::rewrite_block`] added their arguments.
    fn pass_twins(&mut self, block: BlockId) {
        let mut terminator = std::mem::take(&mut self.function.blocks[block].terminator);
        for edge in terminator.edges_mut() {
            let twins: Values = edge.args.iter().filter(|&&arg| self.is_long(arg)).map(|arg| self.twins[arg]).collect();
            edge.args.extend(twins);
        }
        self.function.blocks[block].terminator = terminator;
    }

    fn works_on_twins(&self, inst: &Inst) -> bool {
        use {BinaryOp::*, FloatCondition::*, UnaryOp::*};
        let is_accessible = |value| {
            let size = self.twin_type(self.function.ty(value)).map(Type::size);
            let address = self.function.as_constant(inst.args[0]);
            self.is_long(value)
                || matches!(address, Some(&Constant::Slot(slot)) if Some(self.function.slots[slot].size) == size)
        };
        let is_computable = |value| self.is_long(value) && self.function.ty(value).lane() != Scalar::Bf16;
        match inst.op {
            Op::Load(_) => is_accessible(inst.result()),
            Op::Store(_) => is_accessible(inst.args[1]),
            Op::Splat | Op::Select => self.is_long(inst.result()),
            Op::Cast(CastOp::Bitcast) => self.is_long(inst.args[0]) && self.is_long(inst.result()),
            Op::Unary(Neg | Not | Abs | FNeg | FAbs | Sqrt)
            | Op::Binary(Add | Sub | Mul | SDiv | UDiv | SRem | URem | And | Or | Xor | Shl | LShr | AShr)
            | Op::Binary(SMin | SMax | UMin | UMax | FAdd | FSub | FMul | FDiv)
            | Op::Fma
            | Op::MulAdd
            | Op::IntCompare(_)
            | Op::FloatCompare(OEq | UNe | OLt | OLe | OGt | OGe) => is_computable(inst.args[0]),
            _ => false,
        }
    }

    fn compute_twin(&mut self, block: BlockId, id: InstId) {
        let inst = self.function.insts[id].clone();
        let args: Values = inst.args.iter().map(|arg| *self.twins.get(arg).unwrap_or(arg)).collect();
        let Some(ty) = inst.results().next().and_then(|result| self.twin_type(self.function.ty(result))) else {
            self.function.at(block).inst(inst.op, &args, &[]);
            return;
        };
        let mut cursor = self.function.at(block);
        let twin = if let Op::IntCompare(_) | Op::FloatCompare(_) = inst.op {
            let holds = cursor.value(inst.op.clone(), &args, Type::Predicate);
            let operands = [holds, cursor.int(ty, -1), cursor.int(ty, 0)];
            cursor.value(Op::Target(name!("sel"), Effects::Pure), &operands, ty)
        } else {
            cursor.value(inst.op.clone(), &args, ty)
        };
        self.derive_fixed(block, inst.result(), twin);
    }

    fn derive_twin(&mut self, block: BlockId, value: ValueId) {
        let Some(ty) = self.twin_type(self.function.ty(value)) else { return };
        let twin = match self.function.as_constant(value) {
            Some(uniform @ (Constant::Undefined | Constant::Bits(_))) if ty != Type::Predicate => {
                self.function.constant(ty, uniform.clone())
            }
            _ => self.convert(block, value, ty),
        };
        self.twins.insert(value, twin);
    }

    fn derive_fixed(&mut self, block: BlockId, value: ValueId, twin: ValueId) {
        let converted = self.convert(block, twin, self.function.ty(value));
        self.fixed.set(value, converted);
        self.twins.insert(value, twin);
    }

    /// A slot has the size of what is stored in it, so that it can be promoted if the load is not needed.
    fn convert(&mut self, block: BlockId, value: ValueId, to: Type) -> ValueId {
        let (from, mut cursor) = (self.function.ty(value), self.function.at(block));
        if self.bytes == NEON_BYTES && ![from, to].contains(&Type::Predicate) {
            let name = if matches!(from.size(), Size::Fixed(_)) { name!("from_neon") } else { name!("to_neon") };
            return cursor.value(Op::Target(name, Effects::Pure), &[value], to);
        }
        let align = if [from, to].contains(&Type::Predicate) { 2 } else { 16 };
        let slot = cursor.slots.push(Slot::new(from.size(), align));
        let address = cursor.constant(Scalar::Ptr64.into(), Constant::Slot(slot));
        cursor.inst(Op::Store(Access::aligned(align)), &[address, value], &[]);
        cursor.value(Op::Load(Access::aligned(align)), &[address], to)
    }
}
