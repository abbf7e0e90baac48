//! Holds a vector that has no register in several registers, in the first lanes of a longer vector, or as scalars.
//!
//! The parts of one vector all have one type. The last may end in padding, which is computed with but never stored.

use vcc_lowering::ir::{Access, CastOp, Constant, InstId, Op, Scalar, ShuffleLane, Type, ValueId, Values};

use super::rewriter::{Legalizer, Outcome};

/// The register sizes to look for, in bytes.
const REGISTER_SIZES: [u32; 6] = [2, 4, 8, 16, 32, 64];

fn size(ty: Type) -> u64 {
    u64::from(ty.lane().bytes() * ty.lane_count())
}

impl Legalizer<'_> {
    pub fn is_split_vector(&self, ty: Type) -> bool {
        ty.is_vector() && !self.machine.has_register(ty)
    }

    /// The smallest register that holds the whole vector, or else the largest there is.
    pub fn vector_layout(&self, ty: Type) -> (Type, usize) {
        let lane = ty.lane();
        let candidates = REGISTER_SIZES.into_iter().filter(|&bytes| bytes >= lane.bytes());
        let mut registers = candidates
            .map(|bytes| Type::Vector(lane, (bytes / lane.bytes()) as u16))
            .filter(|&ty| self.machine.has_register(ty));
        let part =
            registers.clone().find(|part| part.lane_count() >= ty.lane_count()).or_else(|| registers.next_back());
        let part = part.unwrap_or(lane.into());
        (part, ty.lane_count().div_ceil(part.lane_count()) as usize)
    }

    /// The type and number of a vector's parts, counting one that has a register as its own only part.
    fn layout(&self, ty: Type) -> (Type, usize) {
        if self.is_split_vector(ty) { self.vector_layout(ty) } else { (ty, 1) }
    }

    fn pieces_of(&mut self, vector: ValueId) -> Values {
        if self.is_split_vector(self.ty(vector)) { self.parts_of(vector) } else { Values::from_slice(&[vector]) }
    }

    /// Makes a vector from the value of each part, given its type and first lane.
    fn by_parts(&mut self, ty: Type, mut part: impl FnMut(&mut Self, Type, usize) -> ValueId) -> ValueId {
        let (part_ty, count) = self.layout(ty);
        let parts: Values =
            (0..count).map(|index| part(self, part_ty, index * part_ty.lane_count() as usize)).collect();
        if part_ty == ty { parts[0] } else { self.compose(ty, &parts) }
    }

    pub fn constant_vector_parts(&mut self, vector: ValueId) -> Values {
        let (part, count) = self.vector_layout(self.ty(vector));
        let width = part.lane_count() as usize;
        let constant = self.function.as_constant(vector).cloned().unwrap_or(Constant::Undefined);
        let part_at = |index: usize| match &constant {
            Constant::Lanes(lanes) => {
                Constant::Lanes(lanes.iter().cycle().skip(index * width).take(width).copied().collect())
            }
            uniform => uniform.clone(),
        };
        (0..count).map(|index| self.function.constant(part, part_at(index))).collect()
    }

    pub fn split_vectors(&mut self, id: InstId, op: &Op, args: &[ValueId], types: &[Type]) -> Outcome {
        let Some(&ty) = types.first().filter(|_| !matches!(op, Op::Target(..))) else {
            return match op {
                Op::Store(access) => {
                    self.store_parts(*access, args[0], args[1]);
                    Outcome::Done
                }
                _ => self.emit_on_leaves(op, args, types, false).map_or(Outcome::Impossible, Outcome::Replace),
            };
        };
        let value = match *op {
            Op::Load(access) => self.load_parts(access, args[0], ty),
            Op::Cast(CastOp::Bitcast) => return self.bitcast_parts(args[0], ty).into(),
            Op::Cast(op)
                if self.layout(self.ty(args[0])).0.lane_count() != self.layout(ty).0.lane_count()
                    || !ty.is_vector() =>
            {
                return self
                    .expand_by_machine(id)
                    .map_or_else(|| self.convert_parts(op, args[0], ty).into(), Outcome::Replace);
            }
            Op::Splat => self.by_parts(
                ty,
                |this, part, _| if part.is_scalar() { args[0] } else { this.value(Op::Splat, args, part) },
            ),
            Op::Build => self.by_parts(ty, |this, part, first| {
                let padding = std::iter::repeat(this.function.undefined(part.lane().into()));
                let lanes: Vec<ValueId> =
                    args[first..].iter().copied().chain(padding).take(part.lane_count() as usize).collect();
                if part.is_scalar() { lanes[0] } else { this.value(Op::Build, &lanes, part) }
            }),
            Op::Extract(index) => {
                let (part, lane) = self.locate(args[0], index);
                if self.ty(part).is_scalar() { part } else { self.extract(part, lane) }
            }
            Op::Insert(index) => {
                let (mut parts, (part, lane)) = (self.parts_of(args[0]), self.locate(args[0], index));
                let part_ty = self.ty(part);
                parts[usize::from(index) / part_ty.lane_count() as usize] =
                    if part_ty.is_scalar() { args[1] } else { self.value(Op::Insert(lane), &[part, args[1]], part_ty) };
                self.compose(ty, &parts)
            }
            Op::Shuffle(ref mask) => self.shuffle_parts(mask, args[0], args[1], ty),
            Op::Select => {
                let (a, b) = (self.parts_of(args[1]), self.parts_of(args[2]));
                let parts: Values = a.into_iter().zip(b).map(|(a, b)| self.choose(args[0], a, b)).collect();
                self.compose(ty, &parts)
            }
            _ if op.is_lanewise() => self.compute_parts(op, args, ty),
            _ => return Outcome::Impossible,
        };
        value.into()
    }

    /// The part that holds a lane, and the lane's index there.
    fn locate(&mut self, vector: ValueId, index: u16) -> (ValueId, u16) {
        let width = self.layout(self.ty(vector)).0.lane_count() as u16;
        (self.pieces_of(vector)[usize::from(index / width)], index % width)
    }

    fn compute_parts(&mut self, op: &Op, args: &[ValueId], ty: Type) -> ValueId {
        let (source, result) = (self.layout(self.ty(args[0])).0, self.layout(ty).0);
        // A division by padding could trap.
        let is_division = matches!(op, Op::Binary(op) if op.is_division());
        if source.is_scalar()
            || result.is_scalar()
            || source.lane_count() != result.lane_count()
            || is_division && !size(ty).is_multiple_of(size(result))
        {
            return self.scalarize(op, args, ty);
        }
        self.by_parts(ty, |this, part, first| {
            let args: Values = args.iter().map(|&arg| this.locate(arg, first as u16).0).collect();
            this.value(op.clone(), &args, part)
        })
    }

    /// Converts between vectors whose registers hold different numbers of lanes.
    fn convert_parts(&mut self, op: CastOp, x: ValueId, ty: Type) -> Option<ValueId> {
        let count = ty.lane_count() as u16;
        let is_several = self.layout(ty).1 > 1 || self.layout(self.ty(x)).1 > 1;
        if !is_several || !count.is_multiple_of(2) {
            return self.expand_lanewise(&Op::Cast(op), &[x], ty);
        }
        let is_resize = matches!(op, CastOp::Trunc | CastOp::ZExt | CastOp::SExt);
        let ratio = size(ty).max(size(self.ty(x))) / size(ty).min(size(self.ty(x)));
        if is_resize && ratio > 2 {
            return self.resize_lanes(op, x, ty);
        }
        let [low, high] = [0, count / 2].map(|first| {
            let half = self.slice(x, first, count / 2);
            self.cast(op, half, Type::Vector(ty.lane(), count / 2))
        });
        Some(self.shuffle(low, high, (0..count).map(Some)))
    }

    fn shuffle_parts(&mut self, mask: &[ShuffleLane], a: ValueId, b: ValueId, ty: Type) -> ValueId {
        let count = self.ty(a).lane_count() as u16;
        self.by_parts(ty, |this, part, first| {
            let padded = mask[first..].iter().copied().chain(std::iter::repeat(None)).take(part.lane_count() as usize);
            let lanes: Vec<Option<(ValueId, u16)>> = padded
                .map(|lane| lane.map(|lane| this.locate(if lane < count { a } else { b }, lane % count)))
                .collect();
            let mut sources = Values::new();
            for &(source, _) in lanes.iter().flatten() {
                if !sources.contains(&source) {
                    sources.push(source);
                }
            }
            let Some(&source) = sources.first() else { return this.function.undefined(part) };
            let source_ty = this.ty(source);
            if source_ty.is_vector() && part.is_vector() {
                return this.shuffle_many(&sources, &lanes);
            }
            let scalar = |lane: &Option<(ValueId, u16)>| match *lane {
                Some((from, lane)) if source_ty.is_vector() => this.extract(from, lane),
                Some((from, _)) => from,
                None => this.function.undefined(part.lane().into()),
            };
            let scalars: Vec<ValueId> = lanes.iter().map(scalar).collect();
            if part.is_scalar() { scalars[0] } else { this.value(Op::Build, &scalars, part) }
        })
    }

    /// Picks each lane from one of several registers: from two at a time, and then blends the results.
    fn shuffle_many(&mut self, sources: &[ValueId], lanes: &[Option<(ValueId, u16)>]) -> ValueId {
        let ty = self.ty(sources[0]);
        let (earlier, last) = sources.split_at((sources.len() - 1) / 2 * 2);
        let position = |from| last.iter().position(|&source| source == from);
        let other = last.get(1).copied().unwrap_or_else(|| self.function.undefined(ty));
        let index = |(from, lane)| Some(position(from)? as u16 * ty.lane_count() as u16 + lane);
        let picked = self.shuffle(last[0], other, lanes.iter().map(|lane| lane.and_then(index)));
        if earlier.is_empty() {
            return picked;
        }
        let (rest, count) = (self.shuffle_many(earlier, lanes), lanes.len() as u16);
        let blend =
            lanes.iter().zip(0..).map(|(lane, at)| lane.map(|(from, _)| at + count * u16::from(last.contains(&from))));
        self.shuffle(rest, picked, blend)
    }

    fn bitcast_parts(&mut self, x: ValueId, ty: Type) -> Option<ValueId> {
        let from = self.ty(x);
        // A scalar is the only lane of a vector, which may have a register of the same size as the other vector's.
        let as_vector = |ty: Type| if ty.is_scalar() { Type::Vector(ty.lane(), 1) } else { ty };
        let (source, result) = (self.layout(as_vector(from)).0, self.layout(as_vector(ty)).0);
        if size(source) != size(result)
            || source.is_scalar() != result.is_scalar() && (from.is_scalar() || ty.is_scalar())
        {
            return self.bitcast_in_memory(x, ty);
        }
        let vector = if from.is_scalar() { self.value(Op::Build, &[x], as_vector(from)) } else { x };
        let mut parts = self.pieces_of(vector).into_iter();
        let vector = self.by_parts(as_vector(ty), |this, part, _| {
            this.bitcast(parts.next().expect("both have as many parts"), part)
        });
        Some(if ty.is_scalar() { self.extract(vector, 0) } else { vector })
    }

    /// The lanes in which to move the first `bytes` of a padded part: as long as possible, and all of one type.
    fn transfer_view(&self, part: Type, bytes: u64) -> Type {
        let unit = Scalar::int(8 * (1 << bytes.trailing_zeros()).min(self.word.lane().bytes()));
        let view = Type::Vector(unit, (size(part) / u64::from(unit.bytes())) as u16);
        if self.machine.has_register(view) { view } else { part }
    }

    fn load_parts(&mut self, access: Access, address: ValueId, ty: Type) -> ValueId {
        self.by_parts(ty, |this, part, first| {
            let start = first as u64 * u64::from(ty.lane().bytes());
            let left = size(ty) - start;
            if left >= size(part) {
                return this.load_at(access, address, start, part);
            }
            let view = this.transfer_view(part, left);
            let offsets = (0..size(view)).step_by(view.lane().bytes() as usize);
            let lane = |offset| match offset < left {
                true => this.load_at(access, address, start + offset, view.lane().into()),
                false => this.function.undefined(view.lane().into()),
            };
            let lanes: Vec<ValueId> = offsets.map(lane).collect();
            let vector = this.value(Op::Build, &lanes, view);
            this.bitcast(vector, part)
        })
    }

    fn store_parts(&mut self, access: Access, address: ValueId, vector: ValueId) {
        let total = size(self.ty(vector));
        for (index, part) in (0..).zip(self.parts_of(vector)) {
            let part_ty = self.ty(part);
            let start = index * size(part_ty);
            if total - start >= size(part_ty) {
                self.store_at(access, address, start, part);
                continue;
            }
            let view = self.transfer_view(part_ty, total - start);
            let lanes = self.bitcast(part, view);
            for (lane, offset) in (0..).zip((start..total).step_by(view.lane().bytes() as usize)) {
                let scalar = self.extract(lanes, lane);
                self.store_at(access, address, offset, scalar);
            }
        }
    }
}
