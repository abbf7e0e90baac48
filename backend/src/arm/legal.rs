//! Tells the legaliser what this CPU does in one step, and how best to do some of the rest.

use smallvec::smallvec;
use vcc_lowering::Options;
use vcc_lowering::ir::{BinaryOp, Cursor, Function, InstId, Op, Scalar, Type, Values};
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
        let inst = &cursor.insts[inst];
        let is_wide_product =
            inst.op == Op::Binary(BinaryOp::Mul) && cursor.ty(inst.result()) == Type::Vector(Scalar::I64, 2);
        let factors = is_wide_product.then(|| [inst.args[0], inst.args[1]])?;
        Some(smallvec![products::multiply_by_halves(cursor, factors)])
    }
}
