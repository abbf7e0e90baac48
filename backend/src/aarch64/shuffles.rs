//! Finds the instruction for a shuffle, by the bytes that it moves, and falls back on a table look-up.

use smallvec::SmallVec;
use vcc_lowering::Name;
use vcc_lowering::ir::{CastOp, Constant, Cursor, Effects, Op, Scalar, ShuffleLane, Type, ValueId};

use crate::legalize::masks::{operands_for, paired, single_insertion};

type Mask = SmallVec<[Option<u32>; 16]>;

/// The source of lane `k` of `n`.
type Formula = fn(u32, u32) -> u32;

const PERMUTATIONS: [(&str, Formula); 6] = [
    ("zip1", |k, n| k / 2 + k % 2 * n),
    ("zip2", |k, n| k / 2 + k % 2 * n + n / 2),
    ("uzp1", |k, _| 2 * k),
    ("uzp2", |k, _| 2 * k + 1),
    ("trn1", |k, n| k / 2 * 2 + k % 2 * n),
    ("trn2", |k, n| k / 2 * 2 + k % 2 * n + 1),
];

/// Adds target operations that compute the shuffle.
pub fn expand(cursor: &mut Cursor, lanes: &[ShuffleLane], sources: [ValueId; 2]) -> ValueId {
    let source_type = cursor.ty(sources[0]);
    let lane_bytes = source_type.lane().bytes();
    let (source_size, result_size) = (lane_bytes * source_type.lane_count(), lane_bytes * lanes.len() as u32);

    // Sources and result are brought to one size.
    let size = source_size.max(result_size);
    let place = |byte: u32| byte / source_size * size + byte % source_size;
    let bytes = lanes
        .iter()
        .flat_map(|lane| (0..lane_bytes).map(move |byte| lane.map(|lane| u32::from(lane) * lane_bytes + byte)));
    let mut mask: Mask = bytes.map(|byte| byte.map(place)).collect();
    mask.resize(size as usize, None);
    let mut shuffle = Shuffle { cursor, size, sources };
    shuffle.sources = sources.map(|source| shuffle.resized(source, size));

    let result = shuffle.one_instruction(&mask).unwrap_or_else(|| shuffle.look_up(&mask, source_size));
    let result = shuffle.resized(result, result_size);
    cursor.cast(CastOp::Bitcast, result, Type::Vector(source_type.lane(), lanes.len() as u16))
}

struct Shuffle<'a, 'f> {
    cursor: &'a mut Cursor<'f>,
    /// Of each source and of the result, in bytes.
    size: u32,
    sources: [ValueId; 2],
}

impl Shuffle<'_, '_> {
    fn operation(&mut self, name: &str, ty: Type, vectors: &[ValueId], immediates: &[u32]) -> ValueId {
        let mut args: SmallVec<[ValueId; 4]> =
            vectors.iter().map(|&vector| self.cursor.cast(CastOp::Bitcast, vector, ty)).collect();
        args.extend(immediates.iter().map(|&immediate| self.cursor.int(Type::I32, immediate)));
        self.cursor.value(Op::Target(Name::new(name), Effects::Pure), &args, ty)
    }

    /// The same register as `size` bytes.
    fn resized(&mut self, vector: ValueId, size: u32) -> ValueId {
        let ty = Type::Vector(Scalar::I8, size as u16);
        if self.cursor.ty(vector).size() == ty.size() {
            return vector;
        }
        self.cursor.value(Op::Target(Name::new("resize"), Effects::Pure), &[vector], ty)
    }

    fn one_instruction(&mut self, bytes: &Mask) -> Option<ValueId> {
        if let Some([source, _]) = operands_for(bytes, self.size, |k| k) {
            return Some(self.sources[source]);
        }
        let widths: SmallVec<[Mask; 4]> =
            std::iter::successors(Some(bytes.clone()), |mask| paired(mask).filter(|wider: &Mask| wider.len() > 1))
                .take(4)
                .collect();
        let permuted = widths.iter().rev().find_map(|mask| self.permutation(mask));
        permuted
            .or_else(|| self.extraction(bytes))
            .or_else(|| widths.iter().rev().find_map(|mask| self.insertion(mask)))
    }

    fn type_for(&self, mask: &Mask) -> Type {
        Type::Vector(Scalar::int(8 * self.size / mask.len() as u32), mask.len() as u16)
    }

    fn permutation(&mut self, mask: &Mask) -> Option<ValueId> {
        let (ty, count, sources) = (self.type_for(mask), mask.len() as u32, self.sources);
        let first = mask.iter().flatten().next()? % count;
        if let Some([source, _]) = operands_for(mask, count, |_| first) {
            return Some(self.operation("dup", ty, &[sources[source]], &[first]));
        }
        for (name, bits) in [("rev16", 16), ("rev32", 32), ("rev64", 64)] {
            let group = bits / ty.lane().bits();
            if group > 1
                && let Some([source, _]) = operands_for(mask, count, |k| k ^ (group - 1))
            {
                return Some(self.operation(name, ty, &[sources[source]], &[]));
            }
        }
        let matches = |&(name, formula): &(_, Formula)| Some((name, operands_for(mask, count, |k| formula(k, count))?));
        let (name, operands) = PERMUTATIONS.iter().find_map(matches)?;
        Some(self.operation(name, ty, &operands.map(|source| sources[source]), &[]))
    }

    fn extraction(&mut self, bytes: &Mask) -> Option<ValueId> {
        let (position, byte) = (0..).zip(bytes).find_map(|(position, byte)| Some((position, (*byte)?)))?;
        let start = (byte + self.size - position) % self.size;
        let operands = operands_for(bytes, self.size, |k| k + start)?.map(|source| self.sources[source]);
        Some(self.operation("ext", self.type_for(bytes), &operands, &[start]))
    }

    fn insertion(&mut self, mask: &Mask) -> Option<ValueId> {
        let ((kept, to, from), count) = (single_insertion(mask)?, mask.len() as u32);
        let operands = [self.sources[kept], self.sources[(from / count) as usize]];
        Some(self.operation("ins", self.type_for(mask), &operands, &[to, from % count]))
    }

    fn look_up(&mut self, bytes: &Mask, source_size: u32) -> ValueId {
        let (size, table_type) = (self.size, Type::Vector(Scalar::I8, 16));
        let is_read = |source: u32| bytes.iter().flatten().any(|byte| byte / size == source);
        let read: SmallVec<[u32; 2]> = (0..2).filter(|&source| is_read(source)).collect();
        let mut tables: SmallVec<[ValueId; 3]> =
            read.iter().map(|&source| self.resized(self.sources[source as usize], 16)).collect();
        if tables.len() == 2 && source_size == 8 {
            tables = SmallVec::from_slice(&[self.operation("zip1", Type::Vector(Scalar::I64, 2), &tables, &[])]);
        }
        let index = |byte: u32| u64::from(byte % size + if byte / size == read[0] { 0 } else { source_size });
        let ty = self.type_for(bytes);
        let indices =
            self.cursor.constant(ty, Constant::Lanes(bytes.iter().map(|byte| byte.map_or(0xff, index)).collect()));
        let name = if tables.len() == 1 { "tbl1" } else { "tbl2" };
        tables.iter_mut().for_each(|table| *table = self.cursor.cast(CastOp::Bitcast, *table, table_type));
        tables.push(indices);
        self.cursor.value(Op::Target(Name::new(name), Effects::Pure), &tables, ty)
    }
}
