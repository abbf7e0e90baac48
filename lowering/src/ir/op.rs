//! What instructions do. Arithmetic works alike on scalars and, lane by lane, on vectors.

use std::sync::Arc;

use vcc_frontend::intrinsics::IntrinsicId;

use super::{InlineAsm, Scalar, Signature};
use crate::Name;

/// Each variant's comment lists its arguments, then its results.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Unary(UnaryOp),
    /// Both operands and the result have one type.
    Binary(BinaryOp),
    /// `a, b, c → a * b + c`, rounded once.
    Fma,
    /// `a, b, c → a * b + c`, rounded once where the target has the instruction and twice elsewhere.
    MulAdd,
    /// Converts to the result's type.
    Cast(CastOp),
    /// The result has the type [`Type::comparison`](super::Type::comparison).
    IntCompare(IntCondition),
    FloatCompare(FloatCondition),
    /// `bool, if_true, if_false`, where the alternatives have any type.
    Select,
    /// `pointer, bytes`: an address in the same object. `bytes` is an integer as wide as the pointer.
    PtrAdd,

    /// `scalar →` a fixed or scalable vector with it in every lane.
    Splat,
    /// One scalar for each lane `→ vector`.
    Build,
    /// `vector → scalar`.
    Extract(u16),
    /// `vector, scalar → vector`.
    Insert(u16),
    /// `a, b →` for each index, that lane of `a` followed by `b`. The operands have one type; the result has as many
    /// lanes as the mask, so this also takes halves and concatenates.
    Shuffle(Arc<[ShuffleLane]>),
    /// `parts → tuple`.
    TupleMake,
    /// `tuple → part`.
    TupleGet(u8),
    /// `→ i64`: the SVE vector length in units of 128 bits.
    VectorScale,

    /// `address → value`.
    Load(Access),
    /// `address, value`.
    Store(Access),
    /// `destination, source, bytes`. The regions are the same or do not overlap.
    MemCopy(Access),
    /// `destination, i8, bytes`.
    MemSet(Access),
    /// `address → value`.
    AtomicLoad(Ordering),
    /// `address, value`.
    AtomicStore(Ordering),
    /// `address, operand →` the old value.
    AtomicUpdate(AtomicOp, Ordering),
    /// `address, expected, new →` the old value. It never fails spuriously.
    CompareExchange(Ordering),
    Fence(Ordering),
    /// `address`. Locality runs from 0 (none) to 3 (keep in every cache).
    Prefetch {
        write: bool,
        locality: u8,
    },

    /// `bytes → pointer`: stack memory that lasts until a `StackRestore` or the return.
    DynamicAlloc {
        align: u32,
    },
    /// `→ pointer`.
    StackSave,
    /// `pointer`.
    StackRestore,
    /// `address`: initialises the `va_list` there.
    VaStart,
    /// `→ pointer`: the stack pointer just before the call of this function, which `Location::Stack` counts from.
    /// A variadic function on 32-bit ARM keeps r0 to r3 in the sixteen bytes below it.
    StackArguments,
    /// `→ pointer`.
    FrameAddress,
    /// `→ pointer`.
    ReturnAddress,
    /// `→ pointer`.
    ThreadPointer,

    /// `callee, arguments → results`. A direct call's callee is a [`Constant::Address`](super::Constant::Address).
    Call(Arc<Signature>),
    /// `inputs → outputs`.
    InlineAsm(Arc<InlineAsm>),
    Trap,
    /// An operation with no generic meaning, which the target's tables select by name and types. Its immediates are
    /// constant arguments.
    Target(Name, Effects),
    /// A call of an intrinsic, written in the function `origin`, whose immediates come from that function's parameters.
    /// It is expanded once inlining has made them constants, so no back end sees one.
    Intrinsic {
        id: IntrinsicId,
        origin: Name,
    },
}

/// A lane of the concatenated operands, or `None` for any value.
pub type ShuffleLane = Option<u16>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Neg,
    Not,
    /// Wraps for the most negative number.
    Abs,
    /// Gives the width for zero, as does `Ctz`.
    Clz,
    Ctz,
    Popcount,
    ByteSwap,
    BitReverse,
    FNeg,
    FAbs,
    Sqrt,
    Floor,
    Ceil,
    RoundToZero,
    RoundToEven,
}

/// Integer operations wrap, unless the instruction has [`Inst::no_signed_wrap`](super::Inst::no_signed_wrap).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    SMulHigh,
    UMulHigh,
    SDiv,
    UDiv,
    SRem,
    URem,
    And,
    Or,
    Xor,
    /// A shift by the width or more gives an unspecified value.
    Shl,
    LShr,
    AShr,
    /// The count is taken modulo the width.
    RotateRight,
    SMin,
    SMax,
    UMin,
    UMax,
    SAddSat,
    UAddSat,
    SSubSat,
    USubSat,
    FAdd,
    FSub,
    FMul,
    FDiv,
    CopySign,
}

impl UnaryOp {
    pub fn is_float(self) -> bool {
        use UnaryOp::*;
        matches!(self, FNeg | FAbs | Sqrt | Floor | Ceil | RoundToZero | RoundToEven)
    }
}

impl BinaryOp {
    pub fn is_float(self) -> bool {
        use BinaryOp::*;
        matches!(self, FAdd | FSub | FMul | FDiv | CopySign)
    }

    pub fn is_division(self) -> bool {
        use BinaryOp::*;
        matches!(self, SDiv | UDiv | SRem | URem)
    }

    /// Whether the operands are read as two's complement numbers.
    pub fn is_signed(self) -> bool {
        use BinaryOp::*;
        matches!(self, SMulHigh | SDiv | SRem | AShr | SMin | SMax | SAddSat | SSubSat)
    }

    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(
            self,
            Add | Mul
                | SMulHigh
                | UMulHigh
                | And
                | Or
                | Xor
                | SMin
                | SMax
                | UMin
                | UMax
                | SAddSat
                | UAddSat
                | FAdd
                | FMul
        )
    }
}

/// All but `Bitcast` keep the number of lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CastOp {
    Trunc,
    ZExt,
    SExt,
    FTrunc,
    FExt,
    /// Rounds toward zero; a value out of range gives an unspecified result.
    FToS,
    FToU,
    SToF,
    UToF,
    /// As a store of one type and a load of the other, of the same size. Also converts pointers to and from integers.
    Bitcast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntCondition {
    Eq,
    Ne,
    SLt,
    SLe,
    SGt,
    SGe,
    ULt,
    ULe,
    UGt,
    UGe,
}

impl IntCondition {
    pub fn negated(self) -> IntCondition {
        use IntCondition::*;
        [Ne, Eq, SGe, SGt, SLe, SLt, UGe, UGt, ULe, ULt][self as usize]
    }

    /// The condition that gives the same result for exchanged operands.
    pub fn swapped(self) -> IntCondition {
        use IntCondition::*;
        [Eq, Ne, SGt, SGe, SLt, SLe, UGt, UGe, ULt, ULe][self as usize]
    }

    pub fn is_signed(self) -> bool {
        use IntCondition::*;
        matches!(self, SLt | SLe | SGt | SGe)
    }

    pub fn is_equality(self) -> bool {
        matches!(self, IntCondition::Eq | IntCondition::Ne)
    }

    /// The same relation between unsigned numbers.
    pub fn unsigned(self) -> IntCondition {
        use IntCondition::*;
        [Eq, Ne, ULt, ULe, UGt, UGe, ULt, ULe, UGt, UGe][self as usize]
    }

    /// The same relation between signed numbers.
    pub fn signed(self) -> IntCondition {
        use IntCondition::*;
        [Eq, Ne, SLt, SLe, SGt, SGe, SLt, SLe, SGt, SGe][self as usize]
    }

    /// Whether two bit patterns of type `lane` are in this relation.
    pub fn holds(self, lane: Scalar, left: u128, right: u128) -> bool {
        let order = if self.is_signed() { lane.signed(left).cmp(&lane.signed(right)) } else { left.cmp(&right) };
        match self.unsigned() {
            IntCondition::Eq => order.is_eq(),
            IntCondition::ULt => order.is_lt(),
            IntCondition::ULe => order.is_le(),
            IntCondition::UGt => order.is_gt(),
            IntCondition::UGe => order.is_ge(),
            _ => order.is_ne(),
        }
    }
}

/// With a NaN operand, the `O` conditions are false and the `U` conditions true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatCondition {
    OEq,
    ONe,
    OLt,
    OLe,
    OGt,
    OGe,
    Ordered,
    UEq,
    UNe,
    ULt,
    ULe,
    UGt,
    UGe,
    Unordered,
}

impl FloatCondition {
    pub fn negated(self) -> FloatCondition {
        use FloatCondition::*;
        [UNe, UEq, UGe, UGt, ULe, ULt, Unordered, ONe, OEq, OGe, OGt, OLe, OLt, Ordered][self as usize]
    }

    /// The condition that gives the same result for exchanged operands.
    pub fn swapped(self) -> FloatCondition {
        use FloatCondition::*;
        [OEq, ONe, OGt, OGe, OLt, OLe, Ordered, UEq, UNe, UGt, UGe, ULt, ULe, Unordered][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// In bytes.
    pub align: u32,
    pub volatile: bool,
    /// The scalar type that the object must have (C17 6.5p7), so that accesses with different ones do not overlap.
    /// `None` may alias anything: characters, vectors, aggregates, bit-fields, union members and `may_alias` types.
    pub effective_type: Option<Scalar>,
}

impl Access {
    pub fn aligned(align: u32) -> Access {
        Access { align, volatile: false, effective_type: None }
    }

    /// The access of a part that starts `offset` bytes further on.
    pub fn at_offset(self, offset: u64) -> Access {
        Access { align: self.align.min(1 << offset.trailing_zeros().min(31)), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Exchange,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
}

/// What an instruction does besides computing its results, from the freest to the most constrained.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Effects {
    /// May be merged, moved and removed. Division can still trap, so it is not run where it was not asked for.
    Pure,
    /// Reads memory; may be removed when unused.
    Reads,
    /// Reads and writes memory or other state; stays, and keeps its order.
    Writes,
    /// As `Writes`, and threads of a GPU meet at it: the conditions under which it runs must not change.
    Convergent,
}

impl Op {
    /// Whether each lane of the result depends only on the same lane of the operands.
    pub fn is_lanewise(&self) -> bool {
        match self {
            Op::Cast(op) => *op != CastOp::Bitcast,
            _ => matches!(
                self,
                Op::Unary(_) | Op::Binary(_) | Op::Fma | Op::MulAdd | Op::IntCompare(_) | Op::FloatCompare(_)
            ),
        }
    }

    #[inline]
    pub fn effects(&self) -> Effects {
        use Op::*;
        match self {
            Unary(_) | Binary(_) | Fma | MulAdd | Cast(_) | IntCompare(_) | FloatCompare(_) | Select | PtrAdd => {
                Effects::Pure
            }
            Splat | Build | Extract(_) | Insert(_) | Shuffle(_) | TupleMake | TupleGet(_) | VectorScale => {
                Effects::Pure
            }
            StackArguments | FrameAddress | ReturnAddress | ThreadPointer => Effects::Pure,
            Load(access) if !access.volatile => Effects::Reads,
            InlineAsm(asm) => asm.effects(),
            Target(_, effects) => *effects,
            _ => Effects::Writes,
        }
    }
}
