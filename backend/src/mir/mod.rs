//! The machine IR that AArch64, ARM and x86-64 share.
//!
//! Selection produces it in SSA form: each virtual register has one definition, which dominates its uses, and blocks
//! take parameters. A two-address instruction defines a new register `Tied` to an input.
//!
//! The flags are not allocated. Everything that the allocator inserts leaves them alone, so they may live between any
//! two instructions of a block that selection emitted for each other.
//!
//! A block ends in one of:
//! - a `Jump`;
//! - an instruction that may branch to the block it names, then a `Jump` without arguments;
//! - a branch that names a jump table, or the function's one `Kind::IndirectJump`;
//! - an instruction of `Kind::Exit`, or anything that does not return.

mod cfg;
mod inst;
mod register;
mod trace;

use std::fmt;
use std::sync::Arc;

use index_vec::IndexVec;
use smallvec::SmallVec;
use vcc_lowering::ir;
use vcc_lowering::options::Hardening;

pub use self::cfg::{Cfg, Loop, LoopId};
pub use self::inst::{Constraint, Inst, Kind, Numbers, Opcode, Operand, Operands, Role, Virtual};
pub use self::register::{Bank, Clobbers, Reg, RegClass, Units};
pub use self::trace::Trace;

index_vec::define_index_type! { pub struct BlockId = u32; DEBUG_FORMAT = "block{}"; }
index_vec::define_index_type! { pub struct SlotId = u32; DEBUG_FORMAT = "slot{}"; }
index_vec::define_index_type! { pub struct SymbolId = u32; }
index_vec::define_index_type! { pub struct ConstantId = u32; }
index_vec::define_index_type! { pub struct JumpTableId = u32; }
index_vec::define_index_type! { pub struct ClobbersId = u32; }
index_vec::define_index_type! { pub struct AsmId = u32; }
index_vec::define_index_type! { pub struct UnwindId = u32; }

/// A row of the target's form table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FormId(pub u16);

/// A virtual register, which knows its class.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VReg(u32);

impl VReg {
    /// A dense number, below `Function::vreg_count`.
    pub fn index(self) -> usize {
        (self.0 >> 4) as usize
    }

    pub fn class(self) -> RegClass {
        RegClass::ALL[(self.0 & 15) as usize]
    }

    pub fn read(self) -> Virtual {
        Virtual::new(self, Role::Use)
    }

    pub fn def(self) -> Virtual {
        Virtual::new(self, Role::Def)
    }

    pub fn early_def(self) -> Virtual {
        Virtual::new(self, Role::EarlyDef)
    }
}

impl fmt::Debug for VReg {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "%{}", self.index())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    pub params: SmallVec<[VReg; 2]>,
    pub insts: Vec<Inst>,
    /// Whether the block is expected to run rarely. Blocks reached only from cold ones need not say so.
    pub cold: bool,
    /// Its final jump stays even if it leads to the next block, so that a debugger can stop there.
    pub keeps_jump: bool,
}

/// A piece of the stack frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Fixed {
        size: u64,
        align: u32,
    },
    /// `size` bytes per 128 bits of vector length.
    Scalable {
        size: u32,
    },
    /// The caller's stack arguments, starting at the stack pointer's value before the call.
    Incoming,
    /// The stack arguments of this function's calls, starting at the stack pointer.
    Outgoing,
    /// The first byte above the outgoing arguments: the result of an `alloca` that has just lowered the stack pointer.
    Dynamic,
}

/// Read-only bytes that instructions load or take the address of.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub bytes: SmallVec<[u8; 16]>,
    pub align: u32,
}

/// An inline assembly statement, whose operands are those of its instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlineAsm {
    pub source: Arc<ir::InlineAsm>,
    /// For each output and then each input, the index of its first operand in the instruction, and its type.
    pub operands: Vec<(u8, ir::Type)>,
}

/// What selection learnt about the frame, beyond its slots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameNeeds {
    /// The size of the largest set of stack arguments that a call passes.
    pub outgoing_bytes: u32,
    /// The body moves the stack pointer.
    pub dynamic: bool,
    /// The body or the options ask for a frame pointer.
    pub frame_pointer: bool,
    /// Bytes that the prologue claims directly below the incoming arguments, before it saves anything.
    pub pushed_argument_bytes: u32,
    /// Decides which registers the function preserves.
    pub convention: ir::Convention,
    pub hardening: Hardening,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Function {
    /// The entry block is the first; nothing branches to it.
    pub blocks: IndexVec<BlockId, Block>,
    pub slots: IndexVec<SlotId, Slot>,
    /// For the slots that came from the IR, which are the first.
    pub exposures: IndexVec<SlotId, ir::Exposure>,
    pub symbols: IndexVec<SymbolId, ir::Symbol>,
    pub constants: IndexVec<ConstantId, Constant>,
    pub jump_tables: IndexVec<JumpTableId, Vec<BlockId>>,
    /// The blocks that a computed `goto` may reach. They take no parameters.
    pub address_taken: IndexVec<ir::LabelId, BlockId>,
    pub clobbers: IndexVec<ClobbersId, Clobbers>,
    pub inline_asm: IndexVec<AsmId, InlineAsm>,
    pub frame: FrameNeeds,
    /// Some load or store must keep its size and its place, so none may be merged with another.
    pub has_volatile_access: bool,
    pub trace: Option<Arc<Trace>>,
    /// Whether time is to be spent on good code.
    pub is_optimized: bool,
    /// After global allocation, the slot of each virtual register that has one, by its index.
    pub spill_homes: Vec<Option<SlotId>>,
    vreg_count: u32,
    /// The classes of the virtual registers, as bits.
    classes: u16,
}

impl Function {
    pub const ENTRY: BlockId = BlockId::from_raw_unchecked(0);

    pub fn new_vreg(&mut self, class: RegClass) -> VReg {
        self.vreg_count += 1;
        self.classes |= 1 << class as u16;
        VReg((self.vreg_count - 1) << 4 | class as u32)
    }

    pub fn vreg_count(&self) -> usize {
        self.vreg_count as usize
    }

    /// Whether a virtual register of this class has been made.
    pub fn has_class(&self, class: RegClass) -> bool {
        self.classes >> class as u16 & 1 != 0
    }

    /// Whether some operand names a register of this class.
    pub fn uses_class(&self, class: RegClass) -> bool {
        let mut operands = self.blocks.iter().flat_map(|block| &block.insts).flat_map(Inst::virtuals);
        self.has_class(class) && operands.any(|(_, operand)| operand.class == class)
    }

    pub fn symbol_operand(&mut self, symbol: ir::Symbol, addend: i64) -> Operand {
        Operand::Symbol { symbol: self.symbols.push(symbol), addend }
    }

    /// The operand that says an instruction destroys these registers.
    pub fn clobbers_operand(&mut self, clobbers: Clobbers) -> Operand {
        let known = self.clobbers.position(|known| *known == clobbers);
        Operand::Clobbers(known.unwrap_or_else(|| self.clobbers.push(clobbers)))
    }
}
