//! Single lanes: reading, replacing, repeating and gathering them.

use vcc_lowering::ir::{self, CastOp, Op, Scalar, Type, ValueId, Values};
use vcc_lowering::target::Feature;

use super::super::forms;
use super::{BLOCK, Expander, size, vector};
use crate::inputs;
use crate::mir::Operand;
use crate::select::Selector;

/// Whether instructions move lanes of this type between scalars and vectors. Half floats go as integers.
fn has_moves(lane: Scalar) -> bool {
    !matches!(lane, Scalar::F16 | Scalar::Bf16)
}

impl Expander<'_, '_> {
    pub(super) fn without_bitcasts(&self, value: ValueId) -> ValueId {
        match self.cursor.defining_inst(value) {
            Some(inst) if inst.op == Op::Cast(CastOp::Bitcast) && self.ty(inst.args[0]).is_vector() => {
                self.without_bitcasts(inst.args[0])
            }
            _ => value,
        }
    }

    /// The name and the arguments of the target operation that computes a value.
    pub(super) fn target_operation(&self, value: ValueId) -> Option<(&'static str, &[ValueId])> {
        let inst = self.cursor.defining_inst(value)?;
        if let Op::Target(name, _) = inst.op { Some((name.as_str(), &inst.args)) } else { None }
    }

    /// A block of a vector, in that vector's lanes.
    pub(super) fn typed_half(&mut self, whole: ValueId, index: usize) -> ValueId {
        let half = self.half(whole, index);
        self.view(half, self.ty(whole).lane())
    }

    pub(super) fn typed_join(&mut self, [low, high]: [ValueId; 2]) -> ValueId {
        let whole = self.join(low, high);
        self.view(whole, self.ty(low).lane())
    }

    /// A block with the scalar in its lowest lane.
    fn in_lowest_lane(&mut self, scalar: ValueId) -> ValueId {
        let ty = vector(self.ty(scalar).lane(), BLOCK);
        let undefined = self.cursor.undefined(ty);
        if self.cursor.is_undefined(scalar) {
            return undefined;
        }
        self.cursor.value(Op::Insert(0), &[undefined, scalar], ty)
    }

    pub(super) fn extract(&mut self, source: ValueId, index: u16) -> Option<ValueId> {
        let lane = Some(self.ty(source).lane()).filter(|&lane| has_moves(lane))?;
        let per_block = (BLOCK / lane.bytes() as usize) as u16;
        let (block, index) = if self.size(source) > BLOCK {
            (self.typed_half(source, (index / per_block).into()), index % per_block)
        } else {
            (self.permute(source, (0..per_block).map(|lane| (lane == 0).then_some(index))), 0)
        };
        Some(self.cursor.value(Op::Extract(index), &[block], lane.into()))
    }

    pub(super) fn insert(&mut self, whole: ValueId, scalar: ValueId, index: u16) -> Option<ValueId> {
        let ty = Some(self.ty(whole)).filter(|ty| has_moves(ty.lane()))?;
        let count = ty.lane_count() as u16;
        if size(ty) > BLOCK {
            let half = usize::from(index / (count / 2));
            let old = self.typed_half(whole, half);
            let new = self.cursor.value(Op::Insert(index % (count / 2)), &[old, scalar], self.ty(old));
            let whole = self.instruction(vcc_lowering::name!("insert128"), Scalar::I64, &[whole, new], Some(half));
            return Some(self.bitcast(whole, ty));
        }
        let new = self.in_lowest_lane(scalar);
        let mask: Vec<_> = (0..count).map(|lane| Some(if lane == index { count } else { lane })).collect();
        Some(self.shuffle(&mask, [whole, new], ty))
    }

    pub(super) fn splat(&mut self, scalar: ValueId, ty: Type) -> Option<ValueId> {
        (size(ty) > BLOCK && has_moves(ty.lane())).then(|| {
            let half = self.cursor.value(Op::Splat, &[scalar], vector(ty.lane(), BLOCK));
            self.typed_join([half; 2])
        })
    }

    /// Where an instruction inserts a lane, the legaliser's sequence of those is as good.
    pub(super) fn build(&mut self, lanes: &[ValueId], ty: Type) -> Option<ValueId> {
        let (low, high) = lanes.split_at(lanes.len() / 2);
        if size(ty) > BLOCK {
            let halves = [low, high].map(|lanes| self.cursor.value(Op::Build, lanes, vector(ty.lane(), BLOCK)));
            return Some(self.typed_join(halves));
        }
        let variable = lanes.iter().filter(|&&lane| self.cursor.as_constant(lane).is_none()).count();
        if self.has(Feature::Sse41) || ty.lane().bytes() < 4 || variable < 2 {
            return None;
        }
        let mut parts: Values = lanes.iter().map(|&lane| self.in_lowest_lane(lane)).collect();
        let count = lanes.len() as u16;
        while parts.len() > 1 {
            let filled = count / parts.len() as u16;
            let interleaved: Vec<_> =
                (0..count).map(|lane| (lane < 2 * filled).then_some(lane % filled + lane / filled * count)).collect();
            parts = parts.chunks(2).map(|pair| self.shuffle(&interleaved, [pair[0], pair[1]], ty)).collect();
        }
        Some(parts[0])
    }
}

/// Selects a gather, whose memory operand has a vector for its index.
pub fn gather(selector: &mut Selector, inst: &ir::Inst) -> bool {
    use forms::*;
    let (Op::Target(name, _), &[old, base, indices, mask, scale]) = (&inst.op, &inst.args[..]) else { return false };
    let [narrow, wide] = match name.as_str() {
        "gatherdps" => [VGATHERDPS_128, VGATHERDPS_256],
        "gatherdpd" => [VGATHERDPD_128, VGATHERDPD_256],
        "gatherqps" => [VGATHERQPS_128, VGATHERQPS_256],
        "gatherqpd" => [VGATHERQPD_128, VGATHERQPD_256],
        "pgatherdd" => [VPGATHERDD_128, VPGATHERDD_256],
        "pgatherdq" => [VPGATHERDQ_128, VPGATHERDQ_256],
        "pgatherqd" => [VPGATHERQD_128, VPGATHERQD_256],
        "pgatherqq" => [VPGATHERQQ_128, VPGATHERQQ_256],
        _ => return false,
    };
    let Some(scale) = selector.ir.as_bits(scale) else { return false };
    let form = if [old, indices].iter().any(|&value| size(selector.ir.ty(value)) > BLOCK) { wide } else { narrow };
    let [base, indices] = [base, indices].map(|value| Operand::from(selector.register(value).read()));
    let results = selector.emit_to(form, &[], inputs![mask, base, indices, scale as i64, 0, old]);
    selector.define(inst.result(), results[1]);
    true
}
