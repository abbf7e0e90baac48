//! The registers' roles under AAPCS64 (6.1) and its two vector variants.

use vcc_lowering::ir::Convention;

use crate::cpu::RegisterFile;
use crate::frame::{FrameRegisters, FrameShape};
use crate::mir::{Clobbers, Reg, RegClass, Units};

/// Holds addresses that an instruction cannot reach, and is the scratch register of forms. It is never allocated.
pub const SCRATCH: Reg = Reg::general(16);
/// Where an indirect tail call keeps its target: no epilogue touches it, and branch protection accepts it.
pub const TAIL_CALL_TARGET: u8 = 17;
pub const BASE_POINTER: Reg = Reg::general(19);
pub const FRAME_POINTER: Reg = Reg::general(29);
pub const LINK: Reg = Reg::general(30);
/// Register 31 is either of these, by the operand's kind.
pub const STACK_POINTER: Reg = Reg::general(31);
pub const ZERO: Reg = Reg::general(31);
pub const FRAME_REGISTERS: FrameRegisters =
    FrameRegisters { stack: STACK_POINTER, frame: FRAME_POINTER, base: BASE_POINTER };

const fn vectors(numbers: u32) -> Units {
    Units::of(RegClass::Vector128, numbers)
}

const fn predicates(numbers: u32) -> Units {
    Units::of(RegClass::ScalablePredicate, numbers)
}

const ALLOCATABLE: Units = Units::of(RegClass::General, 0x1ffe_ffff).union(vectors(u32::MAX)).union(predicates(0xffff));
const PRESERVED_GENERAL: Units = Units::of(RegClass::General, 0x1ff8_0000);

/// Argument registers come after the other temporaries, so that they are free for the values that want them.
#[rustfmt::skip]
const ORDER: [u8; 76] = [
    8, 9, 10, 11, 12, 13, 14, 15, 17, 18, 0, 1, 2, 3, 4, 5, 6, 7, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
    32, 33, 34, 35, 36, 37, 38, 39, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63,
    40, 41, 42, 43, 44, 45, 46, 47,
    96, 97, 98, 99, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111,
];

pub fn callee_saved(convention: Convention) -> Units {
    PRESERVED_GENERAL
        | match convention {
            Convention::Sve => vectors(0x00ff_ff00) | predicates(0xfff0),
            Convention::AArch64Vector => vectors(0x00ff_ff00),
            _ => vectors(0xff00),
        }
}

/// How much of each callee-saved vector register is preserved.
pub fn saved_vector_class(convention: Convention) -> RegClass {
    match convention {
        Convention::Sve => RegClass::ScalableVector,
        Convention::AArch64Vector => RegClass::Vector128,
        _ => RegClass::Vector64,
    }
}

pub fn register_file(convention: Convention, shape: FrameShape) -> RegisterFile {
    let reserved = if shape.base_pointer() { BASE_POINTER.units() } else { Units::EMPTY };
    RegisterFile {
        word_bytes: 8,
        allocatable: ALLOCATABLE & !reserved,
        callee_saved: callee_saved(convention),
        order: &ORDER,
    }
}

/// What a call destroys, for a caller that may have scalable vectors or not.
pub fn call_clobbers(convention: Convention, has_sve: bool) -> Clobbers {
    let preserved = callee_saved(convention);
    let is_partial = match convention {
        Convention::Sve => false,
        Convention::AArch64Vector => has_sve,
        _ => true,
    };
    Clobbers {
        whole: ALLOCATABLE & !preserved,
        upper: if is_partial { preserved & vectors(u32::MAX) } else { Units::EMPTY },
    }
}

/// What a TLS descriptor's resolver destroys besides x0: nothing but the SVE state.
pub fn resolver_clobbers() -> Clobbers {
    Clobbers { whole: predicates(0xffff), upper: vectors(u32::MAX) }
}
