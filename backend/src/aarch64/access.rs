//! Loads and stores at a register plus an offset, as values that can change their addressing mode.
//!
//! `memory.forms` lists an instruction's modes in the order of [`Mode`], so each is found from the first.

use super::forms::{self, FORMS};
use crate::mir::{FormId, Inst, Opcode, Operand, Reg, RegClass};

/// An instruction in all of its addressing modes.
#[derive(Debug, PartialEq, Eq)]
pub struct Family {
    single: FormId,
    pair: Option<FormId>,
    pub bytes: i64,
    pub is_load: bool,
}

const fn load(single: FormId, pair: Option<FormId>, bytes: i64) -> Family {
    Family { single, pair, bytes, is_load: true }
}

const fn store(single: FormId, pair: Option<FormId>, bytes: i64) -> Family {
    Family { single, pair, bytes, is_load: false }
}

static FAMILIES: [Family; 23] = [
    load(forms::LDRB, None, 1),
    load(forms::LDRH, None, 2),
    load(forms::LDR_W, Some(forms::LDP_W), 4),
    load(forms::LDR_X, Some(forms::LDP_X), 8),
    load(forms::LDRSB_W, None, 1),
    load(forms::LDRSB_X, None, 1),
    load(forms::LDRSH_W, None, 2),
    load(forms::LDRSH_X, None, 2),
    load(forms::LDRSW, Some(forms::LDPSW_X), 4),
    load(forms::LDR_B, None, 1),
    load(forms::LDR_H, None, 2),
    load(forms::LDR_S, Some(forms::LDP_S), 4),
    load(forms::LDR_D, Some(forms::LDP_D), 8),
    load(forms::LDR_Q, Some(forms::LDP_Q), 16),
    store(forms::STRB, None, 1),
    store(forms::STRH, None, 2),
    store(forms::STR_W, Some(forms::STP_W), 4),
    store(forms::STR_X, Some(forms::STP_X), 8),
    store(forms::STR_B, None, 1),
    store(forms::STR_H, None, 2),
    store(forms::STR_S, Some(forms::STP_S), 4),
    store(forms::STR_D, Some(forms::STP_D), 8),
    store(forms::STR_Q, Some(forms::STP_Q), 16),
];

/// Pairs have no `Unscaled` mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Scaled,
    Unscaled,
    Plain,
    PostIndexed,
    PreIndexed,
}

/// When an access also adds its offset to its base register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    Never,
    After,
    Before,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub family: &'static Family,
    pub first: Reg,
    /// The register that takes the bytes after `first`'s.
    pub second: Option<Reg>,
    pub base: Reg,
    pub offset: i64,
    pub update: Update,
}

pub fn load_form(class: RegClass) -> FormId {
    forms_for(class)[0]
}

pub fn store_form(class: RegClass) -> FormId {
    forms_for(class)[1]
}

fn forms_for(class: RegClass) -> [FormId; 2] {
    match class {
        RegClass::General => [forms::LDR_X, forms::STR_X],
        RegClass::Vector64 => [forms::LDR_D, forms::STR_D],
        RegClass::ScalableVector => [forms::LDR_Z, forms::STR_Z],
        RegClass::ScalablePredicate => [forms::LDR_P, forms::STR_P],
        _ => [forms::LDR_Q, forms::STR_Q],
    }
}

impl Family {
    /// The family of a form that loads or stores one register at an offset.
    pub fn of(form: FormId) -> Option<&'static Family> {
        let family = FAMILIES[..FAMILIES.partition_point(|family| family.single <= form)].last()?;
        (form.0 - family.single.0 <= Mode::Unscaled as u16).then_some(family)
    }

    /// The form for one register at an offset that is within reach.
    pub fn form_for(&self, offset: i64) -> FormId {
        let mode = if FORMS.fits(self.single, 2, offset) { Mode::Scaled } else { Mode::Unscaled };
        FormId(self.single.0 + mode as u16)
    }
}

impl Access {
    pub fn new(form: FormId, first: Reg, base: Reg, offset: i64) -> Access {
        let family = Family::of(form).expect("the form takes an offset");
        Access { family, first, second: None, base, offset, update: Update::Never }
    }

    /// Reads a load or store of one register at an offset.
    pub fn of(inst: &Inst) -> Option<Access> {
        let (Opcode::Form(form), &[Operand::Reg(first), Operand::Reg(base), Operand::Imm(offset)]) =
            (inst.opcode, &inst.operands[..])
        else {
            return None;
        };
        Some(Access { family: Family::of(form)?, first, second: None, base, offset, update: Update::Never })
    }

    pub fn bytes(&self) -> i64 {
        self.family.bytes * (1 + i64::from(self.second.is_some()))
    }

    /// The instruction, if one reaches the offset.
    pub fn to_inst(self) -> Option<Inst> {
        let modes: &[Mode] = match self.update {
            Update::After => &[Mode::PostIndexed],
            Update::Before => &[Mode::PreIndexed],
            Update::Never if self.offset == 0 => &[Mode::Plain],
            Update::Never if self.second.is_some() => &[Mode::Scaled],
            Update::Never => &[Mode::Scaled, Mode::Unscaled],
        };
        modes.iter().find_map(|&mode| {
            let form = match self.second {
                Some(_) => FormId(self.family.pair?.0 + (mode as u16).saturating_sub(1)),
                None => FormId(self.family.single.0 + mode as u16),
            };
            let mut inst = Inst::form(
                form,
                [Some(self.first), self.second, Some(self.base)].into_iter().flatten().map(Operand::Reg),
            );
            if mode != Mode::Plain {
                FORMS.fits(form, inst.operands.len(), self.offset).then(|| inst.operands.push(self.offset.into()))?;
            }
            Some(inst)
        })
    }
}

/// The structure load or store that also advances its base by `step`, if there is one.
pub fn post_indexed_twin(inst: &Inst, step: i64) -> Option<Inst> {
    let Opcode::Form(form) = inst.opcode else { return None };
    let (twin, _) = FORMS.advancing_twin(form).filter(|&(_, bytes)| i64::from(bytes) == step)?;
    Some(Inst { opcode: Opcode::Form(twin), ..inst.clone() })
}
