//! Rewrites a function until a CPU's selector can select every instruction.
//!
//! The legaliser asks the [`Machine`] about each instruction and rewrites the ones that it lacks, so a new form takes
//! effect by being in the table. A *word* is `i64`, or `i32` on 32-bit ARM. What a selector sees:
//!
//! # Types
//! - No pointers and no `PtrAdd`: an address is a word, also as a constant and in signatures.
//! - No integer wider than a word. One is two words, low first, also as the argument or result of a `Target` or atomic
//!   operation. No `Location::IntegerPair`.
//! - `i8` and `i16` are never computed with, compared, selected or passed to a block. They come from `Trunc` (a copy:
//!   the upper bits are unspecified), loads, lanes, `Bitcast`, constants, parameters, and the results of calls, atomics,
//!   assembly and `Target` operations. They go to the same places, and to `ZExt` and `SExt`.
//! - A `Bool` is the result of a comparison or a `Target` operation, and has one use: the `Branch`, `Select` or `ZExt`
//!   (to `i32` or `i64`) that directly follows it. `a && b` without a branch is `ne(and(zext(a), zext(b)), 0)`.
//! - Only vectors for which [`Machine::has_register`] holds. Scalar floats of every type stay, in vector registers.
//!
//! # Operations
//! Every machine selects these, and is not asked:
//! - on `i32` and words: `Add Sub Mul And Or Xor Shl LShr AShr`, `IntCompare`, `Select`, `Load`, `Store`, and the
//!   extensions and truncations between integers; `Load` and `Store` of `i8` and `i16`;
//! - `Bitcast` between vectors, unless a big-endian machine has to move bytes for it;
//! - constants of every type that has a register, `Call`, `InlineAsm`, `Fence`, `Trap`, and the stack operations.
//!
//! Anything else stays only if [`Machine::selects`] it. If not, it goes to [`Machine::expand`], and then to the generic
//! expansions: other operations, branches, single lanes, a stack slot, or a call of libgcc. These rest on `FAdd FSub
//! FMul FDiv`, the conversions from and to signed `i32`, comparisons for `OEq OLt OLe` (or their mirror images) and
//! `Bitcast` to integers for `f32` and `f64`; on loads and stores of each register type; and on `CompareExchange` up to
//! a word. `MulAdd`, `MemCopy`, `MemSet`, `VaStart` and tuples never stay.
//!
//! Double-word arithmetic uses these `Target` operations where the machine selects them: `add_wide` and `sub_wide`
//! (`a_low, a_high, b_low, b_high → low, high`); `ult_wide` and `slt_wide` (the same `→ Bool`); `umul_wide` and `smul_wide`
//! (`a, b → low, high`); `join_words` (`low, high →` a float of two words) and its inverse `split_words`.
//!
//! # Calls
//! - An integer with `Role::SignExtend` or `ZeroExtend` is already extended to `i32`, and the role is gone.
//! - `Role::ByValue` is gone. The callee reads at `StackArguments`; the caller copies to `StackSave` plus the offset, so
//!   that must give the stack pointer as it is at a call, with room for the largest `stack_size` above it.
//! - A `DynamicAlloc` asks for a multiple of the stack's alignment, and for no more alignment than that.
//! - `VaStart` adds the unnamed argument registers to the function's parameters, and stores them in a slot.
//!
//! # Blocks
//! - Blocks are numbered in the order to lay them out. All are reachable, and each comes after its dominators.
//! - Without optimisation, instructions whose results are unused may remain.
//! - Only a `Jump` has arguments.
//! - A `Switch` is a jump table. Its value is a word that is known to be in range, and its cases are `0, 1, 2…` in order.

mod arithmetic;
mod atomics;
mod calls;
mod control;
mod division;
mod floats;
mod layout;
pub mod masks;
mod memory;
mod narrow;
mod parts;
mod rewriter;
mod runtime;
mod shuffles;
mod switches;
mod vectors;
mod wide;

use vcc_lowering::Options;
use vcc_lowering::ir::{Cfg, Cursor, Function, InstId, Type, Values, debug_verify};
use vcc_lowering::opt::remove_dead_code;
use vcc_lowering::options::Optimization;

use crate::CodegenError;

/// What the legaliser needs to know of a CPU with one function's features.
pub trait Machine {
    /// Whether values of this fixed vector type live in a register.
    fn has_register(&self, ty: Type) -> bool;

    /// Whether the instruction can be selected, whatever else uses its operands. The operands are legal already and may
    /// be inspected, to accept only a shift by a constant or a product of two extensions. No block lists `inst` yet.
    fn selects(&self, function: &Function, inst: InstId) -> bool;

    /// Computes the results of an instruction that is not selected in a better way than the generic one, by adding
    /// instructions at the cursor, which are legalised in turn. To decline, it adds none and returns `None`.
    /// It is also offered each conversion between vectors that have no register.
    fn expand(&self, _cursor: &mut Cursor, _inst: InstId) -> Option<Values> {
        None
    }
}

/// Fails on an operation that the machine can perform in no way, such as a `Target` operation that it lacks.
pub fn legalize(function: Function, options: &Options, machine: &dyn Machine) -> Result<Function, CodegenError> {
    let block_count = function.blocks.len();
    let mut function = rewriter::Legalizer::new(function, options, machine).run()?;
    let is_optimized = options.code.optimization != Optimization::None;
    if is_optimized || function.blocks.len() != block_count || !layout::is_in_order(&function) {
        let cfg = Cfg::new(&function);
        let order = if is_optimized {
            remove_dead_code(&mut function, &cfg);
            layout::best_order(&function, &cfg)
        } else {
            cfg.order
        };
        if !order.iter().copied().eq(function.blocks.indices()) {
            function.reorder_blocks(&order);
        }
    }
    debug_verify(&function, "legalisation");
    Ok(function)
}
