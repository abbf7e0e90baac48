//! Shuffles in which no lane leaves its 128-bit block.
//!
//! Single instructions are tried from the cheapest on. Failing those, the lanes are split into groups that are easier
//! to move, and the results are merged. No shuffle goes lane by lane.

use smallvec::SmallVec;
use vcc_lowering::ir::{BinaryOp, Scalar, ValueId};
use vcc_lowering::target::Feature;
use vcc_lowering::{Name, name};

use super::mask::{Lane, Mask, Operand, distinct};
use super::{BLOCK, Expander, vector};

/// Which execution units the data is in. Crossing over costs a cycle on many CPUs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Domain {
    Integer,
    Float,
}

impl Domain {
    pub fn pick<T>(self, integer: T, float: T) -> T {
        if self == Domain::Integer { integer } else { float }
    }
}

/// The ordered pairs of operands that a two-operand instruction could carry out the mask with.
fn operand_pairs(mask: &Mask) -> SmallVec<[[Operand; 2]; 2]> {
    let operands: SmallVec<[Operand; 3]> =
        mask.sources().into_iter().map(Some).chain(mask.has_zeros().then_some(None)).collect();
    match operands[..] {
        [only] => [[only, only]].into_iter().collect(),
        [a, b] => [[a, b], [b, a]].into(),
        _ => SmallVec::new(),
    }
}

impl Expander<'_, '_> {
    pub(super) fn within_blocks(&mut self, mask: &Mask, domain: Domain) -> ValueId {
        let attempts = [
            Self::blend,
            Self::permute_words,
            Self::unpack,
            Self::shift,
            Self::rotate,
            Self::shuffle_floats,
            Self::look_up,
            Self::pack,
            Self::gather_then_permute,
        ];
        if let Some(value) = attempts.into_iter().find_map(|attempt| attempt(self, mask, domain)) {
            return value;
        }
        if mask.sources().len() > 1 || mask.has_zeros() {
            self.merge(mask, domain, |_, lane| lane.source())
        } else if let Some(words) = mask.widened(2) {
            self.words_without_look_up(mask, &words)
        } else {
            self.bytes_without_look_up(mask)
        }
    }

    fn operands(&mut self, operands: [Operand; 2], size: usize) -> [ValueId; 2] {
        operands.map(|operand| operand.unwrap_or_else(|| self.cursor.int(vector(Scalar::I64, size), 0)))
    }

    /// Moves each group of lanes on its own and blends the results. Lanes without a key are zero or free.
    pub(super) fn merge<K: PartialEq>(
        &mut self,
        mask: &Mask,
        domain: Domain,
        key: impl Fn(usize, Lane) -> Option<K>,
    ) -> ValueId {
        let keys = distinct(mask.lanes.iter().enumerate().filter_map(|(position, &lane)| key(position, lane)));
        // `pshufb` clears the other lanes for free.
        let clears = self.has(Feature::Ssse3) && mask.widened(if self.has(Feature::Sse41) { 4 } else { 2 }).is_none();
        let mut blended = mask.clone();
        let mut parts = SmallVec::<[ValueId; 4]>::new();
        for wanted in keys {
            let is_member = |position, lane| key(position, lane).as_ref() == Some(&wanted);
            let others = |lane| if clears && lane != Lane::Any { Lane::Zero } else { Lane::Any };
            let part = mask.map(|position, lane| if is_member(position, lane) { lane } else { others(lane) });
            let part = self.move_bytes(&part, domain);
            blended =
                blended.map(|at, lane| if is_member(at, mask.lanes[at]) { Lane::From(part, at as u8) } else { lane });
            parts.push(part);
        }
        if clears { self.union(&parts) } else { self.blend_in_place(&blended, domain) }
    }

    fn union(&mut self, parts: &[ValueId]) -> ValueId {
        parts[1..].iter().fold(parts[0], |all, &part| self.binary(BinaryOp::Or, Scalar::I64, all, part))
    }

    fn blend(&mut self, mask: &Mask, domain: Domain) -> Option<ValueId> {
        mask.is_in_place().then(|| self.blend_in_place(mask, domain))
    }

    fn blend_in_place(&mut self, mask: &Mask, domain: Domain) -> ValueId {
        let sources = mask.sources();
        match sources[..] {
            [only] if !mask.has_zeros() => return only,
            [only] if mask.size() == BLOCK && mask.is(|position| ((position < 8).then_some(only), position)) => {
                return self.instruction(name!("movq"), Scalar::I64, &[only], None);
            }
            [a, b]
                if !mask.has_zeros()
                    && let Some(value) = self.blend_instruction(mask, [a, b], domain) =>
            {
                return value;
            }
            _ => {}
        }
        let kept = sources.into_iter().map(|source| {
            let bytes = mask.lanes.iter().map(|lane| if lane.source() == Some(source) { 0xff } else { 0 });
            let bytes = self.constant_lanes(Scalar::I8, bytes);
            self.binary(BinaryOp::And, Scalar::I8, source, bytes)
        });
        let kept: SmallVec<[ValueId; 4]> = kept.collect();
        self.union(&kept)
    }

    fn blend_instruction(&mut self, mask: &Mask, operands @ [a, b]: [ValueId; 2], domain: Domain) -> Option<ValueId> {
        if !self.has(Feature::Sse41) {
            let moves = [(4, name!("movss"), Scalar::F32), (8, name!("movsd"), Scalar::F64)];
            let mut choices = moves.into_iter().flat_map(|it| [(it, [a, b]), (it, [b, a])]);
            let ((_, name, lane), operands) = choices
                .find(|&((width, ..), [high, low])| mask.draws_on(|at| Some(if at < width { low } else { high })))?;
            return Some(self.instruction(name, lane, &operands, None));
        }
        let (name, lane, lanes) = match (mask.widened(4), mask.repeated(2)) {
            (Some(lanes), _) if domain == Domain::Float => (name!("blendps"), Scalar::F32, lanes),
            (Some(lanes), _) if self.has(Feature::Avx2) => (name!("pblendd"), Scalar::I64, lanes),
            (_, Some(lanes)) => (name!("pblendw"), Scalar::I64, lanes),
            _ => {
                let bytes = mask.lanes.iter().map(|lane| if lane.source() == Some(b) { 0xff } else { 0 });
                let selector = self.constant_lanes(Scalar::I8, bytes);
                return Some(self.instruction(name!("pblendvb"), Scalar::I64, &[a, b, selector], None));
            }
        };
        Some(self.instruction(name, lane, &operands, Some(lanes.bits_of(b))))
    }

    /// The doublewords of one vector, or the words in one half of its blocks, by an immediate.
    fn permute_words(&mut self, mask: &Mask, domain: Domain) -> Option<ValueId> {
        let (&[source], false) = (&mask.sources()[..], mask.has_zeros()) else { return None };
        let Some(lanes) = mask.repeated(4) else {
            let words = mask.repeated(2)?;
            let halves = [name!("pshuflw"), name!("pshufhw")].into_iter().enumerate();
            let (half, name) = halves.into_iter().find(|&(half, _)| {
                let fits = |(at, index): (usize, usize)| if at / 4 == half { index / 4 == half } else { index == at };
                words.lanes.iter().enumerate().all(|(at, lane)| lane.index().is_none_or(|index| fits((at, index))))
            })?;
            return Some(self.instruction(name, Scalar::I64, &[source], Some(words.selectors(2) >> (8 * half) & 0xff)));
        };
        if domain == Domain::Integer {
            return Some(self.instruction(name!("pshufd"), Scalar::I64, &[source], Some(lanes.selectors(2))));
        }
        let duplications = [
            (name!("movsldup"), Scalar::F32, [0, 0, 2, 2]),
            (name!("movshdup"), Scalar::F32, [1, 1, 3, 3]),
            (name!("movddup"), Scalar::F64, [0, 1, 0, 1]),
        ];
        Some(match duplications.into_iter().find(|(.., indices)| lanes.is(|at| (Some(source), indices[at]))) {
            Some((name, lane, _)) if self.has(Feature::Sse3) => self.instruction(name, lane, &[source], None),
            _ => self.instruction(name!("shufps"), Scalar::F32, &[source, source], Some(lanes.selectors(2))),
        })
    }

    fn unpack(&mut self, mask: &Mask, domain: Domain) -> Option<ValueId> {
        if let Some(extended) = self.zero_extension(mask).filter(|_| mask.size() == BLOCK) {
            return Some(extended);
        }
        [(8, "qdq"), (4, "dq"), (2, "wd"), (1, "bw")].into_iter().find_map(|(width, suffix)| {
            let lanes = mask.repeated(width)?;
            let halves = [("l", 0), ("h", lanes.lanes.len() / 2)];
            let mut choices = operand_pairs(mask).into_iter().flat_map(|pair| halves.map(|half| (pair, half)));
            let (pair, (side, _)) =
                choices.find(|&(pair, (_, first))| lanes.is(|at| (pair[at % 2], first + at / 2)))?;
            let (name, lane) = match (domain, width) {
                (Domain::Float, 4) => (format!("unpck{side}ps"), Scalar::F32),
                (Domain::Float, 8) => (format!("unpck{side}pd"), Scalar::F64),
                _ => (format!("punpck{side}{suffix}"), Scalar::I64),
            };
            let operands = self.operands(pair, mask.size());
            Some(self.instruction(Name::new(&name), lane, &operands, None))
        })
    }

    /// The lowest lanes of a source of either size, each followed by zeros.
    pub(super) fn zero_extension(&mut self, mask: &Mask) -> Option<ValueId> {
        let &[source] = &mask.sources()[..] else { return None };
        if !mask.has_zeros() || !self.has(Feature::Sse41) || !self.has_integers(mask.size()) {
            return None;
        }
        let mut widths = [(1, 2), (1, 4), (1, 8), (2, 4), (2, 8), (4, 8)].into_iter();
        let (from, to) =
            widths.find(|&(from, to)| mask.is(|at| ((at % to < from).then_some(source), at / to * from + at % to)))?;
        let low = self.half(source, 0);
        Some(self.extend_low_lanes(low, false, [from, to], mask.size()))
    }

    fn shift(&mut self, mask: &Mask, _: Domain) -> Option<ValueId> {
        let (&[source], true) = (&mask.sources()[..], self.has_integers(mask.size())) else { return None };
        let (position, index) = mask.lanes.iter().enumerate().find_map(|(at, lane)| Some((at, lane.index()?)))?;
        let (is_left, count) = (position > index, position.abs_diff(index));
        let width = [8, 4, 2, BLOCK].into_iter().find(|&width| {
            mask.is(|at| match is_left {
                true => ((at % width >= count).then_some(source), at.wrapping_sub(count)),
                false => ((at % width + count < width).then_some(source), at + count),
            })
        })?;
        Some(if width == BLOCK {
            self.instruction(
                if is_left { name!("pslldq") } else { name!("psrldq") },
                Scalar::I64,
                &[source],
                Some(count),
            )
        } else {
            let op = if is_left { BinaryOp::Shl } else { BinaryOp::LShr };
            self.binary_with(op, Scalar::int(width as u32 * 8), source, count as u64 * 8)
        })
    }

    /// A window on two blocks laid end to end.
    fn rotate(&mut self, mask: &Mask, domain: Domain) -> Option<ValueId> {
        let bytes = mask.repeated(1).filter(|_| self.has_integers(mask.size()) && !mask.has_zeros())?;
        let count = bytes.lanes.iter().enumerate().find_map(|(at, lane)| Some((lane.index()? + BLOCK - at) % BLOCK))?;
        let pair = operand_pairs(mask)
            .into_iter()
            .find(|pair| bytes.is(|at| (pair[(at + count) / BLOCK], (at + count) % BLOCK)))?;
        let [low, high] = self.operands(pair, mask.size());
        if count == 8 && (domain == Domain::Float || !self.has(Feature::Ssse3)) {
            return None;
        }
        if self.has(Feature::Ssse3) {
            return Some(self.instruction(name!("palignr"), Scalar::I64, &[high, low], Some(count)));
        }
        let low = self.instruction(name!("psrldq"), Scalar::I64, &[low], Some(count));
        let high = self.instruction(name!("pslldq"), Scalar::I64, &[high], Some(BLOCK - count));
        Some(self.union(&[low, high]))
    }

    /// `shufps` and `shufpd`, which fill the low half of each block from one operand and the high half from the other.
    fn shuffle_floats(&mut self, mask: &Mask, _: Domain) -> Option<ValueId> {
        let pair = operand_pairs(mask).into_iter().find(|pair| mask.draws_on(|at| pair[at / 8 % 2]))?;
        let (name, lane, selectors) = match mask.repeated(4) {
            Some(lanes) => (name!("shufps"), Scalar::F32, lanes.selectors(2)),
            None => (name!("shufpd"), Scalar::F64, mask.widened(8)?.selectors(1)),
        };
        let operands = self.operands(pair, mask.size());
        Some(self.instruction(name, lane, &operands, Some(selectors)))
    }

    /// Any arrangement of one vector, by a vector of indices.
    fn look_up(&mut self, mask: &Mask, domain: Domain) -> Option<ValueId> {
        let &[source] = &mask.sources()[..] else { return None };
        if let Some(lanes) = mask.widened(4).filter(|_| domain == Domain::Float) {
            if mask.has_zeros() {
                return None;
            }
            let indices =
                self.constant_lanes(Scalar::I32, lanes.lanes.iter().map(|lane| lane.index().unwrap_or(0) as u64 % 4));
            return Some(self.instruction(name!("permilps"), Scalar::F32, &[source, indices], None));
        }
        self.has(Feature::Ssse3).then(|| {
            let indices = mask.lanes.iter().map(|lane| lane.index().map_or(0x80, |index| (index % BLOCK) as u64));
            let indices = self.constant_lanes(Scalar::I8, indices);
            self.instruction(name!("pshufb"), Scalar::I64, &[source, indices], None)
        })
    }

    /// The even or the odd bytes or words of two blocks, by a saturating pack that finds nothing to saturate.
    fn pack(&mut self, mask: &Mask, _: Domain) -> Option<ValueId> {
        [(1, 0), (1, 1), (2, 0), (2, 1)].into_iter().find_map(|(width, odd)| {
            let lanes = mask.repeated(width)?;
            let count = lanes.lanes.len();
            let pair = operand_pairs(mask)
                .into_iter()
                .find(|pair| lanes.is(|at| (pair[2 * at / count], 2 * at % count + odd)))?;
            let operands = self.operands(pair, mask.size()).map(|operand| match (width, odd) {
                (1, 0) => self.binary_with(BinaryOp::And, Scalar::I16, operand, 0xff),
                (1, _) => self.binary_with(BinaryOp::LShr, Scalar::I16, operand, 8),
                _ => {
                    let high =
                        if odd == 0 { self.binary_with(BinaryOp::Shl, Scalar::I32, operand, 16) } else { operand };
                    self.binary_with(BinaryOp::AShr, Scalar::I32, high, 16)
                }
            });
            Some(self.instruction(
                if width == 1 { name!("packuswb") } else { name!("packssdw") },
                Scalar::I64,
                &operands,
                None,
            ))
        })
    }

    /// Doublewords of two vectors in two `shufps`: the first brings lanes of both together.
    fn gather_then_permute(&mut self, mask: &Mask, domain: Domain) -> Option<ValueId> {
        let (&[a, b], false) = (&mask.sources()[..], mask.has_zeros()) else { return None };
        let lanes = mask.repeated(4)?;
        let read = |source| distinct(lanes.lanes.iter().copied().filter(|lane| lane.source() == Some(source)));
        let (from_a, from_b) = (read(a), read(b));
        let (gathered, is_gathered): (SmallVec<[Lane; 4]>, &dyn Fn(usize) -> bool) =
            if from_a.len().max(from_b.len()) <= 2 {
                ([from_a[0], from_a[from_a.len() - 1], from_b[0], from_b[from_b.len() - 1]].into(), &|_| true)
            } else {
                // Three lanes come from one vector, so only one half of the result is mixed.
                let half = lanes.lanes.chunks(2).position(|half| half[0].source() != half[1].source())?;
                let [first, second] = [lanes.lanes[2 * half], lanes.lanes[2 * half + 1]];
                ([first, first, second, second].into(), &move |at| at / 2 == half)
            };
        let operands = [gathered[0].source()?, gathered[2].source()?];
        let gathered = Mask { lanes: gathered.into_iter().collect(), width: 4 };
        let both = self.instruction(name!("shufps"), Scalar::F32, &operands, Some(gathered.selectors(2)));
        let rest = mask.map(|at, lane| match gathered.lanes.iter().position(|&it| it == lanes.lanes[at % BLOCK / 4]) {
            Some(found) if is_gathered(at % BLOCK / 4) => {
                Lane::From(both, (at / BLOCK * BLOCK + found * 4 + at % 4) as u8)
            }
            _ => lane,
        });
        Some(self.move_bytes(&rest, domain))
    }

    /// The words of one vector with SSE2 alone: each half of the result first gets the two doublewords that it reads.
    fn words_without_look_up(&mut self, mask: &Mask, words: &Mask) -> ValueId {
        let read = [0, 4]
            .map(|first| distinct(words.lanes[first..first + 4].iter().filter_map(|lane| Some(lane.index()? / 2))));
        if read.iter().any(|doublewords| doublewords.len() > 2) {
            return self.merge(mask, Domain::Integer, |_, lane| Some(lane.index()? / 8));
        }
        let is_local = |half: usize| read[half].iter().all(|doubleword| doubleword / 2 == half);
        let order =
            [0, 1, 2, 3].map(|at| if is_local(at / 2) { at } else { read[at / 2].get(at % 2).copied().unwrap_or(at) });
        let within_halves =
            words.map(|at, lane| lane.moved(|word| 2 * usize::from(order[at / 4 * 2] != word / 2) + word % 2));
        let steps = [
            (name!("pshufd"), order.iter().rev().fold(0, |bits, index| bits << 2 | index)),
            (name!("pshuflw"), within_halves.selectors(2) & 0xff),
            (name!("pshufhw"), within_halves.selectors(2) >> 8),
        ];
        const IDENTITY: usize = 0b11_10_01_00;
        let needed = steps.into_iter().filter(|&(_, selectors)| selectors != IDENTITY);
        needed.fold(mask.sources()[0], |value, (name, selectors)| {
            self.instruction(name, Scalar::I64, &[value], Some(selectors))
        })
    }

    /// The bytes of one vector with SSE2 alone, as words of the vector itself and of it with each word's bytes swapped.
    fn bytes_without_look_up(&mut self, mask: &Mask) -> ValueId {
        let source = mask.sources()[0];
        let changes_side = |at: usize, lane: Lane| lane.index().is_some_and(|index| index % 2 != at % 2);
        let mut aligned = mask.clone();
        if mask.lanes.iter().enumerate().any(|(at, &lane)| changes_side(at, lane)) {
            let halves = [BinaryOp::Shl, BinaryOp::LShr].map(|op| self.binary_with(op, Scalar::I16, source, 8));
            let swapped = self.union(&halves);
            aligned = mask.map(|at, lane| match lane {
                Lane::From(_, index) if changes_side(at, lane) => Lane::From(swapped, index ^ 1),
                _ => lane,
            });
        }
        if aligned.widened(2).is_some() {
            return self.move_bytes(&aligned, Domain::Integer);
        }
        self.merge(&aligned, Domain::Integer, |at, lane| Some((lane.source()?, at % 2)))
    }
}
