//! Recognises the step of a search: a choice, made by what a loop has loaded, of where the loop loads next.

use smallvec::{SmallVec, smallvec};

use crate::ir::{Cfg, Definition, Function, Op, ValueId};

/// How many values that a condition depends on are looked at.
const BUDGET: usize = 48;

/// Whether a condition depends on a load whose address depends on one of the values that the condition chooses.
pub fn is_search_step(function: &Function, cfg: &Cfg, condition: ValueId, chosen: &[ValueId]) -> bool {
    // Each value, and whether it reaches the condition through an address.
    let mut found: SmallVec<[(ValueId, bool); BUDGET]> = smallvec![(condition, false)];
    let mut next = 0;
    while let Some(&(value, is_address)) = found.get(next) {
        if is_address && chosen.contains(&value) {
            return true;
        }
        next += 1;
        let mut visit = |source: ValueId, is_address: bool| {
            if found.len() < BUDGET && !function.is_constant(source) && !found.contains(&(source, is_address)) {
                found.push((source, is_address));
            }
        };
        match function.values[value].definition {
            Definition::Result(inst) => {
                let inst = &function.insts[inst];
                let is_address = is_address || matches!(inst.op, Op::Load(_));
                inst.args.iter().take(BUDGET).for_each(|&arg| visit(arg, is_address));
            }
            Definition::Param(block) => {
                let mut params = function.blocks[block].params.iter().take(BUDGET);
                let Some(position) = params.position(|&param| param == value) else { continue };
                let edges = cfg.predecessors(block).iter().flat_map(|&from| function.blocks[from].terminator.edges());
                let entries = edges.take(BUDGET).filter(|edge| edge.target == block);
                entries.for_each(|edge| visit(edge.args[position], is_address));
            }
            Definition::Constant(_) => {}
        }
    }
    false
}
