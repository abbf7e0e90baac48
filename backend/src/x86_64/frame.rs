//! Everything after selection that is particular to x86-64: the registers, the frame, and pseudo-instructions.
//!
//! The save area is the return address, then rbp if it is the frame pointer, then the other pushed registers.

use vcc_lowering::exceptions;
use vcc_lowering::options::Optimization;
use vcc_lowering::target::Arch;

use super::forms::*;
use super::{BASE_POINTER, CALLEE_SAVED, GENERAL, R11, RBP, RSP, VECTOR, X86, peephole};
use crate::CodegenError;
use crate::code::{CodeBuffer, UnwindStep};
use crate::cpu::{Arrival, CpuTarget, Expansion, RegisterFile};
use crate::emit::Code;
use crate::frame::{
    Frame, FrameRegisters, FrameShape, PROBE_INTERVAL, SaveArea, StackPointer, allocate_slots, release_slots,
};
use crate::mir::{FormId, Function, Inst, Opcode, Operand, Reg, RegClass, SlotId, Units};

/// Registers that need no REX prefix come first, and those that instructions insist on last among them.
const ORDER: &[u8] = &[
    0, 6, 7, 2, 1, 8, 9, 10, 11, 3, 5, 14, 15, 12, 13, //
    32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47,
];

const FRAME_REGISTERS: FrameRegisters = FrameRegisters { stack: RSP, frame: RBP, base: BASE_POINTER };

/// The condition `ne`.
const NOT_EQUAL: i64 = 5;

pub(super) struct Emitter<'a> {
    cpu: X86<'a>,
    /// Whether the function touches the upper half of a vector register.
    uses_upper_halves: bool,
}

impl<'a> Emitter<'a> {
    pub(super) fn new(cpu: X86<'a>, function: &Function) -> Self {
        Emitter { uses_upper_halves: cpu.has_avx() && function.uses_class(RegClass::Vector256), cpu }
    }

    /// The forms that copy, store and load a whole register.
    fn moves(&self, class: RegClass) -> [FormId; 3] {
        match (class, self.cpu.has_avx()) {
            (RegClass::General, _) => [MOV_Q, MOV_Q_M, LOAD_Q],
            (RegClass::Vector64, false) => [MOVAPS_128, MOVSD_STORE, MOVSD_LOAD],
            (RegClass::Vector64, true) => [VMOVAPS_128, VMOVSD_STORE, VMOVSD_LOAD],
            (RegClass::Vector128, false) => [MOVAPS_128, MOVUPS_STORE_128, MOVUPS_LOAD_128],
            (RegClass::Vector128, true) => [VMOVAPS_128, VMOVUPS_STORE_128, VMOVUPS_LOAD_128],
            _ => [VMOVAPS_256, VMOVUPS_STORE_256, VMOVUPS_LOAD_256],
        }
    }
}

fn memory(base: impl Into<Operand>, displacement: i64) -> [Operand; 4] {
    [base.into(), Operand::None, Operand::Imm(1), Operand::Imm(displacement)]
}

fn load_effective(to: Reg, base: Reg, displacement: i64) -> Inst {
    Inst::form(LEA_Q, memory(base, displacement).into_iter().chain([to.into()]))
}

/// Gives each memory operand that is based on a slot a register and a displacement instead.
fn locate_slots(operands: &mut [Operand], frame: &Frame) {
    for index in 0..operands.len() {
        let Operand::Slot { slot, offset } = operands[index] else { continue };
        let address = frame.address(slot, offset, FRAME_REGISTERS);
        operands[index] = address.base.into();
        match &mut operands[index + 3] {
            Operand::Imm(displacement) | Operand::Symbol { addend: displacement, .. } => {
                *displacement += address.offset
            }
            other => panic!("{other:?} cannot be added to a slot's address"),
        }
    }
}

/// An instruction that combines an immediate into a register.
fn update(form: FormId, value: i64, reg: Reg) -> Inst {
    Inst::form(form, [value.into(), reg.into(), reg.into()])
}

struct Rsp;

impl StackPointer for Rsp {
    const DWARF_NUMBER: u16 = 7;
    const LIMIT_DWARF_NUMBER: u16 = R11.number as u16;
    /// A call touches the word below.
    const MOST_UNTOUCHED: u64 = PROBE_INTERVAL - 8;

    fn step(bytes: i64) -> (Inst, i64) {
        (update(if bytes < 0 { SUB_Q_IMM } else { ADD_Q_IMM }, bytes.abs(), RSP), bytes)
    }

    fn touch() -> Inst {
        Inst::form(OR_Q_IMM_M, [Operand::Imm(0)].into_iter().chain(memory(RSP, 0)))
    }

    fn set_limit(bytes_below: u64, out: &mut Expansion) {
        out.push(load_effective(R11, RSP, -bytes_below.cast_signed()));
    }

    fn branch_unless_at_limit(label: Operand, out: &mut Expansion) {
        out.push(Inst::form(CMP_Q, [R11.into(), RSP.into()]));
        out.push(Inst::form(JUMP_IF, [NOT_EQUAL.into(), label]));
    }

    fn round_down(alignment: u32, out: &mut Expansion) {
        out.push(update(AND_Q_IMM, -i64::from(alignment), RSP));
    }

    fn set_base_pointer() -> Inst {
        Inst::form(MOV_Q, [RSP.into(), BASE_POINTER.into()])
    }
}

fn dwarf(reg: Reg) -> u16 {
    [0, 2, 1, 3, 7, 6, 4, 5].get(usize::from(reg.number)).copied().unwrap_or(reg.number.into())
}

fn frame_address_is(reg: Reg, offset: u64, out: &mut Expansion) {
    out.unwind(UnwindStep::FrameAddress { register: dwarf(reg), offset: offset as u32 });
}

/// The registers that are pushed after any frame pointer, in order.
fn pushed(frame: &Frame) -> impl DoubleEndedIterator<Item = Reg> {
    frame.saves.saved.registers(RegClass::General, 16)
}

impl CpuTarget for Emitter<'_> {
    fn stack_alignment(&self) -> u32 {
        16
    }

    fn loop_alignment(&self) -> Option<u32> {
        (self.cpu.options.code.optimization == Optimization::Speed).then_some(16)
    }

    fn register_file(&self, _function: &Function, shape: FrameShape) -> RegisterFile {
        let reserved_if = |reserved: bool, reg: Reg| if reserved { reg.units() } else { Units::EMPTY };
        let reserved = reserved_if(shape.frame_pointer, RBP) | reserved_if(shape.base_pointer(), BASE_POINTER);
        RegisterFile {
            word_bytes: 8,
            allocatable: (GENERAL | VECTOR) & !reserved,
            callee_saved: CALLEE_SAVED,
            order: ORDER,
        }
    }

    fn frame_registers(&self) -> FrameRegisters {
        FRAME_REGISTERS
    }

    fn copy(&self, to: Reg, from: Reg) -> Inst {
        Inst::form(self.moves(to.class)[0], [from.into(), to.into()])
    }

    fn spill(&self, slot: SlotId, offset: i32, from: Reg) -> Inst {
        Inst::form(
            self.moves(from.class)[1],
            [from.into()].into_iter().chain(memory(Operand::Slot { slot, offset }, 0)),
        )
    }

    fn reload(&self, to: Reg, slot: SlotId, offset: i32) -> Inst {
        Inst::form(self.moves(to.class)[2], memory(Operand::Slot { slot, offset }, 0).into_iter().chain([to.into()]))
    }

    fn save_area(&self, _function: &Function, shape: FrameShape, mut saved: Units) -> SaveArea {
        if shape.base_pointer() {
            saved |= BASE_POINTER.units();
        }
        if shape.frame_pointer {
            saved = saved & !RBP.units();
        }
        let bytes = 8 * (1 + u32::from(shape.frame_pointer) + saved.0.count_ones());
        SaveArea { saved, bytes, scalable_bytes: 0, frame_pointer: shape.frame_pointer.then_some(16) }
    }

    fn prologue(&self, frame: &Frame, out: &mut Expansion) {
        let has_frame_pointer = frame.shape.frame_pointer;
        let mut depth = 8;
        for reg in has_frame_pointer.then_some(RBP).into_iter().chain(pushed(frame)) {
            out.push(Inst::form(PUSH, [reg.into()]));
            depth += 8;
            if !has_frame_pointer || reg == RBP {
                out.unwind(UnwindStep::FrameOffset(depth as u32));
            }
            out.unwind(UnwindStep::Saved { register: dwarf(reg), offset: -(depth as i32) });
            if has_frame_pointer && reg == RBP {
                out.push(self.copy(RBP, RSP));
                frame_address_is(RBP, depth, out);
            }
        }
        allocate_slots::<Rsp>(frame, out);
    }

    fn epilogue(&self, frame: &Frame, exit: Inst, out: &mut Expansion) {
        let has_frame_pointer = frame.shape.frame_pointer;
        let mut depth = u64::from(frame.saves.bytes);
        if frame.shape.dynamic || frame.shape.realign.is_some() {
            out.push(if depth == 16 { self.copy(RSP, RBP) } else { load_effective(RSP, RBP, 16 - depth as i64) });
        } else {
            release_slots::<Rsp>(frame, out);
        }
        for reg in pushed(frame).rev().chain(has_frame_pointer.then_some(RBP)) {
            out.push(Inst::form(POP, [reg.into()]));
            depth -= 8;
            if !has_frame_pointer {
                out.unwind(UnwindStep::FrameOffset(depth as u32));
            } else if reg == RBP {
                frame_address_is(RSP, depth, out);
            }
        }
        out.push(exit);
    }

    fn expand(&self, mut inst: Inst, frame: &Frame, out: &mut Expansion) {
        if self.expand_in_place(std::slice::from_mut(&mut inst), frame) {
            return out.push(inst);
        }
        // The stack pointer stays as aligned as the prologue left it, for the sake of outgoing arguments.
        out.push(Inst::form(SUB_Q, [inst.operands[0], RSP.into(), RSP.into()]));
        frame.shape.realign.into_iter().for_each(|alignment| Rsp::round_down(alignment, out));
    }

    fn expand_in_place(&self, insts: &mut [Inst], frame: &Frame) -> bool {
        for inst in insts {
            match inst.opcode {
                Opcode::Jump => inst.opcode = Opcode::Form(JUMP),
                Opcode::Expand(form) if form == ALLOCATE.0 => return false,
                _ => locate_slots(&mut inst.operands, frame),
            }
        }
        true
    }

    /// A jump through a table is `notrack`.
    fn landing_pad(&self, arrival: Arrival) -> Option<Inst> {
        let is_checked = self.cpu.options.code.hardening.landing_pads && arrival != Arrival::JumpTable;
        is_checked.then(|| Inst::form(ENDBR64, []))
    }

    fn exception_moves(&self) -> [Inst; 2] {
        let result = Reg::general(exceptions::register(Arch::X86_64));
        [Inst::form(MOV_L_IMM, [Operand::Imm(0), result.into()]), self.copy(result, Reg::general(0))]
    }

    fn invert_branch(&self, branch: &mut Inst) -> bool {
        FORMS.invert_branch(branch)
    }

    fn combine(&self, insts: &mut Vec<Inst>) {
        peephole::improve(insts);
    }

    fn complete(&self, insts: &mut Vec<Inst>) {
        if self.uses_upper_halves {
            peephole::clear_upper_halves(insts);
        }
    }

    fn encode(&self, code: &Code, buffer: &mut CodeBuffer) -> Result<(), CodegenError> {
        code.write(buffer, |inst, buffer| FORMS.write(inst, code, buffer))
    }
}
