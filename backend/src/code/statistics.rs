//! Figures that tell a kernel's author what the register allocator made of a function.
//!
//! Places are given as `mir::Inst::origin`s. The figures are gathered only along with a listing.

use index_vec::IndexVec;

use crate::mir::{Bank, BlockId, Cfg, Function, Inst, Kind};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    pub function: Figures,
    /// One for each innermost loop, in the order of the code.
    pub loops: Vec<Figures>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Figures {
    /// The first instruction that has a place.
    pub origin: Option<u32>,
    pub instructions: u32,
    pub spills: u32,
    pub reloads: u32,
    /// By [`Bank`].
    pub pressure: [Pressure; Bank::ALL.len()],
    /// Where each value that is used here and spilled here is computed, or else first used.
    pub spilled: Vec<u32>,
}

/// The demand for one bank's registers. ARM's vector registers count as D registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pressure {
    /// The most registers that the values live at one time would fill. It may exceed `available`.
    pub peak: u32,
    pub available: u32,
    /// The instruction at which the peak is first reached.
    pub origin: Option<u32>,
}

impl Figures {
    fn add(&mut self, block: &Figures) {
        self.origin = self.origin.or(block.origin);
        self.spills += block.spills;
        self.reloads += block.reloads;
        self.spilled.extend(&block.spilled);
        for (own, other) in self.pressure.iter_mut().zip(block.pressure) {
            if (other.peak, other.available) > (own.peak, own.available) {
                *own = other;
            }
        }
    }
}

impl Statistics {
    /// Sums what the allocator found in each block with the moves that it added, and also returns each block's index in
    /// `loops`. Instructions are left to be counted as they are printed.
    pub(crate) fn new(
        function: &Function,
        cfg: &Cfg,
        blocks: IndexVec<BlockId, Figures>,
    ) -> (Statistics, IndexVec<BlockId, Option<usize>>) {
        let innermost: Vec<_> = cfg.innermost_loops().collect();
        let loop_of: IndexVec<BlockId, _> = cfg.loop_of.iter().map(|id| innermost.binary_search(id.as_ref()?).ok()).collect();
        let mut statistics = Statistics { loops: vec![Figures::default(); innermost.len()], ..Statistics::default() };
        for ((mut figures, block), &index) in blocks.into_iter().zip(&function.blocks).zip(&loop_of) {
            let count = |kind| block.insts.iter().filter(|inst| inst.kind == kind).count() as u32;
            (figures.spills, figures.reloads) = (count(Kind::Spill), count(Kind::Reload));
            figures.origin = block.insts.iter().find_map(Inst::known_origin);
            statistics.around(index).for_each(|total| total.add(&figures));
        }
        for figures in statistics.loops.iter_mut().chain([&mut statistics.function]) {
            figures.spilled.sort_unstable();
            figures.spilled.dedup();
        }
        (statistics, loop_of)
    }

    /// The function's figures, and those of one of its loops.
    pub(crate) fn around(&mut self, index: Option<usize>) -> impl Iterator<Item = &mut Figures> {
        std::iter::once(&mut self.function).chain(index.map(|index| &mut self.loops[index]))
    }
}
