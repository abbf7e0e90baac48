//! Tells the legaliser what this CPU does in one step, and how best to do some of the rest.

use smallvec::smallvec;
use vcc_lowering::Options;
use vcc_lowering::ir::{BinaryOp, CastOp, Cursor, Function, InstId, Op, Scalar, Type, Values};
use vcc_lowering::target::{Feature, Features};

use super::forms::FORMS;
use super::products;
use crate::legalize::Machine;

pub struct Legality<'a> {
    pub options: &'a Options,
    pub features: Features,
}

impl Machine for Legality<'_> {
    fn has_register(&self, ty: Type) -> bool {
        self.features.has(Feature::Neon) && matches!(ty.fixed_size(), Some(8 | 16)) && ty.lane().bits() <= 64
    }

    fn selects(&self, function: &Function, inst: InstId) -> bool {
        match function.insts[inst].op {
            Op::Shuffle(_) => true,
            _ if products::narrow_factor(function, &function.insts[inst]).is_some() => true,
            _ => crate::select::selects(&FORMS, self.options, function, inst),
        }
    }

    fn expand(&self, cursor: &mut Cursor, inst: InstId) -> Option<Values> {
        let inst = cursor.insts[inst].clone();
        match inst.op {
            Op::Load(_) => {
                let ty = cursor.ty(inst.result());
                let loaded = cursor.value(inst.op, &inst.args, self.carrier(ty)?);
                Some(smallvec![cursor.cast(CastOp::Bitcast, loaded, ty)])
            }
            Op::Store(_) => {
                let stored = cursor.cast(CastOp::Bitcast, inst.args[1], self.carrier(cursor.ty(inst.args[1]))?);
                cursor.inst(inst.op, &[inst.args[0], stored], &[]);
                Some(Values::new())
            }
            Op::Binary(BinaryOp::Mul) if cursor.ty(inst.result()) == Type::Vector(Scalar::I64, 2) => {
                Some(smallvec![products::multiply_by_halves(cursor, [inst.args[0], inst.args[1]])])
            }
            _ => None,
        }
    }
}

impl Legality<'_> {
    /// The type to load or store in place of one that VFP cannot, because it is small or misaligned.
    fn carrier(&self, ty: Type) -> Option<Type> {
        match ty {
            Type::F64 if self.features.has(Feature::Neon) => Some(Type::Vector(Scalar::F64, 1)),
            Type::Scalar(lane) if lane.is_float() => Some(ty.as_int()),
            _ => None,
        }
    }
}
