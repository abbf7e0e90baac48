//! Removes `Copy` instructions. In SSA form a copy is only another name, so its users can view the source instead.

use crate::mir::{Function, Inst, Opcode, Operand, VReg};

/// Afterwards no `Copy` remains: those that widen a register to more units have become a `Combine`.
pub(super) fn replace_copies(function: &mut Function) {
    let mut sources: Vec<Option<(VReg, u8)>> = Vec::new();
    let vreg_count = function.vreg_count();
    for block in &mut function.blocks {
        block.insts.retain_mut(|inst| {
            let (Opcode::Copy, &[Operand::Virtual(result), Operand::Virtual(source)]) =
                (inst.opcode, &inst.operands[..])
            else {
                return true;
            };
            debug_assert_eq!(result.class.bank(), source.class.bank(), "a copy stays within one bank");
            if result.class.width() > source.class.width() {
                inst.opcode = Opcode::Combine;
                return true;
            }
            sources.resize(vreg_count, None);
            sources[result.vreg.index()] = Some((source.vreg, source.part));
            false
        });
        if block.insts.is_empty() {
            block.insts.push(Inst::new(Opcode::Unreachable, []));
        }
    }
    if sources.is_empty() {
        return;
    }
    for operand in function.blocks.iter_mut().flat_map(|block| &mut block.insts).flat_map(|inst| &mut inst.operands) {
        if let Operand::Virtual(operand) = operand {
            while let Some((source, part)) = sources[operand.vreg.index()] {
                operand.vreg = source;
                operand.part += part;
            }
        }
    }
}
