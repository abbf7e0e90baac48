//! Folds an addition to an address into the load or store that used the address.
//!
//! NEON accesses have no offset, so this is also what turns those at `p`, `p + 16` and `p + 32` into a chain.

use rustc_hash::FxHashMap;

use super::forms::{self, FORMS};
use crate::mir::{Constraint, FormId, Function, Inst, Opcode, Operand, RegClass, VReg};

/// A register plus a constant.
type Address = (VReg, i64);

pub fn fold_increments(function: &mut Function) {
    let mut folder = Folder::default();
    for block in &mut function.blocks {
        folder.fold_block(&mut block.insts);
    }
}

#[derive(Default)]
struct Folder {
    /// What each sum of this block is, relative to a register that is no sum.
    sums: FxHashMap<VReg, Address>,
    /// The additions whose results nothing has read yet, by the address that they compute.
    unread_sums: FxHashMap<Address, (usize, VReg)>,
    /// What was last added to each register.
    latest_sums: FxHashMap<VReg, i64>,
    /// The NEON accesses, by the address that they could leave behind.
    vector_accesses: FxHashMap<Address, usize>,
    /// The scalar accesses without an offset that are the latest readers of their address register.
    scalar_accesses: FxHashMap<VReg, usize>,
}

impl Folder {
    fn fold_block(&mut self, insts: &mut Vec<Inst>) {
        self.sums.clear();
        self.unread_sums.clear();
        self.latest_sums.clear();
        self.vector_accesses.clear();
        self.scalar_accesses.clear();
        let mut folded = Vec::new();
        for index in 0..insts.len() {
            let inst = &insts[index];
            let sum = as_sum(inst)
                .map(|(result, base, addend)| (result, base, addend, self.scalar_accesses.get(&base).copied()));
            for (_, operand) in
                inst.virtuals().filter(|(_, operand)| !operand.is_def() && operand.class == RegClass::General)
            {
                self.scalar_accesses.remove(&operand.vreg);
                self.unread_sums.remove(&self.address(operand.vreg, 0));
            }
            if let Some((result, base, addend, scalar_access)) = sum {
                let address = self.address(base, addend);
                self.sums.insert(result, address);
                if let Some(access) = self.vector_accesses.remove(&address) {
                    advance_vector(&mut insts[access], result);
                    folded.push(index);
                } else if scalar_access.is_some_and(|access| advance_scalar(&mut insts[access], result, addend)) {
                    folded.push(index);
                } else {
                    self.unread_sums.insert(address, (index, result));
                    self.latest_sums.insert(base, addend);
                }
            } else if let Some((base, bytes)) = as_vector_access(inst) {
                let end = self.address(base, bytes);
                match self.unread_sums.remove(&end) {
                    Some((sum, result)) => {
                        advance_vector(&mut insts[index], result);
                        folded.push(sum);
                    }
                    None => _ = self.vector_accesses.insert(end, index),
                }
            } else if let Some(base) = as_scalar_access(inst) {
                let earlier = self
                    .latest_sums
                    .remove(&base)
                    .and_then(|addend| Some((addend, self.unread_sums.remove(&self.address(base, addend))?)));
                match earlier {
                    Some((addend, (sum, result))) if advance_scalar(&mut insts[index], result, addend) => {
                        folded.push(sum)
                    }
                    _ => _ = self.scalar_accesses.insert(base, index),
                }
            }
        }
        folded.sort_unstable();
        let mut indices = 0..;
        insts.retain(|_| indices.next().is_some_and(|index| folded.binary_search(&index).is_err()));
    }

    fn address(&self, base: VReg, addend: i64) -> Address {
        self.sums.get(&base).map_or((base, addend), |&(root, offset)| (root, offset + addend))
    }
}

/// The result, register and constant of an addition.
fn as_sum(inst: &Inst) -> Option<(VReg, VReg, i64)> {
    let sign = match inst.as_form()? {
        forms::ADD_IMMEDIATE => 1,
        forms::SUB_IMMEDIATE => -1,
        _ => return None,
    };
    Some((inst.operands[0].as_virtual()?.vreg, inst.operands[1].as_virtual()?.vreg, sign * inst.operands[2].imm()))
}

/// The index of the operand that a NEON access reads its address from.
fn address_operand(inst: &Inst) -> Option<(usize, VReg)> {
    let mut operands = inst.virtuals();
    operands
        .find(|(_, operand)| operand.class == RegClass::General && !operand.is_def())
        .map(|(index, operand)| (index, operand.vreg))
}

/// The address register and size of a NEON access that has a twin.
fn as_vector_access(inst: &Inst) -> Option<(VReg, i64)> {
    let (_, bytes) = FORMS.advancing_twin(inst.as_form()?)?;
    Some((address_operand(inst)?.1, bytes.into()))
}

fn advance_vector(access: &mut Inst, result: VReg) {
    let (twin, _) = access.as_form().and_then(|form| FORMS.advancing_twin(form)).expect("the access has a twin");
    let (position, _) = address_operand(access).expect("the access has an address");
    access.opcode = Opcode::Form(twin);
    // A pair of instructions already overwrites the register.
    if access.operands.len() == FORMS.operands(twin).count() {
        access.operands[position - 1] = result.def().tied(position as u8).into();
    } else {
        access.operands.insert(position, result.def().tied(position as u8 + 1).into());
    }
}

fn post_indexed(form: FormId) -> Option<FormId> {
    use forms::*;
    const TWINS: [(FormId, FormId); 8] = [
        (LDR, LDR_POST),
        (LDRB, LDRB_POST),
        (LDRH, LDRH_POST),
        (LDRSB, LDRSB_POST),
        (LDRSH, LDRSH_POST),
        (STR, STR_POST),
        (STRB, STRB_POST),
        (STRH, STRH_POST),
    ];
    TWINS.iter().find(|twins| twins.0 == form).map(|twins| twins.1)
}

/// The address register of a scalar access that has no offset.
fn as_scalar_access(inst: &Inst) -> Option<VReg> {
    post_indexed(inst.as_form()?)?;
    inst.operands[1].as_virtual().filter(|_| inst.operands[2] == Operand::Imm(0)).map(|base| base.vreg)
}

/// Returns false if the addend does not fit. The result is early, as a store must not write back to what it stores.
fn advance_scalar(access: &mut Inst, result: VReg, addend: i64) -> bool {
    let Some(twin) = access.as_form().and_then(post_indexed).filter(|&twin| FORMS.fits(twin, 3, addend)) else {
        return false;
    };
    access.opcode = Opcode::Form(twin);
    access.operands[2] = Operand::Imm(addend);
    access.operands.insert(1, result.early_def().constrained(Constraint::Tied(2)).into());
    true
}
