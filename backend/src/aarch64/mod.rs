//! The AArch64 back end: what its form tables cannot say.

mod access;
mod codecs;
mod combine;
mod constants;
mod frame;
mod hooks;
mod predicates;
mod registers;
mod select;
mod shuffles;
mod slots;
mod sve;

crate::include_forms!("aarch64");

use vcc_lowering::exceptions;
use vcc_lowering::ir::Convention;
use vcc_lowering::options::Hardening;
use vcc_lowering::target::Arch;

use self::forms::FORMS;
pub use self::select::select;
use crate::CodegenError;
use crate::code::CodeBuffer;
use crate::cpu::{Arrival, CpuTarget, Expansion, RegisterFile};
use crate::emit::{Code, emit_function};
use crate::frame::{Frame, FrameRegisters, FrameShape, SaveArea, fixed_slot_bytes};
use crate::mir::{Constraint, Function, Inst, Opcode, Operand, Reg, RegClass, SlotId, Units, Virtual};

pub fn emit(function: Function, buffer: &mut CodeBuffer) -> Result<(), CodegenError> {
    if competes_for_scratch(&function) {
        return Err(CodegenError::new(
            "an asm operand cannot be in x16 in a function with pooled constants, SVE values or a large frame",
        ));
    }
    let cpu = AArch64 {
        convention: function.frame.convention,
        hardening: function.frame.hardening,
        may_merge_accesses: !function.has_volatile_access,
    };
    emit_function(function, &cpu, buffer)
}

/// Whether inline assembly wants an operand in the scratch register, which the moves around it might need as well.
fn competes_for_scratch(function: &Function) -> bool {
    /// Every load and store reaches this far from its base.
    const ALWAYS_IN_REACH: u64 = 256;
    let operands = || function.blocks.iter().flat_map(|block| &block.insts).flat_map(Inst::virtuals);
    let is_scratch = |(_, operand): (_, Virtual)| {
        operand.class == RegClass::General && operand.constraint == Constraint::Fixed(registers::SCRATCH.number)
    };
    !function.inline_asm.is_empty()
        && operands().any(is_scratch)
        && (!function.constants.is_empty()
            || function.frame.dynamic
            || fixed_slot_bytes(function) > ALWAYS_IN_REACH
            || operands().any(|(_, operand)| operand.class.is_scalable()))
}

struct AArch64 {
    convention: Convention,
    hardening: Hardening,
    may_merge_accesses: bool,
}

impl CpuTarget for AArch64 {
    fn stack_alignment(&self) -> u32 {
        16
    }

    fn reuse_distance(&self) -> u32 {
        4
    }

    fn register_file(&self, _: &Function, shape: FrameShape) -> RegisterFile {
        registers::register_file(self.convention, shape)
    }

    fn frame_registers(&self) -> FrameRegisters {
        registers::FRAME_REGISTERS
    }

    fn copy(&self, to: Reg, from: Reg) -> Inst {
        let form = match to.class {
            RegClass::General => forms::MOV_X,
            RegClass::ScalableVector => forms::MOV_Z,
            RegClass::ScalablePredicate => forms::MOV_P,
            _ => forms::MOV_16B,
        };
        Inst::form(form, [to.into(), from.into()])
    }

    fn spill(&self, slot: SlotId, offset: i32, from: Reg) -> Inst {
        Inst::form(access::store_form(from.class), [from.into(), Operand::Slot { slot, offset }, Operand::Imm(0)])
    }

    fn reload(&self, to: Reg, slot: SlotId, offset: i32) -> Inst {
        Inst::form(access::load_form(to.class), [to.into(), Operand::Slot { slot, offset }, Operand::Imm(0)])
    }

    fn save_area(&self, function: &Function, shape: FrameShape, written: Units) -> SaveArea {
        frame::save_area(function, shape, written)
    }

    fn prologue(&self, frame: &Frame, out: &mut Expansion) {
        frame::prologue(frame, self.convention, self.hardening.return_signing, out);
    }

    fn epilogue(&self, frame: &Frame, exit: Inst, out: &mut Expansion) {
        frame::epilogue(frame, self.convention, self.hardening.return_signing, out);
        out.push(exit);
    }

    fn expand(&self, inst: Inst, frame: &Frame, out: &mut Expansion) {
        match inst.opcode {
            Opcode::Jump => out.push(Inst { opcode: Opcode::Form(forms::B), ..inst }),
            Opcode::Expand(form) if form == forms::CONSTANT_W.0 || form == forms::CONSTANT_X.0 => {
                constants::load_integer(
                    inst.operands[0].reg(),
                    inst.operands[1].imm(),
                    form == forms::CONSTANT_X.0,
                    out,
                );
            }
            _ => slots::resolve_slot(inst, frame, out),
        }
    }

    fn landing_pad(&self, arrival: Arrival) -> Option<Inst> {
        let form = if arrival == Arrival::Call { forms::BTI_C } else { forms::BTI_J };
        self.hardening.landing_pads.then(|| Inst::form(form, []))
    }

    fn exception_moves(&self) -> [Inst; 2] {
        let result = Reg::general(exceptions::register(Arch::AArch64));
        [self.copy(result, registers::ZERO), self.copy(result, Reg::general(0))]
    }

    fn invert_branch(&self, branch: &mut Inst) -> bool {
        FORMS.invert_branch(branch)
    }

    fn combine(&self, insts: &mut Vec<Inst>) {
        combine::combine(insts, self.may_merge_accesses);
        sve::combine(insts);
    }

    fn encode(&self, code: &Code, buffer: &mut CodeBuffer) -> Result<(), CodegenError> {
        // A call may also land on the instruction that signs the return address.
        let opcode = |index: usize| code.insts.get(index).map(|inst| inst.opcode);
        let mut skips_next = opcode(0) == Some(Opcode::Form(forms::BTI_C))
            && matches!(opcode(1), Some(Opcode::Form(forms::PACIASP | forms::PACIBSP)));
        code.write(
            buffer,
            |inst, buffer| if std::mem::take(&mut skips_next) { Ok(()) } else { FORMS.write(inst, code, buffer) },
        )
    }
}
