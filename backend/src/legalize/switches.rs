//! Turns a switch into a balanced tree of comparisons over ranges, bit tests and jump tables.

use rustc_hash::FxHashMap;
use vcc_lowering::ir::{BinaryOp, BlockId, CastOp, Edge, IntCondition, Terminator, ValueId};

use super::narrow::Extension;
use super::rewriter::Legalizer;

/// A table is worth it from this many ranges, and while it has at most this many entries for each.
const TABLE_MINIMUM: usize = 5;
const TABLE_SPARSENESS: u128 = 10;
/// This many clusters are tested one after another.
const CHAIN_LIMIT: usize = 3;

/// Consecutive values with one target.
#[derive(Clone, Copy)]
struct Range {
    first: u128,
    last: u128,
    target: BlockId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Compare,
    TestBits,
    Table,
}

/// Neighbouring ranges that are told apart in one way.
struct Cluster<'a> {
    ranges: &'a [Range],
    method: Method,
}

fn span(ranges: &[Range]) -> u128 {
    ranges[ranges.len() - 1].last - ranges[0].first
}

fn targets(ranges: &[Range]) -> Vec<BlockId> {
    let mut targets: Vec<BlockId> = ranges.iter().map(|range| range.target).collect();
    targets.sort_unstable();
    targets.dedup();
    targets
}

/// Takes the longest dense run from the front, again and again.
fn clusters(mut ranges: &[Range], word_bits: u32) -> Vec<Cluster<'_>> {
    let mut clusters = Vec::new();
    while !ranges.is_empty() {
        let is_dense = |count: usize, slack: usize| span(&ranges[..count]) < TABLE_SPARSENESS * (count + slack) as u128;
        let reach = (1..=ranges.len()).take_while(|&count| is_dense(count, 32)).last().unwrap_or(1);
        let dense = (1..=reach).rfind(|&count| is_dense(count, 0)).unwrap_or(1);
        let in_word =
            (1..=ranges.len()).take_while(|&count| span(&ranges[..count]) < word_bits.into()).last().unwrap_or(1);
        let bit_tests = targets(&ranges[..in_word]).len();
        let (count, method) = if in_word >= dense && bit_tests <= 3 && in_word > 2 * bit_tests {
            (in_word, Method::TestBits)
        } else if dense >= TABLE_MINIMUM {
            (dense, Method::Table)
        } else {
            (1, Method::Compare)
        };
        clusters.push(Cluster { ranges: &ranges[..count], method });
        ranges = &ranges[count..];
    }
    clusters
}

impl Legalizer<'_> {
    pub fn lower_switch(&mut self, value: ValueId, mut cases: Vec<(u128, u32)>, edges: Vec<Edge>) {
        let blocks: Vec<BlockId> = edges.into_iter().map(|edge| self.edge_block(edge)).collect();
        cases.sort_unstable();
        let mut ranges: Vec<Range> = Vec::new();
        for (bits, target) in
            cases.into_iter().map(|(bits, edge)| (bits, blocks[edge as usize])).filter(|case| case.1 != blocks[0])
        {
            match ranges.last_mut() {
                Some(range) if range.target == target && range.last + 1 == bits => range.last = bits,
                _ => ranges.push(Range { first: bits, last: bits, target }),
            }
        }
        let value = self.widen(value, Extension::Zero);
        self.search(value, &clusters(&ranges, self.word.lane().bits()), blocks[0]);
    }

    fn search(&mut self, value: ValueId, clusters: &[Cluster], default: BlockId) {
        if clusters.len() <= CHAIN_LIMIT {
            for cluster in clusters {
                let next = self.new_block(&[]);
                self.test_cluster(value, cluster, next, default);
                self.enter(next);
            }
            return self.jump(default.into());
        }
        let (lower, upper) = clusters.split_at(clusters.len() / 2);
        let blocks = [(); 2].map(|()| self.new_block(&[]));
        let is_lower = self.compare_with(IntCondition::ULt, value, upper[0].ranges[0].first);
        self.branch(is_lower, blocks.map(Edge::from), None);
        for (block, half) in blocks.into_iter().zip([lower, upper]) {
            self.enter(block);
            self.search(value, half, default);
        }
    }

    fn test_cluster(
        &mut self,
        value: ValueId,
        &Cluster { ranges, method }: &Cluster,
        outside: BlockId,
        default: BlockId,
    ) {
        let last = ranges[ranges.len() - 1].last;
        // A few more entries are cheaper than a subtraction.
        let is_near_zero = match method {
            Method::Compare => false,
            Method::TestBits => last < self.word.lane().bits().into(),
            Method::Table => ranges[0].first <= 4,
        };
        let base = if is_near_zero { 0 } else { ranges[0].first };
        let index = self.with(BinaryOp::Add, value, base.wrapping_neg());
        let is_inside = match base == last {
            true => self.compare_with(IntCondition::Eq, value, base),
            false => self.compare_with(IntCondition::ULe, index, last - base),
        };
        if method == Method::Compare {
            return self.branch(is_inside, [ranges[0].target.into(), outside.into()], None);
        }
        // Values below the first range may belong to another cluster, but those were tested earlier.
        let inside = self.new_block(&[]);
        self.branch(is_inside, [inside.into(), outside.into()], None);
        self.enter(inside);
        let index = self.resize(CastOp::ZExt, index, self.word);
        let mut table = vec![default; (last - base) as usize + 1];
        for range in ranges {
            table[(range.first - base) as usize..=(range.last - base) as usize].fill(range.target);
        }
        if method == Method::Table {
            self.jump_through(index, &table)
        } else {
            self.test_bits(index, &table, &targets(ranges), default)
        }
    }

    fn jump_through(&mut self, index: ValueId, table: &[BlockId]) {
        let (mut edges, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut number = |&target: &BlockId| {
            *numbers.entry(target).or_insert_with(|| {
                edges.push(Edge::from(target));
                edges.len() as u32 - 1
            })
        };
        let cases = (0..).zip(table.iter().map(&mut number)).collect();
        self.terminate(Terminator::Switch { value: index, cases, edges });
    }

    fn test_bits(&mut self, index: ValueId, table: &[BlockId], targets: &[BlockId], default: BlockId) {
        for &target in targets {
            let members = self
                .function
                .bits(self.word, table.iter().rfold(0, |bits, &entry| bits << 1 | u128::from(entry == target)));
            let shifted = self.binary(BinaryOp::LShr, members, index);
            let bit = self.with(BinaryOp::And, shifted, 1u8);
            let (is_member, next) = (self.compare_with(IntCondition::Ne, bit, 0u8), self.new_block(&[]));
            self.branch(is_member, [target.into(), next.into()], None);
            self.enter(next);
        }
        self.jump(default.into());
    }
}
