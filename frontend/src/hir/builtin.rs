//! Built-in operations that are neither operators nor target intrinsics.

use super::{BinaryOp, ExprId, IntType, Type};

/// An operation on a list of arguments. Its result is converted to the node's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    // On one integer of any width.
    CountLeadingZeros,
    CountTrailingZeros,
    CountLeadingSignBits,
    FindFirstSet,
    PopCount,
    Parity,
    ByteSwap,
    BitReverse,
    /// `(value, count)`, both of one type.
    RotateLeft,
    RotateRight,
    /// `(a, b, pointer)`: stores the exact result of integers of any types as `result`; yields whether it did not fit.
    Overflow {
        op: BinaryOp,
        result: IntType,
    },

    // On integers, floats or vectors of them, all of one type.
    Abs,
    /// Of floats, as `fmin` and `fmax`.
    Min,
    Max,
    SaturatingAdd,
    SaturatingSubtract,
    /// Never sets `errno`.
    Sqrt,
    Fma,
    CopySign,
    Round(Rounding),
    /// Combines the lanes of one vector.
    Reduce(Reduction),
    /// `(mask, a, b)`: the lanes of `a` where the integer vector `mask` is not zero, else those of `b`.
    Select,
    /// Tests one float.
    Test(FloatTest),
    /// `(nan, infinite, normal, subnormal, zero, value)`.
    FpClassify,

    /// `(destination, source, size)`; yields the destination.
    MemCopy,
    MemMove,
    /// `(destination, byte, size)`; yields the destination.
    MemSet,
    /// `(size)`: lives until the function returns.
    Alloca {
        align: u32,
    },
    /// `(address)`.
    Prefetch {
        is_write: bool,
        locality: u8,
    },

    /// `(value, expected)`; yields the value.
    Expect,
    Unreachable,
    Trap,
    DebugTrap,
    /// Of the function this many calls up.
    FrameAddress(u32),
    ReturnAddress(u32),
    ThreadPointer,

    /// `(list)`. Each of these takes the address of the `va_list` object; `va_end` does nothing.
    VaStart,
    /// `(list)`; yields the next argument, of the node's type.
    VaArg,
    /// `(destination, source)`.
    VaCopy,
    /// CUDA's `printf`: `(format, promoted arguments…)`.
    DevicePrintf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Floor,
    Ceil,
    Trunc,
    /// Ties away from zero.
    Round,
    RoundEven,
    Rint,
    NearbyInt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Add,
    Multiply,
    And,
    Or,
    Xor,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatTest {
    IsNan,
    IsInfinite,
    /// -1 for negative infinity, 1 for positive infinity, else 0.
    InfinitySign,
    IsFinite,
    IsNormal,
    SignBit,
}

/// An `__atomic_*`, `__c11_atomic_*` or `__sync_*` operation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Atomic {
    pub op: AtomicOp,
    /// The type of the object, and of the values in `arguments`. An addend to a pointer is an integer, in bytes.
    pub ty: Type,
    /// Sequentially consistent where the source gives no constant.
    pub order: MemoryOrder,
    pub arguments: Vec<ExprId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    /// `(address)`.
    Load,
    /// `(address, value)`.
    Store,
    /// `(address, value)`; yields the old value.
    Exchange,
    /// `(address, address of expected, desired)`: yields whether it stored, and otherwise updates the expected value.
    CompareExchange {
        is_weak: bool,
        failure: MemoryOrder,
    },
    /// `(address, value)`, for `Add`, `Subtract`, `And`, `Or` and `Xor`.
    Modify {
        op: BinaryOp,
        yields_old: bool,
    },
    Nand {
        yields_old: bool,
    },
    Min {
        yields_old: bool,
    },
    Max {
        yields_old: bool,
    },
    ThreadFence,
    SignalFence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryOrder {
    Relaxed,
    /// Also stands for consume.
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}
