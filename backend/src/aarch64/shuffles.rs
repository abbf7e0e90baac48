//! Finds the instruction for a shuffle, by the bytes that it moves, and falls back on a table look-up.

use smallvec::SmallVec;
use vcc_lowering::Name;
use vcc_lowering::ir::{CastOp, Constant, Cursor, Effects, Op, Scalar, ShuffleLane, Type, ValueId};

type Mask = SmallVec<[Option<usize>; 16]>;

/// The source of lane `k` of `n`.
type Formula = fn(usize, usize) -> usize;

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
    let lane_bytes = source_type.lane().bytes() as usize;
    let (source_size, result_size) = (lane_bytes * source_type.lane_count() as usize, lane_bytes * lanes.len());

    // Sources and result are brought to one size.
    let size = source_size.max(result_size);
    let place = |byte: usize| byte / source_size * size + byte % source_size;
    let bytes = lanes
        .iter()
        .flat_map(|lane| (0..lane_bytes).map(move |byte| lane.map(|lane| usize::from(lane) * lane_bytes + byte)));
    let mut mask: Mask = bytes.map(|byte| byte.map(place)).collect();
    mask.resize(size, None);
    let mut shuffle = Shuffle { cursor, size, sources };
    shuffle.sources = sources.map(|source| shuffle.resized(source, size));

    let result = shuffle.one_instruction(&mask).unwrap_or_else(|| shuffle.look_up(&mask, source_size));
    let result = shuffle.resized(result, result_size);
    cursor.cast(CastOp::Bitcast, result, Type::Vector(source_type.lane(), lanes.len() as u16))
}

struct Shuffle<'a, 'f> {
    cursor: &'a mut Cursor<'f>,
    /// Of each source and of the result, in bytes.
    size: usize,
    sources: [ValueId; 2],
}

/// The same movement of lanes twice as wide, if the mask moves aligned pairs.
fn paired(mask: &[Option<usize>]) -> Option<Mask> {
    let pair = |lanes: &[Option<usize>]| match *lanes {
        [None, None] => Some(None),
        [Some(even), odd] if even % 2 == 0 && odd.is_none_or(|odd| odd == even + 1) => Some(Some(even / 2)),
        [None, Some(odd)] if odd % 2 == 1 => Some(Some(odd / 2)),
        _ => None,
    };
    mask.chunks(2).map(pair).collect()
}

/// Which sources an instruction whose lane `k` comes from lane `formula(k)` of its operands must be given.
fn operands_for(mask: &[Option<usize>], formula: impl Fn(usize) -> usize) -> Option<[usize; 2]> {
    let count = mask.len();
    let mut chosen = [None; 2];
    for (wanted, given) in mask.iter().enumerate().filter_map(|(lane, wanted)| Some(((*wanted)?, formula(lane)))) {
        if wanted % count != given % count || *chosen[given / count].get_or_insert(wanted / count) != wanted / count {
            return None;
        }
    }
    Some([chosen[0].or(chosen[1]).unwrap_or(0), chosen[1].or(chosen[0]).unwrap_or(0)])
}

impl Shuffle<'_, '_> {
    fn operation(&mut self, name: &str, ty: Type, vectors: &[ValueId], immediates: &[usize]) -> ValueId {
        let mut args: SmallVec<[ValueId; 4]> =
            vectors.iter().map(|&vector| self.cursor.cast(CastOp::Bitcast, vector, ty)).collect();
        args.extend(immediates.iter().map(|&immediate| self.cursor.int(Type::I32, immediate as u32)));
        self.cursor.value(Op::Target(Name::new(name), Effects::Pure), &args, ty)
    }

    /// The same register as `size` bytes.
    fn resized(&mut self, vector: ValueId, size: usize) -> ValueId {
        let ty = Type::Vector(Scalar::I8, size as u16);
        if self.cursor.ty(vector).size() == ty.size() {
            return vector;
        }
        self.cursor.value(Op::Target(Name::new("resize"), Effects::Pure), &[vector], ty)
    }

    fn one_instruction(&mut self, bytes: &Mask) -> Option<ValueId> {
        if let Some([source, _]) = operands_for(bytes, |k| k) {
            return Some(self.sources[source]);
        }
        let widths: SmallVec<[Mask; 4]> =
            std::iter::successors(Some(bytes.clone()), |mask| paired(mask).filter(|wider| wider.len() > 1))
                .take(4)
                .collect();
        let permuted = widths.iter().rev().find_map(|mask| self.permutation(mask));
        permuted
            .or_else(|| self.extraction(bytes))
            .or_else(|| widths.iter().rev().find_map(|mask| self.insertion(mask)))
    }

    fn type_for(&self, mask: &Mask) -> Type {
        Type::Vector(Scalar::int((8 * self.size / mask.len()) as u32), mask.len() as u16)
    }

    fn permutation(&mut self, mask: &Mask) -> Option<ValueId> {
        let (ty, count, sources) = (self.type_for(mask), mask.len(), self.sources);
        let first = mask.iter().flatten().next()? % count;
        if let Some([source, _]) = operands_for(mask, |_| first) {
            return Some(self.operation("dup", ty, &[sources[source]], &[first]));
        }
        for (name, bits) in [("rev16", 16), ("rev32", 32), ("rev64", 64)] {
            let group = (bits / ty.lane().bits()) as usize;
            if group > 1
                && let Some([source, _]) = operands_for(mask, |k| k ^ (group - 1))
            {
                return Some(self.operation(name, ty, &[sources[source]], &[]));
            }
        }
        let matches = |&(name, formula): &(_, Formula)| Some((name, operands_for(mask, |k| formula(k, count))?));
        let (name, operands) = PERMUTATIONS.iter().find_map(matches)?;
        Some(self.operation(name, ty, &operands.map(|source| sources[source]), &[]))
    }

    fn extraction(&mut self, bytes: &Mask) -> Option<ValueId> {
        let (position, byte) = bytes.iter().enumerate().find_map(|(position, byte)| Some((position, (*byte)?)))?;
        let start = (byte + self.size - position) % self.size;
        let operands = operands_for(bytes, |k| k + start)?.map(|source| self.sources[source]);
        Some(self.operation("ext", self.type_for(bytes), &operands, &[start]))
    }

    /// One source with a single lane replaced.
    fn insertion(&mut self, mask: &Mask) -> Option<ValueId> {
        let count = mask.len();
        let (kept, to, from) = (0..2).find_map(|kept| {
            let lanes = mask.iter().enumerate().filter_map(|(to, from)| Some((to, (*from)?)));
            let mut moved = lanes.filter(|&(to, from)| from != kept * count + to);
            moved.next().filter(|_| moved.next().is_none()).map(|(to, from)| (kept, to, from))
        })?;
        Some(self.operation(
            "ins",
            self.type_for(mask),
            &[self.sources[kept], self.sources[from / count]],
            &[to, from % count],
        ))
    }

    fn look_up(&mut self, bytes: &Mask, source_size: usize) -> ValueId {
        let (size, table_type) = (self.size, Type::Vector(Scalar::I8, 16));
        let is_read = |source: usize| bytes.iter().flatten().any(|byte| byte / size == source);
        let read: SmallVec<[usize; 2]> = (0..2).filter(|&source| is_read(source)).collect();
        let mut tables: SmallVec<[ValueId; 3]> =
            read.iter().map(|&source| self.resized(self.sources[source], 16)).collect();
        if tables.len() == 2 && source_size == 8 {
            tables = SmallVec::from_slice(&[self.operation("zip1", Type::Vector(Scalar::I64, 2), &tables, &[])]);
        }
        let index = |byte: usize| (byte % size + if byte / size == read[0] { 0 } else { source_size }) as u64;
        let ty = self.type_for(bytes);
        let indices =
            self.cursor.constant(ty, Constant::Lanes(bytes.iter().map(|byte| byte.map_or(0xff, index)).collect()));
        let name = if tables.len() == 1 { "tbl1" } else { "tbl2" };
        tables.iter_mut().for_each(|table| *table = self.cursor.cast(CastOp::Bitcast, *table, table_type));
        tables.push(indices);
        self.cursor.value(Op::Target(Name::new(name), Effects::Pure), &tables, ty)
    }
}
