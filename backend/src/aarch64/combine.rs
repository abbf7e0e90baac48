//! Merges the final instructions of a block: neighbouring accesses into pairs, and increments into the accesses
//! before them.

use super::access::{Access, Update, post_indexed_twin};
use super::forms::{self, FORMS};
use super::registers::STACK_POINTER;
use crate::forms::Property;
use crate::mir::{Inst, Opcode, Reg, Units};

/// How many instructions apart two that merge may be.
const WINDOW: usize = 12;

/// What an instruction touches.
#[derive(Clone, Copy, Default)]
struct Entry {
    reads: Units,
    writes: Units,
    loads: bool,
    stores: bool,
    access: Option<Access>,
    is_removed: bool,
}

impl Entry {
    fn of(inst: &Inst) -> Entry {
        let barrier =
            Entry { reads: !Units::EMPTY, writes: !Units::EMPTY, loads: true, stores: true, ..Entry::default() };
        let Opcode::Form(form) = inst.opcode else { return barrier };
        let has = |property| FORMS.has(form, property);
        if [Property::Effect, Property::Call, Property::Branch, Property::Jump, Property::Return].into_iter().any(has) {
            return barrier;
        }
        let ((writes, reads), loads, stores) =
            (FORMS.written_and_read(form, inst), has(Property::Load), has(Property::Store));
        let access = if loads || stores { Access::of(inst) } else { None };
        Entry { reads, writes, loads, stores, access, is_removed: false }
    }

    fn touches(&self, units: Units) -> bool {
        (self.reads | self.writes).overlaps(units)
    }

    /// Whether `moved`, a load or a store, may change places with this instruction.
    fn commutes_with(&self, moved: &Entry, access: &Access) -> bool {
        let is_apart = |other: Access| {
            other.base == access.base
                && (other.offset + other.bytes() <= access.offset || access.offset + access.bytes() <= other.offset)
        };
        let may_alias = (self.stores || self.loads && moved.stores) && !self.access.is_some_and(is_apart);
        !may_alias && !self.touches(moved.writes) && !self.writes.overlaps(moved.reads)
    }
}

pub fn combine(insts: &mut Vec<Inst>, may_merge_accesses: bool) {
    let mut entries: Vec<Entry> = insts.iter().map(Entry::of).collect();
    if may_merge_accesses {
        (0..insts.len()).for_each(|index| _ = pair(&mut entries, index));
    }
    for index in 0..insts.len() {
        if let Some((base, step)) = increment(&insts[index]) {
            entries[index].is_removed =
                absorb_increment(&mut insts[..index], &mut entries[..index], base, step).is_some();
        }
    }
    let mut entries = entries.into_iter();
    insts.retain_mut(|inst| {
        let entry = entries.next().expect("each instruction has an entry");
        if let Some(Inst { opcode, operands, .. }) = entry.access.and_then(Access::to_inst) {
            (inst.opcode, inst.operands) = (opcode, operands);
        }
        !entry.is_removed
    });
}

/// Merges the access at `index` with a later one. Loads meet at the earlier place, and stores at the later.
fn pair(entries: &mut [Entry], index: usize) -> Option<()> {
    let early = entries[index];
    let first = early.access.filter(|access| access.second.is_none() && !early.writes.overlaps(access.base.units()))?;
    let (other, merged) = (index + 1..entries.len().min(index + WINDOW)).find_map(|other| {
        let late = &entries[other];
        let second = late
            .access
            .filter(|second| second.family == first.family && second.base == first.base && second.second.is_none())?;
        let (low, high) = if first.offset < second.offset { (first, second) } else { (second, first) };
        let merged = Access { second: Some(high.first), ..low };
        let (moved, access) = if early.loads { (late, &second) } else { (&early, &first) };
        let is_possible = high.offset == low.offset + low.bytes()
            && !early.writes.overlaps(late.writes)
            && entries[index + 1..other].iter().all(|between| between.commutes_with(moved, access));
        (is_possible && merged.to_inst().is_some()).then_some((other, merged))
    })?;
    let late = entries[other];
    let (kept, removed) = if early.loads { (index, other) } else { (other, index) };
    entries[kept] =
        Entry { reads: early.reads | late.reads, writes: early.writes | late.writes, access: Some(merged), ..early };
    entries[removed] = Entry { is_removed: true, ..Entry::default() };
    Some(())
}

/// The register and the step of `add x, x, #step`.
fn increment(inst: &Inst) -> Option<(Reg, i64)> {
    let sign = match inst.opcode {
        Opcode::Form(forms::ADD_X_IMMEDIATE) => 1,
        Opcode::Form(forms::SUB_X_IMMEDIATE) => -1,
        _ => return None,
    };
    let base = inst.operands[0].reg();
    (base.number == inst.operands[1].reg().number && base != STACK_POINTER)
        .then(|| (base, sign * inst.operands[2].imm()))
}

/// Makes the last instruction that mentions `base` add `step` to it, if that is an access through it.
fn absorb_increment(insts: &mut [Inst], entries: &mut [Entry], base: Reg, step: i64) -> Option<()> {
    let index = (0..entries.len()).rev().take(4 * WINDOW).find(|&index| entries[index].touches(base.units()))?;
    let entry = &mut entries[index];
    if entry.writes.overlaps(base.units()) {
        return None;
    } else if let Some(access) = &mut entry.access {
        let update = if access.offset == 0 { Update::After } else { Update::Before };
        let is_possible = access.base == base
            && access.first != base
            && access.second != Some(base)
            && [0, step].contains(&access.offset);
        *access = Some(Access { update, offset: step, ..*access })
            .filter(|updating| is_possible && updating.to_inst().is_some())?;
    } else {
        let is_base = (entry.loads || entry.stores) && insts[index].operands.last() == Some(&base.into());
        insts[index] = post_indexed_twin(&insts[index], step).filter(|_| is_base)?;
    }
    entry.writes |= base.units();
    Some(())
}
