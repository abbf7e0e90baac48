//! Prologues and epilogues.
//!
//! The frame record is at the bottom of the save area, so scalable slots lie whole vector lengths below the frame pointer.

use smallvec::SmallVec;
use vcc_lowering::ir::Convention;
use vcc_lowering::options::ReturnSigning;

use super::access::{Access, Update, load_form, store_form};
use super::forms;
use super::registers::{BASE_POINTER, FRAME_POINTER, LINK, SCRATCH, STACK_POINTER, ZERO, saved_vector_class};
use super::slots::{add_offset, add_scalable};
use crate::code::UnwindStep;
use crate::cpu::Expansion;
use crate::frame::{Frame, FrameShape, PROBE_INTERVAL, SaveArea, StackPointer, allocate_slots, release_slots};
use crate::mir::{Bank, FormId, Function, Inst, Operand, Reg, RegClass, Slot, Units};

const DWARF_FIRST_VECTOR: u16 = 64;
const DWARF_VECTOR_GRANULES: u8 = 46;
/// The condition `ne`.
const NOT_EQUAL: i64 = 1;
/// The longest vector is this many times 128 bits.
const MOST_VECTOR_SCALE: u64 = 16;

/// One or two registers that are saved together, and their distance from the bottom of the save area.
type Save = (Reg, Option<Reg>, i64);

/// The fixed-size saves, lowest first, and the bytes that they take.
fn fixed_saves(saved: Units, convention: Convention) -> (SmallVec<[Save; 12]>, u32) {
    let record = FRAME_POINTER.units() | LINK.units();
    let vector_class = saved_vector_class(convention);
    let vectors = if vector_class.is_scalable() { Units::EMPTY } else { saved };
    let mut saves = SmallVec::new();
    let mut bytes = 0;
    for (units, class) in
        [(saved & record, RegClass::General), (saved & !record, RegClass::General), (vectors, vector_class)]
    {
        let mut registers = units.registers(class, if units.is_empty() { 0 } else { 32 });
        while let Some(first) = registers.next() {
            let second = registers.next();
            saves.push((first, second, i64::from(bytes)));
            bytes += (class.bytes(8) * (1 + u32::from(second.is_some()))).next_multiple_of(16);
        }
    }
    (saves, bytes)
}

/// The saved Z and P registers, each with its distance below the frame pointer per 128 bits of vector length.
fn scalable_saves(saved: Units, convention: Convention) -> impl Iterator<Item = (Reg, i64)> {
    let count = if convention == Convention::Sve { 32 } else { 0 };
    let registers =
        saved.registers(RegClass::ScalableVector, count).chain(saved.registers(RegClass::ScalablePredicate, count / 2));
    registers.scan(0, |depth, reg| {
        *depth += i64::from(reg.class.bytes(8));
        Some((reg, *depth))
    })
}

pub fn save_area(function: &Function, shape: FrameShape, mut saved: Units) -> SaveArea {
    let convention = function.frame.convention;
    let scalable_bytes = scalable_saves(saved, convention).last().map_or(0, |(_, depth)| depth as u32);
    let is_scalable = scalable_bytes > 0 || function.slots.iter().any(|slot| matches!(slot, Slot::Scalable { .. }));
    let has_record = shape.has_calls || shape.frame_pointer || is_scalable;
    if has_record {
        saved |= FRAME_POINTER.units() | LINK.units();
    }
    if shape.base_pointer() {
        saved |= BASE_POINTER.units();
    }
    let (_, bytes) = fixed_saves(saved, convention);
    SaveArea { saved, bytes, scalable_bytes, frame_pointer: has_record.then_some(bytes) }
}

fn dwarf_number(reg: Reg) -> u16 {
    u16::from(reg.number) + if reg.class.bank() == Bank::Vector { DWARF_FIRST_VECTOR } else { 0 }
}

fn frame_address_at(reg: Reg, offset: i64) -> UnwindStep {
    UnwindStep::FrameAddress { register: dwarf_number(reg), offset: offset as u32 }
}

/// The access that saves or restores a pair, and the one that also moves the stack pointer over the whole save area,
/// if the pair is the lowest and an instruction reaches that far.
fn transfer((first, second, offset): Save, form: FormId, area: i64) -> (Inst, Option<Inst>) {
    let access = Access { second, ..Access::new(form, first, STACK_POINTER, offset) };
    let (update, step) = if access.family.is_load { (Update::After, area) } else { (Update::Before, -area) };
    let updating = (offset == 0).then(|| Access { update, offset: step, ..access }.to_inst());
    (access.to_inst().expect("the save area is within reach"), updating.flatten())
}

/// Each register of the saves, with its distance from the bottom of the save area.
fn saved_registers(saves: &[Save]) -> impl Iterator<Item = (Reg, i64)> {
    saves.iter().flat_map(|&(first, second, offset)| {
        [(first, offset)].into_iter().chain(second.map(|reg| (reg, offset + i64::from(reg.class.bytes(8)))))
    })
}

/// An unwinder restores only what the base convention preserves.
fn is_described(scalable: Reg) -> bool {
    scalable.class == RegClass::ScalableVector && scalable.number < 16
}

/// Adds the code to the return address or checks it, by the form for the A or the B key, if this frame is to have one.
fn toggle_signature(frame: &Frame, signing: Option<ReturnSigning>, by_key: [FormId; 2], out: &mut Expansion) {
    if let Some(signing) = signing.filter(|signing| signing.in_leaves || frame.saves.saved.overlaps(LINK.units())) {
        out.push(Inst::form(by_key[usize::from(signing.with_b_key)], []));
        out.unwind(UnwindStep::ToggleSigned);
    }
}

fn transfer_scalable(reg: Reg, depth: i64, form: FormId, out: &mut Expansion) {
    let index = -depth / i64::from(reg.class.bytes(8));
    out.push(Inst::form(form, [reg.into(), FRAME_POINTER.into(), index.into()]));
}

pub fn prologue(frame: &Frame, convention: Convention, signing: Option<ReturnSigning>, out: &mut Expansion) {
    toggle_signature(frame, signing, [forms::PACIASP, forms::PACIBSP], out);
    let (saves, bytes) = fixed_saves(frame.saves.saved, convention);
    let area = i64::from(bytes);
    for &save in &saves {
        let (in_place, updating) = transfer(save, store_form(save.0.class), area);
        let is_stored = updating.is_some();
        if save.2 == 0 {
            out.push(updating.unwrap_or_else(|| Sp::step(-area).0));
            out.unwind(UnwindStep::FrameOffset(bytes));
        }
        out.insts.extend((!is_stored).then_some(in_place));
    }
    if frame.saves.frame_pointer.is_some() {
        out.push(Inst::form(forms::MOV_FROM_SP, [FRAME_POINTER.into()]));
        out.unwind(frame_address_at(FRAME_POINTER, area));
    }
    for (reg, position) in saved_registers(&saves) {
        out.unwind(UnwindStep::Saved { register: dwarf_number(reg), offset: (position - area) as i32 });
    }

    allocate_scalable(frame, out);
    for (reg, depth) in scalable_saves(frame.saves.saved, convention) {
        transfer_scalable(reg, depth, store_form(reg.class), out);
        if is_described(reg) {
            out.unwind(saved_scalable(reg, area, depth));
        }
    }
    allocate_slots::<Sp>(frame, out);
}

/// Probes are a page apart at the longest vector length.
fn allocate_scalable(frame: &Frame, out: &mut Expansion) {
    let mut rest = u64::from(frame.scalable_bytes);
    while rest > 0 {
        let step = if frame.probes_stack { rest.min(PROBE_INTERVAL / MOST_VECTOR_SCALE) } else { rest };
        add_scalable(STACK_POINTER, STACK_POINTER, -step.cast_signed(), out);
        out.insts.extend(frame.probes_stack.then(Sp::touch));
        rest -= step;
    }
}

/// Says that the low half of `reg`, which is all that an unwinder restores, is `area` bytes and `depth` bytes per 128
/// bits of vector length below the CFA. DWARF counts the vector length in granules of 64 bits.
fn saved_scalable(reg: Reg, area: i64, depth: i64) -> UnwindStep {
    const EXPRESSION: u8 = 0x10;
    const CONSTANT_1U: u8 = 0x08;
    const MINUS: u8 = 0x1c;
    const MULTIPLY: u8 = 0x1e;
    const REGISTER_VALUE: u8 = 0x92;
    let below_saves = [CONSTANT_1U, area as u8, MINUS];
    let below_vectors = [CONSTANT_1U, (depth / 2) as u8, REGISTER_VALUE, DWARF_VECTOR_GRANULES, 0, MULTIPLY, MINUS];
    let header = [EXPRESSION, dwarf_number(reg) as u8, (below_saves.len() + below_vectors.len()) as u8];
    UnwindStep::Encoded([&header[..], &below_saves, &below_vectors].concat().into())
}

pub fn epilogue(frame: &Frame, convention: Convention, signing: Option<ReturnSigning>, out: &mut Expansion) {
    let (saves, bytes) = fixed_saves(frame.saves.saved, convention);
    let area = i64::from(bytes);
    let restored = |reg| UnwindStep::Restored { register: dwarf_number(reg) };
    for (reg, depth) in scalable_saves(frame.saves.saved, convention) {
        transfer_scalable(reg, depth, load_form(reg.class), out);
        if is_described(reg) {
            out.unwind(restored(reg));
        }
    }
    let has_moved =
        frame.fixed_bytes > 0 || frame.scalable_bytes > 0 || frame.shape.dynamic || frame.shape.realign.is_some();
    if frame.saves.frame_pointer.is_none() {
        release_slots::<Sp>(frame, out);
    } else if has_moved {
        out.push(Inst::form(forms::MOV_TO_SP, [FRAME_POINTER.into()]));
    }
    for &save in saves.iter().rev() {
        match transfer(save, load_form(save.0.class), area) {
            (_, Some(updating)) => out.push(updating),
            (in_place, None) if save.2 == 0 => {
                out.unwind(frame_address_at(STACK_POINTER, area));
                out.insts.extend([in_place, Sp::step(area).0]);
            }
            (in_place, None) => out.push(in_place),
        }
    }
    if !saves.is_empty() {
        out.unwind(frame_address_at(STACK_POINTER, 0));
    }
    saved_registers(&saves).for_each(|(reg, _)| out.unwind(restored(reg)));
    toggle_signature(frame, signing, [forms::AUTIASP, forms::AUTIBSP], out);
}

struct Sp;

impl StackPointer for Sp {
    const DWARF_NUMBER: u16 = STACK_POINTER.number as u16;
    const LIMIT_DWARF_NUMBER: u16 = SCRATCH.number as u16;
    const MOST_UNTOUCHED: u64 = 1024;

    fn step(bytes: i64) -> (Inst, i64) {
        let distance = if bytes.abs() > 0xfff { bytes.abs().min(0xff_ffff) & !0xfff } else { bytes.abs() };
        let form = if bytes < 0 { forms::SUB_X_IMMEDIATE } else { forms::ADD_X_IMMEDIATE };
        (Inst::form(form, [STACK_POINTER.into(), STACK_POINTER.into(), distance.into()]), distance * bytes.signum())
    }

    fn touch() -> Inst {
        Inst::form(forms::STR_X, [ZERO.into(), STACK_POINTER.into(), Operand::Imm(0)])
    }

    fn set_limit(bytes_below: u64, out: &mut Expansion) {
        add_offset(SCRATCH, STACK_POINTER, -bytes_below.cast_signed(), out);
    }

    fn branch_unless_at_limit(label: Operand, out: &mut Expansion) {
        out.push(Inst::form(forms::CMP_SP, [SCRATCH.into()]));
        out.push(Inst::form(forms::B_COND, [NOT_EQUAL.into(), label]));
    }

    fn round_down(alignment: u32, out: &mut Expansion) {
        out.push(Inst::form(forms::MOV_FROM_SP, [SCRATCH.into()]));
        out.push(Inst::form(forms::ALIGN_SP, [SCRATCH.into(), (-i64::from(alignment)).into()]));
    }

    fn set_base_pointer() -> Inst {
        Inst::form(forms::MOV_FROM_SP, [BASE_POINTER.into()])
    }
}
