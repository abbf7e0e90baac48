//! The back end for 32-bit ARM: the A32 instruction set of ARMv7-A and later, with VFP and optionally NEON.
//!
//! A vector's lane 0 is always in the low bits of its register. On a big-endian target the casts and calls that
//! reorder bytes therefore do so in explicit instructions.

mod atomics;
mod byte_order;
mod codecs;
mod constants;
mod expand;
mod frame;
mod hooks;
mod legal;
mod literals;
mod peephole;
mod predicates;
mod prepare;
mod products;
mod select;
mod shuffle;
mod writeback;

crate::include_forms!("arm");

use vcc_lowering::target::Target;
use vcc_lowering::{Options, ir};

use crate::code::CodeBuffer;
use crate::mir::{self, Reg};
use crate::{CodegenError, emit, legalize};

const BASE_POINTER: Reg = Reg::general(6);
const FRAME_POINTER: Reg = Reg::general(11);
/// `ip`, which no call preserves and no argument uses.
const SCRATCH: Reg = Reg::general(12);
const STACK_POINTER: Reg = Reg::general(13);
const LINK: Reg = Reg::general(14);
const PROGRAM_COUNTER: Reg = Reg::general(15);

/// The conditions `eq` and `ne`.
const EQUAL: i64 = 0;
const NOT_EQUAL: i64 = 1;

pub fn select(function: ir::Function, options: &Options) -> Result<mir::Function, CodegenError> {
    let machine = legal::Legality { options, features: function.attributes.features };
    let mut legal = legalize::legalize(function, options, &machine)?;
    prepare::prepare(&mut legal, options.target.big_endian);
    let is_variadic = legal.signature.variadic.is_some();
    let mut selected = crate::select::select_function(legal, options, &select::Selection)?;
    selected.frame.pushed_argument_bytes = if is_variadic { 16 } else { 0 };
    writeback::fold_increments(&mut selected);
    Ok(selected)
}

pub fn emit(function: mir::Function, target: &Target, buffer: &mut CodeBuffer) -> Result<(), CodegenError> {
    let cpu = frame::Cpu::new(&function, target);
    emit::emit_function(function, &cpu, buffer)
}

/// An instruction over physical registers, from registers, numbers and operands.
macro_rules! inst {
    ($form:expr $(, $operand:expr)* $(,)?) => {
        $crate::mir::Inst::form($form, [$($crate::mir::Operand::from($operand)),*])
    };
}
use inst;
