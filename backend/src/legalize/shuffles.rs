//! Moves lanes in ways that the machine lacks: as other shuffles, one lane at a time, or through memory.

use std::sync::Arc;

use vcc_lowering::ir::{CastOp, Op, Scalar, ShuffleLane, Type, ValueId, Values};

use super::masks::paired;
use super::rewriter::Legalizer;

/// Whether the mask takes lanes in order, starting at `first`.
fn is_run(mask: &[ShuffleLane], first: u16) -> bool {
    mask.iter().zip(first..).all(|(lane, expected)| lane.is_none_or(|lane| lane == expected))
}

impl Legalizer<'_> {
    pub fn extract(&mut self, vector: ValueId, lane: u16) -> ValueId {
        self.value(Op::Extract(lane), &[vector], self.ty(vector).lane().into())
    }

    pub fn shuffle(&mut self, a: ValueId, b: ValueId, mask: impl IntoIterator<Item = ShuffleLane>) -> ValueId {
        let mask: Arc<[ShuffleLane]> = mask.into_iter().collect();
        let ty = Type::Vector(self.ty(a).lane(), mask.len() as u16);
        self.value(Op::Shuffle(mask), &[a, b], ty)
    }

    fn permute(&mut self, vector: ValueId, mask: impl IntoIterator<Item = ShuffleLane>) -> ValueId {
        let unused = self.function.undefined(self.ty(vector));
        self.shuffle(vector, unused, mask)
    }

    pub fn slice(&mut self, vector: ValueId, first: u16, count: u16) -> ValueId {
        self.permute(vector, (first..first + count).map(Some))
    }

    pub fn reverse_lane_bytes(&mut self, x: ValueId) -> ValueId {
        let ty = self.ty(x);
        let (width, count) = (ty.lane().bytes() as u16, ty.lane_count() as u16);
        let bytes = self.bitcast(x, Type::Vector(Scalar::I8, width * count));
        let reversed = self.permute(bytes, (0..width * count).map(|byte| Some(byte ^ (width - 1))));
        self.bitcast(reversed, ty)
    }

    /// Performs a lane-wise operation on each lane.
    pub fn scalarize(&mut self, op: &Op, args: &[ValueId], ty: Type) -> ValueId {
        let lane_ty = ty.lane().into();
        let compute = |lane: u16| {
            let scalars: Values = args.iter().map(|&arg| self.extract(arg, lane)).collect();
            if !matches!(op, Op::IntCompare(_) | Op::FloatCompare(_)) {
                return self.value(op.clone(), &scalars, lane_ty);
            }
            let holds = self.value(op.clone(), &scalars, Type::BOOL);
            self.cast(CastOp::SExt, holds, lane_ty)
        };
        let lanes: Vec<ValueId> = (0..ty.lane_count() as u16).map(compute).collect();
        self.value(Op::Build, &lanes, ty)
    }

    /// Truncates or extends lanes in steps of a factor of two, and one step as a shuffle of half lanes.
    pub fn resize_lanes(&mut self, op: CastOp, x: ValueId, ty: Type) -> Option<ValueId> {
        let from @ Type::Vector(_, count) = self.ty(x) else { return None };
        let from_bits = from.lane().bits();
        let step = from.with_lane(Scalar::int(if op == CastOp::Trunc { from_bits / 2 } else { from_bits * 2 }));
        if step != ty {
            let halfway = self.cast(op, x, step);
            return Some(self.cast(op, halfway, ty));
        }
        if [from, ty].iter().any(|&ty| self.is_split(ty) && self.part_layout(ty).0.is_scalar()) {
            return None;
        }
        let low_half = u16::from(self.target.big_endian);
        if op == CastOp::Trunc {
            let halves = self.bitcast(x, Type::Vector(ty.lane(), 2 * count));
            return Some(self.permute(halves, (0..count).map(|lane| Some(2 * lane + low_half))));
        }
        let upper = if op == CastOp::ZExt { self.int(from, 0) } else { self.sign_mask(x) };
        let interleaved = self.shuffle(
            x,
            upper,
            (0..2 * count).map(|half| Some(half / 2 + if half % 2 == low_half { 0 } else { count })),
        );
        Some(self.bitcast(interleaved, ty))
    }

    pub fn expand_lanes(&mut self, op: &Op, args: &[ValueId], ty: Type) -> Option<ValueId> {
        let vector = if ty.is_scalar() { self.ty(args[0]) } else { ty };
        let lane_bytes = u64::from(vector.lane().bytes());
        if vector.lane().is_float() && matches!(op, Op::Splat | Op::Extract(_) | Op::Insert(_)) {
            let args: Values = args.iter().map(|&arg| self.bitcast(arg, self.ty(arg).as_int())).collect();
            let result = self.value(op.clone(), &args, ty.as_int());
            return Some(self.bitcast(result, ty));
        }
        match *op {
            _ if !vector.is_vector() => None,
            Op::Splat => Some(self.insert_each(&vec![args[0]; ty.lane_count() as usize], ty)),
            Op::Build => Some(self.insert_each(args, ty)),
            Op::Extract(lane) => {
                let (slot, access) = self.spill(args[0])?;
                Some(self.load_at(access, slot, u64::from(lane) * lane_bytes, ty))
            }
            Op::Insert(lane) => {
                let (slot, access) = self.spill(args[0])?;
                self.store_at(access, slot, u64::from(lane) * lane_bytes, args[1]);
                Some(self.load_at(access, slot, 0, ty))
            }
            Op::Shuffle(ref mask) => Some(self.expand_shuffle(mask, args[0], args[1], ty)),
            _ => None,
        }
    }

    /// Starts from the constant lanes, and inserts the others.
    fn insert_each(&mut self, lanes: &[ValueId], ty: Type) -> ValueId {
        let half = Type::Vector(ty.lane(), lanes.len() as u16 / 2);
        if half.fixed_size() >= Some(16) && self.machine.has_register(half) {
            let (low, high) = lanes.split_at(lanes.len() / 2);
            let halves = [low, high].map(|lanes| self.value(Op::Build, lanes, half));
            let concatenation = Op::Shuffle((0..lanes.len() as u16).map(Some).collect());
            if let Some(whole) = self.emit_if_selected(concatenation, &halves, &[ty]) {
                return whole[0];
            }
        }
        let is_known = |this: &Self, lane| this.function.as_bits(lane).is_some() || this.function.is_undefined(lane);
        let undefined = self.function.undefined(ty.lane().into());
        let constants: Vec<ValueId> =
            lanes.iter().map(|&lane| if is_known(self, lane) { lane } else { undefined }).collect();
        let mut vector = self.value(Op::Build, &constants, ty);
        let inserted: Vec<(u16, ValueId)> =
            (0..).zip(lanes.iter().copied()).filter(|&(_, lane)| !is_known(self, lane)).collect();
        let is_selected =
            |this: &mut Self, &(index, lane): &(u16, ValueId)| this.selects(Op::Insert(index), &[vector, lane], ty);
        if inserted.len() > 4 && !inserted.iter().all(|inserted| is_selected(self, inserted)) {
            let (slot, access) = self.temporary(u64::from(ty.lane().bytes()) * lanes.len() as u64);
            for (offset, &lane) in (0..).step_by(ty.lane().bytes() as usize).zip(lanes) {
                self.store_at(access, slot, offset, lane);
            }
            return self.load_at(access, slot, 0, ty);
        }
        for (index, lane) in inserted {
            vector = self.value(Op::Insert(index), &[vector, lane], ty);
        }
        vector
    }

    fn expand_shuffle(&mut self, mask: &[ShuffleLane], a: ValueId, b: ValueId, ty: Type) -> ValueId {
        let (count, length) = (self.ty(a).lane_count() as u16, mask.len() as u16);
        if let Some(shuffled) = self.equivalent_shuffle(mask, a, b, ty) {
            return shuffled;
        }
        if length < count && !is_run(mask, 0) {
            let whole = self.shuffle(a, b, mask.iter().copied().chain((length..count).map(|_| None)));
            return self.slice(whole, 0, length);
        }
        if length == 2 * count && !is_run(mask, 0) {
            let joined = self.shuffle(a, b, (0..length).map(Some));
            return self.permute(joined, mask.iter().copied());
        }
        let sources = [a, b].map(|source| {
            let in_memory = length > 8 && !self.selects(Op::Extract(1), &[source], ty.lane().into());
            (source, in_memory.then(|| self.spill(source)).flatten())
        });
        let scalar = |lane: &ShuffleLane| match lane.map(|lane| (sources[usize::from(lane / count)], lane % count)) {
            Some(((_, Some((slot, access))), lane)) => {
                self.load_at(access, slot, u64::from(lane) * u64::from(ty.lane().bytes()), ty.lane().into())
            }
            Some(((source, None), lane)) => self.extract(source, lane),
            None => self.function.undefined(ty.lane().into()),
        };
        let lanes: Vec<ValueId> = mask.iter().map(scalar).collect();
        self.value(Op::Build, &lanes, ty)
    }

    /// A shuffle that the machine selects and that moves the same bytes: with exchanged or repeated operands, or of
    /// other lanes.
    fn equivalent_shuffle(&mut self, mask: &[ShuffleLane], a: ValueId, b: ValueId, ty: Type) -> Option<ValueId> {
        let (mut mask, mut count, mut bits) = (mask.to_vec(), self.ty(a).lane_count() as u16, ty.lane().bits());
        loop {
            let floats = match bits {
                32 => Some(Scalar::F32),
                64 => Some(Scalar::F64),
                _ => None,
            };
            for lane in std::iter::once(Scalar::int(bits)).chain(floats) {
                let (source, result) = (Type::Vector(lane, count), Type::Vector(lane, mask.len() as u16));
                let exchanged = mask.iter().map(|lane| lane.map(|lane| (lane + count) % (2 * count))).collect();
                for (mask, operands) in [(mask.as_slice().into(), [a, b]), (exchanged, [b, a])] {
                    let samples = operands.map(|x| {
                        if self.function.is_undefined(x) {
                            self.function.undefined(source)
                        } else {
                            self.function.placeholder(source)
                        }
                    });
                    if self.selects(Op::Shuffle(Arc::clone(&mask)), &samples, result) {
                        let operands = operands.map(|operand| self.bitcast(operand, source));
                        let shuffled = self.value(Op::Shuffle(mask), &operands, result);
                        return Some(self.bitcast(shuffled, ty));
                    }
                }
            }
            if bits >= 64 || !count.is_multiple_of(2) {
                return None;
            }
            (mask, count, bits) = (paired(&mask)?, count / 2, bits * 2);
        }
    }
}
