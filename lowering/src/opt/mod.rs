//! The optimiser: passes from IR to equivalent IR, and the order in which they run.
//!
//! Both entry points leave the function compact: every block is reachable and after its dominators, and the arenas
//! hold nothing unused, so equal code compares equal. At every level, instructions are in these canonical forms:
//!
//! - A constant is the right operand of a commutative operation or a comparison.
//! - `x - c` is `x + -c`, `0 - x` is `neg`, `x ^ -1` is `not`, and a scalar multiplication by a power of two is `shl`.
//! - A comparison with a constant is `eq`, `ne` or strict (`x <= 3` is `x < 4`), unless the constant is zero.
//! - The constant part of an address is added last: `ptradd(ptradd(p, i), 8)`. A symbol absorbs it.
//! - A vector of constants is a constant, and one of a single value is `splat`; of one lane, `splat(extract(v))`.
//! - A shuffle reads its first operand first. If it reads only that one, the second is undefined.

mod dead_code;
mod evaluate;
mod fold;
mod known_bits;

pub use dead_code::remove_dead_code;
pub use evaluate::float_bits;
pub use fold::fold;
pub use known_bits::{is_non_negative, possible_bits, signed_width};

use crate::Options;
use crate::ir::{Data, Function, Symbol};

/// What a caller needs to know to decide on inlining a function. It is coarse, so that most edits leave it equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Summary {}

/// The rest of the translation unit. The optimiser asks for as little as it can, since an answer ties it to an edit.
pub trait Unit {
    /// The [`summarize`] of a function that the unit defines.
    fn summary(&self, symbol: Symbol) -> Option<Summary>;

    /// That function after [`simplify`].
    fn simplified(&self, symbol: Symbol) -> Option<&Function>;

    /// An object that the unit defines, if it is read-only.
    fn read_only_data(&self, symbol: Symbol) -> Option<&Data>;
}

/// Cleans up a function without looking at any other.
pub fn simplify(_function: &mut Function, _options: &Options) {}

/// Describes a simplified function to its callers.
pub fn summarize(_function: &Function, _options: &Options) -> Summary {
    Summary {}
}

/// Inlines calls in a simplified function, and optimises the result.
pub fn optimize(_function: &mut Function, _options: &Options, _unit: &dyn Unit) {}
