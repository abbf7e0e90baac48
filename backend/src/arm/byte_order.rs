//! The byte reversals of a big-endian target.
//!
//! A cast is defined by memory, and a vector is passed as `vldm` would load it, in 64-bit lanes (AAPCS 7.1.2). Either
//! moves each byte of a register to the position that is its own exclusive-or a mask. Masks compose the same way, so
//! reversals that cancel are never emitted.

use rustc_hash::FxHashMap;
use vcc_lowering::ir::{Function, InstId, Location, Op, Param, Scalar, Terminator, Type, ValueId};
use vcc_lowering::name;

use super::prepare::Builder;

#[derive(Default)]
pub struct Reversals {
    /// For each reversed value: the value that it came from, and the mask.
    origins: FxHashMap<ValueId, (ValueId, u32)>,
}

/// The mask that reverses the bytes of each lane.
fn lane_mask(ty: Type) -> u32 {
    ty.lane().bytes() - 1
}

impl Reversals {
    /// The result of a cast, if a vector is involved.
    pub fn cast(&mut self, builder: &mut Builder, value: ValueId, ty: Type) -> Option<ValueId> {
        let from = builder.cursor.ty(value);
        (from.is_vector() || ty.is_vector()).then(|| self.reverse(builder, value, lane_mask(from) ^ lane_mask(ty), ty))
    }

    /// Each of the function's parameters, with the value that its body should see.
    pub fn parameters(&mut self, builder: &mut Builder) -> Vec<(ValueId, ValueId)> {
        let (signature, values) =
            (builder.cursor.signature.clone(), builder.cursor.blocks[Function::ENTRY].params.clone());
        signature.params.iter().zip(values).map(|(param, value)| (value, self.pass(builder, param, value))).collect()
    }

    /// Appends a call, and returns each result with the value that its users should see.
    pub fn call(&mut self, builder: &mut Builder, call: InstId) -> Vec<(ValueId, ValueId)> {
        let inst = builder.cursor.insts[call].clone();
        let Op::Call(signature) = &inst.op else { unreachable!("only calls pass values") };
        for (index, param) in signature.params.iter().enumerate() {
            builder.cursor.insts[call].args[index + 1] = self.pass(builder, param, inst.args[index + 1]);
        }
        let block = builder.cursor.block;
        builder.cursor.blocks[block].insts.push(call);
        signature
            .results
            .iter()
            .zip(inst.results())
            .map(|(param, value)| (value, self.pass(builder, param, value)))
            .collect()
    }

    /// Converts what the block returns, if it does.
    pub fn results(&mut self, builder: &mut Builder) {
        let (signature, block) = (builder.cursor.signature.clone(), builder.cursor.block);
        if let Terminator::Return(values) = builder.cursor.blocks[block].terminator.clone() {
            let values =
                signature.results.iter().zip(values).map(|(param, value)| self.pass(builder, param, value)).collect();
            builder.cursor.blocks[block].terminator = Terminator::Return(values);
        }
    }

    /// Converts a value to or from the order in which it is passed.
    fn pass(&mut self, builder: &mut Builder, param: &Param, value: ValueId) -> ValueId {
        let ty = builder.cursor.ty(value);
        match param.location {
            Location::Vector(_) if ty.is_vector() => self.reverse(builder, value, lane_mask(ty) ^ 7, ty),
            _ => value,
        }
    }

    fn reverse(&mut self, builder: &mut Builder, value: ValueId, mask: u32, ty: Type) -> ValueId {
        let (origin, earlier) = self.origins.get(&value).copied().unwrap_or((value, 0));
        let bytes = ty.lane().bytes() * ty.lane_count();
        let (mut reversed, mut remaining) = (origin, mask ^ earlier);
        // Each run of ones is one `vrev`, of the lanes below the run within the groups that it spans.
        while remaining != 0 {
            let lane_bytes = 1 << remaining.trailing_zeros();
            let group_bytes = lane_bytes << (remaining / lane_bytes).trailing_ones();
            let lanes = Type::Vector(Scalar::int(8 * lane_bytes), (bytes / lane_bytes) as u16);
            let operands = [builder.rename(reversed, lanes), builder.number(8 * group_bytes)];
            reversed = builder.target(name!("rev"), &operands, lanes);
            remaining ^= group_bytes - lane_bytes;
        }
        let result = builder.rename(reversed, ty);
        if result != origin {
            self.origins.insert(result, (origin, mask ^ earlier));
        }
        result
    }
}
