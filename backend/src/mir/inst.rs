//! Machine instructions and their operands.
//!
//! An operand carries its own role and constraint, so the allocator never consults a form table.

use smallvec::SmallVec;
use vcc_lowering::{Name, ir};

use super::{
    AsmId, BlockId, ClobbersId, ConstantId, FormId, JumpTableId, Reg, RegClass, SlotId, SymbolId, UnwindId, VReg,
};

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    /// A row of the target's form table. The form's operands come first, in its order; any that follow (a call's
    /// arguments, results and clobbers) matter only to the allocator.
    Form(FormId),
    /// A sequence private to the target that must stay whole during allocation, such as an atomic loop or a constant
    /// built in several steps. `CpuTarget::expand` turns it into forms.
    Expand(u16),
    /// Inline assembly. The operands are those that its template numbers, then any others.
    InlineAsm(AsmId),
    /// Defines the incoming argument registers, each `Fixed`. Only ever the first instruction of the entry block.
    Parameters,
    /// `def, use` in one bank: the result is another name for the source, or for its `part` of it. If the result's
    /// class is wider, the rest is undefined. It costs no instruction unless the result has more units.
    Copy,
    /// `def, use…`: builds a register of several units from narrower ones, lowest first; `Operand::None` leaves a part
    /// undefined. It costs no instruction when the parts can be computed in place.
    Combine,
    /// `def`: a value whose bits do not matter.
    Undefined,
    /// `block, use…`: the only way to pass block arguments.
    Jump,
    /// Where the prologue goes. Exists only after allocation.
    Prologue,
    /// Ends a block that control never leaves.
    Unreachable,
    /// `label`, and perhaps an alignment: places the label. Exists only after allocation.
    Label,
    /// Describes the effect of the previous instruction to an unwinder. Exists only after allocation.
    Unwind(UnwindId),
}

/// Facts about an instruction that its operands do not show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    #[default]
    Plain,
    /// Has one result and no virtual input, and leaves the flags alone: it may be repeated anywhere, or dropped.
    Rematerializable,
    /// Needs the return address saved and the stack aligned.
    Call,
    /// A call that may return again, like `setjmp`.
    CallReturningTwice,
    /// A call whose last result is the exception that left it, or zero.
    CallCatching,
    /// Leaves the function, by a return or a tail call: the epilogue goes before it. A tail call's operands must be
    /// constrained to registers that the epilogue does not restore.
    Exit,
    /// Goes to a block in `Function::address_taken`. Computed `goto`s jump to one block that holds the only one.
    IndirectJump,
    /// A store that the allocator added.
    Spill,
    /// A load that the allocator added.
    Reload,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    pub opcode: Opcode,
    pub kind: Kind,
    pub origin: ir::Origin,
    pub operands: Operands,
}

/// `SmallVec` itself would clone item by item.
impl Clone for Inst {
    fn clone(&self) -> Inst {
        Inst { operands: Operands::from_slice(&self.operands), ..*self }
    }
}

/// Enough for an x86 instruction that combines memory into a register.
const INLINE_OPERANDS: usize = 6;

pub type Operands = SmallVec<[Operand; INLINE_OPERANDS]>;

/// As `collect`, but reduces to a few stores when the number of operands is known.
#[inline(always)]
fn gather(mut operands: impl Iterator<Item = Operand>) -> Operands {
    let mut first = [Operand::None; INLINE_OPERANDS];
    for count in 0..INLINE_OPERANDS {
        let Some(operand) = operands.next() else { return Operands::from_buf_and_len(first, count) };
        first[count] = operand;
    }
    let mut all = Operands::from_buf(first);
    operands.for_each(|operand| all.push(operand));
    all
}

impl Inst {
    #[inline(always)]
    pub fn new(opcode: Opcode, operands: impl IntoIterator<Item = Operand>) -> Inst {
        Inst { opcode, kind: Kind::Plain, origin: ir::Origin::NONE, operands: gather(operands.into_iter()) }
    }

    #[inline(always)]
    pub fn form(form: FormId, operands: impl IntoIterator<Item = Operand>) -> Inst {
        Inst::new(Opcode::Form(form), operands)
    }

    #[inline]
    pub fn jump(target: BlockId) -> Inst {
        Inst::new(Opcode::Jump, [Operand::Block(target)])
    }

    pub fn with_kind(self, kind: Kind) -> Inst {
        Inst { kind, ..self }
    }

    pub fn as_form(&self) -> Option<FormId> {
        if let Opcode::Form(form) = self.opcode { Some(form) } else { None }
    }

    pub fn is_call(&self) -> bool {
        matches!(self.kind, Kind::Call | Kind::CallReturningTwice | Kind::CallCatching)
    }

    /// The virtual register operands, each with its index among all operands.
    pub fn virtuals(&self) -> impl Iterator<Item = (usize, Virtual)> + '_ {
        self.operands.iter().enumerate().filter_map(|(index, operand)| Some((index, operand.as_virtual()?)))
    }

    /// The first block that the instruction names.
    #[inline]
    pub fn target(&self) -> Option<BlockId> {
        self.operands.iter().find_map(|operand| match operand {
            Operand::Block(block) => Some(*block),
            _ => None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A register still to be chosen. Allocation replaces each with `Reg`.
    Virtual(Virtual),
    /// A physical register. Before allocation, only one that is never allocated, such as the stack pointer.
    Reg(Reg),
    Imm(i64),
    /// A block that this instruction may branch to.
    Block(BlockId),
    /// The address of a block in `Function::address_taken`.
    BlockAddress(ir::LabelId),
    /// A label from `Expansion::new_label`, placed by `Opcode::Label`.
    Label(u32),
    Symbol {
        symbol: SymbolId,
        addend: i64,
    },
    Constant(ConstantId),
    /// See `ir::Constant::Line`.
    Line {
        function: Name,
        index: u32,
    },
    JumpTable(JumpTableId),
    /// An address in the frame, which `CpuTarget::expand` turns into a base register and an offset.
    Slot {
        slot: SlotId,
        offset: i32,
    },
    Clobbers(ClobbersId),
    /// An absent optional operand, such as the index of an x86 address.
    None,
}

impl Operand {
    #[inline]
    pub fn as_virtual(self) -> Option<Virtual> {
        match self {
            Operand::Virtual(operand) => Some(operand),
            _ => None,
        }
    }

    /// The physical register of an operand that is known to be one.
    pub fn reg(self) -> Reg {
        match self {
            Operand::Reg(reg) => reg,
            _ => panic!("{self:?} is not a physical register"),
        }
    }

    /// The value of an operand that is known to be an immediate.
    pub fn imm(self) -> i64 {
        match self {
            Operand::Imm(value) => value,
            _ => panic!("{self:?} is not an immediate"),
        }
    }
}

impl From<Virtual> for Operand {
    fn from(operand: Virtual) -> Operand {
        Operand::Virtual(operand)
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Operand {
        Operand::Reg(reg)
    }
}

impl From<i64> for Operand {
    fn from(value: i64) -> Operand {
        Operand::Imm(value)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Read before any result is written.
    Use,
    /// Written after every input is read, so it may share a register with one.
    Def,
    /// Written while inputs are still needed, so it shares a register with none. Also serves as a scratch register.
    EarlyDef,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constraint {
    /// Any register of the operand's class that has one of these numbers.
    Allowed(Numbers),
    /// The register with this number.
    Fixed(u8),
    /// For a result: the same register as the input with this operand index, whose constraint then governs both.
    /// If the result is a `part`, the input is the whole register and supplies the other parts.
    Tied(u8),
    /// The register this many after the previous operand's: the rest of a consecutive (1) or spaced (2) tuple, whose
    /// first operand is `Allowed`. Each member is a virtual register of its own, and tuples never wrap around.
    Follows(u8),
}

impl Constraint {
    pub const ANY: Constraint = Constraint::allowing(u32::MAX);

    /// Allows the registers whose numbers are the set bits.
    pub const fn allowing(bits: u32) -> Constraint {
        Constraint::Allowed(Numbers(bits.to_le_bytes()))
    }
}

/// A set of register numbers. It is stored unaligned, which makes an [`Operand`] two words rather than three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numbers([u8; 4]);

const _: () = assert!(size_of::<Operand>() <= 16);

impl Numbers {
    pub fn bits(self) -> u32 {
        u32::from_le_bytes(self.0)
    }
}

/// An occurrence of a virtual register in an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Virtual {
    pub vreg: VReg,
    /// The class in which the instruction names the register. It is in the same bank as the register's own class.
    pub class: RegClass,
    /// Where the named register starts within `vreg`, in units: 2 for the high D of a Q. Nonzero only on ARM.
    pub part: u8,
    pub role: Role,
    pub constraint: Constraint,
}

impl Virtual {
    pub fn new(vreg: VReg, role: Role) -> Virtual {
        Virtual { vreg, class: vreg.class(), part: 0, role, constraint: Constraint::ANY }
    }

    pub fn constrained(self, constraint: Constraint) -> Virtual {
        Virtual { constraint, ..self }
    }

    pub fn fixed(self, number: u8) -> Virtual {
        self.constrained(Constraint::Fixed(number))
    }

    pub fn tied(self, operand_index: u8) -> Virtual {
        self.constrained(Constraint::Tied(operand_index))
    }

    /// Names the `index`th register of `class` inside this one.
    pub fn view(self, class: RegClass, index: u8) -> Virtual {
        Virtual { class, part: self.part + index * class.width(), ..self }
    }

    pub fn is_def(self) -> bool {
        self.role != Role::Use
    }
}
