//! Breaks a shuffle into NEON's permutations.
//!
//! Lanes are first made as wide as the mask allows. A Q register that no one instruction gives is built by halves, and
//! a D register that none gives is looked up with `vtbl`.

use smallvec::SmallVec;
use vcc_lowering::ir::{BinaryOp, CastOp, Constant, Op, Scalar, ShuffleLane, Type, ValueId};
use vcc_lowering::{Name, name};

use super::prepare::Builder;
use crate::legalize::masks::{operands_for, paired, single_insertion};

type Mask = SmallVec<[Option<u32>; 16]>;

/// The source lane for a lane of the first (0) or second (1) result of `vtrn`, `vzip` or `vuzp`.
type Pairing<'a> = &'a dyn Fn(u32, u32) -> u32;

/// A shuffle of two integer vectors of one type.
struct Shuffle {
    sources: [ValueId; 2],
    /// The number of lanes in each source.
    count: u32,
    lane: Scalar,
    mask: Mask,
}

pub fn lower(builder: &mut Builder, sources: [ValueId; 2], mask: &[ShuffleLane]) -> ValueId {
    let ty = builder.cursor.ty(sources[0]);
    let is_defined = |lane: &u32| {
        builder.cursor.as_constant(sources[(lane / ty.lane_count()) as usize]) != Some(&Constant::Undefined)
    };
    let lanes = mask.iter().map(|lane| lane.map(u32::from).filter(is_defined)).collect();
    let shuffled = Shuffle::new(builder, sources, ty.lane().bits(), lanes).build(builder);
    builder.rename(shuffled, Type::Vector(ty.lane(), mask.len() as u16))
}

impl Shuffle {
    fn new(builder: &mut Builder, sources: [ValueId; 2], mut bits: u32, mut mask: Mask) -> Shuffle {
        while let Some(wider) = paired(&mask).filter(|_| bits < 64) {
            (mask, bits) = (wider, 2 * bits);
        }
        let source = builder.cursor.ty(sources[0]);
        let (lane, count) = (Scalar::int(bits), source.lane().bits() * source.lane_count() / bits);
        if sources[0] == sources[1] {
            mask.iter_mut().flatten().for_each(|lane| *lane %= count);
        }
        Shuffle {
            sources: sources.map(|source| builder.rename(source, Type::Vector(lane, count as u16))),
            count,
            lane,
            mask,
        }
    }

    fn ty(&self) -> Type {
        Type::Vector(self.lane, self.mask.len() as u16)
    }

    fn is_quad(&self, lanes: u32) -> bool {
        lanes * self.lane.bits() == 128
    }

    /// The sources, in the order in which `formula` would give the mask. One may be used twice.
    fn operands(&self, formula: impl Fn(u32) -> u32) -> Option<[ValueId; 2]> {
        Some(operands_for(&self.mask, self.count, formula)?.map(|source| self.sources[source]))
    }

    fn build(&self, builder: &mut Builder) -> ValueId {
        let length = self.mask.len() as u32;
        let Some(&first) = self.mask.iter().flatten().next() else {
            return builder.cursor.constant(self.ty(), Constant::Undefined);
        };
        if self.lane != Scalar::I64 && self.mask.iter().flatten().all(|&lane| lane == first) {
            let lane = self.extract(builder, first, self.lane);
            return builder.value(Op::Splat, &[lane], self.ty());
        }
        let direct = if length == self.count { self.permutation(builder) } else { None };
        match direct {
            Some(value) => value,
            None if self.is_quad(length) => self.by_halves(builder),
            None if self.is_quad(self.count) => self.narrowing(builder).unwrap_or_else(|| self.select_halves(builder)),
            None => self.with_insertion(builder).unwrap_or_else(|| self.look_up(builder)),
        }
    }

    /// One instruction that keeps the size of the vector.
    fn permutation(&self, builder: &mut Builder) -> Option<ValueId> {
        let (count, ty) = (self.count, self.ty());
        if let Some([source, _]) = self.operands(|index| index) {
            return Some(source);
        }
        for group in [16, 32, 64].into_iter().filter(|&group| group > self.lane.bits()) {
            if let Some([source, _]) = self.operands(|index| index ^ (group / self.lane.bits() - 1)) {
                let group = builder.number(group);
                return Some(builder.target(name!("rev"), &[source, group], ty));
            }
        }
        for start in 1..count {
            if let Some([low, high]) = self.operands(|index| index + start) {
                let start = builder.number(start);
                return Some(builder.target(name!("ext"), &[low, high, start], ty));
            }
        }
        let pairings: [(Name, Pairing); 3] = [
            (name!("trn"), &|index, part| (index & !1) + index % 2 * count + part),
            (name!("zip"), &|index, part| index / 2 + index % 2 * count + part * count / 2),
            (name!("uzp"), &|index, part| 2 * index + part),
        ];
        for (name, formula) in pairings.into_iter().filter(|_| self.lane != Scalar::I64) {
            for part in 0..2 {
                if let Some(operands) = self.operands(|index| formula(index, part)) {
                    return Some(builder.paired(name, operands, part as usize));
                }
            }
        }
        None
    }

    fn by_halves(&self, builder: &mut Builder) -> ValueId {
        let masks = self.mask.chunks(self.mask.len() / 2);
        let halves =
            masks.map(|mask| Shuffle::new(builder, self.sources, self.lane.bits(), mask.into()).build(builder));
        let halves: SmallVec<[ValueId; 2]> = halves.collect();
        builder.target(name!("halves"), &halves, self.ty())
    }

    /// The even or odd lanes of one Q register.
    fn narrowing(&self, builder: &mut Builder) -> Option<ValueId> {
        let mut parts = (0..2).filter(|_| self.lane != Scalar::I64);
        let (part, [source, _]) = parts.find_map(|part| Some((part, self.operands(|index| 2 * index + part)?)))?;
        let wide = self.ty().with_lane(Scalar::int(2 * self.lane.bits()));
        let mut pairs = builder.rename(source, wide);
        if part == 1 {
            let count = builder.cursor.function.int(wide, self.lane.bits());
            pairs = builder.value(Op::Binary(BinaryOp::LShr), &[pairs, count], wide);
        }
        Some(builder.value(Op::Cast(CastOp::Trunc), &[pairs], self.ty()))
    }

    /// A D register from Q registers: a shuffle of D registers if it reads no more than two of their four halves.
    fn select_halves(&self, builder: &mut Builder) -> ValueId {
        let length = self.count / 2;
        let mut read: SmallVec<[u32; 16]> = self.mask.iter().flatten().map(|lane| lane / length).collect();
        read.sort_unstable();
        read.dedup();
        if read.len() > 2 {
            return self.look_up(builder);
        }
        let halves = [read[0], read[read.len() - 1]].map(|half| {
            let index = builder.number(half % 2);
            builder.target(name!("half"), &[self.sources[half as usize / 2], index], self.ty())
        });
        let mask =
            self.mask.iter().map(|lane| lane.map(|lane| u32::from(lane / length != read[0]) * length + lane % length));
        Shuffle::new(builder, halves, self.lane.bits(), mask.collect()).build(builder)
    }

    /// A source with one lane replaced. Words move as floats, which keeps them out of the general registers.
    fn with_insertion(&self, builder: &mut Builder) -> Option<ValueId> {
        let lane = if self.lane == Scalar::I32 { Scalar::F32 } else { self.lane };
        let ((kept, to, from), ty) = (single_insertion(&self.mask)?, self.ty().with_lane(lane));
        let operands = [builder.rename(self.sources[kept], ty), self.extract(builder, from, lane)];
        Some(builder.value(Op::Insert(to as u16), &operands, ty))
    }

    fn extract(&self, builder: &mut Builder, index: u32, lane: Scalar) -> ValueId {
        let source = builder.rename(self.sources[(index / self.count) as usize], Type::Vector(lane, self.count as u16));
        builder.value(Op::Extract((index % self.count) as u16), &[source], lane.into())
    }

    fn look_up(&self, builder: &mut Builder) -> ValueId {
        let (count, bytes) = (self.count, self.lane.bytes());
        let reads = |source| self.mask.iter().flatten().any(|lane| lane / count == source);
        let tables = &self.sources[usize::from(!reads(0))..=usize::from(reads(1))];
        let first = if reads(0) { 0 } else { count };
        let indices = self
            .mask
            .iter()
            .flat_map(|lane| (0..bytes).map(move |byte| u64::from((lane.unwrap_or(first) - first) * bytes + byte)));
        let ty = Type::Vector(Scalar::I8, 8);
        let mut operands: SmallVec<[ValueId; 3]> = tables.into();
        operands.push(builder.cursor.constant(ty, Constant::Lanes(indices.collect())));
        let names =
            if self.is_quad(count) { [name!("tbl_quad1"), name!("tbl_quad2")] } else { [name!("tbl1"), name!("tbl2")] };
        builder.target(names[tables.len() - 1], &operands, ty)
    }
}
