//! Where constants are put in registers: before the loops that use them, or else just before their first use.
//!
//! A constant never stays in a register across a call, since building it again costs less than saving it.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vcc_lowering::ir::{self, BlockId, Cfg, Constant, LoopId, Loops, Op, ValueId};

use super::Selector;
use super::matcher::{Root, frame_address};
use crate::mir::{self, Inst, Opcode, Operand, VReg};

/// In a larger function, constants stay in their loops: each would be live in every block, at a quadratic cost.
const MOST_BLOCKS: usize = 2048;

/// The instructions that build a constant, waiting for their block to be finished.
pub(super) struct Pending {
    /// The index of the IR instruction that they precede.
    pub before: u32,
    pub insts: Vec<Inst>,
    vreg: VReg,
    /// How many calls of the block come later.
    calls_after: u32,
}

pub(super) struct Constants {
    /// For each block, the block where its constants are built, and its innermost loop. Empty if there is no loop.
    homes: IndexVec<BlockId, (BlockId, Option<LoopId>)>,
    pending: IndexVec<BlockId, Vec<Pending>>,
    /// An index into the block's pending constants.
    latest: FxHashMap<(BlockId, ValueId), usize>,
    pool: FxHashMap<SmallVec<[u8; 16]>, mir::ConstantId>,
    /// How many calls of the current block have been selected.
    pub calls_after: u32,
    is_building: bool,
}

impl Constants {
    pub fn new(function: &ir::Function, leaves_loops: bool) -> Constants {
        let mut blocks = function.blocks.iter_enumerated();
        let has_loop =
            leaves_loops && blocks.any(|(id, block)| block.terminator.successors().any(|successor| successor <= id));
        Constants {
            homes: if has_loop { homes(function) } else { IndexVec::new() },
            pending: function.blocks.iter().map(|_| Vec::new()).collect(),
            latest: FxHashMap::default(),
            pool: FxHashMap::default(),
            calls_after: 0,
            is_building: false,
        }
    }

    pub fn home(&self, block: BlockId) -> BlockId {
        self.homes.get(block).map_or(block, |home| home.0)
    }

    /// Whether two blocks have the same innermost loop, or none.
    pub fn share_a_loop(&self, one: BlockId, other: BlockId) -> bool {
        self.homes.get(one).map(|home| home.1) == self.homes.get(other).map(|home| home.1)
    }

    /// The constants to build in `block`, in order.
    pub fn finish_block(&mut self, block: BlockId) -> Vec<Pending> {
        self.calls_after = 0;
        let mut pending = std::mem::take(&mut self.pending[block]);
        pending.sort_by_key(|constant| constant.before);
        pending
    }
}

/// The block before the largest loop around each block that makes no call.
fn homes(function: &ir::Function) -> IndexVec<BlockId, (BlockId, Option<LoopId>)> {
    let cfg = Cfg::new(function);
    if !cfg.has_cycle() {
        return IndexVec::new();
    }
    let dominators = cfg.dominators();
    let loops = Loops::new(&cfg, dominators);
    let mut has_call = index_vec![function.blocks.len() > MOST_BLOCKS; loops.loops.len()];
    for (id, block) in function.blocks.iter_enumerated() {
        let is_call = |&inst: &ir::InstId| matches!(function.insts[inst].op, Op::Call(_));
        if loops.innermost(id).is_some_and(|around| !has_call[around]) && block.insts.iter().any(is_call) {
            loops.around(id).for_each(|around| has_call[around] = true);
        }
    }
    let home = |block| {
        let outermost = loops.around(block).take_while(|&around| !has_call[around]).last();
        (outermost.map_or(block, |around| dominators.parent(loops.loops[around].header)), loops.innermost(block))
    };
    function.blocks.indices().map(home).collect()
}

impl Selector<'_> {
    /// Whether a value is built where it is needed, rather than where the IR computes it.
    #[inline]
    pub(super) fn is_constant(&self, value: ValueId) -> bool {
        matches!(self.ir.values[value].definition, ir::Definition::Constant(_))
            || frame_address(self.ir, value).is_some()
    }

    /// As [`Selector::register`], but a constant is built here, for a use that would otherwise copy it.
    pub fn private_register(&mut self, value: ValueId) -> VReg {
        if !self.is_constant(value) {
            return self.result(value);
        } else if is_thread_local(self.ir, value) {
            return self.shared_constant(value);
        }
        self.build_constant(value)
    }

    pub(super) fn shared_constant(&mut self, value: ValueId) -> VReg {
        if self.constants.is_building || self.ir.as_constant(value) == Some(&Constant::Undefined) {
            return self.build_constant(value);
        }
        let home = self.constants.home(self.here.block);
        let (before, calls_after) = if home == self.here.block {
            (self.here.index, self.constants.calls_after)
        } else {
            (self.ir.blocks[home].insts.len() as u32, 0)
        };
        if let Some(&index) = self.constants.latest.get(&(home, value)) {
            let pending = &mut self.constants.pending[home][index];
            if pending.calls_after == calls_after {
                pending.before = before;
                return pending.vreg;
            }
        }
        let start = self.out.len();
        let vreg = self.build_constant(value);
        let insts = self.out.split_off(start);
        self.constants.latest.insert((home, value), self.constants.pending[home].len());
        self.constants.pending[home].push(Pending { before, insts, vreg, calls_after });
        vreg
    }

    /// Has `emit` compute something that depends on nothing, outside the loops that constants are kept out of.
    pub fn before_loops(&mut self, emit: impl FnOnce(&mut Self) -> VReg) -> VReg {
        let (home, start) = (self.constants.home(self.here.block), self.out.len());
        let vreg = emit(self);
        if home != self.here.block {
            let (before, insts) = (self.ir.blocks[home].insts.len() as u32, self.out.split_off(start));
            self.constants.pending[home].push(Pending { before, insts, vreg, calls_after: 0 });
        }
        vreg
    }

    fn build_constant(&mut self, value: ValueId) -> VReg {
        let to = self.temporary(self.class_of(value));
        let was_building = std::mem::replace(&mut self.constants.is_building, true);
        let constant = self.ir.as_constant(value);
        if constant == Some(&Constant::Undefined) {
            self.push(Inst::new(Opcode::Undefined, [to.def().into()]));
        } else if (self.mir.is_optimized || !self.target.build_directly(self, value, to))
            && self.select_root(Root::Constant(value), &[to]).is_none()
            && !self.target.constant(self, value, to)
        {
            let is_data = matches!(constant, Some(Constant::Bits(_) | Constant::Lanes(_)));
            if !is_data || self.select_root(Root::Pool(value), &[to]).is_none() {
                self.fail(format!(
                    "no instruction of this target gives the {:?} constant {constant:?}",
                    self.ir.ty(value)
                ));
            }
        }
        self.constants.is_building = was_building;
        to
    }

    /// A numeric constant's bytes in memory; for a scalable vector, those of one lane.
    pub fn constant_bytes(&self, value: ValueId) -> SmallVec<[u8; 16]> {
        let ty = self.ir.ty(value);
        let lane_bytes = ty.lane().bytes() as usize;
        let mut bytes = SmallVec::new();
        for lane in 0..ty.lane_count() as usize {
            let bits = match self.ir.as_constant(value) {
                Some(Constant::Bits(bits)) => *bits,
                Some(Constant::Lanes(lanes)) => lanes[lane].into(),
                constant => panic!("{constant:?} has no bytes"),
            };
            bytes.extend_from_slice(&bits.to_le_bytes()[..lane_bytes]);
            if self.options.target.big_endian {
                bytes[lane * lane_bytes..].reverse();
            }
        }
        bytes
    }

    /// The operand for a numeric constant's place in the pool.
    pub fn pool(&mut self, value: ValueId) -> Operand {
        self.pool_bytes(&self.constant_bytes(value))
    }

    /// The operand for bytes in the pool, which are aligned to their size.
    pub fn pool_bytes(&mut self, bytes: &[u8]) -> Operand {
        let constant = || mir::Constant { bytes: bytes.into(), align: bytes.len().next_power_of_two() as u32 };
        Operand::Constant(
            *self.constants.pool.entry(bytes.into()).or_insert_with(|| self.mir.constants.push(constant())),
        )
    }
}

/// Finding such an address may take a call, which must not come between a comparison and its user.
fn is_thread_local(function: &ir::Function, value: ValueId) -> bool {
    matches!(function.as_constant(value), Some(Constant::Address(symbol, _)) if matches!(symbol.kind, ir::SymbolKind::ThreadLocal(_)))
}
