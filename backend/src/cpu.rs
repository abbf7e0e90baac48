//! What a CPU back end supplies so that selected machine IR can be allocated, given a frame and laid out.

use index_vec::IndexVec;

use crate::CodegenError;
use crate::code::{CodeBuffer, UnwindStep};
use crate::emit::Code;
use crate::frame::{Frame, FrameRegisters, FrameShape, SaveArea};
use crate::mir::{Function, Inst, Opcode, Operand, Reg, SlotId, Units, UnwindId};

/// The registers that one function may use.
#[derive(Clone, Copy, Debug)]
pub struct RegisterFile {
    /// The size of a general register.
    pub word_bytes: u32,
    pub allocatable: Units,
    /// Registers that cost a save and a restore once the function writes to them.
    pub callee_saved: Units,
    /// Every unit, most preferred first. Callee-saved units are tried after the others wherever they appear.
    pub order: &'static [u8],
}

/// The instructions that replace a pseudo-instruction or make up a prologue or epilogue.
#[derive(Debug, Default)]
pub struct Expansion {
    pub insts: Vec<Inst>,
    pub(crate) unwind: IndexVec<UnwindId, UnwindStep>,
    pub(crate) label_count: u32,
}

impl Expansion {
    pub fn push(&mut self, inst: Inst) {
        self.insts.push(inst);
    }

    pub fn unwind(&mut self, step: UnwindStep) {
        let step = self.unwind.push(step);
        self.push(Inst::new(Opcode::Unwind(step), []));
    }

    pub fn new_label(&mut self) -> Operand {
        self.label_count += 1;
        Operand::Label(self.label_count - 1)
    }

    pub fn place(&mut self, label: Operand) {
        self.push(Inst::new(Opcode::Label, [label]));
    }
}

/// The kind of indirect branch that may arrive somewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    Call,
    /// A computed `goto`, or the second return of `setjmp`.
    Jump,
    JumpTable,
}

/// A CPU with its features chosen. No instruction that `copy`, `spill`, `reload` or `expand` adds may change the flags.
pub trait CpuTarget {
    /// The alignment of the stack pointer at a call. Spill slots are never aligned to more than this.
    fn stack_alignment(&self) -> u32;

    fn is_big_endian(&self) -> bool {
        false
    }

    /// The alignment, in bytes, that pays for the top of an innermost loop.
    fn loop_alignment(&self) -> Option<u32> {
        None
    }

    /// For how many instructions a register is best left idle after its last use, so that `combine` can move a later
    /// load up past that use.
    fn reuse_distance(&self) -> u32 {
        0
    }

    /// Leaves out the frame and base pointers if `shape` needs them, and any register that `expand` uses as scratch.
    fn register_file(&self, function: &Function, shape: FrameShape) -> RegisterFile;

    fn frame_registers(&self) -> FrameRegisters;

    /// Copies between two registers of one class.
    fn copy(&self, to: Reg, from: Reg) -> Inst;

    /// Stores all of `from`'s class at a `Slot` operand.
    fn spill(&self, slot: SlotId, offset: i32, from: Reg) -> Inst;

    fn reload(&self, to: Reg, slot: SlotId, offset: i32) -> Inst;

    /// Decides how the prologue saves `written`, the callee-saved units that the body writes, and the return address.
    fn save_area(&self, function: &Function, shape: FrameShape, written: Units) -> SaveArea;

    fn prologue(&self, frame: &Frame, out: &mut Expansion);

    /// Appends the epilogue and then `exit`, a return or a tail call, which it may merge into the epilogue.
    /// Its unwind steps hold only as far as `exit`.
    fn epilogue(&self, frame: &Frame, exit: Inst, out: &mut Expansion);

    /// Appends the forms for an `Expand`, a `Jump`, or any instruction with a `Slot` operand, whatever its offset.
    fn expand(&self, inst: Inst, frame: &Frame, out: &mut Expansion);

    /// Does the work of `expand` for a whole block, if each instruction becomes just one. If not, it returns false, and
    /// may have done some.
    fn expand_in_place(&self, _insts: &mut [Inst], _frame: &Frame) -> bool {
        false
    }

    /// The instruction that must stand where such a branch arrives, if branches are checked.
    fn landing_pad(&self, _arrival: Arrival) -> Option<Inst> {
        None
    }

    /// For a call that catches exceptions: the instructions that set its last result to zero, and to the exception
    /// that the unwinder delivers.
    fn exception_moves(&self) -> [Inst; 2] {
        unreachable!("this target has no call that catches exceptions")
    }

    /// Makes a conditional branch test the opposite condition, or returns false and leaves it alone.
    fn invert_branch(&self, branch: &mut Inst) -> bool;

    /// Improves a block's final instructions, for instance by pairing loads.
    fn combine(&self, _insts: &mut Vec<Inst>) {}

    /// Adds what a block's final instructions need at every level of optimisation.
    fn complete(&self, _insts: &mut Vec<Inst>) {}

    /// Prints and encodes the function, through `Code::write`.
    fn encode(&self, code: &Code, buffer: &mut CodeBuffer) -> Result<(), CodegenError>;
}
