//! The words of the IR's text form, shared by the printer and the parser.

use super::{
    AddressSpace, AtomicOp, BinaryOp, CastOp, Convention, Effects, FloatCondition, Inlining, IntCondition, Linkage, Op,
    Ordering, Scalar, SymbolKind, TlsModel, UnaryOp, Visibility,
};

/// A type whose values, or those of them without data, are each one word.
pub(super) trait Spelled: Clone + PartialEq + 'static {
    const WORDS: &[(Self, &str)];

    fn word(&self) -> &'static str {
        Self::WORDS.iter().find(|(value, _)| value == self).expect("the table lists every variant").1
    }

    fn from_word(word: &str) -> Option<Self> {
        Self::WORDS.iter().find(|(_, known)| *known == word).map(|(value, _)| value.clone())
    }
}

macro_rules! spell {
    ($($ty:ident { $($variant:ident $(($data:path))? $word:literal)* })*) => {
        $(impl Spelled for $ty {
            const WORDS: &[(Self, &str)] = &[$(($ty::$variant $(($data))?, $word)),*];
        })*
    };
}

spell! {
    Scalar {
        Bool "i1" I8 "i8" I16 "i16" I32 "i32" I64 "i64" I128 "i128" F16 "f16" Bf16 "bf16" F32 "f32" F64 "f64" F80 "f80"
        F128 "f128" Ptr32 "ptr32" Ptr64 "ptr"
    }
    Op {
        Fma "fma" MulAdd "muladd" Select "select" PtrAdd "ptradd" Splat "splat" Build "build" TupleMake "tuplemake"
        VectorScale "vectorscale" StackSave "stacksave" StackRestore "stackrestore" VaStart "vastart"
        StackArguments "stackarguments" FrameAddress "frameaddress" ReturnAddress "returnaddress"
        ThreadPointer "threadpointer" Trap "trap"
    }
    UnaryOp {
        Neg "neg" Not "not" Abs "abs" Clz "clz" Ctz "ctz" Popcount "popcount" ByteSwap "byteswap"
        BitReverse "bitreverse" FNeg "fneg" FAbs "fabs" Sqrt "sqrt" Floor "floor" Ceil "ceil"
        RoundToZero "roundtozero" RoundToEven "roundtoeven"
    }
    BinaryOp {
        Add "add" Sub "sub" Mul "mul" SMulHigh "smulhigh" UMulHigh "umulhigh" SDiv "sdiv" UDiv "udiv" SRem "srem"
        URem "urem" And "and" Or "or" Xor "xor" Shl "shl" LShr "lshr" AShr "ashr" RotateRight "rotateright"
        SMin "smin" SMax "smax" UMin "umin" UMax "umax" SAddSat "saddsat" UAddSat "uaddsat" SSubSat "ssubsat"
        USubSat "usubsat" FAdd "fadd" FSub "fsub" FMul "fmul" FDiv "fdiv" CopySign "copysign"
    }
    CastOp {
        Trunc "trunc" ZExt "zext" SExt "sext" FTrunc "ftrunc" FExt "fext" FToS "ftos" FToU "ftou" SToF "stof"
        UToF "utof" Bitcast "bitcast"
    }
    IntCondition { Eq "eq" Ne "ne" SLt "slt" SLe "sle" SGt "sgt" SGe "sge" ULt "ult" ULe "ule" UGt "ugt" UGe "uge" }
    FloatCondition {
        OEq "foeq" ONe "fone" OLt "folt" OLe "fole" OGt "fogt" OGe "foge" Ordered "fordered" UEq "fueq" UNe "fune"
        ULt "fult" ULe "fule" UGt "fugt" UGe "fuge" Unordered "funordered"
    }
    Ordering { Relaxed "relaxed" Acquire "acquire" Release "release" AcquireRelease "acqrel" Sequential "sequential" }
    AtomicOp { Exchange "exchange" Add "add" Sub "sub" And "and" Nand "nand" Or "or" Xor "xor" }
    Effects { Pure "pure" Reads "reads" Writes "writes" Convergent "convergent" }
    Convention { C "c" AArch64Vector "vectorpcs" Sve "svepcs" Kernel "kernel" }
    Inlining { Never "noinline" Allowed "mayinline" Hinted "inline" Always "alwaysinline" }
    Linkage {
        Internal "internal" External "external" Weak "weak" Common "common" InlineOnly "inlineonly" LinkOnce "linkonce"
    }
    Visibility { Default "default" Protected "protected" Hidden "hidden" }
    SymbolKind {
        Function "function" Data(AddressSpace::Global) "data" Data(AddressSpace::Shared) "shared"
        Data(AddressSpace::Constant) "constant" ThreadLocal(TlsModel::GeneralDynamic) "generaldynamic"
        ThreadLocal(TlsModel::LocalDynamic) "localdynamic" ThreadLocal(TlsModel::InitialExec) "initialexec"
        ThreadLocal(TlsModel::LocalExec) "localexec"
    }
}

impl Op {
    /// The operation that this one word stands for, if it needs nothing more.
    pub fn named(word: &str) -> Option<Op> {
        (Op::from_word(word))
            .or_else(|| UnaryOp::from_word(word).map(Op::Unary))
            .or_else(|| BinaryOp::from_word(word).map(Op::Binary))
            .or_else(|| CastOp::from_word(word).map(Op::Cast))
            .or_else(|| IntCondition::from_word(word).map(Op::IntCompare))
            .or_else(|| FloatCondition::from_word(word).map(Op::FloatCompare))
    }
}
