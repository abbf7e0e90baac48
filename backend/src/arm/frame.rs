//! The registers, the prologue and the epilogue.
//!
//! Below the incoming arguments come r0 to r3 of a variadic function, the saved general registers, and the saved D
//! registers. The frame pointer, if there is one, points at its own saved value, with the return address above it.

use vcc_lowering::exceptions;
use vcc_lowering::target::{Arch, Feature, Target};

use super::codecs::rotated_parts;
use super::expand::{self, add_offset};
use super::forms::{self, FORMS};
use super::{
    BASE_POINTER, FRAME_POINTER, LINK, NOT_EQUAL, PROGRAM_COUNTER, SCRATCH, STACK_POINTER, inst, literals, peephole,
};
use crate::CodegenError;
use crate::code::{ArmUnwindStep, CodeBuffer, UnwindStep};
use crate::cpu::{CpuTarget, Expansion, RegisterFile};
use crate::emit::Code;
use crate::frame::{
    Frame, FrameRegisters, FrameShape, SaveArea, StackPointer, allocate_slots, fixed_slot_bytes, release_slots,
};
use crate::mir::{Constraint, FormId, Function, Inst, Opcode, Operand, Reg, RegClass, SlotId, Units};

/// r4 to r11, `lr` and d8 to d15.
const CALLEE_SAVED: Units = Units::of(RegClass::General, 0x4ff0).union(Units::of(RegClass::Double, 0xff00));

/// The general registers, then d16 to d31, which leaves those with S names and those of arguments to what needs them.
const ORDER: [u8; 78] = {
    let general = [0, 1, 2, 3, 12, 14, 4, 5, 6, 7, 8, 9, 10, 11];
    let mut order = [0; 78];
    let mut index = 0;
    while index < order.len() {
        order[index] = if index < general.len() { general[index] } else { 32 + (index as u8 + 18) % 64 };
        index += 1;
    }
    order
};

pub struct Cpu {
    target: Target,
    /// Whether `ip` is kept out of allocation, to reach frame slots beyond the instructions' offsets.
    reserves_scratch: bool,
    pushed_argument_bytes: u32,
}

impl Cpu {
    pub fn new(function: &Function, target: &Target) -> Cpu {
        const VFP_REACH: u64 = 1000;
        const MANY_VECTORS: usize = 300;
        let bytes = fixed_slot_bytes(function).saturating_add(function.frame.outgoing_bytes.into());
        let operands = function.blocks.iter().flat_map(|block| &block.insts).flat_map(Inst::virtuals);
        let (mut vectors, mut names_scratch) = (0, false);
        for (_, operand) in operands {
            vectors += usize::from(operand.is_def() && operand.class == RegClass::Quad);
            names_scratch |=
                operand.class == RegClass::General && operand.constraint == Constraint::Fixed(SCRATCH.number);
        }
        let reserves_scratch = (bytes > VFP_REACH || vectors > MANY_VECTORS) && !names_scratch;
        Cpu { target: *target, reserves_scratch, pushed_argument_bytes: function.frame.pushed_argument_bytes }
    }

    fn transfer(form_by_class: [FormId; 4], reg: Reg, slot: SlotId, offset: i32) -> Inst {
        let operands = [reg.into(), Operand::Slot { slot, offset }, Operand::Imm(0)];
        match reg.class {
            RegClass::General => Inst::form(form_by_class[0], operands),
            RegClass::Single => Inst::form(form_by_class[1], operands),
            RegClass::Double => Inst::form(form_by_class[2], operands),
            _ => Inst::new(Opcode::Expand(form_by_class[3].0), operands),
        }
    }
}

/// The list operands of `push` and `vpush`, each zero if it is empty.
fn save_lists(saved: Units) -> (i64, i64) {
    let general = saved.registers(RegClass::General, 16).map(|reg| 1 << reg.number).sum();
    let mut doubles = saved.registers(RegClass::Double, 16).map(|reg| i64::from(reg.number));
    (general, doubles.next().map_or(0, |first| first + 32 * (1 + doubles.count() as i64)))
}

fn dwarf_number(reg: Reg) -> u16 {
    u16::from(reg.number) + if reg.class == RegClass::Double { 256 } else { 0 }
}

/// Says that the saved registers of `class` have been pushed, so that the stack pointer is `depth` below the CFA.
fn describe_push(frame: &Frame, class: RegClass, depth: u32, out: &mut Expansion) {
    if class == RegClass::General || !frame.shape.frame_pointer {
        out.unwind(UnwindStep::FrameOffset(depth));
    }
    for (reg, index) in frame.saves.saved.registers(class, 16).zip(0..) {
        let offset = (index * class.bytes(4)).cast_signed() - depth.cast_signed();
        out.unwind(UnwindStep::Saved { register: dwarf_number(reg), offset });
    }
}

/// Says that the saved registers of `class` have been popped, so that the stack pointer is `depth` below the CFA.
fn describe_pop(frame: &Frame, class: RegClass, depth: u32, out: &mut Expansion) {
    out.unwind(UnwindStep::FrameAddress { register: Sp::DWARF_NUMBER, offset: depth });
    for reg in frame.saves.saved.registers(class, 16) {
        out.unwind(UnwindStep::Restored { register: dwarf_number(reg) });
    }
}

struct Sp;

impl StackPointer for Sp {
    const DWARF_NUMBER: u16 = STACK_POINTER.number as u16;
    const LIMIT_DWARF_NUMBER: u16 = SCRATCH.number as u16;
    const MOST_UNTOUCHED: u64 = 1024;

    fn step(bytes: i64) -> (Inst, i64) {
        let distance = rotated_parts(bytes.unsigned_abs() as u32).next().unwrap_or(0);
        let form = if bytes < 0 { forms::SUB_IMMEDIATE } else { forms::ADD_IMMEDIATE };
        (inst!(form, STACK_POINTER, STACK_POINTER, distance), distance * bytes.signum())
    }

    fn touch() -> Inst {
        inst!(forms::STR_BASE, SCRATCH, STACK_POINTER)
    }

    fn set_limit(bytes_below: u64, out: &mut Expansion) {
        add_offset(SCRATCH, STACK_POINTER, -bytes_below.cast_signed(), out);
    }

    fn branch_unless_at_limit(label: Operand, out: &mut Expansion) {
        out.push(inst!(forms::CMP_REGISTER, STACK_POINTER, SCRATCH));
        out.push(inst!(forms::B_IF, NOT_EQUAL, label));
    }

    fn round_down(alignment: u32, out: &mut Expansion) {
        out.push(inst!(forms::BFC, STACK_POINTER, STACK_POINTER, 0, i64::from(alignment.trailing_zeros())));
    }

    fn set_base_pointer() -> Inst {
        inst!(forms::MOV_REGISTER, BASE_POINTER, STACK_POINTER)
    }
}

impl CpuTarget for Cpu {
    fn stack_alignment(&self) -> u32 {
        8
    }

    fn is_big_endian(&self) -> bool {
        self.target.big_endian
    }

    fn register_file(&self, _: &Function, shape: FrameShape) -> RegisterFile {
        let doubles = if self.target.has(Feature::D32) { u32::MAX } else { 0xffff };
        let reserved = [
            (FRAME_POINTER, shape.frame_pointer),
            (BASE_POINTER, shape.base_pointer()),
            (SCRATCH, self.reserves_scratch),
        ];
        let reserved: u32 = reserved.iter().map(|(reg, is_reserved)| u32::from(*is_reserved) << reg.number).sum();
        let allocatable = Units::of(RegClass::General, 0x5fff & !reserved) | Units::of(RegClass::Double, doubles);
        RegisterFile { word_bytes: 4, allocatable, callee_saved: CALLEE_SAVED, order: &ORDER }
    }

    fn frame_registers(&self) -> FrameRegisters {
        expand::FRAME_REGISTERS
    }

    fn copy(&self, to: Reg, from: Reg) -> Inst {
        match to.class {
            RegClass::General => inst!(forms::MOV_REGISTER, to, from),
            RegClass::Single => inst!(forms::VMOV_F32, to, from),
            RegClass::Double => inst!(forms::VMOV_F64, to, from),
            _ => inst!(forms::VORR_Q, to, from, from),
        }
    }

    fn spill(&self, slot: SlotId, offset: i32, from: Reg) -> Inst {
        Cpu::transfer([forms::STR, forms::VSTR_S, forms::VSTR_D, forms::VSTR_Q], from, slot, offset)
    }

    fn reload(&self, to: Reg, slot: SlotId, offset: i32) -> Inst {
        Cpu::transfer([forms::LDR, forms::VLDR_S, forms::VLDR_D, forms::VLDR_Q], to, slot, offset)
    }

    fn save_area(&self, _: &Function, shape: FrameShape, written: Units) -> SaveArea {
        let mut general: u32 = written.registers(RegClass::General, 16).map(|reg| 1 << reg.number).sum();
        general |= u32::from(shape.frame_pointer) << FRAME_POINTER.number
            | u32::from(shape.base_pointer()) << BASE_POINTER.number;
        // Whatever else is saved, saving `lr` lets one `pop` return. One more register keeps the stack aligned for free.
        if general != 0 || shape.has_calls {
            general |= 1 << LINK.number;
        }
        if general.count_ones() % 2 == 1 {
            general |= (4..12).map(|number| 1 << number).find(|bit| general & bit == 0).unwrap_or(0);
        }
        let mut doubles = written.registers(RegClass::Double, 16).map(|reg| reg.number);
        let doubles: u32 = doubles.next().map_or(0, |first| (2 << doubles.next_back().unwrap_or(first)) - (1 << first));
        SaveArea {
            saved: Units::of(RegClass::General, general) | Units::of(RegClass::Double, doubles),
            bytes: self.pushed_argument_bytes + 4 * general.count_ones() + 8 * doubles.count_ones(),
            scalable_bytes: 0,
            frame_pointer: shape.frame_pointer.then_some(self.pushed_argument_bytes + 8),
        }
    }

    fn prologue(&self, frame: &Frame, out: &mut Expansion) {
        let (general, doubles) = save_lists(frame.saves.saved);
        let (arguments, general_bytes) = (self.pushed_argument_bytes, 4 * general.count_ones());
        if arguments != 0 {
            out.push(inst!(forms::PUSH, 0b1111));
            out.unwind(UnwindStep::Arm(ArmUnwindStep::Pad(arguments)));
            out.unwind(UnwindStep::FrameOffset(arguments));
        }
        if general != 0 {
            out.push(inst!(forms::PUSH, general));
            out.unwind(UnwindStep::Arm(ArmUnwindStep::Save(general as u16)));
            describe_push(frame, RegClass::General, arguments + general_bytes, out);
        }
        if let Some(offset) = frame.saves.frame_pointer {
            add_offset(FRAME_POINTER, STACK_POINTER, (general_bytes - 8).into(), out);
            out.unwind(UnwindStep::Arm(ArmUnwindStep::SetFramePointer(general_bytes - 8)));
            out.unwind(UnwindStep::FrameAddress { register: dwarf_number(FRAME_POINTER), offset });
        }
        if doubles != 0 {
            out.push(inst!(forms::VPUSH, doubles));
            let (first, count) = ((doubles % 32) as u8, (doubles / 32) as u8);
            out.unwind(UnwindStep::Arm(ArmUnwindStep::SaveDoubles { first, count }));
            describe_push(frame, RegClass::Double, frame.saves.bytes, out);
        }
        allocate_slots::<Sp>(frame, out);
        if frame.fixed_bytes != 0 && !frame.shape.frame_pointer {
            out.unwind(UnwindStep::Arm(ArmUnwindStep::Pad(frame.fixed_bytes as u32)));
        }
    }

    fn epilogue(&self, frame: &Frame, exit: Inst, out: &mut Expansion) {
        let (general, doubles) = save_lists(frame.saves.saved);
        let arguments = self.pushed_argument_bytes;
        match frame.saves.frame_pointer.filter(|_| frame.shape.dynamic || frame.shape.realign.is_some()) {
            Some(depth) => {
                add_offset(STACK_POINTER, FRAME_POINTER, i64::from(depth) - i64::from(frame.saves.bytes), out)
            }
            None => release_slots::<Sp>(frame, out),
        }
        if doubles != 0 {
            out.push(inst!(forms::VPOP, doubles));
            describe_pop(frame, RegClass::Double, arguments + 4 * general.count_ones(), out);
        }
        if general != 0 && arguments == 0 && exit.opcode == Opcode::Form(forms::RET) {
            let returning = general ^ (1 << LINK.number | 1 << PROGRAM_COUNTER.number);
            return out.push(inst!(forms::POP, returning).with_kind(exit.kind));
        }
        if general != 0 {
            out.push(inst!(forms::POP, general));
            describe_pop(frame, RegClass::General, arguments, out);
        }
        if arguments != 0 {
            out.push(Sp::step(arguments.into()).0);
            out.unwind(UnwindStep::FrameOffset(0));
        }
        out.push(exit);
    }

    fn expand(&self, inst: Inst, frame: &Frame, out: &mut Expansion) {
        expand::expand(inst, frame, self.reserves_scratch, out);
    }

    fn exception_moves(&self) -> [Inst; 2] {
        let result = Reg::general(exceptions::register(Arch::Arm));
        [inst!(forms::MOV_IMMEDIATE, result, 0), self.copy(result, Reg::general(0))]
    }

    fn invert_branch(&self, branch: &mut Inst) -> bool {
        FORMS.invert_branch(branch)
    }

    fn combine(&self, insts: &mut Vec<Inst>) {
        peephole::improve(insts);
    }

    fn encode(&self, code: &Code, buffer: &mut CodeBuffer) -> Result<(), CodegenError> {
        literals::encode(code, buffer)
    }
}
