//! Moves the prologue past a function's early exits, so that they run without a frame.
//!
//! The blocks that have a frame are entered by one edge and never left, so one prologue serves them all.

use index_vec::{IndexVec, index_vec};

use super::FrameShape;
use crate::mir::{Block, BlockId, Cfg, Function, Inst, Kind, Opcode, Operand, Units};

/// How often the framed blocks may grow in search of a single entrance.
const MOST_STEPS: usize = 16;

/// The blocks that run before the prologue, or leave without one.
#[derive(Default)]
pub struct Frameless(IndexVec<BlockId, bool>);

impl Frameless {
    pub fn contains(&self, block: BlockId) -> bool {
        self.0.get(block).is_some_and(|&is_frameless| is_frameless)
    }

    pub fn blocks(&self) -> impl Iterator<Item = BlockId> + '_ {
        self.0.indices().filter(|&block| self.0[block])
    }

    /// The block that starts with the prologue.
    pub fn entrance(&self) -> BlockId {
        self.0.position(|&is_frameless| !is_frameless).unwrap_or(Function::ENTRY)
    }

    /// Chooses the blocks before allocation. Those that share a return with framed blocks get their own.
    pub fn choose(function: &mut Function, cfg: &mut Cfg, shape: FrameShape) -> Frameless {
        let needs = function.frame;
        let is_pinned = shape.frame_pointer || needs.outgoing_bytes > 0 || needs.pushed_argument_bytes > 0;
        if is_pinned || !shape.has_calls || needs_frame(&function.blocks[Function::ENTRY], Units::EMPTY) {
            return Frameless::default();
        }
        let only_returns = |block: BlockId| {
            matches!(&function.blocks[block].insts[..], [only] if only.kind == Kind::Exit)
                && cfg.predecessors[block].len() > 1
        };
        let mut framed: IndexVec<BlockId, bool> = index_vec![false; function.blocks.len()];
        let mut pending: Vec<BlockId> =
            framed.indices().filter(|&block| needs_frame(&function.blocks[block], Units::EMPTY)).collect();
        for _ in 0..MOST_STEPS {
            while let Some(block) = pending.pop() {
                if !std::mem::replace(&mut framed[block], true) {
                    pending.extend(&cfg.successors[block]);
                }
            }
            let is_entered = |&block: &BlockId| {
                framed[block] && !only_returns(block) && cfg.predecessors[block].iter().any(|&before| !framed[before])
            };
            let mut entrances = framed.indices().filter(is_entered);
            let Some(last) = entrances.next_back() else { break };
            // The flags may be live into a block that starts with a branch, and a prologue may change them.
            let takes_prologue = function.blocks[last].insts[0].opcode == Opcode::Jump
                || function.blocks[last].insts[0].target().is_none();
            let follows_fork =
                matches!(cfg.predecessors[last][..], [before] if function.blocks[before].only_jump().is_none());
            if entrances.next().is_none() && follows_fork && takes_prologue {
                return Frameless::with_own_returns(function, cfg, framed);
            }
            pending.extend(cfg.predecessors[last].iter().filter(|&&before| !framed[before]));
        }
        Frameless::default()
    }

    fn with_own_returns(function: &mut Function, cfg: &mut Cfg, framed: IndexVec<BlockId, bool>) -> Frameless {
        let frameless = Frameless(framed.iter().map(|&is_framed| !is_framed).collect());
        for block in frameless.blocks() {
            let Some(jump) = function.blocks[block].only_jump() else { continue };
            let shared = jump.target().expect("a jump has a target");
            if !framed[shared] {
                continue;
            }
            let Block { params, insts, .. } = &function.blocks[shared];
            let mut exit = insts[0].clone();
            for operand in &mut exit.operands {
                if let Operand::Virtual(operand) = operand
                    && let Some((_, (_, argument))) =
                        params.iter().zip(jump.virtuals()).find(|(param, _)| **param == operand.vreg)
                {
                    (operand.vreg, operand.part) = (argument.vreg, operand.part + argument.part);
                }
            }
            *function.blocks[block].insts.last_mut().expect("the block ends in a jump") = exit;
            cfg.successors[block].clear();
            cfg.predecessors[shared].retain(|before| *before != block);
        }
        frameless
    }

    /// Whether the allocator kept these blocks clear of the frame and of the `saved` registers.
    pub fn is_kept(&self, function: &Function, saved: Units) -> bool {
        !self.blocks().any(|block| needs_frame(&function.blocks[block], saved))
    }
}

fn needs_frame(block: &Block, saved: Units) -> bool {
    let reaches_frame = |operand: &Operand| match operand {
        Operand::Slot { .. } | Operand::Clobbers(_) => true,
        Operand::Reg(reg) => reg.units().overlaps(saved),
        _ => false,
    };
    let uses_frame = |inst: &Inst| {
        inst.is_call() || matches!(inst.opcode, Opcode::InlineAsm(_)) || inst.operands.iter().any(reaches_frame)
    };
    block.insts.iter().any(uses_frame)
}
