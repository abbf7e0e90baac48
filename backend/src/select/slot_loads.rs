//! Selects loads of whole stack slots, which are a third of unoptimised code, without matching each.
//!
//! A pattern sees only the load's type and access, and that its address is a slot. So if one load became a single
//! instruction, the next of its kind is that instruction with another slot and result.

use vcc_lowering::ir::{self, Access, Type};

use super::Selector;
use crate::mir::{Inst, Operand, SlotId};

/// An instruction for each kind of load that has been selected.
#[derive(Default)]
pub(super) struct SlotLoads(Vec<((Type, Access), Inst)>);

impl Selector<'_> {
    pub(super) fn select_slot_load(&mut self, load: &ir::Inst, access: Access, slot: ir::SlotId) {
        let (kind, result) = ((self.ir.ty(load.result()), access), self.result(load.result()));
        if let Some((_, model)) = self.slot_loads.0.iter().find(|(known, _)| *known == kind) {
            let inst = self.out.push_mut(model.clone());
            inst.origin = self.origin;
            for operand in inst.operands.as_mut_slice() {
                match operand {
                    Operand::Virtual(operand) => operand.vreg = result,
                    Operand::Slot { slot: read, .. } => *read = SlotId::new(slot.index()),
                    _ => {}
                }
            }
            return;
        }
        let start = self.out.len();
        self.select_inst(load);
        if let [only] = &self.out[start..]
            && only.virtuals().all(|(_, operand)| operand.vreg == result)
        {
            self.slot_loads.0.push((kind, only.clone()));
        }
    }
}
