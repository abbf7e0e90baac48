//! What a shuffle does, described byte by byte so that it can be read at whichever lane size an instruction wants.

use smallvec::SmallVec;
use vcc_lowering::ir::ValueId;

use super::BLOCK;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lane {
    Any,
    Zero,
    From(ValueId, u8),
}

impl Lane {
    pub fn source(self) -> Option<ValueId> {
        if let Lane::From(source, _) = self { Some(source) } else { None }
    }

    pub fn index(self) -> Option<usize> {
        if let Lane::From(_, index) = self { Some(index.into()) } else { None }
    }

    /// The same source's lane at another index.
    pub fn moved(self, index: impl FnOnce(usize) -> usize) -> Lane {
        if let Lane::From(source, old) = self { Lane::From(source, index(old.into()) as u8) } else { self }
    }

    /// One lane that serves for both.
    fn unify(self, other: Lane) -> Option<Lane> {
        match (self, other) {
            (Lane::Any, lane) | (lane, Lane::Any) => Some(lane),
            _ => (self == other).then_some(self),
        }
    }
}

/// An operand of an instruction: a value, or `None` for a vector of zeros.
pub(super) type Operand = Option<ValueId>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Mask {
    pub lanes: SmallVec<[Lane; 32]>,
    /// The bytes in a lane.
    pub width: usize,
}

impl Mask {
    pub fn of_bytes(lanes: impl IntoIterator<Item = Lane>) -> Mask {
        Mask { lanes: lanes.into_iter().collect(), width: 1 }
    }

    pub fn size(&self) -> usize {
        self.lanes.len() * self.width
    }

    pub fn lanes_per_block(&self) -> usize {
        BLOCK / self.width
    }

    /// In order of first use.
    pub fn sources(&self) -> SmallVec<[ValueId; 2]> {
        distinct(self.lanes.iter().filter_map(|lane| lane.source()))
    }

    pub fn has_zeros(&self) -> bool {
        self.lanes.contains(&Lane::Zero)
    }

    pub fn map(&self, mut lane: impl FnMut(usize, Lane) -> Lane) -> Mask {
        Mask { lanes: self.lanes.iter().enumerate().map(|(index, &old)| lane(index, old)).collect(), width: self.width }
    }

    /// The same movement in lanes of `width` bytes, if it keeps those whole.
    pub fn widened(&self, width: usize) -> Option<Mask> {
        let ratio = width / self.width;
        let whole = |parts: &[Lane]| {
            parts.iter().enumerate().try_fold(Lane::Any, |whole, (position, part)| {
                let is_in_place = part.index().is_none_or(|index| index % ratio == position);
                whole.unify(part.moved(|index| index / ratio)).filter(|_| is_in_place)
            })
        };
        Some(Mask { lanes: self.lanes.chunks(ratio).map(whole).collect::<Option<_>>()?, width })
    }

    pub fn stays_in_blocks(&self) -> bool {
        let count = self.lanes_per_block();
        self.lanes.iter().enumerate().all(|(to, lane)| lane.index().is_none_or(|from| from / count == to / count))
    }

    /// What happens in each block, in lanes of `width` bytes, if that is the same for all. No lane may leave its block.
    pub fn repeated(&self, width: usize) -> Option<Mask> {
        let mut wide = self.widened(width)?;
        let count = wide.lanes_per_block();
        for position in count..wide.lanes.len() {
            wide.lanes[position - count] =
                wide.lanes[position - count].unify(wide.lanes[position].moved(|it| it - count))?;
        }
        wide.lanes.truncate(count);
        Some(wide)
    }

    /// Whether an instruction does this, given the operand and the index that it takes each lane from.
    pub fn is(&self, source: impl Fn(usize) -> (Operand, usize)) -> bool {
        self.lanes.iter().enumerate().all(|(position, &lane)| match source(position) {
            _ if lane == Lane::Any => true,
            (Some(operand), index) => lane == Lane::From(operand, index as u8),
            (None, _) => lane == Lane::Zero,
        })
    }

    /// Whether each lane comes from the operand that an instruction takes it from, at any index.
    pub fn draws_on(&self, operand: impl Fn(usize) -> Operand) -> bool {
        self.lanes.iter().enumerate().all(|(position, &lane)| lane == Lane::Any || lane.source() == operand(position))
    }

    pub fn is_in_place(&self) -> bool {
        self.lanes.iter().enumerate().all(|(position, lane)| lane.index().is_none_or(|index| index == position))
    }

    /// The immediate of an instruction that has `bits` bits for each lane's index. A free lane stays where it is.
    pub fn selectors(&self, bits: usize) -> usize {
        let field =
            |(position, lane): (usize, &Lane)| (lane.index().unwrap_or(position) % (1 << bits)) << (position * bits);
        self.lanes.iter().enumerate().map(field).sum()
    }

    /// One bit for each lane that comes from `source`.
    pub fn bits_of(&self, source: ValueId) -> usize {
        self.lanes.iter().rev().fold(0, |bits, lane| bits << 1 | usize::from(lane.source() == Some(source)))
    }

    /// The lanes of one block of the result.
    pub fn block(&self, index: usize) -> Mask {
        let count = self.lanes_per_block();
        Mask { lanes: self.lanes[index * count..][..count].into(), width: self.width }
    }
}

/// Without repeats, in order of first appearance.
pub(super) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> SmallVec<[T; 2]> {
    let mut seen = SmallVec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}
