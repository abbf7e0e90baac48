//! Shuffles that change a vector's size or move lanes between its 128-bit blocks.

use vcc_lowering::ir::{Constant, Scalar, ShuffleLane, Type, ValueId};
use vcc_lowering::name;
use vcc_lowering::target::Feature;

use super::mask::{Lane, Mask, distinct};
use super::shuffle::Domain;
use super::{BLOCK, Expander, vector};

const XMM: Type = Type::Vector(Scalar::I64, 2);
const YMM: Type = Type::Vector(Scalar::I64, 4);

/// One block of a source.
type Block = (ValueId, usize);

fn blocks_read(mask: &Mask) -> smallvec::SmallVec<[Block; 2]> {
    distinct(mask.lanes.iter().filter_map(|lane| Some((lane.source()?, lane.index()? / BLOCK))))
}

impl Expander<'_, '_> {
    pub(super) fn shuffle(&mut self, lanes: &[ShuffleLane], sources: [ValueId; 2], ty: Type) -> ValueId {
        let (width, count) = (ty.lane().bytes() as usize, self.ty(sources[0]).lane_count() as usize);
        let byte = |position: usize| {
            let Some(lane) = lanes[position / width].map(usize::from) else { return Lane::Any };
            match self.cursor.as_constant(sources[lane / count]) {
                Some(Constant::Undefined) => Lane::Any,
                Some(Constant::Bits(0)) => Lane::Zero,
                _ => Lane::From(sources[lane / count], (lane % count * width + position % width) as u8),
            }
        };
        let mask = Mask::of_bytes((0..lanes.len() * width).map(byte));
        let is_float = matches!(ty.lane(), Scalar::F32 | Scalar::F64);
        let moved = self.move_bytes(&mask, if is_float { Domain::Float } else { Domain::Integer });
        self.bitcast(moved, ty)
    }

    /// Carries out a mask of bytes whose sources have one size. The result has any type of the mask's size.
    pub(super) fn move_bytes(&mut self, mask: &Mask, domain: Domain) -> ValueId {
        let Some(&first) = mask.sources().first() else {
            let constant = if mask.has_zeros() { Constant::Bits(0) } else { Constant::Undefined };
            return self.cursor.constant(vector(Scalar::I64, mask.size()), constant);
        };
        if self.size(first) == mask.size() && mask.is(|position| (Some(first), position)) {
            return first;
        }
        if let Some(value) = self.broadcast(mask, first) {
            return value;
        }
        match (self.size(first) > BLOCK, mask.size() > BLOCK) {
            (false, false) => self.within_blocks(mask, domain),
            (true, false) => self.narrowing(mask, domain),
            (false, true) => self.by_halves(mask, domain),
            (true, true) => self.wide(mask, domain),
        }
    }

    /// The lowest lane everywhere, where no shuffle with an immediate does that.
    fn broadcast(&mut self, mask: &Mask, source: ValueId) -> Option<ValueId> {
        let widths = if mask.size() > BLOCK { &[8, 4, 2, 1][..] } else { &[2, 1] };
        let width = widths.iter().find(|&&width| mask.is(|position| (Some(source), position % width)))?;
        let is_sparse = mask.lanes[*width..].iter().all(|&lane| lane == Lane::Any);
        (self.has(Feature::Avx2) && !is_sparse).then(|| {
            let lane = Scalar::int(*width as u32 * 8);
            let low = self.half(source, 0);
            let low = self.view(low, lane);
            let scalar = self.cursor.value(vcc_lowering::ir::Op::Extract(0), &[low], lane.into());
            self.cursor.value(vcc_lowering::ir::Op::Splat, &[scalar], vector(lane, mask.size()))
        })
    }

    /// A block of a vector of either size. One that was just put in place is taken from where it came.
    pub(super) fn half(&mut self, source: ValueId, index: usize) -> ValueId {
        if self.size(source) == BLOCK {
            return source;
        }
        let whole = self.without_bitcasts(source);
        match (self.target_operation(whole), index) {
            (Some(("widen" | "zero_extend", &[low])), 0) | (Some(("broadcast128", &[low])), _) => low,
            (Some(("insert128", &[rest, part, position])), _) => {
                if self.cursor.as_bits(position) == Some(index as u128) { part } else { self.half(rest, index) }
            }
            _ if self.cursor.as_constant(source).is_some() => {
                let count = self.ty(source).lane_count() as u16 / 2;
                self.permute(source, (0..count).map(|lane| Some(index as u16 * count + lane)))
            }
            _ => self.target(if index == 0 { name!("low_half") } else { name!("high_half") }, &[source], XMM),
        }
    }

    pub(super) fn join(&mut self, low: ValueId, high: ValueId) -> ValueId {
        match self.cursor.as_constant(high) {
            Some(Constant::Undefined) => self.target(name!("widen"), &[low], YMM),
            Some(Constant::Bits(0)) => self.target(name!("zero_extend"), &[low], YMM),
            _ if low == high => self.target(name!("broadcast128"), &[low], YMM),
            _ => {
                let whole = match self.target_operation(self.without_bitcasts(low)) {
                    Some(("low_half", &[whole])) => whole,
                    _ => self.target(name!("widen"), &[low], YMM),
                };
                self.instruction(name!("insert128"), Scalar::I64, &[whole, high], Some(1))
            }
        }
    }

    fn by_halves(&mut self, mask: &Mask, domain: Domain) -> ValueId {
        let (lower, upper) = (mask.block(0), mask.block(1));
        if let Some(value) = self.zero_extension(mask) {
            return value;
        }
        let low = self.move_bytes(&lower, domain);
        // Replacing the low half of a vector that was taken apart needs no extraction.
        if let [high] = upper.sources()[..]
            && upper.is(|position| (Some(high), position))
            && let Some(("high_half", &[whole])) = self.target_operation(self.without_bitcasts(high))
            && lower != upper
        {
            return self.instruction(name!("insert128"), Scalar::I64, &[whole, low], Some(0));
        }
        let high = if lower == upper { low } else { self.move_bytes(&upper, domain) };
        self.join(low, high)
    }

    /// One block from wide sources.
    fn narrowing(&mut self, mask: &Mask, domain: Domain) -> ValueId {
        let blocks = blocks_read(mask);
        let is_one_permutation = self.has(Feature::Avx2) && mask.sources().len() == 1 && !mask.has_zeros();
        if self.has(Feature::Avx2)
            && (blocks.len() > 2 || blocks.len() == 2 && is_one_permutation && mask.widened(8).is_some())
        {
            let padded = Mask::of_bytes(mask.lanes.iter().copied().chain([Lane::Any; BLOCK]));
            let whole = self.wide(&padded, domain);
            return self.half(whole, 0);
        }
        if blocks.len() > 2 {
            return self.merge(mask, domain, |_, lane| lane.source());
        }
        let halves: Vec<ValueId> = blocks.iter().map(|&(source, index)| self.half(source, index)).collect();
        let narrow = mask.map(|_, lane| {
            match blocks.iter().position(|&it| Some(it) == lane.source().zip(lane.index().map(|index| index / BLOCK))) {
                Some(block) => Lane::From(halves[block], (lane.index().unwrap_or(0) % BLOCK) as u8),
                None => lane,
            }
        });
        self.move_bytes(&narrow, domain)
    }

    fn wide(&mut self, mask: &Mask, domain: Domain) -> ValueId {
        let domain = if self.has(Feature::Avx2) { domain } else { Domain::Float };
        if !self.has(Feature::Avx2) && mask.widened(4).is_none() {
            return self.by_halves(mask, Domain::Integer);
        }
        if mask.stays_in_blocks() {
            return self.within_blocks(mask, domain);
        }
        if let Some(blocks) = mask.widened(BLOCK) {
            return self.move_blocks([blocks.lanes[0], blocks.lanes[1]]);
        }
        if let Some(value) = self.zero_extension(mask).or_else(|| self.permute_across(mask, domain)) {
            return value;
        }
        let read = [0, 1].map(|index| blocks_read(&mask.block(index)));
        if read.iter().any(|blocks| blocks.len() > 2) {
            return self.merge(mask, domain, |_, lane| lane.source());
        }
        // Two vectors are made that hold, in each block, the two blocks which that part of the result reads.
        let gathered = [0, 1].map(|rank| {
            let block = |index: usize| {
                read[index].get(rank).map_or(Lane::Any, |&(source, block)| Lane::From(source, block as u8))
            };
            self.move_blocks([block(0), block(1)])
        });
        let local = mask.map(|position, lane| {
            let Some((source, index)) = lane.source().zip(lane.index()) else { return lane };
            let rank = usize::from(read[position / BLOCK][0] != (source, index / BLOCK));
            Lane::From(gathered[rank], (position / BLOCK * BLOCK + index % BLOCK) as u8)
        });
        self.move_bytes(&local, domain)
    }

    fn move_blocks(&mut self, blocks: [Lane; 2]) -> ValueId {
        match blocks {
            [Lane::Any, Lane::Any] => self.cursor.undefined(YMM),
            [Lane::From(a, 0), Lane::From(b, 1)] if a == b => a,
            [Lane::From(source, 0), Lane::Any] | [Lane::Any, Lane::From(source, 1)] => source,
            [Lane::From(a, 0), Lane::From(b, 1)] => {
                self.instruction(name!("blendps"), Scalar::F32, &[a, b], Some(0xf0))
            }
            [Lane::From(a, 0), Lane::From(b, 0)] => {
                let high = self.half(b, 0);
                self.instruction(name!("insert128"), Scalar::I64, &[a, high], Some(1))
            }
            _ => {
                let sources = distinct(blocks.iter().filter_map(|block| block.source()));
                let operands = [sources[0], sources[sources.len() - 1]];
                let field = |block: Lane| {
                    block.index().map_or(8, |index| index + 2 * usize::from(block.source() != Some(operands[0])))
                };
                self.instruction(
                    name!("permute128"),
                    Scalar::I64,
                    &operands,
                    Some(field(blocks[0]) | field(blocks[1]) << 4),
                )
            }
        }
    }

    /// Any arrangement of the quadwords or doublewords of one vector.
    fn permute_across(&mut self, mask: &Mask, domain: Domain) -> Option<ValueId> {
        let &[source] = &mask.sources()[..] else { return None };
        if !self.has(Feature::Avx2) || mask.has_zeros() {
            return None;
        }
        if let Some(quadwords) = mask.widened(8) {
            let (name, lane) = domain.pick((name!("permq"), Scalar::I64), (name!("permpd"), Scalar::F64));
            return Some(self.instruction(name, lane, &[source], Some(quadwords.selectors(2))));
        }
        let indices = mask.widened(4)?.lanes.into_iter().map(|lane| lane.index().unwrap_or(0) as u64);
        let indices = self.constant_lanes(Scalar::I32, indices);
        let (name, lane) = domain.pick((name!("permd"), Scalar::I64), (name!("permps"), Scalar::F32));
        Some(self.instruction(name, lane, &[source, indices], None))
    }
}
