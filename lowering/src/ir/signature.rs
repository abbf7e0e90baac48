//! How a call passes its values, with the calling convention already applied.

use super::Type;

/// A call's signature lists every argument that it passes; a variadic function's lists only the named ones.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub params: Vec<Param>,
    pub results: Vec<Param>,
    pub convention: Convention,
    pub variadic: Option<Variadic>,
    /// The bytes that the arguments take on the stack.
    pub stack_size: u32,
    /// `setjmp` and its kin.
    pub returns_twice: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Convention {
    #[default]
    C,
    /// `aarch64_vector_pcs`: v8 to v23 are preserved whole.
    AArch64Vector,
    /// z8 to z23 and p4 to p15 are preserved.
    Sve,
    /// A `__global__` function.
    Kernel,
}

/// What the named parameters of a variadic function use up, which is where `va_arg` starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variadic {
    pub named_params: u32,
    pub integer_registers: u8,
    pub vector_registers: u8,
    pub stack_bytes: u32,
}

/// One piece of an argument or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    pub ty: Type,
    pub location: Location,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// By the register's number in instruction encodings: `rdi` is 7.
    Integer(u8),
    /// An integer twice the register width. The first register holds the half at the lower address.
    IntegerPair(u8, u8),
    /// `xmm`, `v` or `z`; on 32-bit ARM the number of the `s`, `d` or `q` register, by the value's size.
    /// A tuple takes consecutive registers from here, as it does with `Predicate`.
    Vector(u8),
    Predicate(u8),
    /// By depth in the x87 stack.
    X87(u8),
    /// The offset of the value's first byte from the stack pointer just before the call.
    Stack(u32),
    /// The next PTX `.param`.
    Parameter,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    Plain,
    /// A narrow integer that the sender extends to 32 bits.
    SignExtend,
    ZeroExtend,
    /// A `restrict` pointer.
    NoAlias,
    /// The address where the callee writes an aggregate result.
    ResultAddress {
        size: u32,
        align: u32,
    },
    /// The value is a pointer. The call copies the bytes there to the location; the callee gets the copy's address.
    /// `align` is the copy's. On a CPU the source may be less aligned.
    ByValue {
        size: u32,
        align: u32,
    },
    /// The first of this many pieces that were one tuple before flattening.
    TupleStart(u8),
    /// The last result of a call that [catches exceptions](crate::exceptions).
    Exception,
}
