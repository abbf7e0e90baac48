//! Reorders a block so that a counter or pointer steps only after its old value's last use.
//!
//! `*p++ = x` computes the new pointer before it stores through the old one, and the two could not share a register.

use index_vec::index_vec;
use vcc_lowering::ir::{BinaryOp, Definition, Function, Op};

/// Where a value is used in the block at hand. A place is twice an index, so that there is room between two.
#[derive(Clone, Copy, Default)]
struct Uses {
    /// The block's number plus one; with any other, the entry is stale.
    block: u32,
    first: u32,
    last: u32,
}

pub(super) fn delay_steps(function: &mut Function) {
    let mut uses = index_vec![Uses::default(); function.values.len()];
    let mut placed = Vec::new();
    for id in function.blocks.indices() {
        let (block, mut has_moved) = (id.raw() + 1, false);
        placed.clear();
        for (index, &inst_id) in function.blocks[id].insts.iter().enumerate().rev() {
            let (inst, mut place) = (&function.insts[inst_id], 2 * index as u32);
            if matches!(inst.op, Op::Binary(BinaryOp::Add))
                && matches!(function.values[inst.args[0]].definition, Definition::Param(_))
                && function.as_bits(inst.args[1]).is_some()
            {
                let (old, new) = (uses[inst.args[0]], uses[inst.result()]);
                if old.block == block && (new.block != block || old.last | 1 < new.first) {
                    (place, has_moved) = (old.last | 1, true);
                }
            }
            for &argument in &inst.args {
                let known = Some(uses[argument]).filter(|known| known.block == block);
                let (first, last) =
                    known.map_or((place, place), |known| (known.first.min(place), known.last.max(place)));
                uses[argument] = Uses { block, first, last };
            }
            placed.push((place, inst_id));
        }
        if has_moved {
            placed.reverse();
            placed.sort_by_key(|&(place, _)| place);
            function.blocks[id].insts = placed.iter().map(|&(_, inst)| inst).collect();
        }
    }
}
