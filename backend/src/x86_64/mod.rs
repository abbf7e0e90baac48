//! The x86-64 back end, for the System V ABI. Its instructions are the tables in `backend/tables/x86_64`.

mod address;
mod direct;
mod frame;
mod hooks;
mod peephole;
mod predicates;
mod select;
mod vector;
mod x87;

crate::include_forms!("x86_64");

use vcc_lowering::target::{Feature, Features};
use vcc_lowering::{Options, ir};

use self::forms::FORMS;
use crate::code::CodeBuffer;
use crate::mir::{self, Clobbers, Reg, RegClass, Units};
use crate::{CodegenError, emit, legalize};

const RAX: Reg = Reg::general(0);
const RSP: Reg = Reg::general(4);
const RBP: Reg = Reg::general(5);
/// Holds nothing at a function's entry or at a tail call.
const R11: Reg = Reg::general(11);
/// Not the customary rbx, which `cpuid` and `cmpxchg16b` need.
const BASE_POINTER: Reg = Reg::general(15);

const GENERAL: Units = Units::of(RegClass::General, 0xFFFF & !(1 << RSP.number));
const VECTOR: Units = Units::of(RegClass::Vector128, 0xFFFF);
/// rbx, rbp and r12 to r15.
const CALLEE_SAVED: Units = Units::of(RegClass::General, 0xF028);
const CALL_CLOBBERS: Clobbers = Clobbers::whole(Units(GENERAL.0 & !CALLEE_SAVED.0).union(VECTOR));

/// The CPU with one function's features.
struct X86<'a> {
    features: Features,
    options: &'a Options,
}

impl X86<'_> {
    fn has_avx(&self) -> bool {
        self.features.has(Feature::Avx)
    }
}

pub fn select(function: ir::Function, options: &Options) -> Result<mir::Function, CodegenError> {
    let cpu = X86 { features: function.attributes.features, options };
    crate::select::select_function(legalize::legalize(function, options, &cpu)?, options, &cpu)
}

pub fn emit(
    function: mir::Function,
    features: Features,
    options: &Options,
    buffer: &mut CodeBuffer,
) -> Result<(), CodegenError> {
    let cpu = frame::Emitter::new(X86 { features, options }, &function);
    emit::emit_function(function, &cpu, buffer)
}
