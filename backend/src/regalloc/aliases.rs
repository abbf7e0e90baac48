//! Removes `Copy` instructions. In SSA form a copy is only another name, so its users can view the source instead.

use crate::mir::{Function, Inst, Opcode, Operand, VReg};

/// Afterwards no `Copy` remains: those that widen a register to more units have become a `Combine`.
pub(super) fn replace_copies(function: &mut Function) {
    let mut sources: Vec<Option<(VReg, u8)>> = Vec::new();
    let vreg_count = function.vreg_count();
    for block in &mut function.blocks {
        if block.insts.iter().any(|inst| matches!(inst.opcode, Opcode::Copy)) {
            sources.resize(vreg_count, None);
            block.insts.retain_mut(|inst| !note_alias(inst, &mut sources));
        }
        if block.insts.is_empty() {
            block.insts.push(Inst::new(Opcode::Unreachable, []));
        }
    }
    if sources.is_empty() {
        return;
    }
    for block in &mut function.blocks {
        for inst in &mut block.insts {
            for operand in inst.operands.as_mut_slice() {
                let Operand::Virtual(operand) = operand else { continue };
                while let Some((source, part)) = sources[operand.vreg.index()] {
                    operand.vreg = source;
                    operand.part += part;
                }
            }
        }
    }
}

/// Whether the instruction only gives its source another name.
fn note_alias(inst: &mut Inst, sources: &mut [Option<(VReg, u8)>]) -> bool {
    let (Opcode::Copy, &[Operand::Virtual(result), Operand::Virtual(source)]) = (inst.opcode, &inst.operands[..])
    else {
        return false;
    };
    debug_assert_eq!(result.class.bank(), source.class.bank(), "a copy stays within one bank");
    if result.class.width() > source.class.width() {
        inst.opcode = Opcode::Combine;
        return false;
    }
    sources[result.vreg.index()] = Some((source.vreg, source.part));
    true
}
